//! Source text, its syntax tree, and messages about places in it.

mod diagnostic;
mod source;
mod stack;

pub use diagnostic::{Diagnostic, Severity};
pub use source::{FileId, Location, SourceFile, Sources, Span};
pub use stack::deep;
