//! Runs each script under `examples/`. Its output must be the file of the same name under `tests/examples`, in any order.

use std::path::{Path, PathBuf};

use crate::support::{binary, files_under, finish, root, same_answers};

/// Far more than any example takes. It keeps each within a few seconds on any machine.
const MAX_STEPS: &str = "--max-steps=2000000";

/// The assignments are not scripts. The tests of grading use them.
fn scripts() -> Vec<PathBuf> {
    let folder = root().join("examples");
    files_under(&folder, "rel").into_iter().filter(|file| file.parent() == Some(&folder)).collect()
}

fn run(example: &Path) -> Result<(), String> {
    let expected = root().join("tests/examples").join(example.file_name().unwrap()).with_extension("out");
    let expected = std::fs::read_to_string(&expected).map_err(|error| format!("{}: {error}", expected.display()))?;
    let output = finish(binary().arg(MAX_STEPS).arg(example), "");
    if output.status != 0 || !output.stderr.is_empty() {
        return Err(format!("exit status {}\n{}{}", output.status, output.stdout, output.stderr));
    }
    same_answers(&expected.lines().collect::<Vec<_>>(), &output.stdout)
}

#[test]
fn every_example_prints_what_it_should() {
    let examples = scripts();
    assert_eq!(examples.len(), files_under(&root().join("tests/examples"), "out").len());
    let failures: Vec<_> =
        examples.iter().filter_map(|each| run(each).err().map(|why| format!("{}: {why}", each.display()))).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
}

#[test]
fn the_index_lists_every_example() {
    let index = std::fs::read_to_string(root().join("examples/README.md")).unwrap();
    for example in scripts() {
        let name = example.file_name().unwrap().to_str().unwrap();
        assert!(index.contains(&format!("[{name}]({name})")), "examples/README.md lacks {name}");
    }
}
