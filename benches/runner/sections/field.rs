//! relish beside its peers on the whole programs of `benches/field/`.
//!
//! Invariant: no program drops out of a mean. One that relish does not end in time counts as if it had ended just then,
//! which makes the figure an upper bound, and any other program without a ratio leaves its family with no mean.

use anyhow::Result;

use crate::bench::Bench;
use crate::peers::Peer;
use crate::process::{self, Measured};
use crate::programs::{self, Program};
use crate::table::{self, COST_HEADER, FAMILY_HEADER, NONE, Table, figure};

/// A shorter time counts as this one: nobody waits for it, and it would let one easy program decide a mean.
const LEAST_MS: f64 = 5.0;

pub fn run(bench: &mut Bench) -> Result<String> {
    report(bench, "benches/field")
}

/// Programs of the same kinds that the engine is never tuned on, to show whether tuning carries over.
pub fn aside(bench: &mut Bench) -> Result<String> {
    report(bench, "benches/field/aside")
}

/// More programs on tables, data and integers, which the engine has been tuned on.
pub fn more(bench: &mut Bench) -> Result<String> {
    report(bench, "benches/field/more")
}

/// The programs on tables and data, with about ten times the work.
pub fn tenfold(bench: &mut Bench) -> Result<String> {
    report(bench, "benches/field/tenfold")
}

/// The peer's time over relish's.
#[derive(Clone, Copy)]
struct Ratio {
    value: f64,
    /// Whether the true ratio is lower, as relish ran out of time.
    upper_bound: bool,
}

fn report(bench: &mut Bench, folder: &str) -> Result<String> {
    let mut summary = Table::new(&FAMILY_HEADER);
    let mut rows = Table::new(&[&COST_HEADER[..], &["peer ms", "peer MiB", "ratio"]].concat());
    for family in programs::families(folder)? {
        let chosen: Vec<&Program> = family.programs.iter().filter(|each| bench.options.wants_row(&each.name)).collect();
        let ratios: Vec<_> = chosen.iter().map(|program| add_row(bench, &mut rows, program, family.peer)).collect();
        if chosen.len() == family.programs.len() && !bench.options.no_peers {
            let ratios: Option<Vec<Ratio>> = ratios.into_iter().collect();
            let [mean, least] = ratios.map_or([None; 2], |ratios| mean_and_least(&ratios).map(Some));
            summary.push([family.name, family.peer.name().to_owned(), cell(mean), cell(least)]);
        }
    }
    Ok(format!("{summary}{rows}"))
}

fn add_row(bench: &mut Bench, rows: &mut Table, program: &Program, peer: Peer) -> Option<Ratio> {
    let [ours, theirs] = costs(bench, program, peer);
    let timed_out = ours.as_ref().is_err_and(|reason| *reason == process::too_slow(bench.timeout()));
    let our_ms = match &ours {
        Ok(cost) => Some(cost.cpu_ms),
        Err(_) if timed_out => Some(bench.timeout().as_secs_f64() * 1000.0),
        Err(reason) => {
            bench.fail(&program.name, reason);
            None
        }
    };
    let ratio = our_ms.zip(theirs.as_ref().ok()).map(|(our_ms, theirs)| Ratio {
        value: theirs.cpu_ms.max(LEAST_MS) / our_ms.max(LEAST_MS),
        upper_bound: timed_out,
    });
    let beside = [table::time(&theirs), table::memory(&theirs), cell(ratio)];
    rows.push(table::cost_cells(&program.name, &ours).into_iter().chain(beside));
    ratio
}

/// relish's cost, and the peer's.
fn costs(bench: &Bench, program: &Program, peer: Peer) -> [Measured; 2] {
    let mut ours = bench.relish();
    ours.arg("--stats").arg(&program.ours.path);
    let theirs = bench.peer_program(peer, &program.theirs.path).unwrap_or(Err(NONE.to_owned()));
    bench.in_turns([(Ok(ours), &program.ours), (theirs, &program.theirs)], |(command, script)| {
        script.cost(bench.run(command.as_mut().map_err(|reason| reason.clone())?)?)
    })
}

fn mean_and_least(ratios: &[Ratio]) -> [Ratio; 2] {
    let values: Vec<f64> = ratios.iter().map(|ratio| ratio.value).collect();
    let upper_bound = ratios.iter().any(|ratio| ratio.upper_bound);
    let least = values.iter().copied().fold(f64::INFINITY, f64::min);
    [table::geometric_mean(&values), least].map(|value| Ratio { value, upper_bound })
}

fn cell(ratio: Option<Ratio>) -> String {
    match ratio {
        Some(Ratio { value, upper_bound: true }) => format!("< {}", figure(value)),
        Some(Ratio { value, upper_bound: false }) => figure(value),
        None => NONE.to_owned(),
    }
}
