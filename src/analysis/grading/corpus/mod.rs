//! Inputs bred on the reference: an input is changed at random, and kept if it takes the branches in a new order.
//!
//! The search takes every path up to a cost, so with a dozen constructors it never gets past programs of three nodes.
//! Breeding builds on what gave a value, and so gets to a closure that is called under a `let`.
//!
//! Invariant: a corpus depends only on the reference, so it is bred once and serves every submission on any thread.

mod drawn;
mod grammar;
mod programs;
mod shrink;
mod terms;

use rustc_hash::{FxHashMap, FxHashSet};

pub use self::drawn::Drawn;
pub use self::grammar::Grammar;
pub use self::shrink::shrink;
pub use self::terms::size;
use super::Reference;
use super::coverage::{Tracer, branches};
use super::harness::Harness;
use crate::analysis::bodies::bodies;
use crate::core::{ExprId, Spec};
use crate::engine::{Palette, Term};
use crate::random::Random;

/// Breeding tries one input for this many units of a search's work.
const WORK_PER_TRY: u64 = 5;

/// Breeding, and each use of a corpus, may take this much fuel for each such unit.
pub const FUEL_PER_WORK: u64 = 32;

/// It ends early after this many tries in a row that show nothing new.
const STALE: u64 = 300;

/// An input on which the reference takes more steps is not kept, nor is one with more parts.
const MOST_STEPS: u64 = 1000;
const LARGEST: usize = 40;

/// An order is this many branches in a row. Errors are easy to come by, so they count for less.
const ORDER_FOR_VALUE: usize = 8;
const ORDER_FOR_ERROR: usize = 6;

#[derive(Default)]
pub struct Corpus {
    /// Each meets the precondition. The smallest come first.
    members: Vec<Vec<Term>>,
}

impl Corpus {
    pub fn breed(reference: &Reference, spec: &Spec) -> Self {
        let branches = branches(&reference.program, &bodies(&reference.program, &reference.loaded.items, spec.target));
        let mut engine = reference.own_engine();
        let Some(grammar) = Grammar::of(&engine, spec) else { return Self::default() };
        let harness = Harness::new(&mut engine, spec, &[spec.target], reference.options.max_steps.min(MOST_STEPS));
        let tracer = Tracer::new(&harness, branches.iter().map(|branch| branch.expr).collect());
        let (mut seeds, random) = (Seeds::default(), Random::new(0));
        // Few scalars, so that two names or numbers are often equal.
        let palette = Palette { integers: -2..6, letters: vec!['a', 'b', 'c'], are_names: true };
        let (work, mut stale) = (reference.options.work, 0);
        for _ in 0..work / WORK_PER_TRY {
            stale += 1;
            if stale > STALE || harness.fuel() > work.saturating_mul(FUEL_PER_WORK) {
                break;
            }
            let parents = seeds.parent(&random).zip(seeds.parent(&random)).filter(|_| random.below(8) > 0);
            let inputs = match parents {
                Some((parent, donor)) => grammar.child(parent, donor, &palette, &random),
                None => grammar.draw_inputs([0, 1, 3, 6][random.below(4)], &palette, &random),
            };
            if inputs.iter().map(Term::size).sum::<usize>() <= LARGEST
                && let Some((run, taken)) = tracer.run(&inputs)
                && run.is_expectable()
                && seeds.admit(inputs, &taken, run.result.is_ok())
            {
                stale = 0;
            }
        }
        seeds.members.sort_by_cached_key(|inputs| size(inputs));
        Self { members: seeds.members }
    }

    pub fn inputs(&self) -> impl Iterator<Item = Vec<Term>> {
        self.members.iter().cloned()
    }
}

/// The inputs kept so far.
#[derive(Default)]
struct Seeds {
    members: Vec<Vec<Term>>,
    orders: FxHashSet<(bool, [Option<ExprId>; ORDER_FOR_VALUE])>,
    /// For each branch, the members that take it and give a value.
    takers: Vec<Vec<usize>>,
    positions: FxHashMap<ExprId, usize>,
}

impl Seeds {
    /// Every branch gets an equal share of the children, however rarely it is taken. Small parents get more.
    fn parent(&self, random: &Random) -> Option<&Vec<Term>> {
        match random.pick(&self.takers) {
            Some(takers) if random.below(8) > 0 => (0..2)
                .filter_map(|_| random.pick(takers))
                .map(|&member| &self.members[member])
                .min_by_key(|inputs| size(inputs)),
            _ => random.pick(&self.members),
        }
    }

    /// Keeps an input if it shows a new order, and returns whether it did.
    fn admit(&mut self, inputs: Vec<Term>, taken: &[ExprId], gives_value: bool) -> bool {
        let (known, mut order) = (self.orders.len(), [None; ORDER_FOR_VALUE]);
        for &branch in taken {
            order[..if gives_value { ORDER_FOR_VALUE } else { ORDER_FOR_ERROR }].rotate_right(1);
            order[0] = Some(branch);
            self.orders.insert((gives_value, order));
        }
        if self.orders.len() == known {
            return false;
        }
        for &branch in taken.iter().filter(|_| gives_value) {
            let position = *self.positions.entry(branch).or_insert_with(|| {
                self.takers.push(Vec::new());
                self.takers.len() - 1
            });
            if self.takers[position].last() != Some(&self.members.len()) {
                self.takers[position].push(self.members.len());
            }
        }
        self.members.push(inputs);
        true
    }
}
