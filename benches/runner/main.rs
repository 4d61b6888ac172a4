//! `cargo bench`: runs `benches/workloads/` and `benches/field/` through relish and its peers, and prints Markdown.
//!
//! Invariant: a time is shown only for a run that gave the expected answers. docs/benchmarks.md has the method.

mod bench;
mod chez;
mod gecode;
mod options;
mod peers;
mod process;
mod programs;
mod rows;
mod sections;
mod table;

use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::Parser;

use crate::bench::Bench;
use crate::options::Options;

const PAGE: &str = "docs/benchmarks.md";

/// The top of the repository, where every command runs.
fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn main() -> Result<ExitCode> {
    // `cargo test --all-targets` runs this program too, but without the flag.
    if !std::env::args().any(|argument| argument == "--bench") {
        return Ok(ExitCode::SUCCESS);
    }
    let mut bench = Bench::new(Options::parse())?;
    let mut printed = false;
    for section in sections::ALL {
        if !bench.options.wants_section(section) {
            continue;
        }
        let text = (section.run)(&mut bench).with_context(|| format!("in the section `{}`", section.name))?;
        if text.is_empty() {
            continue;
        }
        let text = format!("### {}\n\n{}\n", section.title, text.trim_end());
        println!("{text}");
        printed = true;
        if bench.options.update {
            update_page(section.name, &text)?;
        }
    }
    anyhow::ensure!(printed, "no row of the chosen sections has such a name; `--all` looks in every section");
    for failure in bench.failures() {
        eprintln!("failed: {failure}");
    }
    Ok(if bench.failures().is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// Puts `text` between the section's two marks in the page, or with new marks at its end.
fn update_page(section: &str, text: &str) -> Result<()> {
    let path = root().join(PAGE);
    let mut page = std::fs::read_to_string(&path).context(PAGE)?;
    let (open, close) = (format!("<!-- {section} -->\n"), format!("<!-- /{section} -->\n"));
    match (page.find(&open), page.find(&close)) {
        (Some(start), Some(end)) if start < end => page.replace_range(start + open.len()..end, &format!("{text}\n")),
        _ => page += &format!("\n{open}{text}\n{close}"),
    }
    std::fs::write(path, page).context(PAGE)
}
