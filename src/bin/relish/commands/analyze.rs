//! `relish analyze FILE`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::ValueHint;
use relish::analysis::flow::{Analysis, Report};
use relish::analysis::specs;
use relish::core::{Global, Loaded, Program};
use relish::syntax::{FileId, Sources, decode};
use relish::{Session, Source, Status};

use super::flags::Common;
use crate::console;
use crate::scripts::refuse;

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
        if !self.common.only.is_empty() {
            loaded.defined = self.pick(session.engine().program(), &loaded)?;
            loaded.items.clear();
        }
        let engine = session.engine();
        let program = engine.program();
        let (file, specs) = (Some(loaded.file), loaded.scope.specs());
        let (globals, items) = (&loaded.defined, &loaded.items);
        let report = Analysis { program, file, specs, globals, items }.run();
        if self.common.json {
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
        let text = decode(&relish::World::read(&relish::System, &self.file).ok()?).ok()?;
        let is_prelude = text == *session.engine().program().sources.file(file).text;
        let defined = scope.names().map(|(name, global)| (name.to_owned(), global)).collect();
        is_prelude.then_some(Loaded {
            file,
            items: Vec::new(),
            scope,
            defined,
            imports: Vec::new(),
            warnings: Vec::new(),
        })
    }

    fn pick(&self, program: &Program, loaded: &Loaded) -> Result<Vec<(String, Global)>> {
        let mut picked = Vec::new();
        for name in &self.common.only {
            let global = specs::lookup(program, loaded, name).map_err(anyhow::Error::msg)?;
            if picked.iter().all(|(_, other)| *other != global) {
                picked.push((name.clone(), global));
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
