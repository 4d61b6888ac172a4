//! Looks again at a test or an arm that an operator's demand has ruled out, to see whether that was the only reason.

use super::Machine;
use super::probing::Look;
use crate::engine::Engine;
use crate::engine::code::{Mode, Site};
use crate::engine::state::{Comparison, NearFault, State, Step};
use crate::engine::value::Value;

impl Machine {
    /// Whether the two are equal, if that is settled.
    pub(super) fn test_equality(&mut self, a: &Value, b: &Value) -> Step<Option<bool>> {
        let equal = self.state.decide_equal(a, b)?.ok();
        if self.state.has_refused() {
            let state = &self.state;
            let fault = state.near_fault_in(|| matches!(state.compare(a, b, 1), Comparison::Unsure(_)));
            self.state.note_near_fault(fault);
        }
        Ok(equal)
    }
}

/// The near fault of the first row that would be open with no demands, and is not.
#[cold]
pub(super) fn in_rows(engine: &Engine, state: &State, site: &Site, mode: Mode, frame: &[Value]) -> Option<NearFault> {
    if state.near_fault().is_some() {
        return None;
    }
    let mut look = Look::new(engine, state, frame);
    for row in &site.rows {
        let test = engine.arm_test(site, row, mode);
        let fits = look.patterns_fit(test);
        let is_certain = fits && look.questions == 0 && site.takes_first() && row.guard.is_none();
        if !(fits && look.all_hold(&test.probes, false))
            && let Some(fault) = state.near_fault_in(|| look.patterns_fit(test) && look.all_hold(&test.probes, false))
        {
            return Some(fault);
        } else if is_certain {
            break;
        }
    }
    None
}
