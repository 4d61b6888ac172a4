//! `relish reach FILE:LINE`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, bail};
use relish::analysis::costs::{self, Costs};
use relish::analysis::reach::{Doubt, Ending, Options, Reach};
use relish::analysis::specs::{self, NoSpec};
use relish::core::Program;
use relish::{Error, Limits, Script, Session, Source, Status};
use serde_json::json;

use super::flags::{Common, Weights};
use super::progress::with_bar;
use crate::scripts::refuse;
use crate::{UNUSABLE, arguments, console, memory};

/// A top-level `let` runs only once, so it may take this many steps even if a replay may not.
const DEFINITION_STEPS: u64 = 100_000_000;

/// Find a call that gets to a line, or prove that none does
#[derive(clap::Args)]
pub struct Arguments {
    /// The target: the first expression that starts on that line
    #[arg(value_name = "FILE:LINE", value_parser = place)]
    place: (PathBuf, usize),
    /// How many calls to find
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = arguments::positive)]
    count: u64,
    #[command(flatten)]
    common: Common,
    /// How deep to follow recursion
    #[arg(long, value_name = "N", default_value_t = 100_000, value_parser = arguments::positive)]
    budget: u64,
    #[command(flatten)]
    weights: Weights,
    /// Stop after this many million units of work for each call
    #[arg(long, value_name = "N", default_value_t = 50, value_parser = arguments::positive)]
    effort: u64,
    /// Stop the replay of a call after this many calls and forks
    #[arg(long, value_name = "N", default_value_t = 100_000, value_parser = arguments::positive)]
    max_steps: u64,
}

fn place(text: &str) -> Result<(PathBuf, usize), String> {
    let parts = text.rsplit_once(':').and_then(|(file, line)| Some((file.into(), line.parse().ok()?)));
    parts
        .filter(|&(_, line)| line > 0)
        .ok_or_else(|| "expected a file and a line number, such as lists.rel:12".to_owned())
}

fn limits(steps: u64) -> Limits {
    let mut limits = memory::limits(memory::DEFAULT_MIB);
    limits.max_steps = Some(steps);
    limits
}

impl Arguments {
    pub fn run(self) -> Result<ExitCode> {
        let mut session = Session::new();
        session.settings_mut().limits = limits(self.max_steps.max(DEFINITION_STEPS));
        match define(&mut session, &self.place.0) {
            Ok(script) => self.search(&session, &script).map(ExitCode::from),
            Err(error) => Ok(refuse(&error).into()),
        }
    }

    fn options(&self, program: &Program) -> Result<Options> {
        costs::check(program, &self.weights.cost).map_err(anyhow::Error::msg)?;
        Ok(Options {
            count: self.count,
            budget: self.budget.try_into().unwrap_or(u32::MAX),
            costs: Costs::of(program, &self.weights.cost),
            effort: self.effort.saturating_mul(1_000_000),
            replay: limits(self.max_steps),
        })
    }

    /// Prints what is found, and gives the exit status.
    fn search(&self, session: &Session, script: &Script) -> Result<u8> {
        let engine = session.engine();
        let refuse = |diagnostic, status| {
            console::message(&session.message(diagnostic));
            Ok(status)
        };
        let mut reach = match Reach::new(&engine, script.loaded(), self.place.1) {
            Ok(reach) => reach,
            Err(diagnostic) => return refuse(*diagnostic, UNUSABLE),
        };
        if reach.specs.is_empty() {
            return refuse(reach.missing_spec(), Status::Error.exit_code());
        }
        reach.specs = match specs::pick(engine.program(), script.loaded(), &self.common.only) {
            Ok(specs) => specs,
            Err(NoSpec::Undefined(message)) => bail!(message),
            Err(NoSpec::Unwritten(error)) => return refuse(*error, Status::Error.exit_code()),
        };
        let options = self.options(engine.program())?;
        let (file, line) = (self.place.0.display().to_string(), self.place.1);
        let print = |object: serde_json::Value, text: String| {
            console::out(if self.common.json { object.to_string() } else { text })
        };
        let (mut found, mut written) = (0, Ok(()));
        let ending = with_bar(self.count, "calls", |bar| {
            reach.run(&options, &mut |spec, call| {
                let object =
                    json!({"file": file, "line": line, "verdict": "reached", "function": spec.name, "call": call});
                written = bar.suspend(|| print(object, call.to_owned()));
                found += 1;
                bar.inc(1);
                written.is_ok()
            })
        });
        written?;
        let reason = match ending {
            Ending::CountReached => return Ok(Status::Success.exit_code()),
            Ending::Exhausted => {
                let verdict = if found == 0 { "unreachable" } else { "no more" };
                let object = json!({"file": file, "line": line, "verdict": verdict});
                print(object, format!("-- {verdict}"))?;
                if self.common.only.is_empty() && !reach.is_used() {
                    console::note(
                        "no function with a `spec` uses this code; to start from its function, give that a `spec`",
                    );
                }
                return Ok(Status::Success.exit_code());
            }
            Ending::Spent => format!("the effort of {} million units is spent; --effort raises it", self.effort),
            Ending::Undecided(Doubt::Depth) => format!("nothing is left within a budget of {}", self.budget),
            Ending::Undecided(Doubt::Steps) => {
                format!("a call may get there, but its replay did not end within {} steps", self.max_steps)
            }
            Ending::Undecided(Doubt::Inputs) => "some conditions could be neither met nor refuted".to_owned(),
        };
        let object = json!({"file": file, "line": line, "verdict": "stopped", "reason": reason});
        print(object, format!("-- stopped: {reason}"))?;
        Ok(Status::Stopped.exit_code())
    }
}

/// Loads a file as `import` does.
fn define(session: &mut Session, path: &Path) -> Result<Script, Error> {
    let mut script = session.load(Source::file(path))?;
    script.warnings().iter().for_each(console::message);
    session.run_definitions(&mut script)?;
    Ok(script)
}
