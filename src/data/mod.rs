//! Data files: tables, JSON and text.
//!
//! A file is read twice: once to check it, before anything runs, and once to build its value. Only its text is kept in
//! between, since any tree of it would be many times the size, and dearer to make than the second reading is.

mod column;
mod fault;
mod header;
mod json;
mod table;

use std::fmt;
use std::path::Path;

use num_bigint::BigInt;

pub use self::column::{Column, Kind};
pub use self::fault::Fault;
use self::header::Layout;
use crate::syntax::limits::{MOST_DATA_BYTES, MOST_DIGITS, MOST_TEXT_BYTES};

/// How a file is to be read.
pub enum Format {
    /// With no columns, this is an error that shows the ones to name.
    Table(Vec<Column>),
    Json,
    Text,
}

impl Format {
    /// What a file's name says of it.
    pub fn of(path: &str) -> Self {
        match &*extension(path) {
            "csv" | "tsv" => Self::Table(Vec::new()),
            "json" => Self::Json,
            _ => Self::Text,
        }
    }

    pub fn most_bytes(&self) -> usize {
        if matches!(self, Self::Text) { MOST_TEXT_BYTES } else { MOST_DATA_BYTES }
    }
}

/// In small letters, and empty if there is none.
pub fn extension(path: &str) -> String {
    Path::new(path).extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

/// A file that has been checked.
pub struct Data {
    text: String,
    plan: Plan,
}

enum Plan {
    Table(Layout),
    Json,
    Text,
}

/// One level of a value. Its parts have been made already.
pub enum Node<'a, V> {
    Text(&'a str),
    Int(i64),
    BigInt(BigInt),
    Bool(bool),
    List(Vec<V>),
    /// One of [`Data::constructors`]. That of a tuple has no name.
    Construct(&'static str, &'a mut [V]),
}

/// The error is None if the maker has asked to stop.
type Made<V> = Result<V, Option<Fault>>;

impl Data {
    /// `path` and `name` are as the import writes them.
    pub fn check(text: String, format: Format, path: &str, name: &str) -> Result<Self, Fault> {
        let plan = match format {
            Format::Table(columns) if columns.is_empty() => return Err(header::suggest(&text, path, name)),
            Format::Table(columns) => Plan::Table(header::find(&text, path, columns)?),
            Format::Json => json::check(&text).map(|()| Plan::Json)?,
            Format::Text => Plan::Text,
        };
        let data = Self { text, plan };
        data.read(&mut |_| Ok(())).err().flatten().map_or(Ok(data), Err)
    }

    /// The name and the arity of each constructor that its value may hold.
    pub fn constructors(&self) -> Vec<(&'static str, usize)> {
        match &self.plan {
            Plan::Table(layout) => {
                let tuple = Some(("", layout.columns.len())).filter(|&(_, arity)| arity > 1);
                let has_option = layout.columns.iter().any(|(_, column)| column.is_optional);
                [("None", 0), ("Some", 1)].into_iter().filter(|_| has_option).chain(tuple).collect()
            }
            Plan::Json => vec![("", 2), ("Object", 1), ("Decimal", 1), ("Null", 0)],
            Plan::Text => Vec::new(),
        }
    }

    /// Its columns, if it is a table.
    pub fn columns(&self) -> Option<impl Iterator<Item = &Column>> {
        let Plan::Table(layout) = &self.plan else { return None };
        Some(layout.columns.iter().map(|(_, column)| column))
    }

    pub fn is_text(&self) -> bool {
        matches!(self.plan, Plan::Text)
    }

    /// Its value, made from the leaves up. None as soon as `make` gives None.
    pub fn build<V>(&self, mut make: impl FnMut(Node<'_, V>) -> Option<V>) -> Option<V> {
        self.read(&mut |node| make(node).ok_or(None)).ok()
    }

    fn read<V>(&self, make: &mut impl FnMut(Node<'_, V>) -> Made<V>) -> Made<V> {
        match &self.plan {
            Plan::Table(layout) => table::read(&self.text, layout, make),
            Plan::Json => json::read(&self.text, make),
            Plan::Text => make(Node::Text(&self.text)),
        }
    }
}

impl fmt::Debug for Data {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} bytes of data", self.text.len())
    }
}

/// The digits of `text`, if it is those and perhaps a sign.
fn digits(text: &str) -> Option<&str> {
    let digits = text.strip_prefix(['-', '+']).unwrap_or(text);
    (!digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit())).then_some(digits)
}

/// None unless `text` is an integer within the limit on digits.
fn integer<'a, V>(text: &str) -> Option<Node<'a, V>> {
    text.parse().map(Node::Int).ok().or_else(|| {
        digits(text).filter(|digits| digits.len() <= MOST_DIGITS)?;
        text.parse().map(Node::BigInt).ok()
    })
}
