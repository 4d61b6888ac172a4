//! Sites: the places where code can park. A site's frame is its subjects, then its captures, then what is wanted.

use std::cell::OnceCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{BlockId, ByMode};
use crate::core::{CtorId, ExprId, LocalId, Order, PatternId};
use crate::engine::state::Kinds;
use crate::engine::value::Value;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SiteKey {
    /// The arms of a `match`, an `if`, an `either` or a `try`.
    Arms(ExprId),
    /// The arms from this guarded one on. An extra first subject tells whether its pattern and guard fit.
    Guard(ExprId, u32),
    /// A whole `exists`, `either`, `try` or `grab`, as one row.
    Whole(ExprId),
}

impl SiteKey {
    pub fn expr(self) -> ExprId {
        let (Self::Arms(expr) | Self::Guard(expr, _) | Self::Whole(expr)) = self;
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

/// Look-ahead keeps this many parts of the values that it has looked into. Their slots follow the frame's.
pub const TEMPORARIES: usize = 12;

/// What can be told of a row without running it.
pub struct ArmTest {
    pub patterns: Box<[Shape]>,
    /// If one of these fails, the row cannot give what is wanted.
    pub probes: Box<[Probe]>,
}

/// Each number is a slot.
pub enum Probe {
    Fits(u32, Shape),
    Differs(u32, Shape),
    Kind(u32, Kinds),
    Absent(Value, u32),
    Order(Order, Shape, Shape),
    /// At least one of these lists holds. With none, the row has no result.
    Either(Box<[Box<[Probe]>]>),
}

/// A pattern, or data with holes.
pub enum Shape {
    Any,
    Const(Value),
    /// The value in this slot.
    Slot(u32),
    /// Anything, which is then put in this slot.
    Bind(u32),
    Data(CtorId, Fields),
}

/// The fields of a shape: at least one.
pub struct Fields {
    shapes: Box<[Shape]>,
    height: u32,
    are_all_any: bool,
}

impl Fields {
    pub fn new(shapes: Vec<Shape>) -> Self {
        let height = |shape: &Shape| if let Shape::Data(_, fields) = shape { fields.height } else { 0 };
        let are_all_any = shapes.iter().all(|shape| matches!(shape, Shape::Any));
        Self { are_all_any, height: 1 + shapes.iter().map(height).max().unwrap_or(0), shapes: shapes.into() }
    }

    #[inline(always)]
    pub fn are_all_any(&self) -> bool {
        self.are_all_any
    }

    /// Whether recursion over it needs a guard. That is dear, and only a long list needs one.
    #[inline(always)]
    pub fn is_tall(&self) -> bool {
        self.height > 64
    }
}

impl std::ops::Deref for Fields {
    type Target = [Shape];

    #[inline(always)]
    fn deref(&self) -> &[Shape] {
        &self.shapes
    }
}

impl Drop for Fields {
    fn drop(&mut self) {
        if self.is_tall() {
            crate::syntax::deep(|| drop(std::mem::take(&mut self.shapes)));
        }
    }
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
