//! `relish diff` with its default settings: the time to find a fault, and to grade a class.
//!
//! Invariant: a time is shown only for a run that gave the expected verdicts. It is that of the whole process.

#[path = "../../../tests/all/grading/class.rs"]
mod class;

use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::bench::Bench;
use crate::process::{Cost, Measured};
use crate::table::{self, Table, figure, optional};

const INTERPRETERS: &str = "examples/assignments/interpreters";
const ASSIGNMENTS: &str = "tests/assignments";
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
    for file in entries(&folder)?.iter().filter(|&file| *file != reference) {
        let name = file.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        if bench.options.wants_row(&name) {
            let cost = best_run(bench, &name, [&reference, file], 1, &["differs"]);
            table.push([name, table::time(&cost)]);
        }
    }
    Ok(table.to_string())
}

/// In each folder, a submission's name starts with `right` or `wrong`.
pub fn assignments(bench: &mut Bench) -> Result<String> {
    let mut table =
        Table::new(&["assignment", "found", "missed", "accused", "proved", "CPU ms each", "suite fails", "suite ms"]);
    for folder in entries(&crate::root().join(ASSIGNMENTS))? {
        let name = folder.file_name().unwrap_or_default().to_string_lossy().into_owned();
        if bench.options.wants_row(&name) {
            let row = assignment(bench, &folder, &entries(&folder)?).inspect_err(|reason| bench.fail(&name, reason));
            table.push([name].into_iter().chain(row.unwrap_or_else(|reason| vec![reason; 7])));
        }
    }
    Ok(table.to_string())
}

fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut paths = folder.read_dir()?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}

fn assignment(bench: &Bench, folder: &Path, files: &[PathBuf]) -> Measured<Vec<String>> {
    let reference = folder.join("reference.rel");
    let [right, wrong] = ["right", "wrong"].map(|kind| {
        Vec::from_iter(
            files.iter().filter(|file| file.file_name().is_some_and(|name| name.to_string_lossy().starts_with(kind))),
        )
    });
    let graded =
        bench.run(bench.relish().args(["diff", "--json", "--stats", "--jobs", "1"]).arg(&reference).arg(folder))?;
    let findings: Vec<serde_json::Value> = graded.stdout.lines().filter_map(|line| line.parse().ok()).collect();
    let verdicts = |file: &Path| {
        Vec::from_iter(
            findings.iter().filter(|it| it["file"].as_str() == file.to_str()).filter_map(|it| it["verdict"].as_str()),
        )
    };
    let faulted = |files: &[&PathBuf]| files.iter().filter(|file| verdicts(file).contains(&"differs")).count();
    let of_right = Vec::from_iter(right.iter().flat_map(|file| verdicts(file)));
    let proved = format!("{} of {}", of_right.iter().filter(|&&it| it == "equivalent").count(), of_right.len());
    let counts = [faulted(&wrong), wrong.len() - faulted(&wrong), faulted(&right)].map(|count| count.to_string());
    let each = figure(graded.total_cost()?.cpu_ms / (right.len() + wrong.len()) as f64);

    let suite = bench.run(bench.relish().arg("suite").arg(&reference))?.succeeded()?;
    let script = tempfile::NamedTempFile::new().and_then(|file| std::fs::write(&file, &suite.stdout).map(|()| file));
    let script = script.map_err(|error| error.to_string())?;
    let fails = |file: &&&PathBuf| {
        let run = bench.run(bench.relish().args(["--max-steps", "100000"]).arg(file).arg(script.path()));
        run.is_ok_and(|run| run.status != Some(0))
    };
    if right.iter().any(|file| fails(&file)) {
        return Err("the suite fails a right submission".to_owned());
    }
    let failed = format!("{} of {}", wrong.iter().filter(fails).count(), wrong.len());
    Ok(counts.into_iter().chain([proved, each, failed, figure(suite.wall_ms)]).collect())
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
