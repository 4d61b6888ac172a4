//! `doc`: the comments on a file's definitions, as Markdown.

use std::iter;
use std::path::Path;

use crate::core::{LIBRARIES, PRELUDE};
use crate::syntax::{SourceFile, Sources, comment_above, headings, introduction, parse};
use crate::text::decode;
use crate::{Error, Message, World};

const PREFACE: &str = "\
# The libraries

The prelude is in scope everywhere. `import \"std/list\"` brings in a library, and `import \"std/list\" as L` puts `L.`
before its names. \"Given X, it ends\" means that with X known and all else unknown, `grab all` comes to an end.

`relish doc` prints this page, from the comments in the libraries. `relish doc std/list` prints one part, and
`relish doc FILE` does the same for your own file: it shows the comment that opens the file, and each definition with
the comment directly above it.";

/// The definitions of a file with their comments, as Markdown. As in an `import`, a built-in name such as `prelude` or
/// `std/list` wins. With no file, it is the page on the prelude and every library.
///
/// # Errors
/// If the file cannot be read or parsed. Its imports are not read.
pub fn document(world: &dyn World, file: Option<&Path>) -> Result<String, Error> {
    let Some(path) = file else {
        let links = built_in().map(|(name, _)| format!("[{name}](#{})", name.replace('/', "")));
        let sections: Result<Vec<_>, _> = built_in().map(|(name, text)| section("##", name, text.as_bytes())).collect();
        return Ok(format!("{PREFACE}\n\n{}\n\n{}", links.collect::<Vec<_>>().join(" | "), sections?.join("\n\n")));
    };
    let library = built_in().find(|&(name, _)| path == Path::new(name));
    match library.map_or_else(|| world.read(path), |(_, text)| Ok(text.into())) {
        Ok(bytes) => section("#", &path.display().to_string(), &bytes),
        Err(_) if path.starts_with("std") && world.kind(Path::new("std")).is_err() => {
            let names = LIBRARIES.iter().map(|&(name, _)| name).collect::<Vec<_>>().join(", ");
            Err(Error::misuse(format!("there is no built-in library `{}`; the libraries are {names}", path.display())))
        }
        Err(error) => Err(Error::Unreadable { path: path.to_owned(), error }),
    }
}

fn built_in() -> impl Iterator<Item = (&'static str, &'static str)> {
    iter::once(("prelude", PRELUDE)).chain(LIBRARIES.iter().copied())
}

fn section(level: &str, name: &str, bytes: &[u8]) -> Result<String, Error> {
    let source = SourceFile { name: name.to_owned(), text: decode(name, bytes)?.into(), built_in: false };
    let mut sources = Sources::default();
    let tree = parse(sources.add(source.clone()), &source);
    let tree = tree.map_err(|error| Error::Invalid(vec![Message::new(error, &sources)]))?;
    let (text, entries) = (&source.text, headings(&source.text, &tree));
    let list: Vec<_> = entries.iter().map(|(span, heading)| list_item(heading, comment_above(text, *span))).collect();
    let list = if list.is_empty() { "It defines nothing.".to_owned() } else { list.join("\n") };
    let opening = introduction(text, entries.first().map(|&(span, _)| span));
    let parts: Vec<_> = iter::once(format!("{level} {name}")).chain(opening).chain([list]).collect();
    // A comment may hold any character, and must not steer the terminal.
    Ok(parts.join("\n\n").replace(|c: char| c.is_control() && !matches!(c, '\n' | '\t'), "\u{FFFD}"))
}

fn list_item(heading: &str, comment: Option<String>) -> String {
    // A string in a pattern may hold backticks, so the fence is longer than any run of them.
    let longest_run = heading.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run + 1);
    let heading = format!("- {fence}{heading}{fence}");
    let Some(comment) = comment else { return heading };
    let lines = comment.lines().map(|line| format!("  {line}").trim_end().to_owned());
    iter::once(heading + ":").chain(lines).collect::<Vec<_>>().join("\n")
}
