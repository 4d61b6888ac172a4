//! A reference solution, loaded once and shared by all threads, and the engines that hold a copy of it.
//!
//! Invariant: a submission is loaded into the reference's program but in the prelude's scope. So the two share
//! constructors, and the submission sees none of the reference's names.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashSet;

use super::corpus::{Corpus, Drawn};
use super::harness::{Harness, within};
use super::proof::Known;
use super::{ImportRule, Options, functions, samples};
use crate::analysis::specs::{self, NoSpec};
use crate::analysis::{self, costs};
use crate::core::{self, Definition, Input, Item, ItemKind, LoadError, Loaded, Program, Scope, Spec};
use crate::engine::{Engine, Limits, NoValue, Troubles};
use crate::syntax::{Diagnostic, Sources, Span};
use crate::world::World;

/// The top-level `let`s of a file may take the steps of this many calls between them.
const CALLS_TO_LOAD: u64 = 10;

/// A reference solution, which any number of threads can share.
pub struct Reference {
    pub(super) program: Arc<Program>,
    pub(super) loaded: Loaded,
    pub(super) path: Option<PathBuf>,
    prelude: Scope,
    pub(super) world: Arc<dyn World>,
    /// What submissions are read through.
    files: Arc<dyn World>,
    pub(super) specs: Vec<Spec>,
    /// The `spec`s of all its functions that take only data, without their views. These may build one another's inputs.
    pub(super) operations: Vec<Spec>,
    /// For each `spec`.
    shared: Vec<Shared>,
    pub(super) options: Options,
}

/// What serves every submission. Each part is made when it is first needed.
#[derive(Default)]
struct Shared {
    corpus: OnceLock<Corpus>,
    drawn: OnceLock<Drawn>,
    known: OnceLock<Known>,
}

/// Why a file cannot be used.
#[derive(Debug)]
pub enum Refusal {
    Unreadable {
        path: PathBuf,
        error: std::io::Error,
    },
    /// The file is at fault.
    Invalid(Vec<Diagnostic>, Sources),
    /// A name in `only` or in the costs is at fault.
    UnknownName(String),
}

impl Refusal {
    /// One line: the first thing that is wrong, and where.
    pub fn summary(&self) -> String {
        match self {
            Self::Unreadable { error, .. } => format!("cannot read it: {error}"),
            Self::UnknownName(message) => message.clone(),
            Self::Invalid(diagnostics, sources) => {
                let Diagnostic { message, span, hint, .. } = &diagnostics[0];
                let place = span.map(|span| format!("{}: ", place(sources, span))).unwrap_or_default();
                format!("{place}{message}{}", hint.as_ref().map(|hint| format!(" ({hint})")).unwrap_or_default())
            }
        }
    }
}

/// `file:line:column`.
pub(super) fn place(sources: &Sources, span: Span) -> String {
    let location = sources.locate(span);
    format!("{}:{}:{}", sources.file(span.file).name, location.line, location.column)
}

impl Reference {
    /// Loads a file as `import` would. The functions to work on are those in `only`, or else all that have a `spec`.
    pub(crate) fn load(
        world: Arc<dyn World>,
        input: Input<'_>,
        only: &[String],
        options: Options,
    ) -> Result<Self, Refusal> {
        let (mut program, prelude) = core::prelude();
        let loaded = load(&*world, &mut program, &prelude, input)?;
        let mut specs = specs::pick(&program, &loaded, only).map_err(|why| match why {
            NoSpec::Undefined(message) => Refusal::UnknownName(message),
            NoSpec::Unwritten(error) => Refusal::Invalid(vec![*error], program.sources.clone()),
        })?;
        costs::check(&program, &options.costs).map_err(Refusal::UnknownName)?;
        specs.iter_mut().for_each(|spec| functions::tabulate(&*world, &mut program, &prelude, spec));
        let path = if let Input::File(path) = input { Some(path.to_owned()) } else { None };
        let shared = specs.iter().map(|_| Default::default()).collect();
        let operations = specs::in_force(&loaded.scope).into_iter().filter(|spec| spec.signatures.is_empty());
        let operations = operations.map(|spec| Spec { view: None, free: Vec::new(), ..spec }).collect();
        let files = Arc::new(ImportRule::new(world.clone(), &loaded.imports, None));
        let reference = Self {
            program: Arc::new(program),
            loaded,
            path,
            prelude,
            world,
            files,
            specs,
            operations,
            shared,
            options,
        };
        reference.engine(reference.program.clone(), &[])?;
        Ok(reference)
    }

    /// Lets submissions import these files, and those under these folders, as well as what the reference imports.
    pub fn allow_imports(&mut self, paths: &[PathBuf]) {
        self.read_submissions_from(Arc::new(ImportRule::new(
            self.world.clone(),
            self.loaded.imports.iter().chain(paths),
            self.path.as_deref(),
        )));
    }

    pub(crate) fn read_submissions_from(&mut self, files: Arc<dyn World>) {
        self.files = files;
    }

    /// From now on, a function that gives Booleans is compared as a goal: an error is no answer, just as `false` is.
    pub(crate) fn take_tests_as_goals(&mut self) {
        for at in 0..self.specs.len() {
            let (spec, mut engine) = (&self.specs[at], self.own_engine());
            let harness = Harness::new(&mut engine, spec, &[spec.target], self.options.max_steps);
            let first =
                samples::smallest(&harness, false).0.iter().find_map(|inputs| harness.run(0, inputs).result.ok());
            self.specs[at].is_goal = first.is_some_and(|result| result.truth().is_some());
        }
    }

    /// The names of the functions to work on, in order.
    pub fn functions(&self) -> impl ExactSizeIterator<Item = &str> {
        self.first_specs().into_iter().map(|spec| spec.name.as_str())
    }

    /// The first `spec` of each of `functions()`.
    pub(super) fn first_specs(&self) -> Vec<&Spec> {
        let mut seen = FxHashSet::default();
        self.specs.iter().filter(|spec| seen.insert(&spec.name)).collect()
    }

    pub(crate) fn warnings(&self) -> (&[Diagnostic], &Sources) {
        (&self.loaded.warnings, &self.program.sources)
    }

    pub(super) fn corpus(&self, spec: &Spec) -> &Corpus {
        self.shared(spec).corpus.get_or_init(|| Corpus::breed(self, spec))
    }

    pub(super) fn drawn(&self, spec: &Spec) -> &Drawn {
        self.shared(spec).drawn.get_or_init(|| Drawn::new(self, spec))
    }

    pub(super) fn known(&self, spec: &Spec) -> &Known {
        self.shared(spec).known.get_or_init(|| Known::of(&self.program, spec))
    }

    fn shared(&self, spec: &Spec) -> &Shared {
        let position = self.specs.iter().position(|each| each.span == spec.span && each.name == spec.name);
        &self.shared[position.expect("it is one of our specs")]
    }

    /// A program that holds both the reference and a submission.
    pub(super) fn beside(&self, submission: Input<'_>) -> Result<(Program, Loaded), Refusal> {
        self.beside_from(&*self.files, submission)
    }

    pub(super) fn beside_from(&self, files: &dyn World, input: Input<'_>) -> Result<(Program, Loaded), Refusal> {
        let mut program = Program::clone(&self.program);
        let loaded = load(files, &mut program, &self.prelude, input)?;
        Ok((program, loaded))
    }

    /// An engine for the reference alone.
    pub(super) fn own_engine(&self) -> Engine {
        self.engine(self.program.clone(), &[]).expect("its constants got values when it was loaded")
    }

    /// An engine for `program` in which the reference's constants, and those among `items`, have their values.
    pub(super) fn engine(&self, program: impl Into<Arc<Program>>, items: &[Item]) -> Result<Engine, Refusal> {
        let engine = analysis::engine(program, self.world.clone());
        let steps = self.options.max_steps.max(Options::default().max_steps).saturating_mul(CALLS_TO_LOAD);
        for items in [&self.loaded.items[..], items] {
            for item in items {
                let ItemKind::Import(constant, data) = &item.kind else { continue };
                if engine.import_data(*constant, data, &Limits::default()).is_err() {
                    let error = Diagnostic::error(item.span, "this import was interrupted");
                    return Err(Refusal::Invalid(vec![error], engine.program().sources.clone()));
                }
            }
            // Data is no work of the `let`s, so their steps are counted from here.
            let before = engine.stats();
            for item in items {
                let ItemKind::Define(definition) = &item.kind else { continue };
                let (mut settings, done) = (within(steps), engine.stats().since(&before));
                settings.limits.max_steps = Some(steps.saturating_sub(done.calls_and_forks()));
                settings.limits.max_fuel = settings.limits.max_fuel.map(|fuel| fuel.saturating_sub(done.fuel));
                if let Err(why) = engine.define(definition, &settings) {
                    let error = no_value(engine.program(), definition, item.span, why, steps);
                    return Err(Refusal::Invalid(vec![error], engine.program().sources.clone()));
                }
            }
        }
        Ok(engine)
    }
}

fn load(files: &dyn World, program: &mut Program, scope: &Scope, input: Input<'_>) -> Result<Loaded, Refusal> {
    core::load(files, program, scope, input).map_err(|error| match error {
        LoadError::Unreadable { path, error } => Refusal::Unreadable { path, error },
        LoadError::Invalid(diagnostics) => Refusal::Invalid(diagnostics, program.sources.clone()),
    })
}

fn no_value(program: &Program, definition: &Definition, span: Span, why: NoValue, steps: u64) -> Diagnostic {
    let problem = match why {
        NoValue::NoResult(troubles) => match *troubles {
            Troubles { first_fault: Some(fault), .. } => format!("meets a type fault: {}", fault.text),
            Troubles { first_error: Some(error), .. } => format!("raises {}", error.text),
            Troubles { .. } => "has no result".to_owned(),
        },
        NoValue::Several(..) => "has more than one result".to_owned(),
        NoValue::NotKnown(_) => "is not fully known".to_owned(),
        NoValue::Stopped(_) => format!("gets no value within {steps} steps"),
    };
    let name = definition.constants.first().map_or("let", |&constant| &program[constant].name);
    Diagnostic::error(span, format!("`{name}` {problem}"))
}
