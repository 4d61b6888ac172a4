//! Lets a line that cannot start an item, such as `and odd n = ...`, add to the entry before it.
//!
//! Invariant: an extension replaces what it extends only if it runs. If it fails, the earlier form stays in force.

use std::mem::replace;

use super::{Output, Repl, Result};
use crate::core::Scope;
use crate::syntax::{DiagnosticKind, FileId, SourceFile, TokenKind, is_unfinished, parse, tokens};
use crate::{Error, Message, Source};

const NOTHING_IS_LOST: &str = "nothing is lost: a line that starts with `and` can still add what is missing";

/// The last entry, as long as nothing else has changed the scope.
pub struct Extensible {
    text: String,
    /// The scope and the length of the log before it.
    scope: Scope,
    logged: usize,
    /// How much of `text` has run, and so should not print its answers again.
    ran: usize,
}

impl Extensible {
    /// The whole entry, if `typed` is an extension.
    pub fn extended_by(&self, comment: &str, typed: &str) -> Option<String> {
        let (first, _) = code(typed).next()?;
        if !matches!(first, "and" | "|" | "where" | "&&" | "||" | "in") {
            return None;
        }
        // A new arm belongs inside the `match` or `either` that the entry ends with.
        if let ("|", Some(("end", at))) = (first, code(&self.text).last()) {
            let opened = format!("{}\n{comment}{typed}", self.text[..at].trim_end());
            let closed = format!("{opened}\nend");
            return Some(if is_unfinished(&opened) && last_item(&closed).is_some() { closed } else { opened });
        }
        Some(format!("{}\n{comment}{typed}", self.text))
    }
}

/// Each token but the comments, with its offset.
fn code(text: &str) -> impl Iterator<Item = (&str, usize)> {
    let tokens = tokens(text).into_iter().filter(|(_, kind)| *kind != TokenKind::Comment);
    tokens.map(|(range, _)| (&text[range.clone()], range.start))
}

impl Repl {
    /// Runs items that were typed or pasted.
    pub(super) fn enter(&mut self, text: String) -> Result {
        self.free_unused();
        let scope = self.session().scope.clone();
        self.extensible = Some(Extensible { text: String::new(), scope, logged: self.log.len(), ran: 0 });
        let result = self.extend(text);
        self.extensible.take_if(|entry| entry.text.is_empty());
        result
    }

    /// Runs `text` in place of the last entry.
    pub(super) fn extend(&mut self, text: String) -> Result {
        let Some(mut entry) = self.extensible.take() else { return self.enter(text) };
        let session = &mut self.runner.session;
        let in_force = replace(&mut session.scope, entry.scope.clone());
        let result = match session.load(Source::text("<prompt>", &text)) {
            Ok(mut script) => {
                script.skipped_to = entry.ran as u32;
                let replaced = self.log.split_off(entry.logged);
                let result = self.run_script(None, &mut script);
                if script.is_cut_short() && !replaced.is_empty() {
                    self.runner.session.scope = in_force;
                    self.log.splice(entry.logged.., replaced);
                } else {
                    // The last item is the one that an extension changes, so it alone may run again.
                    (entry.ran, entry.text) = (last_item(&text).unwrap_or(0), text);
                }
                result
            }
            Err(error) => {
                session.scope = in_force;
                let mut result = self.show(Output::Error(&error));
                if matches!(&error, Error::Invalid(messages) if messages.iter().all(lacks_only_a_name)) {
                    if takes_and(&text) {
                        result = result.and(self.note(NOTHING_IS_LOST));
                    }
                    entry.text = text;
                }
                result
            }
        };
        self.extensible = Some(entry);
        result
    }
}

fn lacks_only_a_name(message: &Message) -> bool {
    message.diagnostic().kind == DiagnosticKind::Undefined
}

fn takes_and(text: &str) -> bool {
    let words = code(&text[last_item(text).unwrap_or(0)..]).map(|(token, _)| token);
    let opening: Vec<&str> = words.skip_while(|&word| word == "tabled").take(2).collect();
    matches!(opening[..], ["letrec", _] | ["let", "rec"] | ["data", _])
}

/// Where the last item starts, if the text parses.
fn last_item(text: &str) -> Option<usize> {
    let source = SourceFile { name: String::new(), text: text.into(), built_in: false };
    Some(parse(FileId::default(), &source).ok()?.items.last()?.span.start as usize)
}
