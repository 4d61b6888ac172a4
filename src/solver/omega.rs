//! The Omega test (Pugh, 1991): decides linear constraints over the unbounded integers, and finds a solution.
//!
//! Equations are solved for an unknown. Then unknowns are projected out, one at a time, by pairing their lower and
//! upper bounds. A solution is read off in reverse, each value as near as it can be to the one suggested.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::effort::Effort;
use super::sum::{Linear, Sum, Terms, Test};
use super::{Int, Verdict, simplex};

/// Inexact projections recurse, and each at least doubles the work, so no effort would suffice beyond this.
const MOST_DEPTH: usize = 64;

/// Equations and inequalities over unknowns numbered from zero.
#[derive(Default)]
pub(super) struct Problem {
    pub required: Vec<Linear>,
    /// Of each choice, all the constraints of at least one alternative must hold.
    pub choices: Vec<Vec<Vec<Linear>>>,
}

/// Why no solution was found: `Unsatisfiable` or `Unknown`.
type Attempt<T = ()> = Result<T, Verdict>;

/// `values` suggests a value for each unknown, and holds a solution if the verdict is `Satisfiable`.
pub(super) fn solve(problem: &Problem, values: &mut [Int], effort: &mut Effort) -> Verdict {
    // A choice is only made once a solution breaks it; most never are.
    let mut assumed: Vec<&[Linear]> = vec![&problem.required];
    let mut untried: Vec<(usize, usize, &[Linear])> = Vec::new();
    let (mut last_choice, mut culprit) = (None, None);
    loop {
        let mut system = System::new(values.len());
        let added = assumed.iter().copied().flatten().try_for_each(|linear| system.add(linear.clone(), effort));
        match added.and_then(|()| system.solve(values, effort, 0)) {
            Ok(()) => {
                effort.spend(problem.choices.len());
                let holds = |linear: &Linear| linear.test.accepts(&linear.sum.evaluate(|x| &values[x as usize]));
                let is_broken = |&choice: &usize| !problem.choices[choice].iter().any(|way| way.iter().all(holds));
                // Retrying the choice that last failed undoes the irrelevant ones before it in linear time.
                let Some(choice) = culprit.into_iter().chain(0..problem.choices.len()).find(is_broken) else {
                    return Verdict::Satisfiable;
                };
                untried.extend(problem.choices[choice].iter().rev().map(|way| (assumed.len(), choice, way.as_slice())));
            }
            Err(Verdict::Unsatisfiable) => culprit = last_choice,
            Err(verdict) => return verdict,
        }
        let Some((depth, choice, way)) = untried.pop() else { return Verdict::Unsatisfiable };
        last_choice = Some(choice);
        assumed.truncate(depth);
        assumed.push(way);
    }
}

/// `low <= terms <= high`. The coefficients are reduced and the first is positive, so parallel constraints meet.
#[derive(Clone)]
pub(super) struct Band {
    pub terms: Terms,
    pub low: Option<Int>,
    pub high: Option<Int>,
}

impl Band {
    /// `terms - value`.
    fn less(&self, value: &Int) -> Sum {
        Sum { terms: self.terms.clone(), constant: -value }
    }

    /// The sums that it keeps from being positive.
    fn sides(&self) -> impl Iterator<Item = Sum> {
        let low = self.low.as_ref().map(|low| self.less(low).times(&Int::MINUS_ONE));
        low.into_iter().chain(self.high.as_ref().map(|high| self.less(high)))
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Projection {
    /// Exact over the integers, and it leaves no more constraints than it removes.
    Cheap,
    Growing,
    Inexact,
}

/// How to give an unknown its value once those eliminated after it have theirs.
enum Step {
    Equals(u32, Sum),
    Between(Bounds),
}

/// The constraints on one unknown `x`: `(k, rest)` is `rest <= k * x` in `lower`, and `k * x <= -rest` in `upper`.
struct Bounds {
    unknown: u32,
    lower: Vec<(Int, Sum)>,
    upper: Vec<(Int, Sum)>,
}

impl Bounds {
    /// Gives the unknown a value, if the values of the others leave room for one.
    fn place(&self, values: &mut [Int]) -> bool {
        let at = |rest: &Sum| rest.evaluate(|x| &values[x as usize]);
        let low = self.lower.iter().map(|(k, rest)| at(rest).div_ceil(k)).max();
        let high = self.upper.iter().map(|(k, rest)| (-&at(rest)).div_floor(k)).min();
        let value = &mut values[self.unknown as usize];
        match (low, high) {
            (Some(low), Some(high)) if low > high => return false,
            (Some(low), _) if *value < low => *value = low,
            (_, Some(high)) if *value > high => *value = high,
            _ => {}
        }
        true
    }

    /// For each bound of one side, the sum that it keeps from being positive, and how far below zero that sum can
    /// be in a solution that the dark shadow misses.
    fn splinters(&self, is_lower: bool) -> Vec<(Sum, Int)> {
        let (side, other) = if is_lower { (&self.lower, &self.upper) } else { (&self.upper, &self.lower) };
        let m = other.iter().map(|bound| &bound.0).max().expect("an inexact unknown is bounded on both sides");
        let splinter = |(k, rest): &(Int, Sum)| {
            let mut sum = rest.clone();
            sum.add_term(self.unknown, if is_lower { -k } else { k.clone() });
            (sum, (&(&(k * m) - k) - m).div_floor(m))
        };
        side.iter().map(splinter).collect()
    }
}

#[derive(Clone)]
struct System {
    bands: Vec<Option<Band>>,
    /// Only ever looked up, so its order cannot show.
    by_terms: FxHashMap<Terms, usize>,
    /// For each unknown, the bands that mention it, and some that are gone.
    uses: Vec<Vec<usize>>,
    equations: VecDeque<usize>,
    remaining: VecDeque<u32>,
}

impl System {
    fn new(unknowns: usize) -> System {
        System {
            bands: Vec::new(),
            by_terms: FxHashMap::default(),
            uses: vec![Vec::new(); unknowns],
            equations: VecDeque::new(),
            remaining: (0..unknowns as u32).rev().collect(),
        }
    }

    fn add(&mut self, mut linear: Linear, effort: &mut Effort) -> Attempt {
        let words = linear.sum.terms.iter().map(|term| 1 + term.1.bits() as usize / 16).sum::<usize>();
        effort.spend(1 + words);
        if effort.is_exhausted() {
            return Err(Verdict::Unknown);
        }
        if let Some(truth) = linear.reduce() {
            return if truth { Ok(()) } else { Err(Verdict::Unsatisfiable) };
        }
        let Sum { mut terms, constant } = linear.sum;
        let is_flipped = terms[0].1.is_negative();
        if is_flipped {
            terms.iter_mut().for_each(|term| term.1 = -&term.1);
        }
        let bound = if is_flipped { constant } else { -&constant };
        let index = *self.by_terms.entry(terms).or_insert_with_key(|terms| {
            terms.iter().for_each(|term| self.uses[term.0 as usize].push(self.bands.len()));
            self.bands.push(Some(Band { terms: terms.clone(), low: None, high: None }));
            self.bands.len() - 1
        });
        let band = self.bands[index].as_mut().expect("only present bands are indexed");
        if (is_flipped || linear.test == Test::Zero) && band.low.as_ref().is_none_or(|low| *low < bound) {
            band.low = Some(bound.clone());
        }
        if (!is_flipped || linear.test == Test::Zero) && band.high.as_ref().is_none_or(|high| *high > bound) {
            band.high = Some(bound);
        }
        match (&band.low, &band.high) {
            (Some(low), Some(high)) if low > high => return Err(Verdict::Unsatisfiable),
            (Some(low), Some(high)) if low == high => self.equations.push_back(index),
            _ => {}
        }
        Ok(())
    }

    /// Removes every constraint on `unknown`, and gives each as a sum that is not positive.
    fn take(&mut self, unknown: u32) -> Vec<Sum> {
        let uses = std::mem::take(&mut self.uses[unknown as usize]);
        let mut sides = Vec::new();
        for band in uses.into_iter().filter_map(|index| self.bands[index].take()) {
            self.by_terms.remove(&band.terms);
            sides.extend(band.sides());
        }
        sides
    }

    fn solve(mut self, values: &mut [Int], effort: &mut Effort, depth: usize) -> Attempt {
        let mut steps = Vec::new();
        let mut may_branch = depth == 0;
        loop {
            if let Some(index) = self.equations.pop_front() {
                steps.extend(self.use_equation(index, effort)?);
                continue;
            }
            let Some((unknown, projection)) = self.choose(effort) else { break };
            if projection != Projection::Cheap && std::mem::take(&mut may_branch) {
                match simplex::solve(&self.bands.iter().flatten().collect::<Vec<_>>(), values, effort) {
                    Verdict::Satisfiable => break,
                    Verdict::Unsatisfiable => return Err(Verdict::Unsatisfiable),
                    Verdict::Unknown => {}
                }
            }
            if projection == Projection::Inexact {
                self.solve_inexact(unknown, values, effort, depth + 1)?;
                break;
            }
            let bounds = self.take_bounds(unknown);
            self.add_shadow(&bounds, false, effort)?;
            steps.push(Step::Between(bounds));
        }
        for step in steps.iter().rev() {
            match step {
                Step::Equals(x, sum) => values[*x as usize] = sum.evaluate(|y| &values[y as usize]),
                Step::Between(bounds) => _ = bounds.place(values),
            }
        }
        Ok(())
    }

    /// Eliminates an unknown that has a unit coefficient, or else takes a step of Euclid's algorithm toward one.
    fn use_equation(&mut self, index: usize, effort: &mut Effort) -> Attempt<Option<Step>> {
        let Some(band) = &self.bands[index] else { return Ok(None) };
        let mut equation = band.less(band.low.as_ref().expect("an equation has both bounds"));
        let cost = |term: &&(u32, Int)| (term.1.abs(), self.uses[term.0 as usize].len());
        let (unknown, k) = equation.terms.iter().min_by_key(cost).expect("a band has a term").clone();
        equation.take(unknown);
        let value = if k.is_unit() {
            equation.times(&-&k)
        } else {
            // The unknown keeps its number, and from here on stands for itself plus these multiples of the others.
            let mut value = Sum::of(unknown);
            equation.terms.iter().for_each(|(other, j)| value.add_term(*other, -&j.div_floor(&k)));
            value
        };
        // The equation is among these. It goes back first, so that Euclid's algorithm stays with it to the end.
        let reduced = equation.plus_sum(&k, &value);
        let (sides, waiting) = (self.take(unknown), std::mem::take(&mut self.equations));
        self.add(Linear::zero(reduced), effort)?;
        let next = std::mem::replace(&mut self.equations, waiting);
        next.into_iter().for_each(|index| self.equations.push_front(index));
        for side in sides {
            self.add(Linear::not_positive(side.substituted(unknown, &value)), effort)?;
        }
        Ok(Some(Step::Equals(unknown, value)))
    }

    /// The next unknown to project out.
    fn choose(&mut self, effort: &mut Effort) -> Option<(u32, Projection)> {
        let mut best: Option<((Projection, usize), u32)> = None;
        for _ in 0..self.remaining.len() {
            let unknown = self.remaining.pop_front()?;
            let uses = &mut self.uses[unknown as usize];
            uses.retain(|&index| self.bands[index].is_some());
            effort.spend(1 + uses.len() / 4);
            let (mut counts, mut all_units) = ([0, 0], [true, true]);
            for band in uses.iter().filter_map(|&index| self.bands[index].as_ref()) {
                let k = &band.terms[band.terms.partition_point(|term| term.0 < unknown)].1;
                for (bound, side) in [(&band.low, k.is_negative()), (&band.high, k.is_positive())] {
                    counts[usize::from(side)] += usize::from(bound.is_some());
                    all_units[usize::from(side)] &= bound.is_none() || k.is_unit();
                }
            }
            // With no band left it can never return: new bands are made of the unknowns of old ones.
            if uses.is_empty() {
                continue;
            }
            self.remaining.push_back(unknown);
            let (is_exact, pairs) = (all_units[0] || all_units[1], counts[0] * counts[1]);
            if is_exact && pairs <= counts[0] + counts[1] {
                return Some((unknown, Projection::Cheap));
            }
            let cost = (if is_exact { Projection::Growing } else { Projection::Inexact }, pairs);
            if best.is_none_or(|(least, _)| cost < least) {
                best = Some((cost, unknown));
            }
        }
        best.map(|((projection, _), unknown)| (unknown, projection))
    }

    fn take_bounds(&mut self, unknown: u32) -> Bounds {
        let mut bounds = Bounds { unknown, lower: Vec::new(), upper: Vec::new() };
        for mut side in self.take(unknown) {
            let k = side.take(unknown).expect("the band mentions the unknown");
            if k.is_negative() { &mut bounds.lower } else { &mut bounds.upper }.push((k.abs(), side));
        }
        bounds
    }

    /// Requires each lower bound to be below each upper one; in the dark shadow, by enough for an integer to fit.
    fn add_shadow(&mut self, bounds: &Bounds, is_dark: bool, effort: &mut Effort) -> Attempt {
        for (a, lower) in &bounds.lower {
            for (b, upper) in &bounds.upper {
                let room = if is_dark { &a.plus(-1) * &b.plus(-1) } else { Int::ZERO };
                self.add(Linear::not_positive(lower.times(b).plus_sum(a, upper).plus(&room)), effort)?;
            }
        }
        Ok(())
    }

    fn solve_inexact(self, unknown: u32, values: &mut [Int], effort: &mut Effort, depth: usize) -> Attempt {
        if depth > MOST_DEPTH {
            return Err(Verdict::Unknown);
        }
        let mut rest = self.copy(effort);
        let bounds = rest.take_bounds(unknown);
        let mut solve_shadow = |is_dark: bool, values: &mut [Int]| {
            let mut shadow = rest.copy(effort);
            shadow.add_shadow(&bounds, is_dark, effort)?;
            shadow.solve(values, effort, depth).map(|()| bounds.place(values))
        };
        if solve_shadow(false, values)? {
            return Ok(());
        }
        match solve_shadow(true, values) {
            Err(Verdict::Unsatisfiable) => {}
            result => return result.map(|_| ()),
        }
        // Any solution left is close to a bound. A narrow band may cover them all in fewer cases.
        let narrow_bands = self.bands.iter().flatten().filter_map(|band| {
            let (low, high) = band.low.as_ref().zip(band.high.as_ref())?;
            Some(vec![(band.less(high), high - low)])
        });
        let count = |cases: &Vec<(Sum, Int)>| cases.iter().fold(Int::ZERO, |total, case| (&total + &case.1).plus(1));
        let cases = [bounds.splinters(true), bounds.splinters(false)].into_iter().chain(narrow_bands).min_by_key(count);
        for (sum, farthest) in cases.into_iter().flatten() {
            let mut distance = Int::ZERO;
            while distance <= farthest {
                let mut case = self.copy(effort);
                let added = case.add(Linear::zero(sum.clone().plus(&distance)), effort);
                match added.and_then(|()| case.solve(values, effort, depth)) {
                    Err(Verdict::Unsatisfiable) => distance = distance.plus(1),
                    result => return result,
                }
            }
        }
        Err(Verdict::Unsatisfiable)
    }

    fn copy(&self, effort: &mut Effort) -> System {
        effort.spend(self.bands.len() + self.uses.len());
        self.clone()
    }
}
