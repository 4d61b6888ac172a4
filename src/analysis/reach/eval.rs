//! Symbolic evaluation of an expression towards a wanted result or error.

use std::rc::Rc;

use super::machine::{Arms, Machine, Scope, Task, Want};
use super::terms::{Head, Need, Node, Step, Stop, Term, require};
use super::types::TypeId;
use crate::core::{Arithmetic, ConstantId, CtorId, ExprId, ExprKind, FunctionId, Primitive, Unknown};
use crate::solver::{Int, Operand, Relation};
use crate::syntax::deep;

impl Machine<'_> {
    /// Whether the abstract interpreter leaves it possible that `expr` ends as wanted.
    pub fn may(&mut self, expr: ExprId, want: Want) -> bool {
        let (Want::Value(term), Some(fact)) = (want, self.facts.fact(expr)) else {
            return if let Want::Raise(_) = want { self.facts.may_raise(expr) } else { self.facts.may_reach(expr) };
        };
        fact.any
            || match self.terms.node(term) {
                Node::Data(ctor, _) => fact.ctors.contains(ctor),
                Node::Int(_, _) if fact.ints.is_empty() => false,
                Node::Int(operand, _) => {
                    let (low, high) = match operand {
                        Operand::Known(n) => (Some(n.clone()), Some(n.clone())),
                        Operand::Var(var) => self.terms.solver.bounds(*var),
                    };
                    self.terms.work += 3;
                    fact.ints.overlaps(low.map(|n| n.to_bigint()), high.map(|n| n.to_bigint()))
                }
                Node::Str(_) => fact.strings,
                Node::Closure(..) => fact.functions,
                Node::Open(..) | Node::Link(_) => fact.returns(),
            }
    }

    /// Adds what the abstract interpreter knows of `expr` to the term for its value.
    fn inform(&mut self, expr: ExprId, term: Term) -> Step {
        let Some(fact) = self.facts.fact(expr).filter(|fact| fact.is_only_ints()) else { return Ok(()) };
        let value = self.terms.int(term)?;
        let known = |n: &num_bigint::BigInt| Operand::Known(n.clone().into());
        let (low, high) = fact.ints.bounds();
        low.map_or(Ok(()), |low| self.terms.post(Relation::AtMost, &known(low), &value))?;
        high.map_or(Ok(()), |high| self.terms.post(Relation::AtMost, &value, &known(high)))?;
        let Some((modulus, residue)) = fact.ints.stride() else { return Ok(()) };
        let solver = &mut self.terms.solver;
        let steps = Operand::Var(solver.new_var(0));
        let multiple = solver.apply(Arithmetic::Multiply, &steps, &known(&modulus), 0)?;
        let member = solver.apply(Arithmetic::Add, &multiple, &known(&residue), 0)?;
        self.terms.post(Relation::Equal, &value, &member)
    }

    /// The term for the result of `expr`, which must return.
    pub fn value(&mut self, expr: ExprId, scope: Scope, need: Need) -> Step<Term> {
        self.terms.spend(1)?;
        let program = self.program;
        let term = match &program[expr].kind {
            ExprKind::Literal(literal) => self.terms.with_head(&Head::of(literal)),
            ExprKind::Local(local) => {
                let term = self.lookup(scope, *local);
                if matches!(self.terms.node(term), Node::Open(..)) {
                    self.inform(expr, term)?;
                }
                term
            }
            ExprKind::Constant(constant) => self.constant(*constant)?,
            ExprKind::Function(function) => self.closure(*function, scope),
            ExprKind::Fresh | ExprKind::Wildcard => self.terms.fresh(),
            ExprKind::Construct(ctor, fields) => {
                let fields = self.values(fields, scope, if need == Need::All { need } else { Need::Nothing })?;
                self.terms.data(*ctor, &fields)
            }
            ExprKind::Primitive(Primitive::Arithmetic(operation), operands) => {
                let operands = self.values(operands, scope, need)?;
                self.terms.calculate(*operation, operands[0], operands[1])?
            }
            _ => {
                let result = self.terms.fresh();
                self.terms.demand(result, need);
                self.eval(expr, scope, Want::Value(result))?;
                let pending = matches!(self.terms.node(result), Node::Open(..) | Node::Int(Operand::Var(_), _));
                if pending {
                    self.inform(expr, result)?;
                }
                result
            }
        };
        self.terms.demand(term, need);
        Ok(term)
    }

    pub fn values(&mut self, exprs: &[ExprId], scope: Scope, need: Need) -> Step<Vec<Term>> {
        exprs.iter().map(|&expr| deep(|| self.value(expr, scope, need))).collect()
    }

    pub fn closure(&mut self, function: FunctionId, scope: Scope) -> Term {
        let captured: Rc<[Term]> =
            self.program[function].captures.iter().map(|&local| self.lookup(scope, local)).collect();
        self.terms.add(Node::Closure(function, captured))
    }

    /// A constant is computed as far as it is needed, like anything else.
    pub fn constant(&mut self, constant: ConstantId) -> Step<Term> {
        if let Some(&(_, term)) = self.constants.iter().find(|known| known.0 == constant) {
            return Ok(term);
        }
        let Some((definition, position)) = self.definitions.get(constant) else { return Ok(self.terms.fresh()) };
        let mut term = deep(|| self.value(definition, Scope::default(), Need::Nothing))?;
        if let Some(position) = position {
            let tuple = self.facts.fact(definition).and_then(|fact| fact.ctors.first());
            let Some(&tuple) = tuple else { return Ok(self.terms.fresh()) };
            self.terms.assume(term, &Head::Ctor(tuple))?;
            let Node::Data(_, fields) = self.terms.node(term) else { return Err(Stop) };
            term = fields[position];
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
        self.terms.spend(1)?;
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
                self.terms.impose(condition, TypeId::BOOL)?;
                Task::Branch(condition)
            }
            (ExprKind::Match { subject, .. }, _) => {
                Task::Arms(Arms { subject: self.value(*subject, scope, Need::Nothing)?, next: 0, until: None })
            }
            (ExprKind::Try { body, .. }, _) if !self.facts.may_raise(*body) => return self.eval(*body, scope, want),
            (ExprKind::Try { .. }, _) => Task::Try,
            (ExprKind::Free { unknowns, body, .. }, _) => {
                let scope = self.bind_unknowns(unknowns, scope);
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
                let mut terms = self.values(operands, scope, self.need_for(want, Need::All))?;
                let mut written: Vec<(ExprId, Term)> = operands.iter().copied().zip(terms.clone()).collect();
                while let Some((expr, term)) = written.pop() {
                    match (&program[expr].kind, self.terms.node(term)) {
                        (ExprKind::Wildcard, _) => terms.push(term),
                        (ExprKind::Construct(_, exprs), Node::Data(_, fields)) => {
                            written.extend(exprs.iter().copied().zip(fields.iter().copied()));
                        }
                        _ => {}
                    }
                }
                Task::Primitive(terms.into())
            }
            (kind, Want::Value(result)) => {
                let need = if matches!(kind, ExprKind::Primitive(..)) { need } else { self.terms.need(result) };
                let value = self.value(expr, scope, need)?;
                return self.terms.unify(result, value);
            }
        };
        self.start(expr, task, scope, want)
    }

    fn raise(&mut self, primitive: Primitive, operands: &[Term], error: Term) -> Step {
        match primitive {
            Primitive::Raise => self.terms.unify(error, operands[0]),
            Primitive::Arithmetic(Arithmetic::Divide | Arithmetic::Remainder) => {
                self.terms.demand(operands[1], Need::Head);
                self.terms.assume(operands[1], &Head::Number(Int::ZERO))?;
                self.terms.assume(error, &Head::Ctor(CtorId::DIVISION_BY_ZERO))
            }
            _ => Err(Stop),
        }
    }

    /// Requires `expr` to be `true`, or to be `false`.
    pub fn assume(&mut self, expr: ExprId, scope: Scope, truth: bool) -> Step {
        let truth = self.terms.truth(truth);
        self.eval(expr, scope, Want::Value(truth))
    }

    pub fn bind_unknowns(&mut self, unknowns: &[Unknown], scope: Scope) -> Scope {
        unknowns.iter().fold(scope, |scope, unknown| {
            let ty = unknown.ty.as_ref().map_or(TypeId::ANY, |ty| self.terms.types.id(ty));
            let term = self.terms.typed(ty);
            self.bind(scope, unknown.local, term)
        })
    }

    /// The scope of a function's body, given what it captures and then its arguments.
    pub fn body_scope(&mut self, function: FunctionId, inputs: &[Term], scope: Scope) -> Scope {
        let function = &self.program[function];
        let locals = function.captures.iter().chain(&function.params);
        locals.zip(inputs).fold(scope.emptied(), |scope, (&local, &term)| self.bind(scope, local, term))
    }
}
