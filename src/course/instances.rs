//! Concrete values to try in place of an answer that still holds unknowns.
//!
//! These are guesses, aimed at the places where constraints differ. One that breaks the answer's own constraints does no
//! harm, since each is put to both sides before anything is said about it.

use std::collections::BTreeSet;
use std::fmt;

use crate::engine::Restrictions;
use crate::syntax::deep;
use crate::{Answer, Value};

/// How many values from the answers themselves are tried for an unknown.
const MOST_TERMS: usize = 12;
/// The most parts that one of those has.
const LARGEST_TERM: usize = 64;

/// A value, as source, for each reported unknown.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Instance(Vec<(String, String)>);

impl Instance {
    /// Text to put before a goal.
    pub fn as_conjuncts(&self) -> String {
        self.0.iter().map(|(name, value)| format!("{name} == ({value}) && ")).collect()
    }
}

impl fmt::Display for Instance {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let bindings: Vec<String> = self.0.iter().map(|(name, value)| format!("{name} = {value}")).collect();
        out.write_str(&if bindings.is_empty() { "true".to_owned() } else { bindings.join(", ") })
    }
}

/// `value`, with each unknown replaced by its choice, and by 0 if it has none.
fn filled(value: &Value, choices: &[Value]) -> Value {
    match *value {
        Value::Unknown(number) if let Some(choice) = choices.get(number as usize) => choice.clone(),
        Value::Unknown(_) | Value::Wildcard => Value::Int(0),
        _ => value.map_parts(|part| filled(part, choices)),
    }
}

/// Visits each part of `value` and then the whole, each with its number of parts.
fn walk(value: &Value, visit: &mut impl FnMut(&Value, usize)) -> usize {
    let size = 1 + deep(|| value.parts().iter().map(|part| walk(part, visit)).sum::<usize>());
    visit(value, size);
    size
}

fn values(answer: &Answer) -> impl Iterator<Item = &Value> {
    answer.bindings().filter_map(|(name, _)| answer.value(name))
}

/// Values that differ from one another, and fit the types that the answer states.
fn distinct_values(answer: &Answer) -> Vec<Value> {
    let (mut count, Restrictions { strings, mut lists, .. }) = (0, answer.restrictions().cloned().unwrap_or_default());
    for value in values(answer) {
        walk(value, &mut |part, _| match (part, part.parts().last()) {
            (Value::Unknown(number), _) => count = count.max(number + 1),
            (Value::OpenList(_), Some(Value::Unknown(tail))) => lists.push(*tail),
            _ => {}
        });
    }
    let value = |number| match number {
        _ if strings.contains(&number) => format!("s{number}").into(),
        _ if lists.contains(&number) => Value::list([]),
        _ => Value::Int(i64::from(number) + 7),
    };
    (0..count).map(value).collect()
}

/// Small values that the answers exclude or hold, and then one of each kind.
fn pool<'a>(answers: impl Iterator<Item = &'a Answer> + Clone) -> Vec<Value> {
    let mut pool = Vec::new();
    for value in
        answers.clone().flat_map(Answer::restrictions).flat_map(|each| &each.excluded).chain(answers.flat_map(values))
    {
        walk(value, &mut |part, size| {
            let is_plain = matches!(part, Value::Unknown(_) | Value::Wildcard | Value::Bool(_) | Value::Function(_));
            if !is_plain && size <= LARGEST_TERM && pool.len() < MOST_TERMS {
                pool.extend(Some(filled(part, &[])).filter(|term| !pool.contains(term)));
            }
        });
    }
    pool.extend([0.into(), "a".into(), Value::list([]), true.into(), Value::constructor("Other", [])]);
    pool
}

/// The likeliest first. `others` are the answers of the other side.
pub(super) fn instances(answer: &Answer, others: &[Answer]) -> Vec<Instance> {
    let distinct = distinct_values(answer);
    let mut choices = vec![distinct.clone()];
    if !distinct.is_empty() {
        let pool = pool([answer].into_iter().chain(others.iter().take(MOST_TERMS)));
        let with = |changes: &[(usize, &Value)]| {
            let mut choice = distinct.clone();
            changes.iter().for_each(|&(at, value)| choice[at].clone_from(value));
            choice
        };
        let unknowns = 0..distinct.len().min(MOST_TERMS);
        let pairs = || unknowns.clone().flat_map(|later| (0..later).map(move |earlier| (earlier, later)));
        choices.extend(pairs().map(|(earlier, later)| with(&[(later, &distinct[earlier])])));
        for value in &pool {
            choices.extend(unknowns.clone().map(|at| with(&[(at, value)])));
            choices.push(vec![value.clone(); distinct.len()]);
        }
        // A constraint such as `(_0, _1) != (2, 1)` shows only when both take their values.
        let few = &pool[..4];
        for (a, b) in few.iter().flat_map(|a| few.iter().map(move |b| (a, b))) {
            choices.extend(pairs().take(3).map(|(earlier, later)| with(&[(earlier, a), (later, b)])));
        }
    }
    let instance = |choice: Vec<Value>| {
        let text =
            |name, whole: &str| answer.value(name).map_or(whole.to_owned(), |it| filled(it, &choice).to_string());
        Instance(answer.bindings().map(|(name, whole)| (name.to_owned(), text(name, whole))).collect())
    };
    let mut seen = BTreeSet::new();
    choices.into_iter().map(instance).filter(|instance| seen.insert(instance.clone())).collect()
}
