//! The engine: evaluates the core form, and searches when that meets an unknown.
//!
//! What this module re-exports is all that the rest of the crate can use. Values, code, the machine and its state are
//! visible only inside it. `docs/architecture.md` has its layers.

mod answer;
mod backtracker;
mod code;
mod compile;
mod constants;
mod data;
mod facts;
mod inspect;
mod items;
mod machine;
mod meter;
mod observer;
mod outcome;
mod search;
mod settings;
mod state;
mod term;
mod trouble;
mod value;

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use num_bigint::BigInt;
use rustc_hash::FxHashMap;

pub use self::answer::{Answer, AnswerText, LONGEST_PRINTED, Printer, Restrictions, Seen, quoted};
use self::code::{Code, FunctionCode};
pub use self::inspect::*;
use self::meter::Meter;
pub use self::observer::{Attempt, Event, Observer};
pub use self::outcome::*;
pub use self::search::{Prepared, Search};
pub use self::settings::*;
pub use self::state::{Cause, GoalId, Stop};
pub use self::term::{Closure, Items, Term};
use self::value::Value;
pub use self::value::{Handle, Var};
use crate::core::{ConstantId, ExprId, FunctionId, Program, Types};
use crate::syntax::{TokenKind, is_token};
use crate::world::World;

/// The least and the greatest integer that a function can return, where there are such.
pub type Range<T> = (Option<T>, Option<T>);

type DebugSink = dyn Fn(&str);
type RangeFinder = fn(&Program, FunctionId) -> Option<Range<BigInt>>;

/// Messages show this many bytes of a value.
const LONGEST_IN_A_MESSAGE: usize = 400;

/// A program, its compiled code and the values of its constants. It belongs to one thread.
pub struct Engine {
    program: Arc<Program>,
    code: Code,
    constants: RefCell<FxHashMap<ConstantId, Value>>,
    types: Rc<Types>,
    facts: RefCell<facts::Facts>,
    /// Whether any function is tabled.
    has_tables: bool,
    meter: Rc<Meter>,
    observer: Option<Rc<dyn Observer>>,
    debug_sink: Option<Rc<DebugSink>>,
    range_finder: RangeFinder,
    ranges: RefCell<FxHashMap<FunctionId, Option<Range<Value>>>>,
}

impl Engine {
    /// `range_finder` gives bounds on the integers that a function returns, which must hold for any arguments. It is
    /// asked once a function, when a search is first stuck in that function with an integer wanted.
    pub fn new(program: impl Into<Arc<Program>>, world: Arc<dyn World>, range_finder: RangeFinder) -> Self {
        value::free_spares_at_exit();
        let mut engine = Self {
            program: program.into(),
            code: Code::default(),
            constants: RefCell::default(),
            types: Rc::default(),
            facts: RefCell::default(),
            has_tables: false,
            meter: Rc::new(Meter::new(world)),
            observer: None,
            debug_sink: None,
            range_finder,
            ranges: RefCell::default(),
        };
        engine.note_new_functions();
        engine
    }

    /// An engine for the same program and constants, which can be extended apart from this one.
    pub fn copy(&self) -> Self {
        Self { constants: self.constants.clone(), ..self.sibling() }
    }

    /// A copy that reports to `observer`.
    pub fn observed(&self, observer: Rc<dyn Observer>) -> Self {
        Self { observer: Some(observer), ..self.copy() }
    }

    /// This engine, with counts and limits of its own, so that others can run between the steps of its searches.
    pub fn metered_apart(self) -> Self {
        Self { meter: Rc::new(Meter::new(self.world().clone())), ..self }
    }

    /// An engine like this one, with no code and no constants yet.
    fn sibling(&self) -> Self {
        let new = Self::new(self.program.clone(), self.world().clone(), self.range_finder);
        Self { meter: self.meter.clone(), debug_sink: self.debug_sink.clone(), ..new }
    }

    /// What makes, on any thread, an engine for the same program and constants. None if one is too large to copy.
    fn copier(&self) -> Option<impl Fn() -> Self + Send + Sync + use<>> {
        let export = |(&constant, value): (&ConstantId, &Value)| Some((constant, value.to_term(&self.program.ctors)?));
        let constants: Vec<_> = self.constants.borrow().iter().map(export).collect::<Option<_>>()?;
        let (program, world, range_finder) = (self.program.clone(), self.world().clone(), self.range_finder);
        Some(move || {
            let engine = Self::new(program.clone(), world.clone(), range_finder);
            let import = |(constant, term): &(ConstantId, Term)| Some((*constant, engine.import(term)?));
            engine.constants.borrow_mut().extend(constants.iter().filter_map(import));
            engine
        })
    }

    /// None if the program lacks one of its constructors.
    fn import(&self, term: &Term) -> Option<Value> {
        Value::of_term(term, |name, arity| self.program.ctors.find(name, arity))
    }

    pub fn world(&self) -> &Arc<dyn World> {
        &self.meter.world
    }

    #[inline]
    pub fn program(&self) -> &Program {
        &self.program
    }

    /// Adds to the program. Suspended searches stay good.
    pub fn extend<T>(&mut self, add: impl FnOnce(&mut Program) -> T) -> T {
        let added = add(Arc::make_mut(&mut self.program));
        self.note_new_functions();
        added
    }

    fn note_new_functions(&mut self) {
        let new = &self.program.functions[self.code.functions.len()..];
        self.has_tables |= new.iter().any(|new| new.is_tabled);
        let code = new.iter().map(|new| FunctionCode {
            arity: (new.captures.len() + new.params.len()) as u32,
            blocks: Default::default(),
            result_head: Default::default(),
            results: Default::default(),
            gives_no_boolean: Default::default(),
            mentions: Default::default(),
        });
        self.code.functions.extend(code);
    }

    #[inline]
    fn observer(&self) -> Option<&dyn Observer> {
        self.observer.as_deref()
    }

    fn is_watched(&self, expr: ExprId) -> bool {
        self.observer().is_some_and(|observer| observer.watches(&self.program, expr))
    }

    /// The value of a top-level `let` that has been defined.
    pub fn value_of(&self, constant: ConstantId) -> Option<Handle> {
        self.constant(constant).map(Handle)
    }

    fn constant(&self, constant: ConstantId) -> Option<Value> {
        self.constants.borrow().get(&constant).cloned()
    }

    /// Gives a new constant a value. False unless that is plain data, which source could write.
    pub fn bind(&mut self, constant: ConstantId, term: &Term) -> bool {
        let value = self.extend(|Program { ctors, .. }| {
            let is_valid =
                |name: &str, arity| if name.is_empty() { arity != 1 } else { is_token(name, TokenKind::Constructor) };
            Value::of_term(term, |name, arity| {
                ctors.find(name, arity).or_else(|| is_valid(name, arity).then(|| ctors.intern(name, arity)))
            })
        });
        value.filter(Value::is_plain).map(|value| self.constants.get_mut().insert(constant, value)).is_some()
    }

    /// Sets where the text of `debug v` goes.
    pub fn on_debug(&mut self, sink: Box<DebugSink>) {
        self.debug_sink = Some(sink.into());
    }

    /// Sets what is told of each better key that a `grab ... by` finds.
    pub fn on_best(&mut self, sink: Box<dyn Fn(&str)>) {
        self.meter.best.replace(Some(sink));
    }

    /// Sets what is told of a running search's progress, many times a second.
    pub fn on_progress(&mut self, sink: Box<dyn Fn(&Stats)>) {
        self.meter.progress.replace(Some(sink));
    }

    /// Bounds on the result of the `match` or `if` at `expr`, if that is a function's result.
    fn result_range(&self, expr: ExprId) -> Option<Range<Value>> {
        let function = self.code.owners.borrow().get(&expr).filter(|(_, is_tail)| *is_tail)?.0;
        self.range_of(function)
    }

    fn range_of(&self, function: FunctionId) -> Option<Range<Value>> {
        let finder = self.range_finder;
        let find = || {
            finder(&self.program, function).map(|(least, greatest)| (least.map(Value::big), greatest.map(Value::big)))
        };
        self.ranges.borrow_mut().entry(function).or_insert_with(find).clone()
    }

    /// The work done since the engine was made.
    pub fn stats(&self) -> Stats {
        // Work that no search has collected may be another engine's, and would make this count fall again.
        Stats { fuel: self.meter.fuel.get(), ..self.meter.stats() }
    }

    /// A value with no bound unknown, as source text that is short enough for a message.
    pub fn show(&self, value: &Handle) -> String {
        self.brief(&value.0)
    }

    fn brief(&self, value: &Value) -> String {
        Printer::new(&self.program.ctors, LONGEST_IN_A_MESSAGE).print(value)
    }
}
