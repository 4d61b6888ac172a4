//! `:trace`, `:tree`, `:step` and `:why`. Each takes a query, or else explains the last one.

use std::path::Path;

use anyhow::{Context, Result};
use colored::Colorize;
use relish::explain::{self, Format, Kind, Question, Stepper, Tree};

use super::Repl;
use super::commands::{self, NO_QUERY};
use super::editor::Line;
use crate::explaining::write_trees;
use crate::{console, scripts};

const STEP_PROMPT: &str = "step> ";
const STEP_KEYS: &str = "-- a number takes that way, Enter the next one, b goes back, q leaves";

impl Repl {
    /// None if `source` is not a query, which has then been reported.
    fn question(&mut self, source: &str) -> Result<Option<Question>> {
        let runner = &mut self.runner;
        if !source.is_empty() {
            match runner.session.query(source) {
                Ok(answers) => runner.explainer.last = Some(answers.question(runner.session.settings())),
                Err(error) => {
                    scripts::print_error(&error);
                    return Ok(None);
                }
            }
        }
        runner.explainer.last.clone().context(NO_QUERY).map(Some)
    }
}

pub fn trace(repl: &mut Repl, source: &str) -> Result<()> {
    let Some(question) = repl.question(source)? else { return Ok(()) };
    console::out(explain::trace(&repl.runner.session.engine(), &question, paint))
}

pub fn why(repl: &mut Repl, source: &str) -> Result<()> {
    let Some(question) = repl.question(source)? else { return Ok(()) };
    let session = &repl.runner.session;
    let notes = explain::why(&session.engine(), &question);
    notes.into_iter().try_for_each(|note| console::out(session.message(note).render(console::OUT.colour)))
}

/// Splits off the name of a tree's file, if the argument starts with one.
pub fn file_and_source(argument: &str) -> (Option<&str>, &str) {
    let (first, rest) = argument.split_once(char::is_whitespace).unwrap_or((argument, ""));
    if Format::of(Path::new(first)).is_some() { (Some(first), rest.trim_start()) } else { (None, argument) }
}

pub fn tree(repl: &mut Repl, argument: &str) -> Result<()> {
    let (name, source) = file_and_source(argument);
    let Some(question) = repl.question(source)? else { return Ok(()) };
    let Some(name) = name else {
        return console::out(Tree::for_screen(&repl.runner.session.engine(), &question).text(paint));
    };
    let path = commands::path(name);
    repl.editor.confirm_replacing(&path, name)?;
    write_trees(&path, &[Tree::for_file(&repl.runner.session.engine(), &question)])?;
    console::err(format!("wrote {name}"));
    Ok(())
}

pub fn step(repl: &mut Repl, source: &str) -> Result<()> {
    let Some(question) = repl.question(source)? else { return Ok(()) };
    let mut stepper = Stepper::new(&repl.runner.session.engine(), &question, paint);
    console::out(stepper.view())?;
    if stepper.has_no_fork() {
        return console::out("-- there is nothing to choose");
    }
    console::out(STEP_KEYS)?;
    while let Line::Text(line) = repl.editor.read(STEP_PROMPT)? {
        // A Ctrl-C that stopped one long step must not stop the next.
        repl.runner.take_interrupt();
        let complaint = match (line.trim(), line.trim().parse::<usize>()) {
            ("q" | "quit" | ":q" | ":quit", _) => break,
            ("", _) => (!stepper.advance()).then(|| "-- that was the last way; b goes back, q leaves".to_owned()),
            ("b" | "back", _) => (!stepper.back()).then(|| "-- this is the start".to_owned()),
            (_, Ok(way @ 1..)) if stepper.choose(way - 1) => None,
            (_, Ok(_)) if stepper.ways() == 0 => Some("-- this path has ended; Enter takes the next".to_owned()),
            (_, Ok(_)) => Some(format!("-- the ways are numbered from 1 to {}", stepper.ways())),
            (_, Err(_)) => Some(STEP_KEYS.to_owned()),
        };
        console::out(complaint.as_deref().unwrap_or(stepper.view()))?;
    }
    Ok(())
}

fn paint(kind: Kind, word: &str) -> String {
    match kind {
        Kind::Answer => word.green().to_string(),
        Kind::Failure => word.red().to_string(),
        Kind::Undecided => word.yellow().to_string(),
        Kind::Fork(_) | Kind::Halted => word.to_owned(),
    }
}
