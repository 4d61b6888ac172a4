//! `relish diff REF SUB...`.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, bail};
use clap::ValueHint;
use colored::{ColoredString, Colorize};
use relish::analysis::grading::{Difference, Finding, Reference, Verdict};
use relish::core::Input;
use relish::syntax::counted;

use super::flags::Imports;
use super::grading::Flags;
use super::parallel::in_order;
use super::submissions::submissions;
use super::table::columns;
use crate::console::{self, printable};
use crate::{files, spreadsheet};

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

/// A submission's name and its findings.
type Row = (String, Vec<Finding>);

impl Arguments {
    pub fn run(self) -> Result<ExitCode> {
        self.flags.with_reference(&self.reference, |reference| {
            reference.allow_imports(&self.imports.allow_import);
            let files = submissions(&self.submissions, &self.reference)?;
            let only_csv = self.csv.as_deref() == Some(Path::new("-"));
            let sheet = self.csv.as_deref().filter(|_| !only_csv);
            sheet.map_or(Ok(()), check_name)?;
            let mut rows: Vec<Row> = Vec::new();
            let report = |file: &PathBuf, findings: Vec<Finding>| {
                let name = file.display().to_string();
                if only_csv {
                } else if self.flags.common.json {
                    findings.iter().try_for_each(|finding| console::out(finding.to_json(&name).to_string()))?;
                } else {
                    console::out(describe(&name, &findings))?;
                }
                rows.push((name, findings));
                Ok(())
            };
            in_order("submissions", &files, |file| grade(reference, file), report)?;
            if only_csv {
                console::out(spreadsheet(reference, &rows)?.trim_end_matches('\n'))?;
            } else if rows.len() > 1 && !self.flags.common.json {
                console::out(table(reference, &rows))?;
            }
            if let Some(sheet) = sheet {
                files::write(sheet, &spreadsheet(reference, &rows)?)?;
            }
            Ok(if rows.iter().any(is_wrong) { ExitCode::FAILURE } else { ExitCode::SUCCESS })
        })
    }
}

/// Grades one file. A fault in relish itself costs that file its verdicts, and no other.
fn grade(reference: &Reference, file: &Path) -> Vec<Finding> {
    catch_unwind(AssertUnwindSafe(|| reference.diff(Input::File(file))))
        .unwrap_or_else(|_| reference.all_broken("relish failed on this file; grade it by hand"))
}

fn is_wrong((_, findings): &Row) -> bool {
    findings.iter().any(|finding| finding.verdict.is_wrong())
}

/// A bad name must not cost a whole run.
fn check_name(path: &Path) -> Result<()> {
    if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("rel")) {
        bail!("`--csv` would overwrite {}; give it the name of the table, such as verdicts.csv", path.display());
    }
    files::check_writable(path)
}

fn painted(verdict: &Verdict) -> ColoredString {
    match verdict {
        Verdict::Equivalent => verdict.name().green(),
        Verdict::Undecided { .. } => verdict.name().normal(),
        _ => verdict.name().red(),
    }
}

fn describe(name: &str, findings: &[Finding]) -> String {
    let mut lines = vec![printable(name).bold().to_string()];
    for Finding { function, verdict, skipped, slow, is_vacuous } in findings {
        let head = format!("  {function}: {}", painted(verdict));
        match verdict {
            Verdict::Broken(message) => {
                lines.push(format!("  {}: {}", painted(verdict), printable(message)));
                break;
            }
            Verdict::Differs(Difference { call, expected, actual, .. }) => lines.extend([
                head,
                format!("    call:     {call}"),
                format!("    expected: {expected}"),
                format!("    actual:   {actual}"),
            ]),
            Verdict::Undecided { budget } => lines.push(format!("{head}, no difference up to budget {budget}")),
            Verdict::Equivalent | Verdict::Missing => lines.push(head),
        }
        let notes = [
            (skipped, "the reference gives neither an error nor a value to compare"),
            (slow, "it agrees on smaller ones, but is too slow for --max-steps"),
        ];
        for (&count, why) in notes.into_iter().filter(|(count, _)| **count > 0) {
            lines.push(format!("    skipped {}: {why}", counted(count as usize, "input")));
        }
        if *is_vacuous {
            lines.push("    no input could be compared: check the `spec` and its `when`".to_owned());
        }
    }
    lines.join("\n")
}

fn table(reference: &Reference, rows: &[Row]) -> String {
    let header = ["file"].into_iter().chain(reference.functions()).map(Colorize::bold).collect();
    let cells = |(name, findings): &Row| {
        [printable(name).normal()].into_iter().chain(findings.iter().map(|each| painted(&each.verdict))).collect()
    };
    let lines: Vec<Vec<ColoredString>> = [header].into_iter().chain(rows.iter().map(cells)).collect();
    let text = columns(&lines).join("\n");
    let wrong = rows.iter().filter(|row| is_wrong(row)).count();
    format!("\n{text}\n-- {} submissions: {wrong} wrong, {} with no difference found", rows.len(), rows.len() - wrong)
}

fn spreadsheet(reference: &Reference, rows: &[Row]) -> Result<String> {
    let header = ["file"].into_iter().chain(reference.functions()).collect();
    let rows = rows.iter().map(|(name, findings)| {
        [name.as_str()].into_iter().chain(findings.iter().map(|each| each.verdict.name())).collect()
    });
    spreadsheet::csv([header].into_iter().chain(rows))
}
