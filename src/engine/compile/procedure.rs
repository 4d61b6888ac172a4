//! Whole blocks: one for each procedure and mode, and one for the start of each search.

use std::cell::Cell;

use super::goal::pattern_shape;
use super::sites::overlap;
use super::{Compiler, Target};
use crate::core::{ExprId, ExprKind, FunctionId, LocalId, Primitive, Query, QueryForm};
use crate::engine::Engine;
use crate::engine::code::{
    Block, BlockId, Entry, Mode, Note, Op, Operand, Procedure, Reg, RowPattern, Shape, SiteId, SiteKey,
};
use crate::engine::value::Value;

impl Engine {
    #[inline(always)]
    pub(in crate::engine) fn block(&self, block: BlockId) -> &Block {
        self.code.block(block)
    }

    #[inline]
    pub(in crate::engine) fn block_of(&self, procedure: Procedure, mode: Mode) -> BlockId {
        let known: Option<&Cell<_>> = match procedure {
            Procedure::Function(function) => Some(&self.code.functions[function.0 as usize].blocks[mode.index()]),
            Procedure::Arm(site, row, entry) => {
                Some(&self.site(site).rows[row as usize].blocks[entry as usize][mode.index()])
            }
            _ => None,
        };
        known.and_then(Cell::get).unwrap_or_else(|| {
            let block = crate::work::unscheduled(|| self.find_or_compile(procedure, mode));
            known.inspect(|known| known.set(Some(block)));
            block
        })
    }

    #[inline(never)]
    fn find_or_compile(&self, procedure: Procedure, mode: Mode) -> BlockId {
        if let Some(block) = self.code.others.borrow().get(&(procedure, mode)) {
            return *block;
        }
        let origin = match procedure {
            Procedure::Function(function) | Procedure::Body(function) | Procedure::Caught(function) => {
                self.program()[function].body
            }
            Procedure::Choose(site) | Procedure::Arm(site, ..) | Procedure::Lifted(site) => self.site(site).key.expr(),
            Procedure::Apply(origin, _) => origin,
        };
        let mut compiler = Compiler::new(self, mode, origin);
        match procedure {
            Procedure::Function(function) if self.program()[function].is_tabled => compiler.tabled(function),
            Procedure::Function(function) if let Some(shortcut) = self.shortcut(function) => {
                compiler.shortcut(function, shortcut)
            }
            Procedure::Function(function) | Procedure::Body(function) => compiler.function(function, procedure),
            Procedure::Caught(function) => compiler.caught(function),
            Procedure::Choose(site) => {
                compiler.take_site_frame(site);
                compiler.emit(Op::Choose { site });
            }
            Procedure::Arm(site, row, entry) => compiler.arm(site, row as usize, entry),
            Procedure::Lifted(site) => compiler.lifted(site),
            Procedure::Apply(_, count) => {
                compiler.reserve(count as usize + 1);
                let target = compiler.take_target(true);
                compiler.apply_operands((0..=count).map(Operand::register).collect(), target);
            }
        }
        let block = compiler.finish();
        self.code.others.borrow_mut().insert((procedure, mode), block);
        block
    }

    /// Compiles a query. The block takes `inputs`, then the query's unknowns, then what is wanted.
    pub(in crate::engine) fn query_block(&self, query: &Query, inputs: &[LocalId], mode: Mode) -> BlockId {
        let mut compiler = Compiler::new(self, mode, query.body);
        compiler.take_arguments(inputs);
        let first = compiler.reserve(query.unknowns.len());
        let mut target = compiler.take_target(true);
        if let Target::Term { never_false, .. } = &mut target {
            *never_false = query.form == QueryForm::Where;
        }
        for (unknown, register) in query.unknowns.iter().zip(first..) {
            compiler.bind(unknown.local, Operand::register(register));
            compiler.require_type(unknown);
        }
        compiler.unmentioned.extend(query.unknowns.iter().map(|unknown| unknown.local));
        compiler.expr(query.body, target);
        compiler.finish()
    }

    /// Compiles a block that evaluates `expr` as under a `try`: left to right, with no look-ahead.
    pub(in crate::engine) fn in_order_block(&self, expr: ExprId, inputs: &[LocalId]) -> BlockId {
        let mut compiler = Compiler::new(self, Mode::Value, expr);
        compiler.take_arguments(inputs);
        let error = compiler.guarded(expr);
        compiler.emit(Op::Raise { from: Operand::register(error), again: true });
        compiler.finish()
    }

    /// Compiles a block whose results are the errors that `expr` raises.
    pub(in crate::engine) fn errors_block(&self, expr: ExprId) -> BlockId {
        let mut compiler = Compiler::new(self, Mode::Value, expr);
        let (error, handler) = (compiler.reserve(1), compiler.label());
        compiler.emit(Op::Try { error, handler, is_asserts: true });
        compiler.operand(expr);
        compiler.emit(Op::Fail);
        compiler.place(handler);
        compiler.emit_return(Operand::register(error));
        compiler.finish()
    }

    /// If `expr` is a comparison, compiles a block that makes it false, and returns its operands as a list.
    pub(in crate::engine) fn counterexample_block(&self, expr: ExprId) -> Option<BlockId> {
        let ExprKind::Primitive(primitive, operands) = &self.program()[expr].kind else { return None };
        let mut compiler = Compiler::new(self, Mode::Value, expr);
        let args: Vec<Operand> = compiler.operands(operands).into_iter().map(Operand::kept).collect();
        let &[a, b] = &args[..] else { return None };
        let to = compiler.reserve(1);
        let task = matches!(primitive, Primitive::Equal | Primitive::NotEqual | Primitive::Order(_));
        compiler.emit(Op::Decide {
            to,
            task: task.then(|| super::expression::task_of(*primitive))?,
            args: args.into(),
        });
        compiler.emit(Op::Expect { from: Operand::register(to), truth: false, strict: true });
        compiler.emit(Op::Pair { to, ctor: crate::core::CtorId::CONS, first: a, second: b });
        compiler.emit_return(Operand::register(to));
        Some(compiler.finish())
    }
}

impl Compiler<'_> {
    /// `own` is the procedure that the block is.
    fn function(&mut self, id: FunctionId, own: Procedure) {
        let function = &self.program[id];
        self.take_arguments(&function.captures);
        self.take_arguments(&function.params);
        let wanted = self.next_register;
        let target = self.take_target(!self.traces_calls());
        self.engine.note_sites(id);
        // A tabled function calls itself through its table.
        self.function = Some(id).filter(|_| !function.is_tabled);
        if self.mode == Mode::Term {
            let (otherwise, to) = (self.label(), self.reserve(1));
            self.emit(Op::Refine { function: id, wanted, otherwise });
            self.call(own, (0..wanted).map(Operand::temporary).collect(), Target::Register(to), false);
            self.emit(Op::Unify { with: Operand::register(wanted), shape: Box::new(Shape::Slot(to)) });
            self.emit_done();
            self.place(otherwise);
            self.next_register = to;
        }
        self.as_call(id, wanted, target, |this| this.expr(function.body, target));
    }

    /// Compiles the work of a function, between the events of its call and its return if they are traced. `result` is
    /// the register after its arguments.
    pub(super) fn as_call(&mut self, id: FunctionId, result: Reg, target: Target, work: impl FnOnce(&mut Self)) {
        if !self.traces_calls() {
            return work(self);
        }
        self.emit(Op::Note(Note::Call(id)));
        work(self);
        let result = match target {
            Target::Bool { truth, .. } => self.constant(Value::bool(truth)),
            _ => Operand::register(result),
        };
        self.emit(Op::Note(Note::Return(id, result)));
        if self.mode == Mode::Value { self.emit_return(result) } else { self.emit_done() }
    }

    fn take_site_frame(&mut self, site: SiteId) -> Target {
        let site = self.engine.site(site);
        self.reserve(site.subjects as usize);
        self.take_arguments(&site.captures);
        let target = self.take_target(true);
        // A frame made for `Mode::Term` can pass to code for a Boolean, which must clear what was wanted.
        self.reserve(usize::from(self.mode != Mode::Term));
        target
    }

    fn arm(&mut self, id: SiteId, index: usize, entry: Entry) {
        let target = self.take_site_frame(id);
        let site = self.engine.site(id);
        let row = &site.rows[index];
        for (pattern, subject) in row.patterns.iter().zip(0..) {
            self.force_pattern(*pattern, subject);
        }
        if entry == Entry::Forced && site.takes_first() {
            for arm in self.engine.rivals(site, index as u32) {
                if overlap(self.program, &site.rows[arm as usize], row) {
                    self.emit(Op::Refute { site: id, arm });
                }
            }
        }
        match (row.guard, entry) {
            (Some(first), _) if !site.takes_first() => self.expr(first, Target::PROOF),
            (None, _) if let SiteKey::Ways(expr) = site.key => self.require_a_result(expr),
            (Some(guard), Entry::Refuted) => return self.expr(guard, target),
            (Some(guard), Entry::Forced) => self.expr(guard, Target::condition(true)),
            (Some(guard), Entry::Fitted) => {
                let verdict = self.operand(guard);
                let subjects: Vec<Reg> = (Reg::from(matches!(site.key, SiteKey::Guard(..)))..site.subjects).collect();
                return self.choose_by_verdict(
                    SiteKey::Guard(site.key.expr(), row.arm),
                    guard,
                    verdict,
                    &subjects,
                    target,
                );
            }
            (None, _) => {}
        }
        self.expr(row.body, target);
    }

    fn force_pattern(&mut self, pattern: RowPattern, subject: Reg) {
        let mut names = Vec::new();
        let shape = match pattern {
            RowPattern::Any => return,
            RowPattern::Truth(truth) => Shape::Const(Value::bool(truth)),
            RowPattern::Written(pattern) => pattern_shape(self.program, pattern, &mut |local| {
                names.push((local, self.reserve(1)));
                Shape::Bind(self.next_register - 1)
            }),
        };
        match shape {
            Shape::Any => {}
            Shape::Bind(_) => names[0].1 = subject,
            shape => self.emit(Op::Unify { with: Operand::register(subject), shape: Box::new(shape) }),
        }
        names.into_iter().for_each(|(local, register)| self.bind(local, Operand::register(register)));
    }

    fn lifted(&mut self, site: SiteId) {
        let target = self.take_site_frame(site);
        let expr = self.engine.site(site).key.expr();
        self.await_callees(expr);
        let ExprKind::Try { body, error: name, .. } = self.program[expr].kind else { return self.expr(expr, target) };
        let error = self.guarded(body);
        self.bind(name, Operand::register(error));
        self.arms(expr, vec![error], target);
    }

    /// Returns the value of `body`. The code that follows runs if it raises, with the error in the given register.
    fn guarded(&mut self, body: ExprId) -> Reg {
        let (error, handler) = (self.reserve(1), self.label());
        self.emit(Op::Try { error, handler, is_asserts: false });
        let from = self.operand(body);
        self.emit(Op::EndTry);
        self.emit_return(from);
        self.place(handler);
        error
    }
}
