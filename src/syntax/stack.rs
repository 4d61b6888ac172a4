//! The guard for recursion over a program's text.

use std::cell::Cell;
use std::sync::OnceLock;

/// So many guarded calls, with all that lies between them, fit on one of a browser's stacks.
const CALLS_ON_A_HOST_STACK: usize = 100;

static NEW_HOST_STACK: OnceLock<fn(&mut dyn FnMut())> = OnceLock::new();

thread_local! {
    static DEPTH: Cell<usize> = const { Cell::new(0) };
}

/// Says how to run a task on a new call stack, for WebAssembly. Its calls are kept on a stack of the host's, which the
/// library cannot grow, and which a list of some thousand items in the source would fill. Other targets ignore this.
pub fn lend_host_stacks(run_on_new_stack: fn(&mut dyn FnMut())) {
    NEW_HOST_STACK.get_or_init(|| run_on_new_stack);
}

/// Runs `work`, on a new stack segment if this one is nearly used up.
///
/// Every function that recurses over expressions or patterns goes through this, unless a small limit bounds its
/// depth, because a long list or a long chain of operators is a deep tree.
#[inline]
pub fn deep<T>(work: impl FnOnce() -> T) -> T {
    if !cfg!(target_family = "wasm") {
        return stacker::maybe_grow(256 * 1024, 4 * 1024 * 1024, work);
    }
    let (mut work, mut result) = (Some(work), None);
    within_host_stack(&mut || result = work.take().map(|work| work()));
    result.expect("the host has run the task")
}

fn within_host_stack(task: &mut dyn FnMut()) {
    let depth = DEPTH.get() + 1;
    DEPTH.set(depth);
    stacker::maybe_grow(256 * 1024, 4 * 1024 * 1024, || match NEW_HOST_STACK.get() {
        Some(run_on_new_stack) if depth.is_multiple_of(CALLS_ON_A_HOST_STACK) => run_on_new_stack(task),
        _ => task(),
    });
    DEPTH.set(depth - 1);
}
