//! The REPL on a terminal: its commands, and the transcripts in the manual.

use std::fs;

use crate::docs::{blocks, pages};
use crate::support::{binary, finish, folder};
use crate::terminal::{Terminal, check, command};

#[test]
fn the_transcripts_in_the_manual_are_true() {
    let (mut transcripts, mut failures) = (0, Vec::new());
    for page in pages() {
        let folder = folder(&[]);
        for block in blocks(&fs::read_to_string(&page).unwrap()).iter().filter(|block| block.is("repl")) {
            let replayed = Terminal::open(folder.path()).replay(&block.text);
            failures.extend(replayed.err().map(|why| format!("{}:{}: {why}", page.display(), block.line)));
            transcripts += 1;
        }
    }
    assert!(transcripts > 0);
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
}

#[test]
fn a_mistake_in_a_command_gets_a_suggestion() {
    check(
        "
relish> :laod x
error: there is no command `:laod`; did you mean `:load`?
relish> :load
error: `:load` needs an argument: `:load FILE`
relish> :doc revrese
error: `revrese` is not defined; did you mean `reverse`?
relish> :set timout 1
error: there is no setting `timout`; did you mean `timeout`?
relish> :set search prolog
error: `search` cannot be `prolog`: expected interleave, bfs, dfs
relish> :help querys
error: there is no help on `querys`; did you mean `queries`?
relish> exit
note: commands start with a colon: `:quit`",
    );
}

#[test]
fn help_lists_commands_and_each_topic_has_a_page() {
    let folder = folder(&[]);
    let mut repl = Terminal::open(folder.path());
    let help = repl.enter(":help");
    assert!(help.contains(":load FILE") && help.contains(":more [N|all]"), "{help}");
    for topic in help.rsplit_once("Topics: ").unwrap().1.trim().split(", ") {
        let page = repl.enter(&format!(":help {topic}"));
        assert!(page.lines().count() > 2 && !page.starts_with("error"), "{topic}: {page}");
    }
    assert_eq!(repl.enter(":help not"), repl.enter(":doc not"));
}

#[test]
fn redefining_a_name_lists_all_that_lead_to_the_old_one() {
    check(
        "
relish> let rate = 2
defined rate
relish> let scale x = rate * x
defined scale
relish> let both x = (scale x, x)
defined both
relish> let apart rate = rate
defined apart
relish> let rate = 3
defined rate
note: `scale`, `both` still use the old `rate`; define them again to use the new one
relish> (rate, scale 1)
(3, 2)",
    );
}

#[test]
fn reload_sees_edits_and_a_bad_edit_costs_nothing() {
    let folder = folder(&[("lib.rel", "let f x = 1\nlet gone = 0\nf 0")]);
    let edit = |text| fs::write(folder.path().join("lib.rel"), text).unwrap();
    let mut repl = Terminal::open(folder.path());
    repl.check("relish> :load lib\n1\nloaded lib.rel: f, gone");
    edit("let f x = gone");
    assert!(repl.enter(":reload").starts_with("error: `gone` is not defined"));
    repl.check("relish> (f 0, gone)\n(1, 0)");
    edit("let early = 1 / 0\nlet f x = 3");
    assert!(repl.enter(":reload").contains("DivisionByZero"));
    repl.check("relish> (f 0, gone)\n(1, 0)");
    edit("let f x = 2");
    repl.check("relish> :reload\nloaded lib.rel: f\nrelish> f 0\n2\nrelish> :defs\nf x");
}

#[test]
fn reload_notes_only_the_uses_that_it_leaves_stale() {
    let folder = folder(&[("a.rel", "let f x = x"), ("b.rel", "let g x = f x")]);
    Terminal::open(folder.path()).check(
        "
relish> :load a.rel
loaded a.rel: f
relish> :load b.rel
loaded b.rel: g
relish> let h x = f x
defined h
relish> :reload
loaded a.rel: f
loaded b.rel: g
note: `h` still uses the old `f`; define it again to use the new one",
    );
}

#[test]
fn a_file_keeps_its_definitions_up_to_a_let_with_no_value() {
    let text = "import \"std/peano\" as P\nlet a = 1\n1 / 0\nlet b = 2\nlet c = fail ()\nlet d x = c";
    let folder = folder(&[("partly.rel", text)]);
    let mut command = command(folder.path(), 200);
    command.args(["partly.rel", "-i"]);
    let mut repl = Terminal::start(command);
    assert!(repl.opening.contains("DivisionByZero") && repl.opening.contains("up to the error"), "{}", repl.opening);
    repl.check("relish> (a, b, P.add)\n(1, 2, <fun>)");
    assert!(repl.enter("d 0").starts_with("error: `d` is not defined"));
}

#[test]
fn a_saved_script_means_what_the_prompt_meant() {
    let files = [("lib/base.rel", "import \"unit.rel\"\nlet base = unit + 1\nbase"), ("lib/unit.rel", "let unit = 1")];
    let folder = folder(&files);
    let mut repl = Terminal::open(folder.path());
    let entries = [
        ":load lib/base.rel",
        "let unused = 0",
        "data T = A",
        "-- Counts down.",
        "letrec f n = if n == 0 then base else (f) (n - 1)",
        "let g f_1 = (f 3, f_1)",
        "let f x = x where (y : T) free",
        "data T = A | B",
        "let base = base * 10",
        "let unused = 1",
        "exists x. x == 1",
    ];
    entries.iter().for_each(|entry| drop(repl.enter(entry)));
    assert_eq!(repl.enter(":save saved.rel"), "saved saved.rel\n");
    insta::assert_snapshot!(fs::read_to_string(folder.path().join("saved.rel")).unwrap(), @r#"
    import "lib/unit.rel"

    let base_1 = unit + 1

    data T = A | B

    -- Counts down.
    letrec f_2 n = if n == 0 then base_1 else (f_2) (n - 1)

    let g f_1 = (f_2 3, f_1)

    let f x = x where (y : T) free

    let base = base_1 * 10

    let unused = 1
    "#);
    let question = "(g 7, base, unused)";
    let saved = finish(binary().current_dir(&folder).args(["saved.rel", "-e", question]), "");
    assert_eq!((saved.stdout.as_str(), repl.enter(question).as_str()), ("((2, 7), 20, 1)\n", "((2, 7), 20, 1)\n"));
}

#[test]
fn save_asks_before_it_replaces_a_file() {
    let folder = folder(&[("mine.rel", "precious")]);
    let saved = || fs::read_to_string(folder.path().join("mine.rel")).unwrap();
    let mut repl = Terminal::open(folder.path());
    repl.enter("let one = 1");
    repl.enter(":save mine.rel");
    assert_eq!(repl.prompt, "mine.rel exists. Replace it? [y/N] ");
    repl.enter("");
    assert_eq!(saved(), "precious");
    assert!(repl.enter(":save nowhere/mine.rel").starts_with("error: cannot write nowhere/mine.rel"));
    repl.enter(":save mine.rel");
    assert_eq!(repl.enter("y"), "saved mine.rel\n");
    assert_eq!(saved(), "let one = 1\n");
}

#[test]
fn set_changes_the_search_and_stats_counts_its_steps() {
    let folder = folder(&[]);
    let mut repl = Terminal::open(folder.path());
    repl.enter(":set search dfs");
    assert_eq!(repl.enter("exists x. member x [3, 1, 2]"), "x = 3\nx = 1\nx = 2\n-- 3 answers, no more\n");
    repl.enter("letrec down n = if n == 0 then 0 else down (n - 1)");
    repl.enter("down 5000");
    let stats = repl.enter(":stats");
    let steps: u64 = stats.split(", ").find_map(|part| part.strip_suffix(" steps")).unwrap().parse().unwrap();
    assert!((5000..5100).contains(&steps), "{stats}");
    repl.send(":q\r");
    assert_eq!(repl.finish().1, 0);
}

#[test]
fn items_that_share_a_line_are_each_saved_once() {
    let folder = folder(&[]);
    let mut repl = Terminal::open(folder.path());
    repl.enter("let a = 1 let b = 2");
    assert_eq!(repl.enter(":save both.rel"), "saved both.rel\n");
    let saved = fs::read_to_string(folder.path().join("both.rel")).unwrap();
    assert_eq!(saved.lines().filter(|line| !line.is_empty()).collect::<Vec<_>>(), ["let a = 1", "let b = 2"]);
}
