//! `relish analyze` and `:analyze`: the results, the errors and the warnings that a user reads.

use serde_json::Value;

use crate::support::{Output, binary, files_under, finish, folder, objects, relish, root};

pub fn analyze(source: &str, flags: &[&str]) -> Output {
    let folder = folder(&[("test.rel", source)]);
    finish(binary().current_dir(folder.path()).args(["analyze", "test.rel"]).args(flags), "")
}

/// Checks the results and the errors of the last function or expression.
#[track_caller]
fn check(source: &str, results: &[&str], raises: &[&str]) {
    let output = analyze(source, &["--json"]);
    let last = objects(&output).into_iter().rfind(|object| object.get("results").is_some());
    let last = last.unwrap_or_else(|| panic!("{}", output.stderr));
    assert_eq!((&last["results"], &last["raises"]), (&Value::from(results), &Value::from(raises)), "{source}");
}

/// Checks every warning, each given as `LINE:COLUMN KIND`.
#[track_caller]
fn check_warnings(source: &str, expected: &[&str]) {
    let output = analyze(source, &["--json"]);
    let place =
        |object: &Value| Some(format!("{}:{} {}", object["line"], object["column"], object.get("warning")?.as_str()?));
    assert_eq!(objects(&output).iter().filter_map(place).collect::<Vec<_>>(), expected, "{source}\n{}", output.stderr);
    assert_eq!(output.status, i32::from(!expected.is_empty()), "{source}\n{}", output.stderr);
}

#[test]
fn the_fixed_point_is_exact_on_constants() {
    check("letrec loop x = loop x\nloop 0", &[], &[]);
    check("letrec f x = if x == 0 then 0 else if f (x - 1) == 0 then 2 else 3", &["0", "2", "3"], &[]);
}

#[test]
fn each_return_goes_to_its_own_call() {
    check("let same x = x\nlet y = same 1 in let z = same 2 in y", &["1"], &[]);
    check("let same x = x\nlet twice x = same (same x)\n(twice 1, twice \"a\")", &["(1, \"a\")"], &[]);
    check_warnings("map (map (fun x -> x + 1)) [[1], [2, 3]]", &[]);
}

#[test]
fn integers_widen_to_ranges() {
    check("letrec len xs = match xs with | [] -> 0 | _ :: r -> 1 + len r end", &["0.."], &["NoMatch"]);
    check("letrec down n = if n <= 0 then -1 else down (n - 1) - 1", &["..-1"], &[]);
    check("let f n = n % 100\nspec f (n : Int) when n > 0", &["0..99"], &[]);
    check("letrec grow n = if n < 0 then n else grow (n * n)\ngrow 2", &[], &[]);
    check("100000000000000000000 * 10", &["1000000000000000000000"], &[]);
}

#[test]
fn data_closures_errors_and_unknowns_are_followed() {
    check("let (a, b) = (1, \"x\")\nlet pair = fun x -> fun y -> [x, y]\npair a b", &["[1, \"x\"]"], &[]);
    check("let f b = try (if b then error A(1) else error B) with | A(n) -> n + 1 end", &["2"], &["B"]);
    check("amb 1 2", &["1", "2"], &[]);
    check("let f u = grab all (exists (b : Bool). b)", &["[]", "[true, ...]"], &[]);
    check("data T = L | N(T, T)\nlet f t = t\nspec f (t : T)", &["T"], &[]);
    check("data Nest(a) = End | More(a, Nest((a, a)))\nlet f t = 1\nspec f (t : Nest(Int))", &["1"], &[]);
}

#[test]
fn arbitrary_arguments_alone_cause_no_warning() {
    check_warnings("let f a b = a / b + 1\nlet g h = h 1 == 2\nlet k n = match n with | 0 -> 1 end", &[]);
    check_warnings("let f p = match p with | ([], true) -> 1 | (_ :: _, _) -> 2 | (_, false) -> 3 end", &[]);
    check_warnings("let first xs = match xs with | x :: _ -> x end", &["1:16 no-match"]);
    check_warnings("let f a = a + \"one\"", &["1:11 type-fault"]);
    check_warnings("let f a b = a / b\nspec f (a : Int) (b : Int)", &["1:13 division-by-zero"]);
}

#[test]
fn tests_rule_out_what_they_guard_against() {
    check_warnings("let f a b = if b != 0 then a / b else 0\nspec f (a : Int) (b : Int)", &[]);
    check_warnings("let f n = 90 / n\nspec f (n : Int) when between 1 9 n", &[]);
    check_warnings("let f xs = match xs with | x :: _ -> x end\nspec f (xs : [Int]) when xs != []", &[]);
    check_warnings("let f n = match n with | k when k > 0 -> 1 | k when k <= 0 -> 0 end\nspec f (n : Int)", &[]);
    check_warnings("let f n = try 1 / n with | DivisionByZero -> 0 end\nspec f (n : Int)", &[]);
}

#[test]
fn dead_code_and_endless_calls_are_found() {
    check_warnings("let f n = if n * 2 == 7 then 1 else 0", &["1:30 dead-code"]);
    check_warnings("let f x = match x with | _ -> 1 | [] -> 2 end", &["1:41 dead-code"]);
    check_warnings("letrec f n = if n > 0 then 1 else f n\nspec f (n : Int)", &["1:35 no-return"]);
    check_warnings("let f x = if x then fail () else error Bad\nf true", &[]);
}

#[test]
fn code_that_someone_else_can_run_is_not_dead() {
    check_warnings("let adder a = [fun b -> if b > 0 then a else b]\nlet give g = g (fun x -> x + 1)", &[]);
    check_warnings("let f u = (g == (fun x -> x + 1) && g 1 == 2) where g free", &[]);
    check_warnings("let f n = if n > 0 then 1 else 2\nspec f (n : Int) when n > 0\nassert f 0 == 2", &[]);
}

#[test]
fn the_report_reads_well() {
    let output = analyze("let mean xs = sum xs / length xs\nspec mean (xs : [Int])\nsum [1, \"two\"]\n", &[]);
    insta::assert_snapshot!(output.stdout + &output.stderr, @r#"
    mean (xs : [Int])
      results: Int
      raises:  DivisionByZero
    sum [1, "two"]
      results: 1
      may meet a type fault
    warning: this can divide by zero
     --> test.rel:1:15
      |
    1 | let mean xs = sum xs / length xs
      |               ^^^^^^^^^^^^^^^^^^ the divisor can be 0
    warning: something inside this call can be a type fault
     --> test.rel:3:1
      |
    3 | sum [1, "two"]
      | ^^^^^^^^^^^^^^ `+` needs integers, but can get `"two"`
    "#);
}

#[test]
fn only_picks_functions_and_bad_input_is_refused() {
    let source = "let one u = 1\nlet bad u = 1 / 0";
    assert_eq!(analyze(source, &["--only", "one"]).stdout, "one, on any arguments\n  results: 1\n");
    let output = analyze(source, &["--only", "onr"]);
    assert!(output.status == 2 && output.stderr.contains("did you mean `one`?"), "{output:?}");
    assert_eq!(analyze("let f x = y", &[]).status, 1);
    assert_eq!(relish(&["analyze", "no-such-file.rel"]).status, 2);
}

#[test]
fn large_programs_end() {
    let items = (0..20_000).map(|n| n.to_string()).collect::<Vec<_>>().join(", ");
    check(&format!("length [{items}] > 0"), &["true"], &[]);
    let doubling: String = (1..60).map(|n| format!("let f{n} x = f{0} (f{0} x)\n", n - 1)).collect();
    check(&format!("let f0 x = x\n{doubling}f59 7"), &["7"], &[]);
}

#[test]
fn every_shipped_file_is_analysed_in_full_and_the_prelude_is_clean() {
    let mut warnings = 0;
    for name in ["benches", "examples", "prelude"] {
        // One submission is broken on purpose.
        for path in files_under(&root().join(name), "rel").into_iter().filter(|path| !path.ends_with("broken.rel")) {
            let output = relish(&["analyze", "--json", path.to_str().unwrap()]);
            assert!(matches!(output.status, 0 | 1) && !output.stderr.contains("error"), "{path:?}: {output:?}");
            for object in objects(&output) {
                assert_ne!(object["gave_up"], true, "{object}");
                if object.get("warning").is_some() {
                    assert!(name != "prelude", "the libraries have a warning: {object}");
                    assert!(root().join(object["file"].as_str().unwrap()).is_file(), "in built-in code: {object}");
                    warnings += 1;
                }
            }
        }
    }
    assert!(warnings > 0, "the faulty submissions cause no warning");
    assert_eq!(relish(&["analyze", "prelude/prelude.rel"]).status, 0);
}

#[test]
fn summaries_prune_the_search_and_lose_no_answer() {
    let size = "letrec size t = match t with | L -> 1 | N(a, b) -> size a + size b end";
    let two = ["t = N(L, L)", "-- 1 answer, no more"];
    crate::support::check(&format!("{size}\ngrab all (exists t. size t == 2)"), &two);
    let from = "let from start xs = letrec go ys = match ys with | [] -> start | _ :: r -> 1 + go r end in go xs";
    let three = ["xs = [_0, _1, _2]", "-- 1 answer"];
    crate::support::check(&format!("{from}\ngrab 1 (exists xs. from (-5) xs == -2)"), &three);
}

#[test]
fn the_repl_analyses_a_function_with_the_constants_in_scope() {
    let input = "let k = 2\nlet f b = if b then k else error No\n:analyze f\n:analyze k\n:analyze g\n";
    let output = finish(binary().arg("-i"), input);
    assert!(output.stdout.contains("f, on any arguments\n  results: 2\n  raises:  No\n"), "{output:?}");
    assert!(output.stderr.contains("`k` is not a function") && output.stderr.contains("`g` is not defined"));
}

#[test]
fn a_test_of_a_length_tells_whether_the_list_is_empty() {
    let mean = |test: &str| format!("let f xs = if {test} then sum xs / length xs else 0\nspec f (xs : [Int])");
    for test in ["length xs > 0", "length xs != 0", "2 == length xs", "between 1 5 (length xs)"] {
        check_warnings(&mean(test), &[]);
    }
    check(&mean("length xs < 2"), &["Int"], &["DivisionByZero"]);
    check("let f xs = if length xs == 0 then xs else [1]\nspec f (xs : [Int])", &["[1]", "[]"], &[]);
    let own = "let length xs = match xs with | [] -> 1 | _ -> 0 end\n";
    check(&format!("{own}let f xs = if length xs > 0 then head xs else 0\nspec f (xs : [Int])"), &["Int"], &["Empty"]);
}

#[test]
fn data_is_ordered_without_a_warning_unless_its_kinds_differ() {
    check("if (1, A) < (1, B) then 1 else 2", &["1", "2"], &[]);
    check_warnings("sort [(2, A), (1, B)]\nmax [1] []\nfalse < true", &[]);
    check_warnings("[1] < A", &["1:1 type-fault"]);
}
