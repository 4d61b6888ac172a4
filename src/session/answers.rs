//! A query's answers, found one at a time.
//!
//! Invariant: the search runs only inside `next`, and gives nothing more once it has ended, unless it is resumed.

use std::cell::RefCell;
use std::fmt;
use std::rc::Rc;

use super::Report;
use super::wording::Wording;
use crate::core::{Query, QueryForm};
use crate::engine::{AnswerText, Engine, Limits, Restrictions, Search, Settings, Stats, StopReason, Term};
use crate::explain::Question;
use crate::syntax::Span;

/// One answer. Its values come as source text and as [`Value`](Term)s, and `Display` gives the line that the `relish` command prints.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Answer(AnswerText);

impl Answer {
    /// The value of the reported unknown `name`.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.bindings().find(|&(each, _)| each == name).map(|(_, value)| value)
    }

    /// The value of the reported unknown `name`, to match on. None too if it has over 33 million parts, or after
    /// [`Answers::text_only`].
    pub fn value(&self, name: &str) -> Option<&Term> {
        self.0.term(self.bindings().position(|(each, _)| each == name)?)
    }

    /// The result, to match on. That of a goal is `true`.
    pub fn result_value(&self) -> Option<&Term> {
        self.0.term(self.bindings().count())
    }

    /// Each reported unknown's name and value.
    pub fn bindings(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.bindings()
    }

    /// The result, unless it is the `true` of a goal with unknowns to report.
    pub fn result(&self) -> Option<&str> {
        self.0.result()
    }

    /// What is still required of the unknowns `_0`, `_1`, ... in the values.
    pub fn constraints(&self) -> impl ExactSizeIterator<Item = &str> {
        self.0.constraints()
    }

    /// The value of the reported unknown at this position.
    pub(crate) fn value_at(&self, position: usize) -> Option<&Term> {
        self.0.term(position)
    }

    pub(crate) fn restrictions(&self) -> Option<&Restrictions> {
        self.0.restrictions.as_deref()
    }
}

impl fmt::Display for Answer {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

/// A search, as an iterator that may be endless. It stays good while its session loads and runs other source.
///
/// The end of the iterator proves nothing by itself, since a limit also ends it: ask [`Answers::is_exhausted`].
pub struct Answers(Box<State>);

struct State {
    search: Search,
    engine: Rc<RefCell<Engine>>,
    item: Span,
    query: Query,
    wanted: Option<u64>,
    bare: bool,
    limits: Limits,
    found: u64,
    ended: Option<StopReason>,
}

impl Answers {
    pub(super) fn new(
        engine: &Rc<RefCell<Engine>>,
        item: Span,
        query: &Query,
        wanted: Option<u64>,
        bare: bool,
        settings: &Settings,
    ) -> Self {
        let mut search = Search::new(&engine.borrow(), query, wanted, settings);
        search.give_terms(true);
        let (engine, query, limits) = (Rc::clone(engine), query.clone(), settings.limits.clone());
        Self(Box::new(State { search, engine, item, query, wanted, bare, limits, found: 0, ended: None }))
    }

    /// Leaves out the [`Value`](Term)s of the answers from now on, which saves time where only their text is read.
    pub fn text_only(&mut self) {
        self.0.search.give_terms(false);
    }

    /// Whether every answer has been given. This is a proof.
    pub fn is_exhausted(&self) -> bool {
        self.0.ended == Some(StopReason::Exhausted)
    }

    /// The closing line, notes and status for the answers so far.
    pub fn report(&self) -> Report {
        let State { search, engine, item, bare, limits, found, ended, .. } = &*self.0;
        let engine = engine.borrow();
        let wording = Wording { program: engine.program(), limits, item: *item };
        let mut report = wording.query(ended.as_ref(), *found, *bare, search.troubles());
        report.closing_line.iter_mut().filter(|_| ended.is_some()).for_each(|line| line.push_str(self.caveat()));
        report
    }

    /// What follows the reason why it has stopped.
    fn caveat(&self) -> &'static str {
        if self.0.search.has_given_unproved() { "; the best found, not proved" } else { "" }
    }

    /// Lets the search go on, past its count, a limit or an interrupt, to `count` more answers or to all of them.
    /// No answer is repeated, and `limits` count from here.
    pub fn resume(&mut self, count: Option<u64>, limits: &Limits) {
        if !matches!(self.0.ended, Some(StopReason::Exhausted | StopReason::Undecided(_))) {
            self.0.search.resume(count, limits);
            (self.0.wanted, self.0.limits, self.0.ended) = (count, limits.clone(), None);
        }
    }

    /// Why the search gives no more answers. None while it can go on.
    pub fn stop_reason(&self) -> Option<&StopReason> {
        self.0.ended.as_ref()
    }

    /// The work done so far.
    pub fn stats(&self) -> Stats {
        self.0.search.stats()
    }

    /// What was wrong at the first type fault that a path met.
    pub fn first_fault(&self) -> Option<&str> {
        Some(&self.0.search.troubles().first_fault.as_ref()?.text)
    }

    /// The first value that a path raised and nothing caught, as source text.
    pub fn first_error(&self) -> Option<&str> {
        Some(&self.0.search.troubles().first_error.as_ref()?.text)
    }

    /// The search that gives the answers so far, and goes as far as this one was asked to.
    pub(crate) fn question(&self, settings: &Settings) -> Question {
        let State { item, query, wanted, found, ended, .. } = &*self.0;
        let count = match ended {
            Some(StopReason::CountReached) | None if *found > 0 => Some(*found),
            _ if *found > 0 => wanted.map(|wanted| wanted.max(found + 1)),
            _ => *wanted,
        };
        Question { span: *item, query: query.clone(), count, settings: settings.clone() }
    }

    /// How many answers have been given.
    pub(crate) fn found(&self) -> u64 {
        self.0.found
    }

    /// The reason that the closing line gives, if it says "stopped".
    pub(crate) fn why_stopped(&self) -> Option<String> {
        let State { engine, item, limits, ended, .. } = &*self.0;
        let why = Wording { program: engine.borrow().program(), limits, item: *item }.why_stopped(ended.as_ref()?);
        Some(why? + self.caveat())
    }

    /// Those of the reported unknowns.
    pub(crate) fn names(&self) -> Vec<String> {
        let engine = self.0.engine.borrow();
        self.0.query.reported.iter().map(|&local| engine.program()[local].name.clone()).collect()
    }

    /// Whether any answer may have a [`result`](Answer::result).
    pub(crate) fn has_results(&self) -> bool {
        self.0.query.form != QueryForm::Exists || self.0.query.reported.is_empty()
    }

    /// Whether all the answers were asked for.
    pub(crate) fn wants_all(&self) -> bool {
        self.0.wanted.is_none()
    }

    /// Whether there are proved to be none.
    pub(crate) fn is_refuted(&self) -> bool {
        self.is_exhausted() && self.0.found == 0
    }

    /// Whether the next answer has been found already.
    pub(crate) fn has_ready(&self) -> bool {
        self.0.search.has_ready()
    }
}

impl Iterator for Answers {
    type Item = Answer;

    fn next(&mut self) -> Option<Answer> {
        let state = &mut *self.0;
        if state.ended.is_some() {
            return None;
        }
        match state.search.next(&state.engine.borrow()) {
            Ok(text) => {
                state.found += 1;
                Some(Answer(text))
            }
            Err(reason) => {
                state.ended = Some(reason);
                None
            }
        }
    }
}
