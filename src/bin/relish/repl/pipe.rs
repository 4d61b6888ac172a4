//! The lines of piped input, decoded as a file's are.

use std::collections::VecDeque;
use std::io::{self, BufRead, Read};

use anyhow::{Context, Result};
use relish::repl::Line;
use relish::text::{MOST_FILE_BYTES, decode};

use crate::terminal::complain;

/// The lines that have been read and not yet given.
#[derive(Default)]
pub struct Pipe(VecDeque<String>);

impl Pipe {
    /// A line that is not text is reported, and drops the item that it is part of.
    pub fn read(&mut self) -> Result<Line> {
        if self.0.is_empty() {
            match decode("<stdin>", &next_bytes().context("cannot read standard input")?) {
                Ok(text) => self.0.extend(text.lines().map(str::to_owned)),
                Err(error) => {
                    complain(&error);
                    return Ok(Line::Interrupted);
                }
            }
        }
        Ok(self.0.pop_front().map_or(Line::End, Line::Text))
    }
}

/// One line; or, of UTF-16, all that is left, since it cannot be split at a byte.
fn next_bytes() -> io::Result<Vec<u8>> {
    let (mut input, mut bytes) = (io::stdin().lock().take(MOST_FILE_BYTES as u64 + 1), Vec::new());
    input.read_until(b'\n', &mut bytes)?;
    if bytes.starts_with(b"\xFF\xFE") || bytes.starts_with(b"\xFE\xFF") {
        input.read_to_end(&mut bytes)?;
    }
    Ok(bytes)
}
