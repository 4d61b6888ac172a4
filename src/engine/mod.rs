//! The engine: evaluates the core form, and searches when that meets an unknown.
//!
//! `docs/architecture.md` has its layers. None of them touches the terminal.

pub mod answer;
pub mod code;
mod compile;
mod constants;
mod items;
pub mod machine;
mod meter;
mod observer;
mod outcome;
pub mod search;
mod settings;
pub mod state;
mod trouble;
pub mod types;
mod value;

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use num_bigint::BigInt;
use rustc_hash::FxHashMap;

pub use self::answer::{Answer, AnswerText, Printer, quoted};
use self::code::{Code, FunctionCode};
use self::meter::Meter;
pub use self::observer::{Attempt, Event, Observer};
pub use self::outcome::*;
pub use self::search::{Prepared, Search};
pub use self::settings::*;
use self::types::Types;
use self::value::Parcel;
pub use self::value::{Value, Var, View};
use crate::core::{ConstantId, CtorId, ExprId, FunctionId, Program};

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
    pub types: Rc<Types>,
    pub meter: Rc<Meter>,
    observer: Option<Rc<dyn Observer>>,
    debug_sink: Option<Rc<DebugSink>>,
    range_finder: Option<RangeFinder>,
    ranges: RefCell<FxHashMap<FunctionId, Option<Range<Value>>>>,
    /// If set, a type fault under a `try` raises this constructor, which only the outermost `try` sees.
    pub fault_error: Option<CtorId>,
}

impl Engine {
    pub fn new(program: impl Into<Arc<Program>>) -> Self {
        value::free_spares_at_exit();
        let mut engine = Self {
            program: program.into(),
            code: Code::default(),
            constants: RefCell::default(),
            types: Rc::default(),
            meter: Rc::default(),
            observer: None,
            debug_sink: None,
            range_finder: None,
            ranges: RefCell::default(),
            fault_error: None,
        };
        engine.note_new_functions();
        engine
    }

    /// An engine for the same program and constants, which reports to `observer`.
    pub fn observed(&self, observer: Rc<dyn Observer>) -> Self {
        Self { constants: self.constants.clone(), observer: Some(observer), ..self.sibling() }
    }

    /// An engine like this one, with no code and no constants yet.
    fn sibling(&self) -> Self {
        Self {
            meter: self.meter.clone(),
            debug_sink: self.debug_sink.clone(),
            range_finder: self.range_finder,
            fault_error: self.fault_error,
            ..Self::new(self.program.clone())
        }
    }

    /// What makes, on any thread, an engine for the same program and constants.
    fn copier(&self) -> impl Fn() -> Self + Send + Sync + use<> {
        let constants: Vec<_> =
            self.constants.borrow().iter().map(|(&constant, value)| (constant, Parcel::of(value))).collect();
        let (program, range_finder) = (self.program.clone(), self.range_finder);
        move || {
            let constants =
                RefCell::new(constants.iter().map(|(constant, parcel)| (*constant, parcel.open())).collect());
            Self { constants, range_finder, ..Self::new(program.clone()) }
        }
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
        let code = new.iter().map(|new| FunctionCode {
            arity: (new.captures.len() + new.params.len()) as u32,
            blocks: Default::default(),
            result_head: Default::default(),
            is_test: Default::default(),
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
    pub fn constant(&self, constant: ConstantId) -> Option<Value> {
        self.constants.borrow().get(&constant).cloned()
    }

    /// Sets where the text of `debug v` goes.
    pub fn on_debug(&mut self, sink: Box<DebugSink>) {
        self.debug_sink = Some(sink.into());
    }

    /// Sets what is told of a running search's progress, many times a second.
    pub fn on_progress(&mut self, sink: Box<dyn Fn(&Stats)>) {
        self.meter.progress.replace(Some(sink));
    }

    /// Sets what is asked for bounds on the integers that a function returns. They must hold for any arguments. It is
    /// asked once a function, when a search is first stuck in that function with an integer wanted.
    pub fn on_result_range(&mut self, finder: RangeFinder) {
        self.range_finder = Some(finder);
    }

    /// Bounds on the result of the `match` or `if` at `expr`, if that is a function's result.
    fn result_range(&self, expr: ExprId) -> Option<Range<Value>> {
        let (finder, function) = (self.range_finder?, *self.code.owners.borrow().get(&expr)?);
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
    pub fn show(&self, value: &Value) -> String {
        Printer::new(&self.program, LONGEST_IN_A_MESSAGE).print(value)
    }

    /// `show`, in full. None if the text would be too long.
    pub fn show_whole(&self, value: &Value) -> Option<String> {
        let mut text = String::new();
        Printer::new(&self.program, answer::LONGEST_PRINTED).write(value, &mut text).then_some(text)
    }
}
