//! Whether code, on known values, has just one result, unless it raises an error, meets a fault or never ends.

use rustc_hash::FxHashSet;

use crate::core::{ExprId, ExprKind, Primitive};
use crate::engine::Engine;
use crate::engine::code::Shortcut;
use crate::engine::value::Value;

/// How many functions a value may hold, if they are to be looked into.
const MOST_HELD: usize = 16;

impl Engine {
    /// The functions that it is given must be pure too.
    pub(in crate::engine) fn is_pure(&self, expr: ExprId) -> bool {
        *self.code.purity.borrow_mut().entry(expr).or_insert_with(|| self.has_no_choice(expr))
    }

    /// Whether all the functions in some known values are pure.
    pub(in crate::engine) fn are_pure<'v>(&self, values: impl Iterator<Item = &'v Value>) -> bool {
        let mut pending: smallvec::SmallVec<[&Value; 4]> = values.filter(|value| value.holds_function()).collect();
        for _ in 0..MOST_HELD {
            let Some(value) = pending.pop() else { return true };
            if !value.function().is_some_and(|function| self.is_pure(self.program()[function].body)) {
                return false;
            }
            pending.extend(value.parts().iter().filter(|part| part.holds_function()));
        }
        false
    }

    fn is_run_whole(&self, expr: ExprId) -> bool {
        let program = self.program();
        let is_data = |part: ExprId| {
            use ExprKind::{Constant, Construct, Literal, Local, Wildcard};
            matches!(program[part].kind, Constant(_) | Construct(..) | Literal(_) | Local(_) | Wildcard)
        };
        match &program[expr].kind {
            ExprKind::Primitive(Primitive::Arithmetic(_), _) => true,
            ExprKind::Apply(callee, args) => {
                let shortcut =
                    program.saturated_callee(*callee, args).and_then(|function| self.shortcut_named(function));
                matches!(shortcut, Some(Shortcut::Lookup | Shortcut::Nth | Shortcut::Member))
            }
            _ => program.descendants(expr).all(is_data),
        }
    }

    fn has_no_choice(&self, expr: ExprId) -> bool {
        let (program, mut entered, mut pending) = (self.program(), FxHashSet::default(), vec![expr]);
        while let Some(expr) = pending.pop() {
            match program[expr].kind {
                ExprKind::Free { .. } | ExprKind::Fresh | ExprKind::Try { .. } => return false,
                ExprKind::Primitive(Primitive::Fail | Primitive::Enumerate | Primitive::Debug, _) => return false,
                ExprKind::Constant(constant) if self.constant(constant).is_none_or(|value| !value.is_plain()) => {
                    return false;
                }
                // What is wanted of a side is passed into it, and may clash before an error in it is met.
                ExprKind::Primitive(Primitive::Equal | Primitive::NotEqual, ref sides)
                    if !sides.iter().all(|&side| self.is_run_whole(side)) =>
                {
                    return false;
                }
                ExprKind::Function(function) if program[function].is_tabled && !self.is_test(function) => return false,
                // Whatever goes on inside one of these, it has a verdict.
                ExprKind::Exists { .. } | ExprKind::Either(_) => {}
                // A function with a shortcut calls nothing that it is given, and its `fail` is only for going backwards.
                ExprKind::Function(function) if self.shortcut_named(function).is_some() => {}
                ExprKind::Function(function) => {
                    pending.extend(entered.insert(function).then_some(program[function].body))
                }
                _ => pending.extend(program.parts(expr)),
            }
        }
        true
    }
}
