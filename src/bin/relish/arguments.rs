//! The command line's flags.

use std::path::PathBuf;
use std::time::Duration;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, ValueHint};
use relish::repl::{Extras, FORMATS, Format, INTEGER_MODES, STRATEGIES, is_tree_file, parse_count, parse_seconds};
use relish::{Integers, Settings, Strategy};

use crate::commands::Command;
use crate::memory;

/// More threads than this would gain nothing on any machine, and could exhaust this one.
pub const MOST_THREADS: u64 = 256;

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
    /// How answers are printed: as source, as one JSON object a line, or as a table
    #[arg(long, value_name = "FORMAT", default_value = "text", value_parser = one_of(FORMATS))]
    format: Format,
    /// The order in which a search tries its paths
    #[arg(long, value_name = "STRATEGY", default_value = "interleave", value_parser = one_of(STRATEGIES))]
    search: Strategy,
    /// What becomes of an unknown that arithmetic has touched
    #[arg(long, value_name = "MODE", default_value = "all", value_parser = one_of(INTEGER_MODES))]
    integers: Integers,
    /// Stop each item after this long
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds, allow_negative_numbers = true)]
    timeout: Option<Duration>,
    /// Stop each item after this many calls and forks
    #[arg(long, value_name = "N", value_parser = parse_count, allow_negative_numbers = true)]
    max_steps: Option<u64>,
    /// Stop an item when the process holds this much memory
    #[arg(long, value_name = "MiB", value_parser = parse_count, allow_negative_numbers = true)]
    #[arg(default_value_t = memory::DEFAULT_MIB)]
    max_memory: u64,
    /// The threads that `--any-order` shares a search among [default: all cores]
    #[arg(long, value_name = "N", value_parser = parse_count, allow_negative_numbers = true)]
    jobs: Option<u64>,
    /// Share a long search among threads; its answers then come in an order that can vary
    #[arg(long)]
    any_order: bool,
    /// Print each query's CPU time, steps and memory on standard error
    #[arg(long)]
    stats: bool,
    /// Print each query's calls, choices and failures on standard error
    #[arg(long)]
    trace: bool,
    /// Write each query's search tree to a .html, .dot or .txt file
    #[arg(long, value_name = "FILE", value_parser = tree_file, value_hint = ValueHint::FilePath)]
    tree: Option<PathBuf>,
    /// Say on standard error why a query has no answers, or an assert fails
    #[arg(long)]
    why: bool,
}

impl RunArguments {
    pub fn extras(&self) -> Extras {
        let mut extras = Extras::default();
        (extras.stats, extras.trace, extras.tree, extras.why) = (self.stats, self.trace, self.tree.clone(), self.why);
        extras.format = self.format;
        extras
    }

    pub fn settings(&self) -> Settings {
        let mut settings = Settings::default();
        settings.strategy = self.search;
        settings.integers = self.integers;
        settings.limits = memory::limits(self.max_memory);
        settings.limits.timeout = self.timeout;
        settings.limits.max_steps = self.max_steps;
        let cores = || std::thread::available_parallelism().map_or(1, usize::from);
        settings.threads =
            if self.any_order { self.jobs.map_or_else(cores, |jobs| jobs.min(MOST_THREADS) as usize) } else { 1 };
        settings
    }
}

/// Takes one of the words in `table`.
fn one_of<T: Copy + Send + Sync>(table: &'static [(&str, T)]) -> impl TypedValueParser<Value = T> {
    let meaning = |word: String| table.iter().find(|each| each.0 == word).expect("it is a possible value").1;
    PossibleValuesParser::new(table.iter().map(|each| each.0)).map(meaning)
}

/// The name also keeps a script from being written over, as `--tree lists.rel` would.
fn tree_file(text: &str) -> Result<PathBuf, &'static str> {
    Some(PathBuf::from(text))
        .filter(|path| is_tree_file(path))
        .ok_or("expected a name that ends in .html, .dot or .txt")
}
