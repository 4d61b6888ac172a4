//! `relish learn`: the built-in course, a learner's folder, and a teacher's own exercises.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ExitStatus, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;

use rayon::prelude::*;
use relish::course::{Course, Workspace};
use relish::{Limits, MemoryLimit, Source};
use serde_json::Value;
use wait_timeout::ChildExt;

use crate::support::{Output, PATIENCE, binary, files_under, finish, folder, objects, root, system};

const DOUBLE: &str = "\
-- Doubling
--
-- Write `double`.

--# starter
let double n = error Todo
--# hint
-- Add.
--# solution
let double n = n + n
--# mistake differs: double
let double n = n * n
--# checks
spec double (n : Int)
";

const APART: &str = "\
-- Apart
--# starter
let apart x y = true
--# solution
let apart x y = (x, y) != (2, 1)
--# checks
exists x y. apart x y
";

fn learn(folder: &Path, arguments: &str) -> Output {
    finish(binary().current_dir(folder).arg("learn").args(arguments.split(' ')), "")
}

fn verdicts(folder: &Path, arguments: &str) -> Vec<Value> {
    let output = learn(folder, &format!("check {arguments} --json"));
    objects(&output)
}

/// A folder with a teacher's `course`, and a learner's `work` made from it.
fn classroom() -> tempfile::TempDir {
    let room = folder(&[("course/2-double.rel", DOUBLE), ("course/10-apart.rel", APART)]);
    assert_eq!(learn(room.path(), "init work --course course").status, 0);
    room
}

#[test]
fn the_built_in_course_is_the_folder() {
    let ids = |course: Course| course.exercises.into_iter().map(|exercise| exercise.id).collect::<Vec<_>>();
    assert_eq!(ids(Course::built_in(&system())), ids(Course::read(&system(), &root().join("course")).unwrap()));
    assert!(Course::built_in(&system()).exercises.len() >= 40);
}

#[test]
fn solutions_pass_and_starters_and_mistakes_fail_as_they_say() {
    let exercises = Course::built_in(&system()).exercises;
    let faults: Vec<String> = exercises.par_iter().flat_map(|exercise| exercise.faults(&Limits::default())).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n\n"));
    assert!(exercises.iter().all(|exercise| !exercise.hints().is_empty() && !exercise.task().is_empty()));
}

#[test]
fn each_kind_of_failure_reads_well() {
    let attempts = [
        ("conditions", "let clamp lo hi x = if x > hi then hi else x"),
        ("recursion", "letrec count x xs = count x xs"),
        ("functions", "let perimeter w h = w + \"h\""),
        ("functions", "let perimetre w h = 2 * (w + h)"),
        ("functions", "let perimeter w h = 2 * (w + hh)"),
        ("grandparent", "let grandparent g c = error Todo"),
        ("either", "let beats a b = (a, b) == (Rock, Scissors) || (a, b) == (Scissors, Paper)"),
        ("siblings", "let sibling a b = exists p. parent p a && parent p b"),
        ("overlap", "let day_off day = either | weekend day | holiday day end"),
        ("accumulator", "let reversed xs ys = onto xs [] == ys"),
        ("waiting", "let founder p = not (exists q. p == (q, q))"),
        ("inhabitants", "let flip = Var(\"x\")"),
    ];
    let course = Course::built_in(&system());
    let message = |(name, answer): (&str, &str)| {
        let exercise = course.exercises.iter().find(|exercise| exercise.id[3..] == *name).unwrap();
        let text = exercise.answered(answer);
        format!("> {answer}\n{}\n", exercise.judge(Source::text("mine.rel", &text), &Limits::default()).unwrap_err())
    };
    insta::assert_snapshot!(attempts.map(message).join("\n"));
}

#[test]
fn answers_are_compared_by_the_values_that_they_cover() {
    let room = classroom();
    let verdict = |answer: &str| {
        fs::write(room.path().join("work/10-apart.rel"), answer).unwrap();
        verdicts(room.path(), "work --only apart").remove(0)
    };
    assert_eq!(verdict("let apart x y = x != 2 || y != 1")["passed"], true);
    assert_eq!(verdict("let apart x y = true")["extra"], "x = 2, y = 1");
    assert_eq!(verdict("let apart x y = x != 2")["failure"], "missing");
    assert_eq!(verdict("let apart x y = either | x != 2 | y != 1 end")["failure"], "repeated");
}

#[test]
fn editing_the_given_code_does_not_change_a_check() {
    let course = Course::built_in(&system());
    let exercise = course.exercises.iter().find(|exercise| exercise.id.ends_with("inhabitants")).unwrap();
    let text = "let has_type env e t = true\nlet wanted = 0\nlet flip = Var(1)";
    assert!(exercise.judge(Source::text("mine.rel", text), &Limits::default()).is_err());
}

#[test]
fn init_writes_starters_that_fail_and_keeps_a_learners_work() {
    let home = folder(&[("work/99-values.rel", "let minutes_per_day = 1440"), ("work/02-functions.rel", "")]);
    let exercises = Course::built_in(&system()).exercises;
    let wrote = format!("wrote {} exercises into work, and kept the 2 files", exercises.len() - 2);
    assert!(learn(home.path(), "init work").stdout.starts_with(&wrote));
    assert!(learn(home.path(), "init work").stdout.starts_with("wrote no exercises"));
    assert_eq!(fs::read_to_string(home.path().join("work/02-functions.rel")).unwrap(), "");

    let files = files_under(home.path(), "rel");
    assert_eq!(files.len(), exercises.len());
    assert!(files.iter().all(|file| !fs::read_to_string(file).unwrap().contains("--#")));
    let verdicts = verdicts(home.path(), "work");
    let passed: Vec<_> = verdicts.iter().filter(|each| each["passed"] == true).map(|each| &each["exercise"]).collect();
    assert_eq!((verdicts.len(), passed), (exercises.len(), vec![&Value::from("01-values")]));
    assert!(learn(home.path(), "hint work").stdout.starts_with("02-functions: Functions\nA rectangle"));
}

#[test]
fn a_file_passes_however_it_was_saved() {
    let room = classroom();
    let text = "-- größer\r\nlet double n =\r\n\t2 * n\r\n";
    let marked = format!("\u{FEFF}{text}");
    let little = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let big = marked.encode_utf16().flat_map(u16::to_be_bytes).collect();
    for bytes in [marked.clone().into_bytes(), little, big] {
        fs::write(room.path().join("work/2-double.rel"), bytes).unwrap();
        assert_eq!(learn(room.path(), "check work --only 2").status, 0);
    }
    fs::write(room.path().join("course/2-double.rel"), format!("\u{FEFF}{}", DOUBLE.replace('\n', "\r\n"))).unwrap();
    assert_eq!(learn(room.path(), "verify course").stdout, "sound   2-double\nsound   10-apart\n");
}

#[test]
fn a_folder_that_was_handed_out_needs_nothing_else() {
    let room = classroom();
    fs::remove_dir_all(room.path().join("course")).unwrap();
    fs::remove_file(room.path().join("work/10-apart.rel")).unwrap();
    let output = learn(room.path(), "check work");
    let lines = "failed  2-double  a result is wrong\n\
                 failed  10-apart  there is no file; `relish learn init work` writes it\n";
    assert_eq!((output.stdout.as_str(), output.status), (lines, 1));
    assert!(learn(room.path(), "init work").stdout.starts_with("wrote 1 exercise into"));
    assert_eq!(learn(&room.path().join("work"), "hint").stdout, "2-double: Doubling\nAdd.\n");
}

#[test]
fn an_exercise_that_ran_out_of_memory_beside_others_is_judged_again() {
    /// Reading it clears it, as if a neighbour had ended.
    static IN_USE: AtomicUsize = AtomicUsize::new(0);
    let mut limits = Limits::default();
    limits.max_memory = Some(MemoryLimit::new(1 << 30, || IN_USE.swap(0, Ordering::Relaxed)));

    let answer = "letrec count n = if n == 0 then 0 else 1 + count (n - 1)";
    for check in ["assert count 10000 == 10000", "count 10000", "exists n. count 10000 == n"] {
        let exercise = &format!("--# starter\n--# solution\n{answer}\n--# checks\n{check}\n");
        let course = folder(&[("1-first.rel", exercise), ("2-second.rel", exercise)]);
        let work = folder(&[("1-first.rel", answer), ("2-second.rel", answer)]);
        let workspace = Workspace::open(&system(), work.path(), Some(course.path())).unwrap();
        let judge_when_full = |positions: &[usize]| {
            IN_USE.store(usize::MAX, Ordering::Relaxed);
            Vec::from_iter(workspace.grade_all(positions, &[], &limits))
        };

        let alone = judge_when_full(&[0]).remove(0).1.unwrap_err().to_string();
        assert!(alone.contains("the memory limit"), "{alone}");
        assert_eq!(judge_when_full(&[0, 1]), [(0, Ok(())), (1, Ok(()))]);
    }
}

#[test]
fn a_title_has_no_space_around_it() {
    let course = folder(&[("1.rel", &DOUBLE.replace("-- Doubling", "--   Doubling up \t"))]);
    assert_eq!(Course::read(&system(), course.path()).unwrap().exercises[0].title(), "Doubling up");
}

#[test]
fn a_faulty_course_is_explained_to_its_author() {
    let faults = [
        ("--# hint", "--# hints", "1.rel:7: there is no section `hints`; did you mean `hint`?"),
        ("--# starter\n", "", "has no `--# starter` section"),
        ("spec double (n : Int)", "let unused = 1", "checks nothing"),
        ("spec double (n : Int)", "grab 2 (double 1)", "must start with `exists`"),
        ("spec double (n : Int)", "exists n. double n > 0", "the model's search has more than 10000 answers"),
        ("n + n", "n + m", "1.rel:10:20"),
        ("error Todo", "2 * n", "1.rel:5: this starter passes, but should fail"),
        ("differs: double", "missing", "this mistake should fail with `missing`, not `differs`"),
    ];
    for (right, wrong, message) in faults {
        let output = learn(folder(&[("1.rel", &DOUBLE.replace(right, wrong))]).path(), "verify .");
        assert!(output.status != 0 && format!("{}{}", output.stdout, output.stderr).contains(message), "{output:?}");
    }
}

#[test]
fn a_wrong_folder_or_name_is_explained() {
    let room = classroom();
    let slips = [
        ("check nowhere", "`relish learn init nowhere` makes it"),
        ("hint", "`.` holds no exercises"),
        ("check course", "`course` is a course, not a learner's folder"),
        ("init course", "`course` is a course, not a learner's folder"),
        ("hint work --only doubel", "did you mean `double`?"),
        ("init new --course nowhere", "cannot read the folder `nowhere`"),
    ];
    for (arguments, message) in slips {
        let output = learn(room.path(), arguments);
        assert!(output.status == 2 && output.stderr.contains(message), "{arguments}: {output:?}");
    }
    assert!(!room.path().join("new").exists());
}

/// `relish learn work`, running.
struct Watching {
    process: Child,
    lines: mpsc::Receiver<String>,
}

impl Watching {
    fn start(room: &Path) -> Self {
        let mut command = binary();
        command.current_dir(room).args(["learn", "work"]).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut process = command.spawn().unwrap();
        let (stdout, (sender, lines)) = (process.stdout.take().unwrap(), mpsc::channel());
        std::thread::spawn(move || {
            BufReader::new(stdout).lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
        });
        Self { process, lines }
    }

    fn wait_for(&self, text: &str) {
        while !self.lines.recv_timeout(PATIENCE).expect(text).contains(text) {}
    }

    fn enter(&self, line: &str) {
        writeln!(self.process.stdin.as_ref().unwrap(), "{line}").unwrap();
    }

    fn finish(mut self) -> ExitStatus {
        self.process.wait_timeout(PATIENCE).unwrap().expect("it ends")
    }
}

impl Drop for Watching {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

#[test]
fn watching_moves_on_as_files_are_saved() {
    let room = classroom();
    let save = |name: &str, text: &str| fs::write(room.path().join("work").join(name), text).unwrap();
    let watching = Watching::start(room.path());
    watching.wait_for("Exercise 1 of 2: Doubling");
    watching.enter("h");
    watching.wait_for("Add.");
    save("helper.rel", "let double n = 77");
    save("2-double.rel", "import \"helper.rel\"");
    watching.wait_for("actual:   77");
    save("helper.rel", "let double n = 2 * n");
    watching.wait_for("Passed: 2-double");
    watching.wait_for("Exercise 2 of 2: Apart");
    // As an editor that replaces the file does.
    save("draft", "let apart x y = [y, x] != [1, 2]");
    fs::rename(room.path().join("work/draft"), room.path().join("work/10-apart.rel")).unwrap();
    watching.wait_for("2 of 2 passed");
    assert!(watching.finish().success());
}

#[test]
fn a_long_check_holds_up_neither_a_save_nor_q_nor_ctrl_c() {
    // The right answer would take an hour to pass.
    let slow = "letrec count n = if n == 0 then 0 else count (n - 1)";
    let exercise = format!("--# starter\n--# solution\n{slow}\n--# checks\n{}", "count 4000000\n".repeat(20_000));
    let room = folder(&[("work/.course/1.rel", &exercise), ("work/1.rel", slow)]);
    let save = |text: &str| fs::write(room.path().join("work/1.rel"), text).unwrap();
    let watching = Watching::start(room.path());
    watching.wait_for("Checking...");
    save("let count n = 77");
    watching.wait_for("actual:   77");
    save(slow);
    watching.wait_for("Checking...");
    watching.enter("q");
    assert!(watching.finish().success());

    #[cfg(unix)]
    {
        let mut command = crate::terminal::command(room.path(), 80);
        command.args(["learn", "work"]);
        let mut terminal = crate::terminal::Terminal::spawn(command);
        terminal.wait_for("Checking...");
        terminal.send("\x03");
        assert_eq!(terminal.finish().1, -signal_hook::consts::SIGINT);
    }
}

/// Each that is listed has been read, and means what the model does.
#[test]
fn only_right_mutants_of_the_models_pass() {
    let exercises = Course::built_in(&system()).exercises;
    let (tried, survivors): (Vec<_>, Vec<_>) =
        exercises.iter().map(|it| it.surviving_mutants(&Limits::default())).unzip();
    assert!(tried.iter().sum::<usize>() > 500);
    insta::assert_snapshot!(survivors.concat().join("\n"));
}

#[test]
fn a_forbidden_name_counts_only_in_code_that_the_answer_runs() {
    let exercise = "--# starter\n--# solution\nletrec size xs = if xs == [] then 0 else 1 + size (tail xs)\n\
                    --# forbid length, *\n-- Count them yourself.\n--# hint\nFirst.\n--# hint\nSecond.\n--# checks\nsize [5]\n";
    let room = folder(&[("work/.course/1.rel", exercise)]);
    let verdict = |answer: &str| {
        fs::write(room.path().join("work/1.rel"), answer).unwrap();
        verdicts(room.path(), "work").remove(0)
    };
    for answer in [
        "let size xs = length xs",
        "let size = length",
        "let help = length\nlet size xs = help xs",
        "let size xs = 1 * 1",
    ] {
        let verdict = verdict(answer);
        assert!(
            verdict["failure"] == "forbidden" && verdict["message"].as_str().unwrap().contains("yourself"),
            "{verdict}"
        );
    }
    for answer in [
        "let size xs = 1 -- not length\nlength [1]",
        "let length xs = 1\nlet size xs = length xs",
        "let size length = 1",
    ] {
        assert_eq!(verdict(answer)["passed"], true, "{answer}");
    }
    let slip = folder(&[("course/1.rel", &exercise.replace("length,", "lenght"))]);
    assert!(learn(slip.path(), "verify course").stdout.contains("1.rel:4: `lenght` is no operator"));
    let [one, two] = ["", " --count 2"].map(|more| learn(room.path(), &format!("hint work --only 1{more}")).stdout);
    assert!(one.contains("First.") && !one.contains("Second.") && one.contains("--count 2"), "{one}");
    assert!(two.contains("Second.") && !two.contains("--count"), "{two}");
}

#[test]
fn a_class_is_graded_into_a_spreadsheet() {
    let room = folder(&[
        ("course/2-double.rel", DOUBLE),
        ("course/10-apart.rel", APART),
        ("class/=ann/10-apart.rel", "let apart x y = x != 2 || y != 1"),
        ("class/bob/10-apart.rel", "let apart x y = true"),
        ("class/bob/.course/10-apart.rel", DOUBLE),
        ("class/cy/notes.txt", ""),
    ]);
    let table = "folder,passed,2-double,10-apart\nclass/=ann,1,no-file,passed\nclass/bob,0,no-file,extra\nclass/cy,0,no-file,no-file\n";
    for folders in ["class", "class/=ann class/bob class/cy"] {
        let output = learn(room.path(), &format!("check {folders} --course course --csv -"));
        assert_eq!((output.status, output.stdout.as_str()), (1, table));
    }
    let output = learn(&room.path().join("class"), "check =ann bob --course ../course --csv marks.csv");
    assert_eq!(output.stdout, "=ann: 1 of 2 passed\nbob: 0 of 2 passed\n");
    assert!(fs::read_to_string(room.path().join("class/marks.csv")).unwrap().contains("\n'=ann,1,"));
    assert!(learn(room.path(), "check class/bob class/cy").stderr.contains("--course FOLDER"));
}
