//! The evaluator over abstract values: strict and left to right, like the ordinary one, but it takes every branch that
//! is possible. An empty value means that no path gets past the expression, so what follows it is not evaluated.

use std::mem::{replace, take};

use num_bigint::BigInt;

use super::Flow;
use super::effects::{Effects, WarningKind};
use super::env::Env;
use super::store::{CellId, Kind};
use super::value::Value;
use super::watch::Sighting;
use crate::core::{Arm, CtorId, ExprId, ExprKind, FunctionId, LocalId, Query, QueryForm, Unknown};
use crate::syntax::{FileId, deep};

/// The cells of a longer literal list share one address. Else a recursion over it takes a round for each item.
const DISTINCT_ITEMS: usize = 16;

pub struct Outcome {
    pub value: Value,
    /// What is known of the locals if the value is `false`, and if it is `true`.
    pub known: [Env; 2],
}

impl Outcome {
    pub fn plain(value: Value, env: Env) -> Self {
        Self { value, known: [env; 2] }
    }

    pub fn of_test(when_true: Option<Env>, when_false: Option<Env>, env: Env) -> Self {
        let value = Value::of_bools(when_true.is_some(), when_false.is_some());
        Self { value, known: [when_false.unwrap_or(env), when_true.unwrap_or(env)] }
    }

    pub fn when(&self, truth: bool) -> Option<Env> {
        self.value.can_be(if truth { CellId::TRUE } else { CellId::FALSE }).then_some(self.known[usize::from(truth)])
    }
}

impl Flow<'_> {
    pub(super) fn eval(&mut self, expr: ExprId, env: Env) -> Outcome {
        self.spend(1 + self.envs.take_effort());
        if self.gave_up() {
            return Outcome::plain(Value::default(), env);
        }
        self.trace.reached.insert(expr);
        if self.facts.is_none() {
            return deep(|| self.eval_kind(expr, env));
        }
        let (outcome, effects) = self.isolated(|flow| deep(|| flow.eval_kind(expr, env)));
        self.record(expr, &outcome.value, &effects.raises);
        self.effects.absorb(effects);
        outcome
    }

    fn eval_kind(&mut self, expr: ExprId, env: Env) -> Outcome {
        let program = self.program;
        let value = match &program[expr].kind {
            ExprKind::Literal(literal) => self.store.literal(literal),
            ExprKind::Local(local) => return self.eval_local(*local, env),
            ExprKind::Constant(constant) => self.constant(*constant),
            ExprKind::Function(function) => {
                let captured = self.captured(*function, env);
                self.store.build(Kind::Closure(*function, 0), Some(expr), &captured)
            }
            ExprKind::Fresh | ExprKind::Wildcard => Value::any(),
            ExprKind::Construct(..) => self.construct(expr, env).unwrap_or_default(),
            ExprKind::Apply(callee, args) => match self.eval_call(expr, *callee, args, env) {
                Some(outcome) => return outcome,
                None => Value::default(),
            },
            ExprKind::Primitive(primitive, operands) => match self.values(operands, env) {
                Some(values) => {
                    let outcome = self.primitive(expr, *primitive, operands, &values, env);
                    self.note(expr, || Sighting::of(values, outcome.value.clone()));
                    return outcome;
                }
                None => Value::default(),
            },
            ExprKind::Let { local, value, body } => match self.value(*value, env) {
                Some(value) => {
                    let env = self.envs.bind(env, *local, value);
                    return self.eval(*body, env);
                }
                None => Value::default(),
            },
            ExprKind::If { condition, then, otherwise, .. } => {
                let test = self.test(*condition, env);
                let mut outcome = Outcome::plain(Value::default(), env);
                for (truth, branch) in [(true, then), (false, otherwise)] {
                    if let Some(known) = test.when(truth) {
                        let taken = self.eval(*branch, known);
                        self.merge(&mut outcome, &taken, env);
                    }
                }
                return outcome;
            }
            ExprKind::Match { subject, arms } => match self.value(*subject, env) {
                Some(value) => return self.eval_match(expr, *subject, value, arms, env),
                None => Value::default(),
            },
            ExprKind::Try { body, error, arms } => return self.eval_try(*body, *error, arms, env),
            ExprKind::Free { unknowns, body, .. } => {
                let env = self.bind_unknowns(unknowns, env);
                return self.eval(*body, env);
            }
            ExprKind::Exists { unknowns, body } => {
                let inner = self.bind_unknowns(unknowns, env);
                return Outcome::of_test(self.search(|flow| flow.test(*body, inner)).when(true), Some(env), env);
            }
            ExprKind::Either(goals) => {
                let mut ways = Outcome::plain(Value::default(), env);
                for &goal in goals {
                    let way = self.search(|flow| flow.test(goal, env));
                    self.merge(&mut ways, &way, env);
                }
                return Outcome::of_test(ways.when(true), Some(env), env);
            }
            ExprKind::Grab { count, query } => self.grab(expr, *count, query, env).unwrap_or_default(),
        };
        Outcome::plain(value, env)
    }

    fn value(&mut self, expr: ExprId, env: Env) -> Option<Value> {
        Some(self.eval(expr, env).value).filter(|value| !value.is_empty())
    }

    fn values(&mut self, exprs: &[ExprId], env: Env) -> Option<Vec<Value>> {
        exprs.iter().map(|&expr| self.value(expr, env)).collect()
    }

    /// Evaluates what must be a Boolean.
    pub(super) fn test(&mut self, expr: ExprId, env: Env) -> Outcome {
        let mut outcome = self.eval(expr, env);
        let wrong = outcome.value.keeping(|cell| ![CellId::TRUE, CellId::FALSE].contains(&cell));
        // A tabled function that is no test has been left without the `false` of its cycles, but here it is used as one.
        if !self.tabled.is_empty() && !wrong.is_empty() && !wrong.any {
            self.merge(&mut outcome, &Outcome::of_test(None, Some(env), env), env);
        }
        self.fault(Some(expr), &wrong, "a condition needs `true` or `false`");
        outcome
    }

    /// Adds the outcome of one more branch that began in `base`.
    pub(super) fn merge(&mut self, outcome: &mut Outcome, branch: &Outcome, base: Env) {
        for truth in [false, true] {
            outcome.known[usize::from(truth)] = match (outcome.when(truth), branch.when(truth)) {
                (Some(a), Some(b)) => self.envs.join(base, a, b),
                (a, b) => a.or(b).unwrap_or(base),
            };
        }
        self.spend(outcome.value.cells.len() / 8);
        outcome.value.join(&branch.value);
    }

    /// Notes that `expr` gave one of `value`, which tells something if it is a local, or the `length` of one.
    pub(super) fn learn(&mut self, env: Env, expr: ExprId, value: Value) -> Env {
        // Goals that contradict each other, and tests that are made twice, are no mistakes.
        if self.watch.is_some() {
            return env;
        } else if let ExprKind::Local(local) = self.program[expr].kind {
            return self.envs.bind(env, local, value);
        }
        let Some(list) = self.measured(expr) else { return env };
        let lengths = value.all_ints();
        let possible = [lengths.overlaps(Some(BigInt::from(1)), None), lengths.contains(&BigInt::ZERO)];
        let is_empty = |cell| matches!(self.store.kind(cell), Kind::Data(CtorId::NIL));
        let narrowed = self.envs.get(env, list).keeping(|cell| possible[usize::from(is_empty(cell))]);
        if narrowed.is_empty() { env } else { self.envs.bind(env, list, narrowed) }
    }

    /// The `xs` of `length xs`, if that is the prelude's `length`.
    fn measured(&self, expr: ExprId) -> Option<LocalId> {
        let program = self.program;
        let ExprKind::Apply(callee, args) = &program[expr].kind else { return None };
        let (&ExprKind::Function(function), &[list]) = (&program[*callee].kind, &args[..]) else { return None };
        let ExprKind::Local(list) = program[list].kind else { return None };
        let function = &program[function];
        (function.span.file == FileId::default() && function.name.as_deref() == Some("length")).then_some(list)
    }

    fn eval_local(&mut self, local: LocalId, env: Env) -> Outcome {
        let value = self.envs.get(env, local);
        if self.watch.is_some() || (!value.cells.contains(&CellId::TRUE) && !value.cells.contains(&CellId::FALSE)) {
            return Outcome::plain(value, env);
        }
        let known = [CellId::FALSE, CellId::TRUE].map(|truth| self.envs.bind(env, local, Value::of_cells([truth])));
        Outcome { value, known }
    }

    fn captured(&self, function: FunctionId, env: Env) -> Vec<Value> {
        self.program[function].captures.iter().map(|&local| self.envs.get(env, local)).collect()
    }

    fn construct(&mut self, expr: ExprId, env: Env) -> Option<Value> {
        let program = self.program;
        let ExprKind::Construct(ctor, _) = &program[expr].kind else { return self.value(expr, env) };
        let (mut spine, mut last) = (Vec::new(), expr);
        while let ExprKind::Construct(inner, fields) = &program[last].kind
            && inner == ctor
            && let Some((tail, leading)) = fields.split_last()
        {
            self.trace.reached.insert(last);
            spine.push((last, self.values(leading, env)?));
            last = *tail;
        }
        if spine.is_empty() {
            return Some(self.store.build(Kind::Data(*ctor), None, &[]));
        }
        let (mut value, long) = (self.value(last, env)?, spine.len() > DISTINCT_ITEMS);
        for (site, mut fields) in spine.into_iter().rev() {
            fields.push(value);
            value = self.store.build(Kind::Data(*ctor), Some(if long { expr } else { site }), &fields);
        }
        Some(value)
    }

    fn eval_call(&mut self, site: ExprId, callee: ExprId, args: &[ExprId], env: Env) -> Option<Outcome> {
        let target = self.value(callee, env)?;
        let values = self.values(args, env)?;
        let ((value, context), effects) = self.isolated(|flow| match flow.program[callee].kind {
            ExprKind::Function(function) => flow.call(Some(site), function, flow.captured(function, env), (&values, 0)),
            _ => (flow.apply(Some(site), &target, (&values, 0)), None),
        });
        *self.trace.call_ends.entry(site).or_default() |= !value.is_empty() || effects.can_end();
        self.note(site, || Sighting::of_call(target, values.clone(), (&value, &effects), context));
        self.effects.absorb(effects);
        let mut outcome = Outcome::plain(value, env);
        // So `between 1 9 x` tells as much about `x` as the two comparisons would.
        for truth in [false, true] {
            let Some((context, mut known)) = context.filter(|_| self.watch.is_none()).zip(outcome.when(truth)) else {
                continue;
            };
            for (position, (&arg, value)) in args.iter().zip(&values).enumerate() {
                let tested = self.tested(context, truth, position);
                let narrowed = self.store.meet(value, tested);
                if !narrowed.is_empty() {
                    known = self.learn(known, arg, narrowed);
                }
            }
            outcome.known[usize::from(truth)] = known;
        }
        Some(outcome)
    }

    /// Keeps the effects of `work` apart from those so far.
    pub(super) fn isolated<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> (T, Effects) {
        let outer = take(&mut self.effects);
        let result = work(self);
        (result, replace(&mut self.effects, outer))
    }

    /// In a search, a path that raises is just no answer. A type fault is still a bug.
    pub(super) fn search<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let (result, effects) = self.isolated(work);
        self.effects.faults |= effects.faults;
        let keeps_all = self.watch.is_some();
        self.effects
            .hazards
            .extend(effects.hazards.into_iter().filter(|it| keeps_all || it.kind == WarningKind::TypeFault));
        result
    }

    fn eval_try(&mut self, body: ExprId, error: LocalId, arms: &[Arm], env: Env) -> Outcome {
        let (mut outcome, mut effects) = self.isolated(|flow| flow.eval(body, env));
        let raised = take(&mut effects.raises);
        if !raised.is_empty() {
            let inner = self.envs.bind(env, error, raised.clone());
            let (handled, uncaught) = self.eval_handlers(raised, arms, inner);
            self.merge(&mut outcome, &handled, env);
            effects.raises = uncaught;
        }
        effects.hazards.retain(|hazard| match hazard.kind {
            WarningKind::NoMatch => effects.raises.cells.contains(&CellId::NO_MATCH),
            WarningKind::DivisionByZero => effects.raises.cells.contains(&CellId::DIVISION_BY_ZERO),
            _ => true,
        });
        self.effects.absorb(effects);
        outcome
    }

    pub(super) fn bind_unknowns(&mut self, unknowns: &[Unknown], env: Env) -> Env {
        unknowns.iter().fold(env, |env, unknown| {
            let value = unknown.ty.as_ref().map_or_else(Value::any, |ty| self.store.of_type(self.program, ty));
            self.envs.bind(env, unknown.local, value)
        })
    }

    fn grab(&mut self, site: ExprId, count: Option<ExprId>, query: &Query, env: Env) -> Option<Value> {
        if let Some(count) = count {
            let value = self.value(count, env)?;
            self.effects.faults = true;
            self.fault(Some(count), &Value::of_cells(value.cells), "`grab` needs an integer");
        }
        let env = self.bind_unknowns(&query.unknowns, env);
        query.key.into_iter().for_each(|key| drop(self.search(|flow| flow.eval(key, env))));
        let answers = if query.form == QueryForm::Exists {
            let way = self.search(|flow| flow.test(query.body, env)).when(true);
            way.map_or_else(Value::default, |env| self.answer(site, query, env))
        } else {
            self.search(|flow| flow.eval(query.body, env)).value
        };
        Some(self.store.list(site, answers))
    }

    /// The item that an inner `grab` lists for a way to satisfy its `exists`.
    fn answer(&mut self, site: ExprId, query: &Query, env: Env) -> Value {
        let mut values: Vec<Value> = query.reported.iter().map(|&local| self.envs.get(env, local)).collect();
        match (values.len(), self.program.ctors.find("", values.len())) {
            (1, _) => values.swap_remove(0),
            (2.., Some(tuple)) => self.store.build(Kind::Data(tuple), Some(site), &values),
            _ => Value::any(),
        }
    }
}
