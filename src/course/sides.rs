//! The model solution and a learner's attempt, loaded side by side so that one query can be put to each.
//!
//! Invariant: on the learner's side, only the names that the exercise asks for are the learner's. So a helper that
//! happens to hide a name of the prelude, or an edit to the given code, cannot change what a check means.

use std::path::PathBuf;

use super::checks::Check;
use super::{Exercise, Failure, Kind, forbidden};
use crate::core::Scope;
use crate::engine::LONGEST_PRINTED;
use crate::engine::{Limit, StopReason};
use crate::syntax::closest;
use crate::{Answer, Answers, Error, Limits, Message, Outcome, Report, Session, Source, Status, World};

/// The most answers that one check compares.
pub(super) const MOST_ANSWERS: usize = 10_000;
/// What the model may spend on one check.
pub(super) const MODEL_STEPS: u64 = 5_000_000;
/// What a learner may spend on one check: this, and a multiple of what the model spent.
const SPARE_STEPS: u64 = 100_000;
const SLOWER: u64 = 20;

#[derive(Clone, Copy)]
pub(super) enum Side {
    Model,
    Learner,
}

pub(super) struct Sides {
    session: Session,
    scopes: [Scope; 2],
    /// The files that the model imports.
    pub imports: Vec<PathBuf>,
}

/// The steps that a learner gets for what took the model `model_steps`.
pub(super) fn allowance(model_steps: u64) -> u64 {
    // Rounded, since messages show it.
    SPARE_STEPS + model_steps * SLOWER / SPARE_STEPS * SPARE_STEPS
}

impl Sides {
    /// Loads the model's side.
    pub fn load(exercise: &Exercise, limits: &Limits) -> Result<Self, Failure> {
        let mut session = Session::in_world(exercise.world.clone());
        session.settings_mut().limits = Limits { max_steps: Some(MODEL_STEPS), timeout: None, ..limits.clone() };
        session.keeps_old_values = true;
        let prelude = session.scope.clone();
        let mut script =
            session.load_quietly(Source::text(&exercise.origin, &exercise.model())).map_err(Failure::in_model)?;
        session.run_definitions(&mut script).map_err(Failure::in_model)?;
        let scopes = [std::mem::replace(&mut session.scope, prelude.clone()), prelude];
        Ok(Self { session, scopes, imports: script.loaded.imports })
    }

    pub fn add_learner(&mut self, exercise: &Exercise, files: &dyn World, attempt: Source<'_>) -> Result<(), Failure> {
        let Self { session, scopes: [model, learner], .. } = self;
        let model_steps = session.engine().stats().steps();
        session.settings_mut().limits.max_steps = Some(allowance(model_steps));
        let items = session
            .load_from(files, attempt)
            .and_then(|mut script| {
                let items = script.loaded.items.clone();
                session.run_definitions(&mut script).map(|()| items)
            })
            .map_err(|error| Failure::new(Kind::Broken, "the file does not load").caused_by(&error))?;

        *learner = session.scope.clone();
        let mut answers = Vec::new();
        for name in &exercise.checks.names {
            let Some(global) = model.lookup(name) else { continue };
            let engine = session.engine();
            let span = engine.program().span_of(global);
            let is_asked = !engine.program().is_built_in(span) && span.start as usize >= exercise.shared_end;
            if !is_asked {
                learner.revert(name, model);
            } else if learner.lookup(name).is_none_or(|global| learner.is_prelude(global)) {
                let own = learner.names().filter(|&(other, _)| model.lookup(other).is_none()).map(|(other, _)| other);
                let near = closest(name, own).map(|near| format!("; is `{near}` meant to be it?")).unwrap_or_default();
                return Err(Failure::new(Kind::Undefined, format!("the file does not define `{name}`{near}")));
            } else {
                answers.extend(learner.lookup(name));
            }
        }
        forbidden::check(exercise, session.engine().program(), &items, &answers)
    }

    fn enter(&mut self, side: Side, steps: u64) {
        self.session.scope = self.scopes[side as usize].clone();
        self.session.settings_mut().limits.max_steps = Some(steps);
    }

    /// Starts a query.
    pub fn ask(&mut self, side: Side, query: &str, steps: u64) -> Result<Answers, Error> {
        self.enter(side, steps);
        self.session.query(query)
    }

    /// Runs an `assert` or a definition, and gives the steps that it took.
    pub fn run(&mut self, side: Side, origin: &str, check: &Check, steps: u64) -> Result<u64, Error> {
        self.enter(side, steps);
        let before = self.session.engine().stats();
        let mut script = self.session.load_quietly(Source::text(origin, &check.in_place()))?;
        while let Some(outcome) = self.session.run_next(&mut script) {
            if let Outcome::Done(report) = outcome
                && report.status != Status::Success
            {
                return Err(Error::Failed(report));
            }
        }
        self.scopes[side as usize] = self.session.scope.clone();
        Ok(self.session.engine().stats().since(&before).steps())
    }

    pub fn limits(&self, steps: u64) -> Limits {
        Limits { max_steps: Some(steps), ..self.session.settings().limits.clone() }
    }

    /// A search's notes, each pointing only at the learner's code.
    pub fn notes(&self, report: &Report) -> Vec<String> {
        let alone = |message: &Message| {
            let mut diagnostic = message.diagnostic().clone();
            diagnostic.related = Box::new([]);
            self.session.message(diagnostic).to_string()
        };
        report.messages.iter().map(alone).collect()
    }
}

/// All of the model's answers to a check, each in full.
pub(super) fn model_answers(model: &mut Answers, check: &Check) -> Result<Vec<Answer>, Failure> {
    let refuse = |why: &str| Failure::bad_exercise().notes([format!("the model's search {why}: {}", check.text)]);
    let (mut answers, mut bytes) = (Vec::new(), 0);
    for answer in model.by_ref() {
        bytes += answer.to_string().len();
        if answers.len() == MOST_ANSWERS {
            return Err(refuse(&format!("has more than {MOST_ANSWERS} answers")));
        } else if bytes > LONGEST_PRINTED {
            // Answers are compared as text, and two that were cut could look alike.
            return Err(refuse("has answers that are too long to compare"));
        }
        answers.push(answer);
    }
    match unfinished(model, MODEL_STEPS) {
        Some((_, why)) => Err(refuse("does not end").notes([why]).stopped_by(model.stop_reason())),
        None => Ok(answers),
    }
}

/// Why a search that was given `steps` has not come to its end, if it has not.
pub(super) fn unfinished(answers: &Answers, steps: u64) -> Option<(Kind, String)> {
    match answers.stop_reason()? {
        StopReason::Exhausted | StopReason::CountReached => None,
        StopReason::Undecided(undecided) => Some((Kind::Undecided, undecided.reason.clone())),
        StopReason::Limit(Limit::Steps | Limit::Fuel) => Some((Kind::Endless, format!("no end within {steps} steps"))),
        StopReason::Limit(Limit::Memory) => Some((Kind::Endless, "no end within the memory limit".to_owned())),
        StopReason::Limit(Limit::Time) | StopReason::Interrupted => Some((Kind::Endless, "interrupted".to_owned())),
    }
}
