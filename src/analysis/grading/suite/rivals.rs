//! The programs that a suite must fail if it can: the reference's mutants, and submissions.
//!
//! Invariant: a rival passes for right only after the search of `diff` has found nothing.

use std::path::Path;

use crate::analysis::grading::coverage::Branch;
use crate::analysis::grading::diff::defined;
use crate::analysis::grading::harness::Harness;
use crate::analysis::grading::judge::{compare, glance};
use crate::analysis::grading::mutants::Mutant;
use crate::analysis::grading::outcome::Outcome;
use crate::analysis::grading::{Options, Reference, Verdict};
use crate::core::{ExprId, Input, Loaded, Program, Spec};
use crate::engine::{Style, Term};
use crate::syntax::Span;

/// In a quick trial, a rival gets this many times the reference's steps, and a few more. Running
/// every loop to the limit on every test would take most of the time.
const PATIENCE: u64 = 20;
const FEW_STEPS: u64 = 1000;

/// Mutants are many, so the search on one gets the usual work divided by this.
const MUTANT_SHARE: u64 = 4;

/// So many tests that fail a mutant leave choice enough.
const ENOUGH_FAILURES: usize = 24;

pub enum Rival<'a> {
    /// A change to the second of the two copies of the reference in a program.
    Mutant(&'a Mutant, &'a Program, &'a Loaded),
    Submission(&'a Path),
}

/// A test that a rival fails.
#[derive(Clone, Copy)]
pub struct Failure {
    pub test: usize,
    /// It has several results, which an `assert` of one value need not notice.
    pub is_several: bool,
    pub is_endless: bool,
}

pub enum Standing {
    /// It does not load, or lacks the function.
    Absent,
    /// It fails these tests. With none, it has yet to be examined.
    Fails(Vec<Failure>),
    /// It passes all the tests, but not on these inputs.
    Differs(Vec<Term>, Outcome),
    Equivalent,
    Undecided,
}

impl Standing {
    pub fn is_right(&self) -> bool {
        matches!(self, Self::Equivalent | Self::Undecided)
    }
}

impl Rival<'_> {
    fn with_harness<T>(&self, reference: &Reference, spec: &Spec, work: impl FnOnce(&Harness<'_>) -> T) -> Option<T> {
        let submission;
        let (program, loaded) = match *self {
            Self::Mutant(mutant, program, loaded) => {
                let mut program = program.clone();
                mutant.apply(&mut program);
                (program, loaded)
            }
            Self::Submission(file) => {
                submission = reference.beside(Input::File(file)).ok()?;
                (submission.0, &submission.1)
            }
        };
        let (targets, mut engine) =
            ([spec.target, defined(loaded, &spec.name)?], reference.engine(program, &loaded.items).ok()?);
        Some(work(&Harness::new(&mut engine, spec, &targets, reference.options.max_steps)))
    }

    /// The innermost of the reference's `branches` that every run must take to get to a mutant's change.
    pub fn branch(&self, reference: &Reference, branches: &[Branch]) -> Option<ExprId> {
        let Self::Mutant(mutant, program, loaded) = self else { return None };
        let span = Some(mutant.span(program)).filter(|span| span.file == loaded.file)?;
        let (span, place) =
            (Span { file: reference.loaded.file, ..span }, |expr: &ExprId| reference.program[*expr].span);
        let around = branches.iter().map(|branch| branch.expr).filter(|expr| place(expr).contains(span));
        around.min_by_key(|expr| place(expr).range().len())
    }

    /// A quick trial on `some` of the tests.
    pub fn screen(&self, reference: &Reference, spec: &Spec, tests: &[Vec<Term>], some: &[usize]) -> Standing {
        let screen = |harness: &Harness<'_>| {
            let failures = some.iter().filter_map(|&test| failure(harness, tests, test, false));
            failures.take(if matches!(self, Self::Mutant(..)) { ENOUGH_FAILURES } else { usize::MAX }).collect()
        };
        self.with_harness(reference, spec, screen).map_or(Standing::Absent, Standing::Fails)
    }

    /// For a rival that got through that: a full trial on the `likely` tests, on these `drawn` inputs, and then
    /// the search for a difference.
    pub fn examine(
        &self,
        reference: &Reference,
        spec: &Spec,
        tests: &[Vec<Term>],
        likely: &[usize],
        drawn: &[usize],
    ) -> Standing {
        let examine = |harness: &Harness<'_>| {
            let failed = likely.iter().find_map(|&test| failure(harness, tests, test, true));
            // Only `diff` can tell a submission that loops from one that is right but slow.
            let is_certain = |failure: &Failure| !failure.is_endless || matches!(self, Self::Mutant(..));
            if let Some(failure) = failed.filter(is_certain) {
                return Standing::Fails(vec![failure]);
            }
            let is_open = failed.is_none() && reference.options.budget.is_none();
            let share = if matches!(self, Self::Mutant(..)) { MUTANT_SHARE } else { 1 };
            let options = &Options { work: reference.options.work / share, ..reference.options.clone() };
            if is_open && matches!(self, Self::Mutant(..)) && reference.proves(harness, options) {
                return Standing::Equivalent;
            }
            let drawn = || {
                reference
                    .drawn(spec)
                    .find(harness, drawn.iter().copied(), &mut Vec::new(), |inputs| glance(harness, inputs))
            };
            let verdict = match is_open.then(drawn).flatten() {
                Some(difference) => Verdict::Differs(difference),
                None => compare(reference, harness, Style::Telling { growth: 0 }, options).0.verdict,
            };
            match (verdict, failed) {
                (Verdict::Differs(_), Some(failure)) => Standing::Fails(vec![failure]),
                (Verdict::Differs(difference), None) => Standing::Differs(difference.inputs, difference.actual),
                (Verdict::Equivalent, _) => Standing::Equivalent,
                _ => Standing::Undecided,
            }
        };
        self.with_harness(reference, spec, examine).unwrap_or(Standing::Absent)
    }

    /// Those of `some` tests on which it runs out of steps.
    pub fn too_slow_for(&self, reference: &Reference, spec: &Spec, tests: &[Vec<Term>], some: &[usize]) -> Vec<usize> {
        let slow = |harness: &Harness<'_>| {
            let failures = some.iter().filter_map(|&test| failure(harness, tests, test, true));
            failures.filter(|failure| failure.is_endless).map(|failure| failure.test).collect()
        };
        self.with_harness(reference, spec, slow).unwrap_or_default()
    }
}

fn failure(harness: &Harness<'_>, tests: &[Vec<Term>], test: usize, in_full: bool) -> Option<Failure> {
    let inputs = &tests[test];
    let expected = harness.run(0, inputs);
    let steps = if in_full { u64::MAX } else { expected.steps * PATIENCE + FEW_STEPS };
    let actual = harness.run_within(1, inputs, steps.min(harness.max_steps));
    let is_endless = actual.has_no_end();
    let is_several = matches!(actual.result, Err(Outcome::Several(_)));
    ((in_full || !is_endless) && expected.is_expectable() && !harness.agree(&expected, &actual)).then_some(Failure {
        test,
        is_several,
        is_endless,
    })
}
