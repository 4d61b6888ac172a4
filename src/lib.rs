//! relish is a small ML in which every function also runs backwards.

// The hidden modules serve the `relish` binary. They are not part of the API, and change without notice.
#[doc(hidden)]
pub mod core;
#[doc(hidden)]
pub mod engine;
#[doc(hidden)]
pub mod solver;
#[doc(hidden)]
pub mod syntax;
