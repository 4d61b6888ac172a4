//! Inner searches, for negation and for `grab` inside an expression.
//!
//! One runs only when all that it can see is known, and is kept under its site and its arguments. The main and the side
//! search then share it, where each running its own would cost exponentially much in the depth of nesting.
//!
//! Invariant: what it finds depends on nothing else. A `grab` shows the order of its search, so nothing outside may touch
//! its fuel: it keeps its own inner searches to itself, does not cut their turns short, and starts afresh after a halt.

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

/// The fuel that an inner search may have spent by the end of a goal's first turn. It doubles with each later one.
const FIRST_TURN: u64 = 256 * STEP_FUEL;

const MOST_NESTED_SEARCHES: u32 = 10_000;

/// When this many are kept, all are forgotten but those that enclose the running one.
const MOST_KEPT: usize = 20_000;

/// A key spells out this many parts of the arguments, and knows the rest by their addresses.
const PARTS_IN_A_KEY: usize = 128;

enum Inner {
    Running(Box<Running>),
    Ended(Finding),
}

struct Running {
    driver: Driver,
    answers: Vec<Answer>,
    count: u64,
    spent: u64,
    /// For a `grab`.
    own_searches: Option<InnerSearches>,
}

/// The arguments are kept with each search, so that the addresses in its key stay theirs.
type Kept = Rc<(RefCell<Inner>, Vec<Value>)>;

#[derive(Default)]
pub struct InnerSearches(FxHashMap<(SiteId, Vec<u64>), Kept>);

impl Drop for InnerSearches {
    fn drop(&mut self) {
        if !self.0.is_empty() {
            deep(|| self.0.clear());
        }
    }
}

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
        return undecided(&format!("negations and inner `grab`s are nested more than {MOST_NESTED_SEARCHES} deep"));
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
            context.inner.0.insert(key.clone(), kept.clone());
            kept
        }
    };
    let Ok(mut inner) = kept.0.try_borrow_mut() else {
        return undecided("a negation or an inner `grab` depends on its own result");
    };
    let finding = deep(|| inner.run(context, FIRST_TURN << state.agenda[goal].turns));
    if matches!((&finding, &*inner), (Err(_), Inner::Running(running)) if running.own_searches.is_some()) {
        context.inner.0.remove(&key);
    }
    finding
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
            (Start { is_outermost: false, ..Start::of_query(query, engine.code.id, block, inputs) }, count)
        }
        _ => {
            let block = engine.block_of(Procedure::Lifted(id), Mode::TRUE);
            (
                Start {
                    code: engine.code.id,
                    block,
                    inputs,
                    unknowns: Vec::new(),
                    shows_result: false,
                    is_outermost: false,
                },
                1,
            )
        }
    };
    Ok(Inner::Running(Box::new(Running {
        own_searches: args.get(site.width()).map(|_| InnerSearches::default()),
        driver: Driver::new(engine, start, context.strategy, Integers::All),
        answers: Vec::new(),
        count,
        spent: 0,
    })))
}

impl Inner {
    fn run(&mut self, context: &mut Context<'_>, budget: u64) -> Step<Finding> {
        let finding = match self {
            Self::Ended(finding) => return Ok(finding.clone()),
            // Other paths have taken it further, and its next step may be as long as all before it.
            Self::Running(running) if running.spent >= budget => Finding::Unfinished,
            Self::Running(running) => {
                let before = context.engine.meter.fuel.get();
                let finding = running.take_turn(context, context.until.min(before + budget - running.spent));
                running.spent += context.engine.meter.fuel.get() - before;
                finding?
            }
        };
        if !matches!(finding, Finding::Unfinished) {
            *self = Self::Ended(finding.clone());
        }
        Ok(finding)
    }
}

impl Running {
    fn take_turn(&mut self, outer: &mut Context<'_>, until: u64) -> Step<Finding> {
        let (inner, deadline) = self.own_searches.as_mut().map_or((&mut *outer.inner, until), |own| (own, u64::MAX));
        let mut context =
            Context { inner, troubles: outer.troubles, until: deadline, nesting: outer.nesting + 1, ..*outer };
        while let wanted @ 1.. = self.count - self.answers.len() as u64 {
            match self.driver.advance(&mut context, wanted, until) {
                Progress::Answer(answer) => self.answers.push(answer.as_tuple(context.engine)),
                Progress::Paused => return Ok(Finding::Unfinished),
                Progress::Halted => return Err(Stop::Halt),
                Progress::Finished if let Some(why) = self.driver.undecided.take() => {
                    return Ok(Finding::Undecided(Rc::new(why)));
                }
                Progress::Finished => break,
            }
        }
        Ok(Finding::Answers(std::mem::take(&mut self.answers).into()))
    }
}
