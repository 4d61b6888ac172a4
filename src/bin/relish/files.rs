//! Writes a file that the user has named.
//!
//! Invariant: a write that fails, as on a full disk, leaves the old file as it was, and no part of a new one.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Write};
use std::path::Path;

use anyhow::{Context, Result};

pub fn write(path: &Path, text: &str) -> Result<()> {
    let written = match path.symlink_metadata() {
        Err(_) => create(path, text),
        Ok(_) if path.is_file() => replace(path, text),
        // Such as a pipe or a device, which holds nothing to lose.
        Ok(_) => fs::write(path, text),
    };
    written.with_context(|| format!("cannot write {}", path.display()))
}

/// Fails if `write` surely would, and changes nothing.
pub fn check_writable(path: &Path) -> Result<()> {
    let opened = match path.symlink_metadata() {
        Err(_) => File::create_new(path).and_then(|_| fs::remove_file(path)),
        Ok(_) if path.is_file() || path.is_dir() => OpenOptions::new().write(true).open(path).map(drop),
        Ok(_) => Ok(()),
    };
    opened.with_context(|| format!("cannot write {}", path.display()))
}

fn create(path: &Path, text: &str) -> io::Result<()> {
    let written = File::create_new(path)?.write_all(text.as_bytes());
    written.inspect_err(|_| drop(fs::remove_file(path)))
}

fn replace(path: &Path, text: &str) -> io::Result<()> {
    // Renaming alone would replace even a file that is read-only.
    let permissions = OpenOptions::new().write(true).open(path)?.metadata()?.permissions();
    let path = path.canonicalize()?;
    let draft = path.with_added_extension(format!("{}.tmp", std::process::id()));
    create(&draft, text)?;
    let replaced = fs::set_permissions(&draft, permissions).and_then(|()| fs::rename(&draft, &path));
    replaced.inspect_err(|_| drop(fs::remove_file(&draft)))
}
