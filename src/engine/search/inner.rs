//! Inner searches, for negation and for `grab` inside an expression.
//!
//! One runs only when all that it can see is known, and is kept under its site and its arguments. The main and the side
//! search then share it, where each running its own would cost exponentially much in the depth of nesting.
//!
//! Invariant: what it finds depends on nothing else. A `grab` shows the order of its search, so nothing outside may touch
//! its fuel: it keeps its own inner searches to itself, does not cut their turns short, starts afresh after a halt, and
//! does not go by work that depends on which cells are shared. `grab all` and `by` do share their tables, so the one sorts its list, and the tables keep the other's.

use std::rc::Rc;

use super::Context;
use super::cache::InnerSearches;
use super::driver::{Driver, Progress};
use crate::core::{ExprKind, Query, QueryForm};
use crate::engine::answer::Gathered;
use crate::engine::code::{Mode, Procedure, SiteId};
use crate::engine::machine::{Finding, Machine, Start};
use crate::engine::meter::STEP_FUEL;
use crate::engine::state::{GoalId, State, Step, Stop, Task};
use crate::engine::value::{Digest, Value};
use crate::engine::{Engine, Integers, Undecided};
use crate::syntax::deep;

/// The fuel that an inner search may have spent by the end of a goal's first turn. It doubles with each later one.
pub(super) const FIRST_TURN: u64 = 256 * STEP_FUEL;

const MOST_NESTED_SEARCHES: u32 = 10_000;

/// A path keeps the answers that it was given, to take its steps again. It leaves them to the cache if they have this
/// many cells, and took little enough fuel for each that they can be found again.
const MANY_CELLS: u64 = 256;
const CHEAP_CELL: u64 = 64;

const CELLS_PER_ITEM: u64 = 4;

pub(super) enum Inner {
    Running(Box<Running>),
    /// With the hash of the answers, if paths do not keep them.
    Ended(Finding, Option<u64>),
}

pub(super) struct Running {
    driver: Driver,
    answers: Gathered,
    count: u64,
    spent: u64,
    /// For a `grab`.
    own_searches: Option<InnerSearches>,
}

/// Lets the inner search of `goal` run for one turn.
pub(super) fn give_turn(context: &mut Context<'_>, machine: &mut Machine, goal: GoalId) -> Step<Finding> {
    let state = &mut machine.state;
    let context = &mut context.until(context.until);
    // Its table can wait for those that it needs, which takes no native stack.
    context.is_passive |= machine.table_caller.is_in_table() && matches!(state.agenda[goal].task, Task::HasResult(_));
    Ok(match run(context, state, goal, FIRST_TURN << state.agenda[goal].turns)? {
        (_, Some(hash)) if context.engine.observer().is_none() => Finding::Cached(hash),
        (finding, _) => finding,
    })
}

/// The answers that a `Finding::Cached` stands for.
pub(super) fn look_up(context: &mut Context<'_>, state: &mut State, goal: GoalId, hash: u64) -> Step<Finding> {
    match run(&mut context.until(u64::MAX), state, goal, u64::MAX)? {
        (finding, found) if found == Some(hash) => Ok(finding),
        _ => state.too_large("an inner `grab` gave another list when it was run again, which is a fault in relish"),
    }
}

/// Runs the inner search of `goal` until it has had `budget` in all.
fn run(context: &mut Context<'_>, state: &mut State, goal: GoalId, budget: u64) -> Step<(Finding, Option<u64>)> {
    let task @ (Task::Truth(site) | Task::Grab(site) | Task::HasResult(site)) = state.agenda[goal].task else {
        unreachable!("it has an inner search")
    };
    state.origin = state.agenda[goal].origin;
    let args = state.agenda.args(goal);
    let args: Vec<Value> = args[..args.len() - 1].iter().map(|arg| state.export(arg, Value::unknown)).collect();
    run_on(context, state, task, site, args, budget)
}

/// What the inner `grab` of a site has come to on known arguments, once it has had `budget` in all.
pub(super) fn list_for(context: &mut Context<'_>, site: SiteId, args: Vec<Value>, budget: u64) -> Step<Finding> {
    let engine = context.engine;
    let mut state = State::new(engine.types.clone(), engine.meter.clone(), false);
    state.origin = engine.site(site).key.expr();
    Ok(run_on(context, &mut state, Task::Grab(site), site, args, budget)?.0)
}

fn run_on(
    context: &mut Context<'_>,
    state: &mut State,
    task: Task,
    site: SiteId,
    args: Vec<Value>,
    budget: u64,
) -> Step<(Finding, Option<u64>)> {
    let span = Some(context.engine.program()[state.origin].span);
    let undecided = |reason: &str| Ok((Finding::Undecided(Rc::new(Undecided::new(reason.to_owned(), span))), None));
    if context.nesting >= MOST_NESTED_SEARCHES {
        return undecided(&format!("negations and inner `grab`s are nested more than {MOST_NESTED_SEARCHES} deep"));
    }
    let entry = match context.inner.find(site, &args) {
        Ok(entry) => entry,
        Err(vacancy) => {
            let search = begin(context, state, task, site, &args)?;
            context.inner.insert(vacancy, search, args)
        }
    };
    let Ok(mut inner) = entry.search.try_borrow_mut() else {
        return undecided("a negation or an inner `grab` depends on its own result");
    };
    let running = match &mut *inner {
        Inner::Ended(finding, hash) => return Ok((finding.clone(), *hash)),
        // Other paths have taken it further, and its next step may be as long as all before it.
        Inner::Running(running) if running.spent >= budget => {
            return Ok((Finding::Unfinished(entry.waiters.clone()), None));
        }
        Inner::Running(running) => running,
    };
    let (meter, is_grab) = (&context.engine.meter, running.own_searches.is_some());
    let (before, was_in_grab) = (meter.fuel.get(), meter.in_grab.replace(meter.in_grab.get() || is_grab));
    let until = context.until.min(before.saturating_add(budget - running.spent));
    let finding = deep(|| running.take_turn(context, until));
    meter.in_grab.set(was_in_grab);
    let fuel = meter.fuel.get() - before;
    running.spent += fuel;
    let has_met_tables = running.own_searches.as_ref().is_some_and(|own| own.has_met_tables);
    context.inner.has_met_tables |= has_met_tables;
    if finding.is_err() && is_grab {
        context.inner.remove(&entry);
    }
    let Some(finding) = finding? else {
        context.inner.note_unfinished(fuel);
        return Ok((Finding::Unfinished(entry.waiters.clone()), None));
    };
    if matches!(&finding, Finding::Undecided(why) if why.awaits.is_some()) {
        context.inner.remove(&entry);
        return Ok((finding, None));
    }
    let finding = match has_met_tables && running.driver.ranking.is_some() {
        true => context.inner.tables(context.strategy).first_pick(entry.key, &entry.args, finding),
        false => finding,
    };
    let hash = match &finding {
        // Its items are mostly the tables' own, and paths keep it.
        Finding::List(list) if has_met_tables => {
            context.inner.add(CELLS_PER_ITEM * list.items().count() as u64);
            None
        }
        _ => {
            let Digest { hash, size } = context.inner.note_finding(&finding);
            (size >= MANY_CELLS.max(running.spent / CHEAP_CELL) && !has_met_tables).then_some(hash)
        }
    };
    *inner = Inner::Ended(finding.clone(), hash);
    Ok((finding, hash))
}

fn begin(context: &mut Context<'_>, state: &mut State, task: Task, id: SiteId, args: &[Value]) -> Step<Inner> {
    let (engine, site) = (context.engine, context.engine.site(id));
    if let (Task::Grab(_), Some(search)) = (task, context.small_search())
        && let Some(list) = search(engine, task, args, false)?
    {
        context.inner.note_finding(&Finding::List(list.clone()));
        return Ok(Inner::Ended(Finding::List(list), None));
    }
    let inputs = args[..site.width()].to_vec();
    let (start, count) = match (&engine.program()[site.key.expr()].kind, args.get(site.width())) {
        (ExprKind::Grab { query, .. }, Some(count)) => {
            let count = match count.to_bigint() {
                None if count.is(&Value::EMPTY) => u64::MAX,
                Some(n) if n.sign() != num_bigint::Sign::Minus => n.try_into().unwrap_or(u64::MAX),
                _ => return state.fault("a count of zero or more", count),
            };
            (start_of_grab(engine, id, query, inputs), count)
        }
        _ if let Task::HasResult(_) = task => (start_of_test(engine, id, Mode::Value, inputs), 1),
        _ => (start_of_test(engine, id, proof(context), inputs), 1),
    };
    let mut driver = Driver::new(engine, start.clone(), context.strategy, Integers::All);
    if let (ExprKind::Grab { query, .. }, Task::Grab(_)) = (&engine.program()[site.key.expr()].kind, task) {
        driver.rank(engine, query, &site.captures, || start);
    }
    Ok(Inner::Running(Box::new(Running {
        own_searches: args
            .get(site.width())
            .map(|_| context.inner.for_grab(engine, context.strategy, shares_tables(count, &driver))),
        driver,
        answers: Gathered::new(
            matches!(&engine.program()[site.key.expr()].kind, ExprKind::Grab { query, .. } if query.is_distinct),
        ),
        count,
        spent: 0,
    })))
}

fn shares_tables(count: u64, driver: &Driver) -> bool {
    count == u64::MAX || driver.ranking.is_some()
}

/// Only whether a test can be true matters, and a table that asks must not be asked for its own `false`.
pub(super) fn proof(context: &Context<'_>) -> Mode {
    Mode::Bool { truth: true, strict: true, monotone: context.engine.has_tables && context.nesting > 0 }
}

pub(super) fn start_of_test(engine: &Engine, site: SiteId, mode: Mode, inputs: Vec<Value>) -> Start {
    let block = engine.block_of(Procedure::Lifted(site), mode);
    Start { inputs, shows_result: false, is_outermost: false, ..engine.start_of(block) }
}

pub(super) fn start_of_grab(engine: &Engine, site: SiteId, query: &Query, inputs: Vec<Value>) -> Start {
    let (site, mode) = (engine.site(site), if query.form == QueryForm::Exists { Mode::TRUE } else { Mode::Value });
    let block = *site.query.get_or_init(|| engine.query_block(query, &site.captures, mode));
    Start { is_outermost: false, ..Start::of_query(query, engine.code.id, block, inputs) }
}

impl Running {
    /// None if it is not finished.
    fn take_turn(&mut self, outer: &mut Context<'_>, until: u64) -> Step<Option<Finding>> {
        let shares_tables = shares_tables(self.count, &self.driver);
        let is_passive = outer.is_passive && (self.own_searches.is_none() || shares_tables);
        let (inner, deadline) = self.own_searches.as_mut().map_or((&mut *outer.inner, until), |own| (own, u64::MAX));
        let mut context = Context {
            inner,
            troubles: outer.troubles,
            until: deadline,
            nesting: outer.nesting + 1,
            streams: self.count < u64::MAX,
            is_passive,
            ..*outer
        };
        while let wanted @ 1.. = self.count - self.answers.count() {
            match self.driver.advance(&mut context, wanted, until) {
                Progress::Answer(answer) => self.answers.add(context.engine, answer),
                Progress::Paused => return Ok(None),
                Progress::Halted => return Err(Stop::Halt),
                Progress::Finished if let Some(why) = self.driver.undecided.take() => {
                    return Ok(Some(Finding::Undecided(Rc::new(why))));
                }
                Progress::Finished => break,
            }
        }
        if shares_tables && context.inner.has_met_tables && self.driver.ranking.is_none() {
            // Their order has depended on which tables were full already.
            self.answers.sort(&context.engine.program().ctors);
        }
        Ok(Some(
            std::mem::take(&mut self.answers)
                .finish()
                .map_or_else(|answers| Finding::Answers(answers.into()), Finding::List),
        ))
    }
}
