//! A reference solution, loaded once and shared by all threads, and the engines that hold a copy of it.
//!
//! Invariant: a submission is loaded into the reference's program but in the prelude's scope. So the two share
//! constructors, and the submission sees none of the reference's names.

use std::path::PathBuf;
use std::sync::Arc;

use super::Options;
use super::gauge::Gauge;
use crate::analysis::specs;
use crate::core::{self, Definition, Global, Input, Item, ItemKind, LoadError, Loaded, Program, Scope, Spec};
use crate::engine::{Engine, NoValue, Troubles};
use crate::syntax::{Diagnostic, Severity, Sources, Span, closest};

/// The top-level `let`s of a file may take the steps of this many calls between them.
const CALLS_TO_LOAD: u64 = 10;

pub struct Reference {
    pub(super) program: Arc<Program>,
    pub(super) loaded: Loaded,
    pub(super) path: Option<PathBuf>,
    prelude: Scope,
    pub(super) specs: Vec<Spec>,
    pub(super) options: Options,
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
    pub fn load(input: Input<'_>, only: &[String], options: Options) -> Result<Self, Refusal> {
        let (mut program, prelude) = core::prelude();
        let loaded = load(&mut program, &prelude, input)?;
        let specs = pick(&program, &loaded, only)?;
        check_costs(&program, &options)?;
        let path = if let Input::File(path) = input { Some(path.to_owned()) } else { None };
        let reference = Self { program: Arc::new(program), loaded, path, prelude, specs, options };
        reference.bench(reference.program.clone(), &[])?;
        Ok(reference)
    }

    /// The names of the functions to work on, in order.
    pub fn functions(&self) -> impl ExactSizeIterator<Item = &str> {
        self.specs.iter().map(|spec| spec.name.as_str())
    }

    pub fn warnings(&self) -> (&[Diagnostic], &Sources) {
        (&self.loaded.warnings, &self.program.sources)
    }

    /// A program that holds both the reference and `input`.
    pub(super) fn beside(&self, input: Input<'_>) -> Result<(Program, Loaded), Refusal> {
        let mut program = Program::clone(&self.program);
        let loaded = load(&mut program, &self.prelude, input)?;
        Ok((program, loaded))
    }

    /// An engine for the reference alone.
    pub(super) fn own_bench(&self) -> Bench {
        self.bench(self.program.clone(), &[]).expect("its constants got values when it was loaded")
    }

    /// An engine for `program` in which the reference's constants, and those among `items`, have their values.
    pub(super) fn bench(&self, program: impl Into<Arc<Program>>, items: &[Item]) -> Result<Bench, Refusal> {
        let mut engine = Engine::new(program);
        let gauge = Gauge::attach(&mut engine);
        let steps = self.options.max_steps.max(Options::default().max_steps).saturating_mul(CALLS_TO_LOAD);
        for items in [&self.loaded.items[..], items] {
            let mut settings = gauge.allow(&engine, steps);
            let before = engine.stats().steps();
            for item in items {
                let ItemKind::Define(definition) = &item.kind else { continue };
                settings.limits.max_steps = Some(steps.saturating_sub(engine.stats().steps() - before));
                if let Err(why) = engine.define(definition, &settings) {
                    let error = no_value(engine.program(), definition, item.span, why, steps);
                    return Err(Refusal::Invalid(vec![error], engine.program().sources.clone()));
                }
            }
        }
        Ok(Bench { engine, gauge })
    }
}

/// An engine whose constants have values. It belongs to one thread.
pub struct Bench {
    pub engine: Engine,
    pub gauge: Gauge,
}

fn load(program: &mut Program, scope: &Scope, input: Input<'_>) -> Result<Loaded, Refusal> {
    core::load(program, scope, input).map_err(|error| match error {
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

fn pick(program: &Program, loaded: &Loaded, only: &[String]) -> Result<Vec<Spec>, Refusal> {
    let mut specs = specs::in_force(&loaded.scope);
    let file = &program.sources.file(loaded.file).name;
    let without_spec = |name: &str, global| {
        let error = match global {
            Some(Global::Function(function)) => specs::missing(program, name, function),
            _ => Diagnostic::new(Severity::Error, format!("{file} has no `spec` for {name}"))
                .note("a `spec` gives the inputs of a function, as in\nspec total (xs : [Int])"),
        };
        Refusal::Invalid(vec![error], program.sources.clone())
    };
    if let Some(name) = only.iter().find(|name| specs.iter().all(|spec| spec.name != **name)) {
        let near = closest(name, specs.iter().map(|spec| spec.name.as_str()));
        let hint = near.map(|near| format!("; did you mean `{near}`?")).unwrap_or_default();
        return Err(match loaded.scope.lookup(name) {
            None => Refusal::UnknownName(format!("{file} does not define `{name}`{hint}")),
            Some(Global::Constant(_)) => without_spec(&format!("`{name}`"), None),
            function => without_spec(name, function),
        });
    }
    if specs.is_empty() {
        let last = loaded.defined.iter().rfind(|(_, global)| matches!(global, Global::Function(_)));
        return Err(
            last.map_or_else(|| without_spec("any function", None), |(name, last)| without_spec(name, Some(*last)))
        );
    }
    specs.retain(|spec| only.is_empty() || only.contains(&spec.name));
    Ok(specs)
}

fn check_costs(program: &Program, options: &Options) -> Result<(), Refusal> {
    let functions = || program.functions.iter().filter_map(|function| function.name.as_deref());
    let names = || program.ctors.iter().map(|(_, ctor)| ctor.name.as_str()).chain(functions());
    let Some((unknown, _)) = options.costs.iter().find(|(name, _)| names().all(|known| known != name)) else {
        return Ok(());
    };
    let hint = closest(unknown, names()).map(|near| format!("; did you mean `{near}`?")).unwrap_or_default();
    Err(Refusal::UnknownName(format!("`{unknown}` has a cost, but no constructor or function has that name{hint}")))
}
