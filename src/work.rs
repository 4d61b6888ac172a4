//! What each kind of work costs. Every limit is checked against this one count, so no work may go uncharged.
//!
//! The unit is *fuel*: about what a call takes, or a few tens of nanoseconds. It is counted and never timed, so a run
//! stops at the same place on every machine.
//!
//! Work on values and numbers is done in many places that have no meter at hand. So it is charged to the thread, and
//! the meter of the search that is running collects it.

use std::cell::Cell;

/// Work that is not a call or a fork.
#[derive(Clone, Copy)]
pub enum Work {
    /// Cells, goals or rows that are looked at.
    Reading(usize),
    /// Cells or registers that are copied.
    Copying(usize),
    /// Entries of a hash table, or unknowns that get a value.
    Recording(usize),
    /// Bytes of a string or a number that are copied, compared, hashed or added.
    Bytes(usize),
    /// Bytes that are printed.
    Printing(usize),
    /// A product or a quotient of numbers with this many bits.
    Multiplying(u64, u64),
}

impl Work {
    #[inline(always)]
    pub fn fuel(self) -> u64 {
        match self {
            Self::Reading(count) => count as u64 / 8,
            Self::Copying(count) => count as u64 / 4,
            Self::Recording(count) => count as u64 / 2,
            Self::Bytes(count) => count as u64 / 256,
            Self::Printing(count) => count as u64 / 16,
            // Long numbers are multiplied in less than quadratic time.
            Self::Multiplying(a, b) => a.max(b) / 64 * (1 + (a.min(b) / 64).isqrt()) / 16,
        }
    }

    #[inline(always)]
    pub fn charge(self) {
        if let fuel @ 1.. = self.fuel() {
            UNCOLLECTED.set(UNCOLLECTED.get() + fuel);
        }
    }

    /// See `unscheduled`.
    pub fn charge_unscheduled(self) {
        unscheduled(|| self.charge());
    }
}

thread_local! {
    static UNCOLLECTED: Cell<u64> = const { Cell::new(0) };
    /// The part of `UNCOLLECTED` that the scheduler must not count.
    static UNSCHEDULED: Cell<u64> = const { Cell::new(0) };
}

/// Does work whose result is kept for later queries. The limits count it, but the scheduler must not, or the order of a
/// query's answers would depend on what was asked before it.
pub fn unscheduled<T>(work: impl FnOnce() -> T) -> T {
    let scheduled = UNCOLLECTED.get() - UNSCHEDULED.get();
    let result = work();
    UNSCHEDULED.set(UNCOLLECTED.get().saturating_sub(scheduled));
    result
}

/// The fuel that this thread has been charged since `collect`.
#[inline(always)]
pub fn uncollected() -> u64 {
    UNCOLLECTED.get()
}

/// Takes the fuel that has been charged, and tells how much of it was unscheduled.
pub fn collect() -> (u64, u64) {
    (UNCOLLECTED.replace(0), UNSCHEDULED.replace(0))
}

/// Charges for the items that are taken from `items`, however early the caller stops.
#[inline(always)]
pub fn reading<T>(items: impl Iterator<Item = T>) -> impl Iterator<Item = T> {
    let mut read = 0_usize;
    items.inspect(move |_| {
        read += 1;
        if read.is_multiple_of(64) {
            Work::Reading(64).charge();
        }
    })
}
