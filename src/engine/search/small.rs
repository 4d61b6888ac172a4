//! Small inner searches, which the backtracker finishes on the spot. The code round one then need not park, and no search is
//! set up for it.
//!
//! Invariant: whether a search counts as small depends on its site and its arguments alone, so a step can be taken again.
//! It makes no guess and asks no table, and so its answers come in the order that the main search would start with.

use super::Context;
use super::inner::{start_of_grab, start_of_test};
use crate::core::ExprKind;
use crate::engine::answer::Gathered;
use crate::engine::backtracker::{Backtracker, Pause};
use crate::engine::code::Mode;
use crate::engine::machine::SmallSearch;
use crate::engine::state::{Step, Stop, Task};
use crate::engine::value::Value;
use crate::engine::{Engine, Strategy};

/// The steps that a search starts with, those that it gains with each answer, and the most answers.
const FIRST_STEPS: u64 = 768;
const STEPS_PER_ANSWER: u64 = 48;
const MOST_ANSWERS: u64 = 2048;

/// An inner `grab` inside one gets no further ones.
const MOST_NESTED: u32 = 1;

impl Context<'_> {
    /// None where an inner search is to be watched, or to keep to another order.
    pub(super) fn small_search(&self) -> Option<SmallSearch> {
        (self.strategy == Strategy::Interleave && self.engine.observer().is_none()).then_some(search)
    }
}

/// See `SmallSearch`.
pub(super) fn search(engine: &Engine, task: Task, args: &[Value], is_denied: bool) -> Step<Option<Value>> {
    search_within(engine, task, args, is_denied, 0)
}

fn search_within(engine: &Engine, task: Task, args: &[Value], is_denied: bool, nesting: u32) -> Step<Option<Value>> {
    let (Task::Truth(id) | Task::Grab(id)) = task else { return Ok(None) };
    let site = engine.site(id);
    let (inputs, is_grab) = (args[..site.width()].to_vec(), task == Task::Grab(id));
    let (start, wanted, is_distinct) = match (&engine.program()[site.key.expr()].kind, args.get(site.width())) {
        (ExprKind::Grab { query, .. }, Some(count)) if is_grab && query.key.is_none() => {
            let count =
                if count.is(&Value::EMPTY) { Some(u64::MAX) } else { count.small().and_then(|n| n.try_into().ok()) };
            let Some(count) = count else { return Ok(None) };
            (start_of_grab(engine, id, query, inputs), count, query.is_distinct)
        }
        _ if is_grab => return Ok(None),
        // A test is true once for each way, so it has one result only if it has no second way.
        _ => (start_of_test(engine, id, Mode::TRUE, inputs), if is_denied { 1 } else { 2 }, false),
    };
    let Some(mut backtracker) = Backtracker::new(engine, &start, Some(0)) else { return Ok(None) };
    let (mut answers, mut found, mut steps) = (Gathered::new(is_distinct), 0, FIRST_STEPS);
    while answers.count() < wanted {
        // Where a test holds, the errors of its other ways may be the user's to hear of.
        let pause = backtracker.run(engine, steps, is_grab || is_denied);
        steps = backtracker.steps_left();
        match pause {
            _ if engine.meter.must_stop() => return Err(Stop::Halt),
            _ if backtracker.has_cut_off => return Ok(None),
            Pause::Answer(answer, _) if answer.is_ground() && found < MOST_ANSWERS => {
                answers.add(engine, answer);
                (found, steps) = (found + 1, steps + STEPS_PER_ANSWER);
            }
            Pause::Grab(site, args) if nesting < MOST_NESTED => {
                let Some(list) = search_within(engine, Task::Grab(site), &args, false, nesting + 1)? else {
                    return Ok(None);
                };
                backtracker.take_list(list);
            }
            Pause::Finished => break,
            _ => return Ok(None),
        }
    }
    Ok(if is_grab { answers.finish().ok() } else { (found < 2).then(|| Value::bool(found == 1)) })
}
