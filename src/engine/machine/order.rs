//! Orderings that must hold, and that the solver cannot see to alone.

use smallvec::smallvec;

use super::{Choice, Fork, Machine};
use crate::core::Order;
use crate::engine::Engine;
use crate::engine::state::{GoalId, Kinds, OpenOrder, Readiness, Step, Task};
use crate::engine::value::{Value, Var};

impl Machine {
    pub(super) fn require_order(&mut self, engine: &Engine, order: Order, [a, b]: [Value; 2]) -> Step {
        let open = self.state.require_order(&engine.program().ctors, order, &a, &b)?;
        let Some(OpenOrder { order: of_pair, pair, rests }) = open else { return Ok(()) };
        let ([a, b], kinds) = (pair.each_ref().map(|part| self.state.resolved(part)), self.state.kinds(&pair[0]));
        if kinds != Kinds::INT {
            let readiness = if kinds.meets(Kinds::INT) { Readiness::Last } else { Readiness::Wait };
            let goal = self.park(Task::Ordered(of_pair), readiness, [a.clone(), b.clone(), Value::TRUE]);
            pair.iter().for_each(|part| self.state.watch_value(part, goal));
        }
        if let Some([left, right]) = rests {
            let differs =
                self.primitive(engine, Task::Order(order.allowing_equal(false)), smallvec![a.clone(), b.clone()])?;
            let goal = self.park(Task::Tie(order), Readiness::Wait, [a, b, left, right, differs]);
            self.state.agenda.wake(goal);
        }
        Ok(())
    }

    pub(super) fn review_ordered(&mut self, engine: &Engine, goal: GoalId, order: Order) -> Step {
        let pair = [0, 1].map(|index| self.state.agenda.args(goal)[index].clone());
        self.take_up(goal, false);
        self.require_order(engine, order, pair)
    }

    pub(super) fn review_tie(&mut self, engine: &Engine, goal: GoalId, order: Order) -> Step {
        let [a, b, left, right, differs] =
            std::array::from_fn(|at| self.state.resolved(&self.state.agenda.args(goal)[at]));
        let Some(differs) = differs.truth() else {
            self.state.watch_value(&differs, goal);
            return Ok(());
        };
        self.take_up(goal, false);
        if differs {
            return Ok(());
        }
        self.state.unify(&a, &b)?;
        self.require_order(engine, order, [left, right])
    }

    /// Gives integer values to two ordered unknowns of no known kind, once nothing else can tell their kind. The path on
    /// which they are anything else stays open, so that the search does not close with a false proof.
    pub(super) fn settle_ordering(&mut self) -> Option<Fork> {
        let agenda = &self.state.agenda;
        let (orderings, waiting): (Vec<_>, Vec<_>) =
            agenda.parked().partition(|&goal| agenda[goal].readiness == Readiness::Last);
        orderings.first()?;
        let mentions = |goal: GoalId, roots: &[Var]| {
            self.state.find_unknown(agenda.args(goal), |root| roots.contains(&root)).is_some()
        };
        let pending = self.state.unknowns(&waiting.iter().map(|&goal| self.result_of(goal)).collect::<Vec<_>>());
        let free = orderings.iter().copied().find(|&goal| !mentions(goal, &pending));
        // For unknowns that nothing shows or waits on, integers will do if any values will.
        let shown = self.shown_unknowns();
        let others_matter = !waiting.is_empty() || orderings.iter().any(|&goal| mentions(goal, &shown));
        let blocking: Vec<Var> = waiting.into_iter().flat_map(|goal| self.unknowns_to_unblock(goal)).collect();
        self.give_value(&blocking).or_else(|| {
            let others = others_matter.then_some(Choice::Truth(free?, false));
            Some(Fork::of([Choice::Truth(free?, true)].into_iter().chain(others), false))
        })
    }
}
