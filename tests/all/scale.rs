//! Large and deep inputs at run time. Nothing here is timed: a test ends, or it meets a limit that counts.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use crate::support::{check, check_with, relish, run, run_with, settings, within};

const NUMERAL: &str = "letrec numeral n = if n == 0 then Z else S(numeral (n - 1))\n";
const DOUBLED: &str = "letrec doubled n x = if n == 0 then x else doubled (n - 1) (x, x)\n";

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|at| line(at) + "\n").collect()
}

/// Checks `source` under a step limit that only linear work can meet.
#[track_caller]
fn check_within(steps: u64, source: &str, expected: &[&str]) {
    check_with(within(steps), source, expected);
}

#[test]
fn five_thousand_arms() {
    let either = format!("let f x = either\n{} end\n", lines(5_000, |n| format!(" | x == {n}")));
    check_within(20_000, &(either + "length (grab all (exists x. f x))\nf 4999\nf 5000"), &["5000", "true", "false"]);
    let cases = format!("let f x = match x with\n{} end\n", lines(5_000, |n| format!(" | {n} -> {}", n + 1)));
    check_within(100, &(cases + "f 4999\nexists x. f x == 5000"), &["5000", "x = 4999", "-- 1 answer, no more"]);
}

#[test]
fn a_table_is_queried_by_its_first_column_without_a_fork_for_each_row() {
    let table = format!("let row k v = either\n{} end\n", lines(10_000, |n| format!(" | k == {n} && v == {}", 2 * n)));
    let query = "sum (map (fun k -> head (grab all (exists v. row k v))) (range 9900 9999))";
    check_within(2_000, &(table + query), &["1989900"]);
}

#[test]
fn a_long_chain_of_unknowns() {
    let fresh = "letrec fresh n = if n == 0 then [] else _ :: fresh (n - 1)\n";
    let query = "exists x. let xs = fresh 100000 in x :: xs == xs ++ [1]";
    check_within(1_000_000, &format!("{fresh}{query}"), &["x = 1", "-- 1 answer, no more"]);
    let rising = "letrec rising n x y = if n == 0 then x == y else exists z. x < z && rising (n - 1) z y\n";
    check(&format!("{rising}exists x. x >= 0 && rising 5000 x 5000"), &["x = 0", "-- 1 answer, no more"]);
}

#[test]
fn thousands_of_disequalities() {
    let apart = "all (fun k -> x != k) (range 1 5000)";
    check(&format!("exists x. between 0 5000 x && {apart}"), &["x = 0", "-- 1 answer, no more"]);
    check(&format!("exists x. {apart} && member x [1, 2500, 5000, 5001]"), &["x = 5001", "-- 1 answer, no more"]);
    let pairs = "exists x y. all (fun k -> (x, y) != (k, k)) (range 1 5000) && x == 77 && member y [77, 78]";
    check(pairs, &["x = 77, y = 78", "-- 1 answer, no more"]);
}

/// Each of these would take 2^1000 steps if a walk forgot where it had been.
#[test]
fn terms_that_share_structure() {
    let check = |query: &str, expected: &[&str]| check(&format!("{DOUBLED}{query}"), expected);
    check("doubled 1000 1 == doubled 1000 1\nabsent 2 (doubled 1000 1)", &["true", "true"]);
    check("exists x. x == doubled 1000 x", &["-- no answers"]);
    check(
        "exists x y _z. _z == doubled 1000 x && _z == doubled 1000 y && absent 1 _z && _z != doubled 1000 2",
        &["x = _0, y = _0 where _0 != 2, absent 1 _0", "-- 1 answer, no more"],
    );
    check("length (grab all (exists x y. x == doubled 1000 y))", &["1"]);
}

#[test]
fn a_recursion_and_a_term_a_million_deep() {
    let count = "letrec count x = match x with | Z -> 0 | S(y) -> 1 + count y end\n";
    let query = "let n = numeral 1000000 in (count n, n == numeral 1000000)";
    check(&format!("{NUMERAL}{count}{query}"), &["(1000000, true)"]);
    assert_eq!(run(&format!("{NUMERAL}numeral 100000")).stdout.len(), 300_002);
    let dive = "letrec dive n = if n == 0 then error X else try dive (n - 1) with | Y -> 1 end\n";
    check(&format!("{dive}outcome (fun _ -> dive 100000)"), &["Error(X)"]);
}

#[test]
fn a_long_list_or_numeral_backwards() {
    let found = ["true", "-- 1 answer, no more"];
    let add = "letrec add a b = match a with | Z -> b | S(c) -> S(add c b) end\n";
    check_within(500_000, &format!("{NUMERAL}{add}exists _x. add _x Z == numeral 20000"), &found);
    check_within(100_000, "exists _x. reverse _x == range 1 5000", &found);
    check_within(100_000, "exists _x. length _x == 2000", &found);
}

#[test]
fn a_long_conjunction() {
    let (names, links) =
        (lines(3_001, |n| format!(" _x{n}")), lines(3_000, |n| format!(" _x{n} == S(_x{}) &&", n + 1)));
    check(&format!("exists{names} .{links} true"), &["true", "-- 1 answer, no more"]);
    check(&format!("exists{names} .{links} _x3000 == _x0"), &["-- no answers"]);
}

#[test]
fn endless_recursion_stops_at_the_memory_limit_and_the_script_goes_on() {
    for endless in ["letrec f n = 1 + f n\nf 0", "letrec f xs = f (1 :: xs)\nf []", "letrec f n = 1 + f n\nf _"] {
        let output = relish(&["--max-memory", "48", "-e", endless, "-e", "1 + 1"]);
        assert!(output.status == 3 && output.stdout.ends_with("2\n"), "{output:?}");
        assert!((output.stdout + &output.stderr).contains("memory limit"));
    }
}

#[test]
fn a_value_that_doubles_is_stopped_by_its_size() {
    for (source, reason) in [
        ("letrec f s = f (cat s s)\nf \"a\"", "a string is over 64 MiB long"),
        ("letrec f n = f (n * n)\nf 2", "a number has over a million digits"),
    ] {
        let output = run(source);
        assert!(output.status == 3 && (output.stdout + &output.stderr).contains(reason), "{source}");
    }
}

/// No ruler with sixteen marks is this short, and there are billions of cases to try.
const RULER: &str =
    "letrec gaps xs = match xs with | [] -> [] | x :: rest -> map (fun y -> y - x) rest ++ gaps rest end
exists _xs. length _xs == 16 && all (between 0 170) _xs && all (between 1 170) (gaps _xs) && distinct (gaps _xs)";

#[test]
fn limits_hold_inside_the_solver() {
    let interrupt = Some(Arc::new(AtomicBool::new(true)));
    assert_eq!(run_with(settings(|it| it.limits.interrupt = interrupt), RULER).status, 130);
    let output = run_with(settings(|it| it.limits.timeout = Some(Duration::from_millis(200))), RULER);
    assert!(output.status == 3 && output.stdout.contains("time limit"), "{output:?}");
}

#[test]
fn thousands_of_exclusions_roll_back() {
    let apart = |from, to| format!("all (fun k -> x != k) (range {from} {to})");
    let (shared, first, second) = (apart(1, 20), apart(21, 60), apart(61, 99));
    let source = format!("exists x. {shared} && either {first} | {second} end && member x [5, 30, 70, 100]");
    check(&source, &["x = 70", "x = 100", "x = 30", "x = 100", "-- 4 answers, no more"]);
    check_within(200_000, "length (grab all (exists x. member x (range 1 20000 ++ [19999])))", &["20000"]);
    let long =
        "exists x. all (fun k -> x != cat \"a long name \" (show k)) (range 1 40) && member x [\"a long name 39\", 1]";
    check(long, &["x = 1", "-- 1 answer, no more"]);
}

#[test]
fn thousands_of_printed_disequalities_leave_out_those_that_others_imply() {
    let pairs = "all (fun k -> (x, y) != (k, k) && (x, y, z) != (k, k, 0) && (x, y, z) != (k, 0, 0)) (range 1 2000)";
    let output = run(&format!("exists x y z. {pairs} && x != 7")).stdout;
    let count = |part: &str| output.matches(part).count();
    assert_eq!([count("(_0, _1) != "), count("(_0, _1, _2) != "), count("_0 != 7"), count("(7, ")], [1999, 1999, 1, 0]);
}

#[test]
fn an_arm_among_thousands_still_excludes_the_earlier_ones_that_overlap_it() {
    let arms = lines(3_000, |n| format!(" | ({n}, A) -> 0"));
    let source = format!("let f p = match p with\n | (_, B) -> 0\n{arms} | (7, _) -> 1 end\nexists y. f (7, y) == 1");
    check(&source, &["y = _0 where _0 != A, _0 != B", "-- 1 answer, no more"]);
}

#[test]
fn nested_inner_searches_do_not_multiply_the_side_searches() {
    check_within(400_000, "letrec f n = if n == 0 then [] else grab 1 (length (f (n - 1)))\nf 800", &["[1]"]);
}

#[test]
fn limits_hold_while_large_values_are_printed_or_multiplied() {
    let library = format!("{DOUBLED}letrec square n x = if n == 0 then x else square (n - 1) (x * x)\n");
    for query in [
        "let b = square 20 3 in show (map (fun _ -> b) (range 1 1000)) == \"\"",
        "let b = square 20 3 in length (debug (map (fun _ -> b) (range 1 1000)))",
        "exists x. all (fun k -> x != doubled 99 k) (range 1 1000)",
        "exists x. let b = square 21 3 in foldl (fun a _ -> a * b) x (range 1 1000) == 5",
    ] {
        let output = relish(&["--timeout", "0.3", "-e", &library, "-e", query]);
        assert!(output.status == 3 && output.stdout.contains("time limit"), "{query}: {}", output.stdout);
    }
}
