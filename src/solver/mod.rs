//! The integer solver.
