//! Branch and bound over the simplex method, for the dense systems on which projection blows up.
//!
//! It may fail to end where the solutions over the rationals are unbounded, so it is only ever given a few branches,
//! and the Omega test keeps the last word.
//!
//! Invariant: the tableau has one common denominator, and the columns' values are integers within their limits.

use std::collections::VecDeque;

use super::effort::Effort;
use super::omega::Band;
use super::{Int, Verdict};

const MOST_BRANCHES: usize = 400;
/// The tableau is dense, so it is only built for this many entries.
const MOST_ENTRIES: usize = 10_000;

/// The least and greatest value of each quantity: the unknowns, then the bands.
type Limits = Vec<[Option<Int>; 2]>;

/// `denominator * rows[i] == sum of entries[i][j] * columns[j]`, where `rows` and `columns` name quantities.
struct Tableau {
    entries: Vec<Vec<Int>>,
    denominator: Int,
    rows: Vec<usize>,
    columns: Vec<usize>,
    column_values: Vec<Int>,
}

/// `values` suggests a value for each unknown, and holds a solution if the verdict is `Satisfiable`.
pub(super) fn solve(bands: &[&Band], values: &mut [Int], effort: &mut Effort) -> Verdict {
    let mut unknowns: Vec<usize> = bands.iter().flat_map(|band| &band.terms).map(|term| term.0 as usize).collect();
    unknowns.sort_unstable();
    unknowns.dedup();
    let count = unknowns.len();
    if count * bands.len() > MOST_ENTRIES {
        return Verdict::Unknown;
    }
    let row = |band: &&Band| {
        let coefficient = |&x: &usize| band.terms.iter().find(|term| term.0 as usize == x).map(|term| term.1.clone());
        unknowns.iter().map(|x| coefficient(x).unwrap_or_default()).collect()
    };
    let mut tableau = Tableau {
        entries: bands.iter().map(row).collect(),
        denominator: Int::ONE,
        rows: (count..count + bands.len()).collect(),
        columns: (0..count).collect(),
        column_values: unknowns.iter().map(|&x| values[x].clone()).collect(),
    };
    let mut root: Limits = vec![[None, None]; count];
    root.extend(bands.iter().map(|band| [band.low.clone(), band.high.clone()]));
    // Breadth first, since a dive can follow a thin wedge for ever.
    let mut branches = VecDeque::from([root]);
    for _ in 0..MOST_BRANCHES {
        let Some(mut limits) = branches.pop_front() else { return Verdict::Unsatisfiable };
        match tableau.fit(&limits, effort) {
            Verdict::Satisfiable => {}
            Verdict::Unsatisfiable => continue,
            Verdict::Unknown => break,
        }
        let scaled = tableau.scaled_values();
        let floor = |x: usize| scaled[x].div_floor(&tableau.denominator);
        let Some(x) = (0..count).find(|&x| !(&scaled[x] % &tableau.denominator).is_zero()) else {
            unknowns.iter().enumerate().for_each(|(x, &unknown)| values[unknown] = floor(x));
            return Verdict::Satisfiable;
        };
        let mut above = limits.clone();
        (above[x][0], limits[x][1]) = (Some(floor(x).plus(1)), Some(floor(x)));
        branches.extend([limits, above]);
    }
    Verdict::Unknown
}

/// The limit that `value / denominator` is beyond, and whether it is the lower one.
fn broken<'a>(limits: &'a [Option<Int>; 2], value: &Int, denominator: &Int) -> Option<(&'a Int, bool)> {
    match limits {
        [Some(low), _] if *value < low * denominator => Some((low, true)),
        [_, Some(high)] if *value > high * denominator => Some((high, false)),
        _ => None,
    }
}

impl Tableau {
    /// The value of each quantity, times the denominator.
    fn scaled_values(&self) -> Vec<Int> {
        let mut scaled = vec![Int::ZERO; self.rows.len() + self.columns.len()];
        for (&column, value) in self.columns.iter().zip(&self.column_values) {
            scaled[column] = value * &self.denominator;
        }
        for (&row, entries) in self.rows.iter().zip(&self.entries) {
            scaled[row] = entries.iter().zip(&self.column_values).fold(Int::ZERO, |sum, (k, v)| &sum + &(k * v));
        }
        scaled
    }

    /// Pivots until every quantity is within its limits. Always taking the lowest-numbered one rules out cycles.
    fn fit(&mut self, limits: &Limits, effort: &mut Effort) -> Verdict {
        for (&column, value) in self.columns.iter().zip(&mut self.column_values) {
            if let Some((limit, _)) = broken(&limits[column], value, &Int::ONE) {
                *value = limit.clone();
            }
        }
        while !effort.is_exhausted() {
            let length = 1 + self.denominator.bits() as usize / 8;
            effort.spend(2 + self.rows.len() * self.columns.len() * length / 8);
            let scaled = self.scaled_values();
            let breaches = self.rows.iter().enumerate().filter_map(|(i, &row)| {
                broken(&limits[row], &scaled[row], &self.denominator).map(|(limit, must_rise)| (i, limit, must_rise))
            });
            let Some((i, limit, must_rise)) = breaches.min_by_key(|breach| self.rows[breach.0]) else {
                return Verdict::Satisfiable;
            };
            let can_help = |&j: &usize| {
                let stop = &limits[self.columns[j]][usize::from(self.entries[i][j].is_positive() == must_rise)];
                !self.entries[i][j].is_zero() && stop.as_ref() != Some(&self.column_values[j])
            };
            let Some(j) = (0..self.columns.len()).filter(can_help).min_by_key(|&j| self.columns[j]) else {
                return Verdict::Unsatisfiable;
            };
            self.pivot(i, j);
            self.column_values[j] = limit.clone();
        }
        Verdict::Unknown
    }

    /// Swaps a row's quantity with a column's. Every entry is a determinant, so the divisions are exact.
    fn pivot(&mut self, i: usize, j: usize) {
        let mut solved = std::mem::take(&mut self.entries[i]);
        let pivot = std::mem::replace(&mut solved[j], -&self.denominator);
        let sign = if pivot.is_positive() { Int::ONE } else { Int::MINUS_ONE };
        solved.iter_mut().for_each(|entry| *entry = -&(&*entry * &sign));
        let pivot = pivot.abs();
        for row in self.entries.iter_mut().filter(|row| !row.is_empty()) {
            let factor = std::mem::take(&mut row[j]);
            for (entry, added) in row.iter_mut().zip(&solved) {
                *entry = &(&(&*entry * &pivot) + &(&factor * added)) / &self.denominator;
            }
        }
        (self.entries[i], self.denominator) = (solved, pivot);
        std::mem::swap(&mut self.rows[i], &mut self.columns[j]);
    }
}
