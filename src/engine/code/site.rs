//! Sites: the places where code can park. A site's frame is its subjects, then its captures, then what is wanted.

use std::cell::{Cell, OnceCell};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{ArmTest, BlockId, ByMode};
use crate::core::{ExprId, LocalId, PatternId};
use crate::engine::value::Value;
use crate::work::reading;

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
    /// For the first part of an `||` in a table: whether it is sure to have a result if its captures are integers.
    pub is_total_on_integers: Cell<bool>,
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

/// How much is known about a goal.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Knowledge {
    /// Each arm that recurses passes on a part of something known, so the recursion comes to an end.
    Informed,
    /// No arm recurses.
    Flat,
    /// Some arm may go on for ever.
    Guess,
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

impl Place {
    /// The key of the head here, if that is known. A function has none, since an arm must meet it to tell of it.
    #[inline(always)]
    pub fn key_in<'a>(self, frame: &'a [Value], resolve: impl Fn(&'a Value) -> &'a Value) -> Option<u64> {
        let mut value = resolve(&frame[self.slot as usize]);
        if let Some(field) = self.field {
            value = resolve(value.parts().get(field).filter(|_| !value.is_function())?);
        }
        (value.var().is_none() && !value.is_function()).then(|| value.head_key())
    }
}

impl Index {
    /// The rows that it leaves of a small site.
    #[inline(always)]
    pub fn mask(&self, site: &Site, key_at: impl Fn(Place) -> Option<u64>) -> u64 {
        let mut mask = u64::MAX >> (MASKED_ROWS - site.rows.len());
        if let Self::Masks(columns) = self {
            for column in columns {
                if let Some(key) = key_at(column.place) {
                    mask &= column.open_rows | column.rows_by_head.get(&key).unwrap_or(&0);
                }
            }
        }
        mask
    }

    /// The rows that it leaves of any site, in order: by its most telling column, if the site is large.
    #[inline(always)]
    pub fn rows<'a, K: Fn(Place) -> Option<u64>>(
        &'a self,
        site: &Site,
        key_at: K,
    ) -> impl Iterator<Item = u32> + use<'a, K> {
        let look_up = |column: &'a Column<Vec<u32>>| {
            let keyed = column.rows_by_head.get(&key_at(column.place)?);
            Some((keyed.map_or(&[][..], Vec::as_slice), &column.open_rows[..]))
        };
        let (mask, all, (mut keyed, mut open)) = match self {
            Self::Masks(_) => (self.mask(site, &key_at), 0, Default::default()),
            Self::Lists(columns) => {
                let best = columns.iter().filter_map(look_up).min_by_key(|(keyed, open)| keyed.len() + open.len());
                (0, best.map_or(site.rows.len() as u32, |_| 0), best.unwrap_or_default())
            }
        };
        let merged = std::iter::from_fn(move || {
            let is_keyed_next = keyed.first().is_some_and(|row| open.first().is_none_or(|other| row < other));
            if is_keyed_next { &mut keyed } else { &mut open }.split_off_first().copied()
        });
        reading(rows_in(mask).chain(0..all).chain(merged))
    }
}

/// The rows that a mask holds, in order.
#[inline(always)]
pub fn rows_in(mut mask: u64) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        let first = (mask != 0).then(|| mask.trailing_zeros())?;
        mask &= mask - 1;
        Some(first)
    })
}
