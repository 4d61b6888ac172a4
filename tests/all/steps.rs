//! A guard on speed that needs no clock: each workload in `steps.tsv` must give its answers within the number
//! of steps written there, and of replays, the work of getting back to a suspended path. Both are the same on every run.
//!
//! After a deliberate change to the search, `UPDATE_STEPS=1 cargo test --test all steps` writes new bounds. To guard
//! another row of the benchmark's tables, add its name on a line of its own and do the same.

use rayon::prelude::*;
use relish::{Session, Source};

use crate::support::{PATIENCE, files_under, root};

const TABLE: &str = "benches/workloads/steps.tsv";
/// A longer workload belongs in the benchmark alone.
const MOST_STEPS: u64 = 2_000_000;

/// A new bound leaves this much room, so that a small change to the prelude or the compiler needs no new table.
fn with_room(count: u64) -> u64 {
    count + count / 10 + 10
}

/// The lines of a table after its header, as fields.
fn rows(path: &std::path::Path) -> Vec<Vec<String>> {
    let text = std::fs::read_to_string(path).unwrap();
    text.lines().skip(1).map(|line| line.split('\t').map(str::to_owned).collect()).collect()
}

/// The steps and replays that a workload takes to give all its answers, unless that is over `limit` steps.
fn measure(name: &str, limit: u64) -> Result<[u64; 2], String> {
    let tables =
        files_under(&root().join("benches/workloads"), "tsv").into_iter().filter(|path| !path.ends_with(TABLE));
    let row = tables.flat_map(|path| rows(&path)).find(|row| row[0] == name).ok_or(format!("{name}: no such row"))?;
    let (file, wanted, query) = (&row[1], row[2].parse::<usize>().unwrap(), &row[3]);
    let mut session = Session::new();
    session.settings_mut().limits.max_steps = Some(limit);
    session.settings_mut().limits.timeout = Some(PATIENCE);
    session.define(Source::file(&root().join("benches/workloads").join(file))).unwrap();
    let mut answers = session.query(query).unwrap();
    let (found, report) = (answers.by_ref().count(), answers.report());
    if found != wanted || report.status != relish::Status::Success {
        return Err(format!("{name}: wanted {wanted} answers, and got {}", report.closing_line.unwrap_or_default()));
    }
    Ok([answers.stats().steps(), answers.stats().replays])
}

/// What is wrong with a row of the table. A bound that is far too high would let a slowdown through, so it is wrong too.
fn fault(row: &[String]) -> Option<String> {
    let bounds = [1, 2].map(|column| row.get(column).map_or(0, |bound| bound.parse::<u64>().unwrap()));
    let [steps, replays] = match measure(&row[0], 2 * bounds[0]) {
        Ok(counts) => counts,
        Err(fault) => return Some(fault),
    };
    let fits = steps <= bounds[0] && replays <= bounds[1] && bounds[0] <= 3 * with_room(steps);
    (!fits).then(|| format!("{}: {steps} steps and {replays} replays, against bounds of {bounds:?}", row[0]))
}

#[test]
fn workloads_keep_within_their_steps() {
    let path = root().join(TABLE);
    let table = rows(&path);
    assert!(!table.is_empty());
    if std::env::var_os("UPDATE_STEPS").is_some() {
        let line = |row: &Vec<String>| {
            let [steps, replays] = measure(&row[0], MOST_STEPS).unwrap().map(with_room);
            format!("{}\t{steps}\t{replays}\n", row[0])
        };
        let lines: String = table.par_iter().map(line).collect();
        return std::fs::write(path, format!("name\tsteps\treplays\n{lines}")).unwrap();
    }
    let faults: Vec<String> = table.par_iter().filter_map(|row| fault(row)).collect();
    assert!(faults.is_empty(), "{}\nIf this is meant, run the test with UPDATE_STEPS=1.", faults.join("\n"));
}
