//! Turns what the analyses of a file's roots saw into warnings.
//!
//! Invariant: each warning points into the user's code. Dead code and endless calls are certain, so they are reported
//! only where no analysis that could contradict them gave up.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::{Value as Json, json};

use super::calls::ContextId;
use super::effects::{Hazard, WarningKind};
use super::{Detail, Flow};
use crate::core::{Conditional, ExprId, ExprKind, Primitive, Program};
use crate::syntax::{Diagnostic, Sources, Span};

#[derive(Clone, Debug)]
pub struct Warning {
    pub kind: WarningKind,
    pub span: Span,
    pub message: String,
    pub detail: String,
}

impl Warning {
    pub fn diagnostic(&self) -> Diagnostic {
        Diagnostic::warning(self.span, &self.message).hint(&self.detail)
    }

    pub fn to_json(&self, sources: &Sources) -> Json {
        let location = sources.locate(self.span);
        json!({
            "file": sources.file(self.span.file).name,
            "line": location.line,
            "column": location.column,
            "warning": self.kind.name(),
            "message": format!("{}: {}", self.message, self.detail),
        })
    }
}

#[derive(Default)]
pub struct Findings {
    hazards: BTreeMap<(Span, WarningKind), Warning>,
    reached: FxHashSet<ExprId>,
    call_ends: FxHashMap<ExprId, bool>,
    /// The definitions and expressions that were analysed, each with whether a `spec` limited its inputs.
    regions: BTreeMap<Span, bool>,
    unfinished: Vec<Span>,
    any_gave_up: bool,
}

impl Findings {
    /// Adds the analysis of the code in `region`, or None if it gave up.
    pub(super) fn add(&mut self, region: Span, has_spec: bool, solved: Option<(Flow<'_>, ContextId)>) {
        *self.regions.entry(region).or_default() |= has_spec;
        if let Some((flow, root)) = &solved {
            for warning in flow.context(*root).effects.hazards.iter().filter_map(|hazard| flow.warning(hazard)) {
                self.hazards.entry((warning.span, warning.kind)).or_insert(warning);
            }
        } else {
            self.unfinished.push(region);
        }
        self.add_use(solved.map(|(flow, _)| flow));
    }

    /// Adds what an analysis reached.
    pub(super) fn add_use(&mut self, flow: Option<Flow<'_>>) {
        let Some(flow) = flow else {
            self.any_gave_up = true;
            return;
        };
        self.reached.extend(flow.trace.reached);
        for (site, ends) in flow.trace.call_ends {
            *self.call_ends.entry(site).or_default() |= ends;
        }
    }

    /// None if nothing is certain about the code at `span`. Else whether it is so only on the inputs of a `spec`.
    fn certainty(&self, span: Span) -> Option<bool> {
        let (_, &has_spec) = self
            .regions
            .range(..=Span { end: u32::MAX, ..span })
            .next_back()
            .filter(|(region, _)| region.contains(span))?;
        let doubtful = has_spec && self.any_gave_up || self.unfinished.iter().any(|region| region.contains(span));
        (!doubtful).then_some(has_spec)
    }

    pub fn has_endless_call(&self) -> bool {
        self.call_ends.values().any(|ends| !ends)
    }

    /// The outermost pieces of code that nothing reaches, in order.
    pub fn dead_code(&self, program: &Program) -> Vec<Span> {
        let mut unreached: Vec<ExprId> = program.functions.iter().map(|function| function.body).collect();
        for &expr in &self.reached {
            match program[expr].kind {
                // The other branches of these are not in the source.
                ExprKind::If { written: Conditional::Not, .. } => {}
                ExprKind::If { written: Conditional::And, then: written, .. }
                | ExprKind::If { written: Conditional::Or, otherwise: written, .. } => unreached.push(written),
                ExprKind::Construct(..) | ExprKind::Apply(..) | ExprKind::Primitive(..) => {
                    let first = program.parts(expr).into_iter().find(|part| !self.reached.contains(part));
                    unreached.extend(first.filter(|&part| program.sources.text(program[part].span) != "]"));
                }
                ExprKind::Match { ref arms, .. } | ExprKind::Try { ref arms, .. } => {
                    let guard = |guard: &ExprId| !self.reached.contains(guard);
                    unreached.extend(arms.iter().map(|arm| arm.guard.filter(guard).unwrap_or(arm.body)));
                }
                _ => unreached.extend(program.parts(expr)),
            }
        }
        // `fail ()` is how a program says that a branch is of no use.
        let is_fail = |expr: ExprId| matches!(program[expr].kind, ExprKind::Primitive(Primitive::Fail, _));
        unreached.retain(|&expr| !self.reached.contains(&expr) && !is_fail(expr));
        let mut spans: Vec<Span> = unreached.into_iter().map(|expr| program[expr].span).collect();
        spans.retain(|&span| self.certainty(span).is_some());
        spans.sort_by_key(|span| (span.file, span.start, u32::MAX - span.end));
        spans.dedup_by(|inner, outer| outer.contains(*inner));
        spans
    }

    pub fn warnings(mut self, program: &Program) -> Vec<Warning> {
        let dead = self.dead_code(program).into_iter().map(|span| (span, WarningKind::DeadCode));
        let endless =
            self.call_ends.iter().filter(|call| !call.1).map(|call| (program[*call.0].span, WarningKind::NoReturn));
        for (span, kind) in dead.chain(endless).collect::<Vec<_>>() {
            let (message, detail) = match (kind, self.certainty(span)) {
                (_, None) => continue,
                (WarningKind::DeadCode, Some(true)) => ("this code cannot run", "no input of the `spec` gets here"),
                (WarningKind::DeadCode, Some(false)) => ("this code cannot run", "nothing gets here"),
                _ => ("this call cannot return", "it gives no result and raises no error"),
            };
            self.hazards.insert((span, kind), Warning { kind, span, message: message.into(), detail: detail.into() });
        }
        self.hazards.into_values().collect()
    }
}

impl Flow<'_> {
    fn warning(&self, hazard: &Hazard) -> Option<Warning> {
        let (place, predicate) = match hazard.kind {
            WarningKind::NoMatch => ("this match", "can fail"),
            WarningKind::DivisionByZero => ("this", "can divide by zero"),
            _ => ("this", "can be a type fault"),
        };
        let (site, message) = match hazard.call {
            _ if !self.is_built_in(hazard.site) => (hazard.site, format!("{place} {predicate}")),
            Some(call) if hazard.kind == WarningKind::NoMatch => (call, "a match inside this call can fail".to_owned()),
            Some(call) => (call, format!("something inside this call {predicate}")),
            None => return None,
        };
        let Detail { need, sample, .. } = self.trace.details.get(&(hazard.kind, hazard.site))?;
        let detail = match hazard.kind {
            WarningKind::NoMatch => format!("nothing fits `{sample}`"),
            WarningKind::DivisionByZero => "the divisor can be 0".to_owned(),
            _ => format!("{need}, but can get `{sample}`"),
        };
        Some(Warning { kind: hazard.kind, span: self.program[site].span, message, detail })
    }
}
