//! Answers as other programs read them: JSON and CSV.
//!
//! Invariant: a line depends on one answer only, so answers stream in every format.

use std::fmt::Write;

use rustc_hash::FxHashSet;

use crate::syntax::deep;
use crate::tools::spreadsheet::{as_source, as_text, row};
use crate::{Answer, Answers, Value};

/// How answers are written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// As source, for people.
    #[default]
    Text,
    /// One object a line, and one for the end of each query.
    Json,
    /// A header for each query, and a row for each answer. Closing lines are then no results.
    Csv,
}

/// The words for each [`Format`].
pub const FORMATS: &[(&str, Format)] = &[("text", Format::Text), ("json", Format::Json), ("csv", Format::Csv)];

/// A value that shares its parts can be too long for any memory.
const LONGEST_JSON: usize = 256 << 20;

/// Writes the answers of one query.
pub(super) struct Lines {
    format: Format,
    has_results: bool,
}

impl Lines {
    pub fn new(format: Format, answers: &Answers) -> Self {
        Self { format, has_results: answers.has_results() }
    }

    /// The line before the first answer.
    pub fn header(&self, answers: &Answers) -> Option<String> {
        let names = || answers.names().into_iter().chain(self.has_results.then(|| "result".to_owned()));
        (self.format == Format::Csv).then(|| row(names()))
    }

    pub fn answer(&self, answer: &Answer) -> String {
        match self.format {
            Format::Text => answer.to_string(),
            Format::Json => json_answer(answer),
            Format::Csv => self.csv_answer(answer),
        }
    }

    fn csv_answer(&self, answer: &Answer) -> String {
        let result = self.has_results.then(|| (answer.result().unwrap_or("true"), answer.result_value()));
        let cells: Vec<_> = values(answer).map(|(_, text, value)| (text, value)).chain(result).collect();
        // Without its constraints an answer would claim too much, so they follow the last unknown.
        let constraints = answer.constraints().collect::<Vec<_>>().join(", ");
        let constrained =
            cells.iter().rposition(|(_, value)| !constraints.is_empty() && value.is_none_or(holds_unknown));
        row(cells.into_iter().enumerate().map(|(position, (text, value))| match value {
            _ if Some(position) == constrained => as_source(&format!("{text} where {constraints}")),
            Some(Value::String(string)) => as_text(string),
            Some(Value::Int(_) | Value::BigInt(_)) => text.to_owned(),
            _ => as_source(text),
        }))
    }
}

fn holds_unknown(value: &Value) -> bool {
    let (mut pending, mut entered) = (vec![value], FxHashSet::default());
    while let Some(value) = pending.pop() {
        if let Value::Unknown(_) = value {
            return true;
        }
        pending.extend(value.parts().iter().filter(|part| entered.insert(std::ptr::from_ref(*part))));
    }
    false
}

/// Each reported unknown's name, its text, and its value unless that is too large.
fn values(answer: &Answer) -> impl Iterator<Item = (&str, &str, Option<&Value>)> {
    answer.bindings().enumerate().map(|(position, (name, text))| (name, text, answer.value_at(position)))
}

/// The object that stands for a query's closing line.
pub(super) fn json_end(answers: &Answers) -> String {
    let (end, reason) = match answers.why_stopped() {
        Some(reason) => ("stopped", format!(r#", "reason": {}"#, json_string(&reason))),
        None => (if answers.is_exhausted() { "exhausted" } else { "count" }, String::new()),
    };
    format!(r#"{{"end": "{end}", "answers": {}{reason}}}"#, answers.found())
}

fn json_answer(answer: &Answer) -> String {
    let mut line = String::from(r#"{"answer": {"#);
    for (position, (name, _, value)) in values(answer).enumerate() {
        line.extend([if position == 0 { "" } else { ", " }, &json_string(name), ": "]);
        write_whole(value, &mut line);
    }
    line.push('}');
    if answer.result().is_some() && answer.result_value() != Some(&Value::Bool(true)) {
        line.push_str(r#", "result": "#);
        write_whole(answer.result_value(), &mut line);
    }
    line.extend([r#", "where": ["#, &answer.constraints().map(json_string).collect::<Vec<_>>().join(", "), "]}"]);
    line
}

fn json_string(text: &str) -> String {
    serde_json::to_string(text).expect("any text is a JSON string")
}

/// Writes all of a value, or else a mark in its place.
fn write_whole(value: Option<&Value>, line: &mut String) {
    let start = line.len();
    if value.and_then(|value| write_json(value, line)).is_none() {
        line.replace_range(start.., r#"{"too_large": true}"#);
    }
}

/// None if the line grows too long. `serde_json`'s own tree would overflow the stack on a deep value.
fn write_json(value: &Value, line: &mut String) -> Option<()> {
    match value {
        Value::Int(n) => write!(line, "{n}").ok()?,
        Value::BigInt(n) => write!(line, "{n}").ok()?,
        Value::Bool(truth) => write!(line, "{truth}").ok()?,
        Value::String(text) => line.push_str(&json_string(text)),
        Value::List(items) => write_array(items, line)?,
        Value::OpenList(parts) => {
            let (tail, items) = parts.split_last()?;
            line.push_str(r#"{"items": "#);
            write_array(items, line)?;
            line.push_str(r#", "tail": "#);
            deep(|| write_json(tail, line))?;
            line.push('}');
        }
        Value::Tuple(fields) => {
            line.push_str(r#"{"tuple": "#);
            write_array(fields, line)?;
            line.push('}');
        }
        Value::Constructor(name, fields) => {
            write!(line, r#"{{"constructor": {}, "args": "#, json_string(name)).ok()?;
            write_array(fields, line)?;
            line.push('}');
        }
        Value::Unknown(number) => write!(line, r#"{{"unknown": {number}}}"#).ok()?,
        Value::Function(_) => line.push_str(r#"{"function": true}"#),
        Value::Wildcard => unreachable!("only a constraint holds a wildcard, and that is written as text"),
    }
    (line.len() <= LONGEST_JSON).then_some(())
}

fn write_array(items: &[Value], line: &mut String) -> Option<()> {
    line.push('[');
    for (position, item) in items.iter().enumerate() {
        line.push_str(if position == 0 { "" } else { ", " });
        deep(|| write_json(item, line))?;
    }
    line.push(']');
    Some(())
}
