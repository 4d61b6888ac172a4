//! The finite solver: searches a path that has only bounded integers left, with no step of the machine.
//!
//! `build` copies the solver's constraints, and the `Cases` of the parked goals, into a model on machine words. It
//! finds in them what has stronger reasoning: values that are all different, and tasks that share a machine.
//!
//! Invariant: once its variables are fixed, a propagator has verified its constraint. The search depends on the model
//! and the bounds that it is given, and on nothing else.

mod build;
mod cases;
mod cliques;
mod cuts;
mod distinct;
mod domains;
mod flatten;
mod linear;
mod model;
mod race;
mod record;
mod schedule;
mod search;
mod table;

pub use self::build::SearchOptions;
pub use self::record::{Case, Ways};
pub use self::search::{Event, FiniteSearch};

/// A variable of the model.
type Var = u32;
