//! An input as the choices that make it, each before those of its fields, so that it can be cut and joined.
//!
//! Invariant: a part is only ever replaced by one of its own type, so every genome fits the `spec`'s types.

use std::ops::Range;

use crate::core::{Ctor, CtorId, Program, Spec, TypeId, Types, Variant};
use crate::engine::Term;
use crate::random::Random;

/// Few, so that two names or numbers are often equal.
const INTEGERS: [i64; 8] = [1, 2, 0, 3, -1, 5, -3, 7];
const STRINGS: [&str; 3] = ["a", "b", ""];

/// A type whose parameters grow has no end of others in it.
const MOST_TYPES: usize = 64;

/// The most parts in a genome.
const LONGEST: usize = 40;

/// A type, and one of its heads, by position.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Gene {
    ty: usize,
    head: usize,
}

pub type Genome = Vec<Gene>;

pub(super) enum Head {
    Atom(Term),
    Data(CtorId, Ctor, Vec<usize>),
}

/// The types in a `spec`. Every program that extends the reference's has their constructors.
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
            let heads: Vec<Head> = match ty {
                TypeId::INT | TypeId::ANY => INTEGERS.map(|n| Head::Atom(n.into())).into(),
                TypeId::TEXT => STRINGS.map(|text| Head::Atom(text.into())).into(),
                _ => variants.iter().map(&mut head).collect(),
            };
            let heights: Vec<u32> = (0..heads.len()).map(|head| variants.get(head).map_or(0, height)).collect();
            let least = *heights.iter().min()?;
            grammar.lowest.push((0..heads.len()).filter(|&head| heights[head] == least).collect());
            grammar.heads.push(heads);
        }
        (grammar.heads.len() == types.len()).then_some(grammar)
    }

    fn fields(&self, gene: Gene) -> &[usize] {
        if let Head::Data(_, _, fields) = &self.heads[gene.ty][gene.head] { fields } else { &[] }
    }

    /// The part that starts at `start`, with all that is in it.
    fn part(&self, genome: &[Gene], start: usize) -> Range<usize> {
        let (mut end, mut owed) = (start, 1);
        while owed > 0 {
            owed = owed + self.fields(genome[end]).len() - 1;
            end += 1;
        }
        start..end
    }

    /// Adds a value of a type. Below `depth` it is as shallow as can be. It stops short if it gets too long.
    fn grow(&self, ty: usize, depth: u32, random: &mut Random, into: &mut Genome) {
        let head =
            if depth > 0 { random.below(self.heads[ty].len()) } else { *random.pick(&self.lowest[ty]).unwrap_or(&0) };
        into.push(Gene { ty, head });
        for &field in self.fields(Gene { ty, head }) {
            if into.len() <= LONGEST {
                self.grow(field, depth.saturating_sub(1), random, into);
            }
        }
    }

    pub fn fresh(&self, random: &mut Random) -> Option<Genome> {
        let mut genome = Vec::new();
        self.inputs.iter().for_each(|&ty| self.grow(ty, random.below(4) as u32, random, &mut genome));
        (genome.len() <= LONGEST).then_some(genome)
    }

    /// `parent` with one part changed: to a new one, to one of `donor`'s, or to a constructor around either.
    pub fn child(&self, parent: &[Gene], donor: &[Gene], random: &mut Random) -> Option<Genome> {
        let ty = random.pick(parent)?.ty;
        let old = self.some_part(parent, ty, random)?;
        let mut child = parent[..old.start].to_vec();
        let graft = |ty, random: &mut Random, child: &mut Genome| match self.some_part(donor, ty, random) {
            Some(part) if random.below(2) == 0 => child.extend(&donor[part]),
            _ => self.grow(ty, random.below(2) as u32, random, child),
        };
        if random.below(2) == 0 {
            graft(ty, random, &mut child);
        } else {
            let around = Gene { ty, head: random.below(self.heads[ty].len()) };
            let fields = self.fields(around);
            let places: Vec<usize> = (0..fields.len()).filter(|&at| fields[at] == ty).collect();
            let kept = random.pick(&places).copied();
            child.push(around);
            for (at, &field) in fields.iter().enumerate() {
                if Some(at) == kept { child.extend(&parent[old.clone()]) } else { graft(field, random, &mut child) }
            }
        }
        child.extend(&parent[old.end..]);
        (child.len() <= LONGEST).then_some(child)
    }

    /// `parent` with a new shallow value in the place of an old one.
    pub fn tweak(&self, parent: &[Gene], random: &mut Random) -> Option<Genome> {
        let shallow: Vec<usize> =
            (0..parent.len()).filter(|&at| self.lowest[parent[at].ty].contains(&parent[at].head)).collect();
        let old = self.part(parent, *random.pick(&shallow)?);
        let mut child = parent[..old.start].to_vec();
        self.grow(parent[old.start].ty, 0, random, &mut child);
        child.extend(&parent[old.end..]);
        (child.len() <= LONGEST).then_some(child)
    }

    fn some_part(&self, genome: &[Gene], ty: usize, random: &mut Random) -> Option<Range<usize>> {
        let starts: Vec<usize> = (0..genome.len()).filter(|&at| genome[at].ty == ty).collect();
        Some(self.part(genome, *random.pick(&starts)?))
    }

    pub fn terms(&self, genome: &[Gene]) -> Vec<Term> {
        let mut genes = genome.iter();
        self.inputs.iter().map(|_| self.term(&mut genes)).collect()
    }

    /// Reads one value. A genome is short, so this does not go deep.
    fn term(&self, genes: &mut std::slice::Iter<'_, Gene>) -> Term {
        let mut items = Vec::new();
        loop {
            let gene = genes.next().expect("a genome is whole");
            let mut fields = |ctor: &Ctor| (0..ctor.arity).map(|_| self.term(genes)).collect();
            return match &self.heads[gene.ty][gene.head] {
                Head::Data(CtorId::CONS, ..) => {
                    items.push(self.term(genes));
                    continue;
                }
                Head::Data(CtorId::NIL, ..) => Term::list(items),
                Head::Data(truth @ (CtorId::FALSE | CtorId::TRUE), ..) => Term::Bool(*truth == CtorId::TRUE),
                Head::Data(_, ctor, _) if ctor.name.is_empty() => Term::Tuple(fields(ctor)),
                Head::Data(_, ctor, _) => Term::Constructor(ctor.name.clone(), fields(ctor)),
                Head::Atom(atom) => atom.clone(),
            };
        }
    }
}
