//! Turns the boundary of each comparison into branches, so that the search for branches finds it too.
//!
//! Invariant: the changed program has the same outcomes, and every expression keeps its id.

use crate::analysis::bodies::Body;
use crate::core::{Arithmetic, Conditional, CtorId, ExprId, ExprKind, Literal, Local, Order, Primitive, Program};
use crate::syntax::Span;

/// Rewrites the comparisons in the user's functions. Returns two new expressions for each, of which one runs when it
/// is only just true, and the other when it is only just false.
pub fn mark(program: &mut Program, bodies: &[Body]) -> Vec<ExprId> {
    let functions = bodies.iter().filter(|body| body.function.is_some() && !body.is_built_in);
    let exprs: Vec<ExprId> = functions.flat_map(|body| program.descendants(body.expr)).collect();
    let mut marks = Vec::new();
    for expr in exprs {
        let mut writer = Writer { span: program[expr].span, program };
        let (kind, sides) = match writer.program[expr].kind.clone() {
            ExprKind::Primitive(Primitive::Order(order), operands) => writer.order(order, &operands),
            test @ ExprKind::Primitive(Primitive::Equal | Primitive::NotEqual, _) => {
                let (condition, sides) =
                    (writer.add(test), [CtorId::TRUE, CtorId::FALSE].map(|truth| writer.atom(truth)));
                (ExprKind::If { condition, then: sides[0], otherwise: sides[1], written: Conditional::If }, sides)
            }
            _ => continue,
        };
        program[expr].kind = kind;
        marks.extend(sides);
    }
    marks
}

struct Writer<'a> {
    program: &'a mut Program,
    span: Span,
}

impl Writer<'_> {
    fn add(&mut self, kind: ExprKind) -> ExprId {
        self.program.expr(self.span, kind)
    }

    fn atom(&mut self, ctor: CtorId) -> ExprId {
        self.add(ExprKind::Construct(ctor, Vec::new()))
    }

    fn primitive<const N: usize>(&mut self, primitive: Primitive, operands: [ExprKind; N]) -> ExprKind {
        ExprKind::Primitive(primitive, operands.map(|operand| self.add(operand)).into())
    }

    fn when(&mut self, test: ExprKind, then: ExprId, otherwise: Option<ExprId>) -> ExprId {
        let (condition, otherwise) = (self.add(test), otherwise.unwrap_or_else(|| self.atom(CtorId::UNIT)));
        self.add(ExprKind::If { condition, then, otherwise, written: Conditional::If })
    }

    /// `a < b` becomes `let x = a in let y = b in let r = x < y in let _ = if x == y then ON else if is_int x then
    /// if x + 1 == y then BESIDE in r`.
    fn order(&mut self, order: Order, operands: &[ExprId]) -> (ExprKind, [ExprId; 2]) {
        let locals @ [x, y, result, _] =
            [(); 4].map(|()| self.program.add_local(Local { name: "_".to_owned(), span: self.span }));
        let (sides, name) = ([(); 2].map(|()| self.atom(CtorId::UNIT)), ExprKind::Local);
        let step = if matches!(order, Order::Less | Order::AtLeast) { 1 } else { -1 };
        let step = ExprKind::Literal(Literal::Int(step.into()));
        let moved = self.primitive(Primitive::Arithmetic(Arithmetic::Add), [name(x), step]);
        let is_beside = self.primitive(Primitive::Equal, [moved, name(y)]);
        let beside = self.when(is_beside, sides[1], None);
        let is_int = self.primitive(Primitive::IsInt, [name(x)]);
        let unequal = self.when(is_int, beside, None);
        let is_on = self.primitive(Primitive::Equal, [name(x), name(y)]);
        let marks = self.when(is_on, sides[0], Some(unequal));
        let test = self.primitive(Primitive::Order(order), [name(x), name(y)]);
        let values = [operands[0], operands[1], self.add(test), marks];
        let bind = |body, (local, value)| ExprKind::Let { local, value, body: self.add(body) };
        (locals.into_iter().zip(values).rfold(name(result), bind), sides)
    }
}
