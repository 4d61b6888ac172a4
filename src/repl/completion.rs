//! What Tab offers: commands and their arguments, paths, and in source the names, constructors and keywords.

use std::collections::BTreeSet;

use super::commands::{self, Argument};
use super::{help, settings};
use crate::Session;

const KEYWORDS: &str = "assert data either else end exists false free fun grab import let letrec match spec tabled \
                        then true try when where with";

/// Completes items and commands. It holds a copy of the words in scope, so an editor can keep it while a line is typed.
#[derive(Clone, Debug, Default)]
pub struct Completer(Vec<String>);

/// What can stand at the cursor.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Completion {
    /// One of these words, in place of the text from this offset on.
    Words(usize, Vec<String>),
    /// The path of a file.
    Path,
}

impl Completer {
    /// For what is in scope now.
    pub fn new(session: &Session) -> Self {
        let (engine, scope) = (session.engine(), &session.scope);
        let constructors = engine.program().ctors.iter().map(|(_, constructor)| &*constructor.name);
        let words = (scope.names().map(|(name, _)| name))
            .chain(scope.data_types().map(|(name, _)| name))
            .chain(constructors.filter(|name| name.starts_with(char::is_uppercase)))
            .chain(KEYWORDS.split(' '))
            .chain(["Bool", "Int", "String"]);
        Self(words.map(str::to_owned).collect())
    }

    /// `before` is the text up to the cursor.
    pub fn complete(&self, before: &str) -> Completion {
        let this_line = before.rsplit('\n').next().unwrap_or(before).trim_start();
        let last_word = before.rsplit(' ').next().unwrap_or(before);
        if this_line.is_empty() {
            return offer(before, "", ["  "]);
        }
        let Some(command) = before.trim_start().strip_prefix(':') else {
            return if this_line.starts_with("import \"") { Completion::Path } else { self.in_source(before) };
        };
        let Some((name, argument)) = command.split_once(' ') else {
            return offer(before, command, commands::ALL.iter().map(|command| command.name));
        };
        match commands::find(name).map(|command| command.argument) {
            Ok(Argument::Path) => Completion::Path,
            Ok(Argument::Name | Argument::Source) => self.in_source(before),
            Ok(Argument::Topic) => offer(before, last_word, help::topics()),
            Ok(Argument::Setting) => match argument.trim_start().split_once(' ') {
                None => offer(before, last_word, settings::NAMES),
                Some((setting, _)) => offer(before, last_word, settings::values(setting)),
            },
            Ok(Argument::None | Argument::Other) | Err(_) => offer(before, "", []),
        }
    }

    pub(crate) fn in_source(&self, before: &str) -> Completion {
        let in_word = |each: char| each.is_alphanumeric() || matches!(each, '_' | '\'' | '.');
        let word = &before[before.trim_end_matches(in_word).len()..];
        // A dot is part of `Peano.add`, but not of `exists x.add`.
        let word = if word.starts_with(char::is_uppercase) { word } else { word.rsplit('.').next().unwrap_or(word) };
        offer(before, word, self.0.iter().map(String::as_str))
    }
}

/// The candidates that go on from `word`, which ends `before`.
fn offer<'a>(before: &str, word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Completion {
    let fitting: BTreeSet<&str> = candidates.into_iter().filter(|candidate| candidate.starts_with(word)).collect();
    Completion::Words(before.len() - word.len(), fitting.into_iter().map(str::to_owned).collect())
}
