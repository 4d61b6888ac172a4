//! What `relish analyze`, `reach`, `paths`, `suite`, `diff` and `doc` do, as data in and data out.
//!
//! Those that load a file take a `warn`, which is told of the file's warnings before the work starts.
//!
//! ```
//! use std::sync::Arc;
//! use relish::tools::{Options, Reference, Verdict};
//! use relish::{Source, System};
//!
//! let model = Source::text("model.rel", "let double n = n + n\nspec double (n : Int)");
//! let reference = Reference::open(Arc::new(System), model, &[], Options::default(), &|_| {})?;
//! let findings = reference.grade(Source::text("mine.rel", "let double n = n * n"));
//! assert!(matches!(findings[0].verdict, Verdict::Differs(_)));
//! # Ok::<(), relish::Error>(())
//! ```

mod analyze;
mod doc;
mod gradebook;
mod reach;
mod reference;
mod reports;
pub(crate) mod spreadsheet;
mod table;

pub use self::analyze::Analysis;
pub(crate) use self::analyze::as_prelude;
pub use self::doc::document;
pub use self::gradebook::Gradebook;
pub use self::reach::{Reached, Target, reach};
pub use crate::analysis::flow::{Subject, Summary};
pub use crate::analysis::grading::{
    Difference, Finding, Options, Outcome, PathLine, Paths, Reference, Share, Suite, Tests, Trial, Unreached, Verdict,
};
