//! The REPL on a terminal: pauses, `:more`, wrapping, and searches that are stopped.

use std::collections::HashSet;

use crate::support::folder;
use crate::terminal::{PAUSE, PROMPT, Terminal, check, command};

const ENDLESS: &str = "exists xs. reverse xs == xs";
const SPIN: &str = "letrec spin n = spin (n + 1)";

#[test]
fn an_open_query_pauses_after_ten_answers() {
    let folder = folder(&[]);
    let mut repl = Terminal::open(folder.path());
    let mut output = repl.enter("exists x. member x (range 1 35)");
    for (key, lines) in [("\r", 10), (" ", 11), ("a", 21)] {
        assert_eq!((repl.prompt.as_str(), output.lines().count()), (PAUSE, lines));
        output += &repl.press(key);
    }
    assert_eq!(repl.prompt, PROMPT);
    assert!(output.ends_with("\n-- 35 answers, no more\n"), "{output}");
    assert_eq!(output.lines().collect::<HashSet<_>>().len(), 36);
}

#[test]
fn a_counted_query_does_not_pause() {
    let folder = folder(&[]);
    let mut repl = Terminal::open(folder.path());
    assert!(repl.enter(&format!("grab 12 ({ENDLESS})")).ends_with("\n-- 12 answers\n"));
}

#[test]
fn more_goes_on_without_repeats_after_a_stop_and_a_new_definition() {
    let folder = folder(&[]);
    let mut repl = Terminal::open(folder.path());
    let mut output = repl.enter("one_of (range 1 25)");
    assert_eq!(repl.press("q"), "-- 10 answers\n");
    repl.enter("let meanwhile = length [Other]");
    output += &repl.enter(":more 2");
    assert!(output.ends_with("\n-- 12 answers\n"), "{output}");
    output += &repl.enter(":more");
    output += &repl.enter(":more all");
    let mut answers: Vec<u32> = output.lines().filter_map(|line| line.parse().ok()).collect();
    answers.sort_unstable();
    assert_eq!(answers, (1..=25).collect::<Vec<_>>());
}

#[test]
fn more_goes_past_the_count_and_says_when_nothing_is_left() {
    check(
        "
relish> :more
error: no query has run yet; try `exists x y. x ++ y == [1, 2]`
relish> grab 1 (exists x. member x [1, 2])
*
-- 1 answer
relish> :more
*
-- 2 answers, no more
relish> :more
-- 2 answers, no more",
    );
}

#[test]
fn another_key_at_a_pause_stops_and_starts_the_next_line() {
    let folder = folder(&[]);
    let mut repl = Terminal::open(folder.path());
    repl.enter(ENDLESS);
    assert_eq!(repl.press("4"), "-- 10 answers\n");
    assert_eq!(repl.enter("0 + 2"), "42\n");
    repl.enter(ENDLESS);
    assert_eq!(repl.press("\x03"), "-- 10 answers\n");
}

#[test]
fn answers_wrap_to_the_terminal() {
    let folder = folder(&[]);
    let mut repl = Terminal::start(command(folder.path(), 24));
    assert_eq!(repl.enter("range 100 108"), "[100, 101, 102, 103,\n  104, 105, 106, 107,\n  108]\n");
}

#[test]
fn a_silent_search_shows_a_live_line_and_ctrl_c_keeps_the_definitions() {
    let folder = folder(&[]);
    let mut repl = Terminal::open(folder.path());
    repl.send(&format!("\x1b[200~{SPIN}\nspin 0\nlet later = 2\x1b[201~\r"));
    repl.wait_for("searching: ");
    assert!(repl.wait_for(" steps, ").parse::<u64>().unwrap() > 0);
    repl.wait_for("1 open path ");
    repl.send("\x03");
    let output = repl.until_prompt();
    assert!(output.starts_with("-- stopped after 0 answers: interrupted\n"), "{output}");
    assert!(output.ends_with("defined spin, later\n"), "{output}");
    repl.check("relish> (spin, later)\n(<fun>, 2)");
}

#[test]
fn after_ctrl_c_a_script_dies_of_the_signal() {
    let folder = folder(&[]);
    let mut command = command(folder.path(), 200);
    command.args(["-e", &format!("{SPIN}\nspin 0\n\"not reached\"")]);
    let mut script = Terminal::spawn(command);
    script.wait_for("searching: ");
    script.send("\x03");
    let (output, status) = script.finish();
    assert!(
        output.contains("-- stopped after 0 answers: interrupted\n") && !output.contains("not reached"),
        "{output}"
    );
    assert_eq!(status, -signal_hook::consts::SIGINT);
}

#[test]
fn limits_and_errors_return_to_the_prompt() {
    let folder = folder(&[]);
    let mut repl = Terminal::open(folder.path());
    repl.enter("letrec deep n = 1 + deep (n + 1)");
    for (setting, limit) in [("steps 1000", "step limit of 1000"), ("memory 32", "memory limit of 32 MiB")] {
        repl.enter(":set steps off");
        repl.enter(&format!(":set {setting}"));
        let output = repl.enter("deep 0");
        assert!(output.starts_with(&format!("-- stopped after 0 answers: reached the {limit}\n")), "{output}");
        repl.check("relish> sum (range 1 100)\n5050");
    }
    repl.check("relish> length (range 1 20000)\n20000");
    assert!(repl.enter("let broken = 1 / 0").starts_with("error: uncaught error: DivisionByZero"));
    assert!(repl.enter("broken").starts_with("error: `broken` is not defined"));
    repl.check("relish> deep\n<fun>");
}
