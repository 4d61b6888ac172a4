//! Searches that find nothing, each stopped after a minute, for the memory that they have come to hold.

use anyhow::Result;

use crate::bench::Bench;
use crate::table::{self, COST_HEADER, Table};

pub fn run(bench: &mut Bench) -> Result<String> {
    let mut table = Table::new(&COST_HEADER);
    for row in bench.chosen_rows("fruitless")? {
        let mut command = bench.relish();
        command.args(["--stats", "--timeout", "60", &row.file, "-e", &row.query]);
        let cost = bench.run(&mut command).and_then(|finished| match finished.stdout.contains("time limit") {
            true => finished.cost(row.answers),
            false => Err("it did not run until the time limit".to_owned()),
        });
        table.push(table::cost_cells(&row.name, &cost.inspect_err(|reason| bench.fail(&row.name, reason))));
    }
    Ok(table.to_string())
}
