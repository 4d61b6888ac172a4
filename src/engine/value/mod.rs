//! Run-time values: one machine word each, with reference-counted cells behind the larger ones.
//!
//! Invariant: a value has one representation. An integer or a string that fits in a word is never in a cell, so two
//! words that are not cells are equal exactly when their bits are.

mod arena;
mod cell;
mod digest;
mod handle;
mod order;
mod portable;
mod text;

use std::hash::BuildHasher;
use std::marker::PhantomData;

use num_bigint::BigInt;
use rustc_hash::FxBuildHasher;

pub(super) use self::arena::{Arena, ArenaMark, Word};
pub use self::cell::free_spares_at_exit;
use self::cell::{Boxed, CellRef};
pub use self::digest::{Digest, Digests, ValueSet, mix};
pub use self::handle::Handle;
use self::text::Text;
use crate::core::{CtorId, Ctors, FunctionId, Literal};
use crate::solver::Int;
use crate::work::{Work, reading};

/// An unknown: a key of the store.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Var(pub u32);

impl Var {
    /// As an answer prints it.
    pub fn name(self) -> String {
        format!("_{}", self.0)
    }
}

/// The low three bits tell the kind: `xx1` an integer, `000` a cell, and the rest as below.
#[repr(transparent)]
pub(in crate::engine) struct Value {
    bits: u64,
    /// Counts are not atomic, so a value stays on its thread.
    one_thread: PhantomData<*const ()>,
}

const TAG: u64 = 0b111;
const UNKNOWN: u64 = 0b010;
const ATOM: u64 = 0b100;
const SHORT_TEXT: u64 = 0b110;
const SHORT_TEXT_BYTES: usize = 7;

/// Set in the head of a closure, whose other bits are the function.
const CLOSURE: u32 = 1 << 31;

// A cell's summary is the union of its fields' summaries. The bits above these four are a Bloom filter of its atoms.
const HOLDS_UNKNOWN: u32 = 1;
const HOLDS_FUNCTION: u32 = 2;
const HOLDS_WILDCARD: u32 = 4;
const HOLDS_NUMBER_OR_LONG_TEXT: u32 = 8;

pub(in crate::engine) enum View<'a> {
    Small(i64),
    Big(&'a BigInt),
    Text(&'a str),
    Data(CtorId, &'a [Value]),
    /// A function, with its captures and the arguments that it has so far.
    Function(FunctionId, &'a [Value]),
    Unknown(Var),
    Wildcard,
}

impl Value {
    pub const FALSE: Self = Self::atom(CtorId::FALSE);
    pub const TRUE: Self = Self::atom(CtorId::TRUE);
    pub const NIL: Self = Self::atom(CtorId::NIL);
    /// Matches anything. It occurs only in the operands of a comparison.
    pub const WILDCARD: Self = Self::atom(CtorId(CLOSURE - 3));
    /// Fills a register or a binding that has no value.
    pub const EMPTY: Self = Self::atom(CtorId(CLOSURE - 4));

    /// `bits` must not have the tag of a cell.
    #[inline(always)]
    const fn immediate(bits: u64) -> Self {
        Self { bits, one_thread: PhantomData }
    }

    /// A constructor with no fields. For one with fields, this stands for its head.
    #[inline(always)]
    pub const fn atom(ctor: CtorId) -> Self {
        Self::immediate((ctor.0 as u64) << 3 | ATOM)
    }

    #[inline(always)]
    pub fn bool(truth: bool) -> Self {
        Self::atom(CtorId::of_bool(truth))
    }

    #[inline(always)]
    pub fn unknown(var: Var) -> Self {
        Self::immediate(u64::from(var.0) << 3 | UNKNOWN)
    }

    #[inline(always)]
    pub fn int(n: i64) -> Self {
        if (n << 1) >> 1 == n { Self::immediate((n << 1) as u64 | 1) } else { Self::wide_int(n) }
    }

    #[cold]
    fn wide_int(n: i64) -> Self {
        Self::boxed(Boxed::Big(n.into()))
    }

    pub fn big(n: BigInt) -> Self {
        Work::Bytes((n.bits() / 8) as usize).charge();
        i64::try_from(&n).map_or_else(|_| Self::boxed(Boxed::Big(n)), Self::int)
    }

    pub fn text(text: &str) -> Self {
        if text.len() > SHORT_TEXT_BYTES {
            return Self::boxed(Boxed::Text(Text::new(text.into())));
        }
        let mut bytes = [0; 8];
        bytes[cell::TAG_BYTE] = (text.len() as u8) << 3 | SHORT_TEXT as u8;
        bytes[cell::TEXT_START..][..text.len()].copy_from_slice(text.as_bytes());
        Self::immediate(u64::from_ne_bytes(bytes))
    }

    /// `text`, without a copy.
    pub fn string(text: String) -> Self {
        if text.len() > SHORT_TEXT_BYTES { Self::boxed(Boxed::Text(Text::new(text.into()))) } else { Self::text(&text) }
    }

    /// The two strings joined. None unless both are strings.
    pub fn joined(&self, next: &Self) -> Option<Self> {
        fn held(value: &Value) -> Option<&Text> {
            if let Boxed::Text(text) = value.cell()?.boxed()? { Some(text) } else { None }
        }
        let (front, back) = (self.as_text()?, next.as_text()?);
        if front.len() + back.len() < text::LONG {
            return Some(Self::string([front, back].concat()));
        }
        let grown = held(self).and_then(|text| text.followed_by(back)).or_else(|| held(next)?.preceded_by(front));
        Some(Self::boxed(Boxed::Text(grown.unwrap_or_else(|| Text::with_room(front, back)))))
    }

    pub fn literal(literal: &Literal) -> Self {
        match literal {
            Literal::Int(n) => Self::big(n.clone()),
            Literal::Str(text) => Self::text(text),
        }
    }

    /// A constructor applied to `field(0)` up to `field(arity - 1)`.
    #[inline(always)]
    pub fn data(ctor: CtorId, arity: usize, field: impl FnMut(usize) -> Value) -> Self {
        if arity == 0 { Self::atom(ctor) } else { Self::compound(ctor.0, 0, arity, field) }
    }

    #[inline(always)]
    pub fn pair(ctor: CtorId, first: Value, second: Value) -> Self {
        let mut fields = [first, second];
        Self::compound(ctor.0, 0, 2, |index| fields[index].take())
    }

    pub fn list(items: impl DoubleEndedIterator<Item = Value>) -> Self {
        items.rfold(Self::NIL, |rest, item| Self::pair(CtorId::CONS, item, rest))
    }

    pub fn closure(function: FunctionId, count: usize, held: impl FnMut(usize) -> Value) -> Self {
        Self::compound(CLOSURE | function.0, HOLDS_FUNCTION, count, held)
    }

    /// The same constructor or function as this cell, with other fields.
    #[inline(always)]
    pub fn with_fields(&self, field: impl FnMut(usize) -> Value) -> Self {
        match self.cell().filter(|cell| cell.boxed().is_none()) {
            Some(cell) => {
                let summary = if cell.head() & CLOSURE == 0 { 0 } else { HOLDS_FUNCTION };
                Self::compound(cell.head(), summary, cell.fields().len(), field)
            }
            None => self.clone(),
        }
    }

    #[inline(always)]
    pub fn take(&mut self) -> Self {
        std::mem::replace(self, Self::EMPTY)
    }

    #[inline(always)]
    pub fn view(&self) -> View<'_> {
        if let Some(cell) = self.cell() {
            return match cell.boxed() {
                Some(Boxed::Big(n)) => View::Big(n),
                Some(Boxed::Text(text)) => View::Text(text),
                None if cell.head() & CLOSURE == 0 => View::Data(CtorId(cell.head()), cell.fields()),
                None => View::Function(FunctionId(cell.head() & !CLOSURE), cell.fields()),
            };
        }
        match self.bits & TAG {
            UNKNOWN => View::Unknown(Var((self.bits >> 3) as u32)),
            ATOM if self.is_wildcard() => View::Wildcard,
            ATOM => View::Data(CtorId((self.bits >> 3) as u32), &[]),
            SHORT_TEXT => View::Text(self.short_text()),
            _ => View::Small(self.bits as i64 >> 1),
        }
    }

    #[inline(always)]
    pub fn small(&self) -> Option<i64> {
        (self.bits & 1 == 1).then_some(self.bits as i64 >> 1)
    }

    /// The sum, if this and it are both small.
    #[inline(always)]
    pub fn small_plus(&self, amount: i32) -> Option<Self> {
        self.small_sum(&Self::int(amount.into()))
    }

    /// `small_plus`, of two values.
    #[inline(always)]
    pub fn small_sum(&self, other: &Value) -> Option<Self> {
        Word::sum(self.small_words(other)?).map(|sum| Self::immediate(sum.bits))
    }

    /// If both are small, their words: each is twice its integer, and one more.
    #[inline(always)]
    pub fn small_words(&self, other: &Value) -> Option<(i64, i64)> {
        (self.bits & other.bits & 1 == 1).then_some((self.bits as i64, other.bits as i64))
    }

    /// Whether it is neither a cell nor an unknown, so that a stray copy of it does no harm.
    #[inline(always)]
    pub fn is_inert(&self) -> bool {
        self.bits & (1 | ATOM) != 0
    }

    #[inline(always)]
    pub fn copy_if_inert(&self) -> Option<Self> {
        self.is_inert().then(|| Self::immediate(self.bits))
    }

    #[inline(always)]
    pub fn var(&self) -> Option<Var> {
        (self.bits & TAG == UNKNOWN).then_some(Var((self.bits >> 3) as u32))
    }

    #[inline(always)]
    pub fn truth(&self) -> Option<bool> {
        let truth = self.is(&Self::TRUE);
        (truth || self.is(&Self::FALSE)).then_some(truth)
    }

    pub fn as_text(&self) -> Option<&str> {
        if let View::Text(text) = self.view() { Some(text) } else { None }
    }

    pub fn to_int(&self) -> Option<Int> {
        match self.view() {
            View::Small(n) => Some(n.into()),
            View::Big(n) => {
                Work::Bytes(self.bytes()).charge();
                Some(n.clone().into())
            }
            _ => None,
        }
    }

    pub fn to_bigint(&self) -> Option<BigInt> {
        self.to_int().map(|n| n.to_bigint())
    }

    /// The fields, if this is the constructor `ctor` and has any.
    #[inline(always)]
    pub fn fields_of(&self, ctor: CtorId) -> Option<&[Value]> {
        self.cell().filter(|cell| cell.head() == ctor.0).map(CellRef::fields)
    }

    /// The fields of a constructor, or what a closure holds.
    #[inline(always)]
    pub fn parts(&self) -> &[Value] {
        self.cell().map_or(&[], CellRef::fields)
    }

    /// An atom itself, or the atom that stands for a cell's constructor.
    #[inline]
    pub fn head(&self) -> Value {
        match self.cell() {
            Some(cell) if cell.boxed().is_none() => Self::atom(CtorId(cell.head())),
            _ => self.clone(),
        }
    }

    /// A head's constructor with `_` for each field, or else the atom itself.
    pub fn with_blanks(&self, ctors: &Ctors) -> Self {
        match self.view() {
            View::Data(ctor, _) => Self::data(ctor, ctors[ctor].arity, |_| Self::WILDCARD),
            _ => self.clone(),
        }
    }

    /// This value, and what follows each `::` in it. No unknown is looked through.
    pub fn tails(&self) -> impl Iterator<Item = &Self> {
        reading(std::iter::successors(Some(self), |list| list.fields_of(CtorId::CONS)?.last()))
    }

    /// The items of a list, as far as it is written out.
    pub fn items(&self) -> impl Iterator<Item = &Self> {
        self.tails().filter_map(|tail| tail.fields_of(CtorId::CONS)?.first())
    }

    pub fn is_list(&self) -> bool {
        self.tails().last().is_some_and(|end| end.is(&Self::NIL))
    }

    pub fn is_head_of_function(&self) -> bool {
        matches!(self.view(), View::Data(ctor, _) if ctor.0 & CLOSURE != 0)
    }

    /// The same for any two values with the same head.
    #[inline]
    pub fn head_key(&self) -> u64 {
        match self.cell().and_then(CellRef::boxed) {
            Some(boxed) => {
                Work::Bytes(boxed.bytes()).charge();
                FxBuildHasher.hash_one(boxed)
            }
            None => self.head().identity(),
        }
    }

    /// Whether the two are the very same word.
    #[inline(always)]
    pub fn is(&self, other: &Value) -> bool {
        self.bits == other.bits
    }

    /// Whether the two are the same integer, string or constructor without fields.
    #[inline(always)]
    pub fn same_atom(&self, other: &Value) -> bool {
        self.is(other) || (self.is_cell() && other.is_cell() && self.same_boxed(other))
    }

    fn same_boxed(&self, other: &Value) -> bool {
        let [Some(a), Some(b)] = [self, other].map(|value| value.cell().and_then(CellRef::boxed)) else { return false };
        a.bytes() == b.bytes() && {
            Work::Bytes(a.bytes()).charge();
            a == b
        }
    }

    /// The size of a long string or a large number. Zero for any other value.
    pub fn bytes(&self) -> usize {
        self.cell().and_then(CellRef::boxed).map_or(0, Boxed::bytes)
    }

    /// Whether the two are cells with the same constructor.
    #[inline(always)]
    pub fn same_ctor(&self, other: &Value) -> bool {
        match (self.cell(), other.cell()) {
            (Some(a), Some(b)) => a.head() == b.head() && a.head() < cell::BOXED,
            _ => false,
        }
    }

    /// Identifies this word for as long as it lives.
    #[inline(always)]
    pub fn identity(&self) -> u64 {
        self.bits
    }

    #[inline(always)]
    pub fn is_cell(&self) -> bool {
        self.bits & TAG == 0
    }

    /// Whether this is an integer, a string or a constructor without fields.
    #[inline]
    pub fn is_atom(&self) -> bool {
        self.cell().map_or(self.var().is_none() && !self.is_wildcard(), |cell| cell.boxed().is_some())
    }

    /// Whether this is an atom that its bits alone tell from every other value.
    #[inline(always)]
    pub fn is_plain_atom(&self) -> bool {
        !self.is_cell() && self.var().is_none() && !self.is_wildcard()
    }

    #[inline(always)]
    pub fn is_wildcard(&self) -> bool {
        self.is(&Self::WILDCARD)
    }

    /// The function of a closure.
    #[inline(always)]
    pub fn function(&self) -> Option<FunctionId> {
        self.cell().filter(|cell| cell.head() & CLOSURE != 0).map(|cell| FunctionId(cell.head() & !CLOSURE))
    }

    #[inline(always)]
    pub fn is_function(&self) -> bool {
        self.function().is_some()
    }

    /// Whether no unknown, bound or not, is written in it.
    #[inline(always)]
    pub fn is_ground(&self) -> bool {
        self.cell().map_or(self.var().is_none(), |cell| cell.summary() & HOLDS_UNKNOWN == 0)
    }

    /// Whether it is known data, with no function and no wildcard in it.
    #[inline(always)]
    pub fn is_plain(&self) -> bool {
        self.cell().map_or(self.is_plain_atom(), |cell| {
            cell.summary() & (HOLDS_UNKNOWN | HOLDS_FUNCTION | HOLDS_WILDCARD) == 0
        })
    }

    #[inline(always)]
    pub fn holds_function(&self) -> bool {
        self.cell().is_some_and(|cell| cell.summary() & HOLDS_FUNCTION != 0)
    }

    #[inline(always)]
    pub fn holds_wildcard(&self) -> bool {
        self.cell().map_or(self.is_wildcard(), |cell| cell.summary() & HOLDS_WILDCARD != 0)
    }

    /// False only if `atom` is surely not in it, whatever its unknowns come to be.
    #[inline(always)]
    pub fn may_hold(&self, atom: &Value) -> bool {
        self.summary() & (atom.summary() | HOLDS_UNKNOWN) != 0
    }

    #[inline(always)]
    fn summary(&self) -> u32 {
        match self.cell() {
            Some(cell) => cell.summary(),
            None if self.bits & 1 == 1 => HOLDS_NUMBER_OR_LONG_TEXT,
            None if self.bits & TAG == UNKNOWN => HOLDS_UNKNOWN,
            None if self.is_wildcard() => HOLDS_WILDCARD,
            None => 16 << (((self.bits.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 32) * 28) >> 32),
        }
    }
}

impl From<&Int> for Value {
    fn from(n: &Int) -> Self {
        match n {
            Int::Small(n) => Self::int(*n),
            Int::Big(n) => Self::big((**n).clone()),
        }
    }
}

impl std::fmt::Debug for Value {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "Value({:#x})", self.bits)
    }
}
