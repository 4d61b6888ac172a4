//! The branches of a function, and which of them a call takes.
//!
//! Invariant: a branch counts as covered only once an ordinary evaluation has taken it.

use std::cell::RefCell;
use std::ops::ControlFlow;
use std::rc::Rc;

use rustc_hash::FxHashSet;
use serde_json::json;

use super::harness::{Harness, Run};
use super::reference::place;
use crate::analysis::bodies::Body;
use crate::core::{Conditional, ExprId, ExprKind, Program};
use crate::engine::{Engine, Event, Observer, Prepared, Term};
use crate::syntax::{Span, one_line, shorten};

/// Source is quoted up to this many characters.
const LONGEST_QUOTE: usize = 50;

/// One way that an `if`, `match`, `try`, `either`, `&&` or `||` can go.
pub struct Branch {
    /// What runs first on it.
    pub expr: ExprId,
    pub is_built_in: bool,
    /// The test and its result, or the arm.
    cause: (Span, Option<bool>),
}

/// A branch that no call took.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unreached {
    /// `file:line:column`.
    pub place: String,
    /// Which arm or side it is.
    pub description: String,
}

impl Unreached {
    pub(super) fn to_json(&self) -> serde_json::Value {
        json!({ "place": self.place, "branch": self.description })
    }
}

impl Branch {
    pub fn unreached(&self, program: &Program) -> Unreached {
        let (span, truth) = self.cause;
        let quote = quote(program, span);
        let description = truth.map_or(format!("the arm `{quote}`"), |truth| format!("where `{quote}` is {truth}"));
        Unreached { place: place(&program.sources, span), description }
    }
}

pub fn quote(program: &Program, span: Span) -> String {
    shorten(&one_line(program.sources.text(span)), LONGEST_QUOTE).to_string()
}

/// The branches of the functions among `bodies`, in source order.
pub fn branches(program: &Program, bodies: &[Body]) -> Vec<Branch> {
    let mut found = Vec::new();
    for body in bodies.iter().filter(|body| body.function.is_some()) {
        let mut add =
            |expr, span, truth| found.push(Branch { expr, is_built_in: body.is_built_in, cause: (span, truth) });
        for expr in program.descendants(body.expr) {
            match &program[expr].kind {
                ExprKind::If { written: Conditional::Not, .. } => {}
                &ExprKind::If { condition, then, otherwise, .. } => {
                    add(then, program[condition].span, Some(true));
                    add(otherwise, program[condition].span, Some(false));
                }
                // A `match` with one arm, which is also what a `let` with a pattern becomes, chooses nothing.
                ExprKind::Match { arms, .. } if arms.len() == 1 => {}
                ExprKind::Match { arms, .. } | ExprKind::Try { arms, .. } => {
                    for arm in arms {
                        let pattern = program[arm.pattern].span;
                        add(arm.body, arm.guard.map_or(pattern, |guard| pattern.to(program[guard].span)), None);
                    }
                }
                ExprKind::Either(arms) => arms.iter().for_each(|&arm| add(arm, program[arm].span, None)),
                _ => {}
            }
        }
    }
    found.sort_by_key(|branch| branch.cause.0);
    found
}

/// Whether a path's events visit any of `wanted`.
pub fn visits_any(events: &[Event], wanted: &FxHashSet<ExprId>) -> bool {
    !wanted.is_empty() && events.iter().any(|event| matches!(event, Event::Visit(expr) if wanted.contains(expr)))
}

struct Recorder {
    watched: FxHashSet<ExprId>,
    visited: RefCell<Vec<ExprId>>,
}

impl Observer for Recorder {
    fn watches(&self, _: &Program, expr: ExprId) -> bool {
        self.watched.contains(&expr)
    }

    fn visited(&self, expr: ExprId) -> ControlFlow<()> {
        self.visited.borrow_mut().push(expr);
        ControlFlow::Continue(())
    }
}

/// Calls a function of a harness, by default the first, and tells which of some expressions that evaluates.
pub struct Tracer<'a> {
    harness: &'a Harness<'a>,
    engine: Engine,
    call: Prepared,
    recorder: Rc<Recorder>,
}

impl<'a> Tracer<'a> {
    pub fn new(harness: &'a Harness<'a>, watched: FxHashSet<ExprId>) -> Self {
        Self::of_target(harness, 0, watched)
    }

    pub fn of_target(harness: &'a Harness<'a>, target: usize, watched: FxHashSet<ExprId>) -> Self {
        let recorder = Rc::new(Recorder { watched, visited: RefCell::default() });
        let engine = harness.engine.observed(recorder.clone());
        Self { harness, call: harness.prepare(&engine, target), engine, recorder }
    }

    /// The call, and the watched expressions in the order that it evaluated them. None if the `spec` refuses it.
    pub fn run(&self, inputs: &[Term]) -> Option<(Run, Vec<ExprId>)> {
        self.harness.admits(inputs).then(|| self.run_admitted(inputs))
    }

    pub fn run_admitted(&self, inputs: &[Term]) -> (Run, Vec<ExprId>) {
        (self.harness.run_on(&self.engine, &self.call, inputs, self.harness.max_steps), self.recorder.visited.take())
    }
}
