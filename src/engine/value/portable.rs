//! Turns values into portable terms, and back. Shared parts stay shared, so neither takes exponential time.

use rustc_hash::FxHashMap;

use super::{Value, Var, View};
use crate::core::{CtorId, Ctors};
use crate::engine::term::{Closure, Items, Term};
use crate::syntax::deep;
use crate::work::Work;

/// Lists that share their tails are copied whole, so a term can be far larger than its value. None has more parts.
const MOST_PARTS: usize = 1 << 25;

/// So many parts are copied with no look at which are shared, or at the stack.
const FEW_PARTS: usize = 64;

impl Value {
    /// None if it is too large. It must hold no bound unknown.
    pub fn to_term(&self, ctors: &Ctors) -> Option<Term> {
        let mut exporter = Exporter { ctors, shared: FxHashMap::default(), parts: 0 };
        let term = exporter.term(self);
        Work::Recording(exporter.parts).charge();
        term
    }

    /// `find` gives the constructor with a name and an arity. None if it lacks one.
    pub fn of_term(term: &Term, find: impl FnMut(&str, usize) -> Option<CtorId>) -> Option<Self> {
        let mut importer =
            Importer { find, found: [None; 8], shared: FxHashMap::default(), parts: 0, lacks_a_ctor: false };
        let value = deep(|| importer.value(term));
        (!importer.lacks_a_ctor).then_some(value)
    }
}

struct Exporter<'a> {
    ctors: &'a Ctors,
    shared: FxHashMap<u64, Term>,
    parts: usize,
}

impl Exporter<'_> {
    fn term(&mut self, value: &Value) -> Option<Term> {
        let key = (self.parts > FEW_PARTS && value.is_shared()).then(|| value.identity());
        if let Some(term) = key.and_then(|key| self.shared.get(&key)) {
            return Some(term.clone());
        }
        let term = match value.view() {
            View::Small(n) => Term::Int(n),
            View::Big(n) => n.clone().into(),
            View::Text(text) => text.into(),
            View::Unknown(var) => Term::Unknown(var.0),
            View::Wildcard => Term::Wildcard,
            View::Function(function, held) => Term::Function(Closure { function, held: self.items(held.iter())? }),
            View::Data(ctor @ (CtorId::FALSE | CtorId::TRUE), _) => Term::Bool(ctor == CtorId::TRUE),
            View::Data(CtorId::NIL | CtorId::CONS, _) if value.is_list() => Term::List(self.items(value.items())?),
            View::Data(CtorId::CONS, _) => Term::OpenList(
                self.items(value.tails().map(|tail| tail.fields_of(CtorId::CONS).map_or(tail, |cell| &cell[0])))?,
            ),
            View::Data(ctor, fields) => match &self.ctors.get(ctor)?.name {
                name if name.is_empty() => Term::Tuple(self.items(fields.iter())?),
                name => Term::Constructor(name.clone(), self.items(fields.iter())?),
            },
        };
        key.and_then(|key| self.shared.insert(key, term.clone()));
        Some(term)
    }

    fn items<'v>(&mut self, values: impl Iterator<Item = &'v Value>) -> Option<Items> {
        let item = |value| {
            self.parts += 1;
            (self.parts <= MOST_PARTS).then(|| self.term(value))?
        };
        deep(|| values.map(item).collect())
    }
}

struct Importer<F> {
    find: F,
    /// The constructors that it has found lately, by the address of their names.
    found: [Option<(*const u8, usize, CtorId)>; 8],
    shared: FxHashMap<*const Term, Vec<Value>>,
    parts: usize,
    lacks_a_ctor: bool,
}

impl<F: FnMut(&str, usize) -> Option<CtorId>> Importer<F> {
    fn value(&mut self, term: &Term) -> Value {
        self.parts += 1;
        match term {
            Term::Int(n) => Value::int(*n),
            Term::BigInt(n) => Value::big((**n).clone()),
            Term::String(text) => Value::text(text),
            Term::Bool(truth) => Value::bool(*truth),
            Term::Unknown(number) => Value::unknown(Var(*number)),
            Term::Wildcard => Value::WILDCARD,
            Term::List(items) if self.parts <= FEW_PARTS => Value::list(items.iter().map(|item| self.value(item))),
            Term::List(items) => Value::list(self.values(items).into_iter()),
            Term::OpenList(items) => {
                let cons = |rest, item| Value::pair(CtorId::CONS, item, rest);
                self.values(items).into_iter().rev().reduce(cons).unwrap_or_else(|| self.lacking())
            }
            Term::Tuple(fields) => self.data("", fields),
            Term::Constructor(name, fields) => self.data(name, fields),
            Term::Function(Closure { function, held }) => {
                let mut held = self.values(held);
                Value::closure(*function, held.len(), |index| held[index].take())
            }
        }
    }

    fn lacking(&mut self) -> Value {
        self.lacks_a_ctor = true;
        Value::NIL
    }

    fn data(&mut self, name: &str, fields: &Items) -> Value {
        let (address, arity) = (name.as_ptr(), fields.len());
        let place = &mut self.found[super::mix(0, address.addr() as u64) as usize % 8];
        if place.is_none_or(|(other, its_arity, _)| (other, its_arity) != (address, arity)) {
            *place = (self.find)(name, arity).map(|ctor| (address, arity, ctor));
        }
        let Some((.., ctor)) = *place else { return self.lacking() };
        if self.parts <= FEW_PARTS {
            return Value::data(ctor, arity, |index| self.value(&fields[index]));
        }
        let mut fields = self.values(fields);
        Value::data(ctor, arity, |index| fields[index].take())
    }

    fn values(&mut self, items: &Items) -> Vec<Value> {
        let key = items.shared_address();
        if let Some(values) = key.and_then(|key| self.shared.get(&key)) {
            return values.clone();
        }
        let values: Vec<Value> = deep(|| items.iter().map(|item| self.value(item)).collect());
        self.shared.extend(key.map(|key| (key, values.clone())));
        values
    }
}
