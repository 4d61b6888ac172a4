//! The interpreter's loop. It handles what is common on known values, and hands the rest to `instructions`.

use super::Machine;
use super::window::Window;
use crate::engine::Engine;
use crate::engine::code::{BlockId, Callee, Frame, Jump, Op, Shape};
use crate::engine::state::{Step, Stop, is_in_order, small_arithmetic};
use crate::engine::value::Value;

impl Machine {
    /// Runs the loaded frames to their end, and returns the bottom one's result.
    pub(super) fn run(&mut self, engine: &Engine) -> Step<Value> {
        while !self.frames.is_empty() {
            match self.interpret(engine) {
                Ok(()) => {}
                Err(Stop::Fault) if self.catch_fault(engine) => {}
                Err(stop) => {
                    self.abandon_frames(engine);
                    return Err(stop);
                }
            }
        }
        Ok(self.stack[0].take())
    }

    /// The top frame's registers, and its next instruction.
    #[inline(always)]
    fn enter_top<'e>(&mut self, engine: &'e Engine) -> Option<(Window<'e>, *const Op)> {
        let Frame { block, pc, base, .. } = *self.frames.last()?;
        let block = engine.block(block);
        Some((Window::new(&mut self.stack, base as usize, block), block.ops.as_ptr().wrapping_add(pc as usize)))
    }

    /// Runs until the last frame returns, or until something other than this loop has changed the frames.
    #[inline(always)]
    fn interpret(&mut self, engine: &Engine) -> Step {
        // Only these two live across instructions. More would not stay in the processor's registers.
        let Some((mut window, mut next)) = self.enter_top(engine) else { return Ok(()) };
        // SAFETY: every path through a block ends in an instruction that leaves it, and jumps stay inside it, so `next`
        // is one of its instructions. `window` is made anew after each other use of the stack; see its invariant.
        unsafe {
            loop {
                let op = &*next;
                next = next.add(1);
                let at = move |jump: Jump| next.offset(jump as isize);
                let store = &self.state.store;
                match *op {
                    Op::Copy { to, from } => {
                        window.set(to, window.take(from));
                        continue;
                    }
                    Op::Pair { to, ctor, first, second } => {
                        window.set(to, Value::pair(ctor, window.field(store, first), window.field(store, second)));
                        continue;
                    }
                    Op::Build { to, ctor, ref fields } => {
                        window.set(to, Value::data(ctor, fields.len(), |index| window.field(store, fields[index])));
                        continue;
                    }
                    Op::AddSmall { to, from, amount } => {
                        if let Some(sum) = window.get(from).small_plus(amount) {
                            window.set(to, sum);
                            continue;
                        }
                    }
                    Op::Arithmetic { op, to, a, b } => {
                        if let (Some(a), Some(b)) = (window.peek(a).small(), window.peek(b).small())
                            && let Some(n) = small_arithmetic(op, a, b)
                        {
                            window.set(to, Value::int(n));
                            continue;
                        }
                    }
                    Op::Jump { to } => {
                        next = at(to);
                        continue;
                    }
                    Op::Branch { on, otherwise, stuck } => {
                        match store.resolve(window.peek(on)).truth() {
                            Some(true) => {}
                            Some(false) => next = at(otherwise),
                            None => next = at(stuck),
                        }
                        continue;
                    }
                    Op::BranchOrder { order, a, b, otherwise, stuck } => {
                        match (window.peek(a).small(), window.peek(b).small()) {
                            (Some(a), Some(b)) if is_in_order(order, a.cmp(&b)) => {}
                            (Some(_), Some(_)) => next = at(otherwise),
                            _ => next = at(stuck),
                        }
                        continue;
                    }
                    Op::BranchBelow { from, bound, negated, otherwise, stuck } => {
                        match window.get(from).small() {
                            Some(n) if (n < i64::from(bound)) != negated => {}
                            Some(_) => next = at(otherwise),
                            None => next = at(stuck),
                        }
                        continue;
                    }
                    Op::BranchEqual { equal, a, b, otherwise, stuck } => {
                        let (a, b) = (store.resolve(window.peek(a)), store.resolve(window.peek(b)));
                        if !(a.is_plain_atom() && b.is_plain_atom()) {
                            next = at(stuck);
                        } else if a.is(b) != equal {
                            next = at(otherwise);
                        }
                        continue;
                    }
                    Op::Unpack { from, ctor, fields, otherwise, stuck } => {
                        // The subject has a register of its own, so it outlives these writes.
                        let value = store.resolve(window.get(from));
                        match value.fields_of(ctor) {
                            Some([first, second]) => {
                                window.set(fields, first.clone());
                                window.set(fields + 1, second.clone());
                            }
                            Some(parts) => {
                                parts.iter().zip(fields..).for_each(|(part, to)| window.set(to, part.clone()))
                            }
                            None => next = at(if value.var().is_some() { stuck } else { otherwise }),
                        }
                        continue;
                    }
                    Op::IsCtor { from, ctor, otherwise, stuck } => {
                        let value = store.resolve(window.get(from));
                        if value.fields_of(ctor).is_none() {
                            next = at(if value.var().is_some() { stuck } else { otherwise });
                        }
                        continue;
                    }
                    Op::IsAtom { from, ref atom, otherwise, stuck } => {
                        let value = store.resolve(window.get(from));
                        if !atom.same_atom(value) {
                            next = at(if value.var().is_some() { stuck } else { otherwise });
                        }
                        continue;
                    }
                    // Look-ahead has mostly seen these hold already.
                    Op::Unify { with, ref shape } => match (&**shape, store.resolve(window.peek(with))) {
                        (Shape::Const(atom), value) if value.is(atom) && !atom.is_cell() => continue,
                        (Shape::Data(ctor, fields), value)
                            if fields.are_all_any() && value.fields_of(*ctor).is_some() =>
                        {
                            continue;
                        }
                        _ => {}
                    },
                    Op::Refine { wanted, otherwise, .. } => {
                        let wanted_value = store.resolve(window.get(wanted));
                        let is_known = |arg| store.resolve(window.get(arg)).is_ground();
                        if wanted_value.truth().is_none() {
                            if !(wanted_value.var().is_some() && (0..wanted).all(is_known)) {
                                next = at(otherwise);
                            }
                            continue;
                        }
                    }
                    Op::Call { tail, counted, to, place, ref callee } => {
                        let target = callee.block.get().unwrap_or_else(|| link(engine, callee));
                        let (entered, size) = (engine.block(target), place.registers);
                        let base = self.frames.last().unwrap_unchecked().base;
                        if self.stack.len() < (base + size + entered.registers) as usize {
                            self.make_room((base + size + entered.registers) as usize);
                            window = Window::new(
                                &mut self.stack,
                                base as usize,
                                engine.block(self.frames.last().unwrap_unchecked().block),
                            );
                        }
                        let above = window.moved(size as isize, entered);
                        (0..).zip(&callee.args).for_each(|(slot, &arg)| above.fill(slot, window.take(arg)));
                        let top = self.frames.last_mut().unwrap_unchecked();
                        if tail {
                            (top.block, top.pc) = (target, 0);
                            window.clear(size);
                            (0..callee.args.len() as u32).for_each(|arg| window.fill(arg, above.remove(arg)));
                            window = window.moved(0, entered);
                        } else {
                            top.pc = place.next;
                            self.frames.push(Frame {
                                block: target,
                                pc: 0,
                                base: base + size,
                                result: base + to,
                                heads: 0,
                            });
                            window = above;
                        }
                        next = entered.ops.as_ptr();
                        if counted && !self.allowance.has_unchecked_call() {
                            return self.check_allowance(engine);
                        }
                        continue;
                    }
                    Op::Again { head, start, ref moves } => {
                        if let Some(head) = head {
                            self.heads.push(window.field(store, head));
                            self.frames.last_mut().unwrap_unchecked().heads += 1;
                        }
                        match **moves {
                            [(to, from)] => window.set(to, window.take(from)),
                            _ => moves.iter().for_each(|&(to, from)| window.set(to, window.take(from))),
                        }
                        next = at(start);
                        if !self.allowance.has_unchecked_call() {
                            self.top().pc = 0;
                            return self.check_allowance(engine);
                        }
                        continue;
                    }
                    Op::Walk { list, parts, start } => {
                        // What `Unpack` took would keep the cells alive.
                        [parts, parts + 1].into_iter().for_each(|part| window.set(part, Value::EMPTY));
                        let (rest, is_due) = self.walk(window.remove(list));
                        window.set(list, rest);
                        next = at(start);
                        if is_due {
                            self.top().pc = 0;
                            return self.check_allowance(engine);
                        }
                        continue;
                    }
                    Op::Return { from, registers } => {
                        let value = window.take(from);
                        window.clear(registers);
                        let Frame { result, heads, .. } = self.frames.pop().unwrap_unchecked();
                        let value = if heads == 0 { value } else { self.prepend_heads(heads, value) };
                        *self.stack.get_unchecked_mut(result as usize) = value;
                        let Some(caller) = self.enter_top(engine) else { return Ok(()) };
                        (window, next) = caller;
                        continue;
                    }
                    Op::Done { registers } => {
                        window.clear(registers);
                        self.frames.pop();
                        let Some(caller) = self.enter_top(engine) else { return Ok(()) };
                        (window, next) = caller;
                        continue;
                    }
                    _ => {}
                }
                let (block, base) = (engine.block(self.top().block), self.top().base);
                let pc = next.offset_from(block.ops.as_ptr()) as usize;
                self.state.origin = block.origins[pc - 1];
                if let Op::Unify { with, shape } = op {
                    let value = self.state.resolved(window.peek(*with));
                    self.state.unify_shape(value, shape, &mut self.stack[base as usize..])?;
                } else {
                    self.top().pc = pc as u32;
                    if let Op::Choose { site } = *op {
                        return self.choose(engine, site, block, base as usize);
                    } else if self.perform(engine, op, block, base as usize)?.is_break() {
                        return Ok(());
                    }
                }
                window = Window::new(&mut self.stack, base as usize, block);
            }
        }
    }
}

#[cold]
fn link(engine: &Engine, callee: &Callee) -> BlockId {
    let block = engine.block_of(callee.procedure, callee.mode);
    callee.block.set(Some(block));
    block
}
