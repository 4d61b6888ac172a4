//! Lets a step ask the tables, and keeps what is needed to take it again the same way.

use std::rc::Rc;

use super::{Branch, Walker};
use crate::engine::Undecided;
use crate::engine::answer::Answer;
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
        let (table_caller, earlier) = (&mut self.machine.table_caller, branch.recalls.get());
        table_caller.memo = Some(context.inner.tables(context.strategy));
        (table_caller.reading, table_caller.is_repeated) =
            (earlier.map_or(self.reading, |earlier| earlier.reading), earlier.is_some());
        (table_caller.nesting, table_caller.is_passive, table_caller.calls, table_caller.fuel) =
            (context.nesting, context.is_passive, 0, 0);
        table_caller.parked.clear();
        earlier.into_iter().for_each(|earlier| table_caller.parked.extend(&earlier.parked));
        let outcome = self.step(context, branch);
        let table_caller = &mut self.machine.table_caller;
        table_caller.memo = None;
        if table_caller.calls > 0 && outcome != Err(Stop::Halt) {
            branch.recalls.get_or_init(|| {
                Box::new(Recalls { reading: table_caller.reading, parked: table_caller.parked[..].into() })
            });
        }
        outcome
    }

    /// A key is worked out once more for an answer, and may ask tables then.
    #[inline]
    pub(super) fn conclude(&mut self, context: &mut Context<'_>) -> Step<Result<Answer, Undecided>> {
        if context.engine.has_tables && self.machine.has_key() {
            self.machine.table_caller.memo = Some(context.inner.tables(context.strategy));
            self.machine.table_caller.is_repeated = false;
        }
        let conclusion = self.machine.conclude(context.engine, self.integers);
        self.machine.table_caller.memo = None;
        conclusion
    }
}
