//! Cuts down an input that shows a difference, for as long as it still shows one.

use super::grammar::Grammar;
use super::terms::{replaced, size};
use crate::analysis::grading::harness::Harness;
use crate::engine::Term;

/// The most inputs that are tried, the fuel that they may take, and the size of one that is not begun on.
const MOST_CUTS: usize = 20_000;
const MOST_FUEL: u64 = 10_000_000;
const TOO_LARGE: usize = 400;

/// What `test` finds on the smallest inputs that it can be led to, if it finds anything on smaller ones than these.
pub fn shrink<T>(harness: &Harness<'_>, inputs: &[Term], test: impl Fn(&[Term]) -> Option<T>) -> Option<T> {
    let grammar = Grammar::of(harness.engine, harness.spec).filter(|_| size(inputs) < TOO_LARGE)?;
    let (mut inputs, mut found) = (inputs.to_vec(), None);
    let (mut cuts, last_fuel) = (0..MOST_CUTS, harness.fuel() + MOST_FUEL);
    loop {
        let with = |at: usize, smaller: Term| replaced(&inputs, at, smaller);
        let alone =
            |at: usize| grammar.smaller(grammar.inputs[at], &inputs[at]).into_iter().map(move |each| with(at, each));
        let next = (0..inputs.len())
            .flat_map(alone)
            .chain(together(&inputs))
            .take_while(|_| cuts.next().is_some() && harness.fuel() < last_fuel)
            .find_map(|smaller| test(&smaller).map(|found| (smaller, Some(found))));
        let Some(next) = next else { return found };
        (inputs, found) = next;
    }
}

/// Changes to all the inputs at once, for parts that must stay equal: a letter goes, or a number comes nearer to zero.
fn together(inputs: &[Term]) -> Vec<Vec<Term>> {
    let (mut letters, mut numbers, mut pending) = (Vec::new(), Vec::new(), Vec::from_iter(inputs));
    while let Some(term) = pending.pop() {
        match term {
            Term::String(text) if text.chars().nth(1).is_some() => letters.extend(text.chars()),
            Term::Int(n) => numbers.push(*n),
            _ => pending.extend(term.parts()),
        }
    }
    letters.sort_unstable();
    letters.dedup();
    numbers.sort_unstable();
    numbers.dedup();
    let all =
        |change: &dyn Fn(&Term) -> Option<Term>| Vec::from_iter(inputs.iter().map(|input| changed(input, change)));
    let without = |letter: char| {
        all(&|it| if let Term::String(text) = it { Some(text.replace(letter, "").into()) } else { None })
    };
    let nearer = numbers.iter().flat_map(|&n| [0, 1, 2, n / 2, n - n.signum()].map(|to| (n, to)));
    let nearer = nearer.filter(|(n, to)| to.unsigned_abs() < n.unsigned_abs());
    let nearer = nearer.map(|(n, to)| all(&|it| (*it == Term::Int(n)).then_some(Term::Int(to))));
    letters.into_iter().map(without).chain(nearer).collect()
}

fn changed(term: &Term, change: &dyn Fn(&Term) -> Option<Term>) -> Term {
    change(term).unwrap_or_else(|| term.map_parts(|part| changed(part, change)))
}
