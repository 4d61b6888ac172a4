//! Intervals of integers, which may lack zero.
//!
//! Invariant: each operation gives a superset of the exact result, and a chain of `widen`s is finite.

use crate::core::{Arithmetic, Order};

/// An end that is this far from zero is no end.
const FAR: i64 = 1 << 62;

/// With no end on either side, it stands for values of other kinds too.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Interval {
    low: i64,
    high: i64,
    has_zero: bool,
}

impl Interval {
    pub const ANY: Self = Self { low: -FAR, high: FAR, has_zero: true };
    pub const EMPTY: Self = Self { low: FAR, high: -FAR, has_zero: false };

    pub fn between(low: i64, high: i64) -> Self {
        Self::new(low, high, true)
    }

    fn new(low: i64, high: i64, allows_zero: bool) -> Self {
        let low = if low == 0 && !allows_zero { 1 } else { low };
        let high = if high == 0 && !allows_zero { -1 } else { high };
        if low > high {
            return Self::EMPTY;
        }
        let has_zero = allows_zero && low <= 0 && 0 <= high;
        Self { low: low.clamp(-FAR, FAR - 1), high: high.clamp(1 - FAR, FAR), has_zero }
    }

    pub fn low(self) -> Option<i64> {
        (self.low > -FAR).then_some(self.low)
    }

    pub fn high(self) -> Option<i64> {
        (self.high < FAR).then_some(self.high)
    }

    pub fn has_zero(self) -> bool {
        self.has_zero
    }

    pub fn join(self, other: Self) -> Self {
        Self::new(self.low.min(other.low), self.high.max(other.high), self.has_zero || other.has_zero)
    }

    pub fn meet(self, other: Self) -> Self {
        Self::new(self.low.max(other.low), self.high.min(other.high), self.has_zero && other.has_zero)
    }

    /// Like `join`, but an end that moves goes as far as it can without a change of sign.
    pub fn widen(self, other: Self) -> Self {
        let joined = self.join(other);
        if self == Self::EMPTY {
            return joined;
        }
        let lowered = |low: i64| if low < 0 { -FAR } else { low.min(1) };
        let low = if joined.low < self.low { lowered(joined.low) } else { self.low };
        let high = if joined.high > self.high { -lowered(-joined.high) } else { self.high };
        Self::new(low, high, joined.has_zero)
    }

    /// The members that stand in `order` to some member of `other`.
    pub fn ordered(self, order: Order, other: Self) -> Self {
        let gap = i64::from(matches!(order, Order::Less | Order::Greater));
        self.meet(match order {
            Order::Less | Order::AtMost => other.high().map_or(Self::ANY, |high| Self::between(i64::MIN, high - gap)),
            _ => other.low().map_or(Self::ANY, |low| Self::between(low + gap, i64::MAX)),
        })
    }

    /// The members that differ from some member of `other`.
    pub fn unlike(self, other: Self) -> Self {
        match other.low().filter(|&only| other.high() == Some(only)) {
            Some(only) => {
                let (low, high) = (self.low + i64::from(self.low == only), self.high - i64::from(self.high == only));
                Self::new(low, high, self.has_zero && only != 0)
            }
            None if other == Self::EMPTY => other,
            None => self,
        }
    }

    pub fn apply(self, operation: Arithmetic, other: Self) -> Self {
        match operation {
            _ if self == Self::EMPTY || other == Self::EMPTY => Self::EMPTY,
            Arithmetic::Add => Self::between(
                self.low().zip(other.low()).map_or(i64::MIN, |(a, b)| a + b),
                self.high().zip(other.high()).map_or(i64::MAX, |(a, b)| a + b),
            ),
            Arithmetic::Subtract => self.apply(Arithmetic::Add, Self { low: -other.high, high: -other.low, ..other }),
            Arithmetic::Multiply => {
                let mut corners = [self.low, self.high].map(|a| [other.low, other.high].map(|b| a.saturating_mul(b)));
                let corners = corners.as_flattened_mut();
                corners.sort_unstable();
                Self::new(corners[0], corners[3], self.has_zero || other.has_zero)
            }
            Arithmetic::Divide if other.low < 0 => {
                let most = self.high.max(-self.low);
                Self::between(-most, most)
            }
            Arithmetic::Divide | Arithmetic::Remainder => Self::between(self.low.min(0), self.high.max(0)),
        }
    }
}
