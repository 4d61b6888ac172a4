//! Calls. One of a known function goes straight to its code, and a function's tail call of itself is a jump.

use super::{Compiler, Target};
use crate::core::{ExprId, ExprKind, FunctionId};
use crate::engine::code::{Op, Operand, Procedure, Reg};

impl Compiler<'_> {
    fn known_callee(&self, callee: ExprId, args: &[ExprId]) -> Option<FunctionId> {
        self.program.saturated_callee(callee, args).filter(|_| !self.is_watched(callee))
    }

    fn arguments(&mut self, function: FunctionId, args: &[ExprId]) -> Vec<Operand> {
        let mut operands = self.locals_of(&self.program[function].captures);
        operands.extend(self.operands(args));
        operands
    }

    pub(super) fn apply(&mut self, callee: ExprId, args: &[ExprId], target: Target) {
        let Some(function) = self.known_callee(callee, args) else {
            let mut operands = vec![self.operand(callee)];
            operands.extend(self.operands(args));
            return self.apply_operands(operands, target);
        };
        let mut operands = self.arguments(function, args);
        if self.function == Some(function) && target.is_tail() && target.mode() == self.mode {
            operands.extend(target.wanted());
            return self.again(None, operands);
        }
        // The caller's frame stays under a library function, so that an error there can name the user's line.
        let is_built_in = |span| self.program.is_built_in(span);
        let enters_library = is_built_in(self.program[function].span) && !is_built_in(self.program[callee].span);
        self.call(Procedure::Function(function), operands, target, !enters_library);
    }

    /// Compiles `head :: tail` as a jump, if that is the function's result and `tail` is a call of the function.
    pub(super) fn recurses_in_tail(&mut self, head: ExprId, tail: ExprId, target: Target) -> bool {
        let (ExprKind::Apply(callee, args), Target::Return) = (&self.program[tail].kind, target) else { return false };
        let Some(function) =
            self.known_callee(*callee, args).filter(|&callee| self.function == Some(callee) && !self.is_watched(tail))
        else {
            return false;
        };
        let head = self.operand(head);
        let operands = self.arguments(function, args);
        self.again(Some(head), operands);
        true
    }

    fn again(&mut self, head: Option<Operand>, args: Vec<Operand>) {
        let mut moves = Vec::new();
        for (&from, to) in args.iter().zip(0..).filter(|&(&from, to)| from.kept() != Operand::register(to)) {
            let is_overwritten = moves.iter().any(|&(earlier, _)| from.kept() == Operand::register(earlier));
            // Nothing reads a register after the jump but an argument, so any other can be moved from, once.
            let is_last_use =
                from.index() >= args.len() && !args[to as usize + 1..].iter().any(|later| later.kept() == from.kept());
            moves.push(match from {
                _ if is_overwritten => {
                    let saved = self.reserve(1);
                    self.emit(Op::Copy { to: saved, from: from.kept() });
                    (to, Operand::temporary(saved))
                }
                _ if is_last_use && !from.is_constant() => (to, Operand::temporary(from.index() as Reg)),
                _ => (to, from.kept()),
            });
        }
        self.emit(Op::Again { head, start: 0, moves: moves.into() });
    }

    pub(super) fn apply_operands(&mut self, mut operands: Vec<Operand>, target: Target) {
        let to = self.result_register(target);
        operands.extend(target.wanted());
        self.emit(Op::Apply { tail: target.is_tail(), mode: target.mode(), to, operands: operands.into() });
        self.after_call(to, target);
    }
}
