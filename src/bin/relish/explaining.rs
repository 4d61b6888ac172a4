//! Prints the explanations that follow an item: the report on a stopped search, and those that the flags ask for.
//!
//! Invariant: these go to standard error or to the tree's file, so no flag changes a script's answers.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::{Args, ValueHint};
use relish::explain::{self, Format, Question, Tree};
use relish::{Session, Status};

use crate::{console, files};

/// A tree's file holds this many queries.
const MOST_TREES: usize = 50;

#[derive(Args, Clone)]
pub struct Flags {
    /// Print each query's calls, choices and failures on standard error
    #[arg(long)]
    trace: bool,
    /// Write each query's search tree to a .html, .dot or .txt file
    #[arg(long, value_name = "FILE", value_parser = tree_file, value_hint = ValueHint::FilePath)]
    tree: Option<PathBuf>,
    /// Say on standard error why a query has no answers, or an assert fails
    #[arg(long)]
    why: bool,
}

/// The name also keeps a script from being written over, as `--tree lists.rel` would.
fn tree_file(text: &str) -> Result<PathBuf, String> {
    let path = PathBuf::from(text);
    Format::of(&path).map(|_| path).ok_or_else(|| "expected a name that ends in .html, .dot or .txt".to_owned())
}

pub struct Explainer {
    flags: Flags,
    trees: Vec<Tree>,
    queries: usize,
    /// The last query, or the last `let` or `assert` that went wrong.
    pub last: Option<Question>,
}

impl Explainer {
    /// Starts the tree's file, so that a bad path is found before anything runs and no old tree is left in it.
    pub fn new(flags: Flags) -> Result<Self> {
        flags.tree.iter().try_for_each(|path| write_trees(path, &[]))?;
        Ok(Self { flags, trees: Vec::new(), queries: 0, last: None })
    }

    /// Explains an item that has just run. `said_no` tells that it is a query with no answers, or a failed `assert`.
    pub fn after_item(&mut self, session: &Session, question: Question, status: Status, said_no: bool) {
        let engine = session.engine();
        let notes = match status {
            Status::Stopped | Status::Interrupted => explain::effort(&engine, &question),
            _ if said_no && self.flags.why => explain::why(&engine, &question),
            _ => Vec::new(),
        };
        notes.into_iter().for_each(|note| console::message(&session.message(note)));
        self.last = Some(question);
    }

    /// Follows `after_item`, for a query.
    pub fn after_query(&mut self, session: &Session) -> Result<()> {
        let Some(question) = &self.last else { return Ok(()) };
        if self.flags.trace {
            let title = question.title(session.engine().program());
            console::err(format!("trace of {title}\n{}", explain::trace(&session.engine(), question, explain::PLAIN)));
        }
        let Some(path) = &self.flags.tree else { return Ok(()) };
        self.queries += 1;
        if self.queries <= MOST_TREES {
            // The file is whole after each query, since a later one may never end.
            self.trees.push(Tree::for_file(&session.engine(), question));
            write_trees(path, &self.trees)?;
        } else if self.queries == MOST_TREES + 1 {
            console::note(format!("{} holds only the first {MOST_TREES} queries", path.display()));
        }
        Ok(())
    }
}

pub fn write_trees(path: &Path, trees: &[Tree]) -> Result<()> {
    files::write(path, &Format::of(path).unwrap_or(Format::Text).render(trees))
}
