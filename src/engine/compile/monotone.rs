//! `||` in the code that a table runs to be true.
//!
//! `a || b` needs `a` to be false before it tries `b`. If `a` depends on the table that is being filled, that is not
//! known until the table is full. So each part is a way of its own, and that of `b` asks only that `a` has some result.
//!
//! Invariant: the way of `b` is never given up because a table says that `a` is true. That may be so only by this way.

use rustc_hash::FxHashSet;

use super::{Compiler, Target};
use crate::core::{Conditional, CtorId, ExprId, ExprKind, Primitive};
use crate::engine::code::{Op, Operand, Shortcut, SiteKey};
use crate::engine::state::{Inquiry, Task};

impl Compiler<'_> {
    pub(super) fn is_literally(&self, expr: ExprId, truth: bool) -> bool {
        matches!(self.program[expr].kind, ExprKind::Construct(ctor, _) if ctor == CtorId::of_bool(truth))
    }

    /// A first part that asks no table can be denied, and is a way of its own only to spare `edge a b || ...` that.
    pub(super) fn has_two_ways(&self, first: ExprId, second: ExprId) -> bool {
        let is_easily_denied = matches!(
            self.program[first].kind,
            ExprKind::Primitive(..) | ExprKind::If { written: Conditional::Not, .. }
        );
        self.may_ask_a_table(first) || (!is_easily_denied && self.is_total(first) && self.may_ask_a_table(second))
    }

    pub(super) fn ways(&mut self, expr: ExprId, parts @ [first, ..]: [ExprId; 3], target: Target) {
        if self.may_ask_a_table(first) {
            return self.choose(SiteKey::Ways(expr), Vec::new(), target);
        }
        let (args, to, [known, end]) =
            (self.locals_of(&self.engine.free(first)).into(), self.reserve(1), [(); 2].map(|()| self.label()));
        self.emit(Op::Decide { to, task: Task::Inquiry(Inquiry::HoldsUnknowns), args });
        self.emit(Op::Branch { on: Operand::register(to), otherwise: known, stuck: known });
        self.choose(SiteKey::Ways(expr), Vec::new(), target);
        self.leave(end, target);
        self.place(known);
        self.branch(expr, parts, target);
        self.place(end);
    }

    /// Starts the way of the second part of the `||` at `expr`.
    pub(super) fn require_a_result(&mut self, expr: ExprId) {
        if let ExprKind::If { condition, .. } = self.program[expr].kind
            && !self.is_total(condition)
        {
            let site = self.engine.site_id(SiteKey::Whole(condition));
            let (args, to) = (self.locals_of(&self.engine.site(site).captures).into(), self.reserve(1));
            self.emit(Op::Decide { to, task: Task::HasResult(site), args });
        }
    }

    /// Whether the truth of `expr` may come from a table by monotone code.
    fn may_ask_a_table(&self, expr: ExprId) -> bool {
        let (program, mut entered, mut pending) = (self.program, FxHashSet::default(), vec![expr]);
        while let Some(expr) = pending.pop() {
            match &program[expr].kind {
                ExprKind::Apply(callee, args) => match program.saturated_callee(*callee, args) {
                    Some(function) if !program[function].is_tabled => {
                        pending.extend(entered.insert(function).then_some(program[function].body))
                    }
                    _ => return true,
                },
                &ExprKind::If { condition, then, otherwise, .. } => {
                    let is_monotone = self.is_literally(then, true) || self.is_literally(otherwise, false);
                    pending.extend([then, otherwise].into_iter().chain(is_monotone.then_some(condition)));
                }
                ExprKind::Exists { .. } | ExprKind::Either(_) => pending.extend(program.parts(expr)),
                _ => pending.extend(program.tails(expr).unwrap_or_default()),
            }
        }
        false
    }

    /// Whether a test is plainly `true` or `false`, whatever data it is given.
    fn is_total(&self, expr: ExprId) -> bool {
        let program = self.program;
        let is_data = |&expr: &ExprId| program.descendants(expr).all(|part| self.is_data(part));
        let is_list = |list: ExprId| match program[list].kind {
            ExprKind::Constant(constant) => self.engine.constant(constant).is_some_and(|list| list.is_list()),
            _ => {
                let tail = |&cell: &ExprId| {
                    if let ExprKind::Construct(CtorId::CONS, parts) = &program[cell].kind {
                        Some(parts[1])
                    } else {
                        None
                    }
                };
                std::iter::successors(Some(list), tail)
                    .last()
                    .is_some_and(|end| matches!(program[end].kind, ExprKind::Construct(CtorId::NIL, _)))
            }
        };
        let (mut entered, mut pending) = (FxHashSet::default(), vec![expr]);
        while let Some(expr) = pending.pop() {
            match &program[expr].kind {
                ExprKind::Construct(CtorId::TRUE | CtorId::FALSE, _)
                | ExprKind::Exists { .. }
                | ExprKind::Either(_) => {}
                ExprKind::Primitive(Primitive::Equal | Primitive::NotEqual, sides) if sides.iter().all(is_data) => {}
                ExprKind::Free { body, projection: Some(projection), .. }
                    if let ExprKind::Apply(callee, args) = &program[*body].kind
                        && program
                            .saturated_callee(*callee, args)
                            .is_some_and(|called| self.engine.is_test(called))
                        && projection.only_if_partial.is_empty() => {}
                ExprKind::If { .. } => pending.extend(program.parts(expr)),
                ExprKind::Apply(callee, args) if args.iter().all(is_data) => {
                    match program.saturated_callee(*callee, args) {
                        Some(function)
                            if self.engine.shortcut_named(function) == Some(Shortcut::Member) && is_list(args[1]) => {}
                        Some(function) => pending.extend(entered.insert(function).then_some(program[function].body)),
                        None => return false,
                    }
                }
                _ => return false,
            }
        }
        true
    }
}
