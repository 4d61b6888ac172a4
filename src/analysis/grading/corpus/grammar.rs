//! The types in a `spec`, as a grammar of terms.

use std::cell::RefCell;

use crate::core::{Ctor, CtorId, Spec, TypeId, Variant};
use crate::engine::{Engine, Palette, Store, Style, Term};
use crate::random::Random;

/// A type whose parameters grow has no end of others in it.
const MOST_TYPES: usize = 64;

pub(super) enum Head {
    /// Stands for all the integers, or all the strings.
    Atom(Term),
    Data(CtorId, Ctor, Vec<usize>),
}

impl Head {
    pub(super) fn fields(&self) -> &[usize] {
        if let Self::Data(_, _, fields) = self { fields } else { &[] }
    }

    pub(super) fn make(&self, fields: Vec<Term>) -> Term {
        match self {
            Self::Atom(atom) => atom.clone(),
            Self::Data(id, ctor, _) => Term::of_ctor(*id, ctor, fields),
        }
    }
}

pub struct Grammar {
    pub(super) inputs: Vec<usize>,
    pub(super) heads: Vec<Vec<Head>>,
    types: Vec<TypeId>,
    any: TypeId,
    store: RefCell<Store>,
}

impl Grammar {
    /// None if there are too many types, or one has no value.
    pub fn of(engine: &Engine, spec: &Spec) -> Option<Self> {
        Self::with_any(engine, spec, TypeId::INT)
    }

    /// `of`, with this scalar type for each type that is left open.
    pub fn with_any(engine: &Engine, spec: &Spec, any: TypeId) -> Option<Self> {
        let (store, mut types, mut heads) = (Store::new(engine), Vec::new(), Vec::new());
        let position = |types: &mut Vec<TypeId>, ty: TypeId| {
            types.iter().position(|each| *each == ty).unwrap_or_else(|| {
                types.push(ty);
                types.len() - 1
            })
        };
        let inputs = spec.inputs.iter().map(|(_, ty)| position(&mut types, store.type_id(ty))).collect();
        while let Some(&ty) = types.get(heads.len()).filter(|_| types.len() <= MOST_TYPES) {
            let mut head = |Variant { ctor, fields, .. }: &Variant| {
                let fields = fields.iter().map(|&field| position(&mut types, field)).collect();
                Head::Data(*ctor, engine.program().ctors[*ctor].clone(), fields)
            };
            let own: Vec<Head> = match if ty == TypeId::ANY { any } else { ty } {
                TypeId::INT => vec![Head::Atom(1.into())],
                TypeId::TEXT => vec![Head::Atom("a".into())],
                _ => store.variants(ty).iter().map(&mut head).collect(),
            };
            heads.push(Some(own).filter(|own| !own.is_empty())?);
        }
        (heads.len() == types.len()).then(|| Self { inputs, heads, types, any, store: store.into() })
    }

    /// A value for each input.
    pub fn draw_inputs(&self, room: usize, palette: &Palette, random: &Random) -> Vec<Term> {
        self.inputs.iter().map(|&ty| self.draw(ty, room, palette, random)).collect()
    }

    /// A value of about `room` parts, or fewer.
    pub(super) fn draw(&self, ty: usize, room: usize, palette: &Palette, random: &Random) -> Term {
        let style = Style::Random { random, room, palette, any: self.any };
        self.store.borrow_mut().value_of(self.types[ty], style).expect("each type of a grammar has a value")
    }

    /// If it is a type of lists, that of their items.
    pub(super) fn item(&self, ty: usize) -> Option<usize> {
        self.heads[ty].iter().find(|head| matches!(head, Head::Data(CtorId::CONS, ..))).map(|head| head.fields()[0])
    }

    pub(super) fn is_text(&self, ty: usize) -> bool {
        matches!(self.heads[ty][0], Head::Atom(Term::String(_)))
    }

    pub(super) fn is_scalar(&self, ty: usize) -> bool {
        matches!(self.heads[ty][0], Head::Atom(_))
    }

    /// The type of each of the term's parts, if its outermost layer is of this type.
    pub(super) fn types_of_parts(&self, ty: usize, term: &Term) -> Option<Vec<usize>> {
        match term {
            Term::List(items) => self.item(ty).map(|item| vec![item; items.len()]),
            Term::String(_) => self.is_text(ty).then(Vec::new),
            Term::Int(_) | Term::BigInt(_) => (self.is_scalar(ty) && !self.is_text(ty)).then(Vec::new),
            _ => {
                let is_its = |head: &&Head| match (head, term) {
                    (Head::Data(CtorId::FALSE | CtorId::TRUE, ..), Term::Bool(_)) => true,
                    (Head::Data(_, ctor, _), Term::Tuple(_)) => ctor.name.is_empty(),
                    (Head::Data(_, ctor, _), Term::Constructor(name, _)) => ctor.name == *name,
                    _ => false,
                };
                let mut heads = self.heads[ty].iter().filter(is_its).map(Head::fields);
                heads.find(|fields| fields.len() == term.parts().len()).map(<[usize]>::to_vec)
            }
        }
    }

    /// The term must not be deep.
    pub(super) fn fits(&self, ty: usize, term: &Term) -> bool {
        self.types_of_parts(ty, term)
            .is_some_and(|types| types.into_iter().zip(term.parts()).all(|(ty, part)| self.fits(ty, part)))
    }
}
