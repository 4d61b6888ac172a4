//! Evaluates code that does not search, on unknowns and from left to right, in one case.

use std::cmp::Ordering;

use super::case::{Halt, Step, assumed};
use super::{Prover, Side};
use crate::core::{
    Arithmetic, Arm, ConstantId, CtorId, ExprId, ExprKind, FunctionId, Literal, LocalId, Order, PatternId, PatternKind,
    Primitive, Type, TypeId,
};
use crate::engine::{Form, Handle, Head, Store};
use crate::syntax::deep;

pub type Locals = Vec<(LocalId, Handle)>;

fn lookup(locals: &Locals, local: LocalId) -> Step<Handle> {
    locals.iter().rev().find(|each| each.0 == local).map(|each| each.1.clone()).ok_or(Halt::Stuck)
}

impl Prover<'_, '_> {
    pub fn eval(&mut self, expr: ExprId, locals: &mut Locals) -> Step<Handle> {
        self.spend()?;
        let outcome = deep(|| self.eval_kind(expr, locals));
        let (known, store) = (self.claim.known, &mut self.case.store);
        match &outcome {
            _ if self.side == Side::Theirs => {}
            Err(Halt::Raised(_)) if known.never_raise.contains(&expr) => return Err(Halt::Impossible),
            Ok(value) if let Some(bounds) = known.integers.get(&expr) => {
                assumed(store.decide(value, &Head::AnyInt, true))?;
                bounds
                    .iter()
                    .try_for_each(|(order, bound)| assumed(store.order(*order, value, &Store::literal(bound))))?;
            }
            _ => {}
        }
        outcome
    }

    fn eval_all(&mut self, exprs: &[ExprId], locals: &mut Locals) -> Step<Vec<Handle>> {
        exprs.iter().map(|&expr| self.eval(expr, locals)).collect()
    }

    fn eval_kind(&mut self, expr: ExprId, locals: &mut Locals) -> Step<Handle> {
        let engine = self.claim.engine;
        match &engine.program()[expr].kind {
            ExprKind::Literal(literal) => Ok(Store::literal(literal)),
            ExprKind::Local(local) => lookup(locals, *local),
            ExprKind::Constant(constant) => self.constant(*constant),
            ExprKind::Function(function) => {
                let captures = engine.program()[*function].captures.iter().map(|&local| lookup(locals, local));
                Ok(self.case.store.closure(*function, &captures.collect::<Step<Vec<_>>>()?))
            }
            ExprKind::Construct(ctor, fields) => {
                let fields = self.eval_all(fields, locals)?;
                Ok(self.case.store.data(*ctor, &fields))
            }
            ExprKind::Apply(callee, arguments) => {
                let (callee, arguments) = (self.eval(*callee, locals)?, self.eval_all(arguments, locals)?);
                self.apply(callee, &arguments)
            }
            ExprKind::Primitive(primitive, operands) => {
                let operands = self.eval_all(operands, locals)?;
                self.primitive(*primitive, &operands)
            }
            ExprKind::Let { local, value, body } => {
                let value = self.eval(*value, locals)?;
                locals.push((*local, value));
                self.eval(*body, locals)
            }
            ExprKind::If { condition, then, otherwise, .. } => {
                let branch = if self.test(*condition, locals)? { then } else { otherwise };
                self.eval(*branch, locals)
            }
            ExprKind::Match { subject, arms } => {
                let subject = self.eval(*subject, locals)?;
                self.arms(arms, &subject, self.case.store.data(CtorId::NO_MATCH, &[]), locals)
            }
            ExprKind::Try { body, error, arms } => match self.eval(*body, locals) {
                Err(Halt::Raised(raised)) => {
                    locals.push((*error, raised.clone()));
                    self.arms(arms, &raised, raised.clone(), locals)
                }
                outcome => outcome,
            },
            ExprKind::Fresh | ExprKind::Wildcard | ExprKind::Free { .. } => Err(Halt::Stuck),
            ExprKind::Exists { .. } | ExprKind::Either(_) | ExprKind::Grab { .. } => Err(Halt::Stuck),
        }
    }

    /// The engine's closures are not the store's, so a value that holds one is worked out again.
    pub fn constant(&mut self, constant: ConstantId) -> Step<Handle> {
        match (self.claim.engine.value_of(constant), self.claim.definitions.get(constant)) {
            (Some(value), _) if !value.holds_function() => Ok(value),
            (_, Some((definition, None))) => self.eval(definition, &mut Vec::new()),
            _ => Err(Halt::Stuck),
        }
    }

    fn test(&mut self, condition: ExprId, locals: &mut Locals) -> Step<bool> {
        let value = self.eval(condition, locals)?;
        if self.case.has(&value, &Head::Ctor(CtorId::TRUE))? {
            return Ok(true);
        }
        if self.case.has(&value, &Head::Ctor(CtorId::FALSE))? { Ok(false) } else { Err(Halt::NoResult) }
    }

    fn arms(&mut self, arms: &[Arm], subject: &Handle, error: Handle, locals: &mut Locals) -> Step<Handle> {
        for arm in arms {
            if self.fits(arm.pattern, subject, locals)?
                && arm.guard.map_or(Ok(true), |guard| self.test(guard, locals))?
            {
                return self.eval(arm.body, locals);
            }
        }
        Err(Halt::Raised(error))
    }

    fn fits(&mut self, pattern: PatternId, value: &Handle, locals: &mut Locals) -> Step<bool> {
        match &self.claim.engine.program()[pattern].kind {
            PatternKind::Any => {}
            PatternKind::Bind(local) => locals.push((*local, value.clone())),
            PatternKind::Literal(literal) => return self.case.has(value, &Head::Literal(literal.clone())),
            PatternKind::Construct(ctor, _) if !self.case.has(value, &Head::Ctor(*ctor))? => return Ok(false),
            PatternKind::Construct(_, patterns) => {
                for (&pattern, field) in patterns.iter().zip(self.case.store.fields(value)) {
                    if !deep(|| self.fits(pattern, &field, locals))? {
                        return Ok(false);
                    }
                }
            }
        }
        Ok(true)
    }

    pub fn apply(&mut self, mut callee: Handle, arguments: &[Handle]) -> Step<Handle> {
        for argument in arguments {
            let Form::Closure(function) = self.case.store.form(&callee) else { return Err(self.why_unknown(&callee)) };
            let (code, mut held) = (&self.claim.engine.program()[function], self.case.store.fields(&callee));
            held.push(argument.clone());
            callee = self.case.store.closure(function, &held);
            if held.len() == code.captures.len() + code.params.len() {
                callee = self.call(function, &callee)?;
            }
        }
        Ok(callee)
    }

    /// Evaluates the body of a call's function.
    pub fn open(&mut self, call: &Handle) -> Step<Handle> {
        let code = &self.claim.engine.program()[self.function_of(call)?];
        if code.is_tabled {
            return Err(Halt::Stuck);
        }
        let names = code.captures.iter().chain(&code.params).copied();
        self.eval(code.body, &mut names.zip(self.case.store.fields(call)).collect())
    }

    pub fn function_of(&self, call: &Handle) -> Step<FunctionId> {
        if let Form::Closure(function) = self.case.store.form(call) { Ok(function) } else { Err(Halt::Stuck) }
    }

    fn primitive(&mut self, primitive: Primitive, operands: &[Handle]) -> Step<Handle> {
        let (case, first, last) = (&mut self.case, &operands[0], &operands[operands.len() - 1]);
        if operands.iter().any(|operand| case.may_hold_function(operand)) {
            return Err(Halt::Stuck);
        }
        let truth = match primitive {
            Primitive::Raise => return Err(Halt::Raised(first.clone())),
            Primitive::Fail => return Err(Halt::NoResult),
            Primitive::Debug => return Ok(first.clone()),
            Primitive::Equal | Primitive::NotEqual => case.is_equal(first, last)? == (primitive == Primitive::Equal),
            Primitive::IsInt => case.has(first, &Head::AnyInt)?,
            Primitive::IsString => case.has(first, &Head::AnyString)?,
            Primitive::Order(order) if case.has(first, &Head::AnyInt)? && case.has(last, &Head::AnyInt)? => {
                case.is_in_order(order, first, last)?
            }
            Primitive::Order(order) => order.holds(self.ordering(first, last)?),
            Primitive::Arithmetic(_) if !(case.has(first, &Head::AnyInt)? && case.has(last, &Head::AnyInt)?) => {
                return Err(Halt::NoResult);
            }
            Primitive::Arithmetic(Arithmetic::Divide | Arithmetic::Remainder)
                if case.has(last, &Head::Literal(Literal::Int(0.into())))? =>
            {
                return Err(Halt::Raised(case.store.data(CtorId::DIVISION_BY_ZERO, &[])));
            }
            Primitive::Enumerate => return Err(Halt::Stuck),
            _ => return self.remembered(primitive, operands),
        };
        Ok(self.case.store.data(CtorId::of_bool(truth), &[]))
    }

    /// Of two values that are not both integers.
    fn ordering(&mut self, a: &Handle, b: &Handle) -> Step<Ordering> {
        let (less, case) = (Primitive::Order(Order::Less), &mut self.case);
        let is_turned = self
            .results
            .iter()
            .any(|(its, known, _)| *its == less && case.are_same(&known[0], b) && case.are_same(&known[1], a));
        let is_less = self.remembered(less, &if is_turned { [b, a] } else { [a, b] }.map(Handle::clone))?;
        Ok(match self.case.is_equal(a, b)? {
            true => Ordering::Equal,
            false if self.case.has(&is_less, &Head::Ctor(CtorId::TRUE))? != is_turned => Ordering::Less,
            false => Ordering::Greater,
        })
    }

    /// Equal operands give an equal result. Unless it is arithmetic, that is all that is known of the primitive, so it may
    /// meet a type fault wherever the reference has not used it.
    fn remembered(&mut self, primitive: Primitive, operands: &[Handle]) -> Step<Handle> {
        let case = &mut self.case;
        let is_it = |(its, known, _): &&(Primitive, Vec<Handle>, Handle)| {
            *its == primitive && known.iter().zip(operands).all(|(a, b)| case.are_same(a, b))
        };
        if let Some((.., result)) = self.results.iter().find(is_it) {
            return Ok(result.clone());
        }
        let result = match primitive {
            Primitive::Arithmetic(operation) => assumed(case.store.calculate(operation, &operands[0], &operands[1]))?,
            _ if self.side == Side::Theirs => return Err(Halt::Stuck),
            Primitive::Chars => case.unknown(case.store.type_id(&Type::List(Type::String.into())))?,
            Primitive::Cat | Primitive::Show => case.unknown(TypeId::TEXT)?,
            Primitive::Nodes => case.unknown(TypeId::INT)?,
            _ => case.unknown(TypeId::BOOL)?,
        };
        self.results.push((primitive, operands.to_vec(), result.clone()));
        Ok(result)
    }
}
