//! Says what each test of a suite is for: the plainest thing that it is the first to do.

use rustc_hash::FxHashSet;

use super::choice::Goal;
use super::rivals::Rival;
use crate::analysis::grading::coverage::{Branch, quote};
use crate::core::{ExprId, Program};

pub struct Purposes<'a> {
    /// The reference, with its boundaries marked.
    pub program: &'a Program,
    pub branches: &'a [Branch],
    pub boundaries: &'a [ExprId],
    pub rivals: &'a [Rival<'a>],
}

impl Purposes<'_> {
    /// One for each of `tests`.
    pub fn of<'t>(&self, tests: impl Iterator<Item = &'t FxHashSet<Goal>>) -> Vec<String> {
        let mut met = FxHashSet::default();
        tests.map(|goals| self.purpose(&goals.iter().copied().filter(|&goal| met.insert(goal)).collect())).collect()
    }

    fn purpose(&self, new: &FxHashSet<Goal>) -> String {
        let describe = |branch: &Branch| branch.unreached(self.program).description;
        let own = || self.branches.iter().filter(|branch| !branch.is_built_in);
        let taken = own().rfind(|branch| new.contains(&Goal::Visit(branch.expr))).map(describe);
        let edge = || {
            let &edge = self.boundaries.iter().find(|&&edge| new.contains(&Goal::Visit(edge)))?;
            Some(format!("at an edge of `{}`", quote(self.program, self.program[edge].span)))
        };
        let caught = || {
            Some(match (0..).zip(self.rivals).find(|(at, _)| new.contains(&Goal::Fail(*at)))?.1 {
                Rival::Mutant(mutant, program, _) => {
                    let span = mutant.span(program);
                    format!("catches a slip at `{}`, line {}", quote(program, span), program.sources.locate(span).line)
                }
                Rival::Submission(_) => "catches a mistake that a submission made".to_owned(),
            })
        };
        let turn = || {
            let starts = own().map(Some).chain([None]).flat_map(|from| own().map(move |to| (from, to)));
            let mut turns = starts.filter(|(from, to)| new.contains(&Goal::Turn(from.map(|it| it.expr), to.expr)));
            turns.next().map(|(from, to)| match from {
                Some(from) => format!("{}, straight after {}", describe(to), describe(from)),
                None => format!("{}, at once", describe(to)),
            })
        };
        let other =
            if new.contains(&Goal::Call) { "a plain call" } else { "another way through the prelude's functions" };
        taken.or_else(edge).or_else(caught).or_else(turn).unwrap_or_else(|| other.to_owned())
    }
}
