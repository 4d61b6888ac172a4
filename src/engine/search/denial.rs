//! A negation that waits on unknowns which nothing decides. Its search is run on them as they are, and if that ends,
//! the negation holds just where none of its answers does.
//!
//! Invariant: as for an inner `grab`, what it finds depends on nothing outside it.

use rustc_hash::FxHashMap;

use super::Context;
use super::driver::{Driver, Progress};
use super::inner::{self, Inner};
use crate::core::{ExprKind, Query, QueryForm};
use crate::engine::answer::Answer;
use crate::engine::machine::{Choice, Finding, Machine, Reading, Start};
use crate::engine::state::{Readiness, State, Step, Stop, Task};
use crate::engine::value::{Value, Var};
use crate::engine::{Integers, Undecided};
use crate::syntax::deep;

/// The most fuel for a search that has had to guess, and so may be endless.
const FUEL_FOR_GUESSING: u64 = 1 << 14;

/// The most for any other.
const MOST_FUEL: u64 = 1 << 25;

/// So many may run inside each other, each with a quarter of the fuel of the one round it.
const MOST_NESTED: u32 = 5;

/// For a path that can only wait: the step that settles one of its negations, if there is one.
pub(super) fn next(context: &mut Context<'_>, machine: &Machine) -> Step<Option<Choice>> {
    let (engine, state, agenda) = (context.engine, &machine.state, &machine.state.agenda);
    // A table leaves it undecided, since its caller may know more. Inside such a search there is no more to know.
    let is_in_table = machine.table_caller.is_in_table();
    let may_know_more = is_in_table && context.inner.denials == 0 && machine.table_caller.reading != Reading::Final;
    if may_know_more || context.inner.denials >= MOST_NESTED {
        return Ok(None);
    }
    let mut waiting = Vec::from_iter(agenda.parked().filter(|&goal| agenda[goal].readiness == Readiness::Wait));
    // What must hold splits the answers, and less so once more is ruled out.
    waiting.sort_by_key(|&goal| matches!(agenda[goal].task, Task::Grab(_)));
    for &goal in &waiting {
        let (task @ (Task::Truth(site) | Task::Grab(site)), [operands @ .., result]) =
            (agenda[goal].task, agenda.args(goal))
        else {
            continue;
        };
        let open = state.unknowns(operands);
        let numbers: FxHashMap<Var, Var> = open.iter().copied().zip((0..).map(Var)).collect();
        let export = |operand| state.export(operand, |root| Value::unknown(numbers[&root]));
        let args: Vec<Value> = operands.iter().map(export).collect();
        let start = match (task, &engine.program()[engine.site(site).key.expr()].kind, args.split_last()) {
            (Task::Truth(_), ..) => inner::start_of_test(engine, site, inner::proof(context), args.clone()),
            // A call with `_` asks in this way whether it can be false.
            (_, ExprKind::Grab { query, .. }, Some((count, inputs)))
                if is_a_test(query) && count.small() == Some(1) && must_have_items(state, result) =>
            {
                inner::start_of_grab(engine, site, query, inputs.to_vec())
            }
            _ => continue,
        };
        let entry = match context.inner.find(site, &args) {
            Ok(entry) => entry,
            Err(vacancy) => {
                let finding = match deep(|| search(context, Start { open: open.len() as u32, ..start }))? {
                    Some(answers) => Finding::Ways(answers.into()),
                    None => Finding::Undecided(Undecided::new(String::new(), None).into()),
                };
                context.inner.note_finding(&finding);
                context.inner.insert(vacancy, Inner::Ended(finding, None), args)
            }
        };
        if let Inner::Ended(finding @ Finding::Ways(_), _) = &*entry.search.borrow() {
            return Ok(Some(Choice::Found(goal, finding.clone())));
        }
    }
    // In place, the negations that a table has left undecided are this path's own.
    let in_place = || waiting.into_iter().find_map(|goal| machine.denial_beyond_table(engine, goal));
    Ok(if is_in_table { None } else { in_place().or_else(|| machine.way_to_insist()) })
}

fn is_a_test(query: &Query) -> bool {
    query.form == QueryForm::Exists && query.reported.is_empty() && query.key.is_none()
}

fn must_have_items(state: &State, list: &Value) -> bool {
    state.resolve(list).var().is_some_and(|root| !state.admits(root, &Value::NIL))
}

/// All the values of the open unknowns for which there is a way. None if they cannot be had, or put as tests.
fn search(outer: &mut Context<'_>, start: Start) -> Step<Option<Vec<Answer>>> {
    let (engine, meter, depth) = (outer.engine, &outer.engine.meter, outer.inner.denials);
    let mut driver = Driver::new(engine, start, outer.strategy, Integers::All);
    let mut own = outer.inner.for_grab(engine, outer.strategy, false);
    own.denials += 1;
    if engine.has_tables {
        own.tables(outer.strategy).denials.set(own.denials);
    }
    let (inner, nesting) = (&mut own, outer.nesting + 1);
    let mut context = Context {
        inner,
        troubles: outer.troubles,
        until: u64::MAX,
        nesting,
        streams: false,
        is_passive: false,
        ..*outer
    };
    let (before, was_in_grab, mut answers) = (meter.fuel.get(), meter.in_grab.replace(true), Vec::new());
    let (lot, most) = (FUEL_FOR_GUESSING >> (2 * depth), MOST_FUEL >> (2 * depth));
    let mut pause_at = before + lot;
    let found = loop {
        match driver.advance(&mut context, u64::MAX, pause_at) {
            Progress::Answer(answer) if answer.covers_all() => break Ok(Some(vec![answer])),
            Progress::Answer(answer) if answer.can_be_denied() => answers.push(answer),
            Progress::Paused if !driver.walker.has_guessed && pause_at < before + most => pause_at += lot,
            Progress::Finished if driver.undecided.is_none() => break Ok(Some(answers)),
            Progress::Halted => break Err(Stop::Halt),
            _ => break Ok(None),
        }
    };
    meter.in_grab.set(was_in_grab);
    found
}
