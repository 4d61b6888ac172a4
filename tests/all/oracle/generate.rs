//! Generates whole programs, and the types, values, patterns and recursive functions in them.

use std::rc::Rc;

use super::choices::{Choices, Random};
use super::tree::{Arm, Expr, Function, Name, Pattern, Program, Type, Unknown, Value};

/// Either side of where a small integer, then a machine word, runs out.
const LARGE: [i128; 6] = [(1 << 62) - 1, -(1 << 62), 1 << 62, (1 << 63) - 1, -(1 << 63), 100];
const SMALL: [i128; 8] = [0, 1, 2, -1, 3, 0, 1, -2];
const TEXTS: [&str; 4] = ["a", "b", "", "ab"];
const ERRORS: [&str; 3] = ["NoMatch", "DivisionByZero", "Empty"];

/// A value of `ty`. `below` makes the choices.
pub fn value(ty: &Type, depth: usize, below: &mut dyn FnMut(usize) -> usize) -> Value {
    match ty {
        Type::Int if below(60) == 59 => Value::Int(LARGE[below(LARGE.len())]),
        Type::Int => Value::Int(SMALL[below(SMALL.len())]),
        Type::Text => Value::Text(TEXTS[below(TEXTS.len())].into()),
        Type::Any => match below(12) {
            8 => Value::data(ERRORS[below(ERRORS.len())], []),
            9 if depth > 0 => Value::data("::", [value(ty, depth - 1, below), value(ty, depth - 1, below)]),
            10 if depth > 0 => Value::data("S", [value(ty, depth - 1, below)]),
            11 if depth > 0 => value(&ty.and(ty), depth - 1, below),
            kind => {
                let kinds = [Type::Int, Type::Text, Type::Nat, Type::Bool, Type::Colour, Type::Int.list(), Type::Tree];
                value(&kinds[kind % kinds.len()], depth, below)
            }
        },
        _ => {
            let variants = ty.variants();
            let at = if depth == 0 { 0 } else { below(if variants.len() == 2 && *ty != Type::Bool { 3 } else { 6 }) };
            let (name, fields) =
                &variants[if variants.len() == 2 && *ty != Type::Bool { at.min(1) } else { at % variants.len() }];
            let inner =
                |field: &Type| if field == ty || *field == Type::Any { depth.saturating_sub(1) } else { depth.max(1) };
            Value::data(name, fields.iter().map(|field| value(field, inner(field), below)).collect::<Vec<_>>())
        }
    }
}

/// A value for an unknown that is used as a `ty` but not declared to be one, so it may be wrong in any part.
fn spoiled(value_of_type: Value, random: &mut Random) -> Value {
    match value_of_type {
        Value::Data(name, fields) if !fields.is_empty() && random.below(3) > 0 => {
            let (mut fields, at) = (fields.to_vec(), random.below(fields.len()));
            fields[at] = spoiled(fields[at].clone(), random);
            Value::data(name, fields)
        }
        _ => value(&Type::Any, 1, &mut |bound| random.below(bound)),
    }
}

pub struct Generator<'a> {
    pub choices: &'a mut Choices,
    /// The variables, and the recursive calls that are known to end.
    pub scope: Vec<(Expr, Type)>,
    pub is_plain: bool,
    /// The position in the choices from which every expression is a leaf.
    pub limit: usize,
    names: Name,
}

pub fn program(choices: &mut Choices) -> Program {
    let (is_plain, is_bounded) = (!choices.one_in(2), choices.one_in(3));
    let mut generator = Generator { choices, scope: Vec::new(), is_plain, limit: 0, names: 0 };
    let mut types = vec![generator.data_type(2)];
    for _ in 0..generator.choices.below(3) {
        types.push(if generator.choices.one_in(3) { generator.data_type(1) } else { types[0].clone() });
    }
    generator.scope = Vec::new();
    let mut functions = Vec::new();
    for _ in 0..generator.choices.pick(&[0, 0, 1, 1, 2]) {
        let (of, result) =
            (generator.choices.pick(&types), generator.choices.pick(&[&types[..], &[Type::Bool]].concat()));
        generator.make_room();
        functions.push(generator.functions_on(&of, &result, 2));
    }
    let mut conjuncts = Vec::new();
    let unknowns = types.iter().map(|ty| generator.unknown(ty, is_bounded, &mut conjuncts)).collect();
    for _ in 0..=generator.choices.below(3) {
        generator.make_room();
        let depth = generator.choices.pick(&[1, 2, 2, 3]);
        conjuncts.push(match generator.choices.below(3) {
            2 if !functions.is_empty() => {
                let ty = generator.choices.pick(&types);
                Expr::binary(generator.call_in_scope(&ty, 1), "==", generator.expr(&ty, 1))
            }
            _ => generator.expr(&Type::Bool, depth),
        });
    }
    let result = generator.choices.one_in(3).then(|| {
        generator.make_room();
        let ty = generator.type_in_use();
        generator.expr(&ty, 3)
    });
    Program { functions, unknowns, conjuncts, result, is_plain, is_bounded }
}

impl Generator<'_> {
    /// Most programs are kept small, since those are quicker to check and more often have answers.
    fn make_room(&mut self) {
        self.limit = self.choices.pick(&[10, 15, 20, 30, 40, 100]) + self.choices.position();
    }

    fn unknown(&mut self, ty: &Type, is_bounded: bool, conjuncts: &mut Vec<Expr>) -> Unknown {
        let name = self.bind(ty);
        let declared = (ty.has_syntax() && self.choices.one_in(2)).then(|| ty.clone());
        if let Some(samples) = declared.as_ref().and_then(Type::values) {
            return Unknown { name, declared, samples };
        }
        if is_bounded && *ty == Type::Int {
            conjuncts.push(Expr::call("between", [Expr::int(-2), Expr::int(2), Expr::Var(name)]));
            return Unknown { name, declared, samples: (-2..=2).map(Value::Int).collect() };
        }
        // Only a constraint keeps this `enumerate` from going on for ever.
        if is_bounded && declared == Some(Type::Nat) && self.choices.one_in(2) {
            let (var, next) = (Expr::Var(name), |n| Value::data("S", [n]));
            let samples = vec![Value::data("Z", []), next(Value::data("Z", []))];
            conjuncts.push(Expr::binary(var.clone(), "!=", Expr::Constant(next(next(Value::Wildcard)))));
            conjuncts.push(Expr::call("enumerate", [var]));
            return Unknown { name, declared, samples };
        }
        let (mut random, mut samples) = (Random(self.choices.below(1000) as u64), Vec::new());
        for round in 0..if is_bounded { 4 } else { 16 } {
            let sample = value(ty, 1 + round % 3, &mut |bound| random.below(bound));
            let sample = if declared.is_none() && round % 4 == 3 { spoiled(sample, &mut random) } else { sample };
            if !samples.contains(&sample) {
                samples.push(sample);
            }
        }
        if is_bounded {
            conjuncts.push(Expr::call("member", [Expr::Var(name), Expr::Constant(Value::list(samples.clone()))]));
        }
        Unknown { name, declared, samples }
    }

    fn name(&mut self) -> Name {
        self.names += 1;
        self.names
    }

    pub fn bind(&mut self, ty: &Type) -> Name {
        let name = self.name();
        self.scope.push((Expr::Var(name), ty.clone()));
        name
    }

    pub fn value(&mut self, ty: &Type, depth: usize) -> Value {
        value(ty, depth, &mut |bound| self.choices.below(bound))
    }

    pub fn data_type(&mut self, depth: usize) -> Type {
        match self.choices.below(if depth == 0 { 10 } else { 16 }) {
            0 | 1 => Type::Nat,
            2..=4 => Type::Int,
            5 => Type::Bool,
            6 => Type::Colour,
            7 => Type::Text,
            8 => Type::Any,
            9 => Type::Tree,
            10..=12 => self.data_type(depth - 1).list(),
            13 => Type::Maybe(self.data_type(depth - 1).into()),
            _ => self.data_type(depth - 1).and(&self.data_type(0)),
        }
    }

    pub fn finite_type(&mut self) -> Type {
        self.choices.pick(&[Type::Bool, Type::Colour, Type::Maybe(Type::Bool.into()), Type::Bool.and(&Type::Bool)])
    }

    pub fn has_in_scope(&self, ty: &Type) -> bool {
        self.scope.iter().any(|(_, of)| of == ty || *of == Type::Any || *of == ty.list())
    }

    pub fn data_type_in_scope(&mut self) -> Type {
        let types = self.scope.iter().map(|(_, ty)| ty.clone()).filter(|ty| !matches!(ty, Type::Function(..)));
        let types: Vec<_> = types.collect();
        if types.is_empty() { Type::Int } else { self.choices.pick(&types) }
    }

    /// Mostly the type of a variable or of its items, so that the variables get used.
    pub fn type_in_use(&mut self) -> Type {
        match (self.choices.below(10), self.data_type_in_scope()) {
            (6 | 7, Type::List(item)) => (*item).clone(),
            (8, ty) => ty.and(&self.data_type_in_scope()),
            (9, _) => self.data_type(1),
            (_, ty) => ty,
        }
    }

    /// Favours the constructors that have fields.
    pub fn variant(&mut self, ty: &Type) -> (&'static str, Vec<Type>) {
        let mut variants = ty.variants();
        variants.extend(variants.last().cloned().filter(|(_, fields)| !fields.is_empty()));
        self.choices.pick(&variants)
    }

    /// Leaves the pattern's variables in scope.
    pub fn pattern(&mut self, ty: &Type, depth: usize) -> Pattern {
        match self.choices.below(if depth == 2 { 16 } else { 5 }) {
            0 => Expr::WILDCARD,
            form if form == 1 || depth == 0 || matches!(ty, Type::Function(..)) => Expr::Var(self.bind(ty)),
            2 | 3 if *ty == Type::Any => {
                let ty = self.choices.pick(&[ty.list(), ty.and(ty), Type::Maybe(ty.clone().into())]);
                self.pattern(&ty, depth)
            }
            _ if ty.variants().is_empty() => Expr::Constant(self.value(ty, 1)),
            _ => {
                let (name, fields) = self.variant(ty);
                Expr::Data(name, fields.iter().map(|field| self.pattern(field, depth - 1)).collect())
            }
        }
    }

    pub fn functions(&mut self, result: &Type, depth: usize) -> Rc<[Function]> {
        let of = self.type_in_use();
        self.functions_on(&of, result, depth.max(1))
    }

    /// One or two functions that call each other on a smaller first argument, which they leave in scope.
    fn functions_on(&mut self, of: &Type, result: &Type, depth: usize) -> Rc<[Function]> {
        let second = self.choices.one_in(2).then(|| self.choices.pick(&[of.clone(), result.clone()]));
        let rest = second.as_ref().map_or(result.clone(), |second| second.to(result));
        let names: Vec<_> = (0..=usize::from(self.choices.one_in(5))).map(|_| self.name()).collect();
        let define = |&name| {
            let scope = self.scope.len();
            let (first, other) = (self.bind(of), second.as_ref().map(|ty| self.bind(ty)));
            let body = self.recursion(Expr::Var(first), of, (&names, &rest), result, depth);
            self.scope.truncate(scope);
            let body = other.into_iter().fold(body, |body, other| Expr::Lambda((Expr::Var(other), body).into()));
            Function { name, code: (Expr::Var(first), body).into() }
        };
        let group = names.iter().map(define).collect();
        self.scope.extend(names.iter().map(|name| (Expr::Var(*name), of.to(&rest))));
        group
    }

    fn recursion(&mut self, on: Expr, of: &Type, callees: (&[Name], &Type), result: &Type, depth: usize) -> Expr {
        let step = |this: &mut Self, smaller: Vec<Expr>| {
            let calls = smaller.into_iter().map(|smaller| Expr::Var(this.choices.pick(callees.0)).apply(smaller));
            let calls: Vec<_> = calls.map(|call| (call, callees.1.clone())).collect();
            this.scope.extend(calls.iter().chain(&calls).cloned());
            this.expr(result, depth)
        };
        if *of == Type::Int {
            let (ends, base) = (Expr::binary(on.clone(), "<=", Expr::int(0)), self.expr(result, 1));
            return Expr::If(Box::new([ends, base, step(self, vec![Expr::binary(on, "-", Expr::int(1))])]));
        }
        let mut arms =
            if of.variants().is_empty() || self.choices.one_in(4) { self.arms(of, result, 1) } else { vec![] };
        for (name, fields) in of.variants() {
            let scope = self.scope.len();
            let parts: Vec<_> = fields.iter().map(|field| Expr::Var(self.bind(field))).collect();
            let smaller = parts.iter().zip(&fields).filter(|(_, field)| *field == of).map(|(part, _)| part.clone());
            let arm = Arm { body: step(self, smaller.collect()), pattern: Expr::Data(name, parts), guard: None };
            arms.insert(arms.len() - self.choices.below(arms.len() + 1), arm);
            self.scope.truncate(scope);
        }
        Expr::Match(on.into(), arms)
    }
}
