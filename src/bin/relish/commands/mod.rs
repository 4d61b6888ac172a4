//! The subcommands. Each is a module whose `Arguments` (a `clap::Args`) has a method
//! `run(self) -> anyhow::Result<ExitCode>`.

mod analyze;
mod check;
mod completions;
mod diff;
mod doc;
mod flags;
mod grading;
mod learn;
mod lsp;
mod parallel;
mod paths;
mod progress;
mod reach;
mod sheet;
mod submissions;
mod suite;

use std::process::ExitCode;

macro_rules! commands {
    ($($variant:ident($arguments:ty),)*) => {
        #[derive(clap::Subcommand)]
        pub enum Command {
            $($variant($arguments),)*
        }

        impl Command {
            pub fn run(self) -> anyhow::Result<ExitCode> {
                match self {
                    $(Self::$variant(arguments) => arguments.run(),)*
                }
            }
        }
    };
}

// The comment on each `Arguments` is its line in `relish --help`.
commands! {
    Check(check::Arguments),
    Analyze(analyze::Arguments),
    Reach(reach::Arguments),
    Paths(paths::Arguments),
    Suite(suite::Arguments),
    Diff(diff::Arguments),
    Doc(doc::Arguments),
    Learn(learn::Arguments),
    Lsp(lsp::Arguments),
    Completions(completions::Arguments),
}
