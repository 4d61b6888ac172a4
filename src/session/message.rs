//! Errors, warnings and notes as the API hands them out: rendered, so that they outlive the session.

use std::ops::Range;
use std::path::PathBuf;
use std::{fmt, io};

use super::{Report, Status};
use crate::core::LoadError;
use crate::syntax::{Diagnostic, Severity, Sources, Span};

/// Why something could not be done.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The source itself cannot be read. An import that cannot makes the source [`Invalid`](Self::Invalid).
    #[error("cannot read {}: {error}", path.display())]
    Unreadable {
        /// As it was given.
        path: PathBuf,
        /// What the world said.
        error: io::Error,
    },
    /// The source breaks a rule of the language, and none of it ran.
    #[error("{}", lines(.0))]
    Invalid(Vec<Message>),
    /// A `let`, or the count of a `grab`, ran and gave no value.
    #[error("{}", lines(&.0.messages))]
    Failed(Report),
    /// The request is at fault, as when it names a function or a command that does not exist.
    #[error("{}", .0.summary())]
    Misuse(Box<Message>),
    /// Other input or output failed.
    #[error("cannot {action}: {error}")]
    Io {
        /// Such as `write tree.html`.
        action: String,
        /// What the world said.
        error: io::Error,
    },
}

impl Error {
    /// For `map_err`.
    pub fn io(action: impl fmt::Display) -> impl FnOnce(io::Error) -> Self {
        move |error| Self::Io { action: action.to_string(), error }
    }

    pub(crate) fn of_load(error: LoadError, sources: &Sources) -> Self {
        match error {
            LoadError::Unreadable { path, error } => Self::Unreadable { path, error },
            LoadError::Invalid(errors) => {
                Self::Invalid(errors.into_iter().map(|it| Message::new(it, sources)).collect())
            }
        }
    }

    pub(crate) fn misuse(summary: impl Into<String>) -> Self {
        Self::Misuse(Message::placeless(Severity::Error, summary, None).into())
    }

    /// Whether the reader of the output, such as `head`, has all that it wants.
    pub fn is_broken_pipe(&self) -> bool {
        matches!(self, Self::Io { error, .. } if error.kind() == io::ErrorKind::BrokenPipe)
    }

    /// The exit status of the `relish` command.
    pub fn exit_code(&self) -> u8 {
        match self {
            Self::Invalid(_) => Status::Error.exit_code(),
            Self::Failed(report) => report.status.exit_code(),
            Self::Unreadable { .. } | Self::Misuse(_) | Self::Io { .. } => 2,
        }
    }
}

fn lines(messages: &[Message]) -> String {
    messages.iter().map(Message::to_string).collect::<Vec<_>>().join("\n")
}

/// A place in source. Lines and columns count from 1, and columns count characters.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Place {
    /// The source's name, or its path.
    pub file: String,
    /// The line on which it starts.
    pub line: usize,
    /// The column in which it starts.
    pub column: usize,
    /// All of it, in the text that [`decode`](crate::text::decode) gives. In a data file, go by the line and column.
    pub bytes: Range<usize>,
}

impl Place {
    pub(crate) fn of(span: Span, sources: &Sources) -> Self {
        let (start, file) = (sources.locate(span), sources.file(span.file).name.clone());
        Self { file, line: start.line, column: start.column, bytes: span.range() }
    }
}

/// Something to tell the user. `Display` gives all of it: what is wrong, the source line, and a hint.
#[derive(Clone, Debug)]
pub struct Message {
    diagnostic: Diagnostic,
    place: Option<Place>,
    origin: Option<Place>,
    related: Vec<(Place, String)>,
    plain: String,
    coloured: String,
}

impl Message {
    pub(crate) fn new(diagnostic: Diagnostic, sources: &Sources) -> Self {
        let place = diagnostic.span.map(|span| Place::of(span, sources));
        let origin = diagnostic.origin.map(|span| Place::of(span, sources));
        let related =
            diagnostic.related.iter().map(|(span, label)| (Place::of(*span, sources), label.clone())).collect();
        Self {
            place,
            origin,
            related,
            plain: diagnostic.render(sources, false),
            coloured: diagnostic.render(sources, true),
            diagnostic,
        }
    }

    /// A message about no place in source, for a front end's own complaints.
    pub fn placeless(severity: Severity, summary: impl Into<String>, note: Option<&str>) -> Self {
        Self::new(note.into_iter().fold(Diagnostic::new(severity, summary), Diagnostic::note), &Sources::default())
    }

    /// How much it matters.
    pub fn severity(&self) -> Severity {
        self.diagnostic.severity
    }

    /// What is wrong, in one line.
    pub fn summary(&self) -> &str {
        &self.diagnostic.message
    }

    /// What it is about, if that is in source.
    pub fn place(&self) -> Option<&Place> {
        self.place.as_ref()
    }

    /// For an error in an imported file, the `import` that led there.
    pub fn origin(&self) -> Option<&Place> {
        self.origin.as_ref()
    }

    /// The hint and the notes, which say more than the summary.
    pub fn details(&self) -> impl Iterator<Item = &str> {
        self.diagnostic.hint.as_deref().into_iter().chain(self.diagnostic.notes.iter().map(String::as_str))
    }

    /// Other places that matter, each with its label.
    pub fn related(&self) -> &[(Place, String)] {
        &self.related
    }

    /// The whole text, with ANSI colours if `colour` is set.
    pub fn render(&self, colour: bool) -> &str {
        if colour { &self.coloured } else { &self.plain }
    }

    pub(crate) fn diagnostic(&self) -> &Diagnostic {
        &self.diagnostic
    }
}

impl fmt::Display for Message {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.plain)
    }
}
