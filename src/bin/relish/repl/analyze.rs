//! `:analyze NAME`: what `relish analyze` says of one function.

use anyhow::{Result, ensure};
use relish::analysis::flow::Analysis;

use super::Repl;
use super::browse::undefined;
use crate::commands::analyze::print;

pub fn show(repl: &mut Repl, name: &str) -> Result<()> {
    let session = &repl.runner.session;
    let (engine, scope) = (session.engine(), session.scope());
    let global = scope.lookup(name).ok_or_else(|| undefined(name, scope.names().map(|(name, _)| name)))?;
    let (program, globals) = (engine.program(), &[(name.to_owned(), global)]);
    let report = Analysis { program, file: None, specs: scope.specs(), globals, items: &[] }.run();
    ensure!(!report.summaries.is_empty(), "`{name}` is not a function; enter `{name}` to see its value");
    print(&report, &program.sources)
}
