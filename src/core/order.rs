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

    /// Whether two values that compare in this way are in this order. It makes no jump that depends on the order.
    #[inline(always)]
    pub fn holds(self, comparison: Ordering) -> bool {
        let if_greater_equal_less: u8 = match self {
            Self::Less => 0b001,
            Self::AtMost => 0b011,
            Self::Greater => 0b100,
            Self::AtLeast => 0b110,
        };
        if_greater_equal_less >> (comparison as i8 + 1) & 1 == 1
    }

    /// This order if `truth`, and else its denial.
    pub fn when(self, truth: bool) -> Self {
        match self {
            _ if truth => self,
            Self::Less => Self::AtLeast,
            Self::AtMost => Self::Greater,
            Self::Greater => Self::AtMost,
            Self::AtLeast => Self::Less,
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
