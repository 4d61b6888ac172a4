//! Mistakes that the patterns show by themselves, whatever the values are.

use rustc_hash::FxHashMap;

use super::{Found, Region};
use crate::core::{Arm, CtorId, ExprId, ExprKind, Function, FunctionId, LocalId, PatternId, PatternKind, Program};
use crate::syntax::{Diagnostic, FileId};

/// An arm is compared with so many before it.
const ARMS_COMPARED: usize = 32;

pub(super) fn review(program: &Program, region: &Region<'_>, exprs: &[ExprId], found: &mut Found) {
    for &expr in exprs {
        let (ExprKind::Match { arms, .. } | ExprKind::Try { arms, .. }) = &program[expr].kind else { continue };
        let around = region.functions.iter().map(|&id| &program[id]).filter(|it| it.span.contains(program[expr].span));
        let parameters = Vec::from_iter(around.flat_map(|function| function.params.iter().copied()));
        let warning =
            covered_arm(program, arms, &parameters).or_else(|| hidden_parameter(program, arms, &parameters, exprs));
        warning.into_iter().for_each(|warning| found.add(program[expr].span, warning));
    }
    for &id in region.functions {
        older_namesake(program, id).into_iter().for_each(|warning| found.add(program[id].span, warning));
    }
}

/// Whether `wide` fits all that `narrow` does. There are always more constructors, so no several arms cover another.
fn covers(program: &Program, wide: PatternId, narrow: PatternId) -> bool {
    let mut pending = vec![(wide, narrow)];
    while let Some((wide, narrow)) = pending.pop() {
        match (&program[wide].kind, &program[narrow].kind) {
            (PatternKind::Any | PatternKind::Bind(_), _) => {}
            (PatternKind::Literal(a), PatternKind::Literal(b)) if a == b => {}
            (PatternKind::Construct(a, wide), PatternKind::Construct(b, narrow)) if a == b => {
                pending.extend(wide.iter().copied().zip(narrow.iter().copied()));
            }
            _ => return false,
        }
    }
    true
}

/// The names of a pattern that hide a parameter, each with that parameter.
fn hiders(program: &Program, arm: &Arm, parameters: &[LocalId]) -> Vec<(LocalId, LocalId)> {
    let hidden = |local: LocalId| parameters.iter().rfind(|&&it| program[it].name == program[local].name);
    program.pattern_locals(arm.pattern).into_iter().filter_map(|local| Some((local, *hidden(local)?))).collect()
}

fn as_a_test(name: &str) -> String {
    format!("to test for the outer `{name}`, take another name and add a guard: `when {name}2 == {name}`")
}

fn covered_arm(program: &Program, arms: &[Arm], parameters: &[LocalId]) -> Option<Diagnostic> {
    let (earlier, later) = arms.iter().enumerate().find_map(|(at, later)| {
        let before = arms[at.saturating_sub(ARMS_COMPARED)..at].iter();
        let earlier =
            before.filter(|arm| arm.guard.is_none()).find(|arm| covers(program, arm.pattern, later.pattern))?;
        Some((earlier, later))
    })?;
    let warning = Diagnostic::warning(program[later.pattern].span, "this arm can never be reached");
    let is_constant = |&local: &LocalId| program.constants.iter().any(|constant| constant.name == program[local].name);
    let hider = hiders(program, earlier, parameters).first().map(|pair| pair.0);
    Some(match hider.or_else(|| program.pattern_locals(earlier.pattern).into_iter().find(is_constant)) {
        Some(local) => {
            let name = &program[local].name;
            let label = format!("this `{name}` is a new name, and fits anything");
            warning
                .hint("an earlier arm takes all that it fits")
                .related(program[local].span, label)
                .note(as_a_test(name))
        }
        None => warning
            .hint("remove it, or move it up")
            .related(program[earlier.pattern].span, "this takes all that it fits"),
    })
}

/// Neither is used, so a test was meant.
fn hidden_parameter(program: &Program, arms: &[Arm], parameters: &[LocalId], exprs: &[ExprId]) -> Option<Diagnostic> {
    let is_used =
        |local: LocalId| exprs.iter().any(|&expr| matches!(program[expr].kind, ExprKind::Local(it) if it == local));
    let mut pairs = arms.iter().flat_map(|arm| hiders(program, arm, parameters));
    let (local, parameter) = pairs
        .find(|&(local, parameter)| !program[local].name.starts_with('_') && !is_used(local) && !is_used(parameter))?;
    let name = &program[local].name;
    let warning =
        Diagnostic::warning(program[local].span, format!("this `{name}` hides the parameter, which is never used"));
    Some(
        warning
            .hint("it is a new name, and fits anything")
            .related(program[parameter].span, "the parameter")
            .note(as_a_test(name)),
    )
}

/// A `let` that takes its argument apart, and passes a part to an older function of its name that does the same.
fn older_namesake(program: &Program, id: FunctionId) -> Option<Diagnostic> {
    let Function { name, body, params, .. } = &program[id];
    let older = |callee: ExprId| match program[callee].kind {
        ExprKind::Function(other) if other < id && program.sources.text(program[callee].span) == name.as_deref()? => {
            Some(other)
        }
        _ => None,
    };
    program.descendants(*body).find_map(older)?;
    // For each name of a part, the constructor that it has come out of.
    let mut parts: FxHashMap<LocalId, Option<CtorId>> = params.iter().map(|&param| (param, None)).collect();
    for expr in program.descendants(*body) {
        match &program[expr].kind {
            ExprKind::Match { subject, arms }
                if program.free_locals([*subject]).iter().any(|local| parts.contains_key(local)) =>
            {
                let mut pending = Vec::from_iter(arms.iter().map(|arm| (arm.pattern, None)));
                while let Some((pattern, outer)) = pending.pop() {
                    match &program[pattern].kind {
                        PatternKind::Bind(local) => drop(parts.insert(*local, outer)),
                        PatternKind::Construct(CtorId::CONS, fields) => {
                            pending.extend([(fields[0], None), (fields[1], Some(CtorId::CONS))])
                        }
                        PatternKind::Construct(ctor, fields) => {
                            let outer = Some(*ctor).filter(|&ctor| !program.ctors[ctor].name.is_empty());
                            pending.extend(fields.iter().map(|&field| (field, outer)));
                        }
                        _ => {}
                    }
                }
            }
            ExprKind::Apply(callee, args) if let Some(other) = older(*callee) => {
                let is_tail = |callee: ExprId| matches!(program[callee].kind, ExprKind::Function(it) if program[it].span.file == FileId::default() && program[it].name.as_deref() == Some("tail"));
                let source = |&arg: &ExprId| match &program[arg].kind {
                    ExprKind::Local(local) => *parts.get(local)?,
                    ExprKind::Apply(callee, _) => is_tail(*callee).then_some(CtorId::CONS),
                    _ => None,
                };
                let takes_apart = |ctor: CtorId| {
                    let mut own = program.patterns.iter().filter(|pattern| program[other].span.contains(pattern.span));
                    own.any(|pattern| matches!(pattern.kind, PatternKind::Construct(it, _) if it == ctor))
                };
                if args.iter().filter_map(source).any(takes_apart) {
                    let name = name.as_deref()?;
                    let whose = if program.is_built_in(program[other].span) { "the built-in" } else { "an earlier" };
                    let warning = Diagnostic::warning(
                        program[*callee].span,
                        format!("this calls {whose} `{name}`, and not this one"),
                    );
                    return Some(warning.hint("a function that calls itself needs `letrec` in place of `let`"));
                }
            }
            _ => {}
        }
    }
    None
}
