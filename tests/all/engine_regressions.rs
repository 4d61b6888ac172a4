//! The smallest program for each fault that has been found in the engine.

use relish::{Integers, Settings, Strategy};

use crate::support::{check, check_with, run, run_with, settings};

/// The step limit turns a search that runs on into a failure.
fn within(steps: u64) -> Settings {
    settings(|it| it.limits.max_steps = Some(steps))
}

#[test]
fn a_match_on_a_waiting_grab_ends_if_its_unknowns_are_finite() {
    let member = "exists (b : Bool). member b (grab all (exists y. b == y))";
    check_with(within(10_000), member, &["b = false", "b = true", "-- 2 answers, no more"]);
    let length = "exists x. between 0 3 x && length (grab all (exists y. between 1 x y)) == 2";
    check_with(within(10_000), length, &["x = 2", "-- 1 answer, no more"]);
}

#[test]
fn a_loop_takes_only_its_share_of_a_breadth_first_search() {
    let source = "letrec spin n = spin n\nlength (grab 30 (exists x. either spin 0 | member x (range 1 30) end))";
    let mut settings = within(2_000_000);
    settings.strategy = Strategy::BreadthFirst;
    check_with(settings, source, &["30"]);
}

#[test]
fn an_inner_grab_has_all_its_answers_in_witness_mode() {
    let settings = settings(|it| it.integers = Integers::Witness);
    check_with(settings, "length (grab all (exists (b : Bool) n. between 1 3 n))", &["6"]);
}

#[test]
fn a_bare_expression_reports_the_error_of_a_parked_branch() {
    let output = run("let f n = if (exists k. k == n) then error T else 2\nf 707");
    assert!(output.status == 1 && output.stderr.contains("uncaught error: T"), "{output:?}");
    check("let f n = if (exists k. k == n && k < 0) then error T else 2\nf 707", &["2"]);
}

#[test]
fn absent_follows_a_typed_unknown_into_the_constructor_that_it_takes() {
    let answers = |query: &str| {
        let output = run_with(within(100_000), &format!("data Nat = Z | S(Nat)\n{query}")).stdout;
        output.lines().filter(|line| !line.starts_with("-- ")).map(str::to_owned).collect::<Vec<_>>()
    };
    assert_eq!(answers("exists (x : Nat). absent S(Z) x"), ["x = Z"]);
    assert!(answers("exists (_x : Nat). absent S(Z) _x && _x != Z").is_empty());
    let deeper = run_with(within(100_000), "data Nat = Z | S(Nat)\nexists (x : Nat). absent S(S(S(Z))) x").stdout;
    assert!(deeper.ends_with("after 3 answers: an `absent` keeps making a typed unknown larger\n"), "{deeper}");
}

#[test]
fn an_integer_alone_on_one_side_of_a_disequality_prints_its_type() {
    let settings = settings(|it| it.integers = Integers::Symbolic);
    let answer = "x = _0, y = _1 where _0 : Int, _0 != _1 + 1";
    check_with(settings, "exists x y. x - y != 1", &[answer, "-- 1 answer, no more"]);
}
