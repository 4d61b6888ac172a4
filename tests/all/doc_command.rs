//! `relish doc`, and the library reference that it writes.

use crate::support::{Output, binary, finish, folder, relish, root};

fn doc_of(text: &str) -> Output {
    let folder = folder(&[("shapes.rel", text)]);
    finish(binary().current_dir(&folder).args(["doc", "shapes.rel"]), "")
}

#[track_caller]
fn check(text: &str, expected: &str) {
    let output = doc_of(text);
    assert_eq!((output.status, output.stderr.as_str()), (0, ""));
    assert_eq!(output.stdout, format!("# shapes.rel\n\n{expected}\n"));
}

#[test]
fn the_library_reference_is_current() {
    let page = std::fs::read_to_string(root().join("docs/library.md")).unwrap();
    assert!(relish(&["doc"]).stdout == page, "docs/library.md is stale: run `cargo run -- doc > docs/library.md`");
}

#[test]
fn every_built_in_definition_has_a_comment() {
    let page = relish(&["doc"]).stdout;
    let entries: Vec<_> = page.lines().filter(|line| line.starts_with("- `")).collect();
    assert!(entries.contains(&"- `map f xs`:") && entries.contains(&"- `permutation xs ys`:"));
    assert_eq!(entries.into_iter().filter(|line| line.ends_with('`')).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn each_kind_of_definition_is_listed_and_nothing_runs() {
    let text = "#!/usr/bin/env relish\n-- Shapes.\n--\n-- All flat.\nimport \"missing.rel\"\n\n\
                -- A shape.\ndata Shape =\n  | Dot -- tiny\n  | Box(Size)\n-- Its size.\nand Size = Size(Int)\n\
                -- One.\n--\n--   Two.\nlet rec f (a, b) (x :: _) = g a\n  -- Other.\n  and g (x) = x\n\
                -- Not attached.\n\nlet (left, right) = (1, 2)\n-- A query.\nerror Boom\n";
    check(
        text,
        "Shapes.\n\nAll flat.\n\n- `data Shape = | Dot | Box(Size)`:\n  A shape.\n- `data Size = Size(Int)`:\n  Its size.\n\
         - `f (a, b) (x :: _)`:\n  One.\n\n    Two.\n- `g (x)`:\n  Other.\n- `(left, right)`",
    );
}

#[test]
fn an_opening_comment_on_a_definition_is_no_introduction() {
    check("-- Twice.\nlet double x = x * 2", "- `double x`:\n  Twice.");
    check("-- Numbers.\n\nlet double x = x * 2", "Numbers.\n\n- `double x`");
    check("-- Only this.", "Only this.\n\nIt defines nothing.");
    check("", "It defines nothing.");
}

#[test]
fn odd_text_stays_text() {
    check("-- \u{1b}[2J größe\r\nlet f \"`\" = 1\r\n", "- ``f \"`\"``:\n  \u{FFFD}[2J größe");
}

#[test]
fn a_library_is_named_as_in_an_import() {
    assert!(relish(&["doc", "std/peano"]).stdout.starts_with("# std/peano\n\nNatural numbers"));
    assert!(relish(&["doc", "prelude"]).stdout.contains("- `reverse xs`:\n  The items of a list, last first."));
}

#[test]
fn bad_input_is_explained() {
    let refused = |output: Output, status, words| {
        assert_eq!((output.status, output.stdout.as_str()), (status, ""));
        assert!(output.stderr.contains(words), "{}", output.stderr);
    };
    refused(doc_of("let f x = (x"), 1, "shapes.rel:1:");
    refused(doc_of("\0\0\0\0\0\0"), 1, "is not a text file");
    refused(relish(&["doc", "examples/append"]), 2, "did you mean examples/append.rel?");
    refused(relish(&["doc", "std/lists"]), 2, "the libraries are std/");
}
