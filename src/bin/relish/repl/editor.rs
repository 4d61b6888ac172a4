//! Reads lines and keys from a terminal, with rustyline.
//!
//! Invariant: one rustyline editor reads every key, those at a pause too, so that none typed ahead is lost.

use std::borrow::Cow;
use std::cell::Cell;
use std::io;
use std::sync::{Arc, Mutex};

use anyhow::{Context, Result};
use colored::Colorize;
use relish::repl::{Completer, Completion, Line, PAGE};
use relish::text::matching_bracket;
use rustyline::completion::{self, FilenameCompleter, Pair};
use rustyline::error::ReadlineError;
use rustyline::highlight::{CmdKind, Highlighter};
use rustyline::history::MemHistory;
use rustyline::{
    Behavior, Cmd, CompletionType, ConditionalEventHandler, Config, Event, EventContext, EventHandler, Helper, Hinter,
    KeyCode, KeyEvent, RepeatCount, Validator,
};

use super::history::{self, History};
use crate::{console, styling};

const PAUSE: &str = "-- Enter: one more, Space: ten more, a: all, q: stop ";

pub struct Editor {
    rustyline: rustyline::Editor<Assistant, MemHistory>,
    history: History,
    /// What was typed at a pause but was not one of its keys. It starts the next line.
    carried: String,
}

impl Editor {
    pub fn new() -> Result<Self> {
        let config = Config::builder()
            .max_history_size(history::MOST_ENTRIES)?
            .completion_type(CompletionType::List)
            .completion_show_all_if_ambiguous(true)
            // Prompts stay on the terminal when the answers are piped.
            .behavior(if console::OUT.is_terminal { Behavior::Stdio } else { Behavior::PreferTerm })
            .build();
        let memory = MemHistory::with_config(&config);
        let mut rustyline = rustyline::Editor::with_history(config, memory).context("cannot use the terminal")?;
        rustyline.set_helper(Some(Assistant::default()));
        let (history, entries) = History::open();
        for entry in entries {
            rustyline.add_history_entry(entry)?;
        }
        Ok(Self { rustyline, history, carried: String::new() })
    }

    pub fn read(&mut self, prompt: &str, completer: Completer) -> Result<Line> {
        self.rustyline.set_helper(Some(Assistant { completer, marks_bracket: Cell::new(false) }));
        let carried = std::mem::take(&mut self.carried);
        match self.rustyline.readline_with_initial(&(prompt, prompt.bold().to_string()), (&carried, "")) {
            Ok(text) => Ok(Line::Text(text)),
            Err(ReadlineError::Interrupted) => Ok(Line::Interrupted),
            Err(ReadlineError::Eof) => Ok(Line::End),
            Err(ReadlineError::Io(error)) if error.kind() == io::ErrorKind::InvalidData => {
                console::error("that input is not UTF-8, so the line was dropped");
                Ok(Line::Interrupted)
            }
            Err(error) => Err(error).context("cannot read from the terminal"),
        }
    }

    pub fn remember(&mut self, entry: &str) {
        if self.rustyline.add_history_entry(entry).unwrap_or(false) {
            self.history.append(entry);
        }
    }

    /// The answer is "no" unless a person types "y".
    pub fn confirm(&mut self, question: &str) -> bool {
        let answer = self.read(&format!("{question} [y/N] "), Completer::default());
        matches!(answer, Ok(Line::Text(text)) if matches!(text.trim().to_lowercase().as_str(), "y" | "yes"))
    }

    /// Asks how many more answers to show.
    pub fn pause(&mut self) -> u64 {
        match self.read_key(PAUSE).as_deref() {
            Some("") => 1,
            Some(" ") => PAGE,
            Some("a") => u64::MAX,
            Some("q") | None => 0,
            Some(other) => {
                self.carried = other.to_owned();
                0
            }
        }
    }

    /// Shows `prompt` until one key is pressed. Enter gives the empty string, and Ctrl-C or Ctrl-D gives nothing.
    fn read_key(&mut self, prompt: &str) -> Option<String> {
        let pressed = Arc::new(Mutex::new(None));
        self.rustyline.bind_sequence(Event::Any, EventHandler::Conditional(Box::new(OneKey(Arc::clone(&pressed)))));
        let line = self.rustyline.readline(&(prompt, prompt.reversed().to_string()));
        self.rustyline.unbind_sequence(Event::Any);
        if console::ERR.moves_cursor {
            let rows = prompt.len() / console::width().unwrap_or(usize::MAX) + 1;
            console::write_err(&format!("\x1b[{rows}A\r\x1b[J"));
        }
        let key = pressed.lock().ok()?.take();
        key.map(String::from).or(line.ok())
    }
}

/// Ends the line at its first character, and keeps that.
struct OneKey(Arc<Mutex<Option<char>>>);

impl ConditionalEventHandler for OneKey {
    fn handle(&self, event: &Event, _: RepeatCount, _: bool, context: &EventContext<'_>) -> Option<Cmd> {
        match *event.get(0)? {
            // After a paste, the line is edited like any other.
            _ if !context.line().is_empty() => None,
            KeyEvent(KeyCode::Char(key), modifiers) if modifiers.is_empty() => {
                *self.0.lock().ok()? = Some(key);
                Some(Cmd::AcceptLine)
            }
            KeyEvent(KeyCode::Char(_) | KeyCode::Enter | KeyCode::BracketedPasteStart, _) => None,
            _ => Some(Cmd::Noop),
        }
    }
}

#[derive(Default, Helper, Hinter, Validator)]
struct Assistant {
    completer: Completer,
    /// False for the last drawing of a line, which stays on the screen.
    marks_bracket: Cell<bool>,
}

impl completion::Completer for Assistant {
    type Candidate = Pair;

    fn complete(&self, line: &str, cursor: usize, _: &rustyline::Context<'_>) -> rustyline::Result<(usize, Vec<Pair>)> {
        let pair = |word: String| Pair { display: word.clone(), replacement: word };
        match self.completer.complete(&line[..cursor]) {
            // rustyline counts its candidates in 16 bits.
            Completion::Words(start, words) => Ok((start, words.into_iter().take(10_000).map(pair).collect())),
            Completion::Path => FilenameCompleter::new().complete_path(line, cursor),
        }
    }
}

impl Highlighter for Assistant {
    fn highlight<'line>(&self, line: &'line str, cursor: usize) -> Cow<'line, str> {
        let marked = self.marks_bracket.get().then(|| matching_bracket(line, cursor)).flatten();
        styling::highlight(line, marked)
    }

    fn highlight_char(&self, _: &str, _: usize, kind: CmdKind) -> bool {
        self.marks_bracket.set(kind != CmdKind::ForcedRefresh);
        console::OUT.colour
    }
}
