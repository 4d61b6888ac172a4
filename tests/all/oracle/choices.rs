//! The numbers that a program is generated from, and the shrinking of a failing program by way of them.
//!
//! Invariant: any list of numbers gives a valid program, and 0 always picks the simplest option. So shrinking needs to
//! know nothing about programs.

use std::ops::Range;

/// SplitMix64. A seed must give the same program for ever, which no crate's generator promises.
pub struct Random(pub u64);

impl Random {
    pub fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ (mixed >> 31)) % bound as u64) as usize
    }

    pub fn pick<T: Clone>(&mut self, options: &[T]) -> T {
        options[self.below(options.len())].clone()
    }
}

pub struct Choices {
    /// None in a replay, where every choice past the given ones is 0.
    random: Option<Random>,
    given: Vec<usize>,
    made: Vec<usize>,
    /// The choices that made each subtree.
    parts: Vec<Range<usize>>,
}

impl Choices {
    pub fn seeded(seed: u64) -> Self {
        Self { random: Some(Random(seed)), ..Self::replay(Vec::new()) }
    }

    pub fn replay(given: Vec<usize>) -> Self {
        Self { random: None, given, made: Vec::new(), parts: Vec::new() }
    }

    pub fn below(&mut self, bound: usize) -> usize {
        let choice = match &mut self.random {
            Some(random) => random.below(bound),
            None => self.given.get(self.made.len()).map_or(0, |choice| choice % bound),
        };
        self.made.push(choice);
        choice
    }

    pub fn one_in(&mut self, odds: usize) -> bool {
        self.below(odds) == odds - 1
    }

    pub fn pick<T: Clone>(&mut self, options: &[T]) -> T {
        options[self.below(options.len())].clone()
    }

    pub fn position(&self) -> usize {
        self.made.len()
    }

    pub fn end_part(&mut self, start: usize) {
        self.parts.push(start..self.made.len());
    }

    /// The simplest choices that can be found for which `fails` still holds.
    pub fn shrink(mut self, mut fails: impl FnMut(&mut Self) -> bool) -> Self {
        let size = |choices: &Self| (choices.made.len(), choices.made.clone());
        let mut tries_left = 3_000;
        loop {
            let simpler = self.simpler().into_iter().take(tries_left).find_map(|given| {
                tries_left -= 1;
                let mut candidate = Self::replay(given);
                (fails(&mut candidate) && size(&candidate) < size(&self)).then_some(candidate)
            });
            match simpler {
                Some(simpler) => self = simpler,
                None => return Self::replay(self.made),
            }
        }
    }

    /// Each subtree as a leaf or as one of its own subtrees, the largest first; then each choice made smaller.
    fn simpler(&self) -> Vec<Vec<usize>> {
        let with =
            |part: &Range<usize>, new: &[usize]| [&self.made[..part.start], new, &self.made[part.end..]].concat();
        let mut parts = self.parts.clone();
        parts.sort_by_key(|part| std::cmp::Reverse(part.len()));
        let mut candidates = Vec::new();
        for part in &parts {
            candidates.extend((0..part.len().min(5)).map(|zeros| with(part, &vec![0; zeros])));
            let inside =
                parts.iter().filter(|inner| *inner != part && part.start <= inner.start && inner.end <= part.end);
            candidates.extend(inside.take(4).map(|inner| with(part, &self.made[inner.clone()])));
        }
        for (at, &choice) in self.made.iter().enumerate().filter(|(_, choice)| **choice > 0) {
            candidates.extend([0, choice - 1].map(|smaller| with(&(at..at + 1), &[smaller])));
        }
        candidates
    }
}
