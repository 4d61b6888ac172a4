//! A session: load source, run its items, and iterate over a query's answers.
//!
//! Invariant: every name in a session's scope has a value. A script's names enter the scope only once its items have
//! run, so no later code can meet a `let` that failed or was never reached.

mod answers;
mod browse;
mod message;
mod report;
mod script;
mod wording;

use std::cell::{Ref, RefCell};
use std::rc::Rc;
use std::sync::Arc;

pub use answers::{Answer, Answers};
pub use browse::Definition;
pub use message::{Error, Message, Place};
pub use report::{Report, Status};
pub use script::{Outcome, Script, Source};

use crate::analysis::flow;
use crate::core::{self, Count, ExprId, Item, ItemKind, Scope};
use crate::engine::{Engine, Settings, Stats, Term};
use crate::syntax::{self, Diagnostic, Severity, TokenKind};
use crate::world::{System, World};
use wording::Wording;

/// The prelude, and all that has been defined since.
///
/// A session belongs to one thread. All that it uses of the outside comes through its [`World`].
pub struct Session {
    // Shared with each `Answers`, so that a search can be suspended while more source is loaded.
    engine: Rc<RefCell<Engine>>,
    pub(crate) world: Arc<dyn World>,
    pub(crate) scope: Scope,
    settings: Settings,
    /// Whether the owner keeps other scopes, and so must say itself which values can go.
    pub(crate) keeps_old_values: bool,
}

impl Default for Session {
    fn default() -> Self {
        Self::new()
    }
}

impl Session {
    /// A session that knows the prelude and has no limits.
    pub fn new() -> Self {
        Self::in_world(Arc::new(System))
    }

    /// Like [`Session::new`], but with files, the clock and threads from `world`.
    pub fn in_world(world: Arc<dyn World>) -> Self {
        let (program, scope) = core::prelude();
        let engine = crate::analysis::engine(program, world.clone());
        Self {
            engine: Rc::new(RefCell::new(engine)),
            world,
            scope,
            settings: Settings::default(),
            keeps_old_values: false,
        }
    }

    /// How its searches run.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// Changes apply to the items that run from now on.
    pub fn settings_mut(&mut self) -> &mut Settings {
        &mut self.settings
    }

    /// Sets where the text of `debug v` goes. By default it goes nowhere.
    pub fn on_debug(&mut self, sink: impl Fn(&str) + 'static) {
        self.engine.borrow_mut().on_debug(Box::new(sink));
    }

    /// Sets what is told of each better key that a `grab ... by` finds before its first answer, as source text.
    pub fn on_best(&mut self, sink: impl Fn(&str) + 'static) {
        self.engine.borrow_mut().on_best(Box::new(sink));
    }

    /// Sets what is told of a running search's progress, many times a second.
    pub fn on_progress(&mut self, sink: impl Fn(&Stats) + 'static) {
        self.engine.borrow_mut().on_progress(Box::new(sink));
    }

    /// Adds the definitions in `source` and, like `import`, runs none of its queries or asserts.
    ///
    /// # Errors
    /// If the source cannot be read or is not valid, nothing is added. If a `let` has no value, what stands before it
    /// is added.
    pub fn define(&mut self, source: Source<'_>) -> Result<(), Error> {
        let mut script = self.load_quietly(source)?;
        self.run_definitions(&mut script)
    }

    /// Gives `name` a value, as a top-level `let` would.
    ///
    /// ```
    /// use relish::{Session, Value};
    ///
    /// let mut session = Session::new();
    /// session.bind("ages", &Value::list([("Ann", 41), ("Bo", 7)].map(|(who, age)| Value::tuple([who.into(), age.into()]))))?;
    /// let answer = session.query("exists who age. member (who, age) ages && age < 18")?.next().unwrap();
    /// assert_eq!(answer.value("age"), Some(&Value::Int(7)));
    /// # Ok::<(), relish::Error>(())
    /// ```
    ///
    /// # Errors
    /// If `name` is no name, or source could not write `value`: it holds an unknown, a function, a tuple of one, or a
    /// constructor whose name does not start with a capital letter.
    pub fn bind(&mut self, name: &str, value: &Term) -> Result<(), Error> {
        let refuse = |why: String| Error::Invalid(vec![self.message(Diagnostic::new(Severity::Error, why))]);
        if name == "_" || !syntax::is_token(name, TokenKind::Name) {
            return Err(refuse(format!("{name:?} is not a name that a `let` can have")));
        }
        let constant = self.engine.borrow_mut().extend(|program| program.add_given(name));
        let is_bound = self.engine.borrow_mut().bind(constant, value);
        if !is_bound {
            return Err(refuse(format!(
                "the value for `{name}` holds an unknown, a function or a malformed constructor"
            )));
        }
        self.scope.define(name, core::Global::Constant(constant));
        Ok(())
    }

    /// Starts one query, such as `exists x. x ++ [2] == [1, 2]`. No search is done until an answer is asked for.
    ///
    /// # Errors
    /// If `text` is not exactly one valid query, or the count of its `grab` is not a number of answers.
    pub fn query(&mut self, text: &str) -> Result<Answers, Error> {
        let script = self.load_quietly(Source::text("<query>", text))?;
        match script.loaded.items.as_slice() {
            [item @ Item { kind: ItemKind::Ask { .. }, .. }] if script.loaded.defined.is_empty() => {
                match self.run(item) {
                    Outcome::Answers(answers) => Ok(answers),
                    Outcome::Done(report) => Err(Error::Failed(report)),
                }
            }
            _ => {
                Err(Error::Invalid(vec![self.message(Diagnostic::new(Severity::Error, "expected exactly one query"))]))
            }
        }
    }

    /// Checks the whole of `source` in the present scope, and runs none of it: [`Session::run_next`] does that.
    ///
    /// # Errors
    /// If the source cannot be read or is not valid.
    pub fn load(&mut self, source: Source<'_>) -> Result<Script, Error> {
        let mut script = self.load_quietly(source)?;
        let mistakes = flow::mistakes(self.engine().program(), &script.loaded, &[]);
        script.warnings.extend(mistakes.into_iter().map(|each| self.message(each)));
        script.warnings.sort_by_key(|warning| warning.diagnostic().span.filter(|span| span.file == script.loaded.file));
        Ok(script)
    }

    /// `load`, with only the warnings that take no analysis.
    pub(crate) fn load_quietly(&mut self, source: Source<'_>) -> Result<Script, Error> {
        self.load_from(&*self.world.clone(), source)
    }

    pub(crate) fn load_from(&mut self, world: &dyn World, source: Source<'_>) -> Result<Script, Error> {
        if !self.keeps_old_values {
            self.free_unused(Vec::new(), None);
        }
        let loaded = self.engine.borrow_mut().extend(|program| core::load(world, program, &self.scope, source.0));
        let loaded = loaded.map_err(|error| Error::of_load(error, &self.engine().program().sources))?;
        let warnings = loaded.warnings.iter().map(|each| self.message(each.clone())).collect();
        Ok(Script::new(loaded, warnings))
    }

    /// Checks `source` as far as it can be, noting every name, and brings it into scope. None of it may be run after this.
    pub(crate) fn examine(&mut self, source: Source<'_>) -> Result<(core::Loaded, Vec<Diagnostic>), Error> {
        let examined = self.engine.borrow_mut().extend(|program| {
            program.occurrences = Some(Vec::new());
            core::examine(&*self.world, program, &self.scope, source.0)
        });
        let examined = examined.map_err(|error| Error::of_load(error, &self.engine().program().sources))?;
        self.scope = examined.0.scope.clone();
        Ok(examined)
    }

    /// Runs the next `let`, import of data, `assert` or query of a script that this session loaded last.
    ///
    /// When none is left, the script's names enter the scope and this returns `None`. A `let` with no value is the
    /// script's last item, and only the names before it enter the scope.
    pub fn run_next(&mut self, script: &mut Script) -> Option<Outcome> {
        let Some(item) = script.next_item() else {
            if let Some(scope) = script.take_scope() {
                self.scope = scope;
            }
            return None;
        };
        let outcome = self.run(&item);
        if item.kind.defines() && matches!(&outcome, Outcome::Done(report) if report.status != Status::Success) {
            script.cut_at(item.span, &self.scope, self.engine().program());
        } else if let ItemKind::Import(..) = item.kind {
            // The file's text would otherwise stay in memory beside its value.
            script.drop_last_item();
        }
        Some(outcome)
    }

    fn run(&self, item: &Item) -> Outcome {
        let engine = self.engine();
        let wording = Wording { program: engine.program(), limits: &self.settings.limits, item: item.span };
        Outcome::Done(match &item.kind {
            ItemKind::Define(definition) => match engine.define(definition, &self.settings) {
                Ok(troubles) => wording.defined(&troubles),
                Err(why) => wording.undefined(definition, why),
            },
            ItemKind::Import(constant, data) => {
                wording.imported(*constant, engine.import_data(*constant, data, &self.settings.limits))
            }
            ItemKind::Assert(goal) => wording.assertion(*goal, engine.assert(*goal, &self.settings)),
            ItemKind::Ask { count, query } => {
                let wanted = match *count {
                    Count::First(count) => match self.count(count, &wording) {
                        Ok(wanted) => Some(wanted),
                        Err(report) => return Outcome::Done(report),
                    },
                    Count::All | Count::Bare => None,
                };
                let bare = matches!(count, Count::Bare);
                return Outcome::Answers(Answers::new(&self.engine, item.span, query, wanted, bare, &self.settings));
            }
        })
    }

    fn count(&self, count: ExprId, wording: &Wording<'_>) -> Result<u64, Report> {
        let engine = self.engine();
        let value = engine.evaluate(count, &self.settings).map_err(|why| wording.uncounted(count, why))?;
        match value.literal() {
            // No search lives to see more answers than a `u64` counts.
            Some(core::Literal::Int(number)) if number >= num_bigint::BigInt::ZERO => {
                Ok(number.try_into().unwrap_or(u64::MAX))
            }
            _ => Err(wording.bad_count(count, &engine.show(&value))),
        }
    }

    pub(crate) fn engine(&self) -> Ref<'_, Engine> {
        self.engine.borrow()
    }

    /// Frees the values that neither the scope, nor `kept`, nor `questions` can reach.
    pub(crate) fn free_unused<'a>(
        &mut self,
        mut kept: Vec<core::Global>,
        questions: impl IntoIterator<Item = &'a crate::explain::Question>,
    ) {
        kept.extend(self.scope.names().map(|(_, global)| global));
        kept.extend(self.scope.specs().iter().map(|spec| spec.target));
        let clauses = self.scope.specs().iter().flat_map(|spec| [spec.precondition, spec.view]).flatten();
        let exprs = clauses.chain(questions.into_iter().flat_map(|question| question.query.parts())).collect();
        let smaller = self.engine().without_unused(kept, exprs);
        // A suspended search keeps the engine that it started on.
        smaller.into_iter().for_each(|engine| self.engine = Rc::new(RefCell::new(engine)));
    }

    /// Runs the `let`s of a script and nothing else, as `import` does.
    pub(crate) fn run_definitions(&mut self, script: &mut Script) -> Result<(), Error> {
        script.skip_queries();
        let mut result = Ok(());
        while let Some(outcome) = self.run_next(script) {
            if let Outcome::Done(report) = outcome
                && report.status != Status::Success
            {
                result = Err(Error::Failed(report));
            }
        }
        result
    }

    pub(crate) fn message(&self, diagnostic: Diagnostic) -> Message {
        Message::new(diagnostic, &self.engine().program().sources)
    }
}
