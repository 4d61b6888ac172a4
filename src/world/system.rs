//! The world of a native process.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use rayon::iter::{IntoParallelIterator, ParallelIterator};
use tempfile::NamedTempFile;

use super::{FileKind, Join, World, check_size};
use crate::syntax::limits::MOST_FILE_BYTES;

/// The operating system: every file that the process can reach, its clock and its threads.
#[derive(Clone, Copy, Debug, Default)]
pub struct System;

impl System {
    /// Fails if [`World::write`] surely would, and changes nothing.
    pub fn check_writable(path: &Path) -> io::Result<()> {
        draft(path).map(drop)
    }
}

impl World for System {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        // Just past the limit, so that even an endless file is refused.
        let mut bytes = Vec::new();
        File::open(path)?.take(MOST_FILE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    fn read_data(&self, path: &Path, most_bytes: usize) -> io::Result<Vec<u8>> {
        let file = File::open(path)?;
        let size = file.metadata()?.len();
        check_size(size, most_bytes)?;
        // A file can hold more than its size says, as one that is still being written does.
        let mut bytes = Vec::with_capacity(size as usize);
        file.take(most_bytes as u64 + 1).read_to_end(&mut bytes)?;
        check_size(bytes.len() as u64, most_bytes).map(|()| bytes)
    }

    fn now(&self) -> Duration {
        static START: LazyLock<Instant> = LazyLock::new(Instant::now);
        START.elapsed()
    }

    fn kind(&self, path: &Path) -> io::Result<FileKind> {
        Ok(match path.metadata()? {
            entry if entry.is_file() => FileKind::File,
            entry if entry.is_dir() => FileKind::Folder,
            _ => FileKind::Other,
        })
    }

    fn is_link(&self, path: &Path) -> bool {
        path.is_symlink()
    }

    fn canonical(&self, path: &Path) -> io::Result<PathBuf> {
        path.canonicalize()
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<PathBuf>> {
        folder.read_dir()?.map(|entry| Ok(entry?.path())).collect()
    }

    fn write(&self, path: &Path, text: &str) -> io::Result<()> {
        let Some((mut draft, target)) = draft(path)? else { return fs::write(path, text) };
        draft.as_file_mut().write_all(text.as_bytes())?;
        Ok(draft.persist(target).map(drop)?)
    }

    fn create(&self, path: &Path, text: &str) -> io::Result<()> {
        File::create_new(path)?.write_all(text.as_bytes()).inspect_err(|_| drop(fs::remove_file(path)))
    }

    fn create_folder(&self, folder: &Path) -> io::Result<()> {
        fs::create_dir_all(folder)
    }

    fn remove(&self, path: &Path) -> io::Result<()> {
        fs::remove_file(path)
    }

    fn home(&self) -> Option<PathBuf> {
        std::env::home_dir()
    }

    fn spawn(&self, work: Box<dyn FnOnce() + Send>) -> Option<Join> {
        let thread = std::thread::Builder::new().stack_size(8 << 20).spawn(work).ok()?;
        Some(Box::new(|| drop(thread.join())))
    }

    fn in_parallel(&self, count: usize, task: &(dyn Fn(usize) + Sync)) {
        (0..count).into_par_iter().for_each(task);
    }
}

/// An empty file, and the path that it is to replace. None for a pipe or a device, which holds nothing to lose.
fn draft(path: &Path) -> io::Result<Option<(NamedTempFile, PathBuf)>> {
    if path.symlink_metadata().is_ok() && !path.is_file() && !path.is_dir() {
        return Ok(None);
    }
    let target = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let draft = tempfile::Builder::new().make_in(target.parent().unwrap_or(&target), |path| File::create_new(path))?;
    if target.exists() {
        // Renaming alone would replace even a file that is read-only.
        draft.as_file().set_permissions(File::options().write(true).open(&target)?.metadata()?.permissions())?;
    }
    Ok(Some((draft, target)))
}
