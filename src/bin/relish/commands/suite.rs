//! `relish suite REF [SUB...]`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::ValueHint;
use relish::text::counted;
use relish::tools::Tests;

use super::flags::Imports;
use super::grading::Flags;
use super::parallel::in_order;
use super::submissions::submissions;
use crate::console;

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
            let suite = reference.suite(&files)?;
            let (functions, mut all): (Vec<usize>, _) = ((0..reference.functions().len()).collect(), Vec::new());
            let keep = |_: &usize, tests| {
                all.push(tests);
                Ok(())
            };
            in_order("functions", &functions, |&function| suite.tests(function), keep)?;
            if self.flags.common.json {
                all.iter().try_for_each(|tests| console::out(tests.to_json().to_string()))?;
            } else {
                let name = self.reference.to_string_lossy();
                console::out(Tests::script(&all, &name, self.flags.max_steps, !self.submissions.is_empty()))?;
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
}
