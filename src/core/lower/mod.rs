//! Lowers a file's syntax tree to the core form, resolving names and finding every static error on the way.
//!
//! Invariant: lowering goes on after an error, with a stand-in for the faulty part, so that one run reports several.
//! The stand-ins never run, because a file with an error yields nothing.

mod blanks;
mod captures;
mod constructors;
mod expressions;
mod functions;
mod habits;
mod items;
mod locals;
mod patterns;
mod types;

use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use self::captures::Captures;
use self::constructors::Mention;
use self::locals::Locals;
use super::scope::Names;
use super::{CtorId, ExprId, ExprKind, Global, Item, Program, Scope};
use crate::data::Data;
use crate::syntax::limits::MOST_DIAGNOSTICS;
use crate::syntax::tree::Tree;
use crate::syntax::{Diagnostic, Span, comment_above};

/// What an import has loaded.
pub(super) enum Imported {
    Names(Rc<Names>),
    Data(Arc<Data>),
}

#[derive(Default)]
pub(super) struct Lowered {
    pub items: Vec<Item>,
    /// All that the file defines or imports.
    pub names: Names,
    pub defined: Vec<(String, Global)>,
    pub warnings: Vec<Diagnostic>,
}

struct Lowering<'a> {
    program: &'a mut Program,
    /// None while lowering the prelude.
    outer: Option<&'a Scope>,
    text: &'a str,
    tree: &'a Tree<'a>,
    lowered: Lowered,
    errors: Vec<Diagnostic>,
    locals: Locals<'a>,
    captures: Captures,
    /// Where the file defines each top-level name, type and `spec` so far.
    definitions: FxHashMap<(Namespace, &'a str), Span>,
    /// The names whose plain `let` is being lowered, and which therefore cannot see themselves.
    unfinished: Vec<&'a str>,
    /// The first mention of each constructor, and how many there are.
    mentions: FxHashMap<&'a str, Mention<'a>>,
    /// The calls with a `_` of which only a run can tell whether they are partial: the callee, and how many arguments.
    maybe_partial: FxHashMap<ExprId, (ExprId, u32)>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Namespace {
    Value,
    Type,
    Spec,
}

/// `imports` has one entry for each of the file's imports, in order. `outer` is None for the prelude.
pub(super) fn lower<'a>(
    program: &'a mut Program,
    outer: Option<&'a Scope>,
    text: &'a str,
    tree: &'a Tree<'a>,
    imports: &[Imported],
) -> Result<Lowered, Vec<Diagnostic>> {
    let mut lowering = Lowering {
        program,
        outer,
        text,
        tree,
        lowered: Lowered::default(),
        errors: Vec::new(),
        locals: Locals::default(),
        captures: Captures::default(),
        definitions: FxHashMap::default(),
        unfinished: Vec::new(),
        mentions: FxHashMap::default(),
        maybe_partial: FxHashMap::default(),
    };
    let mut imports = imports.iter();
    for item in &tree.items {
        lowering.item(item, &mut imports);
    }
    lowering.review_constructors();
    let place = |diagnostic: &Diagnostic| diagnostic.span;
    lowering.errors.sort_by_key(place);
    lowering.lowered.warnings.sort_by_key(place);
    if lowering.errors.is_empty() { Ok(lowering.lowered) } else { Err(lowering.errors) }
}

impl<'a> Lowering<'a> {
    /// The top-level names in scope, innermost first. The last layer is the prelude.
    fn layers(&self) -> impl DoubleEndedIterator<Item = &Names> {
        [&self.lowered.names].into_iter().chain(self.outer.into_iter().flat_map(Scope::layers))
    }

    fn in_prelude(&self, name: &str) -> Option<Global> {
        self.layers().next_back()?.values.get(name).copied()
    }

    fn source(&self, span: Span) -> &'a str {
        &self.text[span.range()]
    }

    fn has_room_for_errors(&self) -> bool {
        self.errors.len() < MOST_DIAGNOSTICS
    }

    fn error(&mut self, error: Diagnostic) {
        if self.has_room_for_errors() {
            self.errors.push(error);
        }
    }

    fn warn(&mut self, warning: Diagnostic) {
        if self.lowered.warnings.len() < MOST_DIAGNOSTICS {
            self.lowered.warnings.push(warning);
        }
    }

    /// A constructor with no fields.
    fn constant(&mut self, span: Span, ctor: CtorId) -> ExprId {
        self.program.expr(span, ExprKind::Construct(ctor, Vec::new()))
    }

    fn doc(&self, definition: Span) -> Option<String> {
        comment_above(self.text, definition)
    }
}

/// What stands in for an expression that has an error.
fn stand_in() -> ExprKind {
    ExprKind::Construct(CtorId::UNIT, Vec::new())
}
