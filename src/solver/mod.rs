//! The integer solver: constraints on unbounded integers that roll back with the search.
//!
//! A variable is a *view*, `scale * cell + offset`, of a *cell*, and only cells have domains and constraints. So
//! `x + 1` costs no propagator, and an equation between two variables merges their cells. Four layers rest on that:
//!
//! - `terms`, `propagate` and `nonlinear` narrow domains as constraints arrive: quick, sound, incomplete;
//! - `check` keeps a solution at hand, mends it (`repair`), and failing that decides the linear part (`omega`,
//!   `simplex`);
//! - `label` splits domains, and `witness` searches with those splits;
//! - `residual` says what is still required, as source.
//!
//! `finite` takes over a large search among bounded integers.
//!
//! Invariants: a `Conflict` or `Unsatisfiable` is a proof; once its variables are fixed, a constraint has been
//! verified; and the same calls give the same results. After a `Conflict` the only valid call is `rollback`.

mod check;
mod constraint;
mod domain;
mod effort;
mod finite;
mod int;
mod label;
mod narrow;
mod nonlinear;
mod omega;
mod propagate;
mod relax;
mod repair;
mod residual;
mod simplex;
mod store;
mod sum;
mod terms;
#[cfg(test)]
#[path = "../../tests/internal/solver/mod.rs"]
mod tests;
mod witness;

pub use finite::{Case, Event, FiniteSearch, SearchOptions, Ways};
pub(crate) use int::Int;
pub use label::Decision;
pub use residual::{Combination, Requirement};
pub use store::{Mark, Solver};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct IntVar(pub u32);

#[derive(Clone, Debug)]
pub enum Operand {
    Known(Int),
    Var(IntVar),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relation {
    Equal,
    NotEqual,
    Less,
    AtMost,
}

/// The constraints have no solution.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Conflict;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Satisfiable,
    Unsatisfiable,
    Unknown,
}

type Outcome = Result<(), Conflict>;

fn require(condition: bool) -> Outcome {
    if condition { Ok(()) } else { Err(Conflict) }
}
