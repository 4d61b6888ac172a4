//! `Value`: building one, binding it to a name, and matching on answers.

use relish::{BigInt, Session, Value};

fn result(session: &mut Session, query: &str) -> Value {
    session.query(query).unwrap().next().unwrap().result_value().unwrap().clone()
}

#[test]
fn a_value_prints_as_its_source_and_comes_back_from_a_binding() {
    let mut session = Session::new();
    let large = "123456789012345678901234567890";
    for source in
        ["-3", large, "9223372036854775807", r#""a\n\"é""#, "[]", "()", "[(1, true), Leaf]", "T(A, [B(1)])", "1 :: 2"]
    {
        let value = result(&mut session, source);
        assert_eq!(value.to_string(), source);
        session.bind("v", &value).unwrap();
        assert_eq!(result(&mut session, &format!("v == {source}")), Value::Bool(true));
    }
    assert_eq!(result(&mut session, large), large.parse::<BigInt>().unwrap().into());
    assert_eq!(result(&mut session, "9223372036854775807"), Value::Int(i64::MAX));
}

#[test]
fn an_answer_has_its_unknowns_as_values() {
    let answer = Session::new().query("exists x y. x == 1 :: y").unwrap().next().unwrap();
    assert!(matches!(answer.value("x"), Some(Value::OpenList(items)) if **items == [Value::Int(1), Value::Unknown(0)]));
    assert_eq!(answer.value("y"), Some(&Value::Unknown(0)));
    assert_eq!((answer.value("z"), answer.result_value()), (None, Some(&Value::Bool(true))));
}

#[test]
fn text_in_a_value_stays_text() {
    let mut session = Session::new();
    session.bind("name", &r#"x" ++ "y"#.into()).unwrap();
    assert_eq!(result(&mut session, "length (chars name)"), Value::Int(8));
}

#[test]
fn what_source_could_not_write_is_refused() {
    let mut session = Session::new();
    let function = result(&mut session, "id");
    for value in [Value::Unknown(0), Value::Wildcard, function, Value::tuple([1.into()]), Value::constructor("a b", [])]
    {
        assert!(session.bind("v", &Value::list([value])).is_err());
    }
    for name in ["", "_", "let", "Upper", "a b", "1"] {
        assert!(session.bind(name, &1.into()).is_err(), "{name}");
    }
    assert!(session.query("v").is_err());
}

#[test]
fn deep_and_shared_values_go_both_ways() {
    let mut session = Session::new();
    let deep = (0..300_000).fold(Value::constructor("Z", []), |n, _| Value::constructor("S", [n]));
    session.bind("deep", &deep).unwrap();
    assert!(result(&mut session, "deep") == deep);
    let shared = (0..200).fold(Value::Int(7), |half, _| Value::tuple([half.clone(), half]));
    session.bind("shared", &shared).unwrap();
    assert_eq!(result(&mut session, "foldl (fun pair _ -> snd pair) shared (range 1 200)"), Value::Int(7));
}
