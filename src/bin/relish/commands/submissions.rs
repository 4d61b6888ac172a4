//! Finds the files to grade.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use relish::text::printable;
use walkdir::{DirEntry, WalkDir};

use crate::console;

/// The submissions that `paths` name: each file, and in order the `.rel` files under each folder but the reference.
pub fn submissions(paths: &[PathBuf], reference: &Path) -> Result<Vec<PathBuf>> {
    let (reference, mut files) = ([entry(reference), reference.canonicalize().ok()], Vec::new());
    for path in paths {
        // A link that leads nowhere is a submission, and a broken one.
        path.symlink_metadata().with_context(|| format!("cannot read {}", path.display()))?;
        if !path.is_dir() {
            files.push(path.clone());
            continue;
        }
        let mut found = rel_files(path).with_context(|| format!("cannot read {}", path.display()))?;
        found.retain(|file| entry(file).is_none_or(|file| !reference.contains(&Some(file))));
        if found.is_empty() {
            bail!("{} holds no submissions; each is a file whose name ends in `.rel`", path.display());
        }
        files.extend(found);
    }
    Ok(files)
}

fn rel_files(folder: &Path) -> walkdir::Result<Vec<PathBuf>> {
    // Archives leave hidden files beside the real ones.
    let is_shown = |entry: &DirEntry| !entry.file_name().as_encoded_bytes().starts_with(b".");
    let mut files = Vec::new();
    for entry in WalkDir::new(folder).min_depth(1).sort_by_file_name().into_iter().filter_entry(is_shown) {
        let (kind, path) = entry.map(|entry| (entry.file_type(), entry.into_path()))?;
        if kind.is_dir() || !path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("rel")) {
            continue;
        }
        // Reading a named pipe would hold up the whole class. A link stays, for the rule on imports to judge.
        if kind.is_file() || kind.is_symlink() {
            files.push(path);
        } else {
            console::note(format!("{} is not an ordinary file, and is left out", printable(&path.to_string_lossy())));
        }
    }
    Ok(files)
}

/// The canonical path of a folder's entry itself. A student's link to the reference is not the reference.
fn entry(path: &Path) -> Option<PathBuf> {
    Some(std::path::absolute(path).ok()?.parent()?.canonicalize().ok()?.join(path.file_name()?))
}
