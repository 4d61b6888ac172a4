//! What an evaluation can do other than give a value, and the places that deserve a warning for it.

use std::collections::BTreeSet;

use super::value::Value;
use crate::core::ExprId;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum WarningKind {
    NoMatch,
    TypeFault,
    DivisionByZero,
    DeadCode,
    NoReturn,
}

impl WarningKind {
    /// The name in JSON.
    pub fn name(self) -> &'static str {
        match self {
            Self::NoMatch => "no-match",
            Self::TypeFault => "type-fault",
            Self::DivisionByZero => "division-by-zero",
            Self::DeadCode => "dead-code",
            Self::NoReturn => "no-return",
        }
    }
}

/// A failure that is not due to arbitrary arguments alone. It travels up with the error, so a `try` can stop it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Hazard {
    pub kind: WarningKind,
    pub site: ExprId,
    /// If `site` is in a built-in library, the nearest call in the user's code.
    pub call: Option<ExprId>,
}

#[derive(Clone, Debug, Default)]
pub struct Effects {
    pub raises: Value,
    pub faults: bool,
    /// Whether a path can end by `fail`.
    pub fails: bool,
    pub hazards: BTreeSet<Hazard>,
}

impl Effects {
    pub fn absorb(&mut self, other: Self) {
        self.raises.join(&other.raises);
        self.faults |= other.faults;
        self.fails |= other.fails;
        self.hazards.extend(other.hazards);
    }

    /// Whether a path can end, short of a result. A fault that only an arbitrary argument causes does not count.
    pub fn can_end(&self) -> bool {
        self.fails || !self.raises.is_empty() || !self.hazards.is_empty()
    }
}
