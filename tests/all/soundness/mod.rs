//! `analyze` and `reach` against ordinary runs of random programs. `RELISH_SEEDS=FROM..TO` tries other programs.

mod covers;
mod grading;
mod programs;

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::ops::Range;
use std::rc::Rc;

use covers::covers;
use programs::Generator;
use relish::tools::{Analysis, Reached, Target, reach};
use relish::{Session, Source};

use crate::support::system;

const STEPS: u64 = 5000;

fn seeds(usual: Range<u64>) -> Range<u64> {
    let Ok(text) = std::env::var("RELISH_SEEDS") else { return usual };
    let (from, to) = text.split_once("..").unwrap();
    from.parse().unwrap()..to.parse().unwrap()
}

/// A random program, and what came of running it on a few inputs.
struct Trial {
    program: String,
    /// The seed and the program, for a failure to show.
    text: String,
    session: Session,
    lines: Rc<RefCell<BTreeSet<usize>>>,
    /// Each as `Ok(value)` or `Error(value)`.
    outcomes: BTreeSet<String>,
    faulted: bool,
}

impl Trial {
    fn new(seed: u64) -> Self {
        let mut generator = Generator::new(seed);
        let (program, mut session) = (generator.program(), Session::new());
        let mut script = session.load(Source::text("random.rel", &program)).unwrap_or_else(|error| panic!("{error}"));
        assert!(session.run_next(&mut script).is_none());
        session.settings_mut().limits.max_steps = Some(STEPS);
        let lines = Rc::new(RefCell::new(BTreeSet::new()));
        let seen = Rc::clone(&lines);
        session.on_debug(move |line| _ = seen.borrow_mut().insert(line.parse().unwrap()));
        let text = format!("seed {seed}:\n{program}");
        let mut trial = Self { program, text, session, lines, outcomes: BTreeSet::new(), faulted: false };
        (0..25).for_each(|_| trial.run(&format!("main {}", generator.inputs())));
        trial
    }

    fn run(&mut self, call: &str) {
        let mut answers = self.session.query(&format!("grab 20 (outcome (fun _ -> {call}))")).unwrap();
        self.outcomes.extend(answers.by_ref().map(|answer| answer.to_string()));
        self.faulted |= answers.first_fault().is_some();
    }
}

#[test]
fn analyze_lists_every_outcome_and_calls_no_line_dead_that_runs() {
    let (mut outcomes, mut faults, mut dead) = (0, 0, 0);
    for seed in seeds(0..150) {
        let Trial { program, text, lines, outcomes: seen, faulted, .. } = Trial::new(seed);
        let analyze = |only: &[String]| Analysis::new(system(), Source::text("random.rel", &program), only, &|_| {});
        // With `main` alone as a root, the other functions are analysed only on what it passes them.
        let of_main = analyze(&["main".to_owned()]).unwrap();
        let summary = &of_main.summaries()[0];
        for outcome in &seen {
            let (kind, value) = outcome.strip_suffix(')').and_then(|text| text.split_once('(')).unwrap();
            let listed = if kind == "Ok" { &summary.results } else { &summary.raises };
            assert!(listed.iter().any(|set| covers(set, value)), "{text}\n{outcome} is not in\n{summary}");
        }
        assert!(summary.faults || !faulted, "{text}");
        for (_, warning) in analyze(&[]).unwrap().warnings().filter(|(kind, _)| *kind == "dead-code") {
            let probes = program[warning.place().unwrap().bytes.clone()].split("debug ").skip(1);
            for line in probes.map(|rest| rest.split(' ').next().unwrap().parse::<usize>().unwrap()) {
                assert!(!lines.borrow().contains(&line), "{text}\nline {line} runs");
                dead += 1;
            }
        }
        (outcomes, faults) = (outcomes + seen.len(), faults + usize::from(faulted));
    }
    assert!(outcomes > 300 && faults > 0 && dead > 100, "too little was checked: {outcomes}, {faults}, {dead}");
}

#[test]
fn reach_finds_only_calls_that_get_there_and_refutes_no_line_that_runs() {
    let (mut found, mut refuted, mut stopped) = (0, 0, 0);
    for seed in seeds(0..25) {
        let mut trial = Trial::new(seed);

        let (text, ran) = (trial.text.clone(), trial.lines.take());
        for (line, _) in text.lines().enumerate().filter(|(_, code)| code.starts_with("  let _ = debug")) {
            let (mut target, mut results) = (Target::line(line), Vec::new());
            (target.budget, target.effort, target.max_steps) = (20, 200_000, STEPS);
            let mut keep = |result| {
                results.push(result);
                Ok(())
            };
            reach(system(), Source::text("random.rel", &trial.program), &target, &|_| {}, &mut keep).unwrap();
            match &results[..] {
                [Reached::By(_, call)] => {
                    trial.run(call);
                    assert!(trial.lines.take().contains(&line), "{text}\n{call} misses line {line}");
                    found += 1;
                }
                [Reached::Unreachable] => {
                    assert!(!ran.contains(&line), "{text}\nline {line} runs");
                    refuted += 1;
                }
                [Reached::Stopped(_)] => stopped += 1,
                other => panic!("{text}\nline {line}: {other:?}"),
            }
        }
    }
    eprintln!("{found} found, {refuted} refuted, {stopped} stopped");
    assert!(found > 5 * stopped && refuted > stopped, "{found} found, {refuted} refuted, {stopped} stopped");
}
