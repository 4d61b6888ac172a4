//! Runs one process under a timeout, and reads the cost that it reports.
//!
//! Output goes to files, not pipes, so that no reader competes with the process that is measured.

use std::hash::BuildHasher;
use std::io::{Read, Seek};
use std::ops::Add;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use rustc_hash::FxBuildHasher;
use wait_timeout::ChildExt;

/// A result, or a few words on why there is none.
pub type Measured<T = Cost> = Result<T, String>;

/// A process that ended in time.
pub struct Finished {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
    pub wall_ms: f64,
}

/// What a query cost. All but `wall_ms` come from the process itself, which alone can leave its start-up out.
#[derive(Clone, Copy)]
pub struct Cost {
    pub cpu_ms: f64,
    pub wall_ms: f64,
    pub steps: Option<f64>,
    pub peak_mib: Option<f64>,
    /// A hash of the answers, whatever their order.
    pub output: u64,
}

pub fn run(command: &mut Command, timeout: Duration) -> Measured<Finished> {
    match run_or_kill(command, timeout) {
        Ok(finished) => finished.ok_or_else(|| too_slow(timeout)),
        Err(error) => Err(format!("cannot run {}: {error}", command.get_program().display())),
    }
}

/// The reason that `run` gives for a process that it had to end.
pub fn too_slow(timeout: Duration) -> String {
    format!("over {} s", timeout.as_secs())
}

fn run_or_kill(command: &mut Command, timeout: Duration) -> std::io::Result<Option<Finished>> {
    let (stdout, stderr) = (tempfile::tempfile()?, tempfile::tempfile()?);
    command.current_dir(crate::root()).stdin(Stdio::null()).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?);
    let started = Instant::now();
    let mut child = command.spawn()?;
    let Some(status) = child.wait_timeout(timeout)? else {
        child.kill()?;
        child.wait()?;
        return Ok(None);
    };
    let wall_ms = started.elapsed().as_secs_f64() * 1000.0;
    Ok(Some(Finished { status: status.code(), stdout: text_of(stdout)?, stderr: text_of(stderr)?, wall_ms }))
}

fn text_of(mut file: std::fs::File) -> std::io::Result<String> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

impl Finished {
    /// Itself if it succeeded; otherwise what it said about that.
    pub fn succeeded(self) -> Measured<Self> {
        if self.status == Some(0) {
            return Ok(self);
        }
        let stopped = self.stdout.lines().last().and_then(|line| line.strip_prefix("-- "));
        Err(stopped.or(self.stderr.lines().next()).unwrap_or("ended without a message").to_owned())
    }

    /// The cost on the last line like `stats: 1.5 ms CPU, 20 steps`, if there were this many answers.
    pub fn cost(&self, answers: usize) -> Measured {
        let found = self.stdout.lines().filter(|line| !line.starts_with("-- ")).count();
        if found != answers {
            return Err(format!("{found} answers, not {answers}"));
        }
        self.cost_on(self.stats().last().as_slice())
    }

    /// The cost of all its queries together.
    pub fn total_cost(&self) -> Measured {
        self.cost_on(&self.stats().collect::<Vec<_>>())
    }

    fn stats(&self) -> impl Iterator<Item = &str> {
        self.stderr.lines().filter_map(|line| line.strip_prefix("stats: "))
    }

    fn cost_on(&self, stats: &[&str]) -> Measured {
        let fields = stats.iter().flat_map(|line| line.split(", "));
        let figures = |unit| fields.clone().filter_map(move |field| field.strip_suffix(unit)?.parse().ok());
        Ok(Cost {
            cpu_ms: figures(" ms CPU").reduce(f64::add).ok_or("reported no CPU time")?,
            wall_ms: self.wall_ms,
            steps: figures(" steps").reduce(f64::add),
            peak_mib: figures(" MiB peak memory").reduce(f64::max),
            output: self.stdout.lines().map(|line| FxBuildHasher.hash_one(line)).fold(0, u64::wrapping_add),
        })
    }
}

impl Cost {
    /// The lesser times of two runs, and the greater memory.
    pub fn best(self, other: Self) -> Self {
        Self {
            cpu_ms: self.cpu_ms.min(other.cpu_ms),
            wall_ms: self.wall_ms.min(other.wall_ms),
            peak_mib: self.peak_mib.zip(other.peak_mib).map(|(a, b)| a.max(b)),
            ..self
        }
    }
}
