//! `Walker::visit` in two halves, for a caller that decides for itself what the end of a path means.

use std::rc::Rc;

use super::{Branch, Walker};
use crate::engine::Engine;
use crate::engine::machine::{Choice, Fork, Move, Policy};
use crate::engine::search::{Context, inner};
use crate::engine::state::Step;

impl Walker {
    /// Takes the step of `branch`. The machine is left as the step left it, even if that failed.
    pub fn enter(&mut self, engine: &Engine, branch: &Rc<Branch>) -> Step {
        self.approach(engine, branch)?;
        self.take_step(engine, branch, false)
    }

    /// The left-most fork after the last step. None if nothing is left to choose, though goals may still wait.
    pub fn next_fork(&mut self, context: &mut Context<'_>) -> Step<Option<Fork>> {
        Ok(match self.machine.next_move(context.engine, Policy::Leftmost, self.integers) {
            Move::Fork(fork) => Some(fork),
            Move::Search(goal) => {
                let found = Choice::Found(goal, inner::give_turn(context, &mut self.machine.state, goal)?);
                Some(Fork { choices: smallvec::smallvec![found], home: None, in_order: false })
            }
            Move::Finish => None,
        })
    }
}
