//! One thread against two with `--any-order`, by the clock on the wall and so with start-up included.

use anyhow::Result;

use crate::bench::Bench;
use crate::process::Measured;
use crate::rows;
use crate::table::{self, Table, figure, optional};

pub fn run(bench: &mut Bench) -> Result<String> {
    let mut table =
        Table::new(&["workload", "1 job, wall ms", "2 jobs, wall ms", "2 jobs, MiB", "speed-up", "answers"]);
    for row in &rows::read("threads")? {
        if !bench.options.wants_row(&row.name) {
            continue;
        }
        let (one, two) = (bench.cost_with_jobs(row, 1), bench.cost_with_jobs(row, 2));
        let wall = |cost: &Measured| cost.as_ref().map_or_else(String::clone, |cost| figure(cost.wall_ms));
        let both = one.as_ref().ok().zip(two.as_ref().ok());
        let speed_up = optional(both.map(|(one, two)| one.wall_ms / two.wall_ms));
        let output =
            both.map_or(table::NONE, |(one, two)| if one.output == two.output { "the same" } else { "others" });
        table.push([row.name.clone(), wall(&one), wall(&two), table::memory(&two), speed_up, output.to_owned()]);
    }
    Ok(table.to_string())
}
