//! The text of `paths` and of `suite`. Both are source: all that is not a call or an `assert` is a comment.

use std::fmt;

use super::table::columns;
use crate::analysis::grading::{PathLine, Paths, Share, Tests};
use crate::syntax::{PLAIN, Style, counted, in_figures, printable};

impl fmt::Display for PathLine {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} => {}", self.call, self.result.as_deref().unwrap_or("?"))?;
        if !self.conditions.is_empty() {
            write!(out, " where {}", self.conditions.join(", "))?;
        }
        if self.result.is_none() {
            write!(out, " -- for one, {} => {}", self.example.0, self.example.1)?;
        }
        Ok(())
    }
}

impl fmt::Display for Paths {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.lines.iter().try_for_each(|line| writeln!(out, "{line}"))?;
        write!(out, "-- {}: {}", self.function, in_figures(self.lines.len() as u64, "path"))?;
        match self.budget {
            Some(budget) => write!(out, "; cut off at budget {budget}")?,
            None if self.is_proof => write!(out, ", no more")?,
            None => {}
        }
        if self.undecided > 0 {
            write!(out, "; {} could not be followed to the end", self.undecided)?;
        }
        if self.branches > 0 {
            write!(out, "\n-- branches covered: {} of {}", self.branches - self.unreached.len(), self.branches)?;
        }
        let verdict = if self.is_proof { "unreachable" } else { "not reached" };
        (self.unreached.iter()).try_for_each(|each| {
            write!(out, "\n-- {verdict}: {}, {}", printable(&each.place), printable(&each.description))
        })
    }
}

impl Tests {
    /// A script that holds `all`, under a table of what they achieve. They are for the file `reference`, were found
    /// within `max_steps`, and may have been tried on submissions.
    pub fn script(all: &[Self], reference: &str, max_steps: u64, has_submissions: bool) -> String {
        let total = |share: fn(&Self) -> Share| percent(all.iter().map(share).sum());
        let mut lines = vec![
            format!("Tests for {reference}."),
            format!("Run them as: relish --max-steps {max_steps} SUBMISSION THIS_FILE"),
            format!("Branch coverage: {}. Mutation score: {}.", total(|it| it.branches), total(|it| it.mutants)),
            String::new(),
        ];
        let titles =
            ["function", "tests", "branches", "boundaries", "mutants killed", "submissions failed"].map(String::from);
        let row = |tests: &Self| {
            let [branches, boundaries, mutants, submissions] =
                [tests.branches, tests.boundaries, tests.mutants, tests.submissions]
                    .map(|share| format!("{}/{}", share.met, share.total));
            [tests.function.clone(), tests.lines.len().to_string(), branches, boundaries, mutants, submissions]
        };
        let shown = titles.len() - usize::from(!has_submissions);
        let cells = |row: [String; 6]| row.map(|cell| (Style::Plain, cell))[..shown].to_vec();
        lines.extend(columns(&[titles].into_iter().chain(all.iter().map(row)).map(cells).collect::<Vec<_>>(), PLAIN));
        for Self { function, unreached, .. } in all {
            lines.extend(
                unreached.iter().map(|it| format!("Not reached from {function}: {}, {}", it.place, it.description)),
            );
        }
        lines.extend(all.iter().filter(|tests| tests.untried_mutants > 0).map(|tests| {
            format!("Not tried on {}, which is large: {}", tests.function, counted(tests.untried_mutants, "mutant"))
        }));
        let header = lines.iter().map(|line| printable(&format!("-- {line}")).trim_end().to_owned());
        let asserts = all.iter().filter(|it| !it.lines.is_empty()).map(|it| {
            let explained =
                it.lines.iter().zip(&it.purposes).map(|(line, why)| format!("\n-- {}\n{line}", printable(why)));
            it.view.iter().map(|view| format!("\n{view}\n")).chain(explained).collect()
        });
        header.chain(asserts).collect::<Vec<_>>().join("\n")
    }
}

/// Rounds down, so that 100% means all.
fn percent(Share { met, total }: Share) -> String {
    format!("{}% ({met} of {total})", (100 * met).checked_div(total).unwrap_or(100))
}
