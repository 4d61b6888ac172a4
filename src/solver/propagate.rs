//! Propagation: installs constraints in their simplest form, merges cells, and runs woken constraints to rest.
//!
//! Invariant: the agenda is empty between public calls. All follow-up work goes through it, never through the
//! native stack, so chains may have any length.

use std::collections::VecDeque;

use smallvec::SmallVec;

use super::constraint::{Constraint, Side};
use super::domain::Values;
use super::store::{Apart, Slot, Tally, Undo};
use super::sum::{Linear, Sum, Test, View};
use super::{Conflict, Int, Outcome, Solver, require};

#[derive(Default)]
pub(super) struct Agenda {
    /// Cells just fixed, whose value has yet to be taken from those that must differ.
    pub fixed: Vec<u32>,
    /// Constraints to install. They may mention merged cells.
    pub pending: VecDeque<Constraint>,
    pub woken: VecDeque<u32>,
    /// Steps followed up in wide domains.
    pub steps: Tally,
}

impl Solver {
    /// Makes a change, and draws its consequences.
    pub(super) fn propagating<T>(
        &mut self,
        change: impl FnOnce(&mut Solver) -> Result<T, Conflict>,
    ) -> Result<T, Conflict> {
        self.pass += 1;
        self.effort.spend(1);
        let result = change(self).and_then(|result| self.run_agenda().map(|()| result));
        if result.is_err() {
            self.agenda.fixed.clear();
            self.agenda.pending.clear();
            self.agenda.woken.drain(..).for_each(|slot| self.slots[slot as usize].is_queued = false);
        }
        result
    }

    fn run_agenda(&mut self) -> Outcome {
        loop {
            if let Some(cell) = self.agenda.fixed.pop() {
                self.spread_value(cell)?;
            } else if let Some(constraint) = self.agenda.pending.pop_front() {
                self.effort.spend(2);
                self.install(constraint)?;
            } else if let Some(slot) = self.agenda.woken.pop_front() {
                self.slots[slot as usize].is_queued = false;
                if self.slots[slot as usize].is_live {
                    self.run(slot)?;
                }
            } else {
                return Ok(());
            }
        }
    }

    fn spread_value(&mut self, cell: u32) -> Outcome {
        let value = self.domain(cell).value().expect("the cell is fixed").clone();
        let count = self.cell(cell).apart.len();
        self.effort.spend(1 + count / 16);
        // This is the inner loop of most puzzles, and most of the values are gone already.
        let small = value.to_i64().filter(|n| n.unsigned_abs() < 1 << 62);
        let mut next = 0;
        while let Some(skipped) = self.cell(cell).apart[next..]
            .iter()
            .position(|apart| small.is_none_or(|n| self.domain(apart.other).may_contain(n + i64::from(apart.offset))))
        {
            let Apart { other, offset, .. } = self.cell(cell).apart[next + skipped];
            self.keep_apart(other, value.plus(offset.into()))?;
            next += skipped + 1;
        }
        Ok(())
    }

    fn run(&mut self, slot: u32) -> Outcome {
        match self.constraint(slot) {
            Constraint::Linear(_) => self.run_linear(slot),
            Constraint::Product(views) => self.run_product(slot, views.each_ref().map(|view| self.resolve(view))),
            Constraint::Division(views) => self.run_division(slot, views.each_ref().map(|view| self.resolve(view))),
            Constraint::Outside(sides) => match self.sides_in_question(sides) {
                Some(open) if open.len() > 1 => Ok(()),
                _ => self.restate(slot),
            },
        }
    }

    /// Replaces a constraint by its simplest form, given what is known now.
    pub(super) fn restate(&mut self, slot: u32) -> Outcome {
        self.retire(slot);
        self.agenda.pending.push_back(self.constraint(slot).clone());
        Ok(())
    }

    pub(super) fn install(&mut self, constraint: Constraint) -> Outcome {
        match constraint {
            Constraint::Linear(Linear { sum, test }) => {
                self.install_linear(Linear { sum: self.resolve_sum(&sum), test })
            }
            Constraint::Product(views) => self.install_product(views.each_ref().map(|view| self.resolve(view))),
            Constraint::Division(views) => {
                self.watch(Constraint::Division(Box::new(views.each_ref().map(|view| self.resolve(view)))))
            }
            Constraint::Outside(sides) => match self.sides_in_question(&sides).as_deref() {
                None => Ok(()),
                Some([]) => Err(Conflict),
                Some([(view, low, high)]) => self.exclude(view, low, high),
                Some(open) => self.watch(Constraint::Outside(open.to_vec())),
            },
        }
    }

    /// The views that may or may not be outside their range; `None` if one surely is.
    fn sides_in_question(&self, sides: &[Side]) -> Option<Vec<Side>> {
        let mut open = Vec::new();
        for (view, low, high) in sides {
            let view = self.resolve(view);
            self.least_from(&view, low).filter(|inside| inside <= high)?;
            if !matches!(self.view_bounds(&view), (Some(least), Some(most)) if *low <= least && most <= *high) {
                open.push((view, low.clone(), high.clone()));
            }
        }
        Some(open)
    }

    pub(super) fn resolve_sum(&self, sum: &Sum) -> Sum {
        let constant = Sum::constant(sum.constant.clone());
        sum.terms.iter().fold(constant, |total, (cell, k)| total.plus_view(k, &self.resolve(&View::of(*cell))))
    }

    /// Installs a constraint all of whose cells are open.
    pub(super) fn install_linear(&mut self, mut linear: Linear) -> Outcome {
        if let Some(truth) = linear.reduce() {
            return require(truth);
        }
        if let Some(view) = linear.sum.as_view() {
            return self.test_view(&view, linear.test);
        }
        match (linear.test, linear.sum.terms.as_slice()) {
            (Test::Zero, [x, y]) if can_solve_pair(&x.1, &y.1) => self.solve_pair(x, y, &linear),
            (Test::NonZero, [(x, a), (y, b)])
                if (a + b).is_zero()
                    && let Some(offset) =
                        (a * &linear.sum.constant).to_i64().filter(|n| n.unsigned_abs() < 1 << 31) =>
            {
                let constraint = self.slots.len() as u32;
                for (cell, other, offset) in [(*x, *y, offset as i32), (*y, *x, -offset as i32)] {
                    self.cells[cell as usize].apart.push(Apart { constraint, other, offset });
                    self.trail.push(Undo::Apart(cell));
                }
                self.add_slot(Constraint::Linear(linear), false);
                Ok(())
            }
            _ => self.watch(Constraint::Linear(linear)),
        }
    }

    fn test_view(&mut self, view: &View, test: Test) -> Outcome {
        match test {
            Test::Zero => self.equate(view, &Int::ZERO),
            Test::NonZero => self.exclude(view, &Int::ZERO, &Int::ZERO),
            Test::NotPositive => self.at_most(view, &Int::ZERO),
        }
    }

    fn add_slot(&mut self, constraint: Constraint, is_queued: bool) {
        let wakes_on = constraint.wakes_on();
        self.slots.push(Slot { constraint, wakes_on, is_live: true, is_queued, tally: Tally::default() });
    }

    /// Keeps a constraint, to run now and whenever its cells change.
    pub(super) fn watch(&mut self, constraint: Constraint) -> Outcome {
        let slot = self.slots.len() as u32;
        for cell in constraint.cells() {
            let watchers = &mut self.cells[cell as usize].watchers;
            if watchers.last() != Some(&slot) {
                watchers.push(slot);
                self.trail.push(Undo::Watcher(cell));
            }
        }
        self.add_slot(constraint, true);
        self.agenda.woken.push_back(slot);
        Ok(())
    }

    /// Solves `a * x + b * y + c == 0`, with `a` and `b` coprime, by making both cells views of one.
    fn solve_pair(&mut self, x: &(u32, Int), y: &(u32, Int), equation: &Linear) -> Outcome {
        // Merging the lighter cell keeps a chain of n merges to n log n.
        let cost = |(cell, k): &(u32, Int)| (!k.is_unit(), self.cell(*cell).members.len() + self.cell(*cell).degree());
        let ((x, a), (y, b)) = if cost(x) < cost(y) { (x, y) } else { (y, x) };
        let c = &equation.sum.constant;
        if a.is_unit() {
            return self.merge(*x, View { scale: -&(a * b), cell: *y, offset: -&(a * c) });
        }
        // `x` is confined to one residue modulo `b`. Put that in, and `y` is left with a unit coefficient.
        let residue = &(&-c * &a.inverse_modulo(b)) % b;
        let target = self.new_cell(false).mapped(&b.abs(), &residue);
        self.agenda.pending.push_back(Constraint::Linear(equation.clone()));
        self.merge(*x, target)
    }

    /// Hands all that is known of `cell` to the cell of `target`, which it equals.
    fn merge(&mut self, cell: u32, target: View) -> Outcome {
        let members = self.cell(cell).members.clone();
        self.effort.spend(2 + members.len() / 16);
        self.add_members(target.cell, &members);
        if self.cell(cell).is_derived && !self.cell(target.cell).is_derived {
            self.cells[target.cell as usize].is_derived = true;
            self.trail.push(Undo::Derived(target.cell));
        }
        for slot in self.live_constraints(cell).collect::<SmallVec<[u32; 8]>>() {
            self.restate(slot)?;
        }
        let domain = self.domain(cell);
        let (low, high, holes) = (domain.low(), domain.high(), domain.holes());
        self.replace_values(cell, Values::Merged(Box::new(target.clone())));
        low.map_or(Ok(()), |low| self.at_least(&target, &low))?;
        high.map_or(Ok(()), |high| self.at_most(&target, &high))?;
        holes.iter().try_for_each(|(first, last)| self.exclude(&target, first, last))
    }

    fn run_linear(&mut self, slot: u32) -> Outcome {
        let Constraint::Linear(Linear { sum, test }) = self.constraint(slot) else { unreachable!() };
        let test = *test;
        let mut open: SmallVec<[Extent; 8]> = SmallVec::new();
        let mut constant = sum.constant.clone();
        for (cell, scale) in &sum.terms {
            match self.domain(*cell).value() {
                Some(value) => constant = &constant + &(scale * value),
                None => open.push(self.extent(*cell, scale)),
            }
        }
        self.effort.spend(1 + sum.terms.len() / 2 + constant.bits() as usize / 64);
        match (test, open.as_slice()) {
            (_, []) => require(test.accepts(&constant)),
            (_, [only]) => self.test_view(&View { scale: only.scale.clone(), cell: only.cell, offset: constant }, test),
            (Test::NonZero, _) => Ok(()),
            // Small domains are about to be labelled, where a merge at every step would cost more than it saves.
            (Test::Zero, [x, y])
                if !(self.domain(x.cell).is_few() && self.domain(y.cell).is_few())
                    && can_solve_pair(&x.scale, &y.scale) =>
            {
                self.restate(slot)
            }
            (Test::Zero, _) => {
                if open.iter().all(|term| !term.scale.is_unit()) {
                    let factor = open.iter().fold(Int::ZERO, |gcd, term| gcd.gcd(&term.scale));
                    require((&constant % &factor).is_zero())?;
                }
                self.bound_terms(&open, &constant)?;
                open.iter_mut().for_each(Extent::negate);
                self.bound_terms(&open, &-&constant)
            }
            (Test::NotPositive, _) => {
                let most = open.iter().try_fold(constant.clone(), |total, term| Some(&total + term.most.as_ref()?));
                if most.is_some_and(|most| !most.is_positive()) {
                    self.retire(slot);
                    return Ok(());
                }
                self.bound_terms(&open, &constant)
            }
        }
    }

    #[inline]
    pub(super) fn extent(&self, cell: u32, scale: &Int) -> Extent {
        let domain = self.domain(cell);
        let (low, high) = (domain.low().map(|low| scale * &low), domain.high().map(|high| scale * &high));
        let (least, most) = if scale.is_positive() { (low, high) } else { (high, low) };
        Extent { cell, scale: scale.clone(), least, most }
    }

    /// Narrows each term so that all of them and `constant` can add up to zero or less.
    fn bound_terms(&mut self, terms: &[Extent], constant: &Int) -> Outcome {
        let slack = terms.iter().filter_map(|term| term.least.as_ref()).fold(-constant, |slack, least| &slack - least);
        let mut bottomless = terms.iter().filter(|term| term.least.is_none());
        match (bottomless.next(), bottomless.next()) {
            (Some(_), Some(_)) => Ok(()),
            (Some(term), None) => self.bound_term(&term.scale, term.cell, &slack),
            (None, _) => {
                require(!slack.is_negative())?;
                for term in terms {
                    let bound = &slack + term.least.as_ref().expect("no term is bottomless");
                    if term.most.as_ref().is_none_or(|most| *most > bound) {
                        self.bound_term(&term.scale, term.cell, &bound)?;
                    }
                }
                Ok(())
            }
        }
    }
}

/// Whether an equation with these two coefficients is sure to have them coprime once it is reduced.
fn can_solve_pair(a: &Int, b: &Int) -> bool {
    !(a.is_too_long_for_euclid() && b.is_too_long_for_euclid())
}

/// A term `scale * cell`, and its bounds.
pub(super) struct Extent {
    cell: u32,
    scale: Int,
    pub least: Option<Int>,
    pub most: Option<Int>,
}

impl Extent {
    fn negate(&mut self) {
        self.scale = -&self.scale;
        (self.least, self.most) = (self.most.as_ref().map(|most| -most), self.least.as_ref().map(|least| -least));
    }
}
