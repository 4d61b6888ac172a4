//! Where the loader gets files from.
//!
//! Invariant: the loader itself never touches the disk, so a `Files` decides all that a program can read or learn of it.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use unicode_normalization::UnicodeNormalization;

use crate::syntax::limits::MOST_FILE_BYTES;

pub trait Files: Send + Sync {
    /// The file that the user has named.
    fn find(&self, path: &Path) -> Result<Found, Refused>;

    /// The file that `import "written"` means, in a file whose imports start from `folder`.
    fn find_import(&self, folder: &Path, written: &str) -> Result<Found, Refused>;

    /// The bytes of a file that was found, for `syntax::decode`.
    fn read(&self, file: &Found) -> io::Result<Vec<u8>>;
}

pub struct Found {
    /// As messages show it. The file's own imports start from its parent.
    pub path: PathBuf,
    /// The same for every path to one file.
    pub identity: PathBuf,
}

pub enum Refused {
    Unreadable(io::Error),
    /// It may not be read, whether or not it exists.
    Forbidden,
}

/// Every file that the process can read.
pub struct Disk;

impl Files for Disk {
    fn find(&self, path: &Path) -> Result<Found, Refused> {
        // A pipe such as `/dev/stdin` has no canonical path.
        Ok(Found { path: path.to_owned(), identity: path.canonicalize().unwrap_or_else(|_| path.to_owned()) })
    }

    fn find_import(&self, folder: &Path, written: &str) -> Result<Found, Refused> {
        let path = as_on_disk(folder, Path::new(written));
        let kind = path.metadata().map_err(Refused::Unreadable)?.file_type();
        // To open a named pipe would wait for a writer.
        if !kind.is_file() {
            let why = if kind.is_dir() { io::ErrorKind::IsADirectory } else { io::ErrorKind::Unsupported };
            return Err(Refused::Unreadable(why.into()));
        }
        self.find(&path)
    }

    fn read(&self, file: &Found) -> io::Result<Vec<u8>> {
        read_source(&file.path)
    }
}

/// The bytes of a file, for `syntax::decode`. It stops just past the size limit, so even an endless file is refused.
pub fn read_source(path: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?.take(MOST_FILE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Source has its accents composed, but a name on disk may have them apart, as one from macOS often does.
pub fn as_on_disk(folder: &Path, written: &Path) -> PathBuf {
    if written.as_os_str().is_ascii() {
        return folder.join(written);
    }
    written.iter().fold(folder.to_owned(), |folder, part| {
        let (composed, apart) = (folder.join(part), folder.join(part.to_string_lossy().nfd().collect::<String>()));
        if !composed.exists() && apart.exists() { apart } else { composed }
    })
}
