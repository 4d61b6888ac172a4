//! Enters the arms that look-ahead has dropped, so that an explanation can show what each one clashes with.

use super::Machine;
use super::probing::Look;
use crate::engine::Engine;
use crate::engine::code::{Entry, Procedure};
use crate::engine::state::{GoalId, Impasse, Step};

/// One row of the site at which the last step ended, and that site's goal if it had parked.
pub struct DroppedArm {
    pub impasse: Impasse,
    pub row: u32,
    pub goal: Option<GoalId>,
}

impl Machine {
    pub fn pattern_may_fit(&self, engine: &Engine, impasse: &Impasse, row: u32) -> bool {
        Look::new(engine, &self.state, &impasse.frame).row_fits(engine.site(impasse.site), row)
    }

    pub(super) fn force_dropped(&mut self, engine: &Engine, DroppedArm { impasse, row, goal }: &DroppedArm) -> Step {
        // The goals that the failed step had woken have nothing to do with this row.
        while self.state.agenda.next_woken().is_some() {}
        goal.iter().for_each(|&goal| self.take_up(goal, false));
        let block = engine.block_of(Procedure::Arm(impasse.site, *row, Entry::Forced), impasse.mode);
        self.load(engine, block, impasse.frame.iter().cloned());
        self.run(engine).map(drop)
    }
}
