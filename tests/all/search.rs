//! Searches that must end, or answer, within a number of steps, whatever the order of their goals.

use relish::Strategy;

use crate::support::{check, check_with, run, run_with, settings, within};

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

#[test]
fn an_ordering_waits_for_what_may_make_its_operands_strings() {
    check(
        "exists n. between 10 13 n && (match chars (show n) with [a, b] -> a < b end)",
        &["n = 12", "n = 13", "-- 2 answers, no more"],
    );
    let source =
        r#"exists (b : Bool). let l = grab 1 (if b then ("a", "b") else ("b", "a")) in fst (head l) < snd (head l)"#;
    check(source, &["b = true", "-- 1 answer, no more"]);
}

#[test]
fn a_hidden_unknown_with_few_values_is_not_absent_from_everything() {
    let lines = ["v = _0 where absent false _0", "v = _0 where absent true _0", "-- 2 answers, no more"];
    check("exists (_a : Bool) v. absent _a v", &lines);
    check("data Nat = Z | S(Nat)\ngrab 1 (exists a (_n : Nat). absent a _n)", &["a = _0 where _0 != Z", "-- 1 answer"]);
}

#[test]
fn an_endless_producer_meets_what_is_wanted_of_it_later() {
    let source = "
letrec from n = n :: from (n + 1)
letrec up n = S(up n)
exists xs. from 0 == xs && xs == [1]
exists n. up 0 == n && n == S(S(Z))";
    check_with(within(1_000_000), source, &["-- no answers", "-- no answers"]);
}

#[test]
fn enumerate_repeats_nothing_breadth_first() {
    let source = r#"
data Nat = Z | S(Nat)
data M = N | J(Bool)
grab 20 (exists (p q : M) (n : Nat). enumerate (p, q, n) && not (exists z. z == (p, q) && show z == "x"))"#;
    let mut breadth_first = within(1_000_000);
    breadth_first.strategy = Strategy::BreadthFirst;
    let output = run_with(breadth_first, source);
    assert_eq!(output.stdout.lines().collect::<std::collections::HashSet<_>>().len(), 21, "{output:?}");
}

#[test]
fn an_enumerated_string_may_be_settled_by_another_goal() {
    let lines = [r#"x = "false", b = false"#, r#"x = "true", b = true"#, "-- 2 answers, no more"];
    check_with(within(10_000), "exists (x : String) (b : Bool). enumerate x && show b == x", &lines);
}

#[test]
fn depth_first_search_forks_left_to_right() {
    let source = "exists x y. (match x with A -> 1 | B -> 2 end) == _ && (match y with C -> 1 | D -> 1 end) == 1";
    let output = run_with(settings(|it| it.strategy = Strategy::DepthFirst), source);
    assert_eq!(output.stdout, "x = A, y = C\nx = A, y = D\nx = B, y = C\nx = B, y = D\n-- 4 answers, no more\n");
}

#[test]
fn a_failed_path_leaves_no_unknown_in_the_registers() {
    let (fresh, sums) = (["id _"; 15].join(", "), ["a + 1"; 20].join(", "));
    let source = format!(
        "
letrec count n = if n == 0 then 0 else count (n - 1)
letrec f n = match n with Z -> true | S(m) -> T(U({fresh}), f m) end
let big n = let a = count n in ({sums})
exists x. either x == 1 && f (S(Z)) == T(_, true) | x == 2 && (let z = big 1000 in true) end"
    );
    check(&source, &["x = 1", "x = 2", "-- 2 answers, no more"]);
}

#[test]
fn a_long_first_step_is_not_taken_again_aside() {
    let source =
        "letrec count n = if n == 0 then 0 else count (n - 1)\nexists x. count 30000 == 0 && (x == 1 || x == 2)";
    check_with(within(31_000), source, &["x = 1", "x = 2", "-- 2 answers, no more"]);
}

#[test]
fn a_condition_that_turns_out_to_be_no_boolean_is_a_type_fault() {
    let output = run("exists x. let r = (if x then 1 else 2) in x == 3");
    assert!(output.stderr.contains("needs a Boolean, but got 3"), "{output:?}");
}

#[test]
fn a_call_whose_results_all_have_one_constructor_is_not_made_for_another() {
    let library = "
letrec insert x ys = match ys with | [] -> [x] | y :: rest -> if x == y then x :: ys else y :: insert x rest end
letrec grow xs = match xs with | [] -> [0] | _ :: rest -> 1 :: grow rest end
let either_kind b = if b then [] else [b]
let pair a b = (a, b)
";
    let check = |steps, query: &str, lines: &[&str]| check_with(within(steps), &format!("{library}{query}"), lines);
    check(4, "exists x ys. insert x ys == [7]", &["x = 7, ys = []", "-- 1 answer, no more"]);
    check(4, "exists xs. foldr insert [] xs == []", &["xs = []", "-- 1 answer, no more"]);
    check(8, "exists xs. grow xs == [1, 0]", &["xs = [_0]", "-- 1 answer, no more"]);
    check(100, "exists xs. map either_kind xs == [[], [false]]", &["xs = [true, false]", "-- 1 answer, no more"]);
    check(100, "exists xs. map (pair 1) xs == [(1, 2)]", &["xs = [2]", "-- 1 answer, no more"]);
    check(100, "exists xs _f. map pair xs == [_f] && _f 2 == (1, 2)", &["xs = [1]", "-- 1 answer, no more"]);
}

#[test]
fn an_order_against_a_constant_is_right_at_its_edge() {
    let tests = ["<", "<=", ">", ">="].map(|order| format!("if n {order} 2 then 1 else 0")).join(", ");
    let lines = ["[(1, 1, 0, 0), (0, 1, 0, 1), (0, 0, 1, 1), (0, 0, 1, 1)]"];
    check(&format!("map (fun n -> ({tests})) [1, 2, 3, 100000000000000000000]"), &lines);
    check("let f n = n + 1\nf 4611686018427387903", &["4611686018427387904"]);
}

#[test]
fn a_list_is_copied_through_its_unknowns_and_across_turns() {
    let lines = ["t = [2], r = [1, 5, 2, 3]", "-- 1 answer, no more"];
    check("exists _x t r. _x == 5 && r == id ((1 :: _x :: t) ++ [3]) && t == [2]", &lines);
    check(
        "exists x. either x == length (id (range 1 50000 ++ [0])) | x == 0 end",
        &["x = 0", "x = 50001", "-- 2 answers, no more"],
    );
}
