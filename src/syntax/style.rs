//! How a report marks its words, and keeps quoted text from steering a terminal.

/// Why a word of a report stands out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Style {
    /// It does not.
    Plain,
    /// A title.
    Heading,
    /// An answer, or a proof that all is well.
    Success,
    /// A path or a submission that fails.
    Failure,
    /// A path that cannot be decided.
    Doubt,
}

/// Marks a word, as with colour.
pub type Paint = fn(Style, &str) -> String;

/// Leaves every word as it is.
pub const PLAIN: Paint = |_, word| word.to_owned();

/// `text` with each control character escaped.
pub fn printable(text: &str) -> String {
    text.chars().flat_map(|c| if c.is_control() { c.escape_debug().collect() } else { vec![c] }).collect()
}
