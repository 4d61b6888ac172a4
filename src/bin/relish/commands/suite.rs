//! `relish suite REF [SUB...]`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, anyhow};
use clap::ValueHint;
use colored::Colorize;
use relish::analysis::grading::{Share, Suite, Tests};
use relish::syntax::counted;

use super::flags::Imports;
use super::grading::Flags;
use super::parallel::in_order;
use super::submissions::submissions;
use super::table::columns;
use crate::console::{self, printable};

/// Write a small, strong test suite for a reference solution
#[derive(clap::Args)]
pub struct Arguments {
    /// The reference solution, with a `spec` for each function to test
    #[arg(value_name = "REF", value_hint = ValueHint::FilePath)]
    reference: PathBuf,
    /// Submissions that the suite must fail if they are wrong: files, or folders of `.rel` files
    #[arg(value_name = "SUB", value_hint = ValueHint::AnyPath)]
    submissions: Vec<PathBuf>,
    #[command(flatten)]
    imports: Imports,
    #[command(flatten)]
    flags: Flags,
}

impl Arguments {
    pub fn run(self) -> Result<ExitCode> {
        self.flags.with_reference(&self.reference, |reference| {
            reference.allow_imports(&self.imports.allow_import);
            let files = submissions(&self.submissions, &self.reference)?;
            let suite = Suite::new(reference, &files).map_err(|refusal| anyhow!(refusal.summary()))?;
            let (functions, mut all): (Vec<usize>, _) = ((0..reference.functions().len()).collect(), Vec::new());
            let keep = |_: &usize, tests| {
                all.push(tests);
                Ok(())
            };
            in_order("functions", &functions, |&function| suite.tests(function), keep)?;
            if self.flags.common.json {
                all.iter().try_for_each(|tests| console::out(tests.to_json().to_string()))?;
            } else {
                self.header(&all)
                    .iter()
                    .try_for_each(|line| console::out(printable(&format!("-- {line}")).trim_end()))?;
                let written = all.iter().filter(|tests| !tests.lines.is_empty());
                written.map(|tests| format!("\n{}", tests.lines.join("\n"))).try_for_each(console::out)?;
            }
            for tests in &all {
                let (name, left_out) = (&tests.function, files.len() - tests.submissions.total);
                if tests.lines.is_empty() {
                    console::note(format!(
                        "`{name}` has no tests: no input was found on which it raises or gives a value to compare"
                    ));
                }
                if left_out > 0 {
                    let count = counted(left_out, "submission");
                    console::note(format!("`{name}` is missing or broken in {count}; `relish diff` shows which"));
                }
            }
            Ok(ExitCode::SUCCESS)
        })
    }

    fn header(&self, all: &[Tests]) -> Vec<String> {
        let total = |share: fn(&Tests) -> Share| percent(all.iter().map(share).sum());
        let mut lines = vec![
            format!("Tests for {}.", self.reference.display()),
            format!("Run them as: relish --max-steps {} SUBMISSION THIS_FILE", self.flags.max_steps),
            format!(
                "Branch coverage: {}. Mutation score: {}.",
                total(|tests| tests.branches),
                total(|tests| tests.mutants)
            ),
            String::new(),
        ];
        let shown = if self.submissions.is_empty() { 5 } else { 6 };
        let titles =
            ["function", "tests", "branches", "boundaries", "mutants killed", "submissions failed"].map(String::from);
        let row = |tests: &Tests| {
            let [branches, boundaries, mutants, submissions] =
                [tests.branches, tests.boundaries, tests.mutants, tests.submissions]
                    .map(|share| format!("{}/{}", share.met, share.total));
            [tests.function.clone(), tests.lines.len().to_string(), branches, boundaries, mutants, submissions]
        };
        let rows = [titles].into_iter().chain(all.iter().map(row));
        lines.extend(columns(
            &rows.map(|row| row[..shown].iter().map(|cell| cell.normal()).collect()).collect::<Vec<_>>(),
        ));
        let unreached =
            all.iter().flat_map(|tests| tests.unreached.iter().map(move |branch| (&tests.function, branch)));
        lines.extend(
            unreached
                .map(|(name, branch)| format!("Not reached from {name}: {}, {}", branch.place, branch.description)),
        );
        lines.extend(all.iter().filter(|tests| tests.untried_mutants > 0).map(|tests| {
            format!("Not tried on {}, which is large: {}", tests.function, counted(tests.untried_mutants, "mutant"))
        }));
        lines
    }
}

/// Rounds down, so that 100% means all.
fn percent(Share { met, total }: Share) -> String {
    format!("{}% ({met} of {total})", (100 * met).checked_div(total).unwrap_or(100))
}
