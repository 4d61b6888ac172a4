//! The command line's flags. `:set` reads its values with the same parsers.

use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, Parser, ValueEnum, ValueHint};
use relish::{Integers, Settings, Strategy};

use crate::commands::Command;
use crate::{explaining, memory};

const MOST_THREADS: u64 = 256;

const EXAMPLES: &str = "\
Examples:
  relish                                    start the REPL
  relish lists.rel                          run a script
  relish -e 'exists x y. x ++ y == [1, 2]'  run one query
  relish lists.rel -i                       run a script, then start the REPL

Exit status: 0 success, 1 an error or a failed assert, 2 a bad command line or file,
3 a search was stopped, 130 Ctrl-C.";

/// A small ML in which every function also runs backwards
#[derive(Parser)]
#[command(name = "relish", version, args_conflicts_with_subcommands = true, after_help = EXAMPLES)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub run: RunArguments,
}

#[derive(Args)]
pub struct RunArguments {
    /// Scripts to run, in order and in one scope; `-` is standard input
    #[arg(value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub files: Vec<PathBuf>,
    /// Items to run after the files; may be repeated
    #[arg(short, long, value_name = "TEXT", allow_hyphen_values = true)]
    pub eval: Vec<String>,
    /// Start the REPL afterwards
    #[arg(short, long)]
    pub interactive: bool,
    /// The order in which a search tries its paths
    #[arg(long, value_name = "STRATEGY", default_value = "interleave")]
    search: SearchName,
    /// What becomes of an unknown that arithmetic has touched
    #[arg(long, value_name = "MODE", default_value = "all")]
    integers: IntegersName,
    /// Stop each item after this long
    #[arg(long, value_name = "SECONDS", value_parser = seconds, allow_negative_numbers = true)]
    timeout: Option<Duration>,
    /// Stop each item after this many calls and forks
    #[arg(long, value_name = "N", value_parser = positive, allow_negative_numbers = true)]
    max_steps: Option<u64>,
    /// Stop an item when the process holds this much memory
    #[arg(long, value_name = "MiB", value_parser = positive, allow_negative_numbers = true)]
    #[arg(default_value_t = memory::DEFAULT_MIB)]
    max_memory: u64,
    /// The threads that `--any-order` shares a search among [default: all cores]
    #[arg(long, value_name = "N", value_parser = positive, allow_negative_numbers = true)]
    jobs: Option<u64>,
    /// Share a long search among threads; its answers then come in an order that can vary
    #[arg(long)]
    any_order: bool,
    /// Print each query's CPU time, steps and memory on standard error
    #[arg(long)]
    pub stats: bool,
    #[command(flatten)]
    pub explain: explaining::Flags,
}

impl RunArguments {
    pub fn settings(&self) -> Settings {
        let mut settings = Settings::default();
        settings.strategy = self.search.into();
        settings.integers = self.integers.into();
        settings.limits = memory::limits(self.max_memory);
        settings.limits.timeout = self.timeout;
        settings.limits.max_steps = self.max_steps;
        let cores = || std::thread::available_parallelism().map_or(1, usize::from);
        settings.threads =
            if self.any_order { self.jobs.map_or_else(cores, |jobs| jobs.min(MOST_THREADS) as usize) } else { 1 };
        settings
    }
}

#[derive(Clone, Copy, ValueEnum)]
pub enum SearchName {
    Interleave,
    Bfs,
    Dfs,
}

impl From<SearchName> for Strategy {
    fn from(name: SearchName) -> Self {
        match name {
            SearchName::Interleave => Self::Interleave,
            SearchName::Bfs => Self::BreadthFirst,
            SearchName::Dfs => Self::DepthFirst,
        }
    }
}

#[derive(Clone, Copy, ValueEnum)]
pub enum IntegersName {
    All,
    Witness,
    Symbolic,
}

impl From<IntegersName> for Integers {
    fn from(name: IntegersName) -> Self {
        match name {
            IntegersName::All => Self::All,
            IntegersName::Witness => Self::Witness,
            IntegersName::Symbolic => Self::Symbolic,
        }
    }
}

pub fn seconds(text: &str) -> Result<Duration, String> {
    let time = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    time.filter(|time| !time.is_zero()).ok_or_else(|| "expected a number of seconds above 0, such as 2.5".to_owned())
}

/// As in source, a number may hold `_`.
pub fn positive(text: &str) -> Result<u64, String> {
    let number = text.replace('_', "").parse().ok();
    number.filter(|&number| number > 0).ok_or_else(|| "expected a whole number above 0".to_owned())
}
