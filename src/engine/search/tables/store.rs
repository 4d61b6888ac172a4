//! The tables, their jobs and their waits.

use std::collections::VecDeque;
use std::ops::{Index, IndexMut};
use std::rc::Rc;

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use rustc_hash::FxHashMap;

use super::row_set::{RowSet, spread};
use crate::core::Ctors;
use crate::engine::Undecided;
use crate::engine::answer::{Answer, Rows};
use crate::engine::machine::{Call, Choice, RowChoice};
use crate::engine::search::Branch;
use crate::engine::state::GoalId;
use crate::engine::value::{Digests, Value, ValueSet, mix};
use crate::work::Work;

pub type TableId = u32;

pub struct Table {
    pub call: Rc<Call>,
    pub rows: Rc<Rows>,
    /// Why it may lack results that it cannot get.
    pub doubt: Option<Box<Undecided>>,
    /// None once it is full.
    pub progress: Option<Box<Progress>>,
}

#[derive(Default)]
pub struct Progress {
    /// The jobs to be done depth first, the next one last, and those that wait their turn after them.
    pub dive: Vec<Job>,
    pub later: VecDeque<Job>,
    /// One that is over is None.
    pub waits: Vec<Option<Wait>>,
    open_waits: u32,
    /// If it is no table of `false`: the calls that its paths have wanted to be `false`, by their tables.
    pub denials: Vec<(TableId, Rc<Branch>, GoalId)>,
    /// The waits on this table that have had all that it has: their tables, and their positions there.
    listeners: Vec<(TableId, u32)>,
    known: Option<Box<RowSet>>,
    open: Option<Box<ValueSet>>,
    /// The last filling that needed it, the last turn that went into it, and the last that put it in its queue.
    pub needed: u32,
    pub entered: u32,
    pub queued: u32,
    /// Whether one of its steps is in progress, further up the native stack.
    pub is_running: bool,
    /// Whether it has been found to depend on itself.
    pub is_cyclic: bool,
}

pub enum Job {
    Start,
    /// With how often it has been given up.
    Try(Rc<Branch>, u32),
    /// The wait at this position has something new.
    Resume(u32),
}

pub struct Wait {
    pub table: TableId,
    pub branch: Rc<Branch>,
    pub is_due: bool,
    /// The call, if it is made only to see that the first part of an `||` has a result. In a cycle it is taken to have.
    pub guard: Option<GoalId>,
    pub kind: Awaited,
}

pub enum Awaited {
    /// Each result, as a way on from the branch.
    Results { row_choice: Rc<RowChoice>, taken: u32, may_be_unfounded: bool, has_doubted: bool },
    /// That there is none.
    Denial(GoalId),
    /// The end, for a known call that cannot be `false`. It goes on only to tell of a doubt.
    Verdict(GoalId),
    /// More results than these or the end, to try again whether the first part of an `||` has a result. In a cycle it
    /// takes this way on instead.
    Guard { seen: u32, way: Choice },
    /// A first result or the end, to try the branch again.
    Call { starts: u32 },
    /// The end, to try again a branch whose inner search has needed the table.
    Search,
}

#[derive(Default)]
pub struct Store {
    tables: Vec<Table>,
    ids: HashTable<(u32, TableId)>,
    digests: Digests,
    /// The tables that have been given a job, until a filling takes note.
    pub woken: Vec<TableId>,
    stamps: u32,
    constrained: FxHashMap<u64, u64>,
    /// The first so many results of a table, as `Choice::Unpin` takes them.
    pub given: FxHashMap<(TableId, u32), Rc<[Value; 2]>>,
}

impl Index<TableId> for Store {
    type Output = Table;

    fn index(&self, table: TableId) -> &Table {
        &self.tables[table as usize]
    }
}

impl IndexMut<TableId> for Store {
    fn index_mut(&mut self, table: TableId) -> &mut Table {
        &mut self.tables[table as usize]
    }
}

/// What tells a call from the others of its function.
fn parts(call: &Call) -> impl Iterator<Item = &Value> {
    call.applied.parts().iter().chain([&call.wanted]).chain(call.constraints.as_ref().map(|constraints| &constraints.0))
}

fn are_alike(a: &Call, b: &Call) -> bool {
    (a.request, a.reading, a.constraints.is_some()) == (b.request, b.reading, b.constraints.is_some())
        && a.applied.head().is(&b.applied.head())
        && parts(a).zip(parts(b)).all(|(a, b)| a.is_same_value(b))
}

impl Progress {
    pub fn has_jobs(&self) -> bool {
        !self.dive.is_empty() || !self.later.is_empty()
    }
}

impl Store {
    fn hash(&mut self, call: &Call) -> u32 {
        Work::Recording(4).charge();
        parts(call).fold(call.applied.head_key(), |hash, part| mix(hash, self.digests.hash(part))) as u32
    }

    /// The call's table, and whether that is new.
    pub fn find_or_add(&mut self, call: Call) -> (TableId, bool) {
        let (hash, tables) = (self.hash(&call), &self.tables);
        let is_it = |&(other, table): &(u32, TableId)| other == hash && are_alike(&tables[table as usize].call, &call);
        match self.ids.entry(spread(hash), is_it, |(hash, _)| spread(*hash)) {
            Entry::Occupied(entry) => return (entry.get().1, false),
            Entry::Vacant(vacancy) => drop(vacancy.insert((hash, tables.len() as TableId))),
        }
        let progress = Some(Box::new(Progress { dive: vec![Job::Start], ..Progress::default() }));
        self.tables.push(Table { rows: Rc::new(Rows::new(call.unknowns)), call: Rc::new(call), doubt: None, progress });
        Work::Recording(16).charge();
        (self.tables.len() as TableId - 1, true)
    }

    pub fn find(&mut self, call: &Call) -> Option<TableId> {
        let hash = self.hash(call);
        self.ids.find(spread(hash), |&(_, table)| are_alike(&self[table].call, call)).map(|&(_, table)| table)
    }

    /// Counts a call with constraints, and returns how many its function has had. Zero if it has a table.
    pub fn count_if_new(&mut self, call: &Call) -> u64 {
        if self.find(call).is_some() {
            return 0;
        }
        let count = self.constrained.entry(call.applied.head_key()).or_default();
        *count += 1;
        *count
    }

    pub fn is_running(&mut self, call: &Call) -> bool {
        self.find(call).and_then(|table| self.progress(table)).is_some_and(|progress| progress.is_running)
    }

    pub fn is_full(&self, table: TableId) -> bool {
        self[table].progress.is_none()
    }

    /// Whether a table may yet turn out to have one result, and has not been tried in this turn.
    pub fn is_worth_waiting_for(&self, table: TableId, turn: u32) -> bool {
        let is_fresh = |progress: &Progress| !progress.is_cyclic && !progress.is_running && progress.entered != turn;
        self[table].rows.len() == 0 && self.progress(table).is_some_and(is_fresh)
    }

    pub fn progress(&self, table: TableId) -> Option<&Progress> {
        self[table].progress.as_deref()
    }

    pub fn progress_mut(&mut self, table: TableId) -> Option<&mut Progress> {
        self[table].progress.as_deref_mut()
    }

    /// A number above all that it has given before.
    pub fn stamp(&mut self) -> u32 {
        self.stamps += 1;
        self.stamps
    }

    /// Adds each of `count` known rows that is new.
    pub fn add_known(&mut self, table: TableId, cells: &[Value], count: u32) {
        let Self { tables, digests, .. } = self;
        let Table { rows, progress: Some(progress), doubt, .. } = &mut tables[table as usize] else { return };
        let (before, width) = (rows.len(), rows.width());
        if width == 0 && count > 0 {
            // A call with no unknown can have no other result.
            rows.push_known(&[]);
            *doubt = None;
            return self.finish(table);
        }
        let mut new = cells.chunks_exact(width.max(1));
        if before == 0 {
            // Most tables get one result, and need no set.
            new.next().into_iter().for_each(|first| rows.push_known(first));
        }
        if new.len() > 0 {
            progress.known.get_or_insert_with(|| Box::new(RowSet::of_first(rows, digests))).add_new(rows, new, digests);
        }
        if rows.len() > before {
            self.tell_listeners(table);
        }
    }

    pub fn add(&mut self, table: TableId, answer: Answer, ctors: &Ctors) {
        if answer.is_ground() {
            return self.add_known(table, &answer.values, 1);
        }
        let Table { rows, progress: Some(progress), .. } = &mut self[table] else { return };
        if progress.open.get_or_insert_default().insert(&answer.identity(ctors)) {
            rows.push_open(answer);
            self.tell_listeners(table);
        }
    }

    fn tell_listeners(&mut self, table: TableId) {
        let Some(progress) = self.progress_mut(table).filter(|progress| !progress.listeners.is_empty()) else { return };
        let listeners = std::mem::take(&mut progress.listeners);
        Work::Copying(listeners.len()).charge();
        listeners.into_iter().for_each(|(owner, at)| self.make_due(owner, at));
    }

    pub fn make_due(&mut self, owner: TableId, at: u32) {
        if let Some(wait) = self.wait(owner, at).filter(|wait| !wait.is_due) {
            wait.is_due = true;
            self.schedule(owner, Job::Resume(at));
        }
    }

    /// Gives a table a job, after those that it has.
    pub fn schedule(&mut self, table: TableId, job: Job) {
        if let Some(progress) = self.progress_mut(table) {
            progress.later.push_back(job);
            self.woken.push(table);
        }
    }

    pub fn wait(&mut self, owner: TableId, at: u32) -> Option<&mut Wait> {
        self.progress_mut(owner)?.waits.get_mut(at as usize)?.as_mut()
    }

    /// Returns its position, unless its owner is full.
    pub fn add_wait(&mut self, owner: TableId, wait: Wait) -> Option<u32> {
        let progress = self.progress_mut(owner)?;
        progress.waits.push(Some(wait));
        progress.open_waits += 1;
        Some(progress.waits.len() as u32 - 1)
    }

    /// Has a wait told of the next change to its table, which is not full.
    pub fn listen(&mut self, owner: TableId, at: u32, table: TableId) {
        self.progress_mut(table).into_iter().for_each(|progress| progress.listeners.push((owner, at)));
    }

    /// Its position may be used again, so a wait must bear being resumed for nothing.
    pub fn end_wait(&mut self, owner: TableId, at: u32) -> Option<Wait> {
        let progress = self.progress_mut(owner)?;
        let wait = progress.waits.get_mut(at as usize)?.take()?;
        progress.open_waits -= 1;
        while progress.waits.pop_if(|wait| wait.is_none()).is_some() {}
        Some(wait)
    }

    /// For a table that has no job left. Returns whether it is full.
    pub fn rest(&mut self, table: TableId) -> bool {
        if self.progress(table).is_some_and(|progress| progress.open_waits == 0 && !progress.is_running) {
            self.finish(table);
        }
        self.is_full(table)
    }

    pub fn finish(&mut self, table: TableId) {
        self.tell_listeners(table);
        self[table].progress = None;
    }
}
