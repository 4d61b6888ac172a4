//! `reach`: a call that gets to a given expression, or a proof that there is none.
//!
//! The search starts at the target and works outwards through its callers, which the abstract interpreter lists. A call
//! on the way is opened only if a condition depends on its result. Invariant: a call is reported only after a replay,
//! `Exhausted` only after a round that left no doubt, and effort is counted, so the output never depends on the clock.

mod arms;
mod calls;
mod eval;
mod frames;
mod goals;
mod induction;
mod machine;
mod plain;
mod primitives;
mod questions;
mod replay;
mod search;
mod symbols;
mod target;

use std::cell::LazyCell;
use std::collections::VecDeque;
use std::ops::ControlFlow::{Break, Continue};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::bodies::bodies;
use super::costs::Costs;
use super::flow::{Definitions, Edge, Facts};
use super::specs;
use crate::core::{FunctionId, Global, Loaded, Spec};
use crate::engine::{Engine, Limits};
use crate::random::Random;
use crate::syntax::Diagnostic;
use calls::{Calls, Root};
use machine::Machine;
use plain::Plain;
use replay::Replay;
use search::{Halt, Plan, Search};
use target::{Places, Target};

/// The work for one round in the first pass over the depths. Each later pass has three times as much.
const FIRST_ALLOWANCE: u64 = 40_000;

/// If the rounds come to an end undecided, the plain queries get the effort divided by this.
const LAST_SHARE: u64 = 4;

/// The ways into each function, those nearest to a `spec` first.
type Callers = FxHashMap<FunctionId, Rc<[Edge]>>;

pub struct Options {
    pub count: u64,
    /// The greatest depth to search to.
    pub budget: u32,
    /// An undecided branch adds 1 to the depth. A call, or a choice of a constructor, adds what it costs above that.
    pub costs: Costs,
    /// The most work for each call wanted, in units of about 100 ns.
    pub effort: u64,
    /// For each replay.
    pub replay: Limits,
}

/// Why a round is no proof. A deeper round may clear the last one, so it is the one to remember.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Doubt {
    /// Some conditions were neither met nor refuted.
    Inputs,
    /// A replay was stopped.
    Steps,
    Depth,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    CountReached,
    /// No other call gets there. This is a proof.
    Exhausted,
    Undecided(Doubt),
    /// The effort is spent.
    Spent,
}

/// A line of a file, and the `spec`s to reach it from.
pub struct Reach<'p> {
    engine: &'p Engine,
    loaded: &'p Loaded,
    places: Places,
    target: Target,
    pub specs: Vec<Spec>,
}

impl<'p> Reach<'p> {
    /// The engine must have run the file's definitions before `run` is called.
    pub fn new(engine: &'p Engine, loaded: &'p Loaded, line: usize) -> Result<Self, Box<Diagnostic>> {
        let program = engine.program();
        let places = Places::of(program);
        let target = places.target(program, loaded.file, line)?;
        Ok(Self { engine, loaded, places, target, specs: specs::in_force(&loaded.scope) })
    }

    /// The error to show if there is no `spec`: it is about the last top-level function that starts before the target.
    pub fn missing_spec(&self) -> Diagnostic {
        let program = self.engine.program();
        let span = program[self.target.expr].span;
        let holder = self.loaded.defined.iter().rev().find_map(|(name, global)| match *global {
            Global::Function(id) if program[id].span.start <= span.start => Some((name, id)),
            _ => None,
        });
        match holder {
            Some((name, function)) => specs::missing(program, name, function),
            None => Diagnostic::error(span, "no function has a `spec`").note("add a line such as `spec f (n : Int)`"),
        }
    }

    /// Whether the function of some `spec` mentions the one that holds the target, itself or through others.
    pub fn is_used(&self) -> bool {
        let used = self.specs.iter().flat_map(|spec| bodies(self.engine.program(), &self.loaded.items, spec.target));
        used.filter_map(|body| body.function).any(|function| function == self.target.function)
    }

    /// Tells `report` of each call as it is found, for as long as that returns true.
    pub fn run<'s>(&'s self, options: &Options, report: &mut dyn FnMut(&Spec, &str) -> bool) -> Ending {
        let (program, target) = (self.engine.program(), self.target);
        let definitions = Definitions::of(program);
        let facts = Facts::of(program, &definitions, &self.specs);
        if !facts.may_reach(target.expr) {
            return Ending::Exhausted;
        }
        let replay = Replay::new(self.engine, &self.loaded.scope, &self.specs, target.expr);
        let mut machine = Machine::new(self.engine, &definitions, &facts, &options.costs);
        let mut root = |(index, spec): (usize, &'s Spec)| Root {
            index,
            spec,
            inputs: spec.inputs.iter().map(|_| machine.symbols.fresh()).collect(),
        };
        let mut search = Search {
            roots: self.specs.iter().enumerate().map(&mut root).collect(),
            machine,
            places: &self.places,
            callers: callers(&facts),
            calls: Calls::new(replay, options.replay.clone(), options.count, report),
            induction: Default::default(),
            target,
            plan: Plan { depth: 0, prove: false, fair: false, shuffle: None },
            doubt: None,
        };
        // The plain queries know nothing of costs.
        let specs = if options.costs.is_empty() { &self.specs[..] } else { &[] };
        deepen(
            &mut search,
            &mut LazyCell::new(|| Plain::new(self.engine, &self.places, target, specs, &options.replay)),
            options,
        )
    }
}

/// Runs rounds of growing depth. Depth first search can sink any amount of work into one wrong choice, so each round
/// has an allowance, and each pass over the depths has a larger one and another order of choices. After each
/// pass, the plain queries get as much work as it took.
fn deepen(
    search: &mut Search<'_, '_>,
    plain: &mut LazyCell<Plain, impl FnOnce() -> Plain>,
    options: &Options,
) -> Ending {
    // For finding and for proving, the least depth at which no round has finished.
    let mut unfinished = [Some(1), Some(1)];
    let mut last_doubt = Doubt::Depth;
    for pass in 0.. {
        let allowance = FIRST_ALLOWANCE.saturating_mul(3u64.saturating_pow(pass));
        let (mut depths, mut proving, start) = (unfinished, 2 * allowance, search.machine.symbols.work);
        while let Some((depth, mode)) = (0..2).filter_map(|mode| Some((depths[mode]?, mode))).min() {
            let (prove, before) = (mode == 1, search.machine.symbols.work);
            let left = options.effort.saturating_mul(search.calls.found + 1).saturating_sub(before);
            if left == 0 {
                return Ending::Spent;
            }
            let shuffle = (pass >= 2).then(|| Random::new(u64::from(pass) << 32 | u64::from(depth)));
            search.plan = Plan { depth, prove, fair: prove != (pass % 2 == 1), shuffle };
            search.machine.symbols.work_limit = before + left.min(if prove { proving } else { allowance });
            let next = |depth: u32, step: u32| {
                (depth < options.budget).then(|| depth.saturating_add(step).min(options.budget))
            };
            match (search.round(), search.doubt) {
                (Break(Halt::Enough), _) => return Ending::CountReached,
                (Break(Halt::Again), _) => {}
                (Break(Halt::Spent), _) => depths[mode] = next(depth, depth.saturating_mul(3)).filter(|_| !prove),
                (Continue(()) | Break(Halt::Doubt), None) => return Ending::Exhausted,
                (Continue(()) | Break(Halt::Doubt), Some(doubt)) => {
                    depths[mode] = next(depth, depth.div_ceil(2)).filter(|_| doubt == Doubt::Depth);
                    if unfinished[mode] == Some(depth) || depths[mode].is_none() && doubt != Doubt::Depth {
                        unfinished[mode] = depths[mode];
                    }
                    last_doubt = if prove { last_doubt } else { doubt };
                }
            }
            if prove {
                proving = proving.saturating_sub(search.machine.symbols.work - before);
            }
        }
        let (is_last, Search { machine, calls, roots, .. }) = (unfinished == [None, None], &mut *search);
        let work = match last_doubt {
            // The user's budget asks for nothing beyond it.
            Doubt::Depth if is_last => 0,
            _ if is_last => options.effort / LAST_SHARE,
            _ => machine.symbols.work - start,
        };
        let spent = machine.symbols.work;
        plain.run(work, |root, inputs| {
            calls.replay(&mut machine.symbols, &roots[root], inputs);
            let cost = std::mem::replace(&mut machine.symbols.work, spent) - spent;
            (!calls.has_enough()).then_some(cost)
        });
        if calls.has_enough() {
            return Ending::CountReached;
        } else if is_last {
            break;
        }
    }
    Ending::Undecided(last_doubt)
}

fn callers(facts: &Facts) -> Callers {
    let mut callees: FxHashMap<Option<FunctionId>, Vec<FunctionId>> = FxHashMap::default();
    // A site outside every function is in a precondition or a top-level `let`, and so in no call.
    let is_in_call = |edge: &&Edge| edge.site.is_some() == edge.caller.is_some();
    for (&callee, edges) in &facts.callers {
        edges.iter().filter(is_in_call).for_each(|edge| callees.entry(edge.caller).or_default().push(callee));
    }
    let (mut distances, mut pending) = (FxHashMap::from_iter([(None, 0)]), VecDeque::from([(None, 0)]));
    while let Some((caller, distance)) = pending.pop_front() {
        for &callee in callees.get(&caller).into_iter().flatten() {
            distances.entry(Some(callee)).or_insert_with(|| {
                pending.push_back((Some(callee), distance + 1));
                distance + 1
            });
        }
    }
    let nearest_first = |(&callee, edges): (&FunctionId, &std::collections::BTreeSet<Edge>)| {
        let mut edges: Vec<Edge> = edges.iter().filter(is_in_call).copied().collect();
        edges.sort_by_key(|edge| distances.get(&edge.caller).copied().unwrap_or(usize::MAX));
        (callee, edges.into())
    };
    facts.callers.iter().map(nearest_first).collect()
}
