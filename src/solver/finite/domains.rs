//! The values left to each variable, and their trail.
//!
//! Invariant: a domain is never empty, and its bounds are members. Only a narrow one can have holes.

use super::Var;
use crate::solver::{Conflict, Outcome, require};

/// A domain that starts no wider than this is narrow.
pub const NARROW: i64 = 128;

/// No value is further from zero.
pub const LARGEST: i64 = 1 << 30;

#[derive(Clone, Copy)]
pub struct Domain {
    /// `base + i` for each set bit `i`. None is set if it is wide.
    pub bits: u128,
    pub base: i32,
    low: i32,
    high: i32,
    /// The length of the trail once its variable was last saved.
    saved_at: u32,
}

impl Domain {
    pub fn between(low: i64, high: i64) -> Self {
        let bits = if high - low < NARROW { u128::MAX >> (NARROW - 1 - (high - low)) } else { 0 };
        Self { bits, base: low as i32, low: low as i32, high: high as i32, saved_at: 0 }
    }

    #[inline(always)]
    pub fn low(&self) -> i64 {
        self.low.into()
    }

    #[inline(always)]
    pub fn high(&self) -> i64 {
        self.high.into()
    }

    #[inline(always)]
    pub fn is_fixed(&self) -> bool {
        self.low == self.high
    }

    #[inline(always)]
    pub fn is_narrow(&self) -> bool {
        self.bits != 0
    }

    #[inline(always)]
    pub fn size(&self) -> u64 {
        if self.is_narrow() { count(self.bits).into() } else { (self.high() - self.low() + 1) as u64 }
    }

    #[inline(always)]
    pub fn contains(&self, value: i64) -> bool {
        (self.low()..=self.high()).contains(&value) && (!self.is_narrow() || self.bits & self.bit(value) != 0)
    }

    /// For a value within the bounds of a narrow domain.
    #[inline(always)]
    pub fn bit(&self, value: i64) -> u128 {
        1 << (value - i64::from(self.base))
    }

    /// The member nearest to `target`; of two, the greater.
    pub fn nearest(&self, target: i64) -> i64 {
        let target = target.clamp(self.low(), self.high());
        let mut around = (0..).flat_map(|distance| [target + distance, target - distance]);
        around.find(|&value| self.contains(value)).unwrap_or(target)
    }

    /// The least domain that holds both of two domains of one variable.
    #[inline(always)]
    pub fn join(&self, other: &Self) -> Self {
        let (low, high) = (self.low.min(other.low), self.high.max(other.high));
        Self { bits: self.bits | other.bits, low, high, ..*self }
    }
}

/// The indexes of the set bits.
#[inline(always)]
pub fn ones(bits: u128) -> impl Iterator<Item = usize> {
    let (mut word, mut later, mut first) = (bits as u64, (bits >> 64) as u64, 0);
    std::iter::from_fn(move || {
        if word == 0 {
            (word, first) = (std::mem::take(&mut later), 64);
        }
        let index = (word != 0).then(|| first + word.trailing_zeros() as usize)?;
        word &= word - 1;
        Some(index)
    })
}

/// Most sets have nothing in their upper half, and not every processor counts bits in one instruction.
#[inline(always)]
pub fn count(bits: u128) -> u32 {
    (bits as u64).count_ones() + if bits >> 64 == 0 { 0 } else { ((bits >> 64) as u64).count_ones() }
}

#[derive(Default)]
pub struct Domains {
    pub now: Vec<Domain>,
    /// Each change, with the domain before it. The search reads it to wake propagators.
    pub trail: Vec<(Var, Domain)>,
    /// The trail has been read or marked up to here. A variable that is saved beyond it is not saved again.
    pub barrier: usize,
}

impl std::ops::Index<Var> for Domains {
    type Output = Domain;

    #[inline(always)]
    fn index(&self, var: Var) -> &Domain {
        &self.now[var as usize]
    }
}

impl Domains {
    pub fn add(&mut self, domain: Domain) -> Var {
        self.now.push(domain);
        self.now.len() as Var - 1
    }

    /// A length of the trail, to undo to.
    #[inline(always)]
    pub fn mark(&mut self) -> usize {
        self.barrier = self.trail.len();
        self.barrier
    }

    #[inline(always)]
    pub fn undo(&mut self, length: usize) {
        self.barrier = length;
        while self.trail.len() > length
            && let Some((var, old)) = self.trail.pop()
        {
            self.now[var as usize] = old;
        }
    }

    #[inline(always)]
    fn replace(&mut self, var: Var, new: Domain) {
        let old = &mut self.now[var as usize];
        let mut saved_at = old.saved_at;
        if saved_at as usize <= self.barrier {
            self.trail.push((var, *old));
            saved_at = self.trail.len() as u32;
        }
        *old = Domain { saved_at, ..new };
    }

    /// For a narrow domain.
    #[inline(always)]
    pub fn keep_bits(&mut self, var: Var, mask: u128) -> Outcome {
        let Domain { bits: old, base, .. } = self[var];
        let bits = old & mask;
        if bits != old {
            let (low, high) = match u64::try_from(bits) {
                Ok(word) => (word.trailing_zeros(), word.checked_ilog2().ok_or(Conflict)?),
                Err(_) => (bits.trailing_zeros(), bits.ilog2()),
            };
            self.replace(var, Domain { bits, base, low: base + low as i32, high: base + high as i32, saved_at: 0 });
        }
        Ok(())
    }

    #[inline(always)]
    pub fn at_least(&mut self, var: Var, bound: i64) -> Outcome {
        let domain = self[var];
        if bound > domain.low() {
            require(bound <= domain.high())?;
            if domain.is_narrow() {
                return self.keep_bits(var, domain.bit(bound).wrapping_neg());
            }
            self.replace(var, Domain { low: bound as i32, ..domain });
        }
        Ok(())
    }

    #[inline(always)]
    pub fn at_most(&mut self, var: Var, bound: i64) -> Outcome {
        let domain = self[var];
        if bound < domain.high() {
            require(bound >= domain.low())?;
            if domain.is_narrow() {
                return self.keep_bits(var, domain.bit(bound + 1) - 1);
            }
            self.replace(var, Domain { high: bound as i32, ..domain });
        }
        Ok(())
    }

    #[inline(always)]
    pub fn fix(&mut self, var: Var, value: i64) -> Outcome {
        let domain = self[var];
        require(domain.contains(value))?;
        if !domain.is_fixed() {
            let bits = if domain.is_narrow() { domain.bit(value) } else { 0 };
            self.replace(var, Domain { bits, low: value as i32, high: value as i32, ..domain });
        }
        Ok(())
    }

    /// A wide domain keeps a value that is none of its bounds.
    #[inline(always)]
    pub fn remove(&mut self, var: Var, value: i64) -> Outcome {
        let domain = &self[var];
        match value {
            _ if value < domain.low() || value > domain.high() => Ok(()),
            _ if domain.is_narrow() => self.keep_bits(var, !domain.bit(value)),
            _ if value == domain.low() => self.at_least(var, value + 1),
            _ if value == domain.high() => self.at_most(var, value - 1),
            _ => Ok(()),
        }
    }

    /// Keeps only what another domain of this variable has.
    #[inline(always)]
    pub fn meet(&mut self, var: Var, other: &Domain) -> Outcome {
        if other.is_narrow() {
            return self.keep_bits(var, other.bits);
        }
        self.at_least(var, other.low())?;
        self.at_most(var, other.high())
    }

    /// Requires `scale * var <= bound`.
    #[inline(always)]
    pub fn bound_term(&mut self, scale: i64, var: Var, bound: i64) -> Outcome {
        match scale {
            1 => self.at_most(var, bound),
            -1 => self.at_least(var, -bound),
            0.. => self.at_most(var, bound.div_euclid(scale)),
            _ => self.at_least(var, -bound.div_euclid(-scale)),
        }
    }

    /// The least and the greatest value of `scale * var`.
    #[inline(always)]
    pub fn extent(&self, scale: i64, var: Var) -> (i64, i64) {
        let (a, b) = (scale * self[var].low(), scale * self[var].high());
        (a.min(b), a.max(b))
    }
}
