//! `relish learn`: exercises that check themselves.
//!
//! Nothing records progress. An exercise is passed if the learner's file passes its checks today, and the
//! verdict depends on steps, never on the clock.

mod answers;
mod built_in;
mod checks;
mod class;
mod difference;
mod exercise;
mod failure;
mod forbidden;
mod instances;
mod judge;
mod mutants;
mod sides;
mod workspace;

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use class::Class;
pub use exercise::Exercise;
pub use failure::{Failure, Kind};
pub use workspace::{Workspace, Written};

use crate::syntax::{Diagnostic, Sources, clean, decode};
use crate::{Error, Message, World};

/// Exercises, in the order in which they are done.
pub struct Course {
    /// There is at least one.
    pub exercises: Vec<Exercise>,
}

impl Course {
    /// The course that comes with relish. Attempts at it are read from `world`.
    pub fn built_in(world: &Arc<dyn World>) -> Self {
        let parse = |&(id, text): &(&str, &str)| {
            Exercise::parse(world.clone(), id, &format!("course/{id}.rel"), &clean(text))
                .expect("the built-in exercises are well formed")
        };
        Self { exercises: built_in::EXERCISES.iter().map(parse).collect() }
    }

    /// The `.rel` files of a teacher's folder.
    ///
    /// # Errors
    /// If there are none, or one is not a well-formed exercise.
    pub fn read(world: &Arc<dyn World>, folder: &Path) -> Result<Self, Error> {
        let mut exercises = Vec::new();
        for (id, path) in rel_files(&**world, folder)? {
            let name = path.display().to_string();
            let text = decode(&world.read(&path).map_err(cannot("read", &path))?).map_err(|fault| {
                let mut sources = Sources::default();
                unusable(fault.diagnostic(&name, &mut sources), &sources)
            })?;
            exercises.push(Exercise::parse(world.clone(), &id, &name, &text)?);
        }
        if exercises.is_empty() {
            return Err(Error::misuse(format!("`{}` holds no `.rel` files, so it is no course", folder.display())));
        }
        Ok(Self { exercises })
    }
}

/// For `map_err`.
fn cannot(action: &str, path: &Path) -> impl FnOnce(io::Error) -> Error {
    Error::io(format!("{action} `{}`", path.display()))
}

/// A fault in an author's file. It is no `Error::Invalid`, which would blame the learner's.
fn unusable(fault: Diagnostic, sources: &Sources) -> Error {
    Error::Misuse(Message::new(fault, sources).into())
}

/// Each `.rel` file directly in `folder` with its stem, by leading number and then by name. Hidden files, which editors
/// leave, are passed over.
fn rel_files(world: &dyn World, folder: &Path) -> Result<Vec<(String, PathBuf)>, Error> {
    let mut files = Vec::new();
    for path in world.list(folder).map_err(cannot("read the folder", folder))? {
        let stem = path.file_name().and_then(|name| name.to_str()?.strip_suffix(".rel"));
        if let Some(stem) = stem.filter(|stem| !stem.starts_with('.') && world.is_file(&path)) {
            files.push((stem.to_owned(), path.clone()));
        }
    }
    files.sort_by_cached_key(|(stem, _)| (exercise::split_id(stem).0.unwrap_or(u64::MAX), stem.clone()));
    Ok(files)
}
