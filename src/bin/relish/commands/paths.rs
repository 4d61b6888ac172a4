//! `relish paths FILE`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::ValueHint;
use relish::tools::Paths;

use super::grading::Flags;
use super::parallel::in_order;
use crate::console;

/// List what each function can do, and on which inputs
#[derive(clap::Args)]
pub struct Arguments {
    /// The script, with a `spec` for each function to explore; none of its queries are run
    #[arg(value_hint = ValueHint::FilePath)]
    file: PathBuf,
    #[command(flatten)]
    flags: Flags,
}

impl Arguments {
    pub fn run(self) -> Result<ExitCode> {
        self.flags.with_reference(&self.file, |reference| {
            let functions: Vec<usize> = (0..reference.functions().len()).collect();
            let report = |&function: &usize, paths: Paths| match self.flags.common.json {
                true => paths.to_json().try_for_each(|object| console::out(object.to_string())),
                false => console::out(format!("{}{paths}", if function == 0 { "" } else { "\n" })),
            };
            in_order("functions", &functions, |&function| reference.paths(function), report)?;
            Ok(ExitCode::SUCCESS)
        })
    }
}
