//! Random arithmetic goals, run as source, against plain enumeration. `PROPTEST_CASES` runs more of them.

use std::fmt;

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use relish::{Integers, Settings};

use crate::support::{check, check_with, run_with, settings};

const NAMES: [&str; 3] = ["x", "y", "z"];
const RADIUS: i64 = 3;

#[derive(Clone, Debug)]
enum Expr {
    Number(i64),
    Unknown(usize),
    Not(Box<Expr>),
    Binary(&'static str, Box<(Expr, Expr)>),
}

impl Expr {
    /// `None` where it divides by zero. Booleans are 0 and 1.
    fn at(&self, point: [i64; 3]) -> Option<i64> {
        let (op, (a, b)) = match self {
            Expr::Number(n) => return Some(*n),
            Expr::Unknown(place) => return Some(point[*place]),
            Expr::Not(inner) => return Some(1 - inner.at(point)?),
            Expr::Binary(op, operands) => (*op, &**operands),
        };
        let a = a.at(point)?;
        if matches!((op, a), ("&&", 0) | ("||", 1)) {
            return Some(a);
        }
        let b = b.at(point)?;
        Some(match op {
            "&&" | "||" => b,
            "+" => a + b,
            "-" => a - b,
            "*" => a * b,
            "/" => a.checked_div(b)?,
            "%" => a.checked_rem(b)?,
            "==" => (a == b).into(),
            "!=" => (a != b).into(),
            "<" => (a < b).into(),
            "<=" => (a <= b).into(),
            ">" => (a > b).into(),
            ">=" => (a >= b).into(),
            _ => unreachable!("{op}"),
        })
    }
}

impl fmt::Display for Expr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Expr::Number(n) => write!(f, "({n})"),
            Expr::Unknown(place) => f.write_str(NAMES[*place]),
            Expr::Not(inner) => write!(f, "(not {inner})"),
            Expr::Binary(op, operands) => write!(f, "({} {op} {})", operands.0, operands.1),
        }
    }
}

fn binary(ops: &'static [&'static str], operand: BoxedStrategy<Expr>) -> impl Strategy<Value = Expr> {
    (select(ops), operand.clone(), operand).prop_map(|(op, a, b)| Expr::Binary(op, Box::new((a, b))))
}

fn goal() -> impl Strategy<Value = Expr> {
    let leaf = prop_oneof![2 => (0..3usize).prop_map(Expr::Unknown), 1 => (-4..=4i64).prop_map(Expr::Number)];
    let term = leaf.prop_recursive(2, 4, 2, |term| binary(&["+", "-", "*", "/", "%"], term));
    binary(&["==", "!=", "<", "<=", ">", ">="], term.boxed()).prop_recursive(3, 6, 2, |goal| {
        prop_oneof![3 => binary(&["&&", "||"], goal.clone()), 1 => goal.prop_map(|goal| Expr::Not(Box::new(goal)))]
    })
}

fn points() -> impl Iterator<Item = [i64; 3]> {
    let range = || -RADIUS..=RADIUS;
    range().flat_map(move |x| range().flat_map(move |y| range().map(move |z| [x, y, z])))
}

fn bounds() -> String {
    format!("all (between (-{RADIUS}) {RADIUS}) [x, y, z]")
}

/// Checks that `query` gives exactly the points where `goal` is true, each once.
fn check_points(query: &str, goal: &Expr) {
    let solutions = points().filter(|&point| goal.at(point) == Some(1));
    let mut lines: Vec<String> = solutions.map(|[x, y, z]| format!("x = {x}, y = {y}, z = {z}")).collect();
    lines.push(match lines.len() {
        0 => "-- no answers".to_string(),
        1 => "-- 1 answer, no more".to_string(),
        count => format!("-- {count} answers, no more"),
    });
    check(&format!("grab all (exists x y z. {query})"), &lines.iter().map(String::as_str).collect::<Vec<_>>());
}

fn config() -> ProptestConfig {
    ProptestConfig { rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..ProptestConfig::default() }
}

fn with(integers: Integers) -> Settings {
    settings(|it| it.integers = integers)
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn answers_are_those_of_enumeration(goal in goal(), bounds_first: bool) {
        let query = if bounds_first { format!("{} && {goal}", bounds()) } else { format!("{goal} && {}", bounds()) };
        check_points(&query, &goal);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: config().cases / 3, ..config() })]

    #[test]
    fn symbolic_answers_paste_back(goal in goal()) {
        let output = run_with(with(Integers::Symbolic), &format!("grab all (exists x y z. {} && {goal})", bounds()));
        let arm = |answer: &str| {
            let (values, constraints) = answer.split_once(" where ").unwrap_or((answer, "true"));
            let parts = values.split(", ").map(|value| value.replace('=', "=="));
            let parts = parts.chain(constraints.split(", ").filter(|part| !part.contains(':')).map(str::to_string));
            format!("| (exists _0 _1 _2 _3 _4 _5. {})", parts.collect::<Vec<_>>().join(" && "))
        };
        let arms: String = output.stdout.lines().filter(|line| !line.starts_with("-- ")).map(arm).collect();
        // The wider bounds make sure that the search ends, and still show a bound that was wrongly dropped.
        check_points(&format!("all (between (-5) 5) [x, y, z] && either | false {arms} end"), &goal);
    }
}

#[test]
fn each_mode_gives_its_own_answers() {
    let query = "grab 3 (exists x. abs x > 3)";
    check_with(with(Integers::Witness), query, &["x = 4", "x = -4", "-- 2 answers, no more"]);
    let symbolic = ["x = _0 where 3 < _0", "x = _0 where _0 < -3", "-- 2 answers, no more"];
    check_with(with(Integers::Symbolic), query, &symbolic);
    let even = ["x = _0 where _0 % 2 == 0", "-- 1 answer, no more"];
    check_with(with(Integers::Symbolic), "grab all (exists x _y. x == 2 * _y)", &even);
}

#[test]
fn an_undecided_goal_is_never_called_impossible() {
    for unknowns in ["x y", "_x _y"] {
        let mut settings = Settings::default();
        settings.limits.max_steps = Some(2000);
        let (x, y) = unknowns.split_once(' ').unwrap();
        let output =
            run_with(settings, &format!("grab all (exists {unknowns}. {x} > 0 && {x} * {x} == 2 * {y} * {y})"));
        assert!(output.stdout.starts_with("-- stopped after 0 answers"), "{output:?}");
    }
}

const SQUARINGS: &str = "letrec square n x = if n == 0 then x else square (n - 1) (x * x)";

#[test]
fn coefficients_too_long_to_reduce_lose_no_answer() {
    let source = format!(
        "{SQUARINGS}\nlet k = square 15 3
exists x y. between (-100) 100 x && between (-100) 100 y && 2 * k * x + 3 * k * y == k && x > 95
exists x y. (k + 1) * x + k * y == 2 * k + 1 && x >= 0 && y >= 0"
    );
    check(&source, &["x = 98, y = -65", "-- 1 answer, no more", "x = 1, y = 1", "-- 1 answer, no more"]);
}

#[test]
fn squaring_a_multiple_of_an_unknown_does_not_square_its_coefficient_for_ever() {
    check(&format!("{SQUARINGS}\nexists x. square 40 (3 * x) == 0"), &["x = 0", "-- 1 answer, no more"]);
}
