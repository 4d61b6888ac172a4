//! One thread against two with `--any-order`, by the clock on the wall and so with start-up included.
//!
//! The times are medians. The best of a few runs would favour one thread, which needs only one core to be undisturbed.

use std::process::Command;

use anyhow::Result;

use crate::bench::Bench;
use crate::process::{Cost, Measured};
use crate::rows::Row;
use crate::table::{Table, figure, optional};

/// A row's runs, which are made one after another.
struct Round {
    one_thread: Cost,
    two_threads: Cost,
    /// The mean time of two runs on one thread each, made at once. This shows what the machine's second core is worth.
    side_by_side_ms: f64,
}

pub fn run(bench: &mut Bench) -> Result<String> {
    let mut table = Table::new(&[
        "workload",
        "1 job, wall ms",
        "2 jobs, wall ms",
        "2 jobs, MiB",
        "speed-up",
        "of two processes",
        "answers",
    ]);
    for row in bench.chosen_rows("threads")? {
        match (0..bench.options.runs).map(|_| round(bench, &row)).collect::<Measured<Vec<Round>>>() {
            Ok(rounds) => table.push(cells(&row, &rounds)),
            Err(reason) => bench.fail(&row.name, &reason),
        }
    }
    Ok(table.to_string())
}

fn round(bench: &Bench, row: &Row) -> Measured<Round> {
    let one_thread = bench.once(&mut bench.query(row), row.answers)?;
    let two_threads = bench.once(bench.query(row).args(["--any-order", "--jobs", "2"]), row.answers)?;
    let timeout = bench.timeout();
    let wall_ms = |mut command: Command| Ok(crate::process::run(&mut command, timeout)?.succeeded()?.wall_ms);
    let (first, second) = (bench.query(row), bench.query(row));
    let (first, second): (Measured<f64>, Measured<f64>) = rayon::join(|| wall_ms(first), || wall_ms(second));
    Ok(Round { one_thread, two_threads, side_by_side_ms: f64::midpoint(first?, second?) })
}

fn cells(row: &Row, rounds: &[Round]) -> [String; 7] {
    let median = |time: fn(&Round) -> f64| {
        let mut times: Vec<f64> = rounds.iter().map(time).collect();
        times.sort_by(f64::total_cmp);
        f64::midpoint(times[(times.len() - 1) / 2], times[times.len() / 2])
    };
    let (one, two) = (median(|round| round.one_thread.wall_ms), median(|round| round.two_threads.wall_ms));
    let peak = rounds.iter().filter_map(|round| round.two_threads.peak_mib).reduce(f64::max);
    let are_same = rounds.iter().all(|round| round.one_thread.output == round.two_threads.output);
    [
        row.name.clone(),
        figure(one),
        figure(two),
        optional(peak),
        figure(one / two),
        figure(2.0 * one / median(|round| round.side_by_side_ms)),
        if are_same { "the same" } else { "others" }.to_owned(),
    ]
}
