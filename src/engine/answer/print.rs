//! Prints a value as source text, without recursion.

use std::fmt::Write;

use crate::core::{CtorId, Program};
use crate::engine::value::{Value, Var, View};

/// A value that shares its parts can have a text too long for any memory. Past this many bytes it is cut, with `…`.
pub const LONGEST_PRINTED: usize = 1 << 25;

/// Prints values that hold no bound unknown.
pub struct Printer<'a> {
    program: &'a Program,
    longest: usize,
    /// Names an unknown. Without this, it prints as `_` and its number.
    pub names: Option<&'a dyn Fn(Var) -> String>,
    /// Asked before each big number, which is slow to print. If it says so, the text is cut there.
    pub(super) must_stop: Option<&'a dyn Fn() -> bool>,
}

enum Piece<'a> {
    Value(&'a Value),
    Text(&'static str),
    /// The fields that are left, each after a comma.
    Fields(&'a [Value]),
    /// The rest of a list that ends in `[]`.
    Items(&'a Value),
    /// The rest of a chain of `::` that does not.
    Chain(&'a Value),
}

pub(super) fn is_list(mut value: &Value) -> bool {
    while let Some([_, rest]) = value.fields_of(CtorId::CONS) {
        value = rest;
    }
    value.is(&Value::NIL)
}

impl<'a> Printer<'a> {
    pub fn new(program: &'a Program, longest: usize) -> Self {
        Self { program, longest, names: None, must_stop: None }
    }

    pub fn print(&self, value: &Value) -> String {
        let mut text = String::with_capacity(if value.is_cell() { 128 } else { 0 });
        self.write(value, &mut text);
        text
    }

    /// Returns false if the text was cut.
    pub fn write(&self, value: &Value, text: &mut String) -> bool {
        let mut pending: smallvec::SmallVec<[Piece<'_>; 32]> = smallvec::smallvec![Piece::Value(value)];
        while let Some(piece) = pending.pop() {
            match piece {
                Piece::Text(part) => text.push_str(part),
                Piece::Fields([]) => text.push(')'),
                Piece::Fields([field, rest @ ..]) => {
                    text.push_str(", ");
                    pending.extend([Piece::Fields(rest), Piece::Value(field)]);
                }
                Piece::Items(list) => match list.parts() {
                    [item, rest] => {
                        text.push_str(", ");
                        pending.extend([Piece::Items(rest), Piece::Value(item)]);
                    }
                    _ => text.push(']'),
                },
                Piece::Chain(chain) => match chain.fields_of(CtorId::CONS) {
                    Some([item, rest]) if item.fields_of(CtorId::CONS).is_some() && !is_list(item) => {
                        text.push('(');
                        pending.extend([Piece::Chain(rest), Piece::Text(") :: "), Piece::Chain(item)]);
                    }
                    Some([item, rest]) => pending.extend([Piece::Chain(rest), Piece::Text(" :: "), Piece::Value(item)]),
                    _ => pending.push(Piece::Value(chain)),
                },
                Piece::Value(value) => match value.view() {
                    View::Data(CtorId::CONS, [item, rest]) if is_list(rest) => {
                        text.push('[');
                        pending.extend([Piece::Items(rest), Piece::Value(item)]);
                    }
                    View::Data(CtorId::CONS, _) => pending.push(Piece::Chain(value)),
                    View::Data(ctor, [first, rest @ ..]) => {
                        text.push_str(&self.program.ctors[ctor].name);
                        text.push('(');
                        pending.extend([Piece::Fields(rest), Piece::Value(first)]);
                    }
                    View::Big(_) if self.must_stop.is_some_and(|must_stop| must_stop()) => return false,
                    leaf => self.leaf(leaf, text),
                },
            }
            if text.len() > self.longest {
                text.truncate(text.floor_char_boundary(self.longest));
                text.push('…');
                return false;
            }
        }
        true
    }

    fn leaf(&self, leaf: View<'_>, text: &mut String) {
        // Writing to a string cannot fail.
        let _ = match leaf {
            View::Small(n) => write!(text, "{n}"),
            View::Big(n) => write!(text, "{n}"),
            View::Text(string) => quote(string, text),
            View::Data(CtorId::UNIT, _) => text.write_str("()"),
            View::Data(ctor, _) => text.write_str(&self.program.ctors[ctor].name),
            View::Function(..) => text.write_str("<fun>"),
            View::Wildcard => text.write_str("_"),
            View::Unknown(var) => match self.names {
                Some(name) => text.write_str(&name(var)),
                None if var.0 < 10 => text.write_char('_').and(text.write_char(char::from(b'0' + var.0 as u8))),
                None => write!(text, "_{}", var.0),
            },
        };
    }
}

/// A string as a literal.
pub fn quoted(string: &str) -> String {
    let mut text = String::new();
    let _ = quote(string, &mut text);
    text
}

fn quote(string: &str, text: &mut String) -> std::fmt::Result {
    text.push('"');
    for c in string.chars() {
        match c {
            '\n' => text.push_str("\\n"),
            '\t' => text.push_str("\\t"),
            '"' | '\\' => text.extend(['\\', c]),
            c if c.is_control() || (c.is_whitespace() && c != ' ') => write!(text, "\\u{{{:x}}}", u32::from(c))?,
            c => text.push(c),
        }
    }
    text.write_char('"')
}
