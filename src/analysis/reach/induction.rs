//! Proofs across recursion: every chain of callers is covered in finitely many frames.
//!
//! On first arriving at a function, its inputs are replaced by those of *some earlier call* of it, of which only a
//! reflexive and transitive relation to the present ones is kept. On arriving again, that relation is checked. If it
//! holds, the longer chain is a case of the shorter one and can be dropped. If not, the relation is weakened, and the
//! proof starts over. Relations can be weakened only finitely often.

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{One, Zero};
use rustc_hash::FxHashMap;

use super::frames::Frame;
use super::terms::{Node, Step, Term, Terms};
use crate::core::{Arithmetic, FunctionId};
use crate::solver::{Operand, Relation};

/// How an input of an earlier call stands to the same input of a later one.
#[derive(Clone, PartialEq)]
enum Invariant {
    Same,
    /// The two are integers, and their difference is a multiple of `step`.
    Moves {
        never_falls: bool,
        never_rises: bool,
        step: BigInt,
    },
    Free,
}

#[derive(Default)]
pub struct Induction(FxHashMap<(FunctionId, usize), Invariant>);

impl Induction {
    /// The frame of any earlier call that leads to `frame`, or of that call itself.
    pub fn generalise(&self, terms: &mut Terms<'_>, frame: &Frame) -> Step<Frame> {
        let mut earlier = frame.clone();
        for (position, input) in earlier.inputs.iter_mut().enumerate() {
            let invariant = self.0.get(&(frame.function, position)).unwrap_or(&Invariant::Same);
            *input = match (invariant, terms.operand(*input)) {
                (Invariant::Same, _) => *input,
                (Invariant::Moves { never_falls, never_rises, step }, Some(_)) => {
                    let (steps, step) =
                        (terms.fresh(), terms.add(Node::Int(Operand::Known(step.clone().into()), None)));
                    let (count, zero) = (terms.int(steps)?, Operand::Known(0.into()));
                    if *never_falls {
                        terms.post(Relation::AtMost, &zero, &count)?;
                    }
                    if *never_rises {
                        terms.post(Relation::AtMost, &count, &zero)?;
                    }
                    let moved = terms.calculate(Arithmetic::Multiply, steps, step)?;
                    terms.calculate(Arithmetic::Subtract, *input, moved)?
                }
                _ => terms.fresh(),
            };
        }
        Ok(earlier)
    }

    /// Whether the invariants hold from `earlier` to `later`, two calls of one function. If not, they do from now on.
    pub fn holds(&mut self, terms: &mut Terms<'_>, earlier: &Frame, later: &Frame) -> Step<bool> {
        let mut holds = true;
        for (position, (&before, &after)) in earlier.inputs.iter().zip(&later.inputs).enumerate() {
            let invariant = self.0.entry((later.function, position)).or_insert(Invariant::Same);
            let weaker = weaken(terms, invariant, before, after)?;
            holds &= std::mem::replace(invariant, weaker.clone()) == weaker;
        }
        Ok(holds)
    }
}

fn weaken(terms: &mut Terms<'_>, invariant: &Invariant, before: Term, after: Term) -> Step<Invariant> {
    let (falls, rises, step) = match invariant {
        _ if are_identical(terms, before, after)? => return Ok(invariant.clone()),
        Invariant::Free => return Ok(Invariant::Free),
        Invariant::Same => (true, true, BigInt::zero()),
        Invariant::Moves { never_falls, never_rises, step } => (*never_falls, *never_rises, step.clone()),
    };
    let Some((before, after)) = terms.operand(before).zip(terms.operand(after)) else { return Ok(Invariant::Free) };
    let step = match terms.solver.apply(Arithmetic::Subtract, &after, &before, 0)? {
        Operand::Known(difference) => step.gcd(&difference.to_bigint()),
        Operand::Var(_) => BigInt::one(),
    };
    let never_falls = falls && terms.is_impossible(Relation::Less, &after, &before);
    let never_rises = rises && terms.is_impossible(Relation::Less, &before, &after);
    Ok(Invariant::Moves { never_falls, never_rises, step })
}

fn are_identical(terms: &mut Terms<'_>, a: Term, b: Term) -> Step<bool> {
    let mut pending = vec![(a, b)];
    while let Some((a, b)) = pending.pop() {
        terms.spend(1)?;
        let (xs, ys) = match (terms.node(a), terms.node(b)) {
            _ if terms.resolve(a) == terms.resolve(b) => continue,
            (Node::Int(x, _), Node::Int(y, _)) if terms.solver.entailed(Relation::Equal, x, y) == Some(true) => {
                continue;
            }
            (Node::Str(x), Node::Str(y)) if x == y => continue,
            (Node::Data(x, xs), Node::Data(y, ys)) if x == y => (xs, ys),
            (Node::Closure(x, xs), Node::Closure(y, ys)) if x == y && xs.len() == ys.len() => (xs, ys),
            _ => return Ok(false),
        };
        pending.extend(xs.iter().copied().zip(ys.iter().copied()));
    }
    Ok(true)
}
