//! `relish reach FILE:LINE`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use relish::Source;
use relish::repl::parse_count;
use relish::tools::{Reached, Target, reach};

use super::flags::{Common, Weights};
use super::progress::with_bar;
use crate::{console, memory, world};

const MILLION: u64 = 1_000_000;

/// Find a call that gets to a line, or prove that none does
#[derive(clap::Args)]
pub struct Arguments {
    /// The target: the first expression that starts on that line
    #[arg(value_name = "FILE:LINE", value_parser = place)]
    place: (PathBuf, usize),
    /// How many calls to find
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = parse_count)]
    count: u64,
    #[command(flatten)]
    common: Common,
    /// How deep to follow recursion
    #[arg(long, value_name = "N", default_value_t = Target::line(1).budget, value_parser = parse_count)]
    budget: u64,
    #[command(flatten)]
    weights: Weights,
    /// Stop after this many million units of work for each call
    #[arg(long, value_name = "N", default_value_t = Target::line(1).effort / MILLION, value_parser = parse_count)]
    effort: u64,
    /// Stop the replay of a call after this many calls and forks
    #[arg(long, value_name = "N", default_value_t = Target::line(1).max_steps, value_parser = parse_count)]
    max_steps: u64,
}

fn place(text: &str) -> Result<(PathBuf, usize), String> {
    let parts = text.rsplit_once(':').and_then(|(file, line)| Some((file.into(), line.parse().ok()?)));
    parts
        .filter(|&(_, line)| line > 0)
        .ok_or_else(|| "expected a file and a line number, such as lists.rel:12".to_owned())
}

impl Arguments {
    pub fn run(self) -> Result<ExitCode> {
        let (file, line) = self.place;
        let mut target = Target::line(line);
        (target.only, target.costs, target.count) = (self.common.only, self.weights.cost, self.count);
        (target.budget, target.effort) = (self.budget, self.effort.saturating_mul(MILLION));
        (target.max_steps, target.limits) = (self.max_steps, memory::limits(memory::DEFAULT_MIB));
        let status = with_bar(self.count, "calls", |bar| {
            let warn = |message: &_| bar.suspend(|| console::message(message));
            reach(world(), Source::file(&file), &target, &warn, &mut |result| {
                bar.inc(matches!(result, Reached::By(..)).into());
                let object = result.to_json(&file.to_string_lossy(), line);
                bar.suspend(|| console::out(if self.common.json { object.to_string() } else { result.to_string() }))
            })
        });
        Ok(status?.exit_code().into())
    }
}
