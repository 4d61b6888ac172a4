use super::{INTERPRETER, LISTS, QUICK, TREES, WIDE, class, objects, run_in};
use crate::support::{folder, relish};

/// Grades `submission` on the function `f`. `expected` is the verdict, or the start of `call => actual`.
#[track_caller]
fn check(reference: &str, submission: &str, expected: &str) {
    let output =
        run_in(&[("ref.rel", reference), ("sub.rel", submission)], &["diff", "ref.rel", "sub.rel", "--json", QUICK]);
    let [finding] = &objects(&output)[..] else { panic!("{output:?}") };
    let text = |key: &str| finding[key].as_str().unwrap_or_default();
    let got = match text("verdict") {
        "differs" => format!("{} => {}", text("call"), text("actual")),
        verdict => verdict.to_owned(),
    };
    assert!(got.starts_with(expected) || text("verdict") == expected, "{submission}\n{finding}");
    assert_eq!(output.status, i32::from(!matches!(expected, "equivalent" | "undecided")));
}

const DOUBLE: &str = "let f n = 2 * n\nspec f (n : Int)";

#[test]
fn each_kind_of_outcome_is_a_difference() {
    for (submission, expected) in [
        ("let f n = if n == 123456789 then 0 else n + n", "f 123456789 => 0"),
        ("let f n = if n * 7 == -91 then error Odd else n + n", "f (-13) => raises Odd"),
        ("let f n = if n == 99 then n + \"n\" else n + n", "f 99 => type fault"),
        ("let f n = if n == 99 then fail () else n + n", "f 99 => no result"),
        ("let f n = if n > 500 && n < 502 then fail () else n + n", "f 501 => no result"),
        ("let f n = if n == 99 then amb 198 0 else n + n", "f 99 => several results: 198 and 0"),
        ("let f n = if n == 99 then amb 198 198 else n + n", "f 99 => several results: 198 and 198"),
        ("let f n = if n == 99 then _ else n + n", "f 99 => several results: _0"),
        ("letrec f n = if n == 99 then f n else n + n", "f 99 => no end within 100000 steps"),
        ("letrec f n = if n == 0 then 0 else 2 + f (n - 1)", "f (-1) => no end"),
        ("letrec grow s = grow (cat s s)\nlet f n = if n == 99 then grow \"x\" else n + n", "f 99 => no end"),
        ("let f n m = n + n", "f 1 => <fun>"),
        ("let f n = if n == id then 0 else n + n", "f 1 => type fault"),
        ("let g n = n + n", "missing"),
        ("let f n = n +", "broken"),
        ("let f n = n + n\nlet scratch = head []", "broken"),
    ] {
        check(DOUBLE, submission, expected);
    }
    check("let sum xs = 0\nspec sum (xs : [Int])", "let total xs = 0", "missing");
}

#[test]
fn a_submission_that_hoards_memory_is_stopped() {
    let hoard = "letrec big s n = if n == 0 then s else big (cat s s) (n - 1)\n\
                 letrec hoard s = cat s \"x\" :: hoard s\nlet f n = hoard (big \"x\" 20)";
    check(DOUBLE, hoard, "f 1 => no end: its values grow too large");
}

#[test]
fn equivalent_needs_a_proof() {
    check(DOUBLE, "let f n = if n < 0 then n + n else 3 * n - n\nassert false", "equivalent");
    check(
        "let f a b = a / b\nspec f (a : Int) (b : Int)",
        "let f a b = if b == 0 then error 1 else a / b",
        "equivalent",
    );
    check("let f n = n\nspec f (n : Int) when n >= 0", "let f = abs", "equivalent");
    check(
        "let f n = show n\nspec f (n : Int) when between 0 9 n",
        "let f n = nth n (chars \"0123456789\")",
        "equivalent",
    );
    check(
        "let f b = not b\nspec f (b : Bool)",
        "let f b = if c != b then c else fail () where (c : Bool) free",
        "equivalent",
    );
    check("let f n = n\nspec f (n : Int) when n < n", "let f n = 0", "undecided");
    let vanishes = "let f n = if n > 4 then head (chars (show n)) + 1 else n";
    check("let f n = n\nspec f (n : Int) when between 0 9 n", vanishes, "f 5 => type fault");
    // Each of these is wrong, out of the search's sight.
    check(DOUBLE, "let f n = if length (chars (show n)) == 30 then 0 else n + n", "undecided");
    check("let f xs = 0\nspec f (xs : [Int])", "let f xs = if length xs == 5000 then 1 else 0", "undecided");
    // Its paths all agree, but its own unknowns leave out the odd numbers past 1000.
    let loses_inputs = "let f n = if n < 1000 || (exists k. n == 2 * k) then 2 * n else fail ()";
    let output = run_in(&[("r.rel", DOUBLE), ("s.rel", loses_inputs)], &["diff", "r.rel", "s.rel", "--json", QUICK]);
    assert_ne!(objects(&output)[0]["verdict"], "equivalent");
}

#[test]
fn inputs_past_the_search_are_sampled() {
    let palindrome = "let f s = chars s == reverse (chars s)\nspec f (s : String)";
    check(palindrome, "let f s = take 1 (chars s) == take 1 (reverse (chars s))", "differs");
    check("let f x = x\nspec f (x : a)", "let f x = x + 0", "differs");
}

#[test]
fn slow_is_not_wrong() {
    let fib = "let f n = letrec go a b k = if k <= 0 then a else go b (a + b) (k - 1) in go 0 1 n\nspec f (n : Int) when n >= 0";
    let naive = "letrec f n = if n < 2 then n else f (n - 1) + f (n - 2)";
    let output =
        run_in(&[("r.rel", fib), ("s.rel", naive)], &["diff", "r.rel", "s.rel", "--json", QUICK, "--max-steps=5000"]);
    let finding = &objects(&output)[0];
    assert!(finding["verdict"] == "undecided" && finding["slow"].as_u64() > Some(0), "{finding}");
}

#[test]
fn inputs_that_the_reference_fails_on_are_skipped_and_counted() {
    let reference = "let f n = if n == 3 then n + [] else if n == 4 then fail () else n\nspec f (n : Int)";
    let output = run_in(&[("r.rel", reference), ("s.rel", "let f n = n")], &["diff", "r.rel", "s.rel", "--json"]);
    assert_eq!(output.stdout, "{\"file\":\"s.rel\",\"function\":\"f\",\"verdict\":\"equivalent\",\"skipped\":2}\n");
}

#[test]
fn the_budget_and_the_costs_bound_the_search() {
    let files = [
        ("r.rel", "data N = Z | S(N)\nlet f n = 0\nspec f (n : N)"),
        ("s.rel", "let f n = match n with | S(S(S(Z))) -> 1 | _ -> 0 end"),
    ];
    let verdict = |flags: &[&str]| {
        let output = run_in(&files, &[&["diff", "r.rel", "s.rel", "--json"], flags].concat());
        let finding = &objects(&output)[0];
        (finding["verdict"].as_str().unwrap().to_owned(), finding["budget"].as_u64())
    };
    assert_eq!(verdict(&["--budget=6"]), ("differs".into(), None));
    assert_eq!(verdict(&["--budget=5"]), ("undecided".into(), Some(5)));
    assert_eq!(verdict(&["--budget=11", "--cost=S=3"]), ("undecided".into(), Some(11)));
    assert_eq!(verdict(&["--budget=12", "--cost=S=3"]), ("differs".into(), None));
    assert_eq!(verdict(&["--budget=6", "--cost=f=2"]), ("undecided".into(), Some(6)));
}

#[test]
fn the_eleven_faulty_interpreters_are_caught_by_calls_that_can_be_pasted() {
    let findings = objects(&relish(&["diff", INTERPRETER, "examples/assignments/interpreters", "--json"]));
    assert_eq!(findings.len(), 11);
    for finding in findings {
        let text = |key: &str| finding[key].as_str().unwrap_or_else(|| panic!("{finding}"));
        for (file, outcome) in [(INTERPRETER, text("expected")), (text("file"), text("actual"))] {
            let pasted = relish(&[file, "-e", text("call")]);
            match outcome.strip_prefix("raises ") {
                Some(error) => assert!(pasted.stderr.contains(error), "{finding}"),
                None => assert_eq!(pasted.stdout.trim_end(), outcome),
            }
        }
    }
}

#[test]
fn right_submissions_pass_and_wrong_ones_are_caught() {
    for (reference, folder, count) in
        [(LISTS, "examples/assignments/submissions/lists", 25), (TREES, "examples/assignments/submissions/trees", 6)]
    {
        let findings = objects(&relish(&["diff", reference, folder, "--json", "--effort=0.08"]));
        assert_eq!(findings.len(), count);
        for finding in findings {
            let is_right = finding["file"].as_str().unwrap().contains("right-");
            assert_eq!(is_right, finding["verdict"] == "undecided" || finding["verdict"] == "equivalent", "{finding}");
        }
    }
}

#[test]
fn a_class_gets_the_same_verdicts_on_any_number_of_threads() {
    let folder = folder(&[]);
    let verdicts = class::write(folder.path(), 12).unwrap();
    let [one, three] = ["--jobs=1", "--jobs=3"].map(|jobs| {
        relish(&["diff", LISTS, folder.path().to_str().unwrap(), "--json", "--effort=0.002", "--max-steps=5000", jobs])
    });
    assert_eq!(class::verdicts(&one.stdout), verdicts);
    assert_eq!(one.stdout, three.stdout);
}

#[test]
#[cfg(unix)]
fn names_stay_text_in_a_spreadsheet_and_on_a_terminal() {
    let names = ["=cmd().rel", "a,\"b\".rel", "\u{1b}[2J.rel"];
    let folder = folder(&[("r.rel", DOUBLE), (names[0], DOUBLE), (names[1], ""), (names[2], DOUBLE)]);
    let mut command = crate::support::binary();
    let output =
        crate::support::finish(command.current_dir(&folder).args(["diff", "r.rel", "--csv=out.csv"]).args(names), "");
    assert!(!output.stdout.contains('\u{1b}') && output.stdout.ends_with("1 wrong, 2 with no difference found\n"));
    assert_eq!(
        std::fs::read_to_string(folder.path().join("out.csv")).unwrap(),
        "file,f\n'=cmd().rel,equivalent\n\"a,\"\"b\"\".rel\",missing\n\u{1b}[2J.rel,equivalent\n"
    );
}

#[test]
fn faults_far_from_zero_are_found() {
    let sum = "letrec f n = if n <= 0 then 0 else n + f (n - 1)\nspec f (n : Int)";
    check(sum, "letrec f n = if n <= 0 then 0 else if n == 900 then 0 else n + f (n - 1)", "f 900 => 0");
    check(sum, "let most = 700\nletrec f n = if n <= 0 || n > most then 0 else n + f (n - 1)", "f 701 => 0");
    let digits = "letrec f n = if n < 10 then 1 else 1 + f (n / 10)\nspec f (n : Int) when n >= 0";
    check(digits, "letrec f n = if n < 10 then 1 else min 7 (1 + f (n / 10))", "differs");
    check("let f s = s\nspec f (s : String)", "let f s = if length (chars s) > 30 then \"\" else s", "differs");
    check("let f n = 1\nspec f (n : Int)", "let f n = if show n == \"4096\" then 0 else 1", "f 4096 => 0");
    check(
        "let f n = max 0 (n * 1000000)\nspec f (n : Int)",
        "letrec f n = if n <= 0 then 0 else 1000000 + f (n - 1)",
        "undecided",
    );
}

#[cfg(unix)]
#[test]
fn a_named_pipe_in_a_folder_holds_nobody_up() {
    let class = folder(&[("ann.rel", "let f n = n + n")]);
    assert!(std::process::Command::new("mkfifo").arg(class.path().join("bob.rel")).status().unwrap().success());
    let output = run_in(&[("ref.rel", DOUBLE)], &["diff", "ref.rel", class.path().to_str().unwrap()]);
    assert!(output.stdout.contains("equivalent") && output.stderr.contains("bob.rel is not an ordinary"), "{output:?}");
}

#[test]
fn faults_in_a_language_of_many_constructors_are_found() {
    for (old, new) in
        [("x < y", "x <= y"), ("| DivisionByZero", "| _"), ("(x, ev env a) :: env", "env ++ [(x, ev env a)]")]
    {
        let files = [("ref.rel", WIDE), ("sub.rel", &WIDE.replace(old, new))];
        let findings = objects(&run_in(&files, &["diff", "ref.rel", "sub.rel", "--json", "--effort=0.1"]));
        assert!(findings[0]["call"].as_str().is_some_and(|call| call.len() < 60), "{new}: {}", findings[0]);
    }
}

#[test]
fn a_run_that_is_cut_short_keeps_the_old_table() {
    let solution = "let caf\u{e9} n = n\nspec caf\u{e9} (n : Int)";
    let folder = crate::support::folder(&[("r.rel", solution), ("s.rel", solution), ("old.csv", "kept")]);
    let mut command = crate::support::binary();
    command.current_dir(&folder).args(["diff", "r.rel", "s.rel", "--only", "cafe\u{301}", "--csv", "old.csv"]);
    let table = || std::fs::read_to_string(folder.path().join("old.csv")).unwrap();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    command.stdout(writer).status().unwrap();
    assert_eq!(table(), "kept");
    assert!(command.stdout(std::process::Stdio::null()).status().unwrap().success());
    assert_eq!(table(), "file,caf\u{e9}\ns.rel,equivalent\n");
}

#[test]
#[cfg(unix)]
fn no_name_holds_a_formula_at_any_separator() {
    let names = ["a;=1+1;.rel", "b\t@x.rel", "c,+1.rel", "d; \"-1.rel", "e\n=1.rel", "f;g-h.rel"];
    let files: Vec<_> = ["r.rel"].iter().chain(&names).map(|name| (*name, DOUBLE)).collect();
    let output = run_in(&files, &[&["diff", "r.rel", "--csv=-"], &names[..]].concat());
    let cells = ["a;'=1+1;.rel", "b\t'@x.rel", "\"c,'+1.rel\"", "\"d;' \"\"-1.rel\"", "\"e\n'=1.rel\"", "f;g-h.rel"];
    assert_eq!(output.stdout, format!("file,f\n{},equivalent\n", cells.join(",equivalent\n")));
}

#[test]
fn a_search_that_the_range_of_a_result_ends_is_not_called_endless() {
    let clip = "letrec clip xs = match xs with | [] -> 0 | [_] -> 1 | _ :: r -> clip r end";
    check(
        "let f n = false\nspec f (n : Int)",
        &format!("{clip}\nlet f n = grab 1 (exists xs. clip xs == 5) != []"),
        "undecided",
    );
}

#[test]
fn an_error_that_a_search_leads_to_is_not_called_no_result() {
    let submission = "let f n = if exists m. m * 2 == 1 && m != n then 1 else error None";
    check(DOUBLE, submission, "f 0 => raises None");
}
