//! Domains that are written as goals, as in `member x [1, 2, 3]` or `x == 0 || x == 1`. Their ways give the bounds that
//! `between` would.

use rustc_hash::FxHashSet;

use super::{Cluster, Handed, Hull, MOST_ROWS, SEVERAL_GOALS, unless_it_failed, widen};
use crate::engine::Engine;
use crate::engine::machine::{Choice, Machine};
use crate::engine::state::{GoalId, Kinds, Readiness, Step, Task};
use crate::engine::value::Value;

/// The code after a domain has this much fuel to state the rest of its problem.
const STATING_FUEL: u64 = 1 << 15;

impl Machine {
    fn is_unbounded(&self, value: &Value) -> bool {
        let value = self.state.resolve(value);
        value.var().is_some_and(|root| self.state.kinds(value).meets(Kinds::INT) && self.size(root).is_none())
    }

    /// Whether a goal compares an unknown that has no bounds with an integer.
    fn may_start_a_domain(&self, goal: GoalId) -> bool {
        let is_number = |value: &Value| self.state.resolve(value).small().is_some();
        match (self.state.agenda[goal].task, self.state.agenda.args(goal)) {
            (Task::Member, [item, list, _]) => self.is_unbounded(item) && list.items().take(1).any(is_number),
            (Task::Equal(_), [a, b, _]) => [(a, b), (b, a)].iter().any(|(a, b)| self.is_unbounded(a) && is_number(b)),
            _ => false,
        }
    }

    /// Whether the search is about to choose in a domain, with code still to run that may state a problem.
    pub fn is_ahead_of_a_model(&self) -> bool {
        let agenda = &self.state.agenda;
        (agenda.held().is_some() || agenda.ready_count() > 0)
            && self.state.store.count() >= SEVERAL_GOALS
            && agenda.parked().take(SEVERAL_GOALS as usize).any(|goal| self.may_start_a_domain(goal))
    }

    /// `hand_over`, for the path that is left once that code has run.
    pub fn hand_over_ahead(&mut self, engine: &Engine) -> Step<Option<Handed>> {
        let until = engine.meter.fuel.get() + STATING_FUEL;
        let handed = self.attempt(|machine| {
            while engine.meter.fuel.get() < until {
                let agenda = &machine.state.agenda;
                let ready = agenda.parked().find(|&goal| agenda[goal].readiness == Readiness::Ready);
                let choice = match (agenda.held(), ready.map(|goal| (goal, agenda[goal].task))) {
                    (Some(held), _) => Choice::Release(held),
                    (_, Some((goal, Task::Continue { .. } | Task::Choose(..)))) => Choice::Proceed(goal),
                    (_, Some(_)) => break,
                    (_, None) => return machine.hand_over(engine),
                };
                machine.step(engine, &choice)?;
            }
            Ok(None)
        });
        unless_it_failed(handed)
    }

    /// The goals that are about one unknown alone, which has no bounds yet. That is the only one in `Cluster::unknowns`.
    pub(super) fn domain_goals(&self) -> Vec<Cluster> {
        let agenda = &self.state.agenda;
        let is_either = |goal| matches!((agenda[goal].task, agenda.args(goal)), (Task::Choose(..), [only]) if self.is_unbounded(only));
        if !agenda.parked().any(|goal| self.may_start_a_domain(goal) || is_either(goal)) {
            return Vec::new();
        }
        let tests = agenda.parked().filter(|&goal| matches!(agenda[goal].task, Task::Equal(_) | Task::Order(_)));
        let verdicts = FxHashSet::from_iter(tests.filter_map(|goal| self.result_of(goal).var()));
        let mut clusters = self.clusters(|root| verdicts.contains(&root));
        clusters.retain_mut(|Cluster { unknowns, .. }| {
            unknowns.retain(|root| !verdicts.contains(root));
            matches!(unknowns[..], [only] if self.is_unbounded(&Value::unknown(only)))
        });
        clusters
    }

    /// Returns the logarithm of how many values they have between them. None if an unknown is left that is no integer.
    pub(super) fn bound_by_domains(&mut self, engine: &Engine, domains: &[Cluster]) -> Step<Option<u32>> {
        let mut combinations = 1_u64;
        for Cluster { goals, unknowns } in domains {
            let (unknown, mut hull, mut ways) = (Value::unknown(unknowns[0]), None::<Hull>, 0);
            let (_, start) = (self.state.solver.start_record(), self.mark());
            let is_done = self.explore(engine, goals, |machine| {
                widen(&mut hull, machine.bounds_of(&unknown));
                ways += 1;
                ways <= MOST_ROWS && hull != Some(None)
            });
            self.state.solver.end_record();
            self.rollback(start);
            if self.bound_by(&unknown, if is_done? { hull.flatten() } else { None })? == Some(true) {
                combinations = combinations.saturating_mul(ways as u64);
            } else if !self.state.is_integer(&unknown) {
                return Ok(None);
            }
        }
        Ok(combinations.checked_ilog2())
    }
}
