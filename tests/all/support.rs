//! What the tests share: source in, text out, through the library or the binary.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::time::Duration;

use relish::{Outcome, Session, Settings, Source, System, World};

/// Long enough for a loaded machine. It only turns a hang into a failure.
pub const PATIENCE: Duration = Duration::from_secs(120);

/// What a run printed, and its exit status.
#[derive(Debug, Default)]
pub struct Output {
    pub stdout: String,
    pub stderr: String,
    pub status: i32,
}

/// The JSON on standard output, one object a line.
pub fn objects(output: &Output) -> Vec<serde_json::Value> {
    output.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// Checks that `source` prints `expected` and does not fail. Answers may come in any order between closing lines, and
/// `*` stands for any one answer.
#[track_caller]
pub fn check(source: &str, expected: &[&str]) {
    check_with(Settings::default(), source, expected);
}

/// The default settings, after `change`.
pub fn settings(change: impl FnOnce(&mut Settings)) -> Settings {
    let mut settings = Settings::default();
    change(&mut settings);
    settings
}

#[track_caller]
pub fn check_with(settings: Settings, source: &str, expected: &[&str]) {
    let output = run_with(settings, source);
    assert_ne!(output.status, 1, "{source}\n{}", output.stderr);
    if let Err(difference) = same_answers(expected, &output.stdout) {
        panic!("{source}\n{difference}\n{}", output.stderr);
    }
}

/// Runs `source`, under the name `test.rel`, as the binary would but in this process.
pub fn run(source: &str) -> Output {
    run_with(Settings::default(), source)
}

pub fn run_with(mut settings: Settings, source: &str) -> Output {
    settings.limits.timeout.get_or_insert(PATIENCE);
    let mut session = Session::new();
    *session.settings_mut() = settings;
    let mut script = match session.load(Source::text("test.rel", source)) {
        Ok(script) => script,
        Err(error) => return Output { stderr: format!("{error}\n"), status: 1, ..Output::default() },
    };
    let mut output = Output::default();
    let mut status = relish::Status::Success;
    output.stderr.extend(script.warnings().iter().map(|warning| format!("{warning}\n")));
    while !status.ends_script()
        && let Some(outcome) = session.run_next(&mut script)
    {
        let report = match outcome {
            Outcome::Done(report) => report,
            Outcome::Answers(mut answers) => {
                output.stdout.extend(answers.by_ref().map(|answer| format!("{answer}\n")));
                answers.report()
            }
        };
        output.stdout.extend(report.closing_line.map(|line| line + "\n"));
        output.stderr.extend(report.messages.iter().map(|message| format!("{message}\n")));
        status = status.max(report.status);
    }
    Output { status: status.exit_code().into(), ..output }
}

/// Compares output with the lines expected, as `check` does.
pub fn same_answers(expected: &[&str], stdout: &str) -> Result<(), String> {
    let actual: Vec<&str> = stdout.lines().collect();
    let closes = |line: &&str| line.starts_with("-- ");
    let same_query = |(wanted, got): (&[&str], &[&str])| {
        let mut left = got.to_vec();
        let mut take = |line| left.iter().position(|each| each == line).map(|at| left.swap_remove(at)).is_some();
        wanted.len() == got.len() && wanted.iter().filter(|line| **line != "*").all(&mut take)
    };
    if expected.len() == actual.len()
        && expected.split_inclusive(closes).zip(actual.split_inclusive(closes)).all(same_query)
    {
        return Ok(());
    }
    Err(format!("expected:\n{}\ngot:\n{}", expected.join("\n"), actual[..actual.len().min(200)].join("\n")))
}

/// The top of the repository.
pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// The files under `folder` with this extension, in order.
pub fn files_under(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let paths = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().map(|entry| entry.unwrap().into_path());
    paths.filter(|path| path.is_file() && path.extension().is_some_and(|each| each == extension)).collect()
}

/// The binary, set to run at the top of the repository and to ignore the user's colours and history.
pub fn binary() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_relish"));
    command.current_dir(root()).env_remove("NO_COLOR").env_remove("CLICOLOR_FORCE").env("RELISH_HISTORY", "");
    command
}

/// Runs the binary with no input.
pub fn relish(arguments: &[&str]) -> Output {
    finish(binary().args(arguments), "")
}

/// Runs `command` to its end, with `input` piped in.
pub fn finish(command: &mut Command, input: impl AsRef<[u8]>) -> Output {
    let command = std::mem::replace(command, Command::new(""));
    let output = assert_cmd::Command::from_std(command).write_stdin(input.as_ref()).timeout(PATIENCE).output().unwrap();
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    Output { stdout: text(&output.stdout), stderr: text(&output.stderr), status: output.status.code().unwrap_or(-1) }
}

/// A temporary folder that holds these files, each given as its relative path and its text.
pub fn folder(files: &[(&str, &str)]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }
    folder
}

/// The step limit turns a search that runs on into a failure.
pub fn within(steps: u64) -> Settings {
    settings(|it| it.limits.max_steps = Some(steps))
}

/// The first of these programs that is installed.
pub fn program(names: &[&str]) -> Option<Command> {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let mut places = names.iter().flat_map(|name| std::env::split_paths(&path).map(move |folder| folder.join(name)));
    let found = places.find(|place| place.is_file());
    if found.is_none() {
        skip(&format!("{} is not on PATH", names[0]));
    }
    found.map(Command::new)
}

/// Only outside CI may a test lack what it needs.
pub fn skip(why: &str) {
    assert!(std::env::var_os("CI").is_none(), "{why}");
    // Unlike `eprintln!`, this is not hidden when the test passes.
    std::io::Write::write_all(&mut std::io::stderr(), format!("skipped a test: {why}\n").as_bytes()).unwrap();
}

pub fn system() -> Arc<dyn World> {
    Arc::new(System)
}
