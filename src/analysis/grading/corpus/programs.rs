//! Programs that run without error, for an interpreter or a checker.
//!
//! A random program dies of an unbound name or a wrong operand at once. So programs are put together from parts that are known
//! to give a value. A part that uses a name gives one only where that is bound, so each *context*, which binds the name to a
//! value of one shape, has parts of its own. Nothing here knows what a constructor means.

use rustc_hash::{FxHashMap, FxHashSet};

use super::drawn::{Drawer, Shape, shape};
use super::genome::Head;
use super::terms::Palette;
use crate::engine::Term;

/// A type is taken for a language if this many of its constructors hold others of it.
const LEAST_FORMS: usize = 3;

const LARGEST_PART: usize = 36;
const MOST_CONTEXTS: usize = 8;

/// Inputs with a hole.
struct Context<'a> {
    inputs: Vec<Term>,
    at: usize,
    /// A constructor round the hole, its fields, and the hole's place among them.
    binder: Option<(&'a Head, Vec<Term>, usize)>,
    /// The parts that give a value here, smallest first, by their outermost constructor and the shape of that value. Each
    /// such group is picked as often, however hard it is to come by.
    parts: Vec<Vec<Term>>,
    groups: FxHashMap<(usize, Shape), usize>,
}

impl Context<'_> {
    fn bare(&self, part: &Term) -> Vec<Term> {
        [&self.inputs[..self.at], std::slice::from_ref(part), &self.inputs[self.at + 1..]].concat()
    }

    fn filled(&self, part: &Term) -> Vec<Term> {
        let Some((head, fields, hole)) = &self.binder else { return self.bare(part) };
        self.bare(&head.make([&fields[..*hole], std::slice::from_ref(part), &fields[hole + 1..]].concat()))
    }
}

fn palette() -> Palette {
    Palette { integers: -1..6, letters: vec!['a', 'a', 'b'], are_names: true }
}

pub fn compose(drawer: &mut Drawer<'_>, tries: usize, fuel: u64) {
    let grammar = drawer.grammar;
    let is_language =
        |&ty: &usize| grammar.heads[ty].iter().filter(|head| head.fields().contains(&ty)).count() >= LEAST_FORMS;
    let Some(at) = grammar.inputs.iter().position(is_language) else { return };
    let inputs = grammar.inputs.iter().map(|&ty| grammar.draw(ty, 0, &palette(), &mut drawer.random)).collect();
    let mut closed = Context { inputs, at, binder: None, parts: Vec::new(), groups: FxHashMap::default() };
    // The budget is spent in twentieths.
    let fill = |drawer: &mut Drawer<'_>, context: &mut Context<'_>, shares: usize| {
        drawer.repeat(tries / 20 * shares, fuel / 20 * shares as u64, |drawer, _| add_part(drawer, context));
    };
    fill(drawer, &mut closed, 4);
    let mut contexts = contexts(drawer, &closed);
    contexts.iter_mut().for_each(|context| fill(drawer, context, 1));
    // The more that can be done with a name, the more there is to get wrong.
    contexts.sort_by_key(|context| std::cmp::Reverse(context.parts.len()));
    contexts.iter_mut().zip([10, 3, 1]).for_each(|(context, shares)| fill(drawer, context, shares));
}

fn add_part(drawer: &mut Drawer<'_>, context: &mut Context<'_>) {
    let (grammar, random, palette) = (drawer.grammar, &mut drawer.random, palette());
    let ty = grammar.inputs[context.at];
    let form = random.below(grammar.heads[ty].len());
    let field = |&field: &usize| match random.pick(&context.parts).filter(|_| field == ty && random.below(7) > 0) {
        // Mostly small ones: the bound is as likely to be under 4 as between 16 and 64.
        Some(group) => {
            let bound = 1 << random.below(group.len().ilog2() as usize + 2);
            group[random.below(group.len().min(bound))].clone()
        }
        None => grammar.draw(field, usize::from(field != ty) * random.below(4), &palette, random),
    };
    let part = grammar.heads[ty][form].make(grammar.heads[ty][form].fields().iter().map(field).collect());
    let (size, inputs) = (part.size(), context.filled(&part));
    let run = (size <= LARGEST_PART && (context.binder.is_none() || mentions_the_name(&part)))
        .then(|| drawer.run_once(&inputs));
    let Some(run) = run.flatten().filter(|run| run.result.is_ok()) else { return };
    drawer.keep(inputs, &run);
    // A part that needs no context would crowd out those that do.
    if context.binder.is_some()
        && drawer
            .harness
            .run(0, &context.bare(&part))
            .result
            .is_ok_and(|bare| run.result.as_ref().is_ok_and(|bound| bare.is_same(bound)))
    {
        return;
    }
    let group = *context.groups.entry((form, shape(&run))).or_insert_with(|| {
        context.parts.push(Vec::new());
        context.parts.len() - 1
    });
    let group = &mut context.parts[group];
    group.insert(group.partition_point(|each| each.size() <= size), part);
}

fn mentions_the_name(part: &Term) -> bool {
    matches!(part, Term::String(name) if &**name == "a") || part.parts().iter().any(mentions_the_name)
}

/// One for each shape of value that the name `a` can be found to have.
fn contexts<'a>(drawer: &mut Drawer<'a>, closed: &Context<'a>) -> Vec<Context<'a>> {
    let (grammar, harness) = (drawer.grammar, drawer.harness);
    let ty = grammar.inputs[closed.at];
    let Some(variable) =
        grammar.heads[ty].iter().find(|head| matches!(head.fields(), [field] if grammar.is_text(*field)))
    else {
        return Vec::new();
    };
    let [bound, unbound] = ["a", "b"].map(|name| variable.make(vec![name.into()]));
    let mut values: Vec<&Term> = closed.parts.iter().map(|group| &group[0]).collect();
    values.sort_by_key(|value| value.size());
    let (mut found, mut shapes) = (Vec::new(), FxHashSet::default());
    for value in values {
        for head in grammar.heads[ty].iter().filter(|head| head.fields().iter().any(|&field| grammar.is_text(field))) {
            for hole in (0..head.fields().len()).filter(|&at| head.fields()[at] == ty) {
                let field = |&field: &usize| match field {
                    _ if field == ty => value.clone(),
                    _ if grammar.is_text(field) => "a".into(),
                    _ => grammar.draw(field, drawer.random.below(4), &palette(), &mut drawer.random),
                };
                let binder = Some((head, head.fields().iter().map(field).collect(), hole));
                let context = Context {
                    inputs: closed.inputs.clone(),
                    at: closed.at,
                    binder,
                    parts: Vec::new(),
                    groups: FxHashMap::default(),
                };
                let [run, other] = [&bound, &unbound].map(|name| harness.run(0, &context.filled(name)));
                if run.result.is_ok()
                    && !harness.agree(&run, &other)
                    && found.len() < MOST_CONTEXTS
                    && shapes.insert(shape(&run))
                {
                    found.push(context);
                }
            }
        }
    }
    found
}
