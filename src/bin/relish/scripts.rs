//! `relish FILE... -e TEXT`: gathers the scripts that the command line names, and runs them or starts the REPL.

use std::io::{self, IsTerminal, Read};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::CommandFactory;
use relish::syntax::limits::MOST_FILE_BYTES;
use relish::syntax::{Diagnostic, closest};
use relish::{Error, Severity, Source, Status};

use crate::arguments::{Arguments, RunArguments};
use crate::explaining::Explainer;
use crate::runner::Runner;
use crate::{UNUSABLE, console, interrupt, repl};

#[derive(Clone, PartialEq, Eq)]
pub enum Origin {
    File(PathBuf),
    Piped(Vec<u8>),
    Eval(String),
    Prompt(String),
}

impl Origin {
    pub fn source(&self) -> Source<'_> {
        match self {
            Self::File(path) => Source::file(path),
            Self::Piped(bytes) => Source::bytes("<stdin>", bytes),
            Self::Eval(text) => Source::text("<command line>", text),
            Self::Prompt(text) => Source::text("<prompt>", text),
        }
    }
}

pub fn run(arguments: RunArguments) -> Result<ExitCode> {
    // A mistyped name is found now, not after the files before it have run.
    for path in arguments.files.iter().filter(|path| path.as_os_str() != "-") {
        if let Err(error) = path.metadata() {
            console::placeless(&unreadable(path, &error));
            return Ok(ExitCode::from(UNUSABLE));
        }
    }
    let origins = origins(&arguments)?;
    let in_repl = arguments.interactive || origins.is_empty();
    let mut settings = arguments.settings();
    settings.limits.interrupt = Some(interrupt::watch(in_repl));
    let mut runner = Runner::new(settings, arguments.stats, Explainer::new(arguments.explain)?);
    if in_repl {
        repl::run(runner, origins)?;
        return Ok(ExitCode::SUCCESS);
    }
    let code = run_all(&mut runner, &origins);
    // Freeing a large search would only delay the exit.
    std::mem::forget(runner);
    code.map(ExitCode::from)
}

fn origins(arguments: &RunArguments) -> Result<Vec<Origin>> {
    let mut origins = Vec::new();
    for path in &arguments.files {
        origins.push(if path.as_os_str() == "-" { piped()? } else { Origin::File(path.clone()) });
    }
    origins.extend(arguments.eval.iter().cloned().map(Origin::Eval));
    if origins.is_empty() && !arguments.interactive && !io::stdin().is_terminal() {
        origins.push(piped()?);
    }
    Ok(origins)
}

fn piped() -> Result<Origin> {
    // Just past the limit, so that even endless input is refused.
    let mut bytes = Vec::new();
    io::stdin().take(MOST_FILE_BYTES as u64 + 1).read_to_end(&mut bytes).context("cannot read standard input")?;
    Ok(Origin::Piped(bytes))
}

fn run_all(runner: &mut Runner, origins: &[Origin]) -> Result<u8> {
    for origin in origins {
        runner.last = None;
        runner.session.free_unused(Vec::new(), None);
        let mut script = match runner.session.load(origin.source()) {
            Ok(script) => script,
            Err(error) => return Ok(refuse(&error)),
        };
        script.warnings().iter().for_each(console::message);
        let goes_on = match runner.run(&mut script, &mut || u64::MAX) {
            // This is no failure, but it must not hide one that came before it.
            Err(error) if console::is_closed_pipe(&error) => false,
            status => !status?.ends_script() && !script.is_cut_short(),
        };
        if !goes_on {
            break;
        }
    }
    Ok(runner.worst.exit_code())
}

/// Says why a file did not load, and gives the exit status for it.
pub fn refuse(error: &Error) -> u8 {
    print_error(error);
    match error {
        Error::Unreadable { .. } => UNUSABLE,
        Error::Failed(report) => report.status.exit_code(),
        _ => Status::Error.exit_code(),
    }
}

pub fn print_error(error: &Error) {
    match error {
        Error::Unreadable { path, error } => console::placeless(&unreadable(path, error)),
        Error::Invalid(messages) => messages.iter().for_each(console::message),
        other => console::err(other.to_string()),
    }
}

fn unreadable(path: &Path, error: &io::Error) -> Diagnostic {
    let diagnostic = Diagnostic::new(Severity::Error, format!("cannot read {}: {error}", path.display()));
    let (with_extension, name) = (path.with_extension("rel"), path.to_string_lossy());
    let command = Arguments::command();
    if with_extension != path && with_extension.is_file() {
        diagnostic.note(format!("did you mean {}?", with_extension.display()))
    } else if let Some(near) = closest(&name, command.get_subcommands().map(clap::Command::get_name)) {
        diagnostic.note(format!("did you mean the command `relish {near}`? It comes before any flag"))
    } else if name.contains("==") || name.starts_with("grab ") {
        diagnostic.note("to run a query, put `-e` before it")
    } else {
        diagnostic
    }
}
