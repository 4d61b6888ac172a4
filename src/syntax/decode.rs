//! From the bytes of a file, however it was saved, to clean text. Every file that relish reads comes through here.
//!
//! Invariant: clean text has `\n` line breaks, no byte order mark, and accents in composed form (NFC), so two files
//! that look the same in an editor mean the same.

use std::borrow::Cow;
use std::ops::Range;

use encoding_rs::{DecoderResult, Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};
use unicode_normalization::{UnicodeNormalization, is_nfc};

use super::limits::MOST_FILE_BYTES;
use super::{Diagnostic, Severity, SourceFile, Sources, Span};

/// Why some bytes are not text.
#[derive(Clone, Debug)]
pub struct Undecodable {
    message: String,
    hint: &'static str,
    /// The text as far as the end of the faulty line, and the fault's place in it.
    place: Option<(String, Range<usize>)>,
}

impl Undecodable {
    /// The message for the file `name`. What could be read of it is added to `sources`, for the message to quote.
    pub fn diagnostic(self, name: &str, sources: &mut Sources) -> Diagnostic {
        let Some((text, fault)) = self.place else {
            return Diagnostic::new(Severity::Error, format!("`{name}` {}", self.message)).hint(self.hint);
        };
        let file = sources.add(SourceFile { name: name.to_owned(), text: text.into(), built_in: false });
        Diagnostic::error(Span::new(file, fault), format!("this file {}", self.message)).hint(self.hint)
    }
}

const SAVE_AS_UTF_8: &str = "save the file as UTF-8";

/// Reads UTF-8 or UTF-16, with or without a byte order mark.
pub fn decode(bytes: &[u8]) -> Result<String, Undecodable> {
    let refuse = |message: String, hint| Err(Undecodable { message, hint, place: None });
    if bytes.len() > MOST_FILE_BYTES {
        let message = format!("is larger than the limit of {} MiB", MOST_FILE_BYTES >> 20);
        return refuse(message, "split it into files that import one another");
    }
    if bytes.starts_with(b"\xFF\xFE\0\0") || bytes.starts_with(b"\0\0\xFE\xFF") {
        return refuse("is saved as UTF-32".into(), SAVE_AS_UTF_8);
    }
    let (encoding, mark) = Encoding::for_bom(bytes).unwrap_or_else(|| (unmarked_encoding(bytes), 0));
    let bytes = &bytes[mark..];
    let mut decoder = encoding.new_decoder_without_bom_handling();
    let mut text = String::with_capacity(decoder.max_utf8_buffer_length(bytes.len()).unwrap_or(0));
    let (result, read) = decoder.decode_to_string_without_replacement(bytes, &mut text, true);
    if text.contains('\0') {
        return refuse("is not a text file".into(), "a relish program is plain text, saved as UTF-8");
    }
    match result {
        DecoderResult::Malformed(bad, after) => {
            Err(malformed(encoding, &text, &bytes[read - usize::from(bad + after)..]))
        }
        DecoderResult::InputEmpty | DecoderResult::OutputFull => Ok(clean(&text).into_owned()),
    }
}

/// A program is mostly ASCII, so in UTF-16 most of every second byte is zero.
fn unmarked_encoding(bytes: &[u8]) -> &'static Encoding {
    let sample = &bytes[..bytes.len().min(4096)];
    let zeros = |first: usize| sample.iter().skip(first).step_by(2).filter(|&&byte| byte == 0).count();
    let (even, odd) = (zeros(0), zeros(1));
    match even.max(odd) * 8 > sample.len() {
        true if odd > even => UTF_16LE,
        true => UTF_16BE,
        false => UTF_8,
    }
}

/// `rest` starts with the bytes that could not be read.
fn malformed(encoding: &'static Encoding, before: &str, rest: &[u8]) -> Undecodable {
    let (message, line) = if encoding == UTF_8 {
        let line = rest.split(|byte| b"\r\n".contains(byte)).next().unwrap_or(rest);
        let line = WINDOWS_1252.decode_without_bom_handling(line).0;
        let character = line.chars().next().unwrap_or(char::REPLACEMENT_CHARACTER);
        (format!("is not UTF-8: the byte 0x{:02X} is `{character}` in Latin-1 (Windows-1252)", rest[0]), line)
    } else {
        ("is UTF-16 with half of a character missing".into(), "\u{FFFD}".into())
    };
    let before = clean(before);
    let fault = before.len()..before.len() + line.chars().next().map_or(0, char::len_utf8);
    Undecodable { message, hint: SAVE_AS_UTF_8, place: Some((format!("{before}{line}"), fault)) }
}

/// Evens out line breaks, byte order marks and accents. Built-in text needs it too, since a checkout may have CRLF.
pub fn clean(text: &str) -> Cow<'_, str> {
    // Old Windows tools end a file with Ctrl-Z.
    let mut text = Cow::from(text.trim_start_matches('\u{FEFF}').trim_end_matches('\u{1A}'));
    if text.contains('\r') {
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace('\r', "\n").into();
    }
    if !text.is_ascii() {
        // Joining files leaves their marks at the starts of lines.
        text = text.replace("\n\u{FEFF}", "\n").into();
        if !is_nfc(&text) {
            text = text.nfc().collect::<String>().into();
        }
    }
    text
}
