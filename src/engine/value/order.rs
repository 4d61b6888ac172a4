//! One order on all values that hold no bound unknown. Where `<` has an answer, it agrees with that.

use std::cmp::Ordering;

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::{Value, View};
use crate::core::{Ctors, Family};
use crate::work::Work;

/// A longer comparison keeps a record of its cells, since shared ones could make it take exponential time.
const SHORT_COMPARISON: usize = 512;

impl Value {
    /// How the two compare. An `Err` has the order of values that `<` cannot compare. Functions and unknowns that are
    /// written alike are equal.
    #[inline]
    pub fn order(&self, other: &Self, ctors: &Ctors) -> Result<Ordering, Ordering> {
        if let Some((a, b)) = self.small_words(other) {
            return Ok(a.cmp(&b));
        } else if !self.is_cell()
            && let (Some(a), Some(b)) = (self.as_text(), other.as_text())
        {
            return Ok(a.cmp(b));
        } else if self.same_ctor(other) {
            // Most keys are tuples of integers.
            for (a, b) in self.parts().iter().zip(other.parts()) {
                match a.small_words(b) {
                    Some((a, b)) if a == b => {}
                    Some((a, b)) => return Ok(a.cmp(&b)),
                    None => return self.order_of_parts(other, ctors),
                }
            }
            return Ok(Ordering::Equal);
        }
        self.order_of_parts(other, ctors)
    }

    /// For a small integer or a string: whether it is a string, and a number that never contradicts the order of its kind.
    /// Two with the same even number are equal.
    #[inline]
    pub fn rank(&self) -> Option<(bool, u64)> {
        match self.view() {
            View::Small(n) => Some((false, (n << 1).cast_unsigned() ^ 1 << 63)),
            View::Text(text) => {
                let (mut bytes, start) = ([0; 8], &text.as_bytes()[..text.len().min(7)]);
                bytes[..start.len()].copy_from_slice(start);
                bytes[7] = (2 * text.len()).min(15) as u8;
                Some((true, u64::from_be_bytes(bytes)))
            }
            _ => None,
        }
    }

    /// Sorts by `order`.
    pub fn sort(values: &mut [Self], ctors: &Ctors) {
        Work::Copying(values.len() * (values.len() + 1).ilog2() as usize / 2).charge();
        // To look into the cells at each comparison takes most of the time, so tuples of integers get a key.
        let key = |value: &Self| {
            let [first, second, ..] = value.parts() else { return None };
            let half = |part: &Self| Some(i32::try_from(part.small()?).ok()?.cast_unsigned() ^ 1 << 31);
            value.same_ctor(&values[0]).then_some(u64::from(half(first)?) << 32 | u64::from(half(second)?))
        };
        let order = |a: &Self, b: &Self| a.order(b, ctors).unwrap_or_else(|ordering| ordering);
        if !values.iter().all(|value| key(value).is_some()) {
            return values.sort_unstable_by(order);
        }
        let mut keyed: Vec<_> = values.iter().map(|value| (key(value).unwrap_or_default(), value.clone())).collect();
        keyed.sort_unstable_by(|a, b| a.0.cmp(&b.0).then_with(|| order(&a.1, &b.1)));
        values.iter_mut().zip(keyed).for_each(|(place, (_, value))| *place = value);
    }

    #[inline(never)]
    fn order_of_parts(&self, other: &Self, ctors: &Ctors) -> Result<Ordering, Ordering> {
        let (mut pending, mut seen) = (SmallVec::<[(&Self, &Self); 8]>::new(), FxHashSet::default());
        let (mut next, mut cells) = (Some((self, other)), 0);
        let ordering = loop {
            let Some((a, b)) = next else { break Ok(Ordering::Equal) };
            if !a.is(b) {
                match a.order_of_heads(b, ctors) {
                    Ok(Ordering::Equal) => cells += 1,
                    ordering => break ordering,
                }
                if a.is_cell() && (cells < SHORT_COMPARISON || seen.insert((a.identity(), b.identity()))) {
                    a.parts().iter().zip(b.parts()).rev().for_each(|pair| pending.push(pair));
                }
            }
            next = pending.pop();
        };
        Work::Copying(cells + 2 * seen.len()).charge();
        ordering
    }

    fn order_of_heads(&self, other: &Self, ctors: &Ctors) -> Result<Ordering, Ordering> {
        let rank = |view: View<'_>| match view {
            View::Unknown(var) => (0, var.0 as usize, 0),
            View::Wildcard => (1, 0, 0),
            View::Small(_) | View::Big(_) => (2, 0, 0),
            View::Text(_) => (3, 0, 0),
            View::Data(ctor, _) => match ctors.family(ctor) {
                Family::Boolean => (4, 0, 0),
                Family::List => (5, 0, 0),
                Family::Tuple(size) => (6, size, 0),
                Family::Named => (7, 0, 0),
            },
            View::Function(function, held) => (8, function.0 as usize, held.len()),
        };
        let ordering = match (self.view(), other.view()) {
            (View::Text(a), View::Text(b)) => {
                Work::Bytes(a.len().min(b.len())).charge();
                Some(a.cmp(b))
            }
            (View::Small(a), View::Small(b)) => Some(a.cmp(&b)),
            (View::Data(a, _), View::Data(b, _)) if a == b => Some(Ordering::Equal),
            (View::Data(a, _), View::Data(b, _)) => ctors.order(a, b),
            _ => self.to_bigint().zip(other.to_bigint()).map(|(a, b)| a.cmp(&b)),
        };
        ordering.map_or_else(
            || {
                Some(rank(self.view()).cmp(&rank(other.view())))
                    .filter(|ranks| ranks.is_ne())
                    .map_or(Ok(Ordering::Equal), Err)
            },
            Ok,
        )
    }
}
