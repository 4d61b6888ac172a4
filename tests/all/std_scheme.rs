//! `std/scheme` evaluates Scheme forwards, and finds arguments, holes and whole programs backwards.

use crate::support::{check, run};

/// A Scheme term as a relish value. `'x` quotes, and `,x` is the relish name `x`.
fn term(scheme: &str) -> String {
    fn read<'a>(first: &str, words: &mut impl Iterator<Item = &'a str>) -> String {
        match first {
            "'" => format!("[\"quote\", {}]", read(words.next().unwrap(), words)),
            "(" => {
                let items =
                    std::iter::from_fn(|| words.next().filter(|word| *word != ")").map(|word| read(word, words)));
                format!("[{}]", items.collect::<Vec<_>>().join(", "))
            }
            "#t" => "true".to_owned(),
            "#f" => "false".to_owned(),
            word if word.parse::<i64>().is_ok() => word.to_owned(),
            word => word.strip_prefix(',').map_or(format!("\"{word}\""), str::to_owned),
        }
    }
    let spaced = scheme.replace('(', " ( ").replace(')', " ) ").replace('\'', " ' ");
    let mut words = spaced.split_whitespace();
    read(words.next().unwrap(), &mut words)
}

fn gives(query: &str, expected: &[&str]) {
    check(&format!("import \"std/scheme\"\n{query}"), expected);
}

fn with_append(body: &str, call: &str) -> String {
    term(&format!("(letrec ((append (lambda (l s) {body}))) {call})"))
}

const APPEND: &str = "(if (null? l) s (cons (car l) (append (cdr l) s)))";

#[test]
fn programs_have_their_one_value() {
    let cases = [
        ("-7", "-7"),
        ("#f", "#f"),
        ("'(a (1) #t)", "(a (1) #t)"),
        ("(list 1 'a (list))", "(1 a ())"),
        ("(cons (car '(1 2)) (cdr '(3 4)))", "(1 4)"),
        ("(list (null? '()) (null? 0) (not #f) (not '()) (equal? '(1) (list 1)) (equal? 1 2))", "(#t #f #t #f #t #f)"),
        ("(list (pair? '(1)) (pair? '()) (pair? car) (pair? #t))", "(#t #f #f #f)"),
        ("(list (symbol? 'a) (symbol? 1) (number? 1) (number? list))", "(#t #f #t #f)"),
        ("(list (if '() 1 oops) (if #f oops 2))", "(1 2)"),
        ("(list (and) (and 1 2) (and #f oops) (or) (or #f 2) (or 1 oops))", "(#t 2 #f #f 2 1)"),
        ("((lambda (x y) (list y x)) 1 2)", "(2 1)"),
        ("((lambda all all) 1 2)", "(1 2)"),
        ("(((lambda (x) (lambda (y) x)) 1) 2)", "1"),
        ("((lambda (f) (f '(1))) car)", "1"),
        ("((lambda (if quote) (if (quote 1) 2 3)) list list)", "((1) 2 3)"),
        ("(letrec ((last (lambda (l) (if (null? (cdr l)) (car l) (last (cdr l)))))) (last '(1 2 3)))", "3"),
    ];
    for (program, value) in cases {
        gives(&format!("eval ({})", term(program)), &[&term(value)]);
    }
}

#[test]
fn programs_that_go_wrong_have_no_value() {
    for program in
        ["x", "()", "(1 2)", "(car '())", "(car car)", "(cdr list)", "(cons 1)", "((lambda (x) x))", "(if 1 2)"]
    {
        gives(&format!("exists v. evaluates {} v", term(program)), &["-- no answers"]);
    }
    gives(r#"exists v. evaluates [["quote", Procedure :: Primitive("not")], 1] v"#, &["-- no answers"]);
}

#[test]
fn a_scheme_function_runs_backwards() {
    let program = with_append(APPEND, "(append ',x ',y)");
    let splits = ["x = [], y = [1, 2]", "x = [1], y = [2]", "x = [1, 2], y = []", "-- 3 answers, no more"];
    gives(&format!("exists x y. evaluates {program} [1, 2]"), &splits);
}

#[test]
fn primitives_run_backwards() {
    gives(&format!("exists x. eval {} == true", term("(null? ',x)")), &["x = []", "-- 1 answer, no more"]);
    let not_number = term("(number? ',x)");
    gives(
        &format!("exists x. eval {not_number} == false"),
        &["x = []", "x = true", "x = false", "*", "*", "-- 5 answers, no more"],
    );
}

#[test]
fn holes_in_append_are_filled_from_examples() {
    let examples = "(list (append '() '()) (append '(1) '(2)) (append '(3 4) '(5 6)))";
    for filler in ["(car l)", "(cdr l)", "null?", "append"] {
        let program = with_append(&APPEND.replace(filler, ",hole"), examples);
        let fits = format!("evaluates {program} [[], [1, 2], [3, 4, 5, 6]]");
        let query = format!("grab 1 (exists hole. all (fun n -> absent n hole) (range 1 6) && {fits})");
        gives(&query, &[&format!("hole = {}", term(filler)), "-- 1 answer"]);
    }
}

#[test]
fn a_quine_is_completed() {
    let half = "(lambda (x) (list x ,hole))";
    let query = format!("grab 1 (exists hole. let q = {} in evaluates q q)", term(&format!("({half} '{half})")));
    let found = run(&format!("import \"std/scheme\"\n{query}")).stdout;
    assert!(found.starts_with("hole = [") && found.contains(r#"["quote", "quote"]"#), "{found}");
}

#[test]
fn programs_that_are_found_give_their_values() {
    let found = "grab 40 (exists e v. evaluates e v)";
    let query = format!("let found = {found} in length (filter (fun (e, v) -> eval e == v) found)");
    let output = run(&format!("import \"std/scheme\"\ngrab all ({query})"));
    assert_eq!(output.stdout, "40\n-- 1 answer, no more\n", "{}", output.stderr);
}
