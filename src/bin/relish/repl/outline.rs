//! A text's top-level items: where each is, and what kind it is.

use std::ops::Range;

use relish::syntax::tree::ItemKind;
use relish::syntax::{FileId, SourceFile, parse};

pub struct Part {
    pub range: Range<usize>,
    pub kind: Kind,
}

pub enum Kind {
    Definition,
    /// `name` is that of the first type.
    Data {
        name: String,
    },
    /// `place` is that of the string literal.
    Import {
        path: String,
        place: Range<usize>,
    },
    Spec,
    Other,
}

/// None if the text does not parse.
pub fn outline(text: &str) -> Option<Vec<Part>> {
    let source = SourceFile { name: String::new(), text: text.into(), built_in: false };
    let parts = parse(FileId::default(), &source).ok()?.items.into_iter().map(|item| {
        let kind = match item.kind {
            ItemKind::Define(_) => Kind::Definition,
            ItemKind::Data(types) => Kind::Data { name: types[0].name.text.to_owned() },
            ItemKind::Import(import) => Kind::Import { path: import.path, place: import.path_span.range() },
            ItemKind::Spec { .. } => Kind::Spec,
            _ => Kind::Other,
        };
        Part { range: item.span.range(), kind }
    });
    Some(parts.collect())
}

/// Where the last item starts.
pub fn last_item(text: &str) -> usize {
    outline(text).and_then(|parts| Some(parts.last()?.range.start)).unwrap_or(0)
}
