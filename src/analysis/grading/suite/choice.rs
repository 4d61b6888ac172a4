//! Picks few tests that meet many goals.
//!
//! Invariant: every goal that must be met, and that some test meets, is met; and each test that is picked meets a goal
//! that no other does.

use std::cmp::Reverse;
use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::core::ExprId;

/// Small tests that meet only optional goals are added up to the first number in all, and then large ones up to the second.
const MOST_SMALL: usize = 14;
const MOST_TESTS: usize = 30;

/// A function with no room for this many large tests is a large one, and gets more.
const FEWEST_LARGE: usize = 8;

/// A stretch is this many branches in a row.
const STRETCH: usize = 6;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Goal {
    /// The function is called at all.
    Call,
    /// A branch or a boundary is reached.
    Visit(ExprId),
    /// The rival with this index fails.
    Fail(usize),
    /// Optional: a branch is taken first, or straight after another. It makes `total []` a test of its own.
    Turn(Option<ExprId>, ExprId),
    /// For large tests: the hash of a stretch of a run, or of a branch and the magnitude of how often it is taken.
    Stretch(u64),
}

pub fn stretches(taken: &[ExprId]) -> FxHashSet<Goal> {
    let mut counts: FxHashMap<ExprId, u32> = FxHashMap::default();
    taken.iter().for_each(|&branch| *counts.entry(branch).or_default() += 1);
    let magnitudes = counts.iter().flat_map(|(branch, count)| (1..=count.ilog2()).map(move |bits| (branch, bits)));
    let hashes = taken.windows(STRETCH).map(|stretch| FxBuildHasher.hash_one(stretch));
    hashes.chain(magnitudes.map(|each| FxBuildHasher.hash_one(each))).map(Goal::Stretch).collect()
}

/// The positions of the large tests to add to `small` others. Once every stretch is taken, they are taken again.
pub fn choose_large(mut tests: Vec<FxHashSet<Goal>>, small: usize) -> Vec<usize> {
    let (mut all, room) =
        (Vec::new(), if small > MOST_TESTS - FEWEST_LARGE { small.max(MOST_TESTS) } else { MOST_TESTS - small });
    loop {
        let mut chosen = Vec::new();
        extend(&tests, &mut chosen, |_| true, room - all.len());
        if chosen.is_empty() {
            all.sort_unstable();
            return all;
        }
        chosen.iter().for_each(|&test| tests[test].clear());
        all.extend(chosen);
    }
}

/// The positions of the tests to keep, in order. Of equally good tests, the earlier is taken.
pub fn choose(tests: &[FxHashSet<Goal>]) -> Vec<usize> {
    let is_required = |goal: &Goal| !matches!(goal, Goal::Turn(..));
    let mut chosen = Vec::new();
    extend(tests, &mut chosen, is_required, usize::MAX);
    prune(tests, &mut chosen, is_required);
    extend(tests, &mut chosen, |_| true, MOST_SMALL);
    prune(tests, &mut chosen, |_| true);
    chosen.sort_unstable();
    chosen
}

fn extend(tests: &[FxHashSet<Goal>], chosen: &mut Vec<usize>, counts: impl Fn(&Goal) -> bool, most: usize) {
    let mut met: FxHashSet<Goal> = chosen.iter().flat_map(|&test| &tests[test]).copied().collect();
    while chosen.len() < most {
        let gain = |goals: &FxHashSet<Goal>| goals.iter().filter(|goal| counts(goal) && !met.contains(goal)).count();
        let best = tests.iter().enumerate().map(|(test, goals)| (gain(goals), Reverse(test))).max();
        let Some((1.., Reverse(test))) = best else { break };
        met.extend(&tests[test]);
        chosen.push(test);
    }
}

/// Drops the tests whose goals the others meet too.
fn prune(tests: &[FxHashSet<Goal>], chosen: &mut Vec<usize>, counts: impl Fn(&Goal) -> bool) {
    let mut times_met: FxHashMap<Goal, usize> = FxHashMap::default();
    chosen.iter().flat_map(|&test| &tests[test]).for_each(|&goal| *times_met.entry(goal).or_default() += 1);
    chosen.retain(|&test| {
        let is_needed = tests[test].iter().any(|goal| counts(goal) && times_met[goal] == 1);
        if !is_needed {
            tests[test].iter().for_each(|&goal| *times_met.entry(goal).or_default() -= 1);
        }
        is_needed
    });
}
