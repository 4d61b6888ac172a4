//! What the abstract interpreter tells other searches: who calls what, and what each expression can give.

use std::collections::BTreeSet;

use num_bigint::BigInt;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Flow;
use super::ints::Ints;
use super::roots::{Definitions, Root};
use super::store::Kind;
use super::value::Value;
use crate::core::{CtorId, ExprId, FunctionId, Program, Spec};

const FACTS_EFFORT: usize = 1_000_000;
/// A search waits for this, so it is a few milliseconds' worth.
const RANGE_EFFORT: usize = 10_000;

/// One way in which a function is entered.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Edge {
    /// None for the call that a `spec` describes.
    pub site: Option<ExprId>,
    /// The function whose body holds the site.
    pub caller: Option<FunctionId>,
    /// The function takes `count` of the site's arguments, from `start` on. A partial application gave it the others.
    pub start: usize,
    pub count: usize,
}

/// The outermost part of what one expression can give, in any call.
#[derive(Clone, Debug, Default)]
pub struct Fact {
    pub any: bool,
    pub ints: Ints,
    pub ctors: BTreeSet<CtorId>,
    pub strings: bool,
    pub functions: bool,
    pub raises: bool,
}

impl Fact {
    pub fn is_only_ints(&self) -> bool {
        !self.any && !self.strings && !self.functions && self.ctors.is_empty()
    }

    pub fn returns(&self) -> bool {
        !self.is_only_ints() || !self.ints.is_empty()
    }
}

/// What holds of every call that the `spec`s allow. The default claims nothing.
#[derive(Debug, Default)]
pub struct Facts {
    is_complete: bool,
    pub callers: FxHashMap<FunctionId, BTreeSet<Edge>>,
    pub(super) escaped: FxHashSet<FunctionId>,
    pub(super) calls_unknown_code: bool,
    reached: FxHashSet<ExprId>,
    exprs: FxHashMap<ExprId, Fact>,
}

impl Facts {
    /// Claims nothing if the program is too large to analyse.
    pub fn of(program: &Program, definitions: &Definitions, specs: &[Spec]) -> Self {
        let solved = Flow::solve(Root::Specs(specs), || Flow {
            facts: Some(Self::default()),
            ..Flow::new(program, definitions, FACTS_EFFORT)
        });
        let facts =
            solved.and_then(|(flow, _)| Some(Self { is_complete: true, reached: flow.trace.reached, ..flow.facts? }));
        facts.unwrap_or_default()
    }

    pub fn may_reach(&self, expr: ExprId) -> bool {
        !self.is_complete || self.reached.contains(&expr)
    }

    pub fn may_raise(&self, expr: ExprId) -> bool {
        self.may_reach(expr) && self.fact(expr).is_none_or(|fact| fact.raises)
    }

    /// None if nothing is known.
    pub fn fact(&self, expr: ExprId) -> Option<&Fact> {
        self.exprs.get(&expr)
    }

    /// Whether `callers` lists every way into the function. It does not if an unknown can hold the function.
    pub fn knows_all_callers(&self, function: FunctionId) -> bool {
        self.is_complete && !(self.calls_unknown_code && self.escaped.contains(&function))
    }
}

impl Flow<'_> {
    pub(super) fn record(&mut self, expr: ExprId, value: &Value, raises: &Value) {
        self.spend(1 + value.cells.len() / 8);
        let Some(facts) = &mut self.facts else { return };
        let fact = facts.exprs.entry(expr).or_default();
        fact.any |= value.any;
        fact.ints = fact.ints.join(&value.all_ints());
        fact.raises |= !raises.is_empty();
        for &cell in &value.cells {
            match self.store.kind(cell) {
                Kind::Data(ctor) => fact.ctors.extend([*ctor]),
                Kind::Closure(..) => fact.functions = true,
                Kind::Str(_) => fact.strings = true,
            }
        }
    }
}

/// The least and the greatest integer that `function` can return, whatever it is given and whatever it captures.
/// None if a small, fixed effort finds no bound.
pub fn result_range(program: &Program, function: FunctionId) -> Option<(Option<BigInt>, Option<BigInt>)> {
    let definitions = Definitions::default();
    let make = || Flow::new(program, &definitions, RANGE_EFFORT);
    let (flow, root) = Flow::solve(Root::Function(function), make)?;
    let ints = flow.context(root).result.value.all_ints();
    let (least, greatest) = ints.bounds();
    least.or(greatest).map(|_| (least.cloned(), greatest.cloned()))
}
