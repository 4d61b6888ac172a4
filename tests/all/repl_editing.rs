//! The REPL on a terminal: entering items, the keys, and the history.

use std::fs;
use std::path::Path;

use crate::support::folder;
use crate::terminal::{CONTINUATION, PROMPT, Terminal, check, command};

const UP: &str = "\x1b[A";

#[test]
fn an_unfinished_item_goes_on_at_the_next_prompt() {
    check(
        "
relish> letrec size xs =
   ...>   match xs with
   ...>   | [] -> 0
   ...>   | _ :: rest -> 1 + size rest
   ...>   end
defined size
relish> size [7,
   ...> 8]
2",
    );
}

#[test]
fn an_empty_line_ends_an_unfinished_item_with_its_error() {
    let folder = folder(&[]);
    let mut repl = Terminal::open(folder.path());
    repl.enter("match 1 with | 1 -> 2");
    assert_eq!(repl.prompt, CONTINUATION);
    let error = repl.enter("");
    assert!(error.starts_with("error: ") && error.contains("`end`"), "{error}");
    repl.check("relish> 1 + 1\n2");
}

#[test]
fn and_adds_the_function_that_was_missing() {
    let folder = folder(&[]);
    let mut repl = Terminal::open(folder.path());
    let complaint = repl.enter("letrec zero n = n == 0 || two (n - 1)");
    assert!(complaint.contains("`two` is not defined") && complaint.contains("nothing is lost"), "{complaint}");
    assert!(repl.enter("and two n = n != 0 && one (n - 1)").contains("`one` is not defined"));
    assert!(repl.enter("and one n = ) oops").starts_with("error: "));
    repl.check(
        "
relish> and one n =
   ...>   n != 0 && zero (n - 1)
defined zero, two, one
relish> (zero 9, zero 10)
(true, false)",
    );
}

#[test]
fn a_bar_or_where_extends_the_item_before() {
    let folder = folder(&[]);
    let mut repl = Terminal::open(folder.path());
    repl.check(
        "
relish> data Coin = Heads
defined Coin
relish> | Tails
defined Coin
relish> let worth c = match c with | Heads -> 1 end
defined worth
relish> | Tails ->
   ...>   2
defined worth
relish> exists (c : Coin). worth c > 0
c = Heads
c = Tails
-- 2 answers, no more",
    );
    assert!(repl.enter("let other c = if d != c then d else fail ()").contains("`d` is not defined"));
    repl.check("relish> where (d : Coin) free\ndefined other\nrelish> other Heads\nTails");
}

#[test]
fn a_failed_extension_leaves_the_definition_in_force() {
    let folder = folder(&[]);
    let mut repl = Terminal::open(folder.path());
    repl.enter("let sure = true");
    assert!(repl.enter("&& error Oops").contains("Oops"));
    repl.check("relish> sure\ntrue");
}

#[test]
fn a_paste_is_read_as_a_file() {
    let folder = folder(&[]);
    let mut repl = Terminal::open(folder.path());
    let script = "-- Twice.\nlet double x =\n\tx\n\n\t+ x\n\ndouble 2\nletrec a n = b n\nand b n = n\na 5\n";
    assert_eq!(repl.paste(script), "4\n5\ndefined double, a, b\n");
    repl.check("relish> :doc double\ndouble x\n  Twice.");
    // Nothing of a paste runs unless all of it is valid.
    assert!(repl.paste("1 + 1\nnonsense\n").starts_with("error: `nonsense` is not defined"));
}

#[test]
fn ctrl_c_drops_a_half_typed_item_and_ctrl_d_leaves() {
    let folder = folder(&[]);
    let mut repl = Terminal::open(folder.path());
    repl.enter("let kept = 1");
    repl.enter("let half =");
    assert_eq!(repl.press("[1, \x03"), "");
    assert_eq!(repl.prompt, PROMPT);
    repl.check("relish> kept\n1");
    repl.send("\x04");
    assert_eq!(repl.finish().1, 0);
}

#[test]
fn tab_completes_names_constructors_commands_and_paths() {
    let folder = folder(&[("lessons/week one.rel", "let lesson = 1")]);
    let mut repl = Terminal::open(folder.path());
    repl.enter("let größenordnung x = Walrus(x)");
    assert_eq!(repl.enter("(größ\t (reve\t [1, 2]), Wal\t(0))"), "(Walrus([2, 1]), Walrus(0))\n");
    assert_eq!(repl.enter(":loa\t les\twe\t"), "loaded lessons/week one.rel: lesson\n");
    assert_eq!(repl.enter(":set sea\t b\t"), "search   bfs\n");
    assert_eq!(repl.enter("import \"les\twe\t\" as L"), "defined L.lesson\n");
    repl.send("fol\t");
    repl.wait_for("foldl");
    repl.wait_for("foldr");
}

#[test]
fn source_is_coloured_and_the_matching_bracket_marked() {
    let folder = folder(&[]);
    let mut command = command(folder.path(), 80);
    command.env_remove("NO_COLOR");
    let mut repl = Terminal::start(command);
    repl.send("if [Leaf]");
    repl.wait_for("\x1b[35mif\x1b[0m \x1b[1;7m[\x1b[0m\x1b[36mLeaf\x1b[0m]");
}

fn with_history(folder: &Path, history: &str) -> Terminal {
    let mut command = command(folder, 200);
    command.env("RELISH_HISTORY", history);
    Terminal::start(command)
}

#[test]
fn history_keeps_whole_items_and_failed_ones() {
    let folder = folder(&[]);
    let mut first = with_history(folder.path(), "state/history");
    first.enter("[\"a\\n\",");
    first.enter(" 2]");
    first.enter("missing");
    let stored = fs::read_to_string(folder.path().join("state/history")).unwrap();
    assert_eq!(stored, concat!(r#""[\"a\\n\",\n 2]""#, "\n\"missing\"\n"));

    let mut second = with_history(folder.path(), "state/history");
    assert_eq!(second.enter(&UP.repeat(2)), "[\"a\\n\", 2]\n");
}

#[test]
fn two_repls_keep_each_others_history_even_after_a_torn_line() {
    let folder = folder(&[("history", "\"0\"\n\"torn")]);
    let (mut left, mut right) = (with_history(folder.path(), "history"), with_history(folder.path(), "history"));
    left.enter("1");
    right.enter("2");
    left.enter("3");
    assert_eq!(fs::read_to_string(folder.path().join("history")).unwrap(), "\"0\"\n\"torn\n\"1\"\n\"2\"\n\"3\"\n");
    assert_eq!(with_history(folder.path(), "history").enter(&UP.repeat(4)), "0\n");
}

#[test]
fn an_unwritable_history_gives_one_message_and_loses_nothing() {
    let folder = folder(&[("blocked", "a file where a folder should be")]);
    let mut repl = with_history(folder.path(), "blocked/history");
    assert!(repl.enter("1").starts_with("warning: cannot write the history to blocked/history"));
    assert_eq!(repl.enter("2"), "2\n");
    fs::remove_file(folder.path().join("blocked")).unwrap();
    assert_eq!(repl.enter(&UP.repeat(2)), "1\n");
    assert_eq!(fs::read_to_string(folder.path().join("blocked/history")).unwrap(), "\"1\"\n\"2\"\n\"1\"\n");
}
