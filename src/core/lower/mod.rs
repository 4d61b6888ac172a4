//! Lowers a file's syntax tree to the core form, resolving names and finding every static error on the way.
//!
//! Invariant: lowering goes on after an error, with a stand-in for the faulty part, so that one run reports several.
//! The stand-ins never run: a file with an error is only looked at.

mod blanks;
mod broken;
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

use self::broken::Lost;
use self::captures::Captures;
use self::constructors::Mention;
pub use self::constructors::Suspect;
use self::locals::Locals;
use super::scope::Names;
use super::{CtorId, ExprId, ExprKind, Global, Item, Program, Referent, Scope};
use crate::data::Data;
use crate::syntax::limits::MOST_DIAGNOSTICS;
use crate::syntax::tree::{Name, Tree};
use crate::syntax::{Diagnostic, Span, comment_above};

/// What an import has loaded.
pub(super) enum Imported {
    Names(Rc<Names>),
    Data(Arc<Data>),
    /// It has had its error.
    Failed,
}

#[derive(Default)]
pub(super) struct Lowered {
    pub items: Vec<Item>,
    /// All that the file defines or imports.
    pub names: Names,
    pub defined: Vec<(String, Global)>,
    pub warnings: Vec<Diagnostic>,
    pub suspects: Vec<Suspect>,
}

struct Lowering<'a> {
    program: &'a mut Program,
    /// None while lowering the prelude.
    outer: Option<&'a Scope>,
    text: &'a str,
    tree: &'a Tree<'a>,
    lowered: Lowered,
    errors: Vec<Diagnostic>,
    lost: Lost<'a>,
    /// How many constructors there were before this file.
    earlier_ctors: usize,
    locals: Locals<'a>,
    captures: Captures,
    /// Where the file defines each top-level name, type and `spec` so far.
    definitions: FxHashMap<(Namespace, &'a str), Span>,
    /// The names whose plain `let` is being lowered, and which therefore cannot see themselves.
    unfinished: Vec<&'a str>,
    /// The first mention of each constructor, and how many there are.
    mentions: FxHashMap<CtorId, Mention>,
    /// The calls with a `_` of which only a run can tell whether they are partial: the callee, and how many arguments.
    maybe_partial: FxHashMap<ExprId, (ExprId, u32)>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Namespace {
    Value,
    Type,
}

/// `imports` has one entry for each of the file's imports, in order. `outer` is None for the prelude.
pub(super) fn lower<'a>(
    program: &'a mut Program,
    outer: Option<&'a Scope>,
    text: &'a str,
    tree: &'a Tree<'a>,
    imports: &[Imported],
) -> (Lowered, Vec<Diagnostic>) {
    let earlier_ctors = program.ctors.iter().len();
    let mut lowering = Lowering {
        lost: Lost::of(text, tree),
        earlier_ctors,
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
    (lowering.lowered, lowering.errors)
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

    fn refer(&mut self, Name { text, span }: Name<'_>, referent: Referent) {
        if let Some(occurrences) = self.program.occurrences.as_mut().filter(|_| text != "_") {
            let qualifier = text.rfind('.').map_or(0, |dot| dot as u32 + 1);
            occurrences.push((Span { start: span.start + qualifier, ..span }, referent));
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

/// What stands in for an expression that has an error. To an analysis it is any value.
fn stand_in() -> ExprKind {
    ExprKind::Wildcard
}
