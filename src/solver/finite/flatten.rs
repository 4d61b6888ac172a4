//! Joins a chain of partial sums into one sum, which propagates in one pass and shows each term's part in the key.

use super::Var;
use super::domains::{Domains, LARGEST};
use super::linear::Linear;
use crate::solver::sum::Test;

/// A longer sum stays in pieces, since a change to one term would go through them all.
const MOST_TERMS: usize = 128;

/// Takes out each `is_spare` variable that only passes a sum from one test to another, and returns those.
pub fn flatten(linears: &mut Vec<Linear>, domains: &Domains, is_spare: impl Fn(Var) -> bool) -> Vec<Var> {
    let mut uses = vec![Vec::new(); domains.now.len()];
    for (at, linear) in linears.iter().enumerate() {
        linear.vars().for_each(|var| uses[var as usize].push(at));
    }
    let (mut slots, mut gone): (Vec<_>, _) = (linears.drain(..).map(Some).collect(), Vec::new());
    for var in (0..uses.len() as Var).filter(|&var| is_spare(var)) {
        let [first, second] = uses[var as usize][..] else { continue };
        let join = |(from, into): (usize, usize)| {
            Some((from, into, substituted(slots[from].as_ref()?, slots[into].as_ref()?, var, domains)?))
        };
        let Some((from, into, joined)) = [(first, second), (second, first)].into_iter().find_map(join) else {
            continue;
        };
        for other in slots[from].take().iter().chain(&slots[into]).flat_map(Linear::vars) {
            uses[other as usize].retain(|&at| at != from && at != into);
        }
        joined.vars().for_each(|other| uses[other as usize].push(into));
        slots[into] = Some(joined);
        gone.push(var);
    }
    linears.extend(slots.into_iter().flatten());
    gone
}

/// `user` with the value that `definition` gives `var`. None if the domain of `var` says more than those two do.
fn substituted(definition: &Linear, user: &Linear, var: Var, domains: &Domains) -> Option<Linear> {
    let (unit, scale, domain) = (definition.scale_of(var)?, user.scale_of(var)?, &domains[var]);
    let is_plain = definition.test == Test::Zero && user.test != Test::NonZero && unit.abs() == 1 && scale.abs() == 1;
    (is_plain && definition.terms.len() + user.terms.len() <= MOST_TERMS).then_some(())?;
    let [(low, high), (other_low, other_high)] = [definition, user].map(|linear| {
        let own = linear.scale_of(var).unwrap_or(1);
        let ((least, most), (own_least, own_most)) = (linear.extent(domains), domains.extent(own, var));
        let (low, high) = (if linear.test == Test::Zero { own_most - most } else { -i64::MAX }, own_least - least);
        if own > 0 { (low, high) } else { (-high, -low) }
    });
    let has_no_holes = domain.size() as i64 == domain.high() - domain.low() + 1;
    (has_no_holes && low.max(other_low) >= domain.low() && high.min(other_high) <= domain.high()).then_some(())?;
    let (mut joined, factor) = (user.clone(), -scale * unit);
    joined.constant += factor * definition.constant;
    for &(own, var) in &definition.terms {
        match joined.terms.iter_mut().find(|term| term.1 == var) {
            Some(term) => term.0 += factor * own,
            None => joined.terms.push((factor * own, var)),
        }
    }
    joined.terms.retain(|term| term.0 != 0);
    let weight = joined.terms.iter().map(|term| term.0.abs()).sum::<i64>();
    (weight <= LARGEST && joined.constant.abs() <= LARGEST * LARGEST).then_some(joined)
}
