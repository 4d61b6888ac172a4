//! Rows of values that a goal can take one of: a table's results, or the items of a list.
//!
//! Invariant: rows are only added, so a choice can name one by its position.

use std::cell::{Cell, Ref, RefCell};

use smallvec::SmallVec;

use super::Answer;
use crate::engine::state::{State, Step};
use crate::engine::value::{Value, Var};

#[derive(Default)]
pub(in crate::engine) struct Rows {
    width: u32,
    len: Cell<u32>,
    /// A row that holds unknowns is in `open`. Its first cell here is an unknown whose number is its position there.
    cells: RefCell<SmallVec<[Value; 1]>>,
    open: RefCell<Vec<Answer>>,
}

impl Rows {
    pub fn new(width: u32) -> Self {
        Self { width, ..Self::default() }
    }

    /// One row for each of some known values.
    pub fn of(items: Vec<Value>) -> Self {
        Self { width: 1, len: Cell::new(items.len() as u32), cells: RefCell::new(items.into()), ..Self::default() }
    }

    pub fn width(&self) -> usize {
        self.width as usize
    }

    pub fn len(&self) -> u32 {
        self.len.get()
    }

    /// The cells of all the rows, one row after another.
    pub fn cells(&self) -> Ref<'_, [Value]> {
        Ref::map(self.cells.borrow(), |cells| &cells[..])
    }

    /// None if it holds unknowns.
    pub fn known(&self, row: u32) -> Option<Ref<'_, [Value]>> {
        let cells = Ref::map(self.cells(), |cells| &cells[row as usize * self.width()..][..self.width()]);
        cells.first().is_none_or(Value::is_ground).then_some(cells)
    }

    pub fn has_open(&self) -> bool {
        !self.open.borrow().is_empty()
    }

    /// None unless it holds unknowns.
    pub fn open(&self, row: u32) -> Option<Ref<'_, Answer>> {
        let Var(at) = self.cells().get(row as usize * self.width())?.var()?;
        Some(Ref::map(self.open.borrow(), |open| &open[at as usize]))
    }

    pub fn push_known(&self, row: &[Value]) {
        let mut cells = self.cells.borrow_mut();
        row.iter().for_each(|cell| cells.push(cell.clone()));
        self.len.set(self.len() + 1);
    }

    pub fn push_open(&self, answer: Answer) {
        let mut open = self.open.borrow_mut();
        self.push_known(&vec![Value::unknown(Var(open.len() as u32)); self.width()]);
        open.push(answer);
    }

    /// Makes each of `places` equal to its cell of a row.
    pub fn unify(&self, state: &mut State, row: u32, places: &[Value]) -> Step {
        if let Some(cells) = self.known(row) {
            return places.iter().zip(&*cells).try_for_each(|(place, cell)| state.unify(place, cell));
        }
        let answer = self.open(row).expect("a row is known or open");
        let first = answer.impose(state)?;
        places
            .iter()
            .zip(&answer.values)
            .try_for_each(|(place, value)| state.unify(place, &State::import(value, first)))
    }
}
