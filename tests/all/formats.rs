//! `--format json` and `--format csv`.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use crate::support::{Output, binary, finish, objects};

fn run(format: &str, source: &str) -> Output {
    finish(binary().env("CLICOLOR_FORCE", "1").args(["--max-steps=1000000", "--format", format]), source)
}

#[track_caller]
fn check(format: &str, source: &str, expected: &[&str]) {
    assert_eq!(run(format, source).stdout.lines().collect::<Vec<_>>(), expected, "{source}");
}

#[test]
fn json_has_a_form_for_each_value() {
    for (value, json) in [
        (r#"[-1, true, "é\"\n"]"#, r#"[-1, true, "é\"\n"]"#),
        ("123456789012345678901", "123456789012345678901"),
        ("(1, ())", r#"{"tuple": [1, {"tuple": []}]}"#),
        ("Node(Leaf)", r#"{"constructor": "Node", "args": [{"constructor": "Leaf", "args": []}]}"#),
        ("1 :: _", r#"{"items": [1], "tail": {"unknown": 0}}"#),
        ("map", r#"{"function": true}"#),
        ("false", "false"),
    ] {
        let answer = format!(r#"{{"answer": {{}}, "result": {json}, "where": []}}"#);
        check("json", value, &[&answer, r#"{"end": "exhausted", "answers": 1}"#]);
    }
}

#[test]
fn json_gives_names_constraints_and_endings() {
    let answer = r#"{"answer": {"x": {"unknown": 0}, "y": 2}, "where": ["_0 != 1"]}"#;
    check("json", "grab 1 (exists x y. x != 1 && y == 2)", &[answer, r#"{"end": "count", "answers": 1}"#]);
    check("json", "exists x. x == 1 && x == 2", &[r#"{"end": "exhausted", "answers": 0}"#]);
    let output = run("json", "letrec spin n = spin (n + 1)\nexists x. spin x");
    let end = r#"{"end": "stopped", "answers": 0, "reason": "reached the step limit of 1000000"}"#;
    assert_eq!((output.stdout.trim_end(), output.status), (end, 3));
}

#[test]
fn json_takes_values_that_are_deep_or_too_large() {
    let deep = run("json", "letrec numeral n = if n == 0 then Z else S(numeral (n - 1))\nnumeral 100000");
    assert_eq!(deep.stdout.matches(r#""constructor": "S""#).count(), 100_000);
    let source = "letrec twice f n x = if n == 0 then x else twice f (n - 1) (f x)\n\
                  twice (fun x -> (x, x)) 60 (twice (fun s -> cat s s) 16 \"a\")";
    assert_eq!(objects(&finish(binary().arg("--format=json"), source))[0]["result"]["too_large"], true);
}

#[test]
fn csv_has_a_header_and_closes_on_standard_error() {
    let output = run("csv", r#"exists s n v. (s, n, v) == ("a \"b\",\nc", -3, ("x", -1))"#);
    assert_eq!(output.stdout, "s,n,v\n\"a \"\"b\"\",\nc\",-3,\"(\"\"x\"\", -1)\"\n");
    assert_eq!(output.stderr, "-- 1 answer, no more\n");
    check("csv", "exists x y. x == 1 && x == 2", &["x,y"]);
    check("csv", "\"\"", &["result", "\"\""]);
    check("csv", "(if x == 1 then One else false) where x free", &["x,result", "1,One"]);
    check("csv", "exists x y. x != A && y == B", &["x,y", "_0 where _0 != A,B"]);
}

#[test]
fn csv_holds_no_formula() {
    for (value, cell) in [
        (r#""=1+1""#, "'=1+1"),
        (r#"" @a;+b""#, "' @a;'+b"),
        (r#""007""#, "'007"),
        (r#""Nan""#, "Nan"),
        (r#"S("a;=b;c")"#, r#""S(""a\u{3b}=b;c"")""#),
        ("-1 :: A", "'-1 :: A"),
    ] {
        check("csv", value, &["result", cell]);
    }
}

#[test]
fn answers_stream() {
    for (format, first) in [("json", r#"{"answer": {"x": 1}, "where": []}"#), ("csv", "1")] {
        let source = "letrec spin n = spin n\nexists x. either x == 1 | spin 0 end";
        let mut child =
            binary().args(["--timeout=120", "--format", format, "-e", source]).stdout(Stdio::piped()).spawn().unwrap();
        let answer = BufReader::new(child.stdout.as_mut().unwrap()).lines().nth(usize::from(format == "csv"));
        let is_running = child.try_wait().unwrap().is_none();
        child.kill().and_then(|()| child.wait()).unwrap();
        assert_eq!((&*answer.unwrap().unwrap(), is_running), (first, true));
    }
}
