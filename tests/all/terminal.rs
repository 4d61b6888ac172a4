//! Drives the binary through a pseudo-terminal.
//!
//! Invariant: a key is sent only once the binary is known to be reading, so no test depends on timing. rustyline
//! turns bracketed paste on when it starts to read a line and off when it has one, and those codes mark each turn.

use std::fs::File;
use std::io::{Read, Write};
use std::path::Path;
use std::process::Command;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Instant;

use rexpect::process::{PtyProcess, WaitStatus};

use crate::support::{PATIENCE, binary, folder, same_answers};

pub const PROMPT: &str = "relish> ";
pub const CONTINUATION: &str = "   ...> ";
pub const STEP: &str = "step> ";
pub const PAUSE: &str = "-- Enter: one more, Space: ten more, a: all, q: stop ";
const READING: &str = "\x1b[?2004h";
const DONE_READING: &str = "\x1b[?2004l";

pub struct Terminal {
    process: PtyProcess,
    keyboard: File,
    // rexpect's own reader polls ten times a second, which is too slow for so many turns.
    screen: Receiver<Vec<u8>>,
    unread: Vec<u8>,
    /// The prompt at which the binary waits.
    pub prompt: String,
    /// What came before the first prompt.
    pub opening: String,
}

/// The binary in `folder`, on a plain terminal that is `columns` wide.
pub fn command(folder: &Path, columns: usize) -> Command {
    let mut command = Command::new("sh");
    command.arg("-c").arg(format!("stty cols {columns} rows 50; exec \"$0\" \"$@\"")).arg(binary().get_program());
    command.current_dir(folder).env("TERM", "xterm").env("NO_COLOR", "1").env("RELISH_HISTORY", "");
    command
}

impl Terminal {
    pub fn open(folder: &Path) -> Self {
        Self::start(command(folder, 200))
    }

    /// Starts `command` and waits for its first prompt.
    pub fn start(command: Command) -> Self {
        let mut terminal = Self::spawn(command);
        terminal.opening = terminal.until_prompt();
        terminal
    }

    pub fn spawn(command: Command) -> Self {
        let mut process = PtyProcess::new(command).unwrap();
        process.set_kill_timeout(Some(1000));
        let (keyboard, mut output) = (process.get_file_handle().unwrap(), process.get_file_handle().unwrap());
        let (sender, screen) = mpsc::channel();
        std::thread::spawn(move || {
            let mut bytes = [0; 4096];
            while let Ok(length @ 1..) = output.read(&mut bytes)
                && sender.send(bytes[..length].to_vec()).is_ok()
            {}
        });
        Self { process, keyboard, screen, unread: Vec::new(), prompt: String::new(), opening: String::new() }
    }

    /// Types a line, and gives what is printed before the next prompt.
    pub fn enter(&mut self, line: &str) -> String {
        self.press(&format!("{line}\r"))
    }

    pub fn paste(&mut self, text: &str) -> String {
        self.enter(&format!("\x1b[200~{text}\x1b[201~"))
    }

    /// Sends keys, of which the last ends the read, and gives what is printed before the next prompt.
    pub fn press(&mut self, keys: &str) -> String {
        self.send(keys);
        self.wait_for(DONE_READING);
        self.wait_for("\n");
        self.until_prompt()
    }

    pub fn send(&mut self, keys: &str) {
        self.keyboard.write_all(keys.as_bytes()).unwrap();
    }

    /// Gives all that came before `text`, escape codes included.
    pub fn wait_for(&mut self, text: &str) -> String {
        let read = self.read_through(&[text]);
        read.strip_suffix(text).unwrap_or_else(|| panic!("ended before {text:?}:\n{read}")).to_owned()
    }

    /// Reads to the end of the first of `ends` to come, or until the binary ends.
    fn read_through(&mut self, ends: &[&str]) -> String {
        let deadline = Instant::now() + PATIENCE;
        let mut length = 0;
        while !ends.iter().any(|end| self.unread[..length].ends_with(end.as_bytes())) {
            if length == self.unread.len() {
                match self.screen.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
                    Ok(bytes) => self.unread.extend(bytes),
                    Err(RecvTimeoutError::Disconnected) => break,
                    Err(_) => panic!("waited for {ends:?}, got:\n{}", String::from_utf8_lossy(&self.unread)),
                }
            }
            length += 1;
        }
        String::from_utf8_lossy(self.unread.drain(..length).as_slice()).into_owned()
    }

    pub fn until_prompt(&mut self) -> String {
        let output = self.wait_for(READING);
        self.prompt = visible(&self.read_through(&["> ", "stop ", "[y/N] "]));
        visible(&output)
    }

    /// Waits for the binary to end, and gives its last output and its exit status, or minus the signal that it died of.
    pub fn finish(mut self) -> (String, i32) {
        let output = visible(&self.read_through(&[]));
        match self.process.wait().unwrap() {
            WaitStatus::Exited(_, status) => (output, status),
            WaitStatus::Signaled(_, signal, _) => (output, -(signal as i32)),
            other => panic!("{other:?}\n{output}"),
        }
    }

    /// Types what follows each prompt in `transcript`, and compares the rest. Answers may come in any order.
    pub fn replay(&mut self, transcript: &str) -> Result<(), String> {
        let prompt_of =
            |line: &str| [PROMPT, CONTINUATION, STEP].into_iter().find(|each| line.starts_with(each.trim_end()));
        let mut lines = transcript.trim_start_matches('\n').trim_end().lines().peekable();
        while let Some(line) = lines.next() {
            let prompt = prompt_of(line).ok_or(format!("no prompt in {line:?}"))?;
            if prompt != self.prompt {
                return Err(format!("the prompt before {line:?} is {:?}", self.prompt));
            }
            let output = self.enter(line.get(prompt.len()..).unwrap_or(""));
            let expected: Vec<&str> = std::iter::from_fn(|| lines.next_if(|line| prompt_of(line).is_none())).collect();
            same_answers(&expected, &output).map_err(|why| format!("after {line}\n{why}"))?;
        }
        if self.prompt == PROMPT { Ok(()) } else { Err(format!("the last prompt is {:?}", self.prompt)) }
    }

    #[track_caller]
    pub fn check(&mut self, transcript: &str) {
        self.replay(transcript).unwrap_or_else(|why| panic!("{why}"));
    }
}

/// Checks a transcript of a fresh REPL in an empty folder.
#[track_caller]
pub fn check(transcript: &str) {
    Terminal::open(folder(&[]).path()).check(transcript);
}

/// What stays on the screen: no escape codes, and of each line only what was written last.
fn visible(raw: &str) -> String {
    let mut pieces = raw.split("\x1b[");
    let first = pieces.next().unwrap_or_default().to_owned();
    let plain = pieces.fold(first, |plain, piece| plain + piece.split_once(char::is_alphabetic).unwrap_or_default().1);
    plain.replace("\r\n", "\n").split_inclusive('\n').filter_map(|line| line.rsplit('\r').next()).collect()
}
