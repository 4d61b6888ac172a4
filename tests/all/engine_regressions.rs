//! The smallest program for each fault that has been found in the engine.

use relish::{Integers, MemoryLimit, Strategy};

use crate::support::{check, check_with, run, run_with, settings, within};

#[test]
fn a_match_on_a_waiting_grab_ends_if_its_unknowns_are_finite() {
    let member = "exists (b : Bool). member b (grab all (exists y. b == y))";
    check_with(within(10_000), member, &["b = false", "b = true", "-- 2 answers, no more"]);
    let length = "exists x. between 0 3 x && length (grab all (exists y. between 1 x y)) == 2";
    check_with(within(10_000), length, &["x = 2", "-- 1 answer, no more"]);
}

#[test]
fn a_loop_takes_only_its_share_of_a_breadth_first_search() {
    let source = "letrec spin n = spin n\nlength (grab 30 (exists x. either spin 0 | member x (range 1 30) end))";
    let mut settings = within(2_000_000);
    settings.strategy = Strategy::BreadthFirst;
    check_with(settings, source, &["30"]);
}

#[test]
fn an_inner_grab_has_all_its_answers_in_witness_mode() {
    let settings = settings(|it| it.integers = Integers::Witness);
    check_with(settings, "length (grab all (exists (b : Bool) n. between 1 3 n))", &["6"]);
}

#[test]
fn a_bare_expression_reports_the_error_of_a_parked_branch() {
    let output = run("let f n = if (exists k. k == n) then error T else 2\nf 707");
    assert!(output.status == 1 && output.stderr.contains("uncaught error: T"), "{output:?}");
    check("let f n = if (exists k. k == n && k < 0) then error T else 2\nf 707", &["2"]);
}

#[test]
fn absent_follows_a_typed_unknown_into_the_constructor_that_it_takes() {
    let answers = |query: &str| {
        let output = run_with(within(100_000), &format!("data Nat = Z | S(Nat)\n{query}")).stdout;
        output.lines().filter(|line| !line.starts_with("-- ")).map(str::to_owned).collect::<Vec<_>>()
    };
    assert_eq!(answers("exists (x : Nat). absent S(Z) x"), ["x = Z"]);
    assert!(answers("exists (_x : Nat). absent S(Z) _x && _x != Z").is_empty());
    let deeper = run_with(within(100_000), "data Nat = Z | S(Nat)\nexists (x : Nat). absent S(S(S(Z))) x").stdout;
    assert!(deeper.ends_with("after 3 answers: an `absent` keeps making a typed unknown larger\n"), "{deeper}");
}

#[test]
fn an_integer_alone_on_one_side_of_a_disequality_prints_its_type() {
    let settings = settings(|it| it.integers = Integers::Symbolic);
    let answer = "x = _0, y = _1 where _0 : Int, _0 != _1 + 1";
    check_with(settings, "exists x y. x - y != 1", &[answer, "-- 1 answer, no more"]);
}

#[test]
fn an_inner_grab_has_one_value_whatever_has_run_before_it() {
    let library = "
letrec count n = n == 0 || count (n - 1)
let slow n = grab 1 (count n) == [true]
let pick _ = head (grab 1 (exists x. either slow 30000 && x == 1 | slow 10000 && x == 2 end))
let picked = pick ()
";
    let found = ["true", "-- 1 answer, no more"];
    for goal in ["pick () == picked && slow 30000", "slow 30000 && pick () == picked", "slow 10000 && pick 1 == picked"]
    {
        check(&format!("{library}exists _y. {goal}"), &found);
    }
}

#[test]
fn an_inner_grab_has_one_value_whatever_the_memory_limit() {
    let source = r#"
letrec word xs = either xs == [] | exists r. xs == 0 :: r && word r | exists r. xs == 1 :: r && word r end
head (grab 1 (exists xs. word xs && length (chars (show xs)) == 30 && show xs > "[1, 0"))"#;
    let cramped = settings(|it| it.limits.max_memory = Some(MemoryLimit::new(0, || 0)));
    assert_eq!(run_with(cramped, source).stdout, run(source).stdout);
}

#[test]
fn a_parked_call_does_not_wait_for_the_forks_that_parked_beside_it() {
    let source = "
letrec f xs = match xs with | _ :: r -> (if f r then f r else f r) || f r end
exists xs. f xs && (fun _ -> []) (filter id xs) == xs";
    let mut settings = within(4_000_000);
    settings.strategy = Strategy::BreadthFirst;
    check_with(settings, source, &["-- no answers"]);
}

#[test]
fn a_constraint_that_says_nothing_new_is_not_printed() {
    for (query, answer) in [
        ("exists x. absent 1 x && absent S(1) x", "x = _0 where absent 1 _0"),
        ("exists x. absent P(1, 2) x && absent S(P(1, 2)) x && absent P(1, 2) x", "x = _0 where absent P(1, 2) _0"),
        ("exists x y. absent S(x) y && absent x y", "x = _0, y = _1 where absent _0 _1"),
        ("exists x. absent S(x) x", "x = _0"),
        ("exists (x : [Nat]). absent Foo x && absent 3 x", "x = _0 where _0 : [Nat]"),
        ("exists (x : [Int]). absent \"a\" x && absent 3 x", "x = _0 where _0 : [Int], absent 3 _0"),
        ("exists (x : Nat) (y : [Int]). x != y", "x = _0, y = _1 where _0 : Nat, _1 : [Int]"),
        ("exists (x y : Nat). x != y", "x = _0, y = _1 where _0 : Nat, _1 : Nat, _0 != _1"),
        ("exists f x _y. f == (fun _ -> _y) && _y != 1 && x != S(_y) && x != 2", "f = <fun>, x = _0 where _0 != 2"),
    ] {
        check(&format!("data Nat = Z | S(Nat)\n{query}"), &[answer, "-- 1 answer, no more"]);
    }
}

#[test]
fn an_endless_inner_search_costs_the_forks_beside_it_a_bounded_share() {
    for endless in ["not (exists y. spin y)", "grab all (exists y. spin y) == []"] {
        let source = format!("letrec spin n = spin n\nexists x. {endless} && member x (range 1 8) && show x == \"0\"");
        check_with(within(8_000_000), &source, &["-- no answers"]);
    }
}

#[test]
fn calls_that_park_ever_more_calls_do_not_hold_up_the_goals_before_them() {
    let source = "
letrec twice xs = match xs with | _ :: r -> twice r ++ twice r | [] -> [1] end
exists a b c. member a [1, 2, 3, 4] && member b [1, 2, 3, 4] && member c [[], [1], [2], [3]] && twice (if a == b then c else c) == []";
    check_with(within(2_000_000), source, &["-- no answers"]);
}

#[test]
fn a_deep_try_that_forks_leaves_the_side_searches_their_share() {
    let source = "
letrec dive n m = if n <= 0 then n / m else try dive (n - 1) n with | _ -> m end
letrec busy n = n == 0 || busy (n - 1)
exists (n : Int). dive n 0 == 0 && busy 400000 && (match n with | 1 -> true | 2 -> true end)";
    for threads in [1, 2] {
        let mut settings = within(20_000_000);
        settings.threads = threads;
        check_with(settings, source, &["n = 1", "n = 2", "-- 2 answers, no more"]);
    }
}

#[test]
fn a_string_whose_accents_are_apart_prints_as_source_for_itself() {
    check(r#"(cat "e" "\u{301}", "\u{e9}")"#, &["(\"e\\u{301}\", \"\u{e9}\")"]);
}

#[test]
fn calls_that_park_ever_more_calls_do_not_hold_up_the_goals_after_them() {
    let source = "
letrec f n = if n <= 0 then id false else (fun false -> f (n - 1)) (f (n - 1))
exists n. f n && between (-2) 2 n";
    check_with(within(500_000), source, &["-- no answers"]);
}

#[test]
fn a_disequality_between_results_of_arithmetic_is_part_of_a_symbolic_answer() {
    let output = run_with(settings(|it| it.integers = Integers::Symbolic), "exists x. (-x, x + x) != (0, 0)").stdout;
    assert_eq!(output, "x = _0 where (_1, _2) != (0, 0), 2 * _0 == _2, _0 + _1 == 0\n-- 1 answer, no more\n");
}

/// `++` reuses the cells of a list that nothing else holds.
#[test]
fn joining_lists_changes_no_list_that_is_still_held() {
    let source =
        "let joined xs = let tail = drop 1 xs in (map (fun x -> x) xs ++ [0], xs ++ [0], (7 :: tail) ++ [8], tail, xs)
joined (range 1 3)";
    check(source, &["([1, 2, 3, 0], [1, 2, 3, 0], [7, 2, 3, 8], [2, 3], [1, 2, 3])"]);
    check("sum (range 1 5000 ++ range 1 5000)", &["25005000"]);
}

#[test]
fn a_joined_list_knows_all_that_it_holds() {
    check("exists x. x == (range 1 3 ++ [x])", &["-- no answers"]);
    check("absent Stop (range 1 3 ++ [Stop])", &["false"]);
    check("exists x. absent Stop (range 1 3 ++ [x])", &["x = _0 where absent Stop _0", "-- 1 answer, no more"]);
    check("exists x. x == 4 :: (range 1 2 ++ 3)", &["x = 4 :: 1 :: 2 :: 3", "-- 1 answer, no more"]);
}

#[test]
fn comparisons_and_sums_hold_at_the_edges_of_a_word() {
    let edges = [i128::from(i32::MAX), i128::from(i32::MIN), (1 << 62) - 1, -(1 << 62), 0];
    let near: Vec<i128> = edges.iter().flat_map(|edge| [edge - 1, *edge, edge + 1]).collect();
    let mut source = String::new();
    for a in &near {
        for b in &near {
            let expected = format!("({}, {}, {}, {}, {})", a < b, a <= b, a > b, a >= b, a + b);
            for (x, y) in [("x", "y"), ("x", &*format!("({b})")), (&*format!("({a})"), "y")] {
                let [less, at_most, greater, at_least] =
                    ["<", "<=", ">", ">="].map(|order| format!("(if {x} {order} {y} then true else false)"));
                let results = format!("({less}, {at_most}, {greater}, {at_least}, {x} + {y})");
                source += &format!("assert (fun x y -> {results}) ({a}) ({b}) == {expected}\n");
            }
        }
    }
    check(&format!("{source}Checked"), &["Checked"]);
}

#[test]
fn a_grab_that_waits_for_an_enumeration_is_not_guessed_at() {
    let source = "data Nat = Z | S(Nat)
exists (n : Nat). n != S(S(_)) && enumerate n && member (S(S(Z))) (grab all (id n))";
    check_with(within(10_000), source, &["-- no answers"]);
}

#[test]
fn what_an_earlier_query_has_cached_leaves_the_order_alone() {
    let query = "grab 16 (exists a b c. true && f a == f b && f a == c)\n";
    let output = run(&format!("letrec f n = if n <= 0 then 0 else 0\n{query}{query}"));
    let (first, second) = output.stdout.split_once("-- 16 answers\n").unwrap();
    assert_eq!(second, format!("{first}-- 16 answers\n"));
}

#[test]
fn a_blank_may_stand_for_the_function() {
    let stopped = "-- stopped after 0 answers: a call waits on an unknown that nothing decides";
    check("let f x = _ x [1]\nf 1", &[stopped]);
}

#[test]
fn a_blank_belongs_to_the_outer_call_even_if_the_callee_comes_late() {
    let library = "letrec slowly n x = if n == 0 then x else slowly (n - 1) x\nlet apply g l = g l";
    let late = "exists r. r == Some(let f = slowly 100000 member in apply (f _) [1])";
    check(&format!("{library}\n{late}"), &["r = Some(true)", "-- 1 answer, no more"]);
    let unknown = "exists r _f. r == Some(apply (_f _) [1]) && _f == member";
    check(&format!("{library}\n{unknown}"), &["r = Some(true)", "-- 1 answer, no more"]);
}
