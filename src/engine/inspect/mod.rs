//! What the explanations and the analyses get in place of the machine and its state.
//!
//! A `Cursor` runs code one step at a time and lets its state be read. A `Store` lets a state be changed and runs no
//! code. So nothing that is made outside the engine ever reaches the machine.

mod cursor;
mod generator;
mod reading;
mod store;
mod style;
mod way;

pub use self::cursor::Cursor;
pub use self::generator::NoWitness;
pub use self::reading::{Comparison, Goal, GoalKind};
pub use self::store::{Form, Head, Store, StoreMark};
pub use self::style::{Palette, Style};
pub use self::way::{Action, End, Found, Way};
