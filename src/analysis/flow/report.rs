//! What `relish analyze` says: a summary for each function and each bare expression, then the warnings.

use std::fmt;

use serde_json::{Value as Json, json};

use super::Flow;
use super::calls::ContextId;
use super::roots::{Definitions, Root};
use super::warnings::{Findings, Warning};
use crate::core::{Count, Global, Item, ItemKind, Program, Spec};
use crate::syntax::{FileId, Sources, Span};

/// The effort for a whole file, and the least and the most for one function.
const FILE_EFFORT: usize = 8_000_000;
const ROOT_EFFORT: (usize, usize) = (50_000, 2_000_000);

/// What to analyse. Nothing in it is run.
pub struct Analysis<'p> {
    pub program: &'p Program,
    /// The file whose own code this is, if it is one file's.
    pub file: Option<FileId>,
    pub specs: &'p [Spec],
    pub globals: &'p [(String, Global)],
    pub items: &'p [Item],
}

/// What a [`Summary`] is about.
#[derive(Clone, Debug)]
pub enum Subject {
    /// A top-level function.
    Function {
        /// As it is called.
        name: String,
        /// The text of its `spec`, after the word `spec`.
        spec: Option<String>,
    },
    /// A bare expression, on one line.
    Expression(String),
}

/// All that a function or an expression can do. `Display` gives what `relish analyze` prints.
#[derive(Clone, Debug)]
pub struct Summary {
    /// What it is about.
    pub subject: Subject,
    span: Span,
    /// Patterns and ranges that cover every result.
    pub results: Vec<String>,
    /// The same for the errors.
    pub raises: Vec<String>,
    /// Whether it may meet a type fault.
    pub faults: bool,
    /// The analysis ran out of effort, so the summary allows everything.
    pub gave_up: bool,
}

pub struct Report {
    pub summaries: Vec<Summary>,
    pub warnings: Vec<Warning>,
}

impl<'p> Analysis<'p> {
    pub fn run(&self) -> Report {
        let (mut summaries, mut findings) = (Vec::new(), Findings::default());
        let (sources, definitions) = (&self.program.sources, Definitions::of(self.program));
        let one_line = |span| crate::syntax::one_line(sources.text(span));
        let mut roots: Vec<(Span, Root, Option<Subject>)> = Vec::new();
        for (name, global) in self.globals {
            let spec = self.specs.iter().rfind(|spec| spec.target == *global);
            roots.push((self.program.span_of(*global), Root::Call(*global, spec), Some(self.subject(name, spec))));
        }
        let mut queries = Vec::new();
        for item in self.items.iter().filter(|item| Some(item.span.file) == self.file) {
            match &item.kind {
                ItemKind::Define(definition) => roots.push((item.span, Root::Expr(definition.value), None)),
                ItemKind::Ask { count: Count::Bare, query } => {
                    roots.push((item.span, Root::Query(query), Some(Subject::Expression(one_line(item.span)))));
                }
                ItemKind::Ask { count, query } => {
                    queries.push(Root::Query(query));
                    queries.extend(if let Count::First(count) = count { Some(Root::Expr(*count)) } else { None });
                }
                ItemKind::Import(..) => {}
                ItemKind::Assert(goal) => queries.push(Root::Expr(*goal)),
            }
        }
        roots.sort_by_key(|root| root.0);
        let effort = (FILE_EFFORT / (roots.len() + queries.len()).max(1)).clamp(ROOT_EFFORT.0, ROOT_EFFORT.1);
        for (span, root, subject) in roots {
            let solved = self.solve(root, &definitions, effort);
            let is_data = |flow: &Flow| matches!(root, Root::Call(Global::Constant(_), _)) && !flow.trace.called;
            if let Some(subject) = subject.filter(|_| !solved.as_ref().is_some_and(|(flow, _)| is_data(flow))) {
                summaries.push(Summary::new(subject, span, solved.as_ref()));
            }
            findings.add(span, matches!(root, Root::Call(_, Some(_))), solved);
        }
        // A query is not reported on, but code that it runs is not dead, and a call in it may return.
        if findings.has_endless_call() || !findings.dead_code(self.program).is_empty() {
            queries
                .into_iter()
                .for_each(|query| findings.add_use(self.solve(query, &definitions, effort).map(|solved| solved.0)));
        }
        Report { summaries, warnings: findings.warnings(self.program) }
    }

    /// Of the first of `globals`, if it is a function that this much effort can sum up.
    pub fn summary(&self, effort: usize) -> Option<Summary> {
        let ((name, global), definitions) = (self.globals.first()?, Definitions::of_items(self.items));
        let spec = self.specs.iter().rfind(|spec| spec.target == *global);
        let solved =
            self.solve(Root::Call(*global, spec), &definitions, effort).filter(|(flow, _)| flow.trace.called)?;
        Some(Summary::new(self.subject(name, spec), self.program.span_of(*global), Some(&solved)))
    }

    fn subject(&self, name: &str, spec: Option<&Spec>) -> Subject {
        let text = |spec: &Spec| crate::syntax::one_line(self.program.sources.text(spec.span));
        Subject::Function {
            name: name.to_owned(),
            spec: spec.map(|spec| text(spec).trim_start_matches("spec ").to_owned()),
        }
    }

    fn solve(&self, root: Root<'p>, definitions: &'p Definitions, effort: usize) -> Option<(Flow<'p>, ContextId)> {
        Flow::solve(root, || Flow { file: self.file, ..Flow::new(self.program, definitions, effort) })
    }
}

impl Summary {
    fn new(subject: Subject, span: Span, solved: Option<&(Flow<'_>, ContextId)>) -> Self {
        let Some((flow, root)) = solved else {
            let anything = || vec!["_".to_owned()];
            return Self { subject, span, results: anything(), raises: anything(), faults: true, gave_up: true };
        };
        let context = flow.context(*root);
        let (results, raises) = (flow.describe(&context.result.value), flow.describe(&context.raises.value));
        Self { subject, span, results, raises, faults: context.effects.faults, gave_up: false }
    }

    pub(crate) fn to_json(&self, sources: &Sources) -> Json {
        let sorted = |texts: &[String]| {
            let mut texts = texts.to_vec();
            texts.sort();
            texts
        };
        let (key, text) = match &self.subject {
            Subject::Function { name, .. } => ("function", name),
            Subject::Expression(text) => ("expression", text),
        };
        json!({
            "file": sources.file(self.span.file).name,
            "line": sources.locate(self.span).line,
            key: text,
            "results": sorted(&self.results),
            "raises": sorted(&self.raises),
            "faults": self.faults,
            "gave_up": self.gave_up,
        })
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.subject {
            Subject::Function { name, spec: None } => write!(f, "{name}, on any arguments")?,
            Subject::Function { spec: Some(text), .. } | Subject::Expression(text) => write!(f, "{text}")?,
        }
        if self.gave_up {
            return write!(f, "\n  -- stopped: too large to analyse, so anything may happen");
        }
        write!(
            f,
            "\n  results: {}",
            if self.results.is_empty() { "none".to_owned() } else { self.results.join(" | ") }
        )?;
        if !self.raises.is_empty() {
            write!(f, "\n  raises:  {}", self.raises.join(" | "))?;
        }
        if self.faults {
            write!(f, "\n  may meet a type fault")?;
        }
        Ok(())
    }
}
