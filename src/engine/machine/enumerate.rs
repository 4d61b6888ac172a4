//! `enumerate`: fills in the typed unknowns of a value, small values first.

use super::{Choice, Fork, Machine, Mark};
use crate::core::{TypeId, Variant};
use crate::engine::Engine;
use crate::engine::meter::STEP_FUEL;
use crate::engine::state::{Filling, GoalId, Kinds, Readiness, Step, Stop, Task};
use crate::engine::value::{Value, Var};
use crate::solver::Relation;

/// For each constructor of a trial filling, the fuel with which to look for values for the other unknowns.
const FUEL_FOR_VALUES: u64 = 256 * STEP_FUEL;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Growth {
    Possible,
    Never,
    /// Only on paths that cannot be followed.
    Unsure,
}

impl Machine {
    /// `enumerate` takes each size in turn, where size is the number of constructors with fields that it puts in.
    pub(super) fn enumerate(&mut self, engine: &Engine, goal: GoalId, filling: Filling) -> Fork {
        if self.is_string_in_part(goal) {
            return self.guess_string(engine, goal, filling);
        } else if let Filling::AtLeast(size) = filling
            && size.is_power_of_two()
            && let growth @ (Growth::Never | Growth::Unsure) = self.growth_by(engine, goal, size)
        {
            // A goal that wakes can still bring in more to fill.
            let agenda = &self.state.agenda;
            let may_wake = |other| !matches!(agenda[other].task, Task::Enumerate(_)) || self.is_string_in_part(other);
            let may_remain = growth == Growth::Unsure || agenda.parked().any(may_wake);
            return Fork::of(may_remain.then_some(Choice::Fill(goal, Filling::Remaining(size), None)), false);
        }
        let (state, value) = (&self.state, self.state.agenda.args(goal));
        let is_typed = |root: Var| state.store.facts(root).ty != TypeId::ANY;
        let Some(unknown) = state.find_unknown(value, is_typed) else {
            let is_filled = !matches!(filling, Filling::Exactly(1..) | Filling::AtLeast(1..) | Filling::Remaining(1..));
            return Fork::of(is_filled.then_some(Choice::Proceed(goal)), false);
        };
        let is_endless = |root: Var| {
            let facts = state.store.facts(root);
            if is_typed(root) { state.types.holds_scalars(facts.ty) } else { !facts.kinds.meets(Kinds::OTHER) }
        };
        let is_only_goal = state.agenda.parked().all(|other| other == goal);
        let shown = || self.shown_unknowns().into_iter().any(|root| state.is_touched(root));
        let in_order = is_only_goal && state.find_unknown(value, is_endless).is_none() && !shown();
        let resize = |filling| Choice::Fill(goal, filling, None);
        let choice = |variant: Variant| {
            let filling = match filling {
                Filling::Exactly(size) => Filling::Exactly(size.checked_sub(u32::from(!variant.fields.is_empty()))?),
                Filling::Remaining(size) => {
                    Filling::Remaining(size.saturating_sub(u32::from(!variant.fields.is_empty())))
                }
                Filling::AtLeast(_) => filling,
            };
            Some(Choice::Fill(
                goal,
                filling,
                Some(Box::new((unknown, Value::atom(variant.ctor), variant.fields.len() as u32))),
            ))
        };
        match filling {
            Filling::AtLeast(size)
                if state.find_unknown(value, |root| is_typed(root) && state.typed_size(root).is_none()).is_none() =>
            {
                Fork::of([resize(Filling::Remaining(size))], false)
            }
            Filling::AtLeast(size) => {
                Fork::of([Filling::Exactly(size), Filling::AtLeast(size + 1)].map(resize), in_order)
            }
            _ => Fork::of(state.variants_left(unknown).into_iter().filter_map(choice), in_order),
        }
    }

    /// Whether the constraints let some filling put in this many constructors with fields. The types alone may allow
    /// any number, and each size would then be tried for ever.
    fn growth_by(&mut self, engine: &Engine, goal: GoalId, size: u32) -> Growth {
        let agenda = &self.state.agenda;
        if agenda.parked_count() == 1 && self.state.solver.is_empty() && agenda.constraints().next().is_none() {
            return Growth::Possible;
        }
        let (value, shown) = (self.result_of(goal), self.shown_unknowns());
        self.attempt(|machine| {
            let (mut untried, mut grown): (Vec<(Mark, Choice, u64)>, u64) = (Vec::new(), 0);
            let mut otherwise = Growth::Never;
            loop {
                if grown >= u64::from(size) {
                    if machine.try_values(engine, grown * FUEL_FOR_VALUES) != Err(Stop::Fail) {
                        return Growth::Possible;
                    }
                } else if let Some(unknown) = machine.next_to_fill(&value, &shown) {
                    for choice in machine.by_constructor(unknown, false).choices {
                        untried.push((machine.mark(), choice, grown));
                    }
                }
                grown = loop {
                    let Some((mark, choice, before)) = untried.pop() else { return otherwise };
                    machine.rollback(mark);
                    let forced = machine.state.forced_heads;
                    match machine.step(engine, &choice) {
                        Ok(()) => {
                            let has_fields = matches!(choice, Choice::Head { arity: Some(1..), .. });
                            break before + u64::from(has_fields) + machine.state.forced_heads - forced;
                        }
                        Err(Stop::Fail | Stop::Fault) => {}
                        Err(Stop::TooLarge) => otherwise = Growth::Unsure,
                        Err(Stop::Halt) => return Growth::Possible,
                    }
                };
            }
        })
    }

    /// For a trial filling. An unknown that a constraint may leave no value comes first.
    fn next_to_fill(&self, value: &Value, shown: &[Var]) -> Option<Var> {
        let state = &self.state;
        let is_typed = |root| state.store.facts(root).ty != TypeId::ANY;
        let constrained = state.agenda.constraints().find_map(|goal| self.unknown_to_split(goal, shown));
        constrained.or_else(|| state.find_unknown(std::slice::from_ref(value), is_typed))
    }

    /// Leaves the integers and strings of an enumerated value to be given values as numbers are.
    pub(super) fn finish_enumeration(&mut self, engine: &Engine, goal: GoalId) -> Step {
        if self.is_string_in_part(goal) {
            return self.proceed_with_string(engine, goal);
        }
        self.take_up(goal, false);
        for root in self.state.unknowns(self.state.agenda.args(goal)) {
            let unknown = Value::unknown(root);
            let number = match self.state.kinds(&unknown) {
                Kinds::INT => unknown.clone(),
                Kinds::TEXT => self.state.store.fresh(),
                _ => continue,
            };
            self.state.touch(&number)?;
            if number.is(&unknown) {
                // The integer may be hidden, and each of its values is still a way.
                self.primitive(engine, Task::Show, [self.state.resolved(&unknown)].into_iter().collect())?;
            } else {
                self.state.relate(Relation::AtMost, &Value::int(0), &number)?;
                let spelling = self.park(Task::Spell, Readiness::Wait, [number, unknown]);
                self.wait(engine, spelling, Task::Spell);
            }
        }
        Ok(())
    }
}
