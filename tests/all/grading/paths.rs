use super::{LISTS, QUICK, objects, run_in};
use crate::support::relish;

#[track_caller]
fn check(source: &str, flags: &[&str], expected: &[&str]) {
    let output = run_in(&[("f.rel", source)], &[&["paths", "f.rel", QUICK], flags].concat());
    assert_eq!((output.stdout.lines().collect::<Vec<_>>(), output.status), (expected.to_vec(), 0), "{}", output.stderr);
}

#[test]
fn each_kind_of_outcome_has_its_line() {
    check(
        "let f n = if n == 1 then n + [] else if n == 2 then fail () else 10 / n\nspec f (n : Int) when between 0 2 n",
        &[],
        &[
            "f 1 => type fault: `+` needs integers, but got []",
            "f 2 => no result",
            "f 0 => raises DivisionByZero",
            "-- f: 3 paths, no more",
            "-- branches covered: 4 of 4",
        ],
    );
}

#[test]
fn infeasible_paths_are_dropped_and_their_branches_proved_dead() {
    check(
        "let f n = if n > 10 then 10 else if n > 20 then 0 else n\nspec f (n : Int)",
        &[],
        &[
            "f _0 => 10 where 10 < _0",
            "f _0 => _0 where _0 <= 10",
            "-- f: 2 paths, no more",
            "-- branches covered: 3 of 4",
            "-- unreachable: f.rel:1:37, where `n > 20` is true",
        ],
    );
}

#[test]
fn what_is_cut_off_or_waits_is_no_proof() {
    check(
        "letrec f xs = match xs with | [_, _, _] -> Three | [] -> None | _ :: rest -> f rest end\nspec f (xs : [Int])",
        &["--budget=2"],
        &[
            "f [] => None",
            "-- f: 1 path; cut off at budget 2",
            "-- branches covered: 1 of 3",
            "-- not reached: f.rel:1:31, the arm `[_, _, _]`",
            "-- not reached: f.rel:1:65, the arm `_ :: rest`",
        ],
    );
    check(
        "let f name = cat \"hi \" name\nspec f (name : String)",
        &[],
        &["f _0 => ? -- for one, f \"ab\" => \"hi ab\"", "-- f: 1 path; 1 could not be followed to the end"],
    );
}

#[test]
fn a_costly_path_is_listed_if_it_takes_a_new_branch() {
    let source = "let f xs = if length xs == 30 then Thirty else Other\nspec f (xs : [Int])";
    let output = run_in(&[("f.rel", source)], &["paths", "f.rel", QUICK]).stdout;
    assert!(output.contains("_29] => Thirty\n") && output.lines().count() < 20, "{output}");
}

#[test]
fn json_has_a_concrete_call_for_each_path() {
    let lines = objects(&relish(&["paths", LISTS, "--only=keep", "--budget=6", "--json"]));
    let (summary, paths) = lines.split_last().unwrap();
    assert!(paths.len() >= 3 && summary["paths"] == paths.len() && summary["exhausted"] == false);
    for path in paths {
        let pasted = relish(&[LISTS, "-e", path["call"].as_str().unwrap()]);
        assert_eq!(pasted.stdout.trim_end(), path["outcome"]);
    }
}

#[test]
fn a_language_of_many_constructors_is_covered() {
    let output = super::run_in(&[("ref.rel", super::WIDE)], &["paths", "ref.rel", "--effort=0.1"]);
    assert!(output.stdout.contains("branches covered: 22 of 22"), "{output:?}");
}

#[test]
fn no_line_claims_more_than_was_shown() {
    let output = |source| run_in(&[("f.rel", source)], &["paths", "f.rel", QUICK]).stdout;
    let untyped = output("let f x = if x + 1 > 0 then 1 else 2\nspec f (x : a)");
    assert!(untyped.contains("-- f: 2 paths\n"), "{untyped}");
    let guessing = output("let f n = let x = _ in if x == n && x == 3 then n else fail ()\nspec f (n : Int)");
    assert!(guessing.contains("f 3 => 3\n") && !guessing.contains("f _0 => no result"), "{guessing}");
    let spaced = output("let f b = if \"a  b\" == \"a b\" then 1 else 2\nspec f (b : Bool)");
    assert!(spaced.contains("where `\"a  b\" == \"a b\"` is true"), "{spaced}");
}

#[test]
fn conditions_name_only_the_unknowns_that_are_shown_and_say_equal_once() {
    let reference =
        "let f a b = if a + 1 == b then 1 else if a < b then 2 else if a > b then 3 else 4\nspec f (a : Int) (b : Int)";
    let output = run_in(&[("ref.rel", reference)], &["paths", "ref.rel"]).stdout;
    assert!(output.contains("=> 4 where _0 == _1\n") && !output.contains("_2"), "{output}");
}
