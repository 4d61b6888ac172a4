//! What a front end is shown, and the little that it is asked.

use std::time::Duration;

use crate::text::{PLAIN, Paint};
use crate::{Error, Message, Report};

/// Something to show. The first five are results, which a terminal puts on standard output.
#[derive(Clone, Copy, Debug)]
pub enum Output<'a> {
    /// Answers that were found together, a line each.
    Answers(&'a [String]),
    /// Source, which may be coloured by its [`tokens`](crate::text::tokens).
    Source(&'a str),
    /// Lines that are laid out already, as answers in JSON or CSV are.
    Text(&'a str),
    /// Names with commas between them, on one line that should be wrapped.
    List(&'a str),
    /// A reason that `:why` gives.
    Reason(&'a Message),
    /// The end of an item. Its closing line is a result, and its messages are not.
    Report(&'a Report),
    /// A warning or a note.
    Message(&'a Message),
    /// Why an input could not be run.
    Error(&'a Error),
    /// Other text that is no result, such as `defined twice`.
    Log(&'a str),
}

/// A terminal, a web page or the like. Only [`show`](Self::show) is required: by default nobody is there to ask.
pub trait Frontend {
    /// An error ends the script or the command.
    fn show(&self, output: Output<'_>) -> Result<(), Error>;

    /// How traces and trees are marked.
    fn paint(&self) -> Paint {
        PLAIN
    }

    /// How many more answers to show, after a [`PAGE`](super::PAGE). With 0 the search waits for `:more`.
    fn pause(&self) -> u64 {
        u64::MAX
    }

    /// Whether the user says yes to `question`.
    fn confirm(&self, _question: &str) -> bool {
        false
    }

    /// Is given each item and command whole and before it runs, so that neither an error nor a crash loses it.
    fn remember(&self, _entry: &str) {}

    /// How many items [`Repl::recall`](super::Repl::recall) can go back to. Each keeps its search, and so its memory.
    /// With none, the next two are not called.
    fn most_recalled(&self) -> usize {
        0
    }

    /// The results of a query come next, or those of a `let` or an `assert` that went wrong. `title` is its source.
    fn begin_item(&self, _title: &str) {}

    /// Those results, or those of `:more`, have ended. The item is recalled by `number`.
    fn end_item(&self, _number: usize, _may_have_more: bool) {}

    /// The CPU time used so far. Without it, `:stats` goes by the world's clock.
    fn cpu_time(&self) -> Option<Duration> {
        None
    }

    /// The most memory used so far, in MiB.
    fn peak_memory(&self) -> Option<f64> {
        None
    }
}
