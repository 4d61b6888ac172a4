//! Fills a table, and those that it needs: depth first, with a turn now and then for every table that has a job.

mod waits;

use std::cell::RefMut;
use std::collections::VecDeque;
use std::rc::Rc;

use super::Tables;
use super::cycles::Extent;
use super::lead::LEAD;
use super::store::{Awaited, Job, Store, TableId};
use crate::engine::machine::{Choice, Finding, Fork, Policy, Reading};
use crate::engine::meter::STEP_FUEL;
use crate::engine::search::{Branch, Context, InnerSearches, Outcome, Walker};
use crate::engine::state::{Cause, Step, Stop, Task};
use crate::engine::value::Value;
use crate::engine::{Engine, Integers, Troubles};
use crate::syntax::deep;

/// A table keeps its walker while it waits for tables that go no deeper than this.
const WALKERS: usize = 4;

/// The fuel of the first dive, and of the turns that follow it. Each doubles that of the one before.
const FIRST_DIVE: u64 = 4096 * STEP_FUEL;

/// A turn is so many times as long for the backtracker, whose fuel takes less time.
const CHEAPER: u64 = 4;

pub(super) struct TableWalker {
    walker: Walker,
    inner: InnerSearches,
}

pub(super) struct TableFiller<'a> {
    tables: &'a Tables,
    engine: &'a Engine,
    root: TableId,
    nesting: u32,
    stamp: u32,
    turn: u32,
    until: u64,
    walkers: Vec<TableWalker>,
    troubles: Troubles,
    /// The tables of the dive, each with the wait of the one below that it was entered for.
    stack: Vec<(TableId, Option<u32>)>,
    /// The tables that have been given jobs since, and those that have run out of jobs, the latest last.
    queue: VecDeque<TableId>,
    idle: Vec<TableId>,
    outputs: Vec<Value>,
    /// Whether the backtracker is in the middle of a table that the root needs.
    is_led: bool,
}

impl<'a> TableFiller<'a> {
    pub fn new(tables: &'a Tables, engine: &'a Engine, root: TableId, nesting: u32) -> Self {
        let (stamp, walkers) =
            (tables.store.borrow_mut().stamp(), tables.walkers.borrow_mut().pop().unwrap_or_default());
        let (troubles, stack, queue, idle, outputs) = Default::default();
        Self {
            tables,
            engine,
            root,
            nesting,
            stamp,
            turn: 0,
            until: 0,
            walkers,
            troubles,
            stack,
            queue,
            idle,
            outputs,
            is_led: false,
        }
    }

    fn store(&self) -> RefMut<'a, Store> {
        self.tables.store.borrow_mut()
    }

    fn fuel(&self) -> u64 {
        self.engine.meter.fuel.get()
    }

    /// Goes on until the table is full or has `enough` results, or the meter's fuel reads `until`. False if it cannot,
    /// because it depends on a step that is in progress.
    pub fn fill(mut self, until: u64, enough: u32) -> Step<bool> {
        let is_free = deep(|| self.take_turns(until, enough));
        self.tables.walkers.borrow_mut().push(self.walkers);
        let mut met = self.tables.troubles.borrow_mut();
        met.first_fault = met.first_fault.take().or(self.troubles.first_fault);
        met.first_error = met.first_error.take().or(self.troubles.first_error);
        is_free
    }

    fn take_turns(&mut self, until: u64, enough: u32) -> Step<bool> {
        let mut length = (until.saturating_sub(self.fuel()) / 2).clamp(1, FIRST_DIVE);
        self.store().progress_mut(self.root).into_iter().for_each(|root| root.needed = root.needed.max(self.stamp));
        loop {
            let start = self.fuel();
            let fuel = until.saturating_sub(start).saturating_mul(CHEAPER).min(LEAD * length);
            let led = self.tables.led_table(self.stamp).unwrap_or(self.root);
            let share = self.tables.lead(self.engine, led, start.saturating_add(fuel))?;
            if self.store().is_full(self.root) {
                return Ok(true);
            }
            (self.is_led, length) = (share.is_some(), share.unwrap_or(length));
            if !self.dive(self.root, length)? {
                return Ok(false);
            } else if self.store().is_full(self.root) {
                return Ok(true);
            }
            // One endless table must not keep the others from their jobs, nor one endless path those beside it.
            self.store().examine(self.engine, self.root, self.stamp, Extent::Whole);
            let mut busy = std::mem::take(&mut self.store().woken);
            busy.sort_unstable();
            busy.dedup();
            let end = self.fuel() + length;
            for &table in busy.iter().take_while(|_| self.engine.meter.fuel.get() < end) {
                self.store().progress_mut(table).into_iter().for_each(|jobs| jobs.later.extend(jobs.dive.drain(..)));
                self.dive(table, length.div_ceil(busy.len() as u64))?;
            }
            let store = self.store();
            if store.is_full(self.root) || store[self.root].rows.len() >= enough || self.fuel() >= until {
                return Ok(true);
            }
            length = ((if self.is_led { 4 } else { 2 }) * length).min((until - self.fuel()).div_ceil(2));
        }
    }

    /// Spends this much fuel, from a table on. False if the root can get no further.
    fn dive(&mut self, start: TableId, fuel: u64) -> Step<bool> {
        (self.turn, self.until) = (self.store().stamp(), self.fuel().saturating_add(fuel));
        self.stack.clear();
        self.queue.clear();
        self.enter(start, None);
        while self.fuel() < self.until && !self.store().is_full(self.root) {
            let Some(&(table, wait)) = self.stack.last() else {
                if !self.find_work() {
                    return Ok(false);
                }
                continue;
            };
            let job =
                self.store().progress_mut(table).and_then(|jobs| jobs.dive.pop().or_else(|| jobs.later.pop_front()));
            match job {
                Some(job) => {
                    let before = self.fuel();
                    self.run(table, job)?;
                    self.tables.lead.borrow_mut().machine_fuel += self.fuel() - before;
                }
                None => self.leave(table, wait),
            }
        }
        Ok(true)
    }

    fn enter(&mut self, table: TableId, wait: Option<u32>) {
        if let Some(progress) = self.store().progress_mut(table).filter(|progress| !progress.is_running) {
            (progress.entered, progress.queued, progress.needed) = (self.turn, 0, progress.needed.max(self.stamp));
            self.stack.push((table, wait));
        }
    }

    fn leave(&mut self, table: TableId, wait: Option<u32>) {
        let mut store = self.store();
        self.stack.pop();
        self.idle.extend((!store.rest(table)).then_some(table));
        // Its caller goes on where it was, as it would without tables.
        if let (Some(&(caller, _)), Some(at)) = (self.stack.last(), wait)
            && store.wait(caller, at).is_some_and(|wait| wait.is_due)
        {
            store.progress_mut(caller).into_iter().for_each(|jobs| jobs.dive.push(Job::Resume(at)));
        }
    }

    /// Enters a table that has a job, or else settles a cycle. False if there is neither.
    fn find_work(&mut self) -> bool {
        let mut store = self.store();
        let mut woken = std::mem::take(&mut store.woken);
        for table in woken.drain(..) {
            if let Some(progress) = store
                .progress_mut(table)
                .filter(|each| each.needed >= self.stamp && each.queued != self.turn && each.has_jobs())
            {
                progress.queued = self.turn;
                self.queue.push_back(table);
            }
        }
        store.woken = woken;
        if let Some(table) = self.queue.pop_front() {
            drop(store);
            self.enter(table, None);
            return true;
        }
        let from = self.idle.last().copied().unwrap_or(self.root);
        let has_moved = store.examine(self.engine, from, self.stamp, Extent::First);
        self.engine.meter.collect();
        has_moved || self.idle.pop().is_some()
    }

    fn run(&mut self, table: TableId, job: Job) -> Step {
        match job {
            Job::Start => {
                let call = self.store()[table].call.clone();
                self.push(table, [Job::Try(Branch::new(None, Choice::Call(call)), 0)]);
                if !self.is_led {
                    self.is_led = self.tables.lead(self.engine, table, self.until)?.is_some();
                }
                Ok(())
            }
            Job::Try(branch, starts) => self.try_branch(table, branch, starts),
            Job::Resume(at) if self.store().wait(table, at).is_some_and(|wait| wait.is_due) => self.resume(table, at),
            Job::Resume(_) => Ok(()),
        }
    }

    fn push(&mut self, table: TableId, jobs: impl IntoIterator<Item = Job>) {
        if let Some(progress) = self.store().progress_mut(table) {
            progress.dive.extend(jobs);
        }
    }

    fn push_way(&mut self, table: TableId, branch: &Rc<Branch>, choice: Choice) {
        self.push(table, [Job::Try(Branch::new(Some(branch), choice), 0)]);
    }

    /// A guess waits its turn, so that small results come first.
    fn split(&mut self, table: TableId, branch: &Rc<Branch>, fork: Fork) {
        let is_guess = fork.cost > 0;
        let jobs = branch.children(fork).map(|child| Job::Try(child, 0));
        match self.store().progress_mut(table) {
            Some(progress) if is_guess => progress.later.extend(jobs),
            Some(progress) => progress.dive.extend(jobs.rev()),
            None => {}
        }
    }

    fn try_branch(&mut self, table: TableId, branch: Rc<Branch>, starts: u32) -> Step {
        let (engine, slot) = (self.engine, (self.stack.len() - 1) % WALKERS);
        while self.walkers.len() <= slot {
            let (walker, inner) =
                (Walker::new(engine, Integers::Symbolic), InnerSearches::sharing(self.tables.own.clone()));
            self.walkers.push(TableWalker { walker, inner });
        }
        let reading = self.store()[table].call.reading;
        let policy = match reading {
            Reading::Reversed => Policy::Rightmost,
            Reading::General => Policy::Leftmost,
            Reading::Usual | Reading::Unfolded | Reading::Final | Reading::Strict => Policy::BestKnown,
        };
        let set_running = |is_running| {
            self.tables.store.borrow_mut().progress_mut(table).into_iter().for_each(|each| each.is_running = is_running)
        };
        let TableWalker { walker, inner } = &mut self.walkers[slot];
        (walker.reading, walker.machine.table_caller.turn) = (reading, Some((self.turn, starts)));
        walker.machine.quiet = reading != Reading::Usual;
        let (troubles, strategy, nesting) = (&mut self.troubles, self.tables.strategy, self.nesting + 1);
        set_running(true);
        let mut context =
            Context { engine, inner, troubles, strategy, nesting, until: self.until, streams: true, is_passive: false };
        let outer = self.tables.step.replace(Some((self.turn, starts)));
        let (outcome, _) = walker.visit(&mut context, &branch, policy);
        self.tables.step.set(outer);
        set_running(false);
        if let Outcome::Halted = outcome {
            // Another walker may finish this step, and this one must not then go on from half of it.
            walker.retreat(branch.depth);
        }
        match outcome {
            Outcome::Failed if let Cause::Raised(_) = walker.machine.state.cause => {
                self.troubles.first_error.get_or_insert_with(|| engine.trouble(&walker.machine));
            }
            Outcome::Failed => {}
            Outcome::Halted if let Some(needed) = self.tables.needed.take() => {
                self.wait_for(table, needed, branch, Awaited::Call { starts: starts + 1 })?
            }
            Outcome::Halted => {
                self.push(table, [Job::Try(branch, starts)]);
                return Err(Stop::Halt);
            }
            Outcome::Undecided(why) => self.doubt(table, &branch, why)?,
            Outcome::Answer(answer) => self.store().add(table, answer, &engine.program().ctors),
            Outcome::Fork(ref fork)
                if let [way @ Choice::Found(goal, Finding::Undecided(why))] = &fork.choices[..]
                    && let (Task::HasResult(_), Some(needed)) =
                        (walker.machine.state.agenda[*goal].task, why.awaits) =>
            {
                let seen = self.store()[needed].rows.len();
                self.wait_for(table, needed, branch, Awaited::Guard { seen, way: way.clone() })?;
            }
            // The dive has ended before the inner search's turn. One more step for each dive would soon take all of one to replay.
            Outcome::Fork(ref fork)
                if matches!(fork.choices[..], [Choice::Found(_, Finding::Unfinished(_))])
                    && matches!(branch.choice, Choice::Found(_, Finding::Unfinished(_)))
                    && engine.meter.fuel.get() >= self.until =>
            {
                self.store()
                    .progress_mut(table)
                    .into_iter()
                    .for_each(|jobs| jobs.later.push_back(Job::Try(branch.clone(), 0)));
            }
            Outcome::Fork(fork) => self.split(table, &branch, fork),
            Outcome::Rows(row_choice, rows) => self.take_rows(table, &branch, &row_choice, rows),
            Outcome::Solutions(..) => unreachable!("a table hands no path over"),
            Outcome::Table(goal) => self.ask(table, branch, slot, goal)?,
        }
        Ok(())
    }
}
