//! From the bytes of a file to clean text. Every file that relish reads comes through here.
//!
//! Invariant: clean text has `\n` line breaks, no byte order mark, and accents in composed form (NFC), so two files
//! that look the same in an editor mean the same.

use std::borrow::Cow;

use encoding_rs::UTF_8;
use unicode_normalization::{UnicodeNormalization, is_nfc};

use super::limits::MOST_FILE_BYTES;
use super::{Diagnostic, Severity, SourceFile, Sources, Span};

/// Why some bytes are not text.
#[derive(Clone, Debug)]
pub enum Undecodable {
    TooLarge,
    /// It holds a zero byte, as UTF-16 with no byte order mark does.
    Binary,
    /// The name of the encoding, and the text with U+FFFD for each fault.
    Malformed(&'static str, String),
}

impl Undecodable {
    /// The message for the file `name`. What could be read of it is added to `sources`, for the message to quote.
    pub fn diagnostic(self, name: &str, sources: &mut Sources) -> Diagnostic {
        let error = |problem: &str| Diagnostic::new(Severity::Error, format!("`{name}` {problem}"));
        match self {
            Self::TooLarge => error(&format!("is larger than the limit of {} MiB", MOST_FILE_BYTES >> 20))
                .hint("split it into files that import one another"),
            Self::Binary => {
                error("is not a text file, or is in an encoding that relish cannot read").hint(SAVE_AS_UTF_8)
            }
            Self::Malformed(encoding, text) => {
                let start = text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0);
                let fault = start..text.ceil_char_boundary(start + 1);
                let file = sources.add(SourceFile { name: name.to_owned(), text: text.into(), built_in: false });
                Diagnostic::error(Span::new(file, fault), format!("this file is not valid {encoding}"))
                    .hint(SAVE_AS_UTF_8)
            }
        }
    }
}

const SAVE_AS_UTF_8: &str = "save the file as UTF-8";

/// Reads UTF-8, or the encoding that a byte order mark names.
pub fn decode(bytes: &[u8]) -> Result<String, Undecodable> {
    if bytes.len() > MOST_FILE_BYTES {
        return Err(Undecodable::TooLarge);
    }
    decode_any_size(bytes)
}

/// `decode`, for bytes that are not source and so have a limit of their own.
pub fn decode_any_size(bytes: &[u8]) -> Result<String, Undecodable> {
    let (text, encoding, is_malformed) = UTF_8.decode(bytes);
    match clean(&text).into_owned() {
        text if text.contains('\0') => Err(Undecodable::Binary),
        text if is_malformed => Err(Undecodable::Malformed(encoding.name(), text)),
        text => Ok(text),
    }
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
