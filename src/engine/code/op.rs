//! The instruction set.

use std::cell::Cell;

use super::{BlockId, Mode, Procedure, Shape, SiteId};
use crate::core::TypeId;
use crate::core::{Arithmetic, ConstantId, CtorId, FunctionId, LocalId, Order};
use crate::engine::state::{Kinds, Task};
use crate::engine::value::Value;

pub type Reg = u32;

/// How many instructions to go on by, from the next. While a block is being compiled, the number of a label.
pub type Jump = i32;

/// What a call needs to know of its own block, which the interpreter's loop does not keep at hand.
#[derive(Clone, Copy, Default)]
pub struct CallPlace {
    pub registers: u32,
    pub next: u32,
}

/// A register or a constant. The low two bits tell which.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Operand(u32);

impl Operand {
    const TEMPORARY: u32 = 1;
    const CONSTANT: u32 = 2;

    pub fn register(reg: Reg) -> Self {
        Self(reg << 2)
    }

    /// A register that is read once, so its value can be moved out.
    pub fn temporary(reg: Reg) -> Self {
        Self(reg << 2 | Self::TEMPORARY)
    }

    pub fn constant(index: usize) -> Self {
        Self((index as u32) << 2 | Self::CONSTANT)
    }

    /// The same operand, to be read more than once.
    pub fn kept(self) -> Self {
        Self(self.0 & !Self::TEMPORARY)
    }

    #[inline(always)]
    pub fn index(self) -> usize {
        (self.0 >> 2) as usize
    }

    #[inline(always)]
    pub fn is_temporary(self) -> bool {
        self.0 & Self::TEMPORARY != 0
    }

    #[inline(always)]
    pub fn is_constant(self) -> bool {
        self.0 & Self::CONSTANT != 0
    }
}

pub struct Callee {
    pub procedure: Procedure,
    pub mode: Mode,
    pub block: Cell<Option<BlockId>>,
    pub args: Box<[Operand]>,
    pub follows: Follows,
}

/// What comes after a call in its conjunction.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Follows {
    Nothing,
    /// A goal that uses an unknown which the call is the first to mention.
    Use,
    Other,
}

/// What an observed engine records.
#[derive(Clone, Copy, Debug)]
pub enum Note {
    Visit,
    Call(FunctionId),
    Return(FunctionId, Operand),
    Named(LocalId, Operand),
}

/// A function of the libraries that the machine works out itself where its arguments are known.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shortcut {
    Length,
    Member,
    Lookup,
    Distinct,
    /// The loop of `nub`.
    Unseen,
    /// The loops of `sort` and `sort_by`.
    Sorted,
    SortedByKey,
    Nth,
    /// Those of `std/map`.
    Get,
    Put,
    Items,
    Groups,
    TreeOf,
    ToInt,
    Words,
    Split,
    JoinWith,
}

impl Shortcut {
    /// How many of its function's first two registers hold arguments.
    pub fn arity(self) -> Reg {
        use Shortcut::{Distinct, Groups, Items, Length, Sorted, SortedByKey, ToInt, TreeOf, Words};
        if matches!(self, Length | Distinct | Sorted | SortedByKey | ToInt | Words | Items | Groups | TreeOf) {
            1
        } else {
            2
        }
    }
}

#[repr(u8)]
pub enum Op {
    Copy {
        to: Reg,
        from: Operand,
    },
    Fresh {
        to: Reg,
    },
    Pair {
        to: Reg,
        ctor: CtorId,
        first: Operand,
        second: Operand,
    },
    Build {
        to: Reg,
        ctor: CtorId,
        fields: Box<[Operand]>,
    },
    Close {
        to: Reg,
        function: FunctionId,
        captures: Box<[Operand]>,
    },
    AddSmall {
        to: Reg,
        from: Reg,
        amount: i32,
    },
    Add {
        to: Reg,
        a: Reg,
        b: Reg,
    },
    Arithmetic {
        op: Arithmetic,
        to: Reg,
        a: Operand,
        b: Operand,
    },
    /// A primitive or a search. If it cannot be decided yet, it parks as a goal, and its result is an unknown.
    Decide {
        to: Reg,
        task: Task,
        args: Box<[Operand]>,
    },
    Debug {
        from: Operand,
    },
    /// Starts a function. It goes on with the function's result, or else may have changed the arguments for simpler
    /// ones with the same result.
    Shortcut {
        shortcut: Shortcut,
        to: Reg,
        otherwise: Jump,
    },
    /// Follows a tabled call. Under a `try`, it waits for what `Procedure::Caught` gave, and opens or raises that.
    Uncatch {
        outcome: Reg,
    },

    Jump {
        to: Jump,
    },
    /// Goes on if true.
    Branch {
        on: Operand,
        otherwise: Jump,
        stuck: Jump,
    },
    /// Goes on if `a` is less than `b`, or is not if `negated`. `stuck` is for anything but two small integers.
    BranchLess {
        negated: bool,
        a: Reg,
        b: Reg,
        otherwise: Jump,
        stuck: Jump,
    },
    /// `BranchLess`, with a constant.
    BranchBelow {
        negated: bool,
        from: Reg,
        bound: i32,
        otherwise: Jump,
        stuck: Jump,
    },
    /// Goes on if their being equal is `equal`. `stuck` is for what their two words do not decide.
    BranchEqual {
        equal: bool,
        a: Operand,
        b: Operand,
        otherwise: Jump,
        stuck: Jump,
    },
    /// Goes on, with the fields in the registers from `fields`, if it has this constructor.
    Unpack {
        from: Reg,
        ctor: CtorId,
        fields: Reg,
        otherwise: Jump,
        stuck: Jump,
    },
    IsCtor {
        from: Reg,
        ctor: CtorId,
        otherwise: Jump,
        stuck: Jump,
    },
    IsAtom {
        from: Reg,
        atom: Value,
        otherwise: Jump,
        stuck: Jump,
    },

    /// It is `counted` as a step if it calls a function, and not a site.
    Call {
        counted: bool,
        to: Reg,
        place: CallPlace,
        callee: Box<Callee>,
    },
    /// Here and below, the registers from `used` on are inert, and so need no clearing.
    TailCall {
        counted: bool,
        used: u32,
        callee: Box<Callee>,
    },
    /// A function's tail call of itself, which only changes its arguments. With a `head`, the call is `head :: f ..`,
    /// and the head waits on a stack of its own until the frame returns.
    Again {
        head: Option<Operand>,
        start: Jump,
        moves: Box<[(Reg, Operand)]>,
    },
    /// The `Again` that follows an `Unpack` of `list` at the start of a block, keeps its head and goes on with its tail.
    /// It takes the turns of both for as long as the list is known, without a count for each cell.
    Walk {
        list: Reg,
        parts: Reg,
        /// The register that the block returns if the list is empty, so that it does no more than join two lists.
        ending: Option<Reg>,
    },
    /// Calls the first operand on the others. If that makes a closure, the code goes on, even after a tail call.
    Apply {
        tail: bool,
        mode: Mode,
        to: Reg,
        operands: Box<[Operand]>,
    },
    Return {
        from: Operand,
        used: u32,
    },
    /// Returns from code whose result the caller already has.
    Done {
        used: u32,
    },
    /// Starts a function in `Mode::Term`. It hands over to the code for a Boolean if that is wanted, and goes on only
    /// if there is nothing to pass down: the arguments are known and the result is not.
    Refine {
        function: FunctionId,
        wanted: Reg,
        otherwise: Jump,
    },

    Unify {
        with: Operand,
        shape: Box<Shape>,
    },
    Differ {
        a: Operand,
        b: Operand,
    },
    Expect {
        from: Operand,
        truth: bool,
        strict: bool,
    },
    /// Makes a condition a Boolean.
    Boolean {
        from: Operand,
    },
    Require {
        order: Order,
        a: Operand,
        b: Operand,
    },
    Restrict {
        from: Operand,
        kinds: Kinds,
    },
    Typed {
        from: Operand,
        ty: TypeId,
    },
    KeepOut {
        a: Operand,
        whole: Operand,
    },
    Fail,

    Choose {
        site: SiteId,
    },
    /// The `if` of this site, on an unknown that nothing else sees. It goes on both ways, or else is `stuck` and parks.
    Toss {
        site: SiteId,
        otherwise: Jump,
        stuck: Jump,
    },
    /// Requires that this arm of the site does not fit.
    Refute {
        site: SiteId,
        arm: u32,
    },

    Try {
        error: Reg,
        handler: Jump,
        is_asserts: bool,
    },
    EndTry,
    /// `again` is for an error that no arm of a `try` fits.
    Raise {
        from: Operand,
        again: bool,
    },
    /// Raises `NoMatch`, for these subjects.
    Unmatched {
        subjects: Box<[Operand]>,
    },
    Undefined {
        constant: ConstantId,
    },
    Note(Note),
}

impl Op {
    /// Fills in what is known only once the block is whole. This is the instruction at `pc`.
    pub fn link(&mut self, pc: u32, labels: &[u32], block_registers: u32, block_loops: bool) {
        let jump_to = |target: u32| target as Jump - (pc + 1) as Jump;
        let link = |jump: &mut Jump| *jump = jump_to(labels[*jump as usize]);
        match self {
            Self::Jump { to }
            | Self::Try { handler: to, .. }
            | Self::Refine { otherwise: to, .. }
            | Self::Shortcut { otherwise: to, .. } => link(to),
            Self::Branch { otherwise, stuck, .. }
            | Self::BranchLess { otherwise, stuck, .. }
            | Self::BranchBelow { otherwise, stuck, .. }
            | Self::BranchEqual { otherwise, stuck, .. }
            | Self::Unpack { otherwise, stuck, .. }
            | Self::Toss { otherwise, stuck, .. }
            | Self::IsCtor { otherwise, stuck, .. }
            | Self::IsAtom { otherwise, stuck, .. } => [otherwise, stuck].into_iter().for_each(link),
            Self::Again { start, .. } => *start = jump_to(0),
            Self::Call { place, .. } => *place = CallPlace { registers: block_registers, next: pc + 1 },
            Self::Return { used, .. } | Self::Done { used } | Self::TailCall { used, .. } if block_loops => {
                *used = block_registers
            }
            _ => {}
        }
    }
}
