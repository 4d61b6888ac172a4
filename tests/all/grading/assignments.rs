//! Whole assignments, with default settings. A submission's name says whether it is right.

use std::collections::BTreeMap;

use super::*;

/// The verdicts on each submission, and the first failing call.
fn graded(name: &str) -> BTreeMap<String, Option<String>> {
    let folder = format!("tests/assignments/{name}");
    let mut calls = BTreeMap::new();
    for finding in objects(&relish(&["diff", "--json", &format!("{folder}/reference.rel"), &folder])) {
        assert!(["differs", "equivalent", "undecided"].contains(&finding["verdict"].as_str().unwrap()), "{finding}");
        let file = finding["file"].as_str().unwrap()[folder.len() + 1..].to_owned();
        let call: &mut Option<String> = calls.entry(file).or_default();
        *call = call.take().or(finding["call"].as_str().map(str::to_owned));
    }
    assert!(calls.len() >= 3);
    for (file, call) in &calls {
        assert_eq!(call.is_some(), file.starts_with("wrong"), "{name}/{file}: {call:?}");
    }
    calls
}

#[test]
fn deep_faults_of_interpreters_are_found() {
    graded("interp");
    graded("aside-statements");
    graded("stack");
}

#[test]
fn faults_under_an_invariant_are_found_and_a_view_admits_other_shapes() {
    for name in ["avl", "views", "aside-heaps"] {
        graded(name);
    }
}

#[test]
fn counterexamples_are_cut_down_and_can_be_pasted() {
    let call = |name: &str, file: &str| graded(name).remove(file).flatten().unwrap();
    assert_eq!(call("strings", "wrong-replace-first.rel").len(), r#"replace "a" "" "aa""#.len());
    assert_eq!(call("relations", "wrong-endless-backwards.rel"), "exists (xs : [Int]). reversed xs []");
    let with_function = call("functions", "wrong-span-partitions.rel");
    let [ours, theirs] = ["reference", "wrong-span-partitions"]
        .map(|file| relish(&[&format!("tests/assignments/functions/{file}.rel"), "-e", &with_function]));
    assert!(with_function.contains("(fun ") && ours.status == 0 && theirs.status == 0 && ours.stdout != theirs.stdout);
}

#[test]
fn a_reference_is_proved_equal_to_itself() {
    for name in ["avl", "functions", "interp", "relations", "strings", "views"] {
        let text = std::fs::read_to_string(root().join(format!("tests/assignments/{name}/reference.rel"))).unwrap();
        let output = run_in(&[("ref.rel", &text), ("copy.rel", &text)], &["diff", "--json", "ref.rel", "copy.rel"]);
        let findings = objects(&output);
        assert!(
            !findings.is_empty() && findings.iter().all(|finding| finding["verdict"] == "equivalent"),
            "{output:?}"
        );
    }
}

#[test]
fn an_undecided_verdict_says_what_was_tried() {
    let files = [
        ("ref.rel", "let f xs = sum xs\nspec f (xs : [Int]) when all (between 0 9) xs"),
        ("sub.rel", "let f xs = foldl (fun a x -> if x > 50 then 0 else a + x) 0 xs"),
    ];
    let output = run_in(&files, &["diff", "ref.rel", "sub.rel"]).stdout;
    assert!(
        output.contains("it agrees on ")
            && output.contains("none of them gets to sub.rel:1:33: where `x > 50` is true"),
        "{output}"
    );
}

#[test]
fn a_direction_may_follow_a_precondition_or_a_view() {
    for clauses in ["when length ys < 3", "with r -> r", "when length ys < 3 with r -> r"] {
        let reference =
            format!("let same xs ys = xs == ys\nspec same (xs : [Int]) (ys : [Int]) {clauses} where xs free");
        let endless = "letrec onto a b = match a with | [] -> b | x :: r -> onto r (x :: b) end\nlet same xs ys = onto xs [] == onto ys []";
        let output = run_in(&[("ref.rel", &reference), ("sub.rel", endless)], &["diff", QUICK, "ref.rel", "sub.rel"]);
        assert!(output.stdout.contains("call:     exists (xs : [Int])."), "{output:?}");
    }
}

#[test]
fn a_suite_from_the_reference_alone_fails_nine_wrong_files_in_ten() {
    let (mut wrong, mut failed) = (0, 0);
    for name in ["avl", "functions", "interp", "relations", "strings", "views"] {
        let assignment = root().join("tests/assignments").join(name);
        let suite = relish(&["suite", assignment.join("reference.rel").to_str().unwrap()]).stdout;
        let lines = Vec::from_iter(suite.lines());
        assert!(lines.windows(2).all(|pair| !pair[1].starts_with("assert") || pair[0].starts_with("-- ")), "{suite}");
        let folder = folder(&[("suite.rel", &suite)]);
        for file in assignment.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
            let output = finish(binary().arg("--max-steps=100000").arg(&file).arg(folder.path().join("suite.rel")), "");
            if file.file_name().unwrap().to_str().unwrap().starts_with("wrong") {
                (wrong, failed) = (wrong + 1, failed + usize::from(output.status != 0));
            } else {
                assert_eq!(output.status, 0, "{file:?}: {output:?}");
            }
        }
    }
    assert!(wrong >= 50 && 10 * failed >= 9 * wrong, "{failed} of {wrong}");
}

#[test]
fn two_equal_choices_are_not_taken_to_agree() {
    let hash = "letrec h n = if n <= 0 then 7 else (h (n - 1) * 31 + n) % 1000003";
    let gated = |rare: &str| format!("{hash}\nlet f n x y = if h n == 44843 then ({rare}) else 0");
    let choice = "let a = one_of [x, y] in let b = one_of [x, y] in if a > b then a - b else fail ()";
    let reference = gated(choice) + "\nspec f (n : Int) (x : Int) (y : Int)";
    let output = run_in(&[("ref.rel", &reference), ("sub.rel", &gated("x - y"))], &["diff", "ref.rel", "sub.rel"]);
    assert!(output.stdout.contains("f: undecided") || output.stdout.contains("f: differs"), "{output:?}");
}

#[test]
fn a_proof_ends_on_a_value_that_is_compared_with_its_own_part() {
    let size =
        |one: &str| format!("letrec f xs = match xs with | [] -> 0 | x :: r -> {one} + f r end\nspec f (xs : [a])");
    let files = [("ref.rel", &*size("1")), ("sub.rel", &*size("(if x == xs then 2 else 1)"))];
    assert_eq!(run_in(&files, &["diff", "ref.rel", "sub.rel"]).status, 0);
}
