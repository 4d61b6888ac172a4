//! `relish FILE... -e TEXT`: gathers the scripts that the command line names, and runs them or starts the REPL.

use std::io::{self, IsTerminal, Read};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::rc::Rc;

use anyhow::{Context, Result};
use relish::repl::Runner;
use relish::text::MOST_FILE_BYTES;
use relish::{Error, Session, Source};

use crate::arguments::RunArguments;
use crate::terminal::Terminal;
use crate::{console, interrupt, repl};

const STDIN: &str = "-";

pub fn run(mut arguments: RunArguments) -> Result<ExitCode> {
    let is_bare = arguments.files.is_empty() && arguments.eval.is_empty();
    let in_repl = arguments.interactive || (is_bare && io::stdin().is_terminal());
    arguments.files.extend((is_bare && !in_repl).then(|| PathBuf::from(STDIN)));
    // A mistyped name is found now, not after the files before it have run.
    for path in arguments.files.iter().filter(|path| !is_stdin(path)) {
        path.metadata().map_err(|error| Error::Unreadable { path: path.clone(), error })?;
    }
    let piped = piped_input(&arguments.files)?;
    let mut unread = &piped[..];
    let files = (arguments.files.iter()).map(|path| {
        if is_stdin(path) { Source::bytes("<stdin>", std::mem::take(&mut unread)) } else { Source::file(path) }
    });
    let sources: Vec<_> = files.chain(arguments.eval.iter().map(|text| Source::text("<command line>", text))).collect();

    let mut session = Session::new();
    *session.settings_mut() = arguments.settings();
    session.settings_mut().limits.interrupt = Some(interrupt::watch(in_repl));
    session.on_debug(|text| console::err(text));
    if console::ERR.moves_cursor {
        session.on_progress(console::progress);
        session.on_best(console::best);
    }
    let terminal = Rc::new(Terminal::new(in_repl)?);
    let mut runner = Runner::new(session, terminal.clone(), arguments.extras())?;
    if in_repl {
        return repl::run(runner, &terminal, &sources).map(|()| ExitCode::SUCCESS);
    }
    let status = runner.run(&sources);
    console::break_silence();
    // Freeing a large search would only delay the exit.
    std::mem::forget(runner);
    Ok(status?.exit_code().into())
}

pub fn is_stdin(path: &Path) -> bool {
    path.as_os_str() == STDIN
}

/// Standard input, if it is among the files.
pub fn piped_input(files: &[PathBuf]) -> Result<Vec<u8>> {
    let mut piped = Vec::new();
    if files.iter().any(|path| is_stdin(path)) {
        // Just past the limit, so that even endless input is refused.
        io::stdin().take(MOST_FILE_BYTES as u64 + 1).read_to_end(&mut piped).context("cannot read standard input")?;
    }
    Ok(piped)
}
