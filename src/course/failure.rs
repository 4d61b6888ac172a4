//! Why an attempt at an exercise does not pass.

use std::fmt;

use crate::{Error, Limit, StopReason};

/// What sort of thing is wrong with an attempt.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kind {
    /// There is no attempt.
    NoFile,
    /// The file does not load.
    Broken,
    /// It lacks a name that the exercise asks for.
    Undefined,
    /// It uses a name that the exercise forbids.
    Forbidden,
    /// A result is not the model's.
    Differs,
    /// An `assert` does not hold.
    Assertion,
    /// A query lacks an answer.
    Missing,
    /// A query has an answer that is wrong.
    Extra,
    /// A query has an answer more than once.
    Repeated,
    /// A search does not end.
    Endless,
    /// A path waits on an unknown that nothing decides.
    Undecided,
    /// The fault is the author's, not the learner's.
    BadExercise,
}

impl Kind {
    /// Its name in JSON, and after `--# mistake`.
    pub fn name(self) -> &'static str {
        match self {
            Self::NoFile => "no-file",
            Self::Broken => "broken",
            Self::Undefined => "undefined",
            Self::Forbidden => "forbidden",
            Self::Differs => "differs",
            Self::Assertion => "assertion",
            Self::Missing => "missing",
            Self::Extra => "extra",
            Self::Repeated => "repeated",
            Self::Endless => "endless",
            Self::Undecided => "undecided",
            Self::BadExercise => "bad-exercise",
        }
    }
}

/// Why an attempt does not pass. `Display` gives all of it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Failure {
    /// What sort of thing is wrong.
    pub kind: Kind,
    /// One line.
    pub summary: String,
    /// Labelled facts, such as `call`, `expected` and `actual`.
    pub facts: Vec<(&'static str, String)>,
    /// Messages about places in the learner's file.
    pub notes: Vec<String>,
    /// Whether a search met the memory limit.
    pub(super) lacked_memory: bool,
}

impl Failure {
    pub(super) fn new(kind: Kind, summary: impl Into<String>) -> Self {
        Self { kind, summary: summary.into(), facts: Vec::new(), notes: Vec::new(), lacked_memory: false }
    }

    pub(super) fn fact(mut self, label: &'static str, text: impl Into<String>) -> Self {
        self.facts.push((label, text.into()));
        self
    }

    pub(super) fn notes(mut self, notes: impl IntoIterator<Item = String>) -> Self {
        self.notes.extend(notes);
        self
    }

    pub(super) fn stopped_by(mut self, reason: Option<&StopReason>) -> Self {
        self.lacked_memory = reason == Some(&StopReason::Limit(Limit::Memory));
        self
    }

    pub(super) fn caused_by(self, error: &Error) -> Self {
        let reason = if let Error::Failed(report) = error { report.stopped.as_ref() } else { None };
        self.notes([error.to_string()]).stopped_by(reason)
    }

    pub(super) fn wrong_result(call: &str, expected: impl Into<String>, actual: impl Into<String>) -> Self {
        let failure = Self::new(Kind::Differs, "a result is wrong");
        failure.fact("call", call).fact("expected", expected).fact("actual", actual)
    }

    pub(super) fn bad_exercise() -> Self {
        Self::new(Kind::BadExercise, "the exercise itself is at fault; tell its author")
    }

    pub(super) fn in_model(error: Error) -> Self {
        Self::bad_exercise().caused_by(&error)
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.summary)?;
        for (label, text) in &self.facts {
            write!(out, "\n  {:<10}{}", format!("{label}:"), text.replace('\n', "\n            "))?;
        }
        self.notes.iter().try_for_each(|note| write!(out, "\n{note}"))
    }
}
