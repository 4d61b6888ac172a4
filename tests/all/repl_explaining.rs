//! The explanations on a terminal. What they say has its snapshots in `explain`.

use std::fs;

use crate::explain::LESSON;
use crate::support::folder;
use crate::terminal::{CONTINUATION, PROMPT, STEP, Terminal, check, command};

fn with_lesson() -> (tempfile::TempDir, Terminal) {
    let folder = folder(&[("lesson.rel", LESSON)]);
    let mut terminal = Terminal::open(folder.path());
    terminal.enter(":load lesson");
    (folder, terminal)
}

#[test]
fn each_command_explains_the_last_query_or_the_one_given() {
    let (_folder, mut terminal) = with_lesson();
    for command in [":why", ":trace", ":tree", ":step"] {
        assert!(terminal.enter(command).starts_with("error: no query has run yet"));
    }
    assert_eq!(terminal.enter("exists c. parent Cy c"), "-- no answers\nnote: `:why` says why there are no answers\n");
    for command in [":why", ":trace", ":tree", ":step"] {
        let output = terminal.enter(command);
        assert!(
            output.contains("no arm can make `parent Cy c` hold") && output.contains("`Cy` is not `Ann`"),
            "{output}"
        );
        assert_eq!(terminal.prompt, PROMPT);
    }
    assert_eq!(terminal.enter(":trace fib 1"), "fib 1 => 1\nanswer: 1\n-- 1 answer, no more\n");
    assert_eq!(terminal.enter(":tree"), "answer: 1\n-- 1 answer, no more\n");
}

#[test]
fn a_mistake_in_the_query_is_reported() {
    let (_folder, mut terminal) = with_lesson();
    assert!(terminal.enter(":trace jion [1] [2]").contains("did you mean `join`?"));
    assert!(terminal.enter(":step let x = 1").starts_with("error: expected exactly one query"));
    assert!(terminal.enter("x").starts_with("error: `x` is not defined"));
}

#[test]
fn explaining_leaves_the_last_search_where_it_was() {
    check(
        "
relish> grab 1 (exists x. between 1 2 x)
x = 1
-- 1 answer
relish> :tree
fork: an unknown needs a value
├─ x = 1 → answer: x = 1
└─ x = 2 → open
-- 1 answer
relish> :more
x = 2
-- 2 answers, no more
",
    );
}

#[test]
fn a_tree_goes_to_a_file_and_asks_before_it_replaces_one() {
    let (folder, mut terminal) = with_lesson();
    let text = || fs::read_to_string(folder.path().join("tree.dot")).unwrap();
    terminal.enter(":tree tree.dot exists c.");
    assert_eq!(terminal.prompt, CONTINUATION);
    assert_eq!(terminal.enter("parent Bob c"), "wrote tree.dot\n");
    assert!(text().contains("answer: c = Dee"));
    terminal.enter("fib 1");
    terminal.enter(":tree tree.dot");
    assert!(terminal.enter("n").contains("left as it is") && text().contains("Dee"));
    terminal.enter(":tree tree.dot");
    assert_eq!(terminal.enter("y"), "wrote tree.dot\n");
    assert!(text().contains("fib 1") && !text().contains("Dee"));
    assert!(terminal.enter(":tree no/such.html").starts_with("error: cannot write no/such.html"));
}

#[test]
fn stepping_goes_down_and_back_and_any_way_out_returns_to_the_prompt() {
    let (_folder, mut terminal) = with_lesson();
    for way_out in ["q\r", "\x03", "\x04"] {
        let start = terminal.enter(":step exists x y. join x y == [1, 2]");
        assert_eq!(terminal.prompt, STEP);
        let second = terminal.enter("2");
        assert!(second.contains("known    x = 1 :: rest"), "{second}");
        assert!(terminal.enter("1").ends_with("answer: x = [1], y = [2]\n"));
        assert!(terminal.enter("").ends_with("answer: x = [1, 2], y = []\n"));
        assert_eq!(terminal.enter("b"), second);
        assert!(start.starts_with(&terminal.enter("b")));
        terminal.press(way_out);
        assert_eq!(terminal.prompt, PROMPT);
    }
}

#[test]
fn ctrl_c_says_where_the_effort_went() {
    let (_folder, mut terminal) = with_lesson();
    terminal.send("loop (debug (40 + 2))\r");
    terminal.wait_for("\n42\r\n");
    terminal.send("\x03");
    let output = terminal.until_prompt();
    assert!(output.contains("where the effort went") && output.contains("lesson.rel:17"), "{output}");
}

#[test]
fn the_ends_of_paths_are_coloured() {
    let folder = folder(&[]);
    let mut command = command(folder.path(), 200);
    command.env_remove("NO_COLOR");
    let mut terminal = Terminal::start(command);
    terminal.send(":tree one_of [1]\r");
    terminal.wait_for("\x1b[32manswer: \x1b[0m1");
    terminal.until_prompt();
    terminal.send(":trace member \"fails: \" [\"fails: \"]\r");
    assert!(!terminal.wait_for("\x1b[32manswer: \x1b[0mtrue").contains("\x1b[31m"));
}
