//! Loaded source files, and places in them.

use std::ops::Range;
use std::sync::Arc;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FileId(pub u32);

/// A range of bytes in a file's text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    pub file: FileId,
    pub start: u32,
    pub end: u32,
}

impl Span {
    /// Offsets fit, because a file's size is limited.
    pub fn new(file: FileId, bytes: Range<usize>) -> Self {
        Self { file, start: bytes.start as u32, end: bytes.end as u32 }
    }

    /// From the start of this span to the end of `last`.
    pub fn to(self, last: Span) -> Self {
        Self { end: last.end, ..self }
    }

    pub fn contains(self, inner: Span) -> bool {
        self.file == inner.file && self.start <= inner.start && inner.end <= self.end
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// A line and a column in characters, both counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Location {
    pub line: usize,
    pub column: usize,
}

#[derive(Clone, Debug)]
pub struct SourceFile {
    /// The name that messages show.
    pub name: String,
    pub text: Arc<str>,
    /// True for the prelude and the `std/` libraries.
    pub built_in: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Sources {
    files: Vec<SourceFile>,
    /// For each file, the offset at which each line starts.
    line_starts: Vec<Arc<[u32]>>,
}

impl Sources {
    pub fn add(&mut self, file: SourceFile) -> FileId {
        let after_breaks = file.text.match_indices('\n').map(|(at, _)| at as u32 + 1);
        self.line_starts.push([0].into_iter().chain(after_breaks).collect());
        self.files.push(file);
        FileId(self.files.len() as u32 - 1)
    }

    pub fn file(&self, id: FileId) -> &SourceFile {
        &self.files[id.0 as usize]
    }

    pub fn text(&self, span: Span) -> &str {
        &self.file(span.file).text[span.range()]
    }

    /// Where `span` starts.
    pub fn locate(&self, span: Span) -> Location {
        let line = self.line_starts[span.file.0 as usize].partition_point(|&start| start <= span.start);
        let before = Span { end: span.start, ..self.line(span.file, line) };
        Location { line, column: self.text(before).chars().count() + 1 }
    }

    /// The line with this number, without its line break. It is empty if the file has no such line.
    pub fn line(&self, file: FileId, number: usize) -> Span {
        let starts = &self.line_starts[file.0 as usize];
        let size = self.file(file).text.len() as u32;
        match number.checked_sub(1).and_then(|index| starts.get(index)) {
            Some(&start) => Span { file, start, end: starts.get(number).map_or(size, |next| next - 1) },
            None => Span { file, start: size, end: size },
        }
    }
}
