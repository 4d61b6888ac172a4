//! Finds the files to grade.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use crate::console::{self, printable};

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
        let (mut folders, mut found) = (vec![path.clone()], Vec::new());
        while let Some(folder) = folders.pop() {
            let entries = folder.read_dir().and_then(Iterator::collect::<std::io::Result<Vec<_>>>);
            for entry in entries.with_context(|| format!("cannot read {}", folder.display()))? {
                // Archives leave hidden files beside the real ones. A link to a folder could lead in a circle.
                if entry.file_name().as_encoded_bytes().starts_with(b".") {
                } else if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                    folders.push(entry.path());
                } else if entry.path().extension().is_some_and(|extension| extension.eq_ignore_ascii_case("rel")) {
                    found.push(entry.path());
                }
            }
        }
        found.sort();
        // Reading a named pipe would hold up the whole class. A link stays, for the rule on imports to judge.
        found.retain(|file| {
            let is_special =
                file.symlink_metadata().is_ok_and(|metadata| !metadata.is_file() && !metadata.is_symlink());
            if is_special {
                console::note(format!(
                    "{} is not an ordinary file, and is left out",
                    printable(&file.to_string_lossy())
                ));
            }
            !is_special
        });
        found.retain(|file| entry(file).is_none_or(|file| !reference.contains(&Some(file))));
        if found.is_empty() {
            bail!("{} holds no submissions; each is a file whose name ends in `.rel`", path.display());
        }
        files.extend(found);
    }
    Ok(files)
}

/// The canonical path of a folder's entry itself. A student's link to the reference is not the reference.
fn entry(path: &Path) -> Option<PathBuf> {
    Some(std::path::absolute(path).ok()?.parent()?.canonicalize().ok()?.join(path.file_name()?))
}
