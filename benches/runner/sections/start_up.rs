//! What the other sections leave out: the time to start, load and end, by the clock on the wall.

use std::process::Command;

use anyhow::Result;

use crate::bench::Bench;
use crate::peers::Peer;
use crate::process::Measured;
use crate::table::{Table, figure};

/// A start is short, so it takes more runs to meet a quiet one.
const RUNS_EACH: u32 = 5;

pub fn run(bench: &mut Bench) -> Result<String> {
    let mut table = Table::new(&["start-up", "wall ms"]);
    if bench.options.wants_row("start-up") {
        let ours = quickest(bench, bench.relish().args(["-e", "1"]));
        if let Err(reason) = &ours {
            bench.fail("start-up", reason);
        }
        let mut show = |name: String, time: Measured<f64>| table.push([name, time.map_or_else(|why| why, figure)]);
        show("relish, with its prelude".to_owned(), ours);
        for peer in [Peer::MiniKanren, Peer::Prolog] {
            if let Some(mut command) = bench.peer(peer, None) {
                show(format!("{}, with the programs in `benches/peers/`", peer.name()), quickest(bench, &mut command));
            }
        }
    }
    Ok(table.to_string())
}

fn quickest(bench: &Bench, command: &mut Command) -> Measured<f64> {
    (0..bench.options.runs * RUNS_EACH)
        .try_fold(f64::INFINITY, |best, _| Ok(best.min(bench.run(command)?.succeeded()?.wall_ms)))
}
