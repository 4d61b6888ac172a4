//! How a search is run, and what bounds it.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

/// The order in which a search tries its paths.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Strategy {
    /// Shares the work among all paths, and favours those that get further.
    #[default]
    Interleave,
    /// Tries the paths with the fewest choices first.
    BreadthFirst,
    /// Tries goals and arms left to right. It may miss answers, or run on where the others end.
    DepthFirst,
}

/// What becomes of an unknown that arithmetic has touched.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Integers {
    /// Each value gives an answer.
    #[default]
    All,
    /// Each path gives one answer.
    Witness,
    /// It stays unknown, and its constraints are part of the answer.
    Symbolic,
}

/// Bounds on the work for one item. The default is no bound.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Limits {
    /// By the world's clock.
    pub timeout: Option<Duration>,
    /// Calls and forks. Where those are dear, the rest of their work counts as steps too, so this also bounds time.
    pub max_steps: Option<u64>,
    /// All the work, in units of about one call. If not set, it follows from `max_steps`.
    pub max_fuel: Option<u64>,
    /// It also bounds how many paths are kept open.
    pub max_memory: Option<MemoryLimit>,
    /// The search stops soon after this is set. The engine never clears it.
    pub interrupt: Option<Arc<AtomicBool>>,
}

/// A bound on the memory of the whole process.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct MemoryLimit {
    /// The most that may be in use.
    pub bytes: usize,
    /// Reads the bytes in use. A library cannot know them, since the allocator belongs to the binary.
    pub in_use: fn() -> usize,
}

impl MemoryLimit {
    /// A limit of `bytes`, which the engine checks by calling `in_use`.
    pub fn new(bytes: usize, in_use: fn() -> usize) -> Self {
        Self { bytes, in_use }
    }
}

/// How searches run. Start from the default and assign to its fields.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Settings {
    /// The order in which paths are tried.
    pub strategy: Strategy,
    /// What becomes of unknown integers.
    pub integers: Integers,
    /// The bounds on each item.
    pub limits: Limits,
    /// How many threads share a long interleaving search. With more than one, the order of its answers can vary.
    pub threads: usize,
}
