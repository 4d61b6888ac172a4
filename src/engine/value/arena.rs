//! Cells that are freed all at once, by going back to a mark, and words that do not count their cells.
//!
//! Invariant: a `Word` is used only while its cell lives. For a cell of an `Arena`, that is until the arena goes back to
//! before it. For any other, some `Value` must hold the cell. No `Value` is ever cloned from a cell of an arena.

use std::mem::MaybeUninit;
use std::ops::Deref;
use std::ptr;

use super::cell::Header;
use super::{CLOSURE, HOLDS_FUNCTION, Value};
use crate::core::{CtorId, FunctionId};

/// The count of a cell in an arena. Once it has a counted copy, its count is less by one more than that one's position.
const IN_ARENA: i32 = -1;

/// The copies are dropped once there are this many more than the arena has words.
const SPARE_COPIES: usize = 1 << 12;

const HEADER_WORDS: usize = size_of::<Header>() / size_of::<u64>();
const FIRST_CHUNK_WORDS: usize = 1 << 10;
const LARGEST_CHUNK_WORDS: usize = 1 << 19;

/// A value that is copied with no count.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(in crate::engine) struct Word(u64);

impl Deref for Word {
    type Target = Value;

    #[inline(always)]
    fn deref(&self) -> &Value {
        &Self::as_values(std::slice::from_ref(self))[0]
    }
}

impl Word {
    pub const NIL: Self = Self::of(const { &Value::NIL });
    pub const EMPTY: Self = Self::of(const { &Value::EMPTY });

    #[inline(always)]
    pub const fn of(value: &Value) -> Self {
        Self(value.bits)
    }

    /// None if it has a cell, which nothing would then hold.
    #[inline(always)]
    pub fn immediate(value: Value) -> Option<Self> {
        (!value.is_cell()).then(|| Self::of(&value))
    }

    /// The sum of two `Value::small_words`, if that is small too.
    #[inline(always)]
    pub fn sum((a, b): (i64, i64)) -> Option<Self> {
        (a - 1).checked_add(b).map(|sum| Self(sum as u64))
    }

    #[inline(always)]
    pub fn bool(truth: bool) -> Self {
        Self::of(&Value::bool(truth))
    }

    #[inline(always)]
    pub fn number(n: u32) -> Self {
        Self::of(&Value::int(n.into()))
    }

    #[inline(always)]
    pub fn as_values(words: &[Self]) -> &[Value] {
        // SAFETY: both are transparent over the same bits, and a shared reference drops nothing.
        unsafe { std::slice::from_raw_parts(words.as_ptr().cast(), words.len()) }
    }

    /// `Value::parts`. They last as long as the cell does.
    #[inline(always)]
    pub fn fields<'a>(self) -> &'a [Self] {
        let parts = self.parts();
        // SAFETY: as for `as_values`, and see the module's invariant.
        unsafe { std::slice::from_raw_parts(parts.as_ptr().cast(), parts.len()) }
    }

    /// `fields`, if it has this constructor.
    #[inline(always)]
    pub fn unpack<'a>(self, ctor: CtorId) -> Option<&'a [Self]> {
        self.fields_of(ctor).map(|_| self.fields())
    }

    #[inline(always)]
    pub fn is_in_arena(self) -> bool {
        // SAFETY: the cell lives.
        self.is_cell() && unsafe { (*self.address()).count } <= IN_ARENA
    }

    /// The same value with a count of its own. None for a cell of an arena.
    #[inline(always)]
    pub fn counted(self) -> Option<Value> {
        (!self.is_in_arena()).then(|| Value::clone(&self))
    }
}

pub(in crate::engine) struct Arena {
    chunks: Vec<Vec<MaybeUninit<u64>>>,
    /// The chunk that is being filled, and its free part.
    chunk: u32,
    top: *mut u64,
    end: *mut u64,
    /// Known cells, some of which have been freed since, and their counted copies.
    copies: Vec<(Word, Value)>,
}

#[derive(Clone, Copy)]
pub(in crate::engine) struct ArenaMark {
    chunk: u32,
    top: *mut u64,
}

impl Arena {
    pub fn new() -> Self {
        let mut arena =
            Self { chunks: Vec::new(), chunk: 0, top: ptr::null_mut(), end: ptr::null_mut(), copies: Vec::new() };
        arena.open_chunk(0, 0);
        arena
    }

    pub fn bytes(&self) -> usize {
        self.chunks.iter().map(|chunk| chunk.capacity() * size_of::<u64>()).sum()
    }

    #[inline(always)]
    pub fn mark(&self) -> ArenaMark {
        ArenaMark { chunk: self.chunk, top: self.top }
    }

    /// Ends the life of the cells that were made since `mark`, which must be one of this arena's that still stands.
    #[inline(always)]
    pub fn rollback(&mut self, mark: ArenaMark) {
        if mark.chunk != self.chunk {
            self.open_chunk(mark.chunk, 0);
        }
        self.top = mark.top;
    }

    /// The copy that has been noted for one of its cells.
    #[inline(always)]
    pub fn copy_of(&self, cell: Word) -> Option<&Value> {
        assert!(cell.is_in_arena());
        // SAFETY: the cell lives.
        let position = (IN_ARENA - 1).wrapping_sub(unsafe { (*cell.address()).count }) as usize;
        self.copies.get(position).filter(|(copied, _)| copied.is(&cell)).map(|(_, copy)| copy)
    }

    /// Notes the copy of one of its cells that holds no unknown, so that all that is copied out of it shares that.
    #[inline(always)]
    pub fn note_copy(&mut self, cell: Word, copy: Value) {
        assert!(cell.is_in_arena());
        // SAFETY: the cell lives, and its count is in no reference.
        unsafe { (*cell.address()).count = IN_ARENA - 1 - self.copies.len() as i32 };
        self.copies.push((cell, copy));
    }

    pub fn drop_copies_if_many(&mut self) {
        if self.copies.len() > SPARE_COPIES && self.copies.len() > SPARE_COPIES + self.bytes() / size_of::<u64>() {
            self.copies.clear();
        }
    }

    /// Starts to fill a chunk, which is made anew unless it has room for so many words.
    #[cold]
    fn open_chunk(&mut self, chunk: u32, words: usize) {
        let index = chunk as usize;
        if self.chunks.get(index).is_none_or(|chunk| chunk.capacity() < words) {
            self.chunks.truncate(index);
            self.chunks
                .push(Vec::with_capacity((FIRST_CHUNK_WORDS << index.min(16)).min(LARGEST_CHUNK_WORDS).max(words)));
        }
        let top = self.chunks[index].as_mut_ptr().cast::<u64>();
        (self.chunk, self.top, self.end) = (chunk, top, top.wrapping_add(self.chunks[index].capacity()));
    }

    #[inline(always)]
    fn compound(&mut self, head: u32, mut summary: u32, len: usize, mut field: impl FnMut(usize) -> Word) -> Word {
        if self.top.wrapping_add(HEADER_WORDS + len) > self.end {
            self.open_chunk(self.chunk + 1, HEADER_WORDS + len);
        }
        let cell = self.top;
        // SAFETY: the chunk has room for the header and `len` words from `top` on.
        unsafe {
            self.top = cell.add(HEADER_WORDS + len);
            for index in 0..len {
                let word = field(index);
                summary |= word.summary();
                cell.add(HEADER_WORDS + index).write(word.0);
            }
            cell.cast::<Header>().write(Header { count: IN_ARENA, head, len: len as u32, summary });
        }
        Word(cell.expose_provenance() as u64)
    }

    /// A constructor with at least one field.
    #[inline(always)]
    pub fn data(&mut self, ctor: CtorId, arity: usize, field: impl FnMut(usize) -> Word) -> Word {
        self.compound(ctor.0, 0, arity, field)
    }

    #[inline(always)]
    pub fn pair(&mut self, ctor: CtorId, first: Word, second: Word) -> Word {
        self.data(ctor, 2, |index| [first, second][index])
    }

    #[inline(always)]
    pub fn closure(&mut self, function: FunctionId, count: usize, held: impl FnMut(usize) -> Word) -> Word {
        self.compound(CLOSURE | function.0, HOLDS_FUNCTION, count, held)
    }
}
