//! The interleaving scheduler: a tree of forks that shares fuel among its leaves.
//!
//! A path that finishes a sub-goal is promoted: its next fork competes where that goal was made, as after miniKanren's
//! `bind`. Without that, a path's share would halve with each fork of all its earlier goals.
//!
//! Invariant: every entry of a fork gets a share above zero, unless the fork is in order. So every leaf gets its turn.

mod graft;
mod trial;

use std::rc::Rc;

use smallvec::SmallVec;

pub use self::graft::Growth;
use self::trial::{SHORTEST_TRIAL, Trial};
use super::branch::Branch;
use crate::engine::machine::{ARMS_RANKED, Fork};
use crate::engine::meter::STEP_FUEL;

type NodeId = u32;

const ROOT: NodeId = 0;

/// An entry waits until it can pay for a step.
const ENOUGH: f64 = STEP_FUEL as f64;

/// A fork hands out fuel in slices that grow with what it has spent. Each slice means a walk over its subtree, so
/// growing slices keep the replays to about one a step.
const SMALLEST_SLICE: f64 = 32.0 * ENOUGH;
const GROWTH: f64 = 0.625;

/// An arm gets this much of the share of the arm before it.
const NEXT_ARM: f64 = 0.6;

/// The smallest promoted path gets most of the fuel, and may lead nowhere for ever. So until there is an answer, every
/// other round of at least this much shares it more evenly.
const SHORTEST_EVEN_ROUND: f64 = 1024.0 * ENOUGH;

/// A search with many answers is listing them, and then their order matters less than the replays. So for each so many
/// answers, a path that has been left waits for one more step's credit, up to a bound.
const ANSWERS_PER_STEP: u64 = 16;
const LONGEST_WAIT: u64 = 8;

/// The room for open paths grows with the answers, since a search that finds some is not to be slowed.
const ANSWERS_TO_DOUBLE_ROOM: u64 = 8192;

struct Node<Leaf> {
    parent: NodeId,
    /// Zero for an arm of the parent's own fork, and one more for each promotion.
    stage: u32,
    /// For a promoted entry, the fuel that its path takes to get there, and the bulk of its state.
    cost: u32,
    /// After a trial, the credit that the next one waits for.
    need: f32,
    credit: f64,
    /// Credit that it was given in advance, which comes out of its next shares.
    loan: f64,
    kind: Kind<Leaf>,
}

impl<Leaf> Node<Leaf> {
    fn new(parent: NodeId, kind: Kind<Leaf>) -> Self {
        Self { parent, stage: 0, cost: 0, need: 0.0, credit: 0.0, loan: 0.0, kind }
    }
}

enum Kind<Leaf> {
    Leaf(Leaf),
    Fork(Junction),
    Done,
}

#[derive(Clone)]
struct Junction {
    /// The number of steps on the path that forked.
    depth: u32,
    in_order: bool,
    spent: f64,
    /// Whether the machine is still where it forked, so that its arms take no replay.
    is_fresh: bool,
    /// Highest stage first, then cheapest first. Ties go by age, which makes the order of arms matter, so they
    /// must be rare.
    entries: SmallVec<[NodeId; 4]>,
}

pub struct Tree<Leaf> {
    nodes: Vec<Node<Leaf>>,
    spare: Vec<NodeId>,
    /// The nodes with fuel to spend. Each fork is below its entries, so that it can tidy up after them.
    work: Vec<NodeId>,
    trial: Option<Trial<Leaf>>,
    pub open_paths: u64,
    pub answers: u64,
    /// With more open paths than this, the tree is crowded.
    room: u64,
    is_even_round: bool,
}

impl<Leaf> Tree<Leaf> {
    pub fn leaves(&self) -> impl Iterator<Item = &Leaf> {
        self.nodes.iter().filter_map(|node| if let Kind::Leaf(leaf) = &node.kind { Some(leaf) } else { None })
    }

    /// Moves the leaves that `take` accepts to a tree of the same shape. It is shown them in order of rank.
    pub fn split_off<Taken>(&mut self, mut take: impl FnMut(&Leaf) -> Option<Taken>) -> Tree<Taken> {
        let copy = |node: &Node<Leaf>| {
            let kind = if let Kind::Fork(junction) = &node.kind { Kind::Fork(junction.clone()) } else { Kind::Done };
            let Node { parent, stage, cost, need, credit, loan, .. } = *node;
            Node { parent, stage, cost, need, credit, loan, kind }
        };
        let mut nodes: Vec<Node<Taken>> = self.nodes.iter().map(copy).collect();
        let (mut pending, mut open_paths) = (vec![ROOT], 0);
        self.trial = None;
        while let Some(id) = pending.pop() {
            let kind = &mut self.nodes[id as usize].kind;
            match kind {
                Kind::Fork(junction) => pending.extend(junction.entries.iter().rev()),
                Kind::Leaf(leaf) if let Some(taken) = take(leaf) => {
                    (nodes[id as usize].kind, *kind) = (Kind::Leaf(taken), Kind::Done);
                    open_paths += 1;
                }
                _ => {}
            }
        }
        self.open_paths -= open_paths;
        let (spare, work) = (self.spare.clone(), self.work.clone());
        Tree {
            nodes,
            spare,
            work,
            trial: None,
            open_paths,
            answers: self.answers,
            room: self.room,
            is_even_round: false,
        }
    }
}

impl Tree<Rc<Branch>> {
    pub fn new() -> Self {
        let root = Junction { depth: 0, in_order: false, spent: 0.0, is_fresh: true, entries: SmallVec::new() };
        Self {
            nodes: vec![Node::new(ROOT, Kind::Fork(root))],
            spare: Vec::new(),
            work: Vec::new(),
            trial: None,
            open_paths: 0,
            answers: 0,
            room: u64::MAX,
            is_even_round: false,
        }
    }

    pub fn is_crowded(&self) -> bool {
        self.open_paths > self.room
    }

    fn node(&mut self, id: NodeId) -> &mut Node<Rc<Branch>> {
        &mut self.nodes[id as usize]
    }

    fn junction(&mut self, id: NodeId) -> &mut Junction {
        let Kind::Fork(junction) = &mut self.node(id).kind else { unreachable!("a parent is a fork") };
        junction
    }

    fn insert(&mut self, node: Node<Rc<Branch>>) -> NodeId {
        let id = self.spare.pop().unwrap_or(self.nodes.len() as NodeId);
        if let Kind::Leaf(branch) = &node.kind {
            branch.node.set(id);
        }
        match self.nodes.get_mut(id as usize) {
            Some(spare) => *spare = node,
            None => self.nodes.push(node),
        }
        id
    }

    /// Adds a path beside all the others.
    pub fn adopt(&mut self, branch: Rc<Branch>) {
        self.add_leaf(ROOT, branch);
    }

    /// The leaf whose turn it is. It stays so until `close` or `split`. `room` is how many open paths the memory allows.
    pub fn next(&mut self, room: u64) -> Option<Rc<Branch>> {
        self.room = room.saturating_add(room.saturating_mul(self.answers) / ANSWERS_TO_DOUBLE_ROOM);
        loop {
            if self.trial.is_some() {
                self.end_trial();
            }
            let Some(&id) = self.work.last() else {
                let root = self.junction(ROOT);
                let round = SMALLEST_SLICE.max(root.spent * GROWTH);
                root.entries.first()?;
                self.is_even_round = !self.is_even_round && self.answers == 0 && round >= SHORTEST_EVEN_ROUND;
                self.node(ROOT).credit += round;
                self.work.push(ROOT);
                continue;
            };
            match self.node(id) {
                Node { kind: Kind::Leaf(branch), credit, .. } if *credit >= ENOUGH => {
                    let branch = branch.clone();
                    if self.is_crowded() {
                        self.begin_trial(id, &branch);
                    }
                    return Some(branch);
                }
                Node { kind: Kind::Fork(_), .. } => self.share(id),
                _ => drop(self.work.pop()),
            }
        }
    }

    /// Drops the entries of a fork that are done, and takes their credit back. False if that leaves it no fork.
    fn tidy(&mut self, id: NodeId) -> bool {
        let mut entries = std::mem::take(&mut self.junction(id).entries);
        let mut refund = 0.0;
        entries.retain(|&mut entry| {
            let node = &self.nodes[entry as usize];
            let is_done = matches!(node.kind, Kind::Done);
            if is_done {
                refund += node.credit - node.loan;
                self.spare.push(entry);
            }
            !is_done
        });
        self.node(id).credit += refund;
        match entries[..] {
            [] if id != ROOT => self.node(id).kind = Kind::Done,
            [only] if id != ROOT => self.collapse(id, only),
            _ => {
                let junction = self.junction(id);
                (junction.entries, junction.spent) = (entries, junction.spent - refund);
                return true;
            }
        }
        false
    }

    /// Tidies a fork, and gives its entries the next slice of its fuel.
    fn share(&mut self, id: NodeId) {
        if !self.tidy(id) {
            return;
        }
        let entries = std::mem::take(&mut self.junction(id).entries);
        let (credit, is_between_trials) = (self.node(id).credit, self.trial.is_none() && self.is_crowded());
        let wait = (self.answers / ANSWERS_PER_STEP).clamp(1, LONGEST_WAIT) as f64 * ENOUGH;
        let junction = self.junction(id);
        if credit < ENOUGH || entries.is_empty() {
            junction.entries = entries;
            self.work.pop();
            return;
        }
        let most = SMALLEST_SLICE.max(junction.spent * GROWTH);
        let slice = if junction.in_order || is_between_trials { credit } else { credit.min(most) };
        let least = match std::mem::take(&mut junction.is_fresh) {
            _ if is_between_trials => SHORTEST_TRIAL,
            true => ENOUGH,
            false => wait,
        };
        junction.spent += slice;
        let sharing = if junction.in_order { &entries[..1] } else { &entries[..] };
        self.node(id).credit -= slice;
        self.distribute(slice, sharing, least);
        self.junction(id).entries = entries;
    }

    /// Promoted entries get shares by rank, and the fork's own arms split the last rank by position.
    fn distribute(&mut self, fuel: f64, entries: &[NodeId], least: f64) {
        let promoted = entries.partition_point(|&entry| self.nodes[entry as usize].stage > 0);
        let of_position = |at: usize| NEXT_ARM.powi(at.min(ARMS_RANKED) as i32);
        let arms: f64 = (0..entries.len() - promoted).map(of_position).sum();
        let power = if self.is_even_round { 1 } else { 3 };
        let of_rank = |rank: usize| (rank as f64 + 1.0).powi(power).recip();
        let unit = fuel / (0..entries.len().min(promoted + 1)).map(of_rank).sum::<f64>();
        let of_arm = unit * of_rank(promoted) / arms;
        for (rank, &entry) in entries.iter().enumerate().rev() {
            let node = &mut self.nodes[entry as usize];
            let share = if rank < promoted { unit * of_rank(rank) } else { of_arm * of_position(rank - promoted) };
            let repaid = share.min(node.loan);
            (node.credit, node.loan) = (node.credit + share - repaid, node.loan - repaid);
            if node.credit >= least.max(node.need.into()) {
                self.work.push(entry);
            }
        }
    }

    /// Puts a fork's last entry in its place.
    fn collapse(&mut self, id: NodeId, only: NodeId) {
        let Node { credit, loan, need, kind, .. } = std::mem::replace(self.node(only), Node::new(id, Kind::Done));
        self.spare.push(only);
        match &kind {
            Kind::Fork(junction) => junction.entries.iter().for_each(|&entry| self.node(entry).parent = id),
            Kind::Leaf(branch) => branch.node.set(id),
            Kind::Done => {}
        }
        let node = self.node(id);
        (node.credit, node.loan, node.need, node.kind) = (node.credit + credit, node.loan + loan, need, kind);
    }

    /// Lends the current leaf fuel to match what it cost to get to it, so that a far path takes fewer and longer turns.
    pub fn lend(&mut self, replayed: u64) {
        let node = self.node(self.current_leaf());
        let loan = (replayed as f64 - node.credit).max(0.0);
        (node.credit, node.loan) = (node.credit + loan, node.loan + loan);
    }

    /// Notes that the current leaf is an answer.
    pub fn count_answer(&mut self) {
        (self.answers, self.trial) = (self.answers + 1, None);
    }

    fn current_leaf(&self) -> NodeId {
        *self.work.last().expect("`next` gave a leaf")
    }

    fn charge_leaf(&mut self, fuel: u64) -> NodeId {
        let leaf = self.current_leaf();
        self.node(leaf).credit -= fuel as f64;
        self.trial.iter_mut().for_each(|trial| trial.fuel += fuel);
        leaf
    }

    /// Ends the current leaf.
    pub fn close(&mut self, fuel: u64) {
        let leaf = self.charge_leaf(fuel);
        self.node(leaf).kind = Kind::Done;
        self.open_paths -= 1;
    }

    /// Puts a fork in the place of the current leaf, which is `branch`, or else where the fork is promoted to.
    /// `bulk` is what the unknowns and goals on its path add to its cost.
    pub fn split(&mut self, branch: &Rc<Branch>, fork: Fork, fuel: u64, bulk: u64) {
        let leaf = self.charge_leaf(fuel);
        let growth = Growth::of(branch, &fork, bulk);
        let mut children = branch.children(fork);
        if children.len() == 1 {
            self.node(leaf).kind = children.next().map_or(Kind::Done, Kind::Leaf);
            return self.index(leaf);
        }
        let id = self.open(leaf, branch, growth);
        self.work.extend((id != leaf).then_some(id));
        children.for_each(|child| _ = self.add_leaf(id, child));
    }

    /// Moves a leaf under the outermost fork above it that is at least as deep as `home`, and returns its new node.
    fn promote(&mut self, leaf: NodeId, home: u32, cost: u32) -> Option<NodeId> {
        let (mut entry, mut through) = (leaf, None);
        let ceiling = self.trial.as_ref().map_or(ROOT, |trial| trial.node);
        while let parent @ 1.. = self.node(entry).parent
            && entry != ceiling
            && matches!(self.junction(parent), Junction { depth, in_order: false, .. } if *depth >= home)
        {
            through = Some(entry);
            entry = parent;
        }
        let stage = self.node(through?).stage + 1;
        let (credit, loan) = (std::mem::take(&mut self.node(leaf).credit), std::mem::take(&mut self.node(leaf).loan));
        self.node(leaf).kind = Kind::Done;
        let promoted = self.insert(Node { parent: entry, stage, cost, need: 0.0, credit, loan, kind: Kind::Done });
        let mut entries = std::mem::take(&mut self.junction(entry).entries);
        entries.insert(
            entries.partition_point(|&other| {
                let other = &self.nodes[other as usize];
                (other.stage, cost) >= (stage, other.cost)
            }),
            promoted,
        );
        self.junction(entry).entries = entries;
        Some(promoted)
    }
}
