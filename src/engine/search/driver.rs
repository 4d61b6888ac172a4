//! One search: takes branches in the order of its strategy, and releases their answers.

use std::collections::VecDeque;
use std::rc::Rc;

use super::Context;
use super::backtracking::{self, Backtracking};
use super::best_first::BestFirst;
use super::branch::{Branch, Handover, Outcome, Walker};
use super::packing::PackedPaths;
use super::ranking::Ranking;
use super::side::{Side, SideSearches, Untabled};
use super::status::Status;
use super::tree::Tree;
use crate::engine::answer::Answer;
use crate::engine::machine::{Choice, Fork, Policy, Start};
use crate::engine::meter::STEP_FUEL;
use crate::engine::{Engine, Integers, Strategy, Undecided, Way};

/// The best-first strategy's first turn. A later one is one part in `TURN_PARTS` of all the work so far.
const FIRST_TURN: u64 = 512 * STEP_FUEL;
const TURN_PARTS: u64 = 16;

/// After such a turn, promotion has this much for each path that the turn has left open: at least one part in
/// `TURN_PARTS` of the turn's fuel, and at most `PROMOTION_LEAD` times it.
const OPEN_PATH_FUEL: u64 = 1024 * STEP_FUEL;
const PROMOTION_LEAD: u64 = 8;

/// Until the first answer, the work of promotion counts this many times towards the side search's share.
const STUCK_WEIGHT: u64 = 4;

/// The backtracker's fuel is divided by this before it counts towards a side search's share.
const BACKTRACKING_DISCOUNT: u64 = 64;

/// A path that has used up its calls without a fork is likely to be looping, so it pays this many times over.
const LOOP_PENALTY: u64 = 32;

/// The side search hears of the work in lots of this size.
const SIDE_LOT: u64 = 32 * STEP_FUEL;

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

/// Whose turn it is.
#[derive(Clone, Copy)]
enum Turn {
    /// With the driver's fuel, and the strategy's count of paths cut off, as it began.
    BestFirst {
        start: u64,
        cut_off: u64,
        is_back: bool,
    },
    Promotion,
}

pub struct Driver {
    pub walker: Walker,
    pub undecided: Option<Undecided>,
    strategy: Strategy,
    /// The open paths when interleaving.
    tree: Tree<Rc<Branch>>,
    best_first: BestFirst,
    backtracking: Backtracking,
    turn: Turn,
    /// The fuel that promotion has yet to have, for what the best-first strategy has been charged.
    owed: i64,
    /// The open paths otherwise, the next one first. Each has the fuel that it has still to sit out.
    queue: VecDeque<(Rc<Branch>, u64)>,
    side_searches: SideSearches,
    untabled: Option<Box<Untabled>>,
    /// The fuel of the main search, and the part that the side searches have yet to hear of.
    spent: u64,
    untold: u64,
    /// It pauses once it has spent this much and has a path to spare.
    pub shares_from: u64,
    released: VecDeque<Answer>,
    /// For a `grab ... by`.
    pub(super) ranking: Option<Box<Ranking>>,
}

impl Driver {
    pub fn new(engine: &Engine, start: Start, strategy: Strategy, integers: Integers) -> Self {
        let start = Rc::new(start);
        let root = Branch::new(None, Choice::Start(start.clone()));
        let mut driver = Self::with_tree(engine, Tree::new(), strategy, integers);
        driver.untabled = (engine.has_tables && engine.observer().is_none()).then(|| Untabled::new(&root));
        if strategy == Strategy::Interleave {
            if integers == Integers::All && engine.observer().is_none() && start.key.is_none() {
                driver.backtracking = Backtracking::new(start);
            }
            driver.tree.adopt(root)
        } else {
            driver.queue.push_back((root, 0))
        }
        driver
    }

    /// A search of paths that another thread has given away.
    pub fn with_paths(engine: &Engine, paths: PackedPaths, start: &Rc<Start>, integers: Integers) -> Self {
        Self::with_tree(engine, paths.unpack(engine, start), Strategy::Interleave, integers)
    }

    fn with_tree(engine: &Engine, tree: Tree<Rc<Branch>>, strategy: Strategy, integers: Integers) -> Self {
        let mut best_first = BestFirst::default();
        // An observer expects each path to be tried once.
        best_first.keeps_all = engine.observer().is_some();
        let mut walker = Walker::new(engine, integers);
        let hands_over = integers == Integers::All && engine.observer().is_none();
        walker.handover = hands_over.then(Handover::default);
        Self {
            walker,
            undecided: None,
            strategy,
            tree,
            best_first,
            backtracking: Backtracking::default(),
            turn: Turn::BestFirst { start: 0, cut_off: 0, is_back: true },
            owed: 0,
            queue: VecDeque::new(),
            side_searches: SideSearches::default(),
            untabled: None,
            spent: 0,
            untold: 0,
            shares_from: u64::MAX,
            released: VecDeque::new(),
            ranking: None,
        }
    }

    /// The tree, with all the open paths in it.
    fn whole_tree(&mut self) -> &mut Tree<Rc<Branch>> {
        self.best_first.end_turn(&mut self.tree);
        &mut self.tree
    }

    pub fn can_give_all(&mut self, engine: &Engine) -> bool {
        PackedPaths::can_take_all(engine, self.whole_tree())
    }

    /// Packs one in every `step` of the open paths, which are then no longer this search's.
    pub fn give_away(&mut self, engine: &Engine, step: usize) -> PackedPaths {
        PackedPaths::take_from(engine, self.whole_tree(), step)
    }

    /// The fuel that it takes to get from the first step to the dearest open path.
    pub fn longest_replay(&mut self) -> u64 {
        let dearest =
            self.whole_tree().leaves().filter_map(|leaf| leaf.parent.as_ref()).max_by_key(|parent| parent.fuel.get());
        dearest
            .map_or(0, |last| last.fuel.get().saturating_sub(last.lineage().last().map_or(0, |first| first.fuel.get())))
    }

    pub fn open_paths(&self) -> u64 {
        self.tree.open_paths + self.best_first.open_paths() + self.queue.len() as u64
    }

    /// Searches on to the next answer. `wanted` is how many more the caller will ask for. It pauses between two steps
    /// once the meter's fuel reads `pause_at`.
    pub fn advance(&mut self, context: &mut Context<'_>, wanted: u64, pause_at: u64) -> Progress {
        let Some(mut ranking) = self.ranking.take() else { return self.search_on(context, wanted, pause_at) };
        let progress = ranking.advance(self, context, wanted, pause_at);
        self.ranking = Some(ranking);
        progress
    }

    /// `advance`, in the order in which answers are found.
    pub(super) fn search_on(&mut self, context: &mut Context<'_>, wanted: u64, pause_at: u64) -> Progress {
        loop {
            if let Some(answer) = self.released.pop_front() {
                return Progress::Answer(answer);
            } else if context.engine.meter.fuel.get() >= pause_at
                || (self.spent >= self.shares_from && self.open_paths() > 1 && self.backtracking.stands_down())
            {
                return Progress::Paused;
            }
            let end = match (self.strategy, self.turn) {
                _ if self.backtracking.is_due() => self.step_backtracking(context),
                (Strategy::Interleave, Turn::BestFirst { .. }) => self.step_best_first(context, wanted),
                (Strategy::Interleave, Turn::Promotion) => self.step_by_promotion(context, wanted),
                _ => self.step_in_queue(context),
            };
            if let Err(end) = end {
                return end;
            }
        }
    }

    pub fn has_ready(&self) -> bool {
        self.ranking.as_ref().map_or(!self.released.is_empty(), |ranking| !ranking.ready.is_empty())
    }

    /// Makes an answer that could not be used the next one again.
    pub fn take_back(&mut self, answer: Answer) {
        self.ranking.as_mut().map_or(&mut self.released, |ranking| &mut ranking.ready).push_front(answer);
    }

    fn release(&mut self, context: &Context<'_>, answer: Answer, branch: &Rc<Branch>, fuel: u64) {
        self.tree.count_answer();
        if branch.end_regions() && self.backtracking.is_new(context, &answer, fuel) {
            self.pass_on(context, answer);
        }
    }

    fn pass_on(&mut self, context: &Context<'_>, answer: Answer) {
        self.untabled.take_if(|untabled| !untabled.note(context, &answer));
        self.released.push_back(answer);
    }

    /// Closes all paths, since another search has been through them.
    fn finish(&mut self) {
        self.leave(0);
        (*self.whole_tree(), self.undecided, self.untabled) = (Tree::new(), None, None);
        self.backtracking = Backtracking::default();
        self.queue.clear();
    }

    /// Tries a branch. None if a limit stops that. Its fuel counts `weight` times towards the side search's share.
    #[inline]
    fn visit(&mut self, context: &mut Context<'_>, branch: &Rc<Branch>, policy: Policy, weight: u64) -> Option<Visit> {
        let meter = &context.engine.meter;
        let (before, side_before) = (meter.fuel.get(), meter.side_fuel.get());
        let (outcome, fuel) = self.walker.visit(context, branch, policy);
        let with_replays = meter.fuel.get() - before;
        self.spent += with_replays;
        let fork = match outcome {
            Outcome::Halted => return None,
            Outcome::Failed => None,
            Outcome::Undecided(why) => {
                self.undecided.get_or_insert(why);
                None
            }
            Outcome::Answer(answer) => {
                self.release(context, answer, branch, fuel);
                None
            }
            // The finite solver comes to an end, so it needs no side search.
            Outcome::Fork(fork) if matches!(fork.choices[..], [Choice::Finite(_)]) => {
                return Some(Visit { fork: Some(fork), fuel, replayed: with_replays - fuel, bulk: 0, may_loop: false });
            }
            Outcome::Fork(fork) => {
                let aside = meter.side_fuel.get() - side_before;
                self.backtracking.hear_of(context, &self.walker, branch, &fork, [fuel, aside]);
                Some(fork)
            }
            Outcome::Rows(row_choice, rows) => {
                let answers = row_choice.answers(context.engine, rows);
                answers
                    .map(|all| all.for_each(|answer| self.release(context, answer, branch, fuel)))
                    .err()
                    .map(|fork| *fork)
            }
            Outcome::Solutions(answers, fork) => {
                answers.into_iter().for_each(|answer| self.release(context, answer, branch, fuel));
                return Some(Visit { fork, fuel, replayed: with_replays - fuel, bulk: 0, may_loop: false });
            }
            Outcome::Table(_) => unreachable!("a search is no table"),
        };
        let state = &self.walker.machine.state;
        // One goal alone, with one way to go, has no other order. And to count the side searches of inner searches would
        // make their price exponential in the nesting.
        let is_alone = || {
            state.agenda.parked_count() <= 1
                && state.agenda.held().is_none()
                && !self.walker.machine.has_values_to_try()
                && !self.walker.machine.has_met_tables
        };
        if !(fork.as_ref().is_some_and(|fork| fork.choices.len() == 1) && is_alone()) {
            self.untold += weight * (with_replays - (meter.side_fuel.get() - side_before));
        }
        let bulk = u64::from(state.store.count()) + STEP_FUEL * u64::from(state.agenda.parked_count());
        Some(Visit { fork, fuel, replayed: with_replays - fuel, bulk, may_loop: state.agenda.ready_count() > 0 })
    }

    #[inline]
    fn step_best_first(&mut self, context: &mut Context<'_>, wanted: u64) -> Result<(), Progress> {
        let branch = self.best_first.next(&mut self.tree).ok_or(Progress::Finished)?;
        let Some(Visit { fork, fuel, replayed, bulk, .. }) = self.visit(context, &branch, Policy::BestKnown, 1) else {
            self.best_first.put_back(branch);
            return Err(Progress::Halted);
        };
        match fork {
            Some(fork) => self.best_first.split(branch, fork, fuel, bulk),
            None => self.best_first.close(fuel),
        }
        let Turn::BestFirst { start, cut_off, is_back } = &mut self.turn else { return Ok(()) };
        if !std::mem::replace(is_back, true) {
            // The way back to where it was is the other strategy's doing.
            (self.owed, *start) = (self.owed - replayed as i64, *start + replayed);
        }
        let used = self.spent - *start;
        if used >= turn_length(*start) {
            let left_open = self.best_first.cut_off - *cut_off + self.best_first.depth();
            self.owed += (left_open * OPEN_PATH_FUEL).clamp(used / TURN_PARTS, used * PROMOTION_LEAD) as i64;
            self.best_first.end_turn(&mut self.tree);
            self.turn = Turn::Promotion;
        }
        self.keep_side_search_up(context, wanted);
        Ok(())
    }

    fn step_backtracking(&mut self, context: &mut Context<'_>) -> Result<(), Progress> {
        let before = context.engine.meter.fuel.get();
        let turn = self.backtracking.take_turn(context);
        self.untold += (context.engine.meter.fuel.get() - before) / BACKTRACKING_DISCOUNT;
        match turn {
            backtracking::Turn::Over => {}
            backtracking::Turn::Halted => return Err(Progress::Halted),
            backtracking::Turn::Answer(answer) => {
                self.tree.count_answer();
                self.pass_on(context, answer)
            }
            backtracking::Turn::Finished => self.finish(),
        }
        Ok(())
    }

    fn step_by_promotion(&mut self, context: &mut Context<'_>, wanted: u64) -> Result<(), Progress> {
        if self.tree.open_paths == 0 || (self.owed <= 0 && !self.tree.is_in_trial()) {
            self.turn = Turn::BestFirst { start: self.spent, cut_off: self.best_first.cut_off, is_back: false };
            return Ok(());
        }
        let branch = self.tree.next(context.room_for_paths()).ok_or(Progress::Finished)?;
        let weight = if self.tree.answers == 0 { STUCK_WEIGHT } else { 1 };
        let Visit { fork, fuel, replayed, bulk, may_loop } =
            self.visit(context, &branch, Policy::BestKnown, weight).ok_or(Progress::Halted)?;
        self.owed -= (fuel + replayed) as i64;
        let fuel = if may_loop { fuel * LOOP_PENALTY } else { fuel };
        match fork {
            Some(fork) => {
                self.tree.lend(replayed);
                self.tree.split(&branch, fork, fuel, bulk);
            }
            None => self.tree.close(fuel),
        }
        self.keep_side_search_up(context, wanted);
        Ok(())
    }

    fn step_in_queue(&mut self, context: &mut Context<'_>) -> Result<(), Progress> {
        while let Some((branch, rest)) = self.queue.pop_front_if(|(_, rest)| *rest > ROUND_FUEL) {
            self.queue.push_back((branch, rest - ROUND_FUEL));
        }
        let (branch, _) = self.queue.front().cloned().ok_or(Progress::Finished)?;
        let is_breadth_first = self.strategy == Strategy::BreadthFirst;
        let policy = if is_breadth_first { Policy::Fair(1) } else { Policy::AsWritten };
        let Visit { fork, fuel, may_loop, .. } = self.visit(context, &branch, policy, 1).ok_or(Progress::Halted)?;
        let fuel = if may_loop { fuel * LOOP_PENALTY } else { fuel };
        self.queue.pop_front();
        match fork {
            Some(fork) if is_breadth_first && !fork.in_order => {
                self.queue.extend(branch.children(fork).map(|child| (child, fuel)))
            }
            Some(fork) => branch.children(fork).rev().for_each(|child| self.queue.push_front((child, 0))),
            None => {}
        }
        if self.untold >= SIDE_LOT {
            let fuel = std::mem::take(&mut self.untold);
            self.end_without_tables(context, fuel);
        }
        Ok(())
    }

    /// Tells the untabled search of more work, and returns whether that has ended this one.
    fn end_without_tables(&mut self, context: &mut Context<'_>, fuel: u64) -> bool {
        // Until there is an answer, the first region's side search does the same. But a search that wants all its answers
        // takes none from an endless table.
        let is_covered = self.strategy == Strategy::Interleave && context.streams;
        let untabled = self.untabled.as_mut().filter(|untabled| untabled.has_heard_of_answers() || !is_covered);
        let untabled = untabled.filter(|_| self.walker.machine.has_met_tables);
        let Some(rest) = untabled.and_then(|untabled| untabled.keep_up(context, fuel, &self.walker)) else {
            return false;
        };
        self.released.extend(rest);
        self.finish();
        true
    }

    #[inline]
    fn keep_side_search_up(&mut self, context: &mut Context<'_>, wanted: u64) {
        if self.untold >= SIDE_LOT {
            self.tell_side_search(context, wanted);
        }
    }

    fn tell_side_search(&mut self, context: &mut Context<'_>, wanted: u64) {
        let (fuel, wanted) = (std::mem::take(&mut self.untold), wanted.saturating_sub(self.released.len() as u64));
        if context.nesting == 0 {
            context.engine.meter.open_paths.set(self.open_paths());
        }
        if self.end_without_tables(context, fuel) {
            return;
        }
        let Some(region) =
            self.walker.region().filter(|region| wanted > 0 && !matches!(region.choice, Choice::Finite(_)))
        else {
            return;
        };
        if region.status.get() == Status::Replaced {
            // Another thread's side search has won. Off the walker's path, its branches are closed as they come up.
            self.leave(region.depth);
        } else if let Some(side) = self.side_searches.keep_up(context, region, fuel, wanted, &self.walker)
            && region.status.settle(Status::Replaced) == Status::Open
        {
            context
                .engine
                .observer()
                .inspect(|observer| observer.replaced(&Way(region.clone()), &Way(side.root.clone())));
            self.replace(context, &region.clone(), side);
        }
    }

    fn leave(&mut self, depth: u32) {
        self.walker.retreat(depth);
        self.side_searches.retreat(depth);
    }

    fn replace(&mut self, context: &Context<'_>, region: &Rc<Branch>, side: Side) {
        self.leave(region.depth);
        if region.parent.is_none() {
            *self.whole_tree() = Tree::new();
            self.undecided = None;
        }
        side.frontier.into_iter().rev().chain(side.later).for_each(|branch| self.tree.adopt(branch));
        self.undecided = self.undecided.take().or(side.undecided);
        side.answers.into_iter().for_each(|(answer, branch)| self.release(context, answer, &branch, branch.own_fuel()));
    }
}

fn turn_length(spent: u64) -> u64 {
    FIRST_TURN.max(spent / TURN_PARTS)
}

/// What came of trying a branch, as far as scheduling goes.
struct Visit {
    fork: Option<Fork>,
    /// Of the step itself, and of the way there.
    fuel: u64,
    replayed: u64,
    /// What the unknowns and the goals on the path add to its size.
    bulk: u64,
    may_loop: bool,
}
