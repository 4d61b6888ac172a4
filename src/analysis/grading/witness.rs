//! Gives a path a concrete input.
//!
//! Invariant: no code runs, and the state is left as it was. Goals that wait are ignored, so an input may stray from
//! the path; ordinary evaluation has the last word on it. Only `Impossible` is a proof.

use rustc_hash::FxHashMap;

use crate::analysis::random::Random;
use crate::core::CtorId;
use crate::engine::state::{Kinds, State, Step, Stop, Task};
use crate::engine::types::{TypeId, Types, Variant};
use crate::engine::{Value, Var};
use crate::solver::Verdict;

/// How hard the solver tries. Linear constraints need a small part of this.
const EFFORT: u64 = 30_000;

/// No two of these are equal or opposite, and none is 0 or 1, so `+`, `-` and `*` all give different results.
const TELLING: [i64; 20] = [5, -3, 7, 2, 11, -8, 4, 13, -6, 9, 17, -12, 21, -15, 26, -19, 33, -24, 41, -37];

const WORDS: [&str; 12] = ["ab", "cat", "z", "Hello", "level", "a b", "42", "aab", "b", "tree", "A", "é!"];

/// A telling value is compared with this many of those before it.
const KEPT_DISTINCT: usize = 256;

/// A type's smallest value is looked for down to this depth.
const DEEPEST: u32 = 64;

/// Types whose parameters grow double in number at each level. Past this many looks, a type is taken to be deep.
const MOST_LOOKS: usize = 8192;
const LOOKS_PER_FUEL: usize = 64;

/// Which of a path's inputs to pick.
#[derive(Clone, Copy, Debug)]
pub enum Style {
    /// The smallest data, with the integers 1, 2, 3 and so on where they fit.
    Smallest,
    /// Distinct values that tell operations apart, and this many constructors more than the path asks for.
    Telling { growth: u32 },
    /// Values drawn from a seed, with about this many constructors more.
    Random { seed: u64, growth: u32 },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NoWitness {
    Impossible,
    NotFound,
}

/// Values for `inputs` that meet the constraints of `state`, and make the two of `apart` differ.
pub fn witness(
    state: &mut State,
    inputs: &[Value],
    apart: Option<(&Value, &Value)>,
    style: Style,
) -> Result<Vec<Value>, NoWitness> {
    let mark = state.mark();
    let found = assume(state, apart).and_then(|()| {
        let start = state.mark();
        Filler::new(style)
            .fill(state, inputs)
            .or_else(|| {
                // A value that looks fine can be a dead end for a product, so the solver picks the integers.
                state.rollback(start);
                fix_integers(state).and_then(|()| Filler::new(style).fill(state, inputs))
            })
            .ok_or(NoWitness::NotFound)
    });
    state.rollback(mark);
    found
}

fn assume(state: &mut State, apart: Option<(&Value, &Value)>) -> Result<(), NoWitness> {
    let why = |stop| if stop == Stop::Fail { NoWitness::Impossible } else { NoWitness::NotFound };
    state.enforce_chosen_tests().map_err(why)?;
    apart.map_or(Ok(()), |(a, b)| state.differ(a, b)).and_then(|()| settle(state)).map_err(why)?;
    let verdict = if state.solver.is_empty() { Verdict::Satisfiable } else { state.solver.witness(EFFORT) };
    state.charge_solver().map_err(why)?;
    if verdict == Verdict::Unsatisfiable { Err(NoWitness::Impossible) } else { Ok(()) }
}

/// Checks the constraints that have woken, and leaves all other goals asleep.
fn settle(state: &mut State) -> Step {
    while let Some(goal) = state.agenda.next_woken() {
        if state.agenda.is_live(goal) && matches!(state.agenda[goal].task, Task::Differ | Task::KeepOut) {
            state.recheck(goal)?;
        }
    }
    state.check_integers()
}

/// Makes a change if the constraints allow it, and returns whether they did.
fn attempt(state: &mut State, change: impl FnOnce(&mut State) -> Step) -> bool {
    let mark = state.mark();
    let is_allowed = state.spend(1).and_then(|()| change(state)).and_then(|()| settle(state)).is_ok();
    if !is_allowed {
        state.rollback(mark);
    }
    is_allowed
}

fn fix_integers(state: &mut State) -> Option<()> {
    let solution = state.solver.solution(EFFORT);
    state.charge_solver().ok()?;
    for (tag, n) in solution.ok()? {
        let unknown = Value::unknown(Var(tag));
        if state.kinds(&unknown) == Kinds::INT {
            state.unify(&unknown, &Value::from(&n)).ok()?;
        }
    }
    settle(state).ok()
}

struct Filler {
    style: Style,
    growth: u32,
    random: Random,
    /// The integers and strings given so far.
    used: Vec<Value>,
    fits: FxHashMap<(TypeId, u32), bool>,
}

impl Filler {
    fn new(style: Style) -> Self {
        let (seed, growth) = match style {
            Style::Smallest => (0, 0),
            Style::Telling { growth } => (0, growth),
            Style::Random { seed, growth } => (seed, growth),
        };
        Self { style, growth, random: Random::new(seed), used: Vec::new(), fits: FxHashMap::default() }
    }

    fn fill(&mut self, state: &mut State, inputs: &[Value]) -> Option<Vec<Value>> {
        // Level by level, so that the growth is shared among the inputs.
        loop {
            let unknowns = state.unknowns(inputs);
            if unknowns.is_empty() {
                return Some(inputs.iter().map(|input| state.export(input, Value::unknown)).collect());
            }
            for unknown in unknowns {
                let Some(root) = state.resolve(&Value::unknown(unknown)).var() else { continue };
                let is_typed = state.store.facts(root).ty != TypeId::ANY;
                if !if is_typed { self.give_constructor(state, root) } else { self.give_scalar(state, root) } {
                    return None;
                }
            }
        }
    }

    fn give_constructor(&mut self, state: &mut State, root: Var) -> bool {
        let mut variants = state.variants_left(root);
        let looks = self.fits.len();
        if variants.len() > 1 {
            variants.sort_by_cached_key(|variant| (self.height(&state.types, variant), variant.fields.len()));
        }
        if state.spend(((self.fits.len() - looks) / LOOKS_PER_FUEL) as u64).is_err() {
            return false;
        }
        if variants.len() > 1 {
            let grows = self.growth > 0;
            let goes_on = self.random.below(self.growth as usize + 2) > 0;
            let first = match self.style {
                Style::Random { .. } if grows && goes_on => 1 + self.random.below(variants.len() - 1),
                Style::Random { .. } => {
                    let least = self.height(&state.types, &variants[0]);
                    let smallest = variants.iter().filter(|&each| self.height(&state.types, each) == least).count();
                    self.random.below(smallest)
                }
                _ => usize::from(grows),
            };
            self.growth = self.growth.saturating_sub(u32::from(first > 0));
            variants[..=first].rotate_right(1);
        }
        let give =
            |each: &Variant| attempt(state, |state| state.give_head(root, &Value::atom(each.ctor), each.fields.len()));
        variants.iter().any(give)
    }

    /// The depth of the shallowest value that starts with this constructor.
    fn height(&mut self, types: &Types, variant: &Variant) -> u32 {
        (0..DEEPEST)
            .find(|&depth| variant.fields.iter().all(|&field| self.fits(types, field, depth)))
            .unwrap_or(DEEPEST)
    }

    fn fits(&mut self, types: &Types, ty: TypeId, depth: u32) -> bool {
        if matches!(ty, TypeId::ANY | TypeId::INT | TypeId::TEXT) || depth == 0 {
            return matches!(ty, TypeId::ANY | TypeId::INT | TypeId::TEXT);
        } else if let Some(&known) = self.fits.get(&(ty, depth)) {
            return known;
        } else if self.fits.len() >= MOST_LOOKS {
            return false;
        }
        let fits =
            types.variants(ty).iter().any(|each| each.fields.iter().all(|&field| self.fits(types, field, depth - 1)));
        self.fits.insert((ty, depth), fits);
        fits
    }

    fn give_scalar(&mut self, state: &mut State, root: Var) -> bool {
        let (unknown, kinds) = (Value::unknown(root), state.store.facts(root).kinds);
        let mut candidates = Vec::new();
        if kinds.meets(Kinds::INT) {
            self.integers(state, root, &mut candidates);
        }
        if kinds.meets(Kinds::TEXT) {
            self.strings(&mut candidates);
        }
        if kinds.meets(Kinds::OTHER) {
            candidates.extend([CtorId::UNIT, CtorId::NIL, CtorId::TRUE, CtorId::FALSE].map(Value::atom));
        }
        match self.style {
            Style::Smallest => {}
            Style::Telling { .. } => candidates
                .sort_by_cached_key(|value| self.used.iter().take(KEPT_DISTINCT).any(|used| used.same_atom(value))),
            Style::Random { .. } => {
                let first = self.random.below(candidates.len());
                candidates.rotate_left(first);
            }
        }
        // A path can keep any number of values apart, so there is always one that has not been given yet.
        let count = self.used.len() as i64;
        candidates.extend([Value::int(50 + count), Value::int(-50 - count), Value::text(&format!("s{count}"))]);
        let mut possible = candidates.into_iter();
        let given =
            possible.find(|value| state.admits(root, value) && attempt(state, |state| state.unify(&unknown, value)));
        given.map(|value| self.used.push(value)).is_some()
    }

    fn integers(&self, state: &State, root: Var, candidates: &mut Vec<Value>) {
        let near_zero = |most: i64| (0..=2 * most).map(|n| Value::int(if n % 2 == 1 { n / 2 + 1 } else { -n / 2 }));
        let offsets: &[i64] = match self.style {
            Style::Smallest => &[0, 1, 2, 3],
            _ => &[3, 5, 2, 1, 0],
        };
        match self.style {
            Style::Smallest => {
                candidates.extend([Value::int(self.used.len() as i64 + 1)].into_iter().chain(near_zero(8)))
            }
            Style::Telling { .. } => {
                let next = 23 + self.used.len() as i64;
                candidates.extend(TELLING.into_iter().chain([next, -next]).map(Value::int));
            }
            Style::Random { seed, .. } => candidates.extend(near_zero(if seed % 2 == 0 { 3 } else { 12 })),
        }
        let (low, high) = state.int_var(root).map_or((None, None), |int| state.solver.bounds(int));
        for (bound, sign) in [(low, 1), (high, -1)] {
            let inward =
                |bound: crate::solver::Int| offsets.iter().map(move |n| Value::big(bound.to_bigint() + sign * n));
            candidates.extend(bound.into_iter().flat_map(inward));
        }
        if matches!(self.style, Style::Telling { .. }) {
            candidates.extend(near_zero(1));
        }
    }

    fn strings(&mut self, candidates: &mut Vec<Value>) {
        match self.style {
            Style::Smallest => candidates.extend(["", "a", "b", "c"].map(Value::text)),
            Style::Telling { .. } => {}
            Style::Random { .. } => {
                const LETTERS: [char; 8] = ['a', 'b', 'a', 'e', 'Z', ' ', '7', 'c'];
                for length in 0..8 {
                    let text: String = (0..length).map(|_| LETTERS[self.random.below(LETTERS.len())]).collect();
                    candidates.push(Value::text(&text));
                }
            }
        }
        candidates.extend(WORDS.map(Value::text));
    }
}
