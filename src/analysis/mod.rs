//! The analyses: questions about a program, as opposed to queries in it.

mod bodies;
mod call_text;
pub mod costs;
pub mod flow;
pub mod grading;
mod prefix;
pub mod reach;
pub mod specs;
pub mod types;
