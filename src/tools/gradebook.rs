//! The reports of `diff`: on one submission, and on a class.

use super::spreadsheet;
use super::table::columns;
use crate::analysis::grading::{Difference, Finding, Reference, Trial, Verdict};
use crate::text::{Paint, Style, counted, printable};

/// The verdicts on a class's submissions.
pub struct Gradebook {
    header: Vec<String>,
    rows: Vec<(String, Vec<Finding>)>,
}

impl Gradebook {
    /// With a column for each function of the reference, and no rows.
    pub fn new(reference: &Reference) -> Self {
        let header = ["file"].into_iter().chain(reference.functions()).map(str::to_owned).collect();
        Self { header, rows: Vec::new() }
    }

    /// Adds what [`Reference::grade`] found in the submission `name`.
    pub fn add(&mut self, name: String, findings: Vec<Finding>) {
        self.rows.push((name, findings));
    }

    /// How many submissions are known to be at fault.
    pub fn wrong(&self) -> usize {
        self.rows.iter().filter(|(_, findings)| findings.iter().any(|finding| finding.verdict.is_wrong())).count()
    }

    /// The table as text, and a line that sums it up.
    pub fn table(&self, paint: Paint) -> String {
        let header = self.header.iter().map(|title| (Style::Heading, title.clone())).collect();
        let rows = self.rows.iter().map(|(name, findings)| {
            let verdicts = findings.iter().map(|each| (style(&each.verdict), each.verdict.name().to_owned()));
            [(Style::Plain, printable(name))].into_iter().chain(verdicts).collect()
        });
        let text = columns(&[header].into_iter().chain(rows).collect::<Vec<_>>(), paint).join("\n");
        let (all, wrong) = (self.rows.len(), self.wrong());
        format!("{text}\n-- {all} submissions: {wrong} wrong, {} with no difference found", all - wrong)
    }

    /// The table as CSV, in which a spreadsheet finds no formula.
    pub fn csv(&self) -> String {
        let rows = self.rows.iter().map(|(name, findings)| {
            [name.as_str()].into_iter().chain(findings.iter().map(|each| each.verdict.name())).collect()
        });
        spreadsheet::csv([self.header.iter().map(String::as_str).collect()].into_iter().chain(rows))
    }

    /// The report on one submission.
    pub fn describe(name: &str, findings: &[Finding], paint: Paint) -> String {
        let mut lines = vec![paint(Style::Heading, &printable(name))];
        for Finding { function, verdict, skipped, slow, is_vacuous, trial } in findings {
            let word = paint(style(verdict), verdict.name());
            lines.push(match verdict {
                Verdict::Broken(message) => return format!("{}\n  {word}: {}", lines.join("\n"), printable(message)),
                Verdict::Differs(Difference { call, expected, actual, viewed, .. }) => {
                    let viewed = viewed.as_deref().map(|[expected, actual]| format!("\n    viewed:   {actual}, and not {expected}"));
                    format!(
                        "  {function}: {word}\n    call:     {call}\n    expected: {expected}\n    actual:   {actual}{}", viewed.unwrap_or_default()
                    )
                }
                Verdict::Undecided { budget } => format!("  {function}: {word}, no difference up to budget {budget}"),
                Verdict::Equivalent | Verdict::Missing => format!("  {function}: {word}"),
            });
            if let Some(Trial { inputs, largest, unreached }) = trial {
                lines.push(format!(
                    "    it agrees on {}, of up to {}",
                    counted(*inputs, "input"),
                    counted(*largest, "part")
                ));
                lines.extend(
                    unreached.iter().map(|each| {
                        printable(&format!("    none of them gets to {}: {}", each.place, each.description))
                    }),
                );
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
}

fn style(verdict: &Verdict) -> Style {
    match verdict {
        Verdict::Equivalent => Style::Success,
        Verdict::Undecided { .. } => Style::Plain,
        Verdict::Differs(_) | Verdict::Missing | Verdict::Broken(_) => Style::Failure,
    }
}
