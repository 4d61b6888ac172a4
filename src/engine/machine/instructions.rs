//! The instructions that touch the state, and the rarer cases of the others.

use super::Machine;
use super::primitives::Args;
use crate::core::TypeId;
use crate::core::{Arithmetic, CtorId};
use crate::engine::Engine;
use crate::engine::code::{Block, Frame, Handler, Mode, Note, Op, Operand, Reg};
use crate::engine::observer::Event;
use crate::engine::state::{Cause, Inquiry, Kinds, Step, Stop, Task};
use crate::engine::value::{Handle, Value};

pub const BOOLEAN: &str = "a Boolean";

#[inline(always)]
pub(super) fn peek<'a>(registers: &'a [Value], constants: &'a [Value], operand: Operand) -> &'a Value {
    if operand.is_constant() { &constants[operand.index()] } else { &registers[operand.index()] }
}

/// The result of a comparison of plain data, unless it is a type fault.
#[inline(always)]
fn compare_known(engine: &Engine, task: Task, [a, b]: [&Value; 2]) -> Option<bool> {
    match task {
        Task::Order(order) if a.is_plain() && b.is_plain() => {
            Some(order.holds(a.order(b, &engine.program().ctors).ok()?))
        }
        Task::Equal(equal) if a.is_plain() && b.is_plain() => Some(a.is_same_value(b) == equal),
        _ => None,
    }
}

impl Machine {
    #[inline(never)]
    pub(super) fn perform(&mut self, engine: &Engine, op: &Op, block: &Block, base: usize) -> Step {
        let (state, registers, constants) = (&mut self.state, &mut self.stack[base..], &*block.constants);
        let value = |operand| peek(registers, constants, operand);
        match *op {
            Op::Fresh { to } => registers[to as usize] = state.store.fresh(),
            Op::Close { to, function, ref captures } => {
                let capture = |index: usize| state.resolved(value(captures[index]));
                registers[to as usize] = Value::closure(function, captures.len(), capture);
            }
            Op::AddSmall { to, from, amount } => {
                let op = if amount < 0 { Arithmetic::Subtract } else { Arithmetic::Add };
                registers[to as usize] =
                    state.arithmetic(op, &registers[from as usize], &Value::int(amount.abs().into()))?;
            }
            Op::Add { to, a, b } => {
                registers[to as usize] =
                    state.arithmetic(Arithmetic::Add, &registers[a as usize], &registers[b as usize])?;
            }
            Op::Arithmetic { op, to, a, b } => {
                let (a, b) = (state.resolved(value(a)), state.resolved(value(b)));
                return self.arithmetic(engine, op, [a, b], base + to as usize);
            }
            Op::Decide { to, task, ref args }
                if let [a, b] = **args
                    && let Some(truth) = compare_known(engine, task, [a, b].map(|arg| state.resolve(value(arg)))) =>
            {
                registers[to as usize] = Value::bool(truth);
            }
            Op::Decide { to, task, ref args } => {
                let mut resolved = Args::new();
                args.iter().for_each(|&arg| resolved.push(state.resolved(value(arg))));
                if task == Task::Inquiry(Inquiry::Awaits) && self.may_yet_be_function(&resolved[0]) {
                    self.top().pc -= 1;
                    self.wait_for(engine, resolved[0].take(), None);
                    return Ok(());
                }
                if matches!(task, Task::Truth(_) | Task::Grab(_)) && self.state.first_unknown(&resolved).is_none() {
                    return self.search_inside(engine, task, resolved, block, to);
                }
                self.stack[base + to as usize] = self.primitive(engine, task, resolved)?;
            }
            Op::Debug { from } if !self.replaying && !self.quiet => {
                engine.debug(state, value(from));
                state.spend(0)?;
            }
            Op::Debug { .. } => {}
            Op::Shortcut { shortcut, to, otherwise } => match self.shortcut(engine, shortcut, block.mode, base)? {
                Some(result) => self.stack[base + to as usize] = result,
                None => self.top().pc = self.top().pc.wrapping_add_signed(otherwise),
            },
            Op::Uncatch { outcome } => return self.uncatch(engine, base + outcome as usize),
            Op::Apply { tail, mode, to, ref operands } => {
                let operands = operands.iter().map(|&operand| value(operand).clone()).collect();
                return self.apply(engine, operands, mode, to, tail);
            }
            Op::Refine { function, wanted, .. } => self.refine(engine, function, base + wanted as usize),
            Op::Call { ref callee, .. } | Op::TailCall { ref callee, .. } => self.prepare_call(engine, callee),
            Op::Differ { a, b } => state.differ(value(a), value(b))?,
            Op::Expect { from, truth, strict } => {
                let from = state.resolved(value(from));
                if strict {
                    self.make_boolean(&from, false)?;
                }
                self.state.unify(&from, &Value::bool(truth))?;
            }
            Op::Boolean { from } => {
                let from = state.resolved(value(from));
                // Under a `try` the site forks one head at a time, so the other must then be all that is left.
                self.make_boolean(&from, self.is_under_try())?;
            }
            Op::Require { order, a, b } => {
                let args = [value(a).clone(), value(b).clone()];
                self.require_order(engine, order, args)?;
            }
            Op::Restrict { from, kinds } => state.restrict(value(from), kinds)?,
            Op::Typed { from, ty } => {
                state.has_types = true;
                state.require_type(value(from), ty)?;
            }
            Op::KeepOut { a, whole } => state.keep_out(value(a), value(whole))?,
            Op::Fail => return state.fail(|| Cause::NoResult),
            Op::Refute { site, arm } => return self.refute(engine, site, arm, base),
            Op::Try { error, handler, is_asserts } => {
                let pc = self.top().pc.wrapping_add_signed(handler);
                self.handlers.push(Handler { frame: self.frames.len() as u32 - 1, pc, error, is_asserts })
            }
            Op::EndTry => drop(self.handlers.pop()),
            Op::Raise { from, again } => {
                let error = value(from).clone();
                return self.raise(engine, error, again);
            }
            Op::Unmatched { ref subjects } => {
                let subjects = subjects.iter().map(|&subject| value(subject).clone()).collect();
                return self.raise_no_match(engine, subjects);
            }
            Op::Undefined { constant } => {
                state.cause = Cause::Undefined(constant);
                return Err(Stop::Fault);
            }
            Op::Note(Note::Visit) if engine.observer().is_some_and(|each| each.visited(state.origin).is_break()) => {
                engine.meter.halt();
                return Err(Stop::Halt);
            }
            Op::Note(note) => self.note(engine, note, block, base),
            _ => unreachable!("the interpreter's loop handles the other instructions"),
        }
        Ok(())
    }

    /// An inner search on known arguments, whose result goes to a register of the top frame.
    fn search_inside(&mut self, engine: &Engine, task: Task, args: Args, block: &Block, to: Reg) -> Step {
        let Frame { base, pc, .. } = *self.top();
        let slot = (base + to) as usize;
        if let Some(search) = self.small_search {
            let is_denied = matches!(block.ops[pc as usize], Op::Expect { from, truth: false, .. } if from.kept() == Operand::register(to));
            let known: Args = args.iter().map(|arg| self.state.export(arg, Value::unknown)).collect();
            self.count_calls();
            if let Some(result) = search(engine, task, &known, is_denied)? {
                self.stack[slot] = result;
                return Ok(());
            }
        }
        let first_known = self.first_frame_to_wait(engine).filter(|_| matches!(task, Task::Grab(_)));
        self.stack[slot] = self.primitive(engine, task, args)?;
        first_known.into_iter().for_each(|first| self.wait_for_list(engine, first, self.stack[slot].clone()));
        Ok(())
    }

    /// Meets a type fault unless `value` can be a Boolean. If `narrow`, it can be nothing else from now on.
    fn make_boolean(&mut self, value: &Value, narrow: bool) -> Step {
        let state = &mut self.state;
        match value.var() {
            Some(root) if !state.store.facts(root).kinds.meets(Kinds::OTHER) => state.fault(BOOLEAN, value),
            Some(root) if state.store.facts(root).ty == TypeId::BOOL => Ok(()),
            Some(root) if !state.admits(root, &Value::TRUE) && !state.admits(root, &Value::FALSE) => {
                state.fault(BOOLEAN, value)
            }
            Some(_) if narrow => state.require_type(value, TypeId::BOOL),
            None if value.truth().is_none() => state.fault(BOOLEAN, value),
            _ => Ok(()),
        }
    }

    fn arithmetic(&mut self, engine: &Engine, op: Arithmetic, [a, b]: [Value; 2], to: usize) -> Step {
        if matches!(op, Arithmetic::Divide | Arithmetic::Remainder) {
            self.state.demand_both([&a, &b], Kinds::INT, "integers")?;
            let (b, zero) = (self.state.resolved(&b), Value::int(0));
            if b.is(&zero) {
                return self.raise(engine, Value::atom(CtorId::DIVISION_BY_ZERO), false);
            } else if self.is_under_try() && b.var().is_some_and(|root| self.state.admits(root, &zero)) {
                self.top().pc -= 1;
                self.wait_for(engine, b, Some(zero));
                return Ok(());
            }
        }
        self.stack[to] = self.state.arithmetic(op, &a, &b)?;
        Ok(())
    }

    fn note(&mut self, engine: &Engine, note: Note, block: &Block, base: usize) {
        let value = |operand| peek(&self.stack[base..], &block.constants, operand);
        self.events.push(match note {
            Note::Visit => Event::Visit(self.state.origin),
            Note::Call(function) => {
                let definition = &engine.program()[function];
                let (args, rest) = self.stack[base + definition.captures.len()..].split_at(definition.params.len());
                let wanted = match block.mode {
                    Mode::Value => None,
                    Mode::Term => Some(self.state.glimpse(&rest[0])),
                    Mode::Bool { truth, .. } => Some(Handle(Value::bool(truth))),
                };
                Event::Call { function, args: args.iter().map(|arg| self.state.glimpse(arg)).collect(), wanted }
            }
            Note::Return(function, result) => Event::Return { function, result: self.state.glimpse(value(result)) },
            Note::Named(local, operand) => Event::Named(local, self.state.resolve(value(operand)).handle()),
        });
    }
}
