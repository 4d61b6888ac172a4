//! `grab ... by`: branch and bound.
//!
//! A *round* is one search, which keeps the best so many answers and has the worst of their keys as its bound. Once it
//! ends, they are proved. An inner `grab` and a `grab 1` take one round. Answers that stream take rounds that grow.

use std::collections::VecDeque;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::Context;
use super::driver::{Driver, Progress};
use crate::core::{Arithmetic, ExprKind, LocalId, Primitive, Query, QueryForm};
use crate::engine::answer::{Answer, Seen};
use crate::engine::code::Mode;
use crate::engine::machine::{Key, Start};
use crate::engine::value::{Digests, Value};
use crate::engine::{Engine, Integers, Undecided};
use crate::syntax::Span;
use crate::work::Work;

/// A round keeps this many times the answers of the one before, so the last takes most of the time.
const GROWTH: u64 = 16;

/// A check takes this much fuel, but an inner `grab`'s no more than twice its round's. After a long round, it takes one part in
/// `CHECK_PARTS` of that.
const SHORT_CHECK: u64 = 1 << 14;
const CHECK_PARTS: u64 = 32;

#[derive(Clone, Copy)]
enum Stage {
    BetweenRounds,
    InRound,
    /// A round has left a path undecided. It runs again with its last bound from the start, which may rule that out.
    Rechecking,
    /// The first round is over. A key that raises has dropped its answer unseen, so until the ranking has had this much fuel
    /// the search runs with the key last.
    Checking(u64),
    /// Every answer that has a key has been given, and so many are yet to be met in a search without the key.
    Counting(u64),
    Over,
}

pub struct Ranking {
    /// Without its key.
    start: Start,
    key: Rc<Key>,
    span: Span,
    is_distinct: bool,
    stage: Stage,
    spent: u64,
    /// The best answers of this round, with their keys; how many it keeps, and how many it has found.
    best: Vec<(Value, Answer)>,
    room: u64,
    found: u64,
    /// The key of the last answer that was proved, and how many were.
    floor: Option<Value>,
    proved: u64,
    /// How often each answer has been made ready, by its hash.
    given: FxHashMap<u64, u64>,
    pub ready: VecDeque<Answer>,
}

impl Driver {
    /// Makes a search that has not begun give its answers by the query's key, if that has one.
    pub fn rank(&mut self, engine: &Engine, query: &Query, inputs: &[LocalId], start: impl FnOnce() -> Start) {
        let (program, Some(body)) = (engine.program(), query.key) else { return };
        let is_plain = program.descendants(body).all(|part| match program[part].kind {
            ExprKind::Primitive(Primitive::Arithmetic(op), _) => {
                !matches!(op, Arithmetic::Divide | Arithmetic::Remainder)
            }
            ExprKind::Primitive(primitive, _) => primitive == Primitive::Nodes,
            ExprKind::Literal(_) | ExprKind::Local(_) | ExprKind::Constant(_) | ExprKind::Construct(..) => true,
            _ => false,
        });
        let is_shown = |local: &LocalId| inputs.contains(local) || query.reported.contains(local);
        let key = Key {
            block: engine.query_block(&Query { form: QueryForm::Results, body, ..query.clone() }, inputs, Mode::Value),
            is_plain,
            is_shown: program.free_locals([body]).iter().all(is_shown),
            keeps_one: Default::default(),
            goes_last: Default::default(),
            has_failed: Default::default(),
            bound: Default::default(),
        };
        self.ranking = Some(Box::new(Ranking {
            start: start(),
            key: Rc::new(key),
            span: program[body].span,
            is_distinct: query.is_distinct,
            stage: Stage::BetweenRounds,
            spent: 0,
            best: Vec::new(),
            room: 0,
            found: 0,
            floor: None,
            proved: 0,
            given: FxHashMap::default(),
            ready: VecDeque::new(),
        }));
    }
}

impl Ranking {
    /// See `Driver::advance`.
    pub fn advance(&mut self, driver: &mut Driver, context: &mut Context<'_>, wanted: u64, pause_at: u64) -> Progress {
        loop {
            if let Some(answer) = self.ready.pop_front() {
                return Progress::Answer(answer);
            }
            match self.stage {
                Stage::Over => return Progress::Finished,
                Stage::BetweenRounds => self.begin_round(driver, context, wanted),
                _ => {}
            }
            let before = context.engine.meter.fuel.get();
            let left = if let Stage::Checking(most) = self.stage { most.saturating_sub(self.spent) } else { u64::MAX };
            let progress = driver.search_on(context, u64::MAX, pause_at.min(before.saturating_add(left)));
            self.spent += context.engine.meter.fuel.get() - before;
            self.stage = match (progress, self.stage) {
                (_, Stage::Checking(_)) if self.key.has_failed.get() => {
                    self.stop(driver, "has no value for some answer")
                }
                (Progress::Answer(_), stage @ Stage::Checking(_)) => stage,
                (progress, Stage::Checking(most)) if self.spent >= most || matches!(progress, Progress::Finished) => {
                    driver.undecided = None;
                    self.give_round(driver, context)
                }
                (progress @ (Progress::Paused | Progress::Halted), _) => return progress,
                (Progress::Answer(_), Stage::Counting(0)) => self.stop(driver, "has no value for some answer"),
                (Progress::Answer(_), Stage::Counting(left)) => Stage::Counting(left - 1),
                (Progress::Answer(answer), Stage::InRound) => match self.keep(context, answer) {
                    true => Stage::InRound,
                    false => self.stop(driver, "has values that `<` cannot put in order"),
                },
                (Progress::Answer(answer), stage)
                    if self.best.iter().any(|(_, kept)| is_same(context, kept, &answer)) =>
                {
                    stage
                }
                (Progress::Answer(_), _) => self.stop(driver, "is not known for some answer"),
                (Progress::Finished, Stage::Counting(_)) => Stage::Over,
                (Progress::Finished, _) => self.end_round(driver, context),
            };
        }
    }

    fn restart(&self, driver: &mut Driver, context: &Context<'_>, key: Option<Rc<Key>>) {
        *driver = Driver::new(context.engine, Start { key, ..self.start.clone() }, context.strategy, Integers::All);
    }

    fn begin_round(&mut self, driver: &mut Driver, context: &Context<'_>, wanted: u64) {
        let most = if context.nesting == 0 { self.proved.saturating_mul(GROWTH).max(1) } else { u64::MAX };
        (self.room, self.found, self.stage) = (self.proved.saturating_add(wanted).min(most), 0, Stage::InRound);
        self.key.bound.take();
        self.key.keeps_one.set(self.room == 1);
        self.restart(driver, context, Some(self.key.clone()));
    }

    fn stop(&mut self, driver: &mut Driver, problem: &str) -> Stage {
        driver.undecided = Some(Undecided::new(format!("the key of `by` {problem}"), Some(self.span)));
        Stage::Over
    }

    /// False if its key cannot be compared with those before it.
    fn keep(&mut self, context: &Context<'_>, mut answer: Answer) -> bool {
        let (engine, key) = (context.engine, answer.values.pop().expect("the key is last"));
        let order = self.best.first().map(|(best, _)| key.order(best, &engine.program().ctors));
        if key.holds_function() || matches!(order, Some(Err(_))) {
            return false;
        }
        self.found += 1;
        self.best.push((key, answer));
        if order.is_none_or(|order| order.is_ok_and(|order| order.is_lt())) {
            // The best is kept first, for the live line.
            let last = self.best.len() - 1;
            self.best.swap(0, last);
            if context.nesting == 0 && self.proved == 0 {
                engine.meter.tell_best(|| engine.brief(&self.best[0].0));
            }
        }
        (self.best.len() as u64) < self.room.saturating_add(self.room / GROWTH) || self.trim(engine)
    }

    /// Puts the answers in order, and keeps those that there is room for. False if some keys have no order.
    fn trim(&mut self, engine: &Engine) -> bool {
        let (mut have_order, mut seen) = (true, Seen::default());
        Work::Copying(4 * self.best.len()).charge();
        self.best.sort_by(|(a, _), (b, _)| {
            a.order(b, &engine.program().ctors).inspect_err(|_| have_order = false).unwrap_or_else(|order| order)
        });
        self.best.retain(|(_, answer)| !self.is_distinct || seen.insert(engine, answer));
        if self.best.len() as u64 >= self.room {
            self.best.truncate(self.room as usize);
            self.key.bound.replace(self.best.last().map(|(key, _)| key.clone()));
        }
        have_order
    }

    fn end_round(&mut self, driver: &mut Driver, context: &Context<'_>) -> Stage {
        let was_bounded = self.key.bound.borrow().is_some();
        if !self.trim(context.engine) {
            return self.stop(driver, "has values that `<` cannot put in order");
        } else if driver.undecided.is_some() && was_bounded && matches!(self.stage, Stage::InRound) {
            self.restart(driver, context, Some(self.key.clone()));
            return Stage::Rechecking;
        } else if driver.undecided.is_some() {
            return Stage::Over;
        } else if self.proved == 0 && self.best.len() as u64 == self.room && !self.key.is_plain {
            self.key.bound.take();
            self.key.goes_last.set(true);
            self.restart(driver, context, Some(self.key.clone()));
            let short = if context.nesting == 0 { SHORT_CHECK } else { SHORT_CHECK.min(2 * self.spent) };
            return Stage::Checking(self.spent + short.max(self.spent / CHECK_PARTS));
        }
        self.give_round(driver, context)
    }

    fn give_round(&mut self, driver: &mut Driver, context: &Context<'_>) -> Stage {
        self.key.goes_last.set(false);
        self.make_ready(context.engine, u64::MAX);
        (self.floor, self.proved) = (self.best.last().map(|(key, _)| key.clone()), self.best.len() as u64);
        self.best.clear();
        if self.proved == self.room {
            Stage::BetweenRounds
        } else if self.key.is_plain && context.troubles.first_fault.is_none() {
            Stage::Over
        } else {
            // A key that raises, or has no result, drops its answer.
            self.restart(driver, context, None);
            Stage::Counting(self.found)
        }
    }

    /// For a search that has stopped: up to so many of the best answers that it has found and not yet given.
    pub fn unproved(&mut self, engine: &Engine, wanted: u64) -> VecDeque<Answer> {
        if self.trim(engine) {
            self.make_ready(engine, wanted);
        }
        std::mem::take(&mut self.ready)
    }

    fn make_ready(&mut self, engine: &Engine, wanted: u64) {
        let (ctors, mut digests, mut met) = (&engine.program().ctors, Digests::default(), FxHashMap::default());
        let is_old = |key: &Value| {
            self.floor.as_ref().is_some_and(|floor| key.order(floor, ctors).is_ok_and(|order| order.is_lt()))
        };
        for (key, answer) in self.best.iter().skip_while(|(key, _)| is_old(key)) {
            let hash = digests.of(&Value::list([key.clone(), answer.identity(ctors)].into_iter())).hash;
            let (times, given) = (met.entry(hash).or_insert(0), self.given.entry(hash).or_insert(0));
            *times += 1;
            if times > given && (self.ready.len() as u64) < wanted {
                *given += 1;
                self.ready.push_back(answer.clone());
            }
        }
    }
}

/// Whether an answer that still has its key is one that was kept.
fn is_same(context: &Context<'_>, kept: &Answer, found: &Answer) -> bool {
    let (ctors, mut found) = (&context.engine.program().ctors, found.clone());
    found.values.pop();
    kept.identity(ctors).is_same_value(&found.identity(ctors))
}
