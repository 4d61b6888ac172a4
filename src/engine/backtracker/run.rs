//! The backtracker's loop. It handles what is common, and hands the rest to `perform`.

use std::hint::cold_path;

use super::choices::Retry;
use super::frames::{Link, Place, Registers};
use super::{Backtracker, Step, Stop};
use crate::core::{Arithmetic, CtorId};
use crate::engine::Engine;
use crate::engine::code::{BlockId, Mode, Op, Operand, Reg};
use crate::engine::state::{Task, small_arithmetic};
use crate::engine::value::{Value, Word};

impl Backtracker {
    /// Runs until it pauses or gives up, or until it fails with no choice left.
    #[inline(never)]
    pub(super) fn interpret(&mut self, engine: &Engine) -> Stop {
        let mut next = self.at.ok_or(Stop::Fail);
        loop {
            let at = match next {
                Ok(at) => at,
                Err(Stop::Fail) => match self.backtrack(engine) {
                    Ok(at) => at,
                    Err(stop) => return stop,
                },
                Err(stop) => return stop,
            };
            if self.steps_left <= 0 || (engine.meter.is_check_due() && engine.meter.must_stop()) {
                self.at = Some(at);
                return Stop::Pause;
            }
            next = self.run_from(engine, at);
        }
    }

    /// Runs until a path ends, a rarer instruction is done, or the steps are spent.
    #[inline(always)]
    fn run_from(&mut self, engine: &Engine, mut at: Place) -> Step<Place> {
        let mut registers = self.stack.registers(engine, at);
        loop {
            let resolved = |register: Reg| self.store.resolve_rarely(registers.get(register));
            let operand = |operand: Operand| self.store.resolve_rarely(registers.read(operand));
            let integers = |a: Word, b: Word| a.small_words(&b).or_else(|| self.store.resolve_integers(a, b));
            // Each arm goes on in the same frame, or moves to another, or leaves the loop for the slower way below.
            let moved = match *at.op() {
                Op::Copy { to, from } => {
                    registers.set(to, registers.read(from));
                    at = at.next();
                    continue;
                }
                Op::Fresh { to } => {
                    registers.set(to, self.store.fresh());
                    at = at.next();
                    continue;
                }
                Op::Pair { to, ctor, first, second } => {
                    let (first, second) = (operand(first), operand(second));
                    registers.set(to, self.store.arena.pair(ctor, first, second));
                    at = at.next();
                    continue;
                }
                Op::Build { to, ctor, ref fields } => {
                    let cell = self.store.build(|arena, bound| {
                        arena.data(ctor, fields.len(), |index| bound(registers.read(fields[index])))
                    });
                    registers.set(to, cell);
                    at = at.next();
                    continue;
                }
                Op::Close { to, function, ref captures } => {
                    let cell = self.store.build(|arena, bound| {
                        arena.closure(function, captures.len(), |index| bound(registers.read(captures[index])))
                    });
                    registers.set(to, cell);
                    at = at.next();
                    continue;
                }
                Op::AddSmall { to, from, amount } => {
                    let sum = integers(registers.get(from), Word::of(&Value::int(amount.into()))).and_then(Word::sum);
                    let Some(sum) = sum else { break };
                    registers.set(to, sum);
                    at = at.next();
                    continue;
                }
                Op::Add { to, a, b } => {
                    let Some(sum) = integers(registers.get(a), registers.get(b)).and_then(Word::sum) else { break };
                    registers.set(to, sum);
                    at = at.next();
                    continue;
                }
                Op::Arithmetic { op, to, a, b } => {
                    let result = integers(registers.read(a), registers.read(b)).and_then(|(a, b)| match op {
                        Arithmetic::Multiply => (a >> 1).checked_mul(b >> 1),
                        _ => small_arithmetic(op, a >> 1, b >> 1),
                    });
                    let Some(result) = result.map(Value::int).and_then(Word::immediate) else { break };
                    registers.set(to, result);
                    at = at.next();
                    continue;
                }
                Op::Decide { to, task, ref args } => {
                    let [a, b] = **args else { break };
                    let (a, b) = (operand(a), operand(b));
                    let truth = match (task, a.small_words(&b)) {
                        (Task::Order(order), Some((a, b))) => order.holds(a.cmp(&b)),
                        (Task::Equal(equal), _) if a.is_plain_atom() && b.is_plain_atom() => a.is(&b) == equal,
                        _ => break,
                    };
                    registers.set(to, Word::bool(truth));
                    at = at.next();
                    continue;
                }
                Op::Require { order, a, b } => {
                    let Some((a, b)) = integers(registers.read(a), registers.read(b)) else { break };
                    at = order.holds(a.cmp(&b)).then(|| at.next()).ok_or(Stop::Fail)?;
                    continue;
                }
                Op::Differ { a, b } => {
                    let (a, b) = (operand(a), operand(b));
                    if !(a.is_plain_atom() && b.is_plain_atom()) {
                        break;
                    }
                    at = (!a.is(&b)).then(|| at.next()).ok_or(Stop::Fail)?;
                    continue;
                }
                Op::Expect { from, truth, .. } => {
                    let Some(found) = operand(from).truth() else { break };
                    at = (found == truth).then(|| at.next()).ok_or(Stop::Fail)?;
                    continue;
                }
                Op::Unify { with, ref shape } => {
                    self.store.unify_shape(registers.read(with), shape, registers)?;
                    at = at.next();
                    if engine.meter.is_check_due() { return Ok(at) } else { continue }
                }
                Op::Fail => return Err(Stop::Fail),
                Op::Jump { to } => {
                    at = at.jump(to);
                    continue;
                }
                Op::Branch { on, otherwise, stuck } => {
                    let test = operand(on);
                    at = match test.truth() {
                        Some(true) => at.next(),
                        Some(false) => at.jump(otherwise),
                        // Under a bound, its site gives the choice a price.
                        None if test.var().is_some() && self.bound.is_none() => {
                            at.frame = self.fork(engine, at.jump(otherwise), Retry::False(on), 0);
                            return self.store.unify(test, Word::bool(true)).map(|()| at.next());
                        }
                        None => at.jump(stuck),
                    };
                    continue;
                }
                Op::BranchLess { negated, a, b, otherwise, stuck } => {
                    at = match integers(registers.get(a), registers.get(b)) {
                        Some((a, b)) if (a < b) != negated => at.next(),
                        Some(_) => at.jump(otherwise),
                        None => at.jump(stuck),
                    };
                    continue;
                }
                Op::BranchBelow { from, bound, negated, otherwise, stuck } => {
                    at = match resolved(from).small() {
                        Some(n) if (n < i64::from(bound)) != negated => at.next(),
                        Some(_) => at.jump(otherwise),
                        None => at.jump(stuck),
                    };
                    continue;
                }
                Op::BranchEqual { equal, a, b, otherwise, stuck } => {
                    let (a, b) = (operand(a), operand(b));
                    at = match a.small_words(&b).is_some() || (a.is_plain_atom() && b.is_plain_atom()) {
                        true if a.is(&b) == equal => at.next(),
                        true => at.jump(otherwise),
                        false => at.jump(stuck),
                    };
                    continue;
                }
                Op::Unpack { from, ctor, fields, otherwise, stuck } => {
                    let subject =
                        Some(registers.get(from)).filter(|subject| subject.is_cell()).unwrap_or_else(|| resolved(from));
                    at = match subject.unpack(ctor) {
                        Some(&[first, second]) => {
                            registers.set(fields, first);
                            registers.set(fields + 1, second);
                            at.next()
                        }
                        Some(parts) => {
                            parts.iter().zip(fields..).for_each(|(&part, to)| registers.set(to, part));
                            at.next()
                        }
                        None if subject.var().is_some() => at.jump(stuck),
                        None => at.jump(otherwise),
                    };
                    continue;
                }
                Op::IsCtor { from, ctor, otherwise, stuck } => {
                    at = match resolved(from) {
                        subject if subject.fields_of(ctor).is_some() => at.next(),
                        subject if subject.var().is_some() => at.jump(stuck),
                        _ => at.jump(otherwise),
                    };
                    continue;
                }
                Op::IsAtom { from, ref atom, otherwise, stuck } => {
                    at = match resolved(from) {
                        subject if atom.same_atom(&subject) => at.next(),
                        subject if subject.var().is_some() => at.jump(stuck),
                        _ => at.jump(otherwise),
                    };
                    continue;
                }
                Op::Refine { wanted, otherwise, .. } => {
                    if resolved(wanted).truth().is_some() {
                        break;
                    }
                    let is_forward =
                        resolved(wanted).var().is_some() && (0..wanted).all(|arg| resolved(arg).is_ground());
                    at = if is_forward { at.next() } else { at.jump(otherwise) };
                    continue;
                }
                Op::Again { head, start, ref moves } => {
                    if let Some(head) = head {
                        self.put_aside(registers, operand(head));
                    }
                    let copy = |&(to, from): &(Reg, Operand)| registers.set(to, registers.read(from));
                    match &**moves {
                        [only] => copy(only),
                        [first, second] => [first, second].into_iter().for_each(copy),
                        moves => moves.iter().for_each(copy),
                    }
                    (at, self.steps_left) = (at.jump(start), self.steps_left - 1);
                    if self.steps_left > 0 { continue } else { return Ok(at) }
                }
                Op::Walk { list, ending: Some(ending), .. } => {
                    self.join(registers, list, ending);
                    return Ok(at.jump(-2));
                }
                Op::Walk { list, parts, .. } => {
                    self.put_aside(registers, resolved(parts));
                    registers.set(list, registers.get(parts + 1));
                    // It is the second instruction of its block.
                    (at, self.steps_left) = (at.jump(-2), self.steps_left - 1);
                    if self.steps_left > 0 { continue } else { return Ok(at) }
                }
                Op::Call { counted, to, ref callee, .. } => {
                    let Some(block) = callee.block.get() else { break };
                    self.steps_left -= i64::from(counted);
                    self.call(engine, at, block, Some(to), &[], &callee.args)
                }
                Op::TailCall { counted, ref callee, .. } => {
                    let Some(block) = callee.block.get() else { break };
                    self.steps_left -= i64::from(counted);
                    self.call(engine, at, block, None, &[], &callee.args)
                }
                Op::Apply { tail, mode, to, ref operands } => {
                    let Some((&callee, args)) = operands.split_first() else { break };
                    let callee = operand(callee);
                    let Some(function) = callee.function() else { break };
                    let (code, held) = (&engine.code.functions[function.0 as usize], callee.fields());
                    let (block, given) = match mode {
                        Mode::Value => (code.blocks[Mode::Value.index()].get(), args.len()),
                        _ => (code.blocks[mode.index()].get(), args.len() - usize::from(mode == Mode::Term)),
                    };
                    let Some(block) = block.filter(|_| held.len() + given == code.arity as usize) else { break };
                    self.steps_left -= 1;
                    self.call(engine, at, block, (!tail).then_some(to), held, args)
                }
                Op::Return { from, .. } => {
                    let (mut result, link) = (registers.read(from), *registers.link());
                    if link.note.is_cell() {
                        result = self.prepend(link.note, result);
                    }
                    let Some(caller) = link.caller() else { return Err(self.conclude(engine, result)) };
                    at = self.return_to(engine, caller);
                    registers = self.stack.registers(engine, at);
                    registers.set(link.to, result);
                    continue;
                }
                Op::Done { .. } => {
                    let link = *registers.link();
                    if link.note.is(&Value::TRUE) {
                        cold_path();
                        self.end_test();
                    }
                    let Some(caller) = link.caller() else { return Err(self.conclude(engine, Word::EMPTY)) };
                    self.return_to(engine, caller)
                }
                Op::Toss { otherwise, .. } => {
                    Place { frame: self.fork(engine, at.jump(otherwise), Retry::Nothing, 0), ..at.next() }
                }
                Op::Choose { site } => self.choose(engine, at, site)?,
                Op::Shortcut { shortcut, to, otherwise } => {
                    self.at = Some(at);
                    return Ok(self.shortcut(engine, at, shortcut, to)?.unwrap_or(at.jump(otherwise)));
                }
                Op::Debug { .. }
                | Op::Uncatch { .. }
                | Op::Boolean { .. }
                | Op::Restrict { .. }
                | Op::Typed { .. }
                | Op::KeepOut { .. }
                | Op::Refute { .. }
                | Op::Try { .. }
                | Op::EndTry
                | Op::Raise { .. }
                | Op::Unmatched { .. }
                | Op::Undefined { .. }
                | Op::Note(_) => break,
            };
            if self.steps_left <= 0 {
                return Ok(moved);
            }
            (at, registers) = (moved, self.stack.registers(engine, moved));
        }
        self.at = Some(at);
        self.perform(engine, at)
    }

    /// Enters `block` with what a closure holds and then these arguments. With no register for its result, it takes
    /// the place of the running frame.
    #[inline(always)]
    pub(super) fn call(
        &mut self,
        engine: &Engine,
        at: Place,
        block: BlockId,
        to: Option<Reg>,
        held: &[Word],
        args: &[Operand],
    ) -> Place {
        let entered = self.stack.start(engine, block, at.end(engine));
        let (own, above) = (self.stack.registers(engine, at), self.stack.registers(engine, entered));
        let into = if to.is_some() { above } else { own };
        // Most calls have few arguments, and a loop would take longer to start than to pass them.
        match (held, args) {
            ([], &[a]) => into.set(0, own.read(a)),
            ([], &[a, b]) => into.set_first([own.read(a), own.read(b)]),
            ([], &[a, b, c]) => into.set_first([own.read(a), own.read(b), own.read(c)]),
            ([], &[a, b, c, d]) => into.set_first([own.read(a), own.read(b), own.read(c), own.read(d)]),
            (&[a], &[b]) => into.set_first([a, own.read(b)]),
            _ => {
                held.iter().zip(0..).for_each(|(&part, to)| above.set(to, part));
                args.iter().zip(held.len() as Reg..).for_each(|(&arg, to)| above.set(to, own.read(arg)));
                if to.is_none() {
                    (0..(held.len() + args.len()) as Reg).for_each(|arg| own.set(arg, above.get(arg)));
                }
            }
        }
        let Some(to) = to else { return Place { frame: at.frame, ..entered } };
        *above.link() = Link::to(at.next(), to);
        entered
    }

    #[inline(always)]
    fn return_to(&mut self, engine: &Engine, caller: Place) -> Place {
        if caller.frame < self.stack.floor {
            (self.steps_left, self.copies) = (self.steps_left - 1, self.copies + 1);
        }
        self.stack.take_up(engine, caller)
    }

    #[inline(always)]
    fn put_aside(&mut self, registers: Registers, item: Word) {
        registers.link().note = self.store.arena.pair(CtorId::CONS, item, registers.link().note);
    }

    /// Moves the items of one register's list in front of the other's, or else aside if the list does not end in `[]`.
    #[inline(never)]
    fn join(&mut self, registers: Registers, list: Reg, ending: Reg) {
        let (mut rest, first) = (self.store.resolve(registers.get(list)), self.ways.len());
        while let Some(&[item, more]) = rest.unpack(CtorId::CONS) {
            self.ways.push(self.store.resolve(item));
            rest = self.store.resolve(more);
        }
        self.steps_left -= (self.ways.len() - first) as i64;
        let (items, back, arena) =
            (self.ways.drain(first..), self.store.resolve(registers.get(ending)), &mut self.store.arena);
        if rest.is(&Value::NIL) {
            registers.set(ending, items.rfold(back, |rest, item| arena.pair(CtorId::CONS, item, rest)));
        } else {
            registers.link().note =
                items.fold(registers.link().note, |aside, item| arena.pair(CtorId::CONS, item, aside));
        }
        registers.set(list, rest);
    }

    /// Puts the items that were put aside in front of `rest`.
    #[inline(never)]
    fn prepend(&mut self, mut items: Word, rest: Word) -> Word {
        let (mut list, mut count) = (self.store.resolve(rest), 0);
        while let &[item, earlier] = items.fields() {
            (list, items, count) = (self.store.arena.pair(CtorId::CONS, item, list), earlier, count + 1);
        }
        crate::work::Work::Copying(count).charge();
        list
    }
}
