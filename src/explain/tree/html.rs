//! The search tree as one page that needs no other file and no network.
//!
//! Invariant: the user's text reaches the page only as JSON with no `<`, and the script shows it only as text nodes.

use serde_json::{Value, json};

use super::{Quotation, Step, Tree, ways_of};
use crate::explain::scene::{Kind, PLAIN};
use crate::explain::trace::{SIDE_SEARCH, indented_calls};
use crate::syntax::clean;

const PAGE: &str = include_str!("page.html");
const SCRIPT: &str = include_str!("viewer.js");
const STYLE: &str = include_str!("viewer.css");

pub fn render(trees: &[Tree]) -> String {
    let data = Value::from_iter(trees.iter().map(Tree::to_json)).to_string().replace('<', "\\u003c");
    let page = clean(PAGE).replacen("{{script}}", &clean(SCRIPT), 1).replacen("{{style}}", &clean(STYLE), 1);
    // The data goes in last, so that nothing in it is taken for a place to fill.
    page.replacen("{{trees}}", &data, 1)
}

impl Tree {
    /// A `Tree` of viewer.js.
    pub fn to_json(&self) -> Value {
        json!({ "title": self.title, "closing": self.closing_line, "steps": Value::from_iter(self.steps.iter().map(step)) })
    }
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
    let source = |Quotation { place, before, marked, after }: &Quotation| json!({ "place": place, "before": before, "marked": marked, "after": after });
    json!({
        "label": scene.label,
        "kind": kind,
        "ending": scene.ending(PLAIN),
        "ways": Value::from_iter(ways_of(&step.shown).map(|way| way.map_or_else(Value::from, Value::from))),
        "bindings": scene.bindings,
        "constraints": scene.constraints,
        "waiting": scene.waiting,
        "calls": Value::from_iter(calls.chain(scene.is_cut.then(|| "…".to_owned()))),
        "source": step.quotation.as_ref().map(source),
        "notes": Value::from_iter(step.starts_side_search.then_some(SIDE_SEARCH)),
    })
}
