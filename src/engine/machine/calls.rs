//! Frames: calls, returns, closures and errors.

use smallvec::SmallVec;

use super::Machine;
use super::instructions::peek;
use crate::core::{CtorId, ExprId, FunctionId};
use crate::engine::Engine;
use crate::engine::code::{Block, BlockId, Callee, Frame, Mode, Operand, Procedure, Reg};
use crate::engine::state::{Cause, Saved, Step, Stop};
use crate::engine::value::{Value, View};
use crate::work::reading;

/// A stack that a deep recursion has grown past this is given back when the recursion is abandoned.
const SPARE_SLOTS: usize = 1 << 16;

/// `rest`, after the last `count` of the items that wait to be put in front of a result.
#[inline(never)]
pub(super) fn prepend_heads(heads: &mut Vec<Value>, count: u32, rest: Value) -> Value {
    heads.drain(heads.len() - count as usize..).rfold(rest, |rest, head| Value::pair(CtorId::CONS, head, rest))
}

impl Machine {
    #[inline(always)]
    pub(super) fn top(&mut self) -> &mut Frame {
        self.frames.last_mut().expect("code runs in a frame")
    }

    #[inline(always)]
    pub(super) fn make_room(&mut self, slots: usize) {
        if self.stack.len() < slots {
            self.grow(slots);
        }
    }

    #[cold]
    fn grow(&mut self, slots: usize) {
        self.stack.resize(slots + slots.min(1024), Value::EMPTY);
    }

    /// The first slot above the top frame.
    pub(super) fn end_of_frames(&self, engine: &Engine) -> usize {
        self.frames.last().map_or(1, |top| (top.base + engine.block(top.block).registers) as usize)
    }

    /// Pushes a frame whose result goes to the slot `result`.
    pub(super) fn push(&mut self, engine: &Engine, block: BlockId, args: impl IntoIterator<Item = Value>, result: u32) {
        let base = self.end_of_frames(engine);
        self.make_room(base + engine.block(block).registers as usize);
        self.stack[base..].iter_mut().zip(args).for_each(|(slot, value)| *slot = value);
        self.frames.push(Frame { block, pc: 0, base: base as u32, result, heads: 0 });
    }

    /// Pushes a bottom frame.
    pub(super) fn load(&mut self, engine: &Engine, block: BlockId, args: impl IntoIterator<Item = Value>) {
        self.push(engine, block, args, 0);
    }

    /// Compiles what the top frame is about to call and makes room for it, so that the call can be tried again.
    #[cold]
    pub(super) fn prepare_call(&mut self, engine: &Engine, callee: &Callee) {
        let block = callee.block.get().unwrap_or_else(|| engine.block_of(callee.procedure, callee.mode));
        callee.block.set(Some(block));
        self.make_room(self.end_of_frames(engine) + engine.block(block).registers as usize);
        self.frames.reserve(1);
        self.top().pc -= 1;
    }

    /// Puts the items of the list in a register aside for the result, each as a call, and starts the frame again.
    #[inline(never)]
    pub(super) fn walk(&mut self, engine: &Engine, list: Reg, ending: Option<Reg>) -> Step {
        let base = self.top().base;
        let slot = (base + list) as usize;
        self.top().pc = 0;
        if let Some(ending) = ending
            && let Ok([list, ending]) = self.stack.get_disjoint_mut([slot, (base + ending) as usize])
            && self.allowance.spend_unchecked(|calls| list.append_in_place(ending, calls))
        {
            *ending = std::mem::replace(list, Value::NIL);
            return Ok(());
        }
        let (store, before) = (&self.state.store, self.heads.len());
        let (mut rest, mut is_due) = (store.resolve(&self.stack[slot]), false);
        while !is_due && let Some([head, tail]) = rest.fields_of(CtorId::CONS) {
            self.heads.push(store.resolve(head).clone());
            (rest, is_due) = (store.resolve(tail), !self.allowance.take_call(true));
        }
        self.stack[slot] = rest.clone();
        self.top().heads += (self.heads.len() - before) as u32;
        if is_due { self.check_allowance(engine) } else { Ok(()) }
    }

    /// Gives the caller of `frame`, which is off the stack, its result.
    pub(super) fn deliver(&mut self, frame: Frame, result: Value) {
        self.stack[frame.result as usize] = prepend_heads(&mut self.heads, frame.heads, result);
    }

    /// Goes on with another block that takes the same registers.
    #[inline]
    pub(super) fn switch_to(&mut self, engine: &Engine, block: BlockId) {
        let top = self.top();
        (top.block, top.pc) = (block, 0);
        let end = top.base + engine.block(block).registers;
        self.make_room(end as usize);
    }

    #[inline(never)]
    pub(super) fn abandon_frames(&mut self, engine: &Engine) {
        let program = engine.program();
        let is_users = |&expr: &ExprId| !program.is_built_in(program[expr].span);
        if matches!(self.state.cause, Cause::Raised(_) | Cause::Needed(..) | Cause::Undefined(_))
            && !is_users(&self.state.origin)
        {
            let saved = self.state.saved.chain(self.caller).filter_map(|frame| Some((frame.block?, frame.pc)));
            let calls = self.frames.iter().rev().skip(1).map(|frame| (frame.block, frame.pc)).chain(saved);
            let origin =
                |(block, pc): (BlockId, u32)| engine.block(block).origins.get((pc as usize).wrapping_sub(1)).copied();
            self.called_from = calls.filter_map(origin).find(is_users);
        }
        self.clear_frames(engine);
        if self.stack.len() + self.heads.capacity() > SPARE_SLOTS {
            (self.stack, self.frames, self.heads) = Default::default();
        }
    }

    #[inline]
    fn clear_frames(&mut self, engine: &Engine) {
        let end = self.end_of_frames(engine);
        self.stack[..end].iter_mut().filter(|slot| !slot.is_inert()).for_each(|slot| *slot = Value::EMPTY);
        self.frames.clear();
        self.heads.clear();
        self.handlers.clear();
        self.caller = Saved::NONE;
    }

    /// Hands a function whose wanted result has turned out to be a Boolean over to the code for that.
    pub(super) fn refine(&mut self, engine: &Engine, function: FunctionId, wanted: usize) {
        let (truth, end) = (self.state.resolve(&self.stack[wanted]).is(&Value::TRUE), self.end_of_frames(engine));
        self.stack[wanted..end].fill(Value::EMPTY);
        self.switch_to(engine, engine.block_of(Procedure::Function(function), Mode::giving(truth)));
    }

    /// The usual case of `apply`: a closure that has been called in this mode before is given just the arguments that it
    /// lacks, and not in a tail call. False if this is not that case.
    #[inline(never)]
    pub(super) fn enter_closure(
        &mut self,
        engine: &Engine,
        caller: &Block,
        operands: &[Operand],
        mode: Mode,
        to: Reg,
    ) -> bool {
        let (base, size) = (self.top().base, caller.registers);
        let (registers, above) = self.stack[base as usize..].split_at_mut(size as usize);
        let value = |operand| peek(registers, &caller.constants, operand);
        let View::Function(function, held) = self.state.resolve(value(operands[0])).view() else { return false };
        let code = &engine.code.functions[function.0 as usize];
        let is_saturated = held.len() + operands.len() == code.arity as usize + 1 + usize::from(mode == Mode::Term);
        let has_room = |&block: &BlockId| engine.block(block).registers as usize <= above.len();
        let Some(block) = code.blocks[mode.index()].get().filter(|block| is_saturated && has_room(block)) else {
            return false;
        };
        let (for_held, for_given) = above.split_at_mut(held.len());
        for_held.iter_mut().zip(held).for_each(|(slot, part)| *slot = part.clone());
        for_given.iter_mut().zip(&operands[1..]).for_each(|(slot, &arg)| *slot = value(arg).clone());
        self.frames.push(Frame { block, pc: 0, base: base + size, result: base + to, heads: 0 });
        true
    }

    /// Applies the first of `operands` to the rest. In `Mode::Term`, the last is what is wanted.
    pub(super) fn apply(
        &mut self,
        engine: &Engine,
        mut operands: SmallVec<[Value; 8]>,
        mode: Mode,
        to: Reg,
        tail: bool,
    ) -> Step {
        let callee = self.state.resolved(&operands[0]);
        let given = operands.len() - 1 - usize::from(mode == Mode::Term);
        let to = self.top().base + to;
        let (function, held) = match callee.view() {
            View::Function(function, held) => (function, held),
            _ if self.may_yet_be_function(&callee) => {
                let again = engine.block_of(Procedure::Apply(self.state.origin, given as u32), mode);
                self.call(engine, again, operands, to, tail);
                self.wait_for(engine, callee, None);
                return Ok(());
            }
            _ => return self.state.fault("a function", &callee),
        };
        let missing = engine.code.functions[function.0 as usize].arity as usize - held.len();
        if given < missing {
            let part = |index: usize| held.get(index).unwrap_or_else(|| &operands[1 + index - held.len()]);
            let closure = Value::closure(function, held.len() + given, |index| self.state.resolved(part(index)));
            match mode {
                Mode::Value => self.stack[to as usize] = closure,
                Mode::Term => self.state.unify(&operands[given + 1], &closure)?,
                Mode::Bool { .. } => return self.state.fault("a Boolean", &closure),
            }
            return Ok(());
        }
        let called = Procedure::Function(function);
        if given == missing {
            self.call(engine, engine.block_of(called, mode), held.iter().cloned().chain(operands.drain(1..)), to, tail);
        } else {
            // The function's result is applied to the arguments that are left over.
            let rest = engine.block_of(Procedure::Apply(self.state.origin, (given - missing) as u32), mode);
            self.call(engine, rest, [Value::EMPTY].into_iter().chain(operands.drain(1 + missing..)), to, tail);
            let (block, to) = (engine.block_of(called, Mode::Value), self.top().base);
            self.push(engine, block, held.iter().cloned().chain(operands.drain(1..)), to);
        }
        self.count_call(engine)
    }

    fn call(&mut self, engine: &Engine, block: BlockId, args: impl IntoIterator<Item = Value>, to: u32, tail: bool) {
        let Some(caller) = self.frames.pop_if(|_| tail) else { return self.push(engine, block, args, to) };
        self.stack[caller.base as usize..][..engine.block(caller.block).registers as usize].fill(Value::EMPTY);
        self.push(engine, block, args, caller.result);
        self.top().heads = caller.heads;
    }

    pub(super) fn raise(&mut self, engine: &Engine, error: Value, again: bool) -> Step {
        if !again {
            self.raised_at = self.state.origin;
            self.unmatched.clear();
        }
        if self.handlers.is_empty() && self.is_under_try() {
            let saved = &self.state.saved;
            let links = std::iter::successors(Some(self.caller), |&link| Some(saved.get(link)?.caller));
            let catcher = reading(links).find(|&link| saved.get(link).is_some_and(|frame| frame.handler.is_some()));
            self.clear_frames(engine);
            self.restore(engine, catcher.expect("the chain has a `try`"));
        }
        let Some(handler) = self.handlers.pop() else {
            // A path that was rebuilt may not have met the first `raise`, and then the `try` is the best place.
            self.state.origin = if self.raised_at == ExprId(0) { self.state.origin } else { self.raised_at };
            self.state.cause = Cause::Raised(error.handle());
            return Err(Stop::Fail);
        };
        let end = self.end_of_frames(engine);
        let heads: usize = self.frames.drain(handler.frame as usize + 1..).map(|frame| frame.heads as usize).sum();
        self.heads.truncate(self.heads.len() - heads);
        let kept = self.end_of_frames(engine);
        self.stack[kept..end].fill(Value::EMPTY);
        self.top().pc = handler.pc;
        let slot = self.top().base + handler.error;
        self.stack[slot as usize] = error;
        Ok(())
    }
}
