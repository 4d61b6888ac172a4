//! Runs the scripts under `tests/cases` through the binary. Their comments say what each must give:
//! `--> LINE` is a line of standard output (`*` is any one answer), `--! TEXT` is part of standard error, and
//! `--exit N` is the exit status, if not 0. `--flags` gives flags to run it with.

use std::path::Path;

use crate::support::{binary, files_under, finish, root, same_answers};

fn run(case: &Path) -> Result<(), String> {
    let source = std::fs::read_to_string(case).unwrap();
    let marked = |mark| source.lines().filter_map(move |line| line.strip_prefix(mark)).map(str::trim);
    let output = finish(binary().args(marked("--flags ").flat_map(str::split_whitespace)).arg(case), "");
    same_answers(&marked("--> ").collect::<Vec<_>>(), &output.stdout).map_err(|why| why + "\n" + &output.stderr)?;
    // A message may quote the case's own comments, and those do not count.
    let said = |text| output.stderr.lines().any(|line| !line.contains("--!") && line.contains(text));
    if let Some(text) = marked("--! ").find(|&text| !said(text)) {
        return Err(format!("standard error lacks {text:?}:\n{}", output.stderr));
    }
    let status = marked("--exit ").next().map_or(0, |status| status.parse().unwrap());
    if output.status != status {
        return Err(format!("exit status {}, expected {status}:\n{}", output.status, output.stderr));
    }
    Ok(())
}

#[test]
fn every_case_gives_what_its_comments_say() {
    let cases = files_under(&root().join("tests/cases"), "rel");
    assert!(!cases.is_empty());
    let failures: Vec<String> =
        cases.iter().filter_map(|case| run(case).err().map(|why| format!("{}: {why}", case.display()))).collect();
    assert!(failures.is_empty(), "{} of {} cases failed\n\n{}", failures.len(), cases.len(), failures.join("\n\n"));
}
