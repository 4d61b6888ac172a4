//! `||` in the code that a table runs to be true.
//!
//! `a || b` needs `a` to be false before it tries `b`. If `a` depends on the table that is being filled, that is not
//! known until the table is full. So each part is a way of its own, and that of `b` asks only that `a` has some result.
//!
//! Invariant: the way of `b` is never given up because a table says that `a` is true. That may be so only by this way.

use rustc_hash::FxHashSet;

use super::{Compiler, Target};
use crate::core::{Conditional, CtorId, ExprId, ExprKind};
use crate::engine::code::{Op, Operand, SiteKey};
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
        self.may_ask_a_table(first)
            || (!is_easily_denied && self.is_total(first, false) && self.may_ask_a_table(second))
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
            && !self.is_total(condition, false)
        {
            let site = self.engine.site_id(SiteKey::Whole(condition));
            self.engine.site(site).is_total_on_integers.set(self.is_total(condition, true));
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
}
