//! The solver's tests, and the small language of constraints that they are written in.

mod edges;
mod examples;
mod properties;

use super::{Conflict, Int, IntVar, Operand, Relation, Solver, Verdict};
use crate::core::Arithmetic;

const EFFORT: u64 = 20_000_000;

#[derive(Clone, Debug)]
enum Term {
    Known(Int),
    Var(usize),
    Apply(Arithmetic, Box<[Term; 2]>),
}

type Comparison = (Relation, Term, Term);

/// Parses comparisons joined by `&&`, with spaces around each operator. The variables are `x y z w v u`.
fn parse(text: &str) -> Vec<Comparison> {
    const LEVELS: [&[(&str, Arithmetic)]; 2] = [
        &[("+", Arithmetic::Add), ("-", Arithmetic::Subtract)],
        &[("*", Arithmetic::Multiply), ("/", Arithmetic::Divide), ("%", Arithmetic::Remainder)],
    ];
    fn term(words: &mut Vec<&str>, level: usize) -> Term {
        let Some(operators) = LEVELS.get(level) else {
            return match words.pop().unwrap() {
                "(" => (term(words, 0), words.pop()).0,
                "-" => Term::Apply(Arithmetic::Subtract, Box::new([Term::Known(Int::ZERO), term(words, level)])),
                word => match NAMES.iter().position(|name| *name == word) {
                    Some(var) => Term::Var(var),
                    None => Term::Known(word.parse::<num_bigint::BigInt>().expect(word).into()),
                },
            };
        };
        let mut left = term(words, level + 1);
        while let Some((_, op)) = operators.iter().find(|(sign, _)| words.last() == Some(sign)) {
            words.pop();
            left = Term::Apply(*op, Box::new([left, term(words, level + 1)]));
        }
        left
    }
    let comparison = |text: &str| {
        let spaced = text.replace('(', " ( ").replace(')', " ) ").replace('-', " - ");
        let words = &mut spaced.split_whitespace().rev().collect();
        match (term(words, 0), words.pop().unwrap(), term(words, 0)) {
            (a, "==", b) => (Relation::Equal, a, b),
            (a, "!=", b) => (Relation::NotEqual, a, b),
            (a, "<", b) | (b, ">", a) => (Relation::Less, a, b),
            (a, "<=", b) | (b, ">=", a) => (Relation::AtMost, a, b),
            _ => panic!("no comparison in {text}"),
        }
    };
    text.split_terminator("&&").map(comparison).collect()
}

const NAMES: [&str; 6] = ["x", "y", "z", "w", "v", "u"];

fn evaluate(term: &Term, values: &[Int]) -> Option<Int> {
    match term {
        Term::Known(value) => Some(value.clone()),
        Term::Var(var) => Some(values[*var].clone()),
        Term::Apply(op, operands) => {
            let (a, b) = (evaluate(&operands[0], values)?, evaluate(&operands[1], values)?);
            match op {
                Arithmetic::Add => Some(&a + &b),
                Arithmetic::Subtract => Some(&a - &b),
                Arithmetic::Multiply => Some(&a * &b),
                Arithmetic::Divide => (!b.is_zero()).then(|| &a / &b),
                Arithmetic::Remainder => (!b.is_zero()).then(|| &a % &b),
            }
        }
    }
}

fn holds(goal: &[Comparison], values: &[Int]) -> bool {
    goal.iter().all(|(relation, a, b)| {
        evaluate(a, values).zip(evaluate(b, values)).is_some_and(|(a, b)| match relation {
            Relation::Equal => a == b,
            Relation::NotEqual => a != b,
            Relation::Less => a < b,
            Relation::AtMost => a <= b,
        })
    })
}

/// A solver whose first variables are tagged with their numbers.
fn with_vars(count: usize) -> (Solver, Vec<IntVar>) {
    let mut solver = Solver::default();
    let vars = (0..count as u32).map(|tag| solver.new_var(tag)).collect();
    (solver, vars)
}

fn build(solver: &mut Solver, term: &Term) -> Result<Operand, Conflict> {
    match term {
        Term::Known(value) => Ok(Operand::Known(value.clone())),
        Term::Var(var) => Ok(Operand::Var(IntVar(*var as u32))),
        Term::Apply(op, operands) => {
            let (a, b) = (build(solver, &operands[0])?, build(solver, &operands[1])?);
            solver.apply(*op, &a, &b, solver.variables.len() as u32)
        }
    }
}

/// Posts a goal as the engine does, with a check after each comparison.
fn assume(solver: &mut Solver, goal: &[Comparison]) -> Result<(), Conflict> {
    goal.iter().try_for_each(|(relation, a, b)| {
        let (a, b) = (build(solver, a)?, build(solver, b)?);
        solver.post(*relation, &a, &b)?;
        super::require(solver.check() != Verdict::Unsatisfiable)
    })
}

/// Labels `vars` depth first, until `found` holds `limit` solutions. The solver is left as it was.
fn label(solver: &mut Solver, vars: &[IntVar], limit: usize, found: &mut Vec<Vec<Int>>) {
    let Some(split) = solver.split(vars) else {
        if solver.witness(EFFORT) == Verdict::Satisfiable {
            found.push(vars.iter().map(|&var| solver.bounds(var).0.unwrap()).collect());
        }
        return;
    };
    let mark = solver.mark();
    for decision in [split.first, split.second] {
        if found.len() < limit && solver.decide(&decision).is_ok() && solver.check() != Verdict::Unsatisfiable {
            label(solver, vars, limit, found);
        }
        solver.rollback(&mark);
    }
}

fn residual(solver: &mut Solver, shown: &[IntVar]) -> Vec<String> {
    solver
        .residual(shown, true, &mut |var| {
            NAMES.get(var.0 as usize).map_or(format!("t{}", var.0), |name| name.to_string())
        })
        .lines
}
