//! Counts the engine's work, and checks every limit in one place.

use std::cell::{Cell, RefCell};
use std::sync::atomic::Ordering;
use std::time::Instant;

use super::{Limit, Limits, Stats, StopReason};

/// Fuel is what the search shares among its paths. A call costs one unit, and a step this many.
pub const STEP_FUEL: u64 = 4;

/// Reading the clock costs more than a step, so it is read once in this much fuel.
const FUEL_BETWEEN_CHECKS: u64 = 2048;

/// The memory limit leaves room for one open path in so many bytes. A path takes about a sixth of that.
const LIMIT_PER_PATH: usize = 2048;

/// The room for open paths where there is no memory limit to go by.
pub const USUAL_ROOM: u64 = 1 << 20;

type ProgressSink = Box<dyn Fn(&Stats)>;

#[derive(Default)]
pub struct Meter {
    pub calls: Cell<u64>,
    pub forks: Cell<u64>,
    pub replays: Cell<u64>,
    pub open_paths: Cell<u64>,
    /// How many open paths the outermost search should keep to, for the memory that it has.
    pub room_for_paths: Cell<u64>,
    pub fuel: Cell<u64>,
    /// The part of `fuel` that side searches have used.
    pub side_fuel: Cell<u64>,
    next_check: Cell<u64>,
    last_step: Cell<u64>,
    run: RefCell<Run>,
    pub progress: RefCell<Option<ProgressSink>>,
}

/// The search in progress.
#[derive(Default)]
struct Run {
    limits: Limits,
    deadline: Option<Instant>,
    /// What the counters would have read at its start, had it run without a pause.
    origin: Stats,
    halted: Option<StopReason>,
}

pub fn add(counter: &Cell<u64>, amount: u64) {
    counter.set(counter.get() + amount);
}

pub fn room_for_paths(limits: &Limits) -> u64 {
    limits.max_memory.map_or(USUAL_ROOM, |limit| (limit.bytes / LIMIT_PER_PATH) as u64)
}

impl Meter {
    pub fn stats(&self) -> Stats {
        let (calls, forks, replays) = (self.calls.get(), self.forks.get(), self.replays.get());
        Stats { calls, forks, replays, open_paths: self.open_paths.get() }
    }

    /// Starts to measure a search that has `limits` left, and has done `done` so far.
    pub fn begin(&self, limits: &Limits, done: &Stats) {
        let now = self.stats();
        let deadline = limits.timeout.and_then(|timeout| Instant::now().checked_add(timeout));
        self.last_step.set(now.steps().saturating_add(limits.max_steps.unwrap_or(u64::MAX)));
        self.next_check.set(0);
        self.room_for_paths.set(room_for_paths(limits));
        self.run.replace(Run { limits: limits.clone(), deadline, origin: now.since(done), halted: None });
    }

    /// The work of the search in progress.
    pub fn done(&self) -> Stats {
        self.stats().since(&self.run.borrow().origin)
    }

    pub fn steps_left(&self) -> u64 {
        self.last_step.get().saturating_sub(self.calls.get() + self.forks.get())
    }

    /// Why the search must stop, once `must_stop` has said that it must.
    pub fn reason(&self) -> StopReason {
        self.run.borrow().halted.clone().unwrap_or(StopReason::Limit(Limit::Steps))
    }

    pub fn has_halted(&self) -> bool {
        self.run.borrow().halted.is_some()
    }

    #[inline]
    pub fn must_stop(&self) -> bool {
        self.calls.get() + self.forks.get() > self.last_step.get()
            || (self.fuel.get() >= self.next_check.get() && self.must_stop_now())
    }

    /// For loops that burn no fuel as they go.
    pub fn must_stop_now(&self) -> bool {
        if let Some(progress) = &*self.progress.borrow() {
            progress(&self.done());
        }
        let mut run = self.run.borrow_mut();
        if run.limits.interrupt.as_ref().is_some_and(|flag| flag.load(Ordering::Relaxed)) {
            run.halted = Some(StopReason::Interrupted);
        } else if run.limits.max_memory.is_some_and(|limit| (limit.in_use)() > limit.bytes) {
            run.halted = Some(StopReason::Limit(Limit::Memory));
        } else if run.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            run.halted = Some(StopReason::Limit(Limit::Time));
        }
        self.next_check.set(if run.halted.is_some() { 0 } else { self.fuel.get() + FUEL_BETWEEN_CHECKS });
        run.halted.is_some()
    }
}

impl Stats {
    /// The work done after `earlier`.
    pub fn since(&self, earlier: &Stats) -> Stats {
        Stats {
            calls: self.calls - earlier.calls,
            forks: self.forks - earlier.forks,
            replays: self.replays - earlier.replays,
            open_paths: self.open_paths,
        }
    }
}
