//! Large programs and large states, each at one size and at ten times that. The time is the whole process's.

use std::path::Path;

use anyhow::Result;

use crate::bench::Bench;
use crate::process::Measured;
use crate::table::{self, Table, figure};

/// A name, a size, and for any size a script and its number of answers.
type Job = (&'static str, usize, fn(usize) -> (String, usize));

fn each(count: usize, part: impl Fn(usize) -> String) -> String {
    (0..count).map(part).collect()
}

const FRESH: &str = "letrec fresh n = if n == 0 then [] else _ :: fresh (n - 1)";
const DOUBLED: &str = "letrec doubled n x = if n == 0 then x else doubled (n - 1) (x, x)";

const JOBS: [Job; 10] = [
    ("list-literal", 100_000, |n| (format!("length [{}]", each(n, |at| format!("{at}, "))), 1)),
    ("definitions", 10_000, |n| {
        (format!("let f0 x = x\n{}f{n} 0", each(n, |at| format!("let f{} x = f{at} x + 1\n", at + 1))), 1)
    }),
    ("either-arms", 5_000, |n| (format!("exists x. either {} end", each(n, |at| format!("| x == {at} "))), n)),
    ("match-arms", 5_000, |n| {
        (format!("exists x y. y == match x with {} end", each(n, |at| format!("| {at} -> {at} "))), n)
    }),
    ("facts-each-queried", 10_000, |n| {
        let table = each(n, |at| format!("| (a, b) == ({at}, {}) ", 2 * at));
        let query = format!("length (map (fun a -> grab all (exists b. fact a b)) (range 1 {n}))");
        (format!("let fact a b = either {table} end\n{query}"), 1)
    }),
    ("chained-unknowns", 100_000, |n| (format!("{FRESH}\nexists x. let xs = fresh {n} in x :: xs == xs ++ [1]"), 1)),
    ("disequalities", 5_000, |n| (format!("exists x. all (fun k -> x != k) (range 1 {n})"), 1)),
    ("disequal-pairs", 5_000, |n| (format!("exists x y. all (fun k -> (x, y) != (k, k)) (range 1 {n})"), 1)),
    ("members", 5_000, |n| (format!("exists x. member x (range 1 {n})"), n)),
    ("shared-structure", 10_000, |n| {
        (format!("{DOUBLED}\nexists x _y. _y == doubled {n} x && _y == doubled {n} 1"), 1)
    }),
];

fn measure(bench: &mut Bench, name: &str, script: &Path, answers: usize) -> Measured {
    let mut command = bench.relish();
    command.arg("--stats").arg(script);
    bench.remembered(name, command, answers)
}

pub fn run(bench: &mut Bench) -> Result<String> {
    let mut table = Table::new(&["job", "size", "wall ms", "MiB", "ten times: wall ms", "MiB"]);
    let folder = tempfile::tempdir()?;
    let script = folder.path().join("job.rel");
    for (name, size, write) in JOBS {
        if !bench.options.wants_row(name) {
            continue;
        }
        let mut cells = vec![name.to_owned(), size.to_string()];
        for size in [size, 10 * size] {
            let (source, answers) = write(size);
            std::fs::write(&script, source)?;
            let cost = measure(bench, &format!("{name} at {size}"), &script, answers);
            cells.extend([cost.as_ref().map_or_else(String::clone, |cost| figure(cost.wall_ms)), table::memory(&cost)]);
        }
        table.push(cells);
    }
    Ok(table.to_string())
}
