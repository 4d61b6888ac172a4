//! Lets another strategy take the tree's leaves, and put back what has grown from them.

use std::rc::Rc;

use smallvec::SmallVec;

use super::{Junction, Kind, Node, NodeId, ROOT, Tree};
use crate::engine::machine::Fork;
use crate::engine::search::Branch;
use crate::work::Work;

/// What the tree needs to know of a fork.
#[derive(Clone, Copy)]
pub struct Growth {
    home: Option<u32>,
    pub in_order: bool,
    /// The fuel of the path, and the bulk of its state.
    size: u32,
}

impl Growth {
    #[inline]
    pub fn of(branch: &Branch, fork: &Fork, bulk: u64) -> Self {
        let size = (branch.fuel.get() + bulk).try_into().unwrap_or(u32::MAX);
        Self { home: fork.home.filter(|_| fork.choices.len() > 1), in_order: fork.in_order, size }
    }
}

impl Tree<Rc<Branch>> {
    /// Tells a leaf's branch where it is.
    pub(super) fn index(&self, id: NodeId) {
        if let Kind::Leaf(branch) = &self.nodes[id as usize].kind {
            branch.node.set(id);
        }
    }

    pub fn indexed(self) -> Self {
        (0..self.nodes.len() as NodeId).for_each(|id| self.index(id));
        self
    }

    pub fn has_leaf(&self, branch: &Rc<Branch>) -> bool {
        let node = self.nodes.get(branch.node.get() as usize);
        matches!(node, Some(Node { kind: Kind::Leaf(leaf), .. }) if Rc::ptr_eq(leaf, branch))
    }

    pub fn is_in_trial(&self) -> bool {
        self.trial.is_some()
    }

    pub(super) fn add_leaf(&mut self, fork: NodeId, branch: Rc<Branch>) -> NodeId {
        let leaf = self.insert(Node::new(fork, Kind::Leaf(branch)));
        self.junction(fork).entries.push(leaf);
        self.open_paths += 1;
        leaf
    }

    /// Puts a fork with no entries in the place of a leaf, or else where the fork is promoted to.
    pub(super) fn open(&mut self, leaf: NodeId, branch: &Branch, Growth { home, in_order, size }: Growth) -> NodeId {
        let id = home.and_then(|home| self.promote(leaf, home, size)).unwrap_or(leaf);
        let (depth, entries) = (branch.depth + 1, SmallVec::new());
        self.node(id).kind = Kind::Fork(Junction { depth, in_order, spent: 0.0, is_fresh: true, entries });
        self.open_paths -= 1;
        id
    }

    /// Replaces a leaf by what is left of its subtree: each branch before those under it, and with its fork if it is no leaf.
    pub fn graft(&mut self, root: &Branch, grown: impl Iterator<Item = (Rc<Branch>, Option<Growth>)>) {
        let (mut grown, mut forks) = (grown.peekable(), Vec::new());
        if grown.peek().is_none() {
            self.node(root.node.get()).kind = Kind::Done;
            self.open_paths -= 1;
        }
        for (branch, growth) in grown {
            forks.truncate((branch.depth - root.depth) as usize);
            let leaf = forks.last().map_or(root.node.get(), |&fork| self.add_leaf(fork, branch.clone()));
            forks.extend(growth.map(|growth| self.open(leaf, &branch, growth)));
        }
    }

    /// Tidies the tree, and lists the leaves that may go on now, from the right.
    pub fn survey(&mut self) -> Vec<Rc<Branch>> {
        let (mut pending, mut forks, mut leaves) = (vec![ROOT], Vec::new(), Vec::new());
        while let Some(id) = pending.pop() {
            if let Kind::Fork(junction) = &self.nodes[id as usize].kind {
                pending.extend(&junction.entries);
                forks.push(id);
            }
        }
        Work::Copying(forks.len() + self.open_paths as usize).charge();
        forks.into_iter().rev().for_each(|id| _ = self.tidy(id));
        pending.push(ROOT);
        while let Some(id) = pending.pop() {
            match &self.nodes[id as usize].kind {
                Kind::Fork(Junction { in_order: true, entries, .. }) => pending.extend(entries.first()),
                Kind::Fork(junction) => pending.extend(&junction.entries),
                Kind::Leaf(branch) => leaves.push(branch.clone()),
                Kind::Done => {}
            }
        }
        leaves
    }
}
