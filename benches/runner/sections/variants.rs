//! Tables with no peer: relish alone, or beside its own cost on the workload that a row varies.

use anyhow::{Context, Result};

use crate::bench::Bench;
use crate::rows;
use crate::table::{self, COST_HEADER, Table, optional};

pub fn inverses(bench: &mut Bench) -> Result<String> {
    let mut table = Table::new(&COST_HEADER);
    for row in bench.chosen_rows("inverses")? {
        table.push(table::cost_cells(&row.name, &bench.cost(&row)));
    }
    Ok(table.to_string())
}

pub fn reversed(bench: &mut Bench) -> Result<String> {
    beside_base(bench, "reversed")
}

pub fn tenfold(bench: &mut Bench) -> Result<String> {
    beside_base(bench, "tenfold")
}

fn beside_base(bench: &mut Bench, variants: &str) -> Result<String> {
    let bases = rows::read("queries")?;
    let mut table = Table::new(&[&COST_HEADER[..], &["base", "base ms", "base MiB", "times as long"]].concat());
    for row in bench.chosen_rows(variants)? {
        let base = rows::find(&bases, row.base.as_ref().with_context(|| format!("`{}` has no base", row.name))?)?;
        let (cost, base_cost) = (bench.cost(&row), bench.cost(base));
        let ratio = optional(table::time_ratio(&cost, &base_cost));
        let beside = [base.name.clone(), table::time(&base_cost), table::memory(&base_cost), ratio];
        table.push(table::cost_cells(&row.name, &cost).into_iter().chain(beside));
    }
    Ok(table.to_string())
}
