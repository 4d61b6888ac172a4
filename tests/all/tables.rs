//! Tables, where the conformance scripts and the oracle do not reach.

use relish::{Limit, Session, Source, StopReason};

use crate::support::{check_with, run_with, settings, within};

const GRAPH: &str = "let edge a b = member (a, b) [(A, B), (B, C), (C, A), (C, D), (E, A)]
tabled letrec reach a c = edge a c || exists b. reach a b && edge b c
";
const NAT: &str = "tabled letrec nat n = either exists m. nat m && n == S(m) | n == Z end\n";

#[track_caller]
fn check(source: &str, expected: &[&str]) {
    check_with(within(3_000_000), source, expected);
}

#[test]
fn deep_and_wide_recursions_take_no_native_stack() {
    let source = "tabled letrec depth n = if n == 0 then 0 else 1 + depth (n - 1)
tabled let double n = 2 * n
tabled let total n = sum (map double (range 1 n))
tabled letrec ring n = n == 0 || ring ((n + 1) % 20000)
(depth 50000, total 20000, ring 1)";
    let thread =
        std::thread::Builder::new().stack_size(512 << 10).spawn(move || check(source, &["(50000, 400020000, true)"]));
    thread.unwrap().join().unwrap();
}

#[test]
fn a_recursion_through_grab_all_is_tabled() {
    let source = "tabled letrec best n = maximum (0 :: grab all (exists v _k. member _k [1, 2, 3] && _k <= n && v == _k * _k + best (n - _k)))
best 200
best 20000";
    check(source, &["598", "59998"]);
}

#[test]
fn an_inner_grab_gives_one_list_whatever_was_asked_before() {
    let lists = "(grab all (exists c. reach B c), grab 2 (exists c. reach B c))";
    let output = run_with(
        within(100_000),
        &format!("{GRAPH}{lists}\nif reach C C && reach A D && (exists c. reach B c && c == B) then {lists} else ()"),
    );
    let lines: Vec<&str> = output.stdout.lines().collect();
    assert!(lines[0].starts_with("([A, B, C, D], ["), "{lines:?}");
    assert_eq!(lines, [lines[0]; 2]);
}

#[test]
fn an_endless_table_yields_to_the_goal_that_bounds_it() {
    let small = "letrec small n k = match n with | Z -> true | S(m) -> k > 0 && small m (k - 1) end\n";
    let answers = ["n = Z", "n = S(Z)", "n = S(S(Z))", "-- 3 answers, no more"];
    check(&format!("{NAT}{small}exists n. nat n && small n 2"), &answers);
    check(&format!("{NAT}{small}tabled letrec p n = either p n | nat n && small n 2 end\nexists n. p n"), &answers);
}

#[test]
fn two_endless_tables_bound_each_other() {
    let source = "tabled letrec all_a xs = match xs with | [] -> true | x :: rest -> x == A && all_a rest end
tabled letrec anything xs = match xs with | [] -> true | _ :: rest -> anything rest end
tabled let second_b xs = match xs with | _ :: x :: rest -> x == B && anything rest | _ -> true end
exists xs. all_a xs && second_b xs";
    check(source, &["xs = []", "xs = [A]", "-- 2 answers, no more"]);
}

#[test]
fn left_recursion_may_count() {
    let source = "let edge a b = member (a, b) [(A, B), (B, C), (C, A)]
tabled letrec hops a c n = either edge a c && n == 1 | exists b m. hops a b m && edge b c && n == m + 1 && n <= 5 end
exists n. hops A B n
(hops A A 3, hops A A 4)";
    check(source, &["n = 1", "n = 4", "-- 2 answers, no more", "(true, false)"]);
}

#[test]
fn a_negation_in_a_table_waits_for_the_caller() {
    check(
        &format!(
            "{GRAPH}tabled let stranded a = not (exists c. reach a c)\nexists a. stranded a && member a [A, D, E]"
        ),
        &["a = D", "-- 1 answer, no more"],
    );
}

#[test]
fn the_first_part_of_an_or_still_guards_the_second() {
    let source = "tabled let partial n = if n == 0 then error Nothing else n > 5
tabled let either_way n = partial n || true
tabled letrec down n = n == 0 || down (n - 1)
(outcome (fun u -> either_way 0), either_way 1, down 50)
exists n. member n [0, 1] && either_way n";
    check(source, &["(Error(Nothing), true, true)", "n = 1", "-- 1 answer, no more"]);
}

#[test]
fn a_grab_of_itself_stops_and_names_the_call() {
    for count in ["all", "1"] {
        let output =
            run_with(within(1_000_000), &format!("tabled letrec size u = length (grab {count} (size u))\nsize ()"));
        assert!(
            output.stdout.contains("`size ()` depends on its own negation, or on a `grab` of itself"),
            "{}",
            output.stdout
        );
    }
}

#[test]
fn a_type_fault_in_a_table_is_told() {
    let output =
        run_with(within(100_000), "tabled let age p a = member (p, a) [(Ann, \"old\")]\nexists p a. age p a && a > 18");
    assert_eq!(output.stdout, "-- no answers\n");
    assert!(output.stderr.contains("`>` needs two integers"), "{}", output.stderr);
}

#[test]
fn a_limit_leaves_no_table_half_full() {
    let mut session = Session::new();
    let source = "let edges = map (fun i -> (i, (i + 1) % 40)) (range 0 39)
tabled letrec reach a c = member (a, c) edges || exists b. reach a b && reach b c";
    session.define(Source::text("ring.rel", source)).unwrap();
    let limits = within(400).limits;
    session.settings_mut().limits = limits.clone();
    let mut search =
        session.query("exists n. n == length (grab all (exists a c. reach a c)) && not (reach 0 40)").unwrap();
    let (mut answers, mut stops): (Vec<String>, u32) = (Vec::new(), 0);
    while stops < 5000 {
        answers.extend(search.by_ref().map(|answer| answer.to_string()));
        if !matches!(search.stop_reason(), Some(StopReason::Limit(Limit::Steps | Limit::Fuel))) {
            break;
        }
        stops += 1;
        search.resume(None, &limits);
    }
    assert!(stops > 2, "{stops}");
    assert_eq!((answers, search.stop_reason()), (vec!["n = 1600".to_owned()], Some(&StopReason::Exhausted)));
}

#[test]
fn threads_give_the_same_answers() {
    let source = "let edges = map (fun i -> (i, (i * i + 1) % 300)) (range 0 299)
tabled letrec reach a c = member (a, c) edges || exists b. reach a b && member (b, c) edges
letrec busy n = n == 0 || busy (n - 1)
exists a b. member (a, b) edges && busy (4000 + a) && a < 200 && reach b a";
    let [alone, shared] = [1, 3].map(|threads| {
        let mut lines =
            Vec::from_iter(run_with(settings(|it| it.threads = threads), source).stdout.lines().map(str::to_owned));
        lines.sort();
        lines
    });
    assert!(alone.len() > 2, "{alone:?}");
    assert_eq!(alone, shared);
}

#[test]
fn a_call_that_keeps_recurring_suggests_a_table() {
    let untabled = NAT.replace("tabled ", "").replace("n == S(m)", "n == m") + "exists n. nat n";
    let cycle = "let e a b = member (a, b) [(A, B), (B, A)]\nletrec r a c = e a c || exists b. e a b && r b c\nr A C";
    for source in [&untabled, cycle, "letrec fib n = if n < 2 then n else fib (n - 1) + fib (n - 2)\nfib 90"] {
        let folder = crate::support::folder(&[("slow.rel", source)]);
        let output = crate::support::relish(&["--max-steps", "3000", folder.path().join("slow.rel").to_str().unwrap()]);
        assert!(output.stderr.contains("keeps recurring; `tabled`"), "{}", output.stderr);
    }
}

#[test]
fn distinct_leaves_out_what_would_print_again() {
    let source = "grab all distinct (exists a _b. member (a, _b) [(1, A), (1, B), (2, A)])
grab 2 distinct (one_of [id, fst, 3, 4])
sort (grab all distinct (one_of [3, 1, 3, 1]))
length (grab all distinct (exists x. either x != 1 | x != 1 | x != 2 end))";
    check(source, &["a = 1", "a = 2", "-- 2 answers, no more", "<fun>", "3", "-- 2 answers", "[1, 3]", "2"]);
}

#[test]
fn an_open_call_that_needs_its_like_is_false_only_where_the_known_call_is() {
    let down = |end| format!("tabled letrec f n = if n <= 0 then {end} else f (n - 1)\n");
    for end in ["fail ()", "error Bad", "S(Z)"] {
        let printed = run_with(within(20_000), &format!("{}grab 1 (exists n. not (f n))", down(end)));
        assert!(printed.stdout.starts_with("-- "), "{end}: {}", printed.stdout);
    }
    let circle = "tabled letrec g n = if n <= 0 then fail () else if n == 5 then g n else g (n - 1)\n";
    check(&format!("{circle}grab 2 (exists n. not (g n))"), &["n = 5", "n = 6", "-- 2 answers"]);
}

#[test]
fn a_left_recursive_grammar_ends_on_each_of_many_chosen_inputs() {
    let output = crate::support::relish(&[
        "--max-steps=100000",
        "-e",
        "let number tokens rest n = tokens == n :: rest && is_int n
         tabled letrec less tokens rest value =
           either exists more a b. less tokens (Minus :: more) a && number more rest b && value == a - b | number tokens rest value end
         let lists = map (fun n -> [n, Minus, 1]) (range 1 20)",
        "-e",
        "exists tokens value. member tokens lists && less tokens [] value",
    ]);
    assert!(output.stdout.ends_with("-- 20 answers, no more\n"), "{output:?}");
}

#[test]
fn the_range_of_a_function_ends_a_search_as_it_does_without_a_table() {
    let program = "tabled letrec floor n = if n <= 0 then n else floor (n - 1)";
    let output = crate::support::relish(&["--max-steps=20000", "-e", program, "-e", "exists n. floor n == n / 2"]);
    assert!(output.stdout.ends_with("-- 2 answers, no more\n"), "{output:?}");
}

#[test]
fn a_search_that_ends_by_bounds_ends_with_tables_too() {
    for (source, expected) in [
        (
            "tabled letrec f n = if n <= 0 then n else f (n - 1)\nexists x (y : Int). f (-x) == x / 2",
            &["x = 0, y = _0 where _0 : Int", "x = -1, y = _0 where _0 : Int", "-- 2 answers, no more"][..],
        ),
        (
            "tabled letrec f n = if n <= 0 then -2 else f (n - 1) / 2 % 2\nexists x. f (f x) == x",
            &["x = -2", "-- 1 answer, no more"],
        ),
        (
            "tabled letrec pow b e = if e <= 0 then 1 else b * pow b (e - 1)\nexists e. pow 3 e == -1",
            &["-- no answers"],
        ),
        (
            "tabled let yes xs = match xs with | [] -> true | _ :: _ -> true end
exists (xs : [Int]). absent xs (length (nub (grab all (xs ++ xs)))) && not (yes xs)",
            &["-- no answers"],
        ),
    ] {
        crate::support::check_with(crate::support::within(4_000_000), source, expected);
    }
}

#[test]
fn a_negated_call_on_an_open_unknown_gives_disequalities() {
    let graph = "let edge a b = member (a, b) [(1, 2), (2, 3), (3, 1), (4, 5)]
tabled letrec reach a c = edge a c || exists b. reach a b && edge b c";
    crate::support::check(
        &format!("{graph}\nexists x. not (reach 1 x)"),
        &["x = _0 where _0 != 1, _0 != 2, _0 != 3", "-- 1 answer, no more"],
    );
}

#[test]
fn a_result_that_is_used_both_ways_in_its_own_cycle_is_not_guessed() {
    for (body, query) in [
        ("let b = z x in b || x == 1", "z 1"),
        ("let b = z x in b || x == 1", "exists x. z x"),
        ("let b = z (3 - x) in b || x == 1", "exists x. member x [1, 2] && z x"),
        ("match x with | y when z y -> true | _ -> x == 1 end", "exists x. z x"),
        ("let below = map z [1, 2] in x == 3 || any id below || x == 1", "z 1"),
    ] {
        let output = crate::support::run(&format!("tabled letrec z x = {body}\n{query}"));
        assert!(output.stdout.starts_with("-- stopped after 0 answers"), "{body}: {}", output.stdout);
    }
}

#[test]
fn a_call_with_a_blank_may_recurse_before_an_or() {
    check("tabled letrec p x = p _ || x == 1\n(p 1, p 2)", &["(true, true)"]);
}

#[test]
fn a_recursion_through_by_shares_its_tables() {
    let source = "let roads = concat (map (fun i -> [(i, i + 1, 2), (i, i + 2, 3)]) (range 0 64))
tabled letrec dist a = if a >= 64 then 0 else head (grab 1 (exists d _b _w. member (a, _b, _w) roads && d == _w + dist _b) by d)
dist 0";
    crate::support::check_with(crate::support::within(100_000), source, &["96"]);
}

#[test]
fn a_cycle_on_bounded_integers_ends() {
    let source = "tabled letrec r x y = between 0 3 x && between 0 3 y && (s y x || y != x)
and s x y = between 0 3 x && between 0 3 y && exists z. r x z && r y z
r 0 1";
    crate::support::check_with(crate::support::within(500_000), source, &["true"]);
}

#[test]
fn a_chain_of_negations_may_be_longer_than_searches_can_nest() {
    check(
        "tabled letrec wins a = exists b. b == a + 1 && b <= 12000 && not (wins b)\n(wins 0, wins 1)",
        &["(false, true)"],
    );
}

#[test]
fn the_first_part_of_an_or_still_meets_its_type_fault() {
    let source =
        "tabled letrec r x = (x < 3 && r x) || x == \"a\" || x == 7\ngrab all (exists x. member x [\"a\", 7] && r x)";
    let output = crate::support::run(source);
    assert_eq!(output.stdout, "x = 7\n-- 1 answer, no more\n");
    assert!(output.stderr.contains("type fault"), "{}", output.stderr);
}
