//! `relish learn`, and its subcommands.

mod watch;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::ValueHint;
use colored::Colorize;
use relish::course::{Course, Exercise, Workspace, Written};
use relish::text::counted;
use relish::{Error, Limits, Status};

use super::flags::Imports;
use crate::{console, memory, world};

type Result<T, E = Error> = std::result::Result<T, E>;

const EXAMPLES: &str = "\
Examples:
  relish learn init lessons    write the course into the folder `lessons`
  relish learn lessons         show the next exercise, and check it at each save
  relish learn hint lessons    give a hint for it
  relish learn check lessons   list what is passed";

/// Learn relish from exercises that check themselves
#[derive(clap::Args)]
#[command(args_conflicts_with_subcommands = true, after_help = EXAMPLES)]
pub struct Arguments {
    #[command(subcommand)]
    action: Option<Action>,
    #[command(flatten)]
    place: Place,
    /// Show the next exercise and leave, without watching
    #[arg(long)]
    once: bool,
}

#[derive(clap::Args)]
struct Place {
    /// The learner's folder
    #[arg(value_name = "DIR", default_value = ".", value_hint = ValueHint::DirPath)]
    folder: PathBuf,
    /// Use the exercises in this folder, a teacher's own
    #[arg(long, value_name = "FOLDER", value_hint = ValueHint::DirPath)]
    course: Option<PathBuf>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Write the exercises into a folder; a file that exists is never changed
    #[command(mut_arg("folder", |folder| folder.default_value(None).required(true)))]
    Init(Place),
    /// Give a hint for the next exercise
    Hint {
        #[command(flatten)]
        place: Place,
        /// This exercise instead, by number or name
        #[arg(long, value_name = "EXERCISE")]
        only: Option<String>,
        /// Show the model solution instead
        #[arg(long)]
        solution: bool,
    },
    /// Check every exercise, and print a line for each
    Check {
        #[command(flatten)]
        place: Place,
        /// Only this exercise, by number or name, with its whole message; may be repeated
        #[arg(long, value_name = "EXERCISE")]
        only: Vec<String>,
        /// Print one JSON object a line
        #[arg(long)]
        json: bool,
        #[command(flatten)]
        imports: Imports,
    },
    /// For authors: test that a course's solutions pass, and that its starters and mistakes fail
    Verify {
        /// The course; by default the built-in one
        #[arg(value_name = "FOLDER", value_hint = ValueHint::DirPath)]
        course: Option<PathBuf>,
    },
}

impl Place {
    fn open(&self) -> Result<Workspace> {
        Workspace::open(&world(), &self.folder, self.course.as_deref())
    }
}

impl Arguments {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let succeeded = match self.action {
            None => return watch::run(self.place.open()?, self.once).map(|()| ExitCode::SUCCESS),
            Some(Action::Init(place)) => init(&place).map(|()| true),
            Some(Action::Hint { place, only, solution }) => {
                hint(&place.open()?, only.as_deref(), solution).map(|()| true)
            }
            Some(Action::Check { place, only, json, imports }) => check(&place.open()?, &only, json, &imports),
            Some(Action::Verify { course }) => verify(course.as_deref()),
        }?;
        Ok(if succeeded { Status::Success } else { Status::Error }.exit_code().into())
    }
}

fn limits() -> Limits {
    memory::limits(memory::DEFAULT_MIB)
}

fn init(place: &Place) -> Result<()> {
    let Written { new, kept } = Workspace::init(&world(), &place.folder, place.course.as_deref())?;
    let folder = place.folder.display().to_string();
    let kept = if kept > 0 { format!(", and kept the {} already there", counted(kept, "file")) } else { String::new() };
    console::out(format!("wrote {} into {folder}{kept}", counted(new, "exercise")))?;
    // On its own, such a word would be read as a subcommand.
    let is_action = <Action as clap::Subcommand>::has_subcommand(&folder) || folder == "help";
    let word = if is_action { format!("./{folder}") } else { folder };
    let word = if word.contains(' ') { format!("\"{word}\"") } else { word };
    console::out(format!("next: relish learn {word}"))
}

fn hint_for(exercise: &Exercise) -> String {
    exercise.hint().unwrap_or_else(|| "This exercise has no hint.".to_owned())
}

fn hint(workspace: &Workspace, only: Option<&str>, solution: bool) -> Result<()> {
    let next = || workspace.next_failure(0, &limits()).map(|(position, _)| position);
    let Some(position) = only.map(|only| workspace.find(only)).transpose()?.or_else(next) else {
        return console::out("Every exercise is passed; `--only EXERCISE` picks one.");
    };
    let exercise = &workspace.course.exercises[position];
    console::out(format!("{}: {}", exercise.id, exercise.title()).bold().to_string())?;
    console::out(if solution { exercise.solution().to_owned() } else { hint_for(exercise) })
}

fn check(workspace: &Workspace, only: &[String], json: bool, imports: &Imports) -> Result<bool> {
    let positions = match only {
        [] => (0..workspace.files().len()).collect(),
        only => only.iter().map(|wanted| workspace.find(wanted)).collect::<Result<Vec<_>, _>>()?,
    };
    let exercises = &workspace.course.exercises;
    let width = positions.iter().map(|&position| exercises[position].id.chars().count()).max().unwrap_or(0);
    let mut passed = 0;
    for (position, verdict) in workspace.grade_all(&positions, &imports.allow_import, &limits()) {
        let id = &exercises[position].id;
        passed += usize::from(verdict.is_ok());
        console::out(match &verdict {
            _ if json => workspace.to_json(position, &verdict).to_string(),
            Ok(()) => format!("{}  {id}", "passed".green()),
            Err(failure) if only.is_empty() => format!("{}  {id:width$}  {}", "failed".red(), failure.summary),
            Err(failure) => format!("{}  {id}: {failure}", "failed".red()),
        })?;
    }
    if !json {
        console::err(format!("-- {passed} of {} passed", positions.len()));
    }
    Ok(passed == positions.len())
}

fn verify(folder: Option<&Path>) -> Result<bool> {
    let course = folder.map_or_else(|| Ok(Course::built_in(&world())), |folder| Course::read(&world(), folder))?;
    let mut sound = true;
    for exercise in &course.exercises {
        let faults = exercise.faults(&limits());
        sound &= faults.is_empty();
        console::out(format!(
            "{}  {}",
            if faults.is_empty() { "sound ".green() } else { "faulty".red() },
            exercise.id
        ))?;
        faults.iter().try_for_each(console::out)?;
    }
    Ok(sound)
}
