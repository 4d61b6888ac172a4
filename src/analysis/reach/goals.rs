//! How each kind of goal goes on: by itself where it can, and by a choice where it cannot.

use std::rc::Rc;

use super::machine::{Arms, Goal, Machine, Scope, Task, Waiting, Want};
use super::questions::{FALSE, Question, TRUE};
use super::symbols::{Need, Step, Stop, Symbol, require};
use crate::core::TypeId;
use crate::core::{ExprId, ExprKind, FunctionId};
use crate::engine::{Form, Head};

/// None once the goal is done, or has been replaced by the goals that it parked.
pub type Progress = Step<Option<Waiting>>;

pub fn done(step: Step) -> Progress {
    step.map(|()| None)
}

impl Machine<'_> {
    pub fn advance(&mut self, goal: &Goal, onward: Scope) -> Progress {
        let Goal { site, scope, want, .. } = *goal;
        // A cycle can make a tabled call `false` though its body never is, so only its other results are reasoned
        // about. A replay checks the rest.
        if let (Task::Enter(function, _), Want::Value(result)) = (&goal.task, want)
            && self.program[*function].is_tabled
        {
            match self.symbols.has(result, &FALSE) {
                Some(true) => return Ok(None),
                Some(false) => {}
                None => return self.ask(want, result, FALSE),
            }
        }
        match &goal.task {
            // A call with a cost of its own waits, so that the search can hold it against the budget.
            Task::Enter(function, _) if self.costs.functions.contains_key(function) => Ok(Some(Waiting::Choice(1))),
            Task::Enter(function, inputs) if self.calls_left > 0 && self.matters(want) => {
                done(self.enter(*function, inputs, scope, want))
            }
            Task::Enter(..) => Ok(Some(Waiting::Choice(1))),
            Task::Apply(callee, args) => self.apply(site, *callee, args, scope, want),
            Task::OverApply(..) | Task::Try => Ok(Some(Waiting::Choice(2))),
            Task::Branch(condition) => self.branch(site, *condition, onward, want),
            Task::Arms(arms) => self.arms(site, *arms, [scope, onward], want),
            Task::Guard(_, None, _) => Ok(Some(Waiting::Choice(2))),
            Task::Guard(arms, Some(guard), inner) => match self.symbols.has(*guard, &TRUE) {
                Some(true) => {
                    let mut inner = *inner;
                    inner.depth = onward.depth;
                    done(self.eval(self.arms_of(site)[arms.next].body, inner, want))
                }
                Some(false) => done(self.start(site, Task::Arms(Arms { next: arms.next + 1, ..*arms }), onward, want)),
                None => self.ask(want, *guard, TRUE),
            },
            Task::Primitive(terms) => match (&self.program[site].kind, want) {
                (ExprKind::Primitive(primitive, _), Want::Value(result)) => self.primitive(*primitive, terms, result),
                _ => Err(Stop),
            },
            Task::Differ(a, b) => self.differ(*a, *b),
            Task::Blame => Ok(Some(Waiting::Choice(self.operands(site).len() + 1))),
            Task::Search => self.search(site, onward, want),
        }
    }

    /// Goes on with one of the ways that a goal waits to have chosen.
    pub fn choose(&mut self, goal: &Goal, way: usize) -> Step {
        let (site, want, scope) = (goal.site, goal.want, goal.scope.deeper());
        match (&goal.task, &self.program[site].kind) {
            (Task::Enter(function, inputs), _) => self.enter(*function, inputs, scope, want),
            (Task::OverApply(function, inputs), _) if way == 0 => self.enter(*function, inputs, scope, want),
            (Task::OverApply(function, inputs), _) => self.over_apply(site, *function, inputs, scope, want),
            (Task::Guard(arms, _, inner), _) => {
                let guard = self.arms_of(site)[arms.next].guard.ok_or(Stop)?;
                if way == 0 { self.eval(guard, *inner, want) } else { self.guard(site, *arms, [scope, *inner], want) }
            }
            (Task::Try, ExprKind::Try { body, .. }) if way == 0 => {
                require(matches!(want, Want::Value(_)))?;
                self.eval(*body, scope, want)
            }
            (Task::Try, ExprKind::Try { body, error, .. }) => {
                let subject = self.symbols.fresh();
                self.eval(*body, scope, Want::Raise(subject))?;
                let scope = self.bind(scope, *error, subject);
                self.start(site, Task::Arms(Arms { subject, next: 0, until: None }), scope, want)
            }
            (Task::Search, ExprKind::Either(goals)) => self.assume(goals[way], scope, true),
            (Task::Blame, _) => {
                let operands = self.operands(site);
                let Some(&culprit) = operands.get(way) else { return self.perform(site, scope, want) };
                require(self.facts.may_raise(culprit))?;
                self.values(&operands[..way], scope, Need::Nothing)?;
                self.eval(culprit, scope, want)
            }
            _ => Err(Stop),
        }
    }

    /// The depth that going on with a goal asks for.
    pub fn depth_for(&self, goal: &Goal) -> u32 {
        match &goal.task {
            Task::Enter(function, _) => goal.scope.charged(self.costs.functions.get(function)).depth,
            _ => goal.scope.depth,
        }
    }

    /// Waits to learn whether `term` has `head`, which is needed if the goal is.
    pub fn ask(&mut self, want: Want, term: Symbol, head: Head) -> Progress {
        self.symbols.demand(term, self.need_for(want, Need::Head));
        Ok(Some(Waiting::Answer(Question::Has(term, head), true)))
    }

    fn enter(&mut self, function: FunctionId, inputs: &[Symbol], scope: Scope, want: Want) -> Step {
        self.calls_left = self.calls_left.saturating_sub(1);
        let scope = self.body_scope(function, inputs, scope).charged(self.costs.functions.get(&function));
        self.eval(self.program[function].body, scope, want)
    }

    /// How many captures and parameters a function has.
    pub fn input_count(&self, function: FunctionId) -> usize {
        self.program[function].captures.len() + self.program[function].params.len()
    }

    fn apply(&mut self, site: ExprId, callee: Symbol, args: &[Symbol], scope: Scope, want: Want) -> Progress {
        let (function, inputs): (FunctionId, Rc<[Symbol]>) = match self.symbols.form(callee) {
            Form::Closure(function) => (function, self.symbols.fields(callee).iter().chain(args).copied().collect()),
            Form::Open => {
                self.symbols.demand(callee, self.need_for(want, Need::Head));
                return Ok(Some(Waiting::Nothing));
            }
            _ => return Err(Stop),
        };
        done(match (inputs.len().cmp(&self.input_count(function)), want) {
            (std::cmp::Ordering::Less, Want::Raise(_)) => Err(Stop),
            (std::cmp::Ordering::Less, Want::Value(result)) => {
                let partial = self.symbols.closure(function, &inputs);
                self.symbols.unify(result, partial)
            }
            (std::cmp::Ordering::Equal, _) => self.start(site, Task::Enter(function, inputs), scope, want),
            (_, Want::Raise(_)) => self.start(site, Task::OverApply(function, inputs), scope, want),
            (_, Want::Value(_)) => self.over_apply(site, function, &inputs, scope, want),
        })
    }

    fn over_apply(&mut self, site: ExprId, function: FunctionId, inputs: &[Symbol], scope: Scope, want: Want) -> Step {
        let ((taken, rest), callee) = (inputs.split_at(self.input_count(function)), self.symbols.fresh());
        self.symbols.demand(callee, self.need_for(want, Need::Head));
        self.start(site, Task::Enter(function, taken.into()), scope, Want::Value(callee))?;
        self.start(site, Task::Apply(callee, rest.into()), scope, want)
    }

    fn branch(&mut self, site: ExprId, condition: Symbol, onward: Scope, want: Want) -> Progress {
        let ExprKind::If { then, otherwise, .. } = self.program[site].kind else { return Err(Stop) };
        let truth = match self.symbols.has(condition, &TRUE) {
            Some(truth) => truth,
            None if !self.may(then, want) => false,
            None if !self.may(otherwise, want) => true,
            None => return self.ask(want, condition, TRUE),
        };
        self.symbols.answer(&Question::Has(condition, TRUE), truth)?;
        done(self.eval(if truth { then } else { otherwise }, onward, want))
    }

    fn search(&mut self, site: ExprId, onward: Scope, want: Want) -> Progress {
        let Want::Value(result) = want else { return Err(Stop) };
        self.symbols.impose(result, TypeId::BOOL)?;
        match (self.symbols.has(result, &TRUE), &self.program[site].kind) {
            (None, _) => self.ask(want, result, TRUE),
            (Some(true), ExprKind::Exists { unknowns, body }) => {
                let scope = self.bind_unknowns(unknowns, onward)?;
                done(self.assume(*body, scope, true))
            }
            (Some(true), ExprKind::Either(goals)) => Ok(Some(Waiting::Choice(goals.len()))),
            // That there is no way is not modelled. A replay checks it.
            _ => Ok(None),
        }
    }
}
