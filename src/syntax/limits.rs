//! The limits on a program's text and its data files. docs/limits.md states them; each is far above real use.

/// Brackets, `match`, `try`, `either`, `let` values and `if` conditions inside one another; also functions. The parser
/// cannot change stacks as it goes, and a browser's is small.
pub const MOST_NESTING: usize = if cfg!(target_family = "wasm") { 100 } else { 1_000 };

/// The parts of a tuple or a constructor, and the parameters of a function or a type.
pub const MOST_WIDTH: usize = 10_000;

/// The outer variables that one function needs.
pub const MOST_CAPTURES: usize = 10_000;

/// The outer variables that all the functions of one item need together.
pub const MOST_CAPTURES_IN_ITEM: usize = 2_000_000;

/// The size of a file.
pub const MOST_FILE_BYTES: usize = 32 << 20;

/// The size of a data file that is read as a table or as JSON.
pub const MOST_DATA_BYTES: usize = 1 << 30;

/// The size of a data file that is read as one string, which may be no longer.
pub const MOST_TEXT_BYTES: usize = 64 << 20;

/// The rows of a table that are searched for its header.
pub const MOST_ROWS_TO_HEADER: usize = 10_000;

/// JSON arrays and objects inside one another.
pub const MOST_JSON_NESTING: usize = 10_000;

/// The digits of an integer literal. Reading one takes quadratic time.
pub const MOST_DIGITS: usize = 100_000;

/// Files that import one another in a chain.
pub const MOST_IMPORT_DEPTH: usize = 100;

/// The errors, and the warnings, reported for one file.
pub const MOST_DIAGNOSTICS: usize = 20;

/// The characters of a message, a hint or a note that are shown.
pub const MOST_MESSAGE_CHARS: usize = 2_000;

/// The characters of a source line that are shown.
pub const MOST_LINE_CHARS: usize = 160;
