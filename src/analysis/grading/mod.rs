//! `paths`, `suite` and `diff`: run the functions of a reference solution on unknown inputs, and see where that leads.
//!
//! `explore` walks the engine's paths, cheapest first; the engine gives a path a concrete input; `harness` runs that
//! input the ordinary way. Invariant: the search only suggests inputs. Every call and outcome that is reported comes from
//! ordinary evaluation, and every bound counts work and not time, so reports are the same on any machine.

mod corpus;
mod coverage;
mod diff;
mod directions;
mod explore;
mod far;
mod finding;
mod functions;
mod harness;
mod imports;
mod judge;
mod mutants;
mod outcome;
mod paths;
mod proof;
mod reference;
mod samples;
mod suite;

pub use self::coverage::Unreached;
pub use self::finding::{Difference, Finding, Trial, Verdict};
pub use self::imports::ImportRule;
pub use self::outcome::Outcome;
pub use self::paths::{PathLine, Paths};
pub use self::reference::{Reference, Refusal};
pub use self::suite::{Share, Suite, Tests};

/// What bounds a search for inputs.
#[derive(Clone, Debug)]
pub struct Options {
    /// The greatest cost of a path. Without one, the budget deepens until a fixed amount of work is spent.
    pub budget: Option<u64>,
    /// The constructors and functions that cost other than 1, by name.
    pub costs: Vec<(String, u64)>,
    /// A call that takes more steps than this has no end.
    pub max_steps: u64,
    /// The engine's fuel for one search that has no budget. All other bounds on work are in proportion to it.
    pub work: u64,
}

impl Default for Options {
    fn default() -> Self {
        Self { budget: None, costs: Vec::new(), max_steps: 100_000, work: 250_000 }
    }
}
