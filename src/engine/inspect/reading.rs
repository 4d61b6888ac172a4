//! What can be read of a cursor's state: its values, its goals and its constraints.

use super::Cursor;
use crate::core::{CtorId, ExprId, Order};
use crate::engine::answer::Detail;
use crate::engine::state::{self, Readiness, State, Task, Visit};
use crate::engine::value::{Value, View};
use crate::engine::{Answer, GoalId, Handle, LONGEST_PRINTED, Printer, Var};
use crate::solver::Int;

pub struct Goal {
    pub kind: GoalKind,
    pub origin: ExprId,
    /// What it looks at, and last its result.
    pub args: Vec<Handle>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum GoalKind {
    /// A `match`, an `if` or an `either` with several arms left.
    Arms,
    /// The arm with this position must not fit.
    Misfit(usize),
    /// Code that has run out of calls, or waits under a `try`.
    Call,
    Tabled,
    /// An `exists`, an `either` or an `absent`, whose denial must wait until all is known.
    Claim,
    /// `==` if true, and else `!=`.
    Equal(bool),
    Order(Order),
    /// An order that must hold of values that may not be integers.
    Ordered,
    /// An inner search that could not be decided.
    Stuck,
    Other,
}

pub enum Comparison {
    Equal,
    /// Or else one holds a function.
    Different,
    /// They are equal if each of these unknowns equals its value.
    Unsure(Vec<(Handle, Handle)>),
}

impl State {
    pub(super) fn compare_handles(&self, a: &Handle, b: &Handle) -> Comparison {
        match self.compare(&a.0, &b.0, usize::MAX) {
            state::Comparison::Equal => Comparison::Equal,
            state::Comparison::Different | state::Comparison::Incomparable(_) => Comparison::Different,
            state::Comparison::Unsure(doubts) => {
                Comparison::Unsure(doubts.into_iter().map(|(var, other)| (var.into(), Handle(other))).collect())
            }
        }
    }

    pub(super) fn bounds(&self, value: &Value) -> (Option<Int>, Option<Int>) {
        let value = self.resolve(value);
        let int = value.var().and_then(|root| self.int_var(root));
        int.map_or_else(|| (value.to_int(), value.to_int()), |int| self.solver.bounds(int))
    }
}

impl Cursor {
    /// What `value` stands for at its top: no unknown, or else an unbound one.
    pub fn resolve(&self, value: &Handle) -> Handle {
        self.state().resolve(&value.0).handle()
    }

    /// The start of `value` as it stands, in a copy that later steps do not change.
    pub fn glimpse(&self, value: &Handle) -> Handle {
        self.state().glimpse(&value.0)
    }

    /// The unbound unknowns in `values`, in order of appearance.
    pub fn unknowns_in(&self, values: &[Handle]) -> Vec<Var> {
        self.state().unknowns(&Value::of_handles(values))
    }

    /// Shows `visit` each constructor in `values`.
    pub fn for_each_ctor(&self, values: &[Handle], mut visit: impl FnMut(CtorId)) {
        self.state().walk(&Value::of_handles(values), |part| {
            let View::Data(ctor, _) = part.view() else { return Visit::Skip };
            visit(ctor);
            Visit::Enter
        });
    }

    pub fn compare(&self, a: &Handle, b: &Handle) -> Comparison {
        self.state().compare_handles(a, b)
    }

    /// Of an integer. Unlike `constraints`, they can be read after the solver has met a conflict.
    pub fn bounds(&self, unknown: Var) -> (Option<Int>, Option<Int>) {
        self.state().bounds(&Value::unknown(unknown))
    }

    /// What is required of some distinct unbound unknowns, under these names. Any other that it mentions is `_n0`, `_n1`...
    pub fn constraints(&mut self, unknowns: &[Var], names: &[String]) -> Vec<String> {
        // An answer numbers its unknowns in order of appearance.
        let name =
            |Var(at)| names.get(at as usize).cloned().unwrap_or_else(|| format!("_n{}", at as usize - names.len()));
        let (engine, outputs) = (self.engine().clone(), Vec::from_iter(unknowns.iter().copied().map(Value::unknown)));
        let answer =
            Answer::export(self.state_mut(), engine.program(), &outputs, Detail::Text(&name)).unwrap_or_default();
        let mut printer = Printer::new(&engine.program().ctors, LONGEST_PRINTED);
        printer.names = Some(&name);
        let text = Answer { values: Vec::new(), ..answer }.text_by(&engine, &[], printer);
        text.constraints().map(str::to_owned).collect()
    }

    /// `values` as they stand, and all that the path requires of them. Goals that still wait are ignored.
    pub fn residue(&mut self, values: &[Handle]) -> Option<Answer> {
        let (engine, state) = (self.engine().clone(), self.state_mut());
        let (mark, outputs) = (state.mark(), Value::of_handles(values));
        let answer = state
            .enforce_chosen_tests()
            .and_then(|()| state.hand_differences_to_solver())
            .and_then(|()| Answer::export(state, engine.program(), &outputs, Detail::Shown));
        state.rollback(mark);
        answer.ok()
    }

    /// Left to right.
    pub fn parked(&self) -> impl Iterator<Item = GoalId> {
        self.state().agenda.parked()
    }

    pub fn has_parked(&self) -> bool {
        self.state().agenda.parked_count() > 0
    }

    pub fn goal(&self, goal: GoalId) -> Goal {
        let agenda = &self.state().agenda;
        let kind = match agenda[goal].task {
            Task::Choose(..) => GoalKind::Arms,
            Task::Held(_) if agenda[goal].readiness != Readiness::Ready => GoalKind::Arms,
            Task::Misfit(site, row) => GoalKind::Misfit(self.engine().site(site).rows[row as usize].arm as usize),
            Task::Continue { .. } | Task::Held(_) => GoalKind::Call,
            Task::Truth(_) | Task::Absent => GoalKind::Claim,
            Task::Equal(equal) => GoalKind::Equal(equal),
            Task::Order(order) => GoalKind::Order(order),
            Task::Ordered(_) => GoalKind::Ordered,
            Task::Table(_) => GoalKind::Tabled,
            Task::Stuck => GoalKind::Stuck,
            _ => GoalKind::Other,
        };
        Goal { kind, origin: agenda[goal].origin, args: agenda.args(goal).iter().map(Value::handle).collect() }
    }
}
