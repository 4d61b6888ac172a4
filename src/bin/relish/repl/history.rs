//! The history file: one entry a line, each a JSON string. A line that is anything else is passed over.
//!
//! Invariant: the file is only ever appended to. rustyline's own history rewrites the file when another REPL has
//! changed it, which on a full disk would lose all of it.

use std::env;
use std::fs::{self, File, OpenOptions};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use etcetera::base_strategy::{BaseStrategy, Xdg};
use relish::{Message, Severity};

use crate::console;

pub const MOST_ENTRIES: usize = 10_000;
/// Only this much of the file's end is read, so that a long history does not slow the start.
const MOST_BYTES: u64 = 1 << 20;

pub struct History {
    path: Option<PathBuf>,
    /// Lines that could not be written. They are tried again with the next entry.
    unwritten: String,
    complained: bool,
}

impl History {
    /// Also gives the entries so far, oldest first.
    pub fn open() -> (Self, Vec<String>) {
        let path = location();
        let entries = path.as_deref().and_then(|path| read(path).ok()).unwrap_or_default();
        (Self { path, unwritten: String::new(), complained: false }, entries)
    }

    pub fn append(&mut self, entry: &str) {
        let Some(path) = &self.path else { return };
        self.unwritten += &format!("{}\n", serde_json::Value::from(entry));
        match write(path, &self.unwritten) {
            Ok(()) => self.unwritten.clear(),
            Err(_) if self.complained => {}
            Err(error) => {
                self.complained = true;
                let warning = format!("cannot write the history to {}: {error}", path.display());
                let advice = "the arrow keys still recall what you type now; RELISH_HISTORY names another file";
                console::message(&Message::placeless(Severity::Warning, warning, Some(advice)));
            }
        }
    }
}

fn location() -> Option<PathBuf> {
    if let Some(path) = env::var_os("RELISH_HISTORY") {
        return (!path.is_empty()).then(|| path.into());
    }
    Some(Xdg::new().ok()?.state_dir()?.join("relish/history"))
}

fn read(path: &Path) -> io::Result<Vec<String>> {
    let mut file = File::open(path)?;
    let length = file.metadata()?.len();
    file.seek(SeekFrom::Start(length.saturating_sub(MOST_BYTES)))?;
    let mut bytes = Vec::new();
    file.take(length).read_to_end(&mut bytes)?;
    Ok(bytes.split(|&byte| byte == b'\n').filter_map(|line| serde_json::from_slice(line).ok()).collect())
}

fn write(path: &Path, lines: &str) -> io::Result<()> {
    if let Some(folder) = path.parent() {
        fs::create_dir_all(folder)?;
    }
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let mut file = options.read(true).append(true).create(true).open(path)?;
    // A write that a full disk cut short must not spoil the entry after it.
    let mut last = [b'\n'];
    if file.metadata()?.len() > 0 {
        file.seek(SeekFrom::End(-1))?;
        file.read_exact(&mut last)?;
    }
    // One write, so that the lines of two REPLs cannot mix.
    file.write_all(format!("{}{lines}", if last == [b'\n'] { "" } else { "\n" }).as_bytes())
}
