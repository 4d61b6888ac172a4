//! Lets a step ask the tables, and keeps what is needed to take it again the same way.

use std::rc::Rc;

use super::{Branch, Walker};
use crate::engine::machine::Reading;
use crate::engine::search::Context;
use crate::engine::state::{Step, Stop};

/// Which of a step's known calls have parked, and whose tables answered the others.
pub struct Recalls {
    reading: Reading,
    parked: Box<[u32]>,
}

impl Walker {
    pub(super) fn step_with_tables(&mut self, context: &mut Context<'_>, branch: &Rc<Branch>) -> Step {
        let (asker, earlier) = (&mut self.machine.asker, branch.recalls.get());
        asker.memo = Some(context.inner.tables(context.strategy));
        (asker.reading, asker.is_repeated) =
            (earlier.map_or(self.reading, |earlier| earlier.reading), earlier.is_some());
        (asker.nesting, asker.is_passive, asker.calls, asker.fuel) = (context.nesting, context.is_passive, 0, 0);
        asker.parked.clear();
        earlier.into_iter().for_each(|earlier| asker.parked.extend(&earlier.parked));
        let outcome = self.step(context, branch);
        let asker = &mut self.machine.asker;
        asker.memo = None;
        if asker.calls > 0 && outcome != Err(Stop::Halt) {
            branch
                .recalls
                .get_or_init(|| Box::new(Recalls { reading: asker.reading, parked: asker.parked[..].into() }));
        }
        outcome
    }
}
