//! `grab ... by` in the tools around it. `tests/cases/best` has its meaning, and `finite` compares it with enumeration.

use crate::support::{binary, check, finish, folder, objects, run, run_with, within};

const QUERY: &str = "(exists x y. between 0 9 x && between 0 9 y && (x + y == 7 || x == 9)) by (-x, y)";

#[test]
fn a_search_that_is_stopped_gives_its_best_as_unproved() {
    let loops = "letrec loop x = loop x\nlet goal x = either x == 5 | x == 3 | x == 1 && loop x end\n";
    let output = run_with(within(50_000), &format!("{loops}grab 1 (exists x. goal x) by x"));
    let [best, closing] = output.stdout.lines().collect::<Vec<_>>()[..] else { panic!("{}", output.stdout) };
    assert_eq!(best, "x = 3");
    assert!(closing.starts_with("-- stopped after 1 answer: ") && closing.ends_with("; the best found, not proved"));
    let inner = run_with(within(50_000), &format!("{loops}(grab 1 (exists x. goal x) by x)"));
    assert!(inner.stdout.starts_with("-- stopped after 0 answers"), "{}", inner.stdout);
}

#[test]
fn the_word_is_not_reserved() {
    check("let by = 2\ngrab 1 (exists x. between by 5 x) by by - x\nby", &["x = 5", "-- 1 answer", "2"]);
}

#[test]
fn more_answers_follow_in_order() {
    let output = finish(binary().arg("-i"), format!("grab 2 {QUERY}\n:more 2\n"));
    let answers: Vec<&str> = output.stdout.lines().filter(|line| !line.starts_with("--")).collect();
    assert_eq!(answers, ["x = 9, y = 0", "x = 9, y = 1", "x = 9, y = 2", "x = 9, y = 3"]);
}

#[test]
fn flags_change_no_answer() {
    let source = format!("grab 12 {QUERY}");
    let (room, plain) = (folder(&[("best.rel", &source)]), run(&source).stdout);
    assert!(plain.ends_with("x = 9, y = 9\nx = 7, y = 0\nx = 6, y = 1\n-- 12 answers\n"), "{plain}");
    let with = |flags: &[&str]| finish(binary().current_dir(&room).args(flags).arg("best.rel"), "");
    for flags in [
        &["--any-order", "--jobs=2"][..],
        &["--search=dfs"],
        &["--search=bfs"],
        &["--trace"],
        &["--why"],
        &["--tree=t.html"],
    ] {
        let output = with(flags);
        assert_eq!((output.status, &output.stdout), (0, &plain), "{flags:?}\n{}", output.stderr);
    }
    assert_eq!(objects(&with(&["--format=json"]))[0]["answer"]["x"], 9);
}

#[test]
fn an_answer_with_no_key_stops_the_search() {
    for query in ["(exists xs. member xs [[2], [], [1]]) by head xs", "(exists x. between 0 3 x) by 6 / x"] {
        let output = crate::support::run(&format!("grab 1 {query}"));
        assert!(output.stdout.contains("the key of `by` has no value for some answer"), "{}", output.stdout);
    }
}

#[test]
fn a_key_may_ask_a_table() {
    let source = "tabled letrec fib n = if n < 2 then n else fib (n - 1) + fib (n - 2)
grab 2 (exists m. member m [30, 20, 25]) by fib m";
    crate::support::check(source, &["m = 20", "m = 25", "-- 2 answers"]);
}

#[test]
fn the_check_of_a_key_leaves_a_large_model_to_the_finite_solver() {
    let source = "let shifted sign qs = map (fun (q, i) -> q + sign * i) (zip qs (range 1 40))
let queens qs = length qs == 40 && all (between 1 40) qs && all (fun sign -> distinct (shifted sign qs)) [0, 1, -1]
grab 1 (exists q _qs. queens _qs && q == head _qs) by id q";
    crate::support::check_with(crate::support::within(1_000_000), source, &["q = 1", "-- 1 answer"]);
}
