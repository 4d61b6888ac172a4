//! What `analyze` and `reach` may claim of tabled functions, whose cycles are `false` and no endless loops.

use serde_json::Value;

use crate::analyze::analyze;
use crate::support::{binary, finish, folder, objects};

/// Checks the results of the last function or expression, and that nothing is warned of.
#[track_caller]
fn check(source: &str, results: &[&str]) {
    let output = analyze(source, &["--json"]);
    assert_eq!(output.status, 0, "{source}\n{output:?}");
    assert_eq!(objects(&output).last().unwrap()["results"], Value::from(results), "{source}");
}

/// What `reach` says of the last line but one.
fn reach(source: &str) -> String {
    let (room, target) = (folder(&[("a.rel", source)]), format!("a.rel:{}", source.lines().count() - 1));
    finish(binary().current_dir(&room).args(["reach", &target, "--effort=1", "--max-steps=1000"]), "").stdout
}

#[test]
fn a_cycle_can_be_false() {
    check("tabled letrec p x = x == 0 || p (x % 3)", &["false", "true"]);
    check("tabled letrec p x = p (x % 3) || x == 0", &["false", "true"]);
    check("tabled letrec p x = p x", &["false"]);
    check("tabled letrec p x = let _ = p x in true", &["false", "true"]);
    check("tabled letrec p x = any p [x] || x == 0\nlet f x = if p x then A else B", &["A", "B"]);
    check("tabled let p self x = x == 0 || self self x\np p 1", &["false"]);
}

#[test]
fn a_cycles_false_tells_nothing_of_the_arguments() {
    let source = "tabled letrec p x = x <= 5 && p x\nlet f x = if p x || x > 5 then 1 else 2\nspec f (x : Int)";
    check(source, &["1", "2"]);
}

#[test]
fn other_tabled_functions_gain_no_false() {
    check("tabled let yes x = true", &["true"]);
    check("tabled letrec fib n = if n < 2 then 1 else fib (n - 1) + fib (n - 2)", &["1.."]);
    check(
        "tabled letrec p x = p (x % 3) || x == 0\ntabled letrec far x = if p x then 0 else 1 + far (x - 1)",
        &["0.."],
    );
}

#[test]
fn no_arm_is_dead_that_a_cycle_can_reach() {
    let output = analyze("tabled letrec f x = if x == 0 then 5 else f x\nlet g x = if f x then A else B", &[]);
    assert!(output.stdout.ends_with("results: B\n  may meet a type fault\n"), "{output:?}");
}

#[test]
fn reach_proves_nothing_from_a_cycle() {
    for body in ["x == 0 || p x", "p x || x == 0", "let _ = p x in true", "if x == 0 then 5 else p x", "x > 5 && p x"] {
        let source =
            format!("tabled letrec p x = {body}\nlet f x = if p x then 0 else\n  1\nspec f (x : Int) when x == 7");
        let verdict = reach(&source);
        assert!(verdict == "f 7\n" || verdict.starts_with("-- stopped"), "{body}: {verdict}");
    }
}

#[test]
fn reach_still_reasons_about_other_results() {
    let source = |test| {
        format!(
            "tabled letrec p x = x * 3 == 1002 || x > 1000 && p x\n\
             let f x = if not (p x && {test}) then 0 else\n  1\nspec f (x : Int)"
        )
    };
    assert_eq!(reach(&source("x < 500")), "f 334\n");
    assert_eq!(reach(&source("x < 300")), "-- unreachable\n");
}
