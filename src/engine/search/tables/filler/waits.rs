//! A table's path that needs another table: it waits, and goes on as that gets results.

use std::ops::Range;
use std::rc::Rc;

use super::TableFiller;
use crate::engine::Undecided;
use crate::engine::machine::{Choice, Finding, Rest, RowChoice};
use crate::engine::meter::add;
use crate::engine::search::tables::store::{Awaited, Job, TableId, Wait};
use crate::engine::search::{Branch, Walker};
use crate::engine::state::{GoalId, Role, Step, Stop};

/// A wait takes no more results than this in one job.
const RESULTS_IN_A_JOB: u32 = 4096;

/// Once a function has had so many calls with constraints, and so many for each value of a new call's integers, those are given
/// their values first.
const MOST_CONSTRAINED: u64 = 64;
const VARIANTS_PER_VALUE: u64 = 4;

impl TableFiller<'_> {
    pub(super) fn doubt(&mut self, table: TableId, branch: &Rc<Branch>, why: Undecided) -> Step {
        let met_it = |step: &&Rc<Branch>| matches!(&step.choice, Choice::Found(_, Finding::Undecided(found)) if found.awaits == why.awaits);
        match why.awaits.zip(branch.lineage().filter(met_it).last().and_then(|step| step.parent.clone())) {
            Some((needed, before)) => {
                return self.wait_for(table, needed, before, Awaited::Search);
            }
            None if self.store().is_full(table) => {}
            None => drop(self.store()[table].doubt.get_or_insert_with(|| Box::new(Undecided { awaits: None, ..why }))),
        }
        Ok(())
    }

    /// For a path whose next goal is a tabled call.
    pub(super) fn ask(&mut self, table: TableId, branch: Rc<Branch>, slot: usize, goal: GoalId) -> Step {
        let Walker { machine, reading, .. } = &mut self.walkers[slot].walker;
        if let Some(way) = machine.denial_within_table(self.engine, goal) {
            self.push_way(table, &branch, way);
            return Ok(());
        }
        let (call, places) = match machine.call_of(self.engine, goal, *reading) {
            Ok(asked) => asked,
            Err(stop) => {
                debug_assert_eq!(stop, Stop::Halt, "an outline leaves out what it cannot say");
                self.push(table, [Job::Try(branch, 0)]);
                return Err(Stop::Halt);
            }
        };
        // Constraints can differ in far more ways than the values that they allow.
        let variants = call.constraints.as_ref().map_or(0, |_| self.tables.store.borrow_mut().count_if_new(&call));
        if variants > MOST_CONSTRAINED
            && let Some(fork) = machine.give_few_values(goal, variants / VARIANTS_PER_VALUE)
        {
            self.split(table, &branch, fork);
            return Ok(());
        }
        let needed = self.tables.table_for(self.engine, call);
        let kind = if machine.is_denial(goal) {
            Awaited::Denial(goal)
        } else {
            let row_choice =
                machine.row_choice(self.engine, goal, self.tables.store.borrow()[needed].rows.clone(), Some(places));
            Awaited::Results {
                row_choice,
                taken: 0,
                may_be_unfounded: machine.may_be_unfounded(self.engine, goal),
                has_doubted: false,
            }
        };
        if machine.is_negation(goal) {
            self.tables
                .store
                .borrow_mut()
                .progress_mut(table)
                .into_iter()
                .for_each(|own| own.denials.push((needed, branch.clone(), goal)));
        }
        let guard = Some(goal).filter(|&goal| machine.state.agenda.role(goal) == Role::Guard);
        self.begin_wait(table, Wait { table: needed, branch, is_due: false, guard, kind })
    }

    pub(super) fn wait_for(&mut self, table: TableId, needed: TableId, branch: Rc<Branch>, kind: Awaited) -> Step {
        self.begin_wait(table, Wait { table: needed, branch, is_due: false, guard: None, kind })
    }

    fn begin_wait(&mut self, table: TableId, wait: Wait) -> Step {
        let needed = wait.table;
        let Some(at) = self.store().add_wait(table, wait) else { return Ok(()) };
        let is_new = self.store().progress(needed).is_some_and(|progress| progress.entered != self.turn);
        let resumed = self.resume(table, at);
        if is_new && self.store().wait(table, at).is_some() {
            self.enter(needed, Some(at));
        }
        resumed
    }

    /// Lets a wait have what its table has now.
    pub(super) fn resume(&mut self, table: TableId, at: u32) -> Step {
        let mut store = self.store();
        let Some(needed) = store.wait(table, at).map(|wait| wait.table) else { return Ok(()) };
        let (count, is_full) = (store[needed].rows.len(), store.is_full(needed));
        let doubt = store[needed].doubt.as_deref().filter(|_| is_full).cloned();
        let wait = store.wait(table, at).expect("it has just been read");
        let (branch, doubted) = (wait.branch.clone(), |goal| {
            doubt.map(|why| Choice::Rest(goal, Rc::new(Rest { pin: None, doubt: Some(why) })))
        });
        wait.is_due = false;
        let (mut rows, mut job, mut way) = (None, None, None);
        let is_over = match &mut wait.kind {
            Awaited::Results { row_choice, taken, has_doubted, .. } => {
                let new = *taken..count.min(*taken + RESULTS_IN_A_JOB);
                *taken = new.end;
                way = doubted(row_choice.goal).filter(|_| new.end == count && !*has_doubted);
                rows = Some((row_choice.clone(), new));
                is_full && *taken == count
            }
            &mut Awaited::Denial(goal) => {
                way = (is_full && count == 0).then(|| doubted(goal).unwrap_or(Choice::Proceed(goal)));
                is_full || count > 0
            }
            &mut Awaited::Verdict(goal) => {
                way = doubted(goal);
                is_full
            }
            &mut Awaited::Guard { seen, .. } => {
                job = (is_full || count > seen).then(|| Job::Try(branch.clone(), 0));
                job.is_some()
            }
            &mut Awaited::Call { starts } => {
                job = (is_full || count > 0).then(|| Job::Try(branch.clone(), starts));
                job.is_some()
            }
            Awaited::Search => {
                job = is_full.then(|| Job::Try(branch.clone(), 0));
                is_full
            }
        };
        match &rows {
            _ if is_over => drop(store.end_wait(table, at)),
            Some((_, new)) if new.end < count => store.make_due(table, at),
            _ => store.listen(table, at, needed),
        }
        drop(store);
        self.push(table, job);
        way.into_iter().for_each(|way| self.push_way(table, &branch, way));
        rows.into_iter().for_each(|(row_choice, rows)| self.take_rows(table, &branch, &row_choice, rows));
        add(&self.engine.meter.fuel, 1);
        self.engine.meter.collect();
        if self.engine.meter.must_stop() { Err(Stop::Halt) } else { Ok(()) }
    }

    pub(super) fn take_rows(
        &mut self,
        table: TableId,
        branch: &Rc<Branch>,
        row_choice: &Rc<RowChoice>,
        mut rows: Range<u32>,
    ) {
        while !rows.is_empty() {
            let few = RowChoice::first_few(&rows);
            self.outputs.clear();
            let Some(count) = (rows.len() as u32 <= RESULTS_IN_A_JOB)
                .then(|| row_choice.conclude(self.engine, few.clone(), &mut self.outputs))
                .flatten()
            else {
                return self.split(table, branch, row_choice.fork(rows));
            };
            self.store().add_known(table, &self.outputs, count);
            rows.start = few.end;
        }
    }
}
