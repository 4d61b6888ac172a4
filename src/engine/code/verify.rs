//! Checks a block against what the machine assumes of it without looking. Debug builds check every block.

use super::{Block, Jump, Mode, Note, Op, Operand, Procedure, Reg, Shape};
use crate::core::{CtorId, Program};
use crate::syntax::deep;

impl Block {
    pub fn verify(&self, program: &Program) {
        use Op::{Again, Choose, Done, Fail, Raise, Return, TailCall, Walk};
        let leaves = matches!(
            self.ops.last(),
            Some(
                Again { .. }
                    | Choose { .. }
                    | Done { .. }
                    | Fail
                    | Raise { .. }
                    | Return { .. }
                    | TailCall { .. }
                    | Op::Unmatched { .. }
                    | Walk { .. }
            )
        );
        assert!(leaves && self.ops.len() == self.origins.len(), "a block ends by leaving");
        for (pc, op) in self.ops.iter().enumerate() {
            assert!(Verifier { block: self, program, pc }.accepts(op), "instruction {pc} breaks out of its block");
        }
    }
}

struct Verifier<'a> {
    block: &'a Block,
    program: &'a Program,
    pc: usize,
}

impl Verifier<'_> {
    fn registers(&self, registers: &[Reg]) -> bool {
        registers.iter().all(|&register| register < self.block.registers)
    }

    fn operands(&self, operands: &[Operand]) -> bool {
        let count = |operand: &Operand| {
            if operand.is_constant() { self.block.constants.len() } else { self.block.registers as usize }
        };
        operands.iter().all(|operand| operand.index() < count(operand))
    }

    fn jumps(&self, jumps: &[Jump]) -> bool {
        jumps
            .iter()
            .all(|&jump| (self.pc + 1).checked_add_signed(jump as isize).is_some_and(|to| to < self.block.ops.len()))
    }

    fn has_arity(&self, ctor: CtorId, arity: usize) -> bool {
        self.program.ctors[ctor].arity == arity
    }

    fn shape(&self, shape: &Shape) -> bool {
        match shape {
            Shape::Any | Shape::Const(_) => true,
            Shape::Slot(slot) | Shape::Bind(slot) => self.registers(&[*slot]),
            Shape::Data(ctor, fields) => {
                self.has_arity(*ctor, fields.len()) && fields.iter().all(|field| deep(|| self.shape(field)))
            }
        }
    }

    fn accepts(&self, op: &Op) -> bool {
        let result = |to: Reg, mode: Mode| mode != Mode::Value || self.registers(&[to]);
        match *op {
            Op::Fresh { to } | Op::Uncatch { outcome: to } => self.registers(&[to]),
            Op::Copy { to, from } => self.registers(&[to]) && self.operands(&[from]),
            Op::Pair { to, ctor, first, second } => {
                self.registers(&[to]) && self.has_arity(ctor, 2) && self.operands(&[first, second])
            }
            Op::Build { to, ctor, ref fields } => {
                self.registers(&[to]) && self.has_arity(ctor, fields.len()) && self.operands(fields)
            }
            Op::Close { to, captures: ref args, .. } | Op::Decide { to, ref args, .. } => {
                self.registers(&[to]) && self.operands(args)
            }
            Op::AddSmall { to, from, .. } => self.registers(&[to, from]),
            Op::Add { to, a, b } => self.registers(&[to, a, b]),
            Op::Arithmetic { to, a, b, .. } => self.registers(&[to]) && self.operands(&[a, b]),
            Op::Toss { otherwise, stuck, .. } => self.jumps(&[otherwise, stuck]),
            Op::Jump { to } => self.jumps(&[to]),
            Op::Branch { on, otherwise, stuck } => self.operands(&[on]) && self.jumps(&[otherwise, stuck]),
            Op::BranchLess { a, b, otherwise, stuck, .. } => self.registers(&[a, b]) && self.jumps(&[otherwise, stuck]),
            Op::BranchEqual { a, b, otherwise, stuck, .. } => self.operands(&[a, b]) && self.jumps(&[otherwise, stuck]),
            Op::BranchBelow { from, otherwise, stuck, .. }
            | Op::IsCtor { from, otherwise, stuck, .. }
            | Op::IsAtom { from, otherwise, stuck, .. } => self.registers(&[from]) && self.jumps(&[otherwise, stuck]),
            Op::Unpack { from, ctor, fields, otherwise, stuck } => {
                let last = fields + self.program.ctors[ctor].arity as Reg - 1;
                self.registers(&[from, last]) && !(fields..=last).contains(&from) && self.jumps(&[otherwise, stuck])
            }
            Op::Call { ref callee, .. } | Op::TailCall { ref callee, .. } => {
                let is_saturated = |function| {
                    let function: &crate::core::Function = &self.program[function];
                    callee.args.len()
                        == function.captures.len() + function.params.len() + usize::from(callee.mode == Mode::Term)
                };
                self.operands(&callee.args)
                    && !matches!(callee.procedure, Procedure::Function(function) | Procedure::Body(function) if !is_saturated(function))
                    && !matches!(*op, Op::Call { to, .. } if !result(to, callee.mode))
                    && !matches!(*op, Op::TailCall { used, .. } if used > self.block.registers)
            }
            Op::Again { head, start, ref moves } => {
                self.operands(head.as_slice())
                    && self.jumps(&[start])
                    && moves.iter().all(|&(to, from)| self.registers(&[to]) && self.operands(&[from]))
            }
            Op::Walk { list, parts, ending } => self.registers(&[list, parts + 1]) && self.registers(ending.as_slice()),
            Op::Apply { mode, to, ref operands, .. } => result(to, mode) && self.operands(operands),
            Op::Return { from, used } => self.operands(&[from]) && used <= self.block.registers,
            Op::Done { used } => used <= self.block.registers,
            Op::Refine { wanted: register, otherwise: jump, .. }
            | Op::Shortcut { to: register, otherwise: jump, .. }
            | Op::Try { error: register, handler: jump, .. } => self.registers(&[register]) && self.jumps(&[jump]),
            Op::Unify { with, ref shape } => self.operands(&[with]) && self.shape(shape),
            Op::Unmatched { ref subjects } => self.operands(subjects),
            Op::Differ { a, b } | Op::Require { a, b, .. } | Op::KeepOut { a, whole: b } => self.operands(&[a, b]),
            Op::Debug { from }
            | Op::Expect { from, .. }
            | Op::Boolean { from }
            | Op::Restrict { from, .. }
            | Op::Typed { from, .. }
            | Op::Raise { from, .. }
            | Op::Note(Note::Return(_, from) | Note::Named(_, from)) => self.operands(&[from]),
            Op::Fail | Op::Choose { .. } | Op::Refute { .. } | Op::EndTry | Op::Undefined { .. } | Op::Note(_) => true,
        }
    }
}
