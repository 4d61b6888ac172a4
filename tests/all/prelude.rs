//! Every prelude function, run forwards, backwards and with all its arguments unknown.

use relish::{Session, Source};

use crate::support::{check, root};

/// A call, and its results.
const FORWARDS: &[(&str, &[&str])] = &[
    ("try error (1, A) with | e -> e end", &["(1, A)"]),
    ("fail ()", &["-- no answers"]),
    ("is_int 1 && not (is_int \"1\")", &["true"]),
    ("is_string \"1\" && not (is_string 1)", &["true"]),
    ("map (absent [2]) [[1, 2], [2, 1]]", &["[false, true]"]),
    ("enumerate 1", &["true"]),
    ("sort_by snd [(A, 2), (B, 1), (C, 2)]", &["[(B, 1), (A, 2), (C, 2)]"]),
    ("(minimum [2, 1, 3], maximum [2, 3, 1], to_int \"-12\")", &["(1, 3, -12)"]),
    (r#"join_with "-" (split ", " "a, , b")"#, &[r#""a--b""#]),
    (r#"map words (lines "a  b\nc\n") == [["a", "b"], ["c"]] && words "" == []"#, &["true"]),
    ("nodes [S(Z), (1, 2)]", &["8"]),
    ("chars \"añb\"", &["[\"a\", \"ñ\", \"b\"]"]),
    ("cat \"a\" \"b\"", &["\"ab\""]),
    ("show (1, [\"a\"])", &[r#""(1, [\"a\"])""#]),
    ("debug 1", &["1"]),
    ("not true", &["false"]),
    ("id 1", &["1"]),
    ("fst (1, 2)", &["1"]),
    ("snd (1, 2)", &["2"]),
    ("min 2 1 :: min \"a\" \"b\"", &["1 :: \"a\""]),
    ("max 2 1 :: max \"a\" \"b\"", &["2 :: \"b\""]),
    ("abs (-2) + abs 3", &["5"]),
    ("amb 1 2", &["1", "2"]),
    ("one_of [1, 2, 1]", &["1", "2", "1"]),
    ("map (between 1 2) [0, 1, 2, 3]", &["[false, true, true, false]"]),
    ("map outcome [fun _ -> 1, fun _ -> 1 / 0]", &["[Ok(1), Error(DivisionByZero)]"]),
    ("map raises [fun _ -> 1, fun _ -> head []]", &["[false, true]"]),
    ("head [1, 2] :: outcome (fun _ -> head [])", &["1 :: Error(Empty)"]),
    ("tail [1, 2] :: outcome (fun _ -> tail [])", &["[2] :: Error(Empty)"]),
    ("length [A, B]", &["2"]),
    ("append [1] [2, 3]", &["[1, 2, 3]"]),
    ("map (same_length [1]) [[], [A], [A, B]]", &["[false, true, false]"]),
    ("foldl (fun acc x -> (acc, x)) 0 [1, 2]", &["((0, 1), 2)"]),
    ("foldr (fun x acc -> (x, acc)) 0 [1, 2]", &["(1, (2, 0))"]),
    ("reverse [1, 2, 3]", &["[3, 2, 1]"]),
    ("filter is_int [1, A, 2]", &["[1, 2]"]),
    ("concat [[1], [], [2, 3]]", &["[1, 2, 3]"]),
    ("zip [1, 2, 3] [A, B]", &["[(1, A), (2, B)]"]),
    ("sum [1, 2, 3]", &["6"]),
    ("map (member 1) [[], [1, 1], [2]]", &["[false, true, false]"]),
    ("map (all is_int) [[], [1, A], [1]]", &["[true, false, true]"]),
    ("map (any is_int) [[], [A, 1], [A]]", &["[false, true, false]"]),
    ("map distinct [[1, 2], [1, 2, 1]]", &["[true, false]"]),
    ("nub [2, 1, 2, 3, 1]", &["[2, 1, 3]"]),
    ("map (fun n -> take n [1, 2]) [-1, 1, 3]", &["[[], [1], [1, 2]]"]),
    ("map (fun n -> drop n [1, 2]) [-1, 1, 3]", &["[[1, 2], [2], []]"]),
    ("map (fun i -> outcome (fun _ -> nth i [A])) [-1, 0, 1]", &["[Error(OutOfRange), Ok(A), Error(OutOfRange)]"]),
    ("map (range 1) [0, 1, 3]", &["[[], [1], [1, 2, 3]]"]),
    ("lookup A [(B, 1), (A, 2), (A, 3)] :: outcome (fun _ -> lookup A [])", &["2 :: Error(NotFound(A))"]),
    ("sort [3, 1, 2, 1] ++ sort [\"b\", \"a\"]", &["[1, 1, 2, 3, \"a\", \"b\"]"]),
];

/// A goal, and all the values of `x` that make it true.
const BACKWARDS: &[(&str, &[&str])] = &[
    ("(try error x with | e -> e end) == 1", &["1"]),
    ("(if x then fail () else 1) == 1", &["false"]),
    ("is_int x", &["_0 where _0 : Int"]),
    ("is_string x", &["_0 where _0 : String"]),
    ("absent (1, x) [(1, 2)]", &["_0 where _0 != 2"]),
    ("true && exists (b : Bool). x == [b] && enumerate x", &["[false]", "[true]"]),
    ("chars x == [\"a\", \"b\"]", &["\"ab\""]),
    ("cat x _ == \"ab\"", &["\"\"", "\"a\"", "\"ab\""]),
    ("sort_by id x == [1, 2]", &["[1, 2]", "[2, 1]"]),
    ("minimum [x, 5] == 2 && maximum [x, 5] == 5", &["2"]),
    (r#"join_with "-" [x, "b"] == "a-b""#, &[r#""a""#]),
    (r#"split "," x == ["a", "b"] && member x ["a", "a,b"]"#, &[r#""a,b""#]),
    (r#"lines x == ["a"] && words x == ["a"] && member x ["a\n", "a b"]"#, &[r#""a\n""#]),
    (r#"to_int x == 7 && member x ["07", "x"]"#, &[r#""07""#]),
    ("nodes x == 2 && member x [Z, S(Z), S(S(Z))]", &["S(Z)"]),
    ("show x == \"2\" && between 0 9 x", &["2"]),
    ("debug x == 1", &["1"]),
    ("not x", &["false"]),
    ("id x == 3", &["3"]),
    ("fst x == 1 && snd x == 2", &["(1, 2)"]),
    ("min x 2 == 1", &["1"]),
    ("max x 2 == 3", &["3"]),
    ("abs x == 2", &["2", "-2"]),
    ("amb x 2 == 1", &["1"]),
    ("one_of x == 1 && length x == 2", &["[1, _0]", "[_0, 1]"]),
    ("between 1 x 2 && x < 4", &["2", "3"]),
    ("outcome (fun _ -> 6 / x) == Error(DivisionByZero)", &["0"]),
    ("raises (fun _ -> head x)", &["[]", "_0 where _0 != [], _0 != _ :: _"]),
    ("head x == 1 && tail x == [2]", &["[1, 2]"]),
    ("length x == 2", &["[_0, _1]"]),
    ("append x _ == [1, 2]", &["[]", "[1]", "[1, 2]"]),
    ("same_length x [1]", &["[_0]"]),
    ("foldl (fun acc y -> y :: acc) [] x == [1, 2] && length x == 2", &["[2, 1]"]),
    ("foldr (fun y acc -> y :: acc) [] x == [1, 2]", &["[1, 2]"]),
    ("reverse x == [1, 2]", &["[2, 1]"]),
    ("map (fun n -> n + 1) x == [2, 3]", &["[1, 2]"]),
    ("filter id x == [true] && length x == 2", &["[true, false]", "[false, true]"]),
    ("concat [x, _] == [1]", &["[]", "[1]"]),
    ("zip x [2] == [(1, 2)]", &["[1]", "1 :: _0 :: _1"]),
    ("sum [1, x] == 3", &["2"]),
    ("member x [2, 3, 2]", &["2", "3"]),
    ("all (fun n -> n > x) [2, 3] && x >= 0", &["0", "1"]),
    ("any (fun n -> n == x) [2, 3, 2]", &["2", "3"]),
    ("distinct [x, 1]", &["_0 where _0 != 1"]),
    ("nub [1, x] == [1]", &["1"]),
    ("take x [1, 2] == [1]", &["1"]),
    ("drop 1 x == [2]", &["[_0, 2]"]),
    ("nth x [5, 6, 5] == 5", &["0", "2"]),
    ("range x _ == [2, 3]", &["2"]),
    ("lookup x [(A, 1), (B, 2), (A, 2)] == 2", &["B"]),
    ("sort x == [1, 2, 2]", &["[1, 2, 2]", "[2, 1, 2]", "[2, 2, 1]"]),
];

/// The functions of the prelude, each with the number of its parameters.
fn functions() -> Vec<(String, usize)> {
    let prelude = std::fs::read_to_string(root().join("prelude/prelude.rel")).unwrap();
    let heads = prelude.lines().filter(|line| line.starts_with("let")).filter_map(|line| line.split_once(" ="));
    let heads = heads.map(|(head, _)| head.split(' ').collect::<Vec<_>>());
    heads.map(|words| (words[1].to_owned(), words.len() - 2)).collect()
}

#[test]
fn both_tables_call_every_function() {
    assert!(functions().len() > 40);
    for (name, _) in functions() {
        let calls = |(source, _): &(&str, _)| source.split([' ', '(']).any(|word| word == name);
        assert!(FORWARDS.iter().any(calls) && BACKWARDS.iter().any(calls), "`{name}` is not tested");
    }
}

#[test]
fn forwards() {
    FORWARDS.iter().for_each(|(call, results)| check(call, results));
}

#[test]
fn backwards() {
    for (goal, values) in BACKWARDS {
        let mut lines: Vec<_> = values.iter().map(|value| format!("x = {value}")).collect();
        lines.push(format!("-- {} answer{}, no more", values.len(), if values.len() == 1 { "" } else { "s" }));
        check(&format!("exists x. {goal}"), &lines.iter().map(String::as_str).collect::<Vec<_>>());
    }
}

/// The most general query has answers, and each holds for any values of the unknowns that it leaves free.
#[test]
fn with_all_arguments_unknown() {
    let mut session = Session::new();
    session.settings_mut().limits.max_steps = Some(2_000);
    for (name, arity) in functions() {
        let arguments = ["a", "b", "c"][..arity].join(" ");
        let mut search = session.query(&format!("exists {arguments} r. {name} {arguments} == r")).unwrap();
        let answers: Vec<_> = search.by_ref().take(4).collect();
        let closing = search.report().closing_line.unwrap_or_default();
        match name.as_str() {
            "error" | "fail" => assert_eq!(closing, "-- no answers"),
            "chars" | "cat" | "show" | "outcome" | "raises" => assert!(closing.contains("waits"), "{name}: {closing}"),
            "nodes" => assert!(closing.starts_with("-- stopped after 0"), "{closing}"),
            _ => assert!(!answers.is_empty(), "{name}: {closing}"),
        }
        for answer in answers.iter().filter(|answer| answer.constraints().len() == 0) {
            let fill: String = (0..12).map(|n| format!("let _{n} = {n}\n")).collect();
            let values: String = answer.bindings().map(|(name, value)| format!("let {name} = {value}\n")).collect();
            session.define(Source::text("filled.rel", &(fill + &values))).unwrap();
            let mut results = session.query(&format!("{name} {arguments} == r")).unwrap();
            assert!(results.any(|result| result.result() == Some("true")), "{name}: {answer}");
        }
    }
}
