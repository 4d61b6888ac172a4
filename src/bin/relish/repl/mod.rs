//! The REPL: reads items and commands, and keeps the definitions.
//!
//! Invariant: whatever goes wrong with one input, the prompt comes back with every earlier definition in force.

mod analyze;
mod browse;
mod commands;
mod completion;
mod definitions;
mod editor;
mod entry;
mod explain;
mod extension;
mod help;
mod history;
mod loading;
mod outline;
mod pipe;
mod save;
mod settings;

use anyhow::Result;

use crate::console;
use crate::runner::Runner;
use crate::scripts::Origin;
use editor::Editor;
use extension::Extensible;
use loading::Loading;

pub struct Repl {
    /// The session, with its engine and scope, and the last query.
    runner: Runner,
    editor: Editor,
    /// Every source that has run, oldest first.
    log: Vec<Loading>,
    /// What `:reload` loads, whether or not it loaded last time.
    files: Vec<std::path::PathBuf>,
    extensible: Option<Extensible>,
    leaving: bool,
}

/// Runs `origins`, then reads input until it ends.
pub fn run(runner: Runner, origins: Vec<Origin>) -> Result<()> {
    let editor = Editor::new()?;
    if editor.is_terminal() {
        console::err(concat!("relish ", env!("CARGO_PKG_VERSION"), ". Type :help for help, Ctrl-D to leave."));
    }
    let mut repl = Repl { runner, editor, log: Vec::new(), files: Vec::new(), extensible: None, leaving: false };
    for origin in origins {
        repl.attempt(|repl| repl.load(origin))?;
    }
    while !repl.leaving {
        repl.editor.set_words(completion::Words::of(&repl.runner.session));
        let Some(entry) = repl.read_entry()? else { break };
        repl.attempt(|repl| repl.obey(entry))?;
    }
    // Freeing a large search would only delay the exit.
    std::mem::forget(repl.runner);
    Ok(())
}

impl Repl {
    /// Does `work` and shows its error. Only a closed pipe is passed on, since nobody is left to read the answers.
    fn attempt(&mut self, work: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        self.runner.take_interrupt();
        let earlier = self.runner.session.scope().clone();
        match work(self) {
            Err(error) if !console::is_closed_pipe(&error) => console::error(format!("{error:#}")),
            other => other?,
        }
        self.note_stale_uses(&earlier);
        console::break_silence();
        Ok(())
    }
}
