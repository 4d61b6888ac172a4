//! The backtracker gives what the main search does. `--search dfs` has none, so it is the reference here.

use relish::Strategy;

use crate::support::{check_with, run, run_with, settings, within};

const LIBRARY: &str = r#"
import "std/list"
letrec perm xs = match xs with | [] -> [] | _ -> let (x, rest) = select xs in x :: perm rest end
let is_rare p = foldl (fun n x -> (31 * n + x) % 1009) 0 p % 97 == 0
let rare n = let p = perm (range 1 n) in if is_rare p then p else fail ()
letrec spin n = spin n
"#;

fn sorted_lines(text: &str) -> Vec<&str> {
    let mut lines: Vec<&str> = text.lines().collect();
    lines.sort_unstable();
    lines
}

/// The steps and the replays of a query that has run to its end.
fn work_of(query: &str) -> (u64, u64) {
    let mut session = relish::Session::new();
    session.define(relish::Source::text("library.rel", LIBRARY)).unwrap();
    let mut answers = session.query(query).unwrap();
    assert!(answers.by_ref().count() > 0);
    (answers.stats().steps(), answers.stats().replays)
}

#[test]
fn it_gives_the_answers_of_the_machine_as_often() {
    let long = "let long = map (fun n -> (n % 7, n)) (range 1 200)";
    for (rest, least) in [
        ("p", 5),
        ("head p", 5),
        ("(sort p, nub (p ++ p), length p, distinct p, reverse p, sort_by (fun x -> -x) p)", 5),
        ("join_with \"-\" (map show p)", 5),
        ("to_int (foldr (fun n s -> cat (show n) s) \"\" p) * 1000000000000000000000 / 7", 5),
        ("(lookup (head p) long, member (head p, 8) long, [head p] < tail p)", 5),
        ("if member (head p, n) long then n else fail () where n free", 50),
        ("if member x (p ++ p) then x else fail () where x free", 30),
        ("try 12 / (head p - 2) with | DivisionByZero -> Zero end", 5),
        ("try (try error Odd(head p) with | Even(n) -> n end) with | Odd(n) -> amb n (-n) end", 10),
        ("match head p with | 1 -> One | 3 -> Three | 4 -> Four end", 2),
        ("if not (exists a b. p == a ++ 1 :: 2 :: b) then p else fail ()", 2),
        ("if (exists a x b. p == a ++ x :: b && member x [1, 2]) then head p else 0", 10),
        ("length (grab all (select p))", 5),
        ("if xs ++ ys == p && length xs == 2 then (ys, xs) else fail () where xs ys free", 5),
        ("if x != head p && absent 2 x && is_int x && member x [1, 2, 3, A] then x else fail () where x free", 5),
        ("if x != head p then (p, x) else fail () where x free", 5),
        ("if x + head p == 9 then x else fail () where x free", 5),
        ("(fun f -> f 1 2) ((fun a b c -> [a, b, c]) (head p))", 5),
    ] {
        let source = format!("{LIBRARY}{long}\ngrab all (match rare 6 with | p -> {rest} end)");
        let (output, expected) = (run(&source), run_with(settings(|it| it.strategy = Strategy::DepthFirst), &source));
        assert_eq!(sorted_lines(&output.stdout), sorted_lines(&expected.stdout), "{rest}\n{}", output.stderr);
        assert!(output.stdout.lines().count() > least && output.stdout.ends_with("no more\n"), "{rest}\n{output:?}");
    }
}

#[test]
fn no_answer_is_repeated_after_it_gives_up() {
    let query = "grab all (let p = rare 7 in if head p < 6 then p else if x + 1 == head p then x :: tail p else fail () where x free)";
    let source = format!("{LIBRARY}{query}");
    let expected = run_with(settings(|it| it.strategy = Strategy::DepthFirst), &source);
    assert_eq!(sorted_lines(&run(&source).stdout), sorted_lines(&expected.stdout));
    assert!(expected.stdout.lines().count() > 40);
}

#[test]
fn a_plain_search_is_hardly_replayed() {
    let (steps, replays) = work_of("length (grab all (rare 8))");
    assert!(replays < steps / 200, "{replays} replays in {steps} steps");
}

#[test]
fn its_endless_branch_hides_no_answer() {
    for endless in
        ["spin 0", "(letrec up n = amb (fail ()) (up (n + 1)) in up 0)", "(letrec deep n = 1 + deep n in deep 0)"]
    {
        let query = format!(
            "grab 1 (let p = perm (range 1 6) in if p == [6, 5, 4, 3, 2, 1] then p else if p == [2, 1, 3, 4, 5, 6] then {endless} else fail ())"
        );
        check_with(within(3_000_000), &format!("{LIBRARY}{query}"), &["[6, 5, 4, 3, 2, 1]", "-- 1 answer"]);
    }
}

#[test]
fn an_error_that_it_meets_is_told() {
    let output = run(&format!("{LIBRARY}let p = rare 7 in if head p < 7 then fail () else 1 / (length p - 7)"));
    assert!(output.status == 1 && output.stderr.contains("uncaught error: DivisionByZero"), "{output:?}");
}

#[test]
fn shared_cells_do_not_make_it_exponential() {
    let doubled = "letrec doubled n t = if n == 0 then t else doubled (n - 1) (t, t)";
    let query = "length (grab all (match rare 6 with | p -> if y == doubled 60 x && x == p then head p else fail () where x y free end))";
    let expected = run(&format!("{LIBRARY}length (grab all (rare 6))")).stdout;
    check_with(within(2_000_000), &format!("{LIBRARY}{doubled}\n{query}"), &[expected.trim_end()]);
}

#[test]
fn an_answer_of_a_round_is_not_given_again() {
    let source = std::fs::read_to_string(crate::support::root().join("benches/field/terms/inhabit-s.rel")).unwrap();
    let output = run(&source.replace("grab 1 ", "grab 40 "));
    let mut lines = sorted_lines(&output.stdout);
    lines.dedup();
    assert_eq!(lines.len(), 41, "{output:?}");
}

#[test]
fn kinds_that_clash_make_an_exists_false() {
    for test in ["is_int x && is_string x", "is_int x && not (is_int x)", "is_int x && is_string y && x == y"] {
        let query =
            format!("length (grab all (match rare 6 with | p -> if (exists x y. {test}) then fail () else p end))");
        let expected = run(&format!("{LIBRARY}length (grab all (rare 6))")).stdout;
        check_with(within(2_000_000), &format!("{LIBRARY}{query}"), &[expected.trim_end()]);
    }
}

#[test]
fn its_answers_share_what_the_query_has_built() {
    let query = "length (grab all (let xs = range 1 300 in (one_of xs, one_of xs, xs)))";
    check_with(within(1_000_000), query, &["90000"]);
}

#[test]
fn returns_through_a_deep_recursion_count_against_its_share() {
    let source = "letrec last_of n = if n == 0 then () else if stop then fail () else last_of (n - 1) where stop free
exists xs r. (match last_of 1500 with | _ -> (xs != xs) :: xs ++ xs == id [false, false, false] end) && r == []";
    check_with(within(4_000_000), source, &["xs = [false], r = []", "-- 1 answer, no more"]);
}
