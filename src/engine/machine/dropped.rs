//! Enters the arms that look-ahead has dropped, so that an explanation can show what each one clashes with.

use super::Machine;
use super::probing::Look;
use crate::engine::Engine;
use crate::engine::code::{Entry, Mode, Procedure, SiteId};
use crate::engine::state::{Cause, GoalId, Step};
use crate::engine::value::Value;

impl Machine {
    pub fn pattern_may_fit(&self, engine: &Engine, site: SiteId, row: u32, frame: &[Value]) -> bool {
        Look::new(engine, &self.state, frame).row_fits(engine.site(site), row)
    }

    /// Runs one row of the site at which the last step ended with `Cause::NoArm`. `goal` is that site's, if it had
    /// parked. The caller must roll this back.
    pub fn force_dropped(
        &mut self,
        engine: &Engine,
        (site, mode, frame): (SiteId, Mode, &[Value]),
        row: u32,
        goal: Option<GoalId>,
    ) -> Step {
        // The goals that the failed step had woken are no part of this row's story.
        while self.state.agenda.next_woken().is_some() {}
        goal.into_iter().for_each(|goal| self.take_up(goal, false));
        self.state.cause = Cause::Unstated;
        self.allow_calls(0);
        self.load(engine, engine.block_of(Procedure::Arm(site, row, Entry::Forced), mode), frame.iter().cloned());
        let outcome = self.run(engine).and_then(|_| self.settle(engine));
        self.count_calls();
        outcome
    }
}
