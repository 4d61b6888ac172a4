//! A search with little room for open paths forgets and retries them, and still gives each answer once.

use std::collections::HashSet;

use relish::{MemoryLimit, Session, Source};

use crate::support::{PATIENCE, relish};

const LIBRARY: &str = "
letrec bits n xs = if n == 0 then xs == [] else exists b rest. xs == b :: rest && either b == 0 | b == 1 end && bits (n - 1) rest
letrec tree x = either tree L(x) | tree R(x) end
letrec bush x = either bush L(x) | bush M(x) | bush R(x) end
letrec word xs = either xs == [] | exists r. xs == 0 :: r && word r | exists r. xs == 1 :: r && word r end
";

/// A session with a memory limit that it never reaches, and that so only bounds its open paths.
fn with_limit(kib: usize) -> Session {
    let mut session = Session::new();
    session.settings_mut().limits.max_memory = Some(MemoryLimit::new(kib << 10, || 0));
    session.settings_mut().limits.timeout = Some(PATIENCE);
    session.define(Source::text("library.rel", LIBRARY)).unwrap();
    session
}

#[test]
fn a_finite_search_has_each_answer_once_and_is_still_a_proof() {
    for (query, count) in [
        ("exists xs. bits 12 xs && show xs != \"\" && sum xs >= 11", 13),
        ("exists xs. bits 10 xs", 1024),
        ("exists xs. bits 12 xs && length (chars (show xs)) == 0", 0),
    ] {
        for (kib, threads) in [(0, 1), (80, 1), (80, 2)] {
            let mut session = with_limit(kib);
            session.settings_mut().threads = threads;
            let mut answers = session.query(query).unwrap();
            let lines: Vec<String> = answers.by_ref().map(|answer| answer.to_string()).collect();
            assert!(answers.is_exhausted(), "{query}");
            assert_eq!((lines.len(), lines.iter().collect::<HashSet<_>>().len()), (count, count), "{query}");
        }
    }
}

#[test]
fn a_deep_answer_is_found_beside_an_endless_tree() {
    let query = "exists xs. either tree xs | word xs && show xs == \"[1, 0, 1, 1, 0, 1]\" end";
    let first = with_limit(20).query(query).unwrap().next().unwrap();
    assert_eq!(first.get("xs"), Some("[1, 0, 1, 1, 0, 1]"));
}

#[test]
fn open_paths_stay_few_while_nothing_is_found() {
    let open_paths = |kib: usize, query: &str| {
        let mut session = with_limit(kib);
        session.settings_mut().limits.max_steps = Some(100_000);
        let mut answers = session.query(query).unwrap();
        assert!(answers.next().is_none());
        answers.stats().open_paths
    };
    for query in ["exists x. tree x", "exists x. bush x"] {
        let unbounded = open_paths(1 << 21, query);
        // A fork with three arms adds two paths at once, and so steps over some of these bounds.
        for kib in 200..204 {
            let bounded = open_paths(kib, query);
            assert!(bounded * 5 < unbounded, "{query} within {kib} KiB: {bounded} of {unbounded}");
        }
    }
}

#[test]
fn a_fruitless_search_reaches_its_step_limit_and_not_the_memory_limit() {
    let output = relish(&["--max-memory", "32", "--max-steps", "1500000", "-e", LIBRARY, "-e", "exists x. tree x"]);
    assert!(output.stdout.contains("step limit"), "{output:?}");
}
