//! The memory behind values that count their cells.
//!
//! Invariant: a word whose tag is zero is the address of a live `Header` whose count includes that word. The header
//! is followed by `len` values, or by one `Boxed` if its head is `BOXED`. A cell that is shared never changes.
//!
//! An enum over `Rc<[Value]>` would be safe, but it is three words wide, and it is dropped by native recursion.

use std::alloc::{Layout, alloc, dealloc, handle_alloc_error};
use std::cell::Cell;
use std::marker::PhantomData;
use std::ptr;

use num_bigint::BigInt;

use super::text::Text;
use super::{CLOSURE, HOLDS_NUMBER_OR_LONG_TEXT, Value};
use crate::core::CtorId;

/// The head of a cell that holds a `Boxed`. Constructors are below it, and closures above.
pub const BOXED: u32 = CLOSURE - 1;

pub const TAG_BYTE: usize = if cfg!(target_endian = "little") { 0 } else { 7 };
pub const TEXT_START: usize = if cfg!(target_endian = "little") { 1 } else { 0 };

#[derive(PartialEq, Eq, Hash)]
pub enum Boxed {
    Big(BigInt),
    Text(Text),
}

impl Boxed {
    pub fn bytes(&self) -> usize {
        match self {
            Self::Big(n) => (n.bits() / 8) as usize,
            Self::Text(text) => text.len(),
        }
    }
}

#[repr(C, align(8))]
pub(super) struct Header {
    /// It is negative only in an arena.
    pub count: i32,
    pub head: u32,
    pub len: u32,
    pub summary: u32,
}

#[repr(C)]
struct BoxedCell {
    header: Header,
    content: Boxed,
}

/// A borrowed cell.
#[derive(Clone, Copy)]
pub struct CellRef<'a>(*mut Header, PhantomData<&'a Value>);

impl<'a> CellRef<'a> {
    #[inline(always)]
    pub fn head(self) -> u32 {
        // SAFETY: the borrowed value keeps the header alive.
        unsafe { (*self.0).head }
    }

    #[inline(always)]
    pub fn summary(self) -> u32 {
        // SAFETY: as for `head`.
        unsafe { (*self.0).summary }
    }

    #[inline(always)]
    pub fn fields(self) -> &'a [Value] {
        // SAFETY: `len` values follow the header (none, for a boxed cell), and they do not change while it is borrowed.
        unsafe { std::slice::from_raw_parts(self.0.add(1).cast(), (*self.0).len as usize) }
    }

    #[inline(always)]
    pub fn boxed(self) -> Option<&'a Boxed> {
        // SAFETY: only `Value::boxed` makes a cell with this head.
        (self.head() == BOXED).then(|| unsafe { &(*self.0.cast::<BoxedCell>()).content })
    }
}

impl Value {
    #[inline(always)]
    pub(super) fn cell(&self) -> Option<CellRef<'_>> {
        self.is_cell().then(|| CellRef(self.address(), PhantomData))
    }

    #[inline(always)]
    pub(super) fn address(&self) -> *mut Header {
        ptr::with_exposed_provenance_mut(self.bits as usize)
    }

    #[inline(always)]
    fn owning(cell: *mut Header) -> Self {
        Self { bits: cell.expose_provenance() as u64, one_thread: PhantomData }
    }

    pub(super) fn boxed(content: Boxed) -> Self {
        let header = Header { count: 1, head: BOXED, len: 0, summary: HOLDS_NUMBER_OR_LONG_TEXT };
        Self::owning(Box::into_raw(Box::new(BoxedCell { header, content })).cast())
    }

    #[inline(always)]
    pub(super) fn compound(head: u32, mut summary: u32, len: usize, mut field: impl FnMut(usize) -> Value) -> Self {
        debug_assert_ne!(head, BOXED);
        let cell = allocate(len);
        // SAFETY: the allocation has room for the header and `len` values. If `field` panics, it only leaks.
        unsafe {
            for index in 0..len {
                let value = field(index);
                summary |= value.summary();
                cell.add(1).cast::<Value>().add(index).write(value);
            }
            cell.write(Header { count: 1, head, len: len as u32, summary });
        }
        Self::owning(cell)
    }

    /// Puts `rest` at the end of this list, and returns how long it was. It does so only if nothing else holds any of
    /// its at most `longest` cells, and a copy would be the same in all respects: no search may see which was made.
    pub fn append_in_place(&mut self, rest: &Value, longest: u32) -> Option<u32> {
        let added = rest.summary();
        let (mut end, mut last, mut length) = (&*self, None, 0);
        while let Some([item, tail]) = end.fields_of(CtorId::CONS) {
            // SAFETY: `end` is a live cell.
            if unsafe { (*end.address()).count } > 1 || item.var().is_some() || length == longest {
                return None;
            }
            (end, last, length) = (tail, Some(end.address()), length + 1);
        }
        // The summaries cannot lose the bit of the old `[]`, so `rest` must have it too.
        let last = last.filter(|_| end.is(&Value::NIL) && added & Value::NIL.summary() != 0)?;
        // SAFETY: these cells have two fields, and are reached only through `self`, which is borrowed uniquely.
        unsafe {
            let tail_of = |cell: *mut Header| cell.add(1).cast::<Value>().add(1);
            let mut cell = if added & !(*last).summary == 0 { last } else { self.address() };
            while cell != last {
                (*cell).summary |= added;
                cell = (*tail_of(cell)).address();
            }
            (*last).summary |= added;
            tail_of(last).write(rest.clone());
        }
        Some(length)
    }

    /// Whether some other word points to the same cell.
    pub fn is_shared(&self) -> bool {
        // SAFETY: this word keeps the cell alive.
        self.is_cell() && unsafe { (*self.address()).count } > 1
    }

    /// The text of a word with the tag of a short string.
    pub(super) fn short_text(&self) -> &str {
        // SAFETY: any `u64` is eight bytes, and `Value::text` copied these from a `str`.
        unsafe {
            let bytes = &*ptr::from_ref(&self.bits).cast::<[u8; 8]>();
            std::str::from_utf8_unchecked(&bytes[TEXT_START..][..usize::from(bytes[TAG_BYTE] >> 3)])
        }
    }
}

impl Clone for Value {
    #[inline(always)]
    fn clone(&self) -> Self {
        if self.is_cell() {
            // SAFETY: the cell is alive, and no other thread can see it.
            let count = unsafe { &mut (*self.address()).count };
            *count = count.checked_add(1).unwrap_or_else(|| std::process::abort());
        }
        Self { bits: self.bits, one_thread: PhantomData }
    }
}

impl Drop for Value {
    #[inline(always)]
    fn drop(&mut self) {
        if self.is_cell() {
            let cell = self.address();
            // SAFETY: this word is one of those counted, and the last of them frees the cell.
            unsafe {
                (*cell).count -= 1;
                if (*cell).count == 0 {
                    destroy(cell);
                }
            }
        }
    }
}

/// Frees a cell and all that only it held.
///
/// # Safety
/// No value refers to `cell`.
#[inline(never)]
unsafe extern "C" fn destroy(cell: *mut Header) {
    // SAFETY: the fields are alive, and one that others share too stays so without this cell's count.
    unsafe {
        // Most often it is the front of a list that has just been taken apart.
        let is_shared = |field: &Value| !field.is_cell() || (*field.address()).count > 1;
        match CellRef(cell, PhantomData).fields() {
            [first, second] if is_shared(first) && is_shared(second) && !first.is(second) => {
                [first, second]
                    .into_iter()
                    .filter(|field| field.is_cell())
                    .for_each(|field| (*field.address()).count -= 1);
                release(cell, 2);
            }
            _ => destroy_all(cell),
        }
    }
}

/// `destroy`, in general. Dead cells wait in a list linked through their first word.
#[inline(never)]
unsafe extern "C" fn destroy_all(mut cell: *mut Header) {
    // SAFETY: a cell is linked only once its count is zero, and the link spares `len`, which is all that is read later.
    unsafe {
        if (*cell).head == BOXED {
            return drop(Box::from_raw(cell.cast::<BoxedCell>()));
        }
        // The spine of a list needs no waiting.
        while let [item, rest] = CellRef(cell, PhantomData).fields()
            && !item.is_cell()
            && rest.is_cell()
            && (*rest.address()).count == 1
            && (*rest.address()).head != BOXED
        {
            release(std::mem::replace(&mut cell, rest.address()), 2);
        }
        let mut waiting: *mut Header = ptr::null_mut();
        loop {
            for field in CellRef(cell, PhantomData).fields().iter().filter(|field| field.is_cell()) {
                let child = field.address();
                (*child).count -= 1;
                if (*child).count > 0 {
                } else if (*child).head == BOXED {
                    destroy_all(child);
                } else {
                    child.cast::<*mut Header>().write(waiting);
                    waiting = child;
                }
            }
            release(cell, (*cell).len as usize);
            if waiting.is_null() {
                return;
            }
            cell = waiting;
            waiting = cell.cast::<*mut Header>().read();
        }
    }
}

/// Freed cells of one size, linked through their first word.
struct Spares {
    first: Cell<*mut Header>,
    count: Cell<u32>,
}

const SPARE_SIZES: usize = 6;
/// Beyond this, cells go back to the allocator, so that the memory limit sees them go.
const MOST_SPARES: u32 = 8192;

thread_local! {
    static SPARES: [Spares; SPARE_SIZES] =
        const { [const { Spares { first: Cell::new(ptr::null_mut()), count: Cell::new(0) } }; SPARE_SIZES] };
}

/// Has this thread give its spare cells back when it ends. A destructor on `SPARES` itself would slow every use.
pub fn free_spares_at_exit() {
    struct AtExit;
    impl Drop for AtExit {
        fn drop(&mut self) {
            for len in 0..SPARE_SIZES {
                while spares(len).is_some_and(|spares| spares.count.get() > 0) {
                    // SAFETY: the cell has just been allocated with this layout.
                    unsafe { dealloc(allocate(len).cast(), layout(len)) };
                }
            }
        }
    }
    thread_local!(static AT_EXIT: AtExit = const { AtExit });
    let _ = AT_EXIT.try_with(|_| ());
}

fn layout(len: usize) -> Layout {
    Layout::array::<u64>(len + size_of::<Header>() / size_of::<u64>())
        .and_then(|layout| layout.align_to(align_of::<Header>()))
        .expect("a cell has no more fields than a source file has characters")
}

/// This thread's spare cells with `len` fields, if such are kept.
#[inline(always)]
fn spares<'a>(len: usize) -> Option<&'a Spares> {
    // SAFETY: `SPARES` has no destructor, so it lasts as long as its thread, and `Spares` cannot leave the thread.
    unsafe { &*SPARES.with(ptr::from_ref) }.get(len)
}

#[inline(always)]
fn allocate(len: usize) -> *mut Header {
    let Some(spares) = spares(len).filter(|spares| spares.count.get() > 0) else { return allocate_anew(len) };
    let cell = spares.first.get();
    // SAFETY: `release` wrote the link.
    spares.first.set(unsafe { cell.cast::<*mut Header>().read() });
    spares.count.set(spares.count.get() - 1);
    cell
}

#[inline(never)]
fn allocate_anew(len: usize) -> *mut Header {
    // SAFETY: the layout includes a header, so its size is not zero.
    let cell = unsafe { alloc(layout(len)) };
    if cell.is_null() {
        handle_alloc_error(layout(len));
    }
    cell.cast()
}

/// # Safety
/// `cell` came from `allocate(len)`, and is not used again.
#[inline(always)]
unsafe fn release(cell: *mut Header, len: usize) {
    // SAFETY: the caller gives the memory up.
    unsafe {
        match spares(len) {
            Some(spares) if spares.count.get() < MOST_SPARES => {
                cell.cast::<*mut Header>().write(spares.first.replace(cell));
                spares.count.set(spares.count.get() + 1);
            }
            _ => dealloc(cell.cast(), layout(len)),
        }
    }
}
