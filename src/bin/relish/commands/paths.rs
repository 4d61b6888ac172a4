//! `relish paths FILE`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::ValueHint;
use relish::analysis::grading::{PathLine, Paths};
use relish::syntax::in_figures;

use super::grading::Flags;
use super::parallel::in_order;
use crate::console::{self, printable};

/// List what each function can do, and on which inputs
#[derive(clap::Args)]
pub struct Arguments {
    /// The script, with a `spec` for each function to explore; none of its queries are run
    #[arg(value_hint = ValueHint::FilePath)]
    file: PathBuf,
    #[command(flatten)]
    flags: Flags,
}

impl Arguments {
    pub fn run(self) -> Result<ExitCode> {
        self.flags.with_reference(&self.file, |reference| {
            let functions: Vec<usize> = (0..reference.functions().len()).collect();
            let report = |&function: &usize, paths: Paths| match self.flags.common.json {
                true => paths.to_json().try_for_each(|object| console::out(object.to_string())),
                false => console::out(format!("{}{}", if function == 0 { "" } else { "\n" }, describe(&paths))),
            };
            in_order("functions", &functions, |&function| reference.paths(function), report)?;
            Ok(ExitCode::SUCCESS)
        })
    }
}

fn line(path: &PathLine) -> String {
    let conditions =
        if path.conditions.is_empty() { String::new() } else { format!(" where {}", path.conditions.join(", ")) };
    match &path.result {
        Some(result) => format!("{} => {result}{conditions}", path.call),
        None => format!("{} => ?{conditions} -- for one, {} => {}", path.call, path.example.0, path.example.1),
    }
}

fn describe(paths: &Paths) -> String {
    let mut lines: Vec<String> = paths.lines.iter().map(line).collect();
    let listed = in_figures(paths.lines.len() as u64, "path");
    let mut closing = match paths.budget {
        None if paths.is_proof => format!("{listed}, no more"),
        None => listed,
        Some(budget) => format!("{listed}; cut off at budget {budget}"),
    };
    if paths.undecided > 0 {
        closing += &format!("; {} could not be followed to the end", paths.undecided);
    }
    lines.push(format!("-- {}: {closing}", paths.function));
    if paths.branches > 0 {
        lines.push(format!("-- branches covered: {} of {}", paths.branches - paths.unreached.len(), paths.branches));
    }
    let verdict = if paths.is_proof { "unreachable" } else { "not reached" };
    let unreached = paths.unreached.iter();
    lines.extend(unreached.map(|branch| printable(&format!("-- {verdict}: {}, {}", branch.place, branch.description))));
    lines.join("\n")
}
