//! `Walker::visit` in parts, for a caller that decides for itself what the end of a path means.

use std::rc::Rc;

use super::{Branch, Outcome, Walker};
use crate::engine::machine::{Fork, Policy};
use crate::engine::search::Context;
use crate::engine::state::Step;

impl Walker {
    /// Takes the step of `branch`. The machine is left as the step left it, even if that failed.
    pub fn enter(&mut self, context: &mut Context<'_>, branch: &Rc<Branch>) -> Step {
        self.approach(context, branch)?;
        self.take_step(context, branch, false)
    }

    /// Counts a child of the last step as taken, and leaves the taking to the caller.
    pub fn begin(&mut self, branch: &Rc<Branch>) {
        self.path.push((branch.clone(), Some(self.machine.mark())));
    }

    /// The last step that was taken.
    pub fn here(&self) -> Option<&Rc<Branch>> {
        self.path.last().map(|(branch, _)| branch)
    }

    /// The left-most fork after the last step. None if nothing is left to choose, though goals may still wait.
    pub fn next_fork(&mut self, context: &mut Context<'_>) -> Step<Option<Fork>> {
        Ok(self.way_on(context, Policy::BestKnown)?.map(|outcome| match outcome {
            Outcome::Fork(fork) => fork,
            _ => unreachable!("an observed search has only forks"),
        }))
    }
}
