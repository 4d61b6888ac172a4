//! Tooltips, completions and the outline.

use std::collections::BTreeSet;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::Document;
use crate::analysis::flow::{Analysis, Summary};
use crate::core::{Global, ItemKind, Referent};
use crate::repl::{Completer, Completion};
use crate::syntax::{TokenKind, tokens};

/// A tooltip waits for this, so it is a few milliseconds' worth.
const SUMMARY_EFFORT: usize = 15_000;

/// Only so many completions are given their headings.
const MOST_HEADINGS: usize = 100;

/// What a name means.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Hover {
    /// Where the name stands.
    pub bytes: Range<usize>,
    /// How it is called or declared.
    pub heading: String,
    /// The comment above its definition.
    pub comment: Option<String>,
    /// What `analyze` says of it, if it is a top-level function that is soon summed up.
    pub summary: Option<Summary>,
}

/// What kind of thing a word is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// A top-level function.
    Function,
    /// A top-level value.
    Constant,
    /// A name inside an item.
    Variable,
    /// A constructor.
    Constructor,
    /// A type.
    Type,
    /// A reserved word.
    Keyword,
}

/// A word that can be typed.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Suggestion {
    /// All of it.
    pub word: String,
    /// Its kind.
    pub role: Role,
    /// How it is called.
    pub heading: Option<String>,
}

/// A top-level definition.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Entry {
    /// What it defines.
    pub name: String,
    /// Its kind.
    pub role: Role,
    /// Where the name stands.
    pub name_bytes: Range<usize>,
    /// All of it.
    pub bytes: Range<usize>,
}

fn role_of(global: Global) -> Role {
    if let Global::Function(_) = global { Role::Function } else { Role::Constant }
}

impl Document {
    /// For the name at an offset, unless it is a variable.
    pub fn hover(&self, offset: usize) -> Option<Hover> {
        let symbol = self.symbol_at(offset)?;
        let definition = self.session.definition_of(&symbol.name, symbol.referent)?;
        let summary = match symbol.referent {
            Referent::Global(global) if !symbol.is_local => {
                let (engine, globals) = (self.session.engine(), &[(symbol.name, global)]);
                let (program, specs, items) = (engine.program(), self.loaded.scope.specs(), &self.loaded.items);
                Analysis { program, file: None, specs, globals, items }.summary(SUMMARY_EFFORT)
            }
            _ => None,
        };
        Some(Hover { bytes: symbol.bytes, heading: definition.heading, comment: definition.comment, summary })
    }

    /// The words that go on from what stands before an offset, and where that starts.
    pub fn completions(&self, offset: usize) -> (usize, Vec<Suggestion>) {
        let (text, scope) = (self.text(), &self.loaded.scope);
        let before = &text[..text.floor_char_boundary(offset)];
        let Completion::Words(start, known) = Completer::new(&self.session).in_source(before) else {
            return (offset, Vec::new());
        };
        // The item is seldom whole while it is typed, so its own names are taken from its tokens.
        let mut line_starts = before[..start].rmatch_indices('\n').map(|(end, _)| end + 1);
        let item = &before[line_starts.find(|&at| before[at..].starts_with(char::is_alphabetic)).unwrap_or(0)..start];
        let own = tokens(item).into_iter().filter(|(_, kind)| *kind == TokenKind::Name).map(|(bytes, _)| &item[bytes]);
        let typed = &before[start..];
        let words = BTreeSet::from_iter(
            own.filter(|word| word.starts_with(typed) && *word != "_").chain(known.iter().map(String::as_str)),
        );
        let suggest = |(at, word): (usize, &str)| {
            let role = match (scope.lookup(word), tokens(word).first().map(|token| token.1)) {
                (Some(global), _) => role_of(global),
                _ if scope.data_types().any(|(name, _)| name == word) || matches!(word, "Int" | "String" | "Bool") => {
                    Role::Type
                }
                (_, Some(TokenKind::Constructor)) => Role::Constructor,
                (_, Some(TokenKind::Name)) if word != "tabled" => Role::Variable,
                _ => Role::Keyword,
            };
            let global = scope.lookup(word).filter(|_| at < MOST_HEADINGS);
            let heading = global.and_then(|global| self.session.definition_of(word, Referent::Global(global)));
            // A constructor is known as soon as it is half typed.
            let is_new = word != typed || role != Role::Constructor;
            is_new.then(|| Suggestion { word: word.to_owned(), role, heading: heading.map(|it| it.heading) })
        };
        (start, words.into_iter().enumerate().filter_map(suggest).collect())
    }

    /// Its functions, constants and types, in order.
    pub fn outline(&self) -> Vec<Entry> {
        let engine = self.session.engine();
        let program = engine.program();
        let types =
            self.loaded.scope.data_types().map(|(_, data)| (Referent::Type(data), (Role::Type, program[data].span)));
        let globals = self
            .loaded
            .defined
            .iter()
            .map(|&(_, global)| (Referent::Global(global), (role_of(global), program.span_of(global))));
        let mut unseen = FxHashMap::from_iter(types.chain(globals));
        let own = program.occurrences.iter().flatten().filter(|(span, _)| span.file == self.loaded.file);
        let mut entries = Vec::from_iter(own.filter_map(|&(span, referent)| {
            let (role, whole) = unseen.remove(&referent).filter(|(_, whole)| whole.contains(span))?;
            Some(Entry {
                name: program.sources.text(span).to_owned(),
                role,
                name_bytes: span.range(),
                bytes: whole.range(),
            })
        }));
        entries.sort_by_key(|entry| entry.name_bytes.start);
        entries
    }

    /// Where its queries stand.
    pub fn queries(&self) -> Vec<Range<usize>> {
        let queries = self.loaded.items.iter().filter(|item| matches!(item.kind, ItemKind::Ask { .. }));
        queries.map(|item| item.span.range()).collect()
    }
}
