//! `relish learn`: exercises that check themselves.
//!
//! Invariant: nothing records progress. An exercise is passed if the learner's file passes its checks today, and the
//! verdict depends on steps, never on the clock.

mod answers;
mod built_in;
mod checks;
mod difference;
mod exercise;
mod failure;
mod instances;
mod judge;
mod sides;
mod workspace;

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use exercise::Exercise;
pub use failure::{Failure, Kind};
pub use judge::Attempt;
pub use workspace::{Workspace, Written};

use crate::syntax::{Sources, clean, decode};
use crate::world::World;

/// Why a course, or a learner's folder, cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot {action} `{}`: {error}", path.display())]
    Io { action: &'static str, path: PathBuf, error: io::Error },
    #[error("{0}")]
    Invalid(String),
}

impl Error {
    fn io(action: &'static str, path: &Path) -> impl FnOnce(io::Error) -> Self {
        let path = path.to_owned();
        move |error| Self::Io { action, path, error }
    }
}

/// Exercises, in the order in which they are done.
pub struct Course {
    pub exercises: Vec<Exercise>,
}

impl Course {
    pub fn built_in(world: &Arc<dyn World>) -> Self {
        let parse = |&(id, text): &(&str, &str)| {
            Exercise::parse(world.clone(), id, &format!("course/{id}.rel"), &clean(text))
                .expect("the built-in exercises are well formed")
        };
        Self { exercises: built_in::EXERCISES.iter().map(parse).collect() }
    }

    /// The `.rel` files of a teacher's folder.
    pub fn read(world: &Arc<dyn World>, folder: &Path) -> Result<Self, Error> {
        let mut exercises = Vec::new();
        for (id, path) in rel_files(&**world, folder)? {
            let name = path.display().to_string();
            let text = decode(&world.read(&path).map_err(Error::io("read", &path))?).map_err(|fault| {
                let mut sources = Sources::default();
                Error::Invalid(without_severity(&fault.diagnostic(&name, &mut sources).render(&sources, false)))
            })?;
            exercises.push(Exercise::parse(world.clone(), &id, &name, &text).map_err(Error::Invalid)?);
        }
        if exercises.is_empty() {
            return Err(Error::Invalid(format!("`{}` holds no `.rel` files, so it is no course", folder.display())));
        }
        Ok(Self { exercises })
    }
}

/// Whoever prints an `Error` puts `error: ` before it.
fn without_severity(rendered: &str) -> String {
    rendered.strip_prefix("error: ").unwrap_or(rendered).to_owned()
}

/// Each `.rel` file directly in `folder` with its stem, by leading number and then by name. Hidden files, which editors
/// leave, are passed over.
fn rel_files(world: &dyn World, folder: &Path) -> Result<Vec<(String, PathBuf)>, Error> {
    let mut files = Vec::new();
    for path in world.list(folder).map_err(Error::io("read the folder", folder))? {
        let stem = path.file_name().and_then(|name| name.to_str()?.strip_suffix(".rel"));
        if let Some(stem) = stem.filter(|stem| !stem.starts_with('.') && world.is_file(&path)) {
            files.push((stem.to_owned(), path.clone()));
        }
    }
    files.sort_by_cached_key(|(stem, _)| (exercise::split_id(stem).0.unwrap_or(u64::MAX), stem.clone()));
    Ok(files)
}
