//! `member` and `lookup` on known lists, which a long one answers from an index.

use super::handover::MOST_ROWS;
use super::{Choice, Fork, Machine, Move};
use crate::core::CtorId;
use crate::engine::Engine;
use crate::engine::code::Mode;
use crate::engine::facts::{self, Candidates};
use crate::engine::state::{COMPARABLE, Cause, Comparison, GoalId, Kinds, Readiness, Step, Task};
use crate::engine::value::Value;
use crate::work::{Work, unscheduled};

/// An item that must be no member gets a disequality for each candidate if they are this few. Else it waits to be known.
const FEW_TO_DENY: usize = 64;

impl Machine {
    /// None if the function's own code is to do it.
    pub(super) fn member(&mut self, engine: &Engine, [item, list]: [Value; 2], mode: Mode) -> Step<Option<Value>> {
        if !list.is_ground() || list.holds_function() || item.holds_function() {
            return Ok(None);
        } else if item.is_ground() {
            return Ok(self.has_item(engine, &item, &list).map(Value::bool));
        }
        let is_long = engine.facts.borrow().is_long(&list);
        let Some(Some(candidates)) = is_long.then(|| engine.facts.borrow_mut().like(&self.state, &list, &item)) else {
            return Ok(None);
        };
        let result = mode.truth().map_or_else(|| self.state.store.fresh_bool(), Value::bool);
        let goal = self.park(Task::Member, Readiness::Fork(0), [item, list, result.clone()]);
        self.narrow_member(engine, goal, candidates, false)?;
        Ok(Some(result))
    }

    /// `nth` at an unknown position of a very long list, as a `member` of its numbered items. Its own code would make a chain of
    /// `n - 1` that each answer has to go through. None if that code is to do it.
    pub(super) fn item_at_unknown(&mut self, engine: &Engine, position: &Value, list: &Value) -> Step<Option<Value>> {
        let is_known =
            || list.is_ground() && !list.holds_function() && engine.facts.borrow_mut().is_longer_than(list, MOST_ROWS);
        let pair = engine.facts.borrow_mut().pair(&engine.program().ctors);
        let Some(pair) = pair.filter(|_| is_known() && !self.is_under_try() && list.is_list()) else { return Ok(None) };
        self.state.demand(position, Kinds::INT, "integers")?;
        let (numbered, item) = (engine.facts.borrow_mut().numbered(list, pair), self.state.store.fresh());
        let found = self.member(engine, [Value::pair(pair, position.clone(), item.clone()), numbered], Mode::TRUE)?;
        Ok(found.map(|_| self.state.resolved(&item)))
    }

    /// None if it is no list, and lacks the item.
    fn has_item(&self, engine: &Engine, item: &Value, list: &Value) -> Option<bool> {
        let is_item = |other: &Value| other.is_same_value(item);
        let scan = |tail: &Value| {
            tail.fields_of(CtorId::CONS)
                .map_or(Some(tail.is(&Value::NIL).then_some(false)), |cell| is_item(&cell[0]).then_some(Some(true)))
        };
        let mut facts = engine.facts.borrow_mut();
        if !facts.is_indexed(list)
            && let Some(found) = list.tails().take(facts::LONG).find_map(scan)
        {
            return found;
        }
        match facts.deserves_index(list).then(|| facts.like(&self.state, list, item)).flatten() {
            Some((rows, range)) => Some(rows.cells()[range.start as usize..range.end as usize].iter().any(is_item)),
            None => unscheduled(|| list.tails().find_map(scan))?,
        }
    }

    /// The pairs of a long list that `lookup` may find, as a list. None if the whole list is to be gone through.
    pub(super) fn pairs_for(&self, engine: &Engine, key: &Value, list: &Value) -> Option<Value> {
        let mut facts = engine.facts.borrow_mut();
        let pair = facts.pair(&engine.program().ctors)?;
        (key.var().is_none() && !key.holds_function() && facts.is_long(list)).then_some(())?;
        let indexed = (!key.is_ground() || facts.deserves_index(list))
            .then(|| facts.keyed(&self.state, list, key, pair))
            .flatten();
        if !key.is_ground() {
            let (rows, range) = indexed?;
            Work::Copying(range.len()).charge();
            let pairs = &rows.cells()[range.start as usize..range.end as usize];
            return (pairs.len() < list.items().take(2 * pairs.len() + 1).count() / 2)
                .then(|| Value::list(pairs.iter().cloned()));
        }
        // What is no pair, or the end of what is no list, is left for the function's code to raise its error.
        let decides = |item: &&Value| item.fields_of(pair).is_none_or(|fields| fields[0].is_same_value(key));
        let found = match indexed {
            Some((rows, range)) => rows.cells()[range.start as usize..range.end as usize].iter().find(decides).cloned(),
            None => unscheduled(|| {
                list.items().find(decides).cloned().map(Some).or_else(|| list.is_list().then_some(None))
            })?,
        };
        Some(Value::list(found.into_iter()))
    }

    fn candidates(&self, engine: &Engine, goal: GoalId) -> Candidates {
        let args = self.state.agenda.args(goal);
        engine.facts.borrow_mut().like(&self.state, &args[1], &args[0]).expect("it was a list when the goal parked")
    }

    pub(super) fn review_member(&mut self, engine: &Engine, goal: GoalId) -> Step {
        self.narrow_member(engine, goal, self.candidates(engine, goal), true)
    }

    /// Settles the goal if its candidates allow that. Unless it `is_woken`, the code that parked it is still running.
    fn narrow_member(&mut self, engine: &Engine, goal: GoalId, (rows, range): Candidates, is_woken: bool) -> Step {
        let (item, result) = (self.state.resolved(&self.state.agenda.args(goal)[0]), self.result_of(goal));
        let (cells, unknowns) = (rows.cells(), self.unknowns_to_watch(std::slice::from_ref(&item)));
        let candidates = &cells[range.start as usize..range.end as usize];
        let finish = |machine: &mut Self| {
            if is_woken { machine.take_up(goal, false) } else { machine.state.agenda.remove(goal) }
        };
        if item.holds_function() {
            return self.state.fault(COMPARABLE, &item);
        } else if unknowns.is_empty() || candidates.is_empty() {
            finish(self);
            let is_found =
                candidates.iter().any(|other| matches!(self.state.compare(&item, other, 1), Comparison::Equal));
            return if result.truth() == Some(!is_found) {
                self.state.fail(|| Cause::NoResult)
            } else {
                self.state.unify(&result, &Value::bool(is_found))
            };
        }
        let readiness = match (result.truth(), candidates) {
            (Some(true), [only]) => {
                finish(self);
                return self.state.unify(&item, only);
            }
            (Some(false), _) if candidates.len() <= FEW_TO_DENY => {
                finish(self);
                return self.deny(engine, goal);
            }
            (Some(true), _) => Readiness::Fork(u64::MAX >> 64_usize.saturating_sub(candidates.len())),
            (Some(false), _) => Readiness::Last,
            (None, _) => Readiness::Fork(0),
        };
        self.state.agenda.set_readiness(goal, readiness);
        unknowns.into_iter().chain(result.var()).for_each(|root| self.state.watch(root, goal));
        Ok(())
    }

    pub(super) fn move_for_member(&self, engine: &Engine, goal: GoalId, truth: bool) -> Move {
        if !truth {
            return Move::Fork(Fork::of([Choice::Proceed(goal)], false));
        }
        let (rows, range) = self.candidates(engine, goal);
        Move::Rows(self.row_choice(engine, goal, rows, None), range)
    }

    pub(super) fn deny_each_item(&mut self, engine: &Engine, goal: GoalId) -> Step {
        self.take_up(goal, false);
        self.deny(engine, goal)
    }

    fn deny(&mut self, engine: &Engine, goal: GoalId) -> Step {
        let ((rows, range), item) = (self.candidates(engine, goal), self.state.agenda.args(goal)[0].clone());
        rows.cells()[range.start as usize..range.end as usize].iter().try_for_each(|other| {
            self.state.spend(1)?;
            self.state.differ(&item, other)
        })
    }

    /// Requires that `item` is none of a known list's.
    pub(super) fn keep_from(&mut self, engine: &Engine, item: &Value, list: &Value) -> Step {
        match self.member(engine, [item.clone(), list.clone()], Mode::FALSE)? {
            Some(found) => self.state.unify(&found, &Value::FALSE),
            None => list.items().try_for_each(|other| self.state.differ(item, other)),
        }
    }
}
