//! `relish reach` on each program in `benches/workloads/reach/`, by wall-clock time, start-up included.

use anyhow::{Context, Result};

use crate::bench::Bench;
use crate::process::Measured;
use crate::table::{NONE, Table, figure};

/// Each program, and whether its target can be reached.
const PROGRAMS: &[(&str, bool)] = &[
    ("ack", true),
    ("backotter", true),
    ("blur", true),
    ("cpstak", true),
    ("dead", false),
    ("facehugger", true),
    ("noise", true),
    ("tak", true),
];

pub fn run(bench: &mut Bench) -> Result<String> {
    let mut table = Table::new(&["workload", "wall ms", "verdict"]);
    for &(program, reachable) in PROGRAMS {
        let (name, file) = (format!("reach-{program}"), format!("benches/workloads/reach/{program}.rel"));
        if !bench.options.wants_row(&name) {
            continue;
        }
        let text = std::fs::read_to_string(crate::root().join(&file)).context(file.clone())?;
        let target = text.lines().position(|line| line.trim_start().starts_with("error Target"));
        let place = format!("{file}:{}", target.with_context(|| format!("{file} has no target"))? + 1);
        match (0..bench.options.runs)
            .try_fold(f64::INFINITY, |best, _| once(bench, &place, reachable).map(|ms| best.min(ms)))
        {
            Ok(ms) => table.push([name, figure(ms), if reachable { "reached" } else { "unreachable" }.to_owned()]),
            Err(reason) => {
                bench.fail(&name, &reason);
                table.push([name, reason, NONE.to_owned()]);
            }
        }
    }
    Ok(table.to_string())
}

fn once(bench: &Bench, place: &str, reachable: bool) -> Measured<f64> {
    let finished = bench.run(bench.relish().args(["reach", place]))?.succeeded()?;
    let first = finished.stdout.lines().next().unwrap_or("-- nothing");
    let as_expected = if reachable { !first.starts_with("-- ") } else { first == "-- unreachable" };
    if as_expected { Ok(finished.wall_ms) } else { Err(format!("printed `{first}`")) }
}
