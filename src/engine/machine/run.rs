//! The interpreter's loop. It handles what is common on known values, and hands the rest to `instructions`.

use super::Machine;
use crate::engine::Engine;
use crate::engine::code::{Frame, Op, Operand, Procedure};
use crate::engine::state::{Step, Stop};
use crate::engine::value::Value;

#[inline(always)]
pub(super) fn peek<'a>(registers: &'a [Value], constants: &'a [Value], operand: Operand) -> &'a Value {
    if operand.is_constant() { &constants[operand.index()] } else { &registers[operand.index()] }
}

#[inline(always)]
pub(super) fn take(registers: &mut [Value], constants: &[Value], operand: Operand) -> Value {
    if operand.is_temporary() { registers[operand.index()].take() } else { peek(registers, constants, operand).clone() }
}

/// Drops the values in some registers.
#[inline(always)]
pub(super) fn clear(registers: &mut [Value]) {
    registers.iter_mut().for_each(|value| *value = Value::EMPTY);
}

impl Machine {
    /// Runs the loaded frames to their end, and returns the bottom one's result.
    pub(super) fn run(&mut self, engine: &Engine) -> Step<Value> {
        loop {
            match self.interpret(engine) {
                Ok(()) => return Ok(self.stack[0].take()),
                Err(Stop::Fault) if self.catch_fault(engine) => {}
                Err(stop) => {
                    self.abandon_frames(engine);
                    return Err(stop);
                }
            }
        }
    }

    fn interpret(&mut self, engine: &Engine) -> Step {
        'frames: while let Some(&Frame { block: id, pc, base, .. }) = self.frames.last() {
            let block = engine.block(id);
            let (ops, constants, size) = (&*block.ops, &*block.constants, block.registers as usize);
            let (mut pc, base) = (pc as usize, base as usize);
            loop {
                let op = &ops[pc];
                pc += 1;
                let store = &self.state.store;
                let registers = &mut self.stack[base..];
                // Storing what an unknown is bound to, and not the unknown, keeps the cell's ground bit on.
                let field = |registers: &mut [Value], operand| match take(registers, constants, operand) {
                    value if value.var().is_some() => store.resolve(&value).clone(),
                    value => value,
                };
                match *op {
                    Op::Copy { to, from } => {
                        registers[to as usize] = take(registers, constants, from);
                        continue;
                    }
                    Op::Pair { to, ctor, first, second } => {
                        registers[to as usize] = Value::pair(ctor, field(registers, first), field(registers, second));
                        continue;
                    }
                    Op::Build { to, ctor, ref fields } => {
                        registers[to as usize] =
                            Value::data(ctor, fields.len(), |index| field(registers, fields[index]));
                        continue;
                    }
                    Op::AddSmall { to, from, amount } => {
                        if let Some(n) = registers[from as usize].small() {
                            registers[to as usize] = Value::int(n + i64::from(amount));
                            continue;
                        }
                    }
                    Op::Arithmetic { op, to, a, b } => {
                        if let (Some(a), Some(b)) =
                            (peek(registers, constants, a).small(), peek(registers, constants, b).small())
                            && let Some(n) = op.of_small(a, b)
                        {
                            registers[to as usize] = Value::int(n);
                            continue;
                        }
                    }
                    Op::Jump { to } => {
                        pc = to as usize;
                        continue;
                    }
                    Op::Branch { on, otherwise, stuck } => {
                        match store.resolve(peek(registers, constants, on)).truth() {
                            Some(true) => {}
                            Some(false) => pc = otherwise as usize,
                            None => pc = stuck as usize,
                        }
                        continue;
                    }
                    Op::BranchOrder { order, a, b, otherwise, stuck } => {
                        match (peek(registers, constants, a).small(), peek(registers, constants, b).small()) {
                            (Some(a), Some(b)) if order.holds(&a, &b) => {}
                            (Some(_), Some(_)) => pc = otherwise as usize,
                            _ => pc = stuck as usize,
                        }
                        continue;
                    }
                    Op::BranchEqual { equal, a, b, otherwise, stuck } => {
                        let (a, b) = (peek(registers, constants, a), peek(registers, constants, b));
                        if !(a.is_plain_atom() && b.is_plain_atom()) {
                            pc = stuck as usize;
                        } else if a.is(b) != equal {
                            pc = otherwise as usize;
                        }
                        continue;
                    }
                    Op::Unpack { from, ctor, fields, otherwise, stuck } => {
                        // A subject's register is always below those of its fields.
                        let (below, targets) = registers.split_at_mut(fields as usize);
                        let value = store.resolve(&below[from as usize]);
                        match value.fields_of(ctor) {
                            Some([first, second]) => [targets[0], targets[1]] = [first.clone(), second.clone()],
                            Some(fields) => targets[..fields.len()].clone_from_slice(fields),
                            None => pc = if value.var().is_some() { stuck } else { otherwise } as usize,
                        }
                        continue;
                    }
                    Op::IsAtom { from, atom, otherwise, stuck } => {
                        let value = store.resolve(&registers[from as usize]);
                        if !value.same_atom(&constants[atom.index()]) {
                            pc = if value.var().is_some() { stuck } else { otherwise } as usize;
                        }
                        continue;
                    }
                    Op::Call { tail, to, ref callee } => {
                        let id = callee.block.get().unwrap_or_else(|| {
                            callee.block.set(Some(engine.block_of(callee.procedure, callee.mode)));
                            engine.block_of(callee.procedure, callee.mode)
                        });
                        self.make_room(base + size + engine.block(id).registers as usize);
                        let (registers, arguments) = self.stack[base..].split_at_mut(size);
                        for (argument, &operand) in arguments.iter_mut().zip(&callee.args) {
                            *argument = take(registers, constants, operand);
                        }
                        self.enter(id, pc, size, if tail { Err(callee.args.len()) } else { Ok(to) });
                        if matches!(callee.procedure, Procedure::Function(_)) {
                            self.count_call(engine)?;
                        }
                        continue 'frames;
                    }
                    Op::Return { from } => {
                        let value = take(registers, constants, from);
                        let result = self.leave(size);
                        self.stack[result] = value;
                        continue 'frames;
                    }
                    Op::Done => {
                        self.leave(size);
                        continue 'frames;
                    }
                    Op::Unify { with, ref shape } => {
                        let value = peek(registers, constants, with).clone();
                        self.state.origin = block.origins[pc - 1];
                        self.state.unify_shape(&value, shape, registers)?;
                        continue;
                    }
                    _ => {}
                }
                self.top().pc = pc as u32;
                self.state.origin = block.origins[pc - 1];
                if self.perform(engine, op, block, base)?.is_break() {
                    continue 'frames;
                }
            }
        }
        Ok(())
    }
}
