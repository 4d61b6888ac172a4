//! A query in progress: its count, its limits, and why it ended.

use std::collections::VecDeque;

use super::driver::{Driver, Progress};
use super::workers::{Job, WorkerPool};
use super::{Context, InnerSearches, Prepared};
use crate::core::{ExprId, LocalId, Query, QueryForm};
use crate::engine::answer::{AnswerForm, Seen};
use crate::engine::machine::Start;
use crate::engine::meter::room_for_paths;
use crate::engine::{Answer, AnswerText, Engine, Limits, Settings, Stats, StopReason, Strategy, Term, Troubles, Value};

/// A search is shared among threads once it has had this much fuel, so a short one pays nothing for them.
const FUEL_BEFORE_SHARING: u64 = 200_000;

/// It borrows nothing, so it can be left and taken up again while the program grows, but only on the same engine.
pub struct Search {
    driver: Driver,
    /// What threads would be told, if the search is to be shared, and the threads once it is.
    job: Option<Job>,
    workers: Option<WorkerPool>,
    pub(in crate::engine) inner: InnerSearches,
    form: AnswerForm,
    wanted: u64,
    /// For a `grab distinct`.
    seen: Option<Seen>,
    /// For a `grab ... by` that has stopped: why, and its best answers that are still to be given.
    unproved: Option<(StopReason, VecDeque<Answer>)>,
    has_given_unproved: bool,
    /// The expression whose results are asked for, until it has had one.
    pub(in crate::engine) without_result: Option<ExprId>,
    /// The locals that it uses and does not bind, and their values.
    inputs: (Vec<LocalId>, Vec<Value>),
    /// The limits are what is left of them.
    pub(in crate::engine) settings: Settings,
    troubles: Troubles,
    stats: Stats,
}

impl Search {
    /// No count means all.
    pub fn new(engine: &Engine, query: &Query, count: Option<u64>, settings: &Settings) -> Self {
        let prepared = Prepared::new(engine, query, &[]);
        let mut search = Self::from_start(engine, prepared.start(Vec::new()), count, settings);
        search.driver.rank(engine, query, &[], || prepared.start(Vec::new()));
        search.form.names = query.reported.iter().map(|&local| engine.program()[local].name.clone()).collect();
        search.without_result = (query.form == QueryForm::Results).then_some(query.body);
        search.seen = query.is_distinct.then(Seen::default);
        let Settings { threads, integers, strategy, .. } = *settings;
        if threads > 1 && strategy == Strategy::Interleave && engine.observer().is_none() && query.key.is_none() {
            let room_for_paths = room_for_paths(&settings.limits);
            search.job = Some(Job { query: query.clone(), integers, threads, room_for_paths });
        }
        search
    }

    /// Sets whether `next` gives terms as well as text, which takes about as long again.
    pub fn give_terms(&mut self, has_terms: bool) {
        self.form.has_terms = has_terms;
    }

    /// The search that `new` would start, had the query `inputs` written in it. None unless they are plain data that
    /// the program has the constructors for.
    pub fn with_inputs(
        engine: &Engine,
        query: &Prepared,
        inputs: &[Term],
        count: u64,
        settings: &Settings,
    ) -> Option<Self> {
        let is_data = |value: &Value| value.is_ground() && !value.holds_function();
        let inputs: Vec<Value> =
            inputs.iter().map(|input| engine.import(input).filter(is_data)).collect::<Option<_>>()?;
        let search = Self::from_start(engine, query.start(inputs.clone()), Some(count), settings);
        let without_result = (query.query.form == QueryForm::Results).then_some(query.query.body);
        Some(Self {
            seen: query.query.is_distinct.then(Seen::default),
            without_result,
            inputs: (query.inputs.clone(), inputs),
            ..search
        })
    }

    pub(in crate::engine) fn from_start(
        engine: &Engine,
        start: Start,
        count: Option<u64>,
        settings: &Settings,
    ) -> Self {
        engine.facts.borrow_mut().sweep();
        Self {
            driver: Driver::new(engine, start, settings.strategy, settings.integers),
            job: None,
            workers: None,
            inner: InnerSearches::default(),
            form: AnswerForm::default(),
            wanted: count.unwrap_or(u64::MAX),
            seen: None,
            unproved: None,
            has_given_unproved: false,
            without_result: None,
            inputs: Default::default(),
            settings: settings.clone(),
            troubles: Troubles::default(),
            stats: Stats::default(),
        }
    }

    /// Searches on to the next answer. Limits count the time and the steps of all calls since `new` or `resume`.
    pub fn next(&mut self, engine: &Engine) -> Result<AnswerText, StopReason> {
        loop {
            let answer = if self.unproved.is_some() { Err(StopReason::CountReached) } else { self.next_text(engine) };
            let answer = answer.or_else(|reason| self.next_unproved(engine, reason))?;
            if self.seen.as_mut().is_none_or(|seen| seen.insert_text(answer.line())) {
                return Ok(answer);
            }
            self.wanted += 1;
        }
    }

    /// The next of the best answers that a search with a key has found, if it has stopped for this reason.
    fn next_unproved(&mut self, engine: &Engine, reason: StopReason) -> Result<AnswerText, StopReason> {
        let has_stopped =
            self.unproved.is_some() || !matches!(reason, StopReason::Exhausted | StopReason::CountReached);
        let Some(ranking) = self.driver.ranking.as_mut().filter(|_| has_stopped) else { return Err(reason) };
        // The limits are spent, and must not keep these from being shown.
        engine.meter.begin(&Limits::default(), &self.stats);
        let (reason, answers) = self.unproved.get_or_insert_with(|| (reason, ranking.unproved(engine, self.wanted)));
        let text = answers.pop_front().and_then(|answer| answer.present(engine, &self.form));
        self.has_given_unproved |= text.is_some();
        text.ok_or_else(|| reason.clone())
    }

    /// Whether some answer since it began or was resumed is only the best that was found.
    pub fn has_given_unproved(&self) -> bool {
        self.has_given_unproved
    }

    fn next_text(&mut self, engine: &Engine) -> Result<AnswerText, StopReason> {
        if self.job.is_some() {
            self.driver.shares_from = FUEL_BEFORE_SHARING;
        }
        loop {
            if self.workers.is_some()
                && self.wanted > 0
                && let Some(answer) = self.next_of_workers(engine)?
            {
                return Ok(answer);
            }
            let Some(next) = self.next_alone(engine) else {
                self.share(engine);
                continue;
            };
            let answer = next?;
            return self.measured(engine, |search| answer.present(engine, &search.form)).ok_or_else(|| {
                self.wanted += 1;
                self.driver.take_back(answer);
                engine.meter.reason()
            });
        }
    }

    /// Whether the next answer has been found already.
    pub fn has_ready(&self) -> bool {
        self.seen.is_none() && self.workers.as_ref().map_or_else(|| self.driver.has_ready(), WorkerPool::has_ready)
    }

    /// `next`, as values. The search is never shared among threads.
    pub fn next_answer(&mut self, engine: &Engine) -> Result<Answer, StopReason> {
        loop {
            let answer = self.next_alone(engine).expect("only `next` lets a search pause")?;
            if self.seen.as_mut().is_none_or(|seen| seen.insert(engine, &answer)) {
                return Ok(answer);
            }
            self.wanted += 1;
        }
    }

    /// `next_answer`. None if that takes both more than so many forks and more than so much fuel.
    pub(in crate::engine) fn next_within(
        &mut self,
        engine: &Engine,
        forks: u64,
        fuel: u64,
    ) -> Option<Result<Answer, StopReason>> {
        loop {
            let next = self.advance(engine, engine.meter.fuel.get() + fuel);
            if next.is_some() || self.stats.forks > forks {
                return next;
            }
        }
    }

    /// Becomes `next`, but keeps the limits that are left, the inner searches, and the type fault that any has met.
    pub(in crate::engine) fn go_on_with(&mut self, next: Self) {
        let earlier = std::mem::replace(self, next);
        (self.inner, self.settings) = (earlier.inner, earlier.settings);
        self.troubles.first_fault = earlier.troubles.first_fault;
    }

    /// None if it is time to share the search.
    fn next_alone(&mut self, engine: &Engine) -> Option<Result<Answer, StopReason>> {
        let next = if self.wanted == 0 { Err(StopReason::CountReached) } else { self.advance(engine, u64::MAX)? };
        match (&next, self.without_result) {
            (Ok(_), _) => self.without_result = None,
            (Err(StopReason::Exhausted), Some(expr)) if !self.is_plain() => self.find_first_error(engine, expr),
            _ => {}
        }
        Some(next)
    }

    /// Hands the open paths to threads. If some cannot be packed, all stay, or those could wait for ever.
    fn share(&mut self, engine: &Engine) {
        self.driver.shares_from = u64::MAX;
        let Some(workers) = self
            .job
            .take()
            .filter(|_| self.driver.can_give_all(engine))
            .and_then(|job| WorkerPool::spawn(engine, &job, &self.form))
        else {
            return;
        };
        workers.give(self.driver.give_away(engine, 1));
        self.workers = Some(workers);
    }

    fn next_of_workers(&mut self, engine: &Engine) -> Result<Option<AnswerText>, StopReason> {
        let next = self.measured(engine, |search| {
            search.workers.as_mut().map_or(Ok(None), |workers| workers.next(engine, &mut search.troubles))
        })?;
        if next.is_some() {
            (self.wanted, self.without_result) = (self.wanted - 1, None);
            self.workers.iter().filter(|_| self.wanted == 0).for_each(WorkerPool::pause);
        } else {
            self.driver.undecided =
                self.driver.undecided.take().or(self.workers.take().and_then(|mut workers| workers.undecided.take()));
        }
        Ok(next)
    }

    /// Look-ahead drops an arm that raises, and parked code raises out of turn. So when an expression has no result,
    /// it is run once more in order, for about as long, to tell the user the error that plain evaluation would.
    fn find_first_error(&mut self, engine: &Engine, expr: ExprId) {
        self.without_result = None;
        let settings = self.settings.with_at_most(2 * self.stats.steps() + 1000);
        let (locals, inputs) = std::mem::take(&mut self.inputs);
        let start = Start { inputs, ..engine.start_of(engine.in_order_block(expr, &locals)) };
        let mut in_order = Self::from_start(engine, start, Some(1), &settings);
        in_order.inner = std::mem::take(&mut self.inner);
        let _ = in_order.next_answer(engine);
        self.troubles.first_error = in_order.troubles.first_error.or(self.troubles.first_error.take());
        self.troubles.first_fault = self.troubles.first_fault.take().or(in_order.troubles.first_fault);
    }

    /// Whether the first step made no unknown and left nothing to do.
    fn is_plain(&self) -> bool {
        let state = &self.driver.walker.machine.state;
        self.stats.forks <= 1 && state.store.count() == 0 && state.agenda.parked().next().is_none()
    }

    /// Takes the first step alone. Returns its outcome if it made no unknown, since there is then no other.
    pub(in crate::engine) fn evaluate_plainly(&mut self, engine: &Engine) -> Option<Result<Answer, StopReason>> {
        let first = self.advance(engine, engine.meter.fuel.get() + 1);
        self.is_plain().then(|| first.unwrap_or_else(|| Err(self.end())))
    }

    fn end(&self) -> StopReason {
        self.driver.undecided.clone().map_or(StopReason::Exhausted, StopReason::Undecided)
    }

    /// Does `work` under the limits that are left, and takes its time and its steps from them.
    fn measured<T>(&mut self, engine: &Engine, work: impl FnOnce(&mut Self) -> T) -> T {
        let started = self.settings.limits.timeout.map(|_| engine.world().now());
        engine.meter.begin(&self.settings.limits, &self.stats);
        let result = work(self);
        self.stats = engine.meter.done();
        let limits = &mut self.settings.limits;
        limits.max_fuel = limits.max_fuel.or(limits.max_steps).map(|_| engine.meter.fuel_left());
        limits.max_steps = limits.max_steps.map(|_| engine.meter.steps_left());
        limits.timeout = limits
            .timeout
            .zip(started)
            .map(|(timeout, started)| timeout.saturating_sub(engine.world().now() - started));
        result
    }

    /// None if the search has paused.
    fn advance(&mut self, engine: &Engine, until: u64) -> Option<Result<Answer, StopReason>> {
        let progress = self.measured(engine, |Self { driver, inner, troubles, settings, wanted, .. }| {
            let strategy = settings.strategy;
            driver.advance(
                &mut Context { engine, inner, troubles, strategy, nesting: 0, until, streams: true, is_passive: false },
                *wanted,
                until,
            )
        });
        Some(match progress {
            Progress::Answer(answer) => {
                self.wanted -= 1;
                Ok(answer)
            }
            Progress::Paused => return None,
            Progress::Halted => Err(engine.meter.reason()),
            Progress::Finished => Err(self.end()),
        })
    }

    /// Lets a search that reached its count or a limit, or was interrupted, go on to `count` more answers.
    pub fn resume(&mut self, count: Option<u64>, limits: &Limits) {
        (self.wanted, self.settings.limits) = (count.unwrap_or(u64::MAX), limits.clone());
        (self.unproved, self.has_given_unproved) = (None, false);
    }

    pub fn troubles(&self) -> &Troubles {
        &self.troubles
    }

    pub fn stats(&self) -> Stats {
        self.stats
    }
}
