//! Which top-level definitions use which.
//!
//! A use belongs to the definition whose text holds it, so this reads spans and never walks an expression.

use std::collections::{HashMap, HashSet};

use crate::core::{ExprKind, Global, Program, Scope};
use crate::syntax::Span;

pub struct Mentions<'a> {
    program: &'a Program,
    scope: &'a Scope,
    /// Every use of a function or a constant in the user's code, in order of place.
    uses: Vec<(Span, Global)>,
    /// For all that the names in scope need: the definitions that mention it.
    mentioned_by: HashMap<Global, Vec<Global>>,
}

impl<'a> Mentions<'a> {
    pub fn of(program: &'a Program, scope: &'a Scope) -> Self {
        let in_user_code = program.exprs.iter().filter(|expr| !program.is_built_in(expr.span));
        let mut uses: Vec<_> = in_user_code
            .filter_map(|expr| match expr.kind {
                ExprKind::Function(function) => Some((expr.span, Global::Function(function))),
                ExprKind::Constant(constant) => Some((expr.span, Global::Constant(constant))),
                _ => None,
            })
            .collect();
        uses.sort_by_key(|&(span, _)| span);

        let mut mentions = Self { program, scope, uses, mentioned_by: HashMap::new() };
        let mut mentioned_by: HashMap<_, _> = scope.names().map(|(_, global)| (global, Vec::new())).collect();
        let mut pending: Vec<Global> = mentioned_by.keys().copied().collect();
        while let Some(user) = pending.pop() {
            for &(_, used) in mentions.within(program.span_of(user)) {
                let users = mentioned_by.entry(used).or_insert_with(|| {
                    pending.push(used);
                    Vec::new()
                });
                users.push(user);
            }
        }
        mentions.mentioned_by = mentioned_by;
        mentions
    }

    pub fn within(&self, span: Span) -> &[(Span, Global)] {
        let from = |offset| self.uses.partition_point(|(each, _)| (each.file, each.start) < (span.file, offset));
        &self.uses[from(span.start)..from(span.end)]
    }

    /// Whether `global` is in scope, or is used by something that is.
    pub fn is_needed(&self, global: Global) -> bool {
        self.mentioned_by.contains_key(&global)
    }

    /// The names in scope whose definitions lead to `global`, in order of definition.
    pub fn users(&self, global: Global) -> Vec<&'a str> {
        let mut reached = HashSet::new();
        let mut pending = vec![global];
        while let Some(used) = pending.pop() {
            pending.extend(self.mentioned_by.get(&used).into_iter().flatten().filter(|&&user| reached.insert(user)));
        }
        if reached.is_empty() {
            return Vec::new();
        }
        let mut users: Vec<_> = self.scope.names().filter(|(_, user)| reached.contains(user)).collect();
        users.sort_by_key(|&(name, user)| (self.program.span_of(user), name));
        users.into_iter().map(|(name, _)| name).collect()
    }
}
