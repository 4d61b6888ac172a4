//! The ways into grading, in the API's terms.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::Arc;

use crate::analysis::grading::{Finding, Options, Reference, Refusal, Suite};
use crate::{Error, Message, Source, World};

impl Reference {
    /// Loads the source as `import` would. The functions to work on are those in `only`, or else all that have a `spec`.
    ///
    /// # Errors
    /// If it does not load, has no such `spec`, or lacks a name that has a cost.
    pub fn open(
        world: Arc<dyn World>,
        source: Source<'_>,
        only: &[String],
        options: Options,
        warn: &dyn Fn(&Message),
    ) -> Result<Self, Error> {
        let reference = Self::load(world, source.0, only, options).map_err(|refusal| match refusal {
            Refusal::UnknownName(message) => Error::misuse(message),
            Refusal::Unreadable { path, error } => Error::Unreadable { path, error },
            Refusal::Invalid(errors, sources) => {
                Error::Invalid(errors.into_iter().map(|error| Message::new(error, &sources)).collect())
            }
        })?;
        let (warnings, sources) = reference.warnings();
        warnings.iter().for_each(|warning| warn(&Message::new(warning.clone(), sources)));
        Ok(reference)
    }

    /// A finding for each of [`functions`](Self::functions). A fault in relish itself costs this submission its
    /// verdicts, and no other.
    pub fn grade(&self, submission: Source<'_>) -> Vec<Finding> {
        catch_unwind(AssertUnwindSafe(|| self.diff(submission.0)))
            .unwrap_or_else(|_| self.all_broken("relish failed on this file; grade it by hand"))
    }

    /// A writer of tests that those of `submissions` which are wrong must fail.
    ///
    /// # Errors
    /// If the reference's file has changed, and no longer loads.
    pub fn suite<'a>(&'a self, submissions: &'a [PathBuf]) -> Result<Suite<'a>, Error> {
        Suite::new(self, submissions).map_err(|refusal| Error::misuse(refusal.summary()))
    }
}
