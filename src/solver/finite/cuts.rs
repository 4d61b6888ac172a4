//! Bounds a key that is a sum by the other sums over its terms. Each alone lets a knapsack hope for all that still fits
//! by itself; a weighted sum of the two (a Lagrangian cut) knows what each item costs in room.
//!
//! Invariant: a cut follows from the two tests that it is made of.

use super::domains::{Domains, LARGEST};
use super::linear::Linear;
use super::search::Term;
use crate::solver::sum::Test;

/// A sum must share this many variables with the key's, and only so many cuts are kept.
const FEWEST_SHARED: usize = 4;
const MOST_CUTS: usize = 8;

/// The cuts that do most for the least value of the key.
pub fn cuts(linears: &[Linear], key: Term, domains: &Domains) -> Vec<Linear> {
    let sums = linears.iter().filter(|linear| linear.test == Test::Zero && linear.scale_of(key.var).is_some());
    let Some(sum) = sums.max_by_key(|sum| sum.terms.len()) else { return Vec::new() };
    // With this sign it says that the key is at least its sum.
    let sign = -sum.scale_of(key.var).unwrap_or(1).signum() * key.scale.signum();
    let least_key = |cut: &Linear| {
        let own = cut.scale_of(key.var).unwrap_or(1);
        (cut.extent(domains).0 - domains.extent(own, key.var).0) as f64 / own.abs() as f64
    };
    let Some(plain) = weighted([(sign, sum)]).map(|alone| least_key(&alone)) else { return Vec::new() };
    let mut found = Vec::new();
    for other in linears.iter().filter(|other| other.test != Test::NonZero && other.terms.len() >= FEWEST_SHARED) {
        let shared =
            Vec::from_iter(other.terms.iter().filter_map(|&(scale, var)| Some((scale, sign * sum.scale_of(var)?))));
        if shared.len() < FEWEST_SHARED || other.scale_of(key.var).is_some() {
            continue;
        }
        // The best weight is one at which a term cancels.
        let weights = shared.iter().map(|&(scale, own)| (scale.abs(), -own * scale.signum()));
        let allowed = weights.filter(|&(_, weight)| weight > 0 || other.test == Test::Zero);
        let cuts = allowed.filter_map(|(own, weight)| weighted([(own * sign, sum), (weight, other)]));
        found.extend(
            cuts.map(|cut| (least_key(&cut), cut)).max_by(|a, b| a.0.total_cmp(&b.0)).filter(|best| best.0 > plain),
        );
    }
    found.sort_by(|a, b| b.0.total_cmp(&a.0));
    found.into_iter().take(MOST_CUTS).map(|(_, cut)| cut).collect()
}

/// That the weighted sum of some tests is not positive. None if it could overflow.
fn weighted<const N: usize>(parts: [(i64, &Linear); N]) -> Option<Linear> {
    let constant =
        parts.iter().try_fold(0_i64, |sum, (weight, part)| sum.checked_add(weight.checked_mul(part.constant)?))?;
    let terms =
        parts.into_iter().flat_map(|(weight, part)| part.terms.iter().map(move |&(scale, var)| (weight * scale, var)));
    let cut = Linear::merged(terms, constant, Test::NotPositive);
    let weight: i64 = cut.terms.iter().map(|term| term.0.abs()).sum();
    (weight <= LARGEST && cut.constant.abs() <= LARGEST * LARGEST).then_some(cut)
}
