//! `relish analyze FILE`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, bail};
use clap::ValueHint;
use relish::analysis::flow::{Analysis, Report};
use relish::core::{self, Global, Loaded};
use relish::syntax::{FileId, Sources, closest};
use relish::{Session, Source, Status};

use crate::scripts::refuse;
use crate::{arguments, console};

/// List what each function can return and raise, and warn of what can go wrong
#[derive(clap::Args)]
pub struct Arguments {
    /// The script to analyse; none of it is run
    #[arg(value_hint = ValueHint::FilePath)]
    file: PathBuf,
    /// Analyse only this function; may be repeated
    #[arg(long, value_name = "NAME")]
    only: Vec<String>,
    /// Print one JSON object a line, warnings included
    #[arg(long)]
    json: bool,
    /// Accepted as in the other analysis commands; this one needs a single thread
    #[arg(long, value_name = "N", value_parser = arguments::positive)]
    jobs: Option<u64>,
}

impl Arguments {
    pub fn run(self) -> Result<ExitCode> {
        let mut session = Session::new();
        let mut loaded = match session.load(Source::file(&self.file)) {
            Ok(script) => {
                script.warnings().iter().for_each(console::message);
                script.loaded().clone()
            }
            Err(error) => match self.as_prelude(&session) {
                Some(prelude) => prelude,
                None => return Ok(refuse(&error).into()),
            },
        };
        if !self.only.is_empty() {
            loaded.defined = self.pick(&loaded)?;
            loaded.items.clear();
        }
        let engine = session.engine();
        let program = engine.program();
        let (file, specs) = (Some(loaded.file), loaded.scope.specs());
        let (globals, items) = (&loaded.defined, &loaded.items);
        let report = Analysis { program, file, specs, globals, items }.run();
        if self.json {
            let summaries = report.summaries.iter().map(|summary| summary.to_json(&program.sources));
            let warnings = report.warnings.iter().map(|warning| warning.to_json(&program.sources));
            summaries.chain(warnings).try_for_each(|object| console::out(object.to_string()))?;
        } else {
            print(&report, &program.sources)?;
        }
        let status = if !report.warnings.is_empty() {
            Status::Error
        } else if report.summaries.iter().any(|summary| summary.gave_up) {
            Status::Stopped
        } else {
            Status::Success
        };
        Ok(status.exit_code().into())
    }

    /// The prelude's source names primitives, so it does not load as a script. Its built-in copy serves instead.
    fn as_prelude(&self, session: &Session) -> Option<Loaded> {
        let (file, scope) = (FileId::default(), session.scope().clone());
        let is_prelude =
            core::read_source(&self.file).ok()? == session.engine().program().sources.file(file).text.as_bytes();
        let defined = scope.names().map(|(name, global)| (name.to_owned(), global)).collect();
        is_prelude.then_some(Loaded { file, items: Vec::new(), scope, defined, warnings: Vec::new() })
    }

    fn pick(&self, loaded: &Loaded) -> Result<Vec<(String, Global)>> {
        let mut picked = Vec::new();
        for name in &self.only {
            let names = loaded.defined.iter().map(|(name, _)| name.as_str());
            match (loaded.scope.lookup(name), closest(name, names)) {
                (Some(global), _) if picked.iter().any(|(_, other)| *other == global) => {}
                (Some(global), _) => picked.push((name.clone(), global)),
                (None, Some(near)) => bail!("{} does not define `{name}`; did you mean `{near}`?", self.file.display()),
                (None, None) => bail!("{} does not define `{name}`", self.file.display()),
            }
        }
        Ok(picked)
    }
}

pub fn print(report: &Report, sources: &Sources) -> Result<()> {
    report.summaries.iter().try_for_each(|summary| console::out(summary.to_string()))?;
    for warning in &report.warnings {
        console::err(warning.diagnostic().render(sources, console::ERR.colour));
    }
    Ok(())
}
