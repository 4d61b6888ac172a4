//! `nodes`: the size of a value, which is a lower bound for as long as the value holds unknowns.

use num_bigint::BigInt;
use rustc_hash::FxHashMap;

use super::{Choice, Fork, Machine};
use crate::core::{Order, TypeId};
use crate::engine::state::{GoalId, Kinds, Readiness, Role, Step, Task};
use crate::engine::value::Value;
use crate::work::Work;

/// A longer count keeps the sizes of known cells, since shared ones could make it take exponential time.
const SHORT_COUNT: u64 = 512;

/// A value that holds an unknown is not counted past this many cells.
const MOST_OPEN_CELLS: u64 = 1 << 24;

impl Machine {
    pub(super) fn nodes(&mut self, value: &Value) -> Step<Value> {
        let mut open = Vec::new();
        let count = Value::big(self.count_nodes(value, &mut open)?);
        if open.is_empty() {
            return Ok(count);
        }
        let result = self.state.store.fresh();
        self.state.touch(&result)?;
        self.await_growth(open, count, &result).map(|()| result)
    }

    pub(super) fn review_nodes(&mut self, goal: GoalId) -> Step {
        let [unknowns, count, result] = std::array::from_fn(|at| self.state.agenda.args(goal)[at].clone());
        let (mut open, mut count) = (Vec::new(), count.to_bigint().unwrap_or_default());
        for unknown in unknowns.items() {
            count += self.count_nodes(unknown, &mut open)? - 1;
        }
        self.take_up(goal, false);
        match open[..] {
            [] => self.state.unify(&result, &Value::big(count)),
            _ => self.await_growth(open, Value::big(count), &result),
        }
    }

    fn await_growth(&mut self, open: Vec<Value>, count: Value, result: &Value) -> Step {
        if self.state.order_is_settled(Order::AtMost, &count, result) != Some(true) {
            self.state.post_order(Order::AtMost, &count, result)?;
        }
        let goal = self.park(Task::Nodes, Readiness::Wait, [Value::list(open.iter().cloned()), count, result.clone()]);
        open.iter().for_each(|unknown| self.state.watch_value(unknown, goal));
        Ok(())
    }

    /// Once nothing else is left to do, an unknown in a key counts as one.
    pub(super) fn last_count(&self) -> Option<Fork> {
        let agenda = &self.state.agenda;
        let is_of_key = |&goal: &GoalId| agenda[goal].task == Task::Nodes && agenda.role(goal) == Role::Key;
        agenda.parked().find(is_of_key).map(|goal| Fork::of([Choice::Proceed(goal)], false))
    }

    pub(super) fn stop_growing(&mut self, goal: GoalId) -> Step {
        self.take_up(goal, false);
        self.state.unify(&self.result_of(goal), &self.state.agenda.args(goal)[1].clone())
    }

    /// Adds to `open` each unknown that may yet have parts, as often as it occurs.
    fn count_nodes(&mut self, value: &Value, open: &mut Vec<Value>) -> Step<BigInt> {
        let (state, mut sizes) = (&self.state, FxHashMap::<u64, BigInt>::default());
        // A known cell is met a second time after its parts, with the count that there was before it.
        let (mut pending, mut count, mut cells) = (vec![(value, None::<BigInt>)], BigInt::ZERO, 0);
        while let Some((part, before)) = pending.pop() {
            let part = state.resolve(part);
            cells += 1;
            Work::Copying(2).charge();
            state.check_limits()?;
            if open.len() as u64 > MOST_OPEN_CELLS {
                return self.state.too_large("a value is too large for `nodes`");
            } else if let Some(before) = before {
                sizes.insert(part.identity(), &count - before);
            } else if let Some(size) = sizes.get(&part.identity()) {
                count += size;
            } else {
                let facts = part.var().map(|root| state.store.facts(root));
                let may_grow = facts.is_some_and(|facts| facts.kinds.meets(Kinds::OTHER) && facts.ty != TypeId::BOOL);
                open.extend(may_grow.then(|| part.clone()));
                let parts = if part.is_function() { &[] } else { part.parts() };
                let branches = parts.iter().filter(|part| part.is_cell()).count() > 1;
                pending
                    .extend((cells > SHORT_COUNT && branches && part.is_ground()).then(|| (part, Some(count.clone()))));
                pending.extend(parts.iter().rev().map(|part| (part, None)));
                count += 1;
            }
        }
        Ok(count)
    }
}
