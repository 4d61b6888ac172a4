//! `enumerate`: fills in the typed unknowns of a value, small values first.

use super::{Choice, Fork, Machine};
use crate::engine::Engine;
use crate::engine::state::{Filling, GoalId, Kinds, Stance, Step, Task};
use crate::engine::types::{TypeId, Variant};
use crate::engine::value::{Value, Var};
use crate::solver::Relation;

impl Machine {
    /// `enumerate` takes each size in turn, where size is the number of constructors with fields that it puts in.
    pub(super) fn enumerate(&self, goal: GoalId, filling: Filling) -> Fork {
        let (state, value) = (&self.state, self.state.agenda.args(goal));
        let is_typed = |root: Var| state.store.facts(root).ty != TypeId::ANY;
        let Some(unknown) = state.find_unknown(value, is_typed) else {
            let is_filled = !matches!(filling, Filling::Exactly(1..) | Filling::AtLeast(1..));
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
                _ => filling,
            };
            Some(Choice::Fill(
                goal,
                filling,
                Some(Box::new((unknown, Value::atom(variant.ctor), variant.fields.len() as u32))),
            ))
        };
        match filling {
            Filling::AtLeast(_)
                if state.find_unknown(value, |root| is_typed(root) && state.typed_size(root).is_none()).is_none() =>
            {
                Fork::of([resize(Filling::AnyNumber)], false)
            }
            Filling::AtLeast(size) => {
                Fork::of([Filling::Exactly(size), Filling::AtLeast(size + 1)].map(resize), in_order)
            }
            _ => Fork::of(state.variants_left(unknown).into_iter().filter_map(choice), in_order),
        }
    }

    /// Leaves the integers and strings of an enumerated value to be given values as numbers are.
    pub(super) fn finish_enumeration(&mut self, engine: &Engine, goal: GoalId) -> Step {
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
                let spelling = self.park(Task::Spell, Stance::Wait, [number, unknown]);
                self.wait(engine, spelling, Task::Spell);
            }
        }
        Ok(())
    }
}
