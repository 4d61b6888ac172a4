//! Lists of atoms that grow at the front and roll back, for the heads that an unknown lacks and the atoms absent from it.
//!
//! Invariant: a list has no atom twice, and only its newest version is added to.

use std::hash::{Hash, Hasher};

use rustc_hash::FxHashSet;

use crate::engine::value::Value;

/// A longer list is also hashed, or `member x xs` would take quadratic time.
const SHORT: u32 = 16;

/// Zero is the empty list.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Atoms(u32);

impl Atoms {
    pub const NONE: Self = Self(0);

    pub fn is_empty(self) -> bool {
        self == Self::NONE
    }
}

struct Node {
    atom: Value,
    rest: Atoms,
    length: u32,
    /// The short list that this one has grown from, if this one is long.
    stem: Atoms,
}

struct Key(Atoms, Value);

impl PartialEq for Key {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0 && self.1.same_atom(&other.1)
    }
}

impl Eq for Key {}

impl Hash for Key {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (self.0, self.1.head_key()).hash(hasher);
    }
}

#[derive(Default)]
pub struct AtomLists {
    nodes: Vec<Node>,
    /// The atoms that each stem has grown by.
    grown: FxHashSet<Key>,
}

impl AtomLists {
    pub fn mark(&self) -> u32 {
        self.nodes.len() as u32
    }

    #[inline]
    pub fn rollback(&mut self, mark: u32) {
        while self.nodes.len() > mark as usize
            && let Some(Node { atom, stem, .. }) = self.nodes.pop()
        {
            if !stem.is_empty() {
                self.grown.remove(&Key(stem, atom));
            }
        }
    }

    #[inline(always)]
    fn first(&self, list: Atoms) -> Option<&Node> {
        self.nodes.get((list.0 as usize).wrapping_sub(1))
    }

    #[inline(always)]
    pub fn iter(&self, list: Atoms) -> impl Iterator<Item = &Value> {
        std::iter::successors(self.first(list), |node| self.first(node.rest)).map(|node| &node.atom)
    }

    /// The first atom and the rest, for a loop that changes the store as it goes.
    pub fn split(&self, list: Atoms) -> Option<(Value, Atoms)> {
        self.first(list).map(|node| (node.atom.clone(), node.rest))
    }

    #[inline(always)]
    pub fn has(&self, list: Atoms, atom: &Value) -> bool {
        match self.first(list) {
            None => false,
            Some(node) if node.stem.is_empty() && !atom.is_cell() => self.iter(list).any(|listed| listed.is(atom)),
            Some(node) => self.has_by_hash(list, node.stem, atom),
        }
    }

    #[inline(never)]
    fn has_by_hash(&self, list: Atoms, stem: Atoms, atom: &Value) -> bool {
        self.iter(if stem.is_empty() { list } else { stem }).any(|listed| listed.same_atom(atom))
            || self.grown.contains(&Key(stem, atom.clone()))
    }

    pub fn add(&mut self, rest: Atoms, atom: Value) -> Atoms {
        let (length, stem) = self.first(rest).map_or((0, Atoms::NONE), |node| (node.length, node.stem));
        let stem = if length == SHORT { rest } else { stem };
        if !stem.is_empty() {
            self.grown.insert(Key(stem, atom.clone()));
        }
        self.nodes.push(Node { atom, rest, length: length + 1, stem });
        Atoms(self.nodes.len() as u32)
    }
}
