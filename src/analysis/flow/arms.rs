//! First-match arms over abstract values.
//!
//! The subject is split into shapes, as deep as the patterns look. Invariant: the shapes left after an arm cover every
//! value that the arm does not surely take.

use super::describe::Sketch;
use super::effects::WarningKind;
use super::env::Env;
use super::eval::Outcome;
use super::store::{CellId, Kind};
use super::value::Value;
use super::watch::Sighting;
use super::{Detail, Flow};
use crate::core::{Arm, CtorId, ExprId, ExprKind, LocalId, PatternId, PatternKind};
use crate::syntax::deep;

/// With more shapes than this, an arm is not subtracted.
const MOST_SHAPES: usize = 256;
/// More cells of one constructor than this are joined field by field.
const DISTINCT_CELLS: usize = 4;
/// Patterns are followed this deep. Below it they may fit or not, which keeps the cost of a long one linear.
const MOST_DEPTH: usize = 64;

#[derive(Clone)]
enum Shape {
    Whole(Value),
    /// Part of `whole`, built by this constructor. `whole` is arbitrary if nothing but the patterns suggest it.
    Node {
        ctor: CtorId,
        whole: Value,
        fields: Vec<Shape>,
    },
    /// An arbitrary value of a kind that the patterns do not expect. It is built by none of these constructors.
    Stray(Value, Vec<CtorId>),
}

impl Shape {
    fn value(&self) -> &Value {
        match self {
            Self::Whole(value) | Self::Node { whole: value, .. } | Self::Stray(value, _) => value,
        }
    }

    /// Whether only an arbitrary argument gives this shape. With `expected`, one of the kind that the patterns expect
    /// is not arbitrary: a match that forgets `[]` deserves a warning, and one that forgets strings does not.
    fn is_arbitrary(&self, expected: bool) -> bool {
        match self {
            Self::Whole(_) => false,
            Self::Node { whole, fields, .. } => {
                whole.any && !expected || fields.iter().any(|field| field.is_arbitrary(expected))
            }
            Self::Stray(..) => true,
        }
    }
}

#[derive(Default)]
struct Split {
    fit: Vec<Shape>,
    misfit: Vec<Shape>,
}

impl Flow<'_> {
    pub(super) fn eval_match(
        &mut self,
        site: ExprId,
        subject: ExprId,
        value: Value,
        arms: &[Arm],
        env: Env,
    ) -> Outcome {
        self.note(site, || Sighting::of(vec![value.clone()], Value::default()));
        let (outcome, left) = self.eval_arms(Some(subject), value, arms, env);
        if !left.is_empty() {
            self.effects.raises.join(&Value::of_cells([CellId::NO_MATCH]));
        }
        let expected = !self.is_built_in(site);
        let missed = left.iter().find(|shape| match shape {
            Shape::Whole(value) => !value.definite().is_empty(),
            _ => !shape.is_arbitrary(expected),
        });
        if let Some(missed) = missed {
            self.hazard(WarningKind::NoMatch, site, |flow| Detail {
                need: "",
                sample: flow.sketch(missed).text(),
                value: missed.value().clone(),
            });
        }
        outcome
    }

    /// With the outcome of the arms of a `try` comes what they may let through.
    pub(super) fn eval_handlers(&mut self, raised: Value, arms: &[Arm], env: Env) -> (Outcome, Value) {
        let (outcome, left) = self.eval_arms(None, raised, arms, env);
        (outcome, Value::union(left.iter().map(Shape::value)))
    }

    fn eval_arms(&mut self, subject: Option<ExprId>, value: Value, arms: &[Arm], base: Env) -> (Outcome, Vec<Shape>) {
        let mut outcome = Outcome::plain(Value::default(), base);
        let (mut left, mut env) = (vec![Shape::Whole(value)], base);
        for arm in arms {
            let mut split = Split::default();
            for shape in &left {
                self.split(shape.clone(), arm.pattern, 0, &mut split);
            }
            if split.fit.is_empty() {
                continue;
            }
            let fit: Vec<&Shape> = split.fit.iter().collect();
            let mut inner =
                subject.filter(|_| self.watch.is_none()).map_or(env, |subject| self.learn_subject(env, subject, &fit));
            let mut bound = Vec::new();
            self.bindings(&fit, arm.pattern, &mut bound);
            for (local, value) in bound {
                inner = self.envs.bind(inner, local, value);
            }
            let guard = arm.guard.map(|guard| self.test(guard, inner));
            if let Some(inner) = guard.as_ref().map_or(Some(inner), |guard| guard.when(true)) {
                let taken = self.eval(arm.body, inner);
                self.merge(&mut outcome, &taken, base);
            }
            if let Some(refused) = guard.and_then(|guard| guard.when(false)) {
                if split.misfit.is_empty() {
                    env = refused;
                }
                split.misfit.extend(split.fit.into_iter().filter_map(|shape| self.narrow(shape, arm.pattern, refused)));
            }
            if split.misfit.len() <= MOST_SHAPES {
                left = split.misfit;
            }
        }
        (outcome, left)
    }

    fn split(&mut self, shape: Shape, pattern: PatternId, depth: usize, into: &mut Split) {
        self.spend(1 + shape.value().cells.len() / 4);
        let program = self.program;
        match (&program[pattern].kind, shape) {
            (PatternKind::Any | PatternKind::Bind(_), shape) => into.fit.push(shape),
            (_, shape) if depth > MOST_DEPTH || into.fit.len() > MOST_SHAPES || self.gave_up() => {
                into.misfit.push(shape.clone());
                into.fit.push(shape);
            }
            (PatternKind::Literal(_), shape @ Shape::Node { .. }) => into.misfit.push(shape),
            (PatternKind::Literal(literal), shape) => {
                let literal = self.store.literal(literal);
                let (same, other) =
                    (self.store.meet(shape.value(), &literal), self.store.apart(shape.value(), &literal));
                into.fit.extend((!same.is_empty()).then_some(Shape::Whole(same)));
                let excluded = if let Shape::Stray(_, excluded) = shape { excluded } else { Vec::new() };
                Self::leave(&other, excluded, into);
            }
            (PatternKind::Construct(ctor, patterns), Shape::Node { ctor: found, whole, fields }) if *ctor == found => {
                let node = |fields| Shape::Node { ctor: found, whole: whole.clone(), fields };
                let mut rows = vec![fields];
                for (position, &pattern) in patterns.iter().enumerate() {
                    if rows.len() > MOST_SHAPES {
                        into.misfit.extend(rows.iter().cloned().map(node));
                        break;
                    }
                    for mut row in std::mem::take(&mut rows) {
                        let mut field = Split::default();
                        deep(|| self.split(row[position].clone(), pattern, depth + 1, &mut field));
                        // Too many misfits are all dropped, so there is no use in making more.
                        field.misfit.truncate((MOST_SHAPES + 1).saturating_sub(into.misfit.len()));
                        let last = field.fit.pop();
                        self.spend(1 + row.len() * (field.fit.len() + field.misfit.len()) / 2);
                        let with = |shape| [&row[..position], &[shape], &row[position + 1..]].concat();
                        into.misfit.extend(field.misfit.into_iter().map(with).map(node));
                        rows.extend(field.fit.into_iter().map(with));
                        if let Some(last) = last {
                            row[position] = last;
                            rows.push(row);
                        }
                    }
                    if self.gave_up() {
                        return;
                    }
                }
                into.fit.extend(rows.into_iter().map(node));
            }
            (PatternKind::Construct(..), shape @ Shape::Node { .. }) => into.misfit.push(shape),
            (PatternKind::Construct(ctor, _), shape) => {
                let (value, mut excluded) = match shape {
                    Shape::Stray(value, excluded) => (value, excluded),
                    shape => (shape.value().clone(), Vec::new()),
                };
                let mut nodes = self.open(&value, *ctor);
                if value.any && !excluded.contains(ctor) {
                    let mut siblings = self.siblings(*ctor);
                    siblings.retain(|sibling| !excluded.contains(sibling));
                    excluded.extend(&siblings);
                    for ctor in siblings {
                        let fields = vec![Shape::Whole(Value::any()); program.ctors[ctor].arity];
                        self.spend(fields.len() / 2);
                        let whole = if fields.is_empty() { self.atom(ctor) } else { Value::any() };
                        nodes.push(Shape::Node { ctor, whole, fields });
                    }
                }
                nodes.into_iter().for_each(|node| self.split(node, pattern, depth, into));
                Self::leave(&value.keeping(|cell| *self.store.kind(cell) != Kind::Data(*ctor)), excluded, into);
            }
        }
    }

    fn atom(&mut self, ctor: CtorId) -> Value {
        self.store.build(Kind::Data(ctor), None, &[])
    }

    fn leave(value: &Value, excluded: Vec<CtorId>, into: &mut Split) {
        let shapes = [Shape::Whole(value.definite()), Shape::Stray(value.arbitrary(), excluded)];
        into.misfit.extend(shapes.into_iter().filter(|shape| !shape.value().is_empty()));
    }

    /// The nodes for the cells of `value` that `ctor` builds.
    fn open(&mut self, value: &Value, ctor: CtorId) -> Vec<Shape> {
        let cells = value.keeping(|cell| *self.store.kind(cell) == Kind::Data(ctor)).cells;
        let group = if cells.len() > DISTINCT_CELLS { cells.len() } else { 1 };
        let node = |cells: &[CellId]| {
            let mut fields = vec![Value::default(); self.program.ctors[ctor].arity];
            for &cell in cells {
                for (field, more) in fields.iter_mut().zip(self.store.read(cell)) {
                    self.spend(1 + field.cells.len() / 8);
                    field.join(&more);
                }
            }
            let fields = fields.into_iter().map(Shape::Whole).collect();
            Shape::Node { ctor, whole: Value::of_cells(cells.iter().copied()), fields }
        };
        cells.chunks(group).map(node).collect()
    }

    /// The constructors of the type that `ctor` suggests, itself included.
    fn siblings(&self, ctor: CtorId) -> Vec<CtorId> {
        let declared = self.program.data_types.iter().rev().map(|data| data.variants.iter().map(|v| v.0).collect());
        let mut families =
            [vec![CtorId::FALSE, CtorId::TRUE], vec![CtorId::NIL, CtorId::CONS]].into_iter().chain(declared);
        families.find(|family| family.contains(&ctor)).unwrap_or_else(|| vec![ctor])
    }

    /// The shapes of one field of `shapes`, unless one of them was not opened.
    fn column<'s>(shapes: &[&'s Shape], position: usize) -> Option<Vec<&'s Shape>> {
        let field =
            |shape: &&'s Shape| if let Shape::Node { fields, .. } = shape { fields.get(position) } else { None };
        shapes.iter().map(field).collect()
    }

    fn bindings(&mut self, shapes: &[&Shape], pattern: PatternId, into: &mut Vec<(LocalId, Value)>) {
        let program = self.program;
        match &program[pattern].kind {
            PatternKind::Bind(local) => into.push((*local, Value::union(shapes.iter().map(|shape| shape.value())))),
            PatternKind::Construct(_, patterns) => {
                for (position, &inner) in patterns.iter().enumerate() {
                    let Some(column) = Self::column(shapes, position) else {
                        shapes.iter().for_each(|shape| self.escape(shape.value()));
                        into.extend(program.pattern_locals(inner).into_iter().map(|local| (local, Value::any())));
                        continue;
                    };
                    deep(|| self.bindings(&column, inner, into));
                }
            }
            PatternKind::Any | PatternKind::Literal(_) => {}
        }
    }

    /// Notes what the locals in a subject such as `xs` or `(xs, ys)` are, given that it has one of `shapes`.
    fn learn_subject(&mut self, env: Env, subject: ExprId, shapes: &[&Shape]) -> Env {
        let ExprKind::Construct(_, fields) = &self.program[subject].kind else {
            return self.learn(env, subject, Value::union(shapes.iter().map(|shape| shape.value())));
        };
        fields.iter().enumerate().fold(env, |env, (position, &field)| match Self::column(shapes, position) {
            Some(column) => self.learn_subject(env, field, &column),
            None => env,
        })
    }

    /// What is left of a shape that fits `pattern`, given what `env` knows of the pattern's names.
    fn narrow(&self, shape: Shape, pattern: PatternId, env: Env) -> Option<Shape> {
        match (&self.program[pattern].kind, shape) {
            (PatternKind::Bind(local), Shape::Whole(value)) => {
                let value = self.store.meet(&value, &self.envs.get(env, *local));
                let stray = !value.any && value.definite().is_empty();
                (!value.is_empty()).then(|| if stray { Shape::Stray(value, Vec::new()) } else { Shape::Whole(value) })
            }
            (PatternKind::Construct(inner, patterns), Shape::Node { ctor, whole, fields }) if *inner == ctor => {
                let fields = fields.into_iter().zip(patterns).map(|(field, &pattern)| self.narrow(field, pattern, env));
                Some(Shape::Node { ctor, whole, fields: fields.collect::<Option<_>>()? })
            }
            (_, shape) => Some(shape),
        }
    }

    /// A shape, written as a pattern.
    fn sketch(&self, shape: &Shape) -> Sketch {
        let Shape::Node { ctor, fields, .. } = shape else { return self.sample(&shape.value().definite()) };
        let fields: Vec<Sketch> = fields.iter().map(|field| self.sketch(field)).collect();
        Sketch::of_ctor(self.program, *ctor, &fields)
    }
}
