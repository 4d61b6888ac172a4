//! Standard output and standard error. Nothing else should write to them: `println!` panics on a closed pipe.
//!
//! Invariant: the live line of a silent search is wiped before anything else is written.

use std::cell::{Cell, RefCell};
use std::env;
use std::io::{self, IsTerminal, Write};
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use relish::text::counted;
use relish::{Error, Message, Severity, Stats};

const SILENCE: Duration = Duration::from_secs(1);
const REDRAW: Duration = Duration::from_millis(100);
const WIPE_LINE: &str = "\r\x1b[K";

/// What a stream can do. Each is asked on its own, since one may be piped and the other not.
#[derive(Clone, Copy)]
pub struct Stream {
    pub is_terminal: bool,
    /// It obeys escape codes.
    pub moves_cursor: bool,
    pub colour: bool,
}

pub static OUT: LazyLock<Stream> = LazyLock::new(|| Stream::new(io::stdout().is_terminal()));
pub static ERR: LazyLock<Stream> = LazyLock::new(|| Stream::new(io::stderr().is_terminal()));

thread_local! {
    static NEXT_DRAW: Cell<Option<Instant>> = const { Cell::new(None) };
    static LIVE_LINE_SHOWN: Cell<bool> = const { Cell::new(false) };
    static BEST: RefCell<String> = const { RefCell::new(String::new()) };
}

impl Stream {
    fn new(is_terminal: bool) -> Self {
        let set = |name| env::var_os(name).is_some_and(|value| !value.is_empty());
        // A Windows console obeys escape codes only once it is told to.
        let is_able = anstyle_query::windows::enable_ansi_colors() != Some(false);
        let moves_cursor = is_terminal && is_able && env::var_os("TERM").is_none_or(|term| term != "dumb");
        let forced = set("CLICOLOR_FORCE") && env::var_os("CLICOLOR_FORCE").is_some_and(|value| value != "0");
        Self { is_terminal, moves_cursor, colour: !set("NO_COLOR") && (moves_cursor || forced) }
    }
}

/// `colored` paints for standard output. Messages, which go to standard error, paint themselves.
pub fn choose_colours() {
    colored::control::set_override(OUT.colour);
}

/// The width of standard output, if it is a terminal.
pub fn width() -> Option<usize> {
    let size = OUT.is_terminal.then(|| terminal_size::terminal_size_of(io::stdout())).flatten();
    size.map(|(width, _)| usize::from(width.0))
}

/// Writes a line to standard output, at once.
pub fn out(line: impl AsRef<str>) -> Result<(), Error> {
    write_out(&format!("{}\n", line.as_ref()))
}

/// `out`, for lines that each have their end.
pub fn write_out(lines: &str) -> Result<(), Error> {
    break_silence();
    let mut stdout = io::stdout().lock();
    stdout.write_all(lines.as_bytes()).and_then(|()| stdout.flush()).map_err(Error::io("write to standard output"))
}

/// Writes a line to standard error.
pub fn err(line: impl AsRef<str>) {
    break_silence();
    write_err(&format!("{}\n", line.as_ref()));
}

pub fn message(message: &Message) {
    err(message.render(ERR.colour));
}

pub fn error(text: impl Into<String>) {
    message(&Message::placeless(Severity::Error, text, None));
}

pub fn note(text: impl Into<String>) {
    message(&Message::placeless(Severity::Note, text, None));
}

/// Has the live line show the best key so far.
pub fn best(key: &str) {
    // The line is cut by its bytes.
    BEST.set(format!("best so far {}, ", key.replace(|c: char| !c.is_ascii(), "?")));
}

/// Draws the live line, if nothing has been written for a while.
pub fn progress(stats: &Stats) {
    let now = Instant::now();
    match NEXT_DRAW.get() {
        None => NEXT_DRAW.set(Some(now + SILENCE)),
        Some(due) if now < due => {}
        Some(_) => {
            // A search that has not yet forked counts no path, but is on one.
            let paths = counted(stats.open_paths.max(1) as usize, "open path");
            let mut line =
                BEST.with_borrow(|best| format!("searching: {best}{} steps, {paths} (Ctrl-C stops)", stats.steps()));
            // A line that wraps could not be wiped.
            if let Some((width, _)) = terminal_size::terminal_size_of(io::stderr()) {
                line.truncate(usize::from(width.0).saturating_sub(3));
            }
            write_err(&format!("{WIPE_LINE}{line}"));
            LIVE_LINE_SHOWN.set(true);
            NEXT_DRAW.set(Some(now + REDRAW));
        }
    }
}

/// Wipes the live line, and starts the wait for the next one afresh.
pub fn break_silence() {
    NEXT_DRAW.set(None);
    BEST.take();
    if LIVE_LINE_SHOWN.replace(false) {
        wipe_line();
    }
}

/// Wipes the line that the cursor is on, such as the `^C` that a terminal echoes.
pub fn wipe_line() {
    if ERR.moves_cursor {
        write_err(WIPE_LINE);
    }
}

/// There is nowhere to report a failure to write here.
pub fn write_err(text: &str) {
    let _ = io::stderr().write_all(text.as_bytes());
}
