//! `relish check FILE...`.

use std::collections::HashSet;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::ValueHint;
use relish::editor::Document;
use relish::{Source, Status};

use crate::{console, scripts, terminal, world};

/// Print the errors and warnings of scripts, and run nothing
#[derive(clap::Args)]
pub struct Arguments {
    /// The scripts, each checked by itself; `-` is standard input
    #[arg(required = true, value_name = "FILE", value_hint = ValueHint::FilePath)]
    files: Vec<PathBuf>,
}

impl Arguments {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let piped = scripts::piped_input(&self.files)?;
        // Several files may import the one that is at fault.
        let (mut status, mut told) = (0, HashSet::new());
        for path in &self.files {
            let source = if scripts::is_stdin(path) { Source::bytes("<stdin>", &piped) } else { Source::file(path) };
            match Document::new(world(), source) {
                Ok(document) => {
                    for message in document.messages().iter().filter(|message| told.insert(message.to_string())) {
                        console::message(message);
                        status = status.max(Status::Error.exit_code());
                    }
                }
                Err(error) => {
                    terminal::complain(&error);
                    status = status.max(error.exit_code());
                }
            }
        }
        Ok(status.into())
    }
}
