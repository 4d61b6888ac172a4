//! The `relish` command: runs scripts, the REPL or a subcommand.
//!
//! Invariant: every way out goes through `main`, which turns an error into a message and an exit status.

mod allocator;
mod arguments;
mod commands;
mod console;
mod interrupt;
mod memory;
mod repl;
mod scripts;
mod styling;
mod terminal;

use std::process::ExitCode;
use std::sync::Arc;

use arguments::Arguments;
use clap::Parser;

/// The exit status for a bad command line, and for a file that cannot be read or written.
const UNUSABLE: u8 = 2;

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    console::choose_colours();
    let result = match arguments.command {
        Some(command) => command.run(),
        None => scripts::run(arguments.run),
    };
    interrupt::die_if_pressed();
    result.unwrap_or_else(|error| match error.downcast_ref::<relish::Error>() {
        Some(error) if error.is_broken_pipe() => ExitCode::SUCCESS,
        Some(error) => {
            terminal::complain(error);
            error.exit_code().into()
        }
        None => {
            console::error(format!("{error:#}"));
            UNUSABLE.into()
        }
    })
}

fn world() -> Arc<dyn relish::World> {
    Arc::new(relish::System)
}
