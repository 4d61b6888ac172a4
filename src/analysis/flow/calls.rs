//! Calls, and the cached fixed point over them.
//!
//! A function has a context for each chain of call sites that leads to it, so a return goes back to its own call only.
//! Recursion folds into one context below the first call, and a function with many contexts gets one for each site.
//! Invariant: contexts are finitely many, their inputs and summaries only grow, and when none is stale every summary
//! covers all that its function can do on those inputs.

use std::collections::BTreeSet;
use std::mem::{replace, take};

use rustc_hash::FxHashSet;

use super::effects::{Effects, Hazard, WarningKind};
use super::env::Env;
use super::eval::Outcome;
use super::facts::Edge;
use super::roots::Root;
use super::store::{CellId, Kind};
use super::value::{Slot, Value};
use super::{Detail, Flow};
use crate::core::{ConstantId, ExprId, FunctionId};
use crate::syntax::deep;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ContextId(usize);

#[derive(Clone, Copy)]
pub enum Body<'p> {
    Function(FunctionId),
    Root(Root<'p>),
}

/// How a context is found again.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Key {
    Call(ContextId, Option<ExprId>, usize, FunctionId),
    /// All the recursive calls below a context.
    Below(ContextId),
    Site(Option<ExprId>, FunctionId),
    Whole(FunctionId),
    /// The calls that arbitrary code can make.
    Escaped(FunctionId),
    Definition(ExprId),
}

pub struct Context<'p> {
    pub body: Body<'p>,
    caller: Option<ContextId>,
    /// The functions among the first inputs. `map (map f)` is no recursion, though `map` runs below `map`.
    handed: Vec<FunctionId>,
    folded: bool,
    running: bool,
    /// What the function captures, then its arguments.
    pub inputs: Vec<Slot>,
    pub result: Slot,
    pub raises: Slot,
    /// But for `raises`, which needs a slot.
    pub effects: Effects,
    /// What the arguments are known to be when the result is `false`, and when it is `true`.
    tested: [Vec<Slot>; 2],
    readers: BTreeSet<ContextId>,
    pub callees: BTreeSet<ContextId>,
    /// Whether it is a tabled call that a cycle may make `false`.
    pub may_cycle: bool,
}

impl<'p> Flow<'p> {
    pub(super) fn add_context(&mut self, body: Body<'p>) -> ContextId {
        let (captures, params) = match body {
            Body::Function(id) => (self.program[id].captures.len(), self.program[id].params.len()),
            Body::Root(_) => (0, 0),
        };
        self.contexts.push(Context {
            body,
            caller: None,
            handed: Vec::new(),
            folded: false,
            running: false,
            inputs: vec![Slot::default(); captures + params],
            result: Slot::default(),
            raises: Slot::default(),
            effects: Effects::default(),
            tested: [vec![Slot::default(); params], vec![Slot::default(); params]],
            readers: BTreeSet::new(),
            callees: BTreeSet::new(),
            may_cycle: false,
        });
        let id = ContextId(self.contexts.len() - 1);
        self.store.stale.insert(id);
        if matches!(body, Body::Function(function) if self.program[function].is_tabled) {
            self.tabled.push(id);
        }
        id
    }

    pub(super) fn context(&self, id: ContextId) -> &Context<'p> {
        &self.contexts[id.0]
    }

    pub(super) fn context_ids(&self) -> impl Iterator<Item = ContextId> + use<> {
        (0..self.contexts.len()).map(ContextId)
    }

    pub(super) fn function_of(&self, id: ContextId) -> Option<FunctionId> {
        if let Body::Function(function) = self.context(id).body { Some(function) } else { None }
    }

    pub(super) fn context_mut(&mut self, id: ContextId) -> &mut Context<'p> {
        &mut self.contexts[id.0]
    }

    fn shared_context(&mut self, key: Key, body: Body<'p>) -> ContextId {
        if let Some(&id) = self.keys.get(&key) {
            return id;
        }
        let id = self.add_context(body);
        self.keys.insert(key, id);
        id
    }

    fn choose_context(&mut self, site: Option<ExprId>, function: FunctionId, inputs: &[Value]) -> ContextId {
        let Some(max_contexts) = self.max_contexts else {
            return self.shared_context(Key::Whole(function), Body::Function(function));
        };
        let caller = self.store.reader;
        let closures = inputs.iter().flat_map(|input| &input.cells).filter_map(|&cell| match self.store.kind(cell) {
            Kind::Closure(function, _) => Some(*function),
            _ => None,
        });
        let handed: Vec<FunctionId> = closures.collect::<BTreeSet<_>>().into_iter().collect();
        let mut depth = 0;
        let above = std::iter::successors(Some(caller), |&id| self.context(id).caller).find(|&id| {
            depth += 1;
            let context = self.context(id);
            matches!(context.body, Body::Function(other) if other == function) && context.handed == handed
        });
        self.spend(depth / 16);
        let made = self.contexts_made.entry(function).or_default();
        let (body, fresh) = (Body::Function(function), ContextId(self.contexts.len()));
        let id = match above {
            Some(id) if self.contexts[id.0].folded => return id,
            Some(id) => self.shared_context(Key::Below(id), body),
            None if *made < max_contexts => {
                *made += 1;
                self.add_context(body)
            }
            None => self.shared_context(Key::Site(site, function), body),
        };
        if id == fresh {
            let context = &mut self.contexts[id.0];
            (context.caller, context.handed, context.folded) = (Some(caller), handed, above.is_some());
        }
        id
    }

    /// Runs stale contexts until none is left, or the effort is spent.
    pub(super) fn settle(&mut self) {
        while !self.gave_up()
            && let Some(id) = self.store.stale.last().copied().or_else(|| self.open_a_cycle())
        {
            self.run(id);
        }
    }

    fn run(&mut self, id: ContextId) {
        if replace(&mut self.contexts[id.0].running, true) {
            return;
        }
        let outer = (replace(&mut self.store.reader, id), take(&mut self.effects));
        while !self.gave_up() && self.store.stale.remove(&id) {
            let mark = self.envs.mark();
            let (outcome, params) = match self.context(id).body {
                Body::Function(function) => {
                    let function = &self.program[function];
                    let inputs = function.captures.iter().chain(&function.params).zip(&self.contexts[id.0].inputs);
                    let env = inputs
                        .fold(Env::default(), |env, (&local, slot)| self.envs.bind(env, local, slot.value.clone()));
                    let mut outcome = self.eval(function.body, env);
                    if self.context(id).may_cycle {
                        self.merge(&mut outcome, &Outcome::of_test(None, Some(env), env), env);
                    }
                    (outcome, &function.params[..])
                }
                Body::Root(root) => (Outcome::plain(self.eval_root(root), Env::default()), &[][..]),
            };
            let (context, mut effects) = (&mut self.contexts[id.0], take(&mut self.effects));
            let mut grew = context.result.grow(&outcome.value) | context.raises.grow(&take(&mut effects.raises));
            for (truth, slots) in [false, true].into_iter().zip(&mut context.tested) {
                let Some(env) = outcome.when(truth).filter(|_| self.watch.is_none()) else { continue };
                for (slot, &param) in slots.iter_mut().zip(params) {
                    grew |= slot.grow(&self.envs.get(env, param));
                }
            }
            let size = |effects: &Effects| (effects.faults, effects.fails, effects.hazards.len());
            let before = size(&context.effects);
            context.effects.absorb(effects);
            if grew || size(&context.effects) != before {
                self.store.stale.append(&mut context.readers);
            }
            self.envs.release(mark);
        }
        (self.store.reader, self.effects) = outer;
        self.contexts[id.0].running = false;
    }

    /// Hands `inputs` to a context, and gives its results so far.
    fn enter(&mut self, id: ContextId, inputs: &[Value]) -> Value {
        self.spend(4 + inputs.iter().map(|input| 1 + input.cells.len() / 4).sum::<usize>());
        let context = &mut self.contexts[id.0];
        if context.inputs.iter_mut().zip(inputs).fold(false, |grew, (slot, input)| slot.grow(input) | grew) {
            self.store.stale.insert(id);
        }
        deep(|| self.run(id));
        self.contexts[id.0].readers.insert(self.store.reader);
        self.contexts[self.store.reader.0].callees.insert(id);
        self.context(id).result.value.clone()
    }

    /// The effects of a context, as its caller at `site` sees them.
    fn effects_at(&mut self, id: ContextId, site: Option<ExprId>) -> Effects {
        let context = self.context(id);
        let site = site.filter(|&site| !self.is_built_in(site));
        let blame = |&hazard: &Hazard| {
            if self.is_built_in(hazard.site) { Hazard { call: hazard.call.or(site), ..hazard } } else { hazard }
        };
        let hazards: BTreeSet<Hazard> = context.effects.hazards.iter().map(blame).collect();
        let effects = Effects { raises: context.raises.value.clone(), hazards, ..context.effects };
        self.spend(effects.hazards.len() / 2);
        effects
    }

    pub(super) fn constant(&mut self, constant: ConstantId) -> Value {
        let Some((definition, position)) =
            self.definitions.get(constant).filter(|_| !self.is_out_of_sight(self.program[constant].span))
        else {
            let ty = self.program[constant].data_type.as_ref();
            return ty.map_or_else(Value::any, |ty| self.store.of_type(self.program, ty));
        };
        let id = self.shared_context(Key::Definition(definition), Body::Root(Root::Expr(definition)));
        let value = self.enter(id, &[]);
        let Some(position) = position else { return value };
        let fields: Vec<Value> = value.cells.iter().map(|&cell| self.store.read(cell).swap_remove(position)).collect();
        Value::union(&fields)
    }

    /// Calls `function`, which holds `held`, on the arguments from `start` on. With the result comes the context, if
    /// the function took exactly those.
    pub(super) fn call(
        &mut self,
        site: Option<ExprId>,
        function: FunctionId,
        mut held: Vec<Value>,
        (args, start): (&[Value], usize),
    ) -> (Value, Option<ContextId>) {
        let captures = self.program[function].captures.len();
        let count = captures + self.program[function].params.len() - held.len();
        let Some(taken) = args.get(start..start + count) else {
            held.extend_from_slice(&args[start..]);
            return (self.store.build(Kind::Closure(function, held.len() - captures), site, &held), None);
        };
        held.extend_from_slice(taken);
        if self.is_out_of_sight(self.program[function].span) {
            held.iter().for_each(|value| self.escape(value));
            return (self.apply(site, &Value::any(), (args, start + count)), None);
        }
        let key = Key::Call(self.store.reader, site, start, function);
        let id = self.keys.get(&key).copied().unwrap_or_else(|| self.choose_context(site, function, &held));
        self.keys.insert(key, id);
        if let Some(facts) = &mut self.facts {
            let caller = if let Body::Function(id) = self.contexts[self.store.reader.0].body { Some(id) } else { None };
            facts.callers.entry(function).or_default().insert(Edge { site, caller, start, count });
        }
        let result = self.enter(id, &held);
        let effects = self.effects_at(id, site);
        self.effects.absorb(effects);
        if start + count == args.len() {
            (result, Some(id))
        } else {
            (self.apply(site, &result, (args, start + count)), None)
        }
    }

    pub(super) fn apply(&mut self, site: Option<ExprId>, callee: &Value, (args, start): (&[Value], usize)) -> Value {
        let mut result = Value::default();
        let wrong = callee.keeping(|cell| !matches!(self.store.kind(cell), Kind::Closure(..)));
        self.fault(site, &wrong, "a call needs a function");
        if callee.any {
            args[start..].iter().for_each(|arg| self.escape(arg));
            self.effects.raises.any = true;
            result.any = true;
            self.facts.iter_mut().for_each(|facts| facts.calls_unknown_code = true);
        }
        for &cell in &callee.cells {
            if let Kind::Closure(function, _) = *self.store.kind(cell) {
                let held = self.store.read(cell);
                result.join(&deep(|| self.call(site, function, held, (args, start))).0);
            }
        }
        result
    }

    /// What a context's argument is known to be when the result is `truth`.
    pub(super) fn tested(&self, id: ContextId, truth: bool, position: usize) -> &Value {
        &self.context(id).tested[usize::from(truth)][position].value
    }

    /// The cells in `value`, at any depth, and whether any part of it is arbitrary. Closures are not opened.
    pub(super) fn parts(&mut self, value: &Value) -> (Vec<CellId>, bool) {
        let (mut cells, mut any) = (value.cells.to_vec(), value.any);
        let mut seen: FxHashSet<CellId> = cells.iter().copied().collect();
        let mut next = 0;
        while let Some(&cell) = cells.get(next) {
            next += 1;
            if matches!(self.store.kind(cell), Kind::Data(_)) {
                for field in self.store.read(cell) {
                    self.spend(1 + field.cells.len() / 8);
                    any |= field.any;
                    cells.extend(field.cells.into_iter().filter(|&cell| seen.insert(cell)));
                }
            }
        }
        (cells, any)
    }

    /// Lets arbitrary code have `value`: every function in it may be called on anything, and so on with the results.
    pub(super) fn escape(&mut self, value: &Value) {
        let (mut pending, mut seen) = (vec![value.clone()], FxHashSet::default());
        while let Some(value) = pending.pop() {
            for cell in self.parts(&value).0 {
                let Kind::Closure(function, _) = *self.store.kind(cell) else { continue };
                if !seen.insert(cell) {
                    continue;
                }
                let id = self.shared_context(Key::Escaped(function), Body::Function(function));
                let mut inputs = self.store.read(cell);
                inputs.resize(self.context(id).inputs.len(), Value::any());
                pending.push(self.enter(id, &inputs));
                let effects = self.effects_at(id, None);
                pending.push(effects.raises);
                self.effects.hazards.extend(effects.hazards);
                self.facts.iter_mut().for_each(|facts| facts.escaped.extend([function]));
            }
        }
    }

    /// Notes a type fault at `site` for whatever is in `wrong`.
    pub(super) fn fault(&mut self, site: Option<ExprId>, wrong: &Value, need: &'static str) {
        self.effects.faults |= !wrong.is_empty();
        let definite = wrong.definite();
        if let Some(site) = site.filter(|_| !definite.is_empty()) {
            let detail = |flow: &Self| Detail { need, sample: flow.sample(&definite).text(), value: definite };
            self.hazard(WarningKind::TypeFault, site, detail);
        }
    }

    pub(super) fn hazard(&mut self, kind: WarningKind, site: ExprId, detail: impl FnOnce(&Self) -> Detail) {
        if !self.trace.details.contains_key(&(kind, site)) {
            self.trace.details.insert((kind, site), detail(self));
        }
        self.effects.hazards.insert(Hazard { kind, site, call: None });
    }
}
