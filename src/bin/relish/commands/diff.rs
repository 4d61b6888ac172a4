//! `relish diff REF SUB...`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::ValueHint;
use relish::Source;
use relish::tools::{Finding, Gradebook};

use super::flags::Imports;
use super::grading::Flags;
use super::parallel::in_order;
use super::sheet::Sheet;
use super::submissions::submissions;
use crate::console;
use crate::styling::paint;

/// Grade submissions: find an input on which each differs from a reference solution
#[derive(clap::Args)]
pub struct Arguments {
    /// The reference solution, with a `spec` for each function to grade
    #[arg(value_name = "REF", value_hint = ValueHint::FilePath)]
    reference: PathBuf,
    /// Submissions: files, or folders of `.rel` files
    #[arg(value_name = "SUB", required = true, value_hint = ValueHint::AnyPath)]
    submissions: Vec<PathBuf>,
    /// Write the table of verdicts to this file, for a spreadsheet; `-` is standard output
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    csv: Option<PathBuf>,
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
            let sheet = Sheet::new(self.csv.as_deref())?;
            let only_csv = sheet.is_the_output();
            let mut book = Gradebook::new(reference);
            let report = |file: &PathBuf, findings: Vec<Finding>| {
                let name = file.display().to_string();
                if only_csv {
                } else if self.flags.common.json {
                    findings.iter().try_for_each(|finding| console::out(finding.to_json(&name).to_string()))?;
                } else {
                    console::out(Gradebook::describe(&name, &findings, paint))?;
                }
                book.add(name, findings);
                Ok(())
            };
            in_order("submissions", &files, |file| reference.grade(Source::file(file)), report)?;
            if files.len() > 1 && !only_csv && !self.flags.common.json {
                console::out(format!("\n{}", book.table(paint)))?;
            }
            sheet.write(&book.csv())?;
            Ok(if book.wrong() > 0 { ExitCode::FAILURE } else { ExitCode::SUCCESS })
        })
    }
}
