//! A step in words: its choice, its calls, what is known after it, and how it ended. The trace, the tree and the
//! stepper are three layouts of these.
//!
//! Steps are described depth first, whatever the order of the search, so that a path's names are given out once.

use rustc_hash::FxHashMap;

use super::path::{Deed, Frame, Path};
use super::phrase::{Tense, cut};
use super::record::Recording;
use crate::engine::{End, Way};
use crate::syntax::Span;
pub use crate::syntax::{PLAIN, Paint, Style};

const GOALS_SHOWN: usize = 8;

/// A fork shows this many of the ways that were not tried.
const OPEN_WAYS_SHOWN: usize = 6;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// With this many ways on.
    Fork(usize),
    Answer,
    Failure,
    Undecided,
    Halted,
}

pub struct Scene {
    pub label: String,
    /// The calls and their results, each after its depth.
    pub calls: Vec<(usize, String)>,
    pub is_cut: bool,
    pub bindings: Vec<String>,
    pub constraints: Vec<String>,
    pub waiting: Vec<String>,
    pub kind: Kind,
    /// The goal that forks, the answer, or the reason.
    pub text: String,
    pub place: Option<Span>,
    /// How many calls were in progress at its end.
    pub depth: usize,
}

impl Scene {
    /// How the step ended, in one line.
    pub fn ending(&self, paint: Paint) -> String {
        let (style, word) = match self.kind {
            Kind::Fork(1) => (Style::Plain, "next: "),
            Kind::Fork(_) => (Style::Plain, "fork: "),
            Kind::Answer => (Style::Success, "answer: "),
            Kind::Failure => (Style::Failure, "fails: "),
            Kind::Undecided => (Style::Doubt, "undecided: "),
            Kind::Halted => return "open: this step has not ended".to_owned(),
        };
        paint(style, word) + &self.text
    }
}

impl Path {
    /// Takes a step that is known to come to `end`, and describes it with at most `most_calls` lines of calls.
    pub fn enter_scene(&mut self, way: &Way, end: &End, reported: &[String], most_calls: usize) -> Scene {
        let label = self.enter_labelled(way);
        let mut calls = self.call_lines(most_calls + 1);
        let is_cut = calls.len() > most_calls;
        calls.truncate(most_calls);
        let bindings = self.bindings();
        let is_live = self.outcome.is_ok();
        let waiting = if is_live { self.waiting(GOALS_SHOWN) } else { Vec::new() };
        let constraints = if is_live { self.constraints() } else { Vec::new() };
        let mut frame = None;
        let (kind, text, place) = match end {
            _ if self.is_lost() => (Kind::Halted, String::new(), None),
            End::Halted => (Kind::Halted, String::new(), None),
            End::Answer(answer) => {
                (Kind::Answer, cut(answer.text(self.cursor.engine(), reported).to_string(), 200), None)
            }
            End::Undecided(why) => (Kind::Undecided, why.reason.clone(), why.span),
            End::Failed(_) => {
                frame = self.activity.frame;
                let failure = self.failure();
                (Kind::Failure, failure.summary(), failure.place)
            }
            End::Fork(choices) => match choices[0].goal() {
                Some(goal) => {
                    frame = self.home(goal);
                    (Kind::Fork(choices.len()), self.goal(goal), self.place_of_goal(goal))
                }
                None => (Kind::Fork(choices.len()), "an unknown needs a value".to_owned(), None),
            },
        };
        Scene { label, calls, is_cut, bindings, constraints, waiting, kind, text, place, depth: self.depth_of(frame) }
    }

    fn depth_of(&self, frame: Frame) -> usize {
        frame.map_or(0, |call| self.calls[call].depth)
    }

    fn call_lines(&self, most: usize) -> Vec<(usize, String)> {
        let mut lines: Vec<(usize, String)> = Vec::new();
        // The call on the last line, if that says nothing else; and the newest call in which a goal has parked.
        let (mut newest, mut waits): (Frame, Frame) = (None, None);
        let mut context = None;
        for deed in &self.deeds {
            match *deed {
                _ if lines.len() >= most => break,
                Deed::Called(call) if self.calls[call].shown == call => {
                    lines.push((self.calls[call].depth - 1, self.call_text(Tense::Then, call)));
                    (newest, context) = (Some(call), Some(Some(call)));
                }
                Deed::Returned(call, ref result) if self.calls[call].shown == call => {
                    let (depth, is_open) = (self.calls[call].depth - 1, waits >= Some(call));
                    let said = match self.calls[call].wanted {
                        None => Some(format!("=> {}", self.value_in(Tense::Then, result))),
                        Some(_) => (!is_open).then(|| "-- holds".to_owned()),
                    };
                    match (lines.last_mut().filter(|_| newest == Some(call)), said) {
                        (Some((_, line)), Some(said)) if is_open => *line += &format!(" {said} -- waits"),
                        (Some((_, line)), said) => *line += &format!(" {}", said.as_deref().unwrap_or("-- waits")),
                        (None, said) => lines.extend(said.map(|said| (depth, said))),
                    }
                    (newest, context) = (None, Some(self.shown(self.calls[call].caller)));
                }
                Deed::Parked(frame) => waits = waits.max(self.shown(frame)),
                // The first goal to be resumed is the one that the step's label names.
                Deed::Resumed(frame) => {
                    let frame = self.shown(frame);
                    if let Some(call) = frame.filter(|_| context.is_some_and(|context| context != frame)) {
                        lines.push((
                            self.calls[call].depth - 1,
                            format!("{} -- wakes", self.call_text(Tense::Now, call)),
                        ));
                        newest = None;
                    }
                    context = Some(frame);
                }
                Deed::Caught(ref error, frame) => {
                    lines.push((
                        self.depth_of(frame),
                        format!("{} -- is raised, and reaches a `try`", self.value(error)),
                    ));
                    newest = None;
                }
                Deed::Called(_) | Deed::Returned(..) => {}
            }
        }
        lines
    }
}

/// A step among those that are shown. They are numbered in the order that the search took them.
pub struct Shown {
    pub node: usize,
    pub parent: Option<usize>,
    pub scene: Scene,
    /// In the order of the source.
    pub ways: Vec<Edge>,
    pub ways_left_out: usize,
}

pub enum Edge {
    Taken(usize),
    /// Its label.
    Open(String),
}

impl Recording {
    /// The first steps of the search with this root, and whether they are all of it.
    pub fn scenes(&self, root: usize, most_steps: usize, most_calls: usize) -> (Vec<Shown>, bool) {
        let order = self.in_order(root);
        let numbers: FxHashMap<usize, usize> = order.iter().copied().take(most_steps).zip(0..).collect();
        let reported = if Some(root) == self.root { &self.names[..] } else { &[] };
        let (mut path, mut shown, mut pending) = (self.path(), Vec::new(), vec![root]);
        while let Some(index) = pending.pop() {
            let node = &self.nodes[index];
            path.retreat(node.way.depth());
            let scene = path.enter_scene(&node.way, &node.end, reported, most_calls);
            let choices = if scene.kind == Kind::Halted { &[] } else { node.end.ways() };
            let (mut ways, mut open) = (Vec::new(), 0);
            for (position, choice) in choices.iter().enumerate() {
                let child =
                    node.children.binary_search_by_key(&position, |child| child.0).map(|at| node.children[at].1);
                match child.ok().and_then(|child| numbers.get(&child)) {
                    Some(&number) => ways.push(Edge::Taken(number)),
                    None => {
                        open += 1;
                        ways.extend((open <= OPEN_WAYS_SHOWN).then(|| Edge::Open(path.label(choice))));
                    }
                }
            }
            pending.extend(
                ways.iter().filter_map(|way| if let Edge::Taken(number) = way { Some(order[*number]) } else { None }),
            );
            let parent = node.parent.map(|parent| numbers[&parent]);
            shown.push(Shown { node: index, parent, scene, ways, ways_left_out: open.saturating_sub(OPEN_WAYS_SHOWN) });
        }
        shown.sort_unstable_by_key(|step| step.node);
        if shown.len() < numbers.len() {
            // Time or Ctrl-C has left gaps among the steps, and the first alone is sure to be whole.
            shown.truncate(1);
            shown[0].ways.clear();
        }
        let is_whole = shown.len() == order.len();
        (shown, is_whole)
    }
}
