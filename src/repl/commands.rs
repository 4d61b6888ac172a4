//! The table of the REPL's commands. `:help`, Tab and the suggestion for a mistyped command all read it, so a new
//! command is one row and one function.

use std::iter;
use std::path::{Path, PathBuf};

use super::{Output, PAGE, Repl, Result, browse, explain, help, loading, parse_count, save, settings};
use crate::syntax::closest;

pub struct Command {
    pub name: &'static str,
    /// How help shows the argument. One that is not in brackets is required.
    pub usage: &'static str,
    pub argument: Argument,
    pub summary: &'static str,
    /// Is given the rest of the line. An `Err` is shown, and the prompt comes back.
    run: fn(&mut Repl, &str) -> Result,
}

/// What Tab offers after the command.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Argument {
    None,
    Path,
    Name,
    /// Source, which may go on over several lines.
    Source,
    Topic,
    Setting,
    Other,
}

const fn command(
    name: &'static str,
    usage: &'static str,
    argument: Argument,
    summary: &'static str,
    run: fn(&mut Repl, &str) -> Result,
) -> Command {
    Command { name, usage, argument, summary, run }
}

#[rustfmt::skip]
pub const ALL: &[Command] = &[
    command("help", "[TOPIC]", Argument::Topic, "this page, or one on a topic", help::show),
    command("more", "[N|all]", Argument::Other, "go on with the last search, for ten more answers or N", more),
    command("why", "[QUERY]", Argument::Source, "say why the last query, or this one, fails or does not end", explain::why),
    command("trace", "[QUERY]", Argument::Source, "list its calls, choices and failures", explain::trace),
    command("tree", "[FILE] [QUERY]", Argument::Source, "draw its search tree, or write it as .html, .dot or .txt", explain::tree),
    command("step", "[QUERY]", Argument::Source, "walk its search tree, one fork at a time", explain::step),
    command("load", "FILE", Argument::Path, "run a script and keep its definitions", loading::load),
    command("reload", "", Argument::None, "load every loaded file again", loading::reload),
    command("save", "FILE", Argument::Path, "write the definitions as a script", save::save),
    command("defs", "", Argument::None, "list the definitions", browse::defs),
    command("doc", "NAME", Argument::Name, "show how a name is called, and its comment", browse::doc),
    command("source", "NAME", Argument::Name, "show a definition", browse::source),
    command("analyze", "NAME", Argument::Name, "list what a function can return and raise", browse::analyze),
    command("set", "[NAME VALUE]", Argument::Setting, "show or change search, integers, timeout, steps, memory", settings::set),
    command("stats", "", Argument::None, "the time, steps and memory of the last query", stats),
    command("quit", "", Argument::None, "leave, as Ctrl-D does", quit),
];

/// The command with this name, or the only one that starts so.
pub fn find(name: &str) -> Result<&'static Command> {
    let name = match name {
        "" | "?" => "help",
        "exit" => "quit",
        name => name,
    };
    let started: Vec<&Command> = ALL.iter().filter(|command| command.name.starts_with(name)).collect();
    match (started.iter().find(|command| command.name == name), started.as_slice()) {
        (Some(command), _) | (None, [command]) => Ok(command),
        (None, []) => match closest(name, ALL.iter().map(|command| command.name)) {
            Some(near) => refuse!("there is no command `:{name}`; did you mean `:{near}`?"),
            None => refuse!("there is no command `:{name}`; `:help` lists them"),
        },
        (None, several) => {
            let names: Vec<String> = several.iter().map(|command| format!("`:{}`", command.name)).collect();
            refuse!("`:{name}` could be {}", names.join(" or "))
        }
    }
}

fn split(line: &str) -> (&str, &str) {
    line.split_once(char::is_whitespace).map_or((line, ""), |(name, argument)| (name, argument.trim()))
}

/// `line` is a command without its colon.
pub fn obey(repl: &mut Repl, line: &str) -> Result {
    let (name, argument) = split(line);
    let command @ Command { name, usage, .. } = find(name)?;
    if argument.is_empty() && usage.starts_with(char::is_uppercase) {
        refuse!("`:{name}` needs an argument: `:{name} {usage}`");
    }
    if !argument.is_empty() && command.argument == Argument::None {
        refuse!("`:{name}` takes no argument");
    }
    (command.run)(repl, argument)
}

/// The argument of a command that takes source.
pub fn source_argument(line: &str) -> Option<&str> {
    let (name, argument) = split(line);
    let (_, argument) = explain::file_and_source(argument);
    (find(name).ok()?.argument == Argument::Source && !argument.is_empty()).then_some(argument)
}

impl Repl {
    /// A path as typed, quoted, or completed by Tab.
    pub(super) fn path(&self, argument: &str) -> PathBuf {
        let quoted = |quote| argument.strip_prefix(quote).map(|rest: &str| rest.strip_suffix(quote).unwrap_or(rest));
        let mut chars = argument.chars();
        let unescaped = iter::from_fn(|| match chars.next()? {
            '\\' if cfg!(unix) => chars.next(),
            other => Some(other),
        });
        let text = quoted('"').or_else(|| quoted('\'')).map_or_else(|| unescaped.collect(), str::to_owned);
        let in_home = text.strip_prefix("~/").and_then(|rest| Some(self.session().world.home()?.join(rest)));
        in_home.unwrap_or_else(|| text.into())
    }

    /// Fails if the file at `path`, which the user calls `name`, exists, unless a person agrees to replace it.
    pub(super) fn confirm_replacing(&self, path: &Path, name: &str) -> Result {
        if self.session().world.is_file(path) && !self.runner.frontend.confirm(&format!("{name} exists. Replace it?")) {
            refuse!("{name} exists, and was left as it is");
        }
        Ok(())
    }
}

fn more(Repl { runner, .. }: &mut Repl, argument: &str) -> Result {
    let count = match (argument, parse_count(argument)) {
        ("", _) => Some(PAGE),
        ("all", _) => None,
        (_, Ok(count)) => Some(count),
        (_, Err(why)) => refuse!("{why}, or `all`"),
    };
    let Some(last) = &mut runner.last else { refuse!("{NO_QUERY}") };
    let (Some(mut answers), time, number) = (last.answers.take(), last.time, last.number) else {
        refuse!("the last search is gone, so that its memory is free; run the query again")
    };
    answers.resume(count, &runner.session.settings().limits);
    runner.show_answers(answers, time, number).map(drop)
}

pub const NO_QUERY: &str = "no query has run yet; try `exists x y. x ++ y == [1, 2]`";

fn stats(repl: &mut Repl, _: &str) -> Result {
    let Some(last) = &repl.runner.last else { refuse!("{NO_QUERY}") };
    repl.show(Output::Text(&repl.runner.cost(last)))
}

fn quit(repl: &mut Repl, _: &str) -> Result {
    repl.has_ended = true;
    Ok(())
}
