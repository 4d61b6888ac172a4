//! Each strategy keeps its promise, and an inner search neither starves the outer one nor speaks for it.

use relish::Strategy;

use crate::support::{check_with, run, run_with, settings, within};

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

#[test]
fn an_endless_goal_does_not_hide_that_no_values_meet_the_constraints() {
    let library = "letrec loop x = loop x\nletrec nat n = match n with | Z -> true | S(m) -> nat m end";
    for strategy in [Strategy::Interleave, Strategy::BreadthFirst] {
        let settings = || settings(|it| (it.strategy, it.limits.max_steps) = (strategy, Some(20_000_000)));
        for query in [
            "exists (a b c : Bool). a != b && b != c && a != c && loop 0",
            "exists (a b c : Bool) n. nat n && a != b && b != c && a != c",
            "exists n xs. nat n && length xs == 4 && all (between 1 3) xs && distinct xs",
        ] {
            check_with(settings(), &format!("{library}\n{query}"), &["-- no answers"]);
        }
        let query = "grab 1 (exists (_a _b : Bool) n. nat n && _a != _b && n != Z && n != S(S(_)))";
        check_with(settings(), &format!("{library}\n{query}"), &["n = S(Z)", "-- 1 answer"]);
    }
}

#[test]
fn a_short_call_gets_its_turn_between_two_recursions_that_breed() {
    let breeds = "letrec f n = match n with | S(m) -> (fun _ -> f m) (f m) | Z -> error n end";
    let doubles = "letrec g n = n <= 0 || (if g (n - 1) != true then g (n - 1) else g (n - 1))";
    for query in ["exists a b. f a == Z && f Z == f b", "exists n. n == 1000000000 && g n && fst (false, n)"] {
        let settings = settings(|it| it.limits.max_steps = Some(4_000_000));
        check_with(settings, &format!("{breeds}\n{doubles}\n{query}"), &["-- no answers"]);
    }
}

/// Each path of the main search fails only after it has woken a goal for each step before it.
#[test]
fn steps_that_wake_long_chains_of_goals_pay_for_the_side_search() {
    let source = "letrec busy n = n == 0 || busy (n - 1)
letrec f n = if n <= 0 then -1 else match f (n - 1) with | 1 when true -> n | _ -> -1 end
exists (a : Int) b. f (a % b) == match b with | 1 -> a | _ -> 1 end && busy 4000";
    check_with(settings(|it| it.limits.max_steps = Some(8_000)), source, &["a = -1, b = 1", "-- 1 answer, no more"]);
}

#[test]
fn a_test_that_comes_before_its_generator_ends() {
    let library = "
letrec pick x xs r = either xs == x :: r | exists h t u. xs == h :: t && r == h :: u && pick x t u end
letrec perm xs p = either xs == [] && p == [] | exists h t r. p == h :: t && pick h xs r && perm r t end
letrec misses q qs d = match qs with | [] -> true | h :: t -> q != h + d && q != h - d && misses q t (d + 1) end
letrec safe qs = match qs with | [] -> true | q :: r -> misses q r 1 && safe r end
letrec up n = up (n + 1)";
    let ends = |query: &str, lines: &[&str]| {
        check_with(within(3_000_000), &format!("{library}\n{query}"), lines);
    };
    ends("exists q. safe q && perm (range 1 4) q", &["q = [2, 4, 1, 3]", "q = [3, 1, 4, 2]", "-- 2 answers, no more"]);
    ends("exists p. sum p == 10 && perm (range 1 4) p", &[&["*"; 24][..], &["-- 24 answers, no more"]].concat());
    ends("exists x. up x && member x [1, 2, 3] && member x [4, 5, 6]", &["-- no answers"]);
}

#[test]
fn the_result_of_a_long_relation_is_not_guessed_at() {
    let source = "
letrec join a b c = either a == [] && b == c | exists h t r. a == h :: t && c == h :: r && join t b r end
letrec flip a b = either a == [] && b == [] | exists h t r. a == h :: t && flip t r && join r [h] b end
exists _r n. flip (range 1 700) _r && n == head _r";
    check_with(within(400_000), source, &["n = 700", "-- 1 answer, no more"]);
}

#[test]
fn trying_values_early_hides_no_error_and_no_type_fault() {
    let breadth_first = || settings(|it| it.strategy = Strategy::BreadthFirst);
    let raises = "exists (a b : Bool). a != b && try (if a then error [_, _] else error [_, _]) with | 3 -> true end";
    let output = run_with(breadth_first(), raises);
    assert!(output.stdout == "-- no answers\n" && output.stderr.contains("[_0, _1]"), "{output:?}");
    let faults =
        "let g x = x + 1\nexists (a b : Bool). a != b && match a with | true -> g a == 1 | false -> g a == 2 end";
    assert!(run_with(breadth_first(), faults).stderr.contains("needs integers"));
}

#[test]
fn each_kind_of_bad_order_has_a_side_search_that_ends_it() {
    let coins = "letrec coins n l = either n == 0 && l == []
  | exists c t. l == c :: t && coins (n - c) t && member c [1, 2, 5] && c <= n end
exists l. coins 7 l";
    check_with(within(100_000), coins, &[&["*"; 26][..], &["-- 26 answers, no more"]].concat());
    let typed = "letrec has g e t = either exists x. e == V(x) && lookup x g == t
  | exists x b p q. e == Lam(x, b) && t == Fn(p, q) && has ((x, p) :: g) b q
  | exists f a p. e == Ap(f, a) && has g a p && has g f Fn(p, t) end
letrec size e n m = either e == V(X) && n == S(m) | exists b k. e == Lam(X, b) && n == S(k) && size b k m
  | exists f a k j. e == Ap(f, a) && n == S(k) && size f k j && size a j m end
exists e t. has [] e t && size e S(S(S(S(Z)))) Z";
    check_with(within(300_000), typed, &["*", "-- 1 answer, no more"]);
}
