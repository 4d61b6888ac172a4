//! Concrete values to try in place of an answer that still holds unknowns.
//!
//! These are guesses, aimed at the places where constraints differ. One that breaks the answer's own constraints does no
//! harm, since each is put to both sides before anything is said about it.

use std::collections::BTreeSet;
use std::fmt;

use crate::Answer;
use crate::syntax::{TokenKind, tokens};

/// How many values from the answers themselves are tried for an unknown.
const MOST_TERMS: usize = 12;
const PLAIN_VALUES: [&str; 5] = ["0", "\"a\"", "[]", "true", "Other"];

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

/// The number in `_3`.
fn unknown(token: &str, kind: TokenKind) -> Option<usize> {
    token.strip_prefix('_').filter(|_| kind == TokenKind::Name)?.parse().ok()
}

/// `text`, with each unknown and each wildcard replaced.
fn filled(text: &str, value: impl Fn(Option<usize>) -> String) -> String {
    let (mut result, mut done) = (String::new(), 0);
    for (at, kind) in tokens(text) {
        let token = &text[at.clone()];
        if token == "_" || unknown(token, kind).is_some() {
            result += &text[done..at.start];
            result += &value(unknown(token, kind));
            done = at.end;
        }
    }
    result + &text[done..]
}

/// The literals, constructions and lists in `text`, with 0 for their unknowns.
fn terms(text: &str) -> Vec<String> {
    let (mut terms, mut open, mut before) = (Vec::new(), Vec::new(), None);
    for (at, kind) in tokens(text) {
        // A constructor's arguments, and a negative number, start one token earlier.
        let joined = before.replace((at.clone(), kind)).filter(|(last, _)| last.end == at.start);
        let start_if = |fits: &dyn Fn(&str, TokenKind) -> bool| {
            joined
                .clone()
                .filter(|(last, kind)| fits(&text[last.clone()], *kind))
                .map_or(at.start, |(last, _)| last.start)
        };
        match (kind, &text[at.clone()]) {
            (TokenKind::Bracket, "(" | "[") => open.push(start_if(&|_, kind| kind == TokenKind::Constructor)),
            (TokenKind::Bracket, _) => terms.extend(open.pop().map(|start| &text[start..at.end])),
            (TokenKind::Constructor, _) if text[at.end..].starts_with('(') => {}
            (TokenKind::Number, _) => terms.push(&text[start_if(&|token, _| token == "-")..at.end]),
            (TokenKind::Constructor | TokenKind::Text, token) => terms.push(token),
            _ => {}
        }
    }
    terms.into_iter().filter(|term| term.len() < 200).map(|term| filled(term, |_| "0".to_owned())).collect()
}

/// Values that differ from one another, and fit the types that the answer states.
fn distinct_values(answer: &Answer) -> Vec<String> {
    let text = answer.to_string();
    let count =
        tokens(&text).into_iter().filter_map(|(at, kind)| unknown(&text[at], kind)).max().map_or(0, |last| last + 1);
    let value = |number: usize| {
        let name = format!("_{number}");
        let stated = answer.constraints().find_map(|each| each.strip_prefix(&name)?.strip_prefix(" : "));
        let is_tail = answer.bindings().any(|(_, value)| value.ends_with(&format!(":: {name}")));
        match stated {
            Some("String") => format!("\"s{number}\""),
            _ if is_tail || stated.is_some_and(|ty| ty.starts_with('[')) => "[]".to_owned(),
            _ => (number + 7).to_string(),
        }
    };
    (0..count).map(value).collect()
}

/// The likeliest first. `others` are the answers of the other side.
pub(super) fn instances(answer: &Answer, others: &[Answer]) -> Vec<Instance> {
    let distinct = distinct_values(answer);
    let mut choices = vec![distinct.clone()];
    if !distinct.is_empty() {
        let near = || [answer].into_iter().chain(others.iter().take(MOST_TERMS));
        let constraints = near().flat_map(Answer::constraints).filter(|each| !each.contains(" : "));
        let texts = constraints.chain(near().flat_map(|each| each.bindings().map(|(_, value)| value)));
        let mut seen = BTreeSet::new();
        let mut pool: Vec<String> =
            texts.flat_map(terms).filter(|term| seen.insert(term.clone())).take(MOST_TERMS).collect();
        pool.extend(PLAIN_VALUES.map(str::to_owned));
        let with = |changes: &[(usize, &String)]| {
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
    let instance = |choice: Vec<String>| {
        let value = |number: Option<usize>| number.and_then(|at| choice.get(at)).cloned().unwrap_or_default();
        Instance(answer.bindings().map(|(name, text)| (name.to_owned(), filled(text, value))).collect())
    };
    let mut seen = BTreeSet::new();
    choices.into_iter().map(instance).filter(|instance| seen.insert(instance.clone())).collect()
}
