//! The terminal as a front end: results go to standard output, and all else to standard error.

use std::cell::RefCell;
use std::io::{self, IsTerminal};
use std::path::Path;
use std::time::Duration;

use clap::CommandFactory;
use relish::repl::{Frontend, Output};
use relish::text::{Paint, closest};
use relish::{Error, Message, Severity, Status};

use crate::arguments::Arguments;
use crate::repl::Editor;
use crate::{console, memory, styling};

pub struct Terminal {
    /// None for a script or piped input, which has no prompts, pauses or history.
    pub editor: Option<RefCell<Editor>>,
}

impl Terminal {
    pub fn new(in_repl: bool) -> anyhow::Result<Self> {
        Ok(Self { editor: (in_repl && io::stdin().is_terminal()).then(Editor::new).transpose()?.map(RefCell::new) })
    }
}

impl Frontend for Terminal {
    fn show(&self, output: Output<'_>) -> Result<(), Error> {
        match output {
            Output::Answers(lines) => console::write_out(&styling::answers(lines))?,
            Output::Source(source) => console::out(styling::highlight(source, None))?,
            Output::Text(text) => console::out(text)?,
            Output::List(names) => console::out(styling::wrap(&format!("  {names}"), console::width().unwrap_or(80)))?,
            Output::Reason(message) => console::out(message.render(console::OUT.colour))?,
            Output::Report(report) => {
                if report.status == Status::Interrupted {
                    console::wipe_line();
                }
                report.closing_line.iter().try_for_each(|line| self.show(Output::Source(line)))?;
                report.messages.iter().for_each(console::message);
            }
            Output::Message(message) => console::message(message),
            Output::Error(error) => complain(error),
            Output::Log(text) => console::err(text),
        }
        Ok(())
    }

    fn paint(&self) -> Paint {
        styling::paint
    }

    fn pause(&self) -> u64 {
        self.editor.as_ref().filter(|_| console::OUT.is_terminal).map_or(u64::MAX, |editor| editor.borrow_mut().pause())
    }

    fn confirm(&self, question: &str) -> bool {
        self.editor.as_ref().is_some_and(|editor| editor.borrow_mut().confirm(question))
    }

    fn remember(&self, entry: &str) {
        self.editor.iter().for_each(|editor| editor.borrow_mut().remember(entry));
    }

    fn cpu_time(&self) -> Option<Duration> {
        Some(cpu_time::ProcessTime::try_now().ok()?.as_duration())
    }

    fn peak_memory(&self) -> Option<f64> {
        memory::peak_mib()
    }
}

pub fn complain(error: &Error) {
    match error {
        Error::Unreadable { path, .. } => {
            console::message(&Message::placeless(Severity::Error, error.to_string(), advice(path).as_deref()));
        }
        Error::Invalid(messages) => messages.iter().for_each(console::message),
        Error::Failed(_) => console::err(error.to_string()),
        Error::Misuse(message) => console::message(message),
        other => console::error(other.to_string()),
    }
}

/// What may have been meant by a file that cannot be read.
fn advice(path: &Path) -> Option<String> {
    let (with_extension, name, command) = (path.with_extension("rel"), path.to_string_lossy(), Arguments::command());
    if with_extension != path && with_extension.is_file() {
        Some(format!("did you mean {}?", with_extension.display()))
    } else if let Some(near) = closest(&name, command.get_subcommands().map(clap::Command::get_name)) {
        Some(format!("did you mean the command `relish {near}`? It comes before any flag"))
    } else {
        (name.contains("==") || name.starts_with("grab ")).then(|| "to run a query, put `-e` before it".to_owned())
    }
}
