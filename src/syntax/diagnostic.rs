//! A message for the user: where, what, and what to try.

use super::Span;

/// How much a message matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Severity {
    /// Something failed.
    Error,
    /// Something is likely to be a mistake.
    Warning,
    /// Something is worth knowing.
    Note,
}

/// What a caller may want to know about a diagnostic without reading its text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DiagnosticKind {
    /// The marked name is not defined.
    Undefined,
    /// A warning of an error that its own item is about to meet.
    Foretold,
    Other,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub kind: DiagnosticKind,
    pub severity: Severity,
    pub message: String,
    pub span: Option<Span>,
    /// If `span` is in an imported file, the import that led there.
    pub origin: Option<Span>,
    /// Shown beside the marked source.
    pub hint: Option<Box<str>>,
    /// Other places that matter, each with its label.
    pub related: Box<[(Span, String)]>,
    /// Shown below the source.
    pub notes: Vec<String>,
}

impl Diagnostic {
    pub fn new(severity: Severity, message: impl Into<String>) -> Self {
        let (kind, message) = (DiagnosticKind::Other, message.into());
        Self { kind, severity, message, span: None, origin: None, hint: None, related: Box::new([]), notes: Vec::new() }
    }

    pub fn error(span: Span, message: impl Into<String>) -> Self {
        Self::new(Severity::Error, message).at(span)
    }

    pub fn warning(span: Span, message: impl Into<String>) -> Self {
        Self::new(Severity::Warning, message).at(span)
    }

    pub fn at(self, span: Span) -> Self {
        Self { span: Some(span), ..self }
    }

    pub fn hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into().into()), ..self }
    }

    pub fn related(self, span: Span, label: impl Into<String>) -> Self {
        Self { related: self.related.into_iter().chain([(span, label.into())]).collect(), ..self }
    }

    pub fn note(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }
}
