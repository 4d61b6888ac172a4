//! `relish diff`, `relish suite` and `relish paths`, run as a teacher would run them.

mod assignments;
mod class;
mod diff;
mod imports;
mod paths;
mod suite;

use crate::docs::blocks;
use crate::support::{Output, binary, finish, folder, objects, relish, root};

const LISTS: &str = "examples/assignments/lists.rel";
const TREES: &str = "examples/assignments/trees.rel";
const INTERPRETER: &str = "examples/assignments/interpreters/reference.rel";

/// An interpreter with too many constructors for the search to get far.
const WIDE: &str = include_str!("wide.rel");

/// Most tests need far less work than the default.
const QUICK: &str = "--effort=0.02";

/// Runs the binary in a folder of these files.
fn run_in(files: &[(&str, &str)], arguments: &[&str]) -> Output {
    let folder = folder(files);
    finish(binary().current_dir(&folder).args(arguments), "")
}

/// In a `console` block, each `$ relish` line is followed by its output, in which `...` stands for any lines.
#[test]
fn the_pages_show_real_output() {
    let pages = ["docs/grading.md", "docs/testing-commands.md"];
    let pages = pages.map(|page| std::fs::read_to_string(root().join(page)).unwrap());
    let sessions: Vec<_> = pages.iter().flat_map(|page| blocks(page)).filter(|block| block.is("console")).collect();
    assert!(sessions.len() >= 3);
    for session in sessions {
        let (command, expected) = session.text.strip_prefix("$ relish ").unwrap().split_once('\n').unwrap();
        let output = relish(&command.split(' ').collect::<Vec<_>>());
        let mut rest = output.stdout.as_str();
        for part in expected.split("...\n") {
            let at = rest.find(part).unwrap_or_else(|| panic!("{command} printed\n{}and not\n{part}", output.stdout));
            rest = &rest[at + part.len()..];
        }
    }
}

#[test]
fn bad_input_is_explained() {
    let files = [
        ("ref.rel", "let twice n = n + n\nlet other m = m\nspec twice (n : Int)"),
        ("bare.rel", "let twice n = n + n"),
        ("fails.rel", "let table = head []\nlet f n = n\nspec f (n : Int)"),
        ("empty/notes.txt", ""),
    ];
    let cases: [(&[&str], i32, &str); 11] = [
        (&["paths", "bare.rel"], 1, "spec twice (n : Int)"),
        (&["suite", "ref.rel", "--only", "other"], 1, "spec other (m : Int)"),
        (&["paths", "ref.rel", "--only", "twise"], 2, "did you mean `twice`?"),
        (&["paths", "ref.rel", "--cost", "twise=2"], 2, "did you mean `twice`?"),
        (&["paths", "ref.rel", "--cost", "twice"], 2, "such as Add=3"),
        (&["paths", "ref.rel", "--effort", "NaN"], 2, "such as 2.5"),
        (&["paths", "fails.rel"], 1, "`table` raises Empty"),
        (&["diff", "nowhere.rel", "bare.rel"], 2, "cannot read nowhere.rel"),
        (&["diff", "ref.rel", "nowhere"], 2, "cannot read nowhere"),
        (&["diff", "ref.rel", "empty"], 2, "empty holds no submissions"),
        (&["diff", "ref.rel", "--csv", "bare.rel", "fails.rel"], 2, "would overwrite bare.rel"),
    ];
    for (arguments, status, message) in cases {
        let output = run_in(&files, arguments);
        assert!(output.status == status && output.stderr.contains(message), "{arguments:?}: {output:?}");
    }
}
