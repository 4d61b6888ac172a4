//! `tabled` and `distinct` are words of the language only in their places.

use relish::repl::{Completer, Completion};
use relish::text::{TokenKind, is_unfinished, tokens};

use crate::support::{binary, check, finish, folder, run};

#[test]
fn neither_word_is_reserved() {
    check("let tabled = 1\nlet y = tabled\nlet z = y + tabled\n(tabled, z)", &["(1, 2)"]);
    check("let tabled f = f\nlet letter = 2\ntabled letter", &["2"]);
    check(
        "let distinct = 5\ngrab 1 distinct\n(grab all distinct, grab distinct 6)",
        &["5", "-- 1 answer", "([5], [6])"],
    );
}

#[test]
fn both_stand_at_the_top_and_inside() {
    check("let a = 1\n  tabled let f x = x + a\ntabled\tlet rec g x = h x and h x = f x\ng 1", &["2"]);
    check("tabled let f x = x in f 1\n1 + tabled letrec g x = x in g 2", &["1", "3"]);
    check("grab all distinct\n  (exists x. x == 1)\n(grab 1 distinct\n2)", &["x = 1", "-- 1 answer, no more", "[2]"]);
}

#[test]
fn a_misplaced_word_is_explained() {
    let sources = [
        "tabled let x = 1",
        "let f y = tabled let (a, b) = y in a",
        "tabled letrec x = 1",
        "tabled\nlet f x = x",
        "(map tabled let f x = x in f)",
        "let f x =\ntabled let g x = x",
        "tabled letrec f 0 = 1\nf n = n",
        "grab distinct (exists x. true)",
    ];
    insta::assert_snapshot!(sources.map(|source| run(source).stderr).join("\n"));
}

#[test]
fn an_editor_knows_the_words() {
    let keywords = |text: &'static str| {
        let keywords = tokens(text).into_iter().filter(|(_, kind)| *kind == TokenKind::Keyword);
        keywords.map(|(bytes, _)| &text[bytes]).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(keywords("tabled let f = tabled\nlet g = tabled letter"), "tabled let let");
    assert_eq!(keywords("grab (f [1]) distinct (distinct x) grab all distinct p"), "grab distinct grab distinct");
    assert_eq!(keywords("(grab 1 distinct) grab 1 distinct\n(1)"), "grab grab");
    assert_eq!(keywords("grab 1 distinct (f by) -- least\n  by by\ngrab 1 (g)\nby (h) by"), "grab distinct by grab");
    let entries = ["tabled letrec", "tabled let f x =", "grab all distinct (", "import \"a\" as b (c", "tabled"];
    assert_eq!(entries.map(is_unfinished), [true, true, true, true, false]);
    assert_eq!(Completer::new(&relish::Session::new()).complete("tabl"), Completion::Words(0, vec!["tabled".into()]));
}

#[test]
fn the_prompt_keeps_the_word() {
    let (room, definition) = (folder(&[]), "-- Walks.\ntabled letrec f x = g x\nand g x = x\n");
    let input = format!("{definition}:doc f\n:doc g\n:source f\n:save a.rel");
    let output = finish(binary().current_dir(&room).arg("-i"), input);
    assert_eq!(output.stdout, "tabled f x\n  Walks.\ntabled g x\n-- Walks.\ntabled letrec f x = g x\n");
    assert_eq!(std::fs::read_to_string(room.path().join("a.rel")).unwrap(), definition);
    let page = finish(binary().current_dir(&room).args(["doc", "a.rel"]), "").stdout;
    assert_eq!(page, "# a.rel\n\n- `tabled f x`:\n  Walks.\n- `tabled g x`\n");
}
