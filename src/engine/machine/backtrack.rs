//! Plain backtracking through held code, with none of the search's records: a choice is a mark and a saved frame.
//!
//! Invariant: it only rules out paths that fail. It stops at anything else, and says how to get there, so the search
//! takes those steps itself. They go the same way, since a step depends only on the state and its choice.

use super::hold::Holding;
use super::{Machine, Mark};
use crate::engine::meter::{STEP_FUEL, add};
use crate::engine::state::{Cause, Readiness, Saved, Stop, Task};
use crate::engine::{Engine, Troubles};

struct ChoicePoint {
    frames: Saved,
    /// The rows that are not yet ruled out. It is in the first of them.
    open: u64,
    /// None once it is in its last row, since nothing then comes back to it.
    mark: Option<Mark>,
}

impl Machine {
    /// Goes through the choices of the code that is held until the meter's fuel reads `until`, and leaves the state as
    /// it was. Returns the first row that is not ruled out, of this choice and then of each under it, and how many
    /// paths have failed. A fault or an error counts as a failure only if `troubles` has one already.
    pub fn backtrack(&mut self, engine: &Engine, troubles: &Troubles, until: u64) -> Option<(Vec<u32>, u64)> {
        let goal = self.state.agenda.held()?;
        let (Task::Held(frames), Readiness::Fork(open)) =
            (self.state.agenda[goal].task, self.state.agenda[goal].readiness)
        else {
            return None;
        };
        let (start, meter, mut failures) = (self.mark(), &*engine.meter, 0);
        self.take_up(goal, true);
        self.replaying = false;
        let mut points = vec![ChoicePoint { frames, open, mark: None }];
        while let Some(point) = points.last_mut().filter(|_| meter.fuel.get() < until && !meter.must_stop()) {
            point.mark = (!point.open.is_power_of_two()).then(|| self.mark());
            add(&meter.forks, 1);
            add(&meter.fuel, STEP_FUEL);
            (self.state.cause, self.forced) = (Cause::Unstated, 0);
            self.grant_calls();
            let outcome = self.go_on(
                engine,
                point.frames,
                Some(point.open.trailing_zeros()),
                Holding::Backtracking((Saved::NONE, 0)),
            );
            let holding = self.holding;
            let outcome = outcome.and_then(|()| self.settle(engine));
            self.count_calls();
            meter.collect();
            let is_told = match (outcome, holding) {
                (Ok(()), Holding::Backtracking((frames, open @ 1..))) => {
                    points.push(ChoicePoint { frames, open, mark: None });
                    continue;
                }
                (Err(Stop::Fail), _) => troubles.first_error.is_some() || !matches!(self.state.cause, Cause::Raised(_)),
                (Err(Stop::Fault), _) => troubles.first_fault.is_some(),
                _ => false,
            };
            if !is_told {
                break;
            }
            failures += 1;
            while let Some(point) = points.last_mut() {
                if let Some(mark) = point.mark.take() {
                    point.open &= point.open - 1;
                    self.rollback(mark);
                    break;
                }
                points.pop();
            }
        }
        let rows = points.into_iter().map(|point| point.open.trailing_zeros()).collect();
        self.rollback(start);
        Some((rows, failures))
    }
}
