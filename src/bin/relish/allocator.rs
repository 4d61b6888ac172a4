//! The allocator, which counts the bytes in use so that a search can stop at the memory limit.
//!
//! Each thread adds to the total in batches. The `cap` crate updates one atomic at every allocation, and two threads
//! then spend much of their time passing it between cores.

use std::alloc::{GlobalAlloc, Layout};
use std::cell::Cell;
use std::sync::atomic::{AtomicIsize, Ordering::Relaxed};

use mimalloc::MiMalloc;

/// The total is off by at most this many bytes for each thread.
const BATCH: isize = 64 << 10;

static TOTAL: AtomicIsize = AtomicIsize::new(0);

/// Added to the bytes of a thread that has yet to arrange for `AtExit`, or is past it, so that it makes no batches.
const UNBATCHED: isize = isize::MAX / 2;

thread_local! {
    static UNCOUNTED: Cell<isize> = const { Cell::new(UNBATCHED) };
    static AT_EXIT: AtExit = const { AtExit };
}

/// Counts a thread's last batch, or each thread that ends would leave the total a little further off.
struct AtExit;

impl Drop for AtExit {
    fn drop(&mut self) {
        add_to_total(UNCOUNTED.get());
    }
}

pub fn bytes_in_use() -> usize {
    TOTAL.load(Relaxed).max(0).cast_unsigned()
}

#[inline]
fn count(bytes: isize) {
    let uncounted = UNCOUNTED.get() + bytes;
    if uncounted.abs() < BATCH {
        UNCOUNTED.set(uncounted);
    } else {
        add_to_total(uncounted);
    }
}

#[cold]
fn add_to_total(uncounted: isize) {
    TOTAL.fetch_add(if uncounted > UNBATCHED / 2 { uncounted - UNBATCHED } else { uncounted }, Relaxed);
    UNCOUNTED.set(0);
    if AT_EXIT.try_with(|_| ()).is_err() {
        UNCOUNTED.set(UNBATCHED);
    }
}

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: each call goes to `MiMalloc` unchanged, and counting neither allocates nor panics.
unsafe impl GlobalAlloc for Counting {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(layout.size().cast_signed());
        unsafe { MiMalloc.alloc(layout) }
    }

    #[inline]
    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        count(-layout.size().cast_signed());
        unsafe { MiMalloc.dealloc(memory, layout) }
    }

    #[inline]
    unsafe fn realloc(&self, memory: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        count(size.cast_signed() - layout.size().cast_signed());
        unsafe { MiMalloc.realloc(memory, layout, size) }
    }
}
