//! The law that grading and the prompt agree on every call.

use relish::{Session, Source};

use super::programs::Generator;
use super::{STEPS, seeds};
use crate::oracle::choices::Random;
use crate::support::{binary, finish, folder, objects};

/// No submission agrees with this, so `diff` reports what each does on the one input.
const REFERENCE: &str = "let graded b = Other\nspec graded (b : Bool) when b";

/// A search through a recursive function, which may end only because its results are bounded.
fn search(random: &mut Random) -> String {
    let step = random.pick(&["clip r", "min 3 (1 + clip r)", "1 + clip r", "clip r % 2", "1 - clip r"]);
    let goal = format!("exists xs. clip xs {} {}", random.pick(&["==", "==", ">", "<"]), random.below(9) as i64 - 2);
    let body = random.pick(&["GOAL", "not (GOAL)", "length (grab 2 (GOAL))", "if GOAL then 1 else error None"]);
    let clip = format!("letrec clip xs = match xs with | [] -> 0 | [_] -> {} | _ :: r -> {step} end", random.below(3));
    format!("{clip}\nlet graded b = {}", body.replace("GOAL", &goal))
}

/// The outcome as `diff` words it. None if the prompt finds none.
fn at_the_prompt(text: &str) -> Option<String> {
    let mut session = Session::new();
    session.settings_mut().limits.max_steps = Some(STEPS);
    session.define(Source::text("submission.rel", text)).unwrap();
    let mut answers = session.query("graded true").unwrap();
    let results: Vec<String> = answers.by_ref().take(2).map(|answer| answer.to_string()).collect();
    Some(match (&results[..], answers.first_fault(), answers.first_error()) {
        ([_, _], ..) => "several results".to_owned(),
        _ if !answers.is_exhausted() => return None,
        ([result], ..) if result.contains("_0") => "several results".to_owned(),
        ([result], ..) => result.clone(),
        (_, Some(fault), _) => format!("type fault: {fault}"),
        (_, None, Some(error)) => format!("raises {error}"),
        (_, None, None) => "no result".to_owned(),
    })
}

#[test]
fn grading_and_the_prompt_agree_on_every_call() {
    let mut submissions = Vec::new();
    for seed in seeds(0..100) {
        let mut generator = Generator::new(seed);
        let call = format!("{}let graded b = main {}", generator.program(), generator.inputs());
        for (kind, text) in [("call", call), ("search", search(&mut Random(seed)))] {
            submissions.extend(at_the_prompt(&text).map(|outcome| (format!("{kind}-{seed}.rel"), text, outcome)));
        }
    }
    let files = submissions.iter().map(|(name, text, _)| (name.as_str(), text.as_str()));
    let room = folder(&files.chain([("ref.rel", REFERENCE)]).collect::<Vec<_>>());
    let names = submissions.iter().map(|(name, ..)| name);
    let findings = objects(&finish(binary().current_dir(&room).args(["diff", "--json", "ref.rel"]).args(names), ""));
    assert!(findings.len() == submissions.len() && findings.len() > seeds(0..100).count());
    for ((name, text, outcome), finding) in submissions.iter().zip(findings) {
        let actual = finding["actual"].as_str().unwrap_or_default();
        let actual = if actual.starts_with("several results") { "several results" } else { actual };
        assert_eq!(actual, outcome, "{name}\n{text}\n{finding}");
    }
}
