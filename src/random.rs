//! Seeded random choices. They are drawn as `u32`, since a `usize` would differ between machines.

use std::cell::RefCell;

#[derive(Debug)]
pub struct Random(RefCell<fastrand::Rng>);

impl Random {
    pub fn new(seed: u64) -> Self {
        Self(fastrand::Rng::with_seed(seed).into())
    }

    pub fn below(&self, limit: usize) -> usize {
        self.0.borrow_mut().u32(..limit as u32) as usize
    }

    pub fn pick<'a, T>(&self, items: &'a [T]) -> Option<&'a T> {
        items.get(self.below(items.len().max(1)))
    }
}
