//! The engine.

mod outcome;
mod settings;

pub use outcome::*;
pub use settings::*;

use crate::core::{Definition, ExprId, Program, Query};

pub struct Engine(Program);

impl Engine {
    pub fn new(program: Program) -> Self {
        Self(program)
    }
    pub fn program(&self) -> &Program {
        &self.0
    }
    /// Adds to the program. Suspended searches stay good.
    pub fn extend<T>(&mut self, add: impl FnOnce(&mut Program) -> T) -> T {
        add(&mut self.0)
    }
    /// Sets where the text of `debug v` goes.
    pub fn on_debug(&mut self, _sink: Box<dyn Fn(&str)>) {}
    /// Sets what is told of a running search's progress, many times a second.
    pub fn on_progress(&mut self, _sink: Box<dyn Fn(&Stats)>) {}
    /// The work done since the engine was made.
    pub fn stats(&self) -> Stats {
        unimplemented!()
    }
    /// Gives a top-level `let` its values.
    pub fn define(&self, _definition: &Definition, _settings: &Settings) -> Result<(), NoValue> {
        unimplemented!()
    }
    /// The one, fully known result of a closed expression.
    pub fn evaluate(&self, _expr: ExprId, _settings: &Settings) -> Result<Value, NoValue> {
        unimplemented!()
    }
    pub fn assert(&self, _goal: ExprId, _settings: &Settings) -> Assertion {
        unimplemented!()
    }
    /// A value as source text.
    pub fn show(&self, _value: &Value) -> String {
        unimplemented!()
    }
}

pub struct Value;

impl Value {
    pub fn to_bigint(&self) -> Option<num_bigint::BigInt> {
        unimplemented!()
    }
}

/// An answer as text, in parts.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AnswerText {
    /// Each reported unknown's name, and its value.
    pub bindings: Vec<(String, String)>,
    /// The result, unless it is the `true` of a goal with unknowns to report.
    pub result: Option<String>,
    pub constraints: Vec<String>,
}

/// The line that a query prints.
impl std::fmt::Display for AnswerText {
    fn fmt(&self, _: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        unimplemented!()
    }
}

pub struct Search;

impl Search {
    /// No count means all.
    pub fn new(_engine: &Engine, _query: &Query, _count: Option<u64>, _settings: &Settings) -> Self {
        Self
    }
    /// Searches on to the next answer. Limits count the time and the steps of all calls since `new` or `resume`.
    pub fn next(&mut self, _engine: &Engine) -> Result<AnswerText, StopReason> {
        unimplemented!()
    }
    /// Lets a search that reached its count or a limit, or was interrupted, go on to `count` more answers.
    pub fn resume(&mut self, _count: Option<u64>, _limits: &Limits) {}
    pub fn troubles(&self) -> &Troubles {
        unimplemented!()
    }
    pub fn stats(&self) -> Stats {
        unimplemented!()
    }
}
