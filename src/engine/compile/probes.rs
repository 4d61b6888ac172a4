//! Builds the tests with which look-ahead drops an arm without entering it.
//!
//! Invariant: a probe states only what must hold if the arm gives what is wanted. Leaving one out is always sound, so
//! all beyond a small budget adds nothing, and nor does a call past the point where its function branches.

use rustc_hash::FxHashMap;

use super::goal::data_shape;
use crate::core::{CtorId, ExprId, ExprKind, LocalId, PatternId, PatternKind, Primitive, Program};
use crate::engine::Engine;
use crate::engine::code::{ArmTest, Mode, Probe, Row, RowPattern, Shape, Site, TEMPORARIES};
use crate::engine::state::{Kinds, order_when};
use crate::engine::value::Value;
use crate::syntax::deep;

/// How many expressions of an arm are looked at.
const BUDGET: u32 = 160;

/// How many calls deep.
const CALLS_ENTERED: u32 = 2;

impl Engine {
    #[inline]
    pub fn arm_test<'a>(&self, site: &Site, row: &'a Row, mode: Mode) -> &'a ArmTest {
        let class = if let Mode::Bool { truth, .. } = mode { 2 + usize::from(truth) } else { mode.index() };
        row.tests[class].get_or_init(|| self.build_arm_test(site, row, mode))
    }

    fn build_arm_test(&self, site: &Site, row: &Row, mode: Mode) -> ArmTest {
        let wanted = site.width() as u32;
        let slots = site.captures.iter().copied().zip(site.subjects..).collect();
        let mut prober = Prober {
            engine: self,
            program: self.program(),
            slots,
            wanted,
            next_slot: wanted + 1,
            budget: BUDGET,
            calls_entered: 0,
        };
        let patterns =
            (0..).zip(&row.patterns).map(|(subject, pattern)| prober.row_pattern(*pattern, subject)).collect();
        let mut probes = Vec::new();
        row.guard.into_iter().for_each(|guard| prober.demand(guard, Mode::TRUE, &mut probes));
        prober.demand(row.body, mode, &mut probes);
        ArmTest { patterns, probes: probes.into() }
    }
}

struct Prober<'e> {
    engine: &'e Engine,
    program: &'e Program,
    slots: FxHashMap<LocalId, u32>,
    wanted: u32,
    next_slot: u32,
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
    /// A shape that remembers what it meets as `local`, while there is room.
    fn remember(&mut self, local: LocalId) -> Shape {
        if self.next_slot > self.wanted + TEMPORARIES as u32 {
            return Shape::Any;
        }
        self.slots.insert(local, self.next_slot);
        self.next_slot += 1;
        Shape::Bind(self.next_slot - 1)
    }

    fn row_pattern(&mut self, pattern: RowPattern, subject: u32) -> Shape {
        match pattern {
            RowPattern::Any => Shape::Any,
            RowPattern::Truth(truth) => Shape::Const(Value::bool(truth)),
            RowPattern::Written(pattern) if let PatternKind::Bind(local) = self.program[pattern].kind => {
                self.slots.insert(local, subject);
                Shape::Any
            }
            RowPattern::Written(pattern) => self.pattern(pattern),
        }
    }

    fn pattern(&mut self, pattern: PatternId) -> Shape {
        pattern_shape(self.program, pattern, &mut |local| self.remember(local))
    }

    fn slot(&self, expr: ExprId) -> Option<u32> {
        if let ExprKind::Local(local) = self.program[expr].kind { self.slots.get(&local).copied() } else { None }
    }

    fn spend(&mut self) -> bool {
        self.budget = self.budget.saturating_sub(1);
        self.budget > 0
    }

    /// The outline of an expression's result.
    fn outline(&mut self, expr: ExprId) -> Shape {
        match &self.program[expr].kind {
            _ if !self.spend() => Shape::Any,
            ExprKind::Literal(literal) => Shape::Const(Value::literal(literal)),
            ExprKind::Constant(constant) => self.engine.constant(*constant).map_or(Shape::Any, Shape::Const),
            ExprKind::Local(local) => self.slot(expr).map_or_else(|| self.remember(*local), Shape::Slot),
            ExprKind::Construct(ctor, fields) => {
                data_shape(*ctor, fields.iter().map(|&field| self.outline(field)).collect(), false)
            }
            _ => Shape::Any,
        }
    }

    /// A slot, or an atom.
    fn simple(&mut self, expr: ExprId) -> Option<Shape> {
        match &self.program[expr].kind {
            ExprKind::Local(_) => self.slot(expr).map(Shape::Slot),
            ExprKind::Literal(literal) => Some(Shape::Const(Value::literal(literal))),
            ExprKind::Construct(ctor, fields) if fields.is_empty() => Some(Shape::Const(Value::atom(*ctor))),
            _ => None,
        }
    }

    /// Adds what must hold for `expr` to give what `mode` wants.
    fn demand(&mut self, expr: ExprId, mode: Mode, probes: &mut Vec<Probe>) {
        match (&self.program[expr].kind, mode) {
            _ if !self.spend() => {}
            (ExprKind::Primitive(Primitive::Raise | Primitive::Fail, _), _) => {
                let is_watched = self.engine.observer().is_some_and(|observer| observer.watches(self.program, expr));
                probes.extend((!is_watched).then(never));
            }
            (ExprKind::Let { body, .. } | ExprKind::Free { body, .. }, _) => self.demand(*body, mode, probes),
            (ExprKind::If { condition, then, otherwise, .. }, _) => {
                let denied = |ctor: CtorId| matches!(mode, Mode::Bool { truth, .. } if ctor == CtorId::of_bool(!truth));
                let is_open = |&(_, branch): &(Mode, ExprId)| !matches!(self.program[branch].kind, ExprKind::Construct(ctor, _) if denied(ctor));
                let ways: Vec<_> =
                    [(Mode::TRUE, *then), (Mode::FALSE, *otherwise)].into_iter().filter(is_open).collect();
                self.one_of(&ways, probes, |this, &(test, branch), probes| {
                    this.demand(*condition, test, probes);
                    this.demand(branch, mode, probes);
                });
            }
            (ExprKind::Match { subject, arms }, _) => self.one_of(arms, probes, |this, arm, probes| {
                if let Some(slot) = this.slot(*subject) {
                    probes.push(Probe::Fits(slot, this.pattern(arm.pattern)));
                }
                arm.guard.into_iter().for_each(|guard| this.demand(guard, Mode::TRUE, probes));
                this.demand(arm.body, mode, probes);
            }),
            (ExprKind::Apply(callee, args), _) => self.demand_of_call(*callee, args, mode, probes),
            (ExprKind::Exists { body, .. }, Mode::Bool { truth: true, .. }) => self.demand(*body, mode, probes),
            (ExprKind::Either(arms), Mode::Bool { truth: true, .. }) => {
                self.one_of(arms, probes, |this, &arm, probes| this.demand(arm, mode, probes));
            }
            (ExprKind::Primitive(Primitive::Arithmetic(_), _), Mode::Term) => {
                probes.push(Probe::Kind(self.wanted, Kinds::INT))
            }
            (_, Mode::Term) => match self.outline(expr) {
                Shape::Any | Shape::Bind(_) => {}
                shape => probes.push(Probe::Fits(self.wanted, shape)),
            },
            (ExprKind::Primitive(primitive, operands), Mode::Bool { truth, .. }) => {
                self.test(*primitive, operands, truth, probes)
            }
            // What is no Boolean at all is left in, so that the search meets the type fault and tells of it.
            (ExprKind::Construct(ctor, _), Mode::Bool { truth, .. }) if *ctor == CtorId::of_bool(!truth) => {
                probes.push(never())
            }
            (_, Mode::Bool { truth, .. }) => {
                probes.extend(self.slot(expr).map(|slot| Probe::Differs(slot, Shape::Const(Value::bool(!truth)))));
            }
            (_, Mode::Value) => {}
        }
    }

    /// Relations often name their tests, as in `positive n`, and a name should not hide one.
    fn demand_of_call(&mut self, callee: ExprId, args: &[ExprId], mode: Mode, probes: &mut Vec<Probe>) {
        let ExprKind::Function(function) = self.program[callee].kind else { return };
        let function = &self.program[function];
        if function.params.len() != args.len() || self.calls_entered == CALLS_ENTERED || mode == Mode::Value {
            return;
        }
        let captured = function.captures.iter().filter_map(|local| Some((*local, *self.slots.get(local)?)));
        let given = function.params.iter().zip(args).filter_map(|(param, &arg)| Some((*param, self.slot(arg)?)));
        let inner = captured.chain(given).collect();
        let outer = std::mem::replace(&mut self.slots, inner);
        self.calls_entered += 1;
        self.demand(function.body, mode, probes);
        self.calls_entered -= 1;
        self.slots = outer;
    }

    fn one_of<T>(&mut self, ways: &[T], probes: &mut Vec<Probe>, demand: impl Fn(&mut Self, &T, &mut Vec<Probe>)) {
        if let [only] = ways {
            return demand(self, only, probes);
        } else if self.calls_entered > 0 {
            return;
        }
        let mut lists = Vec::new();
        for way in ways {
            let (outer, mut list) = (self.slots.clone(), Vec::new());
            demand(self, way, &mut list);
            self.slots = outer;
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
                .find_map(|(a, b)| Some(Probe::Differs(self.slot(a)?, self.simple(b)?))),
            (Primitive::IsInt, _) => self.slot(first).map(|slot| Probe::Kind(slot, Kinds::INT.when(truth))),
            (Primitive::IsString, _) => self.slot(first).map(|slot| Probe::Kind(slot, Kinds::TEXT.when(truth))),
            (Primitive::Order(order), _) => {
                self.simple(first).zip(self.simple(last)).map(|(a, b)| Probe::Order(order_when(order, truth), a, b))
            }
            (Primitive::Absent, true) => match (self.simple(first), self.slot(last)) {
                (Some(Shape::Const(atom)), Some(slot)) => Some(Probe::Absent(atom, slot)),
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
        } else if let Some((slot, other)) = self.slot(a).map(|slot| (slot, b)).or(self.slot(b).map(|slot| (slot, a))) {
            match self.outline(other) {
                Shape::Any => {}
                shape => probes.push(Probe::Fits(slot, shape)),
            }
        }
    }
}

/// A pattern as a shape, with `bind` for each of its names.
pub(super) fn pattern_shape(program: &Program, pattern: PatternId, bind: &mut dyn FnMut(LocalId) -> Shape) -> Shape {
    match &program[pattern].kind {
        PatternKind::Any => Shape::Any,
        PatternKind::Bind(local) => bind(*local),
        PatternKind::Literal(literal) => Shape::Const(Value::literal(literal)),
        PatternKind::Construct(ctor, fields) => {
            data_shape(*ctor, fields.iter().map(|&field| deep(|| pattern_shape(program, field, bind))).collect(), false)
        }
    }
}
