//! The analyses: questions about a program, as opposed to queries in it.

mod bodies;
mod call_text;
pub mod costs;
pub mod flow;
pub mod grading;
mod prefix;
mod random;
pub mod reach;
pub mod specs;
pub mod types;

use std::sync::Arc;

use crate::core::Program;
use crate::engine::Engine;

/// The engine of a session and of grading alike, so that a call means the same in both.
pub fn engine(program: impl Into<Arc<Program>>) -> Engine {
    let mut engine = Engine::new(program);
    engine.on_result_range(flow::result_range);
    engine
}
