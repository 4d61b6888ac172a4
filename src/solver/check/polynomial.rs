//! Polynomials with integer coefficients, in numbered unknowns.
//!
//! Invariant: no coefficient is zero, so equal polynomials have the same terms.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use smallvec::{SmallVec, smallvec};

use crate::solver::Int;
use crate::solver::sum::Sum;

/// The unknowns that a term multiplies, in order, each as often as its power.
pub type Monomial = SmallVec<[u32; 4]>;

/// Past any of these, a polynomial is too large to be worth multiplying further.
const MOST_DEGREE: usize = 32;
const MOST_TERMS: usize = 512;
pub const MOST_BITS: u64 = 4096;

/// The terms are keyed by degree first, so the last is a leading one.
#[derive(Clone, Default)]
pub struct Polynomial(BTreeMap<(usize, Monomial), Int>);

impl Polynomial {
    pub fn of(sum: &Sum) -> Self {
        let mut polynomial = Self::default();
        polynomial.add_term(Monomial::new(), sum.constant.clone());
        sum.terms.iter().for_each(|(unknown, k)| polynomial.add_term(smallvec![*unknown], k.clone()));
        polynomial
    }

    fn add_term(&mut self, monomial: Monomial, coefficient: Int) {
        match self.0.entry((monomial.len(), monomial)) {
            _ if coefficient.is_zero() => {}
            Entry::Vacant(place) => _ = place.insert(coefficient),
            Entry::Occupied(mut place) => {
                *place.get_mut() = place.get() + &coefficient;
                if place.get().is_zero() {
                    place.remove();
                }
            }
        }
    }

    pub fn terms(&self) -> impl DoubleEndedIterator<Item = (&Monomial, &Int)> {
        self.0.iter().map(|((_, monomial), coefficient)| (monomial, coefficient))
    }

    pub fn leading(&self) -> Option<(&Monomial, &Int)> {
        self.terms().next_back()
    }

    pub fn degree(&self) -> usize {
        self.leading().map_or(0, |(monomial, _)| monomial.len())
    }

    /// The effort of one pass over it.
    pub fn weight(&self) -> usize {
        self.0.values().map(|coefficient| 1 + coefficient.bits() as usize / 256).sum()
    }

    pub fn is_too_large(&self) -> bool {
        self.degree() > MOST_DEGREE || self.0.len() > MOST_TERMS || self.0.values().any(|k| k.bits() > MOST_BITS)
    }

    /// `self + factor * other`.
    pub fn plus(mut self, factor: &Int, other: &Self) -> Self {
        other.terms().for_each(|(monomial, k)| self.add_term(monomial.clone(), factor * k));
        self
    }

    /// The factor is not zero.
    pub fn scaled(mut self, factor: &Int) -> Self {
        self.0.values_mut().for_each(|coefficient| *coefficient = &*coefficient * factor);
        self
    }

    pub fn times(&self, other: &Self) -> Self {
        let mut product = Self::default();
        for (left, j) in self.terms() {
            for (right, k) in other.terms() {
                let mut monomial: Monomial = left.iter().chain(right).copied().collect();
                monomial.sort_unstable();
                product.add_term(monomial, j * k);
            }
        }
        product
    }

    /// Divides by the factor that all its coefficients share with `other`, and gives that factor.
    pub fn cancel(&mut self, other: &Int) -> Int {
        let factor = self.0.values().fold(other.abs(), |gcd, k| if gcd.is_unit() { gcd } else { gcd.gcd(k) });
        self.0.values_mut().for_each(|coefficient| *coefficient = &*coefficient / &factor);
        factor
    }

    pub fn evaluate(&self, values: &[Int]) -> Int {
        let term = |(monomial, k): (&Monomial, &Int)| monomial.iter().fold(k.clone(), |k, &x| &k * &values[x as usize]);
        self.terms().fold(Int::ZERO, |total, each| &total + &term(each))
    }

    /// None unless it is linear.
    pub fn as_sum(&self) -> Option<Sum> {
        let mut sum = Sum::default();
        for (monomial, coefficient) in self.terms().rev() {
            match monomial[..] {
                [] => sum.constant = coefficient.clone(),
                [unknown] => sum.add_term(unknown, coefficient.clone()),
                _ => return None,
            }
        }
        Some(sum)
    }

    /// Its only unknown and the coefficients of that one's powers, from the constant up. None if it has none or several.
    pub fn in_one_unknown(&self) -> Option<(u32, Vec<Int>)> {
        let unknown = *self.leading()?.0.first()?;
        let mut coefficients = vec![Int::ZERO; self.degree() + 1];
        for (monomial, coefficient) in self.terms() {
            coefficients[monomial.len()] = monomial.iter().all(|&x| x == unknown).then(|| coefficient.clone())?;
        }
        Some((unknown, coefficients))
    }
}
