//! Sites: the places where code can park. A site's frame is its subjects, then its captures, then what is wanted.

use std::cell::OnceCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{ArmTest, BlockId, ByMode};
use crate::core::{ExprId, LocalId, PatternId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SiteKey {
    /// The arms of a `match`, an `if`, an `either` or a `try`.
    Arms(ExprId),
    /// The arms from this guarded one on. An extra first subject tells whether its pattern and guard fit.
    Guard(ExprId, u32),
    /// A whole `exists`, `either`, `try` or `grab`, or the first part of such an `||`, as one row.
    Whole(ExprId),
    /// An `||` in monotone code, with a row for each of its parts.
    Ways(ExprId),
}

impl SiteKey {
    pub fn expr(self) -> ExprId {
        let (Self::Arms(expr) | Self::Guard(expr, _) | Self::Whole(expr) | Self::Ways(expr)) = self;
        expr
    }
}

pub struct Site {
    pub key: SiteKey,
    pub subjects: u32,
    pub captures: Rc<[LocalId]>,
    pub rows: Box<[Row]>,
    pub otherwise: Otherwise,
    pub index: OnceCell<Index>,
    pub descents: OnceCell<Box<[Descent]>>,
    /// The query of a `grab`.
    pub query: OnceCell<BlockId>,
}

impl Site {
    /// The size of its frame, without what is wanted.
    #[inline(always)]
    pub fn width(&self) -> usize {
        self.subjects as usize + self.captures.len()
    }

    /// Whether only the first row that fits counts, as in a `match` and unlike an `either`.
    #[inline(always)]
    pub fn takes_first(&self) -> bool {
        self.otherwise != Otherwise::Fail
    }
}

/// Some rows that recurse, and the slots of the frame that they pass a part of to the recursion. Both are masks.
#[derive(Clone, Copy)]
pub struct Descent {
    pub rows: u64,
    pub slots: u64,
    /// How many recursive calls each has.
    pub calls: u32,
}

/// What happens if no row fits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Otherwise {
    Fail,
    NoMatch,
    /// The last subject is an error, which goes on up.
    RaiseAgain,
}

pub struct Row {
    /// One for each subject.
    pub patterns: Box<[RowPattern]>,
    pub guard: Option<ExprId>,
    pub body: ExprId,
    /// Its position among the arms as written.
    pub arm: u32,
    /// For any result, a given term, `false` and `true`.
    pub tests: [OnceCell<ArmTest>; 4],
    /// By `Entry`.
    pub blocks: [ByMode; 3],
}

#[derive(Clone, Copy, Debug)]
pub enum RowPattern {
    Any,
    Truth(bool),
    Written(PatternId),
}

/// A set of a site's rows is a mask if it has no more than this.
pub const MASKED_ROWS: usize = 64;

pub enum Index {
    Masks(Box<[Column<u64>]>),
    Lists(Box<[Column<Vec<u32>>]>),
}

/// A site's rows, by the head that each needs at one place.
pub struct Column<Rows> {
    pub place: Place,
    pub rows_by_head: FxHashMap<u64, Rows>,
    /// The rows that need no head there.
    pub open_rows: Rows,
}

/// The value in a slot of the frame, or else a field of it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Place {
    pub slot: u32,
    pub field: Option<usize>,
}
