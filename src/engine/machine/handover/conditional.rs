//! An `if` that picks one of two integers by a comparison of two others. Models have thousands, so its two ways are read
//! off its source and not taken.

use super::{Hull, join};
use crate::core::{ExprId, ExprKind};
use crate::engine::Engine;
use crate::engine::code::{Mode, SiteKey};
use crate::engine::machine::Machine;
use crate::engine::meter::{STEP_FUEL, add};
use crate::engine::state::{GoalId, Task, as_relation};
use crate::engine::value::Value;
use crate::solver::{Case, Operand, Relation, Ways};

impl Machine {
    /// Also returns its result, and the bounds of that. None if the goals are anything else.
    pub(super) fn conditional(&self, engine: &Engine, goals: &[GoalId]) -> Option<(Ways, Value, Hull)> {
        let (&[test, choice], agenda) = (goals, &self.state.agenda) else { return None };
        let (Task::Choose(site, Mode::Term), [a, b, verdict]) = (agenda[choice].task, agenda.args(test)) else {
            return None;
        };
        let (site, frame, program) = (engine.site(site), agenda.args(choice), engine.program());
        let SiteKey::Arms(expr) = site.key else { return None };
        let ExprKind::If { then, otherwise, .. } = program[expr].kind else { return None };
        (site.takes_first() && self.state.resolve(&frame[0]).is(self.state.resolve(verdict))).then_some(())?;
        let arm = |expr: ExprId| match &program[expr].kind {
            ExprKind::Literal(literal) => Some(Value::literal(literal)),
            ExprKind::Local(local) => {
                Some(frame[site.subjects as usize + site.captures.iter().position(|other| other == local)?].clone())
            }
            _ => None,
        };
        let (arms, result) = ([arm(then)?, arm(otherwise)?], self.result_of(choice));
        let [a, b, own, then, otherwise] = [a, b, &result, &arms[0], &arms[1]].map(|value| self.operand(value));
        let (a, b, own, picked) = (a?, b?, own?, [otherwise?, then?]);
        let case = |truth: bool| {
            let (relation, a, b) = match agenda[test].task {
                Task::Equal(equal) => (if equal == truth { Relation::Equal } else { Relation::NotEqual }, &a, &b),
                Task::Order(order) => as_relation(order.when(truth), &a, &b),
                _ => return None,
            };
            Some(Case::of([(relation, a, b), (Relation::Equal, &own, &picked[usize::from(truth)])]))
        };
        let var = |operand: &Operand| if let Operand::Var(int) = operand { Some(*int) } else { None };
        let scope = [&a, &b, &own].into_iter().chain(&picked).filter_map(var).collect();
        let ways = Ways {
            cases: vec![case(true)?, case(false)?],
            scope,
            results: var(&own).into_iter().collect(),
            are_paths: true,
        };
        add(&self.state.meter.fuel, STEP_FUEL);
        Some((ways, result, join(self.bounds_of(&arms[0]), self.bounds_of(&arms[1]))))
    }
}
