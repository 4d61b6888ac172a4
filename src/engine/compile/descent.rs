//! Which arms of a site recurse, and on parts of what. That tells a choice among known things from a guess.
//!
//! It only guides the search, so it may be wrong either way.

use rustc_hash::FxHashMap;

use crate::core::{Arithmetic, ExprId, ExprKind, FunctionId, LocalId, PatternId, PatternKind, Primitive, Program};
use crate::engine::Engine;
use crate::engine::code::{Descent, Knowledge, MASKED_ROWS, Row, RowPattern, Site, rows_in};

/// A function is taken not to lead back to its caller if none of the nearest so many that it mentions is that.
const FUNCTIONS_FOLLOWED: usize = 64;

impl Engine {
    #[inline]
    pub(in crate::engine) fn descents<'a>(&self, site: &'a Site) -> &'a [Descent] {
        site.descents.get_or_init(|| {
            let Some(&(owner, _)) = self.code.owners.borrow().get(&site.key.expr()) else { return Box::default() };
            let function = &self.program()[owner];
            if function.is_tabled {
                // It recurses through its table, which is no guess.
                return Box::default();
            }
            let mut outer = Parts::of(self.program(), function.body);
            outer.wholes.retain(|part, _| !function.params.contains(part) && !function.captures.contains(part));
            let mut descents: Vec<Descent> = Vec::new();
            for (index, row) in site.rows.iter().take(MASKED_ROWS).enumerate() {
                let Some((slots, calls)) = self.descent(owner, &outer, site, row) else { continue };
                match descents.iter_mut().find(|descent| (descent.slots, descent.calls) == (slots, calls)) {
                    Some(descent) => descent.rows |= 1 << index,
                    None => descents.push(Descent { rows: 1 << index, slots, calls }),
                }
            }
            descents.into()
        })
    }

    pub(in crate::engine) fn is_in_tabled(&self, site: &Site) -> bool {
        self.has_tables
            && self
                .code
                .owners
                .borrow()
                .get(&site.key.expr())
                .is_some_and(|&(owner, _)| self.program()[owner].is_tabled)
    }

    /// What is known about a site with these `open` rows, by which slots of its frame have a known end.
    #[inline]
    pub(in crate::engine) fn knowledge_of_rows(
        &self,
        site: &Site,
        open: u64,
        is_known: impl Fn(u32) -> bool,
    ) -> Knowledge {
        let mut descents = self.descents(site).iter().filter(|descent| descent.rows & open != 0).peekable();
        if descents.peek().is_none() {
            Knowledge::Flat
        } else if descents.all(|descent| rows_in(descent.slots).any(&is_known)) {
            Knowledge::Informed
        } else {
            Knowledge::Guess
        }
    }

    /// The slots and the calls of a row, if it recurses. `outer` has the parts that the function around the site takes.
    fn descent(&self, owner: FunctionId, outer: &Parts<'_>, site: &Site, row: &Row) -> Option<(u64, u32)> {
        let (program, bit) = (self.program(), |slot: usize| 1_u64.checked_shl(slot as u32).unwrap_or(0));
        let captured = |local| site.captures.binary_search(&local).map_or(0, |at| bit(site.subjects as usize + at));
        let matched = |local| {
            let binds = |pattern: &RowPattern| matches!(*pattern, RowPattern::Written(pattern) if matches!(program[pattern].kind, PatternKind::Construct(..)) && program.pattern_locals(pattern).contains(&local));
            row.patterns.iter().position(binds).map_or(0, bit)
        };
        let inner = Parts::of(program, row.body);
        let slots_of = |argument: ExprId| match &program[argument].kind {
            &ExprKind::Local(local) => {
                let own = matched(local) | if outer.wholes.contains_key(&local) { captured(local) } else { 0 };
                inner.around(local).into_iter().fold(own, |slots, whole| slots | captured(whole) | matched(whole))
            }
            ExprKind::Primitive(Primitive::Arithmetic(Arithmetic::Subtract), operands) => {
                if let ExprKind::Local(counter) = program[operands[0]].kind { captured(counter) } else { 0 }
            }
            _ => 0,
        };
        let recurses =
            |&part: &ExprId| matches!(program[part].kind, ExprKind::Function(callee) if self.leads_to(callee, owner));
        // With each expression: whether its result is the row's, and whether it is a part of the row's.
        let (mut slots, mut calls, mut pending) = (0, 0, vec![(row.body, true, false)]);
        pending.extend(row.guard.map(|guard| (guard, false, false)));
        while let Some((expr, is_result, is_part)) = pending.pop() {
            let (parts, tails) = (program.parts(expr), program.tails(expr).unwrap_or_default());
            if parts.iter().any(recurses) {
                let wanted = if is_part { bit(site.width()) } else { 0 };
                slots = parts.iter().fold(slots | wanted, |slots, &part| slots | slots_of(part));
                calls += 1;
            }
            let is_built = matches!(program[expr].kind, ExprKind::Construct(..)) && (is_result || is_part);
            pending.extend(parts.into_iter().map(|part| match tails.contains(&part) {
                true => (part, is_result, is_part),
                false => (part, false, is_built),
            }));
        }
        (calls > 0).then_some((slots, calls))
    }

    fn leads_to(&self, from: FunctionId, to: FunctionId) -> bool {
        let (program, mut found) = (self.program(), vec![from]);
        for next in 0..FUNCTIONS_FOLLOWED {
            let Some(&function) = found.get(next).filter(|&&function| function != to) else {
                return next < found.len();
            };
            let mentions = self.code.functions[function.0 as usize].mentions.get_or_init(|| {
                let mention =
                    |expr: ExprId| if let ExprKind::Function(other) = program[expr].kind { Some(other) } else { None };
                program.descendants(program[function].body).filter_map(mention).collect()
            });
            for &other in mentions.iter().filter(|_| !program[function].is_tabled) {
                found.extend((found.len() < FUNCTIONS_FOLLOWED && !found.contains(&other)).then_some(other));
            }
        }
        false
    }
}

/// The variables that patterns and equations make proper parts of other variables.
struct Parts<'p> {
    program: &'p Program,
    wholes: FxHashMap<LocalId, Vec<LocalId>>,
}

impl<'p> Parts<'p> {
    fn of(program: &'p Program, root: ExprId) -> Self {
        let mut parts = Self { program, wholes: FxHashMap::default() };
        for expr in program.descendants(root) {
            match &program[expr].kind {
                ExprKind::Match { subject, arms } => arms.iter().for_each(|arm| parts.pattern(*subject, arm.pattern)),
                ExprKind::Primitive(Primitive::Equal, sides) => parts.equation(sides[0], sides[1]),
                _ => {}
            }
        }
        parts
    }

    fn add(&mut self, whole: LocalId, parts: impl IntoIterator<Item = LocalId>) {
        parts.into_iter().for_each(|part| self.wholes.entry(part).or_default().push(whole));
    }

    fn pattern(&mut self, subject: ExprId, pattern: PatternId) {
        let (program, mut pending) = (self.program, vec![(subject, pattern)]);
        while let Some((subject, pattern)) = pending.pop() {
            match (&program[subject].kind, &program[pattern].kind) {
                (ExprKind::Local(whole), PatternKind::Construct(..)) => {
                    self.add(*whole, program.pattern_locals(pattern))
                }
                (ExprKind::Construct(_, subjects), PatternKind::Construct(_, patterns)) => {
                    pending.extend(subjects.iter().copied().zip(patterns.iter().copied()));
                }
                _ => {}
            }
        }
    }

    fn equation(&mut self, a: ExprId, b: ExprId) {
        let (program, mut pending) = (self.program, vec![(a, b)]);
        while let Some((a, b)) = pending.pop() {
            match (&program[a].kind, &program[b].kind) {
                (ExprKind::Construct(_, left), ExprKind::Construct(_, right)) => {
                    pending.extend(left.iter().copied().zip(right.iter().copied()));
                }
                (ExprKind::Local(whole), ExprKind::Construct(..)) => {
                    let local =
                        |expr: ExprId| if let ExprKind::Local(local) = program[expr].kind { Some(local) } else { None };
                    self.add(*whole, program.descendants(b).filter_map(local));
                }
                (ExprKind::Construct(..), ExprKind::Local(_)) => pending.push((b, a)),
                _ => {}
            }
        }
    }

    /// The variables that `part` is inside of.
    fn around(&self, part: LocalId) -> Vec<LocalId> {
        let (mut found, mut next) = (vec![part], 0);
        while let Some(inner) = found.get(next) {
            let new: Vec<_> =
                self.wholes.get(inner).into_iter().flatten().filter(|whole| !found.contains(whole)).collect();
            found.extend(new);
            next += 1;
        }
        found.split_off(1)
    }
}
