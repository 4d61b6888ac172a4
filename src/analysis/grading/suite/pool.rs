//! The inputs that a suite is chosen from: one for each cheap path, and one for each path that gets somewhere new.

use std::ops::ControlFlow;

use rustc_hash::FxHashSet;

use crate::analysis::grading::coverage::{Tracer, visits_any};
use crate::analysis::grading::explore::{End, Explorer};
use crate::analysis::grading::harness::Harness;
use crate::analysis::grading::{Reference, samples};
use crate::core::ExprId;
use crate::engine::{Style, Term};

/// Past this many inputs, only those that get somewhere new are kept.
const ROOM: usize = 300;

/// A function with one path for each length has little new to show after this many.
const ROOM_FOR_LONG_INPUTS: usize = 40;
const LONG_INPUT: usize = 40;

const LARGE_CANDIDATES: usize = 3000;
const LARGEST_NUMBER: u64 = 16;
const LONGEST_RUN: u64 = 2000;

/// Inputs on which the first function of `harness` gives a value or an error, and that evaluate as many of `goals` as can
/// be. The search stops early once it has room for no more and has met all of `wanted`.
pub fn gather(
    reference: &Reference,
    harness: &Harness<'_>,
    goals: &FxHashSet<ExprId>,
    wanted: &[ExprId],
) -> Vec<Vec<Term>> {
    let options = &reference.options;
    let mut explorer = Explorer::new(harness, options, 4, goals.clone());
    let mut pool =
        Pool { tracer: Tracer::new(harness, goals.clone()), unmet: goals.clone(), found: Vec::new(), room: ROOM };
    let is_done = |pool: &Pool<'_>| !pool.has_room() && wanted.iter().all(|goal| !pool.unmet.contains(goal));
    let mut has_gaps = false;
    while let Some(path) = explorer.next_path().filter(|_| !is_done(&pool)) {
        has_gaps |= explorer.cursor.has_parked();
        let may_end_well = matches!(path.end, End::Finished | End::Stuck);
        if may_end_well && (pool.has_room() || visits_any(explorer.cursor.events(), &pool.unmet)) {
            // Parts that the path never looks at are filled too: `join [] []` shows less than `join [] [5, -3]`.
            let styles = [Style::Telling { growth: 2 }, Style::Smallest].into_iter();
            let mut found = styles.filter_map(|style| explorer.witness(None, style).ok());
            found.any(|found| pool.offer(&found));
        }
    }
    if !is_done(&pool) && (has_gaps || explorer.relational || !explorer.is_exhausted()) && options.budget.is_none() {
        samples::smallest(harness, false).0.iter().for_each(|inputs| _ = pool.offer(inputs));
        let _ = samples::beyond(harness, &mut explorer, options.work, |inputs| {
            pool.offer(inputs);
            ControlFlow::<()>::Continue(())
        });
        pool.room = 0;
        reference.corpus(harness.spec).inputs().for_each(|inputs| _ = pool.offer(&inputs));
    }
    pool.found
}

/// Large inputs, spread over those that are drawn. A right function may be exponential in a number, or far slower than the
/// reference, so their numbers are small and their runs short.
pub fn large(reference: &Reference, harness: &Harness<'_>) -> Vec<Vec<Term>> {
    if reference.options.budget.is_some() {
        return Vec::new();
    }
    let is_fair = |inputs: &&Vec<Term>| {
        inputs.iter().all(|input| !matches!(input, Term::Int(n) if n.unsigned_abs() > LARGEST_NUMBER))
    };
    let fair = Vec::from_iter(reference.drawn(harness.spec).inputs().filter(is_fair));
    let spread = fair.iter().step_by(1 + fair.len() / LARGE_CANDIDATES).copied();
    spread.filter(|inputs| harness.run_within(0, inputs, LONGEST_RUN).is_expectable()).cloned().collect()
}

pub fn size(inputs: &[Term]) -> usize {
    inputs.iter().map(Term::size).sum()
}

struct Pool<'a> {
    tracer: Tracer<'a>,
    unmet: FxHashSet<ExprId>,
    found: Vec<Vec<Term>>,
    room: usize,
}

impl Pool<'_> {
    fn has_room(&self) -> bool {
        self.found.len() < self.room
    }

    /// Returns whether a test can be made of these inputs.
    fn offer(&mut self, inputs: &[Term]) -> bool {
        let Some((_, visited)) = self.tracer.run(inputs).filter(|(run, _)| run.is_expectable()) else { return false };
        if visited.iter().filter(|goal| self.unmet.remove(goal)).count() > 0 || self.has_room() {
            if size(inputs) > LONG_INPUT {
                self.room = ROOM_FOR_LONG_INPUTS;
            }
            self.found.push(inputs.to_vec());
        }
        true
    }
}
