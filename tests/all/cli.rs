//! The command line: where scripts come from, which stream gets what, the limits and the exit statuses.

use std::io::{BufRead, BufReader, Read};
use std::process::Stdio;

use crate::support::{Output, binary, finish, folder, relish};

const SPIN: &str = "letrec spin n = spin (n + 1)";

#[track_caller]
fn expect(output: Output, stdout: &str, in_stderr: &str, status: i32) {
    assert_eq!((output.stdout.as_str(), output.status), (stdout, status), "{}", output.stderr);
    assert!(output.stderr.contains(in_stderr) && output.stderr.is_empty() == in_stderr.is_empty(), "{}", output.stderr);
}

#[test]
fn files_then_eval_run_in_one_scope() {
    let folder = folder(&[("a.rel", "let x = 1\nx"), ("b.rel", "let x = x + 1\nx")]);
    let arguments = ["-e", "-x", "a.rel", "-", "b.rel", "-e", "x * 10"];
    expect(finish(binary().current_dir(&folder).args(arguments), "x + 100"), "1\n101\n2\n-2\n20\n", "", 0);
}

#[test]
fn piped_input_is_a_script_only_when_there_is_no_other() {
    expect(finish(&mut binary(), "let f x =\n  x\n  + 1\nf 1"), "2\n", "", 0);
    expect(finish(binary().args(["-e", "1"]), "2"), "1\n", "", 0);
    expect(finish(&mut binary(), "1\nnonsense"), "", "<stdin>:2:1", 1);
}

#[test]
fn the_repl_reads_a_pipe_without_prompts_or_pauses() {
    let output = finish(binary().args(["-e", "let n = 12", "-i"]), "1 / 0\none_of (range 1\n n)\n:quit\n0");
    assert_eq!((output.stdout.lines().count(), output.status), (12, 0), "{output:?}");
}

#[test]
fn an_error_ends_the_run_but_a_failed_assert_or_a_stopped_search_does_not() {
    expect(relish(&["-e", "1\n1 / 0\n2", "-e", "3"]), "1\n", "DivisionByZero", 1);
    expect(relish(&["-e", "assert 1 == 2\n2", "-e", "3"]), "2\n3\n", "assertion failed", 1);
    let stopped = relish(&["--max-steps", "1_000", "-e", SPIN, "-e", "spin 0\n2"]);
    assert_eq!(stopped.stdout, "-- stopped after 0 answers: reached the step limit of 1000\n2\n");
    assert_eq!(stopped.status, 3);
    assert_eq!(relish(&["--max-steps", "1000", "-e", SPIN, "-e", "assert false\nspin 0"]).status, 1);
}

#[test]
fn a_let_that_is_stopped_ends_the_run() {
    expect(relish(&["--max-steps", "99", "-e", SPIN, "-e", "let x = spin 0\n1", "-e", "2"]), "", "`x` was stopped", 3);
}

#[test]
fn time_and_memory_are_limited() {
    let timed = relish(&["--timeout", "0.05", "-e", SPIN, "-e", "spin 0"]);
    assert_eq!((&*timed.stdout, timed.status), ("-- stopped after 0 answers: reached the time limit of 0.05 s\n", 3));
    let full = relish(&["--max-memory", "32", "-e", "letrec deep n = 1 + deep (n + 1)\ndeep 0\nsum (range 1 10000)"]);
    assert_eq!(full.stdout, "-- stopped after 0 answers: reached the memory limit of 32 MiB\n50005000\n");
}

#[test]
fn a_bad_command_line_or_file_is_status_2_and_runs_nothing() {
    for flags in [["--timeout", "-1"], ["--timeout", "nan"], ["--max-steps", "0"], ["--search", "best"], ["--no", "1"]]
    {
        expect(relish(&flags), "", flags[0], 2);
    }
    let folder = folder(&[("a.rel", "1")]);
    let run = |arguments: &[&str]| finish(binary().current_dir(&folder).args(arguments), "");
    expect(run(&["a.rel", "b.rel"]), "", "cannot read b.rel", 2);
    expect(run(&["a"]), "", "did you mean a.rel?", 2);
    expect(run(&["."]), "", "cannot read .", 2);
    expect(run(&["completoins", "bash"]), "", "`relish completions`", 2);
}

#[test]
fn debug_and_stats_go_to_standard_error() {
    expect(relish(&["-e", "1 + debug 41"]), "42\n", "41", 0);
    let output = relish(&["--stats", "-e", "1\nlet x = 2\nexists y. member y [x, 3]"]);
    assert_eq!(output.stderr.lines().count(), 2, "{output:?}");
    for line in output.stderr.lines() {
        let words: String = line.chars().filter(|each| !each.is_ascii_digit()).collect();
        assert!(words.starts_with("stats: . ms CPU,  steps,  forks,  replays"), "{line}");
    }
}

#[test]
fn piped_output_is_neither_wrapped_nor_coloured_unless_asked() {
    let plain = relish(&["-e", "range 1 1000\nassert false"]);
    assert_eq!(plain.stdout.lines().count(), 1);
    assert!(!plain.stdout.contains('\x1b') && !plain.stderr.contains('\x1b'));
    let forced = finish(binary().env("CLICOLOR_FORCE", "1").args(["-e", "1\nassert false"]), "");
    assert!(forced.stdout.contains('\x1b') && forced.stderr.contains('\x1b'));
    expect(finish(binary().env("CLICOLOR_FORCE", "1").env("NO_COLOR", "1").args(["-e", "1"]), ""), "1\n", "", 0);
}

#[test]
fn an_answer_is_flushed_before_the_search_goes_on() {
    let query = "exists x. either x == 1 | spin 0 end";
    let arguments = ["--timeout", "120", "-e", SPIN, "-e", query];
    let mut child = binary().args(arguments).stdout(Stdio::piped()).spawn().unwrap();
    let mut stdout = BufReader::new(child.stdout.take().unwrap());
    let first = stdout.by_ref().lines().next();
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!(first.unwrap().unwrap(), "x = 1");
    assert!(stdout.lines().next().is_none(), "the answer came only with the closing line");
}

#[test]
fn a_closed_pipe_ends_an_endless_query_quietly() {
    let arguments = ["--timeout", "120", "-e", "exists xs ys. xs ++ ys != []"];
    let mut child = binary().args(arguments).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 100]).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), String::from_utf8_lossy(&output.stderr).as_ref()), (Some(0), ""));
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_gives_a_message() {
    let full = std::fs::OpenOptions::new().write(true).open("/dev/full").unwrap();
    let output = binary().args(["-e", "1"]).stdout(full).output().unwrap();
    let stderr = String::from_utf8_lossy(&output.stderr);
    assert!(stderr.starts_with("error: cannot write to standard output: No space left"), "{stderr}");
    assert_eq!(output.status.code(), Some(2));
}

#[test]
fn completions_name_the_flags() {
    for shell in ["bash", "zsh", "fish"] {
        assert!(relish(&["completions", shell]).stdout.contains("max-steps"));
    }
}

#[test]
fn the_repl_decodes_a_pipe_as_it_would_a_file() {
    expect(finish(binary().arg("-i"), b"1\r\n\"caf\xE9\"\r\n2"), "1\n2\n", "is not valid UTF-8", 0);
    let utf16: Vec<u8> = "\u{FEFF}1 +\r\n1\r\n\r\n\"é\"".encode_utf16().flat_map(u16::to_le_bytes).collect();
    expect(finish(binary().arg("-i"), utf16), "2\n\"é\"\n", "", 0);
}

#[test]
fn a_closed_pipe_does_not_hide_a_failed_assert() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let arguments = ["--timeout", "120", "-e", "assert false\nexists x. x > 0"];
    assert_eq!(binary().args(arguments).stdout(writer).output().unwrap().status.code(), Some(1));
}

#[cfg(unix)]
#[test]
fn a_write_that_fails_keeps_the_old_file_and_leaves_no_new_one() {
    let folder = folder(&[("tree.html", "old")]);
    let without_room = |arguments: &[&str], input: &str| {
        let mut shell = std::process::Command::new("sh");
        shell.args(["-c", "trap '' XFSZ; ulimit -f 0; exec \"$0\" \"$@\"", env!("CARGO_BIN_EXE_relish")]);
        finish(shell.args(arguments).current_dir(&folder), input)
    };
    expect(without_room(&["-i"], "let x = 1\n:save new.rel"), "", "cannot write new.rel", 0);
    expect(without_room(&["--tree", "tree.html", "-e", "1"], ""), "", "cannot write tree.html", 2);
    assert_eq!(std::fs::read_to_string(folder.path().join("tree.html")).unwrap(), "old");
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
}
