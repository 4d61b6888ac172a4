//! The cycles of tabled functions. A tabled call with no result outside its own cycle is `false` where a Boolean is
//! wanted, though no `false` is written.
//!
//! So once all else has settled, a tabled test that can lead to a call of its own function gains `false`, on any of its
//! inputs. A function whose results are all of another kind does not: `fib` would be warned of adding it.

use rustc_hash::FxHashSet;

use super::Flow;
use super::calls::ContextId;
use super::store::CellId;
use crate::core::FunctionId;

impl Flow<'_> {
    /// Lets one more context be `false`, and gives it to be run again. None if no other may be.
    ///
    /// The innermost goes first, since those that wait for it may then turn out to be no tests.
    pub(super) fn open_a_cycle(&mut self) -> Option<ContextId> {
        self.spend(self.tabled.len() / 8);
        let mut tabled = self.tabled.clone().into_iter();
        let id = tabled.rfind(|&id| {
            !self.context(id).may_cycle && self.may_be_test(id) && self.leads_to(id, self.function_of(id))
        })?;
        self.context_mut(id).may_cycle = true;
        self.store.stale.insert(id);
        Some(id)
    }

    fn may_be_test(&self, id: ContextId) -> bool {
        let result = &self.context(id).result.value;
        // Facts raise no warnings, and proofs rest on them, so for those every function may be.
        self.facts.is_some() || result.is_empty() || result.can_be(CellId::TRUE) || result.can_be(CellId::FALSE)
    }

    /// Whether a context leads to a call of this function.
    pub(super) fn leads_to(&mut self, id: ContextId, function: Option<FunctionId>) -> bool {
        let (mut pending, mut seen) = (vec![id], FxHashSet::default());
        while let Some(caller) = pending.pop() {
            self.spend(1 + self.context(caller).callees.len() / 8);
            let callees = &self.context(caller).callees;
            if callees.iter().any(|&callee| self.function_of(callee) == function) {
                return true;
            }
            pending.extend(callees.iter().filter(|&&callee| seen.insert(callee)));
        }
        false
    }
}
