//! `relish learn`, and its subcommands.

mod check;
mod watch;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::ValueHint;
use colored::Colorize;
use relish::course::{Course, Exercise, Workspace, Written};
use relish::text::counted;
use relish::{Error, Limits, Status};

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
        /// Show this many of its hints
        #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..))]
        count: u16,
    },
    /// Check every exercise and print a line for each, or grade a whole class
    Check(check::Arguments),
    /// For authors: test that a course's solutions pass, and that its starters and mistakes fail
    Verify {
        /// The course; by default the built-in one
        #[arg(value_name = "FOLDER", value_hint = ValueHint::DirPath)]
        course: Option<PathBuf>,
        /// Also put one slip at a time into each model solution, and list those that pass the checks
        #[arg(long)]
        mutants: bool,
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
            Some(Action::Hint { place, only, solution, count }) => {
                hint(&place.open()?, only.as_deref(), solution, count.into()).map(|()| true)
            }
            Some(Action::Check(arguments)) => Ok(arguments.run()?),
            Some(Action::Verify { course, mutants }) => verify(course.as_deref(), mutants),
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

/// Its first `count` hints, and `how` to get the next if there is one.
fn hints_for(exercise: &Exercise, count: usize, how: &str) -> String {
    let mut hints = exercise.hints();
    if hints.len() > count {
        hints.truncate(count);
        hints.push(format!("There is another hint: {how}."));
    }
    if hints.is_empty() { "This exercise has no hint.".to_owned() } else { hints.join("\n\n") }
}

fn hint(workspace: &Workspace, only: Option<&str>, solution: bool, count: usize) -> Result<()> {
    let next = || workspace.next_failure(0, &limits()).map(|(position, _)| position);
    let Some(position) = only.map(|only| workspace.find(only)).transpose()?.or_else(next) else {
        return console::out("Every exercise is passed; `--only EXERCISE` picks one.");
    };
    let exercise = &workspace.course.exercises[position];
    console::out(format!("{}: {}", exercise.id, exercise.title()).bold().to_string())?;
    let how = format!("add `--count {}`", count + 1);
    console::out(if solution { exercise.solution().to_owned() } else { hints_for(exercise, count, &how) })
}

fn verify(folder: Option<&Path>, mutants: bool) -> Result<bool> {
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
        if mutants && faults.is_empty() {
            let (tried, survivors) = exercise.surviving_mutants(&limits());
            console::out(format!("  mutants that fail: {} of {}", tried - survivors.len(), tried))?;
            survivors.iter().try_for_each(|survivor| console::out(format!("  {survivor}")))?;
        }
    }
    Ok(sound)
}
