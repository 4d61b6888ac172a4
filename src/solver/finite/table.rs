//! A goal whose ways on each give its integers values: `nth` of known lists, `member` of known tuples, a `match`.

use std::collections::BTreeMap;

use smallvec::{SmallVec, smallvec};

use super::Var;
use super::domains::Domains;
use crate::solver::{Conflict, Outcome};

type RowSet = SmallVec<[u64; 4]>;

pub struct Table {
    pub columns: Vec<Column>,
    words: usize,
}

pub struct Column {
    pub var: Var,
    /// Its values in rising order, each with the rows that have it.
    values: Vec<(i64, RowSet)>,
}

impl Table {
    pub fn new(vars: &[Var], rows: &[Vec<i64>]) -> Self {
        let words = rows.len().div_ceil(64);
        let column = |(at, &var): (usize, &Var)| {
            let mut values = BTreeMap::<i64, RowSet>::new();
            for (number, row) in rows.iter().enumerate() {
                values.entry(row[at]).or_insert_with(|| smallvec![0; words])[number / 64] |= 1 << (number % 64);
            }
            Column { var, values: values.into_iter().collect() }
        };
        Self { columns: vars.iter().enumerate().map(column).collect(), words }
    }

    pub fn size(&self) -> usize {
        self.columns.iter().map(|column| column.values.len() * self.words).sum()
    }

    pub fn propagate(&self, domains: &mut Domains) -> Outcome {
        let (mut open, mut allowed): (RowSet, RowSet) = (smallvec![u64::MAX; self.words], smallvec![0; self.words]);
        let (open, allowed) = (&mut open[..], &mut allowed[..]);
        for Column { var, values } in &self.columns {
            let domain = domains[*var];
            for (_, rows) in values.iter().filter(|(value, _)| domain.contains(*value)) {
                allowed.iter_mut().zip(rows).for_each(|(all, word)| *all |= word);
            }
            open.iter_mut().zip(&mut *allowed).for_each(|(word, all)| *word &= std::mem::take(all));
        }
        for Column { var, values } in &self.columns {
            let domain = domains[*var];
            let has_row = |(value, rows): &&(i64, RowSet)| {
                domain.contains(*value) && rows.iter().zip(&*open).any(|(word, open)| word & open != 0)
            };
            let mut kept = values.iter().filter(has_row).map(|(value, _)| *value);
            if domain.is_narrow() {
                domains.keep_bits(*var, kept.fold(0, |bits, value| bits | domain.bit(value)))?;
            } else {
                let low = kept.next().ok_or(Conflict)?;
                domains.at_least(*var, low)?;
                domains.at_most(*var, kept.next_back().unwrap_or(low))?;
            }
        }
        Ok(())
    }
}
