//! Compares the answers that the model and the learner give to one query.
//!
//! Right solutions differ in the order of their answers, and in how they divide the same values among them. So text
//! that differs only raises a suspicion. Invariant: an answer is called missing, extra or repeated only after concrete
//! values were put to both sides, and the side that lacks it searched to the end.

use std::collections::BTreeMap;

use super::checks::{Check, Search};
use super::instances::{Instance, instances};
use super::judge::misfit;
use super::sides::{MODEL_STEPS, MOST_ANSWERS, Side, Sides, allowance, model_answers, unfinished};
use super::{Failure, Kind};
use crate::syntax::{counted, is_too_large, shorten};
use crate::{Answer, Answers};

/// How much more text is read from a learner who has many more answers than the model. Endless ones tend to grow.
const MOST_BYTES: usize = 1 << 20;
/// For a question whose answer can only add to the evidence, beyond what it took to find the answers.
const PROBE_STEPS: u64 = 10_000;
/// How many concrete values are tried for one query.
const MOST_PROBES: usize = 400;

pub(super) fn compare(sides: &mut Sides, check: &Check, search: &Search) -> Result<(), Failure> {
    let mut model = sides.ask(Side::Model, &check.text, MODEL_STEPS).map_err(Failure::in_model)?;
    let expected = model_answers(&mut model, check)?;
    let steps = allowance(model.stats().steps());
    let mut learner = sides.ask(Side::Learner, &check.text, steps).map_err(|error| misfit(&error))?;
    let usual = search.count.unwrap_or(expected.len() * 8 + 50).saturating_add(1);
    let (mut actual, mut steps_to_find) = read(&mut learner, usual, usize::MAX);
    let (mut stop, report) = (unfinished(&learner, steps), learner.report());
    if actual.len() == usual {
        // A right solution may divide its answers far more finely than the model does.
        let (more, steps_for_all) = read(&mut learner, MOST_ANSWERS, MOST_BYTES);
        if learner.is_exhausted() {
            actual.extend(more);
            steps_to_find = steps_to_find.max(steps_for_all);
        } else {
            stop = Some((Kind::Endless, "the answers keep coming".to_owned()));
        }
    }

    let probe_steps = PROBE_STEPS + 2 * steps_to_find.max(model.stats().steps());
    let mut probe = Probe { sides, check, search, steps, probe_steps };
    probe.suspects(&actual, &expected)?;
    if let Some((kind, why)) = stop {
        let found = if actual.is_empty() { why } else { format!("{}, then {why}", counted(actual.len(), "answer")) };
        let failure = stopped(kind, &check.text, &expected).stopped_by(learner.stop_reason());
        let wanted = counted(expected.len(), "answer") + if model.is_exhausted() { ", no more" } else { "" };
        return Err(failure.fact("expected", wanted).fact("actual", found).notes(probe.sides.notes(&report)));
    }
    probe.suspects(&expected, &actual)
}

/// The next answers, up to a number and a length of text; and the steps of the search by the last of them.
fn read(answers: &mut Answers, most: usize, most_bytes: usize) -> (Vec<Answer>, u64) {
    let (mut found, mut bytes, mut steps) = (Vec::new(), 0, 0);
    while found.len() < most
        && bytes < most_bytes
        && let Some(answer) = answers.next()
    {
        bytes += answer.to_string().len();
        steps = answers.stats().steps();
        found.push(answer);
    }
    (found, steps)
}

fn stopped(kind: Kind, query: &str, answers: &[Answer]) -> Failure {
    let names = answers.first().filter(|answer| answer.bindings().next().is_some()).map(|answer| {
        format!(" for {}", answer.bindings().map(|(name, _)| format!("`{name}`")).collect::<Vec<_>>().join(", "))
    });
    let problem = if kind == Kind::Undecided { "cannot be decided" } else { "does not end" };
    Failure::new(kind, format!("the search{} {problem}", names.unwrap_or_default())).fact("query", query)
}

fn tally(answers: &[Answer]) -> BTreeMap<String, usize> {
    let mut counts = BTreeMap::new();
    answers.iter().for_each(|answer| *counts.entry(answer.to_string()).or_default() += 1);
    counts
}

struct Probe<'a> {
    sides: &'a mut Sides,
    check: &'a Check,
    search: &'a Search,
    /// The learner's allowance.
    steps: u64,
    /// Enough for either side to find one of its own answers again.
    probe_steps: u64,
}

/// In how many ways a side accepts some values, counted up to two.
struct Ways {
    count: usize,
    answers: Answers,
}

impl Probe<'_> {
    /// Tries the answers that `these` has more often than `those`.
    fn suspects(&mut self, these: &[Answer], those: &[Answer]) -> Result<(), Failure> {
        let (mut here, there) = (tally(these), tally(those));
        let suspects = these.iter().filter(|answer| {
            let text = answer.to_string();
            here.remove(&text).is_some_and(|count| count > there.get(&text).copied().unwrap_or(0))
        });
        let tries: Vec<Vec<Instance>> = suspects.map(|answer| instances(answer, those)).collect();
        // Every suspect gets its first try before any gets its second.
        let rounds = tries.iter().map(Vec::len).max().unwrap_or(0);
        let in_turn = (0..rounds).flat_map(|round| tries.iter().filter_map(move |each| each.get(round)));
        // A repeat is the least of faults, so it is told only if there is no other.
        let mut repeated = None;
        for instance in in_turn.take(MOST_PROBES.max(tries.len())) {
            match self.try_on_both(instance) {
                Err(failure) if failure.kind == Kind::Repeated => repeated = repeated.or(Some(failure)),
                verdict => verdict?,
            }
        }
        repeated.map_or(Ok(()), Err)
    }

    fn try_on_both(&mut self, instance: &Instance) -> Result<(), Failure> {
        if is_too_large(&format!("({})", instance.as_conjuncts())) {
            let failure = Failure::new(Kind::Undecided, "the answers differ, and one is too large to try");
            return Err(failure.fact("query", &self.check.text).fact("given", shorten(&instance.to_string(), 60)));
        }
        let Some(model) = self.ways(Side::Model, instance, self.probe_steps) else { return Ok(()) };
        let steps = if model.count > 0 { self.steps } else { self.probe_steps };
        let Some(learner) = self.ways(Side::Learner, instance, steps) else { return Ok(()) };
        let (kind, summary) = match (model.count, learner.count) {
            (0, 1..) if model.answers.is_exhausted() => (Kind::Extra, "an answer is wrong"),
            (1, 2) if model.answers.is_exhausted() => (Kind::Repeated, "an answer comes more than once"),
            (1.., 0) if learner.answers.is_exhausted() => (Kind::Missing, "an answer is missing"),
            (1.., 0) => {
                let (kind, why) = unfinished(&learner.answers, steps).unwrap_or((Kind::Endless, String::new()));
                let failure = stopped(kind, &self.check.text, &[]).stopped_by(learner.answers.stop_reason());
                return Err(failure.fact("given", instance.to_string()).fact("actual", why));
            }
            _ => return Ok(()),
        };
        let notes = if kind == Kind::Missing { self.sides.notes(&learner.answers.report()) } else { Vec::new() };
        Err(Failure::new(kind, summary)
            .fact("query", &self.check.text)
            .fact(kind.name(), instance.to_string())
            .notes(notes))
    }

    /// None if the values cannot be written as source, as a function cannot.
    fn ways(&mut self, side: Side, instance: &Instance, steps: u64) -> Option<Ways> {
        let Search { prefix, goal, .. } = self.search;
        let query = format!("grab 1 ({prefix}{}({goal}))", instance.as_conjuncts());
        let mut answers = self.sides.ask(side, &query, steps).ok()?;
        let mut count = answers.by_ref().count();
        if count == 1 {
            answers.resume(Some(1), &self.sides.limits(self.probe_steps));
            count += answers.by_ref().count();
        }
        Some(Ways { count, answers })
    }
}
