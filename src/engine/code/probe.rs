//! Probes: what can be told of a site's row without running it.
//!
//! They are a flat list, not a tree, since look-ahead is the search's inner loop. A probe of a constructor makes its
//! fields a *group*, which later probes read. Under an unknown the group is empty, and probes of its fields hold.

use crate::core::{CtorId, Order};
use crate::engine::state::Kinds;
use crate::engine::value::Value;

pub struct ArmTest {
    /// These hold exactly if the row's patterns may fit.
    pub patterns: Box<[Probe]>,
    /// If one of these fails, the row cannot give what is wanted.
    pub probes: Box<[Probe]>,
    pub groups: u32,
}

/// A value that look-ahead can see. Group 0 is the site's frame.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Spot {
    pub group: u32,
    pub index: u32,
}

impl Spot {
    pub fn in_frame(index: u32) -> Self {
        Self { group: 0, index }
    }

    pub fn frame_slot(self) -> Option<u32> {
        (self.group == 0).then_some(self.index)
    }
}

pub enum Term {
    At(Spot),
    Const(Value),
}

#[repr(u8)]
pub enum Probe {
    /// It has this constructor, whose fields become `group`.
    Ctor {
        at: Spot,
        ctor: CtorId,
        group: u32,
        outline: Box<Outline>,
    },
    Atom(Spot, Value),
    /// It has the constructor that all of some function's results have.
    Head(Spot, CtorId),
    /// `Head`, for whichever function is at `function`, called on this many arguments.
    ResultOf {
        at: Spot,
        function: Spot,
        args: u32,
    },
    Equal(Spot, Term),
    Differs(Spot, Term),
    Kind(Spot, Kinds),
    Absent(Spot, Value),
    Order(Order, Box<[Term; 2]>),
    /// At least one of these lists holds. With none, the row has no result.
    Either(Box<[Box<[Probe]>]>),
}

/// What a probe of a constructor needs only when it meets an unknown.
pub struct Outline {
    pub arity: u32,
    /// Whether nothing is asked of the fields.
    pub is_shallow: bool,
    /// The fields that are written as atoms.
    pub atoms: Box<[Value]>,
}

impl Probe {
    /// The head that a pattern's probe asks for, and its arity.
    pub fn head(&self) -> (Value, u32) {
        match self {
            Self::Ctor { ctor, outline, .. } => (Value::atom(*ctor), outline.arity),
            Self::Atom(_, atom) => (atom.clone(), 0),
            _ => unreachable!("a pattern has only constructors and atoms"),
        }
    }
}
