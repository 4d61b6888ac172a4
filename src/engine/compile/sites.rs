//! Lays out sites: their subjects, captures and rows.

use super::scope::without;
use crate::core::{Arm, ExprId, ExprKind, FunctionId, PatternId, PatternKind, Program};
use crate::engine::Engine;
use crate::engine::code::{Otherwise, Row, RowPattern, Site, SiteId, SiteKey};

impl Engine {
    #[inline(always)]
    pub(in crate::engine) fn site(&self, site: SiteId) -> &Site {
        &self.code.sites[site.0 as usize]
    }

    pub(super) fn site_id(&self, key: SiteKey) -> SiteId {
        if let Some(site) = self.code.site_ids.borrow().get(&key) {
            return *site;
        }
        self.code.sites.push(Box::new(self.lay_out(key)));
        let site = SiteId(self.code.sites.len() as u32 - 1);
        self.code.site_ids.borrow_mut().insert(key, site);
        site
    }

    /// What a `match` looks at. A tuple that every arm takes apart is never built.
    pub(super) fn subjects(&self, subject: ExprId, arms: &[Arm]) -> Vec<ExprId> {
        let program = self.program();
        if let ExprKind::Construct(tuple, parts) = &program[subject].kind
            && parts.len() > 1
            && !self.is_watched(subject)
            && arms.iter().all(|arm| match &program[arm.pattern].kind {
                PatternKind::Construct(ctor, _) => ctor == tuple,
                kind => matches!(kind, PatternKind::Any),
            })
        {
            return parts.clone();
        }
        vec![subject]
    }

    fn lay_out(&self, key: SiteKey) -> Site {
        let program = self.program();
        let (mut bound, mut keys) = (Vec::new(), Vec::new());
        let mut match_rows = |arms: &[Arm], width: usize| {
            bound.extend(arms.iter().flat_map(|arm| program.pattern_locals(arm.pattern)));
            rows_of_arms(program, key, arms, width)
        };
        let (rows, otherwise) = match (key, &program[key.expr()].kind) {
            (SiteKey::Whole(_), ExprKind::Grab { query, .. }) => {
                bound.extend(query.unknowns.iter().map(|unknown| unknown.local));
                keys.extend(query.key);
                (vec![row(0, [], None, query.body)], Otherwise::Fail)
            }
            (SiteKey::Whole(expr), _) => (vec![row(0, [], None, expr)], Otherwise::Fail),
            (SiteKey::Ways(_), &ExprKind::If { condition, then, otherwise, .. }) => {
                (vec![row(0, [], Some(condition), then), row(1, [], None, otherwise)], Otherwise::Fail)
            }
            (_, ExprKind::Either(arms)) => {
                ((0..).zip(arms).map(|(arm, &body)| row(arm, [], None, body)).collect(), Otherwise::Fail)
            }
            (_, ExprKind::If { then, otherwise, .. }) => {
                let branch = |arm, body| row(arm, [RowPattern::Truth(arm == 0)], None, body);
                (vec![branch(0, *then), branch(1, *otherwise)], Otherwise::NoMatch)
            }
            (_, ExprKind::Match { subject, arms }) => {
                (match_rows(arms, self.subjects(*subject, arms).len()), Otherwise::NoMatch)
            }
            (_, ExprKind::Try { arms, .. }) => (match_rows(arms, 1), Otherwise::RaiseAgain),
            (_, kind) => unreachable!("{kind:?} has no arms"),
        };
        let parts = rows.iter().flat_map(|row| row.guard.into_iter().chain([row.body])).chain(keys);
        let used = parts.flat_map(|part| self.free(part).to_vec()).collect();
        Site {
            key,
            subjects: rows[0].patterns.len() as u32,
            captures: without(used, bound),
            rows: rows.into(),
            otherwise,
            index: Default::default(),
            descents: Default::default(),
            query: Default::default(),
            is_total_on_integers: Default::default(),
        }
    }

    /// Records which function each expression with arms is in.
    pub(super) fn note_sites(&self, function: FunctionId) {
        let (program, mut owners) = (self.program(), self.code.owners.borrow_mut());
        let mut pending = vec![(program[function].body, true)];
        while let Some((expr, is_tail)) = pending.pop() {
            if matches!(program[expr].kind, ExprKind::If { .. } | ExprKind::Match { .. } | ExprKind::Either(_)) {
                owners.insert(expr, (function, is_tail));
            }
            let tails = program.tails(expr).unwrap_or_default();
            let mut tails = tails.iter().peekable();
            pending.extend(
                program.parts(expr).into_iter().map(|part| (part, tails.next_if_eq(&&part).is_some() && is_tail)),
            );
        }
    }
}

fn row(arm: u32, patterns: impl IntoIterator<Item = RowPattern>, guard: Option<ExprId>, body: ExprId) -> Row {
    Row {
        patterns: patterns.into_iter().collect(),
        guard,
        body,
        arm,
        tests: Default::default(),
        blocks: Default::default(),
    }
}

fn rows_of_arms(program: &Program, key: SiteKey, arms: &[Arm], width: usize) -> Vec<Row> {
    let tried = if let SiteKey::Guard(_, arm) = key { Some(arm) } else { None };
    let patterns = |pattern: PatternId| match &program[pattern].kind {
        _ if width == 1 => vec![RowPattern::Written(pattern)],
        PatternKind::Construct(_, parts) => parts.iter().copied().map(RowPattern::Written).collect(),
        _ => vec![RowPattern::Any; width],
    };
    let arms = (0..).zip(arms).skip(tried.unwrap_or(0) as usize);
    arms.map(|(index, arm)| {
        let verdict = tried.map(|tried| RowPattern::Truth(tried == index));
        let guard = arm.guard.filter(|_| tried != Some(index));
        row(index, verdict.into_iter().chain(patterns(arm.pattern)), guard, arm.body)
    })
    .collect()
}

/// Whether some value fits both rows' patterns.
pub(super) fn overlap(program: &Program, a: &Row, b: &Row) -> bool {
    let mut pending = Vec::new();
    for pair in a.patterns.iter().zip(&b.patterns) {
        match pair {
            (RowPattern::Truth(a), RowPattern::Truth(b)) if a != b => return false,
            (RowPattern::Written(a), RowPattern::Written(b)) => pending.push((*a, *b)),
            _ => {}
        }
    }
    while let Some((a, b)) = pending.pop() {
        match (&program[a].kind, &program[b].kind) {
            (PatternKind::Any | PatternKind::Bind(_), _) | (_, PatternKind::Any | PatternKind::Bind(_)) => {}
            (PatternKind::Literal(a), PatternKind::Literal(b)) if a == b => {}
            (PatternKind::Construct(a, left), PatternKind::Construct(b, right)) if a == b => {
                pending.extend(left.iter().copied().zip(right.iter().copied()));
            }
            _ => return false,
        }
    }
    true
}
