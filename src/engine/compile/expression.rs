//! Expressions, for their values.

use super::{Compiler, Target};
use crate::core::{Arithmetic, CtorId, ExprId, ExprKind, Primitive};
use crate::engine::code::{Note, Op, Operand, Procedure, Reg, Shape, SiteKey};
use crate::engine::state::{Filling, Kinds, Task};
use crate::engine::value::Value;
use crate::syntax::deep;

impl Compiler<'_> {
    pub(super) fn expr(&mut self, expr: ExprId, target: Target) {
        let (origin, first_free) = (std::mem::replace(&mut self.origin, expr), self.next_register);
        if self.is_watched(expr) {
            self.emit(Op::Note(Note::Visit));
        }
        deep(|| self.dispatch(expr, target));
        (self.origin, self.next_register) = (origin, first_free);
    }

    fn dispatch(&mut self, expr: ExprId, target: Target) {
        match &self.program[expr].kind {
            ExprKind::Apply(callee, args) => self.apply(*callee, args, target),
            ExprKind::Construct(CtorId::CONS, parts) if self.recurses_in_tail(parts[0], parts[1], target) => {}
            ExprKind::Let { local, value, body } => {
                let value = self.operand(*value);
                self.bind(*local, value);
                self.expr(*body, target);
            }
            ExprKind::Free { unknowns, body, projection: Some(projection) } if target.takes_false() => {
                self.branching(expr, |this| this.projected([expr, *body], unknowns, projection, target));
            }
            ExprKind::Free { unknowns, body, .. } => {
                self.engine.note_coins(unknowns, *body);
                self.declare(unknowns);
                self.expr(*body, target);
            }
            &ExprKind::If { condition, then, otherwise, .. } => {
                self.conditional(expr, [condition, then, otherwise], target)
            }
            ExprKind::Match { subject, arms } => self.branching(expr, |this| {
                let subjects =
                    this.engine.subjects(*subject, arms).into_iter().map(|part| this.in_register(part)).collect();
                this.arms(expr, subjects, target);
            }),
            ExprKind::Primitive(Primitive::Fail, operands) => {
                self.operand(operands[0]);
                self.emit(Op::Fail);
            }
            ExprKind::Primitive(Primitive::Raise, operands) => {
                let from = self.operand(operands[0]);
                self.emit(Op::Raise { from, again: false });
            }
            _ if self.goal(expr, target) => self.after_call(0, target),
            _ => {
                let to = if let Target::Register(register) = target { Some(register) } else { None };
                let value = self.compute(expr, to);
                self.deliver(value, target);
            }
        }
    }

    pub(super) fn deliver(&mut self, value: Operand, target: Target) {
        match target {
            Target::Register(to) if value == Operand::temporary(to) => return,
            Target::Register(to) => return self.emit(Op::Copy { to, from: value }),
            Target::Return => return self.emit_return(value),
            Target::Term { wanted, .. } => self.emit(Op::Unify { with: wanted, shape: Box::new(self.shape_of(value)) }),
            Target::Bool { truth, .. } if self.constant_of(value).and_then(Value::truth) == Some(truth) => {}
            Target::Bool { truth, strict, .. } => self.emit(Op::Expect { from: value, truth, strict }),
        }
        self.after_call(0, target);
    }

    pub(super) fn shape_of(&self, operand: Operand) -> Shape {
        self.constant_of(operand).map_or(Shape::Slot(operand.index() as u32), |value| Shape::Const(value.clone()))
    }

    /// Evaluates `expr` to wherever is cheapest.
    pub(super) fn operand(&mut self, expr: ExprId) -> Operand {
        if self.is_data(expr) {
            let origin = std::mem::replace(&mut self.origin, expr);
            let value = deep(|| self.compute(expr, None));
            self.origin = origin;
            return value;
        }
        let register = self.reserve(1);
        self.expr(expr, Target::Register(register));
        Operand::temporary(register)
    }

    pub(super) fn operands(&mut self, exprs: &[ExprId]) -> Vec<Operand> {
        exprs.iter().map(|&expr| self.operand(expr)).collect()
    }

    fn in_register(&mut self, expr: ExprId) -> Reg {
        let from = self.operand(expr);
        self.register_of(from)
    }

    pub(super) fn register_of(&mut self, from: Operand) -> Reg {
        if !from.is_constant() {
            return from.index() as Reg;
        }
        let to = self.reserve(1);
        self.emit(Op::Copy { to, from });
        to
    }

    /// Whether the top of `expr` is written out, with nothing to run.
    pub(super) fn is_data(&self, expr: ExprId) -> bool {
        use ExprKind::{Constant, Construct, Fresh, Function, Literal, Local, Wildcard};
        matches!(
            self.program[expr].kind,
            Literal(_) | Local(_) | Constant(_) | Function(_) | Fresh | Wildcard | Construct(..)
        ) && !self.is_watched(expr)
    }

    /// Emits the instruction that `op` makes for a register: `to` if given, or else the first that its operands took.
    fn produce(&mut self, to: Option<Reg>, first_free: Reg, op: impl FnOnce(Reg) -> Op) -> Operand {
        self.next_register = first_free;
        let to = to.unwrap_or_else(|| self.reserve(1));
        self.emit(op(to));
        Operand::temporary(to)
    }

    /// Evaluates a form that does not pass its target on.
    fn compute(&mut self, expr: ExprId, to: Option<Reg>) -> Operand {
        let first_free = self.next_register;
        match &self.program[expr].kind {
            ExprKind::Literal(literal) => self.constant(Value::literal(literal)),
            ExprKind::Wildcard => self.constant(Value::WILDCARD),
            ExprKind::Local(local) => self.local(*local),
            ExprKind::Fresh => self.produce(to, first_free, |to| Op::Fresh { to }),
            &ExprKind::Constant(constant) => match self.engine.constant(constant) {
                Some(value) => self.constant(value),
                None => self.produce(to, first_free, |_| Op::Undefined { constant }),
            },
            &ExprKind::Function(function) => match self.locals_of(&self.program[function].captures) {
                captures if captures.is_empty() => self.constant(Value::closure(function, 0, |_| Value::EMPTY)),
                captures => self.produce(to, first_free, |to| Op::Close { to, function, captures: captures.into() }),
            },
            ExprKind::Construct(ctor, fields) => self.construct(*ctor, fields, to),
            ExprKind::Primitive(primitive, operands) => self.primitive(*primitive, operands, to),
            ExprKind::Try { .. } => {
                let site = self.engine.site_id(SiteKey::Whole(expr));
                let captures = self.locals_of(&self.engine.site(site).captures);
                let to = to.unwrap_or_else(|| self.reserve(1));
                self.call(Procedure::Lifted(site), captures, Target::Register(to), false);
                Operand::temporary(to)
            }
            kind => {
                let site = self.engine.site_id(SiteKey::Whole(expr));
                let mut args = self.locals_of(&self.engine.site(site).captures);
                let task = if let ExprKind::Grab { count, .. } = kind {
                    args.push(match count {
                        Some(count) => self.operand(*count),
                        None => self.constant(Value::EMPTY),
                    });
                    Task::Grab(site)
                } else {
                    Task::Truth(site)
                };
                self.produce(to, first_free, |to| Op::Decide { to, task, args: args.into() })
            }
        }
    }

    fn construct(&mut self, ctor: CtorId, fields: &[ExprId], to: Option<Reg>) -> Operand {
        let first_free = self.next_register;
        let fields = self.operands(fields);
        if fields.iter().all(|field| field.is_constant()) {
            let value = Value::data(ctor, fields.len(), |index| self.constants[fields[index].index()].clone());
            return self.constant(value);
        }
        self.produce(to, first_free, |to| match fields[..] {
            [first, second] => Op::Pair { to, ctor, first, second },
            _ => Op::Build { to, ctor, fields: fields.into() },
        })
    }

    fn primitive(&mut self, primitive: Primitive, operands: &[ExprId], to: Option<Reg>) -> Operand {
        let first_free = self.next_register;
        let args = self.operands(operands);
        if primitive == Primitive::Debug {
            self.emit(Op::Debug { from: args[0] });
            return args[0];
        }
        let small = args.last().and_then(|&last| self.constant_of(last)?.small()).and_then(|n| i32::try_from(n).ok());
        self.produce(to, first_free, |to| match (primitive, small) {
            (Primitive::Arithmetic(op @ (Arithmetic::Add | Arithmetic::Subtract)), Some(n))
                if !args[0].is_constant() && n > 0 =>
            {
                Op::AddSmall { to, from: args[0].index() as Reg, amount: if op == Arithmetic::Add { n } else { -n } }
            }
            (Primitive::Arithmetic(Arithmetic::Add), _) if !args.iter().any(|arg| arg.is_constant()) => {
                Op::Add { to, a: args[0].index() as Reg, b: args[1].index() as Reg }
            }
            (Primitive::Arithmetic(op), _) => Op::Arithmetic { op, to, a: args[0], b: args[1] },
            _ => Op::Decide { to, task: task_of(primitive), args: args.into() },
        })
    }
}

/// The goal that a primitive parks as.
pub(super) fn task_of(primitive: Primitive) -> Task {
    match primitive {
        Primitive::Order(order) => Task::Order(order),
        Primitive::Equal => Task::Equal(true),
        Primitive::NotEqual => Task::Equal(false),
        Primitive::IsInt => Task::Kind(Kinds::INT),
        Primitive::IsString => Task::Kind(Kinds::TEXT),
        Primitive::Absent => Task::Absent,
        Primitive::Enumerate => Task::Enumerate(Filling::AtLeast(0)),
        Primitive::Chars => Task::Chars,
        Primitive::Cat => Task::Cat,
        Primitive::Show => Task::Show,
        Primitive::Nodes => Task::Nodes,
        Primitive::Arithmetic(_) | Primitive::Raise | Primitive::Fail | Primitive::Debug => {
            unreachable!("{primitive:?} has an instruction of its own")
        }
    }
}
