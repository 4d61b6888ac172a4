//! Long strings. One that `cat` has made has room on both sides, so adding to it piece by piece takes linear time.
//!
//! Invariant: the bytes in a buffer's `used` range are UTF-8 and never change, and each string is a part of that range
//! that starts and ends with a whole character. Only bytes outside the range are written, and no reference covers them.

use std::cell::Cell;
use std::hash::{Hash, Hasher};
use std::ops::{Deref, Range};
use std::rc::Rc;

use crate::work::Work;

/// A shorter string is quicker to copy.
pub const LONG: usize = 256;

pub enum Text {
    Alone(Box<str>),
    Part(Rc<Buffer>, Range<usize>),
}

pub struct Buffer {
    bytes: Box<[Cell<u8>]>,
    used: Cell<(usize, usize)>,
}

impl Buffer {
    fn write(&self, at: usize, text: &str) {
        Work::Bytes(text.len()).charge();
        self.bytes[at..][..text.len()].iter().zip(text.bytes()).for_each(|(place, byte)| place.set(byte));
    }
}

impl Text {
    pub fn new(text: Box<str>) -> Self {
        Work::Bytes(text.len()).charge();
        Self::Alone(text)
    }

    /// `front` and then `back`, with the most room on the side that has just grown.
    pub fn with_room(front: &str, back: &str) -> Self {
        let length = front.len() + back.len();
        let start = if front.len() < back.len() { length / 4 } else { length / 16 };
        let bytes = vec![Cell::new(0); length + length / 4 + length / 16].into();
        let buffer = Buffer { bytes, used: Cell::new((start, start + length)) };
        buffer.write(start, front);
        buffer.write(start + front.len(), back);
        Self::Part(Rc::new(buffer), start..start + length)
    }

    /// None unless the room just after it is free.
    pub fn followed_by(&self, back: &str) -> Option<Self> {
        let Self::Part(buffer, range) = self else { return None };
        let ((first, last), end) = (buffer.used.get(), range.end + back.len());
        (last == range.end && end <= buffer.bytes.len()).then(|| {
            buffer.write(last, back);
            buffer.used.set((first, end));
            Self::Part(buffer.clone(), range.start..end)
        })
    }

    /// None unless the room just before it is free.
    pub fn preceded_by(&self, front: &str) -> Option<Self> {
        let Self::Part(buffer, range) = self else { return None };
        let ((first, last), start) = (buffer.used.get(), range.start.checked_sub(front.len())?);
        (first == range.start).then(|| {
            buffer.write(start, front);
            buffer.used.set((start, last));
            Self::Part(buffer.clone(), start..range.end)
        })
    }
}

impl Deref for Text {
    type Target = str;

    #[inline]
    fn deref(&self) -> &str {
        match self {
            Self::Alone(text) => text,
            Self::Part(buffer, range) => {
                let bytes = &buffer.bytes[range.clone()];
                // SAFETY: a `Cell<u8>` is laid out as a `u8`, and by the invariant these are UTF-8 and do not change.
                unsafe { std::str::from_utf8_unchecked(std::slice::from_raw_parts(bytes.as_ptr().cast(), bytes.len())) }
            }
        }
    }
}

impl PartialEq for Text {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

impl Eq for Text {}

impl Hash for Text {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (**self).hash(hasher);
    }
}
