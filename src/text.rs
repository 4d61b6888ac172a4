//! Source as an editor or a prompt sees it, before it is a program; and the small parts that messages are made of.

pub use crate::syntax::limits::MOST_FILE_BYTES;
use crate::syntax::{self, Sources};
pub use crate::syntax::{
    PLAIN, Paint, Style, TokenKind, clean, closest, counted, is_unfinished, matching_bracket, printable, shorten,
    tokens,
};
use crate::{Error, Message};

/// Reads bytes as those of the file `name` would be: as UTF-8, or in the encoding that a byte order mark names.
///
/// # Errors
/// If they are too many, or are not text.
pub fn decode(name: &str, bytes: &[u8]) -> Result<String, Error> {
    syntax::decode(bytes).map_err(|fault| {
        let mut sources = Sources::default();
        Error::Invalid(vec![Message::new(fault.diagnostic(name, &mut sources), &sources)])
    })
}
