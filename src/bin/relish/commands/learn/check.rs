//! `relish learn check`, for one learner or for a class.

use std::path::PathBuf;

use clap::ValueHint;
use colored::Colorize;
use relish::course::{Class, Failure, Workspace};
use relish::text::printable;

use super::{Result, limits};
use crate::commands::flags::Imports;
use crate::commands::sheet::Sheet;
use crate::{console, world};

#[derive(clap::Args)]
pub struct Arguments {
    /// A learner's folder, several, or the folder that holds them
    #[arg(value_name = "DIR", default_value = ".", value_hint = ValueHint::DirPath)]
    folders: Vec<PathBuf>,
    /// Use the exercises in this folder, a teacher's own
    #[arg(long, value_name = "FOLDER", value_hint = ValueHint::DirPath)]
    course: Option<PathBuf>,
    /// Only this exercise, by number or name, with its whole message; may be repeated
    #[arg(long, value_name = "EXERCISE")]
    only: Vec<String>,
    /// Print one JSON object a line
    #[arg(long)]
    json: bool,
    /// Write a row for each folder to this file, for a spreadsheet; `-` is standard output
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    csv: Option<PathBuf>,
    #[command(flatten)]
    imports: Imports,
}

impl Arguments {
    /// Returns whether everyone has passed everything.
    pub fn run(&self) -> anyhow::Result<bool> {
        let class = Class::open(&world(), &self.folders, self.course.as_deref())?;
        let (sheet, first) = (Sheet::new(self.csv.as_deref())?, &class.learners[0]);
        let positions = match &self.only[..] {
            [] => (0..first.files().len()).collect(),
            only => only.iter().map(|wanted| first.find(wanted)).collect::<Result<Vec<_>>>()?,
        };
        let (mut all, limits) = (Vec::new(), limits());
        for learner in &class.learners {
            let graded = learner.grade_all(&positions, &self.imports.allow_import, &limits);
            let verdicts = Vec::from_iter(graded.map(|(_, verdict)| verdict));
            let score = format!("{} of {} passed", verdicts.iter().flatten().count(), positions.len());
            if sheet.is_the_output() {
            } else if class.learners.len() > 1 && !self.json {
                console::out(format!("{}: {score}", printable(&learner.folder.display().to_string())))?;
            } else {
                self.list(learner, &positions, &verdicts)?;
                if !self.json {
                    console::err(format!("-- {score}"));
                }
            }
            all.push(verdicts);
        }
        sheet.write(&class.csv(&positions, &all))?;
        Ok(all.iter().flatten().all(Result::is_ok))
    }

    fn list(&self, learner: &Workspace, positions: &[usize], verdicts: &[Result<(), Failure>]) -> Result<()> {
        let exercises = &learner.course.exercises;
        let width = positions.iter().map(|&position| exercises[position].id.chars().count()).max().unwrap_or(0);
        positions.iter().zip(verdicts).try_for_each(|(&position, verdict)| {
            let id = &exercises[position].id;
            console::out(match verdict {
                _ if self.json => learner.to_json(position, verdict).to_string(),
                Ok(()) => format!("{}  {id}", "passed".green()),
                Err(failure) if self.only.is_empty() => format!("{}  {id:width$}  {}", "failed".red(), failure.summary),
                Err(failure) => format!("{}  {id}: {failure}", "failed".red()),
            })
        })
    }
}
