//! Tabled functions, and the monotone code that their tables run.
//!
//! `a || b` needs `a` to be false before it tries `b`. If `a` depends on the table that is being filled, that is not
//! known until the table is full. So in monotone code each is a way of its own, and `a` may be taken to be false:
//! were it true after all, the whole would be true by the other way.

use rustc_hash::FxHashSet;

use super::{Compiler, Target};
use crate::core::{CtorId, ExprId, ExprKind, FunctionId};
use crate::engine::code::{Mode, Op, Operand, Procedure, SiteKey};
use crate::engine::state::{Inquiry, Task, Wish};
use crate::engine::value::Value;

impl Compiler<'_> {
    /// A call of a tabled function, which asks its table.
    pub(super) fn tabled(&mut self, id: FunctionId) {
        let function = &self.program[id];
        self.take_arguments(&function.captures);
        self.take_arguments(&function.params);
        let (arguments, target) = (self.next_register, self.take_target(!self.traces_calls()));
        self.as_call(id, arguments, target, |this| {
            let (to, mode) = (this.reserve(1), this.mode);
            this.emit(Op::Close { to, function: id, captures: (0..arguments).map(Operand::register).collect() });
            let wanted =
                target.wanted().unwrap_or_else(|| this.constant(mode.truth().map_or(Value::EMPTY, Value::bool)));
            let wish = Wish::Given(if mode == Mode::Value { Mode::Term } else { mode });
            this.emit(Op::Decide { to, task: Task::Table(wish), args: [Operand::register(to), wanted].into() });
            if mode == Mode::Value {
                this.emit(Op::Uncatch { outcome: to });
                this.deliver(Operand::temporary(to), target);
            } else {
                this.after_call(to, target);
            }
        });
    }

    /// See `Procedure::Caught`.
    pub(super) fn caught(&mut self, id: FunctionId) {
        let function = &self.program[id];
        let arguments = (function.captures.len() + function.params.len()) as u32;
        let (to, rest, handler) = (self.reserve(arguments as usize + 1) + arguments, self.reserve(1), self.label());
        self.emit(Op::Try { error: to, handler, is_asserts: false });
        self.call(Procedure::Body(id), (0..arguments).map(Operand::register).collect(), Target::Register(to), false);
        self.emit(Op::EndTry);
        let give = |this: &mut Self, second: Operand| {
            this.emit(Op::Pair { to, ctor: CtorId::CONS, first: Operand::temporary(to), second });
            this.emit_return(Operand::temporary(to));
        };
        let nil = self.constant(Value::NIL);
        give(self, nil);
        self.place(handler);
        self.emit(Op::Decide { to: rest, task: Task::Inquiry(Inquiry::RaisedAt), args: Box::default() });
        give(self, Operand::temporary(rest));
    }

    fn is_literally(&self, expr: ExprId, truth: bool) -> bool {
        matches!(self.program[expr].kind, ExprKind::Construct(ctor, _) if ctor == CtorId::of_bool(truth))
    }

    /// The target of an `if`'s condition, which must be `truth` for the whole to meet `target`.
    pub(super) fn condition_for(&self, truth: bool, then: ExprId, target: Target) -> Target {
        let is_inherited = matches!(target, Target::Bool { truth: wanted, monotone: true, .. } if wanted == truth);
        Target::Bool {
            truth,
            strict: true,
            monotone: is_inherited && (truth || self.is_literally(then, true)),
            tail: false,
        }
    }

    /// Whether an `if` is to be compiled as `SiteKey::Ways`. That runs its condition twice, so one that has nothing to
    /// do with a table is left as it is.
    pub(super) fn has_two_ways(&self, expr: ExprId, target: Target) -> bool {
        let (&ExprKind::If { condition, then, otherwise, .. }, Target::Bool { truth, monotone: true, .. }) =
            (&self.program[expr].kind, target)
        else {
            return false;
        };
        let is_comparison = matches!(self.program[condition].kind, ExprKind::Primitive(..) | ExprKind::Local(_));
        self.is_literally(if truth { then } else { otherwise }, truth)
            && !is_comparison
            && (self.may_ask_a_table(condition) || (truth && self.may_ask_a_table(otherwise)))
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

    /// The first part of one of `SiteKey::Ways`.
    pub(super) fn first_part(&mut self, first: ExprId, truth: bool, target: Target) {
        // These always have a result, so `||` need not look at them again.
        let has_result = matches!(self.program[first].kind, ExprKind::Exists { .. } | ExprKind::Either(_));
        if truth || !has_result || target.mode().assumes() || !self.may_ask_a_table(first) {
            self.expr(first, Target::Bool { truth, strict: true, monotone: true, tail: false });
        }
    }

    pub(super) fn assume_false(&mut self, expr: ExprId) {
        let site = self.engine.site_id(SiteKey::Assumed(expr));
        let (args, to) = (self.locals_of(&self.engine.site(site).captures).into(), self.reserve(1));
        self.emit(Op::Decide { to, task: Task::Truth(site), args });
        self.emit(Op::Expect { from: Operand::temporary(to), truth: false, strict: true });
    }
}
