//! Calls with `_` in their arguments, where their `false` is of use.
//!
//! A *test* is a call whose results are plainly all Booleans, and it runs as an `exists`. Any other call runs in place,
//! and a goal sifts its results.

use rustc_hash::FxHashSet;

use super::{Compiler, Target};
use crate::core::{CtorId, ExprId, ExprKind, FunctionId, Primitive, Projection, Unknown};
use crate::engine::Engine;
use crate::engine::code::{Jump, Op, Operand, SiteKey};
use crate::engine::state::{Inquiry, Task};

impl Compiler<'_> {
    pub(super) fn projected(&mut self, unknowns: &[Unknown], call: ExprId, projection: &Projection, target: Target) {
        let [projected, sifted, uncaught, end] = [(); 4].map(|()| self.label());
        if !projection.only_if_partial.is_empty() {
            for &(callee, given) in &projection.only_if_partial {
                self.jump_unless(Inquiry::Saturates(given), Some(callee), projected);
            }
            self.expr(call, target);
            self.leave(end, target);
        }
        self.place(projected);
        let is_test = match &self.program[call].kind {
            ExprKind::Apply(callee, args)
                if matches!(self.program[*callee].kind, ExprKind::Local(_) | ExprKind::Constant(_)) =>
            {
                self.jump_unless(Inquiry::IsTest(args.len() as u32), Some(*callee), sifted);
                None
            }
            _ => Some(self.engine.gives_only_booleans(call)),
        };
        if is_test != Some(false) {
            if matches!(target, Target::Register(_) | Target::Return) {
                self.jump_unless(Inquiry::Catches, None, uncaught);
                self.expr(projection.raising_test, target);
                self.leave(end, target);
            }
            self.place(uncaught);
            self.expr(projection.test, target);
            self.leave(end, target);
        }
        self.place(sifted);
        if is_test != Some(true) {
            self.sifted(unknowns, call, projection, target);
        }
        self.place(end);
    }

    fn jump_unless(&mut self, query: Inquiry, callee: Option<ExprId>, otherwise: Jump) {
        let args = callee.map(|callee| self.operand(callee)).into_iter().collect();
        let to = self.reserve(1);
        self.emit(Op::Decide { to, task: Task::Inquiry(query), args });
        self.emit(Op::Branch { on: Operand::register(to), otherwise, stuck: otherwise });
    }

    fn sifted(&mut self, unknowns: &[Unknown], call: ExprId, projection: &Projection, target: Target) {
        self.declare(unknowns);
        let (list, name) = projection.blanks;
        let list = self.operand(list);
        self.locals.insert(name, list.kept());
        let result = self.operand(call);
        let site = self.engine.site_id(SiteKey::Whole(projection.denial));
        let mut args = self.locals_of(&self.engine.site(site).captures);
        args.push(result);
        let to = self.reserve(1);
        self.emit(Op::Decide { to, task: Task::Sift(site), args: args.into() });
        self.deliver(Operand::temporary(to), target);
    }
}

impl Engine {
    pub(in crate::engine) fn is_test(&self, function: FunctionId) -> bool {
        let find = || self.gives_only_booleans(self.program()[function].body);
        *self.code.functions[function.0 as usize].is_test.get_or_init(find)
    }

    /// Whether each result of `expr` is a Boolean that it makes itself, and so is never an unknown that it was given.
    fn gives_only_booleans(&self, expr: ExprId) -> bool {
        use Primitive::{Absent, Enumerate, Equal, Fail, IsInt, IsString, NotEqual, Order, Raise};
        let program = self.program();
        let (mut entered, mut pending) = (FxHashSet::default(), vec![expr]);
        while let Some(expr) = pending.pop() {
            match &program[expr].kind {
                ExprKind::Construct(CtorId::TRUE | CtorId::FALSE, _)
                | ExprKind::Exists { .. }
                | ExprKind::Either(_) => {}
                ExprKind::Primitive(
                    Equal | NotEqual | Order(_) | IsInt | IsString | Absent | Enumerate | Raise | Fail,
                    _,
                ) => {}
                ExprKind::Try { body, arms, .. } => pending.extend(arms.iter().map(|arm| arm.body).chain([*body])),
                ExprKind::Apply(callee, args) if let Some(called) = program.saturated_callee(*callee, args) => {
                    pending.extend(entered.insert(called).then_some(program[called].body));
                }
                _ if let Some(tails) = program.tails(expr) => pending.extend(tails),
                _ => return false,
            }
        }
        true
    }
}
