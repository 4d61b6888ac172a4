//! Reads the text that `show` gives back into a value, without recursion.

use num_bigint::BigInt;

use crate::core::{CtorId, Ctors, FunctionId};
use crate::engine::Printer;
use crate::engine::state::{State, Step};
use crate::engine::value::Value;
use crate::syntax::limits::MOST_WIDTH;
use crate::syntax::{TokenKind, is_token};
use crate::work::Work;

/// Numbers take more than linear time to read and to print, so a longer one is not read.
const MOST_DIGITS: usize = 1_250_000;
/// A number with more digits is read in halves.
const DIGITS_AT_ONCE: usize = 2048;

/// The value that prints as exactly this text, if one does. It has a wildcard for each function, and for each
/// constructor or size of tuple that the program lacks.
pub fn read(state: &mut State, ctors: &Ctors, text: &str) -> Step<Option<Value>> {
    // The parser is lenient, and printing again is what refuses "007" and "1 :: []".
    let prints_as_text = |ctors: &Ctors, value: &Value| {
        let mut printed = String::new();
        Printer::new(ctors, text.len()).write(value, &mut printed) && printed == text
    };
    let Some(value) = parse(state, text, &Value::WILDCARD, |name, arity| ctors.find(name, arity))? else {
        return Ok(None);
    };
    if !value.holds_wildcard() {
        return Ok(prints_as_text(ctors, &value).then_some(value));
    }
    let (mut others, function) = (Ctors::default(), Value::closure(FunctionId(0), 0, |_| Value::EMPTY));
    let whole = parse(state, text, &function, |name, arity| {
        let could_be_written = || arity <= MOST_WIDTH && (name.is_empty() || is_token(name, TokenKind::Constructor));
        others.find(name, arity).or_else(|| could_be_written().then(|| others.intern(name, arity)))
    })?;
    Ok(whole.is_some_and(|whole| !whole.holds_wildcard() && prints_as_text(&others, &whole)).then_some(value))
}

/// A bracket that has not been closed.
struct Open<'a> {
    /// None for a list, and empty for a tuple.
    name: Option<&'a str>,
    /// Among the values so far, where its parts start, and where the chain of `::` that it is in does.
    parts: usize,
    chain: usize,
}

fn parse(
    state: &mut State,
    mut rest: &str,
    function: &Value,
    mut find: impl FnMut(&str, usize) -> Option<CtorId>,
) -> Step<Option<Value>> {
    let mut data = |name: &str, fields: &mut [Value]| match find(name, fields.len()) {
        Some(ctor) => Value::data(ctor, fields.len(), |index| fields[index].take()),
        None => Value::WILDCARD,
    };
    Work::Printing(rest.len()).charge();
    let (mut values, mut open, mut chain) = (Vec::<Value>::new(), Vec::<Open<'_>>::new(), 0);
    loop {
        state.spend(2)?;
        let word;
        (word, rest) = rest.split_at(rest.find([' ', ',', '(', ')', '[', ']', '"']).unwrap_or(rest.len()));
        let leaf = match word {
            "" if skip(&mut rest, "[]") => Some(Value::NIL),
            "" if skip(&mut rest, "()") => Some(Value::atom(CtorId::UNIT)),
            "" if skip(&mut rest, "\"") => string(&mut rest),
            _ if rest.starts_with('(') || (word.is_empty() && rest.starts_with('[')) => {
                open.push(Open { name: rest.starts_with('(').then_some(word), parts: values.len(), chain });
                (rest, chain) = (&rest[1..], values.len());
                continue;
            }
            "" => None,
            "<fun>" => Some(function.clone()),
            _ if word.starts_with(|c: char| c == '-' || c.is_ascii_digit()) => integer(state, word)?,
            _ => Some(data(word, &mut [])),
        };
        let Some(leaf) = leaf else { return Ok(None) };
        values.push(leaf);
        while !skip(&mut rest, " :: ") {
            let joined = values.drain(chain..).rev().reduce(|tail, item| Value::pair(CtorId::CONS, item, tail));
            values.extend(joined);
            if !open.is_empty() && skip(&mut rest, ", ") {
                chain = values.len();
                break;
            }
            let Some(bracket) = open.pop() else { return Ok(values.pop().filter(|_| rest.is_empty())) };
            if !skip(&mut rest, if bracket.name.is_some() { ")" } else { "]" }) {
                return Ok(None);
            }
            state.spend(1)?;
            let closed = match (bracket.name, &mut values[bracket.parts..]) {
                (None, items) => Value::list(items.iter_mut().map(Value::take)),
                (Some(""), [only]) => only.take(),
                (Some(name), fields) => data(name, fields),
            };
            values.truncate(bracket.parts);
            values.push(closed);
            chain = bracket.chain;
        }
    }
}

fn skip(rest: &mut &str, prefix: &str) -> bool {
    rest.strip_prefix(prefix).map(|after| *rest = after).is_some()
}

/// Reads on from an opening quote.
fn string(rest: &mut &str) -> Option<Value> {
    let mut text = String::new();
    loop {
        let (plain, special) = rest.split_at(rest.find(['"', '\\'])?);
        text.push_str(plain);
        *rest = special;
        if skip(rest, "\"") {
            return Some(Value::string(text));
        } else if skip(rest, "\\u{") {
            let code;
            (code, *rest) = rest.split_once('}')?;
            text.push(char::from_u32(u32::from_str_radix(code, 16).ok()?)?);
        } else {
            let escapes = [("\\n", '\n'), ("\\t", '\t'), ("\\\\", '\\'), ("\\\"", '"')];
            text.push(escapes.into_iter().find(|(escape, _)| skip(rest, escape))?.1);
        }
    }
}

fn integer(state: &mut State, word: &str) -> Step<Option<Value>> {
    let digits = word.strip_prefix('-').unwrap_or(word);
    if digits.is_empty() || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return Ok(None);
    } else if let Ok(small) = word.parse() {
        return Ok(Some(Value::int(small)));
    } else if digits.len() > MOST_DIGITS {
        return state.too_large("a number has over a million digits");
    }
    let magnitude = natural(state, digits)?;
    Ok(Some(Value::big(if word.starts_with('-') { -magnitude } else { magnitude })))
}

fn natural(state: &State, digits: &str) -> Step<BigInt> {
    let bits = 4 * digits.len() as u64;
    state.spend(Work::Multiplying(bits, bits).fuel())?;
    if digits.len() <= DIGITS_AT_ONCE {
        return Ok(digits.parse().expect("they are digits"));
    }
    let (high, low) = digits.split_at(digits.len() / 2);
    Ok(natural(state, high)? * BigInt::from(10).pow(low.len() as u32) + natural(state, low)?)
}
