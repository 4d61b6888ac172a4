//! The one interface through which the engine tells what it does.
//!
//! An observed engine compiles code of its own, with extra instructions, so an engine with no observer pays nothing.

use super::Engine;
use super::machine::Machine;
use super::search::{Branch, Outcome};
use super::state::GoalId;
use super::value::Value;
use crate::core::{ExprId, FunctionId, LocalId, Program};

pub trait Observer {
    /// Whether each evaluation of `expr` is an `Event::Visit`. Asked as it is compiled.
    fn watches(&self, _program: &Program, _expr: ExprId) -> bool {
        false
    }

    /// Whether calls, returns and names are events. If so, tail calls keep their frames.
    fn traces_calls(&self) -> bool {
        false
    }

    /// A watched expression is about to be evaluated, on any path of any search, an inner one included.
    fn visited(&self, _expr: ExprId) {}

    /// A branch has been tried for the first time. The machine is as the step left it, even if it failed.
    fn tried(&self, _engine: &Engine, _machine: &mut Machine, _attempt: &Attempt<'_>) {}

    /// The side search that started from a twin of `region` has won, and takes its place.
    fn replaced(&self, _region: &Branch, _twin: &Branch) {}
}

pub struct Attempt<'a> {
    pub branch: &'a Branch,
    pub outcome: &'a Outcome,
    /// Where this step's events start in the machine's.
    pub first_event: usize,
    /// Zero for the query's own search, and one more for each inner search.
    pub nesting: u32,
}

/// Something that happened on a path. A rollback forgets it. Its values are glimpses, taken at the time.
#[derive(Clone, Debug)]
pub enum Event {
    Visit(ExprId),
    Call {
        function: FunctionId,
        args: Vec<Value>,
        /// The result that the caller needs, if it has said.
        wanted: Option<Value>,
    },
    /// The result is an unknown, or holds one, if part of the call has parked.
    Return {
        function: FunctionId,
        result: Value,
    },
    Named(LocalId, Value),
    Parked(GoalId),
    /// A goal or a constraint is looked at again, because one of its unknowns has changed.
    Woken(GoalId),
    /// A goal leaves the agenda. What follows is its work.
    Resumed(GoalId),
}
