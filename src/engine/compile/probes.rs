//! Builds the tests with which look-ahead drops an arm without entering it.
//!
//! Invariant: a probe states only what must hold if the arm gives what is wanted. Leaving one out is always sound, so
//! all beyond a small budget adds nothing, and nor does a call past the point where its function branches.

use rustc_hash::FxHashMap;

use crate::core::{CtorId, ExprId, ExprKind, LocalId, PatternId, PatternKind, Primitive, Program};
use crate::engine::Engine;
use crate::engine::code::{ArmTest, Mode, Outline, Probe, Row, RowPattern, Site, SiteKey, Spot, Term};
use crate::engine::state::Kinds;
use crate::engine::value::Value;
use crate::syntax::deep;

/// How many expressions of an arm are looked at.
const BUDGET: u32 = 160;

/// How many calls deep.
const CALLS_ENTERED: u32 = 2;

impl Engine {
    #[inline]
    pub(in crate::engine) fn arm_test<'a>(&self, site: &Site, row: &'a Row, mode: Mode) -> &'a ArmTest {
        let class = if let Mode::Bool { truth, .. } = mode { 2 + usize::from(truth) } else { mode.index() };
        row.tests[class].get_or_init(|| crate::work::unscheduled(|| self.build_arm_test(site, row, mode)))
    }

    fn build_arm_test(&self, site: &Site, row: &Row, mode: Mode) -> ArmTest {
        let mut prober = Prober {
            engine: self,
            program: self.program(),
            spots: site.captures.iter().copied().zip((site.subjects..).map(Spot::in_frame)).collect(),
            wanted: Spot::in_frame(site.width() as u32),
            matched: Vec::new(),
            groups: 1,
            budget: BUDGET,
            calls_entered: 0,
        };
        let (mut patterns, mut probes) = (Vec::new(), Vec::new());
        for (pattern, at) in row.patterns.iter().zip((0..).map(Spot::in_frame)) {
            match *pattern {
                RowPattern::Any => {}
                RowPattern::Truth(truth) => patterns.push(Probe::Atom(at, Value::bool(truth))),
                RowPattern::Written(pattern) => prober.pattern(pattern, at, &mut patterns),
            }
        }
        if let (SiteKey::Arms(_), ExprKind::Match { subject, arms }) = (site.key, &self.program()[site.key.expr()].kind)
        {
            for (subject, pattern) in self.subjects(*subject, arms).into_iter().zip(&row.patterns) {
                if let (Some(at), RowPattern::Written(pattern)) = (prober.spot(subject), pattern)
                    && let PatternKind::Construct(ctor, _) = self.program()[*pattern].kind
                {
                    prober.matched.push((at, ctor));
                }
            }
        }
        row.guard.into_iter().for_each(|guard| prober.demand(guard, Mode::TRUE, &mut probes));
        prober.demand(row.body, mode, &mut probes);
        ArmTest { patterns: patterns.into(), probes: probes.into(), groups: prober.groups }
    }
}

struct Prober<'e> {
    engine: &'e Engine,
    program: &'e Program,
    spots: FxHashMap<LocalId, Spot>,
    wanted: Spot,
    /// The captures that the row's patterns take apart, and their constructors.
    matched: Vec<(Spot, CtorId)>,
    groups: u32,
    budget: u32,
    calls_entered: u32,
}

fn never() -> Probe {
    Probe::Either(Box::new([]))
}

fn is_never(probe: &Probe) -> bool {
    matches!(probe, Probe::Either(ways) if ways.is_empty())
}

impl Prober<'_> {
    /// Adds the probes of a constructor, with `field` for those of each of its parts.
    fn construct<T: Copy>(
        &mut self,
        (ctor, parts): (CtorId, &[T]),
        at: Spot,
        probes: &mut Vec<Probe>,
        field: fn(&mut Self, T, Spot, &mut Vec<Probe>),
    ) {
        if parts.is_empty() {
            return probes.push(Probe::Atom(at, Value::atom(ctor)));
        }
        let (group, own, mut atoms) = (self.groups, probes.len(), Vec::new());
        self.groups += 1;
        probes.push(never());
        for (&part, index) in parts.iter().zip(0..) {
            let first = probes.len();
            deep(|| field(self, part, Spot { group, index }, probes));
            if let Some(Probe::Atom(_, atom)) = probes.get(first) {
                atoms.push(atom.clone());
            }
        }
        let outline = Outline { arity: parts.len() as u32, is_shallow: probes.len() == own + 1, atoms: atoms.into() };
        probes[own] = Probe::Ctor { at, ctor, group, outline: Box::new(outline) };
    }

    fn pattern(&mut self, pattern: PatternId, at: Spot, probes: &mut Vec<Probe>) {
        match &self.program[pattern].kind {
            PatternKind::Any => {}
            PatternKind::Bind(local) => drop(self.spots.insert(*local, at)),
            PatternKind::Literal(literal) => probes.push(Probe::Atom(at, Value::literal(literal))),
            PatternKind::Construct(ctor, parts) => self.construct((*ctor, parts), at, probes, Self::pattern),
        }
    }

    fn spot(&self, expr: ExprId) -> Option<Spot> {
        if let ExprKind::Local(local) = self.program[expr].kind { self.spots.get(&local).copied() } else { None }
    }

    fn spend(&mut self) -> bool {
        self.budget = self.budget.saturating_sub(1);
        self.budget > 0
    }

    /// Adds what must hold for the value `at` to be the result of `expr`.
    fn result_at(&mut self, expr: ExprId, at: Spot, probes: &mut Vec<Probe>) {
        match &self.program[expr].kind {
            _ if !self.spend() => {}
            ExprKind::Literal(literal) => probes.push(Probe::Atom(at, Value::literal(literal))),
            ExprKind::Constant(constant) => probes.extend(self.engine.constant(*constant).map(|value| {
                if value.is_atom() { Probe::Atom(at, value) } else { Probe::Equal(at, Term::Const(value)) }
            })),
            ExprKind::Local(local) => match self.spot(expr) {
                Some(other) => {
                    let matched = self.matched.iter().find(|(subject, _)| *subject == other);
                    probes.extend(matched.map(|&(_, ctor)| Probe::Head(at, ctor)));
                    probes.push(Probe::Equal(at, Term::At(other)));
                }
                None => drop(self.spots.insert(*local, at)),
            },
            ExprKind::Construct(ctor, fields) => self.construct((*ctor, fields), at, probes, Self::result_at),
            ExprKind::Apply(callee, args) => probes.extend(match self.program.saturated_callee(*callee, args) {
                Some(function) => self.engine.result_head(function).map(|ctor| Probe::Head(at, ctor)),
                None => self.spot(*callee).map(|function| Probe::ResultOf { at, function, args: args.len() as u32 }),
            }),
            _ => {}
        }
    }

    /// A value in sight, or an atom.
    fn simple(&mut self, expr: ExprId) -> Option<Term> {
        match &self.program[expr].kind {
            ExprKind::Local(_) => self.spot(expr).map(Term::At),
            ExprKind::Literal(literal) => Some(Term::Const(Value::literal(literal))),
            ExprKind::Construct(ctor, fields) if fields.is_empty() => Some(Term::Const(Value::atom(*ctor))),
            _ => None,
        }
    }

    /// Adds what must hold for `expr` to give what `mode` wants.
    fn demand(&mut self, expr: ExprId, mode: Mode, probes: &mut Vec<Probe>) {
        match (&self.program[expr].kind, mode) {
            _ if !self.spend() => {}
            (ExprKind::Primitive(Primitive::Raise | Primitive::Fail, _), _) => {
                probes.extend((!self.engine.is_watched(expr)).then(never));
            }
            (ExprKind::Let { body, .. } | ExprKind::Free { body, .. }, _) => self.demand(*body, mode, probes),
            (ExprKind::If { condition, then, otherwise, .. }, _) => {
                let is_open = |&(_, branch): &(Mode, ExprId)| !self.is_denied(branch, mode);
                let ways: Vec<_> =
                    [(Mode::TRUE, *then), (Mode::FALSE, *otherwise)].into_iter().filter(is_open).collect();
                self.one_of(&ways, probes, |this, &(test, branch), probes| {
                    this.demand(*condition, test, probes);
                    this.demand(branch, mode, probes);
                });
            }
            (ExprKind::Match { subject, arms }, _) => self.one_of(arms, probes, |this, arm, probes| {
                this.spot(*subject).into_iter().for_each(|at| this.pattern(arm.pattern, at, probes));
                arm.guard.into_iter().for_each(|guard| this.demand(guard, Mode::TRUE, probes));
                this.demand(arm.body, mode, probes);
            }),
            (ExprKind::Apply(callee, args), _) => {
                let before = probes.len();
                self.demand_of_call(*callee, args, mode, probes);
                if mode == Mode::Term && probes.len() == before {
                    self.result_at(expr, self.wanted, probes);
                }
            }
            (ExprKind::Exists { body, .. }, Mode::Bool { truth: true, .. }) => self.demand(*body, mode, probes),
            (ExprKind::Either(arms), Mode::Bool { truth: true, .. }) => {
                self.one_of(arms, probes, |this, &arm, probes| this.demand(arm, mode, probes));
            }
            (ExprKind::Primitive(Primitive::Arithmetic(_), _), Mode::Term) => {
                probes.push(Probe::Kind(self.wanted, Kinds::INT))
            }
            (_, Mode::Term) => self.result_at(expr, self.wanted, probes),
            (ExprKind::Primitive(primitive, operands), Mode::Bool { truth, .. }) => {
                self.test(*primitive, operands, truth, probes)
            }
            // What is no Boolean at all is left in, so that the search meets the type fault and tells of it.
            _ if self.is_denied(expr, mode) => probes.push(never()),
            (_, Mode::Bool { truth, .. }) => {
                probes.extend(self.spot(expr).map(|at| Probe::Differs(at, Term::Const(Value::bool(!truth)))));
            }
            (_, Mode::Value) => {}
        }
    }

    /// Whether `expr` is the Boolean that `mode` does not want.
    fn is_denied(&self, expr: ExprId, mode: Mode) -> bool {
        let (ExprKind::Construct(ctor, _), Mode::Bool { truth, .. }) = (&self.program[expr].kind, mode) else {
            return false;
        };
        *ctor == CtorId::of_bool(!truth)
    }

    /// Relations often name their tests, as in `positive n`, and a name should not hide one.
    fn demand_of_call(&mut self, callee: ExprId, args: &[ExprId], mode: Mode, probes: &mut Vec<Probe>) {
        let Some(function) = self.program.saturated_callee(callee, args) else { return };
        let function = &self.program[function];
        if self.calls_entered == CALLS_ENTERED || mode == Mode::Value {
            return;
        }
        let captured = function.captures.iter().filter_map(|local| Some((*local, *self.spots.get(local)?)));
        let given = function.params.iter().zip(args).filter_map(|(param, &arg)| Some((*param, self.spot(arg)?)));
        let inner = captured.chain(given).collect();
        let outer = std::mem::replace(&mut self.spots, inner);
        self.calls_entered += 1;
        self.demand(function.body, mode, probes);
        self.calls_entered -= 1;
        self.spots = outer;
    }

    fn one_of<T>(&mut self, ways: &[T], probes: &mut Vec<Probe>, demand: impl Fn(&mut Self, &T, &mut Vec<Probe>)) {
        if let [only] = ways {
            return demand(self, only, probes);
        } else if self.calls_entered > 0 {
            return;
        }
        let mut lists = Vec::new();
        for way in ways {
            let (outer, mut list) = (self.spots.clone(), Vec::new());
            demand(self, way, &mut list);
            self.spots = outer;
            if list.is_empty() {
                return;
            } else if !list.iter().any(is_never) {
                lists.push(list);
            }
        }
        match <[Vec<Probe>; 1]>::try_from(lists) {
            Ok([only]) => probes.extend(only),
            Err(lists) => probes.push(Probe::Either(lists.into_iter().map(Vec::into_boxed_slice).collect())),
        }
    }

    fn test(&mut self, primitive: Primitive, operands: &[ExprId], truth: bool, probes: &mut Vec<Probe>) {
        let (first, last) = (operands[0], operands[operands.len() - 1]);
        let probe = match (primitive, truth) {
            (Primitive::Equal, true) | (Primitive::NotEqual, false) => return self.equal(first, last, probes),
            (Primitive::Equal | Primitive::NotEqual, _) => [(first, last), (last, first)]
                .into_iter()
                .find_map(|(a, b)| Some(Probe::Differs(self.spot(a)?, self.simple(b)?))),
            (Primitive::IsInt, _) => self.spot(first).map(|at| Probe::Kind(at, Kinds::INT.when(truth))),
            (Primitive::IsString, _) => self.spot(first).map(|at| Probe::Kind(at, Kinds::TEXT.when(truth))),
            (Primitive::Order(order), _) => (self.simple(first).zip(self.simple(last)))
                .map(|terms| Probe::Order(order.when(truth), Box::new(terms.into()))),
            (Primitive::Absent, true) => match (self.simple(first), self.spot(last)) {
                (Some(Term::Const(atom)), Some(at)) => Some(Probe::Absent(at, atom)),
                _ => None,
            },
            _ => None,
        };
        probes.extend(probe);
    }

    fn equal(&mut self, a: ExprId, b: ExprId, probes: &mut Vec<Probe>) {
        if let (ExprKind::Construct(first, left), ExprKind::Construct(second, right)) =
            (&self.program[a].kind, &self.program[b].kind)
        {
            if first == second && self.spend() {
                left.iter().zip(right).for_each(|(&a, &b)| self.equal(a, b, probes));
            }
        } else if let Some((at, other)) = self.spot(a).map(|at| (at, b)).or(self.spot(b).map(|at| (at, a))) {
            self.result_at(other, at, probes);
        }
    }
}
