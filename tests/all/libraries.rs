//! `std/peano`, `std/list` and `std/parse`: each definition's value, its answers in every direction, and where it ends.

use crate::support::{check, relish, run};

/// A call on the unknowns `a`, `b` and `c`, the values that each one takes, and an assertion of the right result.
type Row = (&'static str, &'static [&'static str], &'static str);

const NAT: &str = "(map peano (range 0 3))";
const ITEM: &str = "[1, 2]";
const LIST: &str = "[[], [1], [2], [1, 1], [1, 2], [2, 1], [2, 1, 2]]";
const TABLE: &str = "[[], [(1, 2)], [(2, 1), (1, 1)], [(1, 1), (1, 2)]]";
const TEXT: &str = r#"["", "1", "x", "01", "12", "1x", "x1x", "1x2", "1x2x3"]"#;
const TOKENS: &str = r#"(map chars ["", "1", "x", "01", "12", "1x", "x1x", "1x2", "1x2x3"])"#;

const PEANO: &[Row] = &[
    ("peano a", &["(range (-1) 3)"], "peano 2 == S(S(Z)) && outcome (fun () -> peano (-1)) == Error(Negative)"),
    ("to_int a", &[NAT], "to_int S(S(Z)) == 2"),
    ("add a b", &[NAT, NAT], "add (peano 2) (peano 3) == peano 5"),
    ("sub a b", &[NAT, NAT], "sub (peano 5) (peano 3) == peano 2 && outcome (fun () -> sub Z S(Z)) == Error(Negative)"),
    ("mul a b", &[NAT, NAT], "mul (peano 2) (peano 3) == peano 6 && mul S(Z) Z == Z"),
    ("power a b", &[NAT, "[Z, S(Z), S(S(Z))]"], "power (peano 2) (peano 3) == peano 8 && power Z Z == S(Z)"),
    ("at_most a b", &[NAT, NAT], "map (at_most S(Z)) [Z, S(Z), S(S(Z))] == [false, true, true]"),
    ("less a b", &[NAT, NAT], "map (less S(Z)) [Z, S(Z), S(S(Z))] == [false, false, true]"),
    ("divide a b", &[NAT, NAT], "divide (peano 7) (peano 3) == (peano 2, peano 1) && raises (fun () -> divide Z Z)"),
    ("even a", &[NAT], "map even [Z, S(Z), S(S(Z))] == [true, false, true]"),
    ("odd a", &[NAT], "map odd [Z, S(Z), S(S(Z))] == [false, true, false]"),
];

const LISTS: &[Row] = &[
    ("last a", &[LIST], "last [1, 2, 3] == 3 && outcome (fun () -> last []) == Error(Empty)"),
    ("replicate a b", &["(range (-1) 2)", ITEM], "replicate 2 A == [A, A] && replicate (-1) A == []"),
    ("count a b", &[ITEM, LIST], "count 1 [1, 2, 1] == 2"),
    ("remove a b", &[ITEM, LIST], "remove 1 [2, 1, 1] == [2, 1] && remove 3 [1] == [1]"),
    ("partition (fun x -> x > 1) a", &[LIST], "partition (fun x -> x > 1) [3, 1, 2] == ([3, 2], [1])"),
    ("unzip a", &[TABLE], "unzip [(1, A), (2, B)] == ([1, 2], [A, B])"),
    ("select a", &[LIST], "let ways = grab all (select [1, 2]) in permutation ways [(1, [2]), (2, [1])]"),
    ("sorted a", &[LIST], r#"map sorted [[1, 1, 2], [1, 3, 2], ["a", "b"]] == [true, false, true]"#),
    ("prefix a b", &[LIST, LIST], "prefix [1] [1, 2] && not (prefix [2] [1, 2])"),
    ("suffix a b", &[LIST, LIST], "suffix [2] [1, 2] && not (suffix [1] [1, 2])"),
    ("segment a b", &[LIST, LIST], "segment [2, 3] [1, 2, 3, 4] && not (segment [1, 3] [1, 2, 3])"),
    ("subsequence a b", &[LIST, LIST], "subsequence [1, 3] [1, 2, 3] && not (subsequence [3, 1] [1, 2, 3])"),
    ("permutation a b", &[LIST, LIST], "permutation [1, 2, 1] [2, 1, 1] && not (permutation [1, 2, 1] [2, 2, 1])"),
    ("subset a b", &[LIST, LIST], "subset [2, 2] [1, 2] && not (subset [1, 3] [1, 2])"),
    ("same_set a b", &[LIST, LIST], "same_set [1, 2, 1] [2, 1] && not (same_set [1] [1, 2] || same_set [1, 2] [1])"),
    ("disjoint a b", &[LIST, LIST], "disjoint [1] [2] && not (disjoint [1, 2] [3, 2])"),
    ("intersection a b", &[LIST, LIST], "intersection [1, 2, 3] [3, 1, 4] == [1, 3]"),
    ("difference a b", &[LIST, LIST], "difference [1, 2, 3] [2, 4] == [1, 3]"),
    ("union a b", &[LIST, LIST], "union [1, 2] [3, 2] == [1, 2, 3]"),
    ("keys a", &[TABLE], "keys [(1, A), (2, B)] == [1, 2]"),
    ("values a", &[TABLE], "values [(1, A), (2, B)] == [A, B]"),
    ("has_key a b", &[ITEM, TABLE], "has_key 1 [(1, 2)] && not (has_key 2 [(1, 2)])"),
    ("get a b", &[ITEM, TABLE], "get 1 [(2, A), (1, B), (1, C)] == Some(B) && get 1 [] == None"),
    ("put a b c", &[ITEM, ITEM, TABLE], "put 1 C [(1, A)] == [(1, C)] && put 2 C [(1, A)] == [(1, A), (2, C)]"),
    ("delete a b", &[ITEM, TABLE], "delete 1 [(1, A), (2, B), (1, C)] == [(2, B)]"),
];

/// `reads parser text values` says that these are the values of all the ways to read the text.
const PARSE_HELPERS: &str = r#"
import "std/list"
let x input = token "x" input
let join a _ b = (a, b)
let reads parser text values = permutation (grab all (parse_text parser text)) values
"#;

const PARSE: &[Row] = &[
    ("parse digit a", &[TOKENS], r#"parse digit ["7"] == 7 && grab all (parse digit ["7", "7"]) == []"#),
    ("parse_text digit a", &[TEXT], r#"parse_text digit "7" == 7"#),
    ("accepts (many digit) a", &[TOKENS], r#"accepts x ["x"] && not (accepts x ["x", "x"])"#),
    ("succeed a b", &[ITEM, TOKENS], "succeed A [1] == (A, [1])"),
    ("satisfy (fun n -> n > 1) a", &[LIST], "satisfy is_int [1, A] == (1, [A]) && not (accepts (satisfy is_int) [A])"),
    ("token a b", &[ITEM, LIST], r#"reads x "x" ["x"] && reads x "y" [] && reads x "" []"#),
    ("literal a b", &[TEXT, TOKENS], r#"reads (literal "ab") "ab" ["ab"] && reads (literal "ab") "a" []"#),
    (r#"char_in "1x1" a"#, &[TOKENS], r#"reads (char_in "aab") "a" ["a"] && reads (char_in "ab") "c" []"#),
    ("choice [digit, x] a", &[TOKENS], r#"reads (choice [digit, x, token "1"]) "1" [1, "1"]"#),
    ("convert (fun n -> n + 1) digit a", &[TOKENS], r#"reads (convert (fun n -> n + 1) digit) "1" [2]"#),
    ("bind digit succeed a", &[TOKENS], r#"reads (bind digit (fun n -> sequence (replicate n x))) "1x" [["x"]]"#),
    ("both digit x a", &[TOKENS], r#"reads (both digit x) "1x" [(1, "x")]"#),
    ("keep_left digit x a", &[TOKENS], r#"reads (keep_left digit x) "1x" [1]"#),
    ("keep_right digit x a", &[TOKENS], r#"reads (keep_right digit x) "1x" ["x"]"#),
    ("enclosed x x digit a", &[TOKENS], r#"reads (enclosed (token "(") (token ")") digit) "(1)" [1]"#),
    ("sequence [digit, x] a", &[TOKENS], r#"reads (sequence [digit, x, digit]) "1x2" [[1, "x", 2]]"#),
    (
        "optional digit a",
        &[TOKENS],
        r#"reads (both (optional x) (optional x)) "x" [(None, Some("x")), (Some("x"), None)]"#,
    ),
    ("many digit a", &[TOKENS], r#"reads (many digit) "12" [[1, 2]] && reads (many digit) "" [[]]"#),
    ("some digit a", &[TOKENS], r#"reads (some digit) "12" [[1, 2]] && reads (some digit) "" []"#),
    ("separated x digit a", &[TOKENS], r#"reads (separated x digit) "1x2" [[1, 2]] && reads (separated x x) "xx" []"#),
    ("chain_left join x digit a", &[TOKENS], r#"reads (chain_left join x digit) "1x2x3" [((1, 2), 3)]"#),
    ("chain_right join x digit a", &[TOKENS], r#"reads (chain_right join x digit) "1x2x3" [(1, (2, 3))]"#),
    ("digit a", &[TOKENS], r#"reads (many digit) "0123456789" [range 0 9]"#),
    ("natural a", &[TOKENS], r#"reads natural "1020" [1020] && reads natural "0" [0] && reads natural "01" []"#),
];

/// For each way to pick which arguments and whether the result are known before the call, the query for its table.
fn queries(call: &str, domains: &[&str]) -> Vec<String> {
    let names = &["a", "b", "c"][..domains.len()];
    let unknowns = names.join(" ");
    let mut ranges: Vec<_> =
        names.iter().zip(domains).map(|(name, values)| format!("member {name} {values}")).collect();
    let picks: String = names.iter().zip(domains).map(|(name, all)| format!("let {name} = one_of {all} in ")).collect();
    ranges.push("member r results".to_owned());
    let query = |late: usize| {
        let goals = |is_late| ranges.iter().enumerate().filter(move |(at, _)| (late >> at & 1 == 1) == is_late);
        let call = format!("{call} == r");
        let goals = goals(false).map(|(_, goal)| goal).chain([&call]).chain(goals(true).map(|(_, goal)| goal));
        format!("grab all (exists {unknowns} r. {})", goals.cloned().collect::<Vec<_>>().join(" && "))
    };
    [format!("let results = grab all ({picks}{call})")].into_iter().chain((0..1 << ranges.len()).map(query)).collect()
}

fn check_library(library: &str, helpers: &str, rows: &[Row]) {
    let page = relish(&["doc", library]).stdout;
    let defined = page.lines().filter_map(|line| line.strip_prefix("- `")?.split(' ').next());
    let tested = rows.iter().map(|(call, ..)| call.split(' ').next().unwrap());
    assert_eq!(defined.filter(|&name| name != "data").collect::<Vec<_>>(), tested.collect::<Vec<_>>());

    for (call, domains, fact) in rows {
        let script = format!("import \"{library}\"\n{helpers}\nassert {fact}\n{}", queries(call, domains).join("\n"));
        let output = run(&script);
        assert_eq!(output.status, 0, "{script}\n{}", output.stderr);
        let lines: Vec<_> = output.stdout.lines().collect();
        let mut tables: Vec<_> = lines.split_inclusive(|line| line.starts_with("-- ")).map(<[_]>::to_vec).collect();
        tables.iter_mut().for_each(|table| table.sort_unstable());
        assert!(tables.len() == 2 << domains.len() && tables[0].len() > 1, "{script}\n{}", output.stdout);
        tables.iter().for_each(|table| assert_eq!(table, &tables[0], "{script}"));
    }
}

#[test]
fn peano_agrees_in_every_direction() {
    check_library("std/peano", "", PEANO);
}

#[test]
fn list_agrees_in_every_direction() {
    check_library("std/list", "", LISTS);
}

#[test]
fn parse_agrees_in_every_direction() {
    check_library("std/parse", PARSE_HELPERS, PARSE);
}

/// Each goal, with nothing else to bound `a`, `b` and `c`, ends with this many answers.
fn check_ends(imports: &str, goals: &[(&str, usize)]) {
    for &(goal, count) in goals {
        let closing = match count {
            0 => "-- no answers".to_owned(),
            1 => "-- 1 answer, no more".to_owned(),
            _ => format!("-- {count} answers, no more"),
        };
        let expected = [vec!["*"; count], vec![&closing]].concat();
        check(&format!("{imports}\nexists a b c. {goal}"), &expected);
    }
}

#[test]
fn peano_ends_where_it_says() {
    let goals = [
        ("to_int a == 3", 1),
        ("to_int a == -1", 0),
        ("add a b == peano 3", 4),
        ("sub (peano 2) a == b", 3),
        ("sub a (peano 2) == b", 1),
        ("mul a b == peano 12", 6),
        ("mul a b == Z", 2),
        ("power a b == peano 16", 3),
        ("power a b == S(Z)", 2),
        ("power a b == Z", 1),
        ("at_most a (peano 2)", 3),
        ("at_most (peano 2) a", 1),
        ("less a (peano 2)", 2),
        ("less (peano 2) a", 1),
        ("divide (peano 3) a == b", 4),
        ("divide a (peano 3) == (peano 2, b)", 3),
    ];
    check_ends("import \"std/peano\"", &goals);
}

#[test]
fn list_ends_where_it_says() {
    let goals = [
        ("replicate a b == [1, 1]", 1),
        ("replicate 2 a == b", 1),
        ("remove a b == [1]", 3),
        ("remove a [1, 2] == b", 3),
        ("partition (fun x -> x > 1) a == ([2], [0, 1])", 3),
        ("unzip a == ([1, 2], b)", 1),
        ("unzip a == (b, [1, 2])", 1),
        ("select a == (b, [1, 2])", 3),
        ("prefix a [1, 2]", 3),
        ("prefix [1, 2] a", 1),
        ("suffix a [1, 2]", 3),
        ("segment a [1, 2, 1]", 6),
        ("subsequence a [1, 2, 1]", 7),
        ("permutation a [1, 2, 3, 1]", 12),
        ("permutation [1, 2, 3, 1] a", 12),
        ("union a b == [1, 2] && distinct b", 9),
        ("keys a == [1, 2]", 1),
        ("values a == [1, 2]", 1),
        ("put a b c == [(1, A), (2, B)]", 3),
    ];
    check_ends("import \"std/list\"", &goals);
}

#[test]
fn parsers_print() {
    let script = r#"
exists text. parse_text natural text == 12345678901234567890
exists text. parse_text natural text == -1
exists text. parse_text (separated (token ",") natural) text == [1, 0, 456]
exists text. parse_text (chain_left join x digit) text == (((1, 2), 3), 4)
exists text. parse_text (chain_right join x digit) text == (1, (2, (3, 4)))"#;
    let only = "-- 1 answer, no more";
    let chain = r#"text = "1x2x3x4""#;
    check(
        &format!("import \"std/parse\"{PARSE_HELPERS}{script}"),
        &[
            r#"text = "12345678901234567890""#,
            only,
            "-- no answers",
            r#"text = "1,0,456""#,
            only,
            chain,
            only,
            chain,
            only,
        ],
    );
}
