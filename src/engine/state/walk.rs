//! Walks over values. None uses the native stack, and none takes exponential time on values that share parts.

use std::hash::Hash;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::State;
use crate::engine::meter::add;
use crate::engine::value::{Value, Var};
use crate::work::Work;

pub enum Visit {
    Enter,
    Skip,
    Stop,
}

/// Tells a long walk which cells it has been through, and charges for them however the walk ends.
pub(super) struct Visited<K> {
    cells: usize,
    seen: Option<FxHashSet<K>>,
}

/// Most walks are shorter than this, and keep no record.
const SHORT_WALK: usize = 512;

impl<K: Hash + Eq> Visited<K> {
    #[inline(always)]
    pub fn new() -> Self {
        Self { cells: 0, seen: None }
    }

    #[inline(always)]
    pub fn again(&mut self, cell: &Value, key: K) -> bool {
        self.cells += 1;
        self.cells > SHORT_WALK && self.record(cell, key)
    }

    fn record(&mut self, cell: &Value, key: K) -> bool {
        // Only a cell with two ways down can multiply the work, so a long list of atoms is never recorded.
        let branches = cell.parts().iter().filter(|part| !part.is_plain_atom()).count() > 1;
        branches && !self.seen.get_or_insert_default().insert(key)
    }
}

impl<K> Drop for Visited<K> {
    #[inline(always)]
    fn drop(&mut self) {
        Work::Reading(self.cells).charge();
        self.seen.iter().for_each(|seen| Work::Recording(seen.len()).charge());
    }
}

impl State {
    /// Shows `visit` the resolved parts of `roots`, left to right. Returns the one at which it stopped.
    #[inline(always)]
    pub fn walk<'a>(&'a self, roots: &'a [Value], visit: impl FnMut(&'a Value) -> Visit) -> Option<&'a Value> {
        self.walk_by(&mut Visited::new(), roots, visit)
    }

    #[inline(always)]
    fn walk_by<'a>(
        &'a self,
        visited: &mut Visited<u64>,
        roots: &'a [Value],
        mut visit: impl FnMut(&'a Value) -> Visit,
    ) -> Option<&'a Value> {
        let mut pending: SmallVec<[&[Value]; 16]> = SmallVec::new();
        let mut parts = roots;
        loop {
            let Some((part, rest)) = parts.split_first() else {
                let Some(outer) = pending.pop() else { break None };
                parts = outer;
                continue;
            };
            parts = rest;
            let value = self.resolve(part);
            match visit(value) {
                Visit::Stop => break Some(value),
                Visit::Enter if value.is_cell() && !visited.again(value, value.identity()) => {
                    if !rest.is_empty() {
                        pending.push(rest);
                    }
                    parts = value.parts();
                }
                Visit::Enter | Visit::Skip => {}
            }
        }
    }

    /// The first unbound unknown in `roots` that passes `test`, looking through closures too.
    #[inline(always)]
    pub fn find_unknown(&self, roots: &[Value], mut test: impl FnMut(Var) -> bool) -> Option<Var> {
        let visit = |value: &Value| match value.var() {
            Some(var) if test(var) => Visit::Stop,
            None if !value.is_ground() => Visit::Enter,
            _ => Visit::Skip,
        };
        let mut visited = Visited::new();
        let found = self.walk_by(&mut visited, roots, visit);
        // Cells that hold an unknown were made by this search, so even an inner `grab` may go by this work.
        add(&self.meter.fuel, Work::Reading(std::mem::take(&mut visited.cells)).fuel());
        found.and_then(Value::var)
    }

    pub fn first_unknown(&self, roots: &[Value]) -> Option<Var> {
        self.find_unknown(roots, |_| true)
    }

    /// The unbound unknowns in `roots`, in order of appearance.
    pub fn unknowns(&self, roots: &[Value]) -> Vec<Var> {
        // Most searches have few unknowns, and a bit for each of those is far quicker than a hash.
        let (mut seen_early, mut seen_later, mut found) = ([0_u64; 32], FxHashSet::default(), Vec::with_capacity(32));
        self.find_unknown(roots, |var| {
            let bit = 1 << (var.0 % 64);
            let is_new = match seen_early.get_mut(var.0 as usize / 64) {
                Some(word) => std::mem::replace(word, *word | bit) & bit == 0,
                None => seen_later.insert(var),
            };
            if is_new {
                found.push(var);
            }
            false
        });
        found
    }

    /// A copy of `value` that does not depend on this state, with `replace` applied to each unbound unknown.
    pub fn export(&self, value: &Value, mut replace: impl FnMut(Var) -> Value) -> Value {
        let keep = |value: &Value| value.is_ground();
        rebuild(value, |part| self.resolved(part), keep, |leaf| leaf.var().map_or_else(|| leaf.clone(), &mut replace))
    }

    /// An exported value, with its unknowns numbered on from `first`.
    pub fn import(value: &Value, first: u32) -> Value {
        Self::filled(value, |var| Value::unknown(Var(first + var.0)))
    }

    /// An exported value, with `fill` applied to each unknown.
    pub fn filled(value: &Value, mut fill: impl FnMut(Var) -> Value) -> Value {
        rebuild(value, Value::clone, Value::is_ground, |leaf| leaf.var().map_or_else(|| leaf.clone(), &mut fill))
    }

    /// An exported value, with a wildcard for each unknown.
    pub fn with_wildcards(value: &Value) -> Value {
        rebuild(value, Value::clone, Value::is_ground, |_| Value::WILDCARD)
    }

    /// `value` with a fresh unknown for each wildcard.
    pub(super) fn without_wildcards(&mut self, value: &Value) -> Value {
        rebuild(value, Value::clone, |part| !part.holds_wildcard(), |_| self.store.fresh())
    }
}

/// Copies what `open` makes of `root`, but for the parts to `keep`. `leaf` replaces the others that are no cells.
fn rebuild(
    root: &Value,
    open: impl Fn(&Value) -> Value,
    keep: impl Fn(&Value) -> bool,
    mut leaf: impl FnMut(&Value) -> Value,
) -> Value {
    let mut copies: FxHashMap<u64, Value> = FxHashMap::default();
    let mut next = open(root);
    if keep(&next) {
        return next;
    }
    let mut unfinished: Vec<(Value, usize)> = Vec::with_capacity(32);
    let mut built: Vec<Value> = Vec::with_capacity(32);
    let mut cells = 0;
    loop {
        if keep(&next) {
            built.push(next);
        } else if !next.is_cell() {
            built.push(leaf(&next));
        } else if let Some(copy) = (cells > SHORT_WALK).then(|| copies.get(&next.identity())).flatten() {
            built.push(copy.clone());
        } else {
            unfinished.push((next, built.len()));
        }
        next = loop {
            let Some((cell, start)) = unfinished.last() else {
                Work::Copying(cells).charge();
                Work::Recording(copies.len()).charge();
                return built.swap_remove(0);
            };
            if let Some(part) = cell.parts().get(built.len() - start) {
                break open(part);
            }
            let copy = cell.with_fields(|index| built[start + index].take());
            built.truncate(*start);
            cells += 1;
            if cells > SHORT_WALK {
                copies.insert(cell.identity(), copy.clone());
            }
            built.push(copy);
            unfinished.pop();
        };
    }
}
