//! A search that is shared among threads gives the answers of one that is not.

use relish::{Limits, Session, Settings, Source};

use crate::support::{check_with, relish, run, run_with, settings};

fn on_threads(threads: usize) -> Settings {
    settings(|it| it.threads = threads)
}

/// The searches here are long enough to be shared: `busy` sees to that.
const LIBRARY: &str = r#"
letrec busy n = n == 0 || busy (n - 1)
letrec bits n xs = if n == 0 then xs == [] else exists b rest. xs == b :: rest && either b == 0 | b == 1 end && bits (n - 1) rest
letrec after xs = match xs with | [] -> busy 200 | x :: rest -> match x with | 0 -> after rest | 1 -> after rest end end
let names = ["a long name that is no single word", 123456789012345678901234567890, fun x -> x]
"#;

#[track_caller]
fn same_on_threads(query: &str) {
    let source = format!("{LIBRARY}\n{query}");
    let alone = run(&source).stdout;
    for threads in [2, 5] {
        check_with(on_threads(threads), &source, &alone.lines().collect::<Vec<_>>());
    }
}

#[test]
fn a_finite_search_has_the_same_answers_and_is_still_a_proof() {
    same_on_threads("exists xs. bits 11 xs && after xs");
    same_on_threads("exists xs. bits 11 xs && after xs && sum xs == 12");
}

#[test]
fn constants_integers_and_inner_searches_cross_threads() {
    same_on_threads("exists xs name. bits 10 xs && after xs && member name (take 2 names) && nth 2 names true");
    same_on_threads("exists xs n. bits 11 xs && after xs && between 1 2 n");
    same_on_threads(
        "exists xs. grab all (exists y. member y [y]) != [] && bits 11 xs && after xs && not (exists r. xs == 1 :: r)",
    );
    same_on_threads("exists xs. grab all (exists y. y != 1) != [] && bits 11 xs && after xs");
}

#[test]
fn a_path_that_cannot_be_decided_on_one_thread_is_no_proof() {
    let source =
        format!("{LIBRARY}\nexists xs y. bits 11 xs && after xs && sum xs == 11 && not (exists z. y == (z, z))");
    let output = run_with(on_threads(2), &source);
    assert!(output.stdout.starts_with("-- stopped after 0 answers: a negation waits on `y`"), "{output:?}");
}

#[test]
fn a_shared_search_stops_at_a_limit_and_goes_on_without_repeats() {
    let mut session = Session::new();
    *session.settings_mut() = on_threads(2);
    session.settings_mut().limits.max_steps = Some(300_000);
    session.define(Source::text("library.rel", LIBRARY)).unwrap();
    let mut answers = session.query("exists xs. bits 12 xs && after xs").unwrap();
    let mut lines: Vec<String> = answers.by_ref().map(|answer| answer.to_string()).collect();
    assert!(!answers.is_exhausted() && lines.len() < 4096);
    answers.resume(None, &Limits::default());
    lines.extend(answers.by_ref().map(|answer| answer.to_string()));
    assert!(answers.is_exhausted());
    assert_eq!((lines.len(), lines.iter().collect::<std::collections::HashSet<_>>().len()), (4096, 4096));
}

/// One thread goes straight from a fork to its arms. Another has to take the steps that led there again.
#[test]
fn a_long_search_is_handed_to_the_threads() {
    let replays = |threads| {
        let mut session = Session::new();
        *session.settings_mut() = on_threads(threads);
        session.define(Source::text("library.rel", LIBRARY)).unwrap();
        let mut answers = session.query("exists x. busy 300000 && (x == 1 || x == 2)").unwrap();
        assert_eq!(answers.by_ref().count(), 2);
        answers.stats().replays
    };
    assert!(replays(2) > replays(1));
}

#[test]
fn a_shared_search_stops_at_its_count() {
    let source = format!("{LIBRARY}\ngrab 1500 (exists xs. bits 11 xs && after xs)");
    check_with(on_threads(2), &source, &[&["*"; 1500][..], &["-- 1500 answers"]].concat());
}

#[test]
fn the_constraints_that_an_inner_search_found_are_kept() {
    same_on_threads("exists x y. grab all (exists z. z != 1) == [y] && busy 300000 && member x [1, 2]");
}

#[test]
fn a_path_that_cannot_cross_threads_does_not_wait_for_an_endless_one_that_can() {
    let source = format!(
        "{LIBRARY}\nletrec tree x = either tree L(x) | tree R(x) end
grab 2 (exists x. either grab all (exists y. y != 1) != [] && busy 30000 && member x [1, 2] | tree x end)"
    );
    let mut settings = on_threads(2);
    settings.limits.max_steps = Some(5_000_000);
    check_with(settings, &source, &["x = 1", "x = 2", "-- 2 answers"]);
}

#[test]
fn a_thread_that_is_silent_for_one_long_step_has_not_failed() {
    same_on_threads(
        "letrec square n x = if n == 0 then x else square (n - 1) (x * x)
exists x. busy 300000 && either x == 1 | x == 2 && square 21 3 > 0 end",
    );
}

/// Left to right, the second arm tries 2^18 lists. Side searches replace it, and its old paths must not be given away.
#[test]
fn paths_that_a_side_search_has_replaced_stay_closed() {
    same_on_threads(
        "exists k xs. member k (range 1 20) && either xs == A | bits 18 xs &&
  (exists y. either y == 1 && xs == map (fun _ -> 1) (range 1 18) | y == 2 end && either y == 1 | y == 4 end) end",
    );
}

#[test]
fn a_search_that_only_a_side_search_can_end_ends_on_threads() {
    let tree = "letrec tree x = either tree L(x) | tree R(x) end\n";
    let clash = "tree x && either y == 1 | y == 2 end && either y == 3 | y == 4 end";
    same_on_threads(&format!("{tree}exists x y. busy 195000 && {clash}"));
    same_on_threads(&format!("{tree}exists k j. member k (range 1 1000) && either j == 0 | (exists x y. {clash}) end"));
}

#[test]
fn large_answers_are_not_saved_up() {
    let source = format!(
        "{LIBRARY}\nlet big = range 1 100000
grab 5 (exists x z y. busy 300000 && member x (range 1 200) && member z (range 1 200) && y == big)"
    );
    let output = relish(&["--any-order", "--jobs", "2", "--max-memory", "200", "-e", &source]);
    assert_eq!(output.stdout.lines().last(), Some("-- 5 answers"));
}
