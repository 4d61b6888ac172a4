//! The types in a `spec`, as a grammar of terms that needs no program to be read.

use crate::core::{Ctor, CtorId, Program, Spec, TypeId, Types, Variant};
use crate::engine::Term;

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

/// Every program that extends the reference's has their constructors.
#[derive(Default)]
pub struct Grammar {
    pub(super) inputs: Vec<usize>,
    pub(super) heads: Vec<Vec<Head>>,
    /// For each type, the heads of its shallowest values.
    pub(super) lowest: Vec<Vec<usize>>,
}

impl Grammar {
    /// None if there are too many types, or one has no value.
    pub fn of(program: &Program, spec: &Spec) -> Option<Self> {
        Self::with_any(program, spec, TypeId::INT)
    }

    /// `of`, with this scalar type for each type that is left open.
    pub fn with_any(program: &Program, spec: &Spec, any: TypeId) -> Option<Self> {
        let (table, mut types, mut grammar) = (Types::default(), Vec::new(), Self::default());
        let position = |types: &mut Vec<TypeId>, ty: TypeId| {
            types.iter().position(|each| *each == ty).unwrap_or_else(|| {
                types.push(ty);
                types.len() - 1
            })
        };
        grammar.inputs = spec.inputs.iter().map(|(_, ty)| position(&mut types, table.of(program, ty))).collect();
        // A field that cannot nest is as good as none, or `Num(1)` would never end a tree that `Zero` can.
        let is_flat = |ty: &TypeId| ty.is_scalar() || table.variants(*ty).iter().all(|each| each.fields.is_empty());
        let height = |each: &Variant| if each.fields.iter().all(is_flat) { 0 } else { table.height(each) };
        while let Some(&ty) = types.get(grammar.heads.len()).filter(|_| types.len() <= MOST_TYPES) {
            let variants = table.variants(ty);
            let mut head = |Variant { ctor, fields, .. }: &Variant| {
                let fields = fields.iter().map(|&field| position(&mut types, field)).collect();
                Head::Data(*ctor, program.ctors[*ctor].clone(), fields)
            };
            let heads: Vec<Head> = match if ty == TypeId::ANY { any } else { ty } {
                TypeId::INT => vec![Head::Atom(1.into())],
                TypeId::TEXT => vec![Head::Atom("a".into())],
                _ => variants.iter().map(&mut head).collect(),
            };
            let heights: Vec<u32> = (0..heads.len()).map(|head| variants.get(head).map_or(0, height)).collect();
            let least = *heights.iter().min()?;
            grammar.lowest.push((0..heads.len()).filter(|&head| heights[head] == least).collect());
            grammar.heads.push(heads);
        }
        (grammar.heads.len() == types.len()).then_some(grammar)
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
