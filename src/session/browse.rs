//! What is defined, read back: for `:doc` at a prompt, or a tooltip in an editor.

use super::{Error, Place, Session};
use crate::core::{DataId, Global, Program, Referent};
use crate::syntax::{Span, TokenKind, did_you_mean, one_line, tokens};

/// A function, a constant or a type.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Definition {
    /// How it is called or declared, in one line.
    pub heading: String,
    /// The comment above it, without the `--`.
    pub comment: Option<String>,
    /// Its whole text.
    pub source: String,
    /// Where that is.
    pub place: Place,
}

impl Session {
    /// All that is in scope beside the prelude, in order of definition.
    pub fn definitions(&self) -> Vec<Definition> {
        let (engine, scope) = (self.engine(), &self.scope);
        let names = scope.names().filter(|&(_, global)| !scope.is_prelude(global));
        let mut all: Vec<_> = names.map(|(name, global)| of_global(engine.program(), name, global)).collect();
        all.extend(scope.data_types().map(|(_, data)| of_data(engine.program(), data)));
        all.sort();
        all.into_iter().map(|each| each.quoted(engine.program())).collect()
    }

    /// The function, constant or type with this name, or the type that declares this constructor.
    ///
    /// # Errors
    /// If there is none.
    pub fn definition(&self, name: &str) -> Result<Definition, Error> {
        let (engine, scope) = (self.engine(), &self.scope);
        let (program, name) = (engine.program(), if name == "++" { "append" } else { name });
        let declares =
            |&data: &DataId| program[data].variants.iter().any(|&(variant, _)| *program.ctors[variant].name == *name);
        let named = scope.data_types().find(|&(each, _)| each == name).map(|(_, data)| data);
        let data = named.or_else(|| scope.data_types().map(|(_, data)| data).filter(declares).max());
        match (scope.lookup(name), data, &tokens(name)[..]) {
            (Some(global), ..) => Ok(of_global(program, name, global).quoted(program)),
            (_, Some(data), _) => Ok(of_data(program, data).quoted(program)),
            (.., tokens) if name == "tabled" || matches!(tokens, [(_, TokenKind::Keyword | TokenKind::Operator)]) => {
                Err(Error::misuse(format!("`{name}` is syntax; see `:help syntax`")))
            }
            _ => Err(self.undefined(name, scope.data_types().map(|(name, _)| name))),
        }
    }

    /// Of what a name stands for, unless that is a variable.
    pub(crate) fn definition_of(&self, name: &str, referent: Referent) -> Option<Definition> {
        let engine = self.engine();
        let program = engine.program();
        let declares = |ctor| {
            (0..program.data_types.len() as u32)
                .map(DataId)
                .rfind(|&data| program[data].variants.iter().any(|it| it.0 == ctor))
        };
        let entry = match referent {
            Referent::Local(_) => return None,
            Referent::Global(global) => of_global(program, name, global),
            Referent::Type(data) => of_data(program, data),
            Referent::Ctor(ctor) => of_data(program, declares(ctor)?),
        };
        Some(entry.quoted(program))
    }

    /// The error for a name that is neither in scope nor among `others`.
    pub(crate) fn undefined<'a>(&'a self, name: &str, others: impl Iterator<Item = &'a str>) -> Error {
        let hint = did_you_mean(name, self.scope.names().map(|(name, _)| name).chain(others), "`:defs` lists what is");
        Error::misuse(format!("`{name}` is not defined; {hint}"))
    }
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Entry<'a> {
    span: Span,
    heading: String,
    comment: Option<&'a str>,
}

impl Entry<'_> {
    fn quoted(self, Program { sources, .. }: &Program) -> Definition {
        let (source, place) = (sources.text(self.span).to_owned(), Place::of(self.span, sources));
        Definition { heading: self.heading, comment: self.comment.map(str::to_owned), source, place }
    }
}

fn of_global<'a>(program: &'a Program, name: &str, global: Global) -> Entry<'a> {
    let (parameters, comment) = match global {
        Global::Constant(constant) => (&[][..], &program[constant].doc),
        Global::Function(function) => (&program[function].params[..], &program[function].doc),
    };
    let is_tabled = matches!(global, Global::Function(function) if program[function].is_tabled);
    let start = if is_tabled { format!("tabled {name}") } else { name.to_owned() };
    let parameters = parameters.iter().map(|&local| one_line(program.sources.text(program[local].span)));
    let heading = parameters.fold(start, |heading, parameter| format!("{heading} {parameter}"));
    Entry { span: program.span_of(global), heading, comment: comment.as_deref() }
}

fn of_data(program: &Program, data: DataId) -> Entry<'_> {
    let data = &program[data];
    let text = one_line(program.sources.text(data.span));
    let declaration = text.strip_prefix("data ").or(text.strip_prefix("and ")).unwrap_or(&text);
    Entry { span: data.span, heading: format!("data {declaration}"), comment: data.doc.as_deref() }
}
