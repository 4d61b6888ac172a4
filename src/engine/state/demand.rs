//! The kinds that operators demand of unknowns.
//!
//! An operator that meets an unknown narrows its kind at once, so a value of another kind is later refused before the
//! operator can meet it. Had the value come first, that would have been a type fault, so it is told as one.

use std::cell::{Cell, RefCell};

use super::{Facts, Kinds, State, Step};
use crate::core::ExprId;
use crate::engine::value::Value;

/// A type fault that was kept from happening.
#[derive(Clone)]
pub struct NearFault {
    pub operator: ExprId,
    pub needed: Kinds,
    /// The head of the value. None if only its kind is known.
    pub found: Option<Value>,
}

#[derive(Default)]
pub(super) struct Refusals {
    /// The last value that was refused for a demand. There may have been other reasons too.
    last: RefCell<Option<NearFault>>,
    is_pending: Cell<bool>,
    /// Whether demands are left out of account.
    is_lenient: Cell<bool>,
    first_fault: Option<NearFault>,
}

impl State {
    /// `restrict`, where any other kind is a type fault.
    pub fn demand(&mut self, value: &Value, kinds: Kinds, needed: &'static str) -> Step {
        if self.kinds(value).meets(kinds) {
            self.narrow(value, kinds, Some(self.origin))
        } else {
            self.fault(needed, value)
        }
    }

    /// Whether a value of these kinds is let in after all, though the kinds in `facts` do not allow it.
    #[cold]
    pub fn overlooks(&self, facts: &Facts, kinds: Kinds, found: Option<&Value>) -> bool {
        let Some((operator, _)) = facts.demand.filter(|(_, otherwise)| otherwise.meets(kinds)) else { return false };
        self.refusals.last.replace(Some(NearFault { operator, needed: facts.kinds, found: found.cloned() }));
        self.refusals.is_pending.set(true);
        self.refusals.is_lenient.get()
    }

    /// Whether a demand has refused a value since this was last asked.
    #[inline(always)]
    pub fn has_refused(&self) -> bool {
        self.refusals.is_pending.replace(false)
    }

    /// The value that a demand refuses, if `holds` would be true with no demands, and meets one.
    pub fn near_fault_in(&self, holds: impl FnOnce() -> bool) -> Option<NearFault> {
        self.has_refused();
        self.refusals.is_lenient.set(true);
        let holds = self.refusals.first_fault.is_none() && holds();
        self.refusals.is_lenient.set(false);
        (self.has_refused() && holds).then(|| self.refusals.last.take()).flatten()
    }

    pub fn note_near_fault(&mut self, fault: Option<NearFault>) {
        self.refusals.first_fault = self.refusals.first_fault.take().or(fault);
    }

    /// The first on any path so far. A rollback does not undo it.
    pub fn near_fault(&self) -> Option<&NearFault> {
        self.refusals.first_fault.as_ref()
    }

    /// Notes that an unknown with these facts was to have one of these kinds, and cannot.
    #[cold]
    pub(super) fn refuse_kinds(&mut self, facts: &Facts, kinds: Kinds) {
        let fault = self.near_fault_in(|| self.overlooks(facts, kinds, None));
        self.note_near_fault(fault);
    }
}
