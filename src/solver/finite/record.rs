//! Takes down what each way on for a goal has told the solver, to make a constraint of that goal.

use crate::core::Arithmetic;
use crate::solver::store::Given;
use crate::solver::sum::{Linear, Sum, Test};
use crate::solver::{Int, IntVar, Operand, Relation, Solver};

/// What one way on requires. In its tests, an unknown is the number of a variable.
pub struct Case {
    /// None if they are not linear.
    pub(super) tests: Option<Vec<Linear>>,
    /// The value of each variable of the scope, if that is all that it requires.
    pub(super) values: Option<Vec<Int>>,
}

/// A goal, as the ways in which it can hold.
pub struct Ways {
    pub cases: Vec<Case>,
    /// The integers that it is about, and those of them that it works out from the others.
    pub scope: Vec<IntVar>,
    pub results: Vec<IntVar>,
    /// Whether each way makes answers of its own.
    pub are_paths: bool,
}

/// How much the solver has been told.
#[derive(Clone, Copy)]
pub struct Told {
    variables: usize,
    givens: usize,
}

impl Case {
    pub fn of<const N: usize>(comparisons: [(Relation, &Operand, &Operand); N]) -> Self {
        let test = |(relation, a, b)| {
            Linear::comparing(relation, sum_of(a, 0, &[]).plus_sum(&Int::MINUS_ONE, &sum_of(b, 0, &[])))
        };
        Self { tests: Some(comparisons.map(test).into()), values: None }
    }

    pub fn is_row(&self) -> bool {
        self.values.is_some()
    }
}

/// `newer` has the sums of the variables from `first` on.
fn sum_of(operand: &Operand, first: usize, newer: &[Sum]) -> Sum {
    match operand {
        Operand::Known(value) => Sum::constant(value.clone()),
        Operand::Var(IntVar(var)) => {
            let own = (*var as usize).checked_sub(first).and_then(|at| newer.get(at));
            own.cloned().unwrap_or_else(|| Sum::of(*var))
        }
    }
}

impl Solver {
    /// A number that grows with each variable and each constraint.
    pub fn told(&self) -> usize {
        self.variables.len() + self.givens.len()
    }

    /// Until `end_record`, the constraints so far sleep. The model will have them, and they are dear to run for each way.
    pub fn start_record(&mut self) -> Told {
        self.first_awake = self.slots.len() as u32;
        Told { variables: self.variables.len(), givens: self.givens.len() }
    }

    /// All that has been required since `start_record` must then be rolled back.
    pub fn end_record(&mut self) {
        self.first_awake = 0;
    }

    /// What has been required since then. It may leave out what follows from the rest and the older constraints.
    pub fn case_since(&self, told: Told, scope: &[IntVar]) -> Case {
        let value = |var: IntVar| self.view_of(var).value().cloned();
        let is_settled = (told.variables..self.variables.len()).all(|var| value(IntVar(var as u32)).is_some());
        let values = scope.iter().map(|&var| value(var)).collect::<Option<_>>().filter(|_| is_settled);
        Case { tests: self.tests_since(told), values }
    }

    fn tests_since(&self, Told { variables: first, givens }: Told) -> Option<Vec<Linear>> {
        let mut newer: Vec<Sum> = Vec::new();
        for (variable, number) in self.variables[first..].iter().zip(first as u32..) {
            let Some((op, a, b)) = &variable.origin else {
                newer.push(Sum::of(number));
                continue;
            };
            let (a, b) = (sum_of(a, first, &newer), sum_of(b, first, &newer));
            newer.push(match op {
                Arithmetic::Add => a.plus_sum(&Int::ONE, &b),
                Arithmetic::Subtract => a.plus_sum(&Int::MINUS_ONE, &b),
                Arithmetic::Multiply if a.terms.is_empty() => Sum::default().plus_sum(&a.constant, &b),
                Arithmetic::Multiply if b.terms.is_empty() => Sum::default().plus_sum(&b.constant, &a),
                _ => return None,
            });
        }
        let test = |given: &Given| {
            let Given::Posted(relation, a, b) = given else { return None };
            let sum = sum_of(a, first, &newer).plus_sum(&Int::MINUS_ONE, &sum_of(b, first, &newer));
            Some(Linear::comparing(*relation, sum))
        };
        let mut tests: Vec<Linear> = self.givens[givens..].iter().map(test).collect::<Option<_>>()?;
        // A variable of this way alone must be equal to a sum of older ones.
        let local = |test: &Linear| test.sum.terms.last().filter(|(var, _)| *var as usize >= first).cloned();
        while tests.iter().any(|test| local(test).is_some()) {
            let defines = |test: &Linear| test.test == Test::Zero && local(test).is_some_and(|(_, k)| k.is_unit());
            let definition = tests.remove(tests.iter().position(defines)?);
            let (var, unit) = local(&definition)?;
            for Linear { sum, .. } in &mut tests {
                if let Some(factor) = sum.terms.iter().find(|term| term.0 == var).map(|term| -&(&term.1 * &unit)) {
                    *sum = std::mem::take(sum).plus_sum(&factor, &definition.sum);
                }
            }
        }
        Some(tests)
    }
}
