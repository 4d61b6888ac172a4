//! Markdown tables that also line up in a terminal, and the figures in them.

use std::fmt;

use crate::process::Measured;

pub const NONE: &str = "-";

/// The first column is set to the left, the others to the right. A table with no rows prints as nothing.
pub struct Table {
    lines: Vec<Vec<String>>,
}

impl Table {
    pub fn new(header: &[&str]) -> Self {
        Self { lines: vec![header.iter().map(|title| title.to_string()).collect()] }
    }

    pub fn push(&mut self, cells: impl IntoIterator<Item = String>) {
        let cells: Vec<String> = cells.into_iter().map(|cell| cell.replace('|', "\\|")).collect();
        assert_eq!(cells.len(), self.lines[0].len(), "a row must fit the header");
        self.lines.push(cells);
    }
}

impl fmt::Display for Table {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.lines.len() == 1 {
            return Ok(());
        }
        let width = |column: usize| self.lines.iter().map(|line| line[column].chars().count()).fold(3, usize::max);
        let widths: Vec<usize> = (0..self.lines[0].len()).map(width).collect();
        let mut rule: Vec<String> = widths.iter().map(|width| "-".repeat(width - 1) + ":").collect();
        rule[0] = "-".repeat(widths[0]);
        for line in [&self.lines[0], &rule].into_iter().chain(&self.lines[1..]) {
            write!(out, "| {:<1$} |", line[0], widths[0])?;
            line.iter().zip(&widths).skip(1).try_for_each(|(cell, width)| write!(out, " {cell:>width$} |"))?;
            writeln!(out)?;
        }
        writeln!(out)
    }
}

/// A figure to about three digits, which is more than a timing can be trusted for.
pub fn figure(value: f64) -> String {
    let decimals = [100.0, 10.0, 0.1, 0.01, 0.001].iter().filter(|bound| 0.0 < value && value < **bound).count();
    format!("{value:.decimals$}")
}

pub fn optional(value: Option<f64>) -> String {
    value.map_or(NONE.to_owned(), figure)
}

/// The CPU time, or why there is none.
pub fn time(cost: &Measured) -> String {
    cost.as_ref().map_or_else(String::clone, |cost| figure(cost.cpu_ms))
}

pub fn memory(cost: &Measured) -> String {
    optional(cost.as_ref().ok().and_then(|cost| cost.peak_mib))
}

/// The cells under `COST_HEADER`.
pub fn cost_cells(name: &str, cost: &Measured) -> [String; 4] {
    let steps = cost.as_ref().ok().and_then(|cost| cost.steps);
    [name.to_owned(), time(cost), steps.map_or(NONE.to_owned(), |steps| steps.to_string()), memory(cost)]
}

pub const COST_HEADER: [&str; 4] = ["workload", "relish ms", "steps", "MiB"];
pub const FAMILY_HEADER: [&str; 4] = ["family", "peer", "geometric mean of ratios", "least ratio"];

pub fn geometric_mean(ratios: &[f64]) -> f64 {
    ratios.iter().product::<f64>().powf(1.0 / ratios.len() as f64)
}

/// How many times longer `a` took than `b`.
pub fn time_ratio(a: &Measured, b: &Measured) -> Option<f64> {
    Some(a.as_ref().ok()?.cpu_ms / b.as_ref().ok()?.cpu_ms)
}
