//! Builds an `import`: of a file's definitions, or of its data and the columns that are wanted.

use super::Diagnostic;
use super::build::{Builder, Built, parts, take, within_width};
use super::parse::{Pair, Rule};
use super::tree::{Column, Import, ImportForm};

impl<'a> Builder<'a> {
    pub(super) fn import(&mut self, pair: Pair<'a>) -> Built<Import<'a>> {
        let span = self.span(&pair);
        let mut parts = parts(pair);
        let path = take(&mut parts);
        let form = match parts.next() {
            Some(name) if name.as_str() == "_" => {
                let error = Diagnostic::error(self.span(&name), "the file's data needs a name");
                return Err(error.hint("write one in small letters, such as `rows`"));
            }
            Some(name) if name.as_rule() == Rule::name => {
                let mut columns = Vec::new();
                parts.try_for_each(|group| self.columns(group, &mut columns))?;
                ImportForm::Data(self.name(name), within_width(columns, span, "columns")?)
            }
            qualifier => ImportForm::Source(qualifier.map(|name| name.as_str())),
        };
        Ok(Import { path: self.string(&path)?, path_span: self.span(&path), form })
    }

    /// Adds the columns that share one type, as in `(from to : String)`.
    fn columns(&mut self, pair: Pair<'a>, columns: &mut Vec<Column<'a>>) -> Built<()> {
        let span = self.span(&pair);
        let (types, names): (Vec<_>, Vec<_>) = parts(pair).partition(|part| part.as_rule() == Rule::type_expr);
        let ty = take(&mut types.into_iter());
        let (type_span, ty) = (self.span(&ty), self.ty(ty)?);
        for name in within_width(names, span, "names")? {
            let (span, is_exact) = (self.span(&name), name.as_rule() == Rule::string);
            let name = if is_exact { self.string(&name)? } else { name.as_str().to_owned() };
            columns.push(Column { name, is_exact, span, ty: ty.clone(), type_span });
        }
        Ok(())
    }
}
