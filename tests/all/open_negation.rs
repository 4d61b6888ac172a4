//! A negation on an unknown that nothing decides.

use crate::support::{check, run};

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
