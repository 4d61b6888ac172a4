//! The limits hold whatever the work is, and what is no longer needed is freed.

use relish::{Session, Source};

use crate::support::{binary, check, files_under, finish, relish, root, run, run_with, within};

fn peak_mib(stats: &str) -> Option<f64> {
    stats.lines().rev().find_map(|line| line.strip_suffix(" MiB peak memory")?.rsplit(' ').next()?.parse().ok())
}

/// Each of these would run for minutes, in few calls and forks.
#[test]
fn the_step_limit_stops_work_that_is_no_call() {
    let scripts = files_under(&root().join("tests/limits"), "rel");
    assert!(!scripts.is_empty());
    for script in scripts {
        let output = relish(&["--max-steps", "40000", "--max-memory", "200", "--stats", script.to_str().unwrap()]);
        let closing = output.stdout.lines().last().unwrap_or_default();
        let expected = match script.file_stem().unwrap().to_str().unwrap() {
            "cat-splits" => "-- 1 answer",
            "nested-type" => "-- 1 answer, no more",
            _ => "step limit of 40000",
        };
        assert!(closing.ends_with(expected), "{}: {output:?}", script.display());
        assert!(peak_mib(&output.stderr).is_none_or(|peak| peak < 300.0), "{}: {output:?}", script.display());
    }
}

#[test]
fn comparing_copying_and_printing_are_charged_by_size() {
    let setup = r#"letrec big n = if n == 0 then "a" else let s = big (n - 1) in cat s s
letrec square n x = if n == 0 then x else square (n - 1) (x * x)
let (a, b, xs, ys, m) = (big 20, big 20, range 1 50000, range 1 50000 ++ [0], square 16 3)
letrec repeat n work = n == 0 || (let _ = work () in repeat (n - 1) work)
"#;
    let works = ["a == b", "a < b", "cat a b", "xs == ys", "xs < ys", "show xs", "m * m", "m / (m + 1)", "absent 0 xs"];
    for work in works {
        let output = run_with(within(200_000), &format!("{setup}repeat 30000 (fun _ -> {work})"));
        assert_eq!(output.stdout, "-- stopped after 0 answers: reached the step limit of 200000\n", "{work}");
    }
    assert_eq!(run_with(within(200_000), &format!("{setup}repeat 30000 (fun _ -> a == \"b\")")).stdout, "true\n");
}

#[test]
fn a_search_fits_in_the_steps_that_it_reports() {
    let query = "exists _xs. length _xs == 7 && all (between 1 6) _xs && distinct _xs";
    let mut answers = Session::new().query(query).unwrap();
    assert!(answers.next().is_none() && answers.is_exhausted());
    let steps = answers.stats().steps();
    assert_eq!(run_with(within(steps), query).stdout, "-- no answers\n");
    assert!(run_with(within(steps / 2), query).stdout.starts_with("-- stopped"));
}

#[test]
fn a_long_string_is_cut_at_every_place_once() {
    let source = "letrec big n = if n == 0 then \"aé\" else let s = big (n - 1) in cat s s
length (grab all (exists _a _b. cat _a _b == big 12))";
    check(source, &["8193"]);
}

/// Where the time runs out differs from run to run, and the note must stand it anywhere.
#[test]
fn the_note_on_effort_survives_any_time_limit() {
    for timeout in ["0.01", "0.05", "0.2"] {
        let output = relish(&["--timeout", timeout, "tests/limits/effort-note.rel"]);
        assert_eq!(output.status, 3, "{output:?}");
    }
}

#[test]
fn inner_searches_keep_no_garbage() {
    let tests = [
        ("let xs = range 1 20000 in not (exists y. y == n && head xs == y)", "158"),
        ("head (head (grab 1 (range n 20000))) > 60", "99"),
        ("let s = cat (show n) text in not (exists y. y == s && n > 50)", "50"),
    ];
    for (test, count) in tests {
        let source = format!(
            "letrec big n = if n == 0 then \"a\" else let s = big (n - 1) in cat s s
let text = big 20
let test n = {test}
letrec passes n = if n > 159 then 0 else if test n then 1 + passes (n + 1) else passes (n + 1)
passes 1"
        );
        assert_eq!(relish(&["--max-memory", "90", "-e", &source]).stdout.trim(), count, "{test}");
    }
}

#[test]
fn a_path_is_taken_again_after_its_inner_grabs_are_forgotten() {
    let source = "let first n = head (head (grab 1 (range n 30000)))
exists k total. member k [1, 2] && total == sum (map first (range k 40))";
    check(source, &["k = 1, total = 820", "k = 2, total = 819", "-- 2 answers, no more"]);
}

#[test]
fn an_inner_grab_goes_by_values_and_not_by_cells() {
    let goals = [
        "a == b",
        "(a, S(n)) != (b, S(Z))",
        "not (exists _y. a == b && _y == Z && n == S(_y))",
        "absent (n, 0) (a, b)",
    ];
    for goal in goals {
        let source = format!(
            "letrec nat n = either n == Z | exists m. n == S(m) && nat m end
letrec up n k a b = either k == n | {goal} && up S(n) k a b | {goal} && up T(n) k b a end
let list () = map (fun i -> (i, \"a string that needs a cell\")) (range 1 700)
let (xs, ys) = (list (), list ())
let f b = grab 20 (exists x n. either x == 1 && up S(S(Z)) n xs b | x == 2 && nat n end)
assert f xs == f ys && f xs == f (take 350 ys ++ drop 350 xs)"
        );
        let output = run(&source);
        assert_eq!(output.status, 0, "{goal}: {output:?}");
    }
}

#[test]
fn a_redefined_value_is_freed_and_one_in_use_is_not() {
    let redefine = "let xs = range 1 300000\nhead xs\n".repeat(12);
    let input =
        format!("let xs = [7]\nlet first () = head xs\nlet kept = [fun _ -> xs]\n{redefine}(first (), head kept 0)\n");
    let output = finish(binary().args(["--max-memory", "48", "-i"]), input);
    assert_eq!(output.stdout, "1\n".repeat(12) + "(7, [7])\n", "{}", output.stderr);
}

#[test]
fn a_suspended_search_keeps_a_value_that_has_been_redefined() {
    let mut session = Session::new();
    session.define(Source::text("old.rel", "let xs = [1, 2]\nlet late () = xs")).unwrap();
    let answers = session.query("exists x. member x [0, 1] && member x (late ())").unwrap();
    for _ in 0..2 {
        session.define(Source::text("new.rel", "let xs = [3]\nlet late () = xs")).unwrap();
    }
    assert_eq!(answers.map(|answer| answer.to_string()).collect::<Vec<_>>(), ["x = 1"]);
}

#[test]
fn threads_that_end_give_their_memory_back() {
    let query =
        "exists _x. member _x [1, 2] && all (fun _ -> length (range 1 9000) > 0) (range 1 14) && member _x [1, 2]\n";
    let output = relish(&["--any-order", "--jobs", "2", "--max-memory", "48", "-e", &query.repeat(60)]);
    assert_eq!(output.stdout, "true\ntrue\n-- 2 answers, no more\n".repeat(60), "{}", output.stderr);
}

#[test]
fn types_are_counted_exactly_however_they_grow() {
    let link = |n| format!("data T{n}(a) = A{n}(T{}([a])) | B{n}(T{}((a, a)))\n", n + 1, n + 1);
    let chain: String = (0..40).rev().map(link).collect();
    check(&format!("data T40(a) = Leaf\n{chain}exists (_x : T0(Int)). true"), &["true", "-- 1 answer, no more"]);
    check(&format!("data T40(a) = Loop(T40(a))\n{chain}exists (_x : T0(Int)). true"), &["-- no answers"]);
    let plain: String = (0..5000).rev().map(|n| format!("data P{n} = C{n}(P{}) | D{n}(Void)\n", n + 1)).collect();
    let two_values = format!("data Void = Void(Void)\ndata P5000 = L | R\n{plain}data Top = In(P0) | Out\n");
    check(&format!("{two_values}exists (_a _b _c _d : Top). distinct [_a, _b, _c, _d]"), &["-- no answers"]);
    let phantom = "data Tag(a) = Tag\ndata T = A(Tag(U)) | E and U = B(T)\n";
    check(&format!("{phantom}exists (u : U). true"), &["u = B(A(Tag))", "u = B(E)", "-- 2 answers, no more"]);
}

#[test]
fn a_meet_of_types_that_cannot_be_unfolded_is_no_proof_and_no_answer() {
    let types = "data T(a) = L(a) | M(T([a])) | N(T((a, a)))\ndata P = P\ndata Q = Q\n";
    let strict = types.replace("[a]", "(a, Int)");
    let output = run(&format!("{strict}exists (_x : T(P)) (_y : T(Q)). _x == _y"));
    assert!(output.stdout.starts_with("-- stopped after 0 answers"), "{output:?}");
    check(&format!("{types}exists (_x : T(P)) (_y : T(Q)). _x == _y"), &["true", "-- 1 answer, no more"]);
}

#[test]
fn many_finite_unknowns_get_values_in_steps_that_grow_with_their_number() {
    for (unknown, limit) in [("(x : Bool)", "true"), ("x", "between 0 9 x")] {
        let source = format!(
            "letrec items n xs = if n == 0 then xs == [] else exists {unknown} r. xs == x :: r && {limit} && items (n - 1) r
length (grab 1 (exists xs. items 8000 xs))"
        );
        assert_eq!(relish(&["--max-steps", "400000", "-e", &source]).stdout.trim(), "1", "{unknown}");
    }
}
