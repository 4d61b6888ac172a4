//! Runs a search again, and keeps its choices and what came of each, in the order that they were tried.
//!
//! Invariant: the nodes that can be reached from a root are those that gave the search its outcome. A side search is
//! left out unless it won, and then it stands in place of the region that it replaced.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

use rustc_hash::FxHashMap;

use super::Question;
use super::path::Path;
use crate::core::{ExprId, ExprKind, Program};
use crate::engine::{Answer, Attempt, End, Engine, Limits, Observer, Search, Settings, StopReason, Way};
use crate::syntax::in_figures;

/// An explanation may take the recorded steps this many times again.
const RETRACINGS: u32 = 3;

/// How far a search is followed. The steps decide, so that the text is repeatable; the time is for steps that are slow.
#[derive(Clone, Copy)]
pub struct Bounds {
    pub steps: u64,
    pub time: Duration,
}

impl Bounds {
    /// For an explanation that the user has asked for.
    pub const fn asked(steps: u64) -> Self {
        Self { steps, time: Duration::from_secs(5) }
    }

    pub fn within(self, limits: &Limits) -> Limits {
        let max_steps = Some(limits.max_steps.unwrap_or(u64::MAX).min(self.steps));
        Limits { max_steps, max_fuel: None, timeout: Some(self.time), ..limits.clone() }
    }
}

/// A step. Nodes are numbered in the order that they were tried.
pub struct Node {
    pub parent: Option<usize>,
    pub way: Way,
    pub end: End,
    /// The children that were tried, each after the position of its choice in the fork.
    pub children: Vec<(usize, usize)>,
    /// The inner searches that began at this step.
    pub inner: Vec<usize>,
    /// How much had happened on the path by the end of this step.
    pub progress: usize,
    /// Whether this is the root of a side search.
    pub is_twin: bool,
}

#[derive(Default)]
struct Log {
    nodes: Vec<Node>,
    /// The root of each search, and how many searches enclose it.
    roots: Vec<(usize, u32)>,
    /// The node of each way, and the number of each search, by their ids.
    ways: FxHashMap<usize, usize>,
    searches: FxHashMap<usize, usize>,
    /// The inner searches that have begun during the steps now in progress.
    unclaimed: Vec<usize>,
}

impl Log {
    fn node_of(&self, way: &Way) -> Option<usize> {
        self.ways.get(&way.id()).copied()
    }

    /// The node that stands for `way` in the tree. If there is none, it is `new` from now on.
    fn place_of(&mut self, way: &Way, new: usize, nesting: u32) -> Option<&mut usize> {
        if let Some(search) = way.search() {
            let search = *self.searches.entry(search).or_insert_with(|| {
                self.unclaimed.push(self.roots.len());
                self.roots.push((new, nesting));
                self.roots.len() - 1
            });
            return Some(&mut self.roots[search].0);
        }
        let (parent, position) = (self.node_of(&way.parent()?)?, way.position());
        let children = &mut self.nodes[parent].children;
        let at = children.binary_search_by_key(&position, |child| child.0).unwrap_or_else(|at| {
            children.insert(at, (position, new));
            at
        });
        Some(&mut children[at].1)
    }
}

/// Has the engine log what `Path` reads. With a log, it also keeps each step.
struct Recorder(RefCell<Option<Log>>);

impl Observer for Recorder {
    fn watches(&self, program: &Program, expr: ExprId) -> bool {
        matches!(program[expr].kind, ExprKind::Apply(..)) && !program.is_built_in(program[expr].span)
    }

    fn traces_calls(&self) -> bool {
        true
    }

    fn tried(&self, attempt: &Attempt<'_>) {
        let Some(log) = &mut *self.0.borrow_mut() else { return };
        let (way, new) = (attempt.way(), log.nodes.len());
        let enclosing = log.unclaimed.iter().rposition(|&search| log.roots[search].1 <= attempt.nesting);
        let inner = log.unclaimed.split_off(enclosing.map_or(0, |last| last + 1));
        let original = log.place_of(&way, new, attempt.nesting).map(|node| *node).filter(|&node| node != new);
        log.ways.insert(way.id(), new);
        log.nodes.push(Node {
            parent: way.parent().and_then(|parent| log.node_of(&parent)),
            way,
            end: attempt.end(),
            children: Vec::new(),
            inner,
            progress: attempt.events(),
            is_twin: original.is_some(),
        });
    }

    fn replaced(&self, region: &Way, twin: &Way) {
        let Some(log) = &mut *self.0.borrow_mut() else { return };
        let (Some(original), Some(twin)) = (log.node_of(region), log.node_of(twin)) else { return };
        // An inner search runs once, so the twin only found its outcome kept.
        let inner = std::mem::take(&mut log.nodes[original].inner);
        log.nodes[twin].inner.extend(inner);
        log.place_of(region, twin, 0).into_iter().for_each(|place| *place = twin);
    }
}

fn observe(engine: &Engine, recorder: Rc<Recorder>) -> Rc<Engine> {
    let mut observed = engine.observed(recorder);
    // The ordinary search has printed what `debug` has to say.
    observed.on_debug(Box::new(|_| {}));
    Rc::new(observed)
}

/// An engine that a `Path` can follow, and that keeps no record.
pub fn traced(engine: &Engine) -> Rc<Engine> {
    observe(engine, Rc::new(Recorder(RefCell::new(None))))
}

pub struct Recording {
    pub engine: Rc<Engine>,
    pub nodes: Vec<Node>,
    /// The root of each search, by its number.
    pub roots: Vec<usize>,
    /// The root of the query's own search. None if it was stopped before its first step.
    pub root: Option<usize>,
    /// The names of the reported unknowns.
    pub names: Vec<String>,
    pub first_answer: Option<Answer>,
    pub answers: usize,
    pub met_fault: bool,
    pub reason: StopReason,
    pub steps: u64,
    /// For all the paths that are taken again, from the time that the recording ended.
    limits: Limits,
    ended: Duration,
}

impl Recording {
    pub fn new(engine: &Engine, question: &Question, bounds: Bounds) -> Self {
        let recorder = Rc::new(Recorder(RefCell::new(Some(Log::default()))));
        let engine = observe(engine, recorder.clone());
        let settings = Settings { limits: bounds.within(&question.settings.limits), ..question.settings.clone() };
        let mut search = Search::new(&engine, &question.query, question.count, &settings);
        let (mut first_answer, mut answers) = (None, 0);
        let reason = loop {
            match search.next_answer(&engine) {
                Ok(answer) => drop(first_answer.get_or_insert(answer)),
                Err(reason) => break reason,
            }
            answers += 1;
        };
        let Log { nodes, roots, .. } = recorder.0.take().unwrap_or_default();
        let steps = search.stats().steps().min(settings.limits.max_steps.unwrap_or(u64::MAX));
        Self {
            names: question.reported_names(engine.program()),
            root: roots.iter().find(|(_, nesting)| *nesting == 0).map(|(root, _)| *root),
            roots: roots.into_iter().map(|(root, _)| root).collect(),
            // A step that was halted has no end of its own, so taking it again must stop as well.
            limits: Limits { max_steps: Some(steps), timeout: Some(bounds.time * RETRACINGS), ..settings.limits },
            ended: engine.world().now(),
            engine,
            nodes,
            met_fault: search.troubles().first_fault.is_some(),
            first_answer,
            answers,
            reason,
            steps,
        }
    }

    /// The nodes of the search with this root, in the order that they were tried.
    pub fn in_order(&self, root: usize) -> Vec<usize> {
        let mut nodes = vec![root];
        let mut done = 0;
        while let Some(&node) = nodes.get(done) {
            nodes.extend(self.nodes[node].children.iter().map(|child| child.1));
            done += 1;
        }
        nodes.sort_unstable();
        nodes
    }

    /// The nodes of the query's own search, in the order that they were tried.
    pub fn steps(&self) -> impl Iterator<Item = (usize, &Node)> {
        self.root.into_iter().flat_map(|root| self.in_order(root)).map(|node| (node, &self.nodes[node]))
    }

    /// A path that has taken no step.
    pub fn path(&self) -> Path {
        Path::new(self.engine.clone(), &self.limits, self.ended)
    }

    /// The nodes from a root down to `node`.
    pub fn lineage(&self, node: usize) -> Vec<usize> {
        let mut lineage: Vec<_> = std::iter::successors(Some(node), |&node| self.nodes[node].parent).collect();
        lineage.reverse();
        lineage
    }

    /// The path as `node` left it.
    pub fn path_to(&self, node: usize) -> Path {
        let mut path = self.path();
        self.lineage(node).into_iter().for_each(|node| path.enter(&self.nodes[node].way));
        path
    }

    /// Whether a bound or Ctrl-C ended the recording.
    pub fn is_cut(&self) -> bool {
        matches!(self.reason, StopReason::Limit(_) | StopReason::Interrupted)
    }

    /// The last line of an explanation. `is_whole` tells whether it has shown all that was recorded.
    pub fn closing_line(&self, is_whole: bool) -> String {
        let answers = in_figures(self.answers as u64, "answer");
        let outcome = match &self.reason {
            StopReason::Exhausted if self.answers > 0 => format!("{answers}, no more"),
            StopReason::Exhausted => "no answers".to_owned(),
            StopReason::CountReached => answers,
            StopReason::Undecided(why) => format!("stopped after {answers}: {}", why.reason),
            StopReason::Limit(_) | StopReason::Interrupted => {
                format!("it has found {answers} in {} calls and forks, and has not ended", self.steps)
            }
        };
        if is_whole && !self.is_cut() {
            format!("-- {outcome}")
        } else {
            format!("-- only the start is shown; {outcome}")
        }
    }
}
