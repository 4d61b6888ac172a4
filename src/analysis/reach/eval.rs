//! Symbolic evaluation of an expression towards a wanted result or error.

use super::machine::{Arms, Machine, Scope, Task, Want};
use super::symbols::{Need, Step, Stop, Symbol, require};
use crate::core::TypeId;
use crate::core::{Arithmetic, ConstantId, CtorId, ExprId, ExprKind, FunctionId, Literal, Order, Primitive, Unknown};
use crate::engine::{Form, Head, Store};
use crate::syntax::deep;

impl Machine<'_> {
    /// Whether the abstract interpreter leaves it possible that `expr` ends as wanted.
    pub fn may(&mut self, expr: ExprId, want: Want) -> bool {
        let (Want::Value(term), Some(fact)) = (want, self.facts.fact(expr)) else {
            return if let Want::Raise(_) = want { self.facts.may_raise(expr) } else { self.facts.may_reach(expr) };
        };
        fact.any
            || match self.symbols.form(term) {
                Form::Data(ctor) => fact.ctors.contains(&ctor),
                Form::Int(_) if fact.ints.is_empty() => false,
                Form::Int(_) => {
                    let (low, high) = self.symbols.store.bounds(&self.symbols[term]);
                    self.symbols.work += 3;
                    fact.ints.overlaps(low.map(|n| n.to_bigint()), high.map(|n| n.to_bigint()))
                }
                Form::String(_) => fact.strings,
                Form::Closure(_) => fact.functions,
                Form::Open => fact.returns(),
            }
    }

    /// Adds what the abstract interpreter knows of `expr` to the term for its value.
    fn inform(&mut self, expr: ExprId, term: Symbol) -> Step {
        let Some(fact) = self.facts.fact(expr).filter(|fact| fact.is_only_ints()) else { return Ok(()) };
        let symbols = &mut self.symbols;
        symbols.assume(term, &Head::AnyInt)?;
        // To give it its one value would make the call that gives it matter.
        if fact.ints.single().is_some() && !symbols.matters(term) {
            return Ok(());
        }
        let (low, high) = fact.ints.bounds();
        for (bound, order) in [(low, Order::AtLeast), (high, Order::AtMost)] {
            let bound = bound.map(|bound| symbols.literal(Literal::Int(bound.clone())));
            bound.map_or(Ok(()), |bound| symbols.order(order, term, bound))?;
        }
        let Some((modulus, residue)) = fact.ints.stride() else { return Ok(()) };
        let [modulus, residue] = [modulus, residue].map(|n| Store::literal(&Literal::Int(n)));
        symbols.learn([term; 2], |store, value, _| {
            let steps = store.fresh();
            let multiple = store.calculate(Arithmetic::Multiply, &steps, &modulus)?;
            let member = store.calculate(Arithmetic::Add, &multiple, &residue)?;
            store.unify(value, &member)
        })
    }

    /// The term for the result of `expr`, which must return.
    pub fn value(&mut self, expr: ExprId, scope: Scope, need: Need) -> Step<Symbol> {
        self.symbols.spend(1)?;
        let program = self.program;
        let term = match &program[expr].kind {
            ExprKind::Literal(literal) => self.symbols.literal(literal.clone()),
            ExprKind::Local(local) => {
                let term = self.lookup(scope, *local);
                if matches!(self.symbols.form(term), Form::Open) {
                    self.inform(expr, term)?;
                }
                term
            }
            ExprKind::Constant(constant) => self.constant(*constant)?,
            ExprKind::Function(function) => self.closure(*function, scope),
            ExprKind::Fresh => self.symbols.fresh(),
            ExprKind::Wildcard => self.symbols.add(Store::wildcard()),
            ExprKind::Construct(ctor, fields) => {
                let fields = self.values(fields, scope, if need == Need::All { need } else { Need::Nothing })?;
                self.symbols.data(*ctor, &fields)
            }
            ExprKind::Primitive(Primitive::Arithmetic(operation), operands) => {
                let operands = self.values(operands, scope, need)?;
                self.symbols.calculate(*operation, operands[0], operands[1])?
            }
            _ => {
                let result = self.symbols.fresh();
                self.symbols.demand(result, need);
                self.eval(expr, scope, Want::Value(result))?;
                if self.symbols.store.is_unknown(&self.symbols[result]) {
                    self.inform(expr, result)?;
                }
                result
            }
        };
        self.symbols.demand(term, need);
        Ok(term)
    }

    pub fn values(&mut self, exprs: &[ExprId], scope: Scope, need: Need) -> Step<Vec<Symbol>> {
        exprs.iter().map(|&expr| deep(|| self.value(expr, scope, need))).collect()
    }

    pub fn closure(&mut self, function: FunctionId, scope: Scope) -> Symbol {
        let captured: Vec<Symbol> =
            self.program[function].captures.iter().map(|&local| self.lookup(scope, local)).collect();
        self.symbols.closure(function, &captured)
    }

    /// A constant is computed as far as it is needed, like anything else.
    pub fn constant(&mut self, constant: ConstantId) -> Step<Symbol> {
        if let Some(&(_, term)) = self.constants.iter().find(|known| known.0 == constant) {
            return Ok(term);
        }
        let Some((definition, position)) = self.definitions.get(constant) else {
            // Data has no expression, and is known whole.
            let value = self.engine.value_of(constant).unwrap_or_else(|| self.symbols.store.fresh());
            return Ok(self.symbols.add(value));
        };
        let mut term = deep(|| self.value(definition, Scope::default(), Need::Nothing))?;
        if let Some(position) = position {
            let tuple = self.facts.fact(definition).and_then(|fact| fact.ctors.first());
            let Some(&tuple) = tuple else { return Ok(self.symbols.fresh()) };
            self.symbols.assume(term, &Head::Ctor(tuple))?;
            term = self.symbols.fields(term)[position];
        }
        self.constants.push((constant, term));
        Ok(term)
    }

    /// The parts of `expr` that are evaluated first, whatever they give, and whose errors it does not catch.
    pub fn operands(&self, expr: ExprId) -> Vec<ExprId> {
        match &self.program[expr].kind {
            ExprKind::Construct(..) | ExprKind::Apply(..) | ExprKind::Primitive(..) => self.program.parts(expr),
            ExprKind::Let { value: first, .. }
            | ExprKind::If { condition: first, .. }
            | ExprKind::Match { subject: first, .. }
            | ExprKind::Grab { count: Some(first), .. } => vec![*first],
            _ => Vec::new(),
        }
    }

    pub fn eval(&mut self, expr: ExprId, scope: Scope, want: Want) -> Step {
        self.symbols.spend(1)?;
        require(self.may(expr, want))?;
        if matches!(want, Want::Raise(_)) && self.operands(expr).into_iter().any(|part| self.facts.may_raise(part)) {
            return self.start(expr, Task::Blame, scope, want);
        }
        deep(|| self.perform(expr, scope, want))
    }

    /// Evaluates `expr`, whose operands must all return.
    pub fn perform(&mut self, expr: ExprId, scope: Scope, want: Want) -> Step {
        let program = self.program;
        let need = self.need_for(want, Need::Head);
        let task = match (&program[expr].kind, want) {
            (ExprKind::Apply(callee, args), _) => {
                Task::Apply(self.value(*callee, scope, need)?, self.values(args, scope, Need::Nothing)?.into())
            }
            (ExprKind::Let { local, value, body }, _) => {
                let value = self.value(*value, scope, Need::Nothing)?;
                let scope = self.bind(scope, *local, value);
                return self.eval(*body, scope, want);
            }
            (ExprKind::If { condition, .. }, _) => {
                let condition = self.value(*condition, scope, need)?;
                self.symbols.impose(condition, TypeId::BOOL)?;
                Task::Branch(condition)
            }
            (ExprKind::Match { subject, .. }, _) => {
                Task::Arms(Arms { subject: self.value(*subject, scope, Need::Nothing)?, next: 0, until: None })
            }
            (ExprKind::Try { body, .. }, _) if !self.facts.may_raise(*body) => return self.eval(*body, scope, want),
            (ExprKind::Try { .. }, _) => Task::Try,
            (ExprKind::Free { unknowns, body, .. }, _) => {
                let scope = self.bind_unknowns(unknowns, scope)?;
                return self.eval(*body, scope, want);
            }
            (ExprKind::Primitive(primitive, operands), Want::Raise(error)) => {
                let operands = self.values(operands, scope, Need::Nothing)?;
                return self.raise(*primitive, &operands, error);
            }
            (_, Want::Raise(_)) | (ExprKind::Primitive(Primitive::Raise | Primitive::Fail, _), _) => return Err(Stop),
            (ExprKind::Exists { .. } | ExprKind::Either(_), _) => Task::Search,
            // The answers of an inner search are left open. A replay checks them.
            (ExprKind::Grab { .. }, _) => return Ok(()),
            (ExprKind::Primitive(primitive, operands), _) if !matches!(primitive, Primitive::Arithmetic(_)) => {
                Task::Primitive(self.values(operands, scope, self.need_for(want, Need::All))?.into())
            }
            (kind, Want::Value(result)) => {
                let need = if matches!(kind, ExprKind::Primitive(..)) { need } else { self.symbols.need(result) };
                let value = self.value(expr, scope, need)?;
                return self.symbols.unify(result, value);
            }
        };
        self.start(expr, task, scope, want)
    }

    fn raise(&mut self, primitive: Primitive, operands: &[Symbol], error: Symbol) -> Step {
        match primitive {
            Primitive::Raise => self.symbols.unify(error, operands[0]),
            Primitive::Arithmetic(Arithmetic::Divide | Arithmetic::Remainder) => {
                self.symbols.demand(operands[1], Need::Head);
                self.symbols.assume(operands[1], &Head::Literal(Literal::Int(0.into())))?;
                self.symbols.assume(error, &Head::Ctor(CtorId::DIVISION_BY_ZERO))
            }
            _ => Err(Stop),
        }
    }

    /// Requires `expr` to be `true`, or to be `false`.
    pub fn assume(&mut self, expr: ExprId, scope: Scope, truth: bool) -> Step {
        let truth = self.symbols.truth(truth);
        self.eval(expr, scope, Want::Value(truth))
    }

    pub fn bind_unknowns(&mut self, unknowns: &[Unknown], scope: Scope) -> Step<Scope> {
        unknowns.iter().try_fold(scope, |scope, unknown| {
            let term = self.symbols.fresh();
            unknown.ty.iter().try_for_each(|ty| self.symbols.impose(term, self.symbols.store.type_id(ty)))?;
            Ok(self.bind(scope, unknown.local, term))
        })
    }

    /// The scope of a function's body, given what it captures and then its arguments.
    pub fn body_scope(&mut self, function: FunctionId, inputs: &[Symbol], scope: Scope) -> Scope {
        let function = &self.program[function];
        let locals = function.captures.iter().chain(&function.params);
        locals.zip(inputs).fold(scope.emptied(), |scope, (&local, &term)| self.bind(scope, local, term))
    }
}
