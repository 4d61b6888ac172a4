//! Writes tests for a reference solution: gathers many inputs, finds what each is good for, and keeps a few.
//!
//! Invariant: what a test expects comes from ordinary evaluation of the unchanged reference, and every figure counts
//! only what the tests that are kept achieve.

mod assertion;
mod boundaries;
mod branch_coverage;
mod choice;
mod pool;
mod purpose;
mod rivals;
mod view;

use std::collections::BTreeSet;
use std::path::PathBuf;

use rustc_hash::FxHashSet;
use serde_json::json;

use self::assertion::{Form, assertion};
use self::branch_coverage::BranchCoverage;
use self::choice::{Goal, choose, choose_large, stretches};
use self::purpose::Purposes;
use self::rivals::{Failure, Rival, Standing};
use super::coverage::{Branch, Tracer, Unreached, branches};
use super::diff::defined;
use super::harness::Harness;
use super::mutants::mutants;
use super::outcome::Outcome;
use super::{Reference, Refusal, directions};
use crate::analysis::bodies::bodies;
use crate::core::{ExprId, Input, Loaded, Program, Spec};
use crate::engine::Term;

/// A writer of tests for one reference and some submissions.
pub struct Suite<'a> {
    reference: &'a Reference,
    submissions: &'a [PathBuf],
    /// A program with a second copy of the reference, to mutate.
    twin: (Program, Loaded),
    /// Whether the reference or a submission has a `raises` of its own, which a test must not call.
    hides_raises: bool,
    /// For each function.
    views: Vec<Option<String>>,
}

/// So many out of so many.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Share {
    /// How many the tests achieve.
    pub met: usize,
    /// How many there are.
    pub total: usize,
}

impl Share {
    fn of(goals: impl Iterator<Item = Goal>, met: &FxHashSet<Goal>) -> Self {
        goals.map(|goal| Self { met: met.contains(&goal).into(), total: 1 }).sum()
    }

    fn to_json(self) -> serde_json::Value {
        json!({ "met": self.met, "total": self.total })
    }
}

impl std::iter::Sum for Share {
    fn sum<I: Iterator<Item = Self>>(shares: I) -> Self {
        shares.fold(Self::default(), |sum, each| Self { met: sum.met + each.met, total: sum.total + each.total })
    }
}

/// The tests of one function, and what they achieve.
pub struct Tests {
    /// Its name.
    pub function: String,
    /// If its `spec` has a view, a definition of that, which the tests need before them.
    pub view: Option<String>,
    /// Each is an `assert`.
    pub lines: Vec<String>,
    /// What each of them is for.
    pub purposes: Vec<String>,
    /// The branches that are taken.
    pub branches: Share,
    /// Those that are not.
    pub unreached: Vec<Unreached>,
    /// The edges of comparisons that are tried.
    pub boundaries: Share,
    /// The mutants that fail, out of those that are not proved equivalent.
    pub mutants: Share,
    /// The mutants that are proved equivalent.
    pub equivalent_mutants: usize,
    /// The mutants of a very large function that were left out of the sample.
    pub untried_mutants: usize,
    /// The submissions that fail, out of those that load and define the function.
    pub submissions: Share,
}

impl Tests {
    /// An object with all of this.
    pub fn to_json(&self) -> serde_json::Value {
        json!({
            "function": self.function, "view": self.view, "tests": self.lines, "purposes": self.purposes,
            "branches": self.branches.to_json(),
            "unreached": self.unreached.iter().map(Unreached::to_json).collect::<Vec<_>>(),
            "boundaries": self.boundaries.to_json(), "mutants": self.mutants.to_json(),
            "equivalent_mutants": self.equivalent_mutants, "untried_mutants": self.untried_mutants,
            "submissions": self.submissions.to_json(),
        })
    }
}

impl<'a> Suite<'a> {
    pub(crate) fn new(reference: &'a Reference, submissions: &'a [PathBuf]) -> Result<Self, Refusal> {
        let views = reference.first_specs().into_iter().map(|spec| view::definition(reference, spec));
        let views = views
            .collect::<Result<_, _>>()
            .map_err(|error| Refusal::Invalid(vec![*error], reference.program.sources.clone()))?;
        let source = reference.program.sources.file(reference.loaded.file);
        // A file is read again for the sake of its imports, which start from its folder. A pipe cannot be.
        let path = reference.path.as_deref().filter(|path| reference.world.is_file(path));
        let twin = reference.beside_from(
            &*reference.world,
            path.map_or(Input::Text { name: &source.name, text: &source.text }, Input::File),
        )?;
        let hides = |file: &PathBuf| {
            reference.beside(Input::File(file)).is_ok_and(|(_, loaded)| defined(&loaded, "raises").is_some())
        };
        let hides_raises =
            defined(&reference.loaded, "raises").is_some() || reference.world.map(submissions, hides).contains(&true);
        Ok(Self { reference, submissions, twin, hides_raises, views })
    }

    /// The tests of the function with this position in `functions()`. It uses all the threads of the world.
    pub fn tests(&self, function: usize) -> Tests {
        let (reference, spec) = (self.reference, self.reference.first_specs()[function]);
        let bodies_run = bodies(&reference.program, &reference.loaded.items, spec.target);
        let branches = branches(&reference.program, &bodies_run);
        let own_branches = || branches.iter().filter(|branch| !branch.is_built_in);
        let mut program = Program::clone(&reference.program);
        let mut boundaries = boundaries::mark(&mut program, &bodies_run);
        // The marks can cost a top-level `let` that searches more steps than it has.
        let mut marked = reference.engine(program, &[]).unwrap_or_else(|_| {
            boundaries.clear();
            reference.own_engine()
        });
        let (mut plain, steps) = (reference.own_engine(), reference.options.max_steps);
        let plain = Harness::new(&mut plain, spec, &[spec.target], steps);
        let marked = Harness::new(&mut marked, spec, &[spec.target], steps);

        // The branches of the prelude's functions are goals too, or `let f xs = sort xs` would get one test.
        let mut watched: FxHashSet<ExprId> = branches.iter().map(|branch| branch.expr).collect();
        let wanted: Vec<ExprId> = own_branches().map(|branch| branch.expr).collect();
        let mut inputs = pool::gather(reference, &plain, &watched, &wanted);
        if !boundaries.is_empty() {
            inputs.extend(pool::gather(reference, &marked, &boundaries.iter().copied().collect(), &boundaries));
        }
        let mut seen = FxHashSet::default();
        inputs.retain(|each| seen.insert(each.clone()));
        inputs.sort_by_cached_key(|inputs| pool::size(inputs));

        let (mut twin, loaded) = (self.twin.0.clone(), &self.twin.1);
        let to_mutate = defined(loaded, &spec.name).map(|target| bodies(&twin, &loaded.items, target));
        let (mutants, untried_mutants) = mutants(&mut twin, &to_mutate.unwrap_or_default());
        let mut rivals: Vec<Rival<'_>> = mutants.iter().map(|mutant| Rival::Mutant(mutant, &twin, loaded)).collect();
        rivals.extend(self.submissions.iter().map(|file| Rival::Submission(file)));
        let takers = BranchCoverage::new(&plain, &branches, inputs.iter());
        let screen =
            |rival: &Rival<'_>| rival.screen(reference, spec, &inputs, &takers.of(rival.branch(reference, &branches)));
        let mut standings: Vec<Standing> = reference.world.map(&rivals, screen);

        watched.extend(&boundaries);
        let tracer = Tracer::new(&marked, watched);
        let likely = choose(&goals(&plain, &tracer, &inputs, &branches, &standings));
        self.examine_survivors(&plain, &branches, &rivals, &mut standings, &mut inputs, &likely);
        let goals = goals(&plain, &tracer, &inputs, &branches, &standings);
        let chosen = self.choose_fairly(spec, &rivals, &standings, &inputs, goals.clone());
        let met: FxHashSet<Goal> = chosen.iter().flat_map(|&test| &goals[test]).copied().collect();
        let counted = |rivals: std::ops::Range<usize>, is_counted: fn(&Standing) -> bool| {
            Share::of(rivals.filter(|&rival| is_counted(&standings[rival])).map(Goal::Fail), &met)
        };
        let directed = Vec::from_iter(reference.specs.iter().filter(|it| it.name == spec.name && !it.free.is_empty()));
        let is_relation = !directed.is_empty();
        let strict = needing_one_result(&standings, &chosen);
        let form = |test: &usize| Form {
            counts_results: is_relation || strict.contains(test),
            avoids_raises: self.hides_raises,
        };
        let purposes =
            Purposes { program: marked.program(), branches: &branches, boundaries: &boundaries, rivals: &rivals };
        let purposes = chosen.iter().zip(purposes.of(chosen.iter().map(|&test| &goals[test])));
        let small =
            purposes.filter_map(|(test, purpose)| Some((assertion(&plain, &inputs[*test], form(test))?, purpose)));
        let right =
            Vec::from_iter((mutants.len()..rivals.len()).filter(|&at| standings[at].is_right()).map(|at| &rivals[at]));
        let large = self.large_tests(&plain, &branches, &right, chosen.len());
        let large =
            large.iter().filter(|test| chosen.iter().all(|&small| inputs[small] != **test)).filter_map(|test| {
                let form = Form { counts_results: is_relation, avoids_raises: self.hides_raises };
                Some((assertion(&plain, test, form)?, "a longer run, for a mistake that short ones hide".to_owned()))
            });
        let (lines, purposes) =
            small.chain(large).chain(directed.into_iter().flat_map(|spec| directions::tests(reference, spec))).unzip();
        Tests {
            function: spec.name.clone(),
            view: self.views[function].clone(),
            lines,
            purposes,
            branches: Share::of(own_branches().map(|branch| Goal::Visit(branch.expr)), &met),
            unreached: (own_branches().filter(|branch| !met.contains(&Goal::Visit(branch.expr))))
                .map(|branch| branch.unreached(&reference.program))
                .collect(),
            boundaries: Share::of(boundaries.into_iter().map(Goal::Visit), &met),
            mutants: counted(0..mutants.len(), |each| !matches!(each, Standing::Absent | Standing::Equivalent)),
            equivalent_mutants: counted(0..mutants.len(), |each| matches!(each, Standing::Equivalent)).total,
            untried_mutants,
            submissions: counted(mutants.len()..rivals.len(), |each| !matches!(each, Standing::Absent)),
        }
    }

    /// Mutants are small changes, and small tests kill them. These are for the mistakes that are no small change. Each of
    /// the `right` submissions can finish them.
    fn large_tests(
        &self,
        plain: &Harness<'_>,
        branches: &[Branch],
        right: &[&Rival<'_>],
        small: usize,
    ) -> Vec<Vec<Term>> {
        let (tests, tracer) = (
            pool::large(self.reference, plain),
            Tracer::new(plain, branches.iter().map(|branch| branch.expr).collect()),
        );
        let goals = tests.iter().map(|inputs| stretches(&tracer.run_admitted(inputs).1));
        let chosen = choose_large(goals.collect(), small);
        let unfair =
            self.reference.world.map(right, |rival| rival.too_slow_for(self.reference, plain.spec, &tests, &chosen));
        chosen
            .iter()
            .filter(|test| !unfair.iter().any(|slow| slow.contains(test)))
            .map(|&test| tests[test].clone())
            .collect()
    }

    /// Chooses tests that the right submissions can finish. One that they cannot is kept only if nothing else fails
    /// some wrong submission.
    fn choose_fairly(
        &self,
        spec: &Spec,
        rivals: &[Rival<'_>],
        standings: &[Standing],
        tests: &[Vec<Term>],
        mut goals: Vec<FxHashSet<Goal>>,
    ) -> Vec<usize> {
        let is_submission = |rival: usize| matches!(rivals[rival], Rival::Submission(_));
        let is_right = |&rival: &usize| is_submission(rival) && standings[rival].is_right();
        let right: Vec<usize> = (0..rivals.len()).filter(is_right).collect();
        let mut untried = choose(&goals);
        let mut tried = FxHashSet::default();
        while !untried.is_empty() {
            let too_slow = |&rival: &usize| rivals[rival].too_slow_for(self.reference, spec, tests, &untried);
            let unfair: BTreeSet<usize> = self.reference.world.map(&right, too_slow).into_iter().flatten().collect();
            for &test in unfair.iter().rev() {
                let mut kept = std::mem::take(&mut goals[test]);
                kept.retain(|goal| matches!(*goal, Goal::Fail(rival) if is_submission(rival)));
                kept.retain(|goal| goals.iter().all(|others| !others.contains(goal)));
                goals[test] = kept;
            }
            tried.extend(untried);
            untried = choose(&goals);
            untried.retain(|test| !tried.contains(test));
        }
        choose(&goals)
    }

    /// Adds a test for each rival that differs, and yet passes all that are `likely` to be kept.
    fn examine_survivors(
        &self,
        plain: &Harness<'_>,
        branches: &[Branch],
        rivals: &[Rival<'_>],
        standings: &mut [Standing],
        tests: &mut Vec<Vec<Term>>,
        likely: &[usize],
    ) {
        let (world, spec) = (&self.reference.world, plain.spec);
        let those = |standings: &[Standing], test: fn(&[Failure]) -> bool| {
            Vec::from_iter(
                (0..rivals.len()).filter(|&at| matches!(&standings[at], Standing::Fails(failures) if test(failures))),
            )
        };
        let survivors = those(standings, <[_]>::is_empty);
        let drawn = self.reference.options.budget.is_none().then(|| self.reference.drawn(spec).inputs());
        let takers = BranchCoverage::new(plain, branches, drawn.into_iter().flatten());
        let drawn = |rival: &Rival<'_>| takers.of(rival.branch(self.reference, branches));
        let examined =
            world.map(&survivors, |&at| rivals[at].examine(self.reference, spec, tests, likely, &drawn(&rivals[at])));
        survivors.into_iter().zip(examined).for_each(|(at, standing)| standings[at] = standing);
        let first_added = tests.len();
        for standing in &mut *standings {
            let Standing::Differs(inputs, actual) = standing else { continue };
            let test = tests.iter().position(|each| each == inputs).unwrap_or(tests.len());
            tests.extend((test == tests.len()).then(|| inputs.clone()));
            let (is_several, is_endless) = (matches!(actual, Outcome::Several(_)), actual.has_no_end());
            *standing = Standing::Fails(vec![Failure { test, is_several, is_endless }]);
        }
        let failing = if tests.len() > first_added { those(standings, |_| true) } else { Vec::new() };
        let added = Vec::from_iter(first_added..tests.len());
        let screened = world.map(&failing, |&at| rivals[at].screen(self.reference, spec, tests, &added));
        for (at, screened) in failing.into_iter().zip(screened) {
            if let (Standing::Fails(failures), Standing::Fails(more)) = (&mut standings[at], screened) {
                failures.extend(more);
            }
        }
    }
}

/// What each test is good for. One that cannot be written down is good for nothing.
fn goals(
    plain: &Harness<'_>,
    tracer: &Tracer<'_>,
    tests: &[Vec<Term>],
    branches: &[Branch],
    standings: &[Standing],
) -> Vec<FxHashSet<Goal>> {
    let is_branch: FxHashSet<ExprId> = branches.iter().map(|branch| branch.expr).collect();
    let reached = |inputs: &[Term]| {
        assertion(plain, inputs, Form::default())?;
        let (_, visited) = tracer.run(inputs)?;
        let taken = || visited.iter().copied().filter(|expr| is_branch.contains(expr));
        let turns = [None].into_iter().chain(taken().map(Some)).zip(taken()).map(|(from, to)| Goal::Turn(from, to));
        Some(visited.iter().copied().map(Goal::Visit).chain(turns).chain([Goal::Call]).collect())
    };
    let mut goals: Vec<FxHashSet<Goal>> = tests.iter().map(|inputs| reached(inputs).unwrap_or_default()).collect();
    for (rival, standing) in standings.iter().enumerate() {
        let Standing::Fails(failures) = standing else { continue };
        for failure in failures {
            let goals = &mut goals[failure.test];
            goals.extend((!goals.is_empty()).then_some(Goal::Fail(rival)));
        }
    }
    goals
}

/// The chosen tests that must also count the results, because some rival fails in no other way.
fn needing_one_result(standings: &[Standing], chosen: &[usize]) -> FxHashSet<usize> {
    let test_for = |standing: &Standing| {
        let Standing::Fails(failures) = standing else { return None };
        let mut failed = failures.iter().filter(|failure| chosen.contains(&failure.test));
        failed.clone().all(|failure| failure.is_several).then(|| failed.next()).flatten().map(|failure| failure.test)
    };
    standings.iter().filter_map(test_for).collect()
}
