//! A goal with several ways on, each of which is some linear tests: `||`, `if`, `abs`, `min`, `max`, `nth`.

use smallvec::SmallVec;

use super::Var;
use super::domains::{Domain, Domains, ones};
use super::linear::Linear;
use crate::solver::Outcome;

pub struct Cases {
    /// The number of the case that holds.
    pub selector: Var,
    pub cases: Vec<Vec<Linear>>,
    /// The variables that every case tests. They keep only the values that some case leaves them.
    common: SmallVec<[Var; 4]>,
}

impl Cases {
    pub fn new(selector: Var, cases: Vec<Vec<Linear>>) -> Self {
        let is_in = |var: Var, case: &Vec<Linear>| case.iter().any(|linear| linear.scale_of(var).is_some());
        let mut common: SmallVec<[Var; 4]> = cases.iter().take(1).flatten().flat_map(Linear::vars).collect();
        common.sort_unstable();
        common.dedup();
        common.retain(|var| cases.iter().all(|case| is_in(*var, case)));
        Self { selector, cases, common }
    }

    pub fn propagate(&self, domains: &mut Domains) -> Outcome {
        let enforce = |case: usize, domains: &mut Domains| {
            self.cases[case].iter().try_for_each(|linear| linear.propagate(domains))
        };
        if domains[self.selector].is_fixed() {
            return enforce(domains[self.selector].low() as usize, domains);
        }
        let (start, mut open, mut hull) = (domains.trail.len(), 0, SmallVec::<[Domain; 4]>::new());
        for case in ones(domains[self.selector].bits) {
            if enforce(case, domains).is_ok() {
                if open == 0 {
                    self.common.iter().for_each(|&var| hull.push(domains[var]));
                } else {
                    hull.iter_mut().zip(&self.common).for_each(|(all, &var)| *all = all.join(&domains[var]));
                }
                open |= 1 << case;
            }
            domains.undo(start);
        }
        domains.keep_bits(self.selector, open)?;
        self.common.iter().zip(&hull).try_for_each(|(&var, all)| domains.meet(var, all))
    }
}
