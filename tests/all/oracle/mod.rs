//! Holds the engine to the five guarantees on generated programs, against an evaluator that shares no code with it.
//!
//! `RELISH_ORACLE=FROM..TO` picks the seeds, for a long run or to see one failure again.

mod answer;
pub mod choices;
mod evaluate;
mod expressions;
mod generate;
mod laws;
mod library;
mod print;
mod tabled;
mod tree;
mod warnings;

use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};

use choices::Choices;
use laws::{Broken, Tally};
use relish::{Session, Source};

const QUICK: Range<u64> = 0..2_000;
const MOST_FAILURES: usize = 8;
/// A search that runs on takes seconds to fail, and shrinking may try it thousands of times.
const TIME_TO_SHRINK: Duration = Duration::from_secs(20);
/// A session keeps all the code that it was ever given.
const PROGRAMS_PER_SESSION: u64 = 256;

fn session() -> Session {
    let mut session = Session::new();
    session.define(Source::text("declarations.rel", tree::DECLARATIONS)).unwrap();
    session
}

fn examine(session: &mut Session, choices: &mut Choices, seed: u64, tally: &mut Tally) -> Result<(), Broken> {
    let (program, mut asked) = (generate::program(choices), String::new());
    let verdict = catch_unwind(AssertUnwindSafe(|| laws::examine(session, &program, seed, tally, &mut asked)));
    let verdict = verdict.unwrap_or_else(|_| {
        *session = self::session();
        Err(Broken { law: "no panic", details: String::new() })
    });
    verdict.map_err(|Broken { law, details }| Broken { law, details: format!("{details}\n{asked}") })
}

/// The report of the simplest program that can be found to break the same law.
fn shrunk(choices: Choices, seed: u64, law: &str) -> String {
    let mut session = session();
    let mut examine = |choices: &mut Choices| examine(&mut session, choices, seed, &mut Tally::default()).err();
    let started = Instant::now();
    let mut simplest = choices.shrink(|choices| {
        started.elapsed() < TIME_TO_SHRINK && examine(choices).is_some_and(|broken| broken.law == law)
    });
    examine(&mut simplest).map_or("only after other programs".into(), |broken| broken.details)
}

fn seeds() -> Range<u64> {
    let Ok(text) = std::env::var("RELISH_ORACLE") else { return QUICK };
    let range = text.split_once("..").and_then(|(from, to)| Some(from.parse().ok()?..to.parse().ok()?));
    range.expect("RELISH_ORACLE should be a range of seeds, such as 0..1000000")
}

fn examine_all() {
    let (mut session, mut tally, mut failures) = (session(), Tally::default(), 0);
    for seed in seeds() {
        if seed % PROGRAMS_PER_SESSION == 0 {
            session = self::session();
        }
        let mut choices = Choices::seeded(seed);
        if let Err(Broken { law, .. }) = examine(&mut session, &mut choices, seed, &mut tally) {
            println!("seed {seed} breaks \"{law}\":");
            println!("{}", shrunk(choices, seed, law));
            failures += 1;
            assert!(failures < MOST_FAILURES, "gave up at seed {seed}");
        }
        if (seed + 1) % 50_000 == 0 || seed + 1 == seeds().end {
            println!("up to seed {seed}: {failures} failures, {tally:?}");
        }
    }
    assert_eq!(failures, 0);
    if seeds() == QUICK {
        let Tally { runs, exhausted, answers, constrained_answers, solutions, non_solutions, .. } = tally;
        assert!(exhausted > runs / 2 && answers > runs && constrained_answers > answers / 20, "{tally:?}");
        assert!(solutions > non_solutions / 10, "{tally:?}");
    }
}

#[test]
fn generated_programs_keep_the_guarantees() {
    // The evaluator recurses as deep as the programs do.
    std::thread::Builder::new().stack_size(256 << 20).spawn(examine_all).unwrap().join().unwrap();
}
