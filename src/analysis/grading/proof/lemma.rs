//! A lemma says that a call in the submission ends as a call in the reference does, whatever data fills their holes.

use super::case::{Case, Step};
use crate::core::{CtorId, FunctionId, Literal, TypeId};
use crate::engine::{Form, Handle, Store};
use crate::syntax::deep;

#[derive(Clone, PartialEq, Eq)]
pub enum Shape {
    Hole(usize),
    Literal(Literal),
    Data(CtorId, Vec<Shape>),
    /// A call is a closure that holds all its arguments.
    Closure(FunctionId, Vec<Shape>),
}

#[derive(Clone, PartialEq, Eq)]
pub struct Lemma {
    pub ours: Shape,
    pub theirs: Shape,
    pub holes: Vec<TypeId>,
}

impl Shape {
    pub fn filled(&self, store: &Store, holes: &[Handle]) -> Handle {
        let all = |parts: &[Self]| deep(|| Vec::from_iter(parts.iter().map(|part| part.filled(store, holes))));
        match self {
            Self::Hole(hole) => holes[*hole].clone(),
            Self::Literal(literal) => Store::literal(literal),
            Self::Data(ctor, fields) => store.data(*ctor, &all(fields)),
            Self::Closure(function, held) => store.closure(*function, &all(held)),
        }
    }

    fn covers(&self, case: &mut Case<'_>, value: &Handle, holes: &mut [Option<Handle>]) -> bool {
        let parts = match (self, case.store.form(value)) {
            (Self::Hole(hole), _) => {
                return !case.may_hold_function(value)
                    && case.are_same(holes[*hole].get_or_insert_with(|| value.clone()), value);
            }
            (Self::Literal(literal), _) => return case.are_same(&Store::literal(literal), value),
            (Self::Data(ctor, parts), Form::Data(its)) if *ctor == its => parts,
            (Self::Closure(function, parts), Form::Closure(its)) if *function == its => parts,
            _ => return false,
        };
        let fields = case.store.fields(value);
        parts.len() == fields.len()
            && deep(|| parts.iter().zip(&fields).all(|(part, field)| part.covers(case, field, holes)))
    }

    /// The shape of `value`, with a hole wherever `hole` gives one. None if an unknown is left outside them.
    fn of(case: &mut Case<'_>, value: &Handle, hole: &mut Holes<'_>) -> Option<Self> {
        if let Some(hole) = hole(case, value) {
            return Some(Self::Hole(hole));
        }
        let fields = case.store.fields(value);
        let parts = deep(|| fields.iter().map(|field| Self::of(case, field, hole)).collect::<Option<_>>())?;
        match case.store.form(value) {
            Form::Int(n) => Some(Self::Literal(Literal::Int(n?.to_bigint()))),
            Form::String(text) => Some(Self::Literal(Literal::Str(text))),
            Form::Data(ctor) => Some(Self::Data(ctor, parts)),
            Form::Closure(function) => Some(Self::Closure(function, parts)),
            Form::Open => None,
        }
    }
}

type Holes<'a> = dyn FnMut(&mut Case<'_>, &Handle) -> Option<usize> + 'a;

impl Lemma {
    /// The most general one that these calls suggest, unless theirs has data that ours has not. A hole gets the first of
    /// `types` that fits it.
    pub fn suggested(case: &mut Case<'_>, ours: &Handle, theirs: &Handle, types: &[TypeId]) -> Option<Self> {
        let mut data: Vec<Handle> = Vec::new();
        Shape::of(case, ours, &mut |case, part| {
            (!case.may_hold_function(part)).then(|| data.push(part.clone())).map(|()| 0)
        });
        let mut is_shared = vec![false; data.len()];
        let theirs = Shape::of(case, theirs, &mut |case, part| {
            let same = Vec::from_iter((0..data.len()).filter(|&at| case.are_same(&data[at], part)));
            let &hole = same.iter().find(|&&at| !is_shared[at]).or(same.first())?;
            is_shared[hole] = true;
            Some(hole)
        })?;
        // A constant that only the reference passes, such as the start of a fold, is likely what makes the two agree.
        let mut holes = 0..;
        let mut shapes = Vec::new();
        for (part, &is_shared) in data.iter().zip(&is_shared) {
            let constant = Shape::of(case, part, &mut |_, _| None).filter(|_| !is_shared);
            shapes.push(constant.unwrap_or(Shape::Hole(shapes.len())));
        }
        let mut ours =
            Shape::of(case, ours, &mut |case, part| (!case.may_hold_function(part)).then(|| holes.next()).flatten())?;
        ours.replace_holes(&shapes);
        let type_of = |part| types.iter().copied().find(|&ty| case.store.has_type(part, ty)).unwrap_or(TypeId::ANY);
        Some(Self { ours, theirs, holes: data.iter().map(type_of).collect() })
    }

    pub fn covers(&self, case: &mut Case<'_>, ours: &Handle, theirs: &Handle) -> bool {
        let mut holes = vec![None; self.holes.len()];
        self.ours.covers(case, ours, &mut holes)
            && self.theirs.covers(case, theirs, &mut holes)
            && holes
                .iter()
                .zip(&self.holes)
                .all(|(hole, &ty)| hole.as_ref().is_none_or(|it| case.store.has_type(it, ty)))
    }

    /// Its two calls, on unknowns.
    pub fn calls(&self, case: &mut Case<'_>) -> Step<[Handle; 2]> {
        let holes: Vec<Handle> = self.holes.iter().map(|&ty| case.unknown(ty)).collect::<Step<_>>()?;
        Ok([&self.ours, &self.theirs].map(|shape| shape.filled(&case.store, &holes)))
    }
}

impl Shape {
    fn replace_holes(&mut self, shapes: &[Self]) {
        match self {
            Self::Hole(hole) => *self = shapes[*hole].clone(),
            Self::Literal(_) => {}
            Self::Data(_, parts) | Self::Closure(_, parts) => {
                deep(|| parts.iter_mut().for_each(|part| part.replace_holes(shapes)));
            }
        }
    }
}
