//! A column that an import names: its type, and what it makes of a cell.

use std::ops::Range;

use super::{Fault, Node, digits, integer};
use crate::syntax::tree::{self, Type};
use crate::syntax::{Diagnostic, Span, excerpt};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    String,
    Int,
    Bool,
}

const KINDS: [(&str, Kind); 3] = [("String", Kind::String), ("Int", Kind::Int), ("Bool", Kind::Bool)];

pub struct Column {
    pub(super) name: String,
    pub(super) is_exact: bool,
    pub(super) span: Span,
    pub kind: Kind,
    pub is_optional: bool,
}

impl Column {
    pub fn of(written: &tree::Column<'_>) -> Result<Self, Diagnostic> {
        let (ty, is_optional) = match &written.ty {
            Type::Named(name, arguments) if let ("Option", [inner]) = (name.text, &arguments[..]) => (inner, true),
            ty => (ty, false),
        };
        let name = match ty {
            Type::Named(name, arguments) if arguments.is_empty() => name.text,
            Type::Variable(name) => name.text,
            _ => "",
        };
        let hint = match KINDS.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)) {
            Some(&(known, kind)) if known == name => {
                let tree::Column { ref name, is_exact, span, .. } = *written;
                return Ok(Self { name: name.clone(), is_exact, span, kind, is_optional });
            }
            Some((known, _)) => format!("write `{known}`"),
            None => "write `String`, `Int` or `Bool`; or `Option(Int)` and the like, if a cell may be empty".to_owned(),
        };
        Err(Diagnostic::error(written.type_span, "a column cannot have this type").hint(hint))
    }

    /// Only in a string do spaces count.
    pub(super) fn is_empty(&self, cell: &str) -> bool {
        if self.kind == Kind::String { cell.is_empty() } else { cell.trim().is_empty() }
    }

    /// None if the cell does not fit.
    pub(super) fn read<'a, V>(&self, cell: &'a str) -> Option<Node<'a, V>> {
        match self.kind {
            Kind::String => Some(Node::Text(cell)),
            // Spreadsheets in some languages write a typographic minus.
            Kind::Int if let Some(digits) = cell.trim().strip_prefix('−') => integer(&format!("-{digits}")),
            Kind::Int => integer(cell.trim()),
            Kind::Bool if cell.trim().eq_ignore_ascii_case("true") => Some(Node::Bool(true)),
            Kind::Bool => cell.trim().eq_ignore_ascii_case("false").then_some(Node::Bool(false)),
        }
    }

    /// The fault of a cell that does not fit, which is at these bytes of `text`.
    pub(super) fn misfit(&self, cell: &str, text: &str, bytes: Range<usize>) -> Fault {
        let (ty, wanted, form) = match self.kind {
            Kind::Int if digits(cell.trim()).is_some() => {
                return Fault::too_many_digits(text, bytes, "read the column as `String`");
            }
            Kind::Int => ("Int", "an integer", "write only digits, with or without a sign"),
            _ => ("Bool", "a Boolean", "write `true` or `false`"),
        };
        let (found, hint) = if self.is_empty(cell) {
            ("is empty".to_owned(), format!("fill it in, or read the column as `Option({ty})`"))
        } else {
            (format!("is `{}`", excerpt(cell.trim())), format!("{form}, or read the column as `String`"))
        };
        Fault::at(text, bytes, format!("the column `{}` needs {wanted}, but this cell {found}", self.name), hint)
    }
}
