//! The interpreter's loop. It handles what is common on known values, and hands the rest to `instructions`.

use std::hint::cold_path;

use super::Machine;
use super::calls::prepend_heads;
use super::window::Window;
use crate::engine::Engine;
use crate::engine::code::{Frame, Jump, Op, Shape};
use crate::engine::state::{Step, Task, small_arithmetic};
use crate::engine::value::Value;

impl Machine {
    /// The registers of `frame`, and its next instruction.
    #[inline(always)]
    fn enter<'e>(&mut self, engine: &'e Engine, frame: Frame) -> (Window<'e>, *const Op) {
        let block = engine.block(frame.block);
        (Window::new(&mut self.stack, frame.base as usize, block), block.ops.as_ptr().wrapping_add(frame.pc as usize))
    }

    /// Whether the two stacks have room for one more frame, whose registers end here.
    #[inline(always)]
    fn has_room(&self, end: u32) -> bool {
        end as usize <= self.stack.len() && self.frames.len() < self.frames.capacity()
    }

    /// Runs until the last frame returns.
    ///
    /// Only `window`, `op` and `top` live across instructions, and the common ones call nothing but to make or free a
    /// cell. With more, they would not stay in the processor's registers.
    #[inline(never)]
    pub(super) fn interpret(&mut self, engine: &Engine) -> Step {
        // SAFETY: every path through a block ends in an instruction that leaves it, and jumps stay inside it, so `op` is
        // one of its instructions. `top` is the last of `frames`. It and `window` are made anew after any other use of
        // the stacks; see the invariant of `Window`.
        unsafe {
            'frames: while let Some(&frame) = self.frames.last() {
                let mut top = self.frames.as_mut_ptr().add(self.frames.len() - 1);
                let (mut window, mut op) = self.enter(engine, frame);
                loop {
                    let (store, next) = (&self.state.store, op.add(1));
                    let at = move |jump: Jump| next.offset(jump as isize);
                    // Each arm gives the instruction to go on with, or else leaves the loop for the slower way below.
                    op = match *op {
                        Op::Copy { to, from } => {
                            window.set(to, window.take(from));
                            next
                        }
                        Op::Pair { to, ctor, first, second } => {
                            window.set(to, Value::pair(ctor, window.field(store, first), window.field(store, second)));
                            next
                        }
                        Op::Build { to, ctor, ref fields } => {
                            window.set(to, Value::data(ctor, fields.len(), |index| window.field(store, fields[index])));
                            next
                        }
                        Op::AddSmall { to, from, amount } => {
                            let Some(sum) = window.get(from).small_plus(amount) else { break };
                            window.set(to, sum);
                            next
                        }
                        Op::Add { to, a, b } => {
                            let Some(sum) = window.get(a).small_sum(window.get(b)) else { break };
                            window.set(to, sum);
                            next
                        }
                        Op::Arithmetic { op, to, a, b } => {
                            let operands = window.peek(a).small().zip(window.peek(b).small());
                            let Some(n) = operands.and_then(|(a, b)| small_arithmetic(op, a, b)) else { break };
                            window.set(to, Value::int(n));
                            next
                        }
                        Op::Decide { to, task, ref args } => {
                            let [a, b] = **args else { break };
                            let truth = match (task, window.peek(a).small_words(window.peek(b))) {
                                (Task::Order(order), Some((a, b))) => order.holds(a.cmp(&b)),
                                (Task::Equal(equal), Some((a, b))) => (a == b) == equal,
                                _ => break,
                            };
                            window.set(to, Value::bool(truth));
                            next
                        }
                        Op::Require { order, a, b } => match window.peek(a).small_words(window.peek(b)) {
                            Some((a, b)) if order.holds(a.cmp(&b)) => next,
                            _ => break,
                        },
                        Op::Expect { from, truth, .. } if window.peek(from).is(&Value::bool(truth)) => next,
                        Op::Jump { to } => at(to),
                        Op::Branch { on, otherwise, stuck } => match store.resolve(window.peek(on)).truth() {
                            Some(true) => next,
                            Some(false) => at(otherwise),
                            None => at(stuck),
                        },
                        Op::BranchLess { negated, a, b, otherwise, stuck } => {
                            match window.get(a).small_words(window.get(b)) {
                                Some((a, b)) if (a < b) != negated => next,
                                Some(_) => at(otherwise),
                                None => at(stuck),
                            }
                        }
                        Op::BranchBelow { from, bound, negated, otherwise, stuck } => match window.get(from).small() {
                            Some(n) if (n < i64::from(bound)) != negated => next,
                            Some(_) => at(otherwise),
                            None => at(stuck),
                        },
                        Op::BranchEqual { equal, a, b, otherwise, stuck } => {
                            let (a, b) = (store.resolve(window.peek(a)), store.resolve(window.peek(b)));
                            match a.small_words(b).is_some() || (a.is_plain_atom() && b.is_plain_atom()) {
                                true if a.is(b) == equal => next,
                                true => at(otherwise),
                                false => at(stuck),
                            }
                        }
                        Op::Unpack { from, ctor, fields, otherwise, stuck } => {
                            // The subject has a register of its own, so it outlives these writes.
                            let value = store.resolve(window.get(from));
                            match value.fields_of(ctor) {
                                Some([first, second]) => {
                                    window.set(fields, first.clone());
                                    window.set(fields + 1, second.clone());
                                    next
                                }
                                Some(parts) => {
                                    parts.iter().zip(fields..).for_each(|(part, to)| window.set(to, part.clone()));
                                    next
                                }
                                None if value.var().is_some() => at(stuck),
                                None => at(otherwise),
                            }
                        }
                        Op::IsCtor { from, ctor, otherwise, stuck } => match store.resolve(window.get(from)) {
                            value if value.fields_of(ctor).is_some() => next,
                            value if value.var().is_some() => at(stuck),
                            _ => at(otherwise),
                        },
                        Op::IsAtom { from, ref atom, otherwise, stuck } => match store.resolve(window.get(from)) {
                            value if atom.same_atom(value) => next,
                            value if value.var().is_some() => at(stuck),
                            _ => at(otherwise),
                        },
                        // Look-ahead has mostly seen these hold already.
                        Op::Unify { with, ref shape } => match (&**shape, store.resolve(window.peek(with))) {
                            (Shape::Const(atom), value) if value.is(atom) && !atom.is_cell() => next,
                            (Shape::Data(ctor, fields), value)
                                if fields.are_all_any() && value.fields_of(*ctor).is_some() =>
                            {
                                next
                            }
                            _ => break,
                        },
                        Op::Refine { wanted, otherwise, .. } => {
                            let wanted_value = store.resolve(window.get(wanted));
                            let is_known = |arg| store.resolve(window.get(arg)).is_ground();
                            if wanted_value.truth().is_some() {
                                break;
                            }
                            if wanted_value.var().is_some() && (0..wanted).all(is_known) { next } else { at(otherwise) }
                        }
                        Op::Call { counted, to, place, ref callee } => {
                            let Some(block) = callee.block.get() else { break };
                            let (entered, base) = (engine.block(block), (*top).base + place.registers);
                            if !self.has_room(base + entered.registers) {
                                cold_path();
                                break;
                            }
                            (*top).pc = place.next;
                            top.add(1).write(Frame { block, pc: 0, base, result: (*top).base + to, heads: 0 });
                            top = top.add(1);
                            self.frames.set_len(self.frames.len() + 1);
                            window = window.pass(&callee.args, place.registers, entered);
                            op = entered.ops.as_ptr();
                            if self.allowance.take_call(counted) {
                                continue;
                            }
                            cold_path();
                            self.check_allowance(engine)?;
                            continue 'frames;
                        }
                        Op::TailCall { counted, used, ref callee } => {
                            let Some(block) = callee.block.get() else { break };
                            let entered = engine.block(block);
                            if !self.has_room((*top).base + used + entered.registers) {
                                cold_path();
                                break;
                            }
                            ((*top).block, (*top).pc) = (block, 0);
                            window = window.replace(&callee.args, used, entered);
                            op = entered.ops.as_ptr();
                            if self.allowance.take_call(counted) {
                                continue;
                            }
                            cold_path();
                            self.check_allowance(engine)?;
                            continue 'frames;
                        }
                        Op::Again { head, start, ref moves } => {
                            if let Some(head) = head {
                                self.heads.push(window.field(store, head));
                                (*top).heads += 1;
                            }
                            moves.iter().for_each(|&(to, from)| window.set(to, window.take(from)));
                            if !self.allowance.take_call(true) {
                                cold_path();
                                (*top).pc = 0;
                                self.check_allowance(engine)?;
                                continue 'frames;
                            }
                            at(start)
                        }
                        Op::Walk { list, parts, ending } => {
                            // What `Unpack` took would keep the cells alive.
                            [parts, parts + 1].into_iter().for_each(|part| window.set(part, Value::EMPTY));
                            self.walk(engine, list, ending)?;
                            continue 'frames;
                        }
                        Op::Return { from, used } => {
                            let mut value = window.take(from);
                            window.clear(used);
                            debug_assert!(
                                (0..engine.block((*top).block).registers).all(|at| window.get(at).is_inert())
                            );
                            if (*top).heads != 0 {
                                cold_path();
                                value = prepend_heads(&mut self.heads, (*top).heads, value);
                            }
                            *self.stack.as_mut_ptr().add((*top).result as usize) = value;
                            self.frames.set_len(self.frames.len() - 1);
                            if self.frames.is_empty() {
                                return Ok(());
                            }
                            top = top.sub(1);
                            (window, op) = self.enter(engine, *top);
                            continue;
                        }
                        Op::Done { used } => {
                            window.clear(used);
                            debug_assert!(
                                (0..engine.block((*top).block).registers).all(|at| window.get(at).is_inert())
                            );
                            self.frames.set_len(self.frames.len() - 1);
                            continue 'frames;
                        }
                        Op::Fresh { .. }
                        | Op::Close { .. }
                        | Op::Debug { .. }
                        | Op::Shortcut { .. }
                        | Op::Uncatch { .. }
                        | Op::Apply { .. }
                        | Op::Differ { .. }
                        | Op::Expect { .. }
                        | Op::Boolean { .. }
                        | Op::Restrict { .. }
                        | Op::Typed { .. }
                        | Op::KeepOut { .. }
                        | Op::Fail
                        | Op::Choose { .. }
                        | Op::Toss { .. }
                        | Op::Refute { .. }
                        | Op::Try { .. }
                        | Op::EndTry
                        | Op::Raise { .. }
                        | Op::Unmatched { .. }
                        | Op::Undefined { .. }
                        | Op::Note(_) => break,
                    };
                }
                let (block, base) = (engine.block((*top).block), (*top).base as usize);
                let pc = op.offset_from_unsigned(block.ops.as_ptr());
                (*top).pc = pc as u32 + 1;
                self.state.origin = block.origins[pc];
                match *op {
                    Op::Unify { with, ref shape } => {
                        let value = self.state.resolved(window.peek(with));
                        self.state.unify_shape(value, shape, &mut self.stack[base..])?;
                    }
                    Op::Toss { .. } if self.may_hold(0) => {
                        (*top).pc = pc as u32;
                        self.hold_choice(engine, 0b11);
                    }
                    Op::Toss { stuck, .. } => (*top).pc = (*top).pc.wrapping_add_signed(stuck),
                    Op::Choose { site } => self.choose(engine, site, block, base)?,
                    Op::Apply { tail: false, mode, to, ref operands }
                        if self.enter_closure(engine, block, operands, mode, to) =>
                    {
                        self.count_call(engine)?
                    }
                    _ => self.perform(engine, &*op, block, base)?,
                }
                // Unlike those above, any of these instructions can take long.
                self.state.check_limits()?;
            }
        }
        Ok(())
    }
}
