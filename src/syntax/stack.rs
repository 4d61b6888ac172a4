//! The guard for recursion over a program's text.

/// Runs `work`, on a new stack segment if this one is nearly used up.
///
/// Every function that recurses over expressions or patterns goes through this, unless a small limit bounds its
/// depth, because a long list or a long chain of operators is a deep tree.
#[inline]
pub fn deep<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(256 * 1024, 4 * 1024 * 1024, work)
}
