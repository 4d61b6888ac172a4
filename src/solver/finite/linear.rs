//! Sums and products, narrowed by their bounds.

use smallvec::SmallVec;

use super::Var;
use super::domains::Domains;
use crate::solver::sum::Test;
use crate::solver::{Outcome, require};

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
