//! The analyses: questions about a program, as opposed to queries in it.

pub mod flow;
pub mod reach;
pub mod grading;
pub mod specs;
pub mod types;
