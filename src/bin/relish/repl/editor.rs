//! Where the REPL's input comes from: rustyline on a terminal, and plain lines from a pipe.
//!
//! Invariant: one rustyline editor reads every key, those at a pause too, so that none typed ahead is lost.

use std::borrow::Cow;
use std::cell::Cell;
use std::fmt::Display;
use std::io::{self, IsTerminal};
use std::path::Path;
use std::sync::{Arc, Mutex};

use anyhow::{Context, Result};
use colored::Colorize;
use relish::syntax::{TokenKind, tokens};
use rustyline::error::ReadlineError;
use rustyline::highlight::{CmdKind, Highlighter};
use rustyline::history::MemHistory;
use rustyline::{
    Behavior, Cmd, Completer, CompletionType, ConditionalEventHandler, Config, Event, EventContext, EventHandler,
    Helper, Hinter, KeyCode, KeyEvent, RepeatCount, Validator,
};

use super::completion::Words;
use super::history::{self, History};
use super::pipe::Pipe;
use crate::runner::PAGE;
use crate::{console, styling};

const PAUSE: &str = "-- Enter: one more, Space: ten more, a: all, q: stop ";

pub enum Line {
    Text(String),
    Interrupted,
    End,
}

pub struct Editor {
    /// None for piped input, which has no prompts, pauses or history.
    terminal: Option<Terminal>,
    pipe: Pipe,
}

struct Terminal {
    rustyline: rustyline::Editor<Assistant, MemHistory>,
    history: History,
    /// What was typed at a pause but was not one of its keys. It starts the next line.
    carried: String,
}

impl Editor {
    pub fn new() -> Result<Self> {
        if !io::stdin().is_terminal() {
            return Ok(Self { terminal: None, pipe: Pipe::default() });
        }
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
        Ok(Self { terminal: Some(Terminal { rustyline, history, carried: String::new() }), pipe: Pipe::default() })
    }

    pub fn is_terminal(&self) -> bool {
        self.terminal.is_some()
    }

    /// Sets what Tab offers.
    pub fn set_words(&mut self, words: Words) {
        if let Some(assistant) = self.terminal.as_mut().and_then(|terminal| terminal.rustyline.helper_mut()) {
            assistant.words = words;
        }
    }

    /// A paste, or an entry from the history, may make one "line" hold several.
    pub fn read(&mut self, prompt: &str) -> Result<Line> {
        let Some(terminal) = &mut self.terminal else { return self.pipe.read() };
        let carried = std::mem::take(&mut terminal.carried);
        match terminal.rustyline.readline_with_initial(&(prompt, prompt.bold().to_string()), (&carried, "")) {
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
        if let Some(terminal) = &mut self.terminal
            && terminal.rustyline.add_history_entry(entry).unwrap_or(false)
        {
            terminal.history.append(entry);
        }
    }

    /// Fails if the file at `path`, which the user calls `name`, exists, unless a person agrees to replace it.
    pub fn confirm_replacing(&mut self, path: &Path, name: impl Display) -> Result<()> {
        if path.is_file() && !self.confirm(&format!("{name} exists. Replace it?"))? {
            anyhow::bail!("{name} exists, and was left as it is");
        }
        Ok(())
    }

    /// Asks a question whose answer is "no" unless a person types "y".
    fn confirm(&mut self, question: &str) -> Result<bool> {
        let answer = if self.is_terminal() { self.read(&format!("{question} [y/N] "))? } else { Line::End };
        Ok(matches!(answer, Line::Text(text) if matches!(text.trim().to_lowercase().as_str(), "y" | "yes")))
    }

    /// Asks how many more answers to show.
    pub fn pause(&mut self) -> u64 {
        let Some(terminal) = self.terminal.as_mut().filter(|_| console::OUT.is_terminal) else { return u64::MAX };
        match terminal.read_key(PAUSE).as_deref() {
            Some("") => 1,
            Some(" ") => PAGE,
            Some("a") => u64::MAX,
            Some("q") | None => 0,
            Some(other) => {
                terminal.carried = other.to_owned();
                0
            }
        }
    }
}

impl Terminal {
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

#[derive(Default, Completer, Helper, Hinter, Validator)]
struct Assistant {
    #[rustyline(Completer)]
    words: Words,
    /// False for the last drawing of a line, which stays on the screen.
    marks_bracket: Cell<bool>,
}

impl Highlighter for Assistant {
    fn highlight<'line>(&self, line: &'line str, cursor: usize) -> Cow<'line, str> {
        let marked = self.marks_bracket.get().then(|| matching_bracket(line, cursor)).flatten();
        Cow::Owned(styling::highlight(line, marked))
    }

    fn highlight_char(&self, _: &str, _: usize, kind: CmdKind) -> bool {
        self.marks_bracket.set(kind != CmdKind::ForcedRefresh);
        console::OUT.colour
    }
}

/// The offset of the partner of the bracket just before the cursor, or else of the one under it.
fn matching_bracket(line: &str, cursor: usize) -> Option<usize> {
    let (mut open, mut pairs) = (Vec::new(), Vec::new());
    for (range, _) in tokens(line).into_iter().filter(|(_, kind)| *kind == TokenKind::Bracket) {
        match (&line[range.clone()], open.last()) {
            (bracket @ ("(" | "["), _) => open.push((bracket, range.start)),
            (")", Some(&("(", start))) | ("]", Some(&("[", start))) => {
                open.pop();
                pairs.extend([(start, range.start), (range.start, start)]);
            }
            _ => {}
        }
    }
    let partner = |at: usize| pairs.iter().find(|pair| pair.0 == at).map(|pair| pair.1);
    cursor.checked_sub(1).and_then(partner).or_else(|| partner(cursor))
}

#[cfg(test)]
mod tests {
    use super::matching_bracket;

    #[test]
    fn brackets_in_strings_and_of_the_wrong_kind_do_not_match() {
        assert_eq!(matching_bracket(r#"f ("(", [1])"#, 12), Some(2));
        assert_eq!(matching_bracket("f ([1])", 2), Some(6));
        assert_eq!(matching_bracket("f (1]", 5), None);
    }
}
