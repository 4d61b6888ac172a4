//! The names that an item with an error may have been meant to define. Their uses are no further errors.

use rustc_hash::FxHashSet;

use crate::syntax::tree::Tree;
use crate::syntax::{TokenKind, tokens};

#[derive(Default)]
pub(super) struct Lost<'a> {
    pub names: FxHashSet<&'a str>,
    /// An import could have brought in any name.
    pub has_import: bool,
}

impl<'a> Lost<'a> {
    pub fn of(text: &'a str, tree: &Tree<'_>) -> Self {
        let mut lost = Self::default();
        for item in tree.broken.iter().map(|span| &text[span.range()]) {
            let mut is_in_head = true;
            for (bytes, kind) in tokens(item) {
                match &item[bytes] {
                    "let" | "letrec" | "and" | "data" => is_in_head = true,
                    "=" => is_in_head = false,
                    "import" => lost.has_import = true,
                    name if is_in_head && matches!(kind, TokenKind::Name | TokenKind::Constructor) => {
                        _ = lost.names.insert(name)
                    }
                    _ => {}
                }
            }
        }
        lost
    }

    pub fn may_hold(&self, name: &str) -> bool {
        self.has_import || self.names.contains(name)
    }
}
