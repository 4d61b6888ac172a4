//! The core form: a checked program with every name resolved. The engine and the analyses read nothing else.

mod expr;
mod item;
mod program;
mod walk;

pub use expr::*;
pub use item::*;
pub use program::*;
