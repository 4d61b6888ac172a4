//! Compiled code: register instructions, and the tables that look-ahead reads.
//!
//! Each piece of source is compiled, on first use, once for each `Mode` in which it runs. Only code in `Mode::Value`
//! ever runs under a `try`.

mod liveness;
mod op;
mod probe;
mod shape;
mod site;
#[cfg(debug_assertions)]
mod verify;

use std::cell::{Cell, OnceCell, RefCell};
use std::ptr::NonNull;
use std::rc::Rc;
use std::sync::atomic::{AtomicU64, Ordering};

use elsa::FrozenVec;
use rustc_hash::{FxHashMap, FxHashSet};

pub use self::op::{Callee, Follows, Jump, Note, Op, Operand, Reg, Shortcut};
pub use self::probe::{ArmTest, Outline, Probe, Spot, Term};
pub use self::shape::{Fields, Shape};
pub use self::site::{
    Column, Descent, Index, Knowledge, MASKED_ROWS, Otherwise, Place, Row, RowPattern, Site, SiteKey, rows_in,
};
use super::value::Value;
use crate::core::{CtorId, ExprId, FunctionId, LocalId};

/// The address of a block. Invariant: it is given only to the `Code` that made it, whose blocks never move or go.
/// Blocks leave the engine only in a search, which checks the `CodeId` at each step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::engine) struct BlockId(NonNull<Block>);

/// Tells one `Code` from all others.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CodeId(u64);

impl Default for CodeId {
    fn default() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SiteId(pub u32);

/// What the caller wants of some code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Mode {
    /// Return the result.
    Value,
    /// Make the result equal to an extra, last argument.
    Term,
    /// Make the result this Boolean. If `strict`, a result that is no Boolean is a type fault.
    ///
    /// It is `monotone` in a table, where its `true` leads to the table's by `&&` and `||` alone. A way to be `true`
    /// may then be found twice.
    Bool { truth: bool, strict: bool, monotone: bool },
}

impl Mode {
    pub const TRUE: Self = Self::Bool { truth: true, strict: true, monotone: false };
    pub const FALSE: Self = Self::Bool { truth: false, strict: true, monotone: false };

    /// The mode for a Boolean, if this is `Term` and what is wanted has become one.
    #[inline(always)]
    pub fn refined(self, wanted: impl FnOnce() -> Option<bool>) -> Self {
        (self == Self::Term).then(wanted).flatten().map_or(self, Self::giving)
    }

    /// The mode for a result that is compared with a Boolean.
    #[inline(always)]
    pub fn giving(truth: bool) -> Self {
        Self::Bool { truth, strict: false, monotone: false }
    }

    pub fn truth(self) -> Option<bool> {
        if let Self::Bool { truth, .. } = self { Some(truth) } else { None }
    }

    #[inline(always)]
    pub fn index(self) -> usize {
        match self {
            Self::Value => 0,
            Self::Term => 1,
            Self::Bool { truth, strict, monotone: false } => 2 + usize::from(truth) + 2 * usize::from(strict),
            Self::Bool { strict, .. } => 6 + usize::from(strict),
        }
    }
}

/// A block for each mode, filled in as they are compiled.
pub type ByMode = [Cell<Option<BlockId>>; 8];

/// Something that can be called.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Procedure {
    /// Takes the captures, then the arguments.
    Function(FunctionId),
    /// The same, without its table or its shortcut.
    Body(FunctionId),
    /// The body of a tabled function, under a `try`. It gives a cell: the value and `[]`, or the error and its place.
    Caught(FunctionId),
    /// Picks an arm of a site, or parks. This and the next two take the site's frame.
    Choose(SiteId),
    Arm(SiteId, u32, Entry),
    /// An `exists`, an `either` or a `try`, moved into a frame of its own.
    Lifted(SiteId),
    /// Applies its first argument to this many more, for the call written at this place.
    Apply(ExprId, u32),
}

/// What is known as an arm is entered.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Entry {
    /// Its pattern fits and no earlier arm does. Its guard may turn out either way.
    Fitted,
    /// Nothing: it is made to fit, and the earlier arms not to.
    Forced,
    /// Its pattern fits, so its guard is made false.
    Refuted,
}

pub(in crate::engine) struct Block {
    pub ops: Box<[Op]>,
    /// The source of each instruction.
    pub origins: Box<[ExprId]>,
    pub constants: Box<[Value]>,
    pub registers: u32,
    pub mode: Mode,
}

#[derive(Clone, Copy, Debug)]
pub struct Frame {
    pub block: BlockId,
    pub pc: u32,
    /// Where its registers start on the stack.
    pub base: u32,
    /// Where on the stack its result goes.
    pub result: u32,
    /// How many list items wait to be put in front of its result.
    pub heads: u32,
}

#[derive(Clone, Copy, Debug)]
pub struct Handler {
    pub frame: u32,
    pub pc: u32,
    pub error: Reg,
    /// Whether it is an `assert`'s, which asks only for the errors of its own results.
    pub is_asserts: bool,
}

/// What can be told of an expression's results, through the calls that it ends with.
#[derive(Clone, Copy, Default)]
pub struct ResultKinds {
    /// Some are Booleans that it makes itself.
    pub booleans: bool,
    /// Some are those of a function that it is given.
    pub of_unknown_calls: bool,
    pub others: bool,
}

impl ResultKinds {
    pub fn are_only_booleans(self) -> bool {
        !self.of_unknown_calls && !self.others
    }
}

pub struct FunctionCode {
    /// Captures and parameters.
    pub arity: u32,
    pub blocks: ByMode,
    pub result_head: OnceCell<Option<CtorId>>,
    pub results: OnceCell<ResultKinds>,
    pub gives_no_boolean: OnceCell<bool>,
    /// The functions that its body mentions.
    pub mentions: OnceCell<Box<[FunctionId]>>,
}

/// All that has been compiled so far. It grows behind a shared reference, since running code compiles more.
#[derive(Default)]
pub(in crate::engine) struct Code {
    pub id: CodeId,
    blocks: FrozenVec<Box<Block>>,
    pub sites: FrozenVec<Box<Site>>,
    pub functions: Vec<FunctionCode>,
    pub site_ids: RefCell<FxHashMap<SiteKey, SiteId>>,
    /// The blocks of the procedures that have no table of their own.
    pub others: RefCell<FxHashMap<(Procedure, Mode), BlockId>>,
    pub free_locals: RefCell<FxHashMap<ExprId, Rc<[LocalId]>>>,
    pub purity: RefCell<FxHashMap<ExprId, bool>>,
    pub coins: RefCell<FxHashSet<LocalId>>,
    /// For an expression with arms, the function that it is in, and whether its result is that function's.
    pub owners: RefCell<FxHashMap<ExprId, (FunctionId, bool)>>,
}

impl Code {
    pub fn add(&self, block: Block) -> BlockId {
        BlockId(self.blocks.push_get(Box::new(block)).into())
    }

    #[inline(always)]
    pub fn block(&self, block: BlockId) -> &Block {
        // SAFETY: see `BlockId`.
        unsafe { block.0.as_ref() }
    }
}
