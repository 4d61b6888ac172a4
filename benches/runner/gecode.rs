//! Gecode, on MiniZinc models that are flattened first.

use std::path::Path;
use std::process::Command;

use tempfile::TempDir;

use crate::peers::{SET_UP_TIMEOUT, installed};
use crate::process::{self, Finished, Measured};

/// FlatZinc's line for a search that has been gone through, with solutions and without.
const PROOFS: [&str; 2] = ["==========", "=====UNSATISFIABLE====="];

pub struct Gecode {
    folder: TempDir,
}

impl Gecode {
    pub fn new() -> Measured<Self> {
        installed(&["minizinc"])?;
        Ok(Self { folder: TempDir::new().map_err(|error| error.to_string())? })
    }

    /// The command that solves a model, with the flags on its `% flags:` line.
    pub fn program(&self, model: &Path) -> Measured<Command> {
        let text = std::fs::read_to_string(model).map_err(|error| error.to_string())?;
        let flat = self.folder.path().join("model.fzn");
        let mut flatten = Command::new("minizinc");
        flatten.args(["--compile", "--solver", "gecode", "--no-output-ozn", "--fzn"]).arg(&flat).arg(model);
        process::run(&mut flatten, SET_UP_TIMEOUT)?.succeeded()?;
        let flags = text.lines().filter_map(|line| line.strip_prefix("% flags:")).flat_map(str::split_whitespace);
        let mut solve = Command::new("fzn-gecode");
        solve.arg("-s").args(flags).arg(flat);
        Ok(solve)
    }
}

/// A run as the other peers report one: its values and its count of solutions, then the time of the search alone.
pub fn plain(run: Finished) -> Measured<Finished> {
    let lines = || run.stdout.lines();
    let stat = |name: &str| lines().find_map(|line| line.strip_prefix("%%%mzn-stat: ")?.strip_prefix(name));
    let seconds: f64 = stat("solveTime=").and_then(|time| time.parse().ok()).ok_or("reported no time")?;
    lines().find(|line| PROOFS.contains(line)).ok_or("gave no proof")?;
    let is_number = |line: &&str| line.split_once(" = ").is_some_and(|(_, value)| value.parse::<i64>().is_ok());
    let best = lines().filter_map(|line| line.strip_suffix(';')).find(is_number);
    let stdout = best.or(stat("solutions=")).unwrap_or_default().to_owned();
    Ok(Finished { stdout, stderr: format!("stats: {} ms CPU", seconds * 1000.0), ..run })
}
