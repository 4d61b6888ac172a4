//! Searches that must end, or answer, within a number of steps, whatever the order of their goals.

use relish::{Settings, Strategy};

use crate::support::{check_with, run, settings};

fn within(steps: u64) -> Settings {
    settings(|it| it.limits.max_steps = Some(steps))
}

#[test]
fn left_recursion_over_facts_ends() {
    let source = "
let parent p c = member (p, c) [(Ada, Ben), (Ada, Cleo), (Ben, Dan), (Ben, Eve), (Cleo, Fay), (Eve, Gus)]
letrec ancestor a d = either | exists p. ancestor a p && parent p d | parent a d end
exists a d. ancestor a d";
    check_with(within(100_000), source, &[&["*"; 11][..], &["-- 11 answers, no more"]].concat());
}

#[test]
fn a_named_test_rules_out_an_arm_without_a_fork() {
    let source = "
let nonempty xs = xs == _ :: _
letrec last xs x = either xs == [x] | exists rest. xs == _ :: rest && nonempty rest && last rest x end
exists x. last (range 1 100) x";
    check_with(within(320), source, &["x = 100", "-- 1 answer, no more"]);
}

#[test]
fn the_list_of_a_waiting_grab_is_not_guessed_at() {
    let source = "exists x. between (-2) 2 x && member x (grab all (exists z. x == z))";
    check_with(within(200), source, &[&["*"; 5][..], &["-- 5 answers, no more"]].concat());
}

#[test]
fn a_loop_costs_a_breadth_first_search_a_bounded_share() {
    let source = "letrec spin n = spin n\ngrab 24 (exists x. either spin 0 | member x (range 1 24) end)";
    let mut settings = within(1_000_000);
    settings.strategy = Strategy::BreadthFirst;
    check_with(settings, source, &[&["*"; 24][..], &["-- 24 answers"]].concat());
}

#[test]
fn a_list_that_is_built_ahead_of_a_parked_call_keeps_its_order() {
    let source = "
letrec count_to n xs = match xs with | [] -> [] | _ :: rest -> n :: count_to (n + 1) rest end
exists xs ys. ys == id (count_to 1 (A :: A :: xs)) && same_length xs [A]";
    check_with(within(10_000), source, &["xs = [_0], ys = [1, 2, 3]", "-- 1 answer, no more"]);
}

#[test]
fn a_tail_call_may_swap_its_arguments() {
    let source = "letrec turn n a b c = if n == 0 then [a, b, c] else turn (n - 1) c a a\nturn 1 [1] [2] [3]";
    check_with(within(100), source, &["[[3], [1], [1]]"]);
}

#[test]
fn a_bare_expression_reports_the_error_that_comes_first() {
    let output = run("(if (exists k. k == 1) then error Left else 0, error Right)");
    assert!(output.stderr.contains("uncaught error: Left") && output.status == 1, "{output:?}");
}

#[test]
fn a_property_that_fails_shows_its_unknowns() {
    let output = run("assert x < 3 where (x : Int) free");
    assert!(output.stderr.contains("it is false for x = 3"), "{output:?}");
}
