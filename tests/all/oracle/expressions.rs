//! Generates expressions of a wanted type. Unknowns that are not declared to have their type bring in the type faults.
//!
//! Invariant: without unknowns every expression ends, compares no functions, and does not depend on the order of the
//! answers of a `grab`.

use super::generate::Generator;
use super::tree::{Arm, Blank, Call, Expr, Range, Search, Type, Value};

const ORDERINGS: [&str; 4] = ["<", "<=", ">", ">="];

impl Generator<'_> {
    pub fn expr(&mut self, ty: &Type, depth: usize) -> Expr {
        let (start, scope) = (self.choices.position(), self.scope.len());
        let form = self.choices.below(24);
        let expr = if depth == 0 || start > self.limit { self.leaf(ty) } else { self.form(form, ty, depth - 1) };
        self.scope.truncate(scope);
        self.choices.end_part(start);
        expr
    }

    fn form(&mut self, form: usize, ty: &Type, depth: usize) -> Expr {
        let is_data = !matches!(ty, Type::Function(..));
        match form {
            0 => self.leaf(ty),
            1..=3 if *ty != Type::Bool => self.leaf(ty),
            13..=15 => {
                let of = self.type_in_use();
                Expr::Match(self.expr(&of, depth.min(1)).into(), self.arms(&of, ty, depth))
            }
            16 => Expr::If(Box::new([self.expr(&Type::Bool, depth), self.expr(ty, depth), self.expr(ty, depth)])),
            17 => {
                let of = if self.choices.one_in(3) { self.type_in_use().to(ty) } else { self.type_in_use() };
                let value = self.expr(&of, depth);
                let pattern = if self.choices.one_in(4) { self.pattern(&of, 1) } else { Expr::Var(self.bind(&of)) };
                Expr::Let(Box::new([pattern, value, self.expr(ty, depth)]))
            }
            18 | 19 => self.call_in_scope(ty, depth),
            20 => {
                let body = self.raising(ty, depth);
                Expr::Try(body.into(), self.arms(&Type::Any, ty, depth.min(1)))
            }
            21 if is_data => match self.choices.below(7) {
                0 => self.call("head", &[ty.list()], depth),
                1 => self.call("fst", &[ty.and(&Type::Int)], depth),
                2 => self.call("snd", &[Type::Colour.and(ty)], depth),
                3 => self.call("nth", &[Type::Int, ty.list()], depth),
                4 => self.call("error", &[Type::Any], 0),
                5 => Expr::LetRec(self.functions(ty, depth), self.call_in_scope(ty, depth).into()),
                _ => {
                    let item = self.type_in_use();
                    self.call("foldl", &[ty.to(&item.to(ty)), ty.clone(), item.list()], depth)
                }
            },
            22 if !self.is_plain => match self.choices.below(6) {
                0 | 1 => self.call("amb", &[ty.clone(), ty.clone()], depth),
                2 if is_data => self.call("one_of", &[ty.list()], depth),
                3 => Expr::call("fail", [Expr::Data("", vec![])]),
                _ => {
                    let of = self.finite_type();
                    Expr::Free(self.bind(&of), of, self.expr(ty, depth).into())
                }
            },
            _ => self.of_type(ty, depth),
        }
    }

    /// An expression that is likely to raise.
    fn raising(&mut self, ty: &Type, depth: usize) -> Expr {
        if self.choices.one_in(2) {
            let test = self.expr(&Type::Bool, depth);
            return Expr::If(Box::new([test, self.call("error", &[Type::Any], 0), self.expr(ty, depth)]));
        }
        self.expr(ty, depth + 1)
    }

    fn leaf(&mut self, ty: &Type) -> Expr {
        let fits = |of: &Type| of == ty || (*ty == Type::Any && !matches!(of, Type::Function(..)));
        let mut options: Vec<_> = self.scope.iter().filter(|(_, of)| fits(of)).map(|(expr, _)| expr.clone()).collect();
        let is_function = matches!(ty, Type::Function(..));
        if options.is_empty() && !is_function {
            options.extend(self.scope.iter().filter(|(_, of)| *of == Type::Any).map(|(expr, _)| expr.clone()));
        }
        match self.choices.below(4) {
            1.. if !options.is_empty() => self.choices.pick(&options),
            _ if is_function => self.of_type(ty, 0),
            _ => Expr::Constant(self.value(ty, 2)),
        }
    }

    fn call(&mut self, name: &'static str, parameters: &[Type], depth: usize) -> Expr {
        Expr::call(name, parameters.iter().map(|ty| self.expr(ty, depth)))
    }

    fn operator(&mut self, operators: &[&'static str], ty: &Type, depth: usize) -> Expr {
        Expr::binary(self.expr(ty, depth), self.choices.pick(operators), self.expr(ty, depth))
    }

    /// Applies a function in scope to as many arguments as give `ty`, which may be fewer than it takes.
    pub fn call_in_scope(&mut self, ty: &Type, depth: usize) -> Expr {
        let mut options = Vec::new();
        for (function, of) in self.scope.iter().rev() {
            let (mut of, mut parameters) = (of, Vec::new());
            while let Type::Function(parameter, result) = of {
                parameters.push((**parameter).clone());
                of = result;
                options.extend((of == ty).then(|| (function.clone(), parameters.clone())));
            }
        }
        if options.is_empty() {
            let parameter = self.type_in_use();
            options.push((self.expr(&parameter.to(ty), depth), vec![parameter]));
        }
        let (function, parameters) = self.choices.pick(&options);
        parameters.iter().fold(function, |function, of| function.apply(self.expr(of, depth.min(1))))
    }

    pub fn arms(&mut self, of: &Type, ty: &Type, depth: usize) -> Vec<Arm> {
        let count = 1 + self.choices.below(4);
        let arm = |at| {
            let scope = self.scope.len();
            let catches_all = at + 1 == count && self.choices.one_in(2);
            let pattern = self.pattern(of, if catches_all { 0 } else { 2 });
            let guard = (!catches_all && self.choices.one_in(4)).then(|| self.expr(&Type::Bool, depth.clamp(1, 2)));
            let arm = Arm { pattern, guard, body: self.expr(ty, depth) };
            self.scope.truncate(scope);
            arm
        };
        (0..count).map(arm).collect()
    }

    /// A form that only this type has.
    fn of_type(&mut self, ty: &Type, depth: usize) -> Expr {
        match ty {
            Type::Bool => self.test(depth),
            Type::Int => self.integer(depth),
            Type::Text if self.choices.one_in(3) => self.call("cat", &[Type::Text, Type::Text], depth),
            Type::Text => self.leaf(ty),
            Type::Any => {
                let ty = self.data_type(1);
                self.expr(&ty, depth + usize::from(ty != Type::Any))
            }
            Type::Function(parameter, result) => {
                let scope = self.scope.len();
                let pattern =
                    if self.choices.one_in(8) { self.pattern(parameter, 1) } else { Expr::Var(self.bind(parameter)) };
                let body = self.expr(result, depth.max(1));
                self.scope.truncate(scope);
                Expr::Lambda((pattern, body).into())
            }
            Type::List(item) if self.choices.one_in(2) => self.list(item, depth),
            Type::Pair(..) if self.choices.one_in(8) => {
                let name = self.choices.pick(&["min", "max"]);
                self.call(name, &[ty.clone(), ty.clone()], depth)
            }
            _ => {
                let (name, fields) = self.variant(ty);
                Expr::Data(name, fields.iter().map(|field| self.expr(field, depth)).collect())
            }
        }
    }

    pub fn test(&mut self, depth: usize) -> Expr {
        let of = self.type_in_use();
        match self.choices.below(32) {
            0..=5 => self.operator(&["==", "==", "!="], &of, depth),
            6 | 7 => {
                let mut sides = [self.expr(&of, depth), self.with_wildcards(&of, 2)];
                sides.rotate_left(self.choices.below(2));
                Expr::Binary(self.choices.pick(&["!=", "=="]), sides.into())
            }
            8 => self.operator(&["!=", "=="], &of.and(&of), depth.max(1)),
            9..=11 => self.operator(&["&&", "||"], &Type::Bool, depth.max(1)),
            12 | 13 => self.call("not", &[Type::Bool], depth.max(1)),
            14 | 15 if of == Type::Text => {
                let bound = Expr::Constant(self.value(&of, 0));
                Expr::binary(self.expr(&of, depth), self.choices.pick(&ORDERINGS), bound)
            }
            14..=16 if self.has_in_scope(&Type::Int) => self.operator(&ORDERINGS, &Type::Int, depth),
            17 => {
                let name = self.choices.pick(&["is_int", "is_string"]);
                self.call(name, &[Type::Any], depth)
            }
            18 => self.call("absent", &[Type::Any, of], depth),
            19 => match self.choices.below(5) {
                0 => self.call("distinct", &[of.list()], depth),
                1 => self.call("all", &[of.to(&Type::Bool), of.list()], depth),
                2 => self.call("any", &[of.to(&Type::Bool), of.list()], depth),
                3 => Expr::call("raises", [Expr::Lambda((Expr::WILDCARD, self.raising(&of, depth)).into())]),
                _ => self.call("member", &[of.clone(), of.list()], depth),
            },
            20 | 21 if !self.is_plain => {
                Expr::Either((0..=self.choices.below(3)).map(|_| self.expr(&Type::Bool, depth.max(1))).collect())
            }
            22 | 23 if !self.is_plain => Expr::Exists(self.search(depth).0.into()),
            24 => {
                let (search, item) = self.search(depth);
                Expr::call("member", [self.expr(&item, 0), Expr::Grab(None, search.into())])
            }
            25 if self.choices.one_in(2) => {
                Expr::call("member", [self.expr(&of, 0), Expr::Results(self.expr(&of, depth).into())])
            }
            26 | 27 => self.operator(&ORDERINGS, &of, depth),
            28 => self.operator(&ORDERINGS, &of.and(&Type::Int), depth.max(1)),
            29 if self.choices.one_in(2) => self.call("enumerate", &[of], depth.min(1)),
            30 | 31 if !self.is_plain => Expr::Blank(self.blank(&of, depth).into()),
            _ => self.operator(&["==", "!="], &of, depth),
        }
    }

    fn blank(&mut self, item: &Type, depth: usize) -> Blank {
        let (scope, list) = (self.scope.len(), self.expr(&item.list(), depth.min(1)));
        let (name, goal) = (self.bind(item), self.expr(&Type::Bool, depth.max(1)));
        self.scope.truncate(scope);
        let call =
            self.choices.pick(&[Call::Alone, Call::InData, Call::Partial, Call::OfVariable, Call::PartialOfVariable]);
        Blank { name, list, goal, call, is_hidden: self.choices.one_in(4) }
    }

    fn integer(&mut self, depth: usize) -> Expr {
        match self.choices.below(14) {
            0..=4 => self.operator(&["+", "-"], &Type::Int, depth),
            5 | 6 => self.operator(&["*", "/", "%"], &Type::Int, depth),
            7 | 8 => {
                let factor = Expr::int(self.choices.pick(&[2, 3, -2]));
                Expr::binary(self.expr(&Type::Int, depth), self.choices.pick(&["*", "/", "%"]), factor)
            }
            9 => Expr::Negate(self.expr(&Type::Int, depth).into()),
            10 => match self.choices.pick(&["abs", "min", "max", "sum"]) {
                "abs" => self.call("abs", &[Type::Int], depth),
                "sum" => self.call("sum", &[Type::Int.list()], depth),
                name => self.call(name, &[Type::Int, Type::Int], depth),
            },
            11 | 12 => {
                let item = self.type_in_use();
                self.call("length", &[item.list()], depth)
            }
            // How often an answer comes is fixed only in a plain program.
            _ => {
                let count = self.choices.pick(if self.is_plain { &[None, Some(1), Some(2)] } else { &[None, Some(1)] });
                let answers = Expr::Grab(count, self.search(depth).0.into());
                Expr::call("length", [if self.is_plain { answers } else { Expr::call("nub", [answers]) }])
            }
        }
    }

    fn list(&mut self, item: &Type, depth: usize) -> Expr {
        let list = item.list();
        match (self.choices.below(12), item) {
            (0..=2, _) => self.operator(&["++"], &list, depth),
            (3, _) => {
                let name = self.choices.pick(&["reverse", "tail", "nub"]);
                self.call(name, &[list], depth)
            }
            (4, _) => {
                let from = self.type_in_use();
                self.call("map", &[from.to(item), from.list()], depth)
            }
            (5, _) => self.call("filter", &[item.to(&Type::Bool), list], depth),
            (6, _) => {
                let name = self.choices.pick(&["take", "drop"]);
                self.call(name, &[Type::Int, list], depth)
            }
            (7, Type::Int) | (8, Type::Pair(..) | Type::Colour) => self.call("sort", &[list], depth),
            (7, Type::Text) => self.call("chars", &[Type::Text], depth),
            (7, Type::Pair(a, b)) => self.call("zip", &[a.list(), b.list()], depth),
            _ => Expr::list((0..=self.choices.below(3)).map(|_| self.expr(item, depth)).collect()),
        }
    }

    fn with_wildcards(&mut self, ty: &Type, depth: usize) -> Expr {
        let ty = if *ty == Type::Any { &self.data_type(1) } else { ty };
        match self.choices.below(3) {
            0 if depth < 2 => Expr::Constant(Value::Wildcard),
            form if depth == 0 || ty.variants().is_empty() || (depth, form) == (1, 1) => self.leaf(ty),
            _ => {
                let (name, fields) = self.variant(ty);
                Expr::Data(name, fields.iter().map(|field| self.with_wildcards(field, depth - 1)).collect())
            }
        }
    }

    /// Also gives the type of the items of its `grab`.
    fn search(&mut self, depth: usize) -> (Search, Type) {
        let (scope, of) = (self.scope.len(), self.type_in_use());
        let (range, types) = match self.choices.below(6) {
            0 => {
                let ty = self.finite_type();
                (Range::Finite(ty.clone()), vec![ty])
            }
            1 => (Range::Between(self.choices.pick(&[0, -1, 1]), self.choices.pick(&[2, 1, 0])), vec![Type::Int]),
            2 => (Range::Among(self.expr(&of.list(), depth.min(1))), vec![of]),
            3 => (Range::Splits(self.expr(&of.list(), depth.min(1))), vec![of.list(), of.list()]),
            _ => {
                let value = self.expr(&of, depth.min(1));
                let pattern = self.pattern(&of, 2);
                (
                    Range::Shape(value, if self.scope.len() == scope { Expr::Var(self.bind(&of)) } else { pattern }),
                    vec![],
                )
            }
        };
        types.iter().for_each(|ty| _ = self.bind(ty));
        let names = self.scope[scope..]
            .iter()
            .filter_map(|(var, _)| if let Expr::Var(name) = var { Some(*name) } else { None });
        let names = names.collect();
        let item = match &self.scope[scope..] {
            [(_, only)] => only.clone(),
            [(_, first), (_, second)] => first.and(second),
            _ => Type::Any,
        };
        let search =
            Search { names, range, goal: self.expr(&Type::Bool, depth.max(1)), range_last: self.choices.one_in(3) };
        self.scope.truncate(scope);
        (search, item)
    }
}
