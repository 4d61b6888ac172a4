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
use super::questions::Comparison;
use super::symbols::{Step, Symbol, Symbols};
use crate::core::{Arithmetic, FunctionId, Literal, Order};
use crate::engine::Form;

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
    pub fn generalise(&self, symbols: &mut Symbols, frame: &Frame) -> Step<Frame> {
        let mut earlier = frame.clone();
        for (position, input) in earlier.inputs.iter_mut().enumerate() {
            let invariant = self.0.get(&(frame.function, position)).unwrap_or(&Invariant::Same);
            *input = match invariant {
                Invariant::Same => *input,
                Invariant::Moves { never_falls, never_rises, step } if symbols.is_int(*input) => {
                    let (steps, [step, zero]) =
                        (symbols.fresh(), [step.clone(), 0.into()].map(|n| symbols.literal(Literal::Int(n))));
                    if *never_falls {
                        symbols.order(Order::AtLeast, steps, zero)?;
                    }
                    if *never_rises {
                        symbols.order(Order::AtMost, steps, zero)?;
                    }
                    let moved = symbols.calculate(Arithmetic::Multiply, steps, step)?;
                    symbols.calculate(Arithmetic::Subtract, *input, moved)?
                }
                _ => symbols.fresh(),
            };
        }
        Ok(earlier)
    }

    /// Whether the invariants hold from `earlier` to `later`, two calls of one function. If not, they do from now on.
    pub fn holds(&mut self, symbols: &mut Symbols, earlier: &Frame, later: &Frame) -> Step<bool> {
        let mut holds = true;
        for (position, (&before, &after)) in earlier.inputs.iter().zip(&later.inputs).enumerate() {
            let invariant = self.0.entry((later.function, position)).or_insert(Invariant::Same);
            let weaker = weaken(symbols, invariant, before, after)?;
            holds &= std::mem::replace(invariant, weaker.clone()) == weaker;
        }
        Ok(holds)
    }
}

fn weaken(symbols: &mut Symbols, invariant: &Invariant, before: Symbol, after: Symbol) -> Step<Invariant> {
    let (falls, rises, step) = match invariant {
        _ if matches!(symbols.compare(before, after)?, Comparison::Same) => return Ok(invariant.clone()),
        Invariant::Free => return Ok(Invariant::Free),
        Invariant::Same => (true, true, BigInt::zero()),
        Invariant::Moves { never_falls, never_rises, step } => (*never_falls, *never_rises, step.clone()),
    };
    if !symbols.is_int(before) || !symbols.is_int(after) {
        return Ok(Invariant::Free);
    }
    let difference = symbols.calculate(Arithmetic::Subtract, after, before)?;
    let step = if let Form::Int(Some(known)) = symbols.form(difference) {
        step.gcd(&known.to_bigint())
    } else {
        BigInt::one()
    };
    let mut is_never = |order| {
        let mark = symbols.mark();
        let is_refuted = symbols.order(order, after, before).is_err() || symbols.store.check().is_err();
        symbols.rollback(mark);
        symbols.spend(0).map(|()| is_refuted)
    };
    Ok(Invariant::Moves {
        never_falls: falls && is_never(Order::Less)?,
        never_rises: rises && is_never(Order::Greater)?,
        step,
    })
}
