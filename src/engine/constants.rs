//! Frees the values of top-level `let`s that nothing can use any more.

use std::cell::RefCell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Engine;
use super::value::{Value, View};
use crate::core::{ConstantId, ExprId, ExprKind, Global};

impl Engine {
    /// An engine with only the constants that these definitions and expressions can reach. None if that is all of them.
    ///
    /// It has to be a new one: compiled code holds the constants that it mentions, and lasts as long as its engine.
    pub fn without_unused(&self, globals: Vec<Global>, exprs: Vec<ExprId>) -> Option<Self> {
        let used = self.used_constants(globals, exprs);
        (used.len() < self.constants.borrow().len()).then(|| Self { constants: RefCell::new(used), ..self.sibling() })
    }

    fn used_constants(&self, mut globals: Vec<Global>, mut exprs: Vec<ExprId>) -> FxHashMap<ConstantId, Value> {
        let (program, constants) = (self.program(), self.constants.borrow());
        let (mut used, mut functions, mut cells) = (FxHashMap::default(), FxHashSet::default(), FxHashSet::default());
        let mut values: Vec<&Value> = Vec::new();
        while used.len() < constants.len() {
            if let Some(global) = globals.pop() {
                match global {
                    Global::Function(function) => {
                        exprs.extend(functions.insert(function).then(|| program[function].body))
                    }
                    Global::Constant(constant) if let Some(value) = constants.get(&constant) => {
                        values.extend(used.insert(constant, value.clone()).is_none().then_some(value));
                    }
                    Global::Constant(_) => {}
                }
            } else if let Some(expr) = exprs.pop() {
                match program[expr].kind {
                    ExprKind::Function(function) => globals.push(Global::Function(function)),
                    ExprKind::Constant(constant) => globals.push(Global::Constant(constant)),
                    _ => exprs.extend(program.parts(expr)),
                }
            } else if let Some(value) = values.pop() {
                if let View::Function(function, _) = value.view() {
                    globals.push(Global::Function(function));
                }
                values
                    .extend(value.parts().iter().filter(|part| part.holds_function() && cells.insert(part.identity())));
            } else {
                break;
            }
        }
        used
    }
}
