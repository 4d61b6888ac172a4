//! Scripts and the prompt, apart from any terminal: lines go in, and [`Output`] comes out.
//!
//! ```
//! use std::{cell::RefCell, rc::Rc};
//! use relish::repl::{Extras, Frontend, Line, Output, Repl, Runner};
//!
//! #[derive(Default)]
//! struct Page(RefCell<Vec<String>>);
//!
//! impl Frontend for Page {
//!     fn show(&self, output: Output<'_>) -> Result<(), relish::Error> {
//!         if let Output::Answers(lines) = output {
//!             self.0.borrow_mut().extend_from_slice(lines);
//!         }
//!         Ok(())
//!     }
//! }
//!
//! let page = Rc::new(Page::default());
//! let mut repl = Repl::new(Runner::new(relish::Session::new(), page.clone(), Extras::default())?);
//! for line in ["grab 1 (exists x.", "  member x [1, 2])", ":more"] {
//!     repl.read(Line::Text(line.to_owned()))?;
//! }
//! assert_eq!(*page.0.borrow(), ["x = 1", "x = 2"]);
//! # Ok::<(), relish::Error>(())
//! ```

/// Returns an [`Error::Misuse`].
macro_rules! refuse {
    ($($text:tt)*) => { return Err(crate::Error::misuse(format!($($text)*))) };
}

mod browse;
mod commands;
mod completion;
mod entry;
mod explain;
mod extension;
mod format;
mod frontend;
mod help;
mod loading;
mod mentions;
mod recall;
mod runner;
mod save;
mod settings;

use std::path::PathBuf;

pub use completion::{Completer, Completion};
pub use entry::Line;
pub use format::{FORMATS, Format};
pub use frontend::{Frontend, Output};
pub use runner::{Extras, PAGE, Runner, is_tree_file};
pub use settings::{INTEGER_MODES, STRATEGIES, parse_count, parse_seconds};

use crate::explain::Stepper;
use crate::{Error, Message, Script, Session, Severity, Source};

type Result<T = (), E = Error> = std::result::Result<T, E>;

/// Reads items and commands, and keeps the definitions.
///
/// Whatever goes wrong with one input is shown, and the prompt comes back with every earlier definition in force. Only
/// [a broken pipe](Error::is_broken_pipe) is returned as an error, since nobody is left to read the answers.
pub struct Repl {
    runner: Runner,
    /// Every source that has run, oldest first.
    log: Vec<loading::Loading>,
    /// What `:reload` loads, whether or not it loaded last time.
    files: Vec<PathBuf>,
    draft: entry::Draft,
    extensible: Option<extension::Extensible>,
    /// While `:step` runs, the lines are its keys.
    stepper: Option<Stepper>,
    has_ended: bool,
}

impl Repl {
    /// From now on, a query with no count [pauses](Frontend::pause).
    pub fn new(mut runner: Runner) -> Self {
        (runner.pauses, runner.offers_why) = (true, true);
        let (log, files, draft) = Default::default();
        Self { runner, log, files, draft, extensible: None, stepper: None, has_ended: false }
    }

    /// What has been defined, and the settings.
    pub fn session(&self) -> &Session {
        &self.runner.session
    }

    /// What to show before the next line. None once the user has left.
    pub fn prompt(&self) -> Option<&'static str> {
        let usual = if self.draft.is_started() { "   ...> " } else { "relish> " };
        (!self.has_ended).then_some(if self.stepper.is_some() { "step> " } else { usual })
    }

    /// Whether it has read a part of an entry, and waits for the rest.
    pub fn is_in_entry(&self) -> bool {
        self.draft.is_started()
    }

    /// Takes a line, and runs the item or the command if that completes one.
    pub fn read(&mut self, line: Line) -> Result<(), Error> {
        if let Some(stepper) = self.stepper.take() {
            return self.attempt(|repl| repl.steer(stepper, line));
        }
        self.gather(line).map_or(Ok(()), |entry| self.attempt(|repl| repl.obey(entry)))
    }

    /// Runs a script and keeps its definitions, as `:load` does.
    pub fn load(&mut self, source: Source<'_>) -> Result<(), Error> {
        self.attempt(|repl| repl.run_source(source))
    }

    /// Like [`load`](Self::load), but leaves out the script's queries and asserts.
    pub fn define(&mut self, source: Source<'_>) -> Result<(), Error> {
        self.attempt(|repl| repl.run_part(source, Script::skip_queries))
    }

    fn attempt(&mut self, work: impl FnOnce(&mut Self) -> Result) -> Result {
        self.runner.take_interrupt();
        let earlier = self.session().scope.clone();
        match work(self) {
            Err(error) if !error.is_broken_pipe() => self.show(Output::Error(&error))?,
            other => other?,
        }
        self.note_stale_uses(&earlier)
    }

    fn show(&self, output: Output<'_>) -> Result {
        self.runner.frontend.show(output)
    }

    fn note(&self, text: &str) -> Result {
        self.show(Output::Message(&Message::placeless(Severity::Note, text, None)))
    }
}
