//! Imports, scopes, and files as people save them.

use std::cell::RefCell;
use std::rc::Rc;

use relish::text::decode;
use relish::tools::Analysis;
use relish::{Outcome, Session, Source, Status};

use crate::static_errors::messages;
use crate::support::folder;

/// The messages for `main.rel` among these files.
fn messages_in(files: &[(&str, &str)]) -> String {
    let folder = folder(files);
    messages(Source::file(&folder.path().join("main.rel"))).replace(&format!("{}/", folder.path().display()), "")
}

#[test]
fn an_import_brings_definitions_once_and_runs_nothing_else() {
    let folder = folder(&[
        ("main.rel", "let own = debug 3\nimport \"lib/left.rel\"\nimport \"lib/right.rel\" as R\nassert true"),
        ("lib/left.rel", "import \"base.rel\"\nlet left = debug (base + 1)\nassert false\n1"),
        ("lib/right.rel", "import \"../lib/base.rel\"\nlet right x = x\nspec right (x : Base)"),
        ("lib/base.rel", "data Base = B\nlet base = debug 1"),
    ]);
    let (mut session, printed) = (Session::new(), Rc::new(RefCell::new(String::new())));
    let sink = printed.clone();
    session.on_debug(move |text| sink.borrow_mut().push_str(text));
    let mut script = session.load(Source::file(&folder.path().join("main.rel"))).unwrap();
    let passes = |outcome| matches!(outcome, Outcome::Done(report) if report.status == Status::Success);
    assert_eq!(Vec::from_iter(std::iter::from_fn(|| session.run_next(&mut script)).map(passes)), [true; 4]);
    assert_eq!(*printed.borrow(), "123");
    let mut headings: Vec<_> = session.definitions().into_iter().map(|each| each.heading).collect();
    headings.sort();
    assert_eq!(headings, ["R.base", "R.right x", "base", "data Base = B", "left", "own"]);
    let summary = Analysis::of_name(&session, "R.right").unwrap().summaries()[0].to_string();
    assert_eq!(summary, "right (x : Base)\n  results: B");
}

#[test]
fn an_imported_file_does_not_see_its_importer() {
    let messages = messages_in(&[("main.rel", "let x = 1\nimport \"lib.rel\""), ("lib.rel", "let y = x")]);
    assert!(messages.starts_with("error: `x` is not defined\n --> lib.rel:1:9"), "{messages}");
}

#[test]
fn faults_of_imports_are_explained() {
    let cycle = [("main.rel", "import \"a.rel\""), ("a.rel", "import \"b.rel\""), ("b.rel", "import \"a.rel\"")];
    let reports = [
        messages_in(&cycle),
        messages_in(&[("main.rel", "import \"lists\""), ("lists.rel", "")]),
        messages_in(&[("main.rel", "import \"lib\""), ("lib/a.rel", "")]),
        messages_in(&[("main.rel", "import \"a.png\""), ("a.png", "PNG and then some bytes\0")]),
    ];
    insta::assert_snapshot!("imports", reports.join("\n"), "");
}

#[test]
fn every_way_to_save_a_file_gives_the_same_text() {
    let clean = "let café = \"é\"\n\ncafé\n";
    let utf16 = |text: &str, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect::<Vec<_>>();
    let marked = format!("\u{FEFF}{}", clean.replace('\n', "\r\n"));
    for saved in [
        clean.replace('\n', "\r").into_bytes(),
        clean.replace('é', "e\u{301}").into_bytes(),
        marked.clone().into_bytes(),
        utf16(&marked, u16::to_le_bytes),
        utf16(&marked, u16::to_be_bytes),
    ] {
        assert_eq!(decode("saved", &saved).unwrap(), clean);
    }
    assert_eq!(messages(Source::text("spaces", "let\u{A0}x =\n\u{A0}id\n\t1\u{202F}\nx")), "");
}

#[test]
fn bytes_that_are_not_text_are_named() {
    let files: [&[u8]; 5] =
        [b"1\0\n\0", b"1\r\nlet caf\xE9 = 1\r\n2", b"\x93a\x94", b"\xFF\xFE1\0\0\xD8", b"\xFF\xFE\0\0A\0\0\0"];
    let reports = files.map(|bytes| messages(Source::bytes("test.rel", bytes)));
    insta::assert_snapshot!("encodings", reports.join("\n"), "");
}

#[test]
fn an_import_finds_a_file_whose_name_has_its_accents_in_either_form() {
    let main = "import \"été/cafe\u{301}.rel\"\nimport \"no\u{308}el/é.rel\"\nx + y";
    let files = [("main.rel", main), ("été/cafe\u{301}.rel", "let x = 1"), ("no\u{308}el/é.rel", "let y = 2")];
    assert_eq!(messages_in(&files), "");
}

#[cfg(unix)]
#[test]
fn an_import_of_a_named_pipe_is_refused() {
    let folder = folder(&[("main.rel", "import \"pipe.rel\"")]);
    assert!(std::process::Command::new("mkfifo").arg(folder.path().join("pipe.rel")).status().unwrap().success());
    assert!(messages(Source::file(&folder.path().join("main.rel"))).contains("it is not an ordinary file"));
}
