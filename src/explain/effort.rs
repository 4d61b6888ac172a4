//! Where the effort of a stopped search went: the busiest call, the unknown that keeps growing, or the goals that wait.
//!
//! Only the start of the search is run again, and the report says how much of it.

use std::time::Duration;

use rustc_hash::FxHashMap;

use super::Question;
use super::path::{Call, Deed, Path};
use super::phrase::{Tense, cut, file_and_line, first_few, function_name};
use super::record::{Bounds, Recording};
use crate::analysis::flow;
use crate::core::{ExprId, FunctionId};
use crate::engine::{End, Engine, GoalKind, Handle, StopReason, Strategy};
use crate::syntax::{Diagnostic, Severity};

/// Nobody has asked for this report, so it must not keep them waiting.
const BOUNDS: Bounds = Bounds { steps: 50_000, time: Duration::from_millis(200) };

/// A recursion is remarked on from this depth, if it is still going.
const DEEP: usize = 8;
const LARGE: usize = 200;
const CALLS_COMPARED: usize = 128;
const GOALS_SHOWN: usize = 4;

const NO_PROGRESS: &str = "it calls itself knowing no more than before, as left recursion does, so nothing ends it;
pass it something that shrinks";

/// Notes on a search that a limit or Ctrl-C has stopped, or that has paths that wait for ever.
pub fn effort(engine: &Engine, question: &Question) -> Vec<Diagnostic> {
    // What a low step limit stops is repeatable, and then the report should be too, unless time is limited as well.
    let limits = &question.settings.limits;
    let has_few_steps = limits.max_steps.is_some_and(|steps| steps <= BOUNDS.steps);
    let bounds = if has_few_steps && limits.timeout.is_none() { Bounds::asked(BOUNDS.steps) } else { BOUNDS };
    of_recording(&Recording::new(engine, question, bounds), question)
}

pub(super) fn of_recording(recording: &Recording, question: &Question) -> Vec<Diagnostic> {
    match recording.reason {
        StopReason::Undecided(_) => Vec::from_iter(waiting(recording)),
        StopReason::Limit(_) => busiest(recording, question).into_iter().chain(waiting(recording)).collect(),
        // It ends after all, so there was only too little time; or else the user has stopped this report too.
        StopReason::Exhausted | StopReason::CountReached | StopReason::Interrupted => Vec::new(),
    }
}

fn waiting(recording: &Recording) -> Option<Diagnostic> {
    let (node, why) = recording.steps().find_map(|(index, node)| match &node.end {
        End::Undecided(why) => Some((index, why)),
        _ => None,
    })?;
    let path = Some(recording.path_to(node)).filter(|path| !path.is_lost())?;
    let cursor = &path.cursor;
    let goals: Vec<_> = cursor.parked().filter(|&goal| cursor.goal(goal).kind != GoalKind::Stuck).collect();
    if goals.is_empty() || path.outcome.is_err() {
        return Some(Diagnostic::new(Severity::Note, format!("a path cannot be decided: {}", why.reason)));
    }
    let bindings = path.bindings();
    let known = if bindings.is_empty() { String::new() } else { format!(" with {}", cut(bindings.join(", "), 200)) };
    let mut note = Diagnostic::new(Severity::Note, format!("a path{known} has nothing left to do but wait"));
    let mut awaited = Vec::new();
    let lines = goals.iter().map(|&goal| {
        let args = cursor.goal(goal).args;
        let names: Vec<_> = cursor
            .unknowns_in(&args[..args.len().saturating_sub(1)])
            .into_iter()
            .take(4)
            .map(|var| path.name(var))
            .collect();
        awaited.extend(names.first().cloned());
        let place = path.place_of_goal(goal).map(|place| format!(" ({})", file_and_line(path.program(), place)));
        let names = if names.is_empty() { String::new() } else { format!(" on `{}`", names.join("`, `")) };
        format!("`{}`{} waits{names}", path.goal(goal), place.unwrap_or_default())
    });
    note.notes = first_few(lines, goals.len(), GOALS_SHOWN);
    let advice = |name| format!("add a goal that gives `{name}` its values, or give it a type that has finitely many");
    note.notes.extend(awaited.first().map(advice));
    Some(note)
}

/// The calls made from one place in the source.
#[derive(Default)]
struct Tally {
    calls: u64,
    /// The depth, the node and the call of the deepest.
    deepest: (usize, usize, usize),
}

#[derive(Default)]
struct Census {
    sites: FxHashMap<ExprId, Tally>,
    calls: u64,
    forks: u64,
    /// The forks that only gave values to unknowns.
    labellings: u64,
    /// Whether some of those were for integers, and whether for one that has no bounds.
    has_unbounded: Option<bool>,
}

fn census(recording: &Recording) -> Census {
    let (mut census, mut path) = (Census::default(), recording.path());
    let mut pending = recording.roots.clone();
    while let Some(index) = pending.pop() {
        let node = &recording.nodes[index];
        path.retreat(node.way.depth());
        path.enter(&node.way);
        for deed in &path.deeds {
            let Deed::Called(call) = *deed else { continue };
            census.calls += 1;
            let Some(site) = path.calls[call].site else { continue };
            let tally = census.sites.entry(site).or_default();
            tally.calls += 1;
            tally.deepest = tally.deepest.max((path.calls[call].depth, index, call));
        }
        census.forks += u64::from(node.parent.is_some());
        census.labellings += u64::from(node.way.is_labelling());
        census.has_unbounded = census.has_unbounded.max(node.way.is_among_endless_integers());
        if path.is_lost() {
            break;
        }
        pending.extend(node.children.iter().map(|child| child.1));
    }
    census
}

fn busiest(recording: &Recording, question: &Question) -> Option<Diagnostic> {
    let (census, program) = (census(recording), recording.engine.program());
    let heading = format!("where the effort went, in the first {} calls and forks", recording.steps);
    let mut note = Diagnostic::new(Severity::Note, heading);
    let site = census.sites.iter().max_by_key(|(site, tally)| (tally.calls, **site));
    match site.filter(|_| census.labellings <= census.calls) {
        Some((site, tally)) => {
            let share = tally.calls * 100 / census.calls;
            note = note.at(program[*site].span).hint(format!("{share}% of the calls are made here"));
            let (_, node, call) = tally.deepest;
            let path = recording.path_to(node);
            let has_answers = recording.steps().any(|(_, node)| matches!(node.end, End::Answer(_)));
            note.notes.extend(
                (!path.is_lost()).then(|| recursion(&path, call, tally.calls, has_answers)).into_iter().flatten(),
            );
        }
        None if census.forks == 0 => return None,
        None if census.labellings * 2 > census.forks => {
            note = note.at(question.span).hint("most steps try one value after another for the unknowns");
            note.notes.extend(census.has_unbounded.map(|has_unbounded| {
                match has_unbounded {
                    true => "to leave fewer, bound each integer, as in `between 0 100 x`".to_owned(),
                    false => {
                        "the integers have bounds, but those leave too many values; narrow them, or add constraints"
                            .to_owned()
                    }
                }
            }));
        }
        None => note = note.at(question.span).hint("its steps are choices between arms, with no call"),
    }
    note.notes.extend(growth(recording));
    if question.settings.strategy == Strategy::DepthFirst {
        note.notes.push("a depth-first search stays on an endless path for ever; `interleave` does not".to_owned());
    }
    Some(note)
}

/// What the calls that led to `call` have in common. `calls` were made from its place in all.
fn recursion(path: &Path, call: usize, calls: u64, has_answers: bool) -> Vec<String> {
    // The busiest call may be a helper of the one that recurs.
    let depth = |call: &usize| {
        let own = path.calls[*call].function;
        path.shown_callers(Some(*call)).filter(|&other| path.calls[other].function == own).take(DEEP).count()
    };
    let nearest = path.calls[call].shown;
    let shown = path.shown_callers(Some(nearest)).take(DEEP).find(|call| depth(call) == DEEP).unwrap_or(nearest);
    let function = path.calls[shown].function;
    let mut chain: Vec<usize> =
        path.shown_callers(Some(shown)).filter(|&call| path.calls[call].function == function).collect();
    chain.reverse();
    let name = function_name(path.program(), function);
    if chain.len() < DEEP {
        let relation = if shown == call { "one of them is" } else { "some are the work of" };
        return vec![format!("{relation} `{}`", path.call_text(Tense::Then, shown))];
    }
    let start: Vec<String> =
        chain[..3].iter().map(|&call| format!("`{}`", path.call_text(Tense::Then, call))).collect();
    let mut notes = vec![format!("`{name}` is {} calls deep: {}, …", chain.len(), start.join(", "))];
    if flow::lacks_a_base_case(path.program(), function) {
        notes.push(format!("`{name}` has no base case: every way to an answer calls it again"));
        return notes;
    }
    let row = |call: usize| Vec::from_iter(path.calls[call].args.iter().chain(&path.calls[call].wanted).cloned());
    let repeats = chain.iter().rev().skip(1).take(64).any(|&call| Handle::are_variants(&row(call), &row(shown)));
    let is_known = path.calls[shown].args.iter().all(Handle::is_ground);
    let tabled = || {
        format!("one call of `{name}` keeps recurring; `tabled` before its `letrec` works out each different call once")
    };
    notes.extend(match (repeats, is_known) {
        (true, true) => {
            Some(format!("it calls itself with the same arguments again: `{}`", path.application(Tense::Then, shown)))
        }
        (true, false) => {
            Some(format!("{NO_PROGRESS}{}", if has_answers { ", or ask for fewer answers with `grab`" } else { "" }))
        }
        // A recursion that also returns, as a slow `fib` does, makes far more calls than it is deep.
        (false, true) if chain.len() as u64 * 2 > calls => Some(format!(
            "it has got to `{}`; is a base case missing, or do the arguments pass it by?",
            path.application(Tense::Then, shown)
        )),
        (false, _) => None,
    });
    notes.extend(
        (repeats || (is_known && chain.len() as u64 * 2 <= calls && has_repeated_calls(path, function))).then(tabled),
    );
    notes
}

/// Whether one of the latest known calls of a function has been made before.
fn has_repeated_calls(path: &Path, function: FunctionId) -> bool {
    let is_known = |call: &&Call| call.function == function && call.args.iter().all(Handle::is_ground);
    let calls: Vec<&Call> = path.calls.iter().rev().filter(is_known).take(CALLS_COMPARED).collect();
    let is_twin = |a: &Call, b: &Call| a.args.iter().zip(&b.args).all(|(a, b)| a.is_same(b));
    (1..calls.len()).any(|at| calls[..at].iter().any(|later| is_twin(later, calls[at])))
}

/// The unknown of the query that gains most in the second half of the deepest path.
fn growth(recording: &Recording) -> Option<String> {
    let (deepest, _) = recording.steps().max_by_key(|(_, node)| node.way.depth())?;
    let (lineage, mut path) = (recording.lineage(deepest), recording.path());
    let sizes = [&lineage[..lineage.len().div_ceil(2)], &lineage[lineage.len().div_ceil(2)..]].map(|half| {
        half.iter().for_each(|&node| path.enter(&recording.nodes[node].way));
        path.unknowns.iter().map(|(.., value)| size(&path, value)).collect::<Vec<_>>()
    });
    // One step can do much, so what is already large at the middle and still has an unknown counts as well.
    let gain = |((half, whole), (.., value)): &((&usize, &usize), &(_, _, Handle))| {
        let is_open = !path.cursor.unknowns_in(std::slice::from_ref(value)).is_empty();
        if is_open && **whole >= LARGE { **whole } else { whole.saturating_sub(**half) }
    };
    let largest = sizes[0].iter().zip(&sizes[1]).zip(&path.unknowns).rev().max_by_key(gain)?;
    let ((_, size), (_, name, value)) = largest;
    (gain(&largest) >= DEEP / 2 && !path.is_lost())
        .then(|| format!("`{name}` keeps growing: on the deepest path it is `{}`, of size {size}", path.value(value)))
}

/// The constructors with fields in a value.
fn size(path: &Path, value: &Handle) -> usize {
    let (mut size, ctors) = (0, &path.program().ctors);
    path.cursor.for_each_ctor(std::slice::from_ref(value), |ctor| size += usize::from(ctors[ctor].arity > 0));
    size
}
