//! A goal with several ways on, each of which is some linear tests: `||`, `if`, `abs`, `min`, `max`, `nth`.

use smallvec::SmallVec;

use super::Var;
use super::domains::{Domain, Domains, ones};
use super::linear::Linear;
use crate::solver::sum::Test;
use crate::solver::{Int, Outcome};

/// The pairs of values of two variables are listed if they are no more than this.
const MOST_PAIRS: u64 = 1024;

pub struct Cases {
    /// The number of the case that holds.
    pub selector: Var,
    pub cases: Vec<Vec<Linear>>,
    method: Method,
}

enum Method {
    /// Each test is of one narrow variable, as in `if x == 3 then 1 else 0`. For each variable, what each case leaves it.
    Masks(Vec<(Var, SmallVec<[u128; 2]>)>),
    /// The tests are of two narrow variables, as in `abs`. For each case and each value of the first, what it leaves the second.
    Pairs([Var; 2], Vec<Vec<u128>>),
    /// Each test is an inequality. A case is dropped when one of them cannot hold.
    Bounds,
    /// Each case is tried. These variables, which every case tests, keep only the values that some case leaves them.
    Trial(SmallVec<[Var; 4]>),
}

impl Cases {
    pub fn new(selector: Var, mut cases: Vec<Vec<Linear>>, domains: &mut Domains) -> Self {
        cases.iter_mut().for_each(drop_implied);
        let tests = || cases.iter().flatten();
        let mut vars: SmallVec<[Var; 4]> = tests().flat_map(Linear::vars).collect();
        vars.sort_unstable();
        vars.dedup();
        let method = if tests().all(|test| test.terms.len() == 1) && vars.iter().all(|&var| domains[var].is_narrow()) {
            let mut mask = |var: Var, case: &[Linear]| {
                let (start, mut own) = (domains.trail.len(), case.iter().filter(|test| test.terms[0].1 == var));
                let bits = own.try_for_each(|test| test.propagate(domains)).map_or(0, |()| domains[var].bits);
                domains.undo(start);
                bits
            };
            Method::Masks(vars.iter().map(|&var| (var, cases.iter().map(|case| mask(var, case)).collect())).collect())
        } else if tests().all(|test| test.test == Test::NotPositive) {
            Method::Bounds
        } else if let [x, y] = vars[..]
            && [x, y].iter().all(|&var| domains[var].is_narrow())
            && domains[x].size() * domains[y].size() <= MOST_PAIRS
        {
            let [x, y] = if domains[x].size() <= domains[y].size() { [x, y] } else { [y, x] };
            Method::Pairs([x, y], cases.iter().map(|case| partners(case, [x, y], domains)).collect())
        } else {
            vars.retain(|var| cases.iter().all(|case| case.iter().any(|test| test.scale_of(*var).is_some())));
            Method::Trial(vars)
        };
        Self { selector, cases, method }
    }

    /// The work of a run.
    pub fn cost(&self) -> usize {
        match &self.method {
            Method::Masks(masks) => masks.len() * self.cases.len() / 2,
            Method::Pairs(_, partners) => partners.iter().map(|partners| partners.len() / 4).sum(),
            Method::Bounds => self.cases.iter().flatten().map(|test| test.terms.len()).sum(),
            Method::Trial(_) => self.cases.iter().flatten().map(|test| 2 + test.terms.len()).sum(),
        }
    }

    /// If it has nothing to do until some variable has lost all of a set of values: those variables and sets.
    pub fn supports(&self) -> Option<impl Iterator<Item = (Var, u128)>> {
        let Method::Masks(masks) = &self.method else { return None };
        Some(masks.iter().flat_map(|(var, masks)| masks.iter().map(|&mask| (*var, mask))))
    }

    /// Whether a run leaves nothing for a second one.
    pub fn is_idempotent(&self) -> bool {
        matches!(self.method, Method::Masks(_) | Method::Pairs(..))
    }

    #[inline]
    pub fn propagate(&self, domains: &mut Domains) -> Outcome {
        let selector = domains[self.selector];
        let open_if = |may_hold: &dyn Fn(usize) -> bool| {
            ones(selector.bits).fold(0, |open: u128, case| open | u128::from(may_hold(case)) << case)
        };
        match &self.method {
            Method::Masks(masks) => {
                let open = open_if(&|case| masks.iter().all(|(var, masks)| domains[*var].bits & masks[case] != 0));
                domains.keep_bits(self.selector, open)?;
                let left = |masks: &[u128]| ones(open).fold(0, |all, case| all | masks[case]);
                masks.iter().try_for_each(|(var, masks)| domains.keep_bits(*var, left(masks)))
            }
            &Method::Pairs([x, y], ref partners) => {
                let (mut open, mut kept, [first, second]) = (0, [0; 2], [x, y].map(|var| domains[var].bits));
                for (case, value) in ones(selector.bits).flat_map(|case| ones(first).map(move |value| (case, value))) {
                    let shared = partners[case][value] & second;
                    if shared != 0 {
                        (open, kept) = (open | 1 << case, [kept[0] | 1 << value, kept[1] | shared]);
                    }
                }
                domains.keep_bits(self.selector, open)?;
                domains.keep_bits(x, kept[0])?;
                domains.keep_bits(y, kept[1])
            }
            _ if selector.is_fixed() => self.enforce(selector.low() as usize, domains),
            Method::Bounds => {
                let open = open_if(&|case| self.cases[case].iter().all(|test| test.extent(domains).0 <= 0));
                domains.keep_bits(self.selector, open)
            }
            Method::Trial(common) => self.try_each(common, domains),
        }
    }

    fn enforce(&self, case: usize, domains: &mut Domains) -> Outcome {
        self.cases[case].iter().try_for_each(|linear| linear.propagate(domains))
    }

    fn try_each(&self, common: &[Var], domains: &mut Domains) -> Outcome {
        let (start, mut open, mut hull) = (domains.trail.len(), 0, SmallVec::<[Domain; 4]>::new());
        for case in ones(domains[self.selector].bits) {
            if self.enforce(case, domains).is_ok() {
                if open == 0 {
                    common.iter().for_each(|&var| hull.push(domains[var]));
                } else {
                    hull.iter_mut().zip(common).for_each(|(all, &var)| *all = all.join(&domains[var]));
                }
                open |= 1 << case;
            }
            domains.undo(start);
        }
        domains.keep_bits(self.selector, open)?;
        common.iter().zip(&hull).try_for_each(|(&var, all)| domains.meet(var, all))
    }
}

/// For each bit of the first variable, the bits of the second that meet the tests with it.
fn partners(tests: &[Linear], [x, y]: [Var; 2], domains: &Domains) -> Vec<u128> {
    let value = |var: Var, bit: usize| i64::from(domains[var].base) + bit as i64;
    let holds = |first: usize, second: usize| {
        let term = |&(scale, var): &(i64, Var)| scale * value(var, if var == x { first } else { second });
        tests
            .iter()
            .all(|test| test.test.accepts(&Int::Small(test.constant + test.terms.iter().map(term).sum::<i64>())))
    };
    let of =
        |first: usize| ones(domains[y].bits).fold(0, |all, second| all | u128::from(holds(first, second)) << second);
    (0..=domains[x].bits.ilog2() as usize).map(of).collect()
}

/// The second side of an `||` comes with the opposite of the first, which it often implies.
fn drop_implied(case: &mut Vec<Linear>) {
    let tests = case.clone();
    case.retain(|weak| {
        let implies =
            |test: &Linear| test.test == weak.test && test.terms == weak.terms && test.constant > weak.constant;
        weak.test != Test::NotPositive || !tests.iter().any(implies)
    });
}
