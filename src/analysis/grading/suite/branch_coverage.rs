//! Which inputs take each branch. A mutant is worth trying only on those that get to its change.

use rustc_hash::FxHashMap;

use crate::analysis::grading::coverage::{Branch, Tracer};
use crate::analysis::grading::harness::Harness;
use crate::core::ExprId;
use crate::engine::Term;

#[derive(Default)]
pub struct BranchCoverage {
    of: FxHashMap<ExprId, Vec<usize>>,
    traced: usize,
}

impl BranchCoverage {
    /// The inputs must meet the precondition.
    pub fn new<'a>(harness: &Harness<'_>, branches: &[Branch], all: impl Iterator<Item = &'a Vec<Term>>) -> Self {
        let own = branches.iter().filter(|branch| !branch.is_built_in).map(|branch| branch.expr);
        let (tracer, mut takers) = (Tracer::new(harness, own.collect()), Self::default());
        for inputs in all {
            for branch in tracer.run_admitted(inputs).1 {
                let those = takers.of.entry(branch).or_default();
                those.extend((those.last() != Some(&takers.traced)).then_some(takers.traced));
            }
            takers.traced += 1;
        }
        takers
    }

    /// Their positions, or all if there is no branch.
    pub fn of(&self, branch: Option<ExprId>) -> Vec<usize> {
        branch.map_or_else(|| (0..self.traced).collect(), |branch| self.of.get(&branch).cloned().unwrap_or_default())
    }
}
