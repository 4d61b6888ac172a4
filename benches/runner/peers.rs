//! The systems that relish is compared with, each set up to run at its best. A missing one is reported, never fatal.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use tempfile::TempDir;

use crate::process::{self, Measured};

/// In the order in which they are loaded.
const SCHEME_FILES: &[&str] = &["minikanren.scm", "binary.scm", "scheme.scm", "queries.scm"];
const SET_UP_TIMEOUT: Duration = Duration::from_secs(300);

#[derive(Clone, Copy)]
pub enum Peer {
    MiniKanren,
    Prolog,
}

impl Peer {
    pub fn name(self) -> &'static str {
        match self {
            Self::MiniKanren => "miniKanren",
            Self::Prolog => "SWI-Prolog",
        }
    }
}

/// Each peer is looked for when it is first needed.
#[derive(Default)]
pub struct Peers {
    minikanren: OnceCell<Option<Compiled>>,
    prolog: OnceCell<Option<&'static str>>,
}

/// A miniKanren and our programs for it, as one object file.
struct Compiled {
    chez: &'static str,
    object: PathBuf,
    _folder: TempDir,
}

impl Peers {
    /// The command that runs the peer's query of that name, or that only starts it. None if the peer is missing.
    pub fn command(&self, peer: Peer, query: Option<&str>) -> Option<Command> {
        match peer {
            Peer::MiniKanren => {
                let compiled = self.minikanren.get_or_init(|| reported(peer, compile_minikanren())).as_ref()?;
                let mut command = Command::new(compiled.chez);
                command.arg("--script").arg(&compiled.object).args(query);
                Some(command)
            }
            Peer::Prolog => {
                let mut command = Command::new((*self.prolog.get_or_init(|| reported(peer, installed(&["swipl"]))))?);
                let goal = query.map_or("true".to_owned(), |name| format!("measure('{name}')"));
                command.args(["-O", "-g", &goal, "-t", "halt", "benches/peers/prolog.pl"]);
                Some(command)
            }
        }
    }
}

fn reported<T>(peer: Peer, found: Measured<T>) -> Option<T> {
    found.inspect_err(|reason| eprintln!("note: {} is left out: {reason}", peer.name())).ok()
}

/// The first of a program's names that runs.
fn installed(names: &[&'static str]) -> Measured<&'static str> {
    let runs = |name: &&str| process::run(Command::new(name).arg("--version"), SET_UP_TIMEOUT).is_ok();
    names.iter().copied().find(runs).ok_or_else(|| format!("`{}` is not installed", names[0]))
}

/// One module lets Chez inline across files, which is faster than loading them one by one. Compiling it beforehand
/// keeps the compiler out of the peer's peak memory.
fn compile_minikanren() -> Measured<Compiled> {
    let mut files = minikanren_files()?;
    files.extend(SCHEME_FILES.iter().map(|file| crate::root().join("benches/peers").join(file)));
    let chez = installed(&["chezscheme", "chez", "scheme"])?;
    let folder = tempfile::tempdir().map_err(|error| error.to_string())?;
    let [source, script, object] = ["peer.ss", "compile.ss", "peer.so"].map(|name| folder.path().join(name));
    let includes: String = files.iter().map(|file| format!("(include {})\n", quoted(file))).collect();
    let program = format!(
        "(module (measure) (import (except scheme subst))\n{includes})\n\
         (for-each measure (map string->symbol (command-line-arguments)))"
    );
    let compile = format!("(optimize-level 3) (compile-file {} {})", quoted(&source), quoted(&object));
    std::fs::write(&source, program).and(std::fs::write(&script, compile)).map_err(|error| error.to_string())?;
    process::run(Command::new(chez).arg("--script").arg(script), SET_UP_TIMEOUT)?.succeeded()?;
    Ok(Compiled { chez, object, _folder: folder })
}

/// The files that `MINIKANREN` lists, as `PATH` would. A folder stands for the files that faster-miniKanren loads.
fn minikanren_files() -> Measured<Vec<PathBuf>> {
    let setting = std::env::var_os("MINIKANREN").filter(|setting| !setting.is_empty());
    let setting = setting.ok_or("set MINIKANREN to its folder, or to the files to load")?;
    let mut files = Vec::new();
    for path in std::env::split_paths(&setting).map(|path| crate::root().join(path)) {
        if path.is_dir() {
            files.extend(Some(path.join("mk-vicare.scm")).filter(|file| file.exists()));
            files.push(path.join("mk.scm"));
        } else {
            files.push(path);
        }
    }
    match files.iter().find(|file| !file.is_file()) {
        Some(missing) => Err(format!("there is no file {}", missing.display())),
        None => Ok(files),
    }
}

/// A path as a Scheme string.
fn quoted(path: &Path) -> String {
    format!("\"{}\"", path.to_string_lossy().replace('\\', "\\\\").replace('"', "\\\""))
}
