//! Compiles a miniKanren together with our programs for it, with Chez Scheme.
//!
//! One module lets Chez inline across files, which is faster than loading them one by one. Compiling it beforehand
//! keeps the compiler out of the peer's time and peak memory.

use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

use crate::peers::{SET_UP_TIMEOUT, installed};
use crate::process::{self, Measured};

/// In the order in which they are loaded.
const WORKLOAD_FILES: &[&str] = &["minikanren.scm", "binary.scm", "scheme.scm", "queries.scm"];
const BARLIMAN_FOLDER: &str = "cocoa/Barliman/mk-and-rel-interp";
const BARLIMAN_FILES: &[&str] = &["mk/mk-vicare.scm", "mk/mk.scm", "interp.scm"];
/// Chez's own names that the peers define again.
const REDEFINED: &str = "subst condition";

/// An installed Chez, and the files of a miniKanren.
pub struct Chez {
    command: &'static str,
    library: Vec<PathBuf>,
    /// Holds what has been compiled.
    folder: TempDir,
}

impl Chez {
    /// With the files that `MINIKANREN` lists, as `PATH` would. A folder stands for those that faster-miniKanren loads.
    pub fn with_minikanren() -> Measured<Self> {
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
        Self::with(files)
    }

    /// With the miniKanren and the interpreter of the checkout that `BARLIMAN` names.
    pub fn with_barliman() -> Measured<Self> {
        let setting = std::env::var_os("BARLIMAN").filter(|setting| !setting.is_empty());
        let folder = crate::root().join(setting.ok_or("set BARLIMAN to its folder")?).join(BARLIMAN_FOLDER);
        Self::with(BARLIMAN_FILES.iter().map(|file| folder.join(file)).collect())
    }

    fn with(library: Vec<PathBuf>) -> Measured<Self> {
        if let Some(missing) = library.iter().find(|file| !file.is_file()) {
            return Err(format!("there is no file {}", missing.display()));
        }
        let command = installed(&["chezscheme", "chez", "scheme"])?;
        Ok(Self { command, library, folder: tempfile::tempdir().map_err(|error| error.to_string())? })
    }

    /// An object file that measures each query of the workloads that its arguments name.
    pub fn compile_workloads(&self) -> Measured<PathBuf> {
        let files: Vec<PathBuf> = WORKLOAD_FILES.iter().map(|file| our_file(file)).collect();
        let each = "(lambda (name) (measure (lambda () (answers (string->symbol name)))))";
        self.compile("workloads", &files, &format!("(for-each {each} (command-line-arguments))"))
    }

    /// An object file that measures the `(main)` of a program. It lasts until the next program is compiled.
    pub fn compile_program(&self, file: &Path) -> Measured<PathBuf> {
        self.compile("program", &[file.to_owned()], "(measure (lambda () (list (main))))")
    }

    pub fn run(&self, object: &Path) -> Command {
        let mut command = Command::new(self.command);
        command.arg("--script").arg(object);
        command
    }

    /// The files get a scope of their own, so that they may use a name that the library has inside.
    fn compile(&self, name: &str, files: &[PathBuf], start: &str) -> Measured<PathBuf> {
        let [source, script, object] = ["ss", "make", "so"].map(|end| self.folder.path().join(format!("{name}.{end}")));
        let (library, timer) = (includes(&self.library), includes(&[our_file("measure.scm")]));
        let ours = includes(files);
        let program =
            format!("(module () (import (except scheme {REDEFINED}))\n{library}{timer}(let ()\n{ours}{start}))");
        let compile = format!("(optimize-level 3) (compile-file {} {})", quoted(&source), quoted(&object));
        std::fs::write(&source, program).and(std::fs::write(&script, compile)).map_err(|error| error.to_string())?;
        process::run(&mut self.run(&script), SET_UP_TIMEOUT)?.succeeded()?;
        Ok(object)
    }
}

fn our_file(name: &str) -> PathBuf {
    crate::root().join("benches/peers").join(name)
}

fn includes(files: &[PathBuf]) -> String {
    files.iter().map(|file| format!("(include {})\n", quoted(file))).collect()
}

/// A path as a Scheme string.
fn quoted(path: &Path) -> String {
    format!("\"{}\"", path.to_string_lossy().replace('\\', "\\\\").replace('"', "\\\""))
}
