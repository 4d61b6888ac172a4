//! What the editor asks about its text. The page counts in UTF-16 units, and the library in bytes.

use std::sync::Arc;

use relish::editor::{Document, Role};
use relish::{Error, Message, Source, World, text};
use serde_json::{Value, json};

use crate::page::severity;

pub struct Text<'a>(pub &'a str);

impl Text<'_> {
    pub fn units(&self, bytes: usize) -> usize {
        self.0[..self.0.floor_char_boundary(bytes)].encode_utf16().count()
    }

    fn bytes(&self, units: usize) -> usize {
        let mut seen = 0;
        let past = self.0.char_indices().find(|(_, each)| {
            seen += each.len_utf16();
            seen > units
        });
        past.map_or(self.0.len(), |(at, _)| at)
    }

    pub fn tokens(&self) -> Value {
        let (mut bytes, mut units) = (0, 0);
        let mut advance = |to: usize| {
            units += self.0[std::mem::replace(&mut bytes, to)..to].encode_utf16().count();
            units
        };
        let tokens = text::tokens(self.0).into_iter();
        tokens.map(|(range, kind)| json!([advance(range.start), advance(range.end), format!("{kind:?}")])).collect()
    }

    pub fn matching_bracket(&self, at: usize) -> Option<usize> {
        text::matching_bracket(self.0, self.bytes(at)).map(|partner| self.units(partner))
    }

    pub fn messages(&self, world: Arc<dyn World>, path: &str) -> Result<Value, Error> {
        let describe = |message: &Message| {
            let place = [message.place(), message.origin()].into_iter().flatten().find(|place| place.file == path);
            let bytes = place.map_or(0..0, |place| place.bytes.clone());
            let lines: Vec<_> = [message.summary()].into_iter().chain(message.details()).collect();
            json!({ "from": self.units(bytes.start), "to": self.units(bytes.end), "severity": severity(message), "text": lines.join("\n") })
        };
        let messages = match Document::new(world, Source::text(path, self.0)) {
            Err(Error::Invalid(messages)) => messages,
            document => document?.messages(),
        };
        Ok(messages.iter().map(describe).collect())
    }

    pub fn hover(&self, world: Arc<dyn World>, path: &str, at: usize) -> Result<Value, Error> {
        let hover = Document::new(world, Source::text(path, self.0))?.hover(self.bytes(at));
        Ok(hover.map_or(Value::Null, |hover| {
            let (from, to) = (self.units(hover.bytes.start), self.units(hover.bytes.end));
            let summary = hover.summary.map(|summary| summary.to_string());
            json!({ "from": from, "to": to, "heading": hover.heading, "comment": hover.comment, "summary": summary })
        }))
    }

    pub fn completions(&self, world: Arc<dyn World>, path: &str, at: usize) -> Result<Value, Error> {
        let (from, suggestions) = Document::new(world, Source::text(path, self.0))?.completions(self.bytes(at));
        let options = suggestions.into_iter().map(|each| {
            let role = match each.role {
                Role::Function => "function",
                Role::Constant => "constant",
                Role::Variable => "variable",
                Role::Constructor => "enum",
                Role::Type => "type",
                Role::Keyword => "keyword",
            };
            json!({ "label": each.word, "type": role, "detail": each.heading.unwrap_or_default() })
        });
        Ok(json!({ "from": self.units(from), "options": Value::from_iter(options) }))
    }
}
