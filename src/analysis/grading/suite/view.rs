//! A `spec`'s view as a definition of the suite's own, with the reference's helpers inside it where they hide nothing.

use crate::analysis::bodies::bodies;
use crate::analysis::grading::Reference;
use crate::core::{ExprKind, FunctionId, Global, Spec};
use crate::syntax::tree::ItemKind;
use crate::syntax::{Diagnostic, Span, parse};

pub fn name(spec: &Spec) -> String {
    format!("view_of_{}", spec.name)
}

/// None if it has no view.
pub fn definition(reference: &Reference, spec: &Spec) -> Result<Option<String>, Box<Diagnostic>> {
    let (program, file) = (&reference.program, reference.loaded.file);
    let Some(view) = spec.view else { return Ok(None) };
    let ExprKind::Function(function) = program[view].kind else { unreachable!("a view is written as a `fun`") };
    let used = bodies(program, &reference.loaded.items, Global::Function(function));
    let own = Vec::from_iter(used.iter().map(|body| program[body.expr].span).filter(|span| span.file == file));
    let is_prelude = |span: Span| span.file == program[FunctionId(0)].span.file;
    if used.iter().map(|body| program[body.expr].span).any(|span| span.file != file && !is_prelude(span)) {
        let error = Diagnostic::error(program[view].span, "a suite cannot copy a view that uses an import");
        return Err(error.hint("write what it needs in this file, or pick other functions with `--only`").into());
    }
    let tree = parse(file, program.sources.file(file))?;
    let helpers = tree.items.iter().filter(|item| matches!(item.kind, ItemKind::Define(_)));
    let helpers = helpers.filter(|item| own.iter().any(|&span| item.span.contains(span)));
    let helpers: String = helpers.map(|item| format!("{}\nin\n", program.sources.text(item.span))).collect();
    let text = format!("let {} =\n{helpers}fun {}", name(spec), program.sources.text(program[view].span));
    Ok(Some(text.replace('\n', "\n  ")))
}
