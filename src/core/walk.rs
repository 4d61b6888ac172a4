//! Walks over expressions and patterns, none of which uses the native stack.

use rustc_hash::FxHashSet;

use super::{Arm, ExprId, ExprKind, FunctionId, LocalId, PatternId, PatternKind, Program};

impl Program {
    /// The direct parts of an expression, in source order. A function's body is not a part of its mention.
    pub fn parts(&self, expr: ExprId) -> Vec<ExprId> {
        let with_arms = |first: ExprId, arms: &[Arm]| {
            [first].into_iter().chain(arms.iter().flat_map(|arm| arm.guard.into_iter().chain([arm.body]))).collect()
        };
        match &self[expr].kind {
            ExprKind::Literal(_)
            | ExprKind::Local(_)
            | ExprKind::Constant(_)
            | ExprKind::Function(_)
            | ExprKind::Fresh
            | ExprKind::Wildcard => Vec::new(),
            ExprKind::Construct(_, parts) | ExprKind::Primitive(_, parts) | ExprKind::Either(parts) => parts.clone(),
            ExprKind::Apply(callee, args) => [callee].into_iter().chain(args).copied().collect(),
            ExprKind::Let { value, body, .. } => vec![*value, *body],
            ExprKind::If { condition, then, otherwise, .. } => vec![*condition, *then, *otherwise],
            ExprKind::Match { subject: first, arms } | ExprKind::Try { body: first, arms, .. } => {
                with_arms(*first, arms)
            }
            ExprKind::Free { body, .. } | ExprKind::Exists { body, .. } => vec![*body],
            ExprKind::Grab { count, query } => count.iter().copied().chain(query.parts()).collect(),
        }
    }

    /// `root` and everything inside it, each before its parts.
    pub fn descendants(&self, root: ExprId) -> impl Iterator<Item = ExprId> {
        let mut pending = vec![root];
        std::iter::from_fn(move || {
            let expr = pending.pop()?;
            pending.extend(self.parts(expr).into_iter().rev());
            Some(expr)
        })
    }

    /// The parts whose result is the result of `expr`. None if it makes its own.
    pub fn tails(&self, expr: ExprId) -> Option<Vec<ExprId>> {
        match &self[expr].kind {
            ExprKind::Let { body, .. } | ExprKind::Free { body, .. } => Some(vec![*body]),
            ExprKind::If { then, otherwise, .. } => Some(vec![*then, *otherwise]),
            ExprKind::Match { arms, .. } => Some(arms.iter().map(|arm| arm.body).collect()),
            _ => None,
        }
    }

    /// The function that a call enters, if it is named and given exactly its arguments.
    pub fn saturated_callee(&self, callee: ExprId, args: &[ExprId]) -> Option<FunctionId> {
        let ExprKind::Function(function) = self[callee].kind else { return None };
        (self[function].params.len() == args.len()).then_some(function)
    }

    /// The locals that a pattern binds, left to right.
    pub fn pattern_locals(&self, pattern: PatternId) -> Vec<LocalId> {
        let (mut locals, mut pending) = (Vec::new(), vec![pattern]);
        while let Some(pattern) = pending.pop() {
            match &self[pattern].kind {
                PatternKind::Bind(local) => locals.push(*local),
                PatternKind::Construct(_, fields) => pending.extend(fields.iter().rev()),
                PatternKind::Any | PatternKind::Literal(_) => {}
            }
        }
        locals
    }

    /// The locals that `roots` use and do not bind, in order of first use.
    pub fn free_locals(&self, roots: impl IntoIterator<Item = ExprId>) -> Vec<LocalId> {
        // Each binder has its own id and comes before its uses, so one set serves for bound and already listed.
        let mut seen = FxHashSet::default();
        let mut free = Vec::new();
        for expr in roots.into_iter().flat_map(|root| self.descendants(root)) {
            let bound_by =
                |arms: &[Arm]| arms.iter().flat_map(|arm| self.pattern_locals(arm.pattern)).collect::<Vec<_>>();
            match &self[expr].kind {
                ExprKind::Local(local) => free.extend([*local].into_iter().filter(|&local| seen.insert(local))),
                ExprKind::Function(id) => free.extend(self[*id].captures.iter().filter(|&&local| seen.insert(local))),
                ExprKind::Let { local, .. } => seen.extend([*local]),
                ExprKind::Match { arms, .. } => seen.extend(bound_by(arms)),
                ExprKind::Try { error, arms, .. } => seen.extend(bound_by(arms).into_iter().chain([*error])),
                ExprKind::Free { unknowns, .. } | ExprKind::Exists { unknowns, .. } => {
                    seen.extend(unknowns.iter().map(|unknown| unknown.local));
                }
                ExprKind::Grab { query, .. } => seen.extend(query.unknowns.iter().map(|unknown| unknown.local)),
                _ => {}
            }
        }
        free
    }
}
