//! Errors, warnings and notes as the API hands them out: rendered, so that they outlive the session.

use std::path::PathBuf;
use std::{fmt, io};

use super::Report;
use crate::syntax::{Diagnostic, Severity, Sources};

/// Why source could not be used.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("cannot read {}: {error}", path.display())]
    Unreadable { path: PathBuf, error: io::Error },
    /// The source breaks a rule of the language, and none of it ran.
    #[error("{}", lines(.0))]
    Invalid(Vec<Message>),
    /// A `let`, or the count of a `grab`, ran and gave no value.
    #[error("{}", lines(&.0.messages))]
    Failed(Report),
}

fn lines(messages: &[Message]) -> String {
    messages.iter().map(Message::to_string).collect::<Vec<_>>().join("\n")
}

/// A place in source. Lines and columns count from 1, and columns count characters.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Place {
    pub file: String,
    pub line: usize,
    pub column: usize,
}

/// Something to tell the user. `Display` gives all of it: what is wrong, the source line, and a hint.
#[derive(Clone, Debug)]
pub struct Message {
    diagnostic: Diagnostic,
    place: Option<Place>,
    plain: String,
    coloured: String,
}

impl Message {
    #[doc(hidden)]
    pub fn new(diagnostic: Diagnostic, sources: &Sources) -> Self {
        let place = diagnostic.span.map(|span| {
            let location = sources.locate(span);
            Place { file: sources.file(span.file).name.clone(), line: location.line, column: location.column }
        });
        Self { place, plain: diagnostic.render(sources, false), coloured: diagnostic.render(sources, true), diagnostic }
    }

    pub fn severity(&self) -> Severity {
        self.diagnostic.severity
    }

    /// What is wrong, in one line.
    pub fn summary(&self) -> &str {
        &self.diagnostic.message
    }

    pub fn place(&self) -> Option<&Place> {
        self.place.as_ref()
    }

    /// The whole text, with ANSI colours if `colour` is set.
    pub fn render(&self, colour: bool) -> &str {
        if colour { &self.coloured } else { &self.plain }
    }

    #[doc(hidden)]
    pub fn diagnostic(&self) -> &Diagnostic {
        &self.diagnostic
    }
}

impl fmt::Display for Message {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.plain)
    }
}
