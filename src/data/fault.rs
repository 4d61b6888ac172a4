//! What is wrong with a data file, and where.

use std::ops::Range;

use crate::syntax::limits::MOST_DIGITS;
use crate::syntax::{Diagnostic, Severity, SourceFile, Sources, Span};

pub struct Fault {
    diagnostic: Box<Diagnostic>,
    /// The line at fault, after as many empty ones as stand before it, and the bytes to mark. Quoted text stays in the
    /// program for good, so the rest of a large file must not.
    quote: Option<(String, Range<usize>)>,
}

impl Fault {
    /// A fault at these bytes of the file's text.
    pub(super) fn at(text: &str, bytes: Range<usize>, message: impl Into<String>, hint: impl Into<String>) -> Self {
        let start = text[..bytes.start].rfind('\n').map_or(0, |end| end + 1);
        let end = text[start..].find('\n').map_or(text.len(), |length| start + length);
        let above = text[..start].bytes().filter(|&byte| byte == b'\n').count();
        let marked = above + bytes.start - start..above + bytes.end.min(end) - start;
        let diagnostic = Diagnostic::new(Severity::Error, message).hint(hint).into();
        Self { diagnostic, quote: Some(("\n".repeat(above) + &text[start..end], marked)) }
    }

    /// A fault that is shown at the import.
    pub(super) fn of_import(message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self { diagnostic: Diagnostic::new(Severity::Error, message).hint(hint).into(), quote: None }
    }

    pub(super) fn too_many_digits(text: &str, bytes: Range<usize>, hint: &str) -> Self {
        Self::at(text, bytes, format!("this number has more digits than the limit of {MOST_DIGITS}"), hint)
    }

    /// Adds a place in the import.
    pub(super) fn related(self, span: Span, label: &str) -> Self {
        Self { diagnostic: self.diagnostic.related(span, label).into(), ..self }
    }

    pub(super) fn note(self, note: impl Into<String>) -> Self {
        Self { diagnostic: self.diagnostic.note(note).into(), ..self }
    }

    /// The message for the file `name`, which is imported at `import`. What it quotes is added to `sources`.
    pub fn diagnostic(self, name: &str, import: Span, sources: &mut Sources) -> Diagnostic {
        let Some((text, marked)) = self.quote else { return self.diagnostic.at(import) };
        let file = sources.add(SourceFile { name: name.to_owned(), text: text.into(), built_in: false });
        self.diagnostic.at(Span::new(file, marked))
    }
}
