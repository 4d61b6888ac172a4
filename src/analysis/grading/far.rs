//! Inputs far from zero: a small input, with a constant of the code or a large value in the place of a number or string.
//!
//! A search that takes a recursion one step at a time never gets to `n == 1000`, nor to a number of ten digits.

use num_bigint::BigInt;
use rustc_hash::FxHashSet;

use super::lab::Lab;
use super::outcome::{Inputs, Part};
use crate::core::{ExprKind, Global, Literal, PatternId, PatternKind, Program};
use crate::engine::{Value, View};

/// Only this many of the code's constants are tried.
const MOST_CONSTANTS: usize = 24;

/// The search has tried the integers that are nearer to zero.
const LEAST_FAR: u32 = 8;

/// A value is put in each of the first few places of its kind in an input, and then in all.
const PLACES: usize = 3;

const LARGE: [i128; 8] =
    [257, 1234, 98_765, 7_654_321, 5_000_000_029, 98_765_432_109_876_543_210, -1234, -5_000_000_029];
const LONG: [&str; 2] = ["The quick brown fox jumps over the lazy dog, 42 times!", "abcdefghijkllkjihgfedcba"];

/// Variants of `bases`, the likeliest to show a fault first. They may not meet the precondition.
pub fn inputs<'a>(lab: &Lab<'_>, bases: &'a [Inputs]) -> impl Iterator<Item = Inputs> + use<'a> {
    let large = LARGE.map(|n| Part::Int(n.into())).into_iter().chain(LONG.map(|text| Part::Text(text.to_owned())));
    let parts: Vec<Part> = constants(lab).into_iter().flat_map(neighbours).chain(large).collect();
    let mut seen = FxHashSet::default();
    let variants = parts.into_iter().flat_map(move |part| {
        let places = || (0..PLACES).map(Some).chain([None]);
        bases.iter().flat_map(|base| places().map(|place| base.with(&part, place))).collect::<Vec<_>>()
    });
    variants.filter(move |inputs| !bases.contains(inputs) && seen.insert(inputs.clone()))
}

fn neighbours(constant: Literal) -> Vec<Part> {
    match constant {
        Literal::Int(n) => [n.clone(), &n + 1, &n - 1, -n].map(Part::Int).into(),
        Literal::Str(text) => {
            let texts = [text.to_string(), format!("{text}a"), format!("a{text}")].map(Part::Text);
            texts.into_iter().chain(text.parse::<i128>().ok().map(|n| Part::Int(BigInt::from(n)))).collect()
        }
    }
}

/// The constants in the code of the lab's functions, those of the last function first.
fn constants(lab: &Lab<'_>) -> Vec<Literal> {
    let program = lab.program();
    let (mut found, mut seen, mut pending) = (Vec::new(), FxHashSet::default(), lab.targets.clone());
    while let Some(global) = pending.pop() {
        match global {
            Global::Constant(constant) => found.extend(lab.bench.engine.constant(constant).as_ref().and_then(literal)),
            Global::Function(function) if !seen.insert(function) => {}
            Global::Function(function) => {
                for expr in program.descendants(program[function].body) {
                    match &program[expr].kind {
                        ExprKind::Literal(literal) => found.push(literal.clone()),
                        ExprKind::Function(function) => pending.push(Global::Function(*function)),
                        ExprKind::Constant(constant) => pending.push(Global::Constant(*constant)),
                        ExprKind::Match { arms, .. } | ExprKind::Try { arms, .. } => {
                            arms.iter().for_each(|arm| add_literals(program, arm.pattern, &mut found));
                        }
                        _ => {}
                    }
                }
            }
        }
    }
    let mut seen = FxHashSet::default();
    let is_far = |literal: &Literal| !matches!(literal, Literal::Int(n) if *n.magnitude() < LEAST_FAR.into());
    found.into_iter().filter(|literal| is_far(literal) && seen.insert(literal.clone())).take(MOST_CONSTANTS).collect()
}

fn literal(value: &Value) -> Option<Literal> {
    match value.view() {
        View::Text(text) => Some(Literal::Str(text.into())),
        _ => value.to_bigint().map(Literal::Int),
    }
}

fn add_literals(program: &Program, pattern: PatternId, found: &mut Vec<Literal>) {
    let mut pending = vec![pattern];
    while let Some(pattern) = pending.pop() {
        match &program[pattern].kind {
            PatternKind::Literal(literal) => found.push(literal.clone()),
            PatternKind::Construct(_, fields) => pending.extend(fields),
            PatternKind::Any | PatternKind::Bind(_) => {}
        }
    }
}
