//! The sections of the report. To add one, write a module here and give it a line in `ALL`.

mod families;
mod field;
mod fruitless;
mod grading;
mod jobs;
mod reach;
mod scale;
mod start_up;
mod variants;

use anyhow::Result;

use crate::bench::Bench;

pub struct Section {
    /// What `--section` calls it.
    pub name: &'static str,
    pub title: &'static str,
    /// Whether it runs only when it is named, or with `--all`.
    pub optional: bool,
    /// Gives its Markdown, which is empty if `Options::wants_row` refuses all its rows.
    pub run: fn(&mut Bench) -> Result<String>,
}

#[rustfmt::skip]
pub const ALL: &[Section] = &[
    Section { name: "families", title: "Beside the peers", optional: false, run: families::run },
    Section { name: "field", title: "Programs as people write them", optional: false, run: field::run },
    Section { name: "start-up", title: "Start-up", optional: false, run: start_up::run },
    Section { name: "inverses", title: "Hard inverses", optional: false, run: variants::inverses },
    Section { name: "reversed", title: "The interpreters' arms reversed", optional: false, run: variants::reversed },
    Section { name: "assignments", title: "`diff` and `suite` on assignments", optional: false, run: grading::assignments },
    Section { name: "faults", title: "`diff` on the faulty interpreters", optional: false, run: grading::faults },
    Section { name: "class", title: "`diff` on a class of 200", optional: true, run: grading::class },
    Section { name: "reach", title: "Finding inputs that reach a line", optional: false, run: reach::run },
    Section { name: "aside", title: "Queries kept aside", optional: true, run: families::aside },
    Section { name: "field-more", title: "More programs", optional: true, run: field::more },
    Section { name: "field-aside", title: "Programs kept aside", optional: true, run: field::aside },
    Section { name: "large", title: "A thousand quines", optional: true, run: families::large },
    Section { name: "tenfold", title: "About ten times the size", optional: true, run: variants::tenfold },
    Section { name: "field-tenfold", title: "Tables and data at ten times the size", optional: true, run: field::tenfold },
    Section { name: "scale", title: "Large programs and states", optional: true, run: scale::run },
    Section { name: "fruitless", title: "A minute without an answer", optional: true, run: fruitless::run },
    Section { name: "jobs", title: "Two threads", optional: true, run: jobs::run },
];
