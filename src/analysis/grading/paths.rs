//! Lists what a function can do, and when: a line for each path.
//!
//! Invariant: a path is listed only with an input that ordinary evaluation has run, and a branch is called
//! unreachable only if every path was followed to its end.

use std::ops::ControlFlow;

use rustc_hash::FxHashSet;
use serde_json::json;

use super::coverage::{Tracer, Unreached, branches, visits_any};
use super::explore::{End, Explorer, Path};
use super::harness::Harness;
use super::outcome::Outcome;
use super::{Reference, samples};
use crate::analysis::bodies::bodies;
use crate::core::{ExprId, Spec};
use crate::engine::{Cursor, Handle, LONGEST_PRINTED, NoWitness, Printer, Style, Term};

/// Without a budget, a function has all its paths listed if it has no more than this many; and else about `SAMPLE` of
/// the cheapest, and each that is the first to take a branch.
const MOST_LISTED: usize = 64;
const SAMPLE: usize = 12;

/// One path through a function. `Display` gives its line.
pub struct PathLine {
    /// The call, with unknowns in it.
    pub call: String,
    /// What the call gives. None if the path waits on an unknown.
    pub result: Option<String>,
    /// What the path requires of the unknowns.
    pub conditions: Vec<String>,
    /// Its calls and matches.
    pub cost: u64,
    /// A concrete call on the path, and its outcome.
    pub example: (String, Outcome),
    takes_new_branch: bool,
}

/// What a function can do, and when. `Display` gives what `relish paths` prints.
pub struct Paths {
    /// Its name.
    pub function: String,
    /// Cheapest first.
    pub lines: Vec<PathLine>,
    /// If some paths are not listed, a cost up to which all are.
    pub budget: Option<u64>,
    /// The paths that could not be followed to their end, or given an input.
    pub undecided: u64,
    /// How many branches it has.
    pub branches: usize,
    /// Those that no path took.
    pub unreached: Vec<Unreached>,
    /// Whether every path was followed to its end, so that nothing can reach what these did not.
    pub is_proof: bool,
}

impl Paths {
    /// An object for each path, and then one for the function.
    pub fn to_json(&self) -> impl Iterator<Item = serde_json::Value> {
        let line = |line: &PathLine| {
            json!({
                "function": self.function, "path": line.call, "result": line.result, "where": line.conditions,
                "cost": line.cost, "call": line.example.0, "outcome": line.example.1.to_string(),
            })
        };
        let summary = json!({
            "function": self.function, "paths": self.lines.len(), "budget": self.budget, "undecided": self.undecided,
            "exhausted": self.is_proof, "branches": self.branches, "covered": self.branches - self.unreached.len(),
            "unreached": self.unreached.iter().map(Unreached::to_json).collect::<Vec<_>>(),
        });
        self.lines.iter().map(line).chain([summary])
    }
}

impl Reference {
    /// The paths of the function with this position in `functions()`.
    pub fn paths(&self, function: usize) -> Paths {
        let (spec, mut engine) = (&Spec { view: None, ..self.first_specs()[function].clone() }, self.own_engine());
        let mut branches = branches(&self.program, &bodies(&self.program, &self.loaded.items, spec.target));
        branches.retain(|branch| !branch.is_built_in);
        let watched: FxHashSet<ExprId> = branches.iter().map(|branch| branch.expr).collect();
        let harness = Harness::new(&mut engine, spec, &[spec.target], self.options.max_steps);
        let mut explorer = Explorer::new(&harness, &self.options, 4, watched.clone());
        let tracer = Tracer::new(&harness, watched.clone());
        let mut lister = Lister { harness: &harness, tracer, untaken: watched, lines: Vec::new(), undecided: 0 };
        let lists_all = self.options.budget.is_some();
        let mut cheapest_omitted = None;
        while let Some(path) = explorer.next_path() {
            let is_due = lists_all || lister.lines.len() < MOST_LISTED;
            if path.end == End::Long {
            } else if is_due || visits_any(explorer.cursor.events(), &lister.untaken) {
                lister.list(&mut explorer, &path);
            } else {
                lister.undecided += u64::from(!has_outcome(&path, &explorer.cursor));
                cheapest_omitted = Some(cheapest_omitted.map_or(path.cost, |cost: u64| cost.min(path.cost)));
                if lister.untaken.is_empty() {
                    break;
                }
            }
        }
        // An inner search, which the paths do not show, can take a branch too. Arithmetic on an input of no fixed type
        // passes over its other values.
        let is_proof = explorer.is_exhausted() && !explorer.relational && harness.is_typed() && lister.undecided == 0;
        if !is_proof && !lists_all && !lister.untaken.is_empty() {
            let _ = samples::beyond(&harness, &mut explorer, self.options.work, |inputs| {
                lister.list_call(inputs);
                ControlFlow::<()>::Continue(())
            });
            for inputs in self.corpus(spec).inputs() {
                if !lister.untaken.is_empty() {
                    lister.list_call(&inputs);
                }
            }
        }
        let Lister { mut lines, untaken, undecided, .. } = lister;
        lines.sort_by_key(|line| line.cost);
        let budget = (!explorer.is_exhausted() || cheapest_omitted.is_some()).then(|| {
            let first_omitted = lines.get(SAMPLE).filter(|_| !lists_all).map(|line| line.cost.max(lines[0].cost + 1));
            let explored = if explorer.is_exhausted() { u64::MAX } else { explorer.budget() };
            first_omitted
                .into_iter()
                .chain(cheapest_omitted)
                .map(|cost| cost.saturating_sub(1))
                .fold(explored, u64::min)
        });
        lines.retain(|line| line.takes_new_branch || budget.is_none_or(|budget| line.cost <= budget));
        // Paths that wait may differ only in what they wait for.
        let mut seen = FxHashSet::default();
        lines.retain(|line| line.result.is_some() || seen.insert((line.call.clone(), line.conditions.clone())));
        let unreached = branches.iter().filter(|branch| untaken.contains(&branch.expr));
        let unreached = unreached.map(|branch| branch.unreached(&self.program)).collect();
        Paths { function: spec.name.clone(), lines, budget, undecided, branches: branches.len(), unreached, is_proof }
    }
}

/// Whether a path was followed far enough to know what its calls come to.
fn has_outcome(path: &Path, cursor: &Cursor) -> bool {
    match path.end {
        End::Fault | End::NoResult => true,
        End::Finished => !cursor.has_parked(),
        End::Stuck | End::Long => false,
    }
}

struct Lister<'a> {
    harness: &'a Harness<'a>,
    tracer: Tracer<'a>,
    untaken: FxHashSet<ExprId>,
    lines: Vec<PathLine>,
    undecided: u64,
}

impl Lister<'_> {
    /// Runs a call. Returns a line for that call alone.
    fn trace(&mut self, inputs: &[Term]) -> Option<PathLine> {
        let (run, visited) = self.tracer.run(inputs)?;
        let takes_new_branch = visited.iter().filter(|expr| self.untaken.remove(expr)).count() > 0;
        let (call, outcome) = (self.harness.call_text(inputs), self.harness.outcome(&run));
        let (result, example) = (Some(outcome.to_string()), (call.clone(), outcome));
        Some(PathLine { call, result, conditions: Vec::new(), cost: run.steps, example, takes_new_branch })
    }

    fn list_call(&mut self, inputs: &[Term]) {
        let line = self.trace(inputs).filter(|line| line.takes_new_branch);
        self.lines.extend(line);
    }

    fn list(&mut self, explorer: &mut Explorer<'_>, path: &Path) {
        let described = self.describe(&mut explorer.cursor, path);
        let found = explorer.witness(None, Style::Telling { growth: 0 });
        if matches!(found, Err(NoWitness::Impossible)) {
            return;
        }
        let Some(((call, result, conditions), line)) = described.zip(found.ok().and_then(|found| self.trace(&found)))
        else {
            self.undecided += 1;
            return;
        };
        // The search has more room than one call, so an example that is stopped may miss branches of its path.
        if result.is_some() && line.example.1.has_no_end() {
            self.undecided += 1;
            return;
        }
        // One way through a choice may have no result while the call has some.
        if path.end == End::NoResult && explorer.relational {
            // Other calls on this path may get one from another way, so the line speaks for its example alone.
            let is_new = !self.lines.iter().any(|other| other.call == line.call);
            self.lines.extend(
                (is_new && line.example.1 == Outcome::NoResult).then_some(PathLine { cost: path.cost, ..line }),
            );
        } else if path.end != End::NoResult || line.example.1 == Outcome::NoResult {
            self.undecided += u64::from(result.is_none());
            self.lines.push(PathLine { call, result, conditions, cost: path.cost, ..line });
        }
    }

    /// The call, the result and the conditions of the cursor's path.
    fn describe(&self, cursor: &mut Cursor, path: &Path) -> Option<(String, Option<String>, Vec<String>)> {
        let (inputs, ctors) = (cursor.unknowns(), &self.harness.program().ctors);
        let fault = (path.end == End::Fault).then(|| cursor.trouble().text);
        let answer = cursor.residue(&[&inputs[..], &path.results].concat())?;
        let values: Vec<Handle> = answer.values().collect();
        let result = match (path.end, values.get(inputs.len())) {
            (End::Fault, _) => fault.map(Outcome::Fault),
            (End::NoResult, _) => Some(Outcome::NoResult),
            (End::Finished, Some(result)) if has_outcome(path, cursor) => {
                let text = Printer::new(ctors, LONGEST_PRINTED).show_whole(&result.parts().next()?)?;
                Some(if result.ctor() == Some(self.harness.stages.ok) {
                    Outcome::Value(text)
                } else {
                    Outcome::Raised(text)
                })
            }
            _ => None,
        };
        let inputs: Vec<Term> =
            values[..inputs.len()].iter().map(|input| input.to_term(ctors)).collect::<Option<_>>()?;
        // The `spec` gives the types.
        let conditions = answer.conditions(cursor.engine(), !self.harness.is_typed());
        Some((self.harness.call_text(&inputs), result.as_ref().map(Outcome::to_string), conditions))
    }
}
