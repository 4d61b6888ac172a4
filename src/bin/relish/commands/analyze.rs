//! `relish analyze FILE`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::ValueHint;
use relish::Source;
use relish::tools::Analysis;

use super::flags::Common;
use crate::{console, world};

/// List what each function can return and raise, and warn of what can go wrong
#[derive(clap::Args)]
pub struct Arguments {
    /// The script to analyse; none of it is run
    #[arg(value_hint = ValueHint::FilePath)]
    file: PathBuf,
    #[command(flatten)]
    common: Common,
}

impl Arguments {
    pub fn run(self) -> Result<ExitCode> {
        let analysis = Analysis::new(world(), Source::file(&self.file), &self.common.only, &console::message)?;
        if self.common.json {
            analysis.to_json().try_for_each(|object| console::out(object.to_string()))?;
        } else {
            analysis.summaries().iter().try_for_each(|summary| console::out(summary.to_string()))?;
            analysis.warnings().for_each(|(_, warning)| console::message(&warning));
        }
        Ok(analysis.status().exit_code().into())
    }
}
