//! Feeds the REPL its lines, from a terminal or a pipe.

mod editor;
mod history;
mod pipe;

use anyhow::Result;
use relish::Source;
use relish::repl::{Completer, Repl, Runner};

pub use self::editor::Editor;
use crate::console;
use crate::terminal::Terminal;

/// Runs `sources`, then reads input until it ends.
pub fn run(runner: Runner, terminal: &Terminal, sources: &[Source<'_>]) -> Result<()> {
    if terminal.editor.is_some() {
        console::err(concat!("relish ", env!("CARGO_PKG_VERSION"), ". Type :help for help, Ctrl-D to leave."));
    }
    let (mut repl, mut pipe) = (Repl::new(runner), pipe::Pipe::default());
    sources.iter().try_for_each(|&source| repl.load(source))?;
    while let Some(prompt) = repl.prompt() {
        console::break_silence();
        let line = match &terminal.editor {
            Some(editor) => editor.borrow_mut().read(prompt, Completer::new(repl.session()))?,
            None => pipe.read()?,
        };
        repl.read(line)?;
    }
    // Freeing a large search would only delay the exit.
    std::mem::forget(repl);
    Ok(())
}
