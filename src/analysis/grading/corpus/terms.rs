//! Values of a grammar's types: changed a little, crossed, and cut down.

use super::grammar::{Grammar, Head};
use crate::engine::{Palette, Term};
use crate::random::Random;

struct Part<'t> {
    ty: usize,
    term: &'t Term,
    /// The position of its input, and then of each part that leads to it.
    path: Vec<usize>,
}

/// The constructors, numbers and characters in some inputs.
pub fn size(inputs: &[Term]) -> usize {
    let of =
        |term: &Term| if let Term::String(text) = term { text.chars().count().max(1) } else { 1 + size(term.parts()) };
    inputs.iter().map(of).sum()
}

pub fn replaced(terms: &[Term], at: usize, new: Term) -> Vec<Term> {
    [&terms[..at], &[new], &terms[at + 1..]].concat()
}

impl Grammar {
    /// `term` with one change. A list or a string may get all of `donor`, which is of the same type, put into it.
    pub(super) fn change(&self, ty: usize, term: &Term, donor: &Term, palette: &Palette, random: &Random) -> Term {
        let new = self.draw(ty, 1, palette, random);
        let insert = if random.below(2) == 0 { donor } else { &new };
        let types = self.types_of_parts(ty, term).unwrap_or_default();
        match (term, insert) {
            (Term::String(text), Term::String(insert)) if !palette.are_names => {
                let letters = |text: &str| Vec::from_iter(text.chars());
                String::from_iter(spliced(&letters(text), &letters(insert), random)).into()
            }
            (Term::Int(n), _) if random.below(2) == 0 => n.saturating_add([-1, 1][random.below(2)]).into(),
            (Term::List(items), _) if items.is_empty() || random.below(2) == 0 => {
                Term::list(spliced(items, insert.parts(), random))
            }
            _ if types.is_empty() || random.below(8) == 0 => new,
            _ => {
                let at = random.below(types.len());
                let part = &term.parts()[at];
                with_part(term, at, &self.change(types[at], part, part, palette, random))
            }
        }
    }

    /// `parent` with one part changed: to a new one, to one of `donor`'s, or to a constructor around either. Half the time it
    /// is only a leaf that changes.
    pub(super) fn child(&self, parent: &[Term], donor: &[Term], palette: &Palette, random: &Random) -> Vec<Term> {
        let (mut parts, gifts) = (self.parts(parent), self.parts(donor));
        let is_slight = random.below(2) == 0;
        parts.retain(|part| !is_slight || part.term.parts().iter().all(|field| field.parts().is_empty()));
        let Some(Part { ty, term, path }) = random.pick(&parts) else { return Vec::new() };
        let graft = |ty: usize, random: &Random| {
            let alike = Vec::from_iter(gifts.iter().filter(|gift| gift.ty == ty));
            match random.pick(&alike) {
                Some(gift) if random.below(2) == 0 => gift.term.clone(),
                _ => self.draw(ty, random.below(2), palette, random),
            }
        };
        let new = match self.item(*ty) {
            Some(item) if is_slight || random.below(2) == 0 => {
                Term::list(spliced(term.parts(), &[graft(item, random)], random))
            }
            _ if is_slight || self.is_scalar(*ty) => self.draw(*ty, 0, palette, random),
            None if random.below(2) == 0 => {
                let around = &self.heads[*ty][random.below(self.heads[*ty].len())];
                let mut fields = Vec::from_iter(around.fields().iter().map(|&field| graft(field, random)));
                let holes = Vec::from_iter((0..fields.len()).filter(|&at| around.fields()[at] == *ty));
                random.pick(&holes).into_iter().for_each(|&hole| fields[hole] = (*term).clone());
                around.make(fields)
            }
            _ => graft(*ty, random),
        };
        replaced(parent, path[0], with_inner_part(&parent[path[0]], &path[1..], &new))
    }

    fn parts<'t>(&self, inputs: &'t [Term]) -> Vec<Part<'t>> {
        let whole = |(at, (&ty, term))| Part { ty, term, path: vec![at] };
        let (mut pending, mut found) =
            (Vec::from_iter(self.inputs.iter().zip(inputs).enumerate().map(whole)), Vec::new());
        while let Some(part) = pending.pop() {
            let fields = self.types_of_parts(part.ty, part.term).unwrap_or_default().into_iter().zip(part.term.parts());
            pending.extend(fields.enumerate().map(|(at, (ty, term))| Part {
                ty,
                term,
                path: [&part.path[..], &[at]].concat(),
            }));
            found.push(part);
        }
        found
    }

    /// Terms of the same type that are smaller, or have a number nearer to zero. The boldest come first.
    pub(super) fn smaller(&self, ty: usize, term: &Term) -> Vec<Term> {
        let types = self.types_of_parts(ty, term).unwrap_or_default();
        let mut found: Vec<Term> = match term {
            Term::Int(n) => [0, 1, 2, n / 2, n - n.signum()]
                .into_iter()
                .filter(|m| m.unsigned_abs() < n.unsigned_abs())
                .map(Term::Int)
                .collect(),
            Term::String(text) => {
                shortened(&Vec::from_iter(text.chars())).map(|letters| String::from_iter(letters).into()).collect()
            }
            Term::List(items) => shortened(items).map(Term::list).collect(),
            _ => {
                let (mut inner, mut pending) = (Vec::new(), Vec::from_iter(term.parts()));
                while let Some(part) = pending.pop() {
                    inner.extend(self.fits(ty, part).then(|| part.clone()));
                    pending.extend(part.parts());
                }
                let is_flat = |head: &&Head| head.fields().iter().all(|&field| self.is_scalar(field));
                let plainest = |head: &Head| {
                    head.make(head.fields().iter().map(|&field| self.heads[field][0].make(Vec::new())).collect())
                };
                inner.extend(self.heads[ty].iter().filter(is_flat).map(plainest));
                inner.retain(|each| each.size() < term.size());
                inner.sort_by_cached_key(Term::size);
                inner
            }
        };
        for (at, (&ty, part)) in types.iter().zip(term.parts()).enumerate() {
            found.extend(self.smaller(ty, part).iter().map(|smaller| with_part(term, at, smaller)));
        }
        found
    }
}

fn with_part(term: &Term, at: usize, new: &Term) -> Term {
    let mut positions = 0..;
    term.map_parts(|part| if positions.next() == Some(at) { new.clone() } else { part.clone() })
}

fn with_inner_part(term: &Term, path: &[usize], new: &Term) -> Term {
    let [at, rest @ ..] = path else { return new.clone() };
    with_part(term, *at, &with_inner_part(&term.parts()[*at], rest, new))
}

/// With `insert` put in somewhere, at times in the place of an item.
fn spliced<T: Clone>(items: &[T], insert: &[T], random: &Random) -> Vec<T> {
    let at = random.below(items.len() + 1);
    [&items[..at], insert, &items[(at + usize::from(random.below(3) == 0)).min(items.len())..]].concat()
}

/// Without each half, each pair of neighbours, and each item.
fn shortened<T: Clone>(items: &[T]) -> impl Iterator<Item = Vec<T>> {
    let half = items.len() / 2;
    let halves = [0..half, half..items.len()].into_iter().filter(move |_| half > 2);
    let pairs = (2..=items.len()).map(|end| end - 2..end);
    halves
        .chain(pairs)
        .chain((0..items.len()).map(|at| at..at + 1))
        .map(|gap| [&items[..gap.start], &items[gap.end..]].concat())
}
