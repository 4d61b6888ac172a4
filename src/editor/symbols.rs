//! Which name stands at a place, where it is defined, and where else it is used.

use std::ops::Range;
use std::path::Path;

use super::Document;
use crate::Place;
use crate::core::{Global, Program, Referent};
use crate::syntax::{FileId, Span, TokenKind, is_token, tokens};

/// A name in a document.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Symbol {
    /// Without any qualifier.
    pub name: String,
    /// Where it stands.
    pub bytes: Range<usize>,
    /// The name in its definition, or the first use of a constructor that has none. Such a one of the prelude has no home.
    pub home: Option<Place>,
    /// Whether it is the prelude's or a library's.
    pub is_built_in: bool,
    /// Whether only one item can see it.
    pub is_local: bool,
    pub(super) referent: Referent,
}

fn occurrences(program: &Program) -> &[(Span, Referent)] {
    program.occurrences.as_deref().unwrap_or_default()
}

impl Document {
    /// The name that the offset is in, or at the end of.
    pub fn symbol_at(&self, offset: usize) -> Option<Symbol> {
        let engine = self.session.engine();
        let program = engine.program();
        let is_here = |span: Span| span.file == self.loaded.file && (span.start..=span.end).contains(&(offset as u32));
        // A name in a top-level pattern is first a variable, and then the constant that others use.
        let &(span, referent) = occurrences(program).iter().rfind(|(span, _)| is_here(*span))?;
        let (name, home) = (program.sources.text(span).to_owned(), self.home(program, referent));
        let is_local = match referent {
            Referent::Global(global @ Global::Function(_)) => {
                home.is_some_and(|home| home.file == self.loaded.file)
                    && self.loaded.defined.iter().all(|it| it.1 != global)
            }
            other => matches!(other, Referent::Local(_)),
        };
        let is_built_in = home.is_none_or(|home| program.is_built_in(home));
        let home = home.map(|home| Place::of(home, &program.sources));
        Some(Symbol { name, bytes: span.range(), home, is_built_in, is_local, referent })
    }

    fn home(&self, program: &Program, referent: Referent) -> Option<Span> {
        match referent {
            Referent::Ctor(ctor) if (ctor.0 as usize) < self.built_in_ctors => None,
            Referent::Global(global) if program.span_of(global).file == FileId::default() => {
                name_in(program, program.span_of(global))
            }
            _ => occurrences(program).iter().find(|each| each.1 == referent).map(|each| each.0),
        }
    }

    /// Each use of what is defined at `home`, in this document and in the files that it imports.
    pub fn uses(&self, home: &Place) -> Vec<Place> {
        let (engine, world) = (self.session.engine(), &self.session.world);
        let program = engine.program();
        let identity = |name: &str| world.canonical(Path::new(name)).unwrap_or_else(|_| name.into());
        let is_home = |span: Span| {
            span.range() == home.bytes && identity(&program.sources.file(span.file).name) == identity(&home.file)
        };
        let is_defined_there = |&global: &Global| {
            let whole = program.span_of(global);
            whole.file == FileId::default()
                && whole.range().contains(&home.bytes.start)
                && name_in(program, whole).is_some_and(is_home)
        };
        let own = occurrences(program).iter().rfind(|each| is_home(each.0)).map(|each| each.1);
        let referent =
            own.or_else(|| self.loaded.scope.names().map(|it| it.1).find(is_defined_there).map(Referent::Global));
        let uses = occurrences(program).iter().filter(|each| Some(each.1) == referent && !program.is_built_in(each.0));
        uses.map(|each| Place::of(each.0, &program.sources)).collect()
    }

    /// Why a symbol, which may be another document's, cannot have this name here.
    pub fn objection(&self, symbol: &Symbol, name: &str) -> Option<String> {
        let (old, text) = (&symbol.name, self.text());
        let is_capital = matches!(symbol.referent, Referent::Ctor(_) | Referent::Type(_));
        let (kind, letter) =
            if is_capital { (TokenKind::Constructor, "a capital") } else { (TokenKind::Name, "a small") };
        let items = self.loaded.items.iter().map(|item| item.span);
        let functions =
            Vec::from_iter(self.loaded.defined.iter().map(|it| self.session.engine().program().span_of(it.1)));
        let mut around =
            items.chain(functions).filter(|span| symbol.is_local && span.file == self.loaded.file).map(Span::range);
        let scope = &text[around.find(|bytes| bytes.contains(&symbol.bytes.start)).unwrap_or(0..text.len())];
        Some(if symbol.is_built_in {
            format!("`{old}` is built in")
        } else if !is_token(name, kind) || name == "_" || name.contains('.') {
            format!("the new name must be one word that is not reserved, and starts with {letter} letter")
        } else if !self.errors.is_empty() {
            "some uses may be in an item that has an error; mend the errors first".to_owned()
        } else if name != old
            && tokens(scope).into_iter().any(|(bytes, _)| scope[bytes].rsplit('.').next() == Some(name))
        {
            format!("`{name}` is in use there already")
        } else {
            return None;
        })
    }
}

/// The first name in a definition.
fn name_in(program: &Program, definition: Span) -> Option<Span> {
    let first_line = program.sources.text(definition).lines().next()?;
    let (bytes, _) = tokens(first_line).into_iter().find(|(_, kind)| *kind == TokenKind::Name)?;
    Some(Span::new(definition.file, definition.start as usize + bytes.start..definition.start as usize + bytes.end))
}
