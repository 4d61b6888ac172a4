//! Turns the place where the grammar got stuck into a message in the user's terms.
use super::parse::Rule;
use super::{Diagnostic, FileId, Span};

pub(super) fn explain(file: FileId, _text: &str, at: usize, _expected: &[Rule]) -> Diagnostic {
    Diagnostic::error(Span::new(file, at..at), "syntax error")
}
