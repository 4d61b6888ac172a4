//! The library's API, and the words in which it reports each way that an item can go wrong.

use relish::{Error, Session, Settings, Source, Status};

use crate::support::run_with;

#[test]
fn each_failure_names_its_place_in_the_users_code() {
    let scripts = [
        "let half n = 10 / n\nhalf 0",
        "1 + \"one\"",
        "let first xs = head xs\nfirst []",
        "sum [1, \"two\"]",
        "exists x. either x == 1 | x == 2 + \"two\" | error Unseen end",
        "exists x. x == error Seen",
        "assert 6 * 7 == 41\nassert 1 != 1\nassert amb true false\nassert 5\nassert fail ()\nassert error Oops",
        "let coin = amb 0 1",
        "let (a, b) = (1, _)",
        "let none = fail ()",
        "grab (-1) (exists x. x == 1)",
        "grab \"two\" (exists x. x == 1)",
        "letrec spin n = spin n\nassert spin 0\nlet x = spin 0",
        "exists f. f 1",
        "assert range 1 200 == []",
    ];
    let mut settings = Settings::default();
    settings.limits.max_steps = Some(10_000);
    let reports = scripts.map(|script| {
        let output = run_with(settings.clone(), script);
        format!("{script}\n== status {}\n{}{}", output.status, output.stdout, output.stderr)
    });
    insta::assert_snapshot!(reports.join("\n\n"));
}

#[test]
fn an_answer_comes_in_parts() {
    let answer = Session::new().query("(x, 2) where x free").unwrap().next().unwrap();
    assert_eq!((answer.get("x"), answer.get("y"), answer.result()), (Some("_0"), None, Some("(_0, 2)")));
    let answer = Session::new().query("exists x. x != 1").unwrap().next().unwrap();
    assert_eq!((answer.constraints().collect(), answer.result()), (vec!["_0 != 1"], None));
}

#[test]
fn searches_can_be_taken_in_turns_and_outlive_their_session() {
    let mut session = Session::new();
    let numbers = session.query("one_of (range 1 50)").unwrap();
    session.define(Source::text("more", "let limit = 50")).unwrap();
    let negatives = session.query("0 - one_of (range 1 limit)").unwrap();
    drop(session);
    let number = |answer: relish::Answer| answer.to_string().parse::<i32>().unwrap();
    let (left, right): (Vec<_>, Vec<_>) = numbers.map(number).zip(negatives.map(number)).unzip();
    assert_eq!((left.iter().sum::<i32>(), right.iter().sum::<i32>()), (1275, -1275));
}

#[test]
fn a_limit_is_no_proof_and_can_be_lifted() {
    let mut session = Session::new();
    session.settings_mut().limits.max_steps = Some(100);
    let mut answers = session.query("length (range 1 100000)").unwrap();
    assert!(answers.next().is_none() && !answers.is_exhausted());
    assert_eq!(answers.report().status, Status::Stopped);
    answers.resume(None, &relish::Limits::default());
    assert_eq!(answers.by_ref().map(|answer| answer.to_string()).collect::<Vec<_>>(), ["100000"]);
    assert!(answers.is_exhausted());
}

#[test]
fn errors_are_typed_and_leave_no_name_without_a_value() {
    let mut session = Session::new();
    assert!(matches!(session.define(Source::file("no/such.rel")), Err(Error::Unreadable { .. })));
    let Err(Error::Invalid(messages)) = session.define(Source::text("bad", "let a = 1\nlet b = c")) else { panic!() };
    let place = messages[0].place().unwrap();
    assert_eq!((place.file.as_str(), place.line, place.column), ("bad", 2, 9));
    let partly = session.define(Source::text("partly", "assert false\nlet a = 1\nlet b = 1 / 0\nlet c x = b"));
    assert!(matches!(partly, Err(Error::Failed(report)) if report.status == Status::Error));
    assert_eq!(session.query("a").unwrap().count(), 1);
    for not_a_query in ["b", "c 1", "1\n2", "let d = 1", ""] {
        assert!(matches!(session.query(not_a_query), Err(Error::Invalid(_))), "{not_a_query}");
    }
}
