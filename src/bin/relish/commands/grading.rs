//! The flags that `paths`, `suite` and `diff` share, and the reference solution that is loaded with them.

use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Result};
use relish::Source;
use relish::repl::parse_count;
use relish::tools::{Options, Reference};

use super::flags::{Common, Weights};
use crate::arguments::MOST_THREADS;
use crate::{console, world};

const MILLION: f64 = 1e6;

#[derive(clap::Args)]
pub struct Flags {
    #[command(flatten)]
    pub common: Common,
    /// Explore the paths that cost up to this many calls and matches [default: deepen, as far as --effort allows]
    #[arg(long, value_name = "N", value_parser = parse_count, allow_negative_numbers = true)]
    budget: Option<u64>,
    #[command(flatten)]
    weights: Weights,
    /// Take a call to have no end after this many calls and forks
    #[arg(long, value_name = "N", value_parser = parse_count, allow_negative_numbers = true)]
    #[arg(default_value_t = Options::default().max_steps)]
    pub max_steps: u64,
    /// Without a budget, deepen until about this many million units of work are spent on a function
    #[arg(long, value_name = "N", value_parser = millions, allow_negative_numbers = true)]
    #[arg(default_value_t = Options::default().work as f64 / MILLION)]
    effort: f64,
    /// Print the CPU time of the whole run on standard error
    #[arg(long)]
    stats: bool,
}

fn millions(text: &str) -> Result<f64, String> {
    let millions = text.parse().ok().filter(|millions| (0.001..=MILLION).contains(millions));
    millions.ok_or_else(|| "expected a number from 0.001 to 1000000, such as 2.5".to_owned())
}

impl Flags {
    /// Loads the reference and hands it to `run`.
    pub fn with_reference(
        &self,
        file: &Path,
        run: impl FnOnce(&mut Reference) -> Result<ExitCode>,
    ) -> Result<ExitCode> {
        let options = Options {
            budget: self.budget,
            costs: self.weights.cost.clone(),
            max_steps: self.max_steps,
            work: (self.effort * MILLION) as u64,
        };
        let mut reference =
            Reference::open(world(), Source::file(file), &self.common.only, options, &console::message)?;
        let threads = self.common.jobs.map_or(0, |jobs| jobs.min(MOST_THREADS) as usize);
        rayon::ThreadPoolBuilder::new().num_threads(threads).build_global().context("cannot start the threads")?;
        let status = run(&mut reference)?;
        if let Some(time) = self.stats.then(cpu_time::ProcessTime::try_now).and_then(Result::ok) {
            console::err(format!("stats: {:.1} ms CPU", time.as_duration().as_secs_f64() * 1000.0));
        }
        Ok(status)
    }
}
