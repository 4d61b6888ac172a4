//! The count of work done, and the limits on it. A unit is about 100 ns, but it is counted, never timed.

use std::rc::Rc;

use super::Solver;

/// Units between two polls of the interrupt.
const POLL_EVERY: u64 = 4096;

#[derive(Default)]
pub(super) struct Effort {
    spent: u64,
    reported: u64,
    deadline: Option<u64>,
    next_poll: u64,
    interrupt: Option<Rc<dyn Fn(u64) -> bool>>,
}

impl Effort {
    #[inline]
    pub fn spend(&mut self, units: usize) {
        self.spent += units as u64;
    }

    pub fn is_interrupted(&self) -> bool {
        self.interrupt.as_ref().is_some_and(|stop| stop(self.spent - self.reported))
    }

    /// Whether the present task should give up.
    pub fn is_exhausted(&mut self) -> bool {
        if self.spent >= self.next_poll {
            if self.is_interrupted() {
                return true;
            }
            self.next_poll = self.spent + POLL_EVERY;
        }
        self.deadline.is_some_and(|deadline| self.spent > deadline)
    }
}

impl Solver {
    /// The work done since the last call.
    #[inline]
    pub fn take_work(&mut self) -> u64 {
        self.effort.spent - std::mem::replace(&mut self.effort.reported, self.effort.spent)
    }

    /// Long decisions poll `stop` with the work that has not been taken yet, and answer `Unknown` once it is true.
    pub fn set_interrupt(&mut self, stop: Rc<dyn Fn(u64) -> bool>) {
        self.effort.interrupt = Some(stop);
    }

    /// Runs `task` with at most `units` of what its caller has left.
    pub(super) fn within<T>(&mut self, units: u64, task: impl FnOnce(&mut Solver) -> T) -> T {
        let outer = self.effort.deadline;
        self.effort.deadline = Some(self.effort.spent.saturating_add(units).min(outer.unwrap_or(u64::MAX)));
        let result = task(self);
        self.effort.deadline = outer;
        result
    }
}
