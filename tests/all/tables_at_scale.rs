//! Tables and inner searches that are large enough for the backtracker to work on.

use relish::Strategy;

use crate::support::{check_with, run_with, within};

const GRAPH: &str = r#"
let size = 60
let nodes = range 0 (size - 1)
let edges = map (fun i -> (i % size, (i * i * 7919 + i * 104729 + 13) % 1000003 % size)) (range 0 80)
let edge a b = member (a, b) edges
let successors = map (fun a -> (a, grab all (exists b. edge a b))) nodes
let next a = lookup a successors
"#;

#[test]
fn each_way_to_write_a_closure_gives_the_same_pairs() {
    let source = r#"
import "std/graph" as Graph
tabled letrec left a c = edge a c || exists b. left a b && edge b c
tabled letrec right a c = edge a c || exists b. edge a b && right b c
tabled letrec double a c = either | exists b. double a b && double b c | edge a c end
tabled letrec by_any a c = any (fun b -> b == c || by_any b c) (next a)
tabled letrec odd a c = edge a c || exists b. even a b && edge b c
and even a c = exists b. odd a b && edge b c
tabled letrec apart a c = a != c && edge a c || exists b. a != c && left a b && edge b c
let from a = nub (concat (map (Graph.reachable next) (next a)))
let pairs = sort (concat (map (fun a -> map (fun b -> (a, b)) (from a)) nodes))
let open r = sort (grab all distinct (exists a b. r a b))
let known r = concat (map (fun a -> map (fun b -> (a, b)) (filter (r a) nodes)) nodes)
let denied r = length (grab all (exists a b. member a nodes && member b nodes && not (r a b)))
length pairs > 500
map (fun r -> open r == pairs) [left, right, double, fun a b -> odd a b || even a b]
map (fun r -> known r == pairs) [left, right, double, by_any]
map (fun r -> denied r + length pairs) [left, right, by_any]
open apart == filter (fun (a, b) -> a != b) pairs
open (fun a b -> left a b && (a + b) % 3 == 0) == filter (fun (a, b) -> (a + b) % 3 == 0) pairs
"#;
    let all = "[true, true, true, true]";
    check_with(
        within(20_000_000),
        &format!("{GRAPH}{source}"),
        &["true", all, all, "[3600, 3600, 3600]", "true", "true"],
    );
}

#[test]
fn a_test_that_raises_an_error_is_not_taken_for_false() {
    for test in ["head (drop n [1, 2]) > 5", "[head (drop n [1, 2])] == []", "head (drop n [1, 2]) > 5 && false"] {
        let source = format!(
            "tabled letrec busy n = n == 0 || busy (n - 1)
tabled let test n = {test}
tabled let outer n = if test n then 1 else 0
tabled let other n = test n || n > 0
grab all (exists n v. busy 2000 && member n [1, 2] && v == outer n)
grab all (exists n. busy 2000 && member n [1, 2] && other n)"
        );
        let ended = "-- 1 answer, no more";
        assert_eq!(
            run_with(within(1_000_000), &source).stdout,
            format!("n = 1, v = 0\n{ended}\nn = 1\n{ended}\n"),
            "{test}"
        );
    }
}

#[test]
fn a_cycle_through_a_negation_is_not_guessed_however_long_it_is() {
    let source = "tabled letrec wins n = not (wins ((n + 1) % 3000))\nwins 0";
    let output = run_with(within(5_000_000), source);
    assert!(output.stdout.starts_with("-- stopped after 0 answers"), "{}", output.stdout);
    assert!(format!("{}{}", output.stdout, output.stderr).contains("depends on its own negation"), "{}", output.stderr);
}

#[test]
fn known_code_does_not_guess_at_the_list_of_a_grab() {
    let source = r#"
let rows = map (fun i -> (i, i % 300, i * 7919 % 1009)) (range 1 9000)
let least k = map snd (take 3 (sort_by fst (grab all (exists pay id. member (id, k, pay) rows))))
let bounded k = take 3 (sort (grab all (exists n. between 0 9 n && n != k)))
length (concat (map least (range 0 299)))
sum (concat (map bounded (range 0 99)))
"#;
    check_with(within(400_000), source, &["900", "306"]);
}

#[test]
fn known_code_runs_ahead_of_a_grab_that_does_not_end() {
    let source = "letrec nat n = n == Z || exists m. n == S(m) && nat m
let endless x = (grab all (exists n. nat n), x)
let stuck x = let _l = grab all (exists g. g 1) in x == 2
let lost x = let _l = grab all (exists n. nat n) in fail ()
exists z. z == endless 1 && snd z == 2
exists y. y == stuck 1 && y
exists y. y == lost 1";
    check_with(within(1_000_000), source, &["-- no answers"; 3]);
}

#[test]
fn an_endless_chain_of_calls_does_not_take_the_whole_share() {
    let source = "tabled letrec p n = n == -3 || either p (n + 1) | p (n - 1) end\ngrab 1 (exists _z. p 0)";
    check_with(within(300_000), source, &["true", "-- 1 answer"]);
}

#[test]
fn a_function_with_no_result_of_any_kind_is_no_test() {
    let source = "tabled letrec up n = n == 0 || up (n - 1)
tabled letrec r x = r ((x + 1) % 3)
exists z. z == r 0
exists z. up 2000 && z == r 0";
    check_with(within(1_000_000), source, &["-- no answers"; 2]);
}

#[test]
fn a_denied_member_with_a_blank_uses_the_index() {
    let source = "let paid = map (fun p -> (p, 3 * p)) (range 1 5000)
length (grab all (exists i. member i (range 1 9000) && not (member (_, i) paid)))";
    check_with(within(300_000), source, &["6000"]);
}

#[test]
fn two_endless_tables_that_bound_each_other_end() {
    let source = "tabled letrec zs xs = xs == [] || exists r. xs == Z :: r && zs r
tabled letrec os xs = xs == [] || exists r. xs == O :: r && os r
tabled letrec twice k xs = either | xs == [] && k == 3 | xs == [] && k == 3 | exists r. xs == Z :: r && twice k r end
(grab all (exists xs. zs xs && os xs))
length (grab all (exists k xs. member k (range 1 400) && zs xs && os xs))
(grab all (exists k xs. twice k xs && os xs))
grab all (exists k xs. twice k xs && os xs)";
    check_with(within(50_000_000), source, &["[[]]", "400", "[(3, [])]", "k = 3, xs = []", "-- 1 answer, no more"]);
}

#[test]
fn endless_tables_take_away_their_own_repeats_and_no_others() {
    let source =
        "tabled letrec each f xs = either xs == [] | xs == [] | exists x r. xs == x :: r && f x && each f r end
let both xs = each (fun x -> x == A) xs && each (fun x -> x == B) xs
length (grab all (exists xs _k. member _k [1, 2, 3, 4, 5] && both xs))
grab all (exists xs. both xs && either true | true end)
grab all (exists k xs. member k [2, 1] && both xs) by k
exists xs y. both xs && y != xs";
    let twice = ["xs = []", "xs = []", "-- 2 answers, no more"];
    let ranked = ["k = 1, xs = []", "k = 2, xs = []", "-- 2 answers, no more"];
    let open = ["xs = [], y = _0 where _0 != []", "-- 1 answer, no more"];
    for strategy in [Strategy::Interleave, Strategy::BreadthFirst, Strategy::DepthFirst] {
        let mut settings = within(5_000_000);
        settings.strategy = strategy;
        check_with(settings, source, &[&["5"][..], &twice, &ranked, &open].concat());
    }
}

#[test]
fn endless_tables_end_after_any_number_of_answers() {
    let source = "tabled letrec ups n = either n == Z | exists m. n == Up(m) && ups m end
tabled letrec downs n = either n == Z | exists m. n == Down(m) && downs m end
length (grab all (exists n k. ups n && downs n && member k (range 1 5000)))";
    check_with(within(50_000_000), source, &["5000"]);
}

#[test]
fn a_limit_loses_no_answer_of_a_large_model_beside_endless_tables() {
    let source = "tabled letrec ups n = either n == Z | n == Z | exists m. n == Up(m) && ups m end
tabled letrec downs n = either n == Z | exists m. n == Down(m) && downs m end";
    let query = "exists n qs. length qs == 8 && all (between 1 8) qs && ups n && downs n
  && all (fun sign -> distinct (map (fun (q, i) -> q + sign * i) (zip qs (range 1 8)))) [0, 1, -1]";
    for steps in [5_000, 7_000, 11_000] {
        let mut session = relish::Session::new();
        session.define(relish::Source::text("tables.rel", source)).unwrap();
        *session.settings_mut() = within(steps);
        let mut search = session.query(query).unwrap();
        let mut found = Vec::new();
        for _ in 0..100 {
            found.extend(search.by_ref().map(|answer| answer.to_string()));
            if search.stop_reason() == Some(&relish::StopReason::Exhausted) {
                break;
            }
            search.resume(None, &within(steps).limits);
        }
        assert_eq!((found.len(), search.stop_reason()), (92, Some(&relish::StopReason::Exhausted)));
    }
}
