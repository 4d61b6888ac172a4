//! Mutants: the small mistakes that a test suite should notice, each a change to one node of the program.
//!
//! Invariant: a mutant is a well-formed program. A name is replaced only by another that is in scope there.

use rustc_hash::FxHashMap;

use crate::analysis::bodies::Body;
use crate::core::{
    Arithmetic, Conditional, CtorId, ExprId, ExprKind, FunctionId, Literal, LocalId, Order, PatternId, PatternKind,
    Primitive, Program,
};
use crate::random::Random;
use crate::syntax::Span;

/// A name is confused with this many of the others in scope, the nearest first.
const NAMES_CONFUSED: usize = 10;

/// A trial takes time in proportion to the code, so large code gets a sample of its mutants: this many times
/// expressions in all, but never fewer than `FEWEST_TRIED`.
const MOST_EXPRESSIONS_TRIED: usize = 1_000_000;
const FEWEST_TRIED: usize = 100;

/// A change to a list of parts is kept as a position, since a copy for each would take quadratic space.
pub enum Mutant {
    Expr(ExprId, ExprKind),
    Pattern(PatternId, PatternKind),
    /// A part changes places with the one before it.
    Swap(ExprId, usize),
    DropArm(ExprId, usize),
    DropGuard(ExprId, usize),
    /// Another name, which these functions round it must then capture.
    Name(ExprId, LocalId, Vec<FunctionId>),
}

impl Mutant {
    /// Where the change is.
    pub fn span(&self, program: &Program) -> Span {
        match *self {
            Self::Pattern(pattern, _) => program[pattern].span,
            Self::Expr(expr, _)
            | Self::Name(expr, ..)
            | Self::Swap(expr, _)
            | Self::DropArm(expr, _)
            | Self::DropGuard(expr, _) => program[expr].span,
        }
    }

    pub fn apply(&self, program: &mut Program) {
        use ExprKind::{Apply, Construct, Either, Match, Try};
        match *self {
            Self::Expr(expr, ref kind) => program[expr].kind = kind.clone(),
            Self::Name(expr, local, ref functions) => {
                program[expr].kind = ExprKind::Local(local);
                functions.iter().for_each(|&function| program[function].captures.push(local));
            }
            Self::Pattern(pattern, ref kind) => program[pattern].kind = kind.clone(),
            Self::Swap(expr, at) | Self::DropArm(expr, at) | Self::DropGuard(expr, at) => {
                match (self, &mut program[expr].kind) {
                    (Self::Swap(..), Construct(_, parts) | Apply(_, parts) | ExprKind::Primitive(_, parts)) => {
                        parts.swap(at - 1, at)
                    }
                    (Self::DropArm(..), Match { arms, .. } | Try { arms, .. }) => _ = arms.remove(at),
                    (Self::DropArm(..), Either(arms)) => _ = arms.remove(at),
                    (Self::DropGuard(..), Match { arms, .. } | Try { arms, .. }) => arms[at].guard = None,
                    (_, kind) => unreachable!("{kind:?} has no such part"),
                }
            }
        }
    }
}

/// The mutants to try of the user's code among `bodies`, and how many more there are. The parts that they need are
/// added to `program`.
pub fn mutants(program: &mut Program, bodies: &[Body]) -> (Vec<Mutant>, usize) {
    let (mut found, mut size) = (Vec::new(), 0);
    // For each `fun`, the names in scope where it is written, and the function that it is written in.
    let mut places: FxHashMap<FunctionId, (Vec<LocalId>, Option<FunctionId>)> = FxHashMap::default();
    for body in bodies.iter().filter(|body| !body.is_built_in) {
        let function = body.function.map(|function| &program[function]);
        let around = body.function.and_then(|function| places.get(&function)).map(|place| &place.0);
        let outer = function
            .iter()
            .flat_map(|each| around.unwrap_or(&each.captures).iter().chain(&each.params))
            .copied()
            .collect();
        let mut pending: Vec<(ExprId, Vec<LocalId>)> = vec![(body.expr, outer)];
        while let Some((expr, mut scope)) = pending.pop() {
            scope.retain(|&local| program[local].name != "_");
            scope.drain(..scope.len().saturating_sub(NAMES_CONFUSED + 1));
            size += 1;
            found.extend(rearrangements(program, expr));
            found.extend(changes(program, expr).into_iter().map(|kind| Mutant::Expr(expr, kind)));
            match program[expr].kind {
                ExprKind::Function(id) if program[id].name.is_none() => {
                    _ = places.insert(id, (scope.clone(), body.function))
                }
                ExprKind::Local(local) => found.extend(scope.iter().filter(|&&other| other != local).map(|&other| {
                    let around = std::iter::successors(body.function, |function| places.get(function)?.1);
                    let lacks_it = |id: &FunctionId| {
                        places.get(id).is_some_and(|place| place.0.contains(&other))
                            && !program[*id].captures.contains(&other)
                    };
                    Mutant::Name(expr, other, around.filter(lacks_it).collect())
                })),
                _ => {}
            }
            if let ExprKind::Match { arms, .. } | ExprKind::Try { arms, .. } = &program[expr].kind {
                arms.iter().for_each(|arm| change_patterns(program, arm.pattern, &mut found));
            }
            for part in program.parts(expr).into_iter().rev() {
                pending.push((part, [scope.clone(), bound_for(program, expr, part)].concat()));
            }
        }
    }
    let (count, random) = (found.len(), Random::new(0));
    let most = (MOST_EXPRESSIONS_TRIED / size.max(1)).max(FEWEST_TRIED);
    // At random, since a fixed stride through code that repeats would pick one kind of change.
    while found.len() > most {
        found.swap_remove(random.below(found.len()));
    }
    (found, count.saturating_sub(most))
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
        ExprKind::Grab { query, .. } if query.parts().any(|own| own == part) => &query.unknowns,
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

/// `expr` with two neighbouring parts swapped, or less an arm or a guard.
fn rearrangements(program: &Program, expr: ExprId) -> Vec<Mutant> {
    use Arithmetic::{Divide, Remainder, Subtract};
    let drops = |count: usize| (0..count).filter(move |_| count > 1).map(|at| Mutant::DropArm(expr, at));
    match &program[expr].kind {
        ExprKind::Construct(CtorId::CONS, _) => Vec::new(),
        ExprKind::Construct(_, parts)
        | ExprKind::Apply(_, parts)
        | ExprKind::Primitive(Primitive::Arithmetic(Subtract | Divide | Remainder) | Primitive::Cat, parts) => {
            (1..parts.len()).map(|at| Mutant::Swap(expr, at)).collect()
        }
        ExprKind::Match { arms, .. } | ExprKind::Try { arms, .. } => {
            let guarded = (0..arms.len()).filter(|&at| arms[at].guard.is_some());
            drops(arms.len()).chain(guarded.map(|at| Mutant::DropGuard(expr, at))).collect()
        }
        ExprKind::Either(arms) => drops(arms.len()).collect(),
        _ => Vec::new(),
    }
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

/// What else `expr` could have been written as by mistake.
fn changes(program: &mut Program, expr: ExprId) -> Vec<ExprKind> {
    let (span, atom) = (program[expr].span, |ctor| ExprKind::Construct(ctor, Vec::new()));
    match program[expr].kind.clone() {
        ExprKind::Literal(literal) => near(&literal).into_iter().map(ExprKind::Literal).collect(),
        ExprKind::Local(_) => vec![atom(CtorId::NIL)],
        ExprKind::Construct(truth @ (CtorId::TRUE | CtorId::FALSE), _) => {
            vec![atom(CtorId::of_bool(truth == CtorId::FALSE))]
        }
        ExprKind::Construct(CtorId::CONS, parts) => vec![program[parts[1]].kind.clone()],
        ExprKind::Primitive(Primitive::Raise, _) => vec![ExprKind::Literal(Literal::Int(0.into()))],
        ExprKind::Primitive(primitive, operands) => {
            other_operators(primitive).into_iter().map(|other| ExprKind::Primitive(other, operands.clone())).collect()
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
        ExprKind::Try { body, .. } => vec![program[body].kind.clone()],
        _ => Vec::new(),
    }
}
