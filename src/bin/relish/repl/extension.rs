//! Lets a line that cannot start an item, such as `and odd n = ...`, add to the entry before it.
//!
//! Invariant: an extension replaces what it extends only if it runs. If it fails, the earlier form stays in force.

use anyhow::Result;
use relish::core::Scope;
use relish::syntax::{DiagnosticKind, TokenKind, is_unfinished, tokens};
use relish::{Error, Message, Source};

use super::Repl;
use super::outline::{last_item, outline};
use crate::scripts::Origin;
use crate::{console, scripts};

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
            return Some(if is_unfinished(&opened) && outline(&closed).is_some() { closed } else { opened });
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
    pub(super) fn enter(&mut self, text: String) -> Result<()> {
        self.free_unused();
        let scope = self.runner.session.scope().clone();
        self.extensible = Some(Extensible { text: String::new(), scope, logged: self.log.len(), ran: 0 });
        let result = self.extend(text);
        self.extensible.take_if(|entry| entry.text.is_empty());
        result
    }

    /// Runs `text` in place of the last entry.
    pub(super) fn extend(&mut self, text: String) -> Result<()> {
        let Some(mut entry) = self.extensible.take() else { return self.enter(text) };
        let session = &mut self.runner.session;
        let in_force = session.replace_scope(entry.scope.clone());
        let result = match session.load(Source::text("<prompt>", &text)) {
            Ok(mut script) => {
                script.skip_queries_to(entry.ran as u32);
                let replaced = self.log.split_off(entry.logged);
                let result = self.run_script(Origin::Prompt(text.clone()), &mut script);
                if script.is_cut_short() && !replaced.is_empty() {
                    self.runner.session.replace_scope(in_force);
                    self.log.splice(entry.logged.., replaced);
                } else {
                    // The last item is the one that an extension changes, so it alone may run again.
                    (entry.ran, entry.text) = (last_item(&text), text);
                }
                result
            }
            Err(error) => {
                session.replace_scope(in_force);
                scripts::print_error(&error);
                if matches!(&error, Error::Invalid(messages) if messages.iter().all(lacks_only_a_name)) {
                    suggest_and(&text);
                    entry.text = text;
                }
                Ok(())
            }
        };
        self.extensible = Some(entry);
        result
    }
}

fn lacks_only_a_name(message: &Message) -> bool {
    message.diagnostic().kind == DiagnosticKind::Undefined
}

fn suggest_and(text: &str) {
    let opening: Vec<&str> = code(&text[last_item(text)..]).map(|(token, _)| token).take(2).collect();
    if matches!(opening[..], ["letrec", _] | ["let", "rec"] | ["data", _]) {
        console::note("nothing is lost: a line that starts with `and` can still add what is missing");
    }
}
