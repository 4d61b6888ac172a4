//! Why a query has no answers, or no more: the paths that got furthest, and the clash that ended each.

use std::cmp::Reverse;

use rustc_hash::FxHashSet;

use super::phrase::cut;
use super::record::{Bounds, Recording};
use super::{Question, effort};
use crate::core::QueryForm;
use crate::engine::{End, Engine, StopReason};
use crate::syntax::{Diagnostic, Severity, counted};

const BOUNDS: Bounds = Bounds::asked(200_000);
const PATHS_SHOWN: usize = 3;
const CHOICES_SHOWN: usize = 6;

pub fn why(engine: &Engine, question: &Question) -> Vec<Diagnostic> {
    let mut recording = Recording::new(engine, question, BOUNDS);
    let result = recording.first_answer.as_ref().and_then(|answer| answer.values().next()?.truth());
    let is_false = question.query.form == QueryForm::Results && recording.answers == 1 && result == Some(false);
    if is_false || (question.query.form == QueryForm::Where && recording.answers == 0 && !recording.is_cut()) {
        // To ask why a test is false is to ask why it has no way to be true. What is no test meets a type fault.
        let mut goal = question.clone();
        goal.query.form = QueryForm::Exists;
        let as_goal = Recording::new(engine, &goal, BOUNDS);
        recording = if is_false || !as_goal.met_fault { as_goal } else { recording };
    }
    if matches!(recording.reason, StopReason::Undecided(_)) {
        return effort::of_recording(&recording, question);
    }
    let failed = recording.steps().filter_map(|(index, node)| match node.end {
        End::Failed(origin) => Some((index, origin, (node.progress, node.way.depth()))),
        _ => None,
    });
    let mut failed: Vec<_> = failed.collect();
    failed.sort_by_key(|&(.., progress)| Reverse(progress));
    // Paths that end in different places tell more than one mistake told three times.
    let mut places = FxHashSet::default();
    let (first, again): (Vec<_>, Vec<_>) = failed.iter().partition(|(_, origin, _)| places.insert(*origin));
    let shown = first.into_iter().chain(again).take(if recording.is_cut() { 1 } else { PATHS_SHOWN });
    let mut shown: Vec<&(usize, _, _)> = shown.collect();
    shown.sort_by_key(|&&(index, _, progress)| (Reverse(progress), index));

    let mut notes = if recording.is_cut() { effort::of_recording(&recording, question) } else { Vec::new() };
    if !(recording.is_cut() && failed.is_empty()) {
        notes.push(Diagnostic::new(Severity::Note, overview(&recording, is_false, failed.len(), shown.len())));
    }
    notes.extend(shown.into_iter().map(|&(node, ..)| dead_end(&recording, node, question)));
    notes
}

fn overview(recording: &Recording, is_false: bool, failed: usize, shown: usize) -> String {
    let outcome = match recording.answers {
        _ if recording.is_cut() => format!("in the first {} calls and forks", recording.steps),
        0 if is_false => "it cannot be `true`".to_owned(),
        0 if recording.reason == StopReason::Exhausted => "there are no answers".to_owned(),
        0 => "no answer was asked for".to_owned(),
        answers => format!("the search finds {}", counted(answers, "answer")),
    };
    let is_all = recording.answers == 0 && recording.reason == StopReason::Exhausted;
    let paths = match failed {
        0 => "no path fails".to_owned(),
        1 if is_all => "the only path fails".to_owned(),
        1 => "1 path fails".to_owned(),
        _ if is_all => format!("all {failed} paths fail"),
        _ => format!("{failed} paths fail"),
    };
    let furthest = match shown {
        _ if shown == failed => "",
        1 => ", and this one gets furthest",
        _ => ", and these are among those that get furthest",
    };
    format!("{outcome}{} {paths}{furthest}", if recording.is_cut() { "," } else { ":" })
}

fn dead_end(recording: &Recording, node: usize, question: &Question) -> Diagnostic {
    let (lineage, mut path) = (recording.lineage(node), recording.path());
    let first_labelled = lineage.len().saturating_sub(CHOICES_SHOWN).max(1);
    let mut choices = Vec::from_iter((first_labelled > 1).then(|| "…".to_owned()));
    for (depth, &step) in lineage.iter().enumerate() {
        let (node, parent) = (&recording.nodes[step], recording.nodes[step].parent);
        let had_rivals = parent.is_some_and(|parent| recording.nodes[parent].end.ways().len() > 1);
        if depth >= first_labelled && had_rivals && !path.is_lost() {
            choices.push(path.enter_labelled(&node.way));
        } else {
            path.enter(&node.way);
        }
    }
    let bindings = [path.bindings(), path.last_constraints()].concat();
    let failure = path.failure();
    let place = failure.place.unwrap_or(question.span);
    let mut note = Diagnostic::new(Severity::Note, failure.text).at(place);
    for arm in failure.arms {
        note = match arm.place.filter(|&arm| arm != place) {
            Some(arm_place) => note.related(arm_place, arm.text),
            None => note.note(format!("in one arm, {}", arm.text)),
        };
    }
    let calls = failure.calls.iter().filter(|&call| failure.quoted_call.as_ref() != Some(call));
    let calls: Vec<String> = calls.map(|call| format!("inside `{call}`")).collect();
    note.notes.extend(
        (failure.arms_left_out > 0).then(|| format!("nor can {}", counted(failure.arms_left_out, "other arm"))),
    );
    note.notes.extend(calls);
    note.notes.extend((!choices.is_empty()).then(|| cut(format!("after choosing {}", choices.join("; ")), 300)));
    note.notes.extend((!bindings.is_empty()).then(|| cut(format!("with {}", bindings.join(", ")), 300)));
    note.notes.extend(failure.hint);
    note
}
