//! Shows one exercise at a time, and checks it again whenever it is saved.
//!
//! Files are compared by their contents, since some editors replace a file and some file systems keep coarse times.
//! Invariant: a verdict is forgotten as soon as a file that it may rest on changes.

use std::collections::BTreeMap;
use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use anyhow::Result;
use colored::Colorize;
use relish::core::read_source;
use relish::course::{Failure, Workspace};

use super::{hint_for, limits};
use crate::console;

const POLL: Duration = Duration::from_millis(200);
const CLEAR_SCREEN: &str = "\x1b[H\x1b[2J";
const KEYS: &str = "Save to check. Or type h (hint), n (next), a number or q (quit), and Enter.";

type Contents = BTreeMap<PathBuf, Vec<u8>>;

struct Watcher {
    workspace: Workspace,
    verdicts: Vec<Option<Result<(), Failure>>>,
    /// None once every exercise is passed.
    current: Option<usize>,
}

pub fn run(workspace: Workspace, once: bool) -> Result<()> {
    let mut watcher = Watcher { verdicts: vec![None; workspace.files().len()], workspace, current: None };
    let mut checked = watcher.contents()?;
    watcher.advance(0);
    if once {
        return console::out(watcher.screen());
    }
    watcher.show("")?;
    let (lines, mut seen) = (typed_lines(), checked.clone());
    while watcher.current.is_some() {
        match lines.recv_timeout(POLL) {
            Ok(line) if matches!(line.trim(), "q" | "quit") => break,
            Ok(line) => watcher.obey(line.trim())?,
            Err(RecvTimeoutError::Disconnected) => thread::sleep(POLL),
            Err(RecvTimeoutError::Timeout) => {}
        }
        // A save may take several writes, so a change counts once it has stood for one poll.
        let now = watcher.contents()?;
        if now == seen && now != checked {
            watcher.recheck(&checked, &now)?;
            checked.clone_from(&now);
        }
        seen = now;
    }
    Ok(())
}

/// Ctrl-D at a terminal quits. The end of other input does not, as in an editor's task pane, which gives none.
fn typed_lines() -> Receiver<String> {
    let (sender, receiver) = mpsc::channel();
    let at_end = io::stdin().is_terminal().then(|| "q".to_owned());
    thread::spawn(move || {
        io::stdin().lines().map_while(Result::ok).chain(at_end).try_for_each(|line| sender.send(line))
    });
    receiver
}

impl Watcher {
    fn contents(&mut self) -> Result<Contents> {
        let files = self.workspace.find_files()?.into_iter();
        Ok(files.filter_map(|file| read_source(&file).ok().map(|bytes| (file, bytes))).collect())
    }

    fn passes(&mut self, position: usize) -> bool {
        self.verdicts[position].get_or_insert_with(|| self.workspace.judge(position, &limits())).is_ok()
    }

    /// Moves to the first exercise that fails, from `start` on and then from the top.
    fn advance(&mut self, start: usize) {
        self.current = (start..self.verdicts.len()).chain(0..start).find(|&position| !self.passes(position));
    }

    fn recheck(&mut self, before: &Contents, now: &Contents) -> Result<()> {
        let files = self.workspace.files();
        let saved: Vec<usize> = (0..files.len()).filter(|&at| before.get(&files[at]) != now.get(&files[at])).collect();
        for (position, file) in files.iter().enumerate() {
            // The zeros of UTF-16 are left out, to find the word in any encoding.
            let text = now.get(file).map(|bytes| String::from_utf8_lossy(bytes).replace('\0', ""));
            let imports_a_file = text.is_some_and(|text| text.contains("import") && text.contains(".rel\""));
            if saved.contains(&position) || imports_a_file {
                self.verdicts[position] = None;
            }
        }
        // The learner chooses an exercise by saving it.
        let Some(position) =
            self.current.filter(|at| saved.is_empty() || saved.contains(at)).or(saved.first().copied())
        else {
            return Ok(());
        };
        self.advance(position);
        let id = &self.workspace.course.exercises[position].id;
        let news =
            if self.current == Some(position) { String::new() } else { format!("Passed: {id}").green().to_string() };
        self.show(&news)
    }

    fn obey(&mut self, command: &str) -> Result<()> {
        let Some(position) = self.current else { return Ok(()) };
        match command {
            "h" | "hint" => {
                return console::out(hint_for(&self.workspace.course.exercises[position]).yellow().to_string());
            }
            "n" | "next" => self.advance(position + 1),
            "" => {}
            wanted => match self.workspace.find(wanted) {
                Ok(position) => {
                    self.passes(position);
                    self.current = Some(position);
                }
                Err(error) => return console::out(format!("{error}\n{KEYS}")),
            },
        }
        self.show("")
    }

    fn show(&self, news: &str) -> Result<()> {
        let clear = if console::OUT.moves_cursor { CLEAR_SCREEN } else { "" };
        let news = if news.is_empty() { String::new() } else { format!("{news}\n\n") };
        let keys = if self.current.is_some() { format!("\n\n{}", KEYS.dimmed()) } else { String::new() };
        console::out(format!("{clear}{news}{}{keys}", self.screen()))
    }

    fn screen(&self) -> String {
        let total = self.verdicts.len();
        let Some(position) = self.current else {
            return format!("That is the whole course: {total} of {total} passed.").green().to_string();
        };
        let exercise = &self.workspace.course.exercises[position];
        let heading = format!("Exercise {} of {total}: {}", position + 1, exercise.title()).bold();
        let verdict = match &self.verdicts[position] {
            Some(Err(failure)) => format!("{} {failure}", "Not yet:".red().bold()),
            _ => "Passed.".green().to_string(),
        };
        format!("{heading}\n{}\n\n{}\n\n{verdict}", self.workspace.files()[position].display(), exercise.task())
    }
}
