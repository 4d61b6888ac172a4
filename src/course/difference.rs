//! A `spec` among the checks: `diff` looks for an input on which the learner's function is not the model's.

use std::sync::Arc;

use super::checks::{Check, Form};
use super::{Exercise, Failure, Kind};
use crate::analysis::grading::{Options, Reference, Verdict};
use crate::core::Input;
use crate::{Source, World};

/// Less than `relish diff` spends, since this runs at every save.
const WORK: u64 = 100_000;

pub(super) fn compare(
    exercise: &Exercise,
    spec: &Check,
    function: &str,
    files: Arc<dyn World>,
    attempt: Source<'_>,
) -> Result<(), Failure> {
    let text = exercise.model_with(spec);
    let model = Input::Text { name: &exercise.origin, text: &text };
    let options = Options { work: WORK, ..Options::default() };
    let steps = options.max_steps;
    let mut reference = Reference::load(exercise.world.clone(), model, &[function.to_owned()], options)
        .map_err(|refusal| Failure::bad_exercise().notes([refusal.summary()]))?;
    reference.read_submissions_from(files);
    if exercise.checks.items.iter().any(|check| matches!(check.form, Form::Search(_))) {
        reference.take_tests_as_goals();
    }
    reference.diff(attempt.0).into_iter().try_for_each(|finding| match finding.verdict {
        _ if finding.is_vacuous && finding.slow > 0 => {
            Err(Failure::new(Kind::Endless, format!("no call of `{function}` ends within {steps} steps")))
        }
        _ if finding.is_vacuous => Err(Failure::bad_exercise()
            .notes([format!("the model has a result for no input that was tried: {}", spec.text)])),
        Verdict::Equivalent | Verdict::Undecided { .. } => Ok(()),
        Verdict::Differs(found) => {
            Err(Failure::wrong_result(&found.call, found.expected.to_string(), found.actual.to_string()))
        }
        Verdict::Missing => Err(Failure::new(Kind::Undefined, format!("the file does not define `{function}`"))),
        Verdict::Broken(why) => Err(Failure::new(Kind::Broken, "the file does not load").notes([why])),
    })
}
