//! Integers of any size, with no allocation for those that fit a word.
//!
//! Invariant: `Big` never holds a value that fits `Small`, so derived equality and hashing are right.

use std::cmp::Ordering;
use std::fmt;
use std::ops::{Add, Div, Mul, Neg, Rem, Sub};

use num_bigint::{BigInt, Sign};
use num_integer::Integer;
use num_traits::ToPrimitive;

use crate::work::Work;

/// Euclid's algorithm takes quadratic time and cannot be interrupted, so it is not run on two numbers longer than this.
const MOST_EUCLID_BITS: u64 = 1 << 15;

#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) enum Int {
    Small(i64),
    Big(Box<BigInt>),
}

impl Int {
    pub const ZERO: Int = Int::Small(0);
    pub const ONE: Int = Int::Small(1);
    pub const MINUS_ONE: Int = Int::Small(-1);

    pub fn to_bigint(&self) -> BigInt {
        match self {
            Int::Small(n) => BigInt::from(*n),
            Int::Big(n) => (**n).clone(),
        }
    }

    #[inline]
    pub fn to_i64(&self) -> Option<i64> {
        match self {
            Int::Small(n) => Some(*n),
            Int::Big(_) => None,
        }
    }

    /// A count that is not negative, or `u64::MAX` if it is larger than that.
    pub(super) fn saturating_u64(&self) -> u64 {
        match self {
            Int::Small(n) => n.unsigned_abs(),
            Int::Big(n) => n.to_u64().unwrap_or(u64::MAX),
        }
    }

    #[inline]
    pub fn is_zero(&self) -> bool {
        matches!(self, Int::Small(0))
    }

    /// Whether this is 1 or -1.
    #[inline]
    pub(super) fn is_unit(&self) -> bool {
        matches!(self, Int::Small(1 | -1))
    }

    #[inline]
    pub fn is_negative(&self) -> bool {
        match self {
            Int::Small(n) => *n < 0,
            Int::Big(n) => n.sign() == Sign::Minus,
        }
    }

    #[inline]
    pub fn is_positive(&self) -> bool {
        !self.is_negative() && !self.is_zero()
    }

    pub fn abs(&self) -> Int {
        if self.is_negative() { -self } else { self.clone() }
    }

    #[inline]
    pub(super) fn plus(&self, n: i64) -> Int {
        match self {
            Int::Small(small) if let Some(sum) = small.checked_add(n) => Int::Small(sum),
            _ => self.wide_plus(n),
        }
    }

    #[cold]
    fn wide_plus(&self, n: i64) -> Int {
        self + &Int::Small(n)
    }

    /// The length of the magnitude in binary.
    pub(super) fn bits(&self) -> u64 {
        match self {
            Int::Small(n) => u64::from(64 - n.unsigned_abs().leading_zeros()),
            Int::Big(n) => n.bits(),
        }
    }

    pub(super) fn power_of_two(exponent: u32) -> Int {
        Int::from(BigInt::from(1) << exponent)
    }

    #[inline]
    pub(super) fn div_floor(&self, divisor: &Int) -> Int {
        match (self, divisor) {
            (_, Int::Small(1)) => self.clone(),
            (_, Int::Small(-1)) => -self,
            (Int::Small(a), Int::Small(b)) => Int::Small(Integer::div_floor(a, b)),
            _ => self.long(divisor, |a, b| a.div_floor(b)),
        }
    }

    #[inline]
    pub(super) fn div_ceil(&self, divisor: &Int) -> Int {
        -&(-self).div_floor(divisor)
    }

    /// The quotient, if the division leaves nothing over.
    #[inline]
    pub(super) fn div_exact(&self, divisor: &Int) -> Option<Int> {
        (divisor.is_unit() || (self % divisor).is_zero()).then(|| self.div_floor(divisor))
    }

    pub(super) fn is_too_long_for_euclid(&self) -> bool {
        self.bits() > MOST_EUCLID_BITS
    }

    /// The greatest common divisor. If both are too long for Euclid's algorithm, it may be 1 instead.
    pub(super) fn gcd(&self, other: &Int) -> Int {
        match (self, other) {
            (Int::Small(a), Int::Small(b)) if *a != i64::MIN && *b != i64::MIN => Int::Small(a.gcd(b)),
            // The library's binary method is quadratic in the longer number; one division shortens it first.
            (long, short) | (short, long) if !short.is_zero() && long.bits() > short.bits() + 64 => {
                short.gcd(&(long % short))
            }
            (a, b) if a.is_too_long_for_euclid() && b.is_too_long_for_euclid() => {
                if a.abs() == b.abs() {
                    a.abs()
                } else {
                    Int::ONE
                }
            }
            _ => self.by_euclid(other, |a, b| a.gcd(b)),
        }
    }

    /// An `x` for which `self * x` is 1 modulo `modulus`. The two must be coprime.
    pub(super) fn inverse_modulo(&self, modulus: &Int) -> Int {
        self.by_euclid(modulus, |a, m| a.extended_gcd(m).x)
    }

    fn by_euclid(&self, other: &Int, op: fn(&BigInt, &BigInt) -> BigInt) -> Int {
        let bits = self.bits().min(other.bits()) as usize;
        Work::Bytes(bits * (bits / 8 + 64)).charge();
        self.long(other, op)
    }

    /// The square root of a number that is not negative, rounded down.
    pub(super) fn sqrt_floor(&self) -> Int {
        match self {
            Int::Small(n) => Int::Small(n.isqrt()),
            Int::Big(_) => self.long(self, |n, _| long_sqrt(n)),
        }
    }

    pub(super) fn sqrt_ceil(&self) -> Int {
        if self.is_zero() { Int::ZERO } else { self.plus(-1).sqrt_floor().plus(1) }
    }

    /// `widened`, for a product or a quotient.
    #[cold]
    #[inline(never)]
    fn long(&self, other: &Int, op: fn(&BigInt, &BigInt) -> BigInt) -> Int {
        Work::Multiplying(self.bits(), other.bits()).charge();
        self.widened(other, op)
    }

    #[cold]
    #[inline(never)]
    fn widened(&self, other: &Int, op: fn(&BigInt, &BigInt) -> BigInt) -> Int {
        Work::Bytes(((self.bits() + other.bits()) / 8) as usize).charge();
        Int::from(match (self, other) {
            (Int::Big(a), Int::Big(b)) => op(a, b),
            (Int::Big(a), b) => op(a, &b.to_bigint()),
            (a, Int::Big(b)) => op(&a.to_bigint(), b),
            (a, b) => op(&a.to_bigint(), &b.to_bigint()),
        })
    }
}

/// The library's root takes some twenty divisions at full length. This doubles the precision with each.
fn long_sqrt(n: &BigInt) -> BigInt {
    if n.bits() <= 1024 {
        return n.sqrt();
    }
    let shift = n.bits() / 4 - 1;
    let estimate = long_sqrt(&(n >> (2 * shift))) << shift;
    // Over half of its bits are right, so one step of Newton's method ends on the root or one above it.
    let root: BigInt = (n / &estimate + estimate) >> 1;
    if &root * &root > *n { root - 1 } else { root }
}

macro_rules! operator {
    ($Trait:ident, $method:ident, $checked:ident, $widened:ident) => {
        impl $Trait for &Int {
            type Output = Int;

            #[inline(always)]
            fn $method(self, other: &Int) -> Int {
                if let (Int::Small(a), Int::Small(b)) = (self, other)
                    && let Some(result) = a.$checked(*b)
                {
                    return Int::Small(result);
                }
                self.$widened(other, |a, b| $Trait::$method(a, b))
            }
        }
    };
}

operator!(Add, add, checked_add, widened);
operator!(Sub, sub, checked_sub, widened);
operator!(Mul, mul, checked_mul, long);
// These two truncate toward zero, as the language does. The divisor must not be zero.
operator!(Div, div, checked_div, long);
operator!(Rem, rem, checked_rem, long);

impl Neg for &Int {
    type Output = Int;

    #[inline]
    fn neg(self) -> Int {
        &Int::ZERO - self
    }
}

impl Ord for Int {
    #[inline]
    fn cmp(&self, other: &Int) -> Ordering {
        match (self, other) {
            (Int::Small(a), Int::Small(b)) => a.cmp(b),
            (Int::Big(a), Int::Big(b)) => a.cmp(b),
            (Int::Big(a), Int::Small(_)) => a.sign().cmp(&Sign::NoSign),
            (Int::Small(_), Int::Big(b)) => Sign::NoSign.cmp(&b.sign()),
        }
    }
}

impl PartialOrd for Int {
    #[inline]
    fn partial_cmp(&self, other: &Int) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// Not derived, so that the allocation stays out of line.
impl Clone for Int {
    #[inline(always)]
    fn clone(&self) -> Int {
        match self {
            Int::Small(n) => Int::Small(*n),
            Int::Big(_) => self.widened(self, |n, _| n.clone()),
        }
    }
}

impl Default for Int {
    fn default() -> Int {
        Int::ZERO
    }
}

impl From<i64> for Int {
    fn from(n: i64) -> Int {
        Int::Small(n)
    }
}

impl From<BigInt> for Int {
    fn from(n: BigInt) -> Int {
        n.to_i64().map_or_else(|| Int::Big(Box::new(n)), Int::Small)
    }
}

impl fmt::Display for Int {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Int::Small(n) => n.fmt(f),
            Int::Big(n) => n.fmt(f),
        }
    }
}
