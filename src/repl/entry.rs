//! Gathers lines into one entry: a command, or whole items.

use super::{Repl, Result, commands};
use crate::syntax::{TokenKind, clean, comment_text, is_unfinished, tokens};

/// What a front end has read.
#[derive(Clone, Debug)]
pub enum Line {
    /// A line without its end. A paste, or an entry from the history, may hold several.
    Text(String),
    /// The user drops what has been typed so far.
    Interrupted,
    /// The input has ended.
    End,
}

/// The lines of an entry that is not yet complete.
#[derive(Default)]
pub struct Draft {
    /// Comment lines wait for the definition that they document.
    comment: String,
    typed: String,
}

impl Draft {
    pub fn is_started(&self) -> bool {
        !self.typed.is_empty()
    }
}

pub enum Entry {
    /// With its colon.
    Command(String),
    Items(String),
    /// The entry before this one, with more added.
    Extension(String),
}

impl Repl {
    /// The entry that `line` completes, if any.
    pub(super) fn gather(&mut self, line: Line) -> Option<Entry> {
        let Draft { comment, mut typed } = std::mem::take(&mut self.draft);
        let line = match line {
            Line::Text(line) => clean(&line).into_owned(),
            Line::Interrupted => return None,
            Line::End => {
                self.has_ended = typed.is_empty();
                String::new()
            }
        };
        let gave_up = line.trim().is_empty();
        if !typed.is_empty() {
            typed.extend((!gave_up).then(|| format!("\n{line}")));
        } else if gave_up {
            return None;
        } else if comment_text(line.trim_start()).is_some()
            && tokens(&line).iter().all(|(_, kind)| *kind == TokenKind::Comment)
        {
            self.draft.comment = format!("{comment}{}\n", line.trim_end());
            return None;
        } else {
            typed = line;
        }
        let entry = self.classify(&comment, typed.trim_end());
        let (text, source) = match &entry {
            Entry::Command(line) => (line, commands::source_argument(&line[1..])),
            Entry::Items(text) | Entry::Extension(text) => (text, Some(text.as_str())),
        };
        if !gave_up && source.is_some_and(is_unfinished) {
            self.draft = Draft { comment, typed };
            return None;
        }
        self.runner.frontend.remember(text);
        Some(entry)
    }

    fn classify(&self, comment: &str, typed: &str) -> Entry {
        if typed.trim_start().strip_prefix(':').is_some_and(|rest| !rest.starts_with(':')) {
            Entry::Command(typed.trim_start().to_owned())
        } else if let Some(whole) = self.extensible.as_ref().and_then(|earlier| earlier.extended_by(comment, typed)) {
            Entry::Extension(whole)
        } else {
            Entry::Items(format!("{comment}{typed}"))
        }
    }

    pub(super) fn obey(&mut self, entry: Entry) -> Result {
        match entry {
            Entry::Command(line) => commands::obey(self, &line[1..]),
            Entry::Items(word) if self.is_meant_as_command(&word) => {
                self.note(&format!("commands start with a colon: `:{}`", if word == "help" { "help" } else { "quit" }))
            }
            Entry::Items(text) => self.enter(text),
            Entry::Extension(text) => self.extend(text),
        }
    }

    fn is_meant_as_command(&self, word: &str) -> bool {
        matches!(word, "help" | "quit" | "exit") && self.session().scope.lookup(word).is_none()
    }
}
