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

thread_local! {
    static UNCOUNTED: Cell<isize> = const { Cell::new(0) };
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
        UNCOUNTED.set(0);
        TOTAL.fetch_add(uncounted, Relaxed);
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
