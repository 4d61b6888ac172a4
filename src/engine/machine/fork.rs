//! Lists the ways in which a goal can go on.

use smallvec::{SmallVec, smallvec};

use super::probing::Look;
use super::{Choice, Machine};
use crate::engine::Engine;
use crate::engine::state::{GoalId, Readiness, Task};
use crate::engine::value::Value;

pub type Choices = SmallVec<[Choice; 3]>;

#[derive(Clone)]
pub struct Fork {
    pub choices: Choices,
    /// The depth at which the forked goal's family is at home.
    pub home: Option<u32>,
    /// Each alternative but the last has finitely many steps under it, so they can be tried one after another.
    pub in_order: bool,
}

impl Fork {
    pub(super) fn of(choices: impl IntoIterator<Item = Choice>, in_order: bool) -> Self {
        Self { choices: choices.into_iter().collect(), home: None, in_order }
    }
}

pub enum Move {
    Fork(Fork),
    /// This goal's inner search is to be given a turn.
    Search(GoalId),
    /// Nothing is left to choose.
    Finish,
}

impl Machine {
    pub(super) fn move_for(&mut self, engine: &Engine, goal: GoalId) -> Move {
        let (state, agenda) = (&self.state, &self.state.agenda);
        let by_head = |unknown, (head, arity): (Value, u32)| {
            [Some(arity), None]
                .map(|arity| Choice::Head { asked_by: Some(goal), unknown, head: head.clone(), arity })
                .into_iter()
                .collect()
        };
        let choices = match (agenda[goal].task, agenda[goal].readiness) {
            (Task::Choose(site, mode), _) => self.open_arms(engine, goal, engine.site(site), mode),
            (Task::Misfit(site, row), _) => {
                let mut look = Look::new(engine, state, agenda.args(goal));
                // The solver can rule a literal out without waking the goal. The head is then excluded, which does.
                look.row_fits(engine.site(site), row);
                let (unknown, probe) = look.question().expect("it would have woken");
                by_head(unknown, probe.head())
            }
            (Task::Continue(index), Readiness::Fork(_)) => {
                let unknown =
                    state.resolve(&agenda.args(goal)[0]).var().zip(agenda.continuation(index).question.clone());
                let (unknown, question) = unknown.expect("it would have woken");
                by_head(unknown, question)
            }
            (Task::Truth(_) | Task::Grab(_), Readiness::Ready) => return Move::Search(goal),
            (Task::Continue(_), _) => return Move::Fork(Fork::of([Choice::Proceed(goal)], false)),
            (Task::Sift(_), _) => return Move::Fork(self.last_sift(goal)),
            (Task::Enumerate(filling), _) => return Move::Fork(self.enumerate(engine, goal, filling)),
            (Task::Cat, _) => self.cuts(goal),
            _ => smallvec![Choice::Truth(goal, true), Choice::Truth(goal, false)],
        };
        Move::Fork(Fork { choices, home: Some(agenda.home(goal)), in_order: false })
    }
}
