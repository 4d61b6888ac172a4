//! Gathers lines into one entry: a command, or whole items.
//!
//! Invariant: every entry goes into the history whole and before it runs, so neither an error nor a crash loses it.

use anyhow::Result;
use relish::syntax::{TokenKind, clean, comment_text, is_unfinished, tokens};

use super::editor::Line;
use super::{Repl, commands};
use crate::console;

const PROMPT: &str = "relish> ";
const CONTINUATION: &str = "   ...> ";

pub enum Entry {
    /// Without its colon.
    Command(String),
    Items(String),
    /// The entry before this one, with more added.
    Extension(String),
}

impl Repl {
    /// None at the end of the input.
    pub(super) fn read_entry(&mut self) -> Result<Option<Entry>> {
        // Comment lines wait for the definition that they document.
        let mut comment = String::new();
        let mut typed = String::new();
        loop {
            let line = match self.editor.read(if typed.is_empty() { PROMPT } else { CONTINUATION })? {
                Line::Text(line) => clean(&line).into_owned(),
                Line::Interrupted => {
                    (comment, typed) = (String::new(), String::new());
                    continue;
                }
                Line::End if typed.is_empty() => return Ok(None),
                Line::End => String::new(),
            };
            let gave_up = line.trim().is_empty();
            if !typed.is_empty() {
                typed.extend((!gave_up).then(|| format!("\n{line}")));
            } else if gave_up {
                comment.clear();
                continue;
            } else if comment_text(line.trim_start()).is_some()
                && tokens(&line).iter().all(|(_, kind)| *kind == TokenKind::Comment)
            {
                comment = format!("{comment}{}\n", line.trim_end());
                continue;
            } else {
                typed = line;
            }
            let entry = self.classify(&comment, typed.trim_end());
            if gave_up || !entry.is_unfinished() {
                self.editor.remember(&entry.text());
                return Ok(Some(entry));
            }
        }
    }

    fn classify(&self, comment: &str, typed: &str) -> Entry {
        if let Some(command) = typed.trim_start().strip_prefix(':').filter(|rest| !rest.starts_with(':')) {
            Entry::Command(command.to_owned())
        } else if let Some(whole) = self.extensible.as_ref().and_then(|earlier| earlier.extended_by(comment, typed)) {
            Entry::Extension(whole)
        } else {
            Entry::Items(format!("{comment}{typed}"))
        }
    }

    pub(super) fn obey(&mut self, entry: Entry) -> Result<()> {
        match entry {
            Entry::Command(line) => commands::obey(self, &line),
            Entry::Items(word) if self.is_meant_as_command(&word) => {
                console::note(format!(
                    "commands start with a colon: `:{}`",
                    if word == "help" { "help" } else { "quit" }
                ));
                Ok(())
            }
            Entry::Items(text) => self.enter(text),
            Entry::Extension(text) => self.extend(text),
        }
    }

    fn is_meant_as_command(&self, word: &str) -> bool {
        matches!(word, "help" | "quit" | "exit") && self.runner.session.scope().lookup(word).is_none()
    }
}

impl Entry {
    fn is_unfinished(&self) -> bool {
        match self {
            Self::Command(line) => commands::source_argument(line).is_some_and(is_unfinished),
            Self::Items(text) | Self::Extension(text) => is_unfinished(text),
        }
    }

    fn text(&self) -> String {
        match self {
            Self::Command(line) => format!(":{line}"),
            Self::Items(text) | Self::Extension(text) => text.clone(),
        }
    }
}
