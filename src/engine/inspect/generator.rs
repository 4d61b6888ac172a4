//! Fills in the unknowns of a state so that its constraints hold.
//!
//! Invariant: no code runs, and the state is left as it was. Goals that wait are ignored, so an input may stray from
//! the path; ordinary evaluation has the last word on it. Only `Impossible` is a proof.

use std::collections::VecDeque;

use smallvec::SmallVec;

use super::Cursor;
use super::style::{Chooser, Room, Style};
use crate::core::{Ctors, TypeId, Variant};
use crate::engine::state::{GoalId, Kinds, State, Step, Stop, Task};
use crate::engine::value::{Value, Var};
use crate::engine::{Handle, Term};
use crate::solver::{Int, Verdict};

/// How hard the solver tries. Linear constraints need a small part of this.
const EFFORT: u64 = 30_000;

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
        style: Style<'_>,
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
        style: Style<'_>,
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

struct Filler<'a> {
    chooser: Chooser<'a>,
    /// The unknowns that are next, each with its room.
    pending: VecDeque<(Value, Room)>,
}

impl<'a> Filler<'a> {
    fn new(style: Style<'a>) -> Self {
        Self { chooser: Chooser::new(style), pending: VecDeque::new() }
    }

    fn fill(&mut self, state: &mut State, inputs: &[Value]) -> Option<Vec<Value>> {
        // A constraint can bring in unknowns of its own, so it looks again until there are none.
        loop {
            let mut unknowns = state.unknowns(inputs);
            let count = unknowns.len();
            unknowns.retain(|&root| !(self.chooser.leaves_integers() && state.is_touched(root)));
            if unknowns.is_empty() {
                let solution = if count > 0 { solution(state)? } else { Vec::new() };
                let solved =
                    |root| state.int_var(root).map_or(Value::NIL, |int| Value::from(&solution[int.0 as usize].1));
                return Some(inputs.iter().map(|input| state.export(input, solved)).collect());
            }
            self.pending.extend(unknowns.into_iter().map(|root| (Value::unknown(root), self.chooser.room())));
            while let Some((unknown, room)) = self.pending.pop_front() {
                let Some(root) = state.resolve(&unknown).var() else { continue };
                match state.store.facts(root).ty {
                    TypeId::ANY => self.give_scalar(state, root, room),
                    _ => self.give_constructor(state, root, room),
                }?;
            }
        }
    }

    fn give_constructor(&mut self, state: &mut State, root: Var, mut room: Room) -> Option<()> {
        let (facts, all) = (state.store.facts(root), state.types.variants(state.store.facts(root).ty));
        let mut variants: SmallVec<[&Variant; 16]> = all.iter().filter(|each| state.is_left(facts, each)).collect();
        self.chooser.put_in_order(&mut variants, &mut room, &state.types);
        let give =
            |each: &&Variant| attempt(state, |state| state.give_head(root, &Value::atom(each.ctor), each.fields.len()));
        let variant = variants.into_iter().find(give)?;
        let value = state.resolved(&Value::unknown(root));
        let fields = value.parts().iter().cloned().zip(room.shared_in(variant));
        match self.chooser.goes_depth_first() {
            true => fields.rev().for_each(|field| self.pending.push_front(field)),
            false => self.pending.extend(fields),
        }
        Some(())
    }

    fn give_scalar(&mut self, state: &mut State, root: Var, room: Room) -> Option<()> {
        let unknown = Value::unknown(root);
        if self.chooser.leaves_integers() && state.store.facts(root).kinds.meets(Kinds::INT) {
            return attempt(state, |state| state.touch(&unknown)).then_some(());
        }
        let mut possible = self.chooser.scalars(state, root, room).into_iter();
        let given =
            possible.find(|value| state.admits(root, value) && attempt(state, |state| state.unify(&unknown, value)));
        given.map(|value| self.chooser.used.push(value))
    }
}
