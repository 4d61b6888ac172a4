//! One search: takes branches in the order of its strategy, and releases their answers.

use std::collections::VecDeque;
use std::rc::Rc;

use super::Context;
use super::branch::{Branch, Outcome, Walker};
use super::packing::PackedPaths;
use super::side::{Side, SideSearches};
use super::status::Status;
use super::tree::Tree;
use crate::engine::answer::Answer;
use crate::engine::machine::{Choice, Policy, Start};
use crate::engine::meter::{STEP_FUEL, USUAL_ROOM};
use crate::engine::{Engine, Integers, Strategy, Undecided, Way};

/// Answers are held back for this much fuel, in case the first side search wins. It is too short to notice.
const HOLD: u64 = 10_000 * STEP_FUEL;

/// A path that has used up its calls without a fork is likely to be looping, so it pays this many times over.
const LOOP_PENALTY: u64 = 32;

/// With only values left to give, the order of goals can matter little, so such steps count this many times less.
const VALUES_DISCOUNT: u64 = 8;

/// A step that fails counts towards the side search only if it takes this much fuel.
const LONG_STEP: u64 = 64 * STEP_FUEL;

/// Breadth first, a path sits out one round for each so much fuel that its last step took.
const ROUND_FUEL: u64 = 1024 * STEP_FUEL;

pub enum Progress {
    Answer(Answer),
    /// Its fuel is spent.
    Paused,
    Halted,
    /// No path is left. It is a proof unless `undecided` is set.
    Finished,
}

enum Frontier {
    Interleaved(Tree<Rc<Branch>>),
    /// The next branch is at the front. Each has the fuel that it has still to sit out.
    Queue(VecDeque<(Rc<Branch>, u64)>),
}

pub struct Driver {
    pub walker: Walker,
    pub undecided: Option<Undecided>,
    strategy: Strategy,
    frontier: Frontier,
    side_searches: SideSearches,
    /// The fuel of the main search.
    spent: u64,
    /// It pauses once it has spent this much and has a path to spare.
    pub shares_from: u64,
    held: Vec<(Answer, Rc<Branch>)>,
    released: VecDeque<Answer>,
}

impl Driver {
    pub fn new(engine: &Engine, start: Start, strategy: Strategy, integers: Integers) -> Self {
        let root = Branch::new(None, Choice::Start(Rc::new(start)));
        let frontier = if strategy == Strategy::Interleave {
            let mut tree = Tree::new();
            tree.adopt(root);
            Frontier::Interleaved(tree)
        } else {
            Frontier::Queue([(root, 0)].into())
        };
        Self::with_frontier(engine, frontier, strategy, integers)
    }

    /// A search of paths that another thread has given away.
    pub fn with_paths(engine: &Engine, paths: PackedPaths, start: &Rc<Start>, integers: Integers) -> Self {
        let frontier = Frontier::Interleaved(paths.unpack(engine, start));
        Self { spent: HOLD, ..Self::with_frontier(engine, frontier, Strategy::Interleave, integers) }
    }

    pub fn can_give_all(&self, engine: &Engine) -> bool {
        matches!(&self.frontier, Frontier::Interleaved(tree) if PackedPaths::can_take_all(engine, tree))
    }

    /// Packs one in every `step` of the open paths, which are then no longer this search's.
    pub fn give_away(&mut self, engine: &Engine, step: usize) -> Option<PackedPaths> {
        let Frontier::Interleaved(tree) = &mut self.frontier else { return None };
        Some(PackedPaths::take_from(engine, tree, step))
    }

    /// The fuel that it takes to get from the first step to the dearest open path.
    pub fn longest_replay(&self) -> u64 {
        let Frontier::Interleaved(tree) = &self.frontier else { return 0 };
        let dearest = tree.leaves().filter_map(|leaf| leaf.parent.as_ref()).max_by_key(|parent| parent.cost.get());
        dearest
            .map_or(0, |last| last.cost.get().saturating_sub(last.lineage().last().map_or(0, |first| first.cost.get())))
    }

    pub fn open_paths(&self) -> u64 {
        match &self.frontier {
            Frontier::Interleaved(tree) => tree.open_paths,
            Frontier::Queue(queue) => queue.len() as u64,
        }
    }

    fn with_frontier(engine: &Engine, frontier: Frontier, strategy: Strategy, integers: Integers) -> Self {
        let (walker, side_searches) = (Walker::new(engine, integers), SideSearches::default());
        Self {
            walker,
            undecided: None,
            strategy,
            frontier,
            side_searches,
            spent: 0,
            shares_from: u64::MAX,
            held: Vec::new(),
            released: VecDeque::new(),
        }
    }

    /// Searches on to the next answer. `wanted` is how many more the caller will ask for. It pauses between two steps
    /// once the meter's fuel reads `pause_at`.
    pub fn advance(&mut self, context: &mut Context<'_>, wanted: u64, pause_at: u64) -> Progress {
        loop {
            if let Some(answer) = self.released.pop_front() {
                return Progress::Answer(answer);
            } else if context.engine.meter.fuel.get() >= pause_at
                || (self.spent >= self.shares_from.max(HOLD) && self.open_paths() > 1)
            {
                return Progress::Paused;
            }
            let end = self.try_next(context, wanted);
            if context.nesting == 0 {
                context.engine.meter.open_paths.set(self.open_paths());
            }
            if !self.held.is_empty() && (end.is_some() || self.spent >= HOLD || self.held.len() as u64 >= wanted) {
                self.release();
            } else if let Some(end) = end {
                return end;
            }
        }
    }

    pub fn has_ready(&self) -> bool {
        !self.released.is_empty()
    }

    /// Makes an answer that could not be used the next one again.
    pub fn take_back(&mut self, answer: Answer) {
        self.released.push_front(answer);
    }

    fn release(&mut self) {
        for (answer, branch) in self.held.drain(..) {
            self.released.extend(branch.end_regions().then_some(answer));
        }
        // A region is replaced only if it has no answer that is released or held, so holding is over for good.
        self.spent = self.spent.max(HOLD);
    }

    /// Tries one branch. Returns why it could not, if so.
    fn try_next(&mut self, context: &mut Context<'_>, wanted: u64) -> Option<Progress> {
        let next = match &mut self.frontier {
            // An observer expects each path to be tried once.
            Frontier::Interleaved(tree) if context.engine.observer().is_some() => tree.next(u64::MAX),
            // The memory limit must not change the value of an inner `grab`.
            Frontier::Interleaved(tree) if context.nesting > 0 => tree.next(USUAL_ROOM),
            Frontier::Interleaved(tree) => tree.next(context.engine.meter.room_for_paths.get()),
            Frontier::Queue(queue) => {
                while let Some((branch, rest)) = queue.pop_front_if(|(_, rest)| *rest > ROUND_FUEL) {
                    queue.push_back((branch, rest - ROUND_FUEL));
                }
                queue.front().map(|(branch, _)| branch.clone())
            }
        };
        let Some(branch) = next else { return Some(Progress::Finished) };
        let policy = match self.strategy {
            Strategy::Interleave => Policy::Leftmost,
            Strategy::BreadthFirst => Policy::Fair(1),
            Strategy::DepthFirst => Policy::AsWritten,
        };
        let meter = &context.engine.meter;
        let (before, side_before) = (meter.fuel.get(), meter.side_fuel.get());
        let (outcome, fuel) = self.walker.visit(context, &branch, policy);
        let with_replays = meter.fuel.get() - before;
        let replayed = with_replays - fuel;
        let state = &self.walker.machine.state;
        let fuel = if state.agenda.ready_count() > 0 { fuel * LOOP_PENALTY } else { fuel };
        let has_failed = matches!(outcome, Outcome::Failed);
        // To count the side searches of inner searches would make their price exponential in the nesting.
        let own = with_replays - (meter.side_fuel.get() - side_before);
        let fork = match outcome {
            Outcome::Halted => return Some(Progress::Halted),
            Outcome::Failed => None,
            Outcome::Undecided(why) => {
                self.undecided.get_or_insert(why);
                None
            }
            Outcome::Answer(answer) => {
                self.held.push((answer, branch.clone()));
                if let Frontier::Interleaved(tree) = &mut self.frontier {
                    tree.count_answer();
                }
                None
            }
            Outcome::Fork(fork) => Some(fork),
        };
        match (&mut self.frontier, fork) {
            (Frontier::Queue(queue), fork) => {
                queue.pop_front();
                self.spent = HOLD;
                match fork {
                    Some(fork) if self.strategy == Strategy::BreadthFirst && !fork.in_order => {
                        queue.extend(branch.children(fork).map(|child| (child, fuel)));
                    }
                    Some(fork) => branch.children(fork).rev().for_each(|child| queue.push_front((child, 0))),
                    None => {}
                }
            }
            (Frontier::Interleaved(tree), None) => {
                tree.close(fuel);
                if has_failed && own.saturating_sub(replayed) >= LONG_STEP && tree.open_paths > 0 {
                    self.keep_side_search_up(context, own, wanted);
                }
            }
            (Frontier::Interleaved(tree), Some(fork)) => {
                let worth = match (fork.home, &fork.choices[..]) {
                    (Some(_), _) => own,
                    (None, [_]) if state.agenda.parked_count() > 1 || self.walker.machine.has_values_to_try() => own,
                    (None, [_]) => 0,
                    (None, _) => own / VALUES_DISCOUNT,
                };
                let bulk = u64::from(state.store.count()) + STEP_FUEL * u64::from(state.agenda.parked_count());
                tree.lend(replayed);
                tree.split(&branch, fork, fuel, bulk);
                self.keep_side_search_up(context, worth, wanted);
            }
        }
        self.spent += with_replays;
        None
    }

    fn keep_side_search_up(&mut self, context: &mut Context<'_>, fuel: u64, wanted: u64) {
        let Some(region) = self.walker.region() else { return };
        if region.status.get() == Status::Replaced {
            // Another thread's side search has won. Off the walker's path, its branches are closed as they come up.
            self.leave(region.depth);
        } else if let Some(side) = self.side_searches.keep_up(context, region, fuel, wanted, self.walker.integers)
            && region.status.settle(Status::Replaced) == Status::Open
        {
            context
                .engine
                .observer()
                .inspect(|observer| observer.replaced(&Way(region.clone()), &Way(side.root.clone())));
            self.replace(&region.clone(), side);
        }
    }

    fn leave(&mut self, depth: u32) {
        self.walker.retreat(depth);
        self.side_searches.retreat(depth);
    }

    fn replace(&mut self, region: &Rc<Branch>, side: Side) {
        self.leave(region.depth);
        let Frontier::Interleaved(tree) = &mut self.frontier else { return };
        if region.parent.is_none() {
            (*tree, self.undecided) = (Tree::new(), None);
        }
        side.frontier.into_iter().rev().for_each(|branch| tree.adopt(branch));
        self.undecided = self.undecided.take().or(side.undecided);
        self.held = side.answers;
        self.release();
    }
}
