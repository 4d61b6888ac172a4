//! Runs items and prints what comes of them, the same way for a script and for the REPL.

use std::fmt;
use std::sync::atomic::Ordering;
use std::time::Duration;

use anyhow::Result;
use cpu_time::ProcessTime;
use relish::engine::{Limit, Stats, StopReason};
use relish::explain::Question;
use relish::{Answers, Outcome, Report, Script, Session, Settings, Status};

use crate::explaining::Explainer;
use crate::{console, memory, styling};

/// How many answers come before the first pause.
pub const PAGE: u64 = 10;

const LONGEST_WRITE: usize = 32 << 10;

/// Asks, at a pause, how many more answers to show: 0 stops the search.
pub type Pager<'a> = &'a mut dyn FnMut() -> u64;

pub struct Runner {
    pub session: Session,
    pub last: Option<LastQuery>,
    pub explainer: Explainer,
    /// Of all the items that have ended.
    pub worst: Status,
    print_stats: bool,
}

/// The query that ran last.
pub struct LastQuery {
    /// None if the search ran out of memory, which it had to give back.
    pub answers: Option<Answers>,
    pub cost: Cost,
}

#[derive(Clone, Copy, Default)]
pub struct Cost {
    cpu: Duration,
    stats: Stats,
}

impl fmt::Display for Cost {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Stats { forks, replays, .. } = self.stats;
        let (milliseconds, steps) = (self.cpu.as_secs_f64() * 1000.0, self.stats.steps());
        write!(formatter, "{milliseconds:.3} ms CPU, {steps} steps, {forks} forks, {replays} replays")?;
        memory::peak_mib().map_or(Ok(()), |peak| write!(formatter, ", {peak:.1} MiB peak memory"))
    }
}

impl Runner {
    pub fn new(settings: Settings, print_stats: bool, explainer: Explainer) -> Self {
        let mut session = Session::new();
        *session.settings_mut() = settings;
        session.keep_old_values();
        session.on_debug(|text| console::err(text));
        if console::ERR.moves_cursor {
            session.engine_mut().on_progress(Box::new(console::progress));
        }
        Self { session, last: None, explainer, worst: Status::Success, print_stats }
    }

    /// Runs items until none is left or one ends the script, and gives the worst status.
    pub fn run(&mut self, script: &mut Script, pager: Pager<'_>) -> Result<Status> {
        let mut status = Status::Success;
        while !status.ends_script() {
            let started = ProcessTime::now();
            let Some(outcome) = self.session.run_next(script) else { break };
            status = status.max(match outcome {
                Outcome::Done(report) => self.print_done(&report, script)?,
                Outcome::Answers(answers) => {
                    let cpu = started.elapsed();
                    // The search before this one must not count against the memory limit.
                    self.last = None;
                    self.print_answers(answers, cpu, pager)?
                }
            });
            // An item may end before the engine looks at the flag.
            if self.take_interrupt() {
                status = Status::Interrupted;
            }
            self.worst = self.worst.max(status);
        }
        console::break_silence();
        Ok(status)
    }

    /// Reports on a `let` or an `assert`.
    fn print_done(&mut self, report: &Report, script: &Script) -> Result<Status> {
        let status = print_report(report)?;
        let failed = script.last_item().filter(|_| status != Status::Success);
        if let Some(question) = failed.and_then(|item| Question::of_item(item, self.session.settings())) {
            self.explain(question, status, status == Status::AssertFailed);
        }
        Ok(status)
    }

    fn explain(&mut self, question: Question, status: Status, said_no: bool) {
        // The Ctrl-C that stopped the item must not stop its report too. A second one does.
        if status == Status::Interrupted {
            self.take_interrupt();
        }
        self.explainer.after_item(&self.session, question, status, said_no);
    }

    /// Prints answers as they come, then the closing line, and keeps the search as the last one. It has already
    /// taken `cpu`.
    fn print_answers(&mut self, mut answers: Answers, cpu: Duration, pager: Pager<'_>) -> Result<Status> {
        let started = ProcessTime::now();
        let mut allowed = if answers.wanted().is_none() { PAGE } else { u64::MAX };
        let mut lines = String::new();
        while allowed > 0
            && let Some(answer) = answers.next()
        {
            lines.extend([&styling::answer(answer.to_string()), "\n"]);
            allowed -= 1;
            // Answers that were found together are written together, since a write can cost more than an answer.
            if allowed == 0 || lines.len() > LONGEST_WRITE || !answers.search().has_ready() {
                console::write_out(&lines)?;
                lines.clear();
            }
            if allowed == 0 {
                allowed = pager();
            }
        }
        console::write_out(&lines)?;
        let cost = Cost { cpu: cpu + started.elapsed(), stats: answers.stats() };
        let status = print_report(&answers.report())?;
        if self.print_stats {
            console::err(format!("stats: {cost}"));
        }
        let question = answers.question(self.session.settings());
        let said_no = answers.is_exhausted() && answers.found() == 0;
        let kept = answers.stop_reason() != Some(&StopReason::Limit(Limit::Memory));
        self.last = Some(LastQuery { answers: kept.then_some(answers), cost });
        self.explain(question, status, said_no);
        self.explainer.after_query(&self.session)?;
        Ok(status)
    }

    /// Takes up the last search again, for `count` more answers or for all. None if there is no search to take up.
    pub fn resume(&mut self, count: Option<u64>, pager: Pager<'_>) -> Result<Option<Status>> {
        let Some(last) = &mut self.last else { return Ok(None) };
        let (Some(mut answers), cpu) = (last.answers.take(), last.cost.cpu) else { return Ok(None) };
        answers.resume(count, &self.session.settings().limits);
        self.print_answers(answers, cpu, pager).map(Some)
    }

    /// Whether Ctrl-C was pressed since this was last asked.
    pub fn take_interrupt(&self) -> bool {
        self.session.settings().limits.interrupt.as_ref().is_some_and(|flag| flag.swap(false, Ordering::Relaxed))
    }
}

fn print_report(report: &Report) -> Result<Status> {
    if report.status == Status::Interrupted {
        console::wipe_line();
    }
    if let Some(line) = &report.closing_line {
        console::out(styling::highlight(line, None))?;
    }
    report.messages.iter().for_each(console::message);
    Ok(report.status)
}
