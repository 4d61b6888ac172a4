//! Abstract values: each stands for a set of concrete ones.
//!
//! An unknown stands for whatever it may become, so the analysis needs no notion of binding one.

use smallvec::SmallVec;

use super::ints::Ints;
use super::store::CellId;

#[derive(Debug, Default)]
pub struct Value {
    /// Any value at all: an argument that no `spec` describes, or an unknown with no type.
    pub any: bool,
    pub ints: Ints,
    /// Integers computed from an `any`. They are kept apart because no warning is due to them.
    pub loose: Ints,
    /// Data, strings and functions, in order of id.
    pub cells: SmallVec<[CellId; 4]>,
}

// A derived clone copies the cells one by one, which is a tenth of an analysis.
impl Clone for Value {
    #[inline]
    fn clone(&self) -> Self {
        Self {
            any: self.any,
            ints: self.ints.clone(),
            loose: self.loose.clone(),
            cells: SmallVec::from_slice(&self.cells),
        }
    }
}

impl Value {
    pub fn any() -> Self {
        Self { any: true, ..Self::default() }
    }

    pub fn of_ints(ints: Ints) -> Self {
        Self { ints, ..Self::default() }
    }

    pub fn of_cells(cells: impl IntoIterator<Item = CellId>) -> Self {
        let mut cells: SmallVec<[CellId; 4]> = cells.into_iter().collect();
        cells.sort_unstable();
        cells.dedup();
        Self { cells, ..Self::default() }
    }

    pub fn of_bools(can_be_true: bool, can_be_false: bool) -> Self {
        let truths = &[CellId::FALSE, CellId::TRUE][usize::from(!can_be_false)..1 + usize::from(can_be_true)];
        Self { cells: SmallVec::from_slice(truths), ..Self::default() }
    }

    pub fn is_empty(&self) -> bool {
        !self.has_ints() && self.cells.is_empty()
    }

    pub fn has_ints(&self) -> bool {
        self.any || !self.ints.is_empty() || !self.loose.is_empty()
    }

    pub fn can_be(&self, cell: CellId) -> bool {
        self.any || self.cells.contains(&cell)
    }

    /// The integers that come of arbitrary values.
    pub fn loose_ints(&self) -> Ints {
        if self.any { Ints::all() } else { self.loose.clone() }
    }

    pub fn all_ints(&self) -> Ints {
        self.ints.join(&self.loose_ints())
    }

    /// The part that is not due to arbitrary values.
    pub fn definite(&self) -> Self {
        Self { any: false, loose: Ints::default(), ..self.clone() }
    }

    /// The part that is due to arbitrary values.
    pub fn arbitrary(&self) -> Self {
        Self { any: self.any, loose: self.loose.clone(), ..Self::default() }
    }

    pub fn keeping(&self, mut keep: impl FnMut(CellId) -> bool) -> Self {
        let mut kept = self.clone();
        kept.cells.retain(|cell| keep(*cell));
        kept
    }

    pub fn join(&mut self, other: &Self) {
        self.any |= other.any;
        for (own, more) in [(&mut self.ints, &other.ints), (&mut self.loose, &other.loose)] {
            if !more.is_empty() {
                *own = own.join(more);
            }
        }
        if self.cells.is_empty() {
            self.cells.extend_from_slice(&other.cells);
        } else if !self.has_cells_of(other) {
            self.cells.extend_from_slice(&other.cells);
            self.cells.sort();
            self.cells.dedup();
        }
    }

    pub fn union<'a>(values: impl IntoIterator<Item = &'a Self>) -> Self {
        let mut union = Self::default();
        values.into_iter().for_each(|value| union.join(value));
        union
    }

    fn has_cells_of(&self, other: &Self) -> bool {
        other.cells.iter().all(|cell| self.cells.binary_search(cell).is_ok())
    }
}

/// A value that only grows, and does so finitely often.
#[derive(Clone, Debug, Default)]
pub struct Slot {
    pub value: Value,
    /// How often its integers have grown.
    growths: u8,
}

/// Enough for a recursive function to show a few constant results before they are widened.
const EXACT_GROWTHS: u8 = 5;

impl Slot {
    /// Adds `more`, and tells whether that changed anything.
    pub fn grow(&mut self, more: &Value) -> bool {
        let value = &mut self.value;
        let mut changed = more.any && !value.any || !value.has_cells_of(more);
        for (old, new) in [(&mut value.ints, &more.ints), (&mut value.loose, &more.loose)] {
            if !new.is_empty() && !old.covers(new) {
                *old = if self.growths < EXACT_GROWTHS { old.join(new) } else { old.widen(new) };
                self.growths = self.growths.saturating_add(1);
                changed = true;
            }
        }
        if changed {
            value.join(&Value { any: more.any, cells: more.cells.clone(), ..Value::default() });
        }
        changed
    }
}
