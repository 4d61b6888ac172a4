//! Sums and products, narrowed by their bounds.

use num_traits::PrimInt;
use smallvec::SmallVec;

use super::Var;
use super::domains::{Domain, Domains, count, ones};
use crate::solver::sum::Test;
use crate::solver::{Conflict, Outcome, require};

/// An equation of three variables goes by their bounds until one has no more values than this.
const MOST_TRIED: u32 = 12;

/// A test of `constant` plus each `scale * var`. No variable is there twice, and no sum can overflow.
#[derive(Clone, PartialEq, Eq)]
pub struct Linear {
    pub terms: SmallVec<[(i64, Var); 3]>,
    pub constant: i64,
    pub test: Test,
}

impl Linear {
    /// Of terms in which a variable may stand more than once.
    pub fn merged(terms: impl IntoIterator<Item = (i64, Var)>, constant: i64, test: Test) -> Self {
        let mut linear = Self { terms: Default::default(), constant, test };
        for (scale, var) in terms {
            match linear.terms.iter_mut().find(|term| term.1 == var) {
                Some(term) => term.0 += scale,
                None => linear.terms.push((scale, var)),
            }
        }
        linear.terms.retain(|term| term.0 != 0);
        linear
    }

    pub fn vars(&self) -> impl Iterator<Item = Var> {
        self.terms.iter().map(|term| term.1)
    }

    pub fn scale_of(&self, var: Var) -> Option<i64> {
        self.terms.iter().find(|term| term.1 == var).map(|term| term.0)
    }

    /// The least and the greatest value of the sum.
    #[inline(always)]
    pub fn extent(&self, domains: &Domains) -> (i64, i64) {
        self.terms.iter().fold((self.constant, self.constant), |(least, most), &(scale, var)| {
            let extent = domains.extent(scale, var);
            (least + extent.0, most + extent.1)
        })
    }

    #[inline]
    pub fn propagate(&self, domains: &mut Domains) -> Outcome {
        if self.test == Test::NonZero {
            return self.keep_from_zero(domains);
        } else if let (&[(1, var)], Test::Zero) = (&self.terms[..], self.test) {
            return domains.fix(var, -self.constant);
        }
        if self.reads_holes()
            && self.terms.iter().all(|term| domains[term.1].is_narrow())
            && (self.narrow_sum(domains)? || self.narrow_values(domains)?)
        {
            return Ok(());
        }
        let (mut least, mut most, mut widest) = (self.constant, self.constant, 0);
        for (own_least, own_most) in self.terms.iter().map(|&(scale, var)| domains.extent(scale, var)) {
            (least, most, widest) = (least + own_least, most + own_most, widest.max(own_most - own_least));
        }
        let (up, down) = (-least, if self.test == Test::Zero { most } else { i64::MAX });
        require(up >= 0 && down >= 0)?;
        for &(scale, var) in if widest > up.min(down) { &self.terms[..] } else { &[] } {
            let (own_least, own_most) = domains.extent(scale, var);
            if own_most - own_least > up {
                domains.bound_term(scale, var, own_least + up)?;
            }
            if own_most - own_least > down {
                domains.bound_term(-scale, var, down - own_most)?;
            }
        }
        Ok(())
    }

    /// Whether it is an equation of two or three variables, which can pass holes on for little.
    #[inline(always)]
    pub fn reads_holes(&self) -> bool {
        self.test == Test::Zero && matches!(self.terms.len(), 2 | 3) && self.terms.iter().all(|term| term.0.abs() == 1)
    }

    /// Keeps just the values that are part of a solution. False if they are too many to try.
    fn narrow_values(&self, domains: &mut Domains) -> Result<bool, Conflict> {
        // The values of a term, as bits from the least on.
        let values = |&(scale, var): &(i64, Var)| {
            let Domain { bits, .. } = domains[var];
            if scale > 0 { bits >> bits.trailing_zeros() } else { (bits << bits.leading_zeros()).reverse_bits() }
        };
        let mut sets = [1; 3];
        sets.iter_mut().zip(&self.terms).for_each(|(set, term)| *set = values(term));
        let fewest = (0..3).min_by_key(|&at| sets[at].count_ones()).unwrap_or(0);
        if sets[fewest].count_ones() > MOST_TRIED {
            return Ok(false);
        }
        // The three positions add up to `total`, so the last one counts down as the second counts up.
        let (second, last, total) = ((fewest + 1) % 3, (fewest + 2) % 3, -self.extent(domains).0);
        let (reversed, mut kept) = (sets[last].reverse_bits(), [0; 3]);
        for position in ones(sets[fewest]) {
            let shift = 127 - (total - position as i64);
            let shared = sets[second] & shifted_down(reversed, shift);
            kept[fewest] |= u128::from(shared != 0) << position;
            kept[second] |= shared;
            kept[last] |= shifted_down(shared, -shift);
        }
        kept[last] = kept[last].reverse_bits();
        require(kept[fewest] != 0)?;
        for ((&(scale, var), kept), _) in self.terms.iter().zip(kept).zip(sets).filter(|((_, kept), set)| kept != set) {
            let bits = domains[var].bits;
            let kept =
                if scale > 0 { kept << bits.trailing_zeros() } else { kept.reverse_bits() >> bits.leading_zeros() };
            domains.keep_bits(var, kept)?;
        }
        Ok(true)
    }

    /// `narrow_values` where one variable is the sum of the others, so that no bits need to be turned round.
    #[inline]
    fn narrow_sum(&self, domains: &mut Domains) -> Result<bool, Conflict> {
        let ((scale, whole), first, second) = match self.terms[..] {
            [a, b] if a.0 != b.0 => (a, b.1, None),
            [a, b, c] if a.0 != b.0 && b.0 == c.0 => (a, b.1, Some(c.1)),
            [a, b, c] if a.0 != b.0 => (b, a.1, Some(c.1)),
            [a, b, c] if a.0 != c.0 => (c, a.1, Some(b.1)),
            _ => return Ok(false),
        };
        let (walked, moved) = match second {
            Some(second) if domains[first].size() <= domains[second].size() => (Some(first), second),
            _ => (second, first),
        };
        let (steps, base) = walked.map_or((1, 0), |var| (domains[var].bits, domains[var].base));
        if count(steps) > MOST_TRIED {
            return Ok(false);
        }
        let offset =
            i64::from(base) + i64::from(domains[moved].base) - i64::from(domains[whole].base) - scale * self.constant;
        let sets = [steps, domains[moved].bits, domains[whole].bits];
        // Half the width is several times as quick.
        let [kept_steps, kept_moved, kept_whole] = match (sets[0] | sets[1] | sets[2]) >> 64 {
            0 => supports(sets.map(|set| set as u64), offset).map(u128::from),
            _ => supports(sets, offset),
        };
        domains.keep_bits(whole, kept_whole)?;
        domains.keep_bits(moved, kept_moved)?;
        walked.map_or(Ok(()), |var| domains.keep_bits(var, kept_steps)).map(|()| true)
    }

    fn keep_from_zero(&self, domains: &mut Domains) -> Outcome {
        let (mut known, mut open) = (self.constant, None);
        for &(scale, var) in &self.terms {
            match open {
                _ if domains[var].is_fixed() => known += scale * domains[var].low(),
                None => open = Some((scale, var)),
                Some(_) => return Ok(()),
            }
        }
        match open {
            None => require(known != 0),
            Some((1, var)) => domains.remove(var, -known),
            Some((scale, var)) if known % scale == 0 => domains.remove(var, -known / scale),
            Some(_) => Ok(()),
        }
    }
}

/// The bits of each set that are part of some `a + b + offset == c`.
#[inline(always)]
fn supports<Bits: PrimInt>([mut left, b, c]: [Bits; 3], offset: i64) -> [Bits; 3] {
    let (mut kept, width) = ([Bits::zero(); 3], i64::from(Bits::zero().count_zeros()));
    while !left.is_zero() {
        let (shift, rest) = (offset + i64::from(left.trailing_zeros()), left & (left - Bits::one()));
        let (up, down) = (shift.clamp(0, width - 1) as usize, (-shift).clamp(0, width - 1) as usize);
        let shared = if shift.abs() < width { c & (b << up >> down) } else { Bits::zero() };
        let own = if shared.is_zero() { shared } else { left ^ rest };
        (kept, left) = ([kept[0] | own, kept[1] | shared >> up << down, kept[2] | shared], rest);
    }
    kept
}

#[inline(always)]
fn shifted_down(bits: u128, by: i64) -> u128 {
    match by {
        0..128 => bits >> by,
        -127..0 => bits << -by,
        _ => 0,
    }
}

/// `x * y == z`.
pub fn multiply([x, y, z]: [Var; 3], domains: &mut Domains) -> Outcome {
    let ends = [domains[x].low(), domains[x].high()].map(|end| domains.extent(end, y));
    domains.at_least(z, ends[0].0.min(ends[1].0).max(if x == y { 0 } else { i64::MIN }))?;
    domains.at_most(z, ends[0].1.max(ends[1].1))?;
    if x == y {
        let (most, least) =
            (domains[z].high().isqrt(), (domains[z].low() - 1).checked_isqrt().map_or(0, |root| root + 1));
        domains.at_most(x, if domains[x].high() < least { -least } else { most })?;
        return domains.at_least(x, if domains[x].low() > -least { least } else { -most });
    }
    for (factor, other) in [(x, y), (y, x)] {
        let (ends, product) = ([domains[other].low(), domains[other].high()], domains[z]);
        if ends[0] > 0 || ends[1] < 0 {
            // A factor lies between the quotients of the ends.
            let (sign, ends) = (ends[0].signum(), ends.map(i64::abs));
            let (least, most) = domains.extent(sign, z);
            let quotients = |n: i64| if ends == [1, 1] { n } else { n.div_euclid(ends[0]).max(n.div_euclid(ends[1])) };
            domains.at_most(factor, quotients(most))?;
            domains.at_least(factor, -quotients(-least))?;
        } else if !product.contains(0) {
            domains.remove(other, 0)?;
        }
    }
    Ok(())
}
