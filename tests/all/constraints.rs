//! What is known of an unknown holds, whichever goal comes first and however large its numbers are.

use relish::Integers;

use crate::support::{check, check_with, settings};

#[test]
fn a_boolean_stays_one_when_it_is_joined_to_a_constrained_unknown() {
    for join in ["b == x", "x == b"] {
        let query = format!("exists (b : Bool) x. x != A && {join} && member x [C, true]");
        check(&query, &["b = true, x = true", "-- 1 answer, no more"]);
    }
}

#[test]
fn a_numeral_cannot_do_without_its_zero() {
    check("data Nat = Z | S(Nat)\nexists (n : Nat). absent Z n", &["-- no answers"]);
}

#[test]
fn a_constructor_is_absent_from_any_integer() {
    check("exists x. is_int x && not (absent A x)", &["-- no answers"]);
    check("exists x b. is_int x && b == absent A x", &["x = _0, b = true where _0 : Int", "-- 1 answer, no more"]);
}

#[test]
fn an_unknown_is_ordered_against_a_known_string() {
    for order in [r#"x < "b""#, r#""b" > x"#] {
        check(&format!(r#"exists x. {order} && member x ["a", "b", "c"]"#), &[r#"x = "a""#, "-- 1 answer, no more"]);
    }
}

#[test]
fn arithmetic_on_long_numbers_is_exact() {
    let query = "let a = -100000000000000000007 in [a + 10, a - 10, a * 10, a / 10, a % 10]";
    let results = "-99999999999999999997, -100000000000000000017, -1000000000000000000070, -10000000000000000000, -7";
    check(query, &[&format!("[{results}]")]);
}

#[test]
fn bounds_that_meet_fix_an_unknown_of_any_size() {
    for n in ["5", "9223372036854775807", "-100000000000000000000"] {
        check(&format!("exists x. x >= {n} && x <= {n}"), &[&format!("x = {n}"), "-- 1 answer, no more"]);
    }
}

/// The long numbers make each case count for much, so this takes more effort than an unbounded goal is allowed.
#[test]
fn a_bounded_goal_is_decided_whatever_the_effort() {
    let bounds = format!("let b = 1{} in all (between b (b + 120)) [_x, _y]", "0".repeat(300));
    check(&format!("exists _x _y. ({bounds}) && (_x * _x + _y * _y) % 4 == 3"), &["-- no answers"]);
}

#[test]
fn a_printed_product_has_only_the_parentheses_that_it_needs() {
    let lines = ["x = _0, y = _1 where 2 * _0 / _1 == _0 * _1 % 3", "-- 1 answer, no more"];
    check_with(settings(|it| it.integers = Integers::Symbolic), "exists x y. 2 * x / y == x * y % 3", &lines);
}
