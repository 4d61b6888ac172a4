//! Concrete inputs for where the search cannot go: past its budget, and through code that waits on unknowns.

use std::ops::ControlFlow;

use super::explore::Explorer;
use super::harness::Harness;
use crate::engine::{Handle, StopReason, Store, Style, Term};

/// A `spec` with no more inputs than this can have each of them tried.
const MOST_ENUMERATED: usize = 1024;
const STEPS_PER_INPUT: u64 = 50;

/// The inputs to try of a `spec` that has more: the smallest, some on paths that were cut off, and some at random.
const SMALLEST: usize = 32;
const CUT_OFF: usize = 16;
const RANDOM: u32 = 96;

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
    let mut store = Store::new(harness.engine);
    let inputs: Vec<Handle> = harness.spec.inputs.iter().map(|_| store.fresh()).collect();
    let has_values = inputs
        .iter()
        .zip(&harness.spec.inputs)
        .all(|(input, (_, ty))| store.require_type(input, store.type_id(ty)).is_ok());
    for seed in (0..RANDOM).filter(|_| has_values) {
        if explorer.work() > last_work - work / 4 {
            break;
        }
        let found = store.generate(&inputs, Style::Random { seed: seed.into(), growth: seed / 4 }, work);
        explorer.add_work(store.take_work());
        found.iter().try_for_each(|found| visit(found))?;
    }
    for (way, seed) in explorer.cut_off(CUT_OFF).iter().zip(0..) {
        if explorer.work() < last_work && explorer.return_to(way) {
            let style = Style::Random { seed, growth: seed as u32 % 4 };
            explorer.witness(None, style).iter().try_for_each(|found| visit(found))?;
        }
    }
    ControlFlow::Continue(())
}
