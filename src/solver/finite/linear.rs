//! Sums and products, narrowed by their bounds.

use smallvec::SmallVec;

use super::Var;
use super::domains::{Domain, Domains, ones};
use crate::solver::sum::Test;
use crate::solver::{Conflict, Outcome, require};

/// An equation of three variables goes by their bounds until one has no more values than this.
const MOST_TRIED: u32 = 12;

/// A test of `constant` plus each `scale * var`. No variable is there twice, and no sum can overflow.
#[derive(Clone)]
pub struct Linear {
    pub terms: SmallVec<[(i64, Var); 3]>,
    pub constant: i64,
    pub test: Test,
}

impl Linear {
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
        if self.reads_holes() && self.terms.iter().all(|term| domains[term.1].is_narrow()) && self.narrow_values(domains)? {
            return Ok(());
        }
        let (least, most) = self.extent(domains);
        let (up, down) = (-least, if self.test == Test::Zero { most } else { i64::MAX });
        require(up >= 0 && down >= 0)?;
        for &(scale, var) in &self.terms {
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
            let kept = if scale > 0 { kept << bits.trailing_zeros() } else { kept.reverse_bits() >> bits.leading_zeros() };
            domains.keep_bits(var, kept)?;
        }
        Ok(true)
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

#[inline(always)]
fn shifted_down(bits: u128, by: i64) -> u128 {
    match by {
        0..128 => bits >> by,
        -127..0 => bits << -by,
        _ => 0,
    }
}

/// `x * y == z`, where none of them is negative.
pub fn multiply([x, y, z]: [Var; 3], domains: &mut Domains) -> Outcome {
    domains.at_least(z, domains[x].low() * domains[y].low())?;
    domains.at_most(z, domains[x].high() * domains[y].high())?;
    if x == y {
        domains.at_most(x, domains[z].high().isqrt())?;
        return domains.at_least(x, if domains[z].low() == 0 { 0 } else { (domains[z].low() - 1).isqrt() + 1 });
    }
    for (factor, other) in [(x, y), (y, x)] {
        if domains[other].low() > 0 {
            domains.bound_term(domains[other].low(), factor, domains[z].high())?;
        }
        if domains[other].high() > 0 {
            domains.bound_term(-domains[other].high(), factor, -domains[z].low())?;
        }
    }
    Ok(())
}
