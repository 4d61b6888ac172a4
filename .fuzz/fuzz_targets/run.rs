//! Any text is refused with a message, or runs to its end under a step limit.

#![no_main]

use relish::{Integers, Outcome, Session, Source, Strategy};

const STRATEGIES: [Strategy; 3] = [Strategy::Interleave, Strategy::BreadthFirst, Strategy::DepthFirst];
const INTEGERS: [Integers; 3] = [Integers::All, Integers::Symbolic, Integers::Witness];
const PROGRAMS_PER_SESSION: u32 = 500;

thread_local! {
    /// Loading the prelude takes longer than most inputs do, so a session serves many, each in the first scope.
    static SESSION: std::cell::RefCell<(Session, u32)> = Default::default();
}

fn run(session: &mut Session, text: &str) {
    let settings = session.settings_mut();
    // The length picks the settings, so that every input is still a script that `relish` can run.
    settings.strategy = STRATEGIES[text.len() % 3];
    settings.integers = INTEGERS[text.len() / 3 % 3];
    settings.limits.max_steps = Some(500);
    let mut script = match session.load(Source::text("fuzz.rel", text)) {
        Ok(script) => script,
        Err(error) => return assert!(error.to_string().contains("error")),
    };
    while let Some(outcome) = session.run_next(&mut script) {
        let report = match outcome {
            Outcome::Done(report) => report,
            Outcome::Answers(mut answers) => {
                answers.by_ref().take(20).for_each(|answer| assert!(!answer.to_string().is_empty()));
                answers.report()
            }
        };
        report.messages.iter().for_each(|message| assert!(!message.to_string().is_empty()));
    }
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    // An import would read whatever file the fuzzer happened to name.
    if text.contains("import") {
        return;
    }
    SESSION.with_borrow_mut(|(session, uses)| {
        *uses += 1;
        if *uses % PROGRAMS_PER_SESSION == 0 {
            *session = Session::new();
        }
        let scope = session.scope().clone();
        run(session, text);
        session.replace_scope(scope);
    });
});
