//! Reads a printed answer back as a set of values. It sees only the text, as a user does.

use super::choices::Random;
use super::evaluate::{can_be_true, fits, values};
use super::generate::value;
use super::tree::{Env, Expr, Name, Pattern, Type, Value};

const CONSTRUCTORS: [&str; 16] = [
    "true",
    "false",
    "Red",
    "Green",
    "Blue",
    "Z",
    "S",
    "None",
    "Some",
    "Leaf",
    "Node",
    "NoMatch",
    "DivisionByZero",
    "Empty",
    "OutOfRange",
    "Got",
];
const FUNCTIONS: [(&str, usize); 4] = [("not", 1), ("is_int", 1), ("is_string", 1), ("absent", 2)];
const OPERATORS: [&[&str]; 6] =
    [&["||"], &["&&"], &["==", "!=", "<=", ">=", "<", ">"], &["::"], &["+", "-"], &["*", "/", "%"]];

/// The rows of values that fit `terms` and meet the constraints.
pub struct Described {
    terms: Vec<Pattern>,
    types: Vec<(Name, Type)>,
    goals: Vec<Expr>,
    /// How many unknowns are in the terms, and how many in the whole answer.
    shown: usize,
    pub unknowns: usize,
}

impl Described {
    /// None if it holds a number that is too large for the evaluator.
    pub fn read<'a>(terms: &[&'a str], constraints: impl Iterator<Item = &'a str>) -> Option<Self> {
        let mut reader = Reader { rest: "", unknowns: 0, overflowed: false };
        let terms = terms.iter().map(|text| reader.whole(text, |reader| reader.expr(0))).collect();
        let (shown, mut types, mut goals) = (reader.unknowns, Vec::new(), Vec::new());
        for constraint in constraints {
            match constraint.split_once(" : ") {
                Some((name, ty)) => types.push((name[1..].parse().unwrap(), reader.whole(ty, Reader::ty))),
                None => goals.push(reader.whole(constraint, |reader| reader.expr(0))),
            }
        }
        (!reader.overflowed).then_some(Self { terms, types, goals, shown, unknowns: reader.unknowns })
    }

    /// None if that depends on an integer that only the constraints mention, and no small one will do.
    pub fn covers(&self, row: &[Value]) -> Option<bool> {
        let mut bound = Vec::new();
        if !self.terms.iter().zip(row).all(|(term, value)| fits(term, value, &mut bound)) {
            return Some(false);
        }
        let env = Env::default().with_all(bound);
        match self.unknowns - self.shown {
            0 => self.allows(&env),
            1 => (-12..=12).any(|n| self.allows(&env.with(self.shown, Value::Int(n))) == Some(true)).then_some(true),
            _ => None,
        }
    }

    fn allows(&self, env: &Env) -> Option<bool> {
        let has_types = self.types.iter().all(|(name, ty)| ty.holds(&env.get(*name)));
        self.goals.iter().try_fold(has_types, |so_far, goal| Some(so_far && can_be_true(goal, env)?))
    }

    /// A row of the set, if one of some random fillings meets the constraints.
    pub fn instance(&self, tries: usize, integers: bool, random: &mut Random) -> Option<Vec<Value>> {
        let draw = |name: Name, round: usize, random: &mut Random| {
            let declared = self.types.iter().find(|(each, _)| *each == name).map(|(_, ty)| ty);
            let ty = declared.unwrap_or(if integers && round.is_multiple_of(2) { &Type::Int } else { &Type::Any });
            if round < 3 || random.below(4) == 0 {
                value(ty, 2, &mut |bound| random.below(bound))
            } else {
                unusual(ty, round.min(40), random)
            }
        };
        let mut best: Option<(usize, Vec<Value>)> = None;
        for round in 0..tries {
            let mut filling: Vec<Value> = (0..self.unknowns).map(|name| draw(name, round, random)).collect();
            // With many unknowns, some random value is sure to break a constraint, so most rounds change just one.
            if let Some((_, kept)) = best.as_ref().filter(|_| round > 20 && round % 4 > 0 && self.unknowns > 0) {
                let changed = random.below(self.unknowns);
                (0..self.unknowns).filter(|&name| name != changed).for_each(|name| filling[name] = kept[name].clone());
            }
            let env = Env::default().with_all(filling.iter().cloned().enumerate());
            if self.allows(&env) == Some(true) {
                return Some(self.terms.iter().map(|term| filled(term, &env)).collect());
            }
            let broken = self.goals.iter().filter(|goal| can_be_true(goal, &env) != Some(true)).count();
            if best.as_ref().is_none_or(|(fewest, _)| broken <= *fewest) {
                best = Some((broken, filling));
            }
        }
        None
    }
}

/// The evaluator would give up on a large term.
fn filled(term: &Pattern, env: &Env) -> Value {
    match term {
        Expr::Data(name, fields) => Value::data(name, Vec::from_iter(fields.iter().map(|field| filled(field, env)))),
        _ => values(term, env).and_then(|mut results| results.pop()).expect("it is an atom or an unknown"),
    }
}

/// One of so many values that a few constraints are unlikely to rule it out.
fn unusual(ty: &Type, size: usize, random: &mut Random) -> Value {
    let number = random.below(2000) as i128 - 1000;
    match ty {
        Type::Int => Value::Int(number),
        Type::Text => Value::Text(number.to_string().into()),
        Type::Any if number % 3 == 0 => Value::data("Other", [Value::Int(number)]),
        Type::Any => unusual(&random.pick(&[Type::Int, Type::Text]), size, random),
        _ => {
            let variants = ty.variants();
            let has_room = variants[variants.len() - 1].1.contains(ty) && random.below(size + 1) > 0;
            let (name, fields) = match (has_room, size) {
                (true, _) => variants[variants.len() - 1].clone(),
                (false, 0) => variants[0].clone(),
                (false, _) => random.pick(&variants),
            };
            let size_at = |at| if at + 1 == fields.len() { size.saturating_sub(1) } else { size / 8 };
            Value::data(name, Vec::from_iter((0..fields.len()).map(|at| unusual(&fields[at], size_at(at), random))))
        }
    }
}

struct Reader<'a> {
    rest: &'a str,
    unknowns: usize,
    overflowed: bool,
}

impl<'a> Reader<'a> {
    fn whole<T>(&mut self, text: &'a str, read: impl Fn(&mut Self) -> T) -> T {
        self.rest = text;
        let tree = read(self);
        assert_eq!(self.rest, "", "cannot read `{text}`");
        tree
    }

    fn take(&mut self, token: &str) -> bool {
        self.rest.trim_start().strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn take_while(&mut self, belongs: impl Fn(char) -> bool) -> &'a str {
        let text = self.rest.trim_start();
        let word;
        (word, self.rest) = text.split_at(text.find(|c| !belongs(c)).unwrap_or(text.len()));
        word
    }

    fn until<T>(&mut self, closer: &str, read: impl Fn(&mut Self) -> T) -> Vec<T> {
        let mut items = Vec::new();
        while !self.take(closer) {
            items.push(read(self));
            self.take(",");
        }
        items
    }

    fn expr(&mut self, level: usize) -> Expr {
        let Some(operators) = OPERATORS.get(level) else { return self.atom() };
        let mut left = self.expr(level + 1);
        while let Some(&operator) = operators.iter().find(|operator| self.take(operator)) {
            left = match operator {
                "::" => Expr::Data("::", vec![left, self.expr(level)]),
                _ => Expr::binary(left, operator, self.expr(level + 1)),
            };
        }
        left
    }

    fn atom(&mut self) -> Expr {
        if self.take("(") {
            let mut fields = self.until(")", |reader| reader.expr(0));
            return if fields.len() == 1 { fields.remove(0) } else { Expr::Data("", fields) };
        } else if self.take("[") {
            return Expr::list(self.until("]", |reader| reader.expr(0)));
        } else if self.take("\"") {
            let text = self.take_while(|c| c != '"');
            self.take("\"");
            return Expr::Constant(Value::Text(text.into()));
        } else if self.take("-") {
            return match self.atom() {
                Expr::Constant(Value::Int(number)) => Expr::int(-number),
                operand => Expr::Negate(operand.into()),
            };
        }
        let word = self.take_while(|c| c.is_alphanumeric() || c == '_');
        if word == "_" {
            Expr::WILDCARD
        } else if let Some(Ok(number)) = word.strip_prefix('_').map(str::parse::<usize>) {
            self.unknowns = self.unknowns.max(number + 1);
            Expr::Var(number)
        } else if word.starts_with(|c: char| c.is_ascii_digit()) {
            Expr::int(word.parse().inspect_err(|_| self.overflowed = true).unwrap_or(0))
        } else if let Some(&(name, arity)) = FUNCTIONS.iter().find(|(name, _)| *name == word) {
            Expr::call(name, (0..arity).map(|_| self.atom()))
        } else {
            let name = CONSTRUCTORS.iter().find(|name| **name == word);
            let name = name.unwrap_or_else(|| panic!("cannot read `{word}{}`", self.rest));
            let has_fields = self.rest.starts_with('(') && self.take("(");
            Expr::Data(name, if has_fields { self.until(")", |reader| reader.expr(0)) } else { Vec::new() })
        }
    }

    fn ty(&mut self) -> Type {
        if self.take("(") {
            let parts = self.until(")", Self::ty);
            return parts[0].and(&parts[1]);
        } else if self.take("[") {
            return self.until("]", Self::ty)[0].list();
        } else if self.take("Maybe(") {
            return Type::Maybe(self.until(")", Self::ty).remove(0).into());
        }
        let word = self.take_while(char::is_alphanumeric);
        let mut types = [Type::Bool, Type::Int, Type::Text, Type::Colour, Type::Nat, Type::Tree].into_iter();
        types.find(|ty| ty.to_string() == word).unwrap_or_else(|| panic!("cannot read the type `{word}`"))
    }
}
