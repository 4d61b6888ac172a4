//! Concrete inputs for where the search cannot go: past its budget, and through code that waits on unknowns.

use std::ops::ControlFlow;

use super::explore::Explorer;
use super::lab::Lab;
use super::witness::{Style, witness};
use crate::engine::state::State;
use crate::engine::{StopReason, Value};

/// A `spec` with no more inputs than this can have each of them tried.
const MOST_ENUMERATED: usize = 1024;
const STEPS_PER_INPUT: u64 = 50;

/// The inputs to try of a `spec` that has more: the smallest, some on paths that were cut off, and some at random.
const SMALLEST: usize = 32;
const CUT_OFF: usize = 16;
const RANDOM: u32 = 96;

/// Inputs that meet the precondition, small ones first; and whether they are all that there are.
pub fn smallest(lab: &Lab<'_>, may_be_few: bool) -> (Vec<Vec<Value>>, bool) {
    let most = if may_be_few { MOST_ENUMERATED } else { SMALLEST };
    let (mut search, mut found) = (lab.enumerate(STEPS_PER_INPUT * most as u64), Vec::new());
    let mut is_whole = true;
    for _ in 0..=most {
        match search.next_answer(&lab.bench.engine) {
            Ok(answer) if answer.unknowns == 0 => found.push(answer.values),
            Ok(_) => is_whole = false,
            Err(StopReason::Exhausted) if is_whole => return (found, true),
            Err(_) => break,
        }
    }
    found.truncate(SMALLEST);
    (found, false)
}

/// Hands `visit` inputs that a finished search did not get to, for half of `work`. They may not meet the precondition.
pub fn beyond<B>(
    lab: &Lab<'_>,
    explorer: &mut Explorer<'_>,
    work: u64,
    mut visit: impl FnMut(&[Value]) -> ControlFlow<B>,
) -> ControlFlow<B> {
    let (inputs, last_work) = (explorer.inputs.clone(), explorer.work() + work / 2);
    let engine = &lab.bench.engine;
    for seed in 0..RANDOM {
        if explorer.work() > last_work - work / 4 {
            break;
        }
        explorer.refill();
        let mut state = State::new(engine.types.clone(), explorer.engine.meter.clone(), false);
        let unknowns: Vec<Value> = inputs.iter().map(|_| state.store.fresh()).collect();
        let types = lab.spec.inputs.iter().map(|(_, ty)| engine.types.of(engine.program(), ty));
        let style = Style::Random { seed: seed.into(), growth: seed / 4 };
        if unknowns.iter().zip(types).all(|(unknown, ty)| state.require_type(unknown, ty).is_ok())
            && let Ok(found) = witness(&mut state, &unknowns, None, style)
        {
            visit(&found)?;
        }
    }
    for (branch, seed) in explorer.cut_off(CUT_OFF).iter().zip(0..) {
        if explorer.work() < last_work && explorer.return_to(branch) {
            let style = Style::Random { seed, growth: seed as u32 % 4 };
            witness(&mut explorer.machine().state, &inputs, None, style).iter().try_for_each(|found| visit(found))?;
        }
    }
    ControlFlow::Continue(())
}
