//! Counts the engine's work, and checks every limit in one place.

use std::cell::{Cell, RefCell};
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use super::{Limit, Limits, Stats, StopReason};
use crate::work;
use crate::world::World;

/// Fuel is what the search shares among its paths. A call costs one unit, and a fork this many.
pub const STEP_FUEL: u64 = 4;

/// Where calls and forks take more fuel than this on average, each so much counts as a step. So steps bound time.
pub const MOST_FUEL_PER_STEP: u64 = 32;

/// Reading the clock costs more than a step, so it is read once in this much fuel.
const FUEL_BETWEEN_CHECKS: u64 = 2048;

/// The memory limit leaves room for one open path in so many bytes. A path takes about a sixth of that.
const LIMIT_PER_PATH: usize = 2048;

/// The room for open paths where there is no memory limit to go by.
pub const USUAL_ROOM: u64 = 1 << 20;

type ProgressSink = Box<dyn Fn(&Stats)>;
type KeySink = Box<dyn Fn(&str)>;

pub(super) struct Meter {
    pub world: Arc<dyn World>,
    pub calls: Cell<u64>,
    pub forks: Cell<u64>,
    pub replays: Cell<u64>,
    pub open_paths: Cell<u64>,
    /// How many open paths the outermost search should keep to, for the memory that it has.
    pub room_for_paths: Cell<u64>,
    /// The fuel that the scheduler goes by. The limits also count what `collect` has yet to add.
    pub fuel: Cell<u64>,
    /// The part of `fuel` that side searches have used.
    pub side_fuel: Cell<u64>,
    /// Whether an inner `grab` is running.
    pub in_grab: Cell<bool>,
    next_check: Cell<u64>,
    last_step: Cell<u64>,
    last_fuel: Cell<u64>,
    run: RefCell<Run>,
    pub progress: RefCell<Option<ProgressSink>>,
    pub best: RefCell<Option<KeySink>>,
}

/// The search in progress.
#[derive(Default)]
struct Run {
    limits: Limits,
    deadline: Option<Duration>,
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
    pub fn new(world: Arc<dyn World>) -> Self {
        let (calls, forks, replays, open_paths, room_for_paths, fuel, side_fuel, in_grab) = Default::default();
        let (next_check, last_step, last_fuel, run, progress, best) = Default::default();
        Self {
            world,
            calls,
            forks,
            replays,
            open_paths,
            room_for_paths,
            fuel,
            side_fuel,
            in_grab,
            next_check,
            last_step,
            last_fuel,
            run,
            progress,
            best,
        }
    }

    pub fn stats(&self) -> Stats {
        let (calls, forks, replays) = (self.calls.get(), self.forks.get(), self.replays.get());
        Stats { calls, forks, replays, fuel: self.all_fuel(), open_paths: self.open_paths.get() }
    }

    #[inline(always)]
    fn all_fuel(&self) -> u64 {
        self.fuel.get() + work::uncollected()
    }

    /// Lets the scheduler see the work on values. That work depends on which cells are shared, and the order of an
    /// inner `grab` may depend on values alone, so there it waits for the search that encloses the `grab`.
    #[inline(always)]
    pub fn collect(&self) {
        if work::uncollected() > 0 && !self.in_grab.get() {
            self.take_charges();
        }
    }

    fn take_charges(&self) {
        let (all, unscheduled) = work::collect();
        add(&self.fuel, all - unscheduled);
        [&self.last_fuel, &self.next_check].iter().for_each(|limit| limit.set(limit.get().saturating_sub(unscheduled)));
    }

    /// Starts to measure a search that has `limits` left, and has done `done` so far.
    pub fn begin(&self, limits: &Limits, done: &Stats) {
        // What the thread has done since the last search is no work of this one.
        work::collect();
        let now = self.stats();
        let deadline = limits.timeout.and_then(|timeout| self.world.now().checked_add(timeout));
        self.last_step.set((now.calls + now.forks).saturating_add(limits.max_steps.unwrap_or(u64::MAX)));
        self.last_fuel.set(now.fuel.saturating_add(limits.fuel()));
        self.next_check.set(0);
        self.room_for_paths.set(room_for_paths(limits));
        self.run.replace(Run { limits: limits.clone(), deadline, origin: now.since(done), halted: None });
    }

    /// Until the next `begin`, not even Ctrl-C stops the work. It must be short.
    pub fn stop_checking(&self) {
        self.next_check.set(u64::MAX);
    }

    /// The work of the search in progress.
    pub fn done(&self) -> Stats {
        self.stats().since(&self.run.borrow().origin)
    }

    /// The calls and forks that the limits leave.
    pub fn steps_left(&self) -> u64 {
        self.last_step.get().saturating_sub(self.calls.get() + self.forks.get())
    }

    pub fn fuel_left(&self) -> u64 {
        self.last_fuel.get().saturating_sub(self.all_fuel())
    }

    /// Why the search must stop, once `must_stop` has said that it must.
    pub fn reason(&self) -> StopReason {
        self.run.borrow().halted.clone().unwrap_or(StopReason::Limit(Limit::Steps))
    }

    /// Tells of the key of an answer that is better than all before it.
    pub fn tell_best(&self, key: impl FnOnce() -> String) {
        self.best.borrow().iter().zip([key]).for_each(|(sink, key)| sink(&key()));
    }

    /// Stops the search in progress, as its observer has asked.
    pub fn halt(&self) {
        self.run.borrow_mut().halted = Some(StopReason::Interrupted);
        self.next_check.set(0);
    }

    pub fn has_halted(&self) -> bool {
        self.run.borrow().halted.is_some()
    }

    #[inline]
    pub fn must_stop(&self) -> bool {
        self.calls.get() + self.forks.get() > self.last_step.get() || (self.is_check_due() && self.must_stop_after(0))
    }

    #[inline(always)]
    pub fn is_check_due(&self) -> bool {
        self.all_fuel() >= self.next_check.get()
    }

    /// Checks the limits at once, for a task that has used this much fuel and has yet to report it.
    pub fn must_stop_after(&self, unreported: u64) -> bool {
        if let Some(progress) = &*self.progress.borrow() {
            progress(&self.done());
        }
        let (mut run, fuel) = (self.run.borrow_mut(), self.all_fuel());
        if self.world.is_interrupted() || run.limits.interrupt.as_ref().is_some_and(|flag| flag.load(Ordering::Relaxed))
        {
            run.halted = Some(StopReason::Interrupted);
        } else if fuel + unreported > self.last_fuel.get() {
            run.halted = Some(StopReason::Limit(Limit::Fuel));
        } else if run.limits.max_memory.is_some_and(|limit| (limit.in_use)() > limit.bytes) {
            run.halted = Some(StopReason::Limit(Limit::Memory));
        } else if run.deadline.is_some_and(|deadline| self.world.now() >= deadline) {
            run.halted = Some(StopReason::Limit(Limit::Time));
        }
        let next_check = (fuel + FUEL_BETWEEN_CHECKS).min(self.last_fuel.get().saturating_add(1));
        self.next_check.set(if run.halted.is_some() { 0 } else { next_check });
        run.halted.is_some()
    }
}

impl Limits {
    /// The fuel that they allow.
    pub(super) fn fuel(&self) -> u64 {
        self.max_fuel.unwrap_or(self.max_steps.map_or(u64::MAX, |steps| steps.saturating_mul(MOST_FUEL_PER_STEP)))
    }
}

impl Stats {
    /// The work done after `earlier`.
    pub(crate) fn since(&self, earlier: &Stats) -> Stats {
        Stats {
            calls: self.calls - earlier.calls,
            forks: self.forks - earlier.forks,
            replays: self.replays - earlier.replays,
            // A search that goes on may have been charged for more than its meter has collected.
            fuel: self.fuel.wrapping_sub(earlier.fuel),
            open_paths: self.open_paths,
        }
    }

    /// What `--max-steps` counts: calls and forks, or more if they were dear.
    pub fn steps(&self) -> u64 {
        self.calls_and_forks().max(self.fuel.div_ceil(MOST_FUEL_PER_STEP))
    }

    pub(crate) fn calls_and_forks(&self) -> u64 {
        self.calls + self.forks
    }
}
