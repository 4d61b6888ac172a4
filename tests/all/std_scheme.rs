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

/// Each program, in Scheme's notation, has exactly one value, which is written so.
fn writes(cases: &[(&str, &str)]) {
    for (program, value) in cases {
        gives(&format!("write (eval (read {program:?}))"), &[&format!("{value:?}")]);
    }
}

#[test]
fn let_binds_all_its_names_at_once() {
    writes(&[
        ("(let () 1)", "1"),
        ("(let ((x 1) (y 2)) (let ((x y) (y x)) (list x y)))", "(2 1)"),
        ("(let ((f (let ((x 1)) (lambda () x))) (x 2)) (f))", "1"),
        ("(let next ((l '(1 2)) (done '())) (if (null? l) done (next (cdr l) (cons (car l) done))))", "(2 1)"),
        ("(let ((let list) (cond list)) (let (cond 1) 2))", "((1) 2)"),
    ]);
}

#[test]
fn cond_takes_the_first_clause_that_holds() {
    writes(&[
        ("(cond (#f oops) ('() 1) (else oops))", "1"),
        ("(cond (#f oops) (else 1 2))", "2"),
        ("(cond (#f) ((car '(3))) (else oops))", "3"),
        ("(let ((else #f)) (cond (else oops) (#t 4)))", "4"),
    ]);
}

#[test]
fn definitions_see_each_other() {
    let even = "(define (even? l) (or (null? l) (odd? (cdr l))))";
    let odd = "(define odd? (lambda (l) (and (pair? l) (even? (cdr l)))))";
    writes(&[
        (&format!("(begin {even} {odd} (list (even? '(1 2)) (odd? '(1 2)) (odd? '(1 2 3))))"), "(#t #f #t)"),
        ("(begin (define (f) x) (define x 1) (define y (list (f) x)) y)", "(1 1)"),
        ("(begin (define (all . items) items) (all 1 2))", "(1 2)"),
        ("((lambda (x) (define y (list x)) (cons x y)) 1)", "(1 1)"),
        ("(begin (define (f x) (define (g) x) (g)) (let ((x 1)) (define y (f 2)) (list x y)))", "(1 2)"),
    ]);
}

#[test]
fn match_takes_the_first_pattern_that_fits() {
    writes(&[
        ("(match 2 (1 oops) (#t oops) ('a oops) (2 'two) (_ oops))", "two"),
        ("(match '(1 2 3) (`(,a ,b) oops) (`(,a . ,d) (list d a)))", "((2 3) 1)"),
        ("(match '(1 2 1) (`(,x ,x ,_) oops) (`(,_ ,_) oops) (`(,x ,y ,x) y))", "2"),
        (
            "(match '(f 1) (`(,(? number? n) ,_) oops) (`(g ,n) oops) (`(,(? symbol? s) ,(? number? n)) (cons n s)))",
            "(1 . f)",
        ),
        ("(let ((x 1)) (match 2 (x x)))", "2"),
        ("(match car (`(,a . ,d) oops) (f (f '(1))))", "1"),
    ]);
}

#[test]
fn derived_forms_that_go_wrong_have_no_value() {
    let programs = [
        "(let ((x 1) (y x)) y)",
        "(let ((x 1) (x 2)) x)",
        "(let ((x 1)))",
        "(cond (#f 1))",
        "(cond (else 1) (#t 2))",
        "(match 1 (2 2))",
        "(match 1 ((a) 2) (_ 3))",
        "(define x 1)",
        "(begin)",
        "(begin oops 1)",
        "(begin (define x 1))",
        "(begin (define x x) 1)",
        "(begin (define (f) 1) (define (f) 2) (f))",
    ];
    for program in programs {
        gives(&format!("exists v. evaluates (read {program:?}) v"), &["-- no answers"]);
    }
}

#[test]
fn derived_forms_run_backwards() {
    let join = "(define (join l s) (match l ('() s) (`(,a . ,d) (let ((r (join d s))) (cond (else (cons a r)))))))";
    let program = format!(r#"read_with [("x", x), ("y", y)] "(begin {join} (join '?x '?y))""#);
    let splits = ["x = [], y = [1]", "x = [1], y = []", "-- 2 answers, no more"];
    gives(&format!("exists x y. evaluates ({program}) [1]"), &splits);
}

#[test]
fn text_is_read() {
    let cases = [
        ("(a -12 +3 - 1+ #t #f)", r#"["a", -12, 3, "-", "1+", true, false]"#),
        (" [a ; a comment\n\t(b . c)] ", r#"["a", "b" :: "c"]"#),
        ("`(,a . ,b)", r#"["quasiquote", [["unquote", "a"], "unquote", "b"]]"#),
        ("(?x ?y '?x ? null?)", r#"[_0, _1, ["quote", _0], "?", "null?"]"#),
    ];
    for (text, value) in cases {
        gives(&format!("read {text:?}"), &[value]);
    }
}

#[test]
fn bad_text_is_refused() {
    let cases = [
        ("", "the text ends too soon"),
        ("(a '", "the text ends too soon"),
        ("(a]", "unexpected ]"),
        ("(. a)", "unexpected ."),
        ("(a . b c)", "after a dot come one datum and )"),
        ("a b", "the text goes on after its datum"),
        ("#x", "unknown syntax #x"),
        ("\"a\"", "there are no strings"),
    ];
    for (text, reason) in cases {
        gives(&format!("outcome (fun () -> read {text:?})"), &[&format!("Error(BadScheme({reason:?}))")]);
    }
}

#[test]
fn values_are_written_as_they_are_read() {
    for text in ["a", "-1", "(#t #f () (a . 1))", "'(a 'b)", "`(,a . ,d)", "(quote a b)", "(a quote b)"] {
        gives(&format!("write (read {text:?})"), &[&format!("{text:?}")]);
    }
    writes(&[("(cons car cdr)", "(#<procedure> . #<procedure>)")]);
    gives("outcome (fun () -> write [1, Leaf])", &["Error(NotScheme(Leaf))"]);
}

#[test]
fn many_holes_are_read_in_linear_time() {
    let source = r#"import "std/scheme"
length (read (cat "(" (cat (join_with " " (map (fun i -> cat "?h" (show (i % 2000))) (range 1 4000))) ")")))"#;
    crate::support::check_with(crate::support::within(1_000_000), source, &["4000"]);
}

#[test]
fn a_hole_is_filled_in_schemes_notation() {
    let query = r#"let p = read "(?f '(1 2))" in if absent "lambda" p && evaluates p [2] then write p else fail ()"#;
    gives(&format!("grab 1 ({query})"), &[r#""(cdr '(1 2))""#, "-- 1 answer"]);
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
