//! What a section measures with. Each row is measured once, so that every table of a run shows the same figure for it.

use std::collections::HashMap;
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use anyhow::Result;

use crate::options::Options;
use crate::peers::{Peer, Peers};
use crate::process::{self, Cost, Finished, Measured};
use crate::rows::{self, Row};

/// A run this long varies too little to be worth repeating.
const LONG_RUN_MS: f64 = 10_000.0;

pub struct Bench {
    pub options: Options,
    binary: PathBuf,
    peers: Peers,
    costs: HashMap<(Option<Peer>, String), Measured>,
    failures: Vec<String>,
}

impl Bench {
    pub fn new(options: Options) -> Result<Self> {
        let binary = options.relish.clone().unwrap_or_else(|| env!("CARGO_BIN_EXE_relish").into());
        let (peers, costs, failures) = Default::default();
        Ok(Self { options, binary, peers, costs, failures })
    }

    /// The rows of `workloads/TABLE.tsv` that the command line asks for.
    pub fn chosen_rows(&self, table: &str) -> Result<Vec<Row>> {
        Ok(rows::read(table)?.into_iter().filter(|row| self.options.wants_row(&row.name)).collect())
    }

    /// The binary under test.
    pub fn relish(&self) -> Command {
        Command::new(&self.binary)
    }

    /// The peer, set to run one query or only to start. None if it is missing or left out.
    pub fn peer(&self, peer: Peer, query: Option<&str>) -> Option<Command> {
        if self.options.no_peers { None } else { self.peers.command(peer, query) }
    }

    /// Runs a command once, under the timeout, at the top of the repository.
    pub fn run(&self, command: &mut Command) -> Measured<Finished> {
        process::run(command, Duration::from_secs(self.options.timeout))
    }

    /// relish's cost for a row, on one thread.
    pub fn cost(&mut self, row: &Row) -> Measured {
        self.cost_with_jobs(row, 1)
    }

    pub fn cost_with_jobs(&mut self, row: &Row, jobs: u32) -> Measured {
        let mut command = self.relish();
        command.args(["--stats", &row.file, "-e", &row.query]);
        if jobs > 1 {
            command.args(["--any-order", "--jobs", &jobs.to_string()]);
        }
        let name = if jobs == 1 { row.name.clone() } else { format!("{} with {jobs} jobs", row.name) };
        self.remembered(None, &name, command, row.answers)
    }

    /// The peer's cost for a row. None if the peer is missing or left out.
    pub fn peer_cost(&mut self, peer: Peer, row: &Row) -> Option<Measured> {
        let command = self.peer(peer, Some(row.name_for_peer()))?;
        Some(self.remembered(Some(peer), row.name_for_peer(), command, row.answers))
    }

    /// Records that relish failed a row, which makes the whole run fail.
    pub fn fail(&mut self, name: &str, reason: &str) {
        self.failures.push(format!("{name}: {reason}"));
    }

    pub fn failures(&self) -> &[String] {
        &self.failures
    }

    /// The best of the runs of a command, which must give this many answers.
    pub fn remembered(&mut self, peer: Option<Peer>, name: &str, mut command: Command, answers: usize) -> Measured {
        let key = (peer, name.to_owned());
        if let Some(known) = self.costs.get(&key) {
            return known.clone();
        }
        let cost = self.best_run(&mut command, answers);
        if let (None, Err(reason)) = (peer, &cost) {
            self.fail(name, reason);
        }
        self.costs.insert(key, cost.clone());
        cost
    }

    fn best_run(&self, command: &mut Command, answers: usize) -> Measured {
        let mut once = || self.run(command)?.succeeded()?.cost(answers);
        let first = once()?;
        let repeats = if first.cpu_ms < LONG_RUN_MS { self.options.runs - 1 } else { 0 };
        (0..repeats).try_fold(first, |best: Cost, _| Ok(best.best(once()?)))
    }
}
