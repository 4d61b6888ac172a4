//! Labelling: splits what is left into two disjoint halves, so that a search can give the variables values.
//!
//! Finite domains go smallest first, and values nearest zero first. Infinite ones are bounded all at once, by a box
//! around zero whose width doubles: each box is finite, so a depth-first search of one after another is fair.
//!
//! Invariant: a split depends on the constraints and earlier decisions alone, never on the solution at hand.

use smallvec::{SmallVec, smallvec};

use super::check::RETRY_EFFORT;
use super::constraint::Constraint;
use super::domain::FEW;
use super::store::{Given, Standing};
use super::{Conflict, Int, IntVar, Solver};

/// Beside an infinite domain, one with more values than this is treated as if it were infinite too.
const VAST: u64 = 4096;

type Ranges = SmallVec<[(IntVar, Int, Int); 1]>;

/// Each variable is within its range; or, at least one is not.
#[derive(Clone, Debug, PartialEq)]
pub struct Decision {
    pub(super) ranges: Ranges,
    pub(super) is_inside: bool,
    /// Whether this is the infinite rest that a box leaves.
    pub(super) leaves_box: bool,
}

#[derive(Clone, Debug)]
pub struct Split {
    pub first: Decision,
    pub second: Decision,
    /// Whether `first` is known to leave the variables only finitely many values.
    pub finite: bool,
}

impl Split {
    /// Whether some half is known to leave endlessly many values, or may do.
    pub fn is_endless(&self) -> bool {
        self.second.leaves_box || !self.finite
    }

    pub(super) fn around(ranges: Ranges, is_box: bool) -> Split {
        let first = Decision { ranges: ranges.clone(), is_inside: true, leaves_box: false };
        Split { first, second: Decision { ranges, is_inside: false, leaves_box: is_box }, finite: true }
    }
}

impl Solver {
    /// `None` if all of `vars` are fixed.
    pub fn split(&mut self, vars: &[IntVar]) -> Option<Split> {
        self.effort.spend(1 + vars.len() / 16);
        let (mut smallest, mut any_infinite) = (None, false);
        for &var in vars {
            match self.size(var) {
                None => any_infinite = true,
                Some(size) if size > 1 && smallest.is_none_or(|(least, _)| size < least) => {
                    smallest = Some((size, var))
                }
                Some(_) => {}
            }
        }
        if !any_infinite {
            return smallest.map(|(size, var)| if size <= FEW { self.step(var) } else { self.bisect(var) });
        }
        // Fixing a bounded variable may make a product linear, and so end a search that boxes never would.
        if let Some((..=VAST, var)) = smallest
            && self.has_unbounded_product()
        {
            let split = self.bisect(var);
            let finite = self.attempt(|solver| {
                solver.decide(&split.first).is_err() || vars.iter().all(|&var| solver.size(var).is_some())
            });
            return Some(Split { finite, ..split });
        }
        let vast: Vec<IntVar> = vars.iter().copied().filter(|&var| self.size(var).is_none_or(|n| n > VAST)).collect();
        Some(Split::around(self.attempt(|solver| solver.next_box(&vast)), true))
    }

    pub fn decide(&mut self, decision: &Decision) -> Result<(), Conflict> {
        self.givens.push(Given::Decided(decision.clone()));
        self.progress.boxes += u32::from(decision.leaves_box);
        self.propagating(|solver| match (decision.ranges.as_slice(), decision.is_inside) {
            ([(var, low, high)], true) if low == high => solver.equate(&solver.view_of(*var), low),
            ([(var, low, high)], false) => solver.exclude(&solver.view_of(*var), low, high),
            (ranges, true) => ranges.iter().try_for_each(|(var, low, high)| {
                let view = solver.view_of(*var);
                solver.at_least(&view, low)?;
                solver.at_most(&view, high)
            }),
            (ranges, false) => {
                let sides = ranges.iter().map(|(var, low, high)| (solver.view_of(*var), low.clone(), high.clone()));
                solver.install(Constraint::Outside(sides.collect()))
            }
        })
    }

    /// Splits off the lower half of a domain, or its first values if they are endless. `None` if it has no least.
    pub fn split_off_lowest(&self, var: IntVar) -> Option<Split> {
        let (low, high) = self.bounds(var);
        let low = low?;
        let width = high
            .as_ref()
            .map_or_else(|| Int::power_of_two(self.progress.boxes), |high| (high - &low).div_floor(&Int::Small(2)));
        Some(Split::around(smallvec![(var, low.clone(), &low + &width)], high.is_none()))
    }

    /// Splits off the value nearest zero.
    pub(super) fn step(&self, var: IntVar) -> Split {
        let value = self.nearest_zero(&self.view_of(var));
        Split::around(smallvec![(var, value.clone(), value)], false)
    }

    /// Splits off the half of a finite domain that is nearer zero.
    fn bisect(&self, var: IntVar) -> Split {
        let (low, high) = self.bounds(var);
        self.split_toward(var, &low.into_iter().chain(high).map(|end| end.abs()).max().unwrap_or_default())
    }

    /// Splits off the values that are at most halfway from the one nearest zero to the magnitude `far`.
    pub(super) fn split_toward(&self, var: IntVar, far: &Int) -> Split {
        let near = self.nearest_zero(&self.view_of(var)).abs();
        if near == *far {
            return self.step(var);
        }
        let radius = (&near + far).div_floor(&Int::Small(2));
        Split::around(smallvec![(var, -&radius, radius)], false)
    }

    fn has_unbounded_product(&mut self) -> bool {
        self.effort.spend(self.slots.len() / 16);
        (0..self.slots.len() as u32).any(|slot| {
            self.slots[slot as usize].is_live
                && self.is_nonlinear(slot)
                && self.open_cells(slot).any(|cell| self.domain(cell).is_infinite())
        })
    }

    /// The box is stretched to hold a solution, where one is found. Searching an empty box can be a pigeonhole
    /// problem, and the nearest solution may be many doublings away.
    fn next_box(&mut self, vars: &[IntVar]) -> Ranges {
        let width = Int::power_of_two(self.progress.boxes);
        let components = self.components(&vars.iter().map(|&var| self.cell_of(var)).collect::<Vec<_>>());
        self.sample_near_zero(components.iter().flat_map(|component| &component.cells), vars);
        let is_refuted = components.iter().any(|component| self.settle(component, RETRY_EFFORT).is_err());
        // Views of one cell are bounded once, by the first of them: a far offset must not shrink the box to nothing.
        self.pass += 1;
        let mut ranges = Ranges::new();
        for &var in vars {
            let view = self.view_of(var);
            if self.cells[view.cell as usize].tally.bump(self.pass) == 0 {
                let mut radius = &self.nearest_zero(&view).abs() + &(&width * &view.scale.abs());
                if !is_refuted && self.cell(view.cell).standing == Standing::Solved {
                    radius = radius.max(self.sample_of(&view).abs());
                }
                ranges.push((var, -&radius, radius));
            }
        }
        ranges
    }

    /// Forgets the samples of `cells`, and puts each where the first of `vars` that views it is nearest zero.
    pub(super) fn sample_near_zero<'a>(&mut self, cells: impl Iterator<Item = &'a u32>, vars: &[IntVar]) {
        cells.for_each(|&cell| self.set_sample(cell, self.domain(cell).nearest(&Int::ZERO)));
        for &var in vars.iter().rev() {
            let view = self.view_of(var);
            if let Some(cell) = view.open_cell() {
                self.set_sample(cell, view.preimage(&self.nearest_zero(&view)).expect("it is a value of the view"));
            }
        }
    }
}
