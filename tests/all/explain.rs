//! Snapshots of every explanation, on the mistakes that learners make.

use crate::support::{Output, binary, files_under, finish, folder, root};

pub const LESSON: &str = "\
letrec join xs ys =
  match xs with
  | [] -> ys
  | x :: rest -> x :: join rest ys
  end
let parent p c =
  either
  | (p, c) == (Ann, Bob)
  | (p, c) == (Bob, Cy)
  | (p, c) == (Bob, Dee)
  end
let road a b = either (a, b) == (Rome, Pisa) | (a, b) == (Pisa, Rome) end
letrec route a b = either road a b | exists c. route a c && road c b end
letrec fact n = if n == 9 then 1 else n * fact (n - 1)
letrec fib n = if n < 2 then n else fib (n - 1) + fib (n - 2)
letrec even n = match n with | Z -> true | S(Z) -> false | S(S(m)) -> even m end
letrec loop x = loop x
let safe x = try 10 / x with | DivisionByZero -> 0 end
let sign n = match n with | 0 -> Zero | k when k > 0 -> Plus | _ -> Minus end
letrec married a b = either (a, b) == (Al, Bo) | married b a end
data Colour = Red | Green | Blue
";

/// Runs the binary beside `lesson.rel`, which it loads first.
pub fn with_lesson(arguments: &[&str], input: &str) -> Output {
    finish(binary().current_dir(folder(&[("lesson.rel", LESSON)]).path()).arg("lesson.rel").args(arguments), input)
}

/// Each entry, and all that a REPL with a low step limit prints for it.
fn transcript(entries: &[&str]) -> String {
    let run = |entry: &&str| {
        let output = with_lesson(&["-i", "--max-steps=600"], entry);
        format!("> {entry}\n{}{}", output.stdout, output.stderr.split_once('\n').unwrap().1)
    };
    entries.iter().map(run).collect::<Vec<_>>().join("\n")
}

#[test]
fn traces() {
    insta::assert_snapshot!(transcript(&[
        ":trace join [1] [2]",
        ":trace exists x y. join x y == [1, 2]",
        ":trace map (fun x -> safe x + fib 2) [0, 1]",
        ":trace exists x y. join x [2] == y && x == [1]",
        ":trace exists c. parent Bob c && not (exists g. parent c g)",
        ":trace sort [3, 1, 2]",
        ":trace head []",
        ":trace grab 0 (exists x. x == 1)",
    ]));
}

#[test]
fn trees() {
    insta::assert_snapshot!(transcript(&[
        ":tree exists x y. join x y == [1, 2] && y != [2]",
        ":tree exists x y. x ++ y == [1]",
        ":tree grab 3 (exists b. route Rome b)",
        ":tree grab 3 (sign n where n free)",
        ":tree exists x. between 1 3 x",
        ":tree exists x. member x [1, 2, 3] && x != 2",
        ":tree exists (c : Colour). c != Green",
        ":tree exists a b. cat a b == \"hi\"",
        ":tree amb 1 2",
        ":tree exists x. not (exists y. x == S(y))",
        ":tree loop 1",
    ]));
}

#[test]
fn steps() {
    insta::assert_snapshot!(transcript(&[
        ":step exists x y. join x y == [1, 2] && y != [2] && not (exists z. x == [z, z])\n2\n1\nb\n3\nwhat\nq",
        ":step exists c. parent Bob c\nb\n\n1\n\n\n",
        ":step 1 + 1",
    ]));
}

#[test]
fn reasons_for_no() {
    insta::assert_snapshot!(transcript(&[
        ":why exists x. join x [3] == [1, 2]",
        ":why exists x. x ++ [3] == [1, 2]",
        ":why exists b. parent Ann b && parent b Dea",
        ":why exists x. even x && x == Succ(Z)",
        ":why exists x. Node(1, x) == Node(1, 2, 3)",
        ":why parent \"Ann\" Bob",
        ":why even S(S(S(Z)))",
        ":why fib 5 == 6",
        ":why exists x. x > 3 && x < 2",
        ":why exists x. x != 1 && member x [1]",
        ":why exists x. x != 1 && x == 1",
        ":why exists x. x == S(x)",
        ":why exists (c : Colour). c == Purple",
        ":why exists x. absent 1 x && x == [1]",
        ":why exists x. x == \"one\" + 1",
        ":why exists x. x == head []",
        ":why exists p c. parent p c && not (exists z. parent p z)",
        ":why exists x y. join x y == [1] && y != []",
        ":why 1 + 1",
        ":why exists b. route Rome b && b == Paris && loop b",
        "assert fib 3 == 3\n:why",
    ]));
}

#[test]
fn stopped_searches() {
    insta::assert_snapshot!(transcript(&[
        "fact 3",
        "loop 1",
        "let n = fib 40",
        "assert length (range 1 100000) == 0",
        "exists who. married Cy who",
        "exists x. even x && even S(x)",
        "exists x y. x > y && cat (show x) (show y) == \"none\" && x < y * y",
        "exists x y. y == 1 && not (exists z. x == (z, z))",
        "exists f. f 1 == 2",
        ":set search dfs\nexists x. join x [1] == join [2] x",
    ]));
}

#[test]
fn flags_explain_on_standard_error_and_leave_the_answers_alone() {
    let script = "exists c. parent Ann c\nparent Cy c where c free\nassert even S(Z)";
    let (plain, explained) = (with_lesson(&["-e", script], ""), with_lesson(&["--trace", "--why", "-e", script], ""));
    assert_eq!((&explained.stdout, explained.status), (&plain.stdout, plain.status));
    insta::assert_snapshot!(explained.stderr);
}

#[test]
fn an_explanation_does_not_print_debug_again() {
    let output = with_lesson(&["--why", "--trace", "-e", "exists x. debug 12345 == x && x == 0"], "");
    assert_eq!(output.stderr.lines().filter(|line| *line == "12345").count(), 1, "{}", output.stderr);
}

#[test]
fn explanations_are_bounded_however_large_the_search_or_its_values() {
    let facts: Vec<String> = (0..400).map(|n| format!("x == {n}")).collect();
    let queries = [
        "fact 3".to_owned(),
        "exists xs. length xs > 0".to_owned(),
        "exists x. join (range 1 300) x == []".to_owned(),
        // Its text has a billion leaves.
        "exists y. foldl (fun t _ -> Node(t, t)) y (range 1 30) == Leaf".to_owned(),
        format!("exists x. either {} end", facts.join(" | ")),
        format!("exists x. x == None && either {} end", facts.join(" | ")),
    ];
    for (query, command) in queries.iter().flat_map(|query| [":trace", ":tree", ":why", ":step"].map(|c| (query, c))) {
        let output = with_lesson(&["-i", "--max-steps=1000"], &format!("{command} {query}"));
        let (lines, widest) =
            (output.stdout.lines().count(), output.stdout.lines().map(|line| line.chars().count()).max());
        assert!(lines <= 250 && widest.is_some_and(|width| width <= 500), "{command} {query}\n{output:?}");
    }
}

/// The tree is drawn from a second search, which must come to the same end as the first.
#[test]
fn the_tree_of_each_case_ends_as_its_search_does() {
    let mut compared = 0;
    for case in files_under(&root().join("tests/cases/core"), "rel") {
        let folder = folder(&[]);
        let tree = folder.path().join("tree.txt");
        let output = finish(binary().arg(&case).arg("--max-steps=300").arg("--why").arg("--tree").arg(&tree), "");
        assert!(matches!(output.status, 0 | 1 | 3), "{}: {}", case.display(), output.stderr);
        let text = std::fs::read_to_string(tree).unwrap();
        let mut drawn = text.lines().filter_map(|line| line.strip_prefix("-- "));
        let proofs =
            output.stdout.lines().filter_map(|line| line.strip_prefix("-- ")).filter(|line| line.contains("no "));
        for proof in proofs.filter(|_| !output.stderr.contains("holds only the first")) {
            assert!(drawn.any(|line| line.ends_with(proof)), "{}: {proof}\n{text}", case.display());
            compared += 1;
        }
    }
    assert!(compared > 20, "{compared}");
}

#[test]
fn why_words_a_failure_of_arithmetic_in_the_users_terms() {
    assert!(transcript(&[":why exists x. x * 2 == 7"]).contains("note: `x * 2` cannot be `7`\n"));
    let factorial = "letrec f n = if n == 0 then 1 else n * f (n - 1)\n:why grab 1 (exists n. f n == 120)";
    let why = with_lesson(&["-i"], factorial).stdout;
    assert!(why.contains("with n = 4, ") && !why.contains("`0 == 0`"), "{why}");
}
