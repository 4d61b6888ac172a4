//! The search: which path to try next, and when to stop.

mod aside;
mod branch;
mod driver;
mod inner;
mod tree;

use std::time::Instant;

pub use self::branch::{Branch, Outcome, Walker};
use self::driver::{Driver, Progress};
pub use self::inner::InnerSearches;
use super::answer::{Answer, AnswerText};
use super::code::{BlockId, Mode};
use super::machine::{Machine, Start};
use super::state::{Cause, Stop};
use super::value::Value;
use super::{Engine, Integers, Limits, Settings, Stats, StopReason, Strategy, Troubles, Undecided};
use crate::core::{Conditional, ExprId, ExprKind, LocalId, Primitive, Program, Query, QueryForm};

/// What a search and its inner searches have in common.
pub struct Context<'a> {
    pub engine: &'a Engine,
    pub inner: &'a mut InnerSearches,
    pub troubles: &'a mut Troubles,
    pub strategy: Strategy,
    pub integers: Integers,
    /// How many searches enclose this one.
    pub nesting: u32,
    /// The reading of the meter's fuel at which to pause.
    pub until: u64,
}

impl Context<'_> {
    fn until(&mut self, until: u64) -> Context<'_> {
        Context { inner: self.inner, troubles: self.troubles, until, ..*self }
    }

    /// What a step that did not finish comes to. The first fault and the first error are kept for the user.
    fn record(&mut self, stop: Stop, machine: &Machine) -> Outcome {
        match (stop, &machine.state.cause) {
            (Stop::Halt, _) => return Outcome::Halted,
            (Stop::TooLarge, cause) => {
                let reason = if let Cause::TooLarge(what) = cause { what } else { "a value is too large" }.to_owned();
                return Outcome::Undecided(Undecided {
                    reason,
                    span: Some(self.engine.program()[machine.state.origin].span),
                });
            }
            (Stop::Fault, _) => drop(self.troubles.first_fault.get_or_insert_with(|| self.engine.trouble(machine))),
            (Stop::Fail, Cause::Raised(_)) if self.nesting == 0 => {
                self.troubles.first_error.get_or_insert_with(|| self.engine.trouble(machine));
            }
            (Stop::Fail, _) => {}
        }
        Outcome::Failed
    }
}

impl Start {
    fn of_query(query: &Query, block: BlockId, inputs: Vec<Value>) -> Self {
        let reported: rustc_hash::FxHashSet<_> = query.reported.iter().collect();
        let unknowns = query.unknowns.iter().map(|unknown| reported.contains(&unknown.local)).collect();
        Self { block, inputs, unknowns, shows_result: query.form != QueryForm::Exists, is_outermost: true }
    }
}

/// A query that has been compiled, to be started any number of times.
#[derive(Clone)]
pub struct Prepared {
    query: Query,
    block: BlockId,
}

impl Prepared {
    /// `inputs` are locals that the query uses and does not bind.
    pub fn new(engine: &Engine, query: &Query, inputs: &[LocalId]) -> Self {
        let (form, mode) = match query.form {
            QueryForm::Where if !is_boolean(engine.program(), query.body) => (query.form, Mode::Term),
            QueryForm::Where | QueryForm::Exists => (QueryForm::Exists, Mode::TRUE),
            QueryForm::Results => (query.form, Mode::Value),
        };
        Self { query: Query { form, ..query.clone() }, block: engine.query_block(query, inputs, mode) }
    }

    /// `inputs` must hold no unknown.
    pub fn start(&self, inputs: Vec<Value>) -> Start {
        Start::of_query(&self.query, self.block, inputs)
    }
}

/// Whether an expression plainly has no results but `true` and `false`.
fn is_boolean(program: &Program, mut expr: ExprId) -> bool {
    use Primitive::{Absent, Equal, IsInt, IsString, NotEqual, Order};
    loop {
        expr = match &program[expr].kind {
            ExprKind::If { then: last, written: Conditional::And, .. } | ExprKind::Let { body: last, .. } => *last,
            ExprKind::If { otherwise, written: Conditional::Or, .. } => *otherwise,
            ExprKind::Primitive(primitive, _) => {
                return matches!(primitive, Equal | NotEqual | Order(_) | IsInt | IsString | Absent);
            }
            kind => {
                return matches!(
                    kind,
                    ExprKind::Exists { .. } | ExprKind::Either(_) | ExprKind::If { written: Conditional::Not, .. }
                );
            }
        };
    }
}

/// A query in progress. It borrows nothing, so it can be left and taken up again while the program grows.
pub struct Search {
    driver: Driver,
    pub(super) inner: InnerSearches,
    /// The names of the reported unknowns.
    names: Vec<String>,
    wanted: u64,
    /// The expression whose results are asked for, until it has had one.
    pub(super) without_result: Option<ExprId>,
    /// The limits are what is left of them.
    pub(super) settings: Settings,
    troubles: Troubles,
    stats: Stats,
}

impl Search {
    /// No count means all.
    pub fn new(engine: &Engine, query: &Query, count: Option<u64>, settings: &Settings) -> Self {
        let names = query.reported.iter().map(|&local| engine.program()[local].name.clone()).collect();
        let without_result = (query.form == QueryForm::Results).then_some(query.body);
        Self {
            names,
            without_result,
            ..Self::from_start(engine, Prepared::new(engine, query, &[]).start(Vec::new()), count, settings)
        }
    }

    pub fn from_start(engine: &Engine, start: Start, count: Option<u64>, settings: &Settings) -> Self {
        Self {
            driver: Driver::new(engine, start, settings.strategy, settings.integers),
            inner: InnerSearches::default(),
            names: Vec::new(),
            wanted: count.unwrap_or(u64::MAX),
            without_result: None,
            settings: settings.clone(),
            troubles: Troubles::default(),
            stats: Stats::default(),
        }
    }

    /// Searches on to the next answer. Limits count the time and the steps of all calls since `new` or `resume`.
    pub fn next(&mut self, engine: &Engine) -> Result<AnswerText, StopReason> {
        self.next_answer(engine).map(|answer| answer.text(engine, &self.names))
    }

    pub fn next_answer(&mut self, engine: &Engine) -> Result<Answer, StopReason> {
        let next = if self.wanted == 0 { Err(StopReason::CountReached) } else { self.advance(engine, u64::MAX) };
        match (&next, self.without_result) {
            (Ok(_), _) => self.without_result = None,
            (Err(StopReason::Exhausted), Some(expr)) if !self.is_plain() => self.find_first_error(engine, expr),
            _ => {}
        }
        next
    }

    /// Look-ahead drops an arm that raises, and parked code raises out of turn. So when an expression has no result,
    /// it is run once more in order, for about as long, to tell the user the error that plain evaluation would.
    fn find_first_error(&mut self, engine: &Engine, expr: ExprId) {
        self.without_result = None;
        let settings = self.settings.with_at_most(2 * self.stats.steps() + 1000);
        let mut in_order = engine.search_in(engine.in_order_block(expr), 1, &settings);
        in_order.inner = std::mem::take(&mut self.inner);
        let _ = in_order.next_answer(engine);
        self.troubles.first_error = in_order.troubles.first_error.or(self.troubles.first_error.take());
        self.troubles.first_fault = self.troubles.first_fault.take().or(in_order.troubles.first_fault);
    }

    /// Whether the first step made no unknown and left nothing to do.
    fn is_plain(&self) -> bool {
        let state = &self.machine().state;
        state.store.count() == 0 && state.agenda.parked().next().is_none()
    }

    /// Takes the first step alone. Returns its outcome if it made no unknown, since there is then no other.
    pub(super) fn evaluate_plainly(&mut self, engine: &Engine) -> Option<Result<Answer, StopReason>> {
        let first = self.advance(engine, engine.meter.fuel.get() + 1);
        self.is_plain().then_some(first.map_err(|reason| if self.driver.open_paths == 0 { self.end() } else { reason }))
    }

    fn end(&self) -> StopReason {
        self.driver.undecided.clone().map_or(StopReason::Exhausted, StopReason::Undecided)
    }

    fn advance(&mut self, engine: &Engine, until: u64) -> Result<Answer, StopReason> {
        let Settings { strategy, integers, limits } = &mut self.settings;
        let started = limits.timeout.map(|_| Instant::now());
        engine.meter.begin(limits, &self.stats);
        let (inner, troubles) = (&mut self.inner, &mut self.troubles);
        let mut context =
            Context { engine, inner, troubles, strategy: *strategy, integers: *integers, nesting: 0, until };
        let progress = self.driver.advance(&mut context, self.wanted);
        self.stats = engine.meter.done();
        limits.max_steps = limits.max_steps.map(|_| engine.meter.steps_left());
        limits.timeout =
            limits.timeout.zip(started).map(|(timeout, started)| timeout.saturating_sub(started.elapsed()));
        match progress {
            Progress::Answer(answer) => {
                self.wanted -= 1;
                Ok(answer)
            }
            Progress::Halted | Progress::Paused => Err(engine.meter.reason()),
            Progress::Finished => Err(self.end()),
        }
    }

    /// Lets a search that reached its count or a limit, or was interrupted, go on to `count` more answers.
    pub fn resume(&mut self, count: Option<u64>, limits: &Limits) {
        (self.wanted, self.settings.limits) = (count.unwrap_or(u64::MAX), limits.clone());
    }

    pub fn troubles(&self) -> &Troubles {
        &self.troubles
    }

    pub fn stats(&self) -> Stats {
        self.stats
    }

    /// The machine, on the path that was tried last.
    pub fn machine(&self) -> &Machine {
        &self.driver.walker.machine
    }
}
