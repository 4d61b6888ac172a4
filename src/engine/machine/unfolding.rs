//! Tabled calls that run in place, and what a path keeps of them.
//!
//! A pure test that must be `false` of some unknowns is unfolded once on a path, and taken for `false` where it comes up
//! again. That is the complement of its least set, and takes one visit to each call of a cycle.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::row_choice::Places;
use super::{Choice, Fork, Machine};
use crate::core::CtorId;
use crate::engine::Engine;
use crate::engine::answer::{Answer, Detail, Rows};
use crate::engine::state::{GoalId, Readiness, State, Step, TableRequest, Task};
use crate::engine::value::{Digests, Value, ValueSet, Var};
use crate::syntax::deep;

/// A search unfolds this many denials that may not lead back to an earlier one.
const MOST_NOVEL: u32 = 64;

#[derive(Default)]
pub(in crate::engine) struct Unfolding {
    /// The denials that this path has unfolded, and with `Instances::Noted` all its calls. A rollback truncates it.
    pub(super) calls: Vec<Entry>,
    /// The position that a denial last had there, by its hash.
    positions: FxHashMap<u64, usize>,
    /// Whether the path is one of a table of what a test is `false` of.
    pub(super) is_in_denial: bool,
    pub instances: Instances,
}

pub(super) struct Entry {
    pub call: Value,
    /// Up to this one, the youngest unknown in a denial, how many denials have been novel, and whether
    /// the path has taken `Choice::Insist`.
    youngest: Var,
    novel: u32,
    has_insisted: bool,
}

/// An instance is a call and its result, as they are when a path has come to an answer.
#[derive(Default)]
pub(in crate::engine) enum Instances {
    #[default]
    Ignored,
    Noted(ValueSet, Vec<Answer>),
    /// They stand for the tables: a list of the known ones, and the others.
    Given(Value, Rc<Rows>),
}

impl Instances {
    pub fn into_given(self) -> Self {
        let Self::Noted(_, noted) = self else { return self };
        let (known, open): (Vec<_>, Vec<_>) = noted.into_iter().partition(Answer::is_ground);
        let rows = Rows::new(1);
        open.into_iter().for_each(|instance| rows.push_open(instance));
        Self::Given(Value::list(known.into_iter().flat_map(|instance| instance.values)), Rc::new(rows))
    }
}

/// Some values as a shallow tree, since an index does not look deep.
fn tree(values: &[Value]) -> Value {
    match values {
        [] => Value::NIL,
        [only] => as_data(only),
        _ => Value::pair(CtorId::CONS, tree(&values[..values.len() / 2]), tree(&values[values.len() / 2..])),
    }
}

/// With data in the place of each function, which unification would refuse.
fn as_data(value: &Value) -> Value {
    match value.function() {
        _ if !value.holds_function() => value.clone(),
        Some(function) => Value::pair(CtorId::CONS, Value::int(function.0.into()), deep(|| tree(value.parts()))),
        None => value.with_fields(|index| deep(|| as_data(&value.parts()[index]))),
    }
}

/// A call as a closure that also holds its result, and whether that is the outcome of a `try`.
fn with_result(request: TableRequest, applied: &Value, result: &Value) -> Value {
    let rest = [result.clone(), Value::bool(request == TableRequest::Caught)];
    let parts = Vec::from_iter(applied.parts().iter().cloned().chain(rest));
    Value::closure(applied.function().expect("a call has a function"), parts.len(), |index| parts[index].clone())
}

fn instance(state: &State, call: &Value) -> Value {
    as_data(&state.export(call, Value::unknown))
}

impl Machine {
    pub(super) fn unfold(&mut self, engine: &Engine, goal: GoalId) -> Step {
        let (request, applied, result) = self.parts_of_call(goal);
        if self.is_open_denial(goal) && matches!(self.unfolding.instances, Instances::Ignored) {
            let (call, Entry { youngest, novel, has_insisted, .. }) = (self.denied_call(goal), self.unfolding.so_far());
            let own = self.state.unknowns(std::slice::from_ref(&call)).into_iter().fold(youngest, Var::max);
            let is_novel = own > youngest || !self.is_pure_denial(engine, goal);
            let Unfolding { calls, positions, .. } = &mut self.unfolding;
            positions.insert(Digests::default().hash(&call), calls.len());
            calls.push(Entry { call, youngest: own, novel: novel + u32::from(is_novel), has_insisted });
        }
        self.take_up(goal, false);
        self.run_body(engine, &applied, &result, request)
    }

    fn denied_call(&self, goal: GoalId) -> Value {
        self.state.export(&self.state.agenda.args(goal)[0], Value::unknown)
    }

    fn is_pure_denial(&self, engine: &Engine, goal: GoalId) -> bool {
        self.is_open_denial(goal)
            && engine.is_test(self.function_of(goal))
            && engine.are_pure([&self.denied_call(goal)].into_iter())
    }

    /// The way on for an open denial that is to run in place.
    fn in_place(&self, engine: &Engine, goal: GoalId) -> Choice {
        let (call, Unfolding { calls, positions, .. }) = (self.denied_call(goal), &self.unfolding);
        let earlier = positions.get(&Digests::default().hash(&call)).and_then(|&at| calls.get(at));
        if earlier.is_some_and(|earlier| earlier.call.is_same_value(&call)) && self.is_pure_denial(engine, goal) {
            Choice::Proceed(goal)
        } else {
            Choice::Unfold(goal)
        }
    }

    /// For the path of a table: the way on for a denial that only passes on the table's own unknowns, if it is one.
    pub fn denial_within_table(&self, engine: &Engine, goal: GoalId) -> Option<Choice> {
        let is_foreign = |root| !self.outputs.iter().any(|own| self.state.resolve(own).var() == Some(root));
        (self.unfolding.is_in_denial
            && self.is_pure_denial(engine, goal)
            && self.state.find_unknown(&self.state.agenda.args(goal)[..1], is_foreign).is_none())
        .then(|| self.in_place(engine, goal))
    }

    /// For a path that can only wait: the way on for a denial that its table has left undecided, if it is one.
    pub fn denial_beyond_table(&self, engine: &Engine, goal: GoalId) -> Option<Choice> {
        (self.is_open_denial(goal) && self.unfolding.so_far().novel < MOST_NOVEL).then(|| self.in_place(engine, goal))
    }

    fn is_undecided_call(&self, goal: GoalId) -> bool {
        let (agenda, args) = (&self.state.agenda, self.state.agenda.args(goal));
        matches!(agenda[goal].task, Task::Table(_))
            && agenda[goal].readiness == Readiness::Wait
            && self.state.first_unknown(&args[..1]).is_some()
    }

    /// For a path that can only wait: the way on for the calls on unknowns that their tables have left undecided, once.
    pub fn way_to_insist(&self) -> Option<Choice> {
        let first = self.state.agenda.parked().find(|&goal| self.is_undecided_call(goal));
        first.filter(|_| !self.has_insisted()).map(Choice::Insist)
    }

    pub fn has_insisted(&self) -> bool {
        self.unfolding.so_far().has_insisted
    }

    pub(super) fn insist(&mut self) {
        self.unfolding.calls.push(Entry { has_insisted: true, ..self.unfolding.so_far() });
        for goal in Vec::from_iter(self.state.agenda.parked().filter(|&goal| self.is_undecided_call(goal))) {
            self.review_table(goal, Readiness::Fork(0));
        }
    }

    /// Hears of a call that the path makes.
    #[inline]
    pub(super) fn note_call(&mut self, request: TableRequest, applied: &Value, result: &Value) {
        if let Instances::Noted(..) = self.unfolding.instances {
            self.unfolding.calls.push(Entry { call: with_result(request, applied, result), ..self.unfolding.so_far() });
        }
    }

    /// For a path that has come to an answer.
    pub fn note_instances(&mut self, engine: &Engine) -> Step {
        let (state, Unfolding { calls, instances: Instances::Noted(seen, noted), .. }) =
            (&mut self.state, &mut self.unfolding)
        else {
            return Ok(());
        };
        for Entry { call, .. } in calls {
            let instance = Answer::export(state, engine.program(), &[instance(state, call)], Detail::Outline)?;
            noted.extend(seen.insert(&instance.identity(&engine.program().ctors)).then_some(instance));
        }
        Ok(())
    }

    /// The ways on for a call that is not to ask its table.
    pub fn without_table(&self, engine: &Engine, goal: GoalId) -> Fork {
        let Instances::Given(known, open) = &self.unfolding.instances else {
            return Fork::of([Choice::Unfold(goal)], false).at_cost(true);
        };
        let (request, applied, result) = self.parts_of_call(goal);
        let item = instance(&self.state, &with_result(request, &applied, &result));
        let known = engine.facts.borrow_mut().like(&self.state, known, &item);
        let groups = known.into_iter().chain([(open.clone(), 0..open.len())]).filter(|(_, range)| !range.is_empty());
        let among =
            |(rows, range)| self.row_choice(engine, goal, rows, Some(Places::from_iter([item.clone()]))).among(range);
        Fork::of(groups.map(among), false)
    }
}

impl Unfolding {
    /// What the path has come to, with no call.
    fn so_far(&self) -> Entry {
        let first = Entry { call: Value::NIL, youngest: Var(0), novel: 0, has_insisted: false };
        self.calls.last().map_or(first, |last| Entry { call: Value::NIL, ..*last })
    }
}
