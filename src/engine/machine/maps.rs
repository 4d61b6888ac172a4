//! The shortcuts of `std/map`, whose nodes have a size, a key, a value and two sides.
//!
//! Invariant: each makes the very tree that the library's code would, or else leaves the work to that.

use std::cmp::Ordering;

use hashbrown::HashTable;
use smallvec::SmallVec;

use crate::core::{CtorId, Ctors};
use crate::engine::value::{Digests, Value, View};
use crate::work::Work;

/// No balanced tree is deeper, or has more nodes than `items` lists without a pause.
const DEEPEST: usize = 128;
const MOST_ITEMS: usize = 1 << 22;

/// Goes down a map for as long as the way is plain.
pub(super) fn node_for<'m>(key: &Value, mut map: &'m Value, ctors: &Ctors) -> &'m Value {
    let root = map;
    let is_node = matches!(root.view(), View::Data(ctor, _) if &*ctors[ctor].name == "MapNode");
    let mut depth = 0;
    while let [_, other, _, left, right] = map.parts()
        && is_node
        && map.same_ctor(root)
        && key.is_plain()
        && other.is_plain()
    {
        map = match key.order(other, ctors) {
            Ok(Ordering::Less) => left,
            Ok(Ordering::Greater) => right,
            _ => break,
        };
        depth += 1;
    }
    Work::Copying(depth).charge();
    map
}

pub(super) struct Maps<'c> {
    ctors: &'c Ctors,
    node: CtorId,
    leaf: Value,
    pair: CtorId,
}

impl<'c> Maps<'c> {
    pub fn new(ctors: &'c Ctors) -> Option<Self> {
        Some(Self {
            ctors,
            node: ctors.find("MapNode", 5)?,
            leaf: Value::atom(ctors.find("MapLeaf", 0)?),
            pair: ctors.find("", 2)?,
        })
    }

    fn parts<'v>(&self, tree: &'v Value) -> Option<&'v [Value; 5]> {
        tree.fields_of(self.node)?.try_into().ok()
    }

    fn size(&self, tree: &Value) -> Option<i64> {
        if tree.is(&self.leaf) {
            Some(0)
        } else {
            self.parts(tree)?[0].small().filter(|size| (0..1 << 40).contains(size))
        }
    }

    fn node(&self, key: &Value, value: &Value, left: Value, right: Value) -> Option<Value> {
        let mut fields =
            [Value::int(self.size(&left)? + self.size(&right)? + 1), key.clone(), value.clone(), left, right];
        Some(Value::data(self.node, 5, |index| fields[index].take()))
    }

    fn balanced(&self, key: &Value, value: &Value, left: Value, right: Value) -> Option<Value> {
        let (a, b) = (self.size(&left)?, self.size(&right)?);
        if b > 3 * a && a + b > 1 {
            let [_, k, v, inner, outer] = self.parts(&right)?;
            if self.size(inner)? < 2 * self.size(outer)? {
                return self.node(k, v, self.node(key, value, left, inner.clone())?, outer.clone());
            }
            let [_, middle, its, l, r] = self.parts(inner)?;
            self.node(middle, its, self.node(key, value, left, l.clone())?, self.node(k, v, r.clone(), outer.clone())?)
        } else if a > 3 * b && a + b > 1 {
            let [_, k, v, outer, inner] = self.parts(&left)?;
            if self.size(inner)? < 2 * self.size(outer)? {
                return self.node(k, v, outer.clone(), self.node(key, value, inner.clone(), right)?);
            }
            let [_, middle, its, l, r] = self.parts(inner)?;
            self.node(middle, its, self.node(k, v, outer.clone(), l.clone())?, self.node(key, value, r.clone(), right)?)
        } else {
            self.node(key, value, left, right)
        }
    }

    pub fn put(&self, key: &Value, value: Value, mut tree: &Value) -> Option<Value> {
        let mut path = SmallVec::<[(&[Value; 5], bool); 32]>::new();
        let new = loop {
            if tree.is(&self.leaf) {
                break self.node(key, &value, tree.clone(), tree.clone())?;
            }
            let parts @ [size, other, _, left, right] = self.parts(tree)?;
            (key.is_plain() && other.is_plain() && path.len() < DEEPEST).then_some(())?;
            match key.order(other, self.ctors).ok()? {
                Ordering::Equal => {
                    break Value::data(self.node, 5, |index| [size, key, &value, left, right][index].clone());
                }
                side => {
                    path.push((parts, side.is_lt()));
                    tree = if side.is_lt() { left } else { right };
                }
            }
        };
        Work::Recording(2 * path.len()).charge();
        path.into_iter().rev().try_fold(new, |new, ([_, key, value, left, right], is_left)| match is_left {
            true => self.balanced(key, value, new, right.clone()),
            false => self.balanced(key, value, left.clone(), new),
        })
    }

    pub fn items(&self, mut tree: &Value) -> Option<Value> {
        let (mut above, mut items, mut count) = (Vec::new(), Value::NIL, 0);
        let items = loop {
            if !tree.is(&self.leaf) {
                let Some(parts) = self.parts(tree).filter(|_| count < MOST_ITEMS) else { break None };
                (tree, count) = (&above.push_mut(parts)[4], count + 1);
            } else if let Some([_, key, value, left, _]) = above.pop() {
                (tree, items) =
                    (left, Value::pair(CtorId::CONS, Value::pair(self.pair, key.clone(), value.clone()), items));
            } else {
                break Some(items);
            }
        };
        Work::Recording(2 * count).charge();
        items
    }

    /// None unless it is a list of pairs.
    fn pairs<'v>(&self, list: &'v Value) -> Option<Vec<&'v [Value]>> {
        let pairs: Vec<_> = list.items().map_while(|pair| pair.fields_of(self.pair)).collect();
        Work::Recording(4 * pairs.len()).charge();
        list.tails().nth(pairs.len())?.is(&Value::NIL).then_some(pairs)
    }

    pub fn tree_of(&self, list: &Value) -> Option<Value> {
        self.tree(&self.pairs(list)?)
    }

    fn tree(&self, pairs: &[&[Value]]) -> Option<Value> {
        let (before, [middle, after @ ..]) = pairs.split_at(pairs.len() / 2) else { return Some(self.leaf.clone()) };
        self.node(&middle[0], &middle[1], self.tree(before)?, self.tree(after)?)
    }

    /// Each key with the list of its values, yet to be sorted.
    pub fn groups(&self, list: &Value) -> Option<Vec<Value>> {
        let (mut groups, mut positions, mut digests) =
            (Vec::<[Value; 2]>::new(), HashTable::<(u64, usize)>::new(), Digests::default());
        for pair in self.pairs(list)?.into_iter().rev() {
            let (key, hash) = (&pair[0], pair[0].is_plain().then(|| digests.hash(&pair[0]))?);
            let is_it = |&(other, at): &(u64, usize)| other == hash && groups[at][0].is_same_value(key);
            let at = positions.entry(hash, is_it, |entry| entry.0).or_insert((hash, groups.len())).get().1;
            if at == groups.len() {
                groups.push([key.clone(), Value::NIL]);
            }
            groups[at][1] = Value::pair(CtorId::CONS, pair[1].clone(), groups[at][1].take());
        }
        Some(groups.into_iter().rev().map(|[key, values]| Value::pair(self.pair, key, values)).collect())
    }
}
