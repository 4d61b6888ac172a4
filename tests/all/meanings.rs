//! `_` in calls, the order of data, type faults in any order of goals, and the end of `enumerate`.

use relish::Integers;

use crate::support::{check, check_with, run, settings};

const EDGES: &str = "let edge a b = member (a, b) [(A, B), (A, C), (B, C)]\n";
const NAT: &str = "data Nat = Z | S(Nat)\n";
const NONE: &str = "-- no answers";
const ONE: &str = "-- 1 answer, no more";
const TWO: &str = "-- 2 answers, no more";

#[track_caller]
fn on_edges(source: &str, expected: &[&str]) {
    check(&format!("{EDGES}{source}"), expected);
}

#[track_caller]
fn says(source: &str, text: &str, status: i32) {
    let output = run(source);
    assert!(output.stderr.contains(text) && output.status == status, "{source}\n{output:?}");
}

#[track_caller]
fn is_quiet(source: &str) {
    let output = run(source);
    assert!(output.stderr.is_empty() && output.status == 0, "{source}\n{output:?}");
}

#[test]
fn a_blank_belongs_to_the_nearest_call_with_all_its_arguments() {
    on_edges("edge C _\nedge B _\nedge A _", &["false", "true", "true", "true"]);
    on_edges("not (any (edge _) [B])\nnot (any (edge _) [A])\nnot ((edge _) B)", &["false", "true", "false"]);
    on_edges("let none r xs = not (any (r _) xs)\n(none edge [B], none edge [A])", &["(false, true)"]);
    on_edges("let lacks r n = not (r n _)\nfilter (lacks edge) [B, C]", &["[C]"]);
    check("not (member (1, _) [(1, 2)])\nnot (member 3 [_ + 1])\nnot (member 3 [2 * _])", &["false", "false", "true"]);
    check("let first f = member 1 (f _)\nfirst (fun x -> [x])", &["true", "false"]);
    check("_ < 3", &["true", "false"]);
    check("is_int _\nnot (absent _ [1])", &["true", "false"]);
}

#[test]
fn the_other_arguments_of_a_call_with_a_blank_are_evaluated_once() {
    on_edges("edge (amb B C) _", &["true", "false"]);
    on_edges("member (amb 1 2, _) [(1, 1)]", &["true", "false"]);
}

#[test]
fn the_false_of_a_call_with_a_blank_waits_and_comes_once() {
    let output = run(&format!("{EDGES}exists n. not (edge n _)"));
    assert_eq!(output.stdout, "n = _0 where _0 != A, _0 != B\n-- 1 answer, no more\n");
    let never = "let never x = match x with | A -> false | B -> false end\n";
    check(&format!("{never}never _\n(fun x -> id (never x)) _"), &["false", "false"]);
    check("exists x. not (member x _) && x == 1", &[NONE]);
    let find = "let find k v = if member (k, v) [(A, 1)] then Some(v) else false\n";
    check(&format!("{find}find B _"), &["false"]);
    let pick = "let pick b c = if c then b else true\n";
    check(&format!("{pick}exists b. not (pick b _) && b == false\nexists b. not (pick b _)"), &[NONE, NONE]);
}

#[test]
fn the_other_results_of_a_call_with_a_blank_are_unchanged() {
    check("exists x y. y == snd (_, x)", &["x = _0, y = _0", ONE]);
    check("not (head [_])", &["true", "false"]);
    check("exists xs. append [_] xs == [1, 2]", &["xs = [2]", ONE]);
    let above = "let above d x = if d == 0 then error Zero else x > d\n";
    check(&format!("{above}try above 0 _ with | Zero -> 7 end\ntry above 1 _ with | Zero -> 7 end"), &["7", "true"]);
    says(&format!("{above}above 0 _"), "uncaught error: Zero", 1);
    is_quiet("assert member 1 _");
}

#[test]
fn a_choice_under_a_try_meets_no_type_fault() {
    is_quiet("assert sort (grab all (try one_of [1, 2] + amb 0 10 with | _ -> 0 end)) == [1, 2, 11, 12]");
}

#[test]
fn a_match_on_an_open_equation_keeps_its_arms_apart() {
    let flip = "let flip b = match b with | false -> true | true -> true end\n";
    check(&format!("{flip}exists (b : Bool) r. flip (true == b) && r == b && b"), &["b = true, r = true", ONE]);
    check("exists (b : Bool). match b == true with | false -> true | _ -> true end && b", &["b = true", ONE]);
}

#[test]
fn data_is_ordered_from_the_left() {
    is_quiet(
        r#"assert [] < [0] && [1, 9] < [2] && (1, "a") < (2, 0) && () <= () && not (true < false)
assert Ab(9) < B && B < B(0) && B(9) < B(0, 0) && Z > S(Z) && [10000000000000000000000] > [1]
assert min (1, B) (1, A) == (1, A) && max [1] [1, 0] == [1, 0]"#,
    );
    for wrong in ["(1, 2) < (1, 2, 3)", "[] < A", "true < A", "() < []", "[1] < [\"a\"]", "(1, id) <= (1, id)", "A < 1"]
    {
        says(wrong, "type fault: `<", 1);
    }
}

#[test]
fn deep_and_shared_values_are_ordered() {
    let nest = "letrec nest n v = if n == 0 then v else nest (n - 1) (v, 0)\nnest 300000 1 < nest 300000 2";
    check(nest, &["true"]);
    check("letrec twin n v = if n == 0 then v else twin (n - 1) (v, v)\n(twin 99 0, 1) < (twin 99 0, 2)", &["true"]);
}

#[test]
fn an_ordering_of_data_with_unknowns_is_exact() {
    let pairs = ["x = 0, y = 0", "x = 0, y = 1", "x = 1, y = 0", "-- 3 answers, no more"];
    check("exists x y. (x, y) < (1, 1) && between 0 1 x && between 0 1 y", &pairs);
    check("exists x y. [A, x] >= [y, B] && member x [A, B] && member y [A, B]", &["x = B, y = A", ONE]);
    check("exists (a b : Bool). a < b", &["a = false, b = true", ONE]);
    check("exists xs. sort xs == [(1, A), (1, B)]", &["xs = [(1, A), (1, B)]", "xs = [(1, B), (1, A)]", TWO]);
    check("exists x. x < Bob", &["-- stopped after 0 answers: an ordering waits on `x`, which nothing decides"]);
}

#[test]
fn integers_for_unknowns_of_no_known_kind_prove_nothing() {
    let stopped = "-- stopped after 1 answer: an ordering waits on `x`, which nothing decides";
    check_with(settings(|each| each.integers = Integers::Witness), "exists x y. x < y", &["*", stopped]);
    let symbolic = settings(|each| each.integers = Integers::Symbolic);
    check_with(symbolic, "exists x y. x < y", &["x = _0, y = _1 where _0 : Int, _1 : Int, _0 < _1", stopped]);
    check("exists x y. x < y && y < x", &[NONE]);
    check("exists x. x == 1 && (exists a b. a < b)", &["x = 1", ONE]);
}

#[test]
fn a_type_fault_is_told_whichever_comes_first() {
    let values = [
        r#"x == "a""#,
        r#"member x ["a"]"#,
        r#"member (x, 1) [("a", 1), ("b", 2)]"#,
        "either x == A | x == B end",
        "match x with | S(_) -> true | [] -> true | _ -> false end",
        "is_string x",
        "(exists y. is_string y && x == y)",
        "(exists (y : Bool). x == y)",
    ];
    for value in values {
        for operator in ["x > 0", "x + 1 == 2 * z", "(1, x) < (1, 3)"] {
            says(&format!("exists x z. {value} && {operator}"), "type fault", 0);
            says(&format!("exists x z. {operator} && {value}"), "type fault", 0);
        }
    }
    says(r#"exists x. x < "b" && x == 1"#, "type fault", 0);
    says(r#"let n = length (grab all (exists x. x == "a" && x > 0))"#, "type fault", 0);
}

#[test]
fn a_value_that_is_refused_for_another_reason_is_no_type_fault() {
    is_quiet(r#"exists x. between 1 2 x && x != "a" && not (member x [A])"#);
    is_quiet(r#"exists x. x > 0 && member (x, Number) [("a", Text), (1, Number)]"#);
    is_quiet(r#"exists x. is_int x && x > 0 && member x ["a", 1]"#);
    is_quiet(r#"exists x y. y == x + 1 && y == "a""#);
}

#[test]
fn an_assertion_fails_on_any_type_fault_and_on_its_own_errors() {
    says(r#"assert grab all (1 + "a") == []"#, "assertion failed: type fault", 1);
    says(r#"assert not (exists x. x > 0 && x == "a")"#, "assertion failed: type fault", 1);
    says(r#"assert amb 1 "a" + 1 == 2"#, "assertion failed: type fault", 1);
    says("assert 1 / amb 1 0 == 1", "can also raise DivisionByZero", 1);
    says("assert head (amb [] [1]) == 1 || true", "can also raise Empty", 1);
    is_quiet("assert exists x. member x [0, 1] && 1 / x == 1");
    is_quiet("assert length xs >= 0 where (xs : [Int]) free");
}

#[test]
fn enumerate_ends_where_the_constraints_leave_few_values() {
    let with_nat = |query: &str, expected: &[&str]| check(&format!("{NAT}{query}"), expected);
    let stopped = "-- stopped after 2 answers: an `absent` keeps making a typed unknown larger";
    with_nat("exists (a : Nat). absent S(S(Z)) a && enumerate a", &["a = Z", "a = S(Z)", stopped]);
    with_nat("exists (a : Nat). a > S(Z) && a != S(S(_)) && enumerate a", &["a = Z", ONE]);
    with_nat("exists (a b : Nat). enumerate (a, b) && b != Z && b != S(Z) && b != S(S(_))", &[NONE]);
    with_nat("exists (a : Nat) (_b _c _d : Bool). distinct [_b, _c, _d] && enumerate a", &[NONE]);
    let lists = ["xs = []", "xs = [false]", "xs = [true]", "-- 3 answers, no more"];
    check("exists (xs : [Bool]). enumerate xs && xs != _ :: _ :: _", &lists);
}

#[test]
fn a_witness_is_given_only_to_what_must_be_an_integer() {
    let query = "grab 1 (exists a (t : Tree). (match a with | A -> t | _ -> t end) >= t)";
    let output =
        crate::support::relish(&["--integers=witness", "-e", "data Tree = Leaf | Node(Tree, Tree)", "-e", query]);
    assert!(output.stdout.ends_with("-- 1 answer\n"), "{output:?}");
}
