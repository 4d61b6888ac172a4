//! The names, operators and keywords that an exercise forbids.
//!
//! Invariant: only code that the answer can run counts, so a learner may still use them in queries of their own.

use super::{Exercise, Failure, Kind};
use crate::analysis::bodies::bodies;
use crate::core::{ExprKind, Global, Item, Program};
use crate::syntax::{Span, tokens};

/// `answers` are what the learner has defined of the names that the exercise asks for.
pub(super) fn check(exercise: &Exercise, program: &Program, items: &[Item], answers: &[Global]) -> Result<(), Failure> {
    for section in exercise.sections("forbid") {
        let code = answers.iter().flat_map(|&answer| bodies(program, items, answer)).filter(|body| !body.is_built_in);
        for body in code {
            let span = body.function.map_or(program[body.expr].span, |function| program[function].span);
            let text = program.sources.text(span);
            let uses = |word: &&str| {
                tokens(text).iter().any(|(at, _)| text[at.clone()] == **word) && !is_own(program, span, word)
            };
            if let Some(word) = section.label.split_whitespace().find(uses) {
                let place = format!("{}:{}", program.sources.file(span.file).name, program.sources.locate(span).line);
                let reason = Some(exercise.prose(section)).filter(|reason| !reason.trim().is_empty());
                let failure = Failure::new(Kind::Forbidden, format!("this exercise is to be done without `{word}`"));
                return Err(failure.fact("used in", place).notes(reason));
            }
        }
    }
    Ok(())
}

/// Whether the name, wherever the definition at `span` has it, is one that the learner has bound.
fn is_own(program: &Program, span: Span, word: &str) -> bool {
    let functions = program.functions.iter().filter_map(|function| Some((function.name.as_deref()?, function.span)));
    let locals = program.locals.iter().map(|local| (local.name.as_str(), local.span));
    let mut own = functions.chain(locals).filter(|(name, place)| *name == word && place.file == span.file);
    let mut used = program.exprs.iter().filter(|expr| span.contains(expr.span)).filter_map(|expr| match expr.kind {
        ExprKind::Function(function) => Some(&program[function]),
        _ => None,
    });
    own.next().is_some() && !used.any(|it| it.name.as_deref() == Some(word) && program.is_built_in(it.span))
}
