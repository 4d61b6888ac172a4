//! Where things are: the expression that a line names, and the route to it from its function's body.

use rustc_hash::FxHashMap;

use crate::core::{ExprId, FunctionId, Program};
use crate::syntax::{Diagnostic, FileId, Severity, Span};

pub struct Places {
    parents: FxHashMap<ExprId, ExprId>,
    bodies: FxHashMap<ExprId, FunctionId>,
}

#[derive(Clone, Copy, Debug)]
pub struct Target {
    pub expr: ExprId,
    /// The innermost function that holds it.
    pub function: FunctionId,
}

impl Places {
    pub fn of(program: &Program) -> Self {
        let bodies: FxHashMap<_, _> = program.functions.iter().map(|f| f.body).zip((0..).map(FunctionId)).collect();
        let exprs = bodies.keys().flat_map(|&body| program.descendants(body));
        let parents = exprs.flat_map(|expr| program.parts(expr).into_iter().map(move |part| (part, expr))).collect();
        Self { parents, bodies }
    }

    /// The expressions from the body of a function down to `site`.
    pub fn route(&self, site: ExprId) -> Vec<ExprId> {
        let mut route: Vec<ExprId> =
            std::iter::successors(Some(site), |expr| self.parents.get(expr).copied()).collect();
        route.reverse();
        route
    }

    /// The first expression of a function that starts on `line`, counted from 1. Of several, it is the outermost.
    pub fn target(&self, program: &Program, file: FileId, line: usize) -> Result<Target, Box<Diagnostic>> {
        let source = program.sources.file(file);
        let lines = || source.text.split_inclusive('\n');
        let Some(text) = line.checked_sub(1).and_then(|index| lines().nth(index)) else {
            let message = format!("{} has no line {line}; its lines are 1 to {}", source.name, lines().count());
            return Err(Diagnostic::new(Severity::Error, message).into());
        };
        let start = lines().take(line - 1).map(str::len).sum::<usize>() as u32;
        let whole = Span { file, start, end: start + text.trim_end().len() as u32 };
        // The constants that stand for the rest of `a && b`, `a || b` and `[a]` are not what a line begins with.
        let is_written = |expr: &ExprId| !["&&", "||", "]"].contains(&program.sources.text(program[*expr].span));
        let later = self.parents.keys().chain(self.bodies.keys()).copied().filter(|&expr| {
            let span = program[expr].span;
            span.file == file && span.start >= start
        });
        // An expression is added after its parts.
        let first = later.filter(is_written).min_by_key(|&expr| (program[expr].span.start, std::cmp::Reverse(expr)));
        let error = Diagnostic::error(whole, format!("no expression of a function starts on line {line}"));
        match first {
            Some(expr) if program[expr].span.start < whole.end => {
                Ok(Target { expr, function: self.bodies[&self.route(expr)[0]] })
            }
            Some(expr) => {
                let next = program.sources.locate(program[expr].span).line;
                Err(error.hint(format!("the next one starts on line {next}")).into())
            }
            None => Err(error.hint("pick a line in the body of a function").into()),
        }
    }
}
