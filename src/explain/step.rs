//! The stepper: one fork at a time, with the user to pick each way on.
//!
//! Invariant: the path has taken exactly the steps in `stops`, so going back restores the names as well as the values.

use super::Question;
use super::path::Path;
use super::phrase::{file_and_line, first_few};
use super::record::{Bounds, traced};
use super::scene::{Kind, Paint, Scene};
use super::trace::indented_calls;
use crate::engine::{Cursor, End, Engine, Limits, Prepared, Way};

/// For each step.
const BOUNDS: Bounds = Bounds::asked(100_000);
const WAYS_SHOWN: usize = 20;
const CALLS_SHOWN: usize = 8;

struct Stop {
    way: Way,
    end: End,
    view: String,
}

pub struct Stepper {
    /// Goes one step ahead of `path`, to find what comes of it.
    scout: Cursor,
    path: Path,
    limits: Limits,
    names: Vec<String>,
    stops: Vec<Stop>,
    paint: Paint,
}

impl Stepper {
    /// Takes the first step.
    pub fn new(engine: &Engine, question: &Question, paint: Paint) -> Self {
        let (engine, limits) = (traced(engine), BOUNDS.within(&question.settings.limits));
        let start = Way::start(&Prepared::new(&engine, &question.query, &[]));
        let mut stepper = Self {
            scout: Cursor::new(engine.clone(), &question.settings),
            names: question.reported_names(engine.program()),
            // The time that the user takes must not count.
            path: Path::new(engine, &Limits { timeout: None, ..limits.clone() }, Default::default()),
            limits,
            stops: Vec::new(),
            paint,
        };
        stepper.take(start);
        stepper
    }

    /// What is known here, and the ways on.
    pub fn view(&self) -> &str {
        &self.here().view
    }

    /// How many ways on there are.
    pub fn ways(&self) -> usize {
        self.here().end.ways().len()
    }

    /// Whether the first step has settled the query, so that there is nothing to choose.
    pub fn has_no_fork(&self) -> bool {
        self.stops.len() == 1 && self.ways() == 0
    }

    /// Takes a way, counted from 0. Returns whether there is such a way.
    pub fn choose(&mut self, position: usize) -> bool {
        self.here().end.ways().get(position).cloned().map(|way| self.take(way)).is_some()
    }

    /// Returns whether there was a step to undo.
    pub fn back(&mut self) -> bool {
        let can_go_back = self.stops.len() > 1;
        self.retreat(self.stops.len() - usize::from(can_go_back));
        can_go_back
    }

    /// Takes the first way on or, from the end of a path, the next way of the nearest fork that has one. Returns
    /// whether there was any.
    pub fn advance(&mut self) -> bool {
        if self.choose(0) {
            return true;
        }
        let has_next = |&at: &usize| self.stops[at].way.position() + 1 < self.stops[at - 1].end.ways().len();
        let Some(at) = (1..self.stops.len()).rfind(has_next) else { return false };
        let position = self.stops[at].way.position() + 1;
        self.retreat(at);
        self.choose(position)
    }

    fn here(&self) -> &Stop {
        self.stops.last().expect("the first step is never undone")
    }

    fn retreat(&mut self, stops: usize) {
        self.stops.truncate(stops);
        self.path.retreat(stops);
    }

    fn take(&mut self, way: Way) {
        self.scout.limit(&self.limits);
        let end = self.scout.visit(&way);
        let scene = self.path.enter_scene(&way, &end, &self.names, CALLS_SHOWN);
        let end = if scene.kind == Kind::Halted { End::Halted } else { end };
        let view = self.lay_out(&scene, &end, way.position());
        self.stops.push(Stop { way, end, view });
    }

    fn lay_out(&mut self, scene: &Scene, end: &End, position: usize) -> String {
        let mut lines = Vec::new();
        let depth = self.stops.len();
        lines.extend((depth > 0).then(|| format!("depth {depth}, way {}: {}", position + 1, scene.label)));
        let calls = indented_calls(scene);
        let calls: Vec<String> = calls.chain(scene.is_cut.then(|| "…".to_owned())).collect();
        let facts =
            [("calls", &calls), ("known", &scene.bindings), ("where", &scene.constraints), ("waiting", &scene.waiting)];
        // An answer states its own bindings and constraints.
        for (heading, items) in facts.into_iter().take(if scene.kind == Kind::Answer { 1 } else { usize::MAX }) {
            let headings = [heading].into_iter().chain(std::iter::repeat(""));
            lines.extend(headings.zip(items).map(|(heading, item)| format!("  {heading:<9}{item}")));
        }
        let place = scene.place.map(|place| format!(" -- {}", file_and_line(self.path.program(), place)));
        lines.push(scene.ending(self.paint) + &place.unwrap_or_default());
        let ways = (1..).zip(end.ways()).map(|(number, choice)| format!("{number}) {}", self.path.label(choice)));
        lines.extend(first_few(ways, end.ways().len(), WAYS_SHOWN).iter().map(|way| format!("  {way}")));
        lines.join("\n")
    }
}
