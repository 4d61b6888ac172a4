//! Which registers code may yet read. The backtracker leaves stale words in the others.

use super::{Block, Jump, Mode, Note, Op, Operand, Reg, Shape, SiteId};
use crate::core::Ctors;
use crate::syntax::deep;

/// A set of registers.
type Set = u128;

fn one(register: Reg) -> Set {
    1 << register
}

fn below(count: usize) -> Set {
    (0..count as Reg).map(one).sum()
}

fn read(operands: &[Operand]) -> Set {
    operands.iter().filter(|operand| !operand.is_constant()).fold(0, |all, operand| all | one(operand.index() as Reg))
}

/// What is live before a shape is fitted, given what is after.
fn before_shape(shape: &Shape, after: Set) -> Set {
    match shape {
        Shape::Any | Shape::Const(_) => after,
        Shape::Slot(slot) => after | one(*slot),
        Shape::Bind(slot) => after & !one(*slot),
        Shape::Data(_, fields) => deep(|| fields.iter().rfold(after, |after, field| before_shape(field, after))),
    }
}

impl Block {
    /// For each instruction, the registers that are live before it. None if it has too many, or a `try` or a shortcut.
    pub fn live_registers(&self, ctors: &Ctors, width: impl Fn(SiteId) -> usize) -> Option<Vec<u128>> {
        (self.registers < Set::BITS).then_some(())?;
        let (mut live, mut has_changed) = (vec![0; self.ops.len() + 1], true);
        while std::mem::take(&mut has_changed) {
            for (pc, op) in self.ops.iter().enumerate().rev() {
                let at = |jump: Jump| live[(pc + 1).wrapping_add_signed(jump as isize)];
                let (next, either) = (at(0), |otherwise, stuck| at(otherwise) | at(stuck));
                let sets = |to: Reg, mode: Mode| if mode == Mode::Value { next & !one(to) } else { next };
                let makes = |to: Reg| sets(to, Mode::Value);
                let before = match *op {
                    Op::Fresh { to } => makes(to),
                    Op::Copy { to, from } => makes(to) | read(&[from]),
                    Op::Pair { to, first: a, second: b, .. } | Op::Arithmetic { to, a, b, .. } => {
                        makes(to) | read(&[a, b])
                    }
                    Op::Build { to, fields: ref args, .. }
                    | Op::Close { to, captures: ref args, .. }
                    | Op::Decide { to, ref args, .. } => makes(to) | read(args),
                    Op::AddSmall { to, from, .. } => makes(to) | one(from),
                    Op::Add { to, a, b } => makes(to) | one(a) | one(b),
                    Op::Uncatch { outcome } => next | one(outcome),
                    Op::Jump { to } => at(to),
                    Op::Toss { otherwise, stuck, .. } => next | either(otherwise, stuck),
                    Op::Branch { on, otherwise, stuck } => next | either(otherwise, stuck) | read(&[on]),
                    Op::BranchLess { a, b, otherwise, stuck, .. } => next | either(otherwise, stuck) | one(a) | one(b),
                    Op::BranchEqual { a, b, otherwise, stuck, .. } => next | either(otherwise, stuck) | read(&[a, b]),
                    Op::BranchBelow { from, otherwise, stuck, .. }
                    | Op::IsCtor { from, otherwise, stuck, .. }
                    | Op::IsAtom { from, otherwise, stuck, .. } => next | either(otherwise, stuck) | one(from),
                    Op::Unpack { from, ctor, fields, otherwise, stuck } => {
                        next & !(below(ctors[ctor].arity) << fields) | either(otherwise, stuck) | one(from)
                    }
                    Op::Call { to, ref callee, .. } => sets(to, callee.mode) | read(&callee.args),
                    Op::TailCall { ref callee, .. } => read(&callee.args),
                    Op::Apply { mode, to, ref operands, .. } => sets(to, mode) | read(operands),
                    Op::Again { head, start, ref moves } => {
                        let moved = |after: Set, &(to, from): &(Reg, Operand)| after & !one(to) | read(&[from]);
                        moves.iter().rfold(at(start), moved) | read(head.as_slice())
                    }
                    Op::Walk { list, parts, ending } => {
                        live[0] | one(list) | one(parts) | one(parts + 1) | ending.map_or(0, one)
                    }
                    Op::Refine { wanted, otherwise, .. } => next | at(otherwise) | below(wanted as usize + 1),
                    Op::Unify { with, ref shape } => before_shape(shape, next) | read(&[with]),
                    Op::Differ { a, b } | Op::Require { a, b, .. } | Op::KeepOut { a, whole: b } => {
                        next | read(&[a, b])
                    }
                    Op::Debug { from }
                    | Op::Expect { from, .. }
                    | Op::Boolean { from }
                    | Op::Restrict { from, .. }
                    | Op::Typed { from, .. }
                    | Op::Note(Note::Return(_, from) | Note::Named(_, from)) => next | read(&[from]),
                    Op::Return { from, .. } | Op::Raise { from, .. } => read(&[from]),
                    Op::Unmatched { ref subjects } => read(subjects),
                    Op::Choose { site } => below(width(site) + usize::from(self.mode == Mode::Term)),
                    Op::Refute { site, .. } => next | below(width(site)),
                    Op::Note(_) => next,
                    Op::Done { .. } | Op::Fail | Op::Undefined { .. } => 0,
                    Op::Shortcut { .. } | Op::Try { .. } | Op::EndTry => return None,
                };
                has_changed |= std::mem::replace(&mut live[pc], before) != before;
            }
        }
        Some(live)
    }
}
