//! relish beside its peers, row by row and family by family.
//!
//! Invariant: a family has a mean only if every one of its rows has a ratio, so a failed row cannot improve it.

use anyhow::Result;

use crate::bench::Bench;
use crate::peers::Peer::{self, MiniKanren, Prolog};
use crate::rows::{self, Row};
use crate::table::{self, COST_HEADER, FAMILY_HEADER, NONE, Table, optional};

/// Rows whose ratios are summed up together.
struct Family {
    name: &'static str,
    peer: Peer,
    table: &'static str,
    /// None for all the rows of the table.
    rows: Option<&'static [&'static str]>,
}

const fn of_queries(name: &'static str, peer: Peer, rows: &'static [&'static str]) -> Family {
    Family { name, peer, table: "queries", rows: Some(rows) }
}

const FAMILIES: &[Family] = &[
    of_queries("relational interpreter", MiniKanren, &["quines-100", "twines-15", "thrines-2", "love-1000"]),
    of_queries(
        "plain interpreter",
        MiniKanren,
        &["plain-quines-100", "plain-twines-15", "plain-thrines-2", "plain-love-1000"],
    ),
    of_queries("lists and types", MiniKanren, &["splits-2000", "unsort-6", "unsort-7", "typed-terms-10000"]),
    of_queries("forward evaluation", Prolog, &["fib-30", "tak", "reverse-100000"]),
    of_queries("integer puzzles", Prolog, &["queens-8", "queens-30", "sudoku"]),
    Family { name: "ordered for miniKanren", peer: MiniKanren, table: "ordered", rows: None },
];

/// The peers of the rows that are in no family.
const OTHER_PEERS: &[(&str, Peer)] = &[("quines-1", MiniKanren), ("reverse-back-30", MiniKanren), ("money", Prolog)];

pub fn run(bench: &mut Bench) -> Result<String> {
    let mut report = Report::new();
    for family in FAMILIES {
        report.add_family(bench, family)?;
    }
    for row in rows::read("queries")? {
        if !FAMILIES.iter().flat_map(|family| family.rows.unwrap_or_default()).any(|name| *name == row.name) {
            let peer = OTHER_PEERS.iter().find(|(name, _)| *name == row.name_for_peer()).map(|(_, peer)| *peer);
            report.add_row(bench, &row, peer);
        }
    }
    Ok(report.text())
}

pub fn large(bench: &mut Bench) -> Result<String> {
    whole_table(bench, "large searches", "large")
}

/// Queries like those of `ordered.tsv` that the engine is never tuned on, to show whether tuning carries over.
pub fn aside(bench: &mut Bench) -> Result<String> {
    whole_table(bench, "kept aside", "aside")
}

/// One table, as a family of its own beside miniKanren.
fn whole_table(bench: &mut Bench, name: &'static str, table: &'static str) -> Result<String> {
    let mut report = Report::new();
    report.add_family(bench, &Family { name, peer: MiniKanren, table, rows: None })?;
    Ok(report.text())
}

struct Report {
    summary: Table,
    rows: Table,
}

impl Report {
    fn new() -> Self {
        Self {
            summary: Table::new(&FAMILY_HEADER),
            rows: Table::new(&[&COST_HEADER[..], &["peer", "peer ms", "peer MiB", "ratio"]].concat()),
        }
    }

    fn add_family(&mut self, bench: &mut Bench, family: &Family) -> Result<()> {
        let all = rows::read(family.table)?;
        let members: Vec<&Row> = match family.rows {
            Some(names) => names.iter().map(|name| rows::find(&all, name)).collect::<Result<_>>()?,
            None => all.iter().collect(),
        };
        let ratios: Vec<Option<f64>> = members.iter().map(|row| self.add_row(bench, row, Some(family.peer))).collect();
        if members.iter().all(|row| bench.options.wants_row(&row.name)) && !bench.options.no_peers {
            let ratios: Option<Vec<f64>> = ratios.into_iter().collect();
            let mean = ratios.as_deref().map(table::geometric_mean);
            let least = ratios.and_then(|all| all.into_iter().reduce(f64::min));
            self.summary.push([family.name.to_owned(), family.peer.name().to_owned(), optional(mean), optional(least)]);
        }
        Ok(())
    }

    /// Gives the peer's time over relish's.
    fn add_row(&mut self, bench: &mut Bench, row: &Row, peer: Option<Peer>) -> Option<f64> {
        if !bench.options.wants_row(&row.name) {
            return None;
        }
        let (ours, theirs) = match peer {
            Some(peer) => bench.cost_beside(peer, row),
            None => (bench.cost(row), None),
        };
        let theirs = theirs.unwrap_or(Err(NONE.to_owned()));
        let ratio = table::time_ratio(&theirs, &ours);
        let peer = peer.map_or(NONE, Peer::name).to_owned();
        let beside = [peer, table::time(&theirs), table::memory(&theirs), optional(ratio)];
        self.rows.push(table::cost_cells(&row.name, &ours).into_iter().chain(beside));
        ratio
    }

    fn text(&self) -> String {
        format!("{}{}", self.summary, self.rows)
    }
}
