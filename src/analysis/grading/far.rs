//! Inputs far from zero: a small input, with a constant of the code or a large value in the place of a number or string.
//!
//! A search that takes a recursion one step at a time never gets to `n == 1000`, nor to a number of ten digits.

use std::mem::discriminant;

use num_bigint::BigInt;
use rustc_hash::FxHashSet;

use super::harness::Harness;
use crate::core::{ExprKind, Global, Literal, PatternId, PatternKind, Program};
use crate::engine::Term;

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
pub fn inputs<'a>(harness: &Harness<'_>, bases: &'a [Vec<Term>]) -> impl Iterator<Item = Vec<Term>> + use<'a> {
    let large = LARGE.map(|n| BigInt::from(n).into()).into_iter().chain(LONG.map(Term::from));
    let parts: Vec<Term> = constants(harness).into_iter().flat_map(neighbours).chain(large).collect();
    let mut seen = FxHashSet::default();
    let variants = parts.into_iter().flat_map(move |part| {
        let places = || (0..PLACES).map(Some).chain([None]);
        bases.iter().flat_map(|base| places().map(|place| replaced(base, &part, place))).collect::<Vec<_>>()
    });
    variants.filter(move |inputs| !bases.contains(inputs) && seen.insert(inputs.clone()))
}

/// `inputs` with `new` in place of the integer or string with this number among its kind, or else of them all.
fn replaced(inputs: &[Term], new: &Term, place: Option<usize>) -> Vec<Term> {
    fn replace(term: &Term, new: &Term, is_next: &mut dyn FnMut() -> bool) -> Term {
        let kind = |term: &Term| discriminant(if let Term::BigInt(_) = term { &Term::Int(0) } else { term });
        if kind(term) == kind(new) && is_next() {
            new.clone()
        } else {
            term.map_parts(|part| replace(part, new, is_next))
        }
    }
    let mut places = 0..;
    inputs.iter().map(|input| replace(input, new, &mut || place.is_none() || place == places.next())).collect()
}

fn neighbours(constant: Literal) -> Vec<Term> {
    match constant {
        Literal::Int(n) => [n.clone(), &n + 1, &n - 1, -n].map(Term::from).into(),
        Literal::Str(text) => {
            let texts = [text.to_string(), format!("{text}a"), format!("a{text}")].map(Term::from);
            texts.into_iter().chain(text.parse::<i128>().ok().map(|n| BigInt::from(n).into())).collect()
        }
    }
}

fn constants(harness: &Harness<'_>) -> Vec<Literal> {
    let mut seen = FxHashSet::default();
    let is_far = |literal: &Literal| !matches!(literal, Literal::Int(n) if *n.magnitude() < LEAST_FAR.into());
    literals(harness)
        .into_iter()
        .filter(|literal| is_far(literal) && seen.insert(literal.clone()))
        .take(MOST_CONSTANTS)
        .collect()
}

/// The constants in the code of the harness's functions, those of the last function first.
pub fn literals(harness: &Harness<'_>) -> Vec<Literal> {
    let program = harness.program();
    let (mut found, mut seen, mut pending) = (Vec::new(), FxHashSet::default(), harness.targets.clone());
    while let Some(global) = pending.pop() {
        match global {
            Global::Constant(constant) => {
                found.extend(harness.engine.value_of(constant).and_then(|value| value.literal()))
            }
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
    found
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
