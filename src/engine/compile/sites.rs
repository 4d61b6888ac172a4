//! Lays out sites: their subjects, captures and rows.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::branching::MOST_ARMS_IN_LINE;
use super::scope::without;
use crate::core::{Arm, ExprId, ExprKind, FunctionId, PatternId, PatternKind, Program};
use crate::engine::Engine;
use crate::engine::code::{Column, Mode, Otherwise, Probe, Row, RowPattern, Shape, Site, SiteId, SiteKey};
use crate::engine::value::{Value, View};

/// A slot of a frame, and perhaps a field of the value there.
type Place = (u32, Option<usize>);

impl Engine {
    #[inline(always)]
    pub fn site(&self, site: SiteId) -> &Site {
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
        let watched = self.observer().is_some_and(|observer| observer.watches(program, subject));
        if let ExprKind::Construct(tuple, parts) = &program[subject].kind
            && parts.len() > 1
            && !watched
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
        let mut bound = Vec::new();
        let mut match_rows = |arms: &[Arm], width: usize| {
            bound.extend(arms.iter().flat_map(|arm| program.pattern_locals(arm.pattern)));
            rows_of_arms(program, key, arms, width)
        };
        let (rows, otherwise) = match (key, &program[key.expr()].kind) {
            (SiteKey::Whole(_), ExprKind::Grab { query, .. }) => {
                bound.extend(query.unknowns.iter().map(|unknown| unknown.local));
                (vec![row(0, [], None, query.body)], Otherwise::Fail)
            }
            (SiteKey::Whole(expr), _) => (vec![row(0, [], None, expr)], Otherwise::Fail),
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
        let parts = rows.iter().flat_map(|row| row.guard.into_iter().chain([row.body]));
        let used = parts.flat_map(|part| self.free(part).to_vec()).collect();
        Site {
            key,
            subjects: rows[0].patterns.len() as u32,
            captures: without(used, bound),
            rows: rows.into(),
            otherwise,
            columns: Default::default(),
            query: Default::default(),
        }
    }

    /// Records the branches whose result is the function's own.
    pub(super) fn note_tail_sites(&self, function: FunctionId) {
        let program = self.program();
        let mut pending = vec![program[function].body];
        while let Some(expr) = pending.pop() {
            match &program[expr].kind {
                ExprKind::Let { body, .. } | ExprKind::Free { body, .. } => pending.push(*body),
                ExprKind::If { then, otherwise, .. } => pending.extend([then, otherwise]),
                ExprKind::Match { arms, .. } => pending.extend(arms.iter().map(|arm| arm.body)),
                _ => continue,
            }
            self.code.owners.borrow_mut().insert(expr, function);
        }
    }

    /// The indexes of a site's rows. A site with few rows has none.
    #[inline]
    pub fn columns<'a>(&self, site: &'a Site) -> &'a [Column] {
        if site.rows.len() <= MOST_ARMS_IN_LINE { &[] } else { site.columns.get_or_init(|| self.index_rows(site)) }
    }

    fn index_rows(&self, site: &Site) -> Box<[Column]> {
        let mut places: FxHashMap<Place, Vec<(u32, u64)>> = FxHashMap::default();
        for (index, row) in (0..).zip(&site.rows) {
            // Skipping an arm of a `match` must mean that its pattern does not fit, so only patterns count there.
            let test = self.arm_test(site, row, if site.takes_first() { Mode::Value } else { Mode::TRUE });
            let probes = test.probes.iter().filter(|_| !site.takes_first()).filter_map(|probe| match probe {
                Probe::Fits(slot, shape) if (*slot as usize) < site.width() => Some((*slot, shape)),
                _ => None,
            });
            for (slot, shape) in (0..).zip(&test.patterns).chain(probes) {
                let heads = match shape {
                    Shape::Data(_, fields) => fields.iter().map(head_of).collect(),
                    Shape::Const(value) => value.parts().iter().map(|part| Some(head_key(part))).collect(),
                    _ => Vec::new(),
                };
                let fields = heads.into_iter().enumerate().map(|(field, head)| (Some(field), head));
                for (field, head) in fields.chain([(None, head_of(shape))]) {
                    let rows = places.entry((slot, field)).or_default();
                    rows.extend(
                        head.filter(|_| rows.last().is_none_or(|last| last.0 != index)).map(|head| (index, head)),
                    );
                }
            }
        }
        let useful = places.into_iter().filter(|(_, rows)| rows.len() * 2 > site.rows.len());
        let column = |((slot, field), rows): (Place, Vec<(u32, u64)>)| {
            let is_open = |row: &u32| rows.binary_search_by_key(row, |&(row, _)| row).is_err();
            let open_rows = (0..site.rows.len() as u32).filter(is_open).collect();
            let mut rows_by_head: FxHashMap<u64, Vec<u32>> = FxHashMap::default();
            rows.iter().for_each(|&(row, head)| rows_by_head.entry(head).or_default().push(row));
            Column { slot, field, rows_by_head, open_rows }
        };
        useful.map(column).collect()
    }
}

fn head_of(shape: &Shape) -> Option<u64> {
    match shape {
        Shape::Const(value) => Some(head_key(value)),
        Shape::Data(ctor, _) => Some(head_key(&Value::atom(*ctor))),
        Shape::Any | Shape::Slot(_) | Shape::Bind(_) => None,
    }
}

/// The same for any two values with the same head.
pub fn head_key(value: &Value) -> u64 {
    match value.view() {
        View::Big(n) => FxBuildHasher.hash_one(n),
        View::Text(text) => FxBuildHasher.hash_one(text),
        _ => value.head().identity(),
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
