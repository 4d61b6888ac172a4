//! The trace: each step in the order that the search took it, with its calls indented by their depth.

use super::Question;
use super::phrase::file_and_line;
use super::record::{Bounds, Recording};
use super::scene::{Kind, Paint, Scene};
use crate::engine::Engine;

/// Inner searches are shown until their margin takes this many bytes.
const WIDEST_MARGIN: usize = 60;

const MOST_LINES: usize = 200;
const BOUNDS: Bounds = Bounds::asked(50_000);

/// Calls are indented this far, and then go on with their depth as a number.
const DEEPEST_INDENT: usize = 16;

pub const SIDE_SEARCH: &str =
    "-- from here, goals are taken in a fairer order than left to right, since that ended first";

pub fn trace(engine: &Engine, question: &Question, paint: Paint) -> String {
    let recording = Recording::new(engine, question, BOUNDS);
    let mut tracer = Tracer { recording: &recording, paint, lines: Vec::new(), is_whole: true };
    recording.root.into_iter().for_each(|root| tracer.search(root, ""));
    let Tracer { mut lines, is_whole, .. } = tracer;
    let closing_line = recording.closing_line(is_whole && lines.len() <= MOST_LINES);
    lines.truncate(MOST_LINES);
    lines.push(closing_line);
    lines.join("\n")
}

fn indented(depth: usize, text: &str) -> String {
    let number = if depth > DEEPEST_INDENT { format!("[{depth}] ") } else { String::new() };
    format!("{}{number}{text}", "  ".repeat(depth.min(DEEPEST_INDENT)))
}

/// A scene's calls, indented from the outermost of them.
pub fn indented_calls(scene: &Scene) -> impl Iterator<Item = String> {
    let outermost = scene.calls.iter().map(|(depth, _)| *depth).min().unwrap_or(0);
    scene.calls.iter().map(move |(depth, line)| indented(depth - outermost, line))
}

struct Tracer<'a> {
    recording: &'a Recording,
    paint: Paint,
    lines: Vec<String>,
    is_whole: bool,
}

impl Tracer<'_> {
    fn search(&mut self, root: usize, margin: &str) {
        let (recording, room) = (self.recording, MOST_LINES.saturating_sub(self.lines.len()));
        // A step takes two lines at least.
        let (steps, is_whole) = recording.scenes(root, room / 2 + 1, room);
        self.is_whole &= is_whole;
        let is_plain = steps.len() == 1 && !matches!(steps[0].scene.kind, Kind::Fork(_));
        let inside = if is_plain { margin.to_owned() } else { format!("{margin}  ") };
        for (number, step) in (1..).zip(&steps) {
            let (scene, node) = (&step.scene, &recording.nodes[step.node]);
            if self.lines.len() > MOST_LINES {
                return;
            }
            self.lines.extend(node.is_twin.then(|| format!("{margin}{SIDE_SEARCH}")));
            self.lines.extend((!is_plain).then(|| match step.parent {
                Some(parent) => format!("{margin}step {number}, from {}: {}", parent + 1, scene.label),
                None => format!("{margin}step {number}"),
            }));
            self.lines.extend(scene.calls.iter().map(|(depth, line)| format!("{inside}{}", indented(*depth, line))));
            self.is_whole &= !scene.is_cut;
            self.lines.push(format!("{inside}{}", indented(scene.depth, &self.ending(scene))));
            let has_room = margin.len() < WIDEST_MARGIN;
            self.is_whole &= has_room || node.inner.is_empty();
            for &inner in node.inner.iter().filter(|_| has_room) {
                self.search(recording.roots[inner], &format!("{inside}{}│ ", "  ".repeat(scene.depth.min(4))));
            }
        }
    }

    fn ending(&self, scene: &Scene) -> String {
        let place = scene.place.map(|place| format!(" -- {}", file_and_line(self.recording.engine.program(), place)));
        scene.ending(self.paint) + &place.unwrap_or_default()
    }
}
