//! A whole class's folders, graded against one course.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::workspace::course_copy;
use super::{Course, Failure, Workspace, cannot, rel_files};
use crate::tools::spreadsheet;
use crate::{Error, FileKind, World};

/// Some learners' folders.
pub struct Class {
    /// There is at least one, and all have the same course.
    pub learners: Vec<Workspace>,
}

impl Class {
    /// A folder that holds folders, and no `.rel` file, stands for those in it. One learner's folder is opened as by
    /// [`Workspace::open`]. In a class it may be empty, and its own copy of a course is not trusted.
    pub fn open(world: &Arc<dyn World>, folders: &[PathBuf], course: Option<&Path>) -> Result<Self, Error> {
        let mut all = Vec::new();
        for folder in folders {
            let is_folder = |path: &PathBuf| world.kind(path).is_ok_and(|kind| kind == FileKind::Folder);
            let mut inner = Vec::new();
            if is_folder(folder) && rel_files(&**world, folder)?.is_empty() {
                inner = world.list(folder).map_err(cannot("read the folder", folder))?;
            }
            inner.retain(|path| {
                is_folder(path) && path.file_name().is_some_and(|name| !name.as_encoded_bytes().starts_with(b"."))
            });
            inner.sort();
            // Any folder has folders in it, so it is taken for a class's only if one of them has exercises.
            let is_class = inner.iter().any(|path| Workspace::open(world, path, course).is_ok_and(|it| it.has_files()));
            all.extend(if is_class { inner } else { vec![folder.clone()] });
        }
        if let [only] = &all[..] {
            return Ok(Self { learners: vec![Workspace::open(world, only, course)?] });
        }
        let course = Arc::new(match (course, all.iter().find(|folder| course_copy(&**world, folder).is_some())) {
            (Some(course), _) => Course::read(world, course)?,
            (None, None) => Course::built_in(world),
            (None, Some(folder)) => {
                let why =
                    "has a course of its own, which its learner can change; name your copy with `--course FOLDER`";
                return Err(Error::misuse(format!("`{}` {why}", folder.display())));
            }
        });
        let learners = all.iter().map(|folder| Workspace::of(world, folder, course.clone()));
        Ok(Self { learners: learners.collect::<Result<_, _>>()? })
    }

    /// A row for each learner, with their `verdicts` on the exercises at `positions`. A spreadsheet finds no formula in it.
    pub fn csv(&self, positions: &[usize], verdicts: &[Vec<Result<(), Failure>>]) -> String {
        let ids = positions.iter().map(|&at| self.learners[0].course.exercises[at].id.as_str());
        let header = spreadsheet::row(["folder", "passed"].into_iter().chain(ids).map(spreadsheet::as_text));
        let rows = self.learners.iter().zip(verdicts).map(|(learner, verdicts)| {
            let name = spreadsheet::as_text(&learner.folder.display().to_string());
            let passed = verdicts.iter().flatten().count().to_string();
            let words = verdicts.iter().map(|verdict| verdict.as_ref().map_or_else(|it| it.kind.name(), |()| "passed"));
            spreadsheet::row([name, passed].into_iter().chain(words.map(str::to_owned)))
        });
        [header].into_iter().chain(rows).map(|row| row + "\n").collect()
    }
}
