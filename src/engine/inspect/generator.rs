//! Fills in the unknowns of a state so that its constraints hold.
//!
//! Invariant: no code runs, and the state is left as it was. Goals that wait are ignored, so an input may stray from
//! the path; ordinary evaluation has the last word on it. Only `Impossible` is a proof.

use super::Cursor;
use crate::core::{CtorId, Ctors, TypeId, Variant};
use crate::engine::state::{GoalId, Kinds, State, Step, Stop, Task};
use crate::engine::value::{Value, Var};
use crate::engine::{Handle, Term};
use crate::solver::{Int, Verdict};

/// How hard the solver tries. Linear constraints need a small part of this.
const EFFORT: u64 = 30_000;

/// No two of these are equal or opposite, and none is 0 or 1, so `+`, `-` and `*` all give different results.
const TELLING: [i64; 20] = [5, -3, 7, 2, 11, -8, 4, 13, -6, 9, 17, -12, 21, -15, 26, -19, 33, -24, 41, -37];

const WORDS: [&str; 12] = ["ab", "cat", "z", "Hello", "level", "a b", "42", "aab", "b", "tree", "A", "é!"];

/// A telling value is compared with this many of those before it.
const KEPT_DISTINCT: usize = 256;

/// Which of a path's inputs to pick.
#[derive(Clone, Copy, Debug)]
pub enum Style {
    /// The smallest data, with the integers 1, 2, 3 and so on where they fit.
    Smallest,
    /// The smallest data, with distinct letters for strings, and the solver's integers, which are near zero.
    Solved,
    /// Distinct values that tell operations apart, and this many constructors more than the path asks for.
    Telling { growth: u32 },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NoWitness {
    Impossible,
    NotFound,
}

impl Cursor {
    /// Terms for `values` that meet the path's constraints, and make the two of `apart` differ.
    pub fn generate(
        &mut self,
        values: &[Handle],
        apart: Option<&(Handle, Handle)>,
        style: Style,
    ) -> Result<Vec<Term>, NoWitness> {
        let engine = self.engine().clone();
        self.state_mut().generate(&engine.program().ctors, values, apart, style)
    }
}

impl State {
    pub(super) fn generate(
        &mut self,
        ctors: &Ctors,
        values: &[Handle],
        apart: Option<&(Handle, Handle)>,
        style: Style,
    ) -> Result<Vec<Term>, NoWitness> {
        let (mark, values) = (self.mark(), Value::of_handles(values));
        let found = assume(self, apart).and_then(|()| {
            let start = self.mark();
            let filled = Filler::new(style).fill(self, &values).or_else(|| {
                // A value that looks fine can be a dead end for a product, so the solver picks the integers.
                self.rollback(start);
                fix_integers(self).and_then(|()| Filler::new(style).fill(self, &values))
            });
            filled
                .and_then(|filled| filled.iter().map(|value| value.to_term(ctors)).collect())
                .ok_or(NoWitness::NotFound)
        });
        self.rollback(mark);
        found
    }

    /// Makes constraints of the tests whose result has been chosen. A step that fails can end before their turn.
    pub(super) fn enforce_chosen_tests(&mut self) -> Step {
        for goal in self.agenda.parked().collect::<Vec<GoalId>>() {
            let (task, args) = (self.agenda[goal].task, self.agenda.args(goal).to_vec());
            let Some(truth) = args.last().and_then(|result| self.resolve(result).truth()) else { continue };
            match task {
                Task::Equal(equal) if equal == truth => self.unify(&args[0], &args[1])?,
                Task::Equal(_) => self.differ(&args[0], &args[1])?,
                Task::Order(order) if self.is_integer(&args[0]) && self.is_integer(&args[1]) => {
                    self.post_order(order.when(truth), &args[0], &args[1])?
                }
                Task::Kind(kinds) => self.restrict(&args[0], kinds.when(truth))?,
                _ => {}
            }
        }
        Ok(())
    }
}

fn assume(state: &mut State, apart: Option<&(Handle, Handle)>) -> Result<(), NoWitness> {
    let why = |stop| if stop == Stop::Fail { NoWitness::Impossible } else { NoWitness::NotFound };
    state.enforce_chosen_tests().map_err(why)?;
    apart.map_or(Ok(()), |(a, b)| state.differ(&a.0, &b.0)).and_then(|()| settle(state)).map_err(why)?;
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

/// For each of the solver's variables, its unknown and a value.
fn solution(state: &mut State) -> Option<Vec<(u32, Int)>> {
    let solution = state.solver.solution(EFFORT);
    state.charge_solver().ok().and(solution.ok())
}

fn fix_integers(state: &mut State) -> Option<()> {
    for (tag, n) in solution(state)? {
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
    /// The integers and strings given so far.
    used: Vec<Value>,
}

impl Filler {
    fn new(style: Style) -> Self {
        let growth = if let Style::Telling { growth } = style { growth } else { 0 };
        Self { style, growth, used: Vec::new() }
    }

    fn fill(&mut self, state: &mut State, inputs: &[Value]) -> Option<Vec<Value>> {
        // Level by level, so that the growth is shared among the inputs.
        loop {
            let mut unknowns = state.unknowns(inputs);
            let count = unknowns.len();
            unknowns.retain(|&root| !(matches!(self.style, Style::Solved) && state.is_touched(root)));
            if unknowns.is_empty() {
                let solution = if count > 0 { solution(state)? } else { Vec::new() };
                let solved =
                    |root| state.int_var(root).map_or(Value::NIL, |int| Value::from(&solution[int.0 as usize].1));
                return Some(inputs.iter().map(|input| state.export(input, solved)).collect());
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
        if variants.len() > 1 {
            variants.sort_by_cached_key(|variant| (state.types.height(variant), variant.fields.len()));
            if self.growth > 0 {
                self.growth -= 1;
                variants.swap(0, 1);
            }
        }
        let give =
            |each: &Variant| attempt(state, |state| state.give_head(root, &Value::atom(each.ctor), each.fields.len()));
        variants.iter().any(give)
    }

    fn give_scalar(&mut self, state: &mut State, root: Var) -> bool {
        let (unknown, kinds) = (Value::unknown(root), state.store.facts(root).kinds);
        let mut candidates = Vec::new();
        if kinds.meets(Kinds::INT) && matches!(self.style, Style::Solved) {
            return attempt(state, |state| state.touch(&unknown));
        } else if kinds.meets(Kinds::INT) {
            self.integers(state, root, &mut candidates);
        }
        if kinds.meets(Kinds::TEXT) {
            self.strings(&mut candidates);
        }
        if kinds.meets(Kinds::OTHER) {
            candidates.extend([CtorId::UNIT, CtorId::NIL, CtorId::TRUE, CtorId::FALSE].map(Value::atom));
        }
        if let Style::Telling { .. } = self.style {
            candidates
                .sort_by_cached_key(|value| self.used.iter().take(KEPT_DISTINCT).any(|used| used.same_atom(value)));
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
            Style::Smallest | Style::Solved => {
                candidates.extend([Value::int(self.used.len() as i64 + 1)].into_iter().chain(near_zero(8)))
            }
            Style::Telling { .. } => {
                let next = 23 + self.used.len() as i64;
                candidates.extend(TELLING.into_iter().chain([next, -next]).map(Value::int));
            }
        }
        let (low, high) = state.bounds(&Value::unknown(root));
        for (bound, sign) in [(low, 1), (high, -1)] {
            let inward = |bound: Int| offsets.iter().map(move |n| Value::big(bound.to_bigint() + sign * n));
            candidates.extend(bound.into_iter().flat_map(inward));
        }
        if matches!(self.style, Style::Telling { .. }) {
            candidates.extend(near_zero(1));
        }
    }

    fn strings(&self, candidates: &mut Vec<Value>) {
        match self.style {
            Style::Smallest => candidates.extend(["", "a", "b", "c"].map(Value::text)),
            Style::Solved => {
                candidates.extend(('a'..='z').skip(self.used.len()).map(|letter| Value::text(&letter.to_string())))
            }
            Style::Telling { .. } => {}
        }
        candidates.extend(WORDS.map(Value::text));
    }
}
