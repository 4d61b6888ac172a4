//! Prints a value as source text, without recursion.

use std::fmt::{self, Write};

use num_bigint::Sign;
use smallvec::SmallVec;
use unicode_normalization::char::is_combining_mark;
use unicode_normalization::is_nfc;

use crate::core::{CtorId, Ctors};
use crate::engine::meter::Meter;
use crate::engine::value::{Handle, Value, Var, View};
use crate::engine::{Engine, Term};
use crate::work::Work;

/// A value that shares its parts can have a text too long for any memory. Past this many bytes it is cut, with `…`.
pub const LONGEST_PRINTED: usize = 1 << 25;

const BYTES_BETWEEN_CHECKS: usize = 1 << 16;

/// Prints values that hold no bound unknown.
pub struct Printer<'a> {
    ctors: &'a Ctors,
    longest: usize,
    /// Names an unknown. Without this, it prints as `_` and its number.
    pub names: Option<&'a dyn Fn(Var) -> String>,
    /// If it has a limit that is reached, the text is cut there.
    meter: Option<&'a Meter>,
}

/// What is left to print of a value that has been begun.
enum Rest<'a> {
    /// Fields, each after a comma.
    Fields(&'a [Value]),
    /// The tail of a list that ends in `[]`.
    Items(&'a Value),
    /// The tail of a chain of `::` that does not, and whether the chain is in brackets.
    Chain(&'a Value, bool),
}

impl<'a> Printer<'a> {
    pub fn new(ctors: &'a Ctors, longest: usize) -> Self {
        Self { ctors, longest, names: None, meter: None }
    }

    /// Prints in full, under the limits of the search in progress.
    pub(in crate::engine) fn limited(engine: &'a Engine) -> Self {
        Self { meter: Some(&engine.meter), ..Self::new(&engine.program().ctors, LONGEST_PRINTED) }
    }

    pub fn show(&self, value: &Handle) -> String {
        self.print(&value.0)
    }

    /// None if the text would be cut.
    pub fn show_whole(&self, value: &Handle) -> Option<String> {
        let mut text = String::new();
        self.write(&value.0, &mut text).then_some(text)
    }

    /// The text, in brackets if it would not be read as one argument.
    pub fn show_argument(&self, value: &Handle) -> String {
        let is_open = match value.0.view() {
            View::Small(n) => n < 0,
            View::Big(n) => n.sign() == Sign::Minus,
            View::Data(CtorId::CONS, _) => !value.0.is_list(),
            _ => false,
        };
        if is_open { format!("({})", self.show(value)) } else { self.show(value) }
    }

    pub(super) fn write_unknown(&self, var: Var, text: &mut String) {
        self.leaf(View::Unknown(var), text);
    }

    pub(in crate::engine) fn print(&self, value: &Value) -> String {
        let mut text = String::with_capacity(if value.is_cell() { 256 } else { 0 });
        self.write(value, &mut text);
        text
    }

    /// Adds to `text`. Returns false if what it added was cut.
    pub(in crate::engine) fn write(&self, value: &Value, text: &mut String) -> bool {
        let start = text.len();
        let is_whole = self.write_within_limits(value, text);
        Work::Printing((text.len() - start) % BYTES_BETWEEN_CHECKS).charge();
        is_whole
    }

    fn write_within_limits(&self, mut value: &Value, text: &mut String) -> bool {
        let mut pending: SmallVec<[Rest<'_>; 32]> = SmallVec::new();
        let end = text.len().saturating_add(self.longest);
        let mut next_check = end.min(text.len() + BYTES_BETWEEN_CHECKS);
        loop {
            if text.len() > next_check {
                Work::Printing(BYTES_BETWEEN_CHECKS).charge();
                if self.cut(text, end) {
                    return false;
                }
                next_check = end.min(text.len() + BYTES_BETWEEN_CHECKS);
            }
            value = match value.view() {
                View::Data(CtorId::CONS, [item, rest]) if rest.is_list() => {
                    text.push('[');
                    pending.push(Rest::Items(rest));
                    item
                }
                View::Data(CtorId::CONS, [item, rest]) => {
                    let is_item_of_chain = matches!(pending.last(), Some(Rest::Chain(..)));
                    text.extend(is_item_of_chain.then_some('('));
                    pending.push(Rest::Chain(rest, is_item_of_chain));
                    item
                }
                View::Data(ctor, [first, rest @ ..]) => {
                    text.push_str(&self.ctors[ctor].name);
                    text.push('(');
                    pending.push(Rest::Fields(rest));
                    first
                }
                View::Big(_) if self.must_stop() => return !self.cut(text, end),
                leaf => {
                    self.leaf(leaf, text);
                    match next_part(&mut pending, text) {
                        Some(next) => next,
                        None => return text.len() <= end || !self.cut(text, end),
                    }
                }
            };
        }
    }

    fn must_stop(&self) -> bool {
        self.meter.is_some_and(|meter| meter.must_stop_after(0))
    }

    /// Ends the text, if it is too long or a limit is reached.
    #[cold]
    fn cut(&self, text: &mut String, end: usize) -> bool {
        let is_over = text.len() > end || self.must_stop();
        if is_over {
            text.truncate(text.floor_char_boundary(end));
            text.push('…');
        }
        is_over
    }

    #[inline]
    fn leaf(&self, leaf: View<'_>, text: &mut String) {
        // Writing to a string cannot fail.
        let _ = match leaf {
            View::Small(n) => write!(text, "{n}"),
            View::Big(n) => {
                Work::Multiplying(4 * n.bits(), 4 * n.bits()).charge();
                write!(text, "{n}")
            }
            View::Text(string) => {
                // What is past the longest text would only be cut again.
                let string = &string[..string.floor_char_boundary(self.longest)];
                Work::Printing(string.len() / BYTES_BETWEEN_CHECKS * BYTES_BETWEEN_CHECKS).charge();
                quote(string, text)
            }
            View::Data(CtorId::UNIT, _) => text.write_str("()"),
            View::Data(ctor, _) => text.write_str(&self.ctors[ctor].name),
            View::Function(..) => text.write_str("<fun>"),
            View::Wildcard => text.write_str("_"),
            View::Unknown(var) if let Some(name) = self.names => text.write_str(&name(var)),
            View::Unknown(var) => return write_unknown(var, text),
        };
    }
}

impl Term {
    /// A term names its constructors, so it needs no program to be printed.
    fn printed(&self, longest: usize, show: fn(&Printer<'_>, &Handle) -> String) -> String {
        let mut ctors = Ctors::default();
        let value = Value::of_term(self, |name, arity| Some(ctors.intern(name, arity))).unwrap_or(Value::WILDCARD);
        show(&Printer::new(&ctors, longest), &Handle(value))
    }

    /// A call of `name` on these terms, as source text to paste at the prompt.
    pub(crate) fn call_text(name: &str, arguments: &[Self]) -> String {
        let argument = |term: &Self| term.printed(usize::MAX, |printer, value| printer.show_argument(value));
        arguments.iter().fold(name.to_owned(), |call, term| call + " " + &argument(term))
    }
}

impl fmt::Display for Term {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.printed(LONGEST_PRINTED, |printer, value| printer.show(value)))
    }
}

/// Closes what is finished, and leads up to the next value.
#[inline]
fn next_part<'a>(pending: &mut SmallVec<[Rest<'a>; 32]>, text: &mut String) -> Option<&'a Value> {
    loop {
        let rest = pending.last_mut()?;
        match *rest {
            Rest::Fields([field, later @ ..]) => {
                *rest = Rest::Fields(later);
                text.push_str(", ");
                return Some(field);
            }
            Rest::Items(list) if let [item, later] = list.parts() => {
                *rest = Rest::Items(later);
                text.push_str(", ");
                return Some(item);
            }
            Rest::Chain(chain, is_bracketed) => {
                text.push_str(" :: ");
                if let Some([item, later]) = chain.fields_of(CtorId::CONS) {
                    *rest = Rest::Chain(later, is_bracketed);
                    return Some(item);
                } else if is_bracketed {
                    *rest = Rest::Fields(&[]);
                } else {
                    pending.pop();
                }
                return Some(chain);
            }
            Rest::Fields([]) => text.push(')'),
            Rest::Items(_) => text.push(']'),
        }
        pending.pop();
    }
}

/// Writes `_0`, `_1` and so on. Answers are full of them, and the formatter is slow for so little text.
fn write_unknown(Var(number): Var, text: &mut String) {
    let digit = |digit: u32| char::from(b'0' + digit as u8);
    text.push('_');
    match number {
        0..10 => text.push(digit(number)),
        10..100 => [number / 10, number % 10].into_iter().for_each(|each| text.push(digit(each))),
        _ => text.push_str(&number.to_string()),
    }
}

/// A string as a literal.
pub fn quoted(string: &str) -> String {
    let mut text = String::new();
    let _ = quote(string, &mut text);
    text
}

fn quote(string: &str, text: &mut String) -> fmt::Result {
    // Source is read with its accents composed, so any that are apart must be escaped to stay so.
    let is_composed = string.is_ascii() || is_nfc(string);
    text.push('"');
    let mut follows_escape = false;
    for c in string.chars() {
        // An accent would compose with the letter of `\n` or `\t`.
        let by_code = (c.is_whitespace() && c != ' ')
            || c.is_control()
            || (!c.is_ascii() && (!is_composed || (follows_escape && is_combining_mark(c))));
        match c {
            '\n' => text.push_str("\\n"),
            '\t' => text.push_str("\\t"),
            '"' | '\\' => text.extend(['\\', c]),
            c if by_code => write!(text, "\\u{{{:x}}}", u32::from(c))?,
            c => text.push(c),
        }
        follows_escape = by_code;
    }
    text.write_char('"')
}
