//! A learner's folder: one `.rel` file for each exercise.
//!
//! Invariant: a learner's file is never written to, only created. A file is known by its name without the number, so
//! a course may be renumbered under folders that exist.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::json;

use super::exercise::{opens_section, split_id};
use super::{Course, Exercise, Failure, Kind, cannot, rel_files};
use crate::syntax::{decode, did_you_mean};
use crate::{Error, FileKind, Limits, Source, World};

/// Where a learner's folder keeps its copy of a teacher's course.
const COURSE_COPY: &str = ".course";

/// A learner's folder and its course. An exercise is known by its position in the course.
#[derive(Clone)]
pub struct Workspace {
    world: Arc<dyn World>,
    /// As it was given.
    pub folder: PathBuf,
    /// Its exercises.
    pub course: Arc<Course>,
    files: Vec<PathBuf>,
}

/// What [`Workspace::init`] did.
pub struct Written {
    /// The starters that it wrote.
    pub new: usize,
    /// The files that it left as they were.
    pub kept: usize,
}

impl Workspace {
    fn at(world: &Arc<dyn World>, folder: &Path, course: Option<&Path>) -> Result<Self, Error> {
        let course = match course.or(course_copy(&**world, folder).as_deref()) {
            Some(course) => Course::read(world, course)?,
            None => Course::built_in(world),
        };
        Self::of(world, folder, Arc::new(course))
    }

    pub(super) fn of(world: &Arc<dyn World>, folder: &Path, course: Arc<Course>) -> Result<Self, Error> {
        let mut workspace = Self { world: world.clone(), folder: folder.to_owned(), course, files: Vec::new() };
        workspace.find_files()?;
        Ok(workspace)
    }

    pub(super) fn has_files(&self) -> bool {
        self.files.iter().any(|file| self.world.kind(file).is_ok())
    }

    /// The course is the one in the folder `course`, or else the one that [`init`](Self::init) was given.
    pub fn open(world: &Arc<dyn World>, folder: &Path, course: Option<&Path>) -> Result<Self, Error> {
        let shown = folder.display();
        if world.kind(folder).is_err() {
            return Err(Error::misuse(format!("there is no folder `{shown}`; `relish learn init {shown}` makes it")));
        }
        let workspace = Self::at(world, folder, course)?;
        refuse_a_course(&**world, folder)?;
        // A folder that is graded against a named course may be empty: the learner handed in nothing.
        if course.is_none() && !workspace.has_files() {
            let why =
                format!("`{shown}` holds no exercises; name the folder that does, or run `relish learn init DIR`");
            return Err(Error::misuse(why));
        }
        Ok(workspace)
    }

    /// Writes the starter of each exercise that has no file.
    pub fn init(world: &Arc<dyn World>, folder: &Path, course: Option<&Path>) -> Result<Written, Error> {
        // A faulty course leaves no folder behind.
        course.map(|course| Course::read(world, course)).transpose()?;
        world.create_folder(folder).map_err(cannot("make the folder", folder))?;
        refuse_a_course(&**world, folder)?;
        let workspace = Self::at(world, folder, course)?;
        if course.is_some() {
            workspace.copy_course()?;
        }
        let mut written = Written { new: 0, kept: 0 };
        for (exercise, path) in workspace.course.exercises.iter().zip(&workspace.files) {
            match world.create(path, &exercise.starter()) {
                Ok(()) => written.new += 1,
                Err(error) if error.kind() == ErrorKind::AlreadyExists => written.kept += 1,
                Err(error) => return Err(cannot("write", path)(error)),
            }
        }
        Ok(written)
    }

    fn copy_course(&self) -> Result<(), Error> {
        let copy = self.folder.join(COURSE_COPY);
        self.world.create_folder(&copy).map_err(cannot("make the folder", &copy))?;
        for Exercise { id, text, .. } in &self.course.exercises {
            let path = copy.join(format!("{id}.rel"));
            self.world.write(&path, text).map_err(cannot("write", &path))?;
        }
        let mut stale = rel_files(&*self.world, &copy)?.into_iter().filter(|(id, _)| !self.has_exercise(id));
        stale.try_for_each(|(_, path)| self.world.remove(&path).map_err(cannot("remove", &path)))
    }

    fn has_exercise(&self, id: &str) -> bool {
        self.course.exercises.iter().any(|exercise| exercise.id == id)
    }

    /// Looks again for each exercise's file.
    pub fn find_files(&mut self) -> Result<(), Error> {
        let present = rel_files(&*self.world, &self.folder)?;
        let file = |exercise: &Exercise| {
            let renumbered = |id: &str| split_id(id).1 == split_id(&exercise.id).1 && !self.has_exercise(id);
            let found =
                present.iter().find(|(id, _)| *id == exercise.id).or(present.iter().find(|(id, _)| renumbered(id)));
            found.map_or_else(|| self.folder.join(format!("{}.rel", exercise.id)), |(_, path)| path.clone())
        };
        self.files = self.course.exercises.iter().map(file).collect();
        Ok(())
    }

    /// For each exercise, its file, or where that should be.
    pub fn files(&self) -> &[PathBuf] {
        &self.files
    }

    /// The position of the exercise with this number, name or file.
    pub fn find(&self, wanted: &str) -> Result<usize, Error> {
        let stem = Path::new(wanted).file_name().and_then(|name| name.to_str()).unwrap_or(wanted);
        let stem = stem.strip_suffix(".rel").unwrap_or(stem);
        let ids = || self.course.exercises.iter().map(|exercise| exercise.id.as_str());
        let by_number = || stem.parse().ok().and_then(|number| ids().position(|id| split_id(id).0 == Some(number)));
        let by_name = || ids().position(|id| split_id(id).1 == split_id(stem).1);
        ids().position(|id| id == stem).or_else(by_number).or_else(by_name).ok_or_else(|| {
            let hint =
                did_you_mean(split_id(stem).1, ids().map(|id| split_id(id).1), "`relish learn check` lists them");
            Error::misuse(format!("there is no exercise `{wanted}`; {hint}"))
        })
    }

    /// For the learner, whose file may import any other.
    pub fn judge(&self, position: usize, limits: &Limits) -> Result<(), Failure> {
        let file = &self.files[position];
        if !self.world.is_file(file) {
            return Err(self.no_file());
        }
        self.course.exercises[position].judge(Source::file(file), limits)
    }

    /// The first exercise that fails, from the one at `start` on and then from the top.
    pub fn next_failure(&self, start: usize, limits: &Limits) -> Option<(usize, Failure)> {
        (start..self.files.len()).chain(0..start).find_map(|at| Some((at, self.judge(at, limits).err()?)))
    }

    /// A verdict as an object.
    pub fn to_json(&self, position: usize, verdict: &Result<(), Failure>) -> serde_json::Value {
        let (id, file) = (&self.course.exercises[position].id, self.files[position].display().to_string());
        let mut object = json!({ "exercise": id, "passed": verdict.is_ok(), "file": file });
        if let Err(failure) = verdict {
            object["failure"] = json!(failure.kind.name());
            object["message"] = json!(failure.to_string());
            failure.facts.iter().for_each(|(label, text)| object[label] = json!(text));
        }
        object
    }

    fn grade(&self, position: usize, allowed: &[PathBuf], limits: &Limits) -> Result<(), Failure> {
        let file = &self.files[position];
        if !self.world.is_file(file) && !self.world.is_link(file) {
            return Err(self.no_file());
        }
        self.course.exercises[position].grade(file, allowed, limits)
    }

    fn no_file(&self) -> Failure {
        Failure::new(Kind::NoFile, format!("there is no file; `relish learn init {}` writes it", self.folder.display()))
    }

    /// Judges on all threads, under grading's rule on imports, and gives each position with its verdict.
    pub fn grade_all(
        &self,
        positions: &[usize],
        allowed: &[PathBuf],
        limits: &Limits,
    ) -> impl Iterator<Item = (usize, Result<(), Failure>)> {
        let grade = move |position| self.grade(position, allowed, limits);
        let verdicts = self.world.map(positions, |&position| (position, grade(position)));
        verdicts.into_iter().map(move |(position, verdict)| {
            // The memory limit is the whole process's, so a neighbour may have used it up.
            let lacked_memory = positions.len() > 1 && verdict.as_ref().is_err_and(|failure| failure.lacked_memory);
            (position, if lacked_memory { grade(position) } else { verdict })
        })
    }
}

pub(super) fn course_copy(world: &dyn World, folder: &Path) -> Option<PathBuf> {
    Some(folder.join(COURSE_COPY)).filter(|copy| world.kind(copy).is_ok_and(|kind| kind == FileKind::Folder))
}

/// An author's folder is no place for a learner's files, and none of its files could pass.
fn refuse_a_course(world: &dyn World, folder: &Path) -> Result<(), Error> {
    let is_authors = |path: &Path| {
        let text = world.read(path).ok().and_then(|bytes| decode(&bytes).ok());
        text.is_some_and(|text| text.lines().any(opens_section))
    };
    // A learner's link may lead to a file that must not be opened.
    let files: Vec<_> = rel_files(world, folder)?.into_iter().filter(|(_, path)| !world.is_link(path)).collect();
    if files.is_empty() || !files.iter().all(|(_, path)| is_authors(path)) {
        return Ok(());
    }
    let shown = folder.display();
    Err(Error::misuse(format!(
        "`{shown}` is a course, not a learner's folder; `relish learn verify {shown}` tests it, and \
         `relish learn init DIR --course {shown}` hands it out"
    )))
}
