//! The set of values left to one cell.
//!
//! Invariant: a domain is never empty and its bounds are members. Its gaps are disjoint, never adjacent, and
//! count only while it is a `Range`. They are kept apart from `Values` so that saving a domain never copies them.

use std::collections::BTreeMap;

use super::Int;
use super::sum::View;

/// The widest range that is kept as a bit set.
pub(super) const FEW: u64 = 128;
/// Propagation and labelling are trusted to settle domains with no more values than this.
pub(super) const SMALL_DOMAIN: u64 = 256;

#[derive(Clone, Debug)]
pub(super) enum Values {
    One(Int),
    /// `base + i` for each set bit `i`, of which there are at least two. `base` is far from overflowing.
    Few {
        base: i64,
        bits: u128,
    },
    Range {
        low: Option<Int>,
        high: Option<Int>,
    },
    /// The cell was found to be a view of another, which now holds its domain and constraints.
    Merged(Box<View>),
}

impl Values {
    #[inline]
    pub fn from_bits(base: i64, bits: u128) -> Option<Values> {
        match bits {
            0 => None,
            _ if bits & (bits - 1) == 0 => Some(Values::One(Int::Small(base + i64::from(bits.trailing_zeros())))),
            _ => Some(Values::Few { base, bits }),
        }
    }
}

/// The bits that stand for values below `value`.
#[inline]
pub(super) fn bits_below(base: i64, value: &Int) -> u128 {
    let count = match value {
        Int::Small(n) => n.saturating_sub(base),
        Int::Big(_) if value.is_negative() => 0,
        Int::Big(_) => i64::MAX,
    };
    match count {
        ..=0 => 0,
        128.. => u128::MAX,
        _ => (1 << count) - 1,
    }
}

#[inline]
pub(super) fn bits_between(base: i64, low: &Int, high: &Int) -> u128 {
    bits_below(base, &high.plus(1)) & !bits_below(base, low)
}

#[inline]
fn lowest(base: i64, bits: u128) -> Option<Int> {
    (bits != 0).then(|| Int::Small(base + i64::from(bits.trailing_zeros())))
}

#[inline]
fn highest(base: i64, bits: u128) -> Option<Int> {
    bits.checked_ilog2().map(|bit| Int::Small(base + i64::from(bit)))
}

#[derive(Debug)]
pub(super) struct Domain {
    pub values: Values,
    /// The first and last value of each run that is missing.
    pub gaps: BTreeMap<Int, Int>,
}

impl Domain {
    pub fn everything() -> Domain {
        Domain { values: Values::Range { low: None, high: None }, gaps: BTreeMap::new() }
    }

    #[inline]
    pub fn value(&self) -> Option<&Int> {
        match &self.values {
            Values::One(value) => Some(value),
            _ => None,
        }
    }

    /// Whether the cell is neither fixed nor merged.
    #[inline]
    pub fn is_open(&self) -> bool {
        matches!(self.values, Values::Few { .. } | Values::Range { .. })
    }

    #[inline]
    pub fn is_few(&self) -> bool {
        matches!(self.values, Values::Few { .. })
    }

    pub fn is_infinite(&self) -> bool {
        matches!(&self.values, Values::Range { low, high } if low.is_none() || high.is_none())
    }

    #[inline]
    pub fn low(&self) -> Option<Int> {
        match &self.values {
            Values::One(value) => Some(value.clone()),
            Values::Few { base, bits } => lowest(*base, *bits),
            Values::Range { low, .. } => low.clone(),
            Values::Merged(_) => None,
        }
    }

    #[inline]
    pub fn high(&self) -> Option<Int> {
        match &self.values {
            Values::One(value) => Some(value.clone()),
            Values::Few { base, bits } => highest(*base, *bits),
            Values::Range { high, .. } => high.clone(),
            Values::Merged(_) => None,
        }
    }

    /// The least and the greatest member of a bit set.
    #[inline]
    pub fn span_of_few(&self) -> Option<(i64, i64)> {
        let Values::Few { base, bits } = self.values else { return None };
        Some((base + i64::from(bits.trailing_zeros()), base + i64::from(bits.checked_ilog2()?)))
    }

    fn gap_around(&self, value: &Int) -> Option<(&Int, &Int)> {
        self.gaps.range(..=value).next_back().filter(|gap| value <= gap.1)
    }

    /// The least member that is at least `value`.
    pub fn at_or_above(&self, value: &Int) -> Option<Int> {
        if let Values::Few { base, bits } = self.values {
            return lowest(base, bits & !bits_below(base, value));
        }
        match (self.low(), self.high()) {
            (Some(low), _) if *value <= low => Some(low),
            (_, Some(high)) if *value > high => None,
            _ => Some(self.gap_around(value).map_or_else(|| value.clone(), |gap| gap.1.plus(1))),
        }
    }

    /// The greatest member that is at most `value`.
    pub fn at_or_below(&self, value: &Int) -> Option<Int> {
        if let Values::Few { base, bits } = self.values {
            return highest(base, bits & bits_below(base, &value.plus(1)));
        }
        match (self.low(), self.high()) {
            (_, Some(high)) if *value >= high => Some(high),
            (Some(low), _) if *value < low => None,
            _ => Some(self.gap_around(value).map_or_else(|| value.clone(), |gap| gap.0.plus(-1))),
        }
    }

    pub fn contains(&self, value: &Int) -> bool {
        match (&self.values, value) {
            (Values::Few { .. } | Values::One(_), Int::Small(n)) => self.may_contain(*n),
            _ => self.at_or_above(value).as_ref() == Some(value),
        }
    }

    /// Whether `value` is a member, except that a `Range` always says so. A merged cell has none.
    #[inline(always)]
    pub fn may_contain(&self, value: i64) -> bool {
        match self.values {
            // `base` is far from overflowing, so a difference that wraps is still out of range.
            Values::Few { base, bits } => matches!(value.wrapping_sub(base), bit @ 0..128 if bits >> bit & 1 == 1),
            Values::One(Int::Small(only)) => only == value,
            Values::One(Int::Big(_)) | Values::Merged(_) => false,
            Values::Range { .. } => true,
        }
    }

    /// The member nearest to `value`; the greater of two.
    pub fn nearest(&self, value: &Int) -> Int {
        nearer(value, self.at_or_below(value), self.at_or_above(value))
    }

    /// The number of members, saturating; `None` if there is no end to them.
    #[inline]
    pub fn size(&self) -> Option<u64> {
        match &self.values {
            Values::One(_) => Some(1),
            Values::Few { bits, .. } => Some(u64::from(bits.count_ones())),
            Values::Range { low: Some(low), high: Some(high) } => Some(self.size_between(low, high)),
            Values::Range { .. } | Values::Merged(_) => None,
        }
    }

    #[inline(never)]
    fn size_between(&self, low: &Int, high: &Int) -> u64 {
        let span = (high - low).plus(1);
        self.gaps.range(low..high).fold(span, |n, (a, b)| (&n - &(b - a)).plus(-1)).saturating_u64()
    }

    /// The runs that are missing between the bounds.
    pub fn holes(&self) -> Vec<(Int, Int)> {
        match &self.values {
            Values::Few { base, bits } => {
                let members = || (0..128).filter(|bit| bits >> bit & 1 == 1).map(|bit| base + bit);
                let neighbours = members().zip(members().skip(1));
                neighbours.filter(|(a, b)| a + 1 < *b).map(|(a, b)| (Int::Small(a + 1), Int::Small(b - 1))).collect()
            }
            Values::Range { low, high } => (self.gaps.iter())
                .filter(|gap| low.as_ref().is_none_or(|low| low < gap.0) && high.as_ref().is_none_or(|h| gap.1 < h))
                .map(|(first, last)| (first.clone(), last.clone()))
                .collect(),
            Values::One(_) | Values::Merged(_) => Vec::new(),
        }
    }

    /// The best form for what this range has between two of its members; `None` if they are out of order.
    pub fn between(&self, low: Option<Int>, high: Option<Int>) -> Option<Values> {
        match (&low, &high) {
            (Some(first), Some(last)) if first > last => None,
            (Some(first), Some(last)) if first == last => Some(Values::One(first.clone())),
            (Some(first @ Int::Small(base)), Some(last @ Int::Small(top)))
                if top.abs_diff(*base) < FEW && first.bits() < 63 =>
            {
                let all = bits_between(*base, first, last);
                let bits = self.gaps.range(first..last).fold(all, |bits, (a, b)| bits & !bits_between(*base, a, b));
                Values::from_bits(*base, bits)
            }
            _ => Some(Values::Range { low, high }),
        }
    }
}

/// Of a value below `target` and one above it, at least one of which exists, the nearer; on a tie, the one above.
pub(super) fn nearer(target: &Int, below: Option<Int>, above: Option<Int>) -> Int {
    match (below, above) {
        (Some(below), Some(above)) if target - &below < &above - target => below,
        (below, above) => above.or(below).expect("a domain is never empty"),
    }
}
