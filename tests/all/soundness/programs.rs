//! Seeded random programs: recursion, closures, data, errors, unknowns and now and then a type fault.
//!
//! Each branch starts a line of its own with `let _ = debug LINE in`, so a run tells which lines it got to.

use proptest::prelude::RngExt;
use proptest::test_runner::{RngAlgorithm, TestRng};

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Int,
    Bool,
    List,
    Function,
}
use Kind::{Bool, Function, Int, List};

pub struct Generator {
    random: TestRng,
    locals: Vec<(String, Kind)>,
    /// How many of `f0`, `f1`, ... can be called freely, and whether the next one can call itself.
    helpers: usize,
    recursive: bool,
    unknowns: bool,
}

impl Generator {
    pub fn new(seed: u64) -> Self {
        let random = TestRng::from_seed(RngAlgorithm::ChaCha, &[seed.to_le_bytes(); 4].concat());
        Self { random, locals: Vec::new(), helpers: 0, recursive: false, unknowns: seed.is_multiple_of(4) }
    }

    fn below(&mut self, limit: usize) -> usize {
        self.random.random_range(0..limit)
    }

    fn pick<'a>(&mut self, options: &[&'a str]) -> &'a str {
        options[self.below(options.len())]
    }

    fn number(&mut self) -> String {
        format!("({})", self.below(9) as i64 - 3)
    }

    /// Arguments for `main`.
    pub fn inputs(&mut self) -> String {
        let items: Vec<String> = (0..self.below(4)).map(|_| self.number()).collect();
        format!("{} {} [{}]", self.number(), self.number(), items.join(", "))
    }

    pub fn program(&mut self) -> String {
        let mut text = String::new();
        for helper in 0..self.below(3) {
            self.locals = [("n", Int), ("xs", List), ("g", Function)].map(|(name, kind)| (name.into(), kind)).into();
            let base = self.branch(Int, 2);
            self.recursive = true;
            text += &format!("letrec f{helper} n xs g = if n <= 0 then {base} else {}\n", self.branch(Int, 3));
            (self.helpers, self.recursive) = (helper + 1, false);
        }
        self.locals = [("a", Int), ("b", Int), ("xs", List)].map(|(name, kind)| (name.into(), kind)).into();
        let kind = [Int, Int, Bool, List][self.below(4)];
        text += &format!("let main a b xs = {}\nspec main (a : Int) (b : Int) (xs : [Int])\n", self.branch(kind, 4));
        text.lines().zip(1..).map(|(line, number): (_, u32)| line.replace("LINE", &number.to_string()) + "\n").collect()
    }

    fn branch(&mut self, kind: Kind, depth: usize) -> String {
        format!("(\n  let _ = debug LINE in {})", self.expr(kind, depth))
    }

    /// Some new names, and what `body` writes in their scope.
    fn with<const N: usize>(
        &mut self,
        kinds: [Kind; N],
        body: impl FnOnce(&mut Self) -> String,
    ) -> ([String; N], String) {
        let names: [String; N] = std::array::from_fn(|at| format!("v{}", self.locals.len() + at));
        self.locals.extend(names.clone().into_iter().zip(kinds));
        let body = body(self);
        self.locals.truncate(self.locals.len() - N);
        (names, body)
    }

    fn leaf(&mut self, kind: Kind) -> String {
        let names: Vec<String> =
            self.locals.iter().filter(|local| local.1 == kind).map(|local| local.0.clone()).collect();
        match kind {
            _ if self.below(150) == 0 => "\"oops\"".into(),
            _ if !names.is_empty() && self.below(4) > 0 => names[self.below(names.len())].clone(),
            Int => self.number(),
            Bool => self.pick(&["true", "false"]).into(),
            List => self.pick(&["[]", "[2]", "[1, 0]"]).into(),
            Function => self.pick(&["id", "abs", "(max 1)"]).into(),
        }
    }

    fn expr(&mut self, kind: Kind, depth: usize) -> String {
        let Some(d) = depth.checked_sub(1) else { return self.leaf(kind) };
        let text = match self.below(20) {
            0..=3 => format!("if {} then {} else {}", self.expr(Bool, d), self.branch(kind, d), self.branch(kind, d)),
            4 | 5 => {
                let bound = [Int, Int, Bool, List, Function][self.below(5)];
                let value = self.expr(bound, d);
                let ([name], body) = self.with([bound], |this| this.expr(kind, d));
                format!("let {name} = {value} in {body}")
            }
            6 | 7 => {
                let ([x, rest], arm) =
                    self.with([Int, List], |this| format!("when {} -> {}", this.expr(Bool, 1), this.branch(kind, d)));
                let other = self.pick(&["[]", "_", "_", "[_]", "0 :: _"]);
                format!(
                    "match {} with | {x} :: {rest} {arm} | {other} -> {} end",
                    self.expr(List, d),
                    self.branch(kind, d)
                )
            }
            8 => {
                let ([n], arm) = self.with([Int], |this| this.branch(kind, d));
                let other = self.pick(&["DivisionByZero", "NoMatch", "Empty", "_"]);
                format!(
                    "try {} with | Bad({n}) -> {arm} | {other} -> {} end",
                    self.expr(kind, depth),
                    self.branch(kind, 0)
                )
            }
            9 if self.below(2) == 0 => format!("error Bad({})", self.expr(Int, d)),
            10 if self.unknowns => format!("amb {} {}", self.expr(kind, d), self.expr(kind, d)),
            _ => self.special(kind, d),
        };
        format!("({text})")
    }

    fn special(&mut self, kind: Kind, d: usize) -> String {
        let (left, right) = (self.expr(Int, d), self.expr(Int, d.min(1)));
        match (kind, self.below(10)) {
            (Int, 0..=2) if self.recursive => {
                format!(
                    "f{} (n - {}) {} {}",
                    { self.helpers },
                    1 + self.below(2),
                    self.expr(List, d),
                    self.expr(Function, d)
                )
            }
            (Int, 0..=3) if self.helpers > 0 => {
                format!("f{} {right} {} {}", self.below(self.helpers), self.expr(List, d), self.expr(Function, d))
            }
            (Int, 4) => format!("{} {left}", self.expr(Function, d)),
            (Int, 5) => format!("{} {}", self.pick(&["sum", "length", "head"]), self.expr(List, d)),
            (Int, _) => format!("{left} {} {right}", self.pick(&["+", "+", "-", "-", "*", "/", "%"])),
            (Bool, 0 | 1) => format!("{} {} {}", self.expr(Bool, d), self.pick(&["&&", "||"]), self.branch(Bool, d)),
            (Bool, 2) => format!(
                "{} {} {}",
                self.expr(List, d),
                self.pick(&["==", "!="]),
                self.pick(&["xs", "[]", "[_]", "1 :: _"])
            ),
            (Bool, 3) => format!("not (between 0 {right} {left})"),
            (Bool, 4) if self.unknowns => format!("exists u. u + u == {left} && u < {right}"),
            (Bool, _) => format!("{left} {} {right}", self.pick(&["==", "!=", "<", "<=", ">", ">="])),
            (List, 0..=2) => format!("map {} {}", self.expr(Function, d), self.expr(List, d)),
            (List, 3) => format!("{} {}", self.pick(&["tail", "reverse", "take 2", "append xs"]), self.expr(List, d)),
            (List, 4) if self.unknowns => format!("grab all (exists u. member u [{left}, {right}])"),
            (List, _) => format!("{left} :: {}", self.expr(List, d)),
            (Function, 0) => format!("id {}", self.expr(Function, d)),
            (Function, _) => {
                let ([name], body) = self.with([Int], |this| this.branch(Int, d + 1));
                format!("fun {name} -> {body}")
            }
        }
    }
}
