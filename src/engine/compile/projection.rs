//! Calls with `_` in their arguments, where their `false` is of use.
//!
//! A *test* is a call whose results are plainly all Booleans, and it runs as an `exists`. Any other call runs in place,
//! and a goal sifts its results.

use rustc_hash::FxHashSet;

use super::{Compiler, Target};
use crate::core::{CtorId, ExprId, ExprKind, FunctionId, Primitive, Projection, Unknown};
use crate::engine::Engine;
use crate::engine::code::{Jump, Op, Operand, Procedure, ResultKinds, SiteKey};
use crate::engine::state::{Inquiry, Task};

impl Compiler<'_> {
    /// `whole` is the `where` round the call.
    pub(super) fn projected(
        &mut self,
        [whole, call]: [ExprId; 2],
        unknowns: &[Unknown],
        projection: &Projection,
        target: Target,
    ) {
        let [projected, waiting, sifted, uncaught, end] = [(); 5].map(|()| self.label());
        if !projection.only_if_partial.is_empty() {
            for &(callee, given) in &projection.only_if_partial {
                let on = self.inquire(Inquiry::Saturates(given), Some(callee));
                self.emit(Op::Branch { on, otherwise: projected, stuck: waiting });
            }
            self.expr(call, target);
            self.leave(end, target);
            // Whose `_` it is depends on a callee that is still unknown, so it waits in a frame of its own.
            self.place(waiting);
            let site = self.engine.site_id(SiteKey::Whole(whole));
            let captures = self.locals_of(&self.engine.site(site).captures);
            self.call(Procedure::Lifted(site), captures, target, true);
            self.leave(end, target);
        }
        self.place(projected);
        let is_blank = |expr: ExprId| matches!(self.program[expr].kind, ExprKind::Local(it) if unknowns.iter().any(|each| each.local == it));
        let is_test = match &self.program[call].kind {
            ExprKind::Apply(callee, _) if is_blank(*callee) => Some(false),
            ExprKind::Apply(callee, args)
                if matches!(self.program[*callee].kind, ExprKind::Local(_) | ExprKind::Constant(_)) =>
            {
                self.jump_unless(Inquiry::IsTest(args.len() as u32), Some(*callee), sifted);
                None
            }
            _ => Some(self.engine.results_of(call).are_only_booleans()),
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

    /// Waits until the callees are known that tell if `expr`, a call with `_`, is projected.
    pub(super) fn await_callees(&mut self, expr: ExprId) {
        if let ExprKind::Free { projection: Some(projection), .. } = &self.program[expr].kind {
            projection.only_if_partial.iter().for_each(|&(callee, _)| _ = self.inquire(Inquiry::Awaits, Some(callee)));
        }
    }

    fn jump_unless(&mut self, query: Inquiry, callee: Option<ExprId>, otherwise: Jump) {
        let on = self.inquire(query, callee);
        self.emit(Op::Branch { on, otherwise, stuck: otherwise });
    }

    fn inquire(&mut self, query: Inquiry, callee: Option<ExprId>) -> Operand {
        let args = callee.map(|callee| self.operand(callee)).into_iter().collect();
        let to = self.reserve(1);
        self.emit(Op::Decide { to, task: Task::Inquiry(query), args });
        Operand::register(to)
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
    /// Whether each of its results is a Boolean that it makes itself, and so is never an unknown that it was given.
    pub(in crate::engine) fn is_test(&self, function: FunctionId) -> bool {
        self.results(function).are_only_booleans()
    }

    pub(in crate::engine) fn results(&self, function: FunctionId) -> ResultKinds {
        *self.code.functions[function.0 as usize].results.get_or_init(|| self.results_of(self.program()[function].body))
    }

    /// It looks no further than the first result that is of some other kind.
    fn results_of(&self, expr: ExprId) -> ResultKinds {
        use Primitive::{Absent, Enumerate, Equal, Fail, IsInt, IsString, NotEqual, Order, Raise};
        let program = self.program();
        let (mut entered, mut pending, mut kinds) = (FxHashSet::default(), vec![expr], ResultKinds::default());
        while let Some(expr) = pending.pop().filter(|_| !kinds.others) {
            match &program[expr].kind {
                ExprKind::Construct(CtorId::TRUE | CtorId::FALSE, _)
                | ExprKind::Exists { .. }
                | ExprKind::Either(_)
                | ExprKind::Primitive(Equal | NotEqual | Order(_) | IsInt | IsString | Absent | Enumerate, _) => {
                    kinds.booleans = true
                }
                ExprKind::Primitive(Raise | Fail, _) => {}
                ExprKind::Try { body, arms, .. } => pending.extend(arms.iter().map(|arm| arm.body).chain([*body])),
                ExprKind::Apply(callee, args) if let Some(called) = program.saturated_callee(*callee, args) => {
                    pending.extend(entered.insert(called).then_some(program[called].body));
                }
                _ if let Some(tails) = program.tails(expr) => pending.extend(tails),
                ExprKind::Apply(..) => kinds.of_unknown_calls = true,
                _ => kinds.others = true,
            }
        }
        kinds
    }
}
