//! Walks the paths of a `spec`, cheapest first: through its precondition, and then each function in turn.
//!
//! A later function starts in the state that the one before it ended in, so it forks only where it asks something new
//! of the inputs. Each round takes all the paths within the budget, and keeps those past it for the next round, so
//! deepening explores nothing twice.
//!
//! Invariant: every input that meets the precondition lies on a path that is reported or kept, unless the search is
//! `relational`. Plain code forks only on its inputs, so its paths divide them; code with unknowns of its own can lose
//! an input, or give it several results.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Options;
use super::harness::{Harness, locals, within};
use crate::analysis::costs::Costs;
use crate::core::{CtorId, ExprId, ExprKind, Primitive, Program};
use crate::engine::{
    Cause, Cursor, Event, Handle, Integers, Limits, NoWitness, Observer, Prepared, Settings, Stats, Stop, Style, Term,
    Way,
};

/// With a budget of the user's, a search may do this many times the usual work.
const PATIENCE: u64 = 100;

/// Without one, a path is left after this many matches. A function that has one path for each length of a list would
/// otherwise spend all its work on lists of thousands.
const MOST_MATCHES: u32 = 128;

/// A function that takes this many steps with no choice to make may be in a loop.
const LONG_STRETCH: u64 = 250;

/// Plain evaluation is about this many times quicker than the search, for the same fuel.
const PLAIN_SPEED: u64 = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum End {
    /// Every function gave a value or raised an error.
    Finished,
    Fault,
    NoResult,
    /// The path waits on an unknown, is out of steps, or cannot be followed.
    Stuck,
    /// The path goes on, but has just run for long without a choice. It is reported once more when it ends.
    Long,
}

/// A path that has come to something. The explorer's cursor is in its state until the next one is asked for.
pub struct Path {
    pub end: End,
    pub cost: u64,
    /// `Ok(value)` or `Error(error)` from each function that has ended.
    pub results: Rc<[Handle]>,
}

#[derive(Clone)]
struct Node {
    way: Way,
    /// The cost so far, less the weights of the constructors in the inputs; and with them.
    plain_cost: u64,
    cost: u64,
    matches: u32,
    /// How many stages have been started. The first makes the inputs, and the second is the precondition.
    stages: u8,
    steps_in_stage: u64,
    was_long: bool,
    events: usize,
    results: Rc<[Handle]>,
}

const FIRST_CALL: u8 = 3;

struct Watcher {
    watched: FxHashSet<ExprId>,
    /// For the body of each function that has a cost of its own, that cost.
    weights: FxHashMap<ExprId, u64>,
}

impl Observer for Watcher {
    fn watches(&self, program: &Program, expr: ExprId) -> bool {
        is_relational(program, expr) || self.watched.contains(&expr) || self.weights.contains_key(&expr)
    }
}

/// Whether an expression can make an unknown that is not an input, and whose type is open. `chars` of an unknown
/// string does: a path that adds one of the characters takes it for an integer, and later vanishes without a fault.
/// A tabled call counts too, since its paths are its table's and are not seen here.
fn is_relational(program: &Program, expr: ExprId) -> bool {
    use ExprKind::{Either, Exists, Free, Fresh, Grab};
    match program[expr].kind {
        ExprKind::Primitive(primitive, _) => matches!(primitive, Primitive::Enumerate | Primitive::Chars),
        ExprKind::Function(function) => program[function].is_tabled,
        ref kind => matches!(kind, Fresh | Free { .. } | Exists { .. } | Either(_) | Grab { .. }),
    }
}

pub struct Explorer<'a> {
    harness: &'a Harness<'a>,
    pub cursor: Cursor,
    /// For each step, and for finding its path an input.
    limits: Limits,
    watcher: Rc<Watcher>,
    ctor_weights: FxHashMap<CtorId, u64>,
    stages: Vec<Prepared>,
    /// What is left of this round, the next node last; and the nodes kept for later rounds, in order.
    round: Vec<Node>,
    kept: Vec<Node>,
    /// Paths that will never be followed further.
    left: Vec<Node>,
    bound: u64,
    ceiling: u64,
    most_matches: u32,
    most_work: u64,
    fuel_at_start: u64,
    other_work: u64,
    /// Every path of this cost or less has been explored.
    explored: u64,
    costliest: u64,
    /// Whether some function made an unknown of its own.
    pub relational: bool,
}

impl<'a> Explorer<'a> {
    /// It does `times` the usual work. Each evaluation of one of `watched` is among the cursor's events.
    pub fn new(harness: &'a Harness<'a>, options: &Options, times: u64, watched: FxHashSet<ExprId>) -> Self {
        let (program, work) = (harness.program(), options.work.saturating_mul(times));
        let costs = Costs::of(program, &options.costs);
        let weights = costs.functions.iter().map(|(&function, &cost)| (program[function].body, cost));
        let watcher = Rc::new(Watcher { watched, weights: weights.collect() });
        // Concrete calls are run between the steps of the search, each with limits of its own.
        let engine = harness.engine.observed(watcher.clone()).metered_apart();
        let most_work = if options.budget.is_some() { work.saturating_mul(PATIENCE) } else { work };
        let limits = Limits { max_steps: None, ..within(harness.max_steps.max(most_work / PATIENCE)).limits };
        let inputs = locals(harness.spec);
        let later = [&harness.stages.precondition].into_iter().chain(&harness.stages.calls);
        let mut stages = vec![Prepared::new(&engine, &harness.stages.open, &[])];
        stages.extend(later.map(|query| Prepared::new(&engine, query, &inputs)));
        let root = Node {
            way: Way::start(&stages[0]),
            plain_cost: 0,
            cost: 0,
            matches: 0,
            stages: 1,
            steps_in_stage: 0,
            was_long: false,
            events: 0,
            results: Rc::new([]),
        };
        Self {
            fuel_at_start: harness.fuel(),
            harness,
            other_work: 0,
            cursor: Cursor::new(Rc::new(engine), &Settings { integers: Integers::Witness, ..Settings::default() }),
            limits,
            watcher,
            ctor_weights: costs.ctors,
            stages,
            round: vec![root],
            kept: Vec::new(),
            left: Vec::new(),
            bound: 0,
            ceiling: options.budget.unwrap_or(u64::MAX),
            most_matches: if options.budget.is_some() { u32::MAX } else { MOST_MATCHES },
            most_work,
            explored: 0,
            costliest: 0,
            relational: false,
        }
    }

    /// Inputs on the present path, for which the two of `apart` differ.
    pub fn witness(&mut self, apart: Option<&(Handle, Handle)>, style: Style<'_>) -> Result<Vec<Term>, NoWitness> {
        self.cursor.generate(&self.cursor.unknowns(), apart, style)
    }

    pub fn work(&self) -> u64 {
        self.cursor.engine().stats().fuel + self.other_work + (self.harness.fuel() - self.fuel_at_start) / PLAIN_SPEED
    }

    pub fn add_work(&mut self, work: u64) {
        self.other_work += work;
    }

    /// Whether no path was cut off.
    pub fn is_exhausted(&self) -> bool {
        self.round.is_empty() && self.kept.is_empty() && self.left.is_empty()
    }

    /// Every path of this cost or less has been explored.
    pub fn budget(&self) -> u64 {
        let explored = if self.is_exhausted() { self.costliest } else { self.explored };
        self.left.iter().map(|node| node.cost.saturating_sub(1)).fold(explored, u64::min)
    }

    /// From now on, looks only for paths that cost less than `cost`, and only in the present round.
    pub fn undercut(&mut self, cost: u64) {
        self.bound = self.bound.min(cost.saturating_sub(1));
        self.ceiling = self.ceiling.min(self.bound);
    }

    /// The next path that comes to something. None once the paths, the budget or the work are used up.
    pub fn next_path(&mut self) -> Option<Path> {
        while self.work() < self.most_work {
            let Some(node) = self.round.pop() else {
                self.explored = self.bound;
                if self.deepen() {
                    continue;
                }
                return None;
            };
            // The next function often asks nothing new, and then its verdict on the path comes cheap.
            let is_start = node.way.search().is_some() && node.stages > FIRST_CALL;
            if node.cost > self.ceiling || (node.cost > self.bound && !is_start) {
                self.kept.push(node);
            } else if node.matches > self.most_matches {
                self.left.push(node);
            } else if let Some(path) = self.visit(node) {
                return Some(path);
            }
        }
        None
    }

    fn deepen(&mut self) -> bool {
        let Some(cheapest) = self.kept.iter().map(|node| node.cost).min() else { return false };
        if cheapest > self.ceiling {
            self.explored = self.ceiling;
            return false;
        }
        self.bound = cheapest.max(self.bound.saturating_add(1 + self.bound / 16)).min(self.ceiling);
        self.round.extend(self.kept.drain(..).rev());
        true
    }

    /// Ends the search. Gives up to `count` of the paths that were cut off, spread evenly, for `return_to`.
    pub fn cut_off(&mut self, count: usize) -> Vec<Way> {
        let nodes = || self.left.iter().chain(&self.kept).chain(self.round.iter().rev());
        let stride = nodes().count().div_ceil(count).max(1);
        nodes().step_by(stride).filter_map(|node| node.way.parent()).collect()
    }

    /// Puts the cursor in the state after `way`, and returns whether it could.
    pub fn return_to(&mut self, way: &Way) -> bool {
        self.cursor.limit(&self.limits);
        self.cursor.enter(way).is_ok()
    }

    fn step(&mut self, node: &mut Node) -> Result<Option<Vec<Way>>, Stop> {
        self.cursor.enter(&node.way)?;
        if node.way.search().is_some() && node.stages >= FIRST_CALL {
            node.results = node.results.iter().cloned().chain(self.cursor.result()).collect();
        }
        self.cursor.ways()
    }

    fn visit(&mut self, mut node: Node) -> Option<Path> {
        self.cursor.limit(&self.limits);
        let (before, cost_before) = (self.cursor.engine().stats(), node.cost);
        let stepped = self.step(&mut node);
        let taken = self.cursor.engine().stats().since(&before);
        node.steps_in_stage += taken.calls_and_forks();
        self.charge(&mut node, taken, stepped.as_ref().ok().and_then(|ways| ways.as_ref()?.first()));
        self.costliest = self.costliest.max(node.cost);
        let is_call = node.stages >= FIRST_CALL;
        let end = match stepped {
            Err(Stop::Fail) if is_call && matches!(self.cursor.cause(), Cause::NoResult) => End::NoResult,
            Err(Stop::Fault) if is_call => End::Fault,
            Err(Stop::Fail | Stop::Fault) => return None,
            Err(Stop::Halt | Stop::TooLarge) => End::Stuck,
            Ok(Some(_)) if node.steps_in_stage > self.harness.max_steps => End::Stuck,
            Ok(Some(ways)) => {
                let is_long = is_call && !node.was_long && ways.len() == 1 && taken.calls_and_forks() >= LONG_STRETCH;
                node.was_long |= is_long;
                self.round.extend(ways.into_iter().rev().map(|way| Node { way, ..node.clone() }));
                return is_long.then(|| self.path(&node, End::Long, cost_before));
            }
            Ok(None) if self.ended(&node).len() < node.results.len() => End::Stuck,
            Ok(None) if usize::from(node.stages) < self.stages.len() => {
                let way = self.cursor.then(&self.stages[usize::from(node.stages)]);
                self.round.push(Node { way, stages: node.stages + 1, steps_in_stage: 0, was_long: false, ..node });
                return None;
            }
            Ok(None) => End::Finished,
        };
        if node.cost > self.ceiling && end != End::Stuck {
            self.left.push(node);
            return None;
        }
        Some(self.path(&node, end, node.cost))
    }

    /// The results of the functions that have ended.
    fn ended<'n>(&self, node: &'n Node) -> &'n [Handle] {
        let is_open = |result: &Handle| self.cursor.resolve(result).var().is_some();
        &node.results[..node.results.iter().position(is_open).unwrap_or(node.results.len())]
    }

    fn path(&self, node: &Node, end: End, cost: u64) -> Path {
        // Finding the path an input takes fuel too.
        self.cursor.limit(&self.limits);
        let results = self.ended(node).iter().map(|result| self.cursor.resolve(result)).collect();
        Path { end, cost, results }
    }

    /// Adds the last step to the cost of a path.
    fn charge(&mut self, node: &mut Node, taken: Stats, next: Option<&Way>) {
        let is_match = match (node.way.question(), next.and_then(Way::question)) {
            // A `match` rules its arms out one by one, but its last arm should cost no more than its first.
            (Some((unknown, false)), Some((next, _))) => unknown != next,
            _ => !node.way.is_forced(),
        };
        node.matches += u32::from(is_match);
        // The forks of an inner search count too, or one that makes no calls would be free.
        let mut cost = taken.calls_and_forks().saturating_sub(u64::from(!is_match));
        for event in self.cursor.events().get(node.events..).unwrap_or_default() {
            let Event::Visit(expr) = *event else { continue };
            self.relational |= node.stages >= FIRST_CALL && is_relational(self.harness.program(), expr);
            cost = self.watcher.weights.get(&expr).map_or(cost, |&weight| reweigh(cost, weight));
        }
        node.events = self.cursor.events().len();
        node.plain_cost = node.plain_cost.saturating_add(cost);
        let mut cost = node.plain_cost;
        if !self.ctor_weights.is_empty() {
            self.cursor.for_each_ctor(&self.cursor.unknowns(), |ctor| {
                cost = self.ctor_weights.get(&ctor).map_or(cost, |&weight| reweigh(cost, weight));
            });
        }
        node.cost = node.cost.max(cost);
    }
}

/// `cost`, with `weight` in place of one of its units.
fn reweigh(cost: u64, weight: u64) -> u64 {
    cost.saturating_add(weight).saturating_sub(1)
}
