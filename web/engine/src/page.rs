//! Tells the page what scripts and the prompt have to show.

use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

use relish::repl::{Extras, FORMATS, Frontend, Output, Repl, Runner};
use relish::{Error, Message, Session, Severity, Source, Status};
use serde::Deserialize;
use serde_json::json;

use crate::host::send;
use crate::world::Browser;

const MOST_RECALLED: usize = 100;

/// The flags of the `relish` command that the manual's examples use.
#[derive(Default, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct Options {
    format: Option<String>,
    max_steps: Option<u64>,
    /// In MiB.
    max_memory: Option<usize>,
}

struct Page;

fn say(kind: &str, text: &str) {
    send(&json!({ "kind": kind, "text": text }));
}

pub fn severity(message: &Message) -> &'static str {
    match message.severity() {
        Severity::Error => "error",
        Severity::Warning => "warning",
        _ => "note",
    }
}

fn tell(message: &Message) {
    let place = message.place().map(|place| json!({ "file": place.file, "line": place.line, "column": place.column }));
    send(&json!({ "kind": severity(message), "text": message.render(false), "place": place }));
}

fn complain(error: &Error) {
    match error {
        Error::Invalid(messages) => messages.iter().for_each(tell),
        Error::Failed(report) => report.messages.iter().for_each(tell),
        Error::Misuse(message) => tell(message),
        other => say("error", &format!("error: {other}")),
    }
}

impl Frontend for Page {
    fn show(&self, output: Output<'_>) -> Result<(), Error> {
        match output {
            Output::Answers(lines) => say("answers", &lines.join("\n")),
            Output::Source(text) => say("source", text),
            Output::Text(text) | Output::List(text) => say("text", text),
            Output::Reason(message) | Output::Message(message) => tell(message),
            Output::Report(report) => {
                report.closing_line.iter().for_each(|line| say("closing", line));
                report.messages.iter().for_each(tell);
            }
            Output::Error(error) => complain(error),
            Output::Log(text) => say("log", text),
        }
        Ok(())
    }

    fn pause(&self) -> u64 {
        0
    }

    /// A file that is written is a download, which replaces nothing.
    fn confirm(&self, _question: &str) -> bool {
        true
    }

    fn remember(&self, entry: &str) {
        say("entry", entry);
    }

    fn most_recalled(&self) -> usize {
        MOST_RECALLED
    }

    fn begin_item(&self, title: &str) {
        say("begin", title);
    }

    fn end_item(&self, number: usize, may_have_more: bool) {
        send(&json!({ "kind": "end", "number": number, "mayHaveMore": may_have_more }));
    }
}

fn runner(browser: &Arc<Browser>, options: &Options) -> Result<Runner, Error> {
    let (mut session, mut limits, mut extras) =
        (Session::in_world(browser.clone()), browser.limits(), Extras::default());
    limits.max_steps = options.max_steps;
    limits.max_memory.iter_mut().zip(options.max_memory).for_each(|(limit, mib)| limit.bytes = mib << 20);
    session.settings_mut().limits = limits;
    session.on_debug(|text| say("log", text));
    session.on_best(|text| say("best", text));
    extras.format =
        FORMATS.iter().find(|(name, _)| options.format.as_deref() == Some(name)).map_or(extras.format, |each| each.1);
    Runner::new(session, Rc::new(Page), extras)
}

pub fn repl(browser: &Arc<Browser>) -> Result<Repl, Error> {
    runner(browser, &Options::default()).map(Repl::new)
}

/// As `relish PATH...` does. Gives its exit status.
pub fn run_scripts(browser: &Arc<Browser>, paths: &[PathBuf], options: &Options) -> u8 {
    let sources: Vec<_> = paths.iter().map(Source::file).collect();
    let status = runner(browser, options).and_then(|mut runner| runner.run(&sources));
    status.inspect_err(complain).map_or_else(|error| error.exit_code(), Status::exit_code)
}
