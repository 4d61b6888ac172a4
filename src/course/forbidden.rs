//! The names, operators and keywords that an exercise forbids.
//!
//! Invariant: only code that the answer can run counts, so a learner may still use them in queries of their own.

use super::exercise::Section;
use super::{Exercise, Failure, Kind};
use crate::analysis::bodies::bodies;
use crate::core::{self, ExprKind, Global, Item, Program};
use crate::syntax::{Span, TokenKind, tokens};

fn words(section: &Section) -> impl Iterator<Item = &str> {
    section.label.split(|c: char| c.is_whitespace() || c == ',').filter(|word| !word.is_empty())
}

/// For the author: each word that could never be used, and so forbids nothing.
pub(super) fn slips(exercise: &Exercise) -> Vec<String> {
    let (_, prelude) = core::prelude();
    let is_usable = |word: &str| match tokens(word)[..] {
        [(_, TokenKind::Name)] => {
            word == "tabled" || prelude.lookup(word).is_some() || core::library::defining(word).next().is_some()
        }
        [_] => true,
        _ => false,
    };
    let slips = exercise.sections("forbid").flat_map(|section| words(section).map(|word| (section.line, word)));
    let describe =
        |(line, word)| format!("{}:{line}: `{word}` is no operator, keyword or name of a library", exercise.origin);
    slips.filter(|(_, word)| !is_usable(word)).map(describe).collect()
}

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
            if let Some(word) = words(section).find(uses) {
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
