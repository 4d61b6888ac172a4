//! Whether a branch may still be replaced by a side search. Threads that have paths under one branch share its status.
//!
//! Invariant: a status changes at most once. An answer is released only when every branch above it is `Answered`, from
//! the top down, so an answer and a replacement of its region never both succeed.

use std::cell::{Cell, OnceCell};
use std::sync::Arc;
use std::sync::atomic::AtomicU8;
use std::sync::atomic::Ordering::SeqCst;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Status {
    #[default]
    Open,
    /// An answer from under it has been released.
    Answered,
    /// A side search has taken its place.
    Replaced,
}

const STATUSES: [Status; 3] = [Status::Open, Status::Answered, Status::Replaced];

#[derive(Default)]
pub struct StatusCell {
    own: Cell<Status>,
    /// If set, `own` is only what this was last seen to be.
    shared: OnceCell<Arc<AtomicU8>>,
}

impl StatusCell {
    #[inline]
    pub fn get(&self) -> Status {
        if let (Status::Open, Some(shared)) = (self.own.get(), self.shared.get()) {
            self.own.set(STATUSES[usize::from(shared.load(SeqCst))]);
        }
        self.own.get()
    }

    /// Changes it if it is open, and returns the status that it had.
    #[inline]
    pub fn settle(&self, status: Status) -> Status {
        let had = match self.shared.get() {
            Some(shared) => {
                let exchange = shared.compare_exchange(Status::Open as u8, status as u8, SeqCst, SeqCst);
                STATUSES[usize::from(exchange.unwrap_or_else(|had| had))]
            }
            None => self.own.get(),
        };
        self.own.set(if had == Status::Open { status } else { had });
        had
    }

    /// The same status, for another thread.
    pub fn share(&self) -> Self {
        let own = Cell::new(self.get());
        let shared = (own.get() == Status::Open).then(|| self.shared.get_or_init(Arc::default).clone());
        Self { own, shared: shared.map_or_else(OnceCell::new, OnceCell::from) }
    }
}
