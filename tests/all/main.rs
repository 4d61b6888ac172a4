//! Every integration test, in one binary because linking is slow.

mod analyze;
mod arithmetic;
mod backtracking;
mod best;
mod bounds;
mod cases;
mod cli;
mod constraints;
mod crowding;
mod data_files;
mod data_in_tools;
mod decided_goals;
mod doc_command;
mod docs;
mod editors;
mod engine_regressions;
mod examples;
mod explain;
mod explain_files;
mod finite;
mod formats;
mod frontend;
mod grading;
mod learn;
mod libraries;
mod limits;
mod loading;
mod lsp;
mod meanings;
mod mistakes;
mod open_negation;
mod oracle;
mod prelude;
mod reach;
#[cfg(unix)]
mod repl_answers;
#[cfg(unix)]
mod repl_commands;
#[cfg(unix)]
mod repl_editing;
#[cfg(unix)]
mod repl_explaining;
mod scale;
mod scheduling;
mod search;
mod session;
mod shortcuts;
mod soundness;
mod source_size;
mod static_errors;
mod std_binary;
mod std_scheme;
mod steps;
mod strings;
mod support;
mod tabled_analysis;
mod tabled_syntax;
mod tables;
mod tables_at_scale;
#[cfg(unix)]
mod terminal;
mod threads;
mod values;
