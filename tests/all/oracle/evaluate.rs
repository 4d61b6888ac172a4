//! The meaning of a program without unknowns, written as plainly as possible: an expression has a list of results, and
//! `exists` tries every value.
//!
//! Invariant: where it cannot tell (an overflow, too much work, a case that the language leaves open) it says so, and
//! the comparison skips that input.

use std::cell::Cell;
use std::cmp::Ordering;

use super::tree::{Arm, Env, Expr, Name, Pattern, Range, Search, Value};

const MOST_STEPS: u32 = 2_000;

#[derive(Clone, Debug, PartialEq)]
pub enum Abort {
    Raised(Value),
    Fault,
}

pub type Results = Vec<Result<Value, Abort>>;

pub fn one(value: Value) -> Results {
    vec![Ok(value)]
}

pub fn raise(name: &'static str) -> Results {
    vec![Err(Abort::Raised(Value::data(name, [])))]
}

pub fn fault() -> Results {
    vec![Err(Abort::Fault)]
}

/// Goes on from each result that is a value.
pub fn then(mut results: Results, mut next: impl FnMut(Value) -> Results) -> Results {
    let mut step = |result| match result {
        Ok(value) => next(value),
        abort => vec![abort],
    };
    if results.len() == 1 { step(results.remove(0)) } else { results.into_iter().flat_map(step).collect() }
}

pub fn branch(tests: Results, mut next: impl FnMut(bool) -> Results) -> Results {
    then(tests, |test| test.truth().map_or_else(fault, &mut next))
}

/// Adds to `bound` what makes `pattern` equal to `value`. A variable that comes twice must have one value.
pub fn fits(pattern: &Pattern, value: &Value, bound: &mut Vec<(Name, Value)>) -> bool {
    match (pattern, value) {
        (Expr::Constant(constant), _) => equal(constant, value),
        (Expr::Var(name), _) => match bound.iter().find(|(each, _)| each == name) {
            Some((_, earlier)) => earlier == value,
            None => {
                bound.push((*name, value.clone()));
                true
            }
        },
        (Expr::Data(name, parts), Value::Data(other, fields)) if name == other && parts.len() == fields.len() => {
            parts.iter().zip(fields.iter()).all(|(part, field)| fits(part, field, bound))
        }
        _ => false,
    }
}

fn equal(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Wildcard, _) | (_, Value::Wildcard) => true,
        (Value::Data(name, these), Value::Data(other, those)) => {
            name == other && these.len() == those.len() && these.iter().zip(those.iter()).all(|(a, b)| equal(a, b))
        }
        _ => a == b,
    }
}

/// None for a type fault.
pub fn order(a: &Value, b: &Value) -> Option<Ordering> {
    let kind_and_rank = |name: &'static str, size: usize| match name {
        "false" | "true" => (("Boolean", 0), (name, 0)),
        "[]" | "::" => (("list", 0), ("", size)),
        "" => (("tuple", size), ("", 0)),
        _ => (("constructor", 0), (name, size)),
    };
    match (a, b) {
        (Value::Int(a), Value::Int(b)) => Some(a.cmp(b)),
        (Value::Text(a), Value::Text(b)) => Some(a.cmp(b)),
        (Value::Data(a, these), Value::Data(b, those)) => {
            let (a, b) = (kind_and_rank(a, these.len()), kind_and_rank(b, those.len()));
            let heads = (a.0 == b.0).then(|| a.1.cmp(&b.1));
            let mut orders = [heads].into_iter().chain(these.iter().zip(those.iter()).map(|(a, b)| order(a, b)));
            orders.find(|order| *order != Some(Ordering::Equal)).unwrap_or(heads)
        }
        _ => None,
    }
}

fn bind(pattern: &Pattern, value: &Value, env: &Env) -> Option<Env> {
    let mut bound = Vec::new();
    fits(pattern, value, &mut bound).then(|| env.with_all(bound))
}

/// The values of `expr`, or None if the evaluator cannot tell.
pub fn values(expr: &Expr, env: &Env) -> Option<Vec<Value>> {
    let evaluator = Evaluator::default();
    let results = evaluator.run(expr, env);
    (evaluator.steps.get() < MOST_STEPS).then(|| results.into_iter().flatten().collect())
}

pub fn can_be_true(goal: &Expr, env: &Env) -> Option<bool> {
    Some(values(goal, env)?.iter().any(|value| value.truth() == Some(true)))
}

#[derive(Default)]
pub struct Evaluator {
    steps: Cell<u32>,
}

impl Evaluator {
    pub fn give_up(&self) -> Results {
        self.steps.set(MOST_STEPS);
        Vec::new()
    }

    fn run(&self, expr: &Expr, env: &Env) -> Results {
        if self.steps.replace(self.steps.get() + 1) >= MOST_STEPS {
            return self.give_up();
        }
        match expr {
            Expr::Constant(value) => one(value.clone()),
            Expr::Var(name) => one(env.get(*name)),
            Expr::Data(name, fields) => self.each(fields, env, &[], &|fields| one(Value::data(name, fields))),
            Expr::Lambda(code) => one(Value::Closure(code.clone(), env.clone())),
            Expr::Apply(parts) => self.each(&**parts, env, &[], &|parts| self.apply(&parts[0], &parts[1])),
            Expr::Binary(operator @ ("&&" | "||"), parts) => branch(self.run(&parts[0], env), |first| {
                if first == (*operator == "&&") { self.run(&parts[1], env) } else { one(Value::bool(first)) }
            }),
            Expr::Binary(operator, parts) => {
                self.each(&**parts, env, &[], &|parts| self.binary(operator, &parts[0], &parts[1]))
            }
            Expr::Negate(operand) => then(self.run(operand, env), |n| self.binary("-", &Value::Int(0), &n)),
            Expr::If(parts) => branch(self.run(&parts[0], env), |test| self.run(&parts[if test { 1 } else { 2 }], env)),
            Expr::Let(parts) => then(self.run(&parts[1], env), |value| self.enter(&parts[0], &value, &parts[2], env)),
            Expr::LetRec(group, body) => self.run(body, &Env::Functions(group.clone(), env.clone().into())),
            Expr::Match(value, arms) => {
                then(self.run(value, env), |value| self.first_arm(arms, &value, env, &raise("NoMatch")))
            }
            Expr::Try(body, arms) => {
                let handle = |result: Result<Value, Abort>| match &result {
                    Err(Abort::Raised(error)) => self.first_arm(arms, error, env, &vec![result.clone()]),
                    _ => vec![result],
                };
                self.run(body, env).into_iter().flat_map(handle).collect()
            }
            Expr::Either(goals) => one(Value::bool(goals.iter().filter(|goal| self.holds(goal, env)).count() > 0)),
            Expr::Exists(search) => one(Value::bool(!self.ways(search, env).is_empty())),
            Expr::Grab(count, search) => {
                one(Value::list(self.ways(search, env).into_iter().take(count.unwrap_or(usize::MAX))))
            }
            Expr::Results(body) => one(Value::list(self.run(body, env).into_iter().flatten())),
            Expr::Blank(blank) => then(self.run(&blank.list, env), |list| {
                let Some(items) = list.items() else { return self.give_up() };
                let at =
                    |item| branch(self.run(&blank.goal, &env.with(blank.name, item)), |truth| one(Value::bool(truth)));
                let (values, aborts): (Results, Results) = items.into_iter().flat_map(at).partition(Result::is_ok);
                // A value that is no item makes it false.
                [one(Value::bool(values.contains(&Ok(Value::bool(true))))), aborts].concat()
            }),
            Expr::Free(name, ty, body) => {
                ty.values().unwrap().into_iter().flat_map(|value| self.run(body, &env.with(*name, value))).collect()
            }
        }
    }

    /// Evaluates `exprs` from left to right, and gives `last` each row of their values.
    fn each(&self, exprs: &[Expr], env: &Env, done: &[Value], last: &dyn Fn(&[Value]) -> Results) -> Results {
        let [first, rest @ ..] = exprs else { return last(done) };
        then(self.run(first, env), |value| self.each(rest, env, &[done, &[value]].concat(), last))
    }

    pub fn apply(&self, function: &Value, argument: &Value) -> Results {
        match function {
            Value::Closure(code, env) => self.enter(&code.0, argument, &code.1, env),
            Value::Library(name, earlier) => self.library(name, &[earlier, std::slice::from_ref(argument)].concat()),
            _ => fault(),
        }
    }

    fn enter(&self, pattern: &Pattern, value: &Value, body: &Expr, env: &Env) -> Results {
        bind(pattern, value, env).map_or_else(|| raise("NoMatch"), |env| self.run(body, &env))
    }

    fn first_arm(&self, arms: &[Arm], value: &Value, env: &Env, otherwise: &Results) -> Results {
        let [arm, later @ ..] = arms else { return otherwise.clone() };
        let Some(inner) = bind(&arm.pattern, value, env) else { return self.first_arm(later, value, env, otherwise) };
        let guard = arm.guard.as_ref().map_or_else(|| one(Value::bool(true)), |guard| self.run(guard, &inner));
        branch(
            guard,
            |fits| if fits { self.run(&arm.body, &inner) } else { self.first_arm(later, value, env, otherwise) },
        )
    }

    fn holds(&self, goal: &Expr, env: &Env) -> bool {
        self.run(goal, env).iter().flatten().any(|value| value.truth() == Some(true))
    }

    /// The values of the unknowns of `search` that make it true, each once.
    fn ways(&self, search: &Search, env: &Env) -> Vec<Value> {
        let lists = |list: &Expr| -> Vec<Vec<Value>> {
            let items = |list: Value| list.items().ok_or_else(|| self.give_up()).ok();
            self.run(list, env).into_iter().flatten().filter_map(items).collect()
        };
        let rows: Vec<Vec<Value>> = match &search.range {
            Range::Finite(ty) => ty.values().unwrap().into_iter().map(|value| vec![value]).collect(),
            Range::Between(low, high) => (*low..=*high).map(|number| vec![Value::Int(number)]).collect(),
            Range::Among(list) => lists(list).concat().into_iter().map(|item| vec![item]).collect(),
            Range::Splits(list) => {
                let split = |items: &[Value], at| [&items[..at], &items[at..]].map(|part| Value::list(part.to_vec()));
                lists(list).iter().flat_map(|items| (0..=items.len()).map(|at| split(items, at).to_vec())).collect()
            }
            Range::Shape(value, pattern) => {
                let envs = self.run(value, env).into_iter().flatten().filter_map(|value| bind(pattern, &value, env));
                envs.map(|env| search.names.iter().map(|name| env.get(*name)).collect()).collect()
            }
        };
        let mut ways = Vec::new();
        for row in rows {
            let inner = env.with_all(search.names.iter().copied().zip(row.clone()));
            let way = if let [only] = &row[..] { only.clone() } else { Value::data("", row) };
            if !ways.contains(&way) && self.holds(&search.goal, &inner) {
                ways.push(way);
            }
        }
        ways
    }

    pub fn binary(&self, operator: &str, a: &Value, b: &Value) -> Results {
        let test = |order: Ordering| match operator {
            "<" => order.is_lt(),
            "<=" => order.is_le(),
            ">" => order.is_gt(),
            _ => order.is_ge(),
        };
        match (operator, a, b) {
            ("==" | "!=", ..) => one(Value::bool(equal(a, b) == (operator == "=="))),
            ("++", ..) => self.library("append", &[a.clone(), b.clone()]),
            ("<" | "<=" | ">" | ">=", ..) => order(a, b).map_or_else(fault, |order| one(Value::bool(test(order)))),
            ("/" | "%", Value::Int(_), Value::Int(0)) => raise("DivisionByZero"),
            (_, Value::Int(a), Value::Int(b)) => {
                let number = match operator {
                    "+" => a.checked_add(*b),
                    "-" => a.checked_sub(*b),
                    "*" => a.checked_mul(*b),
                    "/" => a.checked_div(*b),
                    _ => a.checked_rem(*b),
                };
                number.map_or_else(|| self.give_up(), |number| one(Value::Int(number)))
            }
            _ => fault(),
        }
    }
}
