//! `:defs`, `:doc` and `:source`: what is defined, read back.

use anyhow::{Result, anyhow};
use relish::core::{DataId, Global, Program, Scope};
use relish::syntax::{Span, TokenKind, closest, one_line, tokens};

use super::Repl;
use crate::{console, styling};

/// What the three commands know of a name.
struct Described<'a> {
    span: Span,
    doc: Option<&'a str>,
    /// How it is called or declared, in one line.
    heading: String,
}

pub fn defs(repl: &mut Repl, _: &str) -> Result<()> {
    let (engine, scope) = (repl.runner.session.engine(), repl.runner.session.scope());
    let program = engine.program();
    let names = scope.names().filter(|&(_, global)| !scope.is_prelude(global));
    let mut all: Vec<Described<'_>> = names.map(|(name, global)| of_global(program, name, global)).collect();
    all.extend(scope.data_types().map(|(_, data)| of_data(program, data)));
    all.sort_by(|left, right| (left.span, &left.heading).cmp(&(right.span, &right.heading)));
    if all.is_empty() {
        console::err("nothing is defined yet; `:help prelude` lists the functions that are built in");
    }
    all.iter().try_for_each(|each| print(&each.heading))
}

pub fn doc(repl: &mut Repl, name: &str) -> Result<()> {
    let engine = repl.runner.session.engine();
    let described = find(engine.program(), repl.runner.session.scope(), name)?;
    print(&described.heading)?;
    described.doc.iter().flat_map(|doc| doc.lines()).try_for_each(|line| console::out(format!("  {line}")))
}

pub fn source(repl: &mut Repl, name: &str) -> Result<()> {
    let engine = repl.runner.session.engine();
    let sources = &engine.program().sources;
    let Described { span, doc, .. } = find(engine.program(), repl.runner.session.scope(), name)?;
    let file = sources.file(span.file);
    if file.built_in || !file.name.starts_with('<') {
        print(&format!("-- {}:{}", file.name, sources.locate(span).line))?;
    }
    doc.iter().flat_map(|doc| doc.lines()).try_for_each(|line| print(format!("-- {line}").trim_end()))?;
    print(sources.text(span))
}

fn print(source: &str) -> Result<()> {
    console::out(styling::highlight(source, None))
}

/// A function, a constant, a type, or the type that declares a constructor.
fn find<'a>(program: &'a Program, scope: &Scope, name: &str) -> Result<Described<'a>> {
    let name = if name == "++" { "append" } else { name };
    if let Some(global) = scope.lookup(name) {
        return Ok(of_global(program, name, global));
    }
    let declares =
        |data: DataId| program[data].variants.iter().any(|&(variant, _)| program.ctors[variant].name == name);
    let named = scope.data_types().find(|&(each, _)| each == name).map(|(_, data)| data);
    if let Some(data) = named.or_else(|| scope.data_types().map(|(_, data)| data).filter(|&data| declares(data)).max())
    {
        return Ok(of_data(program, data));
    }
    let names = scope.names().map(|(name, _)| name).chain(scope.data_types().map(|(name, _)| name));
    Err(match tokens(name).as_slice() {
        [(_, TokenKind::Keyword | TokenKind::Operator)] => anyhow!("`{name}` is syntax; see `:help syntax`"),
        _ => undefined(name, names),
    })
}

/// The error for a name that is not among `names`.
pub fn undefined<'a>(name: &str, names: impl Iterator<Item = &'a str>) -> anyhow::Error {
    match closest(name, names) {
        Some(near) => anyhow!("`{name}` is not defined; did you mean `{near}`?"),
        None => anyhow!("`{name}` is not defined; `:defs` lists what is"),
    }
}

fn of_global<'a>(program: &'a Program, name: &str, global: Global) -> Described<'a> {
    let span = program.span_of(global);
    match global {
        Global::Constant(constant) => {
            Described { span, doc: program[constant].doc.as_deref(), heading: name.to_owned() }
        }
        Global::Function(function) => {
            let function = &program[function];
            let parameters = function.params.iter().map(|&local| one_line(program.sources.text(program[local].span)));
            let heading = [name.to_owned()].into_iter().chain(parameters).collect::<Vec<_>>().join(" ");
            Described { span, doc: function.doc.as_deref(), heading }
        }
    }
}

fn of_data(program: &Program, data: DataId) -> Described<'_> {
    let data = &program[data];
    let text = one_line(program.sources.text(data.span));
    let declaration = text.strip_prefix("data ").or(text.strip_prefix("and ")).unwrap_or(&text);
    Described { span: data.span, doc: data.doc.as_deref(), heading: format!("data {declaration}") }
}
