//! `Walker::visit` in two halves, for a caller that decides for itself what the end of a path means.

use std::rc::Rc;

use super::{Branch, Walker};
use crate::engine::Engine;
use crate::engine::machine::{Fork, Policy};
use crate::engine::search::Context;
use crate::engine::state::{GoalId, State, Step, Task, order_when};

impl Walker {
    /// Takes the step of `branch`. The machine is left as the step left it, even if that failed.
    pub fn enter(&mut self, engine: &Engine, branch: &Rc<Branch>) -> Step {
        // An observed engine keeps all that inner searches find on the path, so no step starts one.
        let (inner, troubles) = (&mut Default::default(), &mut Default::default());
        let context =
            &mut Context { engine, inner, troubles, strategy: Default::default(), nesting: 0, until: u64::MAX };
        self.approach(context, branch)?;
        self.take_step(context, branch, false)
    }

    /// The left-most fork after the last step. None if nothing is left to choose, though goals may still wait.
    pub fn next_fork(&mut self, context: &mut Context<'_>) -> Step<Option<Fork>> {
        self.fork_by(context, Policy::Leftmost)
    }
}

impl State {
    /// Makes constraints of the tests whose result has been chosen. A step that fails can end before their turn.
    pub fn enforce_chosen_tests(&mut self) -> Step {
        for goal in self.agenda.parked().collect::<Vec<GoalId>>() {
            let (task, args) = (self.agenda[goal].task, self.agenda.args(goal).to_vec());
            let Some(truth) = args.last().and_then(|result| self.resolve(result).truth()) else { continue };
            match task {
                Task::Equal(equal) if equal == truth => self.unify(&args[0], &args[1])?,
                Task::Equal(_) => self.differ(&args[0], &args[1])?,
                Task::Order(order) if self.is_integer(&args[0]) && self.is_integer(&args[1]) => {
                    self.post_order(order_when(order, truth), &args[0], &args[1])?
                }
                Task::Kind(kinds) => self.restrict(&args[0], kinds.when(truth))?,
                _ => {}
            }
        }
        Ok(())
    }
}
