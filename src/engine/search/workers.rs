//! One search on several threads. Each has an engine of its own, and gives half its paths to one that runs out.
//!
//! Invariant: a path is with one thread, or in the pool. The search has finished only when every thread waits on an
//! empty pool, and each sends its answers before it waits.

use std::rc::Rc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{Receiver, RecvTimeoutError, SyncSender, sync_channel};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use super::driver::{Driver, Progress};
use super::packing::PackedPaths;
use super::side::SIDE_SHARE;
use super::{Context, InnerSearches, Prepared};
use crate::core::Query;
use crate::engine::answer::AnswerForm;
use crate::engine::meter::add;
use crate::engine::{AnswerText, Engine, Integers, Limits, Stats, StopReason, Strategy, Troubles, Undecided};
use crate::world::Join;

/// A thread looks up from its search after this much fuel, which is a millisecond or two.
const SLICE: u64 = 16384;

/// Threads run this many reports ahead of the reader.
const BACKLOG: usize = 64;

const BATCH_BYTES: usize = 32 << 10;

enum Report {
    Answers(Vec<AnswerText>),
    Debug(String),
    Work(Stats, Box<Troubles>),
    Undecided(Undecided),
    Finished,
    /// A thread has panicked.
    Failed,
}

#[derive(Default)]
struct Pool {
    spare_paths: Vec<PackedPaths>,
    busy: usize,
    is_over: bool,
}

#[derive(Default)]
struct Shared {
    pool: Mutex<Pool>,
    changed: Condvar,
    /// Set while nobody wants answers. It interrupts a thread as Ctrl-C would.
    is_paused: Arc<AtomicBool>,
    /// What the limits leave. A thread reports only between steps, and one step could run past them.
    fuel_left: AtomicU64,
}

impl Shared {
    fn pool(&self) -> MutexGuard<'_, Pool> {
        self.pool.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn update(&self, change: impl FnOnce(&mut Pool)) {
        change(&mut self.pool());
        self.changed.notify_all();
    }

    /// None once the search is over.
    fn wait_until(&self, is_ready: impl Fn(&Pool) -> bool) -> Option<MutexGuard<'_, Pool>> {
        self.changed.wait_while(self.pool(), |pool| !pool.is_over && !is_ready(pool)).ok().filter(|pool| !pool.is_over)
    }
}

pub struct WorkerPool {
    shared: Arc<Shared>,
    reports: Option<Receiver<Report>>,
    threads: Vec<Join>,
    ready: std::vec::IntoIter<AnswerText>,
    pub undecided: Option<Undecided>,
    is_finished: bool,
}

/// What each thread is told.
#[derive(Clone)]
pub struct Job {
    pub query: Query,
    pub integers: Integers,
    pub threads: usize,
    pub room_for_paths: u64,
}

impl WorkerPool {
    /// None if the system gives no thread.
    pub fn spawn(engine: &Engine, job: &Job, form: &AnswerForm) -> Option<Self> {
        let (shared, (sender, reports)) = (Arc::<Shared>::default(), sync_channel(BACKLOG));
        shared.fuel_left.store(engine.meter.fuel_left(), Relaxed);
        let make_engine = Arc::new(engine.copier()?);
        let spawn = |_| {
            let (make_engine, worker) = (
                make_engine.clone(),
                Worker { shared: shared.clone(), sender: sender.clone(), job: job.clone(), form: form.clone() },
            );
            engine.world().spawn(Box::new(move || _ = worker.run(make_engine())))
        };
        let threads: Vec<_> = (0..job.threads).map_while(spawn).collect();
        (!threads.is_empty()).then_some(Self {
            shared,
            reports: Some(reports),
            threads,
            ready: Default::default(),
            undecided: None,
            is_finished: false,
        })
    }

    pub fn give(&self, paths: PackedPaths) {
        self.shared.update(|pool| pool.spare_paths.push(paths));
    }

    /// The next answer of any thread, or None if all have finished. The engine's meter has the limits.
    pub fn next(&mut self, engine: &Engine, troubles: &mut Troubles) -> Result<Option<AnswerText>, StopReason> {
        self.shared.fuel_left.store(engine.meter.fuel_left(), Relaxed);
        if self.shared.is_paused.load(Relaxed) {
            self.shared.update(|_| self.shared.is_paused.store(false, Relaxed));
        }
        let meter = &engine.meter;
        while let Some(reports) = self.reports.as_ref().filter(|_| !self.is_finished) {
            if meter.must_stop() || meter.must_stop_after(0) {
                self.pause();
                return Err(meter.reason());
            }
            if let Some(answer) = self.ready.next() {
                return Ok(Some(answer));
            }
            match reports.recv_timeout(Duration::from_millis(10)) {
                Ok(Report::Answers(answers)) => self.ready = answers.into_iter(),
                Ok(Report::Debug(text)) => engine.debug_sink.iter().for_each(|sink| sink(&text)),
                Ok(Report::Work(work, met)) => {
                    [&meter.calls, &meter.forks, &meter.replays, &meter.fuel]
                        .into_iter()
                        .zip([work.calls, work.forks, work.replays, work.fuel])
                        .for_each(|(counter, amount)| add(counter, amount));
                    troubles.first_fault = troubles.first_fault.take().or(met.first_fault);
                    troubles.first_error = troubles.first_error.take().or(met.first_error);
                }
                Ok(Report::Undecided(why)) => drop(self.undecided.get_or_insert(why)),
                Ok(Report::Finished) => self.is_finished = true,
                Err(RecvTimeoutError::Timeout) => {}
                Ok(Report::Failed) | Err(RecvTimeoutError::Disconnected) => {
                    return Err(StopReason::Undecided(Undecided::new(
                        "a thread of the search failed".to_owned(),
                        None,
                    )));
                }
            }
        }
        Ok(None)
    }

    pub fn has_ready(&self) -> bool {
        self.ready.len() > 0
    }

    pub fn pause(&self) {
        self.shared.is_paused.store(true, Relaxed);
    }
}

impl Drop for WorkerPool {
    fn drop(&mut self) {
        self.pause();
        self.shared.update(|pool| pool.is_over = true);
        self.reports = None;
        self.threads.drain(..).for_each(|join| join());
    }
}

struct Worker {
    shared: Arc<Shared>,
    sender: SyncSender<Report>,
    job: Job,
    form: AnswerForm,
}

impl Drop for Worker {
    fn drop(&mut self) {
        if std::thread::panicking() {
            let _ = self.sender.send(Report::Failed);
        }
    }
}

impl Worker {
    /// Returns when the search is over.
    fn run(&self, mut engine: Engine) -> Option<()> {
        let sender = self.sender.clone();
        engine.on_debug(Box::new(move |text| drop(sender.send(Report::Debug(text.to_owned())))));
        let start = Rc::new(Prepared::new(&engine, &self.job.query, &[]).start(Vec::new()));
        let (mut inner, mut troubles) = (InnerSearches::default(), Troubles::default());
        let mut context = Context {
            engine: &engine,
            inner: &mut inner,
            troubles: &mut troubles,
            strategy: Strategy::Interleave,
            nesting: 0,
            until: 0,
            streams: true,
            is_passive: false,
        };
        let mut wait = SLICE;
        loop {
            let mut pool = self.shared.wait_until(|pool| !pool.spare_paths.is_empty())?;
            let paths = pool.spare_paths.pop()?;
            pool.busy += 1;
            drop(pool);
            let mut driver = Driver::with_paths(&engine, paths, &start, self.job.integers);
            self.search(&mut context, &mut driver, &mut wait)?;
            if let Some(why) = driver.undecided.take() {
                self.sender.send(Report::Undecided(why)).ok()?;
            }
            let mut pool = self.shared.pool();
            pool.busy -= 1;
            if pool.busy == 0 && pool.spare_paths.is_empty() {
                drop(pool);
                self.sender.send(Report::Finished).ok()?;
            }
        }
    }

    /// Sends the first answer at once, and any others in batches: to wake the reader costs more than an answer does.
    fn search_slice(&self, context: &mut Context<'_>, driver: &mut Driver) -> Option<Progress> {
        let (mut answers, mut bytes_left) = (Vec::new(), 0_usize);
        loop {
            let text = match driver.advance(context, u64::MAX, context.until) {
                Progress::Answer(answer) => answer.present(context.engine, &self.form).ok_or_else(|| {
                    driver.take_back(answer);
                    Progress::Halted
                }),
                progress => Err(progress),
            };
            let Ok(text) = text else {
                return text.err().filter(|_| answers.is_empty() || self.sender.send(Report::Answers(answers)).is_ok());
            };
            bytes_left = bytes_left.saturating_sub(text.line().len());
            answers.push(text);
            if bytes_left == 0 {
                self.sender.send(Report::Answers(std::mem::take(&mut answers))).ok()?;
                bytes_left = BATCH_BYTES;
            }
        }
    }

    /// `wait` is the fuel between two gifts of paths. Side searches start afresh on the thread that gets them, so it
    /// grows, and they get to finish.
    fn search(&self, context: &mut Context<'_>, driver: &mut Driver, wait: &mut u64) -> Option<()> {
        let meter = &context.engine.meter;
        let mut limits = Limits { interrupt: Some(self.shared.is_paused.clone()), ..Limits::default() };
        // They must also have the fuel to get to their regions.
        let time_to_reach = |driver: &mut Driver| 2 * SIDE_SHARE * driver.longest_replay();
        let mut next_gift = meter.fuel.get() + time_to_reach(driver);
        loop {
            limits.max_fuel = Some(self.shared.fuel_left.load(Relaxed));
            meter.begin(&limits, &Stats::default());
            meter.room_for_paths.set(self.job.room_for_paths / self.job.threads as u64);
            context.until = meter.fuel.get() + SLICE;
            let progress = self.search_slice(context, driver)?;
            self.sender.send(Report::Work(meter.done(), Box::new(context.troubles.clone()))).ok()?;
            if matches!(progress, Progress::Finished) {
                return Some(());
            }
            let pool = self.shared.wait_until(|_| !self.shared.is_paused.load(Relaxed))?;
            let is_wanted = pool.busy + pool.spare_paths.len() < self.job.threads;
            drop(pool);
            if is_wanted && meter.fuel.get() >= next_gift && driver.open_paths() > 1 {
                *wait += *wait / 16;
                next_gift = meter.fuel.get() + *wait + time_to_reach(driver);
                let paths = driver.give_away(context.engine, 2);
                self.shared.update(|pool| pool.spare_paths.push(paths));
            }
        }
    }
}
