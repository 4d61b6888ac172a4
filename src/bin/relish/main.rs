//! The `relish` command: runs scripts, the REPL or a subcommand.
//!
//! Invariant: every way out goes through `main`, which turns a failure of I/O into a message and an exit status.

mod allocator;
mod arguments;
mod commands;
mod console;
mod explaining;
mod files;
mod interrupt;
mod memory;
mod repl;
mod runner;
mod scripts;
mod spreadsheet;
mod styling;

use std::process::ExitCode;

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
    result.unwrap_or_else(|error| {
        if console::is_closed_pipe(&error) {
            return ExitCode::SUCCESS;
        }
        console::error(format!("{error:#}"));
        ExitCode::from(UNUSABLE)
    })
}
