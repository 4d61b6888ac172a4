//! The solver's state and its trail.
//!
//! Invariant: a rollback undoes everything since its mark, the solution at hand included, so that nothing learnt
//! on one path can change a result on another. Only scratch stamps and the count of work outlive it.

use std::collections::VecDeque;

use smallvec::SmallVec;

use super::constraint::{Change, Constraint};
use super::domain::{Domain, Values};
use super::effort::Effort;
use super::propagate::Agenda;
use super::sum::View;
use super::{Decision, Int, IntVar, Operand, Relation};
use crate::core::Arithmetic;

pub(super) struct Variable {
    pub tag: u32,
    pub view: View,
    /// The operation that made it; `None` for one made by `new_var`.
    pub origin: Option<(Arithmetic, Operand, Operand)>,
    /// Whether its origin, followed through linear operations, adds up several variables.
    pub is_compound: bool,
}

/// What is known of the solution at hand, for all the cells of a connected component.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Standing {
    /// The samples meet every constraint.
    Solved,
    /// The domains are small, so the question is left to labelling.
    Small,
    /// Neither a solution nor a contradiction was found.
    Doubtful,
}

/// A constraint `other != this + offset`, laid out so that fixing a cell need not look it up.
#[derive(Clone, Copy)]
pub(super) struct Apart {
    pub constraint: u32,
    pub other: u32,
    pub offset: i32,
}

/// A count that is only good for one pass, so that no pass has to clear it.
#[derive(Clone, Copy, Default)]
pub(super) struct Tally {
    pass: u64,
    count: u32,
}

impl Tally {
    pub fn get(&self, pass: u64) -> u32 {
        if self.pass == pass { self.count } else { 0 }
    }

    /// Gives the count before the addition.
    pub fn add(&mut self, pass: u64, amount: u32) -> u32 {
        let count = self.get(pass);
        *self = Tally { pass, count: count.saturating_add(amount) };
        count
    }

    pub fn bump(&mut self, pass: u64) -> u32 {
        self.add(pass, 1)
    }
}

pub(super) struct Cell {
    pub domain: Domain,
    /// The variables that are views of it, directly or through merged cells.
    pub members: SmallVec<[u32; 2]>,
    /// Its constraints, but for those in `apart`. Retired ones stay listed.
    pub watchers: SmallVec<[u32; 4]>,
    pub apart: Vec<Apart>,
    /// Whether it is the result of an operation, and so is fixed once other cells are.
    pub is_derived: bool,
    /// Its value in the solution at hand.
    pub sample: Int,
    pub standing: Standing,
    pub tally: Tally,
    /// Where on the trail its values were last saved.
    saved_at: usize,
}

impl Cell {
    pub fn constraints(&self) -> impl Iterator<Item = u32> + '_ {
        self.watchers.iter().copied().chain(self.apart.iter().map(|apart| apart.constraint))
    }

    pub fn degree(&self) -> usize {
        self.watchers.len() + self.apart.len()
    }
}

pub(super) struct Slot {
    pub constraint: Constraint,
    pub wakes_on: Change,
    /// A live constraint mentions no merged cell. A retired one follows from the rest.
    pub is_live: bool,
    pub is_queued: bool,
    pub tally: Tally,
}

/// What the solver was told, as it was told; only `residual` reads it.
pub(super) enum Given {
    Posted(Relation, Operand, Operand),
    Decided(Decision),
}

pub(super) enum Undo {
    Values(u32, Values),
    GapAdded(u32, Int),
    GapRemoved(u32, Int, Int),
    Members(u32, usize),
    Watcher(u32),
    Apart(u32),
    Derived(u32),
    Retired(u32),
    Sample(u32, Int),
    Standing(u32, Standing),
}

/// The counters that a mark saves whole.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Progress {
    /// How much of the trail, and how many constraints, `check` has seen.
    pub checked_trail: u32,
    pub checked_slots: u32,
    /// The number of open cells that are not `Solved`.
    pub unsolved: u32,
    /// The number of boxes that labelling has left behind.
    pub boxes: u32,
}

#[derive(Clone, Debug, Default)]
pub struct Mark {
    trail: u32,
    variables: u32,
    cells: u32,
    slots: u32,
    givens: u32,
    progress: Progress,
}

#[derive(Default)]
pub struct Solver {
    /// The constraints in earlier slots are not woken. It is zero but while the ways of a goal are taken down.
    pub(super) first_awake: u32,
    pub(super) variables: Vec<Variable>,
    pub(super) cells: Vec<Cell>,
    pub(super) slots: Vec<Slot>,
    pub(super) givens: Vec<Given>,
    pub(super) trail: Vec<Undo>,
    /// No mark lies beyond this point of the trail, so a cell that was saved after it need not be saved again.
    pub(super) barrier: usize,
    pub(super) progress: Progress,
    pub(super) agenda: Agenda,
    /// The variables that `pop_fixed` has yet to report.
    pub(super) newly_fixed: VecDeque<u32>,
    /// The present pass, for every `Tally`.
    pub(super) pass: u64,
    pub(super) effort: Effort,
}

impl Solver {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.variables.is_empty()
    }

    /// Marks are last in, first out. One may be rolled back to many times.
    #[inline]
    pub fn mark(&mut self) -> Mark {
        if self.is_empty() {
            return Mark::default();
        }
        self.barrier = self.trail.len();
        Mark {
            trail: self.trail.len() as u32,
            variables: self.variables.len() as u32,
            cells: self.cells.len() as u32,
            slots: self.slots.len() as u32,
            givens: self.givens.len() as u32,
            progress: self.progress,
        }
    }

    #[inline]
    pub fn rollback(&mut self, mark: &Mark) {
        if !self.is_empty() {
            self.restore(mark);
            self.newly_fixed.clear();
        }
    }

    /// Runs `task`, and then leaves everything as it was.
    pub(super) fn attempt<T>(&mut self, task: impl FnOnce(&mut Solver) -> T) -> T {
        let unreported = std::mem::take(&mut self.newly_fixed);
        let mark = self.mark();
        let result = task(self);
        self.rollback(&mark);
        self.newly_fixed = unreported;
        result
    }

    fn restore(&mut self, mark: &Mark) {
        let cells = &mut self.cells;
        for undo in self.trail.drain(mark.trail as usize..).rev() {
            match undo {
                Undo::Values(cell, values) => cells[cell as usize].domain.values = values,
                Undo::GapAdded(cell, first) => drop(cells[cell as usize].domain.gaps.remove(&first)),
                Undo::GapRemoved(cell, first, last) => drop(cells[cell as usize].domain.gaps.insert(first, last)),
                Undo::Members(cell, count) => cells[cell as usize].members.truncate(count),
                Undo::Watcher(cell) => _ = cells[cell as usize].watchers.pop(),
                Undo::Apart(cell) => _ = cells[cell as usize].apart.pop(),
                Undo::Derived(cell) => cells[cell as usize].is_derived = false,
                Undo::Retired(slot) => self.slots[slot as usize].is_live = true,
                Undo::Sample(cell, sample) => cells[cell as usize].sample = sample,
                Undo::Standing(cell, standing) => cells[cell as usize].standing = standing,
            }
        }
        self.barrier = self.trail.len();
        self.variables.truncate(mark.variables as usize);
        self.cells.truncate(mark.cells as usize);
        self.slots.truncate(mark.slots as usize);
        self.givens.truncate(mark.givens as usize);
        self.progress = mark.progress;
    }

    /// A variable that may be any integer. `pop_fixed` reports it by `tag`.
    pub fn new_var(&mut self, tag: u32) -> IntVar {
        let view = self.new_cell(false);
        self.add_variable(Variable { tag, view, origin: None, is_compound: false })
    }

    /// The next variable that has come down to one value. Each is reported once.
    #[inline]
    pub fn pop_fixed(&mut self) -> Option<(u32, Int)> {
        let variable = &self.variables[self.newly_fixed.pop_front()? as usize];
        Some((variable.tag, self.resolve(&variable.view).offset))
    }

    /// The number of values in the variable's domain, saturating; `None` if it is infinite.
    #[inline]
    pub fn size(&self, var: IntVar) -> Option<u64> {
        self.domain(self.cell_of(var)).size()
    }

    pub fn bounds(&self, var: IntVar) -> (Option<Int>, Option<Int>) {
        self.view_bounds(&self.view_of(var))
    }

    /// Whether nothing but its own domain constrains the variable, and nothing depends on it.
    pub fn is_alone(&self, var: IntVar) -> bool {
        let cell = self.cell_of(var);
        // A constraint whose other cells are all fixed has already had its say in the domain.
        let binds = |slot: u32| self.open_cells(slot).any(|other| other != cell) || self.is_nonlinear(slot);
        self.cell(cell).members.len() == 1 && !self.live_constraints(cell).any(binds)
    }

    /// Adds a variable whose view is of an open cell.
    pub(super) fn add_variable(&mut self, variable: Variable) -> IntVar {
        let var = self.variables.len() as u32;
        self.add_members(variable.view.cell, &[var]);
        self.variables.push(variable);
        IntVar(var)
    }

    pub(super) fn add_members(&mut self, cell: u32, added: &[u32]) {
        let members = &mut self.cells[cell as usize].members;
        self.trail.push(Undo::Members(cell, members.len()));
        members.extend_from_slice(added);
    }

    pub(super) fn new_cell(&mut self, is_derived: bool) -> View {
        self.cells.push(Cell {
            domain: Domain::everything(),
            members: SmallVec::new(),
            watchers: SmallVec::new(),
            apart: Vec::new(),
            is_derived,
            sample: Int::ZERO,
            standing: Standing::Solved,
            tally: Tally::default(),
            saved_at: 0,
        });
        View::of(self.cells.len() as u32 - 1)
    }

    #[inline]
    pub(super) fn replace_values(&mut self, id: u32, values: Values) {
        let cell = &mut self.cells[id as usize];
        let old = std::mem::replace(&mut cell.domain.values, values);
        if !cell.domain.is_open() && cell.standing != Standing::Solved {
            self.progress.unsolved -= 1;
        }
        let is_saved = cell.saved_at >= self.barrier
            && matches!(self.trail.get(cell.saved_at), Some(Undo::Values(saved, _)) if *saved == id);
        if !is_saved {
            cell.saved_at = self.trail.len();
            self.trail.push(Undo::Values(id, old));
        }
    }

    pub(super) fn retire(&mut self, slot: u32) {
        self.slots[slot as usize].is_live = false;
        self.trail.push(Undo::Retired(slot));
    }

    #[inline]
    pub(super) fn cell(&self, cell: u32) -> &Cell {
        &self.cells[cell as usize]
    }

    #[inline]
    pub(super) fn domain(&self, cell: u32) -> &Domain {
        &self.cells[cell as usize].domain
    }

    pub(super) fn constraint(&self, slot: u32) -> &Constraint {
        &self.slots[slot as usize].constraint
    }

    pub(super) fn live_constraints(&self, cell: u32) -> impl Iterator<Item = u32> + '_ {
        self.cell(cell).constraints().filter(|&slot| self.slots[slot as usize].is_live)
    }

    pub(super) fn open_cells(&self, slot: u32) -> impl Iterator<Item = u32> + '_ {
        self.constraint(slot).cells().into_iter().filter(|&cell| self.domain(cell).is_open())
    }

    /// Of a live constraint. A product that could be made linear has been.
    pub(super) fn is_nonlinear(&self, slot: u32) -> bool {
        match self.constraint(slot) {
            Constraint::Product(_) => true,
            Constraint::Division(views) => self.resolve(&views[1]).value().is_none(),
            Constraint::Linear(_) | Constraint::Outside(_) => false,
        }
    }

    /// The cell that holds the variable's domain now.
    #[inline]
    pub(super) fn cell_of(&self, var: IntVar) -> u32 {
        let mut cell = self.variables[var.0 as usize].view.cell;
        while let Values::Merged(target) = &self.domain(cell).values {
            cell = target.cell;
        }
        cell
    }

    pub(super) fn view_of(&self, var: IntVar) -> View {
        self.resolve(&self.variables[var.0 as usize].view)
    }

    /// The same value as a constant, or as a view of an open cell.
    #[inline]
    pub(super) fn resolve(&self, view: &View) -> View {
        match view.open_cell().map(|cell| &self.domain(cell).values) {
            Some(Values::One(value)) => View::constant(view.at(value)),
            Some(Values::Merged(_)) => self.resolve_merged(view.clone()),
            _ => view.clone(),
        }
    }

    #[inline(never)]
    fn resolve_merged(&self, mut view: View) -> View {
        while let Some(cell) = view.open_cell() {
            match &self.domain(cell).values {
                Values::One(value) => return View::constant(view.at(value)),
                Values::Merged(target) => view = target.mapped(&view.scale, &view.offset),
                Values::Few { .. } | Values::Range { .. } => break,
            }
        }
        view
    }
}
