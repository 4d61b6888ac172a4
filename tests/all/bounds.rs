//! A bound that runs out is no proof: past each one, the analyses and the course are right or say that they cannot tell.

use relish::course::{Course, Failure, Kind};
use relish::{Limits, Source};
use serde_json::Value;

use crate::support::{Output, binary, finish, folder, objects, run, system};

fn joined(count: usize, joint: &str, piece: impl Fn(usize) -> String) -> String {
    (0..count).map(piece).collect::<Vec<_>>().join(joint)
}

/// Runs the binary beside `a.rel` and `b.rel`.
fn beside(sources: &[&str], arguments: &str) -> Output {
    let files: Vec<_> = ["a.rel", "b.rel"].into_iter().zip(sources.iter().copied()).collect();
    let folder = folder(&files);
    finish(binary().current_dir(&folder).args(arguments.split(' ')), "")
}

/// The last object that a command prints.
#[track_caller]
fn summary(sources: &[&str], arguments: &str) -> Value {
    let output = beside(sources, &format!("{arguments} --json"));
    objects(&output).pop().unwrap_or_else(|| panic!("{output:?}"))
}

fn warnings(source: &str) -> Vec<String> {
    let objects = objects(&beside(&[source], "analyze a.rel --json"));
    objects.iter().filter_map(|object| Some(object.get("warning")?.as_str()?.to_owned())).collect()
}

/// Aims at the line that starts with `error Target`.
fn reach(source: &str, flags: &str) -> String {
    let line = source.lines().position(|line| line.starts_with("error Target")).unwrap() + 1;
    beside(&[source], format!("reach a.rel:{line} {flags}").trim_end()).stdout
}

/// Types `T0(a)` to `T{length}(a)`, in which each level has twice as many instances as the one above.
fn growing_chain(length: usize) -> String {
    let level = |at: usize| format!("data T{at}(a) = A{at}(T{0}([a])) | B{at}(T{0}((a, Int)))", at + 1);
    format!("data T{length}(a) = Leaf\n{}", joined(length, "\n", |above| level(length - 1 - above)))
}

const SPIN: &str = "letrec spin n = if n == 0 then true else spin (n - 1)";

#[test]
fn a_path_that_is_not_listed_still_casts_doubt() {
    let arms = joined(80, "\n", |at| format!("| {at} -> {at}"));
    let source = format!(
        "{SPIN}\nlet g n = match n with {arms} end
         let f b n = if b then g (n % 80) else if spin (g (n % 80) + 5000) then 1 else 2
         spec f (b : Bool) (n : Int) when 0 <= n && n < 80"
    );
    let paths = summary(&[&source], "paths a.rel --max-steps 1000 --effort 2");
    assert!(paths["exhausted"] == false && paths["undecided"].as_u64() > Some(0), "{paths}");
}

#[test]
fn a_branch_past_the_step_limit_is_not_unreachable() {
    let source = format!("{SPIN}\nlet f b = if spin 100 then 1 else 2\nspec f (b : Bool)");
    let output = beside(&[&source], "paths a.rel --max-steps 50").stdout;
    assert!(output.contains("could not be followed") && !output.contains("unreachable"), "{output}");
}

#[test]
fn an_input_on_which_the_reference_is_stopped_proves_nothing() {
    let reference = format!("{SPIN}\nlet f b = b || spin 5000\nspec f (b : Bool)");
    let verdict = |steps| summary(&[&reference, "let f b = b"], &format!("diff a.rel b.rel --max-steps {steps}"));
    assert_eq!(verdict(1000)["verdict"], "undecided");
    assert_eq!(verdict(10_000)["call"], "f false");
}

#[test]
fn a_suite_holds_only_lines_that_load() {
    let numeral = "letrec numeral n = if n == 0 then Z else S(numeral (n - 1))";
    let power = "letrec power x n = if n == 0 then x else power (x * x) (n - 1)";
    for (helper, large) in [(numeral, "numeral 1500"), (power, "power 10 17")] {
        let reference = format!("{helper}\nlet f b = if b then 0 else {large}\nspec f (b : Bool)");
        let tests = summary(&[&reference], "suite a.rel --effort 0.02 --max-steps 20000");
        assert_eq!(tests["tests"], Value::from(["assert f true == 0"]));
        assert!(tests["branches"]["met"].as_u64() < tests["branches"]["total"].as_u64(), "{tests}");
    }
}

#[test]
fn a_sample_of_mutants_is_called_one() {
    let reference = format!("let f b = [{}]\nspec f (b : Bool)", joined(3000, ", ", |at| at.to_string()));
    let tests = summary(&[&reference], "suite a.rel --effort 0.02");
    let [tried, untried] = [&tests["mutants"]["total"], &tests["untried_mutants"]].map(|n| n.as_u64().unwrap());
    // Each item can be one more, one less, or left out.
    assert!(tried > 0 && untried > 0 && tried + untried == 9000, "{tried} and {untried}");
}

#[test]
fn a_pattern_with_too_many_cases_leaves_every_arm_possible() {
    let (ones, types) = (joined(3000, ", ", |_| "1".into()), joined(3000, ", ", |_| "Int".into()));
    let source = format!("let f p = match p with | ({ones}) -> 1 | _ -> 0 end\nspec f (p : ({types}))");
    assert_eq!(summary(&[&source], "analyze a.rel")["results"], Value::from(["0", "1"]));

    let (fields, names) = (joined(12, ", ", |_| "x".into()), joined(11, ", ", |at| format!("S(y{at})")));
    let source = format!(
        "let g p = match p with | ({names}, S(1)) -> 1 | _ -> 0 end
         let f a b = let x = if a then S(1) else if b then S(2) else S(3) in g ({fields})"
    );
    assert_eq!(summary(&[&source], "analyze a.rel")["results"], Value::from(["0", "1"]));
}

#[test]
fn long_numbers_keep_their_values() {
    let [a, b] = ["7", "31"].map(|digits| digits.repeat(700));
    let source = format!("let f x = if x then {a} else {b}\nspec f (x : Bool)");
    assert_eq!(summary(&[&source], "analyze a.rel")["results"], Value::from([b, a]));
}

#[test]
fn an_input_is_found_at_the_end_of_a_chain_of_growing_types() {
    let reference = format!("{}\nlet f x n = n\nspec f (x : T0(Int)) (n : Int)", growing_chain(40));
    let finding = summary(&[&reference, "let f x n = if n == 3 then 0 else n"], "diff a.rel b.rel");
    let call = finding["call"].as_str().unwrap_or_else(|| panic!("{finding}"));
    assert_eq!(run(&format!("{reference}\n{call}")).stdout, "3\n");
}

#[test]
fn types_that_are_too_many_to_open_are_not_empty() {
    let source = format!("{}\nlet f x =\nerror Target\nspec f (x : T0(Int))", growing_chain(40));
    let output = reach(&source, "--effort 1");
    assert!(output.starts_with("-- stopped") || output.starts_with("f A0("), "{output}");
    assert_eq!(summary(&[&source], "analyze a.rel")["raises"], Value::from(["Target"]));
}

#[test]
fn a_wide_tuple_keeps_the_types_of_its_parts() {
    let (names, types) = (joined(300, ", ", |at| format!("x{at}")), joined(300, ", ", |_| "Int".into()));
    let source = format!(
        "let f p = match p with | [({names})] -> if x1 != 7 then 1 / x0 else\nerror Target\n| _ -> 0 end
         spec f (p : [({types})])"
    );
    assert_eq!(warnings(&source), ["division-by-zero"]);
    assert!(reach(&source, "").starts_with("f [(0, 7, 0, "));
}

#[test]
fn a_call_that_returns_in_an_assert_is_not_endless() {
    let source = "letrec down n = if n == 0 then 0 else down (n - 1)\nlet f n = down n\nspec f (n : Int) when n < 0";
    assert_eq!(warnings(source), ["no-return"]);
    assert_eq!(warnings(&format!("{source}\nassert f 3 == 0")), [""; 0]);
}

/// The verdict on `attempt` at an exercise with this model and these checks.
fn judge(model: &str, checks: &str, attempt: &str) -> Result<(), Failure> {
    let text = format!("{SPIN}\n--# starter\n--# solution\n{model}\n--# checks\n{checks}\n");
    let folder = folder(&[("1-test.rel", &text)]);
    let exercise = Course::read(&system(), folder.path()).unwrap().exercises.remove(0);
    exercise.judge(Source::text("attempt.rel", &exercise.answered(attempt)), &Limits::default())
}

fn failure(model: &str, checks: &str, attempt: &str) -> Option<Kind> {
    judge(model, checks, attempt).err().map(|failure| failure.kind)
}

#[test]
fn a_wrong_answer_that_is_slow_to_find_does_not_pass() {
    let verdict = |second| {
        let attempt = format!("let p x = either x == 1 | spin 30000 && x == {second} end");
        failure("let p x = x == 1", "exists x. p x", &attempt)
    };
    assert_eq!([verdict(2), verdict(1)], [Some(Kind::Extra), Some(Kind::Repeated)]);
}

#[test]
fn answers_may_be_divided_far_more_finely_than_the_model_does() {
    let (model, check) = ("let p xs = length xs == 7", "exists (xs : [Bool]). p xs");
    assert_eq!(failure(model, check, "let p xs = length xs == 7 && enumerate xs"), None);
    assert_eq!(failure(model, check, "let p xs = length xs >= 7 && enumerate xs"), Some(Kind::Extra));
}

#[test]
fn an_answer_that_is_too_deep_to_try_does_not_pass() {
    let model = "letrec numeral n = if n == 0 then Z else S(numeral (n - 1))\nlet p x = x == numeral 1500";
    assert_eq!(failure(model, "exists x. p x", model), None);
    assert_eq!(failure(model, "exists x. p x", "let p x = false"), Some(Kind::Undecided));
}

#[test]
fn a_spec_on_which_nothing_was_compared_does_not_pass() {
    let (check, endless) = ("spec f (b : Bool)", "letrec f b = f b");
    assert_eq!(failure("let f b = spin 200000", check, "let f b = 0"), Some(Kind::BadExercise));
    assert_eq!(failure("let f b = spin 10000", check, endless), Some(Kind::Endless));
}

#[test]
fn an_assertion_that_is_stopped_is_not_called_false() {
    let verdict = |attempt| failure("let f n = true", "assert f 1", attempt);
    assert_eq!(verdict("let f n = spin 200000"), Some(Kind::Undecided));
    assert_eq!(verdict("let f n = false"), Some(Kind::Assertion));
}

#[test]
fn a_model_with_many_results_is_not_called_endless() {
    let model = "letrec upto n = if n == 0 then fail () else let b = _ in if b then n else upto (n - 1)";
    assert_eq!(failure(model, "upto 1200", model), None);
    let model = "let p x = between 1 20000 x";
    let refusal = judge(model, "exists x. p x", model).unwrap_err().to_string();
    assert!(refusal.contains("has more than") && !refusal.contains("does not end"), "{refusal}");
}

#[test]
fn results_that_differ_past_the_end_of_their_text_do_not_pass() {
    let double = "letrec double s n = if n == 0 then s else double (cat s s) (n - 1)";
    let [model, attempt] = [1, 2].map(|last| format!("{double}\nlet f n = (double \"ab\" n, {last})"));
    assert_eq!(failure(&model, "f 24", &attempt), Some(Kind::BadExercise));
}
