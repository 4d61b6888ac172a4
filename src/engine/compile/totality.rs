//! Whether a test is plainly `true` or `false`, and never raises an error or meets a type fault.

use rustc_hash::FxHashSet;

use super::Compiler;
use crate::core::{Arithmetic, CtorId, ExprId, ExprKind, FunctionId, Literal, Primitive};
use crate::engine::code::Shortcut;
use crate::engine::value::Value;

impl Compiler<'_> {
    /// On any data, or else only where all its locals are integers.
    pub(super) fn is_total(&self, expr: ExprId, on_integers: bool) -> bool {
        let (program, mut entered, mut pending) = (self.program, FxHashSet::default(), vec![(expr, on_integers)]);
        while let Some((expr, on_integers)) = pending.pop() {
            let is_integer = |&expr: &ExprId| on_integers && program.descendants(expr).all(|part| self.is_sum(part));
            let is_value =
                |expr: &ExprId| is_integer(expr) || program.descendants(*expr).all(|part| self.is_data(part));
            match &program[expr].kind {
                ExprKind::Construct(CtorId::TRUE | CtorId::FALSE, _)
                | ExprKind::Exists { .. }
                | ExprKind::Either(_) => {}
                ExprKind::Primitive(Primitive::Equal | Primitive::NotEqual, sides) if sides.iter().all(is_value) => {}
                ExprKind::Primitive(Primitive::Order(_), sides) if sides.iter().all(is_integer) => {}
                // It runs as an `exists`.
                ExprKind::Free { body, projection: Some(projection), .. }
                    if let ExprKind::Apply(callee, args) = &program[*body].kind
                        && program
                            .saturated_callee(*callee, args)
                            .is_some_and(|called| self.engine.is_test(called))
                        && projection.only_if_partial.is_empty() => {}
                ExprKind::If { .. } => pending.extend(program.parts(expr).into_iter().map(|part| (part, on_integers))),
                ExprKind::Apply(callee, args) if args.iter().all(is_value) => {
                    let on_integers = args.iter().all(is_integer);
                    let partial = || self.completed_on_integers(*callee, args.len());
                    match program.saturated_callee(*callee, args).or_else(partial) {
                        Some(function)
                            if self.engine.shortcut_named(function) == Some(Shortcut::Member)
                                && args.get(1).is_some_and(|&list| self.is_list(list)) => {}
                        Some(function) if !entered.insert((function, on_integers)) => {}
                        Some(function) => pending.push((program[function].body, on_integers)),
                        None => return false,
                    }
                }
                _ => return false,
            }
        }
        true
    }

    /// Whether it gives an integer if its parts and the locals are integers.
    fn is_sum(&self, expr: ExprId) -> bool {
        match self.program[expr].kind {
            ExprKind::Local(_) | ExprKind::Literal(Literal::Int(_)) => true,
            ExprKind::Constant(constant) => self.engine.constant(constant).is_some_and(|value| value.small().is_some()),
            ExprKind::Primitive(Primitive::Arithmetic(op), _) => {
                !matches!(op, Arithmetic::Divide | Arithmetic::Remainder)
            }
            _ => false,
        }
    }

    /// The function of a constant such as `between 1 9`, which holds only integers and lacks this many arguments.
    fn completed_on_integers(&self, callee: ExprId, given: usize) -> Option<FunctionId> {
        let ExprKind::Constant(constant) = self.program[callee].kind else { return None };
        let closure = self.engine.constant(constant)?;
        let (function, held) = (closure.function()?, closure.parts());
        let lacking = self.engine.code.functions[function.0 as usize].arity as usize - held.len();
        (lacking == given && held.iter().map(Value::small).all(|small| small.is_some())).then_some(function)
    }

    fn is_list(&self, mut list: ExprId) -> bool {
        loop {
            list = match &self.program[list].kind {
                ExprKind::Constant(constant) => {
                    return self.engine.constant(*constant).is_some_and(|list| list.is_list());
                }
                ExprKind::Construct(CtorId::CONS, parts) => parts[1],
                kind => return matches!(kind, ExprKind::Construct(CtorId::NIL, _)),
            };
        }
    }
}
