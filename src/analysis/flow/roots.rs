//! Where an analysis starts: a function on its inputs, or a closed expression.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::Flow;
use super::calls::{Body, ContextId};
use super::env::Env;
use super::store::Kind;
use super::value::Value;
use crate::core::{ConstantId, Definition, ExprId, FunctionId, Global, Item, ItemKind, Program, Query, Spec};
use crate::syntax::Span;

/// The tries, each cheaper than the one before: its `max_contexts`, and its share of effort.
const PRECISIONS: [(Option<usize>, usize); 3] = [(Some(24), 1), (Some(0), 1), (None, 4)];

/// The expressions that give constants their values. A constant that is not listed may be anything.
#[derive(Default)]
pub struct Definitions(FxHashMap<ConstantId, (ExprId, Option<usize>)>);

impl Definitions {
    /// An expression is added after its parts, so a definition's value is the last one within its span.
    pub fn of(program: &Program) -> Self {
        let mut by_span: BTreeMap<Span, (Vec<ConstantId>, Option<ExprId>)> = BTreeMap::new();
        for (id, constant) in (0..).map(ConstantId).zip(&program.constants) {
            by_span.entry(constant.span).or_default().0.push(id);
        }
        for (id, expr) in (0..).map(ExprId).zip(&program.exprs) {
            let before = by_span.range_mut(..=Span { end: u32::MAX, ..expr.span }).next_back();
            if let Some((_, (_, last))) = before.filter(|(span, _)| span.contains(expr.span)) {
                *last = Some(id);
            }
        }
        let mut all = FxHashMap::default();
        for (constants, value) in by_span.into_values() {
            for (position, &constant) in constants.iter().enumerate() {
                all.extend(value.map(|value| (constant, (value, (constants.len() > 1).then_some(position)))));
            }
        }
        Self(all)
    }

    /// Only those of these items, which takes no time in proportion to the program.
    pub fn of_items(items: &[Item]) -> Self {
        let mut all = FxHashMap::default();
        for item in items {
            let ItemKind::Define(Definition { constants, value }) = &item.kind else { continue };
            let place = |position| (*value, (constants.len() > 1).then_some(position));
            all.extend(constants.iter().enumerate().map(|(position, &constant)| (constant, place(position))));
        }
        Self(all)
    }

    /// The expression, and the constant's position if its value is a tuple of several.
    pub fn get(&self, constant: ConstantId) -> Option<(ExprId, Option<usize>)> {
        self.0.get(&constant).copied()
    }
}

#[derive(Clone, Copy)]
pub enum Root<'p> {
    /// On the inputs of the `spec`, or else on any arguments.
    Call(Global, Option<&'p Spec>),
    /// A call of any of these functions, on the inputs of its `spec`.
    Specs(&'p [Spec]),
    /// On any arguments and any captured values.
    Function(FunctionId),
    Expr(ExprId),
    Query(&'p Query),
}

impl<'p> Flow<'p> {
    /// Analyses `root` as precisely as the effort of the interpreters from `make` allows.
    pub(super) fn solve(root: Root<'p>, make: impl Fn() -> Self) -> Option<(Self, ContextId)> {
        PRECISIONS.into_iter().find_map(|(max_contexts, share)| {
            let mut flow = make();
            (flow.max_contexts, flow.effort) = (max_contexts, flow.effort * share);
            let id = flow.add_context(Body::Root(root));
            flow.settle();
            (!flow.gave_up()).then_some((flow, id))
        })
    }

    pub(super) fn eval_root(&mut self, root: Root<'p>) -> Value {
        let value = match root {
            Root::Call(target, spec) => self.call_global(target, spec).unwrap_or_default(),
            Root::Specs(specs) => {
                for spec in specs {
                    self.call_global(spec.target, Some(spec));
                }
                Value::default()
            }
            Root::Function(id) => {
                let function = &self.program[id];
                let anything = |count| vec![Value::any(); count];
                self.call(None, id, anything(function.captures.len()), (&anything(function.params.len()), 0)).0
            }
            Root::Expr(expr) => self.eval(expr, Env::default()).value,
            Root::Query(query) => {
                let env = self.bind_unknowns(&query.unknowns, Env::default());
                query.key.into_iter().for_each(|key| drop(self.eval(key, env)));
                self.eval(query.body, env).value
            }
        };
        // Whoever calls a function may go on to call the functions that it hands out.
        if matches!(root, Root::Call(..)) || (self.watch.is_some() && self.store.reader == ContextId::default()) {
            self.escape(&Value::union([&value, &self.effects.raises]));
        }
        value
    }

    fn call_global(&mut self, target: Global, spec: Option<&Spec>) -> Option<Value> {
        let callee = match target {
            Global::Function(function) => self.store.build(Kind::Closure(function, 0), None, &[]),
            Global::Constant(constant) => self.constant(constant),
        };
        let args = match spec {
            Some(spec) => {
                self.trace.called = true;
                self.inputs(spec)?
            }
            None => {
                let missing = callee.cells.iter().filter_map(|&cell| match *self.store.kind(cell) {
                    Kind::Closure(function, given) => Some(self.program[function].params.len() - given),
                    _ => None,
                });
                let Some(count) = missing.min() else { return Some(callee) };
                self.trace.called = true;
                vec![Value::any(); count]
            }
        };
        Some(if args.is_empty() { callee } else { self.apply(None, &callee, (&args, 0)) })
    }

    /// The inputs of a `spec`, less those that its `when` is seen to refuse.
    fn inputs(&mut self, spec: &Spec) -> Option<Vec<Value>> {
        let mut env = Env::default();
        for (local, ty) in &spec.inputs {
            let value = self.store.of_type(self.program, ty);
            env = self.envs.bind(env, *local, value);
        }
        if let Some(precondition) = spec.precondition {
            let (test, effects) = self.isolated(|flow| flow.search(|flow| flow.test(precondition, env)));
            self.effects.hazards.extend(effects.hazards);
            env = test.when(true)?;
        }
        let inputs: Vec<Value> = spec.inputs.iter().map(|(local, _)| self.envs.get(env, *local)).collect();
        inputs.iter().all(|input| !input.is_empty()).then_some(inputs)
    }
}
