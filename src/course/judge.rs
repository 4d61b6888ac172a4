//! Runs an exercise's checks on an attempt, in order, up to the first that fails.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::checks::{Check, Form};
use super::sides::{MODEL_STEPS, Side, Sides, allowance, model_answers, unfinished};
use super::{Exercise, Failure, Kind, answers, difference, forbidden};
use crate::analysis::grading::ImportRule;
use crate::{Answer, Answers, Error, Limits, Source, Status, World};

const RESULTS_SHOWN: usize = 8;

impl Exercise {
    /// Checks a learner's program. Of `limits`, only those on memory and the interrupt are used.
    pub fn judge(&self, attempt: Source<'_>, limits: &Limits) -> Result<(), Failure> {
        self.judge_from(Sides::load(self, limits)?, self.world.clone(), attempt)
    }

    /// The same for work that was handed in. It may import only what the model does, and `allowed`.
    pub(super) fn grade(&self, file: &Path, allowed: &[PathBuf], limits: &Limits) -> Result<(), Failure> {
        let sides = Sides::load(self, limits)?;
        let rule =
            ImportRule::new(self.world.clone(), sides.imports.iter().chain(allowed), Some(Path::new(&self.origin)));
        self.judge_from(sides, Arc::new(rule), Source::file(file))
    }

    fn judge_from(&self, mut sides: Sides, files: Arc<dyn World>, attempt: Source<'_>) -> Result<(), Failure> {
        sides.add_learner(self, &*files, attempt)?;
        for check in &self.checks.items {
            let verdict = match &check.form {
                Form::Definition | Form::Assert => self.run(&mut sides, check),
                Form::Spec(function) => difference::compare(self, check, function, files.clone(), attempt),
                Form::Results => same_results(&mut sides, check),
                Form::Search(search) => answers::compare(&mut sides, check, search),
            };
            verdict.map_err(|mut failure| {
                failure.facts.splice(0..0, check.purpose.clone().map(|purpose| ("check", purpose)));
                failure
            })?;
        }
        Ok(())
    }

    fn run(&self, sides: &mut Sides, check: &Check) -> Result<(), Failure> {
        let steps = sides.run(Side::Model, &self.origin, check, MODEL_STEPS).map_err(Failure::in_model)?;
        match sides.run(Side::Learner, &self.origin, check, allowance(steps)) {
            Ok(_) => Ok(()),
            Err(ref error @ Error::Failed(ref report)) if report.status == Status::Stopped => {
                Err(Failure::new(Kind::Undecided, "a check cannot be decided").caused_by(error))
            }
            Err(error @ Error::Failed(_)) => {
                Err(Failure::new(Kind::Assertion, "an assertion does not hold").caused_by(&error))
            }
            Err(error) => Err(misfit(&error)),
        }
    }

    /// For the author: each way in which the starter, a solution or a mistake does not behave as its section says.
    pub fn faults(&self, limits: &Limits) -> Vec<String> {
        let mut faults = forbidden::slips(self);
        for kind in ["solution", "starter", "mistake"] {
            for section in self.sections(kind) {
                let text = self.program(section);
                let fault = match (kind, self.judge(Source::text(&self.origin, &text), limits)) {
                    (_, Err(failure)) if failure.kind == Kind::BadExercise => return failure.notes,
                    ("solution", Ok(())) => continue,
                    ("solution", Err(failure)) => format!("fails: {failure}"),
                    (_, Ok(())) => "passes, but should fail".to_owned(),
                    (_, Err(failure)) if fits(&section.label, &failure) => continue,
                    (_, Err(failure)) => {
                        format!("should fail with `{}`, not `{}`: {failure}", section.label, failure.kind.name())
                    }
                };
                faults.push(format!("{}:{}: this {kind} {fault}", self.origin, section.line));
            }
        }
        faults
    }
}

/// A label is empty, a kind of failure, or a kind, a colon and some text of the message.
fn fits(label: &str, failure: &Failure) -> bool {
    let (kind, text) = label.split_once(':').unwrap_or((label, ""));
    label.is_empty() || (kind.trim() == failure.kind.name() && failure.to_string().contains(text.trim()))
}

/// For a check that loads beside the model, but not beside the learner's types or functions.
pub(super) fn misfit(error: &Error) -> Failure {
    Failure::new(Kind::Broken, "the file does not fit the check").caused_by(error)
}

fn same_results(sides: &mut Sides, check: &Check) -> Result<(), Failure> {
    let mut model = sides.ask(Side::Model, &check.text, MODEL_STEPS).map_err(Failure::in_model)?;
    let expected: Vec<String> = model_answers(&mut model, check)?.iter().map(Answer::to_string).collect();
    let steps = allowance(model.stats().steps());
    let mut learner = sides.ask(Side::Learner, &check.text, steps).map_err(|error| misfit(&error))?;
    let most = expected.len().max(RESULTS_SHOWN) + 1;
    let actual: Vec<String> = learner.by_ref().take(most).map(|answer| answer.to_string()).collect();
    let raises = |answers: &Answers| answers.first_error().is_some();
    let same_set = BTreeSet::from_iter(&actual) == BTreeSet::from_iter(&expected);
    if learner.is_exhausted()
        && same_set
        && actual.len() <= expected.len()
        && (!actual.is_empty() || raises(&model) == raises(&learner))
    {
        return Ok(());
    }
    let faulted = learner.first_fault().is_some();
    let notes = if faulted { sides.notes(&learner.report()) } else { Vec::new() };
    let (expected, actual) = (outcome(&expected, &model, MODEL_STEPS), outcome(&actual, &learner, steps));
    Err(Failure::wrong_result(&check.text, expected, actual).notes(notes).stopped_by(learner.stop_reason()))
}

fn outcome(results: &[String], answers: &Answers, steps: u64) -> String {
    match (results, unfinished(answers, steps), answers.first_fault(), answers.first_error()) {
        ([], Some((_, why)), ..) => why,
        ([], None, Some(_), _) => "a type fault".to_owned(),
        ([], None, None, Some(error)) => format!("raises {error}"),
        ([], None, None, None) => "no result".to_owned(),
        ([result], None, ..) => result.clone(),
        (results, stop, ..) => {
            let more = if results.len() > RESULTS_SHOWN { ", and more" } else { "" };
            let then = stop.map(|(_, why)| format!(", then {why}")).unwrap_or_default();
            format!("the results {}{more}{then}", results[..results.len().min(RESULTS_SHOWN)].join(" and "))
        }
    }
}
