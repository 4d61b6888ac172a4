//! The relish source that is built into the binary, and what to say of a call of it that goes wrong.

use rustc_hash::FxHashSet;

use super::{CtorId, ExprId, ExprKind, PatternId, PatternKind, Program};
use crate::syntax::Span;

pub const PRELUDE: &str = include_str!("../../prelude/prelude.rel");

/// What `import "std/NAME"` can name. To add a library, add its line.
#[rustfmt::skip]
pub const LIBRARIES: &[(&str, &str)] = &[
    ("std/binary", include_str!("../../prelude/std/binary.rel")),
    ("std/graph", include_str!("../../prelude/std/graph.rel")),
    ("std/list", include_str!("../../prelude/std/list.rel")),
    ("std/map", include_str!("../../prelude/std/map.rel")),
    ("std/parse", include_str!("../../prelude/std/parse.rel")),
    ("std/peano", include_str!("../../prelude/std/peano.rel")),
    ("std/scheme", include_str!("../../prelude/std/scheme.rel")),
    ("std/set", include_str!("../../prelude/std/set.rel")),
];

/// The name by which a call of a library's function is written, and that function's own.
fn names(program: &Program, call: ExprId) -> Option<(&str, &str)> {
    let ExprKind::Apply(callee, _) = program[call].kind else { return None };
    let ExprKind::Function(function) = program[callee].kind else { return None };
    let own = program[function].name.as_deref().filter(|_| program.is_built_in(program[function].span))?;
    Some((program.sources.text(program[callee].span), own))
}

/// For a call of a library's function whose arguments are often swapped.
pub fn argument_order(program: &Program, call: ExprId) -> Option<String> {
    let (written, own) = names(program, call)?;
    let first = match own {
        "member" | "count" => "item",
        "map" | "filter" | "all" | "any" | "foldl" | "foldr" | "sort_by" => "function",
        "take" | "drop" | "nth" => "number",
        "lookup" => "key",
        _ => return None,
    };
    Some(format!("`{written}` takes the {first} first"))
}

/// Why no arm of a library's `match` fits, in terms of the user's call. `got` is a verb and the value.
pub fn misfit(program: &Program, call: Option<ExprId>, failed: ExprId, got: &str, is_text: bool) -> String {
    let arms = if let ExprKind::Match { arms, .. } = &program[failed].kind { &arms[..] } else { &[] };
    let head = |pattern: PatternId| match &program[pattern].kind {
        PatternKind::Construct(ctor, fields) => Some((*ctor, &fields[..])),
        _ => None,
    };
    let heads = || arms.iter().filter_map(|arm| head(arm.pattern));
    let is_list = |(ctor, _): (CtorId, &[PatternId])| ctor == CtorId::NIL || ctor == CtorId::CONS;
    let is_tuple = |(ctor, _): &(CtorId, &[PatternId])| program.ctors[*ctor].name.is_empty();
    let wanted = if heads().any(is_list) {
        "a list"
    } else if heads().filter(is_tuple).flat_map(|(_, fields)| fields).filter_map(|&field| head(field)).any(is_list) {
        "lists"
    } else if heads().any(|it| is_tuple(&it) && it.1.len() == 2) {
        "a pair"
    } else {
        "another kind of value"
    };
    // A function that was only passed to the one that is called goes by its own name.
    let place = program[failed].span;
    let written = call.filter(|&call| is_call_towards(program, call, place)).and_then(|call| names(program, call));
    let own = || program.functions.iter().find(|function| function.span.contains(place))?.name.as_deref();
    match written.map(|names| names.0).or_else(own) {
        Some(name @ ("++" | "append")) => {
            format!("`{name}` joins lists, but {got}{}", if is_text { "; use `cat`" } else { "" })
        }
        Some(name) if is_text && wanted == "a list" => {
            format!("`{name}` needs a list, but {got}; `chars` makes one of a string")
        }
        Some(name) => format!("`{name}` needs {wanted}, but {got}"),
        None => format!("a built-in function needs {wanted}, but {got}"),
    }
}

/// Whether an expression calls a library's function that holds `place`, or mentions one that does, at any remove.
fn is_call_towards(program: &Program, call: ExprId, place: Span) -> bool {
    let ExprKind::Apply(callee, _) = program[call].kind else { return false };
    let (mut pending, mut seen) = (vec![callee], FxHashSet::default());
    while let Some(expr) = pending.pop() {
        if let ExprKind::Function(id) = program[expr].kind
            && program.is_built_in(program[id].span)
            && seen.insert(id)
        {
            if program[id].span.contains(place) {
                return true;
            }
            pending.extend(program.descendants(program[id].body));
        }
    }
    false
}

/// The user's call that has led from the code at `from` to a place in a library, if only one can have. A tail call
/// leaves no frame to tell it by, and nor does a goal that has parked.
pub fn call_leading_to(program: &Program, from: Span, place: Span, is_in_order: bool) -> Option<ExprId> {
    let inside = (0..program.exprs.len() as u32).map(ExprId).filter(|&expr| from.contains(program[expr].span));
    let outermost = inside.max_by_key(|&expr| (program[expr].span.range().len(), expr))?;
    if names(program, outermost).is_some() && program[outermost].span == from {
        return Some(outermost);
    }
    let only_call = |only_tails: bool| {
        let (mut pending, mut seen, mut calls) = (vec![outermost], FxHashSet::default(), Vec::new());
        while let Some(expr) = pending.pop().filter(|_| calls.len() < 2) {
            calls.extend(is_call_towards(program, expr, place).then_some(expr));
            match program[expr].kind {
                ExprKind::Function(id) if !program.is_built_in(program[id].span) && seen.insert(id) => {
                    pending.push(program[id].body)
                }
                ExprKind::Apply(callee, _) if only_tails => pending.push(callee),
                _ if only_tails => pending.extend(program.tails(expr).unwrap_or_default()),
                _ => pending.extend(program.parts(expr)),
            }
        }
        calls.pop().filter(|_| calls.is_empty())
    };
    is_in_order.then(|| only_call(true)).flatten().or_else(|| only_call(false))
}

/// The libraries that define `name`.
pub fn defining(name: &str) -> impl Iterator<Item = &'static str> {
    let defines = move |text: &str| {
        let mut heads = text.lines().filter(|line| line.starts_with(char::is_alphabetic)).map(|line| line.split(' '));
        heads.any(|words| words.skip_while(|word| !matches!(*word, "let" | "letrec" | "and")).nth(1) == Some(name))
    };
    LIBRARIES.iter().filter(move |(_, text)| defines(text)).map(|(library, _)| *library)
}
