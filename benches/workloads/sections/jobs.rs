//! One thread against two, by the clock on the wall and so with start-up included.

use anyhow::Result;

use crate::bench::Bench;
use crate::process::Measured;
use crate::rows;
use crate::table::{self, Table, figure, optional};

/// Short searches, which a second thread must not slow, then long ones.
const ROWS: &[&str] =
    &["quines-1", "unsort-6", "quines-1000", "plain-quines-1000", "unsort-8", "typed-terms-100000", "logarithm-243"];

pub fn run(bench: &mut Bench) -> Result<String> {
    if !bench.has_jobs {
        eprintln!("note: this binary has no `--jobs`");
        return Ok(String::new());
    }
    let all = [rows::read("queries")?, rows::read("ordered")?, rows::read("tenfold")?].concat();
    let mut table = Table::new(&["workload", "1 job, wall ms", "2 jobs, wall ms", "2 jobs, MiB", "speed-up", "output"]);
    for name in ROWS {
        if !bench.options.wants_row(name) {
            continue;
        }
        let row = rows::find(&all, name)?;
        let (one, two) = (bench.cost_with_jobs(row, 1), bench.cost_with_jobs(row, 2));
        let wall = |cost: &Measured| cost.as_ref().map_or_else(String::clone, |cost| figure(cost.wall_ms));
        let both = one.as_ref().ok().zip(two.as_ref().ok());
        let speed_up = optional(both.map(|(one, two)| one.wall_ms / two.wall_ms));
        let output = both.map_or(table::NONE, |(one, two)| if one.output == two.output { "same" } else { "differs" });
        table.push([row.name.clone(), wall(&one), wall(&two), table::memory(&two), speed_up, output.to_owned()]);
    }
    Ok(table.to_string())
}
