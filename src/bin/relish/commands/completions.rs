//! `relish completions SHELL`.

use std::process::ExitCode;

use clap::CommandFactory;
use clap_complete::Shell;

use crate::console;

/// Print the script that gives a shell Tab completion for relish
#[derive(clap::Args)]
pub struct Arguments {
    /// The shell to write the script for
    shell: Shell,
}

impl Arguments {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        // `generate` panics if it cannot write, so it is given a buffer.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut crate::arguments::Arguments::command(), "relish", &mut script);
        console::out(String::from_utf8_lossy(&script).trim_end())?;
        Ok(ExitCode::SUCCESS)
    }
}
