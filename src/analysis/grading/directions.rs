//! A `spec`'s direction: a search for its free inputs must end where the reference's does, with the same answers.

use rustc_hash::FxHashSet;

use super::Reference;
use super::finding::Difference;
use super::functions::argument_text;
use super::harness::{Harness, within};
use super::outcome::Outcome;
use crate::core::{Spec, Types};
use crate::engine::{Answer, Limit, Search, Seen, StopReason, Term};
use crate::syntax::{counted, one_line};

/// So many different searches are tried.
const MOST_SEARCHES: usize = 60;

/// A suite gets so many of them.
const TESTS: usize = 4;

/// A right function may search in a worse order. It gets this many times the steps that the reference is allowed.
const SLACK: u64 = 100;

const MOST_ANSWERS: u64 = 200;
const ANSWERS_SHOWN: usize = 4;

/// What is given to a search for the free ones of `inputs`: the others, and then the result.
fn givens<'a>(harness: &Harness<'_>, inputs: impl Iterator<Item = &'a Vec<Term>>) -> impl Iterator<Item = Vec<Term>> {
    let (spec, mut seen) = (harness.spec, FxHashSet::default());
    let givens = inputs.filter_map(move |inputs| {
        let result = harness.run(0, inputs).result.ok()?;
        let result =
            if result.truth().is_some() { Term::Bool(true) } else { result.to_term(&harness.program().ctors)? };
        let known = inputs.iter().enumerate().filter(|(at, _)| !spec.free.contains(at)).map(|(_, input)| input.clone());
        Some(Vec::from_iter(known.chain([result])))
    });
    givens.filter(move |given| seen.insert(given.clone())).take(MOST_SEARCHES)
}

/// A few `assert`s that a search ends with so many answers, each with its purpose. A suite has neither a `when` nor a view
/// to write them with.
pub fn tests(reference: &Reference, spec: &Spec) -> Vec<(String, String)> {
    let mut engine = reference.own_engine();
    let harness = Harness::new(&mut engine, spec, &[spec.target], reference.options.max_steps);
    let inputs = reference.drawn(spec).inputs().filter(|_| spec.precondition.is_none() && spec.view.is_none());
    let names =
        Vec::from_iter(spec.free.iter().map(|&at| harness.program()[spec.inputs[at].0].name.as_str())).join(", ");
    let test = |given: Vec<Term>| {
        let count = answers(&harness, 0, &given, harness.max_steps / SLACK).ok()?.list.len();
        let search = format!("grab all distinct ({} && enumerate ({names}))", query_text(&harness, &given));
        let line = format!("assert match {search} with | [{}] -> true | _ -> false end", vec!["_"; count].join(", "));
        Some((line, format!("a search for {names} ends, with {}", counted(count, "answer"))))
    };
    givens(&harness, inputs).step_by(MOST_SEARCHES / TESTS).filter_map(test).collect()
}

/// The first of `inputs` whose search shows a difference.
pub fn find<'a>(harness: &Harness<'_>, inputs: impl Iterator<Item = &'a Vec<Term>>) -> Option<Difference> {
    givens(harness, inputs).find_map(|given| {
        let expected = answers(harness, 0, &given, harness.max_steps / SLACK).ok()?;
        let actual = answers(harness, 1, &given, harness.max_steps);
        (!actual.as_ref().is_ok_and(|actual| actual.are(harness, &expected))).then(|| Difference {
            call: query_text(harness, &given),
            actual: actual.map_or_else(|why| why, |actual| actual.describe(harness, &expected)),
            expected: expected.describe(harness, &expected),
            viewed: None,
            inputs: Vec::new(),
        })
    })
}

/// Each answer once, as `grab distinct` has them.
#[derive(Default)]
struct Distinct {
    list: Vec<Answer>,
    seen: Seen,
}

fn answers(harness: &Harness<'_>, target: usize, given: &[Term], steps: u64) -> Result<Distinct, Outcome> {
    let query = &harness.searches[target][usize::from(given.last() != Some(&Term::Bool(true)))];
    let mut search =
        Search::with_inputs(harness.engine, query, given, u64::MAX, &within(steps)).ok_or(Outcome::NoResult)?;
    let mut found = Distinct::default();
    while found.list.len() as u64 <= MOST_ANSWERS + target as u64 {
        match search.next_answer(harness.engine) {
            Ok(answer) => found.list.extend(found.seen.insert(harness.engine, &answer).then_some(answer)),
            Err(StopReason::Exhausted) => return Ok(found),
            Err(StopReason::Undecided(undecided)) => return Err(Outcome::Stopped(undecided.reason)),
            Err(StopReason::Limit(Limit::Steps | Limit::Fuel)) => return Err(Outcome::NoEnd(steps)),
            Err(_) => break,
        }
    }
    Err(Outcome::Stopped(format!("it was stopped after {}", counted(found.list.len(), "answer"))))
}

impl Distinct {
    fn are(&self, harness: &Harness<'_>, others: &Self) -> bool {
        self.list.len() == others.list.len() && self.list.iter().all(|answer| others.seen.has(harness.engine, answer))
    }

    /// Those that are not among `usual` come first.
    fn describe(&self, harness: &Harness<'_>, usual: &Self) -> Outcome {
        let names = harness.spec.free.iter().map(|&at| harness.program()[harness.spec.inputs[at].0].name.clone());
        let (names, engine) = (Vec::from_iter(names), harness.engine);
        let line = |answer| (usual.seen.has(engine, answer), Answer::text(answer, engine, &names).to_string());
        let mut lines = Vec::from_iter(self.list.iter().map(line));
        lines.sort();
        let shown = lines.iter().take(ANSWERS_SHOWN).map(|(_, line)| line.as_str());
        let shown: Vec<&str> = shown.chain((lines.len() > ANSWERS_SHOWN).then_some("…")).collect();
        let list = format!("{}, no more: {}", counted(lines.len(), "answer"), shown.join("; "));
        Outcome::Value(if lines.is_empty() { "no answers".to_owned() } else { list })
    }
}

fn query_text(harness: &Harness<'_>, given: &[Term]) -> String {
    let (spec, program, types) = (harness.spec, harness.program(), Types::default());
    let (mut unknowns, mut call, mut given) = (String::new(), spec.name.clone(), given.iter());
    for (at, (local, ty)) in spec.inputs.iter().enumerate() {
        if spec.free.contains(&at) {
            unknowns += &format!(
                " ({} : {})",
                program[*local].name,
                types.names(types.of(program, ty)).pop().unwrap_or("a".to_owned())
            );
            call += &format!(" {}", program[*local].name);
        } else {
            call.extend(given.next().map(|input| argument_text(spec, at, input)));
        }
    }
    if let Some(view) = spec.view {
        call = format!("(fun {}) ({call})", one_line(program.sources.text(program[view].span)));
    }
    let result = given.next().filter(|result| **result != Term::Bool(true));
    format!("exists{unknowns}. {call}{}", result.map(|result| format!(" == {result}")).unwrap_or_default())
}
