//! `relish doc [FILE]`: the comments on a file's definitions, as Markdown.

use std::iter;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, bail};
use clap::ValueHint;
use relish::core::{LIBRARIES, PRELUDE};
use relish::syntax::{Diagnostic, Documentation, Entry, SourceFile, Sources, decode, parse};
use relish::{Error, Status};

use crate::console;
use crate::scripts::refuse;

const PREFACE: &str = "\
# The libraries

The prelude is in scope everywhere. `import \"std/list\"` brings in a library, and `import \"std/list\" as L` puts `L.`
before its names. \"Given X, it ends\" means that with X known and all else unknown, `grab all` comes to an end.

`relish doc` prints this page, from the comments in the libraries. `relish doc std/list` prints one part, and
`relish doc FILE` does the same for your own file: it shows the comment that opens the file, and each definition with
the comment directly above it.";

/// Print a file's definitions with their comments, as Markdown
#[derive(clap::Args)]
pub struct Arguments {
    /// A script, `prelude`, or a library such as `std/list` [default: the prelude and every library]
    #[arg(value_hint = ValueHint::FilePath)]
    file: Option<PathBuf>,
}

impl Arguments {
    pub fn run(self) -> Result<ExitCode> {
        let mut sources = Sources::default();
        let page = match &self.file {
            None => reference(&mut sources),
            Some(path) => match contents(path) {
                Ok(bytes) => section(&mut sources, "#", &path.display().to_string(), &bytes),
                Err(_) if path.starts_with("std") && !Path::new("std").exists() => {
                    let names: Vec<_> = LIBRARIES.iter().map(|&(name, _)| name).collect();
                    bail!("there is no built-in library `{}`; the libraries are {}", path.display(), names.join(", "))
                }
                Err(error) => return Ok(refuse(&Error::Unreadable { path: path.clone(), error }).into()),
            },
        };
        match page {
            Ok(page) => console::out(page).map(|()| ExitCode::SUCCESS),
            Err(error) => {
                console::err(error.render(&sources, console::ERR.colour));
                Ok(Status::Error.exit_code().into())
            }
        }
    }
}

fn built_in() -> impl Iterator<Item = (&'static str, &'static str)> {
    iter::once(("prelude", PRELUDE)).chain(LIBRARIES.iter().copied())
}

/// As in an `import`, a built-in name wins. `./prelude` names a file.
fn contents(path: &Path) -> std::io::Result<Vec<u8>> {
    match built_in().find(|&(name, _)| path == Path::new(name)) {
        Some((_, text)) => Ok(text.into()),
        None => relish::World::read(&relish::System, path),
    }
}

fn reference(sources: &mut Sources) -> Result<String, Diagnostic> {
    let links = built_in().map(|(name, _)| format!("[{name}](#{})", name.replace('/', "")));
    let mut parts = vec![PREFACE.to_owned(), links.collect::<Vec<_>>().join(" | ")];
    for (name, text) in built_in() {
        parts.push(section(sources, "##", name, text.as_bytes())?);
    }
    Ok(parts.join("\n\n"))
}

fn section(sources: &mut Sources, level: &str, name: &str, bytes: &[u8]) -> Result<String, Diagnostic> {
    let text = decode(bytes).map_err(|fault| fault.diagnostic(name, sources))?;
    let source = SourceFile { name: name.to_owned(), text: text.into(), built_in: false };
    let tree = parse(sources.add(source.clone()), &source)?;
    let Documentation { introduction, entries } = Documentation::of(&source.text, &tree);
    let list = match entries.is_empty() {
        true => "It defines nothing.".to_owned(),
        false => entries.iter().map(list_item).collect::<Vec<_>>().join("\n"),
    };
    let parts: Vec<_> = iter::once(format!("{level} {name}")).chain(introduction).chain([list]).collect();
    // A comment may hold any character, and must not steer the terminal.
    Ok(parts.join("\n\n").replace(|c: char| c.is_control() && !matches!(c, '\n' | '\t'), "\u{FFFD}"))
}

fn list_item(entry: &Entry) -> String {
    // A string in a pattern may hold backticks, so the fence is longer than any run of them.
    let longest_run = entry.heading.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run + 1);
    let heading = format!("- {fence}{}{fence}", entry.heading);
    let Some(comment) = &entry.comment else { return heading };
    let lines = comment.lines().map(|line| format!("  {line}").trim_end().to_owned());
    iter::once(heading + ":").chain(lines).collect::<Vec<_>>().join("\n")
}
