//! Trials, which keep a long search that finds nothing within bounded memory.
//!
//! In a crowded tree, what a leaf grows in one turn is forgotten at the end of it, unless an answer came of it. The leaf
//! then waits until it can go twice as far. No answer repeats, since none was found. Nothing is lost, since a leaf
//! with enough credit forks for good.

use std::rc::Rc;

use super::{ENOUGH, Kind, NodeId, Tree};
use crate::engine::search::Branch;
use crate::engine::search::status::Status;

/// A shorter trial would be mostly the replay of its path.
pub(super) const SHORTEST_TRIAL: f64 = 64.0 * ENOUGH;

/// A leaf with more credit than this forks for good, so the tree grows about a thousandth as fast as without trials.
const LONGEST_TRIAL: f64 = 4096.0 * ENOUGH;

pub(super) struct Trial<Leaf> {
    pub node: NodeId,
    branch: Leaf,
    /// It is over when the work is down to this many nodes.
    other_work: usize,
    pub fuel: u64,
}

impl Tree<Rc<Branch>> {
    /// Starts a trial of the leaf whose turn it is.
    pub(super) fn begin_trial(&mut self, node: NodeId, branch: &Rc<Branch>) {
        if self.trial.is_none() && self.node(node).credit < LONGEST_TRIAL {
            self.trial = Some(Trial { node, branch: branch.clone(), other_work: self.work.len() - 1, fuel: 0 });
        }
    }

    /// Puts the leaf back, if its turn is over.
    pub(super) fn end_trial(&mut self) {
        let Some(Trial { node, branch, fuel, .. }) = self.trial.take_if(|trial| self.work.len() <= trial.other_work)
        else {
            return;
        };
        if branch.status.get() != Status::Open || matches!(self.node(node).kind, Kind::Done) {
            return;
        }
        let mut pending = vec![node];
        while let Some(id) = pending.pop() {
            match std::mem::replace(&mut self.node(id).kind, Kind::Done) {
                Kind::Leaf(_) => self.open_paths -= 1,
                Kind::Fork(junction) => pending.extend(junction.entries),
                Kind::Done => {}
            }
            self.spare.extend((id != node).then_some(id));
        }
        self.open_paths += 1;
        branch.node.set(node);
        let node = self.node(node);
        let need = 2.0 * node.need.max(fuel as f32);
        (node.kind, node.credit, node.need) = (Kind::Leaf(branch), 0.0, need.min(LONGEST_TRIAL as f32));
    }
}
