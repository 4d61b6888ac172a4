//! Inputs in a form that can be cut and joined: flat, each part with its type, and before its fields.
//!
//! Invariant: a part is only ever replaced by one of its own type, so every genome fits the `spec`'s types.

use std::ops::Range;

use crate::analysis::prefix::rebuild;
use crate::analysis::random::Random;
use crate::analysis::types::{size, variants};
use crate::core::{CtorId, Program, Spec, Type};
use crate::engine::Value;

/// Few, so that two names or numbers are often equal.
const INTEGERS: [i64; 8] = [1, 2, 0, 3, -1, 5, -3, 7];
const STRINGS: [&str; 3] = ["a", "b", ""];

/// A type whose parameters grow has no end of others in it.
const MOST_TYPES: usize = 64;

/// The most parts in a genome.
const LONGEST: usize = 40;

/// How many shallow values are tried in the place of a part.
const SHALLOW_TRIES: usize = 8;

/// A type, and one of its heads, by position.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Gene {
    ty: usize,
    head: usize,
}

pub type Genome = Vec<Gene>;

enum Head {
    Int(i64),
    Text(&'static str),
    Data(CtorId, Vec<usize>),
}

/// The types in a `spec`. Every program that extends the reference's has their constructors.
#[derive(Default)]
pub struct Grammar {
    inputs: Vec<usize>,
    heads: Vec<Vec<Head>>,
    /// For each type, the heads of its shallowest values.
    lowest: Vec<Vec<usize>>,
}

impl Grammar {
    /// None if there are too many types, or one has no value.
    pub fn of(program: &Program, spec: &Spec) -> Option<Self> {
        let (mut types, mut heads) = (Vec::new(), Vec::new());
        let position = |types: &mut Vec<Type>, ty: Type| {
            types.iter().position(|each| *each == ty).unwrap_or_else(|| {
                types.push(ty);
                types.len() - 1
            })
        };
        let inputs = spec.inputs.iter().map(|(_, ty)| position(&mut types, ty.clone())).collect();
        while let Some(ty) = types.get(heads.len()).cloned() {
            if types.len() > MOST_TYPES || size(&ty) > MOST_TYPES {
                return None;
            }
            heads.push(match ty {
                Type::Int | Type::Any => INTEGERS.map(Head::Int).into(),
                Type::String => STRINGS.map(Head::Text).into(),
                _ => Vec::from_iter(variants(program, &ty)?.into_iter().map(|(ctor, fields)| {
                    Head::Data(ctor, fields.into_iter().map(|field| position(&mut types, field)).collect())
                })),
            });
        }
        let mut grammar = Self { inputs, lowest: vec![Vec::new(); heads.len()], heads };
        for _ in 0..types.len() {
            grammar.lowest = (0..types.len()).map(|ty| grammar.lowest_so_far(ty)).collect();
        }
        grammar.lowest.iter().all(|heads| !heads.is_empty()).then_some(grammar)
    }

    fn lowest_so_far(&self, ty: usize) -> Vec<usize> {
        let is_known = |&field: &usize| !self.lowest[field].is_empty();
        if is_known(&ty) {
            return self.lowest[ty].clone();
        }
        // An integer is as good as no field, or `Num(1)` would never end a tree that `Zero` can.
        let is_ready = |field: &usize| is_known(field) || !self.can_nest(*field);
        (0..self.heads[ty].len()).filter(|&head| self.fields(Gene { ty, head }).iter().all(is_ready)).collect()
    }

    fn can_nest(&self, ty: usize) -> bool {
        self.heads[ty].is_empty() || (0..self.heads[ty].len()).any(|head| !self.fields(Gene { ty, head }).is_empty())
    }

    fn fields(&self, gene: Gene) -> &[usize] {
        if let Head::Data(_, fields) = &self.heads[gene.ty][gene.head] { fields } else { &[] }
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

    pub fn founder(&self, random: &mut Random) -> Option<Genome> {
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

    /// The shorter genomes that have a shallow value, or one of its own parts, in the place of a part.
    pub fn shorter(&self, genome: &[Gene]) -> Vec<Genome> {
        let mut found = Vec::new();
        for (start, gene) in genome.iter().enumerate() {
            let (old, mut random) = (self.part(genome, start), Random::new(0));
            let inner = (start + 1..old.end).filter(|&at| genome[at].ty == gene.ty);
            let mut parts: Vec<Genome> = inner.map(|at| genome[self.part(genome, at)].to_vec()).collect();
            for _ in 0..SHALLOW_TRIES {
                let mut shallow = Vec::new();
                self.grow(gene.ty, 0, &mut random, &mut shallow);
                parts.push(shallow);
            }
            parts.retain(|part| part.len() < old.len());
            found.extend(parts.iter().map(|part| [&genome[..start], part, &genome[old.end..]].concat()));
        }
        found.sort_by_key(Vec::len);
        found
    }

    pub fn values(&self, genome: &[Gene]) -> Vec<Value> {
        let arity = |gene: &Gene| self.fields(*gene).len();
        rebuild(genome, arity, |gene, fields: &[Value]| match &self.heads[gene.ty][gene.head] {
            Head::Int(n) => Value::int(*n),
            Head::Text(text) => Value::text(text),
            Head::Data(ctor, _) => Value::data(*ctor, fields.len(), |index| fields[index].clone()),
        })
    }
}
