//! The search tree: as text, as a Graphviz graph, or as a page that steps through it.

mod dot;
mod html;

use std::ops::Range;
use std::path::Path;

use super::Question;
use super::phrase::file_and_line;
use super::record::{Bounds, Recording};
use super::scene::{Edge, PLAIN, Paint, Shown};
use super::trace::SIDE_SEARCH;
use crate::core::Program;
use crate::engine::Engine;
use crate::syntax::Span;

const BOUNDS: Bounds = Bounds::asked(50_000);
const STEPS_ON_A_SCREEN: usize = 40;
const STEPS_IN_A_FILE: usize = 300;
const CALLS_IN_A_STEP: usize = 12;
const LINES_AROUND: usize = 2;
const QUOTED_BYTES: usize = 160;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Text,
    Dot,
    Html,
}

impl Format {
    /// The format that a file's name asks for.
    pub fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_str()?.to_lowercase().as_str() {
            "txt" => Some(Self::Text),
            "dot" => Some(Self::Dot),
            "html" => Some(Self::Html),
            _ => None,
        }
    }

    /// A whole file that shows these trees.
    pub fn render(self, trees: &[Tree]) -> String {
        match self {
            Self::Text => trees
                .iter()
                .map(|tree| format!("{}\n{}\n", tree.title, tree.text(PLAIN)))
                .collect::<Vec<_>>()
                .join("\n"),
            Self::Dot => dot::render(trees),
            Self::Html => html::render(trees),
        }
    }
}

pub struct Tree {
    title: String,
    /// In the order that the search took them.
    steps: Vec<Step>,
    closing_line: String,
}

struct Step {
    shown: Shown,
    quotation: Option<Quotation>,
    starts_side_search: bool,
}

/// The source of a step, with the lines round it.
struct Quotation {
    /// Its file and line.
    place: String,
    before: String,
    marked: String,
    after: String,
}

impl Quotation {
    fn new(program: &Program, span: Span) -> Self {
        let (text, Range { start, end }) = (&program.sources.file(span.file).text, span.range());
        let far = |at: usize| text.floor_char_boundary(at.min(text.len()));
        let before = &text[far(start.saturating_sub(QUOTED_BYTES))..start];
        let before = before.rmatch_indices('\n').nth(LINES_AROUND).map_or(before, |(at, _)| &before[at + 1..]);
        let last = end.min(far(start + 2 * QUOTED_BYTES));
        let after = if last < end { "…" } else { &text[end..far(end + QUOTED_BYTES)] };
        let after = after.match_indices('\n').nth(LINES_AROUND).map_or(after, |(at, _)| &after[..at]);
        // A blank line is most often the edge of the definition.
        let (before, after) =
            (before.rsplit("\n\n").next().unwrap_or(before), after.split("\n\n").next().unwrap_or(after));
        Self {
            place: file_and_line(program, span),
            before: before.trim_start_matches('\n').to_owned(),
            marked: text[start..last].to_owned(),
            after: after.trim_end().to_owned(),
        }
    }
}

impl Tree {
    pub fn for_screen(engine: &Engine, question: &Question) -> Self {
        Self::new(engine, question, STEPS_ON_A_SCREEN)
    }

    pub fn for_file(engine: &Engine, question: &Question) -> Self {
        Self::new(engine, question, STEPS_IN_A_FILE)
    }

    fn new(engine: &Engine, question: &Question, most_steps: usize) -> Self {
        let (recording, program) = (Recording::new(engine, question, BOUNDS), engine.program());
        let scenes = recording.root.map(|root| recording.scenes(root, most_steps, CALLS_IN_A_STEP));
        let (steps, is_whole) = scenes.unwrap_or((Vec::new(), true));
        let step = |shown: Shown| {
            let quotation = shown.scene.place.map(|place| Quotation::new(program, place));
            Step { quotation, starts_side_search: recording.nodes[shown.node].is_twin, shown }
        };
        Self {
            title: question.title(program),
            steps: steps.into_iter().map(step).collect(),
            closing_line: recording.closing_line(is_whole),
        }
    }

    pub fn text(&self, paint: Paint) -> String {
        let mut lines = Vec::new();
        if !self.steps.is_empty() {
            self.draw(0, "", "", paint, &mut lines);
        }
        lines.push(self.closing_line.clone());
        lines.join("\n")
    }

    /// `lead` starts the step's own line, and `margin` those below it. The depth is at most the number of steps.
    fn draw(&self, number: usize, lead: &str, margin: &str, paint: Paint, lines: &mut Vec<String>) {
        let Step { shown, starts_side_search, .. } = &self.steps[number];
        let arrow = if shown.parent.is_some() { " → " } else { "" };
        lines.push(format!("{lead}{}{arrow}{}", shown.scene.label, shown.scene.ending(paint)));
        lines.extend(starts_side_search.then(|| format!("{margin}│  {SIDE_SEARCH}")));
        for (index, way) in shown.ways.iter().enumerate() {
            let is_last = index + 1 == shown.ways.len() && shown.ways_left_out == 0;
            let (branch, trunk) = if is_last { ("└─ ", "   ") } else { ("├─ ", "│  ") };
            match way {
                Edge::Taken(child) => {
                    self.draw(*child, &format!("{margin}{branch}"), &format!("{margin}{trunk}"), paint, lines)
                }
                Edge::Open(label) => lines.push(format!("{margin}{branch}{label} → open")),
            }
        }
        lines.extend((shown.ways_left_out > 0).then(|| format!("{margin}└─ and {} more → open", shown.ways_left_out)));
    }
}

/// The labels of the ways from a step that are not shown as taken, and its taken ones, in the order of the source.
fn ways_of(shown: &Shown) -> impl Iterator<Item = Result<usize, String>> {
    let rest = (shown.ways_left_out > 0).then(|| Err(format!("and {} more", shown.ways_left_out)));
    let ways = shown.ways.iter().map(|way| match way {
        Edge::Taken(child) => Ok(*child),
        Edge::Open(label) => Err(label.clone()),
    });
    ways.chain(rest)
}
