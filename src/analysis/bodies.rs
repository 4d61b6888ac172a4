//! The code that a function can run.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::core::{ExprId, ExprKind, FunctionId, Global, Item, ItemKind, Program};

/// A function's body or a top-level `let`'s value.
#[derive(Clone, Copy)]
pub struct Body {
    pub expr: ExprId,
    pub function: Option<FunctionId>,
    pub is_built_in: bool,
}

/// The code that `root` mentions, itself or through others. `items` hold the definitions of the constants.
pub fn bodies(program: &Program, items: &[Item], root: Global) -> Vec<Body> {
    let mut values = FxHashMap::default();
    for item in items {
        let ItemKind::Define(definition) = &item.kind else { continue };
        values.extend(definition.constants.iter().map(|&constant| (constant, definition.value)));
    }
    let (mut found, mut seen, mut pending) = (Vec::new(), FxHashSet::default(), vec![root]);
    while let Some(global) = pending.pop() {
        let (expr, function) = match global {
            Global::Function(function) => (program[function].body, Some(function)),
            Global::Constant(constant) if let Some(&value) = values.get(&constant) => (value, None),
            // Data holds no code.
            Global::Constant(_) => continue,
        };
        if seen.insert(expr) {
            found.push(Body { expr, function, is_built_in: program.is_built_in(program[expr].span) });
            pending.extend(program.descendants(expr).filter_map(|part| match program[part].kind {
                ExprKind::Function(function) => Some(Global::Function(function)),
                ExprKind::Constant(constant) => Some(Global::Constant(constant)),
                _ => None,
            }));
        }
    }
    found
}
