//! Goals that are decided by more than narrowing: polynomials, strings known in part, `show` backwards, and recursions
//! that their arguments bound.

use relish::Session;

use crate::oracle::choices::Random;
use crate::support::{check, check_with, run, run_with, within};

const NONE: &str = "-- no answers";
const ONE: &str = "-- 1 answer, no more";
const TWO: &str = "-- 2 answers, no more";

#[track_caller]
fn refuted(goals: &[&str]) {
    goals.iter().for_each(|goal| check_with(within(20_000), goal, &[NONE]));
}

#[test]
fn identities_are_proved() {
    refuted(&[
        "exists x y. (x + y) * (x - y) != x * x - y * y",
        "exists a b. (a + b) * (a + b) * (a + b) != a * a * a + 3 * a * a * b + 3 * a * b * b + b * b * b",
        "exists a b c. a * (b * c) != (a * b) * c",
        "exists a b c d. (a * a + b * b) * (c * c + d * d) != (a * c - b * d) * (a * c - b * d) + (a * d + b * c) * (a * d + b * c)",
        "exists x. (x + 1) * (x + 1) <= x * x + 2 * x",
        "exists x y. y * y != x * x + 2 * x + 1 && y == x + 1",
        "exists a b s. s * s != a * a + 2 * a * b + b * b && s == a + b",
        "exists x y. x / y * y + x % y != x",
        "exists a b c. all (between 0 200) [a, b, c] && (a + b) * (a + c) != a * a + a * b + a * c + b * c",
        "exists x y. x * y + x == 5 + y && x * (y + 1) == 6 + y",
    ]);
}

#[test]
fn disguised_equations_are_solved() {
    check("exists x. (x + 1) * (x + 1) == x * x + 2000000000001", &["x = 1000000000000", ONE]);
    check("exists x. (x + 1) * (x + 1) * (x + 1) - x * x * x == 331", &["x = 10", "x = -11", TWO]);
    check("exists x y. (x + 1) * (y + 1) == x * y + 11 && (x + 2) * (y + 1) == x * y + 15", &["x = 7, y = 3", ONE]);
    check("exists x. x * x < (x + 1) * (x + 1) && (x + 1) * (x + 1) < x * x + 4", &["x = 0", "x = 1", TWO]);
    check("exists a b. a * b == a + 84 && a + b == 20", &["a = 7, b = 13", "a = 12, b = 8", TWO]);
}

#[test]
fn polynomials_in_one_unknown_are_decided() {
    let three = "-- 3 answers, no more";
    check("exists x. x * x * x + 11 * x == 6 * x * x + 6", &["x = 1", "x = 2", "x = 3", three]);
    check("exists x. x * x * x - x == 999999999999000000", &["x = 1000000", ONE]);
    check("exists x. x * x * x * x < 5 * x * x - 3", &["x = 1", "x = -1", "x = 2", "x = -2", "-- 4 answers, no more"]);
    refuted(&["exists x. x * x * x - x == 991", "exists x. x * x * x * x + 1 < x * x * x"]);
}

#[test]
fn sums_of_squares_are_not_negative() {
    refuted(&["exists x y. x * x + y * y < 2 * x * y", "exists x y. x * x + y * y == 2 * x * y && x != y"]);
    check("exists x y. x * x - x * y + y * y == 7 && x < 0 && y > 0", &["x = -1, y = 2", "x = -2, y = 1", TWO]);
}

/// Source text, and its value at each point of a grid.
type Tabulated = (String, Vec<i64>);

const REACH: i64 = 5;

fn grid() -> impl Iterator<Item = (i64, i64)> {
    (-REACH..=REACH).flat_map(|x| (-REACH..=REACH).map(move |y| (x, y)))
}

fn combine((a, left): &Tabulated, sign: char, (b, right): &Tabulated) -> Tabulated {
    let apply = |(a, b): (&i64, &i64)| match sign {
        '+' => a + b,
        '-' => a - b,
        _ => a * b,
    };
    (format!("({a} {sign} {b})"), left.iter().zip(right).map(apply).collect())
}

fn polynomial(random: &mut Random, depth: u32, has_y: bool) -> Tabulated {
    if depth > 0 && random.below(5) > 0 {
        let [a, b] = [(); 2].map(|()| polynomial(random, depth - 1, has_y));
        return combine(&a, random.pick(&['+', '-', '*', '*']), &b);
    }
    match (random.below(3), random.below(9) as i64 - 4) {
        (0, n) => (format!("({n})"), grid().map(|_| n).collect()),
        (1, _) if has_y => ("y".into(), grid().map(|(_, y)| y).collect()),
        _ => ("x".into(), grid().map(|(x, _)| x).collect()),
    }
}

/// Of a random comparison: its text, and where on the grid it holds. Half of them have products that cancel.
fn comparison(random: &mut Random, has_y: bool) -> (String, Vec<bool>) {
    let [mut left, mut right] = [2, 1].map(|depth| polynomial(random, depth, has_y));
    if random.below(2) == 0 {
        let [a, b, c] = [(); 3].map(|()| polynomial(random, 1, has_y));
        left = combine(&left, '+', &combine(&a, '*', &combine(&b, '+', &c)));
        right = combine(&combine(&combine(&c, '*', &a), '+', &right), '+', &combine(&a, '*', &b));
    }
    let sign = random.pick(&["==", "==", "!=", "<", "<="]);
    let holds = |(a, b): (&i64, &i64)| match sign {
        "==" => a == b,
        "!=" => a != b,
        "<" => a < b,
        _ => a <= b,
    };
    (format!("{} {sign} {}", left.0, right.0), left.1.iter().zip(&right.1).map(holds).collect())
}

#[test]
fn polynomials_agree_with_enumeration() {
    let count = std::env::var("RELISH_POLYNOMIALS").map_or(150, |count| count.parse().unwrap());
    let mut session = Session::new();
    for seed in 0..count {
        let (mut random, has_y) = (Random(seed), seed % 2 == 0);
        let [(first, here), (second, there)] = [(); 2].map(|()| comparison(&mut random, has_y));
        let goal = format!("{first} && {second}");
        let source = format!(
            "grab 12 (exists x y. {goal} && {})",
            if has_y { "y == y + 0 && x == x + 0" } else { "y == 0 && x == x + 0" }
        );
        let output = run_with(within(if has_y { 400 } else { 20_000 }), &source).stdout;
        let (answers, closing) = output.trim_end().rsplit_once('\n').unwrap_or(("", &output));
        for answer in answers.lines() {
            let bindings: String = answer.split(", ").map(|binding| format!("let {binding} in ")).collect();
            let truth = session.query(&format!("{bindings}{goal}")).unwrap().next().unwrap();
            assert_eq!(truth.to_string(), "true", "{source} gives {answer}");
        }
        assert!(has_y || !closing.contains("stopped"), "{source}\n{output}");
        if closing.contains("no more") || closing.contains("no answers") {
            for ((x, y), _) in grid().zip(0..).filter(|&((_, y), at)| here[at] && there[at] && (has_y || y == 0)) {
                assert!(answers.lines().any(|line| line == format!("x = {x}, y = {y}")), "{source} lacks {x}, {y}");
            }
        }
    }
}

#[test]
fn only_a_list_of_single_characters_is_a_string() {
    refuted(&[
        r#"exists s _r. chars s == "" :: _r"#,
        r#"exists s _r. chars s == 1 :: _r"#,
        r#"exists s _c _r. chars s == _c :: "ab" :: _r"#,
        r#"exists s _c. chars s == _c :: Leaf"#,
        r#"exists s _c _r. chars s == [_c] :: _r"#,
        r#"exists s _r. chars s == "a" :: _r && is_int _r"#,
        r#"exists s _c _r. chars s == _c :: _r && is_int _c"#,
        r#"exists s _r _q. chars s == "a" :: _r && chars s == "b" :: _q"#,
        r#"exists s t _r _q. chars s == "a" :: _r && chars t == "b" :: _q && s == t"#,
    ]);
}

#[test]
fn a_string_known_in_part_is_filled_in() {
    let first = |goal: &str, answer: &str| check(&format!("grab 1 (exists {goal})"), &[answer, "-- 1 answer"]);
    first(r#"s _r. chars s == "-" :: _r"#, r#"s = "-""#);
    first(r#"s. chars s != []"#, r#"s = "a""#);
    first(r#"s _r. chars s == "-" :: _r && s != "-""#, r#"s = "-a""#);
    first("s. length (chars s) == 40", &format!("s = \"{}\"", "a".repeat(40)));
    first(r#"s. length (chars s) == 3 && all (between "0" "9") (chars s)"#, r#"s = "000""#);
    first(r#"s _c. chars s == [_c, _c] && between "é" "é" _c"#, r#"s = "éé""#);
    first(r#"n _r. chars (show n) == "-" :: _r"#, "n = -1");
    check(r#"exists s _r. chars s == "a" :: _r && cat s "!" == "ab!""#, &[r#"s = "ab""#, ONE]);
    check(r#"(grab 1 (not (exists s r. chars s == "-" :: r)))"#, &["[false]"]);
}

#[test]
fn a_string_is_guessed_only_if_nothing_else_gives_it() {
    check(r#"exists n _r. chars (show n) == "5" :: _r && between 1 50 n"#, &["n = 5", "n = 50", TWO]);
    let goal = r#"exists (xs : [Bool]) _r. chars (show xs) == "[" :: "t" :: _r && length xs == 1 && enumerate xs"#;
    check(goal, &["xs = [true]", ONE]);
}

#[test]
fn no_string_is_given_twice() {
    let output = run(r#"grab 3000 (exists s _c. chars s == ["-", _c])"#).stdout;
    assert_eq!(output.lines().collect::<std::collections::HashSet<_>>().len(), 3001);
}

fn literal(text: &str) -> String {
    format!("\"{}\"", text.chars().flat_map(char::escape_unicode).collect::<String>())
}

#[test]
fn text_that_nothing_prints_has_no_value() {
    let texts = [
        "",
        " 1",
        "1 ",
        "007",
        "-0",
        "+1",
        "- 1",
        "1_000",
        "1.5",
        "(1)",
        "(1,2)",
        "(1,  2)",
        "[1,2]",
        "[ ]",
        "[1, ]",
        "1 :: []",
        "1 :: [2]",
        "(1 :: 2)",
        "1 :: (2 :: 3)",
        "Some ()",
        "Some()",
        "Some(1",
        "some",
        "Novel(01)",
        "_0",
        "_",
        "x",
        "[1)",
        "true(1)",
        "1, 2",
        "\"a",
        "\"\\q\"",
        "\"\\u{61}\"",
        "\"\\u{A}\"",
        "\"\n\"",
        "\"a\"\"b\"",
        "[<fun>,1]",
        "::(1, 2)",
        "::",
        "[](1)",
    ];
    texts.iter().for_each(|text| check(&format!("exists v. show v == {}", literal(text)), &[NONE]));
}

#[test]
fn show_fills_in_what_its_operand_lacks() {
    check(r#"exists a b. show (a, [b, a]) == "(1, [Tip, 1])""#, &["a = 1, b = Tip", ONE]);
    check(r#"exists x. show (id, x) == "(<fun>, -3)""#, &["x = -3", ONE]);
    check(
        r#"exists v. match show v with | "Pair(1, 2)" -> true | _ -> false end && v == Pair(1, _)"#,
        &["v = Pair(1, 2)", ONE],
    );
    check(r#"assert not (exists x. show (id, x) == "(1, 2)")"#, &[]);
    refuted(&[
        r#"exists a. show (a, a) == "(1, 2)""#,
        r#"exists (n : Int). show n == "<fun>""#,
        r#"exists (xs : [[Int]]). show xs == cat "[No" "vel]""#,
    ]);
}

#[test]
fn a_value_that_cannot_be_built_is_not_denied() {
    for text in
        [r#""<fun>""#, r#""[1, <fun>]""#, r#"cat "No" "vel""#, r#"cat "(1, 2, 3, 4, 5, 6, 7, 8, " "9, 10, 11)""#]
    {
        let unknown = if text.contains('[') { "a part of `v` that" } else { "`v`, which" };
        let stopped = format!("-- stopped after 0 answers: `show` waits on {unknown} nothing decides");
        check(&format!("exists v. show v == {text}"), &[&stopped]);
    }
}

#[test]
fn deep_text_and_long_numbers_are_read() {
    let nest = "letrec nest n v = if n == 0 then v else nest (n - 1) [S(v)]";
    check(&format!("{nest}\nexists _v. show _v == show (nest 200000 Z) && _v == nest 200000 Z"), &["true", ONE]);
    let power = "letrec power n x = if n == 0 then x else power (n - 1) (x * x)";
    check(&format!("{power}\nexists _v. show _v == show (-(power 14 7)) && _v == -(power 14 7)"), &["true", ONE]);
}

fn value_source(random: &mut Random, depth: u32) -> String {
    if depth == 0 || random.below(4) == 0 {
        let text: String = (0..random.below(4))
            .map(|_| random.pick(&['a', '"', '\\', '\n', '\0', ',', ')', 'é', '\u{301}']))
            .collect();
        let leaves =
            ["0", "(-7)", "123456789012345678901234567890", "true", "[]", "()", "Leaf", "Été", &literal(&text)];
        return random.pick(&leaves).to_owned();
    }
    let [a, b] = [(); 2].map(|()| value_source(random, depth - 1));
    let shapes =
        [format!("[{a}]"), format!("[{a}, {b}]"), format!("({a}, {b})"), format!("({a} :: {b})"), format!("S({a})")];
    random.pick(&shapes)
}

#[test]
fn show_reads_back_what_it_prints_and_nothing_else() {
    let (mut session, mut random) = (Session::new(), Random(0));
    let mut answers =
        |source: &str| session.query(source).unwrap().map(|answer| answer.to_string()).collect::<Vec<_>>();
    for _ in 0..500 {
        let text = answers(&value_source(&mut random, 3)).remove(0);
        assert_eq!(answers(&format!("exists v. show v == {}", literal(&text))), [format!("v = {text}")]);

        let mut characters: Vec<char> = text.chars().collect();
        let at = random.below(characters.len());
        characters.splice(at..at + random.below(2), random.pick(&["", " ", "0", "(", "]", ","]).chars());
        let text = String::from_iter(characters);
        let found = answers(&format!("exists v. show v == {}", literal(&text)));
        assert!(found.is_empty() || found == [format!("v = {text}")], "{text} gives {found:?}");
    }
}

#[test]
fn arguments_bound_the_result_of_a_recursion() {
    let functions = "letrec pow b e = if e <= 0 then 1 else b * pow b (e - 1)
        letrec times a n = if n <= 0 then 0 else a + times a (n - 1)
        letrec grow n total = if n == 0 then total else grow (n - 1) (2 * total)
        let power b = letrec go e = match e with | 0 -> 1 | _ -> go (e - 1) * b end in go";
    let check = |goal: &str, expected: &[&str]| check_with(within(20_000), &format!("{functions}\n{goal}"), expected);
    check("exists e. pow 2 e == 0", &[NONE]);
    check("exists e. e >= 0 && between (-3) 3 (pow (-2) e)", &["e = 0", "e = 1", TWO]);
    check("exists b e. between 2 5 b && e >= 2 && between 0 8 (pow b e)", &["b = 2, e = 2", "b = 2, e = 3", TWO]);
    check("exists n. times 3 n == 12", &["n = 4", ONE]);
    check("exists n. times (-3) n == 12", &[NONE]);
    check("exists n. grow n 3 == 48", &["n = 4", ONE]);
    check("exists e. power 5 e < 6", &["e = 0", "e = 1", TWO]);
    check("grab 2 (exists e. pow 0 e == 0)", &["e = 1", "e = 2", "-- 2 answers"]);
}

#[test]
fn tuples_of_integers_are_compared_by_the_solver() {
    for goal in [
        "(x + 1, y + 1) != (1 + x, 1 + y)",
        "[x + y, x - y] == [0, 0] && (x, y) != (0, 0)",
        "(x * y, y) != (y * x, y + 0)",
    ] {
        crate::support::check_with(crate::support::within(10_000), &format!("exists x y. {goal}"), &["-- no answers"]);
    }
    crate::support::check(
        "grab 1 (exists x y. (x + 1, y + 1) != (1 + x, 1 - y) && x == 0)",
        &["x = 0, y = 1", "-- 1 answer"],
    );
}

#[test]
fn a_domain_may_be_written_as_a_goal() {
    let source = "let dot a b = sum (map (fun (x, y) -> x * y) (zip a b))
let [sizes, values] = map (fun (k, m) -> map (fun i -> i * k % m + 5) (range 1 30)) [(37, 41), (53, 47)]
let best bit = grab 1 (exists v _xs. length _xs == 30 && all bit _xs && dot sizes _xs <= 200 && v == dot values _xs) by -v
map best [fun t -> t == 0 || t == 1, fun t -> member t [1, 0]] == [best (between 0 1), best (between 0 1)]
exists h. length h == 14 && all (fun x -> member x (map (fun i -> 2 * i) (range 1 13))) h && distinct h
tabled let housed h = all (between 1 13) h && distinct h
exists h. length h == 14 && housed h";
    crate::support::check_with(crate::support::within(200_000), source, &["true", "-- no answers", "-- no answers"]);
}

#[test]
fn nth_lists_a_very_long_list_in_linear_time() {
    let source = "let xs = map (fun i -> (i % 7000, i)) (range 0 20000)
length (grab all (exists i x. nth i xs == x))
exists i. nth i xs == (5, _)";
    let expected = ["20001", "i = 5", "i = 7005", "i = 14005", "-- 3 answers, no more"];
    crate::support::check_with(crate::support::within(1_000_000), source, &expected);
}

#[test]
fn chars_knows_the_start_that_cat_has_given() {
    let source = r#"exists r. head (chars (cat "ab" r)) == "b"
exists r. length (chars (cat "ab" (cat "c" r))) == 2
exists r c. chars (cat "dé" r) == ["d", c, "!"]
exists s. s == cat "a" s && chars s == ["a", _]
grab 2 (exists r. head (chars (cat "ab" r)) == "a")"#;
    let found = [r#"r = "!", c = "é""#, "-- 1 answer, no more"];
    let expected =
        [&["-- no answers"; 2][..], &found, &["-- no answers", r#"r = """#, r#"r = "a""#, "-- 2 answers"]].concat();
    crate::support::check_with(crate::support::within(10_000), source, &expected);
}
