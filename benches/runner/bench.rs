//! What a section measures with. A row keeps its cost, so that later tables of a run show the same figure for it.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::Result;

use crate::options::Options;
use crate::peers::{Peer, Peers};
use crate::process::{self, Finished, Measured};
use crate::rows::{self, Row};

/// A run this long varies too little to be worth repeating.
const LONG_RUN_MS: f64 = 10_000.0;

pub struct Bench {
    pub options: Options,
    binary: PathBuf,
    peers: Peers,
    costs: HashMap<String, Measured>,
    failures: Vec<String>,
}

impl Bench {
    pub fn new(options: Options) -> Result<Self> {
        let binary = options.relish.clone().unwrap_or_else(|| env!("CARGO_BIN_EXE_relish").into());
        let (peers, costs, failures) = Default::default();
        Ok(Self { options, binary, peers, costs, failures })
    }

    /// The rows of `benches/workloads/TABLE.tsv` that the command line asks for.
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

    /// The peer, set to run a whole program. None if it is missing or left out.
    pub fn peer_program(&self, peer: Peer, file: &Path) -> Option<Measured<Command>> {
        if self.options.no_peers { None } else { self.peers.program(peer, file) }
    }

    /// Runs a command once, under the timeout, at the top of the repository.
    pub fn run(&self, command: &mut Command) -> Measured<Finished> {
        process::run(command, self.timeout())
    }

    pub fn timeout(&self) -> Duration {
        Duration::from_secs(self.options.timeout)
    }

    /// The binary under test, set to run a row's query.
    pub fn query(&self, row: &Row) -> Command {
        let mut command = self.relish();
        command.args(["--stats", &row.file, "-e", &row.query]);
        command
    }

    /// relish's cost for a row.
    pub fn cost(&mut self, row: &Row) -> Measured {
        self.remembered(&row.name, self.query(row), row.answers)
    }

    /// `cost`, and the peer's, unless it is missing or left out. The two take turns, so that a slow spell of the
    /// machine falls on both.
    pub fn cost_beside(&mut self, peer: Peer, row: &Row) -> (Measured, Option<Measured>) {
        let Some(theirs) = self.peer(peer, Some(row.name_for_peer())) else { return (self.cost(row), None) };
        let [ours, theirs] = self.best_runs([self.query(row), theirs], row.answers);
        (self.remember(&row.name, ours), Some(theirs))
    }

    /// Records that relish failed a row, which makes the whole run fail.
    pub fn fail(&mut self, name: &str, reason: &str) {
        self.failures.push(format!("{name}: {reason}"));
    }

    pub fn failures(&self) -> &[String] {
        &self.failures
    }

    /// The best of the runs of a command of relish, which must give this many answers.
    pub fn remembered(&mut self, name: &str, command: Command, answers: usize) -> Measured {
        self.costs.get(name).cloned().unwrap_or_else(|| {
            let [cost] = self.best_runs([command], answers);
            self.remember(name, cost)
        })
    }

    fn remember(&mut self, name: &str, cost: Measured) -> Measured {
        if let Err(reason) = &cost {
            self.fail(name, reason);
        }
        self.costs.insert(name.to_owned(), cost.clone());
        cost
    }

    pub fn once(&self, command: &mut Command, answers: usize) -> Measured {
        self.run(command)?.succeeded()?.cost(answers)
    }

    fn best_runs<const N: usize>(&self, commands: [Command; N], answers: usize) -> [Measured; N] {
        self.in_turns(commands, |command| self.once(command, answers))
    }

    /// The best of the runs of each job. They take turns, and one that fails or takes long is not run again.
    pub fn in_turns<T, const N: usize>(&self, mut jobs: [T; N], once: impl Fn(&mut T) -> Measured) -> [Measured; N] {
        let mut costs = jobs.each_mut().map(&once);
        for _ in 1..self.options.runs {
            for (job, cost) in jobs.iter_mut().zip(&mut costs) {
                if let Some(best) = cost.clone().ok().filter(|best| best.cpu_ms < LONG_RUN_MS) {
                    *cost = once(job).map(|next| best.best(next));
                }
            }
        }
        costs
    }
}
