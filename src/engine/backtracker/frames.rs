//! The stack. A choice keeps the frames below it as they are, so code that returns to one of those runs in a copy.
//!
//! Invariant: the running frame is the highest, starts at or above `floor`, and has room for its block's registers. The
//! compiler keeps registers and jumps within a block, and writes each register before it reads it.

use crate::core::ExprId;
use crate::engine::Engine;
use crate::engine::code::{BlockId, Jump, Op, Operand, Reg};
use crate::engine::value::Word;

/// An instruction, and the frame that it runs in.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub block: BlockId,
    pub op: *const Op,
    pub frame: u32,
}

impl Place {
    #[inline(always)]
    pub fn op<'e>(self) -> &'e Op {
        // SAFETY: see the module's invariant, and that of `BlockId`.
        unsafe { &*self.op }
    }

    #[inline(always)]
    pub fn next(self) -> Self {
        self.jump(0)
    }

    #[inline(always)]
    pub fn jump(self, jump: Jump) -> Self {
        Self { op: self.op.wrapping_offset(1 + jump as isize), ..self }
    }

    pub fn pc(self, engine: &Engine) -> usize {
        (self.op.addr() - engine.block(self.block).ops.as_ptr().addr()) / size_of::<Op>()
    }

    pub fn origin(self, engine: &Engine) -> ExprId {
        engine.block(self.block).origins[self.pc(engine)]
    }

    /// Where the frame ends.
    #[inline(always)]
    pub fn end(self, engine: &Engine) -> u32 {
        self.frame + LINK_WORDS + engine.block(self.block).registers
    }
}

/// What a frame has in front of its registers.
#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct Link {
    /// Where the caller goes on. The bottom frame has no block there.
    block: Option<BlockId>,
    op: *const Op,
    frame: u32,
    pub to: Reg,
    /// The list items that wait to be put in front of its result, the last one first; or the number of its `Try`
    /// instruction; or `true`, if it works out whether an `exists` is.
    pub note: Word,
}

pub(super) const LINK_WORDS: u32 = size_of::<Link>().div_ceil(size_of::<Word>()) as u32;

/// A copy of so many words takes no call of `memcpy`.
const SMALL_FRAME: usize = 12;

impl Link {
    /// That of the first frame of a search, or of a table's path.
    pub fn bottom() -> Self {
        Self { block: None, op: std::ptr::null(), frame: 0, to: 0, note: Word::NIL }
    }

    #[inline(always)]
    pub fn to(Place { block, op, frame }: Place, to: Reg) -> Self {
        Self { block: Some(block), op, frame, to, note: Word::NIL }
    }

    #[inline(always)]
    pub fn caller(&self) -> Option<Place> {
        Some(Place { block: self.block?, op: self.op, frame: self.frame })
    }
}

/// A frame's registers and constants. It must not be used once the stack has grown.
#[derive(Clone, Copy)]
pub(super) struct Registers {
    own: *mut Word,
    constants: *const Word,
}

impl Registers {
    #[inline(always)]
    pub fn get(self, register: Reg) -> Word {
        // SAFETY: for this and the methods below, see the module's invariant.
        unsafe { *self.own.add(register as usize) }
    }

    #[inline(always)]
    pub fn set(self, register: Reg, word: Word) {
        unsafe { *self.own.add(register as usize) = word }
    }

    #[inline(always)]
    pub fn set_first<const N: usize>(self, words: [Word; N]) {
        unsafe { *self.own.cast() = words }
    }

    #[inline(always)]
    pub fn read(self, operand: Operand) -> Word {
        unsafe { *if operand.is_constant() { self.constants } else { self.own.cast_const() }.add(operand.index()) }
    }

    #[inline(always)]
    pub fn first<'a>(self, count: usize) -> &'a [Word] {
        unsafe { std::slice::from_raw_parts(self.own, count) }
    }

    #[inline(always)]
    pub fn link<'a>(self) -> &'a mut Link {
        unsafe { &mut *self.own.sub(LINK_WORDS as usize).cast() }
    }
}

#[derive(Default)]
pub(super) struct Stack {
    words: Vec<Word>,
    /// The frames below this belong to choices.
    pub floor: u32,
}

impl Stack {
    /// Makes the first frame.
    pub fn load(&mut self, engine: &Engine, block: BlockId, args: &[Word]) -> Place {
        let at = self.start(engine, block, 0);
        let registers = self.registers(engine, at);
        *registers.link() = Link::bottom();
        args.iter().zip(0..).for_each(|(&arg, to)| registers.set(to, arg));
        at
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.words)
    }

    #[inline(always)]
    pub fn make_room(&mut self, end: u32) {
        if end as usize > self.words.len() {
            self.grow(end as usize);
        }
    }

    #[cold]
    fn grow(&mut self, end: usize) {
        self.words.resize(end + end.min(1 << 14), Word::EMPTY);
    }

    /// The first instruction of `block`, with room for it in this frame.
    #[inline(always)]
    pub fn start(&mut self, engine: &Engine, block: BlockId, frame: u32) -> Place {
        let at = Place { block, op: engine.block(block).ops.as_ptr(), frame };
        self.make_room(at.end(engine));
        at
    }

    #[inline(always)]
    pub fn registers(&mut self, engine: &Engine, at: Place) -> Registers {
        debug_assert!(at.end(engine) as usize <= self.words.len());
        Registers {
            own: self.words.as_mut_ptr().wrapping_add((at.frame + LINK_WORDS) as usize),
            constants: engine.block(at.block).constants.as_ptr().cast(),
        }
    }

    pub fn set(&mut self, at: Place, register: Reg, word: Word) {
        self.words[(at.frame + LINK_WORDS + register) as usize] = word;
    }

    /// Makes a frame the running one. All above it is dropped, unless it belongs to a choice.
    #[inline(always)]
    pub fn take_up(&mut self, engine: &Engine, at: Place) -> Place {
        if at.frame >= self.floor {
            return at;
        }
        let copy = Place { frame: self.floor, ..at };
        let size = (at.end(engine) - at.frame) as usize;
        self.make_room(copy.frame + size.max(SMALL_FRAME) as u32);
        let [from, to] = [at, copy].map(|place| self.words.as_mut_ptr().wrapping_add(place.frame as usize));
        // SAFETY: both lie within the room. What is read beyond a small frame lands beyond its copy.
        unsafe {
            if size <= SMALL_FRAME {
                std::ptr::copy(from, to, SMALL_FRAME)
            } else {
                std::ptr::copy_nonoverlapping(from, to, size)
            }
        }
        copy
    }
}
