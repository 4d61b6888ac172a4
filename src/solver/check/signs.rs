//! Where a polynomial is not positive, in linear terms: exactly if it has one unknown, and roughly if it is a sum of
//! squares.

use super::polynomial::Polynomial;
use crate::solver::Int;
use crate::solver::effort::Effort;
use crate::solver::sum::{Linear, Sum};

/// All the constraints of at least one of these hold.
pub type Ways = Vec<Vec<Linear>>;

/// What follows from `polynomial <= 0`. None if nothing is found.
pub fn not_positive(polynomial: &Polynomial, effort: &mut Effort) -> Option<Ways> {
    match polynomial.in_one_unknown() {
        _ if polynomial.is_too_large() => None,
        Some((unknown, coefficients)) => ranges(unknown, &coefficients, effort),
        None if polynomial.degree() <= 2 => complete_squares(polynomial.clone(), effort),
        None => None,
    }
}

fn at_most(sum: &Sum, bound: &Int) -> Linear {
    Linear::not_positive(sum.clone().plus(&-bound))
}

fn at_least(sum: &Sum, bound: &Int) -> Linear {
    Linear::not_positive(sum.times(&Int::MINUS_ONE).plus(bound))
}

fn ranges(unknown: u32, coefficients: &[Int], effort: &mut Effort) -> Option<Ways> {
    let (leading, lower) = coefficients.split_last()?;
    // Cauchy's bound: every root is nearer zero than this.
    let far = lower.iter().map(Int::abs).max()?.div_ceil(&leading.abs()).plus(2);
    let (unknown, mut ways) = (Sum::of(unknown), Ways::new());
    let mut open = (!is_positive_at(coefficients, &-&far)).then(Vec::new);
    for crossing in crossings(coefficients, &far, effort)? {
        match open.take() {
            Some(start) => ways.push([start, vec![at_most(&unknown, &crossing.plus(-1))]].concat()),
            None => open = Some(vec![at_least(&unknown, &crossing)]),
        }
    }
    ways.extend(open);
    Some(ways)
}

fn is_positive_at(coefficients: &[Int], x: &Int) -> bool {
    coefficients.iter().rev().fold(Int::ZERO, |total, k| &(&total * x) + k).is_positive()
}

/// In order, each `x` in `1 - far..=far` such that the polynomial is positive at just one of `x - 1` and `x`.
fn crossings(coefficients: &[Int], far: &Int, effort: &mut Effort) -> Option<Vec<Int>> {
    let mut found = Vec::new();
    if coefficients.len() <= 1 {
        return Some(found);
    }
    // Between the crossings of its difference it is monotone, and so crosses at most once.
    let mut start = -far;
    for end in crossings(&difference(coefficients), far, effort)?.into_iter().chain([far.clone()]) {
        let (mut low, mut high) = (std::mem::replace(&mut start, end.clone()), end);
        let ends_positive = is_positive_at(coefficients, &high);
        if is_positive_at(coefficients, &low) == ends_positive {
            continue;
        }
        while low.plus(1) < high {
            let middle = (&low + &high).div_floor(&Int::Small(2));
            effort.spend(1 + coefficients.len() * (1 + coefficients.len() * middle.bits() as usize / 256) / 4);
            if effort.is_exhausted() {
                return None;
            }
            if is_positive_at(coefficients, &middle) == ends_positive { high = middle } else { low = middle }
        }
        found.push(high);
    }
    Some(found)
}

/// `p(x + 1) - p(x)`.
fn difference(coefficients: &[Int]) -> Vec<Int> {
    let (mut shifted, degree) = (coefficients.to_vec(), coefficients.len() - 1);
    for lowest in 0..degree {
        for power in (lowest..degree).rev() {
            shifted[power] = &shifted[power] + &shifted[power + 1];
        }
    }
    shifted.iter().zip(&coefficients[..degree]).map(|(after, before)| after - before).collect()
}

/// Writes a positive multiple of a quadratic as weighted squares and a linear rest, which must make up for them.
fn complete_squares(mut rest: Polynomial, effort: &mut Effort) -> Option<Ways> {
    let square_in = |rest: &Polynomial| {
        rest.terms()
            .find_map(|(monomial, a)| matches!(monomial[..], [x, y] if x == y).then(|| (monomial[0], a.clone())))
    };
    let mut squares: Vec<(Int, Sum)> = Vec::new();
    while let Some((x, a)) = square_in(&rest) {
        if a.is_negative() || rest.is_too_large() || effort.is_exhausted() {
            return None;
        }
        // 4a (a x² + b x + c) is (2a x + b)² + 4a c - b².
        let mut root = Sum::default();
        for (monomial, k) in rest.terms() {
            match monomial[..] {
                [y] if y == x => root.constant = k.clone(),
                [y, z] if y == x && z == x => root.add_term(x, k + k),
                [y, z] if y == x || z == x => root.add_term(if y == x { z } else { y }, k.clone()),
                _ => {}
            }
        }
        let (factor, expanded) = (&a * &Int::Small(4), Polynomial::of(&root));
        effort.spend(rest.weight() + expanded.weight().pow(2));
        rest = rest.scaled(&factor).plus(&Int::MINUS_ONE, &expanded.times(&expanded));
        squares.iter_mut().for_each(|(weight, _)| *weight = &*weight * &factor);
        squares.push((Int::ONE, root));
    }
    let rest = rest.as_sum()?;
    let mut required = vec![Linear::not_positive(rest.clone())];
    if rest.terms.is_empty() && !rest.constant.is_positive() {
        for (weight, root) in &squares {
            let radius = (&-&rest.constant / weight).sqrt_floor();
            required.extend([at_least(root, &-&radius), at_most(root, &radius)]);
        }
    }
    Some(vec![required])
}
