//! The calls that have been tried, and those that were found.
//!
//! Invariant: a call is reported only after its replay got to the target, and only once.

use rustc_hash::FxHashMap;

use super::inputs::Inputs;
use super::replay::{Replay, Replayed};
use super::terms::{Term, Terms};
use super::types::TypeId;
use crate::core::Spec;
use crate::engine::Limits;

/// What it costs to read and start a call, in the units of `Terms::work`.
const REPLAY_WORK: u64 = 1000;
/// Guesses may take this much, and a quarter of all the other work.
const FREE_GUESSING: u64 = 50_000;
/// The steps for a guess, unless a share of the work so far is more.
const GUESS_STEPS: u64 = 5000;

/// A `spec`, and the symbolic inputs of its call.
pub struct Root<'p> {
    pub index: usize,
    pub spec: &'p Spec,
    pub inputs: Vec<(Term, TypeId)>,
}

impl Root<'_> {
    pub fn terms(&self) -> Vec<Term> {
        self.inputs.iter().map(|input| input.0).collect()
    }
}

pub struct Calls<'c> {
    replay: Replay,
    limits: Limits,
    /// Each with the steps that it was allowed.
    tried: FxHashMap<(usize, Inputs), (Replayed, u64)>,
    guessing: u64,
    wanted: u64,
    pub found: u64,
    report: &'c mut dyn FnMut(&Spec, &str) -> bool,
}

impl<'c> Calls<'c> {
    /// `report` is told of each call found, and says whether to go on.
    pub fn new(replay: Replay, limits: Limits, wanted: u64, report: &'c mut dyn FnMut(&Spec, &str) -> bool) -> Self {
        Self { replay, limits, tried: FxHashMap::default(), guessing: 0, wanted, found: 0, report }
    }

    pub fn has_enough(&self) -> bool {
        self.found >= self.wanted
    }

    pub fn replay(&mut self, terms: &mut Terms<'_>, root: &Root<'_>, inputs: &Inputs) -> Replayed {
        self.replay_within(terms, root, inputs, u64::MAX)
    }

    /// Replays the smallest inputs that the terms allow, if guesses have not had their share of the work.
    pub fn guess(&mut self, terms: &mut Terms<'_>, root: &Root<'_>) {
        let before = terms.work;
        if self.guessing > FREE_GUESSING + before / 5 {
            return;
        }
        // A guess is not charged to the round, whose outcome should not depend on it.
        let limit = std::mem::replace(&mut terms.work_limit, before + FREE_GUESSING);
        if let Ok(inputs) = Inputs::of(terms, &root.inputs) {
            self.replay_within(terms, root, &inputs, GUESS_STEPS.max((before / 16).next_power_of_two()));
        }
        terms.work += terms.solver.take_work();
        self.guessing += terms.work - before;
        terms.work_limit = limit + (terms.work - before);
    }

    fn replay_within(&mut self, terms: &mut Terms<'_>, root: &Root<'_>, inputs: &Inputs, steps: u64) -> Replayed {
        let (key, steps) = ((root.index, inputs.clone()), steps.min(self.limits.max_steps.unwrap_or(u64::MAX)));
        match self.tried.get(&key) {
            Some(&(Replayed::Stopped, allowed)) if allowed < steps => {}
            Some(&(replayed, _)) => return replayed,
            None => {}
        }
        let (call, before) = (inputs.call(terms.program, &root.spec.name), self.replay.steps());
        let replayed = self.replay.run(root.index, &call, &Limits { max_steps: Some(steps), ..self.limits.clone() });
        terms.work += REPLAY_WORK + 10 * call.len() as u64 + (self.replay.steps() - before) / 2;
        self.tried.insert(key, (replayed, steps));
        if replayed == Replayed::Reached {
            self.found += 1;
            if !(self.report)(root.spec, &call) {
                self.wanted = 0;
            }
        }
        replayed
    }
}
