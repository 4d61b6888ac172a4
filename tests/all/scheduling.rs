//! Each strategy keeps its promise, and an inner search neither starves the outer one nor speaks for it.

use relish::Strategy;

use crate::support::{check_with, run, run_with, settings};

#[test]
fn depth_first_search_finishes_one_arm_before_the_next() {
    let source = "letrec down n x = if n == 0 then x == 0 else either down (n - 1) x | x == n end\nexists x. down 3 x";
    let output = run_with(settings(|it| it.strategy = Strategy::DepthFirst), source);
    assert_eq!(output.stdout, "x = 0\nx = 1\nx = 2\nx = 3\n-- 4 answers, no more\n");
}

#[test]
fn an_endless_inner_search_hides_no_answer_beside_it() {
    for endless in ["not (exists y. spin y)", "grab all (exists y. spin y) == []"] {
        for strategy in [Strategy::Interleave, Strategy::BreadthFirst] {
            let source = format!("letrec spin n = spin n\ngrab 2 (exists x. either {endless} | member x [1, 2] end)");
            let settings = settings(|it| (it.strategy, it.limits.max_steps) = (strategy, Some(1_000_000)));
            check_with(settings, &source, &["x = 1", "x = 2", "-- 2 answers"]);
        }
    }
}

#[test]
fn an_error_inside_an_inner_search_is_not_reported_as_the_outer_one() {
    let output = run("exists x. grab all (exists k. k == 1 && error Inner) == [x]");
    assert_eq!((&*output.stdout, &*output.stderr), ("-- no answers\n", ""));
}

#[test]
fn the_first_error_is_found_after_long_work_or_in_a_dropped_arm() {
    let busy = "letrec busy n = n == 0 || busy (n - 1)";
    for source in [
        &format!("{busy}\n(busy 5000, if (exists k. k == 1) then error First else 0, error Second)"),
        "match _ with A -> error First | B -> error Second end",
    ] {
        let output = run(source);
        assert!(output.status == 1 && output.stderr.contains("uncaught error: First"), "{output:?}");
    }
}

#[test]
fn a_property_of_a_boolean_shows_the_value_that_breaks_it() {
    let output = run("assert x where (x : Bool) free");
    assert!(output.stderr.contains("it is false for x = false"), "{output:?}");
}
