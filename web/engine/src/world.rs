//! The world in a browser: the files that the page has put here, its clock, and its Stop button.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, ErrorKind};
use std::path::{Component, Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use relish::{FileKind, Limits, MemoryLimit, World};
use serde_json::json;

use crate::host;

/// A tab on a small laptop can have this much, and as much again for what is growing.
const MOST_BYTES: usize = 512 << 20;

#[derive(Default)]
pub struct Browser {
    files: Mutex<BTreeMap<PathBuf, Vec<u8>>>,
    interrupt: Arc<AtomicBool>,
}

impl Browser {
    pub fn begin(&self) {
        self.interrupt.store(false, Ordering::Relaxed);
    }

    pub fn limits(&self) -> Limits {
        let mut limits = Limits::default();
        limits.max_memory = Some(MemoryLimit::new(MOST_BYTES, host::bytes_in_use));
        limits.interrupt = Some(self.interrupt.clone());
        limits
    }

    /// Makes, replaces or removes a file. Tells whether there was one.
    pub fn put(&self, path: PathBuf, bytes: Option<Vec<u8>>) -> bool {
        match bytes {
            Some(bytes) => self.files().insert(path, bytes).is_some(),
            None => self.files().remove(&path).is_some(),
        }
    }

    fn files(&self) -> MutexGuard<'_, BTreeMap<PathBuf, Vec<u8>>> {
        self.files.lock().expect("a panic aborts")
    }
}

/// The one name of a file. Above the top is the top.
fn plain(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in path.components() {
        match part {
            Component::Normal(name) => plain.push(name),
            Component::ParentDir => _ = plain.pop(),
            _ => {}
        }
    }
    plain
}

impl World for Browser {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.files().get(&plain(path)).cloned().ok_or_else(|| ErrorKind::NotFound.into())
    }

    fn read_data(&self, path: &Path, most_bytes: usize) -> io::Result<Vec<u8>> {
        let bytes = self.read(path)?;
        let too_large = || {
            io::Error::new(ErrorKind::FileTooLarge, format!("it is larger than the limit of {} MiB", most_bytes >> 20))
        };
        if bytes.len() > most_bytes { Err(too_large()) } else { Ok(bytes) }
    }

    fn now(&self) -> Duration {
        Duration::from_secs_f64(host::now() / 1000.0)
    }

    fn kind(&self, path: &Path) -> io::Result<FileKind> {
        let path = plain(path);
        match self.files().range(path.clone()..).next() {
            Some((file, _)) if *file == path => Ok(FileKind::File),
            Some((file, _)) if file.starts_with(&path) => Ok(FileKind::Folder),
            _ => Err(ErrorKind::NotFound.into()),
        }
    }

    fn canonical(&self, path: &Path) -> io::Result<PathBuf> {
        self.kind(path).map(|_| plain(path))
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<PathBuf>> {
        let (files, inside) = (self.files(), plain(folder));
        let names: BTreeSet<_> =
            files.keys().filter_map(|file| file.strip_prefix(&inside).ok()?.iter().next()).collect();
        Ok(names.into_iter().map(|name| folder.join(name)).collect())
    }

    /// The page offers the file as a download.
    fn write(&self, path: &Path, text: &str) -> io::Result<()> {
        host::send(&json!({ "kind": "file", "path": path.display().to_string(), "text": text }));
        Ok(())
    }

    /// Stop acts as Ctrl-C does, through the flag, so the note on where the effort went can still be made.
    fn is_interrupted(&self) -> bool {
        if host::wants_stop() {
            self.interrupt.store(true, Ordering::Relaxed);
        }
        false
    }
}
