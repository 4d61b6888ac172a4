//! Short copies of live values, for explanations.

use super::State;
use crate::engine::value::{Handle, Value};

/// Each cell prints as two characters at least, so this many fill a line's share for one value.
const CELLS_COPIED: u32 = 40;

impl State {
    /// A copy of `value` as it stands, which later bindings do not change. Only its first cells are copied, so that
    /// the cost is bounded: beyond them, and in closures, it may hold bound unknowns.
    pub fn glimpse(&self, value: &Value) -> Handle {
        Handle(self.copy_start(value, &mut { CELLS_COPIED }))
    }

    fn copy_start(&self, value: &Value, cells: &mut u32) -> Value {
        let value = self.resolve(value);
        if *cells == 0 || value.is_ground() || !value.is_cell() || value.is_function() {
            return value.clone();
        }
        *cells -= 1;
        value.with_fields(|index| self.copy_start(&value.parts()[index], cells))
    }
}
