//! What a search has to tell, other than its answers.

use super::value::Value;
use crate::core::ExprId;
use crate::syntax::Span;

/// Why a search gave no further answer.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum StopReason {
    /// No path is left. The only reason that may print "no more" or "no answers".
    Exhausted,
    /// The count was reached; the search looked no further.
    CountReached,
    /// No path is left to try, but some could not be decided. This is the first of them.
    Undecided(Undecided),
    /// A bound was met. The search can be resumed.
    Limit(Limit),
    /// The user stopped it. The search can be resumed.
    Interrupted,
}

/// Which of the [`Limits`](super::Limits) was met.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Limit {
    /// `timeout`.
    Time,
    /// `max_steps`.
    Steps,
    /// `max_fuel`, or the fuel that follows from `max_steps`.
    Fuel,
    /// `max_memory`.
    Memory,
}

/// A path that can neither go on nor be ruled out.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Undecided {
    /// A clause for the closing line, such as "a negation waits on `p`, which nothing decides".
    pub reason: String,
    pub(crate) span: Option<Span>,
    /// A table that cannot be filled until the search that met this is over. It may be decided after that.
    pub(super) awaits: Option<u32>,
}

impl Undecided {
    pub(super) fn new(reason: String, span: Option<Span>) -> Self {
        Self { reason, span, awaits: None }
    }

    /// As a goal holds it, without its place.
    pub(super) fn to_value(&self) -> Value {
        Value::list([Value::text(&self.reason)].into_iter().chain(self.awaits.map(|table| Value::int(table.into()))))
    }

    /// None for `[]`.
    pub(super) fn of_value(doubt: &Value) -> Option<Self> {
        let mut parts = doubt.items();
        let reason = parts.next()?.as_text()?.to_owned();
        Some(Self { reason, span: None, awaits: parts.next().and_then(Value::small).map(|table| table as u32) })
    }
}

/// A raised error that nothing caught, or a type fault.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Trouble {
    pub span: Span,
    /// If `span` is in a built-in library, the call in the user's code that led there, where it is known.
    pub called_from: Option<Span>,
    /// The raised value as text, or what is wrong, such as "`+` needs integers, but got \"one\"".
    pub text: String,
    pub hint: Option<String>,
    /// For a type fault of an operator.
    pub operands: Option<[String; 2]>,
    pub unmatched: Option<Unmatched>,
    /// Whether no goal had parked, so that only a tail call can have lost the way from `called_from`.
    pub is_in_order: bool,
}

/// A value that no arm of a `match` fits.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unmatched {
    pub site: ExprId,
    pub value: String,
    pub is_text: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Troubles {
    pub first_fault: Option<Trouble>,
    pub first_error: Option<Trouble>,
}

/// The work that a search has done.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stats {
    /// Calls of functions.
    pub calls: u64,
    /// Alternatives entered for the first time.
    pub forks: u64,
    /// Alternatives entered again, to get back to a suspended path.
    pub replays: u64,
    /// All the work, in units of about one call.
    pub fuel: u64,
    /// The paths that are still to be tried.
    pub open_paths: u64,
}

/// Why a top-level `let`, or the count of a `grab`, has no value.
#[derive(Clone, Debug)]
pub enum NoValue {
    NoResult(Box<Troubles>),
    /// The first two results, as text.
    Several(String, String),
    /// The result, which holds an unknown, as text.
    NotKnown(String),
    Stopped(StopReason),
}

/// What came of an `assert`.
#[derive(Clone, Debug)]
pub enum Assertion {
    Passed,
    /// It can be false. For a comparison, `operands` are two values that make it so. Under a `where`,
    /// `example` gives such values for its unknowns.
    False {
        operands: Option<(String, String)>,
        example: Option<String>,
        also_true: bool,
    },
    /// Its result, shown here, is no Boolean.
    NotBoolean(String),
    /// It can be true, but can also raise this.
    Raises(String),
    /// It has a result, but some path met a type fault.
    Fault(Box<Trouble>),
    /// It can be neither true nor false.
    NoResult(Box<Troubles>),
    Stopped(StopReason),
}
