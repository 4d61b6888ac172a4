//! One search: takes branches in the order of its strategy, and releases their answers.

use std::collections::VecDeque;
use std::rc::Rc;

use super::Context;
use super::aside::{Aside, Side};
use super::branch::{Branch, Outcome, Status, Walker};
use super::tree::Tree;
use crate::engine::answer::Answer;
use crate::engine::machine::{Choice, Policy, Start};
use crate::engine::meter::STEP_FUEL;
use crate::engine::{Engine, Integers, Strategy, Undecided};

/// Answers are held back for this much fuel, in case the first side search wins. It is too short to notice.
const HOLD: u64 = 10_000 * STEP_FUEL;

/// A path that has used up its calls without a fork is likely to be looping, so it pays this many times over.
const LOOP_PENALTY: u64 = 8;

/// Breadth first, a path sits out one round for each so much fuel that its last step took.
const ROUND_FUEL: u64 = 1024 * STEP_FUEL;

pub enum Progress {
    Answer(Answer),
    /// The context's fuel is spent.
    Paused,
    Halted,
    /// No path is left. It is a proof unless `undecided` is set.
    Finished,
}

enum Frontier {
    Interleaved(Tree),
    /// The next branch is at the front.
    Queue(VecDeque<Rc<Branch>>),
}

pub struct Driver {
    pub walker: Walker,
    pub undecided: Option<Undecided>,
    pub open_paths: u64,
    strategy: Strategy,
    frontier: Frontier,
    aside: Aside,
    /// The fuel of the main search.
    spent: u64,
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
            Frontier::Queue([root].into())
        };
        let (walker, aside) = (Walker::new(engine, integers), Aside::default());
        Self {
            walker,
            undecided: None,
            open_paths: 1,
            strategy,
            frontier,
            aside,
            spent: 0,
            held: Vec::new(),
            released: VecDeque::new(),
        }
    }

    /// Searches on to the next answer. `wanted` is how many more the caller will ask for.
    pub fn advance(&mut self, context: &mut Context<'_>, wanted: u64) -> Progress {
        loop {
            if let Some(answer) = self.released.pop_front() {
                return Progress::Answer(answer);
            } else if context.engine.meter.fuel.get() >= context.until {
                return Progress::Paused;
            }
            let end = self.try_next(context, wanted);
            if context.nesting == 0 {
                context.engine.meter.open_paths.set(self.open_paths);
            }
            if !self.held.is_empty() && (end.is_some() || self.spent >= HOLD || self.held.len() as u64 >= wanted) {
                self.release();
            } else if let Some(end) = end {
                return end;
            }
        }
    }

    fn release(&mut self) {
        for (answer, branch) in self.held.drain(..) {
            for ancestor in branch.lineage().take_while(|ancestor| ancestor.status.get() != Status::Answered) {
                ancestor.status.set(Status::Answered);
                ancestor.side.take();
            }
            self.released.push_back(answer);
        }
        // A region is replaced only if it has no answer that is released or held, so holding is over for good.
        self.spent = self.spent.max(HOLD);
    }

    /// Tries one branch. Returns why it could not, if so.
    fn try_next(&mut self, context: &mut Context<'_>, wanted: u64) -> Option<Progress> {
        let next = match &mut self.frontier {
            Frontier::Interleaved(tree) => tree.next(),
            Frontier::Queue(queue) => {
                while let Some(resting) = queue.pop_front_if(|branch| branch.spent.get() > ROUND_FUEL) {
                    resting.spent.set(resting.spent.get() - ROUND_FUEL);
                    queue.push_back(resting);
                }
                queue.front().cloned()
            }
        };
        let Some(branch) = next else { return Some(Progress::Finished) };
        let policy = if self.strategy == Strategy::BreadthFirst { Policy::Fair(1) } else { Policy::Leftmost };
        let before = context.engine.meter.fuel.get();
        let (outcome, fuel) = self.walker.visit(context, &branch, policy);
        let fuel = if self.walker.machine.state.agenda.has_ready() { fuel * LOOP_PENALTY } else { fuel };
        let with_replays = context.engine.meter.fuel.get() - before;
        let fork = match outcome {
            Outcome::Halted => return Some(Progress::Halted),
            Outcome::Failed => None,
            Outcome::Undecided(why) => {
                self.undecided.get_or_insert(why);
                None
            }
            Outcome::Answer(answer) => {
                self.held.push((answer, branch.clone()));
                None
            }
            Outcome::Fork(fork) => Some(fork),
        };
        self.open_paths = self.open_paths + fork.as_ref().map_or(0, |fork| fork.choices.len() as u64) - 1;
        match (&mut self.frontier, fork) {
            (Frontier::Queue(queue), fork) => {
                queue.pop_front();
                self.spent = HOLD;
                match fork {
                    Some(fork) if self.strategy == Strategy::BreadthFirst && !fork.in_order => {
                        queue.extend(branch.children(fork).inspect(|child| child.spent.set(fuel)));
                    }
                    Some(fork) => branch.children(fork).rev().for_each(|child| queue.push_front(child)),
                    None => {}
                }
            }
            (Frontier::Interleaved(tree), None) => tree.close(fuel),
            (Frontier::Interleaved(tree), Some(fork)) => {
                // With one way on, or with only values left to give, the order of goals can matter little.
                let worth = match (fork.home, &fork.choices[..]) {
                    (Some(_), _) => with_replays,
                    (None, [_]) if self.walker.machine.state.agenda.parked().nth(1).is_some() => with_replays / 4,
                    _ => 0,
                };
                tree.split(&branch, fork, fuel);
                self.keep_side_search_up(context, worth, wanted);
            }
        }
        self.spent += with_replays;
        None
    }

    fn keep_side_search_up(&mut self, context: &mut Context<'_>, fuel: u64, wanted: u64) {
        let Some(region) = self.walker.region() else { return };
        if let Some(side) = self.aside.keep_up(context, region, fuel, (wanted, self.walker.integers)) {
            context.engine.observer().inspect(|observer| observer.replaced(region));
            self.replace(&region.clone(), *side);
        }
    }

    fn replace(&mut self, region: &Rc<Branch>, side: Side) {
        let Frontier::Interleaved(tree) = &mut self.frontier else { return };
        region.status.set(Status::Replaced);
        self.walker.retreat(region.depth);
        self.aside.retreat(region.depth);
        if region.parent.is_none() {
            (*tree, self.open_paths, self.undecided) = (Tree::new(), 0, None);
        }
        self.open_paths += side.frontier.len() as u64;
        side.frontier.into_iter().rev().for_each(|branch| tree.adopt(branch));
        self.undecided = self.undecided.take().or(side.undecided);
        self.held = side.answers;
        self.release();
    }
}
