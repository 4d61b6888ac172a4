//! How much is known about a goal: the one measure by which the search picks a goal, and prices its fork.

use super::Machine;
use crate::core::CtorId;
use crate::engine::Engine;
use crate::engine::code::{Knowledge, Mode, Site, rows_in};
use crate::engine::state::{GoalId, Readiness, Task};
use crate::engine::value::Value;
use crate::work::reading;

impl Machine {
    pub(super) fn knowledge(&self, engine: &Engine, goal: GoalId) -> Knowledge {
        let agenda = &self.state.agenda;
        let Readiness::Fork(open) = agenda[goal].readiness else { return Knowledge::Flat };
        match agenda[goal].task {
            Task::Choose(site, _) => self.knowledge_of_site(engine, engine.site(site), agenda.args(goal), open),
            // `Op::Toss` has no site's frame to look at. Code is held at a site only for a choice among known values.
            Task::Held(frames) => match self.held_site(engine, frames) {
                Some((site, None)) if engine.descents(engine.site(site)).iter().any(|descent| descent.slots == 0) => {
                    Knowledge::Guess
                }
                _ => Knowledge::Informed,
            },
            Task::Continue { .. } => Knowledge::Guess,
            Task::Member if self.result_of(goal).truth().is_some() => Knowledge::Informed,
            Task::Table(_) => self.knowledge_of_call(goal),
            _ => Knowledge::Flat,
        }
    }

    pub(super) fn knowledge_of_site(&self, engine: &Engine, site: &Site, frame: &[Value], open: u64) -> Knowledge {
        engine.knowledge_of_rows(site, open, |slot| {
            frame.get(slot as usize).is_some_and(|value| self.has_known_end(value))
        })
    }

    /// A tabled relation is taken in its turn, as its author has placed it. A function is a guess until its arguments or
    /// its result are known.
    fn knowledge_of_call(&self, goal: GoalId) -> Knowledge {
        let (call, result) = (&self.state.agenda.args(goal)[..1], self.result_of(goal));
        if self.state.first_unknown(call).is_none() {
            Knowledge::Informed
        } else if result.truth().is_some() {
            Knowledge::Flat
        } else if self.has_known_end(&result) {
            Knowledge::Informed
        } else {
            Knowledge::Guess
        }
    }

    /// Whether a goal would go on with nothing to stop it: neither what it recurses on nor its result is known. A
    /// relation has no result, and any argument may be the one that stops it.
    pub(super) fn is_blind(&self, engine: &Engine, goal: GoalId) -> bool {
        let (agenda, is_known) = (&self.state.agenda, |value: &Value| self.has_known_end(value));
        let (site, mode) = match (agenda[goal].task, agenda[goal].readiness) {
            (Task::Continue { frames, known: false }, Readiness::Ready) => {
                let mut slots = self.state.saved.get(frames).into_iter().flat_map(|top| self.state.saved.slots(top));
                return slots.any(|value| !self.state.resolve(value).is_ground());
            }
            (Task::Choose(..), Readiness::Ready) => return true,
            (Task::Table(_), _) => return self.knowledge(engine, goal) == Knowledge::Guess,
            (Task::Choose(site, mode), _) if self.knowledge(engine, goal) == Knowledge::Guess => {
                (engine.site(site), mode)
            }
            _ => return false,
        };
        let frame = agenda.args(goal);
        let result =
            frame.get(site.width()).filter(|result| mode == Mode::Term && self.state.resolve(result).truth().is_none());
        let Some(result) = result else {
            let is_ground = |value| self.state.first_unknown(std::slice::from_ref(value)).is_none();
            return !frame.iter().any(|value| !self.state.resolve(value).is_function() && is_ground(value));
        };
        let slots = engine.descents(site).iter().fold(0, |all, descent| all | descent.slots);
        !is_known(result) && !rows_in(slots).any(|slot| frame.get(slot as usize).is_some_and(is_known))
    }

    /// Whether it is a list of known length, or else holds no unknown.
    pub(super) fn has_known_end(&self, value: &Value) -> bool {
        let value = self.state.resolve(value);
        if value.fields_of(CtorId::CONS).is_none() {
            return value.is_ground() || self.state.first_unknown(std::slice::from_ref(value)).is_none();
        }
        let spine = std::iter::successors(Some(value), |cell| {
            cell.fields_of(CtorId::CONS).filter(|_| !cell.is_ground()).map(|fields| self.state.resolve(&fields[1]))
        });
        reading(spine).all(|cell| cell.var().is_none())
    }
}
