//! Source on its way through a session: given, checked, and run item by item.

use std::path::Path;

use super::{Answers, Message, Report};
use crate::core::{Input, Item, Loaded, Program, Scope};
use crate::syntax::Span;

/// Where source comes from.
#[derive(Clone, Copy, Debug)]
pub struct Source<'a>(pub(crate) Input<'a>);

impl<'a> Source<'a> {
    /// Messages call the text `name`. Its imports are relative to the working directory.
    pub fn text(name: &'a str, text: &'a str) -> Self {
        Self(Input::Text { name, text })
    }

    /// Like [`Source::text`], but decoded as a file would be.
    pub fn bytes(name: &'a str, bytes: &'a [u8]) -> Self {
        Self(Input::Bytes { name, bytes })
    }

    /// Its imports are relative to its folder.
    pub fn file(path: &'a (impl AsRef<Path> + ?Sized)) -> Self {
        Self(Input::File(path.as_ref()))
    }
}

/// What came of running one item. It is exhaustive, since a caller must handle both; a [`Report`] can gain fields.
pub enum Outcome {
    /// A `let`, an import of data or an `assert` ran, or a query could not start.
    Done(Report),
    /// A query started.
    Answers(Answers),
}

/// Checked source, and how far it has run. See [`Session::run_next`](super::Session::run_next).
pub struct Script {
    /// If a `let` had no value, the items and the names stop before it.
    pub(crate) loaded: Loaded,
    pub(super) warnings: Vec<Message>,
    next: usize,
    /// The item that ran last.
    pub(crate) last_item: Option<Item>,
    /// Queries and asserts that end at or before this offset are passed over.
    pub(crate) skipped_to: u32,
    cut_short: bool,
    in_scope: bool,
}

impl Script {
    pub(crate) fn new(loaded: Loaded, warnings: Vec<Message>) -> Self {
        Self { loaded, warnings, next: 0, last_item: None, skipped_to: 0, cut_short: false, in_scope: false }
    }

    /// What is likely to be a mistake in it.
    pub fn warnings(&self) -> &[Message] {
        &self.warnings
    }

    /// Whether the script ended at a `let` that has no value.
    pub fn is_cut_short(&self) -> bool {
        self.cut_short
    }

    /// From here on, only definitions run.
    pub fn skip_queries(&mut self) {
        self.skipped_to = u32::MAX;
    }

    pub(super) fn next_item(&mut self) -> Option<Item> {
        loop {
            let item = self.loaded.items.get(self.next)?;
            self.next += 1;
            if item.kind.defines() || item.span.end > self.skipped_to {
                self.last_item = Some(item.clone());
                return self.last_item.clone();
            }
        }
    }

    pub(super) fn drop_last_item(&mut self) {
        (self.next, self.last_item) = (self.next - 1, None);
        self.loaded.items.remove(self.next);
    }

    pub(super) fn take_scope(&mut self) -> Option<Scope> {
        (!std::mem::replace(&mut self.in_scope, true)).then(|| self.loaded.scope.clone())
    }

    /// Ends the script at a `let` that has no value. Scope is in order, so what stands before it cannot need it.
    pub(super) fn cut_at(&mut self, failed: Span, earlier: &Scope, program: &Program) {
        let unrun = &self.loaded.items[self.next - 1..];
        let imports_ran = unrun.iter().all(|item| item.span.file == self.loaded.file);
        let kept = |global| {
            let span = program.span_of(global);
            imports_ran && (span.file != failed.file || span.end <= failed.start)
        };
        let lost: Vec<String> = (self.loaded.scope.names())
            .filter(|&(name, global)| !kept(global) && earlier.lookup(name) != Some(global))
            .map(|(name, _)| name.to_owned())
            .collect();
        self.loaded.defined.retain(|&(_, global)| kept(global));
        for name in &lost {
            self.loaded.scope.revert(name, earlier);
        }
        self.loaded.items.truncate(self.next - 1);
        self.cut_short = true;
    }
}
