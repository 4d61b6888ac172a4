//! All that the library needs from outside: files, the clock, threads and interruption.
//!
//! Invariant: the rest of the library asks a `World` for these, so a terminal, a browser, an editor and a grader differ
//! only here.

mod system;

use std::io::{self, ErrorKind};
use std::path::{Component, Path, PathBuf};
use std::time::Duration;

use unicode_normalization::UnicodeNormalization;

pub use self::system::System;
use crate::syntax::limits::MOST_FILE_BYTES;

/// What the library may use of the outside. Only [`read`](Self::read) and [`now`](Self::now) are required: by default
/// a world is read-only, has one thread, and has no folders or links.
///
/// ```
/// use std::{io, path::Path, sync::Arc, time::Duration};
/// use relish::{Session, Source, World};
///
/// struct OneFile;
///
/// impl World for OneFile {
///     fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
///         if path == "answer.rel" { Ok(b"let answer = 42".into()) } else { Err(io::ErrorKind::NotFound.into()) }
///     }
///
///     fn now(&self) -> Duration {
///         Duration::ZERO
///     }
/// }
///
/// let mut session = Session::in_world(Arc::new(OneFile));
/// session.define(Source::text("main.rel", "import \"answer.rel\""))?;
/// assert_eq!(session.query("answer")?.next().unwrap().result(), Some("42"));
/// # Ok::<(), relish::Error>(())
/// ```
pub trait World: Send + Sync {
    /// The bytes of a file. Of one that is too large to be source, a part that is too large will do.
    fn read(&self, path: &Path) -> io::Result<Vec<u8>>;

    /// All the bytes of a data file, which may be larger than source. If it has more than `most_bytes`, this fails with
    /// [`ErrorKind::FileTooLarge`]. By default it asks [`read`](Self::read), and so takes no more than that must give.
    fn read_data(&self, path: &Path, most_bytes: usize) -> io::Result<Vec<u8>> {
        let bytes = self.read(path)?;
        check_size(bytes.len() as u64, most_bytes.min(MOST_FILE_BYTES)).map(|()| bytes)
    }

    /// The time since some fixed moment. It never falls.
    fn now(&self) -> Duration;

    /// What is at `path`, after following links.
    fn kind(&self, path: &Path) -> io::Result<FileKind> {
        self.read(path).map(|_| FileKind::File)
    }

    /// Whether `path` is itself a symbolic link.
    fn is_link(&self, _path: &Path) -> bool {
        false
    }

    /// The one name of the file or folder at `path`, which must exist.
    fn canonical(&self, path: &Path) -> io::Result<PathBuf> {
        let path = without_dots(path);
        self.kind(&path).map(|_| path)
    }

    /// The file that the user has named.
    fn find(&self, path: &Path) -> Result<Found, Refused> {
        // A pipe such as `/dev/stdin` has no canonical path.
        Ok(Found { path: path.to_owned(), identity: self.canonical(path).unwrap_or_else(|_| path.to_owned()) })
    }

    /// The file that `import "written"` means, in a file whose imports start from `folder`.
    fn find_import(&self, folder: &Path, written: &str) -> Result<Found, Refused> {
        let path = as_stored(self, folder, Path::new(written));
        match self.kind(&path).map_err(Refused::Unreadable)? {
            FileKind::File => self.find(&path),
            FileKind::Folder => Err(Refused::Unreadable(ErrorKind::IsADirectory.into())),
            // To open a named pipe would wait for a writer.
            FileKind::Other => Err(Refused::Unreadable(ErrorKind::Unsupported.into())),
        }
    }

    /// The paths of all that is directly in `folder`, in any order.
    fn list(&self, _folder: &Path) -> io::Result<Vec<PathBuf>> {
        Err(ErrorKind::Unsupported.into())
    }

    /// Makes or replaces a file. A failure leaves the old file as it was, and no part of a new one.
    fn write(&self, _path: &Path, _text: &str) -> io::Result<()> {
        Err(ErrorKind::Unsupported.into())
    }

    /// Like [`write`](Self::write), but fails with [`ErrorKind::AlreadyExists`] rather than replace anything.
    fn create(&self, path: &Path, text: &str) -> io::Result<()> {
        if self.kind(path).is_ok() { Err(ErrorKind::AlreadyExists.into()) } else { self.write(path, text) }
    }

    /// Makes a folder, and those above it, unless they exist.
    fn create_folder(&self, _folder: &Path) -> io::Result<()> {
        Ok(())
    }

    /// Removes a file.
    fn remove(&self, _path: &Path) -> io::Result<()> {
        Err(ErrorKind::Unsupported.into())
    }

    /// The folder that `~` means at the prompt.
    fn home(&self) -> Option<PathBuf> {
        None
    }

    /// Starts `work` on a thread with a stack of 8 MiB. None if there is no thread to be had.
    fn spawn(&self, _work: Box<dyn FnOnce() + Send>) -> Option<Join> {
        None
    }

    /// Runs `task` once for each number below `count`, on any threads, and returns when all have ended.
    fn in_parallel(&self, count: usize, task: &(dyn Fn(usize) + Sync)) {
        (0..count).for_each(task);
    }

    /// Whether every search should stop now. [`Limits::interrupt`](crate::Limits::interrupt) stops just one.
    fn is_interrupted(&self) -> bool {
        false
    }
}

/// Waits for a thread to end.
pub type Join = Box<dyn FnOnce() + Send>;

/// What a path leads to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    /// An ordinary file.
    File,
    /// A folder.
    Folder,
    /// A pipe, a device or the like.
    Other,
}

/// A file that may be loaded.
#[derive(Clone, Debug)]
pub struct Found {
    /// As messages show it. The file's own imports start from its parent.
    pub path: PathBuf,
    /// The same for every path to one file.
    pub identity: PathBuf,
}

/// Why a file may not be loaded.
#[derive(Debug)]
pub enum Refused {
    /// It is missing, or is not an ordinary file.
    Unreadable(io::Error),
    /// It may not be read, whether or not it exists.
    Forbidden,
}

impl dyn World + '_ {
    pub(crate) fn is_file(&self, path: &Path) -> bool {
        self.kind(path).is_ok_and(|kind| kind == FileKind::File)
    }

    /// `task` of each item, by `in_parallel`.
    pub(crate) fn map<T: Sync, R: Send>(&self, items: &[T], task: impl Fn(&T) -> R + Sync) -> Vec<R> {
        let results: Vec<_> = items.iter().map(|_| std::sync::Mutex::new(None)).collect();
        self.in_parallel(items.len(), &|index| {
            let result = task(&items[index]);
            *results[index].lock().expect("each task has a lock of its own") = Some(result);
        });
        results.into_iter().map(|result| result.into_inner().ok().flatten().expect("every task has run")).collect()
    }
}

fn check_size(bytes: u64, most_bytes: usize) -> io::Result<()> {
    let too_large = || format!("it is larger than the limit of {} MiB", most_bytes >> 20);
    if bytes > most_bytes as u64 { Err(io::Error::new(ErrorKind::FileTooLarge, too_large())) } else { Ok(()) }
}

/// `path` with each `..` resolved as text, whatever links it passes through.
pub(crate) fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in path.components() {
        match (part, plain.components().next_back()) {
            (Component::ParentDir, Some(Component::Normal(_))) => _ = plain.pop(),
            _ => plain.push(part),
        }
    }
    plain
}

/// Source has its accents composed, but a stored name may have them apart, as one from macOS often does.
pub(crate) fn as_stored(world: &(impl World + ?Sized), folder: &Path, written: &Path) -> PathBuf {
    if written.as_os_str().is_ascii() {
        return folder.join(written);
    }
    written.iter().fold(folder.to_owned(), |folder, part| {
        let (composed, apart) = (folder.join(part), folder.join(part.to_string_lossy().nfd().collect::<String>()));
        if world.kind(&composed).is_err() && world.kind(&apart).is_ok() { apart } else { composed }
    })
}
