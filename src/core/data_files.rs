//! Imports of data: how one asks for its file to be read, and what type the value has.

use super::Type;
use crate::data::{Column, Data, Format, Kind, extension};
use crate::syntax::Diagnostic;
use crate::syntax::tree::{self, Import, Name};

/// How the file of `import ... as name columns` is to be read.
pub(super) fn format(import: &Import, name: Name, columns: &[tree::Column]) -> Result<Format, Diagnostic> {
    let extension = extension(&import.path);
    if extension == "rel" || import.path.starts_with("std/") {
        let mut letters = name.text.trim_start_matches('_').chars();
        let capital: String = letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect();
        return Err(Diagnostic::error(name.span, "a name in small letters asks for data, but this file is source")
            .hint(format!("write `as {capital}` to put a prefix before its names")));
    }
    if matches!(&*extension, "xlsx" | "xls" | "ods" | "numbers") {
        let error = Diagnostic::error(import.path_span, "a workbook cannot be imported");
        return Err(error.hint("save the sheet as CSV, in UTF-8"));
    }
    match (Format::of(&import.path), columns) {
        (format, []) => Ok(format),
        (Format::Json, [first, ..]) => Err(Diagnostic::error(first.span, "a JSON file has no columns")
            .hint("remove them: the value is the whole of the file")),
        _ => columns.iter().map(Column::of).collect::<Result<_, _>>().map(Format::Table),
    }
}

/// Fails if a file that is imported for its definitions is named as data is.
pub(super) fn check_is_source(import: &Import) -> Result<(), Diagnostic> {
    if matches!(Format::of(&import.path), Format::Text) {
        return Ok(());
    }
    Err(Diagnostic::error(import.path_span, "this file holds data, and no definitions")
        .hint(format!("give its value a name in small letters: `import {:?} as rows`", import.path)))
}

/// No type is declared for JSON or for an `Option`, so they may be anything.
pub(super) fn type_of(data: &Data) -> Type {
    let Some(columns) = data.columns() else { return if data.is_text() { Type::String } else { Type::Any } };
    let of_column = |column: &Column| match column.kind {
        _ if column.is_optional => Type::Any,
        Kind::String => Type::String,
        Kind::Int => Type::Int,
        Kind::Bool => Type::Bool,
    };
    let mut fields: Vec<Type> = columns.map(of_column).collect();
    Type::List(Box::new(if fields.len() == 1 { fields.remove(0) } else { Type::Tuple(fields) }))
}
