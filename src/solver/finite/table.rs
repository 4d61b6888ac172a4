//! A goal whose ways on each give its integers values: `nth` of known lists, `member` of known tuples, a `match`.

use super::Var;
use super::domains::{Domains, ones};
use crate::solver::{Conflict, Outcome};

/// A column with more different values than this keeps only to its bounds, if there are others. It is likely to be a cost.
const MANY_VALUES: usize = 24;

/// A table of two narrow variables.
pub struct Pairs {
    pub vars: [Var; 2],
    /// For each of the two and each of its bits, what that leaves the other.
    partners: [Vec<u128>; 2],
}

impl Pairs {
    pub fn new(vars: [Var; 2], rows: &[i64], domains: &Domains) -> Self {
        let sides = vars.map(|var| domains[var]);
        let mut partners = sides.map(|side| vec![0; side.bits.ilog2() as usize + 1]);
        for row in rows.chunks(2).filter(|row| sides[0].contains(row[0]) && sides[1].contains(row[1])) {
            for (own, other) in [(0, 1), (1, 0)] {
                partners[own][(row[own] - i64::from(sides[own].base)) as usize] |= sides[other].bit(row[other]);
            }
        }
        Self { vars, partners }
    }

    pub fn size(&self) -> usize {
        self.partners[0].len().min(self.partners[1].len()) / 2
    }

    #[inline]
    pub fn propagate(&self, domains: &mut Domains) -> Outcome {
        let span = |side: usize| domains[self.vars[side]].high() - domains[self.vars[side]].low();
        let own = usize::from(span(1) < span(0));
        let ([walked, other], partners) = ([self.vars[own], self.vars[1 - own]], &self.partners[own]);
        let (mut left, mut kept, others) = (domains[walked].bits, 0, domains[other].bits);
        for bit in ones(left) {
            kept |= partners[bit];
            if partners[bit] & others == 0 {
                left ^= 1 << bit;
            }
        }
        domains.keep_bits(walked, left)?;
        domains.keep_bits(other, kept)
    }
}

pub struct Table {
    pub columns: Vec<Column>,
    /// The words of a set of rows.
    words: usize,
}

pub struct Column {
    pub var: Var,
    /// If it keeps only to its bounds: its values in rising order.
    values: Option<Vec<i64>>,
    /// For each bit of its domain, the rows that have that value. Or else for each of `values`, the rows that have a lower one.
    sets: Vec<u64>,
}

impl Table {
    /// `rows` has their cells, one row after another. They are at most 4,096.
    pub fn new(vars: &[Var], rows: &[i64], domains: &Domains) -> Self {
        let needed = (rows.len() / vars.len()).div_ceil(64);
        let words = [1, 2, 4, 16].into_iter().find(|&words| words >= needed).unwrap_or(64);
        assert!(needed <= words, "a table has too many rows");
        let column = |(at, &var): (usize, &Var)| {
            let (cells, domain) = (|| rows.iter().skip(at).step_by(vars.len()).copied(), domains[var]);
            let mut values = Vec::from_iter(cells());
            values.sort_unstable();
            values.dedup();
            let has_gaps = (values.len() as u64) < domain.size();
            let is_bounded = !domain.is_narrow() || (values.len() > MANY_VALUES && has_gaps);
            let mut sets =
                vec![0; words * if is_bounded { values.len() + 1 } else { domain.bits.ilog2() as usize + 1 }];
            for (row, value) in cells().enumerate().filter(|(_, value)| domain.contains(*value)) {
                let set = if is_bounded {
                    values.partition_point(|&other| other <= value)
                } else {
                    (value - i64::from(domain.base)) as usize
                };
                sets[set * words + row / 64] |= 1 << (row % 64);
            }
            if is_bounded {
                (words..sets.len()).for_each(|word| sets[word] |= sets[word - words]);
            }
            Column { var, values: is_bounded.then_some(values), sets }
        };
        Self { columns: vars.iter().enumerate().map(column).collect(), words }
    }

    pub fn size(&self) -> usize {
        self.columns
            .iter()
            .map(|column| if column.values.is_some() { 8 * self.words } else { column.sets.len() / 2 })
            .sum()
    }

    /// Whether a run leaves nothing for a second one. A bound may pass over a hole, and so rule out more rows.
    pub fn is_idempotent(&self, domains: &Domains) -> bool {
        self.columns.iter().all(|column| column.values.is_none() || !domains[column.var].is_narrow())
    }

    pub fn propagate(&self, domains: &mut Domains) -> Outcome {
        match self.words {
            1 => self.narrow::<1>(domains),
            2 => self.narrow::<2>(domains),
            4 => self.narrow::<4>(domains),
            16 => self.narrow::<16>(domains),
            _ => self.narrow::<64>(domains),
        }
    }

    fn narrow<const WORDS: usize>(&self, domains: &mut Domains) -> Outcome {
        let mut open = [u64::MAX; WORDS];
        for Column { var, values, sets } in &self.columns {
            let (domain, sets) = (&domains[*var], sets.as_chunks::<WORDS>().0);
            let allowed = match values {
                Some(values) => {
                    let [below, within] = [domain.low(), domain.high() + 1]
                        .map(|end| &sets[values.partition_point(|&value| value < end)]);
                    std::array::from_fn(|word| within[word] & !below[word])
                }
                None => ones(domain.bits)
                    .fold([0; WORDS], |all, bit| std::array::from_fn(|word| all[word] | sets[bit][word])),
            };
            open = std::array::from_fn(|word| open[word] & allowed[word]);
        }
        let meets = |set: &[u64; WORDS]| set.iter().zip(&open).fold(0, |all, (a, b)| all | a & b) != 0;
        meets(&open).then_some(()).ok_or(Conflict)?;
        for Column { var, values, sets } in &self.columns {
            let (domain, sets) = (&domains[*var], sets.as_chunks::<WORDS>().0);
            match values {
                _ if domain.is_fixed() => {}
                Some(values) => {
                    let lacks_some = |set: &[u64; WORDS]| meets(&set.map(|word| !word));
                    let [low, high] = [sets.partition_point(|set| !meets(set)), sets.partition_point(lacks_some)];
                    domains.at_least(*var, values[low - 1])?;
                    domains.at_most(*var, values[high - 1])?;
                }
                None => {
                    let lost = ones(domain.bits).filter(|&bit| !meets(&sets[bit])).fold(0, |all, bit| all | 1 << bit);
                    domains.keep_bits(*var, !lost)?;
                }
            }
        }
        Ok(())
    }
}
