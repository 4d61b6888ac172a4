//! `:defs`, `:doc`, `:source` and `:analyze`.

use super::{Output, Repl, Result};
use crate::Definition;
use crate::tools::Analysis;

pub fn defs(repl: &mut Repl, _: &str) -> Result {
    let all = repl.session().definitions();
    if all.is_empty() {
        repl.show(Output::Log("nothing is defined yet; `:help prelude` lists the functions that are built in"))?;
    }
    all.iter().try_for_each(|each| repl.show(Output::Source(&each.heading)))
}

pub fn doc(repl: &mut Repl, name: &str) -> Result {
    let Definition { heading, comment, .. } = repl.session().definition(name)?;
    repl.show(Output::Source(&heading))?;
    comment.unwrap_or_default().lines().try_for_each(|line| repl.show(Output::Text(&format!("  {line}"))))
}

pub fn source(repl: &mut Repl, name: &str) -> Result {
    let Definition { comment, source, place, .. } = repl.session().definition(name)?;
    // Such a name as `<prompt>` leads the reader nowhere.
    let place = (!place.file.starts_with('<')).then(|| format!("{}:{}", place.file, place.line));
    for line in place.as_deref().into_iter().chain(comment.unwrap_or_default().lines()) {
        repl.show(Output::Source(format!("-- {line}").trim_end()))?;
    }
    repl.show(Output::Source(&source))
}

pub fn analyze(repl: &mut Repl, name: &str) -> Result {
    let analysis = Analysis::of_name(repl.session(), name)?;
    let Some(summary) = analysis.summaries().first() else {
        refuse!("`{name}` is not a function; enter `{name}` to see its value")
    };
    repl.show(Output::Text(&summary.to_string()))?;
    analysis.warnings().try_for_each(|(_, warning)| repl.show(Output::Message(&warning)))
}
