//! The order of constructors, on which the engine and the analyses must agree.

use std::cmp::Ordering;

use super::{CtorId, Ctors, Order};

/// Only the constructors of one family have an order among them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    Boolean,
    List,
    Tuple(usize),
    Named,
}

impl Ctors {
    pub fn family(&self, ctor: CtorId) -> Family {
        match ctor {
            CtorId::FALSE | CtorId::TRUE => Family::Boolean,
            CtorId::NIL | CtorId::CONS => Family::List,
            _ if self[ctor].name.is_empty() => Family::Tuple(self[ctor].arity),
            _ => Family::Named,
        }
    }

    /// None if they are of different families.
    pub fn order(&self, a: CtorId, b: CtorId) -> Option<Ordering> {
        let key = |ctor: CtorId| (&self[ctor].name, self[ctor].arity);
        match self.family(a) {
            family if family != self.family(b) => None,
            Family::Named => Some(key(a).cmp(&key(b))),
            // `false` and `[]` have the lower ids.
            _ => Some(a.cmp(&b)),
        }
    }
}

impl Order {
    pub fn sign(self) -> &'static str {
        match self {
            Self::Less => "<",
            Self::AtMost => "<=",
            Self::Greater => ">",
            Self::AtLeast => ">=",
        }
    }

    /// The order in the same direction that holds of equal values, or that does not.
    pub fn allowing_equal(self, equal: bool) -> Self {
        match (self, equal) {
            (Self::Less | Self::AtMost, true) => Self::AtMost,
            (Self::Less | Self::AtMost, false) => Self::Less,
            (Self::Greater | Self::AtLeast, true) => Self::AtLeast,
            (Self::Greater | Self::AtLeast, false) => Self::Greater,
        }
    }
}
