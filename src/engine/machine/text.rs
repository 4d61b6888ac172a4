//! The primitives on strings, forwards and backwards.

mod in_part;
mod read;

use num_bigint::BigInt;

use super::fork::Choices;
use super::{Choice, Machine};
use crate::core::{CtorId, TypeId};
use crate::engine::state::{Cause, GoalId, Kinds, Step, Task};
use crate::engine::value::Value;
use crate::engine::{Engine, Printer};
use crate::work::Work;

/// Doubling a string soon passes any memory limit in a single step, so its length has a bound of its own.
pub(super) const LONGEST_TEXT: usize = 1 << 26;

/// A fork lists this many cuts of a string, or as many as came before them, and leaves the rest to a later fork.
const FIRST_CUTS: usize = 4096;

impl Machine {
    pub(super) fn decide_text(&mut self, engine: &Engine, task: Task, args: &[Value]) -> Step<Option<Value>> {
        match task {
            Task::Chars => self.state.demand(&args[0], Kinds::TEXT, "a string")?,
            Task::Cat => self.state.demand_both([&args[0], &args[1]], Kinds::TEXT, "a string")?,
            _ => {}
        }
        Ok(match (task, args[0].as_text(), args[args.len() - 1].as_text()) {
            (Task::Chars, Some(text), _) => {
                let prepend = |rest, c: char| {
                    self.state
                        .spend(1)
                        .map(|()| Value::pair(CtorId::CONS, Value::text(c.encode_utf8(&mut [0; 4])), rest))
                };
                Some(text.chars().try_rfold(Value::NIL, prepend)?)
            }
            (Task::Cat, Some(a), Some(b)) if a.len() + b.len() > LONGEST_TEXT => {
                return self.state.too_large("a string is over 64 MiB long");
            }
            (Task::Cat, ..) => args[0].joined(&args[1]),
            (Task::Show, ..) if self.state.first_unknown(args).is_none() => {
                let mut text = String::new();
                if !Printer::limited(engine).write(&self.state.export(&args[0], Value::unknown), &mut text) {
                    self.state.spend(0)?;
                    return self.state.too_large("a value is too long to show");
                }
                Some(Value::string(text))
            }
            (Task::Spell, ..) => args[0].small().map(|number| Value::text(&spell(number as u64))),
            _ => None,
        })
    }

    /// The ways to cut the known result of a `cat` in two.
    pub(super) fn cuts(&self, goal: GoalId) -> Choices {
        let (whole, first) = (self.result_of(goal), self.later_cuts.map_or(0, |(_, first)| first as usize));
        let (text, end) = (whole.as_text().unwrap_or_default(), first + first.max(FIRST_CUTS));
        let cuts = (first..end.min(text.len() + 1)).filter(|&at| text.is_char_boundary(at));
        let later = (end <= text.len()).then_some(Choice::CutFrom(goal, end as u32));
        cuts.map(|at| Choice::Cut(goal, at as u32)).chain(later).collect()
    }

    /// The position and the value of the operand that a known result settles.
    pub(super) fn invert_text(&mut self, task: Task, args: &[Value], result: &Value) -> Step<Option<(usize, Value)>> {
        Work::Bytes(args.iter().map(Value::bytes).sum()).charge();
        let found = match (task, result.as_text()) {
            (Task::Cat, Some(whole)) => match (args[0].as_text(), args[1].as_text()) {
                (Some(start), _) => whole.strip_prefix(start).map(|rest| (1, Value::text(rest))),
                (_, Some(end)) => whole.strip_suffix(end).map(|rest| (0, Value::text(rest))),
                _ => return Ok(None),
            },
            (Task::Spell, Some(text)) => {
                let mut number = BigInt::ZERO;
                for code in text.chars().rev() {
                    number = number * CHARACTERS + digit_of(code);
                    self.state.spend(1 + Work::Multiplying(number.bits(), 64).fuel())?;
                }
                Some((0, Value::big(number)))
            }
            (Task::Chars, _) if self.state.first_unknown(std::slice::from_ref(result)).is_none() => {
                self.join_chars(result).map(|text| (0, Value::text(&text)))
            }
            _ => return Ok(None),
        };
        if found.is_some() { Ok(found) } else { self.state.fail(|| Cause::Clash(args[0].handle(), result.handle())) }
    }

    /// Makes the operand of a `show` print as this text. The goal stays if the text has parts that cannot be built.
    pub(super) fn invert_show(&mut self, engine: &Engine, goal: GoalId, operand: &Value, text: &str) -> Step {
        let clash = || Cause::Clash(operand.handle(), Value::text(text).handle());
        let Some(read) = read::read(&mut self.state, &engine.program().ctors, text)? else {
            return self.state.fail(clash);
        };
        if !read.holds_wildcard() {
            self.take_up(goal, false);
        }
        // To unify would be a type fault where the operand has a function.
        let mut pending = vec![(operand.clone(), &read)];
        while let Some((part, wanted)) = pending.pop() {
            let part = self.state.resolved(&part);
            self.state.spend(1)?;
            match part.var() {
                // No declared type has a function, or a constructor that the program lacks.
                Some(root) if wanted.is_wildcard() && self.state.store.facts(root).ty != TypeId::ANY => {
                    return self.state.fail(clash);
                }
                Some(_) if wanted.is_wildcard() => self.state.restrict(&part, Kinds::OTHER)?,
                Some(_) => {
                    self.state.unify(&part, wanted)?;
                    pending.extend(wanted.holds_wildcard().then_some((part, wanted)));
                }
                None if part.is_function() && wanted.is_wildcard() => {}
                None if part.is_function() || wanted.is_wildcard() => return self.state.fail(clash),
                None if part.same_ctor(wanted) => pending.extend(part.parts().iter().cloned().zip(wanted.parts())),
                None => self.state.unify(&part, wanted)?,
            }
        }
        Ok(())
    }

    /// None unless `list` is a list of strings of one character each.
    fn join_chars(&self, list: &Value) -> Option<String> {
        let (mut text, mut rest) = (String::new(), self.state.resolve(list));
        while let Some([item, tail]) = rest.fields_of(CtorId::CONS) {
            text.push(self.state.resolve(item).as_text()?.parse().ok()?);
            rest = self.state.resolve(tail);
            Work::Recording(2).charge();
        }
        rest.is(&Value::NIL).then_some(text)
    }
}

const SURROGATES: std::ops::Range<u64> = 0xD800..0xE000;
const CHARACTERS: u64 = char::MAX as u64 + 1 - (SURROGATES.end - SURROGATES.start);

/// What a character adds to the number of a string, from one up.
fn digit_of(character: char) -> u64 {
    let code = u64::from(character);
    let code = if code < SURROGATES.start { code } else { code - (SURROGATES.end - SURROGATES.start) };
    (code + CHARACTERS - u64::from('a')) % CHARACTERS + 1
}

/// The string with this number. Each string has one: shorter ones first, and characters from `a` round to the one before.
fn spell(mut number: u64) -> String {
    let mut text = String::new();
    while number > 0 {
        let code = (number - 1 + u64::from('a')) % CHARACTERS;
        text.extend(char::from_u32(
            if code < SURROGATES.start { code } else { code + SURROGATES.end - SURROGATES.start } as u32,
        ));
        number = (number - 1) / CHARACTERS;
    }
    text
}
