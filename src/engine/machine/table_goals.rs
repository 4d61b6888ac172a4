//! A tabled call that has parked: what it asks its table, and how it goes on if it takes none of the results so far.

use super::row_choice::Places;
use smallvec::SmallVec;

use super::{Call, Machine, Reading};
use crate::core::{CtorId, ExprKind, FunctionId, TypeId};
use crate::engine::answer::{Answer, Detail};
use crate::engine::state::{GoalId, Kinds, Readiness, Role, Step, TableRequest, Task};
use crate::engine::value::{Value, Var, View};
use crate::engine::{Engine, Undecided};

/// The table that a call has had results from, how many, and what their cells were made equal to.
pub(in crate::engine) struct Pin {
    pub table: u32,
    pub taken: u32,
    pub places: Value,
}

pub(in crate::engine) struct Rest {
    /// None if it does not matter which results it has had.
    pub pin: Option<Pin>,
    /// Why the table may lack results, if it has all that it can get. The call then waits to be known better.
    pub doubt: Option<Undecided>,
}

impl Machine {
    pub(super) fn parts_of_call(&self, goal: GoalId) -> (TableRequest, Value, Value) {
        let Task::Table(request) = self.state.agenda[goal].task else { unreachable!("it is a tabled call") };
        (request, self.state.agenda.args(goal)[0].clone(), self.result_of(goal))
    }

    pub fn function_of(&self, goal: GoalId) -> FunctionId {
        let View::Function(function, _) = self.state.agenda.args(goal)[0].view() else { unreachable!("it is a call") };
        function
    }

    pub fn pin_of(&self, goal: GoalId) -> Option<Pin> {
        let mut parts = self.state.agenda.args(goal)[1].items();
        let mut number = || parts.next()?.small().map(|number| number as u32);
        Some(Pin { table: number()?, taken: number()?, places: parts.next()?.clone() })
    }

    /// Whether the goal holds only if its table is full and empty.
    pub fn is_denial(&self, goal: GoalId) -> bool {
        self.state.agenda[goal].task == Task::Table(TableRequest::Least) && self.result_of(goal).is(&Value::FALSE)
    }

    /// For a table's path: whether the goal asks for a `false` that can make the table's call `true`.
    pub fn is_negation(&self, goal: GoalId) -> bool {
        matches!(self.state.agenda[goal].task, Task::Table(TableRequest::Given(_)))
            && self.result_of(goal).is(&Value::FALSE)
            && !self.unfolding.is_in_denial
            && self.state.agenda.role(goal) != Role::Guard
    }

    /// Whether the goal is a call on unknowns that must be `false`, and has had no result from its table.
    pub fn is_open_denial(&self, goal: GoalId) -> bool {
        matches!(self.state.agenda[goal].task, Task::Table(TableRequest::Given(_)))
            && self.result_of(goal).is(&Value::FALSE)
            && self.pin_of(goal).is_none()
            && self.state.first_unknown(&self.state.agenda.args(goal)[..1]).is_some()
    }

    pub(super) fn park_call(&mut self, request: TableRequest, applied: Value, result: Value) -> GoalId {
        let goal = self.park(Task::Table(request), Readiness::Fork(0), [applied, Value::NIL, Value::NIL, result]);
        self.review_table(goal, Readiness::Fork(0));
        goal
    }

    /// A table is told only a part of what ties a call's result to its integers, so the function's range must bound those here.
    pub(super) fn bound_call(&mut self, engine: &Engine, goal: GoalId) -> Step {
        let (request, applied, result) = self.parts_of_call(goal);
        let is_open = |value: &Value| self.state.resolve(value).var().is_some() && self.state.is_integer(value);
        if matches!(request, TableRequest::Given(_)) && is_open(&result) && applied.parts().iter().any(is_open) {
            self.hold_within(&result, engine.range_of(self.function_of(goal)))?;
        }
        Ok(())
    }

    /// Sets what a call watches, and gives it this readiness unless it is to wait for its unknowns.
    pub(super) fn review_table(&mut self, goal: GoalId, mut readiness: Readiness) {
        let (request, applied, result) = self.parts_of_call(goal);
        let mut watched = self.unknowns_to_watch(&[if result.is(&Value::FALSE) || readiness == Readiness::Wait {
            applied
        } else {
            Value::NIL
        }]);
        if result.is(&Value::FALSE) && !watched.is_empty() && readiness != Readiness::Wait {
            // The ways to be false of what is unknown are mostly negations that wait, so other goals go first.
            readiness = if matches!(request, TableRequest::Least | TableRequest::Instance) {
                Readiness::Wait
            } else if self.table_caller.reading == Reading::Unfolded {
                readiness
            } else {
                Readiness::Last
            };
        }
        watched.extend(self.unknowns_to_watch(&[if readiness == Readiness::Wait || result.var().is_some() {
            result
        } else {
            Value::NIL
        }]));
        self.state.agenda.set_readiness(goal, readiness);
        watched.into_iter().for_each(|root| self.state.watch(root, goal));
    }

    /// Whether the call's result is unknown, and of use only as a Boolean. It then has a table for each.
    pub(super) fn wants_a_boolean(&self, engine: &Engine, goal: GoalId) -> bool {
        let (state, (request, _, result)) = (&self.state, self.parts_of_call(goal));
        let Some(root) = result.var().filter(|_| request != TableRequest::Caught) else { return false };
        let is_its_condition = |other: GoalId| {
            let Task::Choose(site, _) = state.agenda[other].task else { return false };
            let site = engine.site(site);
            let is_if = site.takes_first() && matches!(engine.program()[site.key.expr()].kind, ExprKind::If { .. });
            is_if && state.agenda.is_live(other) && state.resolve(&state.agenda.args(other)[0]).is(&result)
        };
        let results = engine.results(self.function_of(goal));
        matches!(request, TableRequest::Least | TableRequest::Instance)
            || (results.booleans && results.are_only_booleans())
            || state.store.facts(root).ty == TypeId::BOOL
            || state.store.watchers(state.store.watchers_of(root)).any(is_its_condition)
    }

    /// What the goal asks, and what the cells of each result are to be made equal to.
    pub fn call_of(&mut self, engine: &Engine, goal: GoalId, reading: Reading) -> Step<(Call, Places)> {
        let (request, applied, result) = self.parts_of_call(goal);
        let state = &mut self.state;
        state.origin = state.agenda[goal].origin;
        let mut places = Places::new();
        if reading == Reading::General && request != TableRequest::Least && !result.is(&Value::FALSE) {
            // Outside the tables no call leads to another like it, so data that has been chosen since can stay.
            let mut arguments = Places::from_iter(applied.parts().iter().cloned());
            for argument in arguments.iter_mut().filter(|it| !it.is_ground() && !self.table_caller.is_in_table()) {
                let alone = std::slice::from_ref(argument);
                if state.kinds(state.resolve(argument)) != Kinds::INT && state.first_unknown(alone).is_none() {
                    *argument = Answer::export(state, engine.program(), alone, Detail::Outline)?.values.remove(0);
                }
            }
            let mut general = |value: &Value| {
                places.extend((!value.is_ground()).then(|| value.clone()));
                if value.is_ground() { value.clone() } else { Value::unknown(Var(places.len() as u32 - 1)) }
            };
            let applied = applied.with_fields(|index| general(&arguments[index]));
            let call = Call::new(
                engine,
                applied,
                general(if result.truth().is_some() { &result } else { &state.agenda.args(goal)[3] }),
                request,
                reading,
            );
            return Ok((Call { unknowns: places.len() as u32, ..call }, places));
        }
        let outputs: SmallVec<[Value; 8]> = applied.parts().iter().cloned().chain([result]).collect();
        let (mut outline, roots) = Answer::export_with_roots(state, engine.program(), &outputs, Detail::Outline)?;
        let mut values = std::mem::take(&mut outline.values);
        let applied = applied.with_fields(|index| values[index].take());
        let call = Call::new(engine, applied, values.pop().expect("the result is last"), request, reading);
        places.extend(roots.into_iter().map(Value::unknown));
        let constraints = (!outline.constraints.is_empty())
            .then(|| Box::new((outline.constraints_identity(&engine.program().ctors), outline)));
        Ok((Call { unknowns: places.len() as u32, constraints, ..call }, places))
    }

    pub(super) fn leave_rest(&mut self, goal: GoalId, Rest { pin, doubt }: &Rest) {
        let ((request, applied, result), turns) = (self.parts_of_call(goal), self.state.agenda[goal].turns);
        self.take_up(goal, false);
        let (readiness, doubt) =
            doubt.as_ref().map_or((Readiness::Fork(0), Value::NIL), |why| (Readiness::Wait, why.to_value()));
        let pin = pin.as_ref().map_or(Value::NIL, |Pin { table, taken, places }| {
            Value::list([Value::int((*table).into()), Value::int((*taken).into()), places.clone()].into_iter())
        });
        let goal = self.park(Task::Table(request), readiness, [applied, pin, doubt, result]);
        self.has_been_stuck |= readiness == Readiness::Wait;
        self.state.agenda.put_off(goal, turns + 1);
        self.review_table(goal, readiness);
    }

    /// See `Choice::Unpin`.
    pub(super) fn unpin(&mut self, engine: &Engine, goal: GoalId, [rows, patterns]: &[Value; 2]) -> Step {
        let places = self.pin_of(goal).expect("it has had results").places;
        self.leave_rest(goal, &Rest { pin: None, doubt: None });
        self.keep_from(engine, &places, rows)?;
        patterns.items().try_for_each(|pattern| self.state.differ(&places, pattern))
    }

    /// See `Choice::Unfounded`.
    pub(super) fn take_least(&mut self, goal: GoalId) -> Step {
        let (request, applied, mut result) = self.parts_of_call(goal);
        self.take_up(goal, false);
        if request == TableRequest::Caught {
            let outcome = std::mem::replace(&mut result, self.state.store.fresh());
            self.state.unify(&outcome, &Value::pair(CtorId::CONS, result.clone(), Value::NIL))?;
        }
        self.state.require_type(&result, TypeId::BOOL)?;
        let is_known = self.state.first_unknown(std::slice::from_ref(&applied)).is_none();
        self.park_call(if is_known { TableRequest::Least } else { TableRequest::Instance }, applied, result);
        Ok(())
    }

    /// For a `Task::HasResult`.
    pub(super) fn is_sure_of_a_result(&self, engine: &Engine, goal: GoalId) -> bool {
        let (Task::HasResult(site), args) = (self.state.agenda[goal].task, self.state.agenda.args(goal)) else {
            return false;
        };
        let site = engine.site(site);
        site.is_total_on_integers.get() && args[..site.width()].iter().all(|capture| self.state.is_integer(capture))
    }

    /// Whether the goal is to take `Choice::Unfounded` too, should its table depend on it.
    pub fn may_be_unfounded(&self, engine: &Engine, goal: GoalId) -> bool {
        let (result, results) = (self.result_of(goal), engine.results(self.function_of(goal)));
        result.is(&Value::FALSE) || (result.var().is_some() && results.booleans && !results.others)
    }

    /// Whether a goal that can never be decided was to give something that is still unknown, and is no Boolean.
    pub(super) fn lacks_a_value_for_good(&self) -> bool {
        let (state, agenda) = (&self.state, &self.state.agenda);
        let is_stuck = |&goal: &GoalId| match agenda[goal].task {
            Task::Table(_) => {
                agenda[goal].readiness == Readiness::Wait && state.first_unknown(&agenda.args(goal)[..1]).is_none()
            }
            task => task == Task::Stuck,
        };
        let is_open = |goal| {
            state.find_unknown(&[self.result_of(goal)], |root| state.store.facts(root).ty != TypeId::BOOL).is_some()
        };
        agenda.parked().filter(is_stuck).any(is_open)
    }
}
