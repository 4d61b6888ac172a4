//! Finds the tables that have no job and wait only for each other, and settles them.

use std::collections::VecDeque;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::store::{Awaited, Job, Store, TableId, Wait};
use crate::engine::machine::{Call, Choice, Rest};
use crate::engine::search::Branch;
use crate::engine::state::TableRequest;
use crate::engine::value::{Value, View};
use crate::engine::{Engine, Printer, Undecided};
use crate::work::Work;

/// A message shows this many calls of a cycle, and this many bytes of an argument.
const CALLS_SHOWN: usize = 6;
const LONGEST_ARGUMENT: usize = 40;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    /// Up to the first table that has a job, or the first cycle that can be settled.
    First,
    Whole,
}

impl Store {
    fn waits_of(&self, table: TableId) -> impl Iterator<Item = (u32, &Wait)> {
        let waits = self.progress(table).into_iter().flat_map(|progress| (0..).zip(&progress.waits));
        waits.filter_map(|(at, wait)| Some((at, wait.as_ref()?)))
    }

    /// Goes through what a table needs, marks that with `stamp`, and wakes the tables that have jobs. Returns whether
    /// anything can go on. This is Gabow's search for strongly connected components.
    pub fn examine(&mut self, engine: &Engine, start: TableId, stamp: u32, extent: Extent) -> bool {
        // A table's position in `open`, for as long as its component is not whole.
        let mut places: FxHashMap<TableId, Option<usize>> = FxHashMap::default();
        let (mut open, mut roots, mut path) = (Vec::new(), Vec::new(), Vec::<(TableId, usize)>::new());
        let (mut next, mut has_moved) = (Some(start), false);
        loop {
            if let Some(table) = next.take() {
                Work::Recording(2).charge();
                match (places.get(&table), self.progress_mut(table)) {
                    (Some(&Some(place)), _) => while roots.pop_if(|root| *root > place).is_some() {},
                    (None, Some(progress)) if !progress.is_running => {
                        (progress.needed, progress.queued) = (progress.needed.max(stamp), 0);
                        if progress.has_jobs() {
                            self.woken.push(table);
                            has_moved = true;
                        }
                        places.insert(table, Some(open.len()));
                        roots.push(open.len());
                        open.push(table);
                        path.push((table, 0));
                    }
                    _ => {}
                }
            }
            let Some((table, at)) = path.last_mut().filter(|_| !has_moved || extent == Extent::Whole) else {
                return has_moved;
            };
            if let Some(wait) = self.progress(*table).and_then(|progress| progress.waits.get(*at)) {
                (next, *at) = (wait.as_ref().map(|wait| wait.table), *at + 1);
            } else if let Some((table, _)) = path.pop()
                && let Some(root) = roots.pop_if(|root| open[*root] == table)
            {
                let members = open.split_off(root);
                let is_member =
                    |wait: &Wait| places.get(&wait.table).is_some_and(|place| place.is_some_and(|place| place >= root));
                let is_stuck = |&member: &TableId| {
                    self.progress(member).is_some_and(|progress| !progress.has_jobs())
                        && self.waits_of(member).all(|(_, wait)| is_member(wait))
                };
                if members.iter().all(is_stuck) {
                    self.settle(engine, &members);
                    has_moved = true;
                }
                places.extend(members.into_iter().map(|member| (member, None)));
            }
        }
    }

    /// Does the first of these that any wait allows: each may give results that the later ones must not overlook.
    fn settle(&mut self, engine: &Engine, members: &[TableId]) {
        let waits: Vec<(TableId, u32)> =
            members.iter().flat_map(|&owner| self.waits_of(owner).map(move |(at, _)| (owner, at))).collect();
        Work::Copying(4 * waits.len()).charge();
        let stages = [Self::assume, Self::stop_waiting_for_call, Self::take_least];
        for stage in stages {
            if waits.iter().filter(|&&(owner, at)| stage(self, owner, at)).count() > 0 {
                return;
            }
        }
        if self.question_denials(engine, members) {
            return;
        }
        let is_negation =
            |wait: &mut Wait| matches!(wait.kind, Awaited::Denial(_) | Awaited::Verdict(_) | Awaited::Search);
        let negations: Vec<_> =
            waits.iter().filter(|&&(owner, at)| self.wait(owner, at).is_some_and(is_negation)).collect();
        if let Some(&&(owner, at)) = negations.first() {
            let needed = self.wait(owner, at).map_or(owner, |wait| wait.table);
            let why = self.own_negation(engine, &self.cycle(owner, needed));
            return negations.into_iter().for_each(|&(owner, at)| self.give_up_wait(owner, at, &why));
        }
        if waits.iter().filter(|&&(owner, at)| self.pass_on_doubt(owner, at)).count() == 0 {
            members
                .iter()
                .for_each(|&member| self.progress_mut(member).into_iter().for_each(|progress| progress.waits.clear()));
            members.iter().for_each(|&member| self.finish(member));
        }
    }

    fn take_way(&mut self, owner: TableId, branch: &Rc<Branch>, way: Choice) {
        self.schedule(owner, Job::Try(Branch::new(Some(branch), way), 0));
    }

    /// A step that was given up for a call in its own cycle must park that call after all.
    fn stop_waiting_for_call(&mut self, owner: TableId, at: u32) -> bool {
        let Some(&mut Wait { kind: Awaited::Call { starts }, table, .. }) = self.wait(owner, at) else { return false };
        self.progress_mut(table).into_iter().for_each(|progress| progress.is_cyclic = true);
        self.end_wait(owner, at).into_iter().for_each(|wait| self.schedule(owner, Job::Try(wait.branch, starts)));
        true
    }

    fn assume(&mut self, owner: TableId, at: u32) -> bool {
        let (way, branch) = match self.wait(owner, at) {
            Some(Wait { kind: Awaited::Guard { way, .. }, branch, .. }) => (way.clone(), branch.clone()),
            Some(Wait { guard: Some(goal), branch, .. }) => (Choice::Proceed(*goal), branch.clone()),
            _ => return false,
        };
        self.end_wait(owner, at);
        self.take_way(owner, &branch, way);
        true
    }

    fn take_least(&mut self, owner: TableId, at: u32) -> bool {
        let Some(Wait { kind: Awaited::Results { row_choice, may_be_unfounded: may_be @ true, .. }, branch, .. }) =
            self.wait(owner, at)
        else {
            return false;
        };
        let (way, branch) = (Choice::Unfounded(row_choice.goal), branch.clone());
        *may_be = false;
        self.take_way(owner, &branch, way);
        true
    }

    /// A call can fail to be `false` with no look at its cycle, and yet be `true` only if it is `false`. So where a member has
    /// denied a function of the cycle, it must see the call's `true` too. Returns whether any has.
    fn question_denials(&mut self, engine: &Engine, members: &[TableId]) -> bool {
        let function = |store: &Self, table: TableId| store[table].call.applied.function();
        let positive = members.iter().filter(|&&member| self[member].call.wanted.is(&Value::TRUE));
        let (functions, mut has_moved) = (FxHashSet::from_iter(positive.map(|&member| function(self, member))), false);
        for &owner in members {
            let denials = self.progress_mut(owner).map(|own| std::mem::take(&mut own.denials)).unwrap_or_default();
            for (denied, branch, goal) in denials {
                let call = self[denied].call.clone();
                if !functions.contains(&function(self, denied)) || (call.unknowns == 0 && self[denied].rows.len() > 0) {
                    self.progress_mut(owner)
                        .into_iter()
                        .for_each(|own| own.denials.push((denied, branch.clone(), goal)));
                    continue;
                }
                has_moved = true;
                if call.unknowns > 0 {
                    self.take_way(owner, &branch, Choice::Unfounded(goal));
                    continue;
                }
                let truth = Call::new(engine, call.applied.clone(), Value::TRUE, TableRequest::Least, call.reading);
                let (table, kind) = (self.find_or_add(truth).0, Awaited::Verdict(goal));
                let wait = self.add_wait(owner, Wait { table, branch, is_due: false, guard: None, kind });
                wait.into_iter().for_each(|at| self.make_due(owner, at));
            }
        }
        has_moved
    }

    fn give_up_wait(&mut self, owner: TableId, at: u32, why: &Undecided) {
        match self.end_wait(owner, at) {
            // Its other goals may yet fail.
            Some(Wait { kind: Awaited::Denial(goal) | Awaited::Verdict(goal), branch, .. }) => {
                self.take_way(
                    owner,
                    &branch,
                    Choice::Rest(goal, Rc::new(Rest { pin: None, doubt: Some(why.clone()) })),
                );
            }
            _ => drop(self[owner].doubt.get_or_insert_with(|| Box::new(why.clone()))),
        }
    }

    fn pass_on_doubt(&mut self, owner: TableId, at: u32) -> bool {
        let needed = self.wait(owner, at).map_or(owner, |wait| wait.table);
        let doubt = self[needed].doubt.as_deref().cloned();
        let Some(Wait { kind: Awaited::Results { row_choice, has_doubted: has_doubted @ false, .. }, branch, .. }) =
            self.wait(owner, at).filter(|_| doubt.is_some())
        else {
            return false;
        };
        *has_doubted = true;
        let (way, branch) = (Choice::Rest(row_choice.goal, Rc::new(Rest { pin: None, doubt })), branch.clone());
        self.take_way(owner, &branch, way);
        true
    }

    /// Ends a new table whose call is the one that its own `grab` is running for.
    pub fn give_up(&mut self, engine: &Engine, table: TableId) {
        self[table].doubt = Some(Box::new(self.own_negation(engine, &[table])));
        self.finish(table);
    }

    /// A shortest chain of waits from `owner` through `needed` back to it, without the last.
    fn cycle(&self, owner: TableId, needed: TableId) -> Vec<TableId> {
        let (mut came_from, mut pending) = (FxHashMap::from_iter([(needed, owner)]), VecDeque::from([needed]));
        while let Some(table) = pending.pop_front().filter(|_| !came_from.contains_key(&owner)) {
            for (_, wait) in self.waits_of(table) {
                came_from.entry(wait.table).or_insert_with(|| {
                    pending.push_back(wait.table);
                    table
                });
            }
        }
        let back =
            std::iter::successors(came_from.get(&owner), |table| came_from.get(table).filter(|_| **table != owner));
        let mut cycle: Vec<TableId> = back.copied().collect();
        cycle.reverse();
        cycle
    }

    fn own_negation(&self, engine: &Engine, cycle: &[TableId]) -> Undecided {
        let (program, printer) = (engine.program(), Printer::new(&engine.program().ctors, LONGEST_ARGUMENT));
        let function_of = |table: TableId| match self[table].call.applied.view() {
            View::Function(function, held) => (&program[function], held),
            _ => unreachable!("a call has a function"),
        };
        let text = |&table: &TableId| {
            let (function, held) = function_of(table);
            let args = held[function.captures.len()..].iter().map(|arg| printer.show_argument(&arg.handle()));
            format!("`{}`", Vec::from_iter(function.name.clone().into_iter().chain(args)).join(" "))
        };
        // A call has one table for `true` and another for `false`.
        let mut calls: Vec<String> = cycle.iter().take(4 * CALLS_SHOWN).map(text).collect();
        calls.dedup();
        let first = calls[0].clone();
        calls.pop_if(|last| *last == first);
        if calls.len() > CALLS_SHOWN {
            calls.splice(CALLS_SHOWN.., ["…".to_owned()]);
        }
        let mut reason = format!("{first} depends on its own negation, or on a `grab` of itself");
        if calls.len() > 1 {
            reason += &format!(": {} needs {first}", calls.join(" needs "));
        }
        Undecided::new(reason, Some(function_of(cycle[0]).0.span))
    }
}
