//! Moves frames between the stack and the state.

use super::Machine;
use crate::engine::Engine;
use crate::engine::code::{Frame, Handler, Mode};
use crate::engine::state::{Saved, Step, Tries};
use crate::engine::value::Value;
use crate::work::Work;

impl Machine {
    #[inline(always)]
    pub(super) fn is_under_try(&self) -> bool {
        !self.handlers.is_empty() || self.state.saved.tries(self.caller) != Tries::None
    }

    /// Whether the bottom frame returns to saved code.
    pub(super) fn has_saved_callers(&self) -> bool {
        self.state.saved.get(self.caller).is_some_and(|caller| caller.block.is_some())
    }

    /// Runs the loaded frames and their saved callers to their end. Returns the result, unless a chain has taken it.
    #[inline]
    pub(super) fn run(&mut self, engine: &Engine) -> Step<Value> {
        loop {
            self.interpret(engine).inspect_err(|_| self.abandon_frames(engine))?;
            let result = self.stack[0].take();
            let Some(caller) = self.state.saved.get(self.caller) else { return Ok(result) };
            if caller.block.is_none() {
                let wanted = self.state.saved.result(std::mem::take(&mut self.caller));
                return self.state.unify(&wanted, &result).map(|()| Value::EMPTY);
            }
            let awaits = caller.awaits;
            self.restore(engine, self.caller);
            if !result.is(&Value::EMPTY) {
                self.stack[1 + awaits as usize] = result;
            }
        }
    }

    /// Pushes a copy of one saved frame. If it is the bottom one, it returns to its saved callers.
    #[inline]
    pub(super) fn restore(&mut self, engine: &Engine, saved: Saved) {
        let (frame, base) = (*self.state.saved.get(saved).expect("it is saved"), self.end_of_frames(engine));
        let block = frame.block.expect("the end of a chain is not run");
        self.make_room(base + engine.block(block).registers as usize);
        let slots = self.state.saved.slots(&frame);
        let (registers, heads) = slots.split_at(slots.len() - frame.heads as usize);
        // Slots above the top frame are inert, so there is nothing to drop.
        self.stack[base..]
            .iter_mut()
            .zip(registers)
            .for_each(|(slot, value)| std::mem::forget(std::mem::replace(slot, value.clone())));
        if !heads.is_empty() {
            self.heads.extend_from_slice(heads);
        }
        let result = match self.frames.last() {
            Some(below) => below.base + self.state.saved.get(frame.caller).map_or(0, |caller| caller.awaits),
            None => {
                self.caller = frame.caller;
                0
            }
        };
        self.handlers.extend(frame.handler.map(|handler| Handler { frame: self.frames.len() as u32, ..handler }));
        self.frames.push(Frame { block, pc: frame.pc, base: base as u32, result, heads: frame.heads });
    }

    /// `restore`, for a whole chain.
    pub(super) fn restore_all(&mut self, engine: &Engine, top: Saved) {
        let saved = &self.state.saved;
        let links = std::iter::successors(Some(top), |&link| Some(saved.get(link)?.caller));
        let chain: Vec<Saved> =
            links.take_while(|&link| saved.get(link).is_some_and(|frame| frame.block.is_some())).collect();
        chain.iter().rev().for_each(|&link| self.restore(engine, link));
        Work::Copying(self.end_of_frames(engine)).charge();
    }

    /// Moves the frames from `cut` up off the stack, and onto the chain `below`.
    #[inline]
    pub(super) fn save(&mut self, engine: &Engine, cut: usize, mut below: Saved) -> Saved {
        let first_head = self.heads.len() - self.frames[cut..].iter().map(|frame| frame.heads as usize).sum::<usize>();
        let (mut next_head, mut handlers) = (first_head, self.handlers.iter().peekable());
        for (index, frame) in self.frames.iter().enumerate().skip(cut) {
            let awaits = self.frames.get(index + 1).map_or(0, |callee| callee.result - frame.base);
            let registers = &mut self.stack[frame.base as usize..][..engine.block(frame.block).registers as usize];
            let heads = &mut self.heads[next_head..][..frame.heads as usize];
            next_head += heads.len();
            let handler = handlers.next_if(|handler| handler.frame as usize == index).copied();
            below = self.state.saved.save(below, frame.block, [frame.pc, awaits], handler, [registers, heads]);
        }
        self.frames.truncate(cut);
        self.heads.truncate(first_head);
        self.handlers.clear();
        below
    }

    /// A chain for the frames from `cut` up to return to, and the unknown that stands for their result if they have one.
    pub(super) fn new_chain(&mut self, engine: &Engine, cut: usize) -> (Saved, Option<Value>) {
        let result = (engine.block(self.frames[cut].block).mode == Mode::Value).then(|| self.state.store.fresh());
        (result.clone().map_or(Saved::NONE, |result| self.state.saved.end(result)), result)
    }

    /// Takes all the running code off the stack, with its saved callers.
    #[inline]
    pub(super) fn save_all(&mut self, engine: &Engine) -> Saved {
        let mut below = std::mem::take(&mut self.caller);
        if below == Saved::NONE {
            let result;
            (below, result) = self.new_chain(engine, 0);
            self.stack[0] = result.unwrap_or(Value::EMPTY);
        }
        self.save(engine, 0, below)
    }
}
