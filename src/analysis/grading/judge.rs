//! Looks for an input on which two functions differ: along their paths, and then among small, bred and far inputs.

use std::ops::ControlFlow::{self, Break, Continue};

use super::corpus::{self, FUEL_PER_WORK};
use super::explore::{End, Explorer, Path};
use super::harness::{Harness, Run};
use super::outcome::Outcome;
use super::{Difference, Finding, Options, Reference, Verdict, far, samples};
use crate::engine::{Comparison, NoWitness, Style, Term};

/// A proof is checked on an input from each of its paths. Only this many are checked before there is one.
const PATHS_CHECKED: i64 = 32;

/// The search that checks them all may do this many times the usual work.
const ROOM_TO_CHECK: u64 = 8;

/// A call is slow if it takes more than the limit of steps divided by this.
const SLOW: u64 = 20;

/// Compares the second function of `harness` with the first. `style` is that of the call that shows a difference.
/// Gives the small inputs on which the two agreed too.
pub(super) fn compare(
    reference: &Reference,
    harness: &Harness<'_>,
    style: Style<'static>,
    options: &Options,
) -> (Finding, Vec<Vec<Term>>) {
    let mut judge = Judge {
        reference,
        harness,
        style,
        skipped: 0,
        slow: 0,
        unfinished: 0,
        agreeing_steps: (u64::MAX, 0),
        unchecked: -PATHS_CHECKED,
        has_doubt: false,
        agreed: Vec::new(),
    };
    let verdict = match judge.search(options, 1) {
        Break(difference) => Verdict::Differs(difference),
        Continue(verdict) => verdict,
    };
    let is_vacuous = !verdict.is_wrong() && !judge.has_agreed();
    let Judge { skipped, slow, agreed, .. } = judge;
    (Finding { skipped, slow, is_vacuous, ..Finding::unsearched(&harness.spec.name, verdict) }, agreed)
}

/// Compares on a large input. A right function may be slow on it, so a call that does not end soon shows nothing.
pub(super) fn glance(harness: &Harness<'_>, inputs: &[Term]) -> Option<Difference> {
    let steps = harness.max_steps / SLOW;
    let expected = harness.admits_within(inputs, steps).then(|| harness.run_within(0, inputs, steps))?;
    let actual = expected.is_expectable().then(|| harness.run_within(1, inputs, steps))?;
    (!actual.has_no_end() && !harness.agree(&expected, &actual))
        .then(|| Difference::of(harness, inputs, &expected, &actual))
}

fn cut_down(harness: &Harness<'_>, found: &Difference) -> Option<Difference> {
    if !matches!(found.actual, Outcome::NoEnd(_)) {
        return corpus::shrink(harness, &found.inputs, |inputs| glance(harness, inputs));
    }
    // To wait out each loop would take too long, so only the last is.
    let steps = harness.max_steps / SLOW;
    let seems_endless = |inputs: &[Term]| {
        let is_quick =
            harness.admits_within(inputs, steps) && harness.run_within(0, inputs, steps / SLOW).is_expectable();
        (is_quick && harness.run_within(1, inputs, steps).has_no_end()).then(|| inputs.to_vec())
    };
    let inputs = corpus::shrink(harness, &found.inputs, seems_endless)?;
    let [expected, actual] = [0, 1].map(|target| harness.run(target, &inputs));
    actual.has_no_end().then(|| Difference::of(harness, &inputs, &expected, &actual))
}

struct Judge<'a> {
    reference: &'a Reference,
    harness: &'a Harness<'a>,
    style: Style<'static>,
    skipped: u64,
    slow: u64,
    /// The inputs on which either function was stopped. With more room, the two might differ there.
    unfinished: u64,
    /// The fewest and the most steps that the submission took on an input where it agreed.
    agreeing_steps: (u64, u64),
    /// The finished paths that were not tried on an input. Below zero, the next ones will be.
    unchecked: i64,
    /// Whether some path was not shown to agree.
    has_doubt: bool,
    agreed: Vec<Vec<Term>>,
}

impl Judge<'_> {
    fn search(&mut self, options: &Options, times: u64) -> ControlFlow<Difference, Verdict> {
        let harness = self.harness;
        let mut explorer = Explorer::new(harness, options, times, Default::default());
        let mut cheapest = None;
        while let Some(path) = explorer.next_path() {
            if let Break(difference) = self.judge_path(&mut explorer, &path) {
                cheapest = Some(difference);
                explorer.undercut(path.cost);
            }
        }
        cheapest.map_or(Continue(()), Break)?;
        // Arithmetic on an input of no fixed type makes it an integer, and so passes over its other values.
        if explorer.is_exhausted() && !explorer.relational && !self.has_doubt && harness.is_typed() && self.has_agreed()
        {
            if self.unchecked <= 0 {
                return Continue(Verdict::Equivalent);
            }
            (self.unchecked, self.skipped) = (i64::MIN, 0);
            return self.search(options, ROOM_TO_CHECK);
        }
        // A budget of the user's asks for nothing beyond it.
        if options.budget.is_none() || explorer.is_exhausted() {
            let (inputs, is_whole) =
                samples::smallest(harness, explorer.is_exhausted() || explorer.relational || self.has_doubt);
            let (unfinished, last_work) = (self.unfinished, explorer.work() + 4 * options.work);
            let mut rest = inputs.iter().peekable();
            while let Some(inputs) = rest.next_if(|_| explorer.work() < last_work) {
                self.judge_admitted(inputs)?;
            }
            if is_whole && rest.peek().is_none() && self.unfinished == unfinished && self.has_agreed() {
                return Continue(Verdict::Equivalent);
            }
            let mut rest = || {
                self.judge_corpus(options.work.saturating_mul(FUEL_PER_WORK))?;
                samples::beyond(harness, &mut explorer, options.work, |inputs| self.judge(inputs))?;
                self.judge_far(&inputs, options.work)
            };
            // These inputs, unlike those above, do not come smallest first.
            rest().map_break(|found| cut_down(harness, &found).unwrap_or(found))?;
        }
        Continue(Verdict::Undecided { budget: explorer.budget() })
    }

    /// A proof about no inputs would give everyone full marks.
    fn has_agreed(&self) -> bool {
        self.agreeing_steps.0 < u64::MAX
    }

    fn judge_path(&mut self, explorer: &mut Explorer<'_>, path: &Path) -> ControlFlow<Difference> {
        let ok = Some(self.harness.stages.ok);
        self.unchecked += i64::from(path.end == End::Finished);
        let comparison = match (path.end, &path.results[..]) {
            // The reference may be in a loop, and finding that out would say nothing about the submission.
            (End::Long, []) => return Continue(()),
            (End::Finished, [ours, theirs]) if ours.ctor() != ok && theirs.ctor() != ok => Comparison::Equal,
            (End::Finished, [ours, theirs]) => explorer.cursor.compare(ours, theirs),
            _ => Comparison::Different,
        };
        // The inputs on which the results differ are those on which one of these pairs does.
        let pairs = match comparison {
            Comparison::Equal => Vec::new(),
            Comparison::Unsure(doubts) => doubts.into_iter().map(Some).collect(),
            Comparison::Different => vec![None],
        };
        let reference_failed = path.results.is_empty() && matches!(path.end, End::Fault | End::NoResult);
        for pair in &pairs {
            let (apart, skipped) = (pair.as_ref(), self.skipped);
            match explorer.witness(apart, self.style) {
                Err(NoWitness::Impossible) => continue,
                Err(NoWitness::NotFound) => {}
                Ok(found) => self.judge(&found)?,
            }
            if path.end != End::Long && !(reference_failed && self.skipped > skipped) {
                self.has_doubt = true;
                explorer.witness(apart, Style::Telling { growth: 2 }).iter().try_for_each(|found| self.judge(found))?;
            }
        }
        // An unknown is simply unequal to a function, where each of its values would meet a type fault.
        if path.end == End::Finished && self.unchecked <= 0 {
            explorer.witness(None, self.style).iter().try_for_each(|found| self.judge(found))?;
        }
        self.has_doubt |= explorer.cursor.has_parked() && path.end == End::Finished;
        Continue(())
    }

    fn judge(&mut self, inputs: &[Term]) -> ControlFlow<Difference> {
        if self.harness.admits(inputs) { self.judge_admitted(inputs) } else { Continue(()) }
    }

    fn judge_admitted(&mut self, inputs: &[Term]) -> ControlFlow<Difference> {
        let harness = self.harness;
        let expected = harness.run(0, inputs);
        if !expected.is_expectable() {
            self.skipped += 1;
            self.unfinished += u64::from(expected.has_no_end());
            return Continue(());
        }
        let actual = harness.run(1, inputs);
        if harness.agree(&expected, &actual) {
            let (fewest, most) = self.agreeing_steps;
            self.agreeing_steps = (fewest.min(actual.steps), most.max(actual.steps));
            self.agreed.push(inputs.to_vec());
            return Continue(());
        } else if self.is_only_slow(&expected, &actual) {
            self.slow += 1;
            self.unfinished += 1;
            return Continue(());
        }
        Break(Difference::of(harness, inputs, &expected, &actual))
    }

    fn judge_corpus(&self, fuel: u64) -> ControlFlow<Difference> {
        let (corpus, last_fuel) = (self.reference.corpus(self.harness.spec), self.harness.fuel() + fuel);
        corpus
            .inputs()
            .find_map(|inputs| (self.harness.fuel() < last_fuel).then(|| glance(self.harness, &inputs))?)
            .map_or(Continue(()), Break)
    }

    /// Tries far variants of two of the `small` inputs, for this much fuel.
    fn judge_far(&self, small: &[Vec<Term>], fuel: u64) -> ControlFlow<Difference> {
        let (harness, last_fuel) = (self.harness, self.harness.fuel() + fuel);
        let bases = [small.len() / 4, small.len().saturating_sub(1)].into_iter().filter_map(|at| small.get(at));
        let bases: Vec<Vec<Term>> = bases.cloned().collect();
        let mut far = far::inputs(harness, &bases).take_while(|_| harness.fuel() < last_fuel);
        far.find_map(|each| glance(harness, &each)).map_or(Continue(()), Break)
    }

    /// A right but exponential function runs out of steps on some input too. Unlike a loop, it gives warning: on
    /// smaller inputs it agreed, in ever more steps.
    fn is_only_slow(&self, expected: &Run, actual: &Run) -> bool {
        let ((fewest, most), slow) = (self.agreeing_steps, self.harness.max_steps / SLOW);
        matches!(actual.result, Err(Outcome::NoEnd(_))) && (expected.steps > slow || (most > slow && most / 4 > fewest))
    }
}
