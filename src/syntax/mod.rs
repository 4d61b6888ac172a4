//! Source text, its syntax tree, and messages about places in it.

mod build;
mod decode;
mod diagnostic;
mod documentation;
mod explain;
mod foreign;
mod imports;
pub mod limits;
mod literal;
mod nesting;
mod operators;
mod parse;
mod patterns;
mod render;
mod source;
mod specs;
mod spelling;
mod stack;
mod stuck;
mod style;
mod tokens;
pub mod tree;

pub use decode::{clean, decode, decode_any_size};
pub use diagnostic::{Diagnostic, DiagnosticKind, Severity};
pub use documentation::{comment_above, comment_start, headings, introduction, one_line};
pub(crate) use foreign::ONE_CLAUSE;
pub use parse::{is_too_large, is_unfinished, parse, parse_with_errors};
pub use source::{FileId, SourceFile, Sources, Span};
pub use spelling::{closest, counted, did_you_mean, excerpt, in_figures, is_near_miss, shorten};
pub use stack::{deep, lend_host_stacks};
pub use style::{PLAIN, Paint, Style, printable};
pub use tokens::{TokenKind, comment_text, is_token, matching_bracket, tokens};
