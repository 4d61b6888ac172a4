//! What a submission may import, in `diff`, `suite` and `learn check`.

use std::fs;
use std::path::Path;

use super::{QUICK, objects};
use crate::support::{Output, binary, finish, folder};

const FILES: [(&str, &str); 7] = [
    ("ref.rel", "import \"lib/given.rel\"\nlet f n = twice n\nspec f (n : Int)"),
    ("lib/given.rel", "import \"deeper.rel\"\nlet twice n = plus n n"),
    ("lib/deeper.rel", "let plus a b = a + b"),
    ("extra/own.rel", "let double n = 2 * n"),
    ("extra/relay.rel", "import \"../ref.rel\""),
    ("private/marks.txt", "hunter2 is the password"),
    ("class/ann.rel", ""),
];

fn run(room: &Path, arguments: &str) -> Output {
    finish(binary().current_dir(room).args(arguments.split_whitespace()), "")
}

/// The verdict on `class/ann.rel` with this text, and its message if it has one.
fn verdict(room: &Path, text: &str, flags: &str) -> String {
    fs::write(room.join("class/ann.rel"), text).unwrap();
    let finding = objects(&run(room, &format!("diff ref.rel class/ann.rel --json {QUICK} {flags}"))).remove(0);
    [&finding["verdict"], &finding["message"]].iter().filter_map(|each| each.as_str()).collect::<Vec<_>>().join(": ")
}

fn refusal(file: &str, path: &str) -> String {
    format!(
        "broken: {file}:1:8: a submission may not import \"{path}\" \
         (only `std/` and what the reference imports are allowed; `--allow-import PATH` allows more)"
    )
}

#[test]
fn the_libraries_and_what_the_reference_imports_are_allowed() {
    let room = folder(&FILES);
    let absolute = room.path().join("lib/deeper.rel").display().to_string().replace('\\', "/");
    // A detour tells nothing of the folder that it names.
    for path in
        ["../lib/given.rel", "../lib/deeper.rel", &absolute, "../private/../lib/given.rel", "../no/../lib/given.rel"]
    {
        let text = format!("import \"std/list\"\nimport \"{path}\"\nlet f n = plus n n");
        assert_eq!(verdict(room.path(), &text, ""), "equivalent", "{path}");
    }
}

#[test]
fn any_other_import_is_refused_in_the_same_words_whether_or_not_it_exists() {
    let room = folder(&FILES);
    let absolute = room.path().join("ref.rel").display().to_string().replace('\\', "/");
    for path in
        ["../ref.rel", "../ref", "../lib/../ref.rel", &absolute, "../private/marks.txt", "../private", "../none"]
    {
        assert_eq!(verdict(room.path(), &format!("import \"{path}\""), ""), refusal("class/ann.rel", path));
    }
    assert!(verdict(room.path(), "import \"std/../../ref.rel\"", "").contains("there is no built-in library"));
}

#[test]
fn a_flag_allows_a_file_or_a_folder_but_not_what_those_import() {
    let room = folder(&FILES);
    let own = "import \"../extra/own.rel\"\nlet f n = double n";
    assert_eq!(verdict(room.path(), own, ""), refusal("class/ann.rel", "../extra/own.rel"));
    assert_eq!(verdict(room.path(), own, "--allow-import extra/own.rel"), "equivalent");
    assert_eq!(verdict(room.path(), own, "--allow-import extra"), "equivalent");
    let relay = "import \"../extra/relay.rel\"";
    assert_eq!(verdict(room.path(), relay, "--allow-import ."), refusal("class/../extra/relay.rel", "../ref.rel"));
    assert_eq!(verdict(room.path(), relay, "--allow-import extra --allow-import ref.rel"), "equivalent");
    let output = run(room.path(), "diff ref.rel class --allow-import nowhere");
    assert!(output.status == 2 && output.stderr.contains("'nowhere' for '--allow-import"), "{output:?}");
}

#[cfg(unix)]
#[test]
fn a_link_is_judged_by_where_it_leads() {
    let room = folder(&FILES);
    let links =
        [("bob.rel", "../ref.rel"), ("cy.rel", "../private/marks.txt"), ("di.rel", "../none"), ("given", "../lib")];
    for (name, target) in links {
        std::os::unix::fs::symlink(target, room.path().join("class").join(name)).unwrap();
    }
    assert_eq!(verdict(room.path(), "import \"bob.rel\"", ""), refusal("class/ann.rel", "bob.rel"));
    assert_eq!(verdict(room.path(), "import \"given/given.rel\"\nlet f = twice", ""), "equivalent");
    for submissions in ["class", "class/ann.rel class/bob.rel class/cy.rel class/di.rel"] {
        let output = run(room.path(), &format!("diff ref.rel {submissions} {QUICK}"));
        assert_eq!(output.stdout.matches("is a link to a file that a submission may not").count(), 3, "{output:?}");
    }
}

#[test]
fn a_suite_counts_a_refused_submission_as_broken() {
    let room = folder(&FILES);
    fs::write(room.path().join("class/ann.rel"), "import \"../extra/own.rel\"\nlet f n = double n + 1").unwrap();
    let failed = |flags: &str| {
        objects(&run(room.path(), &format!("suite ref.rel class --json {QUICK} {flags}")))[0]["submissions"].to_string()
    };
    assert_eq!(failed(""), r#"{"met":0,"total":0}"#);
    assert_eq!(failed("--allow-import extra"), r#"{"met":1,"total":1}"#);
}

#[test]
fn learn_check_has_the_same_rule() {
    let exercise = "--# starter\n--# solution\nlet double n = n + n\n--# checks\ndouble 2\nspec double (n : Int)\n";
    let room = folder(&[("course/1.rel", exercise), ("work/1.rel", ""), FILES[3], FILES[5]]);
    let check = |path: &str, flags: &str| {
        fs::write(room.path().join("work/1.rel"), format!("import \"{path}\"")).unwrap();
        objects(&run(room.path(), &format!("learn check work --course course --json {flags}"))).remove(0)
    };
    for (path, flags) in
        [("../extra/own.rel", ""), ("../private/marks.txt", ""), ("../course/1.rel", "--allow-import .")]
    {
        let verdict = check(path, flags);
        assert_eq!(verdict["failure"], "broken");
        assert!(verdict["message"].as_str().unwrap().contains("may not import"), "{verdict}");
    }
    assert_eq!(check("../extra/own.rel", "--allow-import extra/own.rel")["passed"], true);
}
