//! The search tree as one page that needs no other file and no network.
//!
//! Invariant: the user's text reaches the page only as JSON with no `<`, and the script shows it only as text nodes.

use serde_json::{Value, json};

use super::{Step, Tree, ways_of};
use crate::explain::scene::{Kind, PLAIN};
use crate::explain::trace::{SIDE_SEARCH, indented_calls};
use crate::syntax::clean;

const PAGE: &str = include_str!("page.html");
const SCRIPT: &str = include_str!("page.js");

pub fn render(trees: &[Tree]) -> String {
    let tree = |tree: &Tree| {
        let steps: Vec<Value> = tree.steps.iter().map(step).collect();
        json!({ "title": tree.title, "closing": tree.closing_line, "steps": steps })
    };
    let data = Value::from_iter(trees.iter().map(tree)).to_string().replace('<', "\\u003c");
    // The data goes in last, so that nothing in it is taken for a place to fill.
    clean(PAGE).replacen("{{script}}", &clean(SCRIPT), 1).replacen("{{trees}}", &data, 1)
}

fn step(step: &Step) -> Value {
    let scene = &step.shown.scene;
    let kind = match scene.kind {
        Kind::Fork(_) => "fork",
        Kind::Answer => "answer",
        Kind::Failure => "failure",
        Kind::Undecided => "undecided",
        Kind::Halted => "open",
    };
    let calls = indented_calls(scene);
    json!({
        "label": scene.label,
        "kind": kind,
        "ending": scene.ending(PLAIN),
        "ways": Value::from_iter(ways_of(&step.shown).map(|way| way.map_or_else(Value::from, Value::from))),
        "bindings": scene.bindings,
        "constraints": scene.constraints,
        "waiting": scene.waiting,
        "calls": Value::from_iter(calls.chain(scene.is_cut.then(|| "…".to_owned()))),
        "source": Value::from_iter(step.quotation.iter().flat_map(|(place, line)| [place.as_str(), line.as_str()])),
        "notes": Value::from_iter(step.starts_side_search.then_some(SIDE_SEARCH)),
    })
}
