//! `relish reach`: the call that it prints is run again here, as a user would paste it.

use crate::support::{Output, binary, files_under, finish, folder, root, run};

/// Aims at the line that starts with `error Target`.
fn reach(source: &str, flags: &[&str]) -> Output {
    let line = source.lines().position(|line| line.trim_start().starts_with("error Target")).unwrap() + 1;
    reach_line(source, &line.to_string(), flags)
}

fn reach_line(source: &str, line: &str, flags: &[&str]) -> Output {
    let folder = folder(&[("test.rel", source)]);
    finish(binary().current_dir(folder.path()).args(["reach", &format!("test.rel:{line}")]).args(flags), "")
}

#[track_caller]
fn check_reached(source: &str) {
    let output = reach(source, &[]);
    assert!(output.status == 0 && !output.stdout.starts_with("--"), "{source}\n{output:?}");
    let replay =
        run(&format!("{source}\ngrab all (exists _u. outcome (fun _ -> {}) == Error(Target))", output.stdout.trim()));
    assert!(replay.stdout.starts_with("true\n"), "{source}\n{output:?}\n{replay:?}");
}

#[track_caller]
fn check(source: &str, flags: &[&str], expected: &str) {
    let output = reach(source, flags);
    assert_eq!(output.stdout.trim_end(), expected, "{source}\n{}", output.stderr);
    assert_eq!(output.status, if expected.contains("-- stopped") { 3 } else { 0 });
}

/// `main`, with a target under one condition.
fn guarded(helpers: &str, inputs: &str, condition: &str) -> String {
    let typed = inputs.split(" when ").next().unwrap().split(" : ");
    let names: Vec<&str> = typed.filter_map(|piece| piece.rsplit_once('(').map(|parts| parts.1)).collect();
    format!(
        "{helpers}\nlet main {} = if not ({condition}) then 0 else\n  error Target\nspec main {inputs}",
        names.join(" ")
    )
}

fn workload(name: &str) -> String {
    std::fs::read_to_string(root().join(format!("benches/workloads/reach/{name}.rel"))).unwrap()
}

#[test]
fn the_workloads_are_decided() {
    for path in files_under(&root().join("benches/workloads/reach"), "rel") {
        let source = std::fs::read_to_string(&path).unwrap();
        if path.ends_with("dead.rel") { check(&source, &[], "-- unreachable") } else { check_reached(&source) }
    }
}

#[test]
fn harder_variants_are_reached() {
    for (name, old, new) in [
        ("ack", "m < 2", "m < 3"),
        ("ack", "m < 2", "r != 13"),
        ("backotter", "m != 7", "m != 900"),
        ("backotter", "n 6 != 0", "n 16 != 11"),
        ("blur", "n < 5", "n < 60"),
        ("cpstak", "(fun _ ->", "(fun d -> if d != 7 || a == b then 0 else"),
        ("facehugger", "30", "3633840"),
        ("noise", "== 40", "== 400"),
        ("noise", "key * 3 != 1002", "score != 61 || key * 3 != score - 1"),
        ("noise", "key * 3", "let _ = 1 / (nth 39 xs) in key * 3"),
    ] {
        assert!(workload(name).contains(old));
        check_reached(&workload(name).replace(old, new));
    }
}

#[test]
fn proofs_cross_callers_closures_and_recursion() {
    let guard = "let guard a b = if a != b + 1 then 0 else\n  error Target\n";
    for rest in [
        "let main xs k = guard k (k + 2 * sum xs)",
        "let main xs k = map (fun x -> guard (k * x) (x * k)) xs",
        "let main xs k = let test = guard k in map (fun _ -> test k) xs",
        "letrec walk xs a b = match xs with | [] -> guard a b | _ :: r -> walk r a b end\nlet main xs k = walk xs k k",
        "letrec walk xs a b = match xs with | [] -> guard a b | _ :: r -> walk r a (b + 2) end\nlet main xs k = walk xs k k",
        "letrec odd n a b = if n == 0 then guard a b else even (n - 1) a b\nand even n a b = odd (n - 1) (a - 3) b\nlet main xs k = even k k k",
    ] {
        check(&format!("{guard}{rest}\nspec main (xs : [Int]) (k : Int)"), &[], "-- unreachable");
    }
    check(&workload("facehugger").replace("30", "29"), &[], "-- unreachable");
    check(&guarded("", "(xs : [Int]) (n : Int) when n > 0", "length xs + n * n == 0"), &[], "-- unreachable");
}

#[test]
fn the_whole_language_is_searched() {
    let risky = "let risky n = if n > 50 then error Big(n * 2) else 100 / (n - 7)\n";
    check_reached(&format!(
        "{risky}let main n = try risky n with | Big(k) when k > 300 ->\n  error Target end\nspec main (n : Int)"
    ));
    check(
        &format!("{risky}let main n = try risky n with | DivisionByZero ->\n  error Target end\nspec main (n : Int)"),
        &[],
        "main 7",
    );
    check_reached(&guarded(
        "data T = L | N(T, Int, T)\nletrec size t = match t with | L -> 0 | N(a, _, b) -> size a + 1 + size b end",
        "(t : T)",
        "size t == 9",
    ));
    check_reached(&guarded("", "(xs : [Int]) (ys : [Int])", "xs != ys && sort xs == ys && sum xs == -40"));
    check_reached(&guarded("", "(n : Int)", "exists (k : Int). k * 7 == n && k > 100"));
    check_reached(&guarded("", "(n : Int)", "length (grab all (exists k. between 1 n k)) == 3"));
    check_reached(&guarded("let (table, key) = ([(1, 20), (5, 30)], 30)", "(n : Int)", "lookup n table == key"));
    check(
        &guarded("", "(s : String) (t : String)", "cat s \"\\n\" == \"a\\\"\\n\" && t != s"),
        &[],
        "main \"a\\\"\" \"a\"",
    );
}

#[test]
fn a_count_gives_distinct_calls_and_says_when_there_are_no_more() {
    let source = guarded("", "(n : Int) (b : Bool)", "b && n * n == 4");
    check(&source, &["--count", "5"], "main 2 true\nmain (-2) true\n-- no more");
    let many = reach(&workload("tak"), &["--count", "50"]).stdout;
    assert_eq!(
        many.lines().filter(|line| line.starts_with("tak ")).collect::<std::collections::HashSet<_>>().len(),
        50
    );
}

#[test]
fn what_is_not_decided_is_not_called_unreachable() {
    let slow = guarded(
        "letrec wait n = if n == 0 then true else wait (n - 1)",
        "(b : Bool)",
        "b && (let _ = wait 500 in true)",
    );
    check(
        &slow,
        &["--max-steps", "100"],
        "-- stopped: a call may get there, but its replay did not end within 100 steps",
    );
    check(&slow, &[], "main true");
    check(
        &guarded("", "(xs : [Int])", "sum (map (fun x -> x * x) xs) == 7 && length xs > 9"),
        &["--budget", "2"],
        "-- stopped: nothing is left within a budget of 2",
    );
}

#[test]
fn a_branch_on_a_search_is_replayed_in_order() {
    let source = guarded("", "(b : Bool)", "exists k. k == b && k");
    check(&source, &["--count", "2"], "main true\n-- no more");
    check_reached(&guarded("", "(n : Int)", "amb n 1 + amb 10 20 == 25"));
}

#[test]
fn json_has_one_object_a_line() {
    let source = guarded("", "(b : Bool)", "b");
    let expected = r#"{"file":"test.rel","line":3,"verdict":"reached","function":"main","call":"main true"}
{"file":"test.rel","line":3,"verdict":"no more"}"#;
    check(&source, &["--json", "--count", "2"], expected);
}

#[test]
fn bad_targets_are_explained() {
    let source = "-- Doubles.\nlet twice n =\n  n * 2\n";
    let errors =
        ["1", "3", "9"].map(|line| reach_line(source, line, &[])).map(|out| format!("{}{}\n", out.stderr, out.status));
    insta::assert_snapshot!(errors.concat(), @r"
    error: no expression of a function starts on line 1
     --> test.rel:1:1
      |
    1 | -- Doubles.
      | ^^^^^^^^^^^ the next one starts on line 3
    2
    error: `twice` has no `spec`, so its inputs are not known
     --> test.rel:2:1
      |
    2 | let twice n =
      | ^^^^^^^^^^^^^
      |
      = note: add this line, with the type of each input in place of `Int`:
              spec twice (n : Int)
    1
    error: test.rel has no line 9; its lines are 1 to 3
    2
    ");
    assert!(reach_line(source, "x", &[]).stderr.contains("such as lists.rel:12"));
    let broken = reach("let k = 1 / 0\nlet f n =\n  error Target\nspec f (n : Int)", &[]);
    assert!(broken.status == 1 && broken.stderr.contains("DivisionByZero"), "{broken:?}");
}

#[test]
fn a_cost_steers_the_search_away() {
    let helpers = "data E = One | Up(E) | Twice(E)\n\
        letrec eval e = match e with | One -> 1 | Up(a) -> 1 + eval a | Twice(a) -> twice (eval a) end\n\
        and twice n = if n == 0 then 0 else n + n";
    let source = guarded(helpers, "(e : E)", "eval e == 4");
    check(&source, &["--cost=Up=50"], "main Twice(Twice(One))");
    check(&source, &["--cost=Twice=50"], "main Up(Up(Up(One)))");
    check(&source, &["--cost=twice=50"], "main Up(Up(Up(One)))");
    assert!(reach(&source, &["--cost=Twise=2"]).stderr.contains("did you mean `Twice`?"));
}

#[test]
fn a_function_that_no_spec_uses_is_pointed_out() {
    let source = "let f n = n\nspec f (n : Int)\nlet g m =\n  error Target";
    check(source, &[], "-- unreachable");
    assert!(reach(source, &[]).stderr.contains("no function with a `spec` uses this code"));
    assert!(reach(source, &["--only=g"]).stderr.contains("spec g (m : Int)"));
    assert_eq!(reach(&guarded("", "(n : Int)", "n != n"), &[]).stderr, "");
}

#[test]
fn orderings_of_data_and_calls_with_a_blank_are_followed() {
    check_reached(&guarded("", "(x : Int) (y : Int)", "(x, y) > (30, 40) && x <= 30"));
    check_reached(&guarded("data C = A | B", "(c : C) (xs : [Int])", "c < B && xs > [50, 10] && xs < [51]"));
    check(&guarded("", "(x : Int) (y : Int)", "(x, y) < (3, 4) && x > 3"), &[], "-- unreachable");
    check_reached(&guarded("data C = A | B", "(c : C)", "not (member (c, _) [(A, 1)])"));
}

#[test]
fn what_a_plain_query_finds_is_reached() {
    for (file, line, call) in
        [("first-char", 5, "sign \"-"), ("string-closer", 7, "check \")"), ("interp-hole", 44, "main Set(")]
    {
        let output = crate::support::relish(&["reach", "--effort=5", &format!("tests/reach/{file}.rel:{line}")]);
        assert!(output.status == 0 && output.stdout.starts_with(call), "{output:?}");
    }
}
