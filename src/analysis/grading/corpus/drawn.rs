//! Many larger inputs, with what the reference gives on each: random ones, ones that its own operations build, and programs.
//!
//! They are kept whatever branches they take, since a submission's fault need not lie on a branch of the reference.

use rustc_hash::{FxHashMap, FxHashSet};

use super::grammar::Grammar;
use super::programs;
use super::shrink::shrink;
use super::terms::size;
use crate::analysis::bodies::bodies;
use crate::analysis::grading::harness::{Harness, Run};
use crate::analysis::grading::{Outcome, Reference, far};
use crate::core::{CtorId, ExprId, ExprKind, Literal, Primitive, Spec};
use crate::engine::{Palette, Term};
use crate::random::Random;

/// Random inputs, and built ones, are each tried once for this many units of a search's work.
const WORK_PER_TRY: u64 = 100;

/// Each way of drawing, and each use of the inputs, may take this much fuel for such a unit.
const FUEL_PER_WORK: u64 = 40;
const FUEL_PER_WORK_FOR_PROGRAMS: u64 = 160;

/// An input on which the reference takes more steps is not kept, nor is one with more parts.
const MOST_STEPS: u64 = 3_000;
const LARGEST: usize = 160;

/// A value is built by this many operations in a row, of this many of the reference's functions.
const WALK: usize = 60;
const MOST_OPERATIONS: usize = 8;

const LONGEST_GROWN: usize = 16;

/// The outermost constructor of a result, if it has one; or that it is an error.
pub(super) type Shape = Result<Option<CtorId>, ()>;

#[derive(Default)]
pub struct Drawn {
    /// The smallest first. Each meets the precondition, and comes with the reference's value unless that raises an error.
    cases: Vec<(Vec<Term>, Option<Term>)>,
    fuel: u64,
}

pub(super) struct InputGenerator<'a> {
    pub grammar: &'a Grammar,
    pub harness: &'a Harness<'a>,
    pub random: Random,
    /// The characters in the reference's strings. None if it never looks inside a string.
    letters: Option<Vec<char>>,
    seen: FxHashSet<Vec<Term>>,
    cases: Vec<(Vec<Term>, Option<Term>)>,
    /// The cases by their shape, so that a rare one, such as a validator's `true`, gets its share of the children.
    kinds: Vec<Vec<usize>>,
    positions: FxHashMap<Shape, usize>,
}

impl Drawn {
    pub fn new(reference: &Reference, spec: &Spec) -> Self {
        let (mut engine, work) = (reference.own_engine(), reference.options.work);
        let Some(grammar) = Grammar::of(&engine, spec).filter(|_| !spec.inputs.is_empty()) else {
            return Self::default();
        };
        let harness = Harness::new(&mut engine, spec, &[spec.target], reference.options.max_steps.min(MOST_STEPS));
        let (seen, cases, kinds, positions) = Default::default();
        let letters = letters(reference, &harness);
        let mut generator = InputGenerator {
            grammar: &grammar,
            harness: &harness,
            random: Random::new(1),
            letters,
            seen,
            cases,
            kinds,
            positions,
        };
        let (tries, fuel) = ((work / WORK_PER_TRY) as usize, work.saturating_mul(FUEL_PER_WORK));
        generator.at_random(tries / 2, fuel / 2);
        generator.by_operations(reference, tries, fuel.saturating_mul(3));
        generator.by_changes(tries, fuel / 2);
        generator.by_growing(tries.saturating_mul(20), fuel.saturating_mul(2));
        programs::compose(&mut generator, tries.saturating_mul(25), work.saturating_mul(FUEL_PER_WORK_FOR_PROGRAMS));
        let mut cases = generator.cases;
        cases.sort_by_cached_key(|(inputs, _)| size(inputs));
        Self { cases, fuel: harness.fuel().saturating_mul(2).max(fuel) }
    }

    /// The smallest first.
    pub fn inputs(&self) -> impl ExactSizeIterator<Item = &Vec<Term>> {
        self.cases.iter().map(|(inputs, _)| inputs)
    }

    /// What `test` finds on the first input `among` some where the second function of `harness` differs, once that is cut down as far as
    /// it still finds something. Adds those on which it agrees to `agreed`.
    pub fn find<T>(
        &self,
        harness: &Harness<'_>,
        among: impl Iterator<Item = usize>,
        agreed: &mut Vec<Vec<Term>>,
        test: impl Fn(&[Term]) -> Option<T>,
    ) -> Option<T> {
        let last_fuel = harness.fuel().saturating_add(self.fuel);
        let (inputs, found) = among
            .map_while(|at| self.cases.get(at))
            .take_while(|_| harness.fuel() < last_fuel)
            .find_map(|(inputs, expected)| {
                let run = harness.run_within(1, inputs, harness.max_steps.min(2 * MOST_STEPS));
                if outcome(harness, &run).as_ref() == Some(expected) {
                    agreed.push(inputs.clone());
                    return None;
                }
                Some((inputs, test(inputs)?))
            })?;
        Some(shrink(harness, inputs, test).unwrap_or(found))
    }
}

/// A value, or None for a raised error. Anything else gives nothing.
fn outcome(harness: &Harness<'_>, run: &Run) -> Option<Option<Term>> {
    match &run.result {
        Ok(value) if !value.holds_function() => value.to_term(&harness.program().ctors).map(Some),
        Err(Outcome::Raised(_)) => Some(None),
        _ => None,
    }
}

fn letters(reference: &Reference, harness: &Harness<'_>) -> Option<Vec<char>> {
    let program = harness.program();
    let code = bodies(program, &reference.loaded.items, harness.spec.target);
    let opens_strings =
        |expr: ExprId| matches!(program[expr].kind, ExprKind::Primitive(Primitive::Chars | Primitive::Cat, _));
    let texts = far::literals(harness)
        .into_iter()
        .filter_map(|each| if let Literal::Str(text) = each { Some(text) } else { None });
    let mut seen = FxHashSet::default();
    let letters =
        texts.flat_map(|text| Vec::from_iter(text.chars())).chain(['a', 'b']).filter(|&each| seen.insert(each));
    code.iter().flat_map(|body| program.descendants(body.expr)).any(opens_strings).then(|| letters.collect())
}

impl InputGenerator<'_> {
    fn palette(&mut self) -> Palette {
        let random = &self.random;
        let width = [2, 3, 5, 10, 30, 1000][random.below(6)];
        let integers = if random.below(3) == 0 { -width / 2..width / 2 + 1 } else { 0..width };
        let all = self.letters.as_deref().unwrap_or(&['a', 'b', 'c', 'd', 'e', 'f']);
        let letters = match random.below(4) {
            0 => all.to_vec(),
            _ => (0..2 + random.below(4)).filter_map(|_| random.pick(all).copied()).collect(),
        };
        Palette { integers, letters, are_names: self.letters.is_none() }
    }

    /// The reference's run, unless these inputs have been tried, are too large, or do not meet the precondition.
    pub fn run_once(&mut self, inputs: &[Term]) -> Option<Run> {
        (size(inputs) <= LARGEST && self.seen.insert(inputs.to_vec()) && self.harness.admits(inputs))
            .then(|| self.harness.run(0, inputs))
    }

    pub fn keep(&mut self, inputs: Vec<Term>, run: &Run) {
        let Some(expected) = outcome(self.harness, run) else { return };
        let kind = *self.positions.entry(shape(run)).or_insert_with(|| {
            self.kinds.push(Vec::new());
            self.kinds.len() - 1
        });
        self.kinds[kind].push(self.cases.len());
        self.cases.push((inputs, expected));
    }

    fn offer(&mut self, inputs: Vec<Term>) {
        if let Some(run) = self.run_once(&inputs) {
            self.keep(inputs, &run);
        }
    }

    /// Calls `attempt` with each number below `tries`, for as long as the fuel lasts.
    fn repeat(&mut self, tries: usize, fuel: u64, mut attempt: impl FnMut(&mut Self, usize)) {
        let (harness, last_fuel) = (self.harness, self.harness.fuel().saturating_add(fuel));
        (0..tries).take_while(|_| harness.fuel() < last_fuel).for_each(|number| attempt(self, number));
    }

    fn at_random(&mut self, tries: usize, fuel: u64) {
        self.repeat(tries, fuel, |this, number| {
            let (grammar, palette) = (this.grammar, this.palette());
            let room = [3, 6, 10, 16, 30][number % 5];
            let draw =
                |&ty: &usize| grammar.draw(ty, [room, room, room / 3][this.random.below(3)], &palette, &this.random);
            let inputs = grammar.inputs.iter().map(draw).collect();
            this.offer(inputs);
        });
    }

    fn by_changes(&mut self, tries: usize, fuel: u64) {
        self.repeat(tries, fuel, |this, _| {
            let (palette, Self { grammar, random, kinds, cases, .. }) = (this.palette(), &mut *this);
            let Some(kind) = random.pick(kinds) else { return };
            let [mut inputs, donor] = [(); 2].map(|()| cases[kind[random.below(kind.len())]].0.clone());
            let at = random.below(inputs.len());
            inputs[at] = grammar.change(grammar.inputs[at], &inputs[at], &donor[at], &palette, random);
            this.offer(inputs);
        });
    }

    /// A random list of instructions soon meets an error. So one that gives a value gets one more, and then another.
    fn by_growing(&mut self, tries: usize, fuel: u64) {
        let grammar = self.grammar;
        let instruction =
            |&ty: &usize| grammar.item(ty).filter(|&item| !grammar.is_scalar(item) && grammar.heads[item].len() > 2);
        let Some((at, item)) = grammar.inputs.iter().enumerate().find_map(|(at, ty)| Some((at, instruction(ty)?)))
        else {
            return;
        };
        let (mut inputs, mut palette) = (Vec::new(), self.palette());
        self.repeat(tries, fuel, |this, number| {
            if number % WALK == 0 {
                palette = Palette { integers: [0..2, 0..3, -1..3][number / WALK % 3].clone(), ..this.palette() };
                inputs = grammar.draw_inputs(2, &palette, &this.random);
                inputs[at] = Term::list([]);
            }
            let mut longer = inputs.clone();
            let kept = inputs[at].parts().iter().filter(|_| inputs[at].parts().len() < LONGEST_GROWN).cloned();
            longer[at] = Term::list(Vec::from_iter(kept.chain([grammar.draw(
                item,
                this.random.below(2),
                &palette,
                &this.random,
            )])));
            let run = this.harness.admits(&longer).then(|| this.harness.run(0, &longer));
            let Some(run) = run.filter(|run| run.result.is_ok()) else { return };
            if this.seen.insert(longer.clone()) {
                this.keep(longer.clone(), &run);
            }
            inputs = longer;
        });
    }

    /// Under an invariant, only the smallest values come by chance. The functions that keep it build the others.
    fn by_operations(&mut self, reference: &Reference, tries: usize, fuel: u64) {
        let grammar = self.grammar;
        for (at, &ty) in grammar.inputs.iter().enumerate().filter(|(_, ty)| !grammar.is_scalar(**ty)) {
            let wanted = &self.harness.spec.inputs[at].1;
            let specs = reference.operations.iter().filter(|spec| spec.inputs.iter().any(|input| input.1 == *wanted));
            let specs: Vec<_> = specs
                .filter_map(|spec| Some((spec, Grammar::of(self.harness.engine, spec)?)))
                .take(MOST_OPERATIONS)
                .collect();
            let Some(start) = self.cases.iter().map(|case| case.0[at].clone()).min_by_key(Term::size) else { continue };
            let mut engines: Vec<_> = specs.iter().map(|_| reference.own_engine()).collect();
            let harnesses = engines
                .iter_mut()
                .zip(&specs)
                .map(|(engine, (spec, _))| Harness::new(engine, spec, &[spec.target], MOST_STEPS));
            let operations: Vec<_> = harnesses.zip(&specs).collect();
            let (mut value, mut palette, shares) = (start.clone(), self.palette(), grammar.inputs.len());
            self.repeat(tries, fuel / shares as u64, |this, number| {
                if number % WALK == 0 {
                    (value, palette) =
                        (start.clone(), Palette { integers: 0..[8, 16, 24, 40][number / WALK % 4], ..this.palette() });
                }
                let Some((harness, (spec, its_grammar))) = this.random.pick(&operations) else { return };
                let mut given = |(input, &ty): (&(_, _), &usize)| {
                    if input.1 == *wanted && this.random.below(8) > 0 {
                        value.clone()
                    } else {
                        its_grammar.draw(ty, 2, &palette, &this.random)
                    }
                };
                let inputs: Vec<Term> = spec.inputs.iter().zip(&its_grammar.inputs).map(&mut given).collect();
                let run = (inputs.contains(&value) && harness.admits(&inputs)).then(|| harness.run(0, &inputs));
                let result = run.and_then(|run| outcome(harness, &run)).flatten();
                let Some(result) =
                    result.filter(|result| *result != value && result.size() <= LARGEST && grammar.fits(ty, result))
                else {
                    return;
                };
                // The first half of a walk builds a value up.
                if result.size() < value.size() && number % WALK < WALK / 2 {
                    return;
                }
                value = result;
                for _ in 0..8 {
                    let mut inputs = grammar.draw_inputs(2, &palette, &this.random);
                    inputs[at] = value.clone();
                    this.offer(inputs);
                }
            });
        }
    }
}

pub(super) fn shape(run: &Run) -> Shape {
    run.result.as_ref().map(|value| value.ctor()).map_err(drop)
}
