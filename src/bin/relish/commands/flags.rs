//! The flags that the analysis commands have in common.

use std::path::PathBuf;

use clap::ValueHint;
use clap::builder::{PathBufValueParser, TypedValueParser};
use relish::repl::parse_count;
use unicode_normalization::UnicodeNormalization;

#[derive(clap::Args)]
pub struct Common {
    /// Work on this function only; may be repeated
    #[arg(long, value_name = "NAME", value_parser = name)]
    pub only: Vec<String>,
    /// Print one JSON object a line
    #[arg(long)]
    pub json: bool,
    /// The most threads to use, which has no effect on the output [default: one for each core]
    #[arg(long, value_name = "N", value_parser = parse_count, allow_negative_numbers = true)]
    pub jobs: Option<u64>,
}

#[derive(clap::Args)]
pub struct Weights {
    /// Let a constructor or a function cost N instead of 1; may be repeated
    #[arg(long, value_name = "NAME=N", value_parser = cost)]
    pub cost: Vec<(String, u64)>,
}

#[derive(clap::Args)]
pub struct Imports {
    /// Let a submission import this file, or the files under this folder; may be repeated
    #[arg(long, value_name = "PATH", value_hint = ValueHint::AnyPath)]
    #[arg(value_parser = PathBufValueParser::new().try_map(|path| path.canonicalize()))]
    pub allow_import: Vec<PathBuf>,
}

/// Names in source have their accents composed.
fn name(text: &str) -> Result<String, String> {
    Ok(text.nfc().collect())
}

fn cost(text: &str) -> Result<(String, u64), String> {
    let parts = text.rsplit_once('=').filter(|(name, _)| !name.is_empty());
    let cost = parts.and_then(|(name, cost)| Some((name.nfc().collect(), cost.parse::<u32>().ok()?.into())));
    cost.ok_or_else(|| "expected a name, `=` and a whole number, such as Add=3".to_owned())
}
