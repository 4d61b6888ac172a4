//! The calls that have been tried, and those that were found.
//!
//! Invariant: a call is reported only after its replay got to the target, and only once.

use rustc_hash::FxHashMap;

use super::replay::{Replay, Replayed};
use super::symbols::{Symbol, Symbols};
use crate::core::Spec;
use crate::engine::{Limits, NoWitness, Style, Term};

/// What it costs to read and start a call, in the units of `Symbols::work`.
const REPLAY_WORK: u64 = 1000;
/// Guesses may take this much, and a quarter of all the other work.
const FREE_GUESSING: u64 = 50_000;
/// The steps for a guess, unless a share of the work so far is more.
const GUESS_STEPS: u64 = 5000;

/// A `spec`, and the symbolic inputs of its call.
pub struct Root<'p> {
    pub index: usize,
    pub spec: &'p Spec,
    pub inputs: Vec<Symbol>,
}

impl Root<'_> {
    /// The smallest inputs that the symbolic ones allow.
    pub fn generate(&self, symbols: &mut Symbols) -> Result<Vec<Term>, NoWitness> {
        let (inputs, fuel) = (symbols.handles(&self.inputs), symbols.work_limit.saturating_sub(symbols.work));
        let found = symbols.store.generate(&inputs, Style::Solved, fuel);
        symbols.work += symbols.store.take_work();
        found
    }
}

pub struct Calls<'c> {
    replay: Replay,
    limits: Limits,
    /// Each with the steps that it was allowed.
    tried: FxHashMap<(usize, Vec<Term>), (Replayed, u64)>,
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

    pub fn replay(&mut self, symbols: &mut Symbols, root: &Root<'_>, inputs: &[Term]) -> Replayed {
        self.replay_within(symbols, root, inputs, u64::MAX)
    }

    /// Replays the smallest inputs that the symbols allow, if guesses have not had their share of the work.
    pub fn guess(&mut self, symbols: &mut Symbols, root: &Root<'_>) {
        let before = symbols.work;
        if self.guessing > FREE_GUESSING + before / 5 {
            return;
        }
        // A guess is not charged to the round, whose outcome should not depend on it.
        let limit = std::mem::replace(&mut symbols.work_limit, before + FREE_GUESSING);
        if let Ok(inputs) = root.generate(symbols) {
            self.replay_within(symbols, root, &inputs, GUESS_STEPS.max((before / 16).next_power_of_two()));
        }
        self.guessing += symbols.work - before;
        symbols.work_limit = limit + (symbols.work - before);
    }

    fn replay_within(&mut self, symbols: &mut Symbols, root: &Root<'_>, inputs: &[Term], steps: u64) -> Replayed {
        let (key, steps) = ((root.index, inputs.to_vec()), steps.min(self.limits.max_steps.unwrap_or(u64::MAX)));
        match self.tried.get(&key) {
            Some(&(Replayed::Stopped, allowed)) if allowed < steps => {}
            Some(&(replayed, _)) => return replayed,
            None => {}
        }
        let (call, before) = (Term::call_text(&root.spec.name, inputs), self.replay.steps());
        let replayed = self.replay.run(root.index, &call, &Limits { max_steps: Some(steps), ..self.limits.clone() });
        symbols.work += REPLAY_WORK + 10 * call.len() as u64 + (self.replay.steps() - before) / 2;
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
