//! The rows of a table.
//!
//! Invariant: no row is read that may have lost or shifted a cell. The `csv` crate takes any text, so a quote that is
//! never closed, and a row of the wrong length, are caught here.

use std::ops::Range;

use csv::{Reader, ReaderBuilder, StringRecord};

use super::header::Layout;
use super::{Fault, Made, Node};
use crate::syntax::in_figures;

/// The rows from some offset on, but for the empty ones.
pub struct Rows<'a> {
    text: &'a str,
    start: usize,
    separator: u8,
    reader: Reader<&'a [u8]>,
}

#[derive(Clone, Default)]
pub struct Row {
    pub cells: StringRecord,
    /// Without its line break.
    pub bytes: Range<usize>,
}

pub fn is_blank(cell: &str) -> bool {
    cell.trim_start().is_empty()
}

impl<'a> Rows<'a> {
    pub fn new(text: &'a str, start: usize, separator: u8) -> Self {
        let rest = &text.as_bytes()[start..];
        let reader = ReaderBuilder::new().has_headers(false).flexible(true).delimiter(separator).from_reader(rest);
        Self { text, start, separator, reader }
    }

    /// Puts the next row in `row`, whose memory is used again. False at the end.
    fn read(&mut self, row: &mut Row) -> bool {
        let offset = |rows: &Self| rows.start + rows.reader.position().byte() as usize;
        loop {
            let start = offset(self);
            if !self.reader.read_record(&mut row.cells).expect("text in memory, split at ASCII, can be read") {
                return false;
            }
            if !row.cells.iter().all(is_blank) {
                let written = self.text[start..offset(self)].trim_start_matches('\n');
                let start = offset(self) - written.len();
                row.bytes = start..start + written.trim_end_matches('\n').len();
                return true;
            }
        }
    }

    /// Fails if a cell starts with a quote and does not end with its partner.
    pub fn check_quotes(&self, row: &Row) -> Result<(), Fault> {
        if !self.text[row.bytes.clone()].contains('"') {
            return Ok(());
        }
        let is_damaged = |(cell, bytes): &(&str, Range<usize>)| {
            self.text.as_bytes().get(bytes.start) == Some(&b'"') && !is_quoted_form(self.text.get(bytes.clone()), cell)
        };
        let Some((_, Range { start, .. })) = row.cells.iter().zip(row.places(self.text)).find(is_damaged) else {
            return Ok(());
        };
        let hint = format!("close it just before the next {}; a quote inside it is written `\"\"`", self.separator());
        Err(Fault::at(self.text, start..start + 1, "this quote is not closed where its cell ends", hint))
    }

    fn separator(&self) -> String {
        if self.separator == b'\t' { "tab".to_owned() } else { format!("`{}`", char::from(self.separator)) }
    }

    fn check_length(&self, row: &Row, layout: &Layout) -> Result<(), Fault> {
        let (length, header) = (row.cells.len(), &layout.header.cells);
        if length < layout.width {
            let (has, heading) = (in_figures(length as u64, "cell"), header[length].trim());
            let message = format!("this row has {has}, but the header has {}", layout.width);
            let hint =
                format!("it ends before the column `{heading}`; even an empty cell needs its {}", self.separator());
            return Err(Fault::at(self.text, row.bytes.end..row.bytes.end, message, hint));
        }
        let Some(extra) = (header.len()..length).find(|&position| !is_blank(&row.cells[position])) else {
            return Ok(());
        };
        let message = format!("this row has {length} cells, but the header has {}", header.len());
        let hint = format!("a cell that holds a {} must be in double quotes", self.separator());
        Err(Fault::at(self.text, row.place(self.text, extra), message, hint))
    }
}

impl Iterator for Rows<'_> {
    type Item = Row;

    fn next(&mut self) -> Option<Row> {
        let mut row = Row::default();
        self.read(&mut row).then_some(row)
    }
}

impl Row {
    /// The bytes of each cell in `text`, up to the first whose quotes are at fault.
    fn places(&self, text: &str) -> impl Iterator<Item = Range<usize>> {
        let mut start = self.bytes.start;
        self.cells.iter().map(move |cell| {
            let is_quoted = text.as_bytes().get(start) == Some(&b'"');
            let bytes = start..start + cell.len() + if is_quoted { 2 + cell.matches('"').count() } else { 0 };
            start = bytes.end + 1;
            bytes
        })
    }

    pub fn place(&self, text: &str, position: usize) -> Range<usize> {
        self.places(text).nth(position).filter(|bytes| text.get(bytes.clone()).is_some()).unwrap_or(self.bytes.clone())
    }
}

fn is_quoted_form(written: Option<&str>, cell: &str) -> bool {
    let inside = written.and_then(|written| written.strip_prefix('"')?.strip_suffix('"'));
    inside.is_some_and(|inside| if cell.contains('"') { inside == cell.replace('"', "\"\"") } else { inside == cell })
}

/// The list of the rows below the header.
pub fn read<V>(text: &str, layout: &Layout, make: &mut impl FnMut(Node<'_, V>) -> Made<V>) -> Made<V> {
    let mut rows = Rows::new(text, layout.header.bytes.end, layout.separator);
    let (mut row, mut items, mut fields) = (Row::default(), Vec::new(), Vec::new());
    while rows.read(&mut row) {
        rows.check_quotes(&row)?;
        rows.check_length(&row, layout)?;
        for (position, column) in &layout.columns {
            let cell = &row.cells[*position];
            if column.is_optional && column.is_empty(cell) {
                fields.push(make(Node::Construct("None", &mut []))?);
                continue;
            }
            let value = make(column.read(cell).ok_or_else(|| column.misfit(cell, text, row.place(text, *position)))?)?;
            fields.push(if column.is_optional { make(Node::Construct("Some", &mut [value]))? } else { value });
        }
        items.push(if fields.len() == 1 { fields.remove(0) } else { make(Node::Construct("", &mut fields))? });
        fields.clear();
    }
    make(Node::List(items))
}
