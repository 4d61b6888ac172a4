//! The analyses: questions about a program, as opposed to queries in it.

pub mod bodies;
pub mod costs;
pub mod flow;
pub mod grading;
pub mod reach;
pub mod specs;

use std::sync::Arc;

use crate::core::Program;
use crate::engine::Engine;
use crate::world::World;

/// The engine of a session and of grading alike, so that a call means the same in both.
pub fn engine(program: impl Into<Arc<Program>>, world: Arc<dyn World>) -> Engine {
    Engine::new(program, world, flow::result_range)
}
