//! A negation on an unknown that nothing decides.

use crate::support::{check, check_with, run, within};

const FACTS: &str = "let likes a b = member (a, b) [(Ann, Tea), (Ann, Jam), (Bob, Tea)]\n";
const ONE: &str = "-- 1 answer, no more";

#[track_caller]
fn gives(query: &str, expected: &[&str]) {
    check(&format!("{FACTS}{query}"), expected);
}

#[test]
fn its_answers_become_disequalities() {
    gives("exists x. not (likes x _)", &["x = _0 where _0 != Ann, _0 != Bob", ONE]);
    gives("exists x. not (exists y. x == S(y))", &["x = _0 where _0 != S(_)", ONE]);
    gives("exists x y. not (exists z. x == z && y == z)", &["x = _0, y = _1 where _0 != _1", ONE]);
    gives("exists x. not (exists y. x != y)", &["-- no answers"]);
    gives("exists x. not (exists y. likes y x && y == Cy)", &["x = _0", ONE]);
}

#[test]
fn a_negation_inside_it_gives_values() {
    gives(
        "exists food. not (exists p. member p [Ann, Bob] && not (exists q. q == p && likes q food))",
        &["food = Tea", ONE],
    );
    gives("exists x. not (exists y. y == x && y != 3)", &["x = 3", ONE]);
}

#[test]
fn what_no_disequality_can_say_still_stops() {
    let stopped = "-- stopped after 0 answers: a negation waits on `x`, which nothing decides\n";
    for goal in
        ["exists y. x == (y, y)", "exists y. x == S(y) && y != Z", "exists y. x == 2 * y", "exists y. length x == y"]
    {
        assert_eq!(run(&format!("exists x. not ({goal})")).stdout, stopped, "{goal}");
    }
}

#[test]
fn a_tabled_test_is_denied_round_its_cycles() {
    let edges = "let edge a b = member (a, b) [(1, 2), (2, 3), (3, 1), (4, 5)]\n";
    for body in [
        "a == c || any (fun b -> edge a b && r b c) [1, 2, 3, 4, 5]",
        "any (fun b -> edge a b && r b c) [1, 2, 3, 4, 5] || a == c",
        "(exists b. edge a b && b == c) || any (fun b -> edge a b && r b c) [1, 2, 3, 4, 5]",
    ] {
        let source = format!("{edges}tabled letrec r a c = {body}\nexists d. not (r 1 d)");
        check(&source, &["d = _0 where _0 != 1, _0 != 2, _0 != 3", ONE]);
    }
    let large = "tabled letrec r a c = a == c || any (fun b -> r b c) [(a + 1) % 500, (a * 5 + 2) % 500]
length (grab all (exists d. not (r 1 d)))";
    check_with(within(100_000), large, &["1"]);
}

#[test]
fn an_error_in_a_cycle_is_not_taken_for_false() {
    let source = "tabled letrec g n = n != 0 && h n\nand h n = if n == 1 then error Odd else g n\nexists n. not (h n)";
    check(source, &["n = 0", "n = _0 where _0 != 0, _0 != 1", "-- 2 answers, no more"]);
}

#[test]
fn a_negation_inside_a_table_gives_disequalities_too() {
    let lonely = "tabled let lonely x = x == Ann || not (likes x _)\nexists x. lonely x";
    gives(lonely, &["x = Ann", "x = _0 where _0 != Ann, _0 != Bob", "-- 2 answers, no more"]);
    let cycle = "tabled letrec odd x y = odd y x || (y == Cy && not (likes x _))\nexists x. odd Cy x";
    gives(cycle, &["x = Cy", "x = _0 where _0 != Ann, _0 != Bob, _0 != Cy", "-- 2 answers, no more"]);
}
