//! Tasks of which no two may overlap. Their `Cases` are kept too; this adds edge finding, which weighs whole sets.

use super::Var;
use super::domains::Domains;
use crate::solver::{Outcome, require};

pub struct Schedule {
    /// The start of each, and its length.
    pub tasks: Vec<(Var, i64)>,
    windows: Vec<Window>,
}

struct Window {
    var: Var,
    length: i64,
    opens: i64,
    closes: i64,
    /// The earliest end of the tasks in question that open no sooner than this one.
    end_of_later: i64,
}

impl Schedule {
    pub fn new(tasks: Vec<(Var, i64)>) -> Self {
        Self { tasks, windows: Vec::new() }
    }

    pub fn propagate(&mut self, domains: &mut Domains) -> Outcome {
        // With time running backwards, the same reasoning bounds the ends.
        for is_mirrored in [false, true] {
            self.windows.clear();
            self.windows.extend(self.tasks.iter().map(|&(var, length)| {
                let (opens, closes) = (domains[var].low(), domains[var].high() + length);
                let (opens, closes) = if is_mirrored { (-closes, -opens) } else { (opens, closes) };
                Window { var, length, opens, closes, end_of_later: 0 }
            }));
            self.windows.sort_unstable_by_key(|window| window.opens);
            for last in 0..self.windows.len() {
                self.find_edges(self.windows[last].closes, |window, start| match is_mirrored {
                    false => domains.at_least(window.var, start),
                    true => domains.at_most(window.var, -start - window.length),
                })?;
            }
        }
        Ok(())
    }

    /// A task that cannot be fitted in among those that must end by `deadline` starts after them.
    fn find_edges(&mut self, deadline: i64, mut delay: impl FnMut(&Window, i64) -> Outcome) -> Outcome {
        let (mut work, mut end) = (0, i64::MIN / 2);
        for window in self.windows.iter_mut().rev() {
            if window.closes <= deadline {
                work += window.length;
                end = end.max(window.opens + work);
            }
            window.end_of_later = end;
        }
        require(end <= deadline)?;
        let mut end_of_earlier = i64::MIN / 2;
        for window in &self.windows {
            if window.closes <= deadline {
                end_of_earlier = end_of_earlier.max(window.opens + work);
                work -= window.length;
            } else if end_of_earlier + window.length > deadline {
                delay(window, end)?;
            } else if window.opens + work + window.length > deadline {
                delay(window, window.end_of_later)?;
            }
        }
        Ok(())
    }
}
