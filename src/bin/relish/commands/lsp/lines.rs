//! Between an editor's positions, in UTF-16 units of its own text, and offsets in the clean text that relish reads.

use std::ops;

use lsp_types::{Position, Range};
use relish::text::clean;

pub struct Lines {
    /// The editor's lines, without their ends.
    raw: Vec<String>,
    pub clean: String,
    starts: Vec<usize>,
}

/// Where each character starts, and the end.
fn boundaries(line: &str) -> impl Iterator<Item = usize> {
    line.char_indices().map(|(at, _)| at).chain([line.len()])
}

impl Lines {
    pub fn new(text: &str) -> Self {
        let raw: Vec<String> = text.replace("\r\n", "\n").split(['\n', '\r']).map(str::to_owned).collect();
        let (mut whole, mut starts) = (String::with_capacity(text.len()), Vec::new());
        for line in &raw {
            whole.extend((!starts.is_empty()).then_some('\n'));
            starts.push(whole.len());
            whole.push_str(&clean(line));
        }
        Self { raw, clean: whole, starts }
    }

    /// A position past the end of its line, or of the text, is at that end.
    fn locate(&self, Position { line, character }: Position) -> (usize, usize) {
        let Some(text) = self.raw.get(line as usize) else {
            return (self.raw.len() - 1, self.raw[self.raw.len() - 1].len());
        };
        let mut units = 0;
        let passed = text.chars().take_while(|c| {
            units += c.len_utf16();
            units <= character as usize
        });
        (line as usize, passed.map(char::len_utf8).sum())
    }

    pub fn offset(&self, position: Position) -> usize {
        let (line, column) = self.locate(position);
        self.clean.floor_char_boundary(self.starts[line] + clean(&self.raw[line][..column]).len())
    }

    pub fn position(&self, offset: usize) -> Position {
        let line = self.starts.partition_point(|&start| start <= offset) - 1;
        let (text, column) = (&self.raw[line], offset - self.starts[line]);
        if text.is_ascii() {
            return Position::new(line as u32, column.min(text.len()) as u32);
        }
        // An accent may be a character of its own in the editor, and part of its letter here.
        let ends: Vec<usize> = boundaries(text).collect();
        let end = ends[ends.partition_point(|&end| clean(&text[..end]).len() <= column).max(1) - 1];
        Position::new(line as u32, text[..end].encode_utf16().count() as u32)
    }

    pub fn range(&self, bytes: &ops::Range<usize>) -> Range {
        Range::new(self.position(bytes.start), self.position(bytes.end))
    }

    /// With new text in the place of a range, or of all.
    pub fn edited(&self, range: Option<Range>, new: &str) -> Self {
        let Some(range) = range else { return Self::new(new) };
        let [(first, from), (last, to)] = [range.start, range.end.max(range.start)].map(|end| self.locate(end));
        let middle = [&self.raw[first][..from], new, &self.raw[last][to..]].concat();
        Self::new(&[&self.raw[..first], &[middle], &self.raw[last + 1..]].concat().join("\n"))
    }
}
