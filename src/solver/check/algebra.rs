//! Decides products by multiplying them out. The Omega test proposes values for the bases, and each constraint that the
//! true products then break is turned into linear ones, if its polynomial allows.
//!
//! Invariant: all that is added to the linear problem follows from the component.

use super::Component;
use super::expansion::Expansion;
use super::polynomial::Polynomial;
use super::signs::{self, Ways};
use crate::solver::effort::Effort;
use crate::solver::omega::{self, Problem};
use crate::solver::sum::{Linear, Test};
use crate::solver::{Conflict, Int, Outcome, Solver, Verdict, require};

/// How often the Omega test is asked again.
const MOST_ROUNDS: usize = 12;

fn holds(linear: &Linear, values: &[Int]) -> bool {
    linear.test.accepts(&linear.sum.evaluate(|place| &values[place as usize]))
}

fn any_holds(ways: &Ways, values: &[Int]) -> bool {
    ways.iter().any(|way| way.iter().all(|linear| holds(linear, values)))
}

impl Solver {
    /// Whether the samples could be made a solution. `problem` is the linear part of the component.
    pub(super) fn solve_by_algebra(&mut self, component: &Component, mut problem: Problem) -> Result<bool, Conflict> {
        let Some(expansion) = self.expand(component) else { return Ok(false) };
        // A repair that failed may have left the samples vast.
        let mut values: Vec<Int> = component.cells.iter().map(|&cell| self.domain(cell).nearest(&Int::ZERO)).collect();
        problem.required.extend_from_slice(&expansion.linear);
        for _ in 0..MOST_ROUNDS {
            match omega::solve(&problem, &mut values, &mut self.effort) {
                Verdict::Unsatisfiable => return Err(Conflict),
                Verdict::Unknown => break,
                Verdict::Satisfiable => {}
            }
            let actual = expansion.evaluate(&values, &mut self.effort);
            let Some(mut lessons) = lessons(&expansion, &problem, actual.as_deref(), &mut self.effort) else {
                component
                    .cells
                    .iter()
                    .zip(actual.into_iter().flatten())
                    .for_each(|(&cell, value)| self.set_sample(cell, value));
                return Ok(self.repair(&component.cells, &component.slots));
            };
            lessons.retain(|ways| !any_holds(ways, &values));
            if lessons.is_empty() {
                break;
            }
            problem.choices.extend(lessons);
        }
        Ok(false)
    }

    /// For small domains, which labelling would go through in vain if products cancel to a contradiction.
    pub(super) fn refute_by_algebra(&mut self, component: &Component) -> Outcome {
        let Some(expansion) = self.expand(component).filter(|expansion| !expansion.linear.is_empty()) else {
            return Ok(());
        };
        let mut problem = self.relax(component);
        problem.required.extend(expansion.linear);
        let mut values: Vec<Int> = component.cells.iter().map(|&cell| self.cell(cell).sample.clone()).collect();
        require(omega::solve(&problem, &mut values, &mut self.effort) != Verdict::Unsatisfiable)
    }
}

/// What the constraints that `actual` breaks say of the bases. None if it breaks none. Values that are too vast to be
/// multiplied out are taken to break all.
fn lessons(expansion: &Expansion, problem: &Problem, actual: Option<&[Int]>, effort: &mut Effort) -> Option<Vec<Ways>> {
    let (mut lessons, mut is_broken) = (Vec::new(), actual.is_none());
    effort.spend(problem.required.len() + problem.choices.len());
    for zero in expansion.conditions.iter().filter(|zero| actual.is_none_or(|actual| !zero.evaluate(actual).is_zero()))
    {
        is_broken = true;
        lessons.extend(consequences(zero, Test::Zero, effort));
    }
    for linear in problem.required.iter().filter(|linear| actual.is_none_or(|actual| !holds(linear, actual))) {
        is_broken = true;
        if let Some(polynomial) = expansion.polynomial(&linear.sum, effort) {
            lessons.extend(consequences(&polynomial, linear.test, effort));
        }
    }
    for ways in problem.choices.iter().filter(|ways| actual.is_none_or(|actual| !any_holds(ways, actual))) {
        is_broken = true;
        let in_bases = |way: &Vec<Linear>| match &way[..] {
            [Linear { sum, test: Test::NotPositive }] => {
                signs::not_positive(&expansion.polynomial(sum, effort)?, effort)
            }
            _ => None,
        };
        lessons.extend(ways.iter().map(in_bases).collect::<Option<Vec<Ways>>>().map(|each| each.concat()));
    }
    is_broken.then_some(lessons)
}

fn consequences(polynomial: &Polynomial, test: Test, effort: &mut Effort) -> Vec<Ways> {
    let signs: &[Int] = match test {
        _ if effort.is_exhausted() => &[],
        Test::Zero => &[Int::ONE, Int::MINUS_ONE],
        Test::NotPositive => &[Int::ONE],
        Test::NonZero => &[],
    };
    effort.spend(signs.len() * polynomial.weight());
    signs.iter().filter_map(|sign| signs::not_positive(&polynomial.clone().scaled(sign), effort)).collect()
}
