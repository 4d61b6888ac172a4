//! Writes a file that the user has named.
//!
//! Invariant: a write that fails, as on a full disk, leaves the old file as it was, and no part of a new one.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tempfile::{Builder, NamedTempFile};

pub fn write(path: &Path, text: &str) -> Result<()> {
    let written = draft(path).and_then(|draft| match draft {
        Some((mut draft, target)) => {
            draft.as_file_mut().write_all(text.as_bytes())?;
            Ok(draft.persist(target).map(drop)?)
        }
        None => fs::write(path, text),
    });
    written.with_context(|| format!("cannot write {}", path.display()))
}

/// Fails if `write` surely would, and changes nothing.
pub fn check_writable(path: &Path) -> Result<()> {
    draft(path).map(drop).with_context(|| format!("cannot write {}", path.display()))
}

/// An empty file, and the path that it is to replace. None for a pipe or a device, which holds nothing to lose.
fn draft(path: &Path) -> io::Result<Option<(NamedTempFile, PathBuf)>> {
    if path.symlink_metadata().is_ok() && !path.is_file() && !path.is_dir() {
        return Ok(None);
    }
    let target = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let draft = Builder::new().make_in(target.parent().unwrap_or(&target), |path| File::create_new(path))?;
    if target.exists() {
        // Renaming alone would replace even a file that is read-only.
        draft.as_file().set_permissions(File::options().write(true).open(&target)?.metadata()?.permissions())?;
    }
    Ok(Some((draft, target)))
}
