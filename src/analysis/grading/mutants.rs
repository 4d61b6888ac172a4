//! Mutants: the small mistakes that a test suite should notice, each a change to one node of the program.
//!
//! Invariant: a mutant is a well-formed program. A name is replaced only by another that is in scope there.

use crate::analysis::bodies::Body;
use crate::core::{
    Arithmetic, Arm, Conditional, CtorId, ExprId, ExprKind, Literal, LocalId, Order, PatternId, PatternKind, Primitive,
    Program,
};

/// A name is confused with this many of the others in scope, the nearest first.
const NAMES_CONFUSED: usize = 8;

pub enum Mutant {
    Expr(ExprId, ExprKind),
    Pattern(PatternId, PatternKind),
}

impl Mutant {
    pub fn apply(&self, program: &mut Program) {
        match self {
            Self::Expr(expr, kind) => program[*expr].kind = kind.clone(),
            Self::Pattern(pattern, kind) => program[*pattern].kind = kind.clone(),
        }
    }
}

/// The mutants of the user's code among `bodies`. The parts that they need are added to `program`.
pub fn mutants(program: &mut Program, bodies: &[Body]) -> Vec<Mutant> {
    let mut found = Vec::new();
    for body in bodies.iter().filter(|body| !body.is_built_in) {
        let function = body.function.map(|function| &program[function]);
        let outer = function.iter().flat_map(|each| each.captures.iter().chain(&each.params)).copied().collect();
        let mut pending: Vec<(ExprId, Vec<LocalId>)> = vec![(body.expr, outer)];
        while let Some((expr, mut scope)) = pending.pop() {
            scope.retain(|&local| program[local].name != "_");
            scope.drain(..scope.len().saturating_sub(NAMES_CONFUSED + 1));
            found.extend(changes(program, expr, &scope).into_iter().map(|kind| Mutant::Expr(expr, kind)));
            if let ExprKind::Match { arms, .. } | ExprKind::Try { arms, .. } = &program[expr].kind {
                arms.iter().for_each(|arm| change_patterns(program, arm.pattern, &mut found));
            }
            for part in program.parts(expr).into_iter().rev() {
                pending.push((part, [scope.clone(), bound_for(program, expr, part)].concat()));
            }
        }
    }
    found
}

/// The names that `expr` binds for one of its parts.
fn bound_for(program: &Program, expr: ExprId, part: ExprId) -> Vec<LocalId> {
    let unknowns = match &program[expr].kind {
        ExprKind::Let { local, body, .. } if *body == part => return vec![*local],
        ExprKind::Match { arms, .. } | ExprKind::Try { arms, .. } => {
            let arm = arms.iter().find(|arm| arm.body == part || arm.guard == Some(part));
            return arm.map_or(Vec::new(), |arm| program.pattern_locals(arm.pattern));
        }
        ExprKind::Free { unknowns, .. } | ExprKind::Exists { unknowns, .. } => unknowns,
        ExprKind::Grab { query, .. } if query.body == part => &query.unknowns,
        _ => return Vec::new(),
    };
    unknowns.iter().map(|unknown| unknown.local).collect()
}

fn near(literal: &Literal) -> Vec<Literal> {
    match literal {
        Literal::Int(n) => [n + 1, n - 1].map(Literal::Int).into(),
        Literal::Str(text) => vec![Literal::Str(if text.is_empty() { "x" } else { "" }.into())],
    }
}

fn change_patterns(program: &Program, root: PatternId, found: &mut Vec<Mutant>) {
    let mut pending = vec![root];
    while let Some(pattern) = pending.pop() {
        match &program[pattern].kind {
            PatternKind::Literal(literal) => {
                found.extend(
                    near(literal).into_iter().map(|other| Mutant::Pattern(pattern, PatternKind::Literal(other))),
                );
            }
            PatternKind::Construct(_, fields) => pending.extend(fields),
            PatternKind::Any | PatternKind::Bind(_) => {}
        }
    }
}

/// The list with two neighbours swapped, for each two.
fn swaps(parts: &[ExprId]) -> impl Iterator<Item = Vec<ExprId>> {
    (1..parts.len()).map(|second| {
        let mut swapped = parts.to_vec();
        swapped.swap(second - 1, second);
        swapped
    })
}

fn other_operators(primitive: Primitive) -> Vec<Primitive> {
    use Arithmetic::{Add, Divide, Multiply, Remainder, Subtract};
    let orders = [Order::Less, Order::AtMost, Order::Greater, Order::AtLeast].map(Primitive::Order);
    let mut others = match primitive {
        Primitive::Arithmetic(Add | Subtract | Multiply) => [Add, Subtract, Multiply].map(Primitive::Arithmetic).into(),
        Primitive::Arithmetic(_) => [Multiply, Divide, Remainder].map(Primitive::Arithmetic).into(),
        Primitive::Order(_) => [&orders[..], &[Primitive::Equal, Primitive::NotEqual]].concat(),
        // An operand of these may hold a wildcard, which no ordering allows.
        Primitive::Equal | Primitive::NotEqual => vec![Primitive::Equal, Primitive::NotEqual],
        _ => Vec::new(),
    };
    others.retain(|&other| other != primitive);
    others
}

/// What `expr` could have been written as by mistake.
fn changes(program: &mut Program, expr: ExprId, scope: &[LocalId]) -> Vec<ExprKind> {
    let (span, atom) = (program[expr].span, |ctor| ExprKind::Construct(ctor, Vec::new()));
    match program[expr].kind.clone() {
        ExprKind::Literal(literal) => near(&literal).into_iter().map(ExprKind::Literal).collect(),
        ExprKind::Local(local) => {
            let others = scope.iter().filter(|&&other| other != local).map(|&other| ExprKind::Local(other));
            others.chain([atom(CtorId::NIL)]).collect()
        }
        ExprKind::Construct(truth @ (CtorId::TRUE | CtorId::FALSE), _) => {
            vec![atom(CtorId::of_bool(truth == CtorId::FALSE))]
        }
        ExprKind::Construct(CtorId::CONS, parts) => vec![program[parts[1]].kind.clone()],
        ExprKind::Construct(ctor, fields) => swaps(&fields).map(|fields| ExprKind::Construct(ctor, fields)).collect(),
        ExprKind::Apply(callee, args) => swaps(&args).map(|args| ExprKind::Apply(callee, args)).collect(),
        ExprKind::Primitive(Primitive::Raise, _) => vec![ExprKind::Literal(Literal::Int(0.into()))],
        ExprKind::Primitive(primitive, operands) => {
            use Arithmetic::{Divide, Remainder, Subtract};
            let has_order = matches!(primitive, Primitive::Arithmetic(Subtract | Divide | Remainder) | Primitive::Cat);
            let swapped = swaps(&operands).filter(|_| has_order).map(|swapped| ExprKind::Primitive(primitive, swapped));
            swapped
                .chain(other_operators(primitive).into_iter().map(|other| ExprKind::Primitive(other, operands.clone())))
                .collect()
        }
        ExprKind::If { condition, then, otherwise, written } => {
            let mut changed =
                vec![ExprKind::If { condition, then: otherwise, otherwise: then, written: Conditional::If }];
            let [yes, no] = [CtorId::TRUE, CtorId::FALSE].map(|truth| program.expr(span, atom(truth)));
            changed.extend([yes, no].map(|condition| ExprKind::If { condition, then, otherwise, written }));
            changed.extend(match written {
                Conditional::And => {
                    Some(ExprKind::If { condition, then: yes, otherwise: then, written: Conditional::Or })
                }
                Conditional::Or => {
                    Some(ExprKind::If { condition, then: otherwise, otherwise: no, written: Conditional::And })
                }
                Conditional::If | Conditional::Not => None,
            });
            changed
        }
        ExprKind::Match { subject, arms } => other_arms(&arms).map(|arms| ExprKind::Match { subject, arms }).collect(),
        ExprKind::Try { body, error, arms } => other_arms(&arms)
            .map(|arms| ExprKind::Try { body, error, arms })
            .chain([program[body].kind.clone()])
            .collect(),
        ExprKind::Either(arms) => without_each(&arms).map(ExprKind::Either).collect(),
        _ => Vec::new(),
    }
}

fn without_each<T: Copy>(items: &[T]) -> impl Iterator<Item = Vec<T>> {
    (0..items.len()).filter(|_| items.len() > 1).map(|dropped| [&items[..dropped], &items[dropped + 1..]].concat())
}

/// The arms less one of them, or less one guard.
fn other_arms(arms: &[Arm]) -> impl Iterator<Item = Vec<Arm>> {
    let unguarded = (0..arms.len()).filter(|&index| arms[index].guard.is_some()).map(|index| {
        let mut arms = arms.to_vec();
        arms[index].guard = None;
        arms
    });
    without_each(arms).chain(unguarded)
}
