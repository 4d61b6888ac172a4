//! Expressions whose result is given: tests become constraints, and data becomes a pattern.

use super::{Compiler, Target};
use crate::core::{CtorId, ExprId, ExprKind, LocalId, PatternId, PatternKind, Primitive, Program};
use crate::engine::code::{Fields, Op, Operand, Reg, Shape};
use crate::engine::state::Kinds;
use crate::engine::value::Value;
use crate::syntax::deep;

impl Compiler<'_> {
    /// Compiles `expr` if its target gives a better way than to compute it and compare. Returns whether it did.
    pub(super) fn goal(&mut self, expr: ExprId, target: Target) -> bool {
        match (&self.program[expr].kind, target) {
            (ExprKind::Construct(..) | ExprKind::Fresh | ExprKind::Wildcard, Target::Term { wanted, tail, .. }) => {
                self.unify_data(expr, wanted, tail);
            }
            (ExprKind::Exists { unknowns, body }, Target::Bool { truth: true, monotone, tail, .. }) => {
                self.declare(unknowns);
                self.expr(*body, Target::Bool { truth: true, strict: true, monotone, tail });
            }
            (ExprKind::Either(arms), Target::Bool { truth: true, monotone, tail, .. }) => {
                self.either(expr, arms, Target::Bool { truth: true, strict: true, monotone, tail });
            }
            (ExprKind::Primitive(primitive, operands), Target::Bool { truth, tail, .. }) => {
                return self.constraint(*primitive, operands, truth, tail);
            }
            _ => return false,
        }
        true
    }

    fn constraint(&mut self, primitive: Primitive, operands: &[ExprId], truth: bool, tail: bool) -> bool {
        let op: &dyn Fn(&[Operand]) -> Op = match (primitive, truth) {
            (Primitive::Equal, true) | (Primitive::NotEqual, false) => {
                self.equate(operands[0], operands[1], tail);
                return true;
            }
            (Primitive::Equal | Primitive::NotEqual, _) => &|args| Op::Differ { a: args[0], b: args[1] },
            (Primitive::Order(order), _) => {
                &move |args| Op::Require { order: order.when(truth), a: args[0], b: args[1] }
            }
            (Primitive::IsInt, _) => &|args| Op::Restrict { from: args[0], kinds: Kinds::INT.when(truth) },
            (Primitive::IsString, _) => &|args| Op::Restrict { from: args[0], kinds: Kinds::TEXT.when(truth) },
            (Primitive::Absent, true) => &|args| Op::KeepOut { a: args[0], whole: args[1] },
            _ => return false,
        };
        let args = self.operands(operands);
        self.emit(op(&args));
        true
    }

    /// Makes `a` and `b` equal. One is evaluated, and the other is told what to be.
    fn equate(&mut self, a: ExprId, b: ExprId, tail: bool) {
        let kinds = (&self.program[a].kind, &self.program[b].kind);
        if let (ExprKind::Construct(first, left), ExprKind::Construct(second, right)) = kinds
            && first == second
            && self.is_data(a)
            && self.is_data(b)
        {
            return left.iter().zip(right).for_each(|(&a, &b)| deep(|| self.equate(a, b, false)));
        }
        if self.define(a, b) || self.define(b, a) {
            return;
        }
        let effort = |expr: ExprId| match self.program[expr].kind {
            ExprKind::Local(_) => 0,
            ExprKind::Wildcard | ExprKind::Fresh => 2,
            _ if self.is_data(expr) => 1,
            _ => 3,
        };
        let (evaluated, told) = if effort(b) < effort(a) { (b, a) } else { (a, b) };
        let first_free = self.next_register;
        let wanted = self.without_wildcards(evaluated);
        let target = Target::Term { wanted, never_false: false, tail };
        // Data is unified at the comparison's place, so that a clash is reported there.
        if !(self.is_data(told) && self.goal(told, target)) {
            if self.is_data(told) {
                let value = self.operand(told);
                self.deliver(value, target);
            } else {
                self.expr(told, target);
            }
        }
        self.next_register = first_free;
    }

    /// If `name` is an unknown that is not made yet, it simply names the value of `value`.
    fn define(&mut self, name: ExprId, value: ExprId) -> bool {
        let ExprKind::Local(local) = self.program[name].kind else { return false };
        if !self.unmade.contains_key(&local) || self.is_watched(name) || self.engine.free(value).contains(&local) {
            return false;
        }
        let first_free = self.next_register;
        let from = self.without_wildcards(value);
        let to = self.unmade.remove(&local).expect("the value does not mention it");
        self.emit(Op::Copy { to, from });
        self.bind(local, Operand::register(to));
        self.next_register = first_free;
        true
    }

    /// Evaluates one side of an equation, in which a wildcard is as good as a fresh unknown.
    fn without_wildcards(&mut self, expr: ExprId) -> Operand {
        let mut pending = vec![expr];
        while let Some(part) = pending.pop() {
            match &self.program[part].kind {
                ExprKind::Construct(_, fields) => pending.extend(fields),
                ExprKind::Wildcard => {
                    let to = self.reserve(1);
                    self.emit(Op::Fresh { to });
                    self.unify_data(expr, Operand::register(to), false);
                    return Operand::register(to);
                }
                _ => {}
            }
        }
        self.operand(expr).kept()
    }

    /// Unifies the outline of `expr` first, so that each part of it that must run knows what is wanted of it.
    fn unify_data(&mut self, expr: ExprId, with: Operand, tail: bool) {
        let mut holes = Vec::new();
        let shape = self.outline(expr, &mut holes);
        self.emit(Op::Unify { with, shape: Box::new(shape) });
        for (index, &(hole, register)) in holes.iter().enumerate() {
            let tail = tail && index + 1 == holes.len();
            self.expr(hole, Target::Term { wanted: Operand::register(register), never_false: false, tail });
        }
    }

    fn outline(&mut self, expr: ExprId, holes: &mut Vec<(ExprId, Reg)>) -> Shape {
        match &self.program[expr].kind {
            ExprKind::Construct(ctor, fields) => {
                let fields = fields.iter().map(|&field| deep(|| self.part_of_outline(field, holes))).collect();
                data_shape(*ctor, fields)
            }
            _ => Shape::Any,
        }
    }

    fn part_of_outline(&mut self, expr: ExprId, holes: &mut Vec<(ExprId, Reg)>) -> Shape {
        match &self.program[expr].kind {
            _ if self.is_watched(expr) => {}
            ExprKind::Construct(..) | ExprKind::Fresh | ExprKind::Wildcard => return self.outline(expr, holes),
            ExprKind::Literal(literal) => return Shape::Const(Value::literal(literal)),
            ExprKind::Constant(constant) if let Some(value) = self.engine.constant(*constant) => {
                return Shape::Const(value);
            }
            ExprKind::Local(local) => {
                let Some(register) = self.unmade.remove(local) else { return self.shape_of(self.locals[local]) };
                self.locals.insert(*local, Operand::register(register));
                return Shape::Bind(register);
            }
            _ => {}
        }
        let register = self.reserve(1);
        holes.push((expr, register));
        Shape::Bind(register)
    }
}

/// A pattern as a shape, with `bind` for each of its names.
pub(super) fn pattern_shape(program: &Program, pattern: PatternId, bind: &mut dyn FnMut(LocalId) -> Shape) -> Shape {
    match &program[pattern].kind {
        PatternKind::Any => Shape::Any,
        PatternKind::Bind(local) => bind(*local),
        PatternKind::Literal(literal) => Shape::Const(Value::literal(literal)),
        PatternKind::Construct(ctor, fields) => {
            data_shape(*ctor, fields.iter().map(|&field| deep(|| pattern_shape(program, field, bind))).collect())
        }
    }
}

/// A constructor over shapes. One over constants is a constant.
fn data_shape(ctor: CtorId, mut fields: Vec<Shape>) -> Shape {
    let is_constant = fields.iter().all(|field| matches!(field, Shape::Const(_)));
    if !is_constant {
        return Shape::Data(ctor, Fields::new(fields));
    }
    Shape::Const(Value::data(ctor, fields.len(), |index| match &mut fields[index] {
        Shape::Const(value) => value.take(),
        _ => Value::EMPTY,
    }))
}
