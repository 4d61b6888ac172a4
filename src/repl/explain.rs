//! `:trace`, `:tree`, `:step` and `:why`. Each takes a query, or else explains the last one.

use std::path::Path;

use super::commands::NO_QUERY;
use super::{Line, Output, Repl, Result, is_tree_file};
use crate::explain::{self, Question, Stepper, Tree};

const STEP_KEYS: &str = "-- a number takes that way, Enter the next one, b goes back, q leaves";

fn question(Repl { runner, .. }: &mut Repl, source: &str) -> Result<Question> {
    if !source.is_empty() {
        runner.question = Some(runner.session.query(source)?.question(runner.session.settings()));
    }
    let Some(question) = runner.question.clone() else { refuse!("{NO_QUERY}") };
    Ok(question)
}

pub fn trace(repl: &mut Repl, source: &str) -> Result {
    let question = question(repl, source)?;
    repl.show(Output::Text(&explain::trace(&repl.session().engine(), &question, repl.runner.frontend.paint())))
}

pub fn why(repl: &mut Repl, source: &str) -> Result {
    let question = question(repl, source)?;
    let notes = explain::why(&repl.session().engine(), &question);
    notes.into_iter().try_for_each(|note| repl.show(Output::Reason(&repl.session().message(note))))
}

/// Splits off the name of a tree's file, if the argument starts with one.
pub fn file_and_source(argument: &str) -> (Option<&str>, &str) {
    let (first, rest) = argument.split_once(char::is_whitespace).unwrap_or((argument, ""));
    if is_tree_file(Path::new(first)) { (Some(first), rest.trim_start()) } else { (None, argument) }
}

pub fn tree(repl: &mut Repl, argument: &str) -> Result {
    let (name, source) = file_and_source(argument);
    let (question, engine) = (question(repl, source)?, repl.session().engine());
    let Some(name) = name else {
        return repl.show(Output::Text(&Tree::for_screen(&engine, &question).text(repl.runner.frontend.paint())));
    };
    let path = repl.path(name);
    repl.confirm_replacing(&path, name)?;
    repl.runner.write_trees(&path, &[Tree::for_file(&engine, &question)])?;
    repl.show(Output::Log(&format!("wrote {name}")))
}

pub fn step(repl: &mut Repl, source: &str) -> Result {
    let question = question(repl, source)?;
    let stepper = Stepper::new(&repl.session().engine(), &question, repl.runner.frontend.paint());
    repl.show(Output::Text(stepper.view()))?;
    if stepper.has_no_fork() {
        return repl.show(Output::Text("-- there is nothing to choose"));
    }
    repl.stepper = Some(stepper);
    repl.show(Output::Text(STEP_KEYS))
}

impl Repl {
    /// Obeys a key of `:step`, and keeps the stepper unless the key ends it.
    pub(super) fn steer(&mut self, mut stepper: Stepper, line: Line) -> Result {
        let Line::Text(line) = line else { return Ok(()) };
        let complaint = match (line.trim(), line.trim().parse::<usize>()) {
            ("q" | "quit" | ":q" | ":quit", _) => return Ok(()),
            ("", _) => (!stepper.advance()).then(|| "-- that was the last way; b goes back, q leaves".to_owned()),
            ("b" | "back", _) => (!stepper.back()).then(|| "-- this is the start".to_owned()),
            (_, Ok(way @ 1..)) if stepper.choose(way - 1) => None,
            (_, Ok(_)) if stepper.ways() == 0 => Some("-- this path has ended; Enter takes the next".to_owned()),
            (_, Ok(_)) => Some(format!("-- the ways are numbered from 1 to {}", stepper.ways())),
            (_, Err(_)) => Some(STEP_KEYS.to_owned()),
        };
        self.show(Output::Text(complaint.as_deref().unwrap_or(stepper.view())))?;
        self.stepper = Some(stepper);
        Ok(())
    }
}
