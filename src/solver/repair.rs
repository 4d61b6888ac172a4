//! Mends the solution at hand by moving one cell at a time. It may fail where a solution exists, but it is far
//! quicker than the Omega test, and nearly every new constraint on a path needs only a move or two.

use std::cmp::Reverse;
use std::collections::VecDeque;

use smallvec::SmallVec;

use super::constraint::Constraint;
use super::store::Undo;
use super::sum::{Linear, Test, View};
use super::{Int, Solver};

/// How often one repair may move one cell.
const MOVES_PER_CELL: u32 = 3;
/// Of a constraint's cells, how many are searched for a move that breaks nothing.
const CANDIDATES: usize = 4;

impl Solver {
    #[inline]
    pub(super) fn sample(&self, cell: u32) -> &Int {
        let cell = self.cell(cell);
        cell.domain.value().unwrap_or(&cell.sample)
    }

    pub(super) fn sample_of(&self, view: &View) -> Int {
        view.value().cloned().unwrap_or_else(|| view.at(self.sample(view.cell)))
    }

    pub(super) fn set_sample(&mut self, cell: u32, value: Int) {
        if self.cell(cell).sample != value {
            let old = std::mem::replace(&mut self.cells[cell as usize].sample, value);
            self.trail.push(Undo::Sample(cell, old));
        }
    }

    /// Whether the samples could be made a solution, given that only these cells and constraints may be amiss.
    pub(super) fn repair(&mut self, cells: &[u32], slots: &[u32]) -> bool {
        self.pass += 1;
        let mut suspects: VecDeque<u32> = slots.iter().copied().collect();
        for &cell in cells {
            self.move_cell(cell, self.domain(cell).nearest(self.sample(cell)), &mut suspects);
        }
        while let Some(slot) = suspects.pop_front() {
            self.effort.spend(1);
            if !self.constraint(slot).holds(|cell| self.sample(cell))
                && (self.effort.is_exhausted() || !self.mend(slot, &mut suspects))
            {
                return false;
            }
        }
        true
    }

    fn move_cell(&mut self, cell: u32, value: Int, suspects: &mut VecDeque<u32>) {
        if *self.sample(cell) != value {
            self.effort.spend(value.bits() as usize / 64);
            self.set_sample(cell, value);
            self.cells[cell as usize].tally.bump(self.pass);
            suspects.extend(self.live_constraints(cell));
        }
    }

    fn may_move(&self, cell: u32) -> bool {
        self.domain(cell).is_open() && self.cell(cell).tally.get(self.pass) < MOVES_PER_CELL
    }

    /// Gives a view this value, if its cell can take it.
    fn move_view(&mut self, view: &View, value: &Int, suspects: &mut VecDeque<u32>) -> bool {
        if self.sample_of(view) == *value {
            return true;
        }
        let movable = view.open_cell().filter(|&cell| self.may_move(cell));
        let wanted = movable.and_then(|cell| view.preimage(value).filter(|wanted| self.domain(cell).contains(wanted)));
        wanted.map(|wanted| self.move_cell(view.cell, wanted, suspects)).is_some()
    }

    /// Makes at least one move toward meeting a broken constraint. A move puts the constraint among the suspects again.
    fn mend(&mut self, slot: u32, suspects: &mut VecDeque<u32>) -> bool {
        match self.constraint(slot).clone() {
            Constraint::Linear(linear) => {
                self.best_move(&linear).map(|(cell, value)| self.move_cell(cell, value, suspects)).is_some()
            }
            Constraint::Product(views) => {
                let [x, y, z] = views.each_ref().map(|view| self.sample_of(view));
                let cofactor = |other: &Int| if other.is_zero() { None } else { z.div_exact(other) };
                // Repairs can feed a product back into its factor, so its length could double without end.
                let product = (x.bits() + y.bits() < 1 << 16).then(|| &x * &y);
                [(&views[2], product), (&views[1], cofactor(&x)), (&views[0], cofactor(&y))]
                    .into_iter()
                    .any(|(view, value)| value.is_some_and(|value| self.move_view(view, &value, suspects)))
            }
            Constraint::Division(views) => {
                let (a, b) = (self.sample_of(&views[0]), self.sample_of(&views[1]));
                !b.is_zero()
                    && self.move_view(&views[2], &(&a / &b), suspects)
                    && self.move_view(&views[3], &(&a % &b), suspects)
            }
            Constraint::Outside(sides) => sides.iter().any(|(view, low, high)| {
                [high.plus(1), low.plus(-1)].iter().any(|value| self.move_view(view, value, suspects))
            }),
        }
    }

    /// A move that meets `linear` and breaks nothing; or else one of the cell that has moved least and matters least.
    fn best_move(&mut self, linear: &Linear) -> Option<(u32, Int)> {
        let excess = linear.sum.evaluate(|cell| self.sample(cell));
        let mut terms: SmallVec<[&(u32, Int); 4]> = linear.sum.terms.iter().filter(|t| self.may_move(t.0)).collect();
        terms
            .sort_by_key(|&&(cell, _)| (self.cell(cell).tally.get(self.pass), self.cell(cell).degree(), Reverse(cell)));
        self.effort.spend(2 + terms.len());
        let mut fallback = None;
        for (rank, (cell, scale)) in terms.into_iter().enumerate() {
            if rank >= CANDIDATES && fallback.is_some() {
                break;
            }
            let (domain, now) = (self.domain(*cell), self.sample(*cell));
            let (upward, downward) = match linear.test {
                Test::Zero => {
                    let wanted = excess.div_exact(scale).map(|step| now - &step);
                    (wanted.filter(|wanted| domain.contains(wanted)), None)
                }
                Test::NonZero => (domain.at_or_above(&now.plus(1)), domain.at_or_below(&now.plus(-1))),
                Test::NotPositive if scale.is_positive() => {
                    (None, domain.at_or_below(&(now - &excess.div_ceil(scale))))
                }
                Test::NotPositive => (domain.at_or_above(&(now - &excess.div_floor(scale))), None),
            };
            for (start, step) in [(upward, 1), (downward, -1)] {
                let Some(start) = start else { continue };
                let step = (linear.test != Test::Zero).then_some(step);
                if let Some(value) = self.harmless_value(*cell, start.clone(), step) {
                    return Some((*cell, value));
                }
                fallback.get_or_insert((*cell, start));
            }
        }
        fallback
    }

    /// The first value from `start` on that meets all the cell's constraints. Only a disequality is stepped over.
    fn harmless_value(&mut self, cell: u32, start: Int, step: Option<i64>) -> Option<Int> {
        let mut value = start;
        loop {
            self.effort.spend(1 + self.cell(cell).degree() / 4);
            let value_of = |other: u32| if other == cell { &value } else { self.sample(other) };
            let broken = self.live_constraints(cell).map(|slot| self.constraint(slot)).find(|c| !c.holds(value_of));
            value = match (broken, step) {
                (None, _) => return Some(value),
                (Some(Constraint::Linear(Linear { test: Test::NonZero, .. })), Some(step)) => match step {
                    1 => self.domain(cell).at_or_above(&value.plus(1))?,
                    _ => self.domain(cell).at_or_below(&value.plus(-1))?,
                },
                _ => return None,
            };
        }
    }
}
