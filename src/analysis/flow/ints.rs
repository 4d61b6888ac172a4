//! Sets of integers: a few disjoint ranges, and a residue class that every member is in.
//!
//! Invariant: each operation gives a superset of the exact result, and a chain of `widen`s is finite.

use std::rc::Rc;

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{One, Signed, Zero};

use crate::core::{Arithmetic, Order};

const MOST_RANGES: usize = 16;
/// Sets this small are combined member by member.
const FEW: usize = 8;
/// Computed bounds are kept below this size, so that repeated squaring stays cheap.
const MOST_BITS: u64 = 512;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Bound {
    Lowest,
    At(BigInt),
    Highest,
}
use Bound::{At, Highest, Lowest};

type Range = (Bound, Bound);

impl Bound {
    fn finite(&self) -> Option<&BigInt> {
        if let At(n) = self { Some(n) } else { None }
    }

    fn sign(&self) -> i8 {
        match self {
            Lowest => -1,
            At(n) => i8::from(n.is_positive()) - i8::from(n.is_negative()),
            Highest => 1,
        }
    }

    fn infinite(sign: i8) -> Self {
        [Lowest, At(BigInt::ZERO), Highest][(sign + 1) as usize].clone()
    }

    fn shift(&self, by: i8) -> Self {
        self.finite().map_or_else(|| self.clone(), |n| At(n + by))
    }

    fn negate(&self) -> Self {
        self.finite().map_or_else(|| Self::infinite(-self.sign()), |n| At(-n))
    }

    /// For two lower or two upper bounds, so infinities never disagree.
    fn plus(&self, other: &Self) -> Self {
        match (self, other) {
            (At(a), At(b)) => At(a + b),
            (At(_), infinite) | (infinite, _) => infinite.clone(),
        }
    }

    fn times(&self, other: &Self) -> Self {
        match (self, other) {
            (At(a), At(b)) => At(a * b),
            _ => Self::infinite(self.sign() * other.sign()),
        }
    }

    fn over(&self, divisor: &Self) -> Self {
        match (self, divisor) {
            (At(a), At(b)) => At(a / b),
            (_, At(_)) => Self::infinite(self.sign() * divisor.sign()),
            _ => At(BigInt::ZERO),
        }
    }
}

/// The integers `residue + k * modulus`. A modulus of zero means `residue` alone.
#[derive(Clone, Debug)]
struct Class {
    modulus: BigInt,
    residue: BigInt,
}

impl Class {
    fn new(modulus: BigInt, residue: BigInt) -> Self {
        // Joins take greatest common divisors, which are quadratic in the length.
        if modulus.bits().max(residue.bits()) > 4 * MOST_BITS {
            return Self::all();
        }
        let residue = if modulus.is_zero() { residue } else { residue.mod_floor(&modulus) };
        Self { modulus, residue }
    }

    fn all() -> Self {
        Self { modulus: BigInt::one(), residue: BigInt::ZERO }
    }

    fn of(n: &BigInt) -> Self {
        Self::new(BigInt::ZERO, n.clone())
    }

    fn join(&self, other: &Self) -> Self {
        if self.modulus.is_one() {
            return Self::all();
        }
        Self::new(self.modulus.gcd(&other.modulus).gcd(&(&self.residue - &other.residue)), self.residue.clone())
    }

    fn covers(&self, other: &Self) -> bool {
        self.join(other).modulus == self.modulus
    }

    /// The range from its least to its greatest member of this class.
    fn tighten(&self, (low, high): Range) -> Range {
        if self.modulus.is_one() {
            return (low, high);
        } else if self.modulus.is_zero() {
            return (low.max(At(self.residue.clone())), high.min(At(self.residue.clone())));
        }
        let up = low.finite().map_or(Lowest, |n| At(n + (&self.residue - n).mod_floor(&self.modulus)));
        let down = high.finite().map_or(Highest, |n| At(n - (n - &self.residue).mod_floor(&self.modulus)));
        (up, down)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Ints(Option<Rc<(Vec<Range>, Class)>>);

impl Ints {
    fn new(ranges: impl IntoIterator<Item = Range>, class: Class) -> Self {
        let proper = |(low, high): &Range| low <= high && *low != Highest && *high != Lowest;
        let mut sorted: Vec<Range> =
            ranges.into_iter().filter(proper).map(|r| class.tighten(r)).filter(proper).collect();
        sorted.sort();
        let mut ranges: Vec<Range> = Vec::new();
        for (low, high) in sorted {
            match ranges.last_mut() {
                Some(last) if low <= last.1.shift(1) => last.1 = high.max(last.1.clone()),
                _ => ranges.push((low, high)),
            }
        }
        let constants: Option<Vec<_>> = ranges.iter().map(|(low, high)| low.finite().filter(|_| low == high)).collect();
        let class = constants.and_then(|all| all.into_iter().map(Class::of).reduce(|a, b| a.join(&b))).unwrap_or(class);
        while ranges.len() > MOST_RANGES {
            // The gap at zero is closed last: it is what rules out a division by zero.
            let gap = |&i: &usize| {
                let (left, right) = (&ranges[i - 1].1, &ranges[i].0);
                (left.sign() * right.sign() < 0, right.plus(&left.negate()))
            };
            let narrowest = (1..ranges.len()).min_by_key(gap).unwrap_or(1);
            ranges[narrowest - 1].1 = ranges.remove(narrowest).1;
        }
        Self((!ranges.is_empty()).then(|| Rc::new((ranges, class))))
    }

    pub fn all() -> Self {
        Self::new([(Lowest, Highest)], Class::all())
    }

    pub fn of(n: &BigInt) -> Self {
        Self::new([(At(n.clone()), At(n.clone()))], Class::of(n))
    }

    fn ranges(&self) -> &[Range] {
        self.0.as_ref().map_or(&[], |set| &set.0)
    }

    fn class(&self) -> Class {
        self.0.as_ref().map_or_else(Class::all, |set| set.1.clone())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    /// The least and the greatest member, where there is one.
    pub fn bounds(&self) -> (Option<&BigInt>, Option<&BigInt>) {
        let ranges = self.ranges();
        (ranges.first().and_then(|range| range.0.finite()), ranges.last().and_then(|range| range.1.finite()))
    }

    /// A modulus above one and the residue that every member has.
    pub fn stride(&self) -> Option<(BigInt, BigInt)> {
        let Class { modulus, residue } = self.class();
        (modulus > BigInt::one()).then_some((modulus, residue))
    }

    pub fn single(&self) -> Option<&BigInt> {
        let (low, high) = self.bounds();
        low.filter(|_| low == high)
    }

    pub fn contains(&self, n: &BigInt) -> bool {
        self.covers(&Self::of(n))
    }

    /// Whether some member is within these bounds.
    pub fn overlaps(&self, low: Option<BigInt>, high: Option<BigInt>) -> bool {
        !self.within(&[(low.map_or(Lowest, At), high.map_or(Highest, At))]).is_empty()
    }

    /// The members, if there are at most `limit`.
    fn members(&self, limit: usize) -> Option<Vec<BigInt>> {
        let step = self.class().modulus.max(BigInt::one());
        let mut members = Vec::new();
        for (low, high) in self.ranges() {
            let (mut next, high) = (low.finite()?.clone(), high.finite()?);
            while next <= *high && members.len() <= limit {
                members.push(next.clone());
                next += &step;
            }
        }
        (members.len() <= limit).then_some(members)
    }

    pub fn covers(&self, other: &Self) -> bool {
        let (Some(outer), Some(inner)) = (&self.0, &other.0) else { return other.is_empty() };
        let within = |(low, high): &Range| outer.0.iter().any(|range| range.0 <= *low && *high <= range.1);
        Rc::ptr_eq(outer, inner) || inner.0.iter().all(within) && outer.1.covers(&inner.1)
    }

    pub fn join(&self, other: &Self) -> Self {
        if self.covers(other) {
            self.clone()
        } else if other.covers(self) {
            other.clone()
        } else {
            Self::new(self.ranges().iter().chain(other.ranges()).cloned(), self.class().join(&other.class()))
        }
    }

    /// Like `join`, but an end that moves goes as far as it can without a change of sign.
    pub fn widen(&self, other: &Self) -> Self {
        let joined = self.join(other);
        let mut ranges = Vec::new();
        for side in [(Lowest, At((-1).into())), (At(0.into()), At(0.into())), (At(1.into()), Highest)] {
            let (old, new) = (self.within(std::slice::from_ref(&side)), joined.within(std::slice::from_ref(&side)));
            match (old.hull(), new.hull()) {
                (Some(before), Some(after)) if !old.covers(&new) => ranges.push((
                    if after.0 < before.0 { side.0 } else { after.0 },
                    if after.1 > before.1 { side.1 } else { after.1 },
                )),
                _ => ranges.extend_from_slice(new.ranges()),
            }
        }
        Self::new(ranges, joined.class())
    }

    fn hull(&self) -> Option<Range> {
        Some((self.ranges().first()?.0.clone(), self.ranges().last()?.1.clone()))
    }

    fn within(&self, limits: &[Range]) -> Self {
        let cut = |a: &Range, b: &Range| ((&a.0).max(&b.0).clone(), (&a.1).min(&b.1).clone());
        Self::new(self.ranges().iter().flat_map(|a| limits.iter().map(move |b| cut(a, b))), self.class())
    }

    pub fn meet(&self, other: &Self) -> Self {
        if other.covers(self) {
            return self.clone();
        }
        let (a, b) = (self.class(), other.class());
        let shared = Class::new(a.modulus.gcd(&b.modulus), a.residue.clone());
        if !shared.covers(&b) {
            Self::default()
        } else if a.covers(&b) {
            other.within(self.ranges())
        } else {
            self.within(other.ranges())
        }
    }

    pub fn without(&self, n: &BigInt) -> Self {
        self.within(&[(Lowest, At(n - 1)), (At(n + 1), Highest)])
    }

    /// The members that stand in `order` to some member of `other`.
    pub fn ordered(&self, order: Order, other: &Self) -> Self {
        let Some((low, high)) = other.hull() else { return Self::default() };
        self.within(&[match order {
            Order::Less => (Lowest, high.shift(-1)),
            Order::AtMost => (Lowest, high),
            Order::Greater => (low.shift(1), Highest),
            Order::AtLeast => (low, Highest),
        }])
    }

    /// The results of the operation. A divisor of zero gives none.
    pub fn apply(&self, operation: Arithmetic, other: &Self) -> Self {
        let divides = matches!(operation, Arithmetic::Divide | Arithmetic::Remainder);
        let other = &if divides { other.without(&BigInt::ZERO) } else { other.clone() };
        if self.is_empty() || other.is_empty() {
            return Self::default();
        }
        let mut ranges = Vec::new();
        if let (Some(left), Some(right)) = (self.members(FEW), other.members(FEW)) {
            for (a, b) in left.iter().flat_map(|a| right.iter().map(move |b| (a, b))) {
                let result = At(calculate(operation, a, b));
                ranges.push((result.clone(), result));
            }
        } else {
            // Two ranges on either side of zero are never merged, so each divisor's range has one sign.
            for (a, b) in self.ranges().iter().flat_map(|a| other.ranges().iter().map(move |b| (a, b))) {
                ranges.push(combine(operation, a, b));
            }
        }
        let large = |bound: &Bound| bound.finite().is_some_and(|n| n.bits() > MOST_BITS);
        let class = combine_classes(operation, &self.class(), &other.class());
        if ranges.iter().any(|range| large(&range.0) || large(&range.1)) || class.modulus.bits() > MOST_BITS {
            let loosen = |(low, high): Range| {
                (
                    if low.sign() > 0 {
                        At(1.into())
                    } else if low.sign() < 0 {
                        Lowest
                    } else {
                        low
                    },
                    high,
                )
            };
            let mirror = |(low, high): Range| (high.negate(), low.negate());
            return Self::new(ranges.into_iter().map(|range| mirror(loosen(mirror(loosen(range))))), Class::all());
        }
        Self::new(ranges, class)
    }

    /// Each member of a small set, else `Int` or ranges such as `1..9`, `0..` and `..-1`.
    pub fn describe(&self) -> Vec<String> {
        if let Some(members) = self.members(MOST_RANGES) {
            return members.iter().map(BigInt::to_string).collect();
        }
        let text = |bound: &Bound| bound.finite().map(BigInt::to_string).unwrap_or_default();
        let step = self.class().modulus;
        let mut ranges: Vec<Range> = Vec::new();
        for (low, high) in self.ranges().iter().cloned() {
            match ranges.last_mut() {
                Some(last) if low <= last.1.plus(&At(step.clone())) => last.1 = high,
                _ => ranges.push((low, high)),
            }
        }
        let describe = |(low, high): &Range| match (low, high) {
            (Lowest, Highest) => "Int".to_owned(),
            _ if low == high => text(low),
            _ => format!("{}..{}", text(low), text(high)),
        };
        ranges.iter().map(describe).collect()
    }
}

/// The operation on two integers. A divisor must not be zero.
pub fn calculate(operation: Arithmetic, a: &BigInt, b: &BigInt) -> BigInt {
    match operation {
        Arithmetic::Add => a + b,
        Arithmetic::Subtract => a - b,
        Arithmetic::Multiply => a * b,
        Arithmetic::Divide => a / b,
        Arithmetic::Remainder => a % b,
    }
}

fn combine(operation: Arithmetic, a: &Range, b: &Range) -> Range {
    let corners = |corner: fn(&Bound, &Bound) -> Bound| {
        let mut all = [corner(&a.0, &b.0), corner(&a.0, &b.1), corner(&a.1, &b.0), corner(&a.1, &b.1)];
        all.sort();
        let [low, _, _, high] = all;
        (low, high)
    };
    match operation {
        Arithmetic::Add => (a.0.plus(&b.0), a.1.plus(&b.1)),
        Arithmetic::Subtract => (a.0.plus(&b.1.negate()), a.1.plus(&b.0.negate())),
        Arithmetic::Multiply => corners(Bound::times),
        Arithmetic::Divide => corners(Bound::over),
        Arithmetic::Remainder => {
            let largest = b.0.negate().max(b.1.clone()).shift(-1);
            let zero = At(BigInt::ZERO);
            (a.0.clone().max(largest.negate()).min(zero.clone()), a.1.clone().min(largest).max(zero))
        }
    }
}

fn combine_classes(operation: Arithmetic, a: &Class, b: &Class) -> Class {
    let modulus = match operation {
        Arithmetic::Add | Arithmetic::Subtract => a.modulus.gcd(&b.modulus),
        Arithmetic::Multiply => {
            (&a.modulus * &b.modulus).gcd(&(&a.modulus * &b.residue)).gcd(&(&b.modulus * &a.residue))
        }
        Arithmetic::Divide => return Class::all(),
        // The remainder differs from the dividend by a multiple of the divisor.
        Arithmetic::Remainder => return Class::new(a.modulus.gcd(&b.modulus).gcd(&b.residue), a.residue.clone()),
    };
    Class::new(modulus, calculate(operation, &a.residue, &b.residue))
}

#[cfg(test)]
#[path = "../../../tests/internal/ints.rs"]
mod tests;
