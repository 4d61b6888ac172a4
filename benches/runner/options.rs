//! The benchmark's command line.

use std::path::PathBuf;

use clap::Parser;
use clap::builder::PossibleValuesParser;

use crate::sections::{self, Section};

/// Runs relish's workloads beside its peers. MINIKANREN names a miniKanren: its folder, or the files to load.
/// BARLIMAN names a checkout of Barliman.
#[derive(Parser)]
#[command(bin_name = "cargo bench --")]
pub struct Options {
    /// Run only the rows whose names hold one of these
    #[arg(value_name = "NAME")]
    filters: Vec<String>,
    /// Run this section in place of the usual ones; may be repeated
    #[arg(short, long, value_parser = PossibleValuesParser::new(sections::ALL.iter().map(|section| section.name)))]
    section: Vec<String>,
    /// Run the optional sections too
    #[arg(long, conflicts_with = "section")]
    all: bool,
    /// Take the best of this many runs
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..))]
    pub runs: u32,
    /// Give up on a run after this long
    #[arg(long, value_name = "SECONDS", default_value_t = 300)]
    pub timeout: u64,
    /// Measure this binary, not the one that Cargo built
    #[arg(long, value_name = "FILE")]
    pub relish: Option<PathBuf>,
    /// Leave the peers out
    #[arg(long)]
    pub no_peers: bool,
    /// Also write the tables into docs/benchmarks.md
    #[arg(long, conflicts_with_all = ["filters", "no_peers"])]
    pub update: bool,
    /// Cargo passes this.
    #[arg(long, hide = true)]
    bench: bool,
}

impl Options {
    pub fn wants_section(&self, section: &Section) -> bool {
        if self.section.is_empty() {
            self.all || !section.optional
        } else {
            self.section.iter().any(|name| name == section.name)
        }
    }

    pub fn wants_row(&self, name: &str) -> bool {
        self.filters.is_empty() || self.filters.iter().any(|filter| name.contains(filter))
    }
}
