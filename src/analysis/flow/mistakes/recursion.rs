//! Recursions with no way out.

use super::{Review, SHALLOW_EFFORT};
use crate::analysis::flow::Flow;
use crate::analysis::flow::calls::ContextId;
use crate::analysis::flow::effects::WarningKind;
use crate::analysis::flow::roots::{Definitions, Root};
use crate::analysis::flow::store::CellId;
use crate::core::{Arithmetic, Conditional, CtorId, ExprId, ExprKind, FunctionId, Primitive, Program};
use crate::syntax::{Diagnostic, Span};

/// Whether a function calls itself, and has no result but perhaps `false` whatever it is given.
pub fn lacks_a_base_case(program: &Program, function: FunctionId) -> bool {
    let (definitions, root) = (Definitions::default(), (program[function].span, Root::Function(function)));
    let mut flow = Flow::watched((program, &definitions), root, 8 * SHALLOW_EFFORT, false);
    !flow.gave_up() && flow.is_trapped(function) && !flow.is_bare_loop(function)
}

impl Flow<'_> {
    fn contexts_of(&self, function: FunctionId) -> Vec<ContextId> {
        self.context_ids().filter(|&id| self.function_of(id) == Some(function)).collect()
    }

    fn is_fruitless(&self, id: ContextId) -> bool {
        self.context(id).result.value.keeping(|cell| cell != CellId::FALSE).is_empty()
    }

    /// Whether a function is fruitless, and its own recursion is the only reason.
    fn is_trapped(&mut self, function: FunctionId) -> bool {
        let (program, contexts) = (self.program, self.contexts_of(function));
        let is_exit =
            |expr: ExprId| matches!(program[expr].kind, ExprKind::Primitive(Primitive::Raise | Primitive::Fail, _));
        if !contexts.iter().all(|&id| self.is_fruitless(id)) || program.descendants(program[function].body).any(is_exit)
        {
            return false;
        }
        let callees = contexts.iter().flat_map(|&id| &self.context(id).callees).copied();
        let fruitless = Vec::from_iter(callees.filter(|&callee| self.is_fruitless(callee)));
        !fruitless.is_empty()
            && fruitless
                .into_iter()
                .all(|callee| self.function_of(callee) == Some(function) || self.leads_to(callee, Some(function)))
    }

    /// `loop x = loop x` is written to show what a search does beside it. Such a loop calls nothing else, and at most counts up.
    fn is_bare_loop(&self, function: FunctionId) -> bool {
        let program = self.program;
        let is_idle = |expr: ExprId| match &program[expr].kind {
            ExprKind::Primitive(Primitive::Arithmetic(Arithmetic::Add), operands) => {
                operands.iter().any(|&operand| matches!(program[operand].kind, ExprKind::Literal(_)))
            }
            kind => {
                matches!(kind, ExprKind::Local(_) | ExprKind::Literal(_) | ExprKind::Construct(..) | ExprKind::Fresh)
            }
        };
        let mut pending = vec![program[function].body];
        while let Some(expr) = pending.pop() {
            match &program[expr].kind {
                ExprKind::Apply(callee, args) => {
                    let is_loop = |other| self.contexts_of(other).iter().all(|&id| self.is_fruitless(id));
                    let are_idle = args.iter().all(|&arg| program.descendants(arg).all(is_idle));
                    if !are_idle || !program.saturated_callee(*callee, args).is_some_and(is_loop) {
                        return false;
                    }
                }
                ExprKind::Construct(CtorId::TRUE | CtorId::FALSE, _) => {}
                ExprKind::If { written: Conditional::And | Conditional::Or | Conditional::Not, .. }
                | ExprKind::Exists { .. }
                | ExprKind::Either(_) => pending.extend(program.parts(expr)),
                // The `()` of `never ()`.
                ExprKind::Match { arms, .. }
                    if arms.len() == 1 && program.pattern_locals(arms[0].pattern).is_empty() =>
                {
                    pending.push(arms[0].body)
                }
                _ => return false,
            }
        }
        true
    }
}

impl Review<'_, '_> {
    pub(super) fn recursions(&mut self) {
        let program = self.program;
        for &id in self.region.functions {
            let (function, contexts) = (&program[id], self.flow.contexts_of(id));
            let Some(name) = function.name.as_ref().filter(|_| self.flow.is_trapped(id)) else { continue };
            let callees = contexts.iter().flat_map(|&context| &self.flow.context(context).callees);
            let fruitless = callees.filter(|&&callee| self.flow.is_fruitless(callee));
            let mut others = fruitless.filter_map(|&callee| self.flow.function_of(callee));
            if self.found.has_some_in(function.span)
                || others.any(|other| self.found.has_some_in(program[other].span))
                || self.flow.is_bare_loop(id)
            {
                continue;
            }
            let hazards = contexts.iter().flat_map(|&context| &self.flow.context(context).effects.hazards);
            let mut unmatched =
                hazards.filter(|it| it.kind == WarningKind::NoMatch && function.span.contains(program[it.site].span));
            let missed = unmatched.find_map(|hazard| self.flow.trace.details.get(&(hazard.kind, hazard.site)));
            let returns = contexts.iter().any(|&context| !self.flow.context(context).result.value.is_empty());
            let hint = match missed {
                Some(missed) => format!("it has no arm for `{}`; add one that does not call `{name}`", missed.sample),
                None if returns => format!("it needs a base case: a way to be true that does not call `{name}`"),
                None => format!("it needs a base case: a way to a result that does not call `{name}`"),
            };
            let message = format!("`{name}` {}", if returns { "is never true" } else { "never returns" });
            let end = function.params.last().map_or(function.span.end, |&last| program[last].span.end);
            self.found.add(function.span, Diagnostic::warning(Span { end, ..function.span }, message).hint(hint));
        }
    }
}
