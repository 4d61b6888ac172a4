//! Lists the ways in which a goal can go on.

use std::ops::Range;
use std::rc::Rc;

use smallvec::{SmallVec, smallvec};

use super::probing::Look;
use super::{Choice, Finding, Machine, Policy, RowChoice};
use crate::engine::Engine;
use crate::engine::code::{Descent, Knowledge, rows_in};
use crate::engine::state::{Filling, GoalId, Readiness, Task};
use crate::engine::value::Value;

/// The cost of a guess between two ways.
pub const GUESS: u32 = 4;

/// Earlier arms of a fork are favoured. Those after this many are treated alike, so that none is starved.
pub const ARMS_RANKED: usize = 12;

/// What an alternative of a guess costs for its `position` among `count`. Base cases are written first. The last is no
/// dearer than the one before, as in a chain of two-way forks.
pub fn cost_of_place(position: u32, count: u32) -> u32 {
    GUESS * position.min(count.saturating_sub(2)).min(ARMS_RANKED as u32)
}

/// Each time that a long call is resumed adds to its path's cost, since it may be a loop. Held code is a search among
/// known values, and is resumed this often for nothing.
const FREE_TURNS: u8 = 4;

pub type Choices = SmallVec<[Choice; 3]>;

#[derive(Clone)]
pub struct Fork {
    pub choices: Choices,
    /// The depth at which the forked goal's family is at home.
    pub home: Option<u32>,
    /// Each alternative but the last has finitely many steps under it, so they can be tried one after another.
    pub in_order: bool,
    /// What it adds to the cost of each path: nothing, unless it could be followed by endlessly many like it.
    pub cost: u32,
}

impl Fork {
    pub fn of(choices: impl IntoIterator<Item = Choice>, in_order: bool) -> Self {
        Self { choices: choices.into_iter().collect(), home: None, in_order, cost: 0 }
    }

    pub fn at_cost(self, is_guess: bool) -> Self {
        Self { cost: if is_guess { GUESS } else { 0 }, ..self }
    }
}

pub(in crate::engine) enum Move {
    Fork(Fork),
    /// This goal's inner search is to be given a turn.
    Search(GoalId),
    /// This goal's table is to be asked.
    Table(GoalId),
    /// A goal takes one of these rows.
    Rows(Rc<RowChoice>, Range<u32>),
    /// Nothing is left to choose.
    Finish,
}

impl Machine {
    pub(super) fn move_for(&mut self, engine: &Engine, goal: GoalId, policy: Policy) -> Move {
        let (state, agenda) = (&self.state, &self.state.agenda);
        let by_head = |unknown, (head, arity): (Value, u32)| {
            [Some(arity), None]
                .map(|arity| Choice::Head { asked_by: Some(goal), unknown, head: head.clone(), arity })
                .into_iter()
                .collect()
        };
        let mut choices = match (agenda[goal].task, agenda[goal].readiness) {
            // It was put off for waking too many others, which may go on for ever.
            (Task::Choose(..), Readiness::Ready) => {
                return Move::Fork(Fork { cost: 1, ..Fork::of([Choice::Proceed(goal)], false) });
            }
            (Task::Choose(site, mode), _) => self.open_arms(engine, goal, engine.site(site), mode),
            (Task::Misfit(site, row), _) => {
                let mut look = Look::new(engine, state, agenda.args(goal));
                // The solver can rule a literal out without waking the goal. The head is then excluded, which does.
                look.row_fits(engine.site(site), row);
                let (unknown, probe) = look.question().expect("it would have woken");
                by_head(unknown, probe.head())
            }
            (Task::Held(_), Readiness::Fork(open)) => rows_in(open).map(|row| Choice::Arm(goal, row)).collect(),
            (Task::Continue { .. }, Readiness::Fork(_)) => {
                let [question, unknown, _] = agenda.args(goal) else { unreachable!("see `Task::Continue`") };
                let unknown = state.resolve(unknown).var().expect("it would have woken");
                by_head(unknown, (question.head(), question.parts().len() as u32))
            }
            (Task::Truth(_) | Task::Grab(_), Readiness::Ready) => return Move::Search(goal),
            (Task::Continue { .. } | Task::Held(_), _) => {
                return Move::Fork(self.only_way(goal, Choice::Proceed(goal)));
            }
            (Task::HasResult(_), _)
                if state.first_unknown(agenda.args(goal)).is_none() && !self.is_sure_of_a_result(engine, goal) =>
            {
                return Move::Search(goal);
            }
            (Task::HasResult(_), _) => return Move::Fork(Fork::of([Choice::Proceed(goal)], false)),
            (Task::Sift(_), _) => return Move::Fork(self.last_sift(goal)),
            (Task::Enumerate(filling), _) => {
                return Move::Fork(
                    self.enumerate(engine, goal, filling).at_cost(matches!(filling, Filling::AtLeast(_))),
                );
            }
            (Task::Cat, _) => self.cuts(goal),
            (Task::Member, _) if let Some(truth) = self.result_of(goal).truth() => {
                return self.move_for_member(engine, goal, truth);
            }
            (Task::Table(_), _) if !self.wants_a_boolean(engine, goal) => return Move::Table(goal),
            _ => smallvec![Choice::Truth(goal, true), Choice::Truth(goal, false)],
        };
        let cost = if self.knowledge(engine, goal) == Knowledge::Guess { GUESS } else { 0 };
        if let Task::Choose(site, _) = agenda[goal].task
            && cost > 0
            && policy != Policy::AsWritten
        {
            put_base_cases_first(&mut choices, engine.descents(engine.site(site)));
        }
        Move::Fork(Fork { choices, home: Some(agenda.home(goal)), in_order: false, cost })
    }

    /// The next turn of a goal that has one way to go on.
    pub fn only_way(&self, goal: GoalId, choice: Choice) -> Fork {
        let is_done = matches!(choice, Choice::Found(_, ref finding) if !matches!(finding, Finding::Unfinished(_)));
        let free_turns = if self.state.agenda.held().is_some() { FREE_TURNS } else { 0 };
        let may_loop = !is_done && self.state.agenda[goal].turns > free_turns;
        Fork::of([choice], false).at_cost(may_loop)
    }
}

/// The search favours earlier arms. An author who has put the base cases first has chosen an order, which is kept.
/// Otherwise the arms with fewer recursive calls go first.
fn put_base_cases_first(arms: &mut [Choice], descents: &[Descent]) {
    let calls = |arm: &Choice| {
        let &Choice::Arm(_, row) = arm else { return 0 };
        let has_row = |descent: &&Descent| descent.rows.checked_shr(row).is_some_and(|rows| rows & 1 == 1);
        descents.iter().find(has_row).map_or(0, |descent| descent.calls.min(2))
    };
    if !arms.is_sorted_by_key(|arm| calls(arm) > 0) {
        arms.sort_by_key(calls);
    }
}
