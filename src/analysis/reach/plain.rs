//! The queries that a user would write to get to the target, for the engine's own search to run.
//!
//! One is of a copy of the code that is true on getting there, and has no result on any other way. The other runs the call
//! itself, and so also goes through closures. Invariant: their answers are only suggestions, each of which is replayed.

use rustc_hash::{FxHashMap, FxHashSet};

use super::target::{Places, Target};
use crate::core::{
    Arm, Conditional, CtorId, ExprId, ExprKind, FunctionId, Global, Local, Program, Query, QueryForm, Spec, Unknown,
};
use crate::engine::{Engine, Integers, Limit, Limits, Search, Settings, StopReason, Store, Style, Term};
use crate::syntax::{Span, deep};

pub struct Plain {
    engine: Engine,
    /// Those that have not ended, each with the position of its `spec`.
    searches: Vec<(usize, Search)>,
    limits: Limits,
}

impl Plain {
    pub fn new(engine: &Engine, places: &Places, target: Target, specs: &[Spec], limits: &Limits) -> Self {
        let mut engine = engine.copy();
        let queries = engine.extend(|program| {
            let mut slicer = Slicer::new(program, places, target);
            let both = |(at, spec)| slicer.queries(spec).into_iter().map(move |query| (at, query));
            Vec::from_iter(specs.iter().enumerate().flat_map(both))
        });
        let settings = Settings { integers: Integers::Witness, ..Settings::default() };
        let search = |(at, query)| (at, Search::new(&engine, &query, None, &settings));
        let searches = queries.into_iter().map(search).collect();
        Self { engine, searches, limits: Limits { max_steps: None, ..limits.clone() } }
    }

    /// Shares out this much fuel. `offer` is given each `spec` and inputs found, and returns what they cost it to try, or
    /// None if it wants no more.
    pub fn run(&mut self, fuel: u64, mut offer: impl FnMut(usize, &[Term]) -> Option<u64>) {
        let (engine, share, mut is_wanted) = (&self.engine, fuel / self.searches.len().max(1) as u64, true);
        self.searches.retain_mut(|(spec, search)| {
            let mut left = share;
            while is_wanted && left > 0 {
                let before = engine.stats().fuel;
                search.resume(None, &Limits { max_fuel: Some(left), ..self.limits.clone() });
                let answer = match search.next_answer(engine) {
                    Ok(answer) => answer,
                    Err(reason) => return reason == StopReason::Limit(Limit::Fuel),
                };
                left = left.saturating_sub(1 + engine.stats().fuel - before);
                let mut store = Store::new(engine);
                let inputs = store.adopt(&answer).ok().and_then(|open| store.generate(&open, Style::Solved, left).ok());
                left = left.saturating_sub(store.take_work());
                match inputs.map_or(Some(0), |inputs| offer(*spec, &inputs)) {
                    Some(cost) => left = left.saturating_sub(cost),
                    None => is_wanted = false,
                }
            }
            true
        });
    }
}

struct Slicer<'a> {
    program: &'a mut Program,
    target: ExprId,
    span: Span,
    /// The expressions on a way to the target.
    leading: FxHashSet<ExprId>,
    /// The copy of each function that has one.
    copies: FxHashMap<FunctionId, FunctionId>,
}

impl<'a> Slicer<'a> {
    fn new(program: &'a mut Program, places: &Places, target: Target) -> Self {
        let mut calls: FxHashMap<FunctionId, Vec<(ExprId, FunctionId)>> = FxHashMap::default();
        for (caller, function) in (0..).map(FunctionId).zip(&program.functions) {
            for site in program.descendants(function.body) {
                let ExprKind::Apply(callee, arguments) = &program[site].kind else { continue };
                let Some(callee) = program.saturated_callee(*callee, arguments) else { continue };
                calls.entry(callee).or_default().push((site, caller));
            }
        }
        let (span, (leading, copies)) = (program[target.expr].span, Default::default());
        let mut slicer = Self { program, target: target.expr, span, leading, copies };
        let (mut pending, mut originals) = (vec![(target.expr, target.function)], Vec::new());
        while let Some((site, function)) = pending.pop() {
            slicer.leading.extend(places.route(site));
            if !slicer.copies.contains_key(&function) {
                slicer.copies.insert(function, slicer.program.add_function(slicer.program[function].clone()));
                pending.extend(calls.remove(&function).unwrap_or_default());
                originals.push(function);
            }
        }
        for function in originals {
            slicer.program[slicer.copies[&function]].body = slicer.slice(slicer.program[function].body);
        }
        slicer
    }

    fn add(&mut self, kind: ExprKind) -> ExprId {
        self.program.expr(self.span, kind)
    }

    fn truth(&mut self, truth: bool) -> ExprId {
        self.add(ExprKind::Construct(CtorId::of_bool(truth), Vec::new()))
    }

    fn and(&mut self, condition: ExprId, then: ExprId) -> ExprId {
        let otherwise = self.truth(false);
        self.add(ExprKind::If { condition, then, otherwise, written: Conditional::And })
    }

    /// A goal that is true where evaluating `expr` would get to the target.
    fn slice(&mut self, expr: ExprId) -> ExprId {
        if expr == self.target || !self.leading.contains(&expr) {
            return self.truth(expr == self.target);
        }
        let inner = |this: &mut Self, part: ExprId| deep(|| this.slice(part));
        let tails = self.program.tails(expr).unwrap_or_default();
        let mut parts = self.program.parts(expr);
        parts.retain(|part| self.leading.contains(part) && !tails.contains(part));
        let has_leading_tail = tails.iter().any(|tail| self.leading.contains(tail));
        let whole = match self.program[expr].kind.clone() {
            ExprKind::Apply(callee, arguments) => {
                let copy =
                    self.program.saturated_callee(callee, &arguments).and_then(|id| self.copies.get(&id).copied());
                copy.map(|copy| ExprKind::Apply(self.add(ExprKind::Function(copy)), arguments))
            }
            ExprKind::Let { local, value, body } if has_leading_tail => {
                Some(ExprKind::Let { local, value, body: inner(self, body) })
            }
            ExprKind::If { condition, then, otherwise, .. } if has_leading_tail => {
                let (then, otherwise) = (inner(self, then), inner(self, otherwise));
                Some(ExprKind::If { condition, then, otherwise, written: Conditional::If })
            }
            ExprKind::Match { subject, arms } => {
                // A guard needs its pattern's names.
                parts.retain(|&part| part == subject);
                let arm = |arm: Arm| match arm.guard.filter(|guard| self.leading.contains(guard)) {
                    Some(guard) => Arm { guard: None, body: inner(self, guard), ..arm },
                    None => Arm { body: inner(self, arm.body), ..arm },
                };
                Some(ExprKind::Match { subject, arms: arms.into_iter().map(arm).collect() })
            }
            ExprKind::Try { body, error, arms } => {
                parts.retain(|&part| part == body);
                let arms = arms.into_iter().map(|arm| Arm { body: inner(self, arm.body), ..arm }).collect();
                Some(ExprKind::Try { body: self.then(body, false), error, arms })
            }
            ExprKind::Free { unknowns, body, .. }
            | ExprKind::Exists { unknowns, body }
            | ExprKind::Grab { query: Query { unknowns, body, .. }, .. } => {
                parts.clear();
                Some(ExprKind::Exists { unknowns, body: inner(self, body) })
            }
            _ => None,
        };
        let mut ways = Vec::from_iter(whole.map(|kind| self.add(kind)));
        ways.extend(parts.into_iter().map(|part| inner(self, part)));
        match ways[..] {
            [] => self.truth(false),
            [only] => only,
            _ => self.add(ExprKind::Either(ways)),
        }
    }

    /// `let _ = value in truth`.
    fn then(&mut self, value: ExprId, truth: bool) -> ExprId {
        let (local, body) =
            (self.program.add_local(Local { name: "_".to_owned(), span: self.span }), self.truth(truth));
        self.add(ExprKind::Let { local, value, body })
    }

    fn queries(&mut self, spec: &Spec) -> Vec<Query> {
        let Global::Function(function) = spec.target else { return Vec::new() };
        let reported = Vec::from_iter(spec.inputs.iter().map(|input| input.0));
        let unknowns =
            Vec::from_iter(spec.inputs.iter().map(|(local, ty)| Unknown { local: *local, ty: Some(ty.clone()) }));
        let copy =
            self.copies.get(&function).filter(|&&copy| self.program[copy].params.len() == reported.len()).copied();
        let query = |callee: FunctionId| {
            let inputs = Vec::from_iter(reported.iter().map(|&local| self.add(ExprKind::Local(local))));
            let named = self.add(ExprKind::Function(callee));
            let call = self.add(ExprKind::Apply(named, inputs));
            let goal = if callee == function { self.then(call, true) } else { call };
            let body = spec.precondition.map_or(goal, |test| self.and(goal, test));
            Query { unknowns: unknowns.clone(), reported: reported.clone(), ..Query::of(QueryForm::Exists, body) }
        };
        copy.into_iter().chain([function]).filter(|_| !spec.inputs.is_empty()).map(query).collect()
    }
}
