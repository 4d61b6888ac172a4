//! Copies values out of a state, and numbers their unknowns in order of appearance.

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::engine::state::{State, Visit};
use crate::engine::value::{Value, Var};
use crate::work::Work;

/// Up to this many unknowns are quicker to scan than to hash.
const FEW: usize = 24;

/// A value within both bounds is copied by plain recursion, which takes fewer instructions than the general way.
const SMALL_DEPTH: u32 = 64;
const SMALL_CELLS: u32 = 512;

#[derive(Default)]
pub(super) struct Numbering {
    pub roots: Vec<Var>,
    /// The numbers of those that only closures hold.
    pub unseen: Range<u32>,
    /// The numbers of the roots after the first few.
    later: FxHashMap<Var, Var>,
}

impl Numbering {
    /// Copies the values that an answer shows.
    pub fn of(state: &State, outputs: &[Value]) -> (Self, Vec<Value>) {
        let export = |numbering: &mut Self| outputs.iter().map(|value| numbering.export(state, value)).collect();
        let mut numbering = Self::default();
        let values: Vec<Value> = export(&mut numbering);
        if !values.iter().any(Value::holds_function) {
            return (numbering, values);
        }
        // What a closure holds does not print, so it is numbered last.
        numbering = Self::default();
        state.walk(outputs, |part| {
            part.var().map(|root| numbering.number(root));
            if part.is_ground() || part.is_function() { Visit::Skip } else { Visit::Enter }
        });
        let seen = numbering.roots.len() as u32;
        let values = export(&mut numbering);
        numbering.unseen = seen..numbering.roots.len() as u32;
        (numbering, values)
    }

    #[inline]
    pub fn get(&self, root: Var) -> Option<Var> {
        match self.roots[..self.roots.len().min(FEW)].iter().position(|&other| other == root) {
            Some(number) => Some(Var(number as u32)),
            None => self.later.get(&root).copied(),
        }
    }

    pub fn number(&mut self, root: Var) -> Var {
        self.get(root).unwrap_or_else(|| {
            let number = Var(self.roots.len() as u32);
            if self.roots.len() >= FEW {
                self.later.insert(root, number);
            } else if self.roots.is_empty() {
                self.roots.reserve(FEW);
            }
            self.roots.push(root);
            number
        })
    }

    pub fn export(&mut self, state: &State, value: &Value) -> Value {
        let mut cells_left = SMALL_CELLS;
        let copy = self.copy_small(state, value, SMALL_DEPTH, &mut cells_left);
        let _ = state.spend(Work::Reading((SMALL_CELLS - cells_left) as usize).fuel());
        if cells_left > 0 { copy } else { state.export(value, |root| Value::unknown(self.number(root))) }
    }

    /// If the value is not small, this leaves no cells, and numbers no unknown out of turn.
    #[inline(always)]
    fn copy_small(&mut self, state: &State, value: &Value, depth_left: u32, cells_left: &mut u32) -> Value {
        let value = state.resolve(value);
        match value.var() {
            _ if *cells_left == 0 => Value::EMPTY,
            Some(root) => Value::unknown(self.number(root)),
            None if value.is_ground() => value.clone(),
            None => self.copy_cell(state, value, depth_left, cells_left),
        }
    }

    fn copy_cell(&mut self, state: &State, cell: &Value, depth_left: u32, cells_left: &mut u32) -> Value {
        *cells_left = if depth_left == 0 { 0 } else { *cells_left - 1 };
        let (parts, depth_left) = (cell.parts(), depth_left.saturating_sub(1));
        cell.with_fields(|index| self.copy_small(state, &parts[index], depth_left, cells_left))
    }
}
