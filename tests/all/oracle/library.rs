//! The prelude functions that generated programs call, written again from their descriptions.

use super::evaluate::{Abort, Evaluator, Results, branch, fault, one, order, raise, then};
use super::tree::Value;

fn arity(name: &str) -> usize {
    match name {
        "between" | "foldl" => 3,
        "absent" | "all" | "amb" | "any" | "append" | "cat" | "drop" | "filter" | "map" | "max" | "member" | "min"
        | "nth" | "take" | "zip" => 2,
        _ => 1,
    }
}

fn has_part(value: &Value, part: &Value) -> bool {
    value == part || matches!(value, Value::Data(_, fields) if fields.iter().any(|field| has_part(field, part)))
}

fn without_repeats(items: &[Value]) -> Vec<Value> {
    (0..items.len()).filter(|&at| !items[..at].contains(&items[at])).map(|at| items[at].clone()).collect()
}

impl Evaluator {
    pub fn library(&self, name: &'static str, arguments: &[Value]) -> Results {
        let truth = |truth| one(Value::bool(truth));
        let at_most = |a, b| self.binary("<=", a, b);
        match (name, arguments) {
            _ if arguments.len() < arity(name) => one(Value::Library(name, arguments.into())),
            ("id", [value]) => one(value.clone()),
            ("error", [value]) => vec![Err(Abort::Raised(value.clone()))],
            ("enumerate", _) => truth(true),
            ("fail", _) => Vec::new(),
            ("amb", [a, b]) => vec![Ok(a.clone()), Ok(b.clone())],
            ("not", [test]) => branch(one(test.clone()), |test| truth(!test)),
            ("is_int", [value]) => truth(matches!(value, Value::Int(_))),
            ("is_string", [value]) => truth(matches!(value, Value::Text(_))),
            ("absent", [part, value]) => truth(!has_part(value, part)),
            ("fst" | "snd", [Value::Data("", pair)]) if pair.len() == 2 => {
                one(pair[usize::from(name == "snd")].clone())
            }
            ("fst" | "snd", _) => raise("NoMatch"),
            ("abs", [Value::Int(number)]) => one(Value::Int(number.abs())),
            ("min" | "max", [a, b]) => {
                branch(at_most(a, b), |rises| one(if rises == (name == "min") { a } else { b }.clone()))
            }
            ("between", [low, high, n]) => branch(at_most(low, n), |ok| if ok { at_most(n, high) } else { truth(ok) }),
            ("cat", [Value::Text(a), Value::Text(b)]) => one(Value::Text(format!("{a}{b}").into())),
            ("chars", [Value::Text(text)]) => one(Value::list(text.chars().map(|c| Value::Text(c.to_string().into())))),
            ("abs" | "cat" | "chars", _) => fault(),
            ("raises", [function]) => {
                let raised = |result| match result {
                    Err(Abort::Fault) => Err(Abort::Fault),
                    _ => Ok(Value::bool(result.is_err())),
                };
                self.apply(function, &Value::data("", [])).into_iter().map(raised).collect()
            }
            ("append", [front, back]) => front.items().map_or_else(
                || raise("NoMatch"),
                |items| one(items.into_iter().rfold(back.clone(), |rest, item| Value::data("::", [item, rest]))),
            ),
            // How far a function gets along a list with a bad tail is not promised.
            (_, [before @ .., list]) => {
                list.items().map_or_else(|| self.give_up(), |items| self.on_list(name, before, &items))
            }
            (_, []) => unreachable!(),
        }
    }

    fn on_list(&self, name: &str, before: &[Value], items: &[Value]) -> Results {
        let list = |items: &[Value]| one(Value::list(items.to_vec()));
        let fold = |first: Value, step: &dyn Fn(Value, &Value) -> Results| {
            items.iter().fold(one(first), |so_far, item| then(so_far, |so_far| step(so_far, item)))
        };
        let push = |so_far: &Value, item: Value| list(&[so_far.items().unwrap(), vec![item]].concat());
        let clamp = |count: &i128| (*count).clamp(0, items.len() as i128) as usize;
        match (name, before) {
            ("head" | "tail", []) if items.is_empty() => raise("Empty"),
            ("head", []) => one(items[0].clone()),
            ("tail", []) => list(&items[1..]),
            ("length", []) => one(Value::Int(items.len() as i128)),
            ("reverse", []) => one(Value::list(items.iter().rev().cloned())),
            ("one_of", []) => items.iter().cloned().map(Ok).collect(),
            ("nub", []) => list(&without_repeats(items)),
            ("distinct", []) => one(Value::bool(without_repeats(items) == items)),
            ("member", [item]) => one(Value::bool(items.contains(item))),
            ("sum", []) => fold(Value::Int(0), &|sum, item| self.binary("+", &sum, item)),
            // Which pairs are compared is not promised.
            ("sort", []) if items.iter().all(|a| items.iter().all(|b| order(a, b).is_some())) => {
                let mut sorted = items.to_vec();
                sorted.sort_by(|a, b| order(a, b).unwrap());
                list(&sorted)
            }
            ("take", [Value::Int(count)]) => list(&items[..clamp(count)]),
            ("drop", [Value::Int(count)]) => list(&items[clamp(count)..]),
            ("nth", [Value::Int(at)]) if *at >= 0 && clamp(at) < items.len() => one(items[clamp(at)].clone()),
            ("nth", [Value::Int(_)]) => raise("OutOfRange"),
            ("zip", [first]) if let Some(first) = first.items() => {
                one(Value::list(first.iter().zip(items).map(|(a, b)| Value::data("", [a.clone(), b.clone()]))))
            }
            ("map", [f]) => fold(Value::list([]), &|so_far, item| then(self.apply(f, item), |new| push(&so_far, new))),
            ("filter", [f]) => fold(Value::list([]), &|so_far, item| {
                branch(self.apply(f, item), |keep| if keep { push(&so_far, item.clone()) } else { one(so_far.clone()) })
            }),
            ("all" | "any", [f]) => fold(Value::bool(name == "all"), &|so_far, item| {
                if so_far.truth() != Some(name == "all") {
                    return one(so_far);
                }
                branch(self.apply(f, item), |test| one(Value::bool(test)))
            }),
            ("foldl", [f, first]) => {
                fold(first.clone(), &|so_far, item| then(self.apply(f, &so_far), |f| self.apply(&f, item)))
            }
            _ => self.give_up(),
        }
    }
}
