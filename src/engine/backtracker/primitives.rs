//! The rarer instructions. Those on known values are worked out by the machine.

use super::choices::Retry;
use super::constraints::{Comparison, Constraint};
use super::frames::Place;
use super::{Backtracker, Pause, Step, Stop, needed};
use crate::core::{Arithmetic, CtorId};
use crate::engine::Engine;
use crate::engine::code::{Mode, Op, Operand, Procedure, Reg};
use crate::engine::state::{self, Inquiry, Kinds, Task};
use crate::engine::value::{Value, Word};

/// What comes of the machine's work.
pub(super) fn borrowed<T>(outcome: state::Step<T>) -> Step<T> {
    outcome.map_err(|stop| if stop == state::Stop::Halt { Stop::Pause } else { Stop::GiveUp })
}

impl Backtracker {
    #[inline(never)]
    pub(super) fn perform(&mut self, engine: &Engine, at: Place) -> Step<Place> {
        let registers = self.stack.registers(engine, at);
        let operand = |operand: Operand| self.store.resolve(registers.read(operand));
        let require = |holds: bool| if holds { Ok(()) } else { Err(Stop::Fail) };
        match *at.op() {
            Op::AddSmall { to, from, amount } => {
                let amount = Word::of(&Value::int(amount.into()));
                return self.arithmetic(engine, at, Arithmetic::Add, [registers.get(from), amount], to);
            }
            Op::Add { to, a, b } => {
                return self.arithmetic(engine, at, Arithmetic::Add, [a, b].map(|from| registers.get(from)), to);
            }
            Op::Arithmetic { op, to, a, b } => return self.arithmetic(engine, at, op, [a, b].map(operand), to),
            Op::Decide { to, task: Task::Equal(equal), ref args } => {
                return self.equality(engine, at, [args[0], args[1]], equal, to);
            }
            Op::Decide { to, task: Task::Truth(site), ref args } => return self.test(engine, at, site, args, to),
            Op::Decide { task: Task::Grab(site), ref args, .. } => {
                let args = args.iter().map(|&arg| self.store.export(registers.read(arg))).collect::<Step<_>>()?;
                return self.pause_for(Pause::Grab(site, args));
            }
            Op::Decide { to, task: Task::Table(request), ref args } => {
                return self.call_table(engine, at, request, [args[0], args[1]].map(operand), to);
            }
            Op::Decide { to, task: Task::Inquiry(Inquiry::HoldsUnknowns), ref args } => {
                let holds_one = |&arg: &Operand| self.store.require_none(registers.read(arg), |_| true).is_err();
                registers.set(to, Word::bool(args.iter().any(holds_one)));
            }
            Op::Decide { task: Task::HasResult(site), ref args, .. } => self.assume_result(engine, at, site, args)?,
            // No tabled call is made under a `try`.
            Op::Uncatch { .. } => {}
            Op::Decide { to, task, ref args } => {
                registers.set(to, self.decide(engine, task, args.iter().map(|&arg| registers.read(arg)))?)
            }
            Op::Require { order, a, b } => {
                require(self.decide(engine, Task::Order(order), [a, b].map(operand))?.is(&Value::TRUE))?
            }
            Op::Restrict { from, kinds } => {
                self.store.require(Constraint::Kinds(operand(from), kinds))?;
            }
            Op::KeepOut { a, whole } => {
                self.store.require(Constraint::Absent(operand(a), operand(whole)))?;
            }
            Op::Differ { a, b } => self.store.differ(operand(a), operand(b))?,
            Op::Expect { from, truth, strict } if !strict || operand(from).var().is_some() => {
                self.store.unify(operand(from), Word::bool(truth))?
            }
            Op::Boolean { from } if operand(from).var().is_some() || operand(from).truth().is_some() => {}
            Op::Call { ref callee, .. } | Op::TailCall { ref callee, .. } => {
                callee.block.set(Some(engine.block_of(callee.procedure, callee.mode)));
                return Ok(at);
            }
            Op::Apply { tail, mode, to, ref operands } => return self.apply(engine, at, operands, mode, to, tail),
            Op::Refine { function, wanted, .. } => {
                let mode = Mode::giving(self.store.resolve(registers.get(wanted)).is(&Value::TRUE));
                return Ok(self.stack.start(engine, engine.block_of(Procedure::Function(function), mode), at.frame));
            }
            Op::Refute { site, arm } => return self.refute(engine, at, site, arm),
            Op::Try { .. } => (registers.link().note, self.has_met_try) = (Word::number(at.pc(engine) as u32), true),
            Op::EndTry => registers.link().note = Word::NIL,
            Op::Raise { from, .. } => return self.raise(engine, at, operand(from)),
            Op::Unmatched { .. } => return self.raise(engine, at, Word::of(&Value::atom(CtorId::NO_MATCH))),
            _ => return Err(Stop::GiveUp),
        }
        Ok(at.next())
    }

    fn arithmetic(&mut self, engine: &Engine, at: Place, op: Arithmetic, operands: [Word; 2], to: Reg) -> Step<Place> {
        let [a, b] = operands.map(|operand| self.store.resolve(operand));
        needed([a, b].iter().all(|operand| Kinds::of(operand) == Kinds::INT).then_some(()))?;
        if matches!(op, Arithmetic::Divide | Arithmetic::Remainder) && b.small() == Some(0) {
            return self.raise(engine, at, Word::of(&Value::atom(CtorId::DIVISION_BY_ZERO)));
        }
        let result = borrowed(self.machine.state.spend(0).and_then(|()| self.machine.state.arithmetic(op, &a, &b)))?;
        self.stack.set(at, to, self.store.keep(result));
        Ok(at.next())
    }

    /// `equal` is the result if the two are equal.
    fn equality(&mut self, engine: &Engine, mut at: Place, [a, b]: [Operand; 2], equal: bool, to: Reg) -> Step<Place> {
        let registers = self.stack.registers(engine, at);
        let (first, second) = (registers.read(a), registers.read(b));
        let comparison = match first.is_plain() && second.is_plain() {
            true if first.is_same_value(&second) => Comparison::Equal,
            true => Comparison::Different,
            false => self.store.compare(first, second)?,
        };
        if let Comparison::Unsure(..) = comparison {
            at.frame = self.fork(engine, at.next(), Retry::Differ(a, b, to, !equal), 0);
            self.store.unify(first, second)?;
        }
        self.stack.set(at, to, Word::bool(matches!(comparison, Comparison::Different) != equal));
        Ok(at.next())
    }

    /// A primitive, on operands that are known as far as it looks.
    fn decide(&mut self, engine: &Engine, task: Task, operands: impl IntoIterator<Item = Word>) -> Step<Word> {
        let operands: smallvec::SmallVec<[Word; 2]> =
            operands.into_iter().map(|operand| self.store.resolve(operand)).collect();
        match (task, &*operands) {
            (Task::Kind(kinds), [value]) if value.var().is_none() => {
                return Ok(Word::bool(kinds.meets(Kinds::of(value))));
            }
            (Task::Order(order), &[a, b]) if a.is_plain() && b.is_plain() => {
                return Ok(Word::bool(order.holds(needed(a.order(&b, &engine.program().ctors).ok())?)));
            }
            (Task::Order(_) | Task::Absent | Task::Chars | Task::Cat | Task::Show, _) => {}
            _ => return Err(Stop::GiveUp),
        }
        let operands: Vec<Value> = operands.iter().map(|&operand| self.store.export(operand)).collect::<Step<_>>()?;
        let result =
            needed(borrowed(self.machine.state.spend(0).and_then(|()| self.machine.decide(engine, task, &operands)))?)?;
        let cells = result.items().count();
        Ok(self.store.keep_new(result, cells))
    }
}
