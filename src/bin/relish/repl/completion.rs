//! What Tab offers: commands and their arguments, paths, and in source the names, constructors and keywords.

use relish::Session;
use rustyline::Context;
use rustyline::completion::{Completer, FilenameCompleter, Pair};

use super::commands::{self, Argument};
use super::{help, settings};

const KEYWORDS: &str = "assert data either else end exists false free fun grab import let letrec match spec then true \
                        try when where with";

/// The words that source can use.
#[derive(Default)]
pub struct Words(Vec<String>);

impl Words {
    pub fn of(session: &Session) -> Self {
        let (engine, scope) = (session.engine(), session.scope());
        let constructors = engine.program().ctors.iter().map(|(_, constructor)| constructor.name.as_str());
        let words = (scope.names().map(|(name, _)| name))
            .chain(scope.data_types().map(|(name, _)| name))
            .chain(constructors.filter(|name| name.starts_with(char::is_uppercase)))
            .chain(KEYWORDS.split(' '))
            .chain(["Bool", "Int", "String"]);
        Self(words.map(str::to_owned).collect())
    }

    fn in_source(&self, before: &str) -> (usize, Vec<Pair>) {
        let in_word = |each: char| each.is_alphanumeric() || matches!(each, '_' | '\'' | '.');
        let word = &before[before.trim_end_matches(in_word).len()..];
        // A dot is part of `Peano.add`, but not of `exists x.add`.
        let word = if word.starts_with(char::is_uppercase) { word } else { word.rsplit('.').next().unwrap_or(word) };
        offer(before, word, self.0.iter().map(String::as_str))
    }
}

impl Completer for Words {
    type Candidate = Pair;

    fn complete(&self, line: &str, cursor: usize, _: &Context<'_>) -> rustyline::Result<(usize, Vec<Pair>)> {
        let before = &line[..cursor];
        let this_line = before.rsplit('\n').next().unwrap_or(before).trim_start();
        let last_word = before.rsplit(' ').next().unwrap_or(before);
        let paths = || FilenameCompleter::new().complete_path(line, cursor);
        if this_line.is_empty() {
            return Ok(offer(before, "", ["  "].into_iter()));
        }
        let Some(command) = before.trim_start().strip_prefix(':') else {
            return if this_line.starts_with("import \"") { paths() } else { Ok(self.in_source(before)) };
        };
        let Some((name, argument)) = command.split_once(' ') else {
            return Ok(offer(before, command, commands::ALL.iter().map(|command| command.name)));
        };
        Ok(match commands::find(name).map(|command| command.argument) {
            Ok(Argument::Path) => paths()?,
            Ok(Argument::Name | Argument::Source) => self.in_source(before),
            Ok(Argument::Topic) => offer(before, last_word, help::topics()),
            Ok(Argument::Setting) => match argument.trim_start().split_once(' ') {
                None => offer(before, last_word, settings::NAMES.into_iter()),
                Some((setting, _)) => offer(before, last_word, settings::values(setting).iter().map(String::as_str)),
            },
            Ok(Argument::None | Argument::Other) | Err(_) => (cursor, Vec::new()),
        })
    }
}

/// The candidates that go on from `word`, which ends `before`.
fn offer<'a>(before: &str, word: &str, candidates: impl Iterator<Item = &'a str>) -> (usize, Vec<Pair>) {
    let mut fitting: Vec<&str> = candidates.filter(|candidate| candidate.starts_with(word)).collect();
    fitting.sort_unstable();
    fitting.dedup();
    // rustyline counts its candidates in 16 bits.
    fitting.truncate(10_000);
    let pairs = fitting.into_iter().map(|each| Pair { display: each.to_owned(), replacement: each.to_owned() });
    (before.len() - word.len(), pairs.collect())
}
