//! Reading and narrowing the domains of cells and views. Every narrowing is trailed, and wakes those who watch.
//!
//! Invariant: no cell passed here is merged; callers resolve their views first.

use super::constraint::Change;
use super::domain::{SMALL_DOMAIN, Values, bits_below, bits_between, nearer};
use super::store::Undo;
use super::sum::View;
use super::{Conflict, Int, Outcome, Solver, require};

/// How often one propagation may follow up a step in one wide domain, and in all of them. Without a limit,
/// `0 < x < y < x` would creep upward for ever; with it, `check` is left to see the contradiction.
const STEPS_PER_CELL: u32 = 24;
const STEPS_IN_ALL: u32 = 2048;
/// A step in a cell that is not derived counts as this many. Such a cell has `check` behind it, which is exact, and
/// a long chain of `<` between them would otherwise be walked again for every link.
const INDEPENDENT_STEP: u32 = 64;

impl Solver {
    pub(super) fn view_bounds(&self, view: &View) -> (Option<Int>, Option<Int>) {
        if let Some(value) = view.value() {
            return (Some(value.clone()), Some(value.clone()));
        }
        let domain = self.domain(view.cell);
        let (low, high) = (domain.low().map(|low| view.at(&low)), domain.high().map(|high| view.at(&high)));
        if view.scale.is_positive() { (low, high) } else { (high, low) }
    }

    /// The least value of the view that is at least `bound`.
    pub(super) fn least_from(&self, view: &View, bound: &Int) -> Option<Int> {
        if let Some(value) = view.value() {
            return (value >= bound).then(|| value.clone());
        }
        let (domain, rest) = (self.domain(view.cell), bound - &view.offset);
        let member = if view.scale.is_positive() {
            domain.at_or_above(&rest.div_ceil(&view.scale))
        } else {
            domain.at_or_below(&rest.div_floor(&view.scale))
        };
        member.map(|member| view.at(&member))
    }

    /// The view's value nearest zero; the positive one of two.
    pub(super) fn nearest_zero(&self, view: &View) -> Int {
        let below = self.least_from(&view.mapped(&Int::MINUS_ONE, &Int::ZERO), &Int::ZERO).map(|value| -&value);
        nearer(&Int::ZERO, below, self.least_from(view, &Int::ZERO))
    }

    /// Requires `scale * cell <= bound`.
    #[inline]
    pub(super) fn bound_term(&mut self, scale: &Int, cell: u32, bound: &Int) -> Outcome {
        if scale.is_positive() {
            self.cut_above(cell, &bound.div_floor(scale))
        } else {
            self.cut_below(cell, &bound.div_ceil(scale))
        }
    }

    pub(super) fn at_most(&mut self, view: &View, bound: &Int) -> Outcome {
        match view.value() {
            Some(value) => require(value <= bound),
            None => self.bound_term(&view.scale, view.cell, &(bound - &view.offset)),
        }
    }

    pub(super) fn at_least(&mut self, view: &View, bound: &Int) -> Outcome {
        self.at_most(&view.mapped(&Int::MINUS_ONE, &Int::ZERO), &-bound)
    }

    pub(super) fn equate(&mut self, view: &View, value: &Int) -> Outcome {
        if let Some(known) = view.value() {
            return require(known == value);
        }
        let value = view.preimage(value).ok_or(Conflict)?;
        let domain = self.domain(view.cell);
        require(domain.contains(&value))?;
        if domain.is_open() {
            self.update(view.cell, Values::One(value), Change::Fixed);
        }
        Ok(())
    }

    /// Keeps the view out of `low..=high`.
    pub(super) fn exclude(&mut self, view: &View, low: &Int, high: &Int) -> Outcome {
        if let Some(value) = view.value() {
            return require(value < low || high < value);
        }
        let (first, last) = view.preimage_of_range(low, high);
        if first <= last { self.cut_out(view.cell, first, last) } else { Ok(()) }
    }

    fn cut_below(&mut self, cell: u32, bound: &Int) -> Outcome {
        let domain = self.domain(cell);
        match &domain.values {
            &Values::Few { base, bits } => self.keep_bits(cell, base, bits, !bits_below(base, bound)),
            _ if domain.low().is_some_and(|low| low >= *bound) => Ok(()),
            _ => {
                let values = domain.between(Some(domain.at_or_above(bound).ok_or(Conflict)?), domain.high());
                self.update(cell, values.ok_or(Conflict)?, Change::Bound);
                Ok(())
            }
        }
    }

    fn cut_above(&mut self, cell: u32, bound: &Int) -> Outcome {
        let domain = self.domain(cell);
        match &domain.values {
            &Values::Few { base, bits } => self.keep_bits(cell, base, bits, bits_below(base, &bound.plus(1))),
            _ if domain.high().is_some_and(|high| high <= *bound) => Ok(()),
            _ => {
                let values = domain.between(domain.low(), Some(domain.at_or_below(bound).ok_or(Conflict)?));
                self.update(cell, values.ok_or(Conflict)?, Change::Bound);
                Ok(())
            }
        }
    }

    /// Removes a value from a cell, which may be merged.
    #[inline]
    pub(super) fn keep_apart(&mut self, cell: u32, value: Int) -> Outcome {
        match (&self.domain(cell).values, &value) {
            (&Values::Few { base, bits }, Int::Small(n)) => match n.checked_sub(base) {
                Some(bit @ 0..128) => self.keep_bits(cell, base, bits, !(1 << bit)),
                _ => Ok(()),
            },
            (Values::One(other), _) => require(*other != value),
            // The merge has restated the constraint for the cell that took over.
            (Values::Merged(_), _) => Ok(()),
            _ => self.cut_out(cell, value.clone(), value),
        }
    }

    fn cut_out(&mut self, cell: u32, first: Int, last: Int) -> Outcome {
        let domain = self.domain(cell);
        if let Values::Few { base, bits } = domain.values {
            return self.keep_bits(cell, base, bits, !bits_between(base, &first, &last));
        }
        if domain.at_or_above(&first).is_none_or(|member| member > last) {
            return Ok(());
        }
        match (domain.at_or_below(&first.plus(-1)), domain.at_or_above(&last.plus(1))) {
            (None, _) => self.cut_below(cell, &last.plus(1)),
            (_, None) => self.cut_above(cell, &first.plus(-1)),
            (Some(before), Some(after)) => {
                let gaps = &mut self.cells[cell as usize].domain.gaps;
                let swallowed = gaps.extract_if(&before..&after, |_, _| true);
                self.trail.extend(swallowed.map(|(first, last)| Undo::GapRemoved(cell, first, last)));
                gaps.insert(before.plus(1), after.plus(-1));
                self.trail.push(Undo::GapAdded(cell, before.plus(1)));
                if self.may_step(cell) {
                    self.wake(cell, Change::Hole);
                }
                Ok(())
            }
        }
    }

    #[inline]
    fn keep_bits(&mut self, cell: u32, base: i64, bits: u128, mask: u128) -> Outcome {
        let kept = bits & mask;
        if kept != bits {
            let lost = bits ^ kept;
            // The highest bit is in the greater part, and negation singles out the lowest.
            let same_ends = lost < kept && lost & bits.wrapping_neg() == 0;
            let change = if same_ends { Change::Hole } else { Change::Bound };
            self.update(cell, Values::from_bits(base, kept).ok_or(Conflict)?, change);
        }
        Ok(())
    }

    fn update(&mut self, cell: u32, values: Values, change: Change) {
        let (change, is_news) = match (&self.domain(cell).values, &values) {
            (_, Values::One(_)) => (Change::Fixed, true),
            (Values::Range { low: old_low, high: old_high }, Values::Range { low, high }) => {
                let gains_an_end = old_low.is_some() != low.is_some() || old_high.is_some() != high.is_some();
                (change, gains_an_end || self.may_step(cell))
            }
            _ => (change, true),
        };
        self.replace_values(cell, values);
        if change == Change::Fixed {
            self.newly_fixed.extend(&self.cells[cell as usize].members);
            self.agenda.fixed.push(cell);
        }
        if is_news {
            self.wake(cell, change);
        }
    }

    fn may_step(&mut self, cell: u32) -> bool {
        let cell = &mut self.cells[cell as usize];
        if let Values::Range { low: Some(low), high: Some(high) } = &cell.domain.values
            && (high - low).saturating_u64() <= SMALL_DOMAIN
        {
            return true;
        }
        let weight = if cell.is_derived { 1 } else { INDEPENDENT_STEP };
        cell.tally.bump(self.pass) < STEPS_PER_CELL && self.agenda.steps.add(self.pass, weight) < STEPS_IN_ALL
    }

    #[inline]
    fn wake(&mut self, cell: u32, change: Change) {
        for &watcher in &self.cells[cell as usize].watchers {
            let slot = &mut self.slots[watcher as usize];
            if slot.is_live && !slot.is_queued && change >= slot.wakes_on && watcher >= self.first_awake {
                slot.is_queued = true;
                self.agenda.woken.push_back(watcher);
            }
        }
    }
}
