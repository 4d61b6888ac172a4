//! The core form: a checked program with every name resolved. The engine and the analyses read nothing else.

mod data_files;
mod expr;
mod item;
pub mod library;
mod load;
mod lower;
mod order;
mod program;
mod scope;
#[cfg(test)]
#[path = "../../tests/internal/lowering.rs"]
mod tests;
mod types;
mod walk;

pub use expr::*;
pub use item::*;
pub use library::{LIBRARIES, PRELUDE};
pub use load::{Input, LoadError, Loaded, examine, load, prelude};
pub use lower::Suspect;
pub use order::Family;
pub use program::*;
pub use scope::Scope;
pub use types::{Cardinality, TypeId, Types, Variant};
