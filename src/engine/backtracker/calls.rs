//! The rarer ways in and out of frames: closures with too few or too many arguments, tests of an `exists`, and errors.

use super::choices::Retry;
use super::frames::{Link, Place};
use super::{Backtracker, Pause, Step, Stop, needed};
use crate::engine::Engine;
use crate::engine::code::{Mode, Op, Operand, Procedure, Reg, SiteId};
use crate::engine::value::{Value, Word};

impl Backtracker {
    /// Applies the first of `operands` to the rest. In `Mode::Term`, the last is what is wanted.
    pub(super) fn apply(
        &mut self,
        engine: &Engine,
        at: Place,
        operands: &[Operand],
        mode: Mode,
        to: Reg,
        tail: bool,
    ) -> Step<Place> {
        let registers = self.stack.registers(engine, at);
        let callee = self.store.resolve(registers.read(operands[0]));
        let (function, held) = (needed(callee.function())?, callee.fields());
        let given = operands.len() - 1 - usize::from(mode == Mode::Term);
        let missing = engine.code.functions[function.0 as usize].arity as usize - held.len();
        if given < missing {
            needed((mode == Mode::Value).then_some(()))?;
            let part = |index: usize| {
                held.get(index).copied().unwrap_or_else(|| registers.read(operands[1 + index - held.len()]))
            };
            let closure = self
                .store
                .build(|arena, bound| arena.closure(function, held.len() + given, |index| bound(part(index))));
            registers.set(to, closure);
            return Ok(at.next());
        }
        self.steps_left -= 1;
        let to = (!tail).then_some(to);
        if given == missing {
            return Ok(self.call(
                engine,
                at,
                engine.block_of(Procedure::Function(function), mode),
                to,
                held,
                &operands[1..],
            ));
        }
        // The function returns into a frame that holds the arguments left over, and applies its result to them.
        let first: smallvec::SmallVec<[Word; 8]> =
            held.iter().copied().chain(operands[1..=missing].iter().map(|&arg| registers.read(arg))).collect();
        let rest = engine.block_of(Procedure::Apply(at.origin(engine), (given - missing) as u32), mode);
        let rest = self.call(engine, at, rest, to, &[Word::EMPTY], &operands[1 + missing..]);
        let block = engine.block_of(Procedure::Function(function), Mode::Value);
        Ok(self.call(engine, rest.jump(-2), block, Some(0), &first, &[]))
    }

    /// Works out whether an `exists` or an `either` is true, once all that it sees is known.
    pub(super) fn test(
        &mut self,
        engine: &Engine,
        mut at: Place,
        site: SiteId,
        args: &[Operand],
        to: Reg,
    ) -> Step<Place> {
        let registers = self.stack.registers(engine, at);
        for arg in args.iter().map(|&arg| self.store.resolve(registers.read(arg))).filter(|arg| !arg.is_ground()) {
            self.store.require_none(arg, |_| true).or(Err(Stop::GiveUp))?;
        }
        self.tests.push(self.choices.len() as u32);
        at.frame = self.fork(engine, at.next(), Retry::Untrue(to), 0);
        let entered = self.call(engine, at, engine.block_of(Procedure::Lifted(site), Mode::TRUE), Some(0), &[], args);
        self.stack.set(at, to, Word::bool(true));
        self.stack.registers(engine, entered).link().note = Word::bool(true);
        Ok(entered)
    }

    pub(super) fn raise(&mut self, engine: &Engine, at: Place, error: Word) -> Step<Place> {
        let (mut next, mut frames) = (Some(at).filter(|_| self.has_met_try), 0);
        while let Some(mut catcher) = next {
            let link: Link = *self.stack.registers(engine, catcher).link();
            if let Some(pc) = link.note.small() {
                catcher.op = &engine.block(catcher.block).ops[pc as usize];
                let &Op::Try { error: to, handler, .. } = catcher.op() else { unreachable!("see `Link::note`") };
                let catcher = self.stack.take_up(engine, catcher);
                self.stack.registers(engine, catcher).link().note = Word::NIL;
                self.stack.set(catcher, to, error);
                return Ok(catcher.jump(handler));
            }
            // An error does not leave a test.
            (next, frames) = (link.caller().filter(|_| !link.note.is(&Value::TRUE)), frames + 1);
        }
        crate::work::Work::Copying(frames).charge();
        self.at = Some(at);
        if (self.errors_fail && !self.tabling.has_assumed) || self.tests.len() > self.tabling.outer_tests() {
            Err(Stop::Fail)
        } else {
            self.pause_for(Pause::Error)
        }
    }
}
