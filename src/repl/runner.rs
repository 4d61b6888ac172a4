//! Runs items and shows what comes of them, the same way for a script and at the prompt.
//!
//! Invariant: the explanations that follow an item are never results, so they do not change a script's answers.

use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use super::format::{Lines, json_end};
use super::recall::Shelf;
use super::{Format, Frontend, Output, Result};
use crate::explain::{self, Question, Tree};
use crate::text::PLAIN;
use crate::{
    Answers, Error, Limit, Message, Outcome, Report, Script, Session, Severity, Source, Stats, Status, StopReason,
};

/// How many answers come before the first pause.
pub const PAGE: u64 = 10;

/// The bytes of answers that are shown at once.
const LONGEST_BATCH: usize = 32 << 10;

/// A tree's file holds this many queries.
const MOST_TREES: usize = 50;

/// How to write answers, and what to tell of each item beyond them.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Extras {
    /// How answers and closing lines are written.
    pub format: Format,
    /// A query's time, steps and memory.
    pub stats: bool,
    /// Its calls, choices and failures.
    pub trace: bool,
    /// Its search tree, in this [file](is_tree_file).
    pub tree: Option<PathBuf>,
    /// Why it has no answers, or why an `assert` fails.
    pub why: bool,
}

/// Whether the name ends in `.html`, `.dot` or `.txt`, and so asks for a format of search trees.
pub fn is_tree_file(path: &Path) -> bool {
    explain::Format::of(path).is_some()
}

/// A session and the front end that shows its work.
pub struct Runner {
    pub(super) session: Session,
    pub(super) frontend: Rc<dyn Frontend>,
    pub(super) pauses: bool,
    /// Whether the next query that has no answers is to be followed by a word on `:why`.
    pub(super) offers_why: bool,
    pub(super) last: Option<LastQuery>,
    /// The last query, or the last `let` or `assert` that went wrong.
    pub(super) question: Option<Question>,
    pub(super) shelf: Shelf,
    extras: Extras,
    trees: Vec<Tree>,
    queries: usize,
    /// Of all the items that have ended.
    worst: Status,
}

pub(super) struct LastQuery {
    /// None if the search ran out of memory, which it had to give back.
    pub answers: Option<Answers>,
    pub time: Duration,
    /// On the shelf.
    pub number: usize,
    stats: Stats,
}

impl Runner {
    /// # Errors
    /// If the tree's file cannot be written. It is emptied now, so that no old tree is left in it.
    pub fn new(mut session: Session, frontend: Rc<dyn Frontend>, extras: Extras) -> Result<Self, Error> {
        session.keeps_old_values = true;
        let (last, question, trees, worst) = (None, None, Vec::new(), Status::Success);
        let runner = Self {
            session,
            frontend,
            pauses: false,
            offers_why: false,
            last,
            question,
            shelf: Shelf::default(),
            extras,
            trees,
            queries: 0,
            worst,
        };
        runner.extras.tree.iter().try_for_each(|path| runner.write_trees(path, &[]))?;
        Ok(runner)
    }

    /// Runs scripts in order and in one scope, until an item ends them, and gives the worst status.
    ///
    /// # Errors
    /// If a script does not load, or output fails.
    pub fn run(&mut self, sources: &[Source<'_>]) -> Result<Status, Error> {
        for &source in sources {
            self.last = None;
            self.session.free_unused(Vec::new(), self.shelf.questions());
            let mut script = self.session.load(source)?;
            self.show_all(script.warnings())?;
            let goes_on = match self.run_items(&mut script) {
                // This is no failure, but it must not hide one that came before it.
                Err(error) if error.is_broken_pipe() => false,
                status => !status?.ends_script() && !script.is_cut_short(),
            };
            if !goes_on {
                break;
            }
        }
        Ok(self.worst)
    }

    /// Runs items until none is left or one ends the script, and gives the worst status.
    pub(super) fn run_items(&mut self, script: &mut Script) -> Result<Status> {
        let mut status = Status::Success;
        while !status.ends_script() {
            let started = self.now();
            let Some(outcome) = self.session.run_next(script) else { break };
            status = status.max(match outcome {
                Outcome::Done(report) => self.show_done(&report, script)?,
                Outcome::Answers(mut answers) => {
                    if self.extras.format == Format::Text {
                        answers.text_only();
                    }
                    let number = self.begin_item(&answers.question(self.session.settings()));
                    let header = Lines::new(self.extras.format, &answers).header(&answers);
                    header.iter().try_for_each(|header| self.frontend.show(Output::Text(header)))?;
                    let time = self.now() - started;
                    self.shelve_last();
                    self.show_answers(answers, time, number)?
                }
            });
            // An item may end before the engine looks at the flag.
            if self.take_interrupt() {
                status = Status::Interrupted;
            }
            self.worst = self.worst.max(status);
        }
        Ok(status)
    }

    /// Reports on a `let` or an `assert`.
    fn show_done(&mut self, report: &Report, script: &Script) -> Result<Status> {
        let failed = script.last_item.as_ref().filter(|_| report.status != Status::Success);
        let question = failed.and_then(|item| Question::of_item(item, self.session.settings()));
        let numbered = question.map(|question| (self.begin_item(&question), question));
        self.frontend.show(Output::Report(report))?;
        if let Some((number, question)) = numbered {
            self.explain(&question, report.status, report.status == Status::AssertFailed)?;
            self.end_item(number, &question, false);
        }
        Ok(report.status)
    }

    /// Shows answers as they come, then the closing line, and keeps the search as the last one. It has already taken
    /// `time`.
    pub(super) fn show_answers(&mut self, mut answers: Answers, time: Duration, number: usize) -> Result<Status> {
        let started = self.now();
        let mut allowed = if self.pauses && answers.wants_all() { PAGE } else { u64::MAX };
        let (writer, mut lines, mut bytes) = (Lines::new(self.extras.format, &answers), Vec::new(), 0);
        while allowed > 0
            && let Some(answer) = answers.next()
        {
            bytes += lines.push_mut(writer.answer(&answer)).len();
            allowed -= 1;
            // Answers that were found together are shown together, since a write can cost more than an answer.
            if allowed == 0 || bytes > LONGEST_BATCH || !answers.has_ready() {
                self.show_lines(&lines)?;
                lines.clear();
                bytes = 0;
            }
            if allowed == 0 {
                allowed = self.frontend.pause();
            }
        }
        if !lines.is_empty() {
            self.show_lines(&lines)?;
        }
        let (time, stats, report) = (time + (self.now() - started), answers.stats(), answers.report());
        self.show_end(&answers, &report)?;
        let (question, said_no) = (answers.question(self.session.settings()), answers.is_refuted());
        let is_kept = answers.stop_reason() != Some(&StopReason::Limit(Limit::Memory));
        let can_go_on =
            matches!(answers.stop_reason(), None | Some(StopReason::CountReached | StopReason::Interrupted));
        let may_have_more = can_go_on && !answers.is_exhausted() && report.status != Status::Error;
        let last = LastQuery { answers: is_kept.then_some(answers), time, number, stats };
        if self.extras.stats {
            self.frontend.show(Output::Log(&format!("stats: {}", self.cost(&last))))?;
        }
        self.last = Some(last);
        self.explain(&question, report.status, said_no)?;
        if said_no && report.status == Status::Success && !self.extras.why && std::mem::take(&mut self.offers_why) {
            self.show_all(&[Message::placeless(Severity::Note, "`:why` says why there are no answers", None)])?;
        }
        self.trace_and_draw(&question)?;
        self.end_item(number, &question, may_have_more);
        Ok(report.status)
    }

    fn show_lines(&self, lines: &[String]) -> Result {
        match self.extras.format {
            Format::Text => self.frontend.show(Output::Answers(lines)),
            // These are not source, so they must be neither coloured nor wrapped.
            Format::Json | Format::Csv => self.frontend.show(Output::Text(&lines.join("\n"))),
        }
    }

    fn show_end(&self, answers: &Answers, report: &Report) -> Result {
        match self.extras.format {
            Format::Text => return self.frontend.show(Output::Report(report)),
            Format::Json => self.frontend.show(Output::Text(&json_end(answers)))?,
            Format::Csv => report.closing_line.iter().try_for_each(|line| self.frontend.show(Output::Log(line)))?,
        }
        self.frontend.show(Output::Report(&Report { closing_line: None, ..report.clone() }))
    }

    /// Explains an item that has just run. `said_no` tells that it is a query with no answers, or a failed `assert`.
    fn explain(&mut self, question: &Question, status: Status, said_no: bool) -> Result {
        // The Ctrl-C that stopped the item must not stop its report too. A second one does.
        if status == Status::Interrupted {
            self.take_interrupt();
        }
        self.question = Some(question.clone());
        let notes = match status {
            Status::Stopped | Status::Interrupted => explain::effort(&self.session.engine(), question),
            _ if said_no && self.extras.why => explain::why(&self.session.engine(), question),
            _ => Vec::new(),
        };
        notes.into_iter().try_for_each(|note| self.frontend.show(Output::Message(&self.session.message(note))))
    }

    fn trace_and_draw(&mut self, question: &Question) -> Result {
        let engine = self.session.engine();
        if self.extras.trace {
            let (title, trace) = (question.title(engine.program()), explain::trace(&engine, question, PLAIN));
            self.frontend.show(Output::Log(&format!("trace of {title}\n{trace}")))?;
        }
        let Some(path) = &self.extras.tree else { return Ok(()) };
        self.queries += 1;
        if self.queries <= MOST_TREES {
            // The file is whole after each query, since a later one may never end.
            self.trees.push(Tree::for_file(&engine, question));
            self.write_trees(path, &self.trees)?;
        } else if self.queries == MOST_TREES + 1 {
            let note = format!("{} holds only the first {MOST_TREES} queries", path.display());
            self.show_all(&[Message::placeless(Severity::Note, note, None)])?;
        }
        Ok(())
    }

    pub(super) fn write_trees(&self, path: &Path, trees: &[Tree]) -> Result {
        self.write(path, &explain::Format::of(path).unwrap_or(explain::Format::Text).render(trees))
    }

    pub(super) fn write(&self, path: &Path, text: &str) -> Result {
        self.session.world.write(path, text).map_err(Error::io(format!("write {}", path.display())))
    }

    pub(super) fn show_all(&self, messages: &[Message]) -> Result {
        messages.iter().try_for_each(|message| self.frontend.show(Output::Message(message)))
    }

    pub(super) fn cost(&self, LastQuery { time, stats, .. }: &LastQuery) -> String {
        let (milliseconds, steps, Stats { forks, replays, .. }) = (time.as_secs_f64() * 1000.0, stats.steps(), stats);
        let peak = self.frontend.peak_memory().map(|peak| format!(", {peak:.1} MiB peak memory")).unwrap_or_default();
        format!("{milliseconds:.3} ms CPU, {steps} steps, {forks} forks, {replays} replays{peak}")
    }

    fn now(&self) -> Duration {
        self.frontend.cpu_time().unwrap_or_else(|| self.session.world.now())
    }

    /// Whether the user has interrupted since this was last asked.
    pub(super) fn take_interrupt(&self) -> bool {
        self.session.settings().limits.interrupt.as_ref().is_some_and(|flag| flag.swap(false, Ordering::Relaxed))
    }
}
