//! No warning of "always" or "never" is refuted by a run. The programs are the oracle's, with slips put in. Each is run
//! again with the marked code made to do what the warning says of it, which must change no outcome.

use std::collections::{BTreeMap, BTreeSet};

use relish::text::{TokenKind, tokens};
use relish::{Message, Source};

use super::choices::{Choices, Random};
use super::print::joined;

const SLIPS: [&str; 8] = ["0", "[]", "\"a\"", "Z", "(1, 2)", "[1]", "id", "_"];

/// Each conjunct is a function of the unknowns. Also returns some calls of those.
fn program(seed: u64) -> (String, Vec<String>) {
    let (program, mut random) = (super::generate::program(&mut Choices::seeded(seed)), Random(seed));
    let groups = program.functions.iter().map(|group| format!("letrec {}\n", joined(group.iter(), " and ")));
    let (mut text, mut calls) = (String::from_iter(groups), Vec::new());
    let names = joined(program.unknowns.iter().map(|unknown| format!("v{}", unknown.name)), " ");
    for (at, part) in program.conjuncts.iter().chain(&program.result).enumerate() {
        text += &format!("let part{at} () {names} = {part}\n");
        let mut call =
            || format!("part{at} () {}", joined(program.unknowns.iter().map(|it| random.pick(&it.samples)), " "));
        calls.extend([(); 8].map(|()| call()));
    }
    for _ in 0..3 {
        let words = tokens(&text).into_iter().filter(|(_, kind)| matches!(kind, TokenKind::Name | TokenKind::Number));
        let words = Vec::from_iter(words.map(|(bytes, _)| bytes));
        if words.is_empty() {
            break;
        }
        let other = text[random.pick(&words)].to_owned();
        let (mut slipped, slip) = (text.clone(), if random.below(3) == 0 { &other } else { random.pick(&SLIPS) });
        slipped.replace_range(random.pick(&words), slip);
        if relish::editor::Document::new(crate::support::system(), Source::text("a.rel", &slipped)).is_ok_and(
            |document| document.messages().iter().all(|message| message.severity() != relish::Severity::Error),
        ) {
            text = slipped;
        }
    }
    (text, calls)
}

/// None for a warning that claims nothing of a run.
fn as_claimed(text: &str, warning: &Message) -> Option<(&'static str, String)> {
    let (bytes, says) = (warning.place()?.bytes.clone(), |words: &str| warning.summary().ends_with(words));
    let (before, marked, after) = (&text[..bytes.start], &text[bytes.clone()], &text[bytes.end..]);
    let unless = |test: &str| format!("(fun r -> if {test} then error Refuted else r)");
    let wrapped = |test: &str| format!("{before}({} ({marked})){after}", unless(test));
    // A function's body is printed as an atom.
    let around_body =
        |test: &str| format!("{before}{marked}{}", after.replacen('=', &format!("= {}", unless(test)), 1));
    Some(match () {
        () if says("can never be equal") => ("equal", wrapped("r")),
        () if says("always differ") => ("differ", wrapped("not r")),
        () if says("always fails") && !marked.starts_with("let") => ("fails", wrapped("true")),
        () if says("never `true` or `false`") => {
            ("goal", wrapped("match r with | true -> true | false -> true | _ -> false end"))
        }
        () if says("never returns") => ("returns", around_body("true")),
        () if says("is never true") => ("true", around_body("r")),
        () if (says("never be reached") || says("can never fit")) && before.ends_with("| ") => {
            let (pattern, body) = after.split_once(" ->")?;
            ("arm", format!("{before}{marked}{pattern} -> {} {body}", unless("true")))
        }
        () => return None,
    })
}

/// Of each call, unless its search does not end soon.
fn outcomes(text: &str, calls: &[String]) -> Option<Vec<Option<BTreeSet<String>>>> {
    let mut session = super::session();
    session.settings_mut().limits.max_steps = Some(2_000);
    session.define(Source::text("random.rel", text)).ok()?;
    let run = |call: &String| {
        let mut answers = session.query(&format!("grab all (outcome (fun _ -> {call}))")).ok()?;
        let outcomes = answers.by_ref().take(50).map(|answer| answer.to_string()).collect();
        answers.is_exhausted().then_some(outcomes)
    };
    Some(calls.iter().map(run).collect())
}

#[test]
fn no_run_refutes_a_warning() {
    let mut checked = BTreeMap::<&str, u32>::new();
    for seed in super::seeds().step_by(2) {
        let (text, calls) = program(seed);
        let Ok(script) = super::session().load(Source::text("random.rel", &text)) else { continue };
        for warning in script.warnings() {
            let Some((kind, claimed)) = as_claimed(&text, warning) else { continue };
            let Some((plain, other)) = outcomes(&text, &calls).zip(outcomes(&claimed, &calls)) else {
                continue;
            };
            for ((plain, other), call) in plain.iter().zip(&other).zip(&calls) {
                let both = plain.as_ref().zip(other.as_ref());
                assert!(
                    both.is_none_or(|(a, b)| a == b),
                    "seed {seed}:\n{text}{warning}\n{call}: {plain:?}, but {other:?}"
                );
            }
            *checked.entry(kind).or_default() += 1;
        }
    }
    println!("{checked:?}");
    assert!(checked.len() >= 5 && checked.values().sum::<u32>() > 200, "too little was checked: {checked:?}");
}
