//! The best-first strategy: in each round it goes depth first through all the paths up to some cost.
//!
//! Only guesses cost anything, so a search among known things is one round, in Prolog's order and with no replay. It
//! takes a leaf of the scheduling tree, and at the end of the dive or of its turn puts back only what is still open.

use std::rc::Rc;

use super::Branch;
use super::status::Status;
use super::tree::{Growth, Tree};
use crate::engine::machine::{Fork, GUESS};
use crate::engine::meter::STEP_FUEL;

/// Rounds of less fuel than this go up by the least cost that there is, so small answers come in order of size.
const SHORT_ROUND: u64 = 256 * STEP_FUEL;

/// A search with this many open paths forgets the small subtrees that a dive leaves unfinished, and takes them again in
/// a later round. That is quicker than to keep their leaves, and it bounds the memory.
const MANY_PATHS: u64 = 4096;
const SMALL_STEPS: u64 = 64;

/// A fork that the dive is under.
struct Level {
    /// Its place in `grown`, and how many branches are pending when it is finished.
    at: usize,
    pending: usize,
    /// The dive's fuel as it began.
    fuel: u64,
    /// The least cost that has been cut off under it.
    least: u32,
}

#[derive(Default)]
pub struct BestFirst {
    bound: u32,
    /// How far the bound rises for the next round.
    rise: u32,
    /// The tree's leaves that are left for this round, the next one last.
    round: Vec<Rc<Branch>>,
    root: Option<Rc<Branch>>,
    /// The branches that the dive has yet to try, the next one last.
    pending: Vec<Rc<Branch>>,
    levels: Vec<Level>,
    /// What is to be put back; see `Tree::graft`.
    grown: Vec<(Rc<Branch>, Option<Growth>)>,
    /// The fuel of its steps, and that at the start of this round and the last.
    fuel: u64,
    round_starts: [u64; 2],
    /// How many paths it has cut off.
    pub cut_off: u64,
    /// Whether it must try no branch twice.
    pub keeps_all: bool,
}

impl BestFirst {
    /// The next branch to try, which must then be passed to `close`, `split` or `put_back`.
    #[inline]
    pub fn next(&mut self, tree: &mut Tree<Rc<Branch>>) -> Option<Rc<Branch>> {
        loop {
            self.leave_finished(tree);
            match self.pending.pop() {
                Some(branch) if branch.least_cost() <= self.bound => return Some(branch),
                Some(branch) => {
                    self.cut_off += 1;
                    self.leave_open(branch);
                }
                None => self.start_dive(tree)?,
            }
        }
    }

    pub fn open_paths(&self) -> u64 {
        self.pending.len().saturating_sub(1) as u64
    }

    pub fn depth(&self) -> u64 {
        self.levels.len() as u64
    }

    pub fn close(&mut self, fuel: u64) {
        self.fuel += fuel;
    }

    #[inline]
    pub fn split(&mut self, branch: Rc<Branch>, fork: Fork, fuel: u64, bulk: u64) {
        self.levels.push(Level { at: self.grown.len(), pending: self.pending.len(), fuel: self.fuel, least: u32::MAX });
        self.fuel += fuel;
        let growth = Growth::of(&branch, &fork, bulk);
        self.pending.extend(branch.children(fork).rev());
        self.grown.push((branch, Some(growth)));
    }

    pub fn put_back(&mut self, branch: Rc<Branch>) {
        self.pending.push(branch);
    }

    fn leave_open(&mut self, branch: Rc<Branch>) {
        self.levels.last_mut().into_iter().for_each(|level| level.least = level.least.min(branch.least_cost()));
        self.grown.push((branch, None));
    }

    #[inline]
    fn leave_finished(&mut self, tree: &Tree<Rc<Branch>>) {
        while let Some(Level { at, fuel, least, .. }) = self.levels.pop_if(|level| level.pending == self.pending.len())
        {
            if self.grown.len() == at + 1 {
                self.grown.pop();
                continue;
            }
            self.levels.last_mut().into_iter().for_each(|outer| outer.least = outer.least.min(least));
            let small = STEP_FUEL * if tree.is_crowded() { SMALL_STEPS * SMALL_STEPS } else { SMALL_STEPS };
            let is_many = tree.open_paths + self.grown.len() as u64 > MANY_PATHS || tree.is_crowded();
            if is_many && !self.keeps_all && self.fuel - fuel < small && self.grown[at].0.status.get() == Status::Open {
                self.grown.truncate(at + 1);
                let (branch, growth) = &mut self.grown[at];
                branch.floor.set(least);
                *growth = None;
            } else if self.grown.get(at + 1).is_some()
                && self.levels.last().is_some_and(|outer| self.grown[outer.at].1.is_some_and(|growth| growth.in_order))
            {
                // The later ways of a fork that is in order wait for this one.
                let later = self.pending.split_off(self.levels[self.levels.len() - 1].pending);
                later.into_iter().rev().for_each(|branch| self.leave_open(branch));
            }
        }
    }

    /// Puts back what is left of the dive. The next turn goes on where this one ends.
    pub fn end_turn(&mut self, tree: &mut Tree<Rc<Branch>>) {
        let Some(root) = self.root.take() else { return };
        self.leave_finished(tree);
        self.round.extend(self.pending.iter().cloned());
        self.grown.extend(self.pending.drain(..).rev().map(|branch| (branch, None)));
        self.levels.clear();
        tree.graft(&root, self.grown.drain(..));
    }

    fn start_dive(&mut self, tree: &mut Tree<Rc<Branch>>) -> Option<()> {
        self.end_turn(tree);
        while self.pending.is_empty() {
            match self.round.pop() {
                Some(leaf) if leaf.least_cost() <= self.bound && tree.has_leaf(&leaf) => self.pending.push(leaf),
                Some(_) => {}
                None => self.start_round(tree)?,
            }
        }
        self.root = self.pending.last().cloned();
        Some(())
    }

    /// Each long round is to take at least twice the work of the last, since it goes over that one's ground again.
    fn start_round(&mut self, tree: &mut Tree<Rc<Branch>>) -> Option<()> {
        self.round = tree.survey();
        let least = self.round.iter().map(|leaf| leaf.least_cost()).min()?;
        if least > self.bound {
            let [before_last, last] = self.round_starts;
            let (work, earlier_work) = (self.fuel - last, last - before_last);
            self.rise = match work {
                ..SHORT_ROUND if self.round.len() < 64 => 0,
                _ if work < 2 * earlier_work => self.rise + self.rise / 2 + GUESS / 2,
                _ if work > 8 * earlier_work => self.rise / 2,
                _ => self.rise,
            };
            (self.bound, self.round_starts) = (least.max(self.bound.saturating_add(self.rise)), [last, self.fuel]);
        }
        self.round.retain(|leaf| leaf.least_cost() <= self.bound);
        Some(())
    }
}
