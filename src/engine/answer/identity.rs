//! Tells one answer from another, and puts answers in an order that depends on them alone.

use std::cmp::Ordering;

use super::{Answer, Constraint, Printer};
use crate::core::Ctors;
use crate::engine::Engine;
use crate::engine::state::Kinds;
use crate::engine::value::{Value, ValueSet};

fn order(a: &Value, b: &Value, ctors: &Ctors) -> Ordering {
    a.order(b, ctors).unwrap_or_else(|ordering| ordering)
}

impl Constraint {
    fn identity(&self) -> Value {
        let bits = |kinds: Kinds| {
            Value::list([Kinds::INT, Kinds::TEXT, Kinds::OTHER].map(|kind| Value::bool(kinds.meets(kind))).into_iter())
        };
        let (kind, parts) = match self {
            Self::Kinds(var, kinds) => (0, vec![Value::unknown(*var), bits(*kinds)]),
            Self::Demand(var, kinds, _) => (1, vec![Value::unknown(*var), bits(*kinds)]),
            Self::Type(var, ty) => (2, vec![Value::unknown(*var), Value::int(ty.0.into())]),
            Self::Differ(pairs) => {
                (3, pairs.iter().flat_map(|(var, value)| [Value::unknown(*var), value.clone()]).collect())
            }
            Self::Absent(part, var) => (4, vec![Value::unknown(*var), part.clone()]),
            Self::Integer(text) => (5, vec![Value::text(text)]),
            Self::Arithmetic(form) => (6, vec![form.clone()]),
        };
        Value::list([Value::int(kind)].into_iter().chain(parts))
    }
}

impl Answer {
    /// A value that two answers share if their constraints are the same but for order and repeats.
    pub(in crate::engine) fn constraints_identity(&self, ctors: &Ctors) -> Value {
        let mut constraints: Vec<Value> = self.constraints.iter().map(Constraint::identity).collect();
        constraints.sort_by(|a, b| order(a, b, ctors));
        constraints.dedup_by(|a, b| a.is_same_value(b));
        Value::list(constraints.into_iter())
    }

    /// A value that two answers share if their values and their constraints are the same.
    pub(in crate::engine) fn identity(&self, ctors: &Ctors) -> Value {
        Value::list([self.constraints_identity(ctors)].into_iter().chain(self.values.iter().cloned()))
    }

    /// Sorts answers that have one value at most.
    pub(in crate::engine) fn sort(answers: &mut [Self], ctors: &Ctors) {
        answers.sort_by(|a, b| {
            let by_value = a.values.first().zip(b.values.first()).map_or(Ordering::Equal, |(a, b)| order(a, b, ctors));
            by_value.then_with(|| order(&a.constraints_identity(ctors), &b.constraints_identity(ctors), ctors))
        });
    }
}

/// The answers that a `grab distinct` has had.
#[derive(Default)]
pub struct Seen(ValueSet);

impl Seen {
    /// False if it would print as an earlier one did.
    pub fn insert(&mut self, engine: &Engine, answer: &Answer) -> bool {
        self.0.insert(&Self::key(engine, answer))
    }

    pub fn has(&self, engine: &Engine, answer: &Answer) -> bool {
        self.0.contains(&Self::key(engine, answer))
    }

    fn key(engine: &Engine, answer: &Answer) -> Value {
        let values = Value::list(answer.values.iter().cloned());
        if answer.constraints.is_empty() && !values.holds_function() {
            return values;
        }
        Value::text(
            Answer { values: vec![values], ..answer.clone() }.text_by(engine, &[], Printer::limited(engine)).line(),
        )
    }

    pub(in crate::engine) fn insert_text(&mut self, line: &str) -> bool {
        self.0.insert(&Value::text(line))
    }
}
