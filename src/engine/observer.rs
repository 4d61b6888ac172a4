//! The one interface through which the engine tells what it does.
//!
//! An observed engine compiles code of its own, with extra instructions, so an engine with no observer pays nothing.

use std::ops::ControlFlow;
use std::rc::Rc;

use super::machine::Machine;
use super::search::{Branch, Outcome};
use super::{End, GoalId, Handle, Way};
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
    /// `Break` stops the search, as an interrupt does.
    fn visited(&self, _expr: ExprId) -> ControlFlow<()> {
        ControlFlow::Continue(())
    }

    /// A way has been tried for the first time.
    fn tried(&self, _attempt: &Attempt<'_>) {}

    /// The side search that started from a twin of `region` has won, and takes its place.
    fn replaced(&self, _region: &Way, _twin: &Way) {}
}

pub struct Attempt<'a> {
    pub(super) branch: &'a Rc<Branch>,
    pub(super) outcome: &'a Outcome,
    pub(super) machine: &'a Machine,
    /// Zero for the query's own search, and one more for each inner search.
    pub nesting: u32,
}

impl Attempt<'_> {
    pub fn way(&self) -> Way {
        Way(self.branch.clone())
    }

    pub fn end(&self) -> End {
        End::of(self.branch, self.outcome, self.machine)
    }

    /// How much has happened on its path.
    pub fn events(&self) -> usize {
        self.machine.events.len()
    }
}

/// Something that happened on a path. A rollback forgets it. Its values are glimpses, taken at the time.
#[derive(Clone, Debug)]
pub enum Event {
    Visit(ExprId),
    Call {
        function: FunctionId,
        args: Vec<Handle>,
        /// The result that the caller needs, if it has said.
        wanted: Option<Handle>,
    },
    /// The result is an unknown, or holds one, if part of the call has parked.
    Return {
        function: FunctionId,
        result: Handle,
    },
    Named(LocalId, Handle),
    Parked(GoalId),
    /// A goal or a constraint is looked at again, because one of its unknowns has changed.
    Woken(GoalId),
    /// A goal leaves the agenda. What follows is its work.
    Resumed(GoalId),
}
