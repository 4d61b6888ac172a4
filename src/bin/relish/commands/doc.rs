//! `relish doc [FILE]`.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::ValueHint;

use crate::console;

/// Print a file's definitions with their comments, as Markdown
#[derive(clap::Args)]
pub struct Arguments {
    /// A script, `prelude`, or a library such as `std/list` [default: the prelude and every library]
    #[arg(value_hint = ValueHint::FilePath)]
    file: Option<PathBuf>,
}

impl Arguments {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        console::out(relish::tools::document(&relish::System, self.file.as_deref())?)?;
        Ok(ExitCode::SUCCESS)
    }
}
