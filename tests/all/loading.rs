//! Imports, scopes, and files as people save them.

use std::path::Path;

use relish::core::{Global, Input, LoadError, Loaded, Program, load, prelude};
use relish::syntax::{DiagnosticKind, decode};

use crate::static_errors::messages;
use crate::support::folder;

fn load_file(path: &Path) -> (Program, Loaded) {
    let (mut program, scope) = prelude();
    let loaded = load(&relish::System, &mut program, &scope, Input::File(path)).unwrap();
    (program, loaded)
}

/// The messages for `main.rel` among these files.
fn messages_in(files: &[(&str, &str)]) -> String {
    let folder = folder(files);
    messages(Input::File(&folder.path().join("main.rel"))).replace(&format!("{}/", folder.path().display()), "")
}

#[test]
fn an_import_brings_definitions_once_and_runs_nothing_else() {
    let folder = folder(&[
        ("main.rel", "let own = 0\nimport \"lib/left.rel\"\nimport \"lib/right.rel\" as R\nassert true"),
        ("lib/left.rel", "import \"base.rel\"\nlet left = base\nassert false\n1"),
        ("lib/right.rel", "import \"../lib/base.rel\"\nlet right x = x\nspec right (x : Base)"),
        ("lib/base.rel", "data Base = B\nlet base = 1"),
    ]);
    let (program, Loaded { items, scope, defined, .. }) = load_file(&folder.path().join("main.rel"));
    let items: Vec<_> = items.iter().map(|item| program.sources.text(item.span)).collect();
    assert_eq!(items, ["let base = 1", "let left = base", "let own = 0", "assert true"]);
    let names: Vec<_> = scope.names().filter(|&(_, global)| !scope.is_prelude(global)).map(|(name, _)| name).collect();
    assert_eq!(names, ["R.base", "R.right", "base", "left", "own"]);
    assert_eq!(scope.lookup("R.base"), scope.lookup("base"));
    assert_eq!(scope.specs().iter().map(|spec| &spec.name).collect::<Vec<_>>(), ["R.right"]);
    assert_eq!(scope.data_types().map(|(name, _)| name).collect::<Vec<_>>(), ["Base"]);
    assert!(matches!(&defined[..], [(name, Global::Constant(_))] if name == "own"));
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
fn a_failed_load_leaves_no_code_and_a_later_one_may_hide_names() {
    let (mut program, scope) = prelude();
    let functions = program.functions.len();
    let failed = load(&relish::System, &mut program, &scope, Input::Text { name: "1", text: "let f x = nope" });
    assert!(matches!(failed, Err(LoadError::Invalid(errors)) if errors[0].kind == DiagnosticKind::Undefined));
    assert_eq!(program.functions.len(), functions);

    let first =
        load(&relish::System, &mut program, &scope, Input::Text { name: "2", text: "data T = A(Int)\nlet f x = 1" })
            .unwrap();
    let text = "data T = B\nlet f x = A\nlet id x = x";
    let mut second = load(&relish::System, &mut program, &first.scope, Input::Text { name: "3", text }).unwrap().scope;
    assert_ne!(second.lookup("f"), first.scope.lookup("f"));
    for name in ["f", "id"] {
        second.revert(name, &first.scope);
        assert_eq!(second.lookup(name), first.scope.lookup(name));
    }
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
        assert_eq!(decode(&saved).unwrap(), clean);
    }
    assert_eq!(messages(Input::Text { name: "spaces", text: "let\u{A0}x =\n\u{A0}id\n\t1\u{202F}\nx" }), "");
}

#[test]
fn bytes_that_are_not_text_are_named() {
    let files: [&[u8]; 5] =
        [b"1\0\n\0", b"1\r\nlet caf\xE9 = 1\r\n2", b"\x93a\x94", b"\xFF\xFE1\0\0\xD8", b"\xFF\xFE\0\0A\0\0\0"];
    let reports = files.map(|bytes| messages(Input::Bytes { name: "test.rel", bytes }));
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
    assert!(messages(Input::File(&folder.path().join("main.rel"))).contains("it is not an ordinary file"));
}
