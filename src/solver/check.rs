//! Decides, after each step of the search, whether the constraints can still be met.
//!
//! Invariant: after a check that is not `Unsatisfiable`, the samples of every `Solved` component are a solution of
//! it. So the next check looks only at what the trail says has changed, and mostly ends with a move or two.

mod algebra;
mod expansion;
mod polynomial;
mod signs;

use super::domain::SMALL_DOMAIN;
use super::omega;
use super::store::{Standing, Undo};
use super::{Conflict, Int, Outcome, Solver, Verdict};

/// The effort for one component: the first time, after it has been left in doubt, and for each of its constraints.
pub(super) const BASE_EFFORT: u64 = 200_000;
pub(super) const RETRY_EFFORT: u64 = 20_000;
const EFFORT_PER_CONSTRAINT: u64 = 200;
/// The effort for keeping a solution of small domains at hand; in a puzzle it would be spent at every step, in vain.
const SMALL_EFFORT: u64 = 64;
/// The effort for refuting products by their linear envelopes, which seldom works if it does not work soon.
const ENVELOPE_EFFORT: u64 = 2000;
/// The effort for multiplying out the products of small domains, and how many inputs they must have to be worth it.
const SMALL_ALGEBRA_EFFORT: u64 = 10_000;
const INPUTS_FOR_ALGEBRA: usize = 3;

/// Open cells that constraints connect, in order, and those constraints.
#[derive(Default)]
pub(super) struct Component {
    pub cells: Vec<u32>,
    pub slots: Vec<u32>,
}

impl Solver {
    /// Exact for linear constraints on wide domains, within a bound on effort. `Satisfiable` means that a solution
    /// of all the constraints is known; small domains and products may leave it `Unknown`.
    #[inline]
    pub fn check(&mut self) -> Verdict {
        let is_current = self.progress.checked_trail as usize == self.trail.len()
            && self.progress.checked_slots as usize == self.slots.len();
        if !is_current && self.check_changes().is_err() {
            return Verdict::Unsatisfiable;
        }
        if self.progress.unsolved == 0 { Verdict::Satisfiable } else { Verdict::Unknown }
    }

    fn check_changes(&mut self) -> Outcome {
        let Component { mut cells, slots } = self.changes();
        if !cells.is_empty() || !slots.is_empty() {
            let moved = cells.len();
            cells.extend(slots.iter().flat_map(|&slot| self.open_cells(slot)));
            let was_solved = cells.iter().all(|&cell| self.cell(cell).standing == Standing::Solved);
            let effort = if cells.iter().all(|&cell| self.is_small(cell)) { SMALL_EFFORT } else { BASE_EFFORT };
            if !(was_solved && self.within(effort, |solver| solver.repair(&cells[..moved], &slots))) {
                for component in self.components(&cells) {
                    if component.cells.iter().all(|&cell| self.is_small(cell)) {
                        self.leave_to_labelling(&component)?;
                    } else {
                        let is_hard = component.cells.iter().any(|&c| self.cell(c).standing == Standing::Doubtful);
                        self.settle(&component, if is_hard { RETRY_EFFORT } else { BASE_EFFORT })?;
                    }
                }
            }
        }
        self.barrier = self.trail.len();
        self.progress.checked_trail = self.trail.len() as u32;
        self.progress.checked_slots = self.slots.len() as u32;
        Ok(())
    }

    fn leave_to_labelling(&mut self, component: &Component) -> Outcome {
        let cells = || component.cells.iter().map(|&cell| self.cell(cell));
        if cells().all(|cell| cell.standing != Standing::Small)
            && cells().filter(|cell| !cell.is_derived).count() >= INPUTS_FOR_ALGEBRA
            && component.slots.iter().any(|&slot| self.is_nonlinear(slot))
        {
            self.within(SMALL_ALGEBRA_EFFORT, |solver| solver.refute_by_algebra(component))?;
        }
        self.set_standing(component, Standing::Small);
        Ok(())
    }

    /// The open cells that have narrowed since the last check, and the constraints that are new or have had a cell
    /// fixed, less those that are left to labelling or that the solution at hand plainly still meets.
    fn changes(&mut self) -> Component {
        let mut changed = Component::default();
        self.pass += 1;
        for undo in &self.trail[self.progress.checked_trail as usize..] {
            let (Undo::Values(id, _) | Undo::GapAdded(id, _)) = *undo else { continue };
            let cell = &mut self.cells[id as usize];
            if cell.standing == Standing::Small || cell.tally.bump(self.pass) > 0 {
                continue;
            }
            let is_met = cell.standing == Standing::Solved && cell.domain.contains(&cell.sample);
            match (is_met, cell.domain.is_open()) {
                (true, _) => {}
                (false, true) => changed.cells.push(id),
                (false, false) => changed.slots.extend(self.live_constraints(id)),
            }
        }
        changed.slots.extend(self.progress.checked_slots..self.slots.len() as u32);
        changed.slots.retain(|&slot| {
            self.slots[slot as usize].is_live
                && self.open_cells(slot).any(|cell| self.cell(cell).standing != Standing::Small)
        });
        self.effort.spend(changed.cells.len() + changed.slots.len());
        changed
    }

    fn is_small(&self, cell: u32) -> bool {
        self.domain(cell).size().is_some_and(|size| size <= SMALL_DOMAIN || self.cell(cell).is_derived)
    }

    /// The components that hold the open cells among `seeds`.
    pub(super) fn components(&mut self, seeds: &[u32]) -> Vec<Component> {
        self.pass += 1;
        let mut components = Vec::new();
        let mut todo = Vec::new();
        for &seed in seeds {
            let mut component = Component::default();
            todo.push(seed);
            while let Some(id) = todo.pop() {
                let cell = &mut self.cells[id as usize];
                if !cell.domain.is_open() || cell.tally.bump(self.pass) > 0 {
                    continue;
                }
                component.cells.push(id);
                self.effort.spend(1 + cell.degree() / 4);
                for index in cell.constraints() {
                    let slot = &mut self.slots[index as usize];
                    if slot.is_live && slot.tally.bump(self.pass) == 0 {
                        component.slots.push(index);
                        todo.extend(slot.constraint.cells());
                    }
                }
            }
            if !component.cells.is_empty() {
                component.cells.sort_unstable();
                component.slots.sort_unstable();
                components.push(component);
            }
        }
        components
    }

    /// Looks for a solution of one component, starting from its samples, and records how that went.
    pub(super) fn settle(&mut self, component: &Component, effort: u64) -> Outcome {
        let effort = effort + EFFORT_PER_CONSTRAINT * component.slots.len() as u64;
        let is_solved = self.within(effort / 4, |solver| solver.repair(&component.cells, &component.slots))
            || self.solve_by_omega(component, effort)?;
        self.set_standing(component, if is_solved { Standing::Solved } else { Standing::Doubtful });
        Ok(())
    }

    /// Each method has an effort of its own, since a repair of products can use up any.
    fn solve_by_omega(&mut self, component: &Component, effort: u64) -> Result<bool, Conflict> {
        let mut problem = self.relax(component);
        let mut values: Vec<Int> = component.cells.iter().map(|&cell| self.cell(cell).sample.clone()).collect();
        match self.within(effort, |solver| omega::solve(&problem, &mut values, &mut solver.effort)) {
            Verdict::Unsatisfiable => return Err(Conflict),
            Verdict::Unknown => return Ok(false),
            Verdict::Satisfiable => {}
        }
        component.cells.iter().zip(&values).for_each(|(&cell, value)| self.set_sample(cell, value.clone()));
        if !component.slots.iter().any(|&slot| self.is_nonlinear(slot))
            || self.within(effort / 2, |solver| solver.repair(&[], &component.slots))
        {
            return Ok(true);
        }
        // Labelling ends by itself on finite domains; on infinite ones only this can close the search.
        if component.cells.iter().any(|&cell| self.domain(cell).is_infinite()) {
            let required = problem.required.len();
            self.add_envelopes(component, &mut problem);
            let verdict =
                self.within(ENVELOPE_EFFORT, |solver| omega::solve(&problem, &mut values, &mut solver.effort));
            super::require(verdict != Verdict::Unsatisfiable)?;
            problem.required.truncate(required);
        }
        self.within(effort / 2, |solver| solver.solve_by_algebra(component, problem))
    }

    fn set_standing(&mut self, component: &Component, standing: Standing) {
        for &cell in &component.cells {
            let old = std::mem::replace(&mut self.cells[cell as usize].standing, standing);
            if old != standing {
                self.trail.push(Undo::Standing(cell, old));
                self.progress.unsolved += u32::from(standing != Standing::Solved);
                self.progress.unsolved -= u32::from(old != Standing::Solved);
            }
        }
    }
}
