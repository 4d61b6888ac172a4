//! Compares a submission with the reference, one function at a time.
//!
//! Invariant: `Differs` rests on two calls that were evaluated the ordinary way. `Equivalent` rests on every input
//! having been tried, on every path having ended with results that cannot differ, or on a `proof`. Any doubt gives
//! `Undecided`.

use std::ops::ControlFlow::{self, Break, Continue};

use rustc_hash::FxHashSet;
use serde_json::json;

use super::corpus::{self, FUEL_PER_WORK};
use super::coverage::{self, Tracer, Unreached};
use super::explore::{End, Explorer, Path};
use super::harness::{Harness, Run};
use super::outcome::Outcome;
use super::{Options, Reference, directions, far, proof, samples};
use crate::analysis::bodies::bodies;
use crate::core::{Global, Input, Loaded, Spec};
use crate::engine::{Comparison, NoWitness, Style, Term};

/// A proof is checked on an input from each of its paths. Only this many are checked before there is one.
const PATHS_CHECKED: i64 = 32;

/// The search that checks them all may do this many times the usual work.
const ROOM_TO_CHECK: u64 = 8;

/// A call is slow if it takes more than the limit of steps divided by this.
const SLOW: u64 = 20;

/// The verdict on one function of a submission.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    /// Its name.
    pub function: String,
    /// How it compares with the reference's.
    pub verdict: Verdict,
    /// The inputs tried on which the reference gave neither a value nor an error.
    pub skipped: u64,
    /// The inputs on which the submission ran out of steps, and seemed to be slow and not in a loop.
    pub slow: u64,
    /// Whether there was no input to compare on, which is a fault of the `spec`.
    pub is_vacuous: bool,
    /// What an `Undecided` verdict rests on.
    pub trial: Option<Trial>,
}

/// The inputs on which a submission agreed with the reference.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Trial {
    /// How many different ones.
    pub inputs: usize,
    /// The constructors, numbers and characters in the largest.
    pub largest: usize,
    /// The submission's branches that none of them took.
    pub unreached: Vec<Unreached>,
}

/// How a submission's function compares with the reference's.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// A call shows that it is wrong.
    Differs(Difference),
    /// A proof that no input shows a difference.
    Equivalent,
    /// No path of this cost or less shows a difference.
    Undecided {
        /// In calls and matches.
        budget: u64,
    },
    /// The file does not define the function.
    Missing,
    /// The file does not load, for this reason.
    Broken(String),
}

/// A call on which a submission is wrong.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Difference {
    /// Source text, to paste at the prompt.
    pub call: String,
    /// The reference's outcome.
    pub expected: Outcome,
    /// The submission's.
    pub actual: Outcome,
    /// If the `spec` has a view, what that makes of the two.
    pub viewed: Option<Box<[Outcome; 2]>>,
    pub(super) inputs: Vec<Term>,
}

impl Difference {
    fn of(harness: &Harness<'_>, inputs: &[Term], expected: &Run, actual: &Run) -> Self {
        let compared = [expected, actual].map(|run| harness.outcome(run));
        let ([expected, actual], viewed) = match [0, 1].map(|target| harness.run_unviewed(target, inputs)) {
            [Some(expected), Some(actual)] => {
                ([expected, actual].map(|run| harness.outcome(&run)), Some(compared.into()))
            }
            _ => (compared, None),
        };
        Self { call: harness.call_text(inputs), expected, actual, viewed, inputs: inputs.to_vec() }
    }
}

impl Verdict {
    /// Its word in reports.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Differs(_) => "differs",
            Self::Equivalent => "equivalent",
            Self::Undecided { .. } => "undecided",
            Self::Missing => "missing",
            Self::Broken(_) => "broken",
        }
    }

    /// Whether the submission is known to be at fault.
    pub fn is_wrong(&self) -> bool {
        !matches!(self, Self::Equivalent | Self::Undecided { .. })
    }
}

impl Finding {
    fn unsearched(function: &str, verdict: Verdict) -> Self {
        Self { function: function.to_owned(), verdict, skipped: 0, slow: 0, is_vacuous: false, trial: None }
    }

    /// One finding for two `spec`s of a function, neither of which shows it to be wrong.
    fn and(self, other: Self) -> Self {
        let verdict = if self.verdict == Verdict::Equivalent { other.verdict } else { self.verdict };
        let (skipped, slow) = (self.skipped + other.skipped, self.slow + other.slow);
        Self { verdict, skipped, slow, is_vacuous: self.is_vacuous || other.is_vacuous, ..self }
    }

    /// An object, about the submission `file`.
    pub fn to_json(&self, file: &str) -> serde_json::Value {
        let mut object = json!({ "file": file, "function": self.function, "verdict": self.verdict.name() });
        match &self.verdict {
            Verdict::Differs(Difference { call, expected, actual, .. }) => {
                object["call"] = json!(call);
                object["expected"] = json!(expected.to_string());
                object["actual"] = json!(actual.to_string());
            }
            Verdict::Undecided { budget } => object["budget"] = json!(budget),
            Verdict::Broken(message) => object["message"] = json!(message),
            Verdict::Equivalent | Verdict::Missing => {}
        }
        for (key, count) in [("skipped", self.skipped), ("slow", self.slow)] {
            if count > 0 {
                object[key] = json!(count);
            }
        }
        if let Some(Trial { inputs, largest, unreached }) = &self.trial {
            let unreached: Vec<_> = unreached.iter().map(Unreached::to_json).collect();
            object["tried"] = json!({ "inputs": inputs, "largest": largest, "unreached": unreached });
        }
        if self.is_vacuous {
            object["vacuous"] = json!(true);
        }
        object
    }
}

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

/// Compares the second function of `harness` with the first. `style` is that of the call that shows a difference.
/// Gives the small inputs on which the two agreed too.
pub(super) fn compare(
    reference: &Reference,
    harness: &Harness<'_>,
    style: Style,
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

struct Judge<'a> {
    reference: &'a Reference,
    harness: &'a Harness<'a>,
    style: Style,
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
            rest()
                .map_break(|found| corpus::shrink(harness, &found.inputs, |it| glance(harness, it)).unwrap_or(found))?;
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
            .find(|inputs| (self.harness.fuel() < last_fuel).then(|| glance(self.harness, inputs))?)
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
