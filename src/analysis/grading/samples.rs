//! Concrete inputs for where the search cannot go: past its budget, and through code that waits on unknowns.

use std::ops::ControlFlow;

use super::corpus::{Grammar, size};
use super::explore::Explorer;
use super::harness::Harness;
use crate::core::TypeId;
use crate::engine::{Palette, StopReason, Style, Term};
use crate::random::Random;

/// A `spec` with no more inputs than this can have each of them tried.
const MOST_ENUMERATED: usize = 1024;
const STEPS_PER_INPUT: u64 = 50;

/// The inputs to try of a `spec` that has more: the smallest, some on paths that were cut off, and some at random.
const SMALLEST: usize = 32;
const CUT_OFF: usize = 16;
const RANDOM: usize = 96;

const LETTERS: [char; 8] = ['a', 'b', 'a', 'e', 'Z', ' ', '7', 'c'];

/// Inputs that meet the precondition, small ones first; and whether they are all that there are.
pub fn smallest(harness: &Harness<'_>, may_be_few: bool) -> (Vec<Vec<Term>>, bool) {
    let most = if may_be_few { MOST_ENUMERATED } else { SMALLEST };
    let (mut search, mut found) = (harness.enumerate(STEPS_PER_INPUT * most as u64), Vec::new());
    let mut is_whole = true;
    for _ in 0..=most {
        match search.next_answer(harness.engine) {
            Ok(answer) => match answer.values().map(|value| value.to_term(&harness.program().ctors)).collect() {
                Some(inputs) if answer.is_ground() => found.push(inputs),
                _ => is_whole = false,
            },
            Err(StopReason::Exhausted) if is_whole => return (found, true),
            Err(_) => break,
        }
    }
    found.truncate(SMALLEST);
    (found, false)
}

/// Hands `visit` inputs that a finished search did not get to, for half of `work`. They may not meet the precondition.
pub fn beyond<B>(
    harness: &Harness<'_>,
    explorer: &mut Explorer<'_>,
    work: u64,
    mut visit: impl FnMut(&[Term]) -> ControlFlow<B>,
) -> ControlFlow<B> {
    let last_work = explorer.work() + work / 2;
    let grammars =
        [TypeId::INT, TypeId::INT, TypeId::TEXT].map(|any| Grammar::with_any(harness.engine, harness.spec, any));
    let random = Random::new(2);
    for (grammar, number) in grammars.iter().flatten().cycle().zip(0..RANDOM) {
        if explorer.work() > last_work - work / 4 {
            break;
        }
        let integers = if number % 2 == 0 { -3..4 } else { -12..13 };
        let palette = Palette { integers, letters: LETTERS.into(), are_names: false };
        let inputs = grammar.draw_inputs(number / 6, &palette, &random);
        explorer.add_work(size(&inputs) as u64);
        visit(&inputs)?;
    }
    for (way, number) in explorer.cut_off(CUT_OFF).iter().zip(0..) {
        if explorer.work() < last_work && explorer.return_to(way) {
            explorer.witness(None, Style::Telling { growth: number % 4 }).iter().try_for_each(|found| visit(found))?;
        }
    }
    ControlFlow::Continue(())
}
