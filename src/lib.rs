//! relish is a small ML in which every function also runs backwards: write ordinary functions, leave some arguments
//! unknown, and ask for the values that make a goal true.
//!
//! A [`Session`] holds definitions. A query's [`Answers`] are an iterator that searches only when it is asked:
//!
//! ```
//! use relish::{Session, Source};
//!
//! let mut session = Session::new();
//! session.define(Source::text("twice.rel", "let twice xs = xs ++ xs"))?;
//!
//! let mut answers = session.query("exists xs. twice xs == [1, 2, 1, 2]")?;
//! assert_eq!(answers.next().unwrap().get("xs"), Some("[1, 2]"));
//! assert!(answers.next().is_none() && answers.is_exhausted());
//!
//! let endless = session.query("exists xs. twice xs == reverse (twice xs)")?;
//! assert_eq!(endless.take(3).count(), 3);
//! # Ok::<(), relish::Error>(())
//! ```
//!
//! A whole script, with its asserts and queries, runs one item at a time. The library prints nothing itself:
//!
//! ```
//! use relish::{Outcome, Session, Source};
//!
//! let mut session = Session::new();
//! session.settings_mut().limits.max_steps = Some(1_000_000);
//! let mut script = session.load(Source::text("demo.rel", "assert 1 + 1 == 2\nexists x. member x [1, 2]"))?;
//! while let Some(outcome) = session.run_next(&mut script) {
//!     let report = match outcome {
//!         Outcome::Done(report) => report,
//!         Outcome::Answers(mut answers) => {
//!             answers.by_ref().for_each(|answer| println!("{answer}"));
//!             answers.report()
//!         }
//!     };
//!     report.closing_line.iter().for_each(|line| println!("{line}"));
//!     report.messages.iter().for_each(|message| eprintln!("{message}"));
//!     if report.status.ends_script() {
//!         break;
//!     }
//! }
//! # Ok::<(), relish::Error>(())
//! ```
//!
//! All that the library uses of the outside comes through a [`World`]. The `relish` command is one front end, built on
//! [`repl`], [`tools`], [`course`], [`editor`] and [`text`]. Without the default feature `cli`, none of the terminal's crates is built.

#![warn(missing_docs, unnameable_types)]
#![deny(unsafe_code)]

mod analysis;
mod core;
pub mod course;
mod data;
pub mod editor;
#[allow(unsafe_code)]
mod engine;
mod explain;
mod random;
pub mod repl;
mod session;
mod solver;
mod syntax;
pub mod text;
pub mod tools;
mod work;
mod world;

pub use engine::{
    Closure, Integers, Items, Limit, Limits, MemoryLimit, Settings, Stats, StopReason, Strategy, Term as Value,
    Undecided,
};
pub use num_bigint::BigInt;
pub use session::{
    Answer, Answers, Definition, Error, Message, Outcome, Place, Report, Script, Session, Source, Status,
};
pub use syntax::{Severity, lend_host_stacks};
pub use world::{FileKind, Found, Join, Refused, System, World};
