//! The value of a JSON file.
//!
//! `serde_json` checks the text and reads its strings. Its own tree would not do: it recurses, keeps one of two equal
//! keys, and respells numbers. So the text, once known to be valid, is walked here with a stack.

use serde::de::IgnoredAny;
use serde_json::Deserializer;
use serde_json::error::Category;

use super::{Fault, Made, Node, digits, integer};
use crate::syntax::limits::MOST_JSON_NESTING;

pub fn check(text: &str) -> Result<(), Fault> {
    serde_json::from_str::<IgnoredAny>(text).map(drop).map_err(|error| invalid(text, 0, &error))
}

/// `error` is about the text from `offset` on.
fn invalid(text: &str, offset: usize, error: &serde_json::Error) -> Fault {
    let above: usize = text[offset..].split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
    let at = match error.classify() {
        Category::Eof => text.trim_end().len(),
        _ => text.floor_char_boundary((offset + above + error.column()).saturating_sub(1)),
    };
    let whole = error.to_string();
    let problem = whole.split(" at line ").next().unwrap_or(&whole).replace("EOF while parsing", "the file ends in");
    let hint = match text[at..].chars().next() {
        _ if error.is_eof() => "something is missing here",
        Some(']' | '}') if text[..at].trim_end().ends_with(',') => "remove the `,` before this",
        Some('/' | '#') => "JSON has no comments",
        Some('\'' | '“' | '”') => "a string is written in plain double quotes",
        _ if problem.starts_with("trailing") => "a file holds one value; put several in an array",
        _ => "it stops being JSON here",
    };
    Fault::at(text, at..text.ceil_char_boundary(at + 1), format!("this is not valid JSON: {problem}"), hint)
}

/// `text` has passed `check`.
pub fn read<V>(text: &str, make: &mut impl FnMut(Node<'_, V>) -> Made<V>) -> Made<V> {
    // The values so far, keys included, and where those of each open array or object start.
    let (mut values, mut open, mut at) = (Vec::new(), Vec::new(), 0);
    while let Some(&byte) = text.as_bytes().get(at) {
        let start = at;
        at += 1;
        match byte {
            b'[' | b'{' if open.len() == MOST_JSON_NESTING => {
                let message = format!("this is nested more than {MOST_JSON_NESTING} levels deep");
                return Err(Some(Fault::at(text, start..at, message, "keep a long chain in one array")));
            }
            b'[' | b'{' => open.push(values.len()),
            b']' | b'}' => {
                let parts = values.drain(open.pop().expect("the brackets match")..);
                let value = if byte == b']' { make(Node::List(parts.collect()))? } else { object(parts, make)? };
                values.push(value);
            }
            b'"' => {
                let mut strings = Deserializer::from_str(&text[start..]).into_iter::<String>();
                let string = strings.next().expect("a string starts here");
                values.push(make(Node::Text(&string.map_err(|error| invalid(text, start, &error))?))?);
                at = start + strings.byte_offset();
            }
            b',' | b':' | b' ' | b'\t' | b'\n' => {}
            _ => {
                at = text[start..].find([',', ']', '}', ' ', '\t', '\n']).map_or(text.len(), |length| start + length);
                let too_long = || Fault::too_many_digits(text, start..at, "put it in quotes");
                values.push(match &text[start..at] {
                    "null" => make(Node::Construct("Null", &mut []))?,
                    word @ ("true" | "false") => make(Node::Bool(word == "true"))?,
                    number if digits(number).is_some() => make(integer(number).ok_or_else(too_long)?)?,
                    number => {
                        let written = make(Node::Text(number))?;
                        make(Node::Construct("Decimal", &mut [written]))?
                    }
                });
            }
        }
    }
    Ok(values.pop().expect("the text is one value"))
}

/// `parts` are each key and then its value.
fn object<V>(mut parts: impl Iterator<Item = V>, make: &mut impl FnMut(Node<'_, V>) -> Made<V>) -> Made<V> {
    let mut pairs = Vec::new();
    while let Some((key, value)) = parts.next().zip(parts.next()) {
        pairs.push(make(Node::Construct("", &mut [key, value]))?);
    }
    let pairs = make(Node::List(pairs))?;
    make(Node::Construct("Object", &mut [pairs]))
}
