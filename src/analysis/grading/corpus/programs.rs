//! Programs that run without error, for an interpreter or a checker.
//!
//! A random program dies of an unbound name or a wrong operand at once. So programs are put together from parts that are known
//! to give a value. A part that uses a name gives one only where that is bound, so each *context*, which binds the name to a
//! value of one shape, has parts of its own. A change to the state shows only if something reads it afterwards, so each part is
//! also run before a *reader*, and those that it shows to have an effect are favoured. Nothing here knows what a constructor
//! means.

use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};

use super::drawn::{InputGenerator, Shape, shape};
use super::grammar::Head;
use super::terms::replaced;
use crate::engine::{Palette, Term};

/// A type is taken for a language if this many of its constructors hold others of it.
const LEAST_FORMS: usize = 3;

const LARGEST_PART: usize = 36;
const MOST_CONTEXTS: usize = 8;

/// So many small parts are drawn in looking for those that use the name, and so many of the other inputs in looking for
/// those that bind it.
const DRAWS: usize = 200;
const MOST_USES: usize = 3;

const PATIENCE: usize = 1000;
const MOST_WAYS: usize = 3000;

/// Inputs with a hole.
struct Context<'a> {
    inputs: Vec<Term>,
    /// A constructor round the hole, its fields, and the hole's place among them.
    binder: Option<(&'a Head, Vec<Term>, usize)>,
    /// The parts that give a value here, smallest first, by their outermost constructor and the shape of that value. Each
    /// such group is picked as often, however hard it is to come by.
    parts: Vec<Vec<Term>>,
    groups: FxHashMap<(usize, Shape, bool), usize>,
    /// The groups whose parts have an effect.
    effectful: Vec<usize>,
    /// A part whose value depends on the name's, and then each lazy form round it.
    readers: Vec<Term>,
    /// How many more parts are run before the reader, unless one has an effect.
    patience: usize,
}

struct Composer<'a, 'd> {
    generator: &'d mut InputGenerator<'a>,
    /// The input that is a program, its type, and that type's constructors.
    at: usize,
    ty: usize,
    forms: &'a [Head],
    /// Those that give a value without running what they hold, as a function does.
    lazy: Vec<usize>,
    /// One that runs two parts, and gives the value of the second.
    sequence: Option<&'a Head>,
    /// The first binds nothing.
    contexts: Vec<Context<'a>>,
}

fn palette() -> Palette {
    Palette { integers: -1..6, letters: vec!['a', 'a', 'b'], are_names: true }
}

fn mentions_the_name(part: &Term) -> bool {
    holds(part, &|part| matches!(part, Term::String(name) if &**name == "a"))
}

fn holds(term: &Term, test: &dyn Fn(&Term) -> bool) -> bool {
    test(term) || term.parts().iter().any(|part| holds(part, test))
}

pub fn compose(generator: &mut InputGenerator<'_>, tries: usize, fuel: u64) {
    let grammar = generator.grammar;
    let is_language =
        |&ty: &usize| grammar.heads[ty].iter().filter(|head| head.fields().contains(&ty)).count() >= LEAST_FORMS;
    let Some(at) = grammar.inputs.iter().position(is_language) else { return };
    let inputs = grammar.draw_inputs(0, &palette(), &generator.random);
    let (ty, contexts) = (grammar.inputs[at], vec![Context::new(inputs, None)]);
    let mut composer =
        Composer { generator, at, ty, forms: &grammar.heads[ty], lazy: Vec::new(), sequence: None, contexts };
    // The budget is spent in thirtieths.
    let fill = |composer: &mut Composer<'_, '_>, context: usize, shares: usize| {
        let (harness, last_fuel) =
            (composer.generator.harness, composer.generator.harness.fuel() + fuel / 30 * shares as u64);
        (0..tries / 30 * shares).take_while(|_| harness.fuel() < last_fuel).for_each(|_| composer.add_part(context));
    };
    fill(&mut composer, 0, 3);
    composer.find_contexts();
    for context in 1..composer.contexts.len() {
        fill(&mut composer, context, 1);
        composer.find_readers(context);
    }
    for context in 1..composer.contexts.len() {
        fill(&mut composer, context, 1);
        if !composer.contexts[context].effectful.is_empty() {
            composer.sweep(context);
        }
    }
    // The more that can be done with a name, the more there is to get wrong.
    composer.contexts[1..].sort_by_key(|context| Reverse(context.parts.len()));
    (1..composer.contexts.len()).zip([7, 2]).for_each(|(context, shares)| fill(&mut composer, context, shares));
    fill(&mut composer, 0, 5);
}

impl<'a> Context<'a> {
    fn new(inputs: Vec<Term>, binder: Option<(&'a Head, Vec<Term>, usize)>) -> Self {
        let (parts, groups, effectful, readers) = Default::default();
        Self { inputs, binder, parts, groups, effectful, readers, patience: PATIENCE }
    }

    fn filled(&self, at: usize, part: &Term) -> Vec<Term> {
        let bound = self.binder.as_ref().map(|(head, fields, hole)| head.make(replaced(fields, *hole, part.clone())));
        replaced(&self.inputs, at, bound.unwrap_or_else(|| part.clone()))
    }

    fn add(&mut self, group: (usize, Shape, bool), part: Term) {
        let group = *self.groups.entry(group).or_insert_with(|| {
            self.effectful.extend(group.2.then_some(self.parts.len()));
            self.parts.push(Vec::new());
            self.parts.len() - 1
        });
        let (group, size) = (&mut self.parts[group], part.size());
        group.insert(group.partition_point(|each| each.size() <= size), part);
    }
}

impl<'a> Composer<'a, '_> {
    fn draw(&mut self, ty: usize, room: usize) -> Term {
        self.generator.grammar.draw(ty, room, &palette(), &self.generator.random)
    }

    /// What goes in a field of this type.
    fn field(&mut self, ty: usize, context: usize, is_lazy: bool) -> Term {
        let random = &self.generator.random;
        let from = match random.below(8) {
            // What is not run at once may use a name that is bound later.
            _ if is_lazy && context == 0 => random.below(self.contexts.len()),
            0 => 0,
            _ => context,
        };
        let Context { parts, effectful, readers, .. } = &self.contexts[from];
        let group = match (random.below(4), random.pick(effectful), random.pick(readers)) {
            (0, Some(_), Some(reader)) if ty == self.ty => return reader.clone(),
            (1, Some(&group), _) => Some(&parts[group]),
            _ => random.pick(parts),
        };
        match group.filter(|_| ty == self.ty && random.below(7) > 0) {
            // Mostly small ones: the bound is as likely to be under 4 as between 16 and 64.
            Some(group) => {
                let bound = 1 << random.below(group.len().ilog2() as usize + 2);
                group[random.below(group.len().min(bound))].clone()
            }
            None => {
                let room = usize::from(ty != self.ty) * random.below(3);
                self.draw(ty, room)
            }
        }
    }

    fn add_part(&mut self, context: usize) {
        let form = self.generator.random.below(self.forms.len());
        let (head, is_lazy) = (&self.forms[form], self.lazy.contains(&form));
        let part = head.make(head.fields().iter().map(|&ty| self.field(ty, context, is_lazy)).collect());
        self.offer(context, form, part);
    }

    /// Puts the smallest part of each shape, with an effect and without, into each form in every way.
    fn sweep(&mut self, context: usize) {
        let mut kinds = Vec::new();
        for Context { groups, parts, .. } in [&self.contexts[0], &self.contexts[context]] {
            kinds
                .extend(groups.iter().map(|(&(_, shape, has_effect), &group)| ((shape, has_effect), &parts[group][0])));
        }
        kinds.sort_by_cached_key(|(kind, part)| (*kind, part.size(), part.to_string()));
        kinds.dedup_by_key(|(kind, _)| *kind);
        let parts =
            Vec::from_iter(kinds.into_iter().map(|(_, part)| part).chain(&self.contexts[context].readers).cloned());
        for (form, head) in self.forms.iter().enumerate() {
            let holes = head.fields().iter().filter(|&&ty| ty == self.ty).count() as u32;
            for mut way in 0..parts.len().saturating_pow(holes).min(MOST_WAYS) {
                let field = |&ty: &usize| {
                    let at = way % parts.len();
                    way /= if ty == self.ty { parts.len() } else { 1 };
                    if ty == self.ty { parts[at].clone() } else { self.draw(ty, 0) }
                };
                let part = head.make(head.fields().iter().map(field).collect());
                self.offer(context, form, part);
            }
        }
    }

    fn offer(&mut self, context: usize, form: usize, part: Term) {
        let (inputs, is_lazy) = (self.contexts[context].filled(self.at, &part), self.lazy.contains(&form));
        let is_fit = part.size() <= LARGEST_PART && (context == 0 || mentions_the_name(&part));
        let Some(run) = is_fit.then(|| self.generator.run_once(&inputs)).flatten().filter(|run| run.result.is_ok())
        else {
            return;
        };
        // A closure that has left its scope is a part that the first context could not make.
        if is_lazy && self.contexts[context].binder.is_some() {
            self.contexts[0].add((self.forms.len(), shape(&run), false), inputs[self.at].clone());
        }
        self.generator.keep(inputs, &run);
        // A part that needs no context would crowd out those that do.
        let (harness, bare) = (self.generator.harness, self.contexts[0].filled(self.at, &part));
        if context == 0 || is_lazy || !harness.agree(&run, &harness.run(0, &bare)) {
            let has_effect = self.has_effect(context, &part);
            self.contexts[context].add((form, shape(&run), has_effect), part);
        }
    }

    /// `head` round `parts` in turn, with a name that nothing uses.
    fn round(&self, head: &Head, parts: [&Term; 2]) -> Term {
        let mut parts = parts.into_iter().cycle().cloned();
        head.make(
            head.fields()
                .iter()
                .filter_map(|&ty| if ty == self.ty { parts.next() } else { Some("b".into()) })
                .collect(),
        )
    }

    fn has_effect(&mut self, context: usize, part: &Term) -> bool {
        let (its, harness) = (&self.contexts[context], self.generator.harness);
        let is_worth_it = its.patience > 0 || !its.effectful.is_empty();
        let Some((sequence, reader)) = self.sequence.zip(its.readers.first()).filter(|_| is_worth_it) else {
            return false;
        };
        let [inputs, faulty] =
            [reader, &renamed(reader)].map(|last| its.filled(self.at, &self.round(sequence, [part, last])));
        let (run, before) = (harness.run(0, &inputs), harness.run(0, &its.filled(self.at, reader)));
        self.contexts[context].patience = its.patience.saturating_sub(1);
        // A part may also cut the program short, as a `throw` does.
        let has_effect = run.result.is_ok() && !harness.agree(&run, &before) && harness.run(0, &faulty).result.is_err();
        if has_effect && harness.admits(&inputs) {
            self.generator.keep(inputs, &run);
        }
        has_effect
    }

    /// The parts so far are then grouped again.
    fn find_readers(&mut self, context: usize) {
        let (its, harness) = (&self.contexts[context], self.generator.harness);
        let binder =
            its.binder.as_ref().map(|(head, fields, hole)| (*head, fields.iter().map(altered).collect(), *hole));
        let other = Context::new(its.inputs.iter().map(altered).collect(), binder);
        let reads = |part: &&Term| {
            let [run, other] = [its, &other].map(|context| harness.run(0, &context.filled(self.at, part)));
            other.result.is_ok() && !harness.agree(&run, &other)
        };
        let smallest = its.parts.iter().flat_map(|group| group.iter().take(4));
        let Some(reader) = smallest.filter(reads).min_by_key(|part| part.size()) else { return };
        let delayed = self.lazy.iter().map(|&form| self.round(&self.forms[form], [reader; 2]));
        let readers = [reader.clone()].into_iter().chain(delayed).collect();
        let sorted = Context { readers, ..Context::new(its.inputs.clone(), its.binder.clone()) };
        let Context { parts, groups, .. } = std::mem::replace(&mut self.contexts[context], sorted);
        let mut groups = Vec::from_iter(groups);
        groups.sort_by_key(|(_, group)| *group);
        for ((form, shape, _), group) in groups {
            for part in &parts[group] {
                let has_effect = self.has_effect(context, part);
                self.contexts[context].add((form, shape, has_effect), part.clone());
            }
        }
    }

    /// Adds one for each shape of value that the name `a` can be found to have.
    fn find_contexts(&mut self) {
        let (grammar, harness, at, ty) = (self.generator.grammar, self.generator.harness, self.at, self.ty);
        let inputs = self.contexts[0].inputs.clone();
        let run = |part: &Term| harness.run(0, &replaced(&inputs, at, part.clone()));
        let is_value = |part: &Term| run(part).result.is_ok();
        let mut uses = Vec::from_iter((0..DRAWS).map(|number| self.draw(ty, number % 2)));
        uses.retain(|part| mentions_the_name(part) && !is_value(part));
        uses.sort_by_cached_key(|part| (part.size(), part.to_string()));
        uses.dedup();
        uses.truncate(MOST_USES);
        let Some(unbound) = uses.first().cloned() else { return };
        let made = |this: &mut Self, head: &Head, part: &Term| {
            let field = |&field: &usize| match field {
                _ if field == ty => part.clone(),
                _ if grammar.is_text(field) => "a".into(),
                _ => this.draw(field, 0),
            };
            Vec::from_iter(head.fields().iter().map(field))
        };
        let forms = self.forms;
        let simple = Vec::from_iter(self.contexts[0].parts.iter().map(|group| group[0].clone()));
        // An assignment gives the value of its second part too, but after few firsts.
        let mut best = (0, Reverse(0));
        for (form, head) in forms.iter().enumerate() {
            let holes = head.fields().iter().filter(|&&field| field == ty).count();
            if holes == 0 || head.fields().iter().any(|&field| field != ty && !grammar.is_text(field)) {
                continue;
            }
            let gives_last = |first: &Term| {
                simple.iter().all(|last| harness.agree(&run(&self.round(head, [first, last])), &run(last)))
            };
            let fitting = simple.iter().filter(|first| holes == 2 && gives_last(first)).count();
            if is_value(&self.round(head, [&unbound; 2])) {
                self.lazy.push(form);
            } else if (fitting, Reverse(head.fields().len())) > best {
                (self.sequence, best) = (Some(head), (fitting, Reverse(head.fields().len())));
            }
        }

        let mut values: Vec<Term> = simple;
        values.extend(
            self.contexts[0].parts.iter().filter_map(|group| group.iter().find(|it| mentions_the_name(it)).cloned()),
        );
        // Most operators take numbers, so those are the values that the most can be done with.
        values.sort_by_key(|value| (value.size(), !holds(value, &|part| matches!(part, Term::Int(_)))));
        let mut candidates = Vec::new();
        for (value, (form, head)) in values.iter().flat_map(|value| forms.iter().enumerate().map(move |it| (value, it)))
        {
            for hole in (0..head.fields().len())
                .filter(|&at| head.fields()[at] == ty && !self.lazy.contains(&form))
                .collect::<Vec<_>>()
            {
                candidates.push(Context::new(inputs.clone(), Some((head, made(self, head, value), hole))));
            }
        }
        for _ in 0..DRAWS * usize::from(inputs.len() > 1) {
            candidates.push(Context::new(grammar.inputs.iter().map(|&ty| self.draw(ty, 2)).collect(), None));
        }
        let mut shapes = FxHashSet::default();
        for context in candidates {
            let binds = |part: &Term| {
                let [run, other] = [part, &renamed(part)].map(|part| harness.run(0, &context.filled(at, part)));
                (run.result.is_ok() && !harness.agree(&run, &other)).then(|| shape(&run))
            };
            let shape = Vec::from_iter(uses.iter().map(binds));
            if shape.iter().any(Option::is_some) && self.contexts.len() <= MOST_CONTEXTS && shapes.insert(shape) {
                self.contexts.push(context);
            }
        }
    }
}

fn renamed(part: &Term) -> Term {
    if matches!(part, Term::String(_)) { "c".into() } else { part.map_parts(renamed) }
}

/// With each number and truth changed.
fn altered(term: &Term) -> Term {
    match term {
        Term::Int(n) => Term::Int(n + 1),
        Term::Bool(truth) => Term::Bool(!truth),
        _ => term.map_parts(altered),
    }
}
