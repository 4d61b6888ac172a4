//! Runs one query of a file, for a look at its first answers.

use std::sync::Arc;

use crate::{Error, Limits, Outcome, Report, Session, Source, Status, World};

/// Runs the definitions before the query at `offset`, and then that query, each within `limits`. It gives up to `most`
/// answers as text, and the report of the last item that ran.
///
/// # Errors
/// If the source does not load, or has no query there.
pub fn try_query(
    world: Arc<dyn World>,
    source: Source<'_>,
    offset: usize,
    limits: &Limits,
    most: usize,
) -> Result<(Vec<String>, Report), Error> {
    let mut session = Session::in_world(world);
    session.settings_mut().limits = limits.clone();
    let mut script = session.load_quietly(source)?;
    let file = script.loaded.file;
    script.loaded.items.retain(|item| {
        let (is_own, bytes) = (item.span.file == file, item.span.range());
        if item.kind.defines() { !is_own || bytes.end <= offset } else { bytes.contains(&offset) }
    });
    while let Some(outcome) = session.run_next(&mut script) {
        match outcome {
            Outcome::Done(report) if report.status == Status::Success => {}
            Outcome::Done(report) => return Ok((Vec::new(), report)),
            Outcome::Answers(mut answers) => {
                answers.text_only();
                return Ok((answers.by_ref().take(most).map(|answer| answer.to_string()).collect(), answers.report()));
            }
        }
    }
    Err(Error::misuse("there is no query here"))
}
