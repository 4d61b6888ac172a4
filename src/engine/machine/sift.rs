//! The results of a call with `_`. A `false` is kept only if no value for `_` makes the call true; any other result is kept.

use super::primitives::Args;
use super::{Choice, Fork, Machine};
use crate::engine::Engine;
use crate::engine::code::{Mode, Procedure, SiteId};
use crate::engine::state::{GoalId, Inquiry, Kinds, Readiness, Step, Task, Tries};
use crate::engine::value::{Value, View};

impl Machine {
    pub(super) fn inquire(&self, engine: &Engine, inquiry: Inquiry, args: &[Value]) -> Value {
        let callee = args.first().and_then(|callee| match callee.view() {
            View::Function(function, held) => {
                Some((function, engine.code.functions[function.0 as usize].arity - held.len() as u32))
            }
            _ => None,
        });
        Value::bool(match inquiry {
            Inquiry::RaisedAt => return Value::int(self.raised_at.0.into()),
            Inquiry::HoldsUnknowns => self.state.first_unknown(args).is_some(),
            Inquiry::Saturates(_) if self.may_yet_be_function(&args[0]) => return args[0].clone(),
            Inquiry::Awaits => true,
            Inquiry::Saturates(given) => callee.is_none_or(|(_, missing)| missing <= given),
            Inquiry::IsTest(given) => {
                callee.is_some_and(|(function, missing)| missing == given && engine.is_test(function))
            }
            Inquiry::Catches => {
                self.handlers.iter().any(|handler| !handler.is_asserts)
                    || self.state.saved.tries(self.caller) == Tries::Some
            }
        })
    }

    pub(super) fn may_yet_be_function(&self, value: &Value) -> bool {
        value.var().is_some() && self.state.kinds(value).meets(Kinds::OTHER)
    }

    fn may_be_false(&self, value: &Value) -> bool {
        let value = self.state.resolve(value);
        value.var().map_or(value.is(&Value::FALSE), |root| self.state.admits(root, &Value::FALSE))
    }

    /// The last of `args` is the call's result.
    pub(super) fn sift(&mut self, site: SiteId, mut args: Args) -> Value {
        let given = args[args.len() - 1].clone();
        if !self.may_be_false(&given) {
            return given;
        }
        let result = self.state.store.fresh();
        args.push(result.clone());
        let goal = self.park(Task::Sift(site), Readiness::Last, args);
        self.state.agenda.wake(goal);
        result
    }

    /// The captures of a `Sift`, what the call has given, and the result.
    fn sifting(&self, goal: GoalId) -> (&[Value], Value, Value) {
        let [captures @ .., given, result] = self.state.agenda.args(goal) else { unreachable!("it has both") };
        (captures, self.state.resolved(given), self.state.resolved(result))
    }

    pub(super) fn review_sift(&mut self, engine: &Engine, goal: GoalId, site: SiteId) -> Step {
        let (captures, given, result) = self.sifting(goal);
        if !self.may_be_false(&given) || !self.may_be_false(&result) {
            return self.let_pass(goal);
        } else if given.var().is_some() {
            [given, result].iter().for_each(|value| self.state.watch_value(value, goal));
            return Ok(());
        }
        let captures = captures.to_vec();
        self.take_up(goal, false);
        self.state.unify(&result, &Value::FALSE)?;
        self.load(engine, engine.block_of(Procedure::Lifted(site), Mode::FALSE), captures);
        self.run(engine).map(drop)
    }

    pub(super) fn let_pass(&mut self, goal: GoalId) -> Step {
        let (_, given, result) = self.sifting(goal);
        self.take_up(goal, false);
        self.state.unify(&result, &given)
    }

    /// Nothing else can fork, and the call's result is still unknown. It passes, unless it is an unknown from outside
    /// the call that is yet to get a value, or one that a waiting goal gives.
    pub(super) fn last_sift(&self, goal: GoalId) -> Fork {
        let (state, (captures, given, result)) = (&self.state, self.sifting(goal));
        let root = given.var().expect("it would have woken");
        let holds_it = |values: &[Value]| state.find_unknown(values, |other| other == root).is_some();
        // The last capture is the call's own unknowns.
        let is_outer = holds_it(&captures[..captures.len() - 1]);
        let gives_it = |other: GoalId| other != goal && holds_it(&[self.result_of(other)]);
        if (is_outer && (result.var().is_none() || self.has_values(root))) || state.agenda.parked().any(gives_it) {
            let head = |arity| Choice::Head { asked_by: None, unknown: root, head: Value::FALSE, arity };
            return Fork::of([None, Some(0)].map(head), false);
        }
        Fork::of([Choice::Proceed(goal)], false)
    }
}
