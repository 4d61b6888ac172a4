//! A goal with several ways on, each of which is some linear tests: `||`, `if`, `abs`, `min`, `max`, `nth`.

use smallvec::SmallVec;

use super::Var;
use super::domains::{Domain, Domains, ones};
use super::linear::Linear;
use crate::solver::sum::Test;
use crate::solver::{Int, Outcome};

pub struct Cases {
    /// The number of the case that holds.
    pub selector: Var,
    pub cases: Vec<Vec<Linear>>,
    method: Method,
}

/// For each variable, what each case leaves it.
pub type Masks = SmallVec<[(Var, SmallVec<[u128; 2]>); 2]>;

/// Each set of bits that some case leaves a variable, and those cases.
type Groups = SmallVec<[(u128, u128); 2]>;

enum Method {
    Masks(Vec<(Var, Groups)>),
    /// Each test is an inequality. A case is dropped when one of them cannot hold.
    Bounds,
    /// Each case is tried, and a variable keeps only the values that some case leaves it. Each starts with so many of the
    /// tests of the one before it, which are not run again.
    Trial(Vec<usize>),
}

/// The variables of some cases, in order.
pub fn vars_of(cases: &[Vec<Linear>]) -> SmallVec<[Var; 8]> {
    let mut vars = SmallVec::new();
    cases.iter().flatten().flat_map(|test| &test.terms).for_each(|term| vars.push(term.1));
    vars.sort_unstable();
    vars.dedup();
    vars
}

pub fn are_inequalities(cases: &[Vec<Linear>]) -> bool {
    cases.iter().flatten().all(|test| test.test == Test::NotPositive)
}

/// None unless each test is of one narrow variable, as in `if x == 3 then 1 else 0`.
pub fn masks(cases: &[Vec<Linear>], domains: &mut Domains) -> Option<Masks> {
    cases.iter().flatten().all(|test| matches!(test.terms[..], [(_, var)] if domains[var].is_narrow())).then_some(())?;
    let mut mask = |var: Var, case: &[Linear]| {
        let (start, mut own) = (domains.mark(), case.iter().filter(|test| test.terms[0].1 == var));
        let bits = own.try_for_each(|test| test.propagate(domains)).map_or(0, |()| domains[var].bits);
        domains.undo(start);
        bits
    };
    Some(vars_of(cases).into_iter().map(|var| (var, cases.iter().map(|case| mask(var, case)).collect())).collect())
}

/// Adds to `rows` each way to give `vars` values that meet `tests`, with `last` after it. False once they have over `most` cells.
pub fn list_rows(
    tests: &[Linear],
    vars: &[Var],
    last: i64,
    domains: &mut Domains,
    (rows, most): (&mut Vec<i64>, usize),
) -> bool {
    let open = vars.iter().copied().filter(|&var| !domains[var].is_fixed()).min_by_key(|&var| domains[var].size());
    let Some(var) = open else {
        if tests.iter().all(|test| test.propagate(domains).is_ok()) {
            rows.extend(vars.iter().map(|&var| domains[var].low()).chain([last]));
        }
        return rows.len() <= most;
    };
    let (domain, start) = (domains[var], domains.mark());
    ones(domain.bits).all(|bit| {
        let holds =
            domains.keep_bits(var, 1 << bit).and_then(|()| tests.iter().try_for_each(|test| test.propagate(domains)));
        let has_room = holds.is_err() || list_rows(tests, vars, last, domains, (rows, most));
        domains.undo(start);
        has_room
    })
}

fn grouped(masks: &[u128]) -> Groups {
    let mut groups = Groups::new();
    for (case, &mask) in masks.iter().enumerate() {
        match groups.iter_mut().find(|group| group.0 == mask) {
            Some(group) => group.1 |= 1 << case,
            None => groups.push((mask, 1 << case)),
        }
    }
    groups
}

impl Cases {
    pub fn new(selector: Var, cases: Vec<Vec<Linear>>, masks: Option<Masks>) -> Self {
        let shared = |pair: &[Vec<Linear>]| pair[0].iter().zip(&pair[1]).take_while(|(a, b)| a == b).count();
        let method = match masks {
            Some(masks) => Method::Masks(masks.iter().map(|(var, masks)| (*var, grouped(masks))).collect()),
            None if are_inequalities(&cases) => Method::Bounds,
            None => Method::Trial([0].into_iter().chain(cases.windows(2).map(shared)).collect()),
        };
        Self { selector, cases, method }
    }

    /// The work of a run.
    pub fn cost(&self) -> usize {
        match &self.method {
            Method::Masks(masks) => masks.iter().map(|(_, groups)| groups.len()).sum(),
            Method::Bounds => self.cases.iter().flatten().map(|test| test.terms.len()).sum(),
            Method::Trial(shared) => self
                .cases
                .iter()
                .zip(shared)
                .flat_map(|(case, &shared)| &case[shared..])
                .map(|test| 2 + test.terms.len())
                .sum(),
        }
    }

    /// Whether a run leaves nothing for a second one.
    pub fn is_idempotent(&self) -> bool {
        matches!(self.method, Method::Masks(_))
    }

    #[inline]
    pub fn propagate(&self, domains: &mut Domains) -> Outcome {
        let selector = domains[self.selector];
        match &self.method {
            Method::Masks(masks) => {
                let mut open = selector.bits;
                for (var, groups) in masks {
                    let bits = domains[*var].bits;
                    open &= groups.iter().fold(0, |all, &(mask, cases)| all | if bits & mask != 0 { cases } else { 0 });
                }
                domains.keep_bits(self.selector, open)?;
                let left = |all: u128, &(mask, cases): &(u128, u128)| all | if open & cases != 0 { mask } else { 0 };
                masks.iter().try_for_each(|(var, groups)| domains.keep_bits(*var, groups.iter().fold(0, left)))
            }
            _ if selector.is_fixed() => self.enforce(selector.low() as usize, domains),
            Method::Bounds => {
                let mut open = selector.bits;
                for case in ones(selector.bits) {
                    if self.cases[case].iter().any(|test| test.extent(domains).0 > 0) {
                        open ^= 1 << case;
                    }
                }
                domains.keep_bits(self.selector, open)
            }
            Method::Trial(shared) => self.try_each(shared, domains),
        }
    }

    fn enforce(&self, case: usize, domains: &mut Domains) -> Outcome {
        self.cases[case].iter().try_for_each(|linear| linear.propagate(domains))
    }

    fn try_each(&self, shared: &[usize], domains: &mut Domains) -> Outcome {
        let (start, mut open, mut hull) = (domains.mark(), 0, SmallVec::<[(Var, Domain); 8]>::new());
        // The length of the trail before each test that has been run, and whether the last of those has failed.
        let (mut marks, mut has_failed, mut last) = (SmallVec::<[usize; 16]>::new(), false, 0);
        for case in ones(domains[self.selector].bits) {
            let kept = shared[(last + 1).min(case)..=case].iter().min().map_or(0, |&kept| kept);
            if let Some(&mark) = marks.get(kept) {
                domains.undo(mark);
                marks.truncate(kept);
                has_failed = false;
            }
            has_failed = has_failed
                || self.cases[case][marks.len()..].iter().any(|test| {
                    marks.push(domains.mark());
                    test.propagate(domains).is_err()
                });
            // What the first case does not narrow, no later one can.
            match open {
                _ if has_failed => {}
                0 => domains.trail[start..].iter().for_each(|&(var, _)| hull.push((var, domains[var]))),
                _ => hull.iter_mut().for_each(|(var, all)| *all = all.join(&domains[*var])),
            }
            (open, last) = (open | u128::from(!has_failed) << case, case);
        }
        domains.undo(start);
        domains.keep_bits(self.selector, open)?;
        hull.iter().try_for_each(|(var, all)| domains.meet(*var, all))
    }
}

/// A later case comes with the opposites of the tests before it, which its own often imply.
pub fn drop_implied(case: &mut Vec<Linear>) {
    for at in (0..case.len()).rev() {
        let weak = &case[at];
        let implies = |test: &Linear| match (test.test, &test.terms[..], &weak.terms[..]) {
            _ if std::ptr::eq(test, weak) => false,
            (Test::Zero, &[(1, fixed)], &[(scale, var)]) if var == fixed => {
                weak.test.accepts(&Int::Small(weak.constant - scale * test.constant))
            }
            (Test::NotPositive, strong, terms) => {
                weak.test == test.test && strong == terms && test.constant >= weak.constant
            }
            _ => false,
        };
        if case.iter().any(implies) {
            case.remove(at);
        }
    }
}
