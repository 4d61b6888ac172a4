//! `relish diff` with its default settings: the time to find a fault, and to grade a class.
//!
//! Invariant: a time is shown only for a run that gave the expected verdicts. It is that of the whole process.

#[path = "../../../tests/all/grading/class.rs"]
mod class;

use std::path::Path;

use anyhow::Result;

use crate::bench::Bench;
use crate::process::{Cost, Measured};
use crate::table::{self, Table, figure, optional};

const INTERPRETERS: &str = "examples/assignments/interpreters";
const STUDENTS: usize = 200;

fn best_run(bench: &mut Bench, name: &str, files: [&Path; 2], jobs: u32, verdicts: &[&str]) -> Measured {
    let mut command = bench.relish();
    command.args(["diff", "--json", "--stats", "--jobs", &jobs.to_string()]).args(files);
    let mut once = || {
        let finished = bench.run(&mut command)?;
        if class::verdicts(&finished.stdout) != verdicts {
            return Err("other verdicts than expected".to_owned());
        }
        finished.cost(verdicts.len())
    };
    let cost = once().and_then(|first| (1..bench.options.runs).try_fold(first, |best: Cost, _| Ok(best.best(once()?))));
    cost.inspect_err(|reason| bench.fail(name, reason))
}

pub fn faults(bench: &mut Bench) -> Result<String> {
    let mut table = Table::new(&["fault", "CPU ms of the whole process"]);
    let folder = crate::root().join(INTERPRETERS);
    let reference = folder.join("reference.rel");
    let mut files = folder.read_dir()?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    files.sort();
    for file in files.iter().filter(|&file| *file != reference) {
        let name = file.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        if bench.options.wants_row(&name) {
            let cost = best_run(bench, &name, [&reference, file], 1, &["differs"]);
            table.push([name, table::time(&cost)]);
        }
    }
    Ok(table.to_string())
}

pub fn class(bench: &mut Bench) -> Result<String> {
    let mut table =
        Table::new(&["submissions of five functions", "wall ms, one thread", "two threads", "times as fast"]);
    if bench.options.wants_row("class") {
        let folder = tempfile::tempdir()?;
        let verdicts = class::write(folder.path(), STUDENTS)?;
        let files = [Path::new("examples/assignments/lists.rel"), folder.path()];
        let costs = [1, 2].map(|jobs| best_run(bench, "class", files, jobs, &verdicts));
        let both = costs[0].as_ref().ok().zip(costs[1].as_ref().ok());
        if both.is_some_and(|(one, two)| one.output != two.output) {
            bench.fail("class", "the output depends on the number of threads");
        }
        let [one, two] =
            costs.each_ref().map(|cost| cost.as_ref().map_or_else(String::clone, |cost| figure(cost.wall_ms)));
        table.push([STUDENTS.to_string(), one, two, optional(both.map(|(one, two)| one.wall_ms / two.wall_ms))]);
    }
    Ok(table.to_string())
}
