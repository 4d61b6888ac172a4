//! Inner searches, for negation and for `grab` inside an expression.
//!
//! One runs only when all that it can see is known, so its outcome depends on nothing but its site and its arguments.
//! It is kept under those. The main and the side search then share it, where each running its own would cost
//! exponentially much in the depth of nesting.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::Context;
use super::driver::{Driver, Progress};
use crate::core::{ExprKind, QueryForm};
use crate::engine::answer::Answer;
use crate::engine::code::{Mode, Procedure, SiteId};
use crate::engine::machine::{Finding, Start};
use crate::engine::meter::STEP_FUEL;
use crate::engine::state::{GoalId, State, Step, Stop, Task};
use crate::engine::value::{Value, View};
use crate::engine::{Integers, Undecided};
use crate::syntax::deep;

/// The fuel of an inner search's first turn. Each later one is twice as long.
const FIRST_TURN: u64 = 256 * STEP_FUEL;

pub const MOST_NESTED_SEARCHES: u32 = 10_000;

/// When this many are kept, those that are not running are forgotten.
const MOST_KEPT: usize = 20_000;

/// A key spells out this many parts of the arguments, and knows the rest by their addresses.
const PARTS_IN_A_KEY: usize = 128;

enum Inner {
    Running { driver: Box<Driver>, answers: Vec<Answer>, count: u64 },
    Ended(Finding),
}

/// The arguments are kept with each search, so that the addresses in its key stay theirs.
type Kept = Rc<(RefCell<Inner>, Vec<Value>)>;

#[derive(Default)]
pub struct InnerSearches(FxHashMap<(SiteId, Vec<u64>), Kept>);

fn key_of(args: &[Value]) -> Vec<u64> {
    let (mut key, mut pending) = (Vec::new(), Vec::from_iter(args));
    while let Some(value) = pending.pop() {
        // The first word tells how to read the second, so that different arguments never have the same key.
        key.extend(match value.view() {
            View::Data(ctor, _) if key.len() < 2 * PARTS_IN_A_KEY => [1, u64::from(ctor.0)],
            View::Function(function, held) if key.len() < 2 * PARTS_IN_A_KEY => {
                [2 + held.len() as u64, u64::from(function.0)]
            }
            _ => [0, value.identity()],
        });
        if key[key.len() - 2] != 0 {
            pending.extend(value.parts());
        }
    }
    key
}

/// Lets the inner search of `goal` run for one turn.
pub(super) fn give_turn(context: &mut Context<'_>, state: &mut State, goal: GoalId) -> Step<Finding> {
    let (Task::Truth(site) | Task::Grab(site)) = state.agenda[goal].task else {
        unreachable!("it has an inner search")
    };
    state.origin = state.agenda[goal].origin;
    let span = Some(context.engine.program()[state.origin].span);
    let undecided = |reason: &str| Ok(Finding::Undecided(Rc::new(Undecided { reason: reason.to_owned(), span })));
    if context.nesting >= MOST_NESTED_SEARCHES {
        return undecided("negations and inner `grab`s are nested more than 10,000 deep");
    }
    let args = state.agenda.args(goal);
    let args: Vec<Value> = args[..args.len() - 1].iter().map(|arg| state.export(arg, Value::unknown)).collect();
    let key = (site, key_of(&args));
    let kept = match context.inner.0.get(&key) {
        Some(kept) => kept.clone(),
        None => {
            let kept = Rc::new((RefCell::new(begin(context, state, site, &args)?), args));
            if context.inner.0.len() >= MOST_KEPT {
                context.inner.0.retain(|_, kept| Rc::strong_count(kept) > 1);
            }
            context.inner.0.insert(key, kept.clone());
            kept
        }
    };
    let Ok(mut inner) = kept.0.try_borrow_mut() else {
        return undecided("a negation or an inner `grab` depends on its own result");
    };
    let until = context.until.min(context.engine.meter.fuel.get() + (FIRST_TURN << state.agenda[goal].turns));
    let mut context = context.until(until);
    context.nesting += 1;
    deep(|| inner.run(&mut context))
}

fn begin(context: &Context<'_>, state: &mut State, id: SiteId, args: &[Value]) -> Step<Inner> {
    let (engine, site) = (context.engine, context.engine.site(id));
    let inputs = args[..site.width()].to_vec();
    let (start, count) = match (&engine.program()[site.key.expr()].kind, args.get(site.width())) {
        (ExprKind::Grab { query, .. }, Some(count)) => {
            let count = match count.to_bigint() {
                None if count.is(&Value::EMPTY) => u64::MAX,
                Some(n) if n.sign() != num_bigint::Sign::Minus => n.try_into().unwrap_or(u64::MAX),
                _ => return state.fault("a count of zero or more", count),
            };
            let mode = if query.form == QueryForm::Exists { Mode::TRUE } else { Mode::Value };
            let block = *site.query.get_or_init(|| engine.query_block(query, &site.captures, mode));
            (Start { is_outermost: false, ..Start::of_query(query, block, inputs) }, count)
        }
        _ => {
            let block = engine.block_of(Procedure::Lifted(id), Mode::TRUE);
            (Start { block, inputs, unknowns: Vec::new(), shows_result: false, is_outermost: false }, 1)
        }
    };
    Ok(Inner::Running {
        driver: Box::new(Driver::new(engine, start, context.strategy, Integers::All)),
        answers: Vec::new(),
        count,
    })
}

impl Inner {
    fn run(&mut self, context: &mut Context<'_>) -> Step<Finding> {
        loop {
            let (driver, answers, count) = match self {
                Self::Ended(finding) => return Ok(finding.clone()),
                Self::Running { driver, answers, count } => (driver, answers, *count),
            };
            let wanted = count - answers.len() as u64;
            match (wanted > 0).then(|| driver.advance(context, wanted)) {
                Some(Progress::Answer(answer)) => answers.push(answer.as_tuple(context.engine)),
                Some(Progress::Paused) => return Ok(Finding::Unfinished),
                Some(Progress::Halted) => return Err(Stop::Halt),
                Some(Progress::Finished) if let Some(why) = driver.undecided.take() => {
                    *self = Self::Ended(Finding::Undecided(Rc::new(why)))
                }
                Some(Progress::Finished) | None => {
                    *self = Self::Ended(Finding::Answers(std::mem::take(answers).into()))
                }
            }
        }
    }
}
