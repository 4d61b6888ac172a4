//! Hashes and compares values that hold no bound unknown, whichever of their cells are shared.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::Value;
use crate::work::Work;

/// One cell in this many has its digest kept.
const STRIDE: u64 = 32;

const PARTS_BETWEEN_SWEEPS: u64 = 1 << 16;

const BYTES_PER_CELL: usize = 32;

/// A value with no more cells than this is hashed and compared by plain recursion.
const FEW_CELLS: u32 = 16;
const MANY_CELLS: u32 = 256;

/// The hash of `hash` followed by `next`. Its high bits are as good as its low ones.
#[inline(always)]
pub fn mix(hash: u64, next: u64) -> u64 {
    let product = u128::from(hash.rotate_left(23) ^ next ^ 0x243F_6A88_85A3_08D3) * 0x9E37_79B9_7F4A_7C15;
    product as u64 ^ (product >> 64) as u64
}

fn small_hash(value: &Value, cells: &mut u32) -> Option<u64> {
    *cells = cells.checked_sub(1)?;
    let hash_of =
        |part: &Value, cells: &mut u32| if part.is_cell() { small_hash(part, cells) } else { Some(part.identity()) };
    value.parts().iter().try_fold(mix(0, value.head_key()), |hash, part| Some(mix(hash, hash_of(part, cells)?)))
}

fn are_small_twins(a: &Value, b: &Value, cells: &mut u32) -> Option<bool> {
    if a.is(b) || !a.same_ctor(b) {
        return (!a.is_function() || a.is(b)).then(|| a.same_atom(b));
    }
    *cells = cells.checked_sub(1)?;
    a.parts()
        .iter()
        .zip(b.parts())
        .try_fold(true, |same, (a, b)| Some(same && (a.is(b) || are_small_twins(a, b, cells)?)))
}

#[derive(Default)]
pub struct ValueSet {
    values: HashTable<(u64, Value)>,
    digests: Digests,
}

impl ValueSet {
    pub fn with_capacity(count: usize) -> Self {
        Self { values: HashTable::with_capacity(count), digests: Digests::default() }
    }

    pub fn contains(&self, value: &Value) -> bool {
        let hash = Digests::default().hash(value);
        self.values.find(hash, |(other, twin)| *other == hash && twin.is_same_value(value)).is_some()
    }

    /// Whether it was new.
    pub fn insert(&mut self, value: &Value) -> bool {
        let hash = self.digests.hash(value);
        Work::Recording(4).charge();
        match self.values.entry(hash, |(other, twin)| *other == hash && twin.is_same_value(value), |(hash, _)| *hash) {
            Entry::Occupied(_) => false,
            Entry::Vacant(vacancy) => {
                vacancy.insert((hash, value.clone()));
                true
            }
        }
    }
}

#[derive(Clone, Copy, Default)]
pub struct Digest {
    pub hash: u64,
    /// Its parts, with each shared one as often as it occurs. A long string counts as many.
    pub size: u64,
}

impl Digest {
    /// The digest of this followed by `next`.
    pub fn then(self, next: Self) -> Self {
        Self { hash: FxBuildHasher.hash_one((self.hash, next.hash)), size: self.size.saturating_add(next.size) }
    }
}

/// Keeps the digests of some large parts, so that a value costs only what is new in it.
#[derive(Default)]
pub struct Digests {
    by_address: FxHashMap<u64, Digest>,
    /// What keeps those addresses from being used again, each value after its parts.
    held: Vec<Value>,
    /// How many parts have been hashed in all.
    pub hashed: u64,
    next_sweep: u64,
}

impl Digests {
    /// A hash that is the same for values that are written alike, and is quick on small ones.
    #[inline]
    pub fn hash(&mut self, value: &Value) -> u64 {
        if value.is_cell() { self.hash_of_cell(value) } else { Self::of_atom(value) }
    }

    /// `hash`, for a value with no cell.
    #[inline(always)]
    pub fn of_atom(value: &Value) -> u64 {
        mix(0, value.identity())
    }

    /// A hash like `hash`, for a value that shares little with those before it.
    pub fn hash_once(&mut self, value: &Value) -> u64 {
        let mut cells = MANY_CELLS;
        let hash = small_hash(value, &mut cells);
        Work::Reading((MANY_CELLS - cells) as usize).charge();
        hash.unwrap_or_else(|| self.hash(value))
    }

    fn hash_of_cell(&mut self, cell: &Value) -> u64 {
        small_hash(cell, &mut { FEW_CELLS }).unwrap_or_else(|| {
            self.sweep_now_and_then();
            mix(0, self.of(cell).hash)
        })
    }

    pub fn of(&mut self, root: &Value) -> Digest {
        if root.parts().len() < 8 && root.bytes() == 0 && !root.parts().iter().any(Value::is_cell) {
            let leaf = |value: &Value| Digest { hash: value.head_key(), size: 1 };
            let digest = root.parts().iter().map(leaf).fold(leaf(root), Digest::then);
            self.hashed += digest.size;
            Work::Copying(digest.size as usize).charge();
            return digest;
        }
        // Each open cell has its digest so far, the parts that it has left, and those under it that no kept digest covers.
        let (mut open, mut next, before) = (Vec::<(&Value, Digest, &[Value], u64)>::new(), root, self.hashed);
        loop {
            let kept = next.is_cell().then(|| self.by_address.get(&next.identity())).flatten();
            let mut top = match kept {
                Some(&digest) => (next, digest, &[][..], 0),
                None => {
                    let size = 1 + (next.bytes() / BYTES_PER_CELL) as u64;
                    self.hashed += size;
                    (next, Digest { hash: next.head_key(), size }, next.parts(), size)
                }
            };
            while let (value, digest, [], mut uncovered) = top {
                if uncovered >= STRIDE {
                    self.by_address.insert(value.identity(), digest);
                    self.held.push(value.clone());
                    uncovered = 0;
                }
                let Some((parent, so_far, parts, others)) = open.pop() else {
                    Work::Copying((self.hashed - before) as usize).charge();
                    return digest;
                };
                top = (parent, so_far.then(digest), parts, others + uncovered);
            }
            next = &top.2[0];
            open.push((top.0, top.1, &top.2[1..], top.3));
        }
    }

    /// Lets go of the values that nothing else holds.
    pub fn sweep_now_and_then(&mut self) {
        if self.hashed < self.next_sweep {
            return;
        }
        Work::Reading(self.held.len()).charge();
        for value in self.held.iter_mut().rev().filter(|value| !value.is_shared()) {
            self.by_address.remove(&value.take().identity());
        }
        self.held.retain(Value::is_cell);
        self.next_sweep = self.hashed + PARTS_BETWEEN_SWEEPS + self.held.len() as u64;
    }
}

impl Value {
    /// Whether the two are written alike. Unlike `==`, this takes functions too.
    #[inline]
    pub fn is_same_value(&self, other: &Value) -> bool {
        self.is(other) || (self.is_cell() && other.is_cell() && self.is_same_cell(other))
    }

    fn is_same_cell(&self, other: &Value) -> bool {
        if let Some(same) = are_small_twins(self, other, &mut { FEW_CELLS }) {
            return same;
        }
        let (mut pending, mut seen, mut compared) = (Vec::new(), FxHashSet::default(), 0);
        let mut next = Some((self, other));
        while let Some((a, b)) = next {
            compared += 1;
            if !a.is(b) {
                if !a.head().same_atom(&b.head()) || a.parts().len() != b.parts().len() {
                    break;
                } else if compared < STRIDE as usize || !a.is_shared() || seen.insert((a.identity(), b.identity())) {
                    pending.extend(a.parts().iter().zip(b.parts()));
                }
            }
            next = pending.pop();
        }
        Work::Copying(compared).charge();
        next.is_none()
    }
}
