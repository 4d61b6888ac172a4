//! What a call comes to.

use std::fmt;

/// What a call comes to. Values are source text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// It gives this.
    Value(String),
    /// It raises this.
    Raised(String),
    /// It meets this type fault.
    Fault(String),
    /// Every path fails.
    NoResult,
    /// The first two results, or one that holds an unknown.
    Several(String),
    /// It was still running after this many steps.
    NoEnd(u64),
    /// The engine could not follow it, for this reason.
    Stopped(String),
}

impl Outcome {
    /// Whether the call was stopped by a limit, or waits for ever.
    pub(super) fn has_no_end(&self) -> bool {
        matches!(self, Self::NoEnd(_) | Self::Stopped(_))
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Value(value) => out.write_str(value),
            Self::Raised(error) => write!(out, "raises {error}"),
            Self::Fault(fault) => write!(out, "type fault: {fault}"),
            Self::NoResult => out.write_str("no result"),
            Self::Several(results) => write!(out, "several results: {results}"),
            Self::NoEnd(steps) => write!(out, "no end within {steps} steps"),
            Self::Stopped(reason) => write!(out, "no end: {reason}"),
        }
    }
}
