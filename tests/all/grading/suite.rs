use std::path::Path;

use super::{INTERPRETER, LISTS, QUICK, TREES, objects, run_in};
use crate::support::{files_under, folder, relish, root};

/// The names of the files under `submissions` that pass `suite`.
fn passing(suite: &str, submissions: &Path) -> Vec<String> {
    let folder = folder(&[("suite.rel", suite)]);
    let suite = folder.path().join("suite.rel");
    let passes = |file: &Path| {
        // An import leaves out a submission's own queries.
        let script = format!("import {:?}\n{}", file.display(), std::fs::read_to_string(&suite).unwrap());
        relish(&["--max-steps=100000", "-e", &script]).status == 0
    };
    let files = files_under(submissions, "rel").into_iter().filter(|file| passes(file));
    files.map(|file| file.file_stem().unwrap().to_string_lossy().into_owned()).collect()
}

#[test]
fn a_suite_is_small_and_covers_everything() {
    for reference in [LISTS, TREES] {
        for tests in objects(&relish(&["suite", reference, "--json", QUICK])) {
            assert!((2..=30).contains(&tests["tests"].as_array().unwrap().len()), "{tests}");
            assert_eq!(tests["branches"]["met"], tests["branches"]["total"], "{tests}");
            assert_eq!(tests["boundaries"]["met"], tests["boundaries"]["total"], "{tests}");
        }
    }
}

#[test]
fn unaided_it_catches_the_faulty_interpreters() {
    let suite = relish(&["suite", INTERPRETER, "--effort=0.08"]).stdout;
    assert!(suite.matches("\nassert ").count() <= 30 && suite.contains("Mutation score: 100%"), "{suite}");
    assert_eq!(passing(&suite, &root().join("examples/assignments/interpreters")), ["reference"]);
}

#[test]
fn given_submissions_it_fails_just_the_wrong_ones() {
    let submissions = folder(&[
        ("right.rel", "let f n = if n > -1 then n else 0 - n"),
        ("right-errors.rel", "let f n = if n == 0 then 0 else max n (-n)"),
        ("magic.rel", "let f n = if n == 4242 then 0 else abs n"),
        ("loop.rel", "letrec f n = if n == -77 then f n else abs n"),
        ("fault.rel", "let f n = if n == 88 then n + [] else abs n"),
        ("twice.rel", "let f n = if n == 99 then amb n n else abs n"),
    ]);
    let files = [("ref.rel", "let f n = if n < 0 then -n else n\nspec f (n : Int)")];
    let suite = |jobs| run_in(&files, &["suite", "ref.rel", submissions.path().to_str().unwrap(), jobs]).stdout;
    assert_eq!(passing(&suite("--jobs=1"), submissions.path()), ["right-errors", "right"]);
    assert_eq!(suite("--jobs=1"), suite("--jobs=3"));
}

#[test]
fn it_tests_boundaries_that_no_result_shows_and_reports_dead_branches() {
    let reference = "let f n = if n < 100 then min n 100 else if n < 50 then error Never else 100\nspec f (n : Int)";
    let suite = run_in(&[("ref.rel", reference)], &["suite", "ref.rel"]).stdout;
    for line in ["assert f 99 == 99", "assert f 100 == 100", "Not reached from f: ref.rel:1:45, where `n < 50` is true"]
    {
        assert!(suite.contains(line), "{suite}");
    }
}

#[test]
fn every_kind_of_input_is_written_as_source() {
    let reference = "data T = A | B(String)\n\
        let f t p n = match t with | A when n < 0 -> p :: n | B(\"\\n\") -> error Bad | _ -> (t, p) end\n\
        let g = foldl (fun a x -> a - x) 0\nlet h n = fun m -> n\n\
        spec f (t : T) (p : (Int, Bool)) (n : Int)\nspec g (xs : [Int])\nspec h (n : Int)";
    let suite = run_in(&[("ref.rel", reference)], &["suite", "ref.rel", QUICK]);
    assert!(suite.stdout.contains("assert raises (fun () -> f B(\"\\n\") (") && suite.stdout.contains("assert g ["));
    assert!(suite.stderr.contains("`h` has no tests"), "{suite:?}");
    let run = run_in(&[("ref.rel", reference), ("suite.rel", &suite.stdout)], &["ref.rel", "suite.rel"]);
    assert_eq!((run.status, run.stderr.as_str()), (0, ""), "{}", suite.stdout);
}

#[test]
fn a_right_but_slow_submission_passes() {
    let reference = "letrec fib n a b = if n <= 0 then a else fib (n - 1) b (a + b)\n\
        let f n = if n > 40 then error TooBig else fib n 0 1\nspec f (n : Int)";
    let slow = "letrec fib n = if n < 2 then max n 0 else fib (n - 1) + fib (n - 2)\n\
        let f n = if n > 40 then error TooBig else fib n";
    let submissions = folder(&[("slow.rel", slow), ("loop.rel", &slow.replace("max n 0", "fib n"))]);
    let suite = run_in(&[("ref.rel", reference)], &["suite", "ref.rel", submissions.path().to_str().unwrap()]).stdout;
    assert_eq!(passing(&suite, submissions.path()), ["slow"], "{suite}");
}

#[test]
fn a_function_named_raises_does_not_spoil_the_tests() {
    let own = "let raises pay = pay + 1\n";
    let submissions =
        folder(&[("right.rel", &format!("{own}let f = head")), ("wrong.rel", "let f xs = head (xs ++ [0])")]);
    let reference = "let f xs = head xs\nspec f (xs : [Int])";
    let suite = run_in(&[("ref.rel", reference)], &["suite", "ref.rel", submissions.path().to_str().unwrap(), QUICK]);
    assert_eq!(passing(&suite.stdout, submissions.path()), ["right"], "{suite:?}");
    let suite = run_in(&[("ref.rel", &format!("{own}{reference}"))], &["suite", "ref.rel", QUICK]);
    assert_eq!(passing(&suite.stdout, submissions.path()), ["right"], "{suite:?}");
}
