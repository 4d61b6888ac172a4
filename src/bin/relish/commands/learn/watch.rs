//! Shows one exercise at a time, and checks it again whenever it is saved.
//!
//! Invariant: checks run on a thread of their own, so a slow one holds up neither `q` nor the next save. No verdict is
//! kept, since it may rest on a file that the exercise imports.

use std::collections::{BTreeSet, VecDeque};
use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Sender};
use std::thread;
use std::time::Duration;

use anyhow::Context;
use colored::Colorize;
use notify::{RecursiveMode, Watcher};
use relish::Limits;
use relish::course::{Failure, Workspace};

use super::{Result, hints_for, limits};
use crate::console;

/// A save may take several writes, so it counts once the folder has been quiet for this long.
const SETTLE: Duration = Duration::from_millis(100);
/// A check that takes longer is announced, and `q` waits no more for it.
const SLOW: Duration = Duration::from_millis(700);
const CLEAR_SCREEN: &str = "\x1b[H\x1b[2J";
const KEYS: &str = "Save to check. Or type h (hint), n (next), a number or q (quit), and Enter.";

/// An exercise and its verdict. None once every exercise is passed.
type Shown = Option<(usize, Result<(), Failure>)>;

enum Event {
    Typed(String),
    /// The name of a file in the folder.
    Changed(OsString),
    /// From the check that has this interrupt.
    Checked(Arc<AtomicBool>, Shown),
}

#[derive(Clone, Copy)]
enum Request {
    /// The first exercise that fails, from this one on and then from the top.
    From(usize),
    /// The same, and say so if this one has passed.
    Saved(usize),
    Only(usize),
}

struct Check {
    request: Request,
    interrupt: Arc<AtomicBool>,
    is_announced: bool,
}

struct Watch {
    workspace: Workspace,
    events: Sender<Event>,
    current: usize,
    /// An exercise, and how many hints have been asked for on it.
    hints: (usize, usize),
    running: Option<Check>,
}

pub fn run(workspace: Workspace, once: bool) -> anyhow::Result<()> {
    if once {
        return Ok(console::out(screen(&workspace, &judge(&workspace, Request::From(0), &limits())))?);
    }
    let (sender, events) = mpsc::channel();
    let _watcher = send_changes(&workspace, sender.clone())
        .with_context(|| format!("cannot watch {}; `--once` checks without watching", workspace.folder.display()))?;
    send_typed_lines(sender.clone());
    let mut watch = Watch { workspace, events: sender, current: 0, hints: (0, 0), running: None };
    watch.start(Request::From(0));
    let (mut typed, mut changed) = (VecDeque::new(), BTreeSet::new());
    let is_quit = |line: &str| matches!(line, "q" | "quit");
    loop {
        match events.recv_timeout(if changed.is_empty() { SLOW } else { SETTLE }) {
            Ok(Event::Typed(line)) => typed.push_back(line),
            Ok(Event::Changed(name)) => _ = changed.insert(name),
            Ok(Event::Checked(interrupt, _)) if interrupt.load(Ordering::Relaxed) => {}
            Ok(Event::Checked(_, shown)) => {
                watch.show(&shown)?;
                if shown.is_none() {
                    return Ok(());
                }
            }
            Err(_) if !changed.is_empty() => watch.recheck(&std::mem::take(&mut changed))?,
            Err(_) if typed.iter().any(|line| is_quit(line)) => return Ok(()),
            Err(_) => watch.announce()?,
        }
        // A command is about the exercise that the check will show.
        while let Some(line) = typed.pop_front_if(|_| watch.running.is_none()) {
            if is_quit(&line) {
                return Ok(());
            }
            watch.obey(&line)?;
        }
    }
}

/// Sends until the result is dropped.
fn send_changes(workspace: &Workspace, events: Sender<Event>) -> notify::Result<impl Watcher + use<>> {
    let mut watcher = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
        // A check reads the files, which must not start another.
        let paths = event.into_iter().filter(|event| !event.kind.is_access()).flat_map(|event| event.paths);
        for path in paths.filter(|path| path.extension().is_some_and(|extension| extension == "rel")) {
            let name = path.file_name().filter(|name| !name.as_encoded_bytes().starts_with(b"."));
            name.into_iter().for_each(|name| _ = events.send(Event::Changed(name.to_owned())));
        }
    })?;
    watcher.watch(&workspace.folder, RecursiveMode::NonRecursive)?;
    Ok(watcher)
}

/// Ctrl-D at a terminal quits. The end of other input does not, as in an editor's task pane, which gives none.
fn send_typed_lines(events: Sender<Event>) {
    let at_end = io::stdin().is_terminal().then(|| "q".to_owned());
    thread::spawn(move || {
        let mut lines = io::stdin().lines().map_while(Result::ok).chain(at_end);
        lines.try_for_each(|line| events.send(Event::Typed(line.trim().to_owned())).ok())
    });
}

fn judge(workspace: &Workspace, request: Request, limits: &Limits) -> Shown {
    match request {
        Request::Only(position) => Some((position, workspace.judge(position, limits))),
        Request::From(start) | Request::Saved(start) => {
            workspace.next_failure(start, limits).map(|(position, failure)| (position, Err(failure)))
        }
    }
}

impl Watch {
    /// Takes the place of the check that is running, if one is.
    fn start(&mut self, request: Request) {
        let interrupt = Arc::new(AtomicBool::new(false));
        if let Some(old) = self.running.replace(Check { request, interrupt: interrupt.clone(), is_announced: false }) {
            old.interrupt.store(true, Ordering::Relaxed);
        }
        let (workspace, events, mut limits) = (self.workspace.clone(), self.events.clone(), limits());
        limits.interrupt = Some(interrupt.clone());
        thread::spawn(move || events.send(Event::Checked(interrupt, judge(&workspace, request, &limits))).ok());
    }

    fn announce(&mut self) -> Result<()> {
        let Some(check) = self.running.as_mut().filter(|check| !check.is_announced) else { return Ok(()) };
        check.is_announced = true;
        console::out("Checking... Save again to start afresh, or type q and Enter to quit.".dimmed().to_string())
    }

    /// The learner chooses an exercise by saving it.
    fn recheck(&mut self, changed: &BTreeSet<OsString>) -> Result<()> {
        self.workspace.find_files()?;
        let files = self.workspace.files();
        let is_saved = |&position: &usize| files[position].file_name().is_some_and(|name| changed.contains(name));
        self.current = [self.current].into_iter().chain(0..files.len()).find(is_saved).unwrap_or(self.current);
        self.start(Request::Saved(self.current));
        Ok(())
    }

    fn obey(&mut self, command: &str) -> Result<()> {
        match command {
            "h" | "hint" => {
                self.hints = (self.current, if self.hints.0 == self.current { self.hints.1 + 1 } else { 1 });
                let exercise = &self.workspace.course.exercises[self.current];
                console::out(hints_for(exercise, self.hints.1, "type h again").yellow().to_string())?
            }
            "n" | "next" => self.start(Request::From(self.current + 1)),
            "" => self.recheck(&BTreeSet::new())?,
            wanted => match self.workspace.find(wanted) {
                Ok(position) => self.start(Request::Only(position)),
                Err(error) => console::out(format!("{error}\n{KEYS}"))?,
            },
        }
        Ok(())
    }

    /// Ends the check that is running.
    fn show(&mut self, shown: &Shown) -> Result<()> {
        let position = shown.as_ref().map(|(position, _)| *position);
        self.current = position.unwrap_or(self.current);
        let news = match self.running.take().map(|check| check.request) {
            Some(Request::Saved(saved)) if position != Some(saved) => {
                format!("{}\n\n", format!("Passed: {}", self.workspace.course.exercises[saved].id).green())
            }
            _ => String::new(),
        };
        let clear = if console::OUT.moves_cursor { CLEAR_SCREEN } else { "" };
        let keys = if shown.is_some() { format!("\n\n{}", KEYS.dimmed()) } else { String::new() };
        console::out(format!("{clear}{news}{}{keys}", screen(&self.workspace, shown)))
    }
}

fn screen(workspace: &Workspace, shown: &Shown) -> String {
    let total = workspace.files().len();
    let Some((position, verdict)) = shown else {
        return format!("That is the whole course: {total} of {total} passed.").green().to_string();
    };
    let exercise = &workspace.course.exercises[*position];
    let heading = format!("Exercise {} of {total}: {}", position + 1, exercise.title()).bold();
    let verdict = match verdict {
        Err(failure) => format!("{} {failure}", "Not yet:".red().bold()),
        Ok(()) => "Passed.".green().to_string(),
    };
    format!("{heading}\n{}\n\n{}\n\n{verdict}", workspace.files()[*position].display(), exercise.task())
}
