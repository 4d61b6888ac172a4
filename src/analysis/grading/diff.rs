//! Compares a submission with the reference, one function at a time.
//!
//! Invariant: `Differs` rests on two calls that were evaluated the ordinary way. `Equivalent` rests on every input
//! having been tried, on every path having ended with results that cannot differ, or on a `proof`. Any doubt gives
//! `Undecided`.

use rustc_hash::FxHashSet;

use super::coverage::{self, Tracer};
use super::harness::Harness;
use super::judge::{compare, glance};
use super::{Finding, Options, Reference, Trial, Verdict, corpus, directions, proof, samples};
use crate::analysis::bodies::bodies;
use crate::core::{Global, Input, Loaded, Spec};
use crate::engine::{Style, Term};

impl Reference {
    /// A finding for each of `functions()`, in order.
    pub(crate) fn diff(&self, submission: Input<'_>) -> Vec<Finding> {
        let opened =
            self.beside(submission).and_then(|(program, loaded)| Ok((self.engine(program, &loaded.items)?, loaded)));
        let (mut engine, loaded) = match opened {
            Ok(opened) => opened,
            Err(refusal) => return self.all_broken(&refusal.summary()),
        };
        let finding = |first: &Spec| {
            let Some(theirs) = defined(&loaded, &first.name) else {
                return Finding::unsearched(&first.name, Verdict::Missing);
            };
            let mut untaken = coverage::branches(engine.program(), &bodies(engine.program(), &loaded.items, theirs));
            untaken.retain(|branch| !branch.is_built_in && engine.program()[branch.expr].span.file == loaded.file);
            let (mut whole, mut all_tried) =
                (Finding::unsearched(&first.name, Verdict::Equivalent), FxHashSet::default());
            for spec in self.specs.iter().filter(|spec| spec.name == first.name) {
                let harness = Harness::new(&mut engine, spec, &[spec.target, theirs], self.options.max_steps);
                let (finding, tried) = self.examine(&harness);
                if finding.verdict.is_wrong() {
                    return finding;
                }
                whole = whole.and(finding);
                let tracer = Tracer::of_target(&harness, 1, untaken.iter().map(|branch| branch.expr).collect());
                for inputs in &tried {
                    if untaken.is_empty() {
                        break;
                    }
                    let taken = tracer.run_admitted(inputs).1;
                    untaken.retain(|branch| !taken.contains(&branch.expr));
                }
                all_tried.extend(tried);
            }
            let trial = (whole.verdict != Verdict::Equivalent && !all_tried.is_empty()).then(|| Trial {
                inputs: all_tried.len(),
                largest: all_tried.iter().map(|inputs| corpus::size(inputs)).max().unwrap_or(0),
                unreached: untaken.iter().map(|branch| branch.unreached(engine.program())).collect(),
            });
            Finding { trial, ..whole }
        };
        self.first_specs().into_iter().map(finding).collect()
    }

    /// `compare`, then the drawn inputs, a proof and the direction. Gives the inputs on which the two agreed too.
    fn examine(&self, harness: &Harness<'_>) -> (Finding, Vec<Vec<Term>>) {
        let is_comparable = |inputs: &Vec<Term>| harness.run(0, inputs).is_expectable();
        if self.options.budget.is_none()
            && proof::are_twins(harness.engine, harness.targets[0], harness.targets[1])
            && samples::smallest(harness, false).0.iter().any(is_comparable)
        {
            return (Finding::unsearched(&harness.spec.name, Verdict::Equivalent), Vec::new());
        }
        let ((mut finding, mut tried), spec) = (compare(self, harness, Style::Smallest, &self.options), harness.spec);
        let mut difference = None;
        if matches!(finding.verdict, Verdict::Undecided { .. }) && self.options.budget.is_none() {
            difference = self.drawn(spec).find(harness, 0.., &mut tried, |inputs| glance(harness, inputs));
            finding.is_vacuous &= tried.is_empty();
            if difference.is_none()
                && !finding.is_vacuous
                && spec.free.is_empty()
                && self.proves(harness, &self.options)
            {
                finding.verdict = Verdict::Equivalent;
            }
        }
        if !spec.free.is_empty() && !finding.verdict.is_wrong() && difference.is_none() {
            let mut inputs = [&samples::smallest(harness, false).0[..], &tried].concat();
            inputs.sort_by_cached_key(|inputs| corpus::size(inputs));
            // The smallest, and then a few of each size.
            let larger = inputs.iter().step_by(1 + inputs.len() / 200);
            difference = directions::find(harness, inputs.iter().take(20).chain(larger));
            // To agree forwards proves nothing of a search.
            if finding.verdict == Verdict::Equivalent {
                finding.verdict = Verdict::Undecided { budget: self.options.budget.unwrap_or(0) };
            }
        }
        if let Some(difference) = difference {
            (finding.verdict, finding.is_vacuous) = (Verdict::Differs(difference), false);
        }
        (finding, tried)
    }

    pub(super) fn proves(&self, harness: &Harness<'_>, options: &Options) -> bool {
        proof::by_induction(harness, self.known(harness.spec), options.work)
    }

    /// The findings for a submission that cannot be graded at all.
    pub(crate) fn all_broken(&self, message: &str) -> Vec<Finding> {
        self.functions().map(|name| Finding::unsearched(name, Verdict::Broken(message.to_owned()))).collect()
    }
}

/// What a submission means by `name`, unless it leaves that to the prelude.
pub(super) fn defined(loaded: &Loaded, name: &str) -> Option<Global> {
    loaded.scope.lookup(name).filter(|&global| !loaded.scope.is_prelude(global))
}
