//! `:save`: the definitions in force, as one script.
//!
//! Invariant: a name means in the script what it means at the prompt. A file may define a name only once, so an old
//! definition that is still in use is written under a new name, and one that is not is left out.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::path::Path;

use anyhow::{Result, bail};
use relish::core::{Global, Program, Scope};
use relish::engine::quoted;
use relish::syntax::{FileId, Span, TokenKind, comment_start, tokens};
use relish::{Session, Source};

use super::definitions::Mentions;
use super::loading::Loading;
use super::outline::{Kind, Part, outline};
use super::{Repl, commands};
use crate::scripts::Origin;
use crate::{console, files, scripts};

pub fn save(repl: &mut Repl, argument: &str) -> Result<()> {
    let path = commands::path(argument);
    let name = path.display();
    let session = &repl.runner.session;
    let script = Writer::new(session.engine().program(), session.scope(), &repl.log).script(&repl.log, &path);
    if script.is_empty() {
        bail!("nothing is defined yet, so {name} was not written");
    }
    repl.editor.confirm_replacing(&path, &name)?;
    files::write(&path, &script)?;
    console::err(format!("saved {name}"));
    // An import may have changed on disk, or a type under a function that needs its old form.
    if let Err(error) = Session::new().load(Source::file(&path)) {
        console::note("every definition is in the file, but it needs an edit before it runs:");
        scripts::print_error(&error);
    }
    Ok(())
}

struct Writer<'a> {
    program: &'a Program,
    scope: &'a Scope,
    mentions: Mentions<'a>,
    /// The old and the new name of each definition that is no longer in scope.
    renamed: HashMap<Global, (&'a str, String)>,
}

impl<'a> Writer<'a> {
    fn new(program: &'a Program, scope: &'a Scope, log: &'a [Loading]) -> Self {
        let mut taken: HashSet<String> = program.locals.iter().map(|local| local.name.clone()).collect();
        taken.extend(log.iter().flat_map(|loading| &loading.added).map(|(name, _)| name.clone()));
        let mut renamed = HashMap::new();
        for loading in log {
            for (name, global) in &loading.added {
                if scope.lookup(name) != Some(*global) && program.span_of(*global).file == loading.file {
                    let fresh = (1..).map(|number| format!("{name}_{number}")).find(|each| taken.insert(each.clone()));
                    renamed.insert(*global, (name.as_str(), fresh.unwrap_or_default()));
                }
            }
        }
        Self { program, scope, mentions: Mentions::of(program, scope), renamed }
    }

    fn script(&self, log: &[Loading], target: &Path) -> String {
        let parts: Vec<(&Loading, Part)> = (log.iter())
            .flat_map(|loading| outline(self.text(loading.file)).into_iter().flatten().map(move |part| (loading, part)))
            .collect();
        let mut written = HashSet::new();
        let mut items = Vec::new();
        for (loading, part) in &parts {
            let span = span_of(loading, part);
            let item = match &part.kind {
                Kind::Definition => self.definition(loading, span),
                Kind::Import { path, place } => {
                    Some(self.edited(span, vec![(place.clone(), moved(path, loading, target))]))
                }
                // A type stands where it was first declared, in its latest form, since what follows may name it.
                Kind::Data { name } => self.scope.data_types().find(|(each, _)| each == name).and_then(|(_, data)| {
                    let mut spans = parts.iter().map(|(loading, part)| span_of(loading, part));
                    Some(self.edited(spans.find(|each| each.contains(self.program[data].span))?, Vec::new()))
                }),
                Kind::Spec => (self.scope.specs().iter())
                    .any(|spec| span.contains(spec.span) && self.scope.lookup(&spec.name) == Some(spec.target))
                    .then(|| self.edited(span, self.renamed_uses(span))),
                Kind::Other => None,
            };
            items.extend(item.filter(|item| written.insert(item.clone())));
        }
        items.iter().map(|item| format!("{item}\n")).collect::<Vec<_>>().join("\n")
    }

    fn definition(&self, loading: &Loading, span: Span) -> Option<String> {
        // `added` is in order of place.
        let start_of = |global| self.program.span_of(global);
        let from = |offset| {
            loading
                .added
                .partition_point(|&(_, each)| (start_of(each).file, start_of(each).start) < (span.file, offset))
        };
        let globals = &loading.added[from(span.start)..from(span.end)];
        globals.iter().find(|&&(_, global)| self.mentions.is_needed(global))?;
        let mut edits = self.renamed_uses(span);
        for &(_, global) in globals {
            let Some((old, new)) = self.renamed.get(&global) else { continue };
            let whole = start_of(global);
            let text = self.program.sources.text(whole);
            let name =
                tokens(text).into_iter().find(|(range, kind)| *kind == TokenKind::Name && text[range.clone()] == **old);
            let start = whole.start as usize;
            edits.extend(name.map(|(range, _)| (start + range.start..start + range.end, new.clone())));
        }
        Some(self.edited(span, edits))
    }

    fn renamed_uses(&self, span: Span) -> Vec<(Range<usize>, String)> {
        let edit = |&(place, global): &(Span, Global)| {
            let (old, new) = self.renamed.get(&global)?;
            // The place of a name may take in the parentheses around it.
            let start = place.start as usize + self.program.sources.text(place).find(old)?;
            Some((start..start + old.len(), new.clone()))
        };
        self.mentions.within(span).iter().filter_map(edit).collect()
    }

    /// An item's text, from the comment above it, with each range replaced.
    fn edited(&self, span: Span, mut edits: Vec<(Range<usize>, String)>) -> String {
        let text = self.text(span.file);
        let mut copied = comment_start(text, span);
        edits.sort_by_key(|(range, _)| range.start);
        edits.dedup();
        let mut item = String::new();
        for (range, replacement) in edits {
            item.extend([&text[copied..range.start], &replacement]);
            copied = range.end;
        }
        item += &text[copied..span.end as usize];
        // An item starts in column 0.
        item.trim().to_owned()
    }

    fn text(&self, file: FileId) -> &'a str {
        &self.program.sources.file(file).text
    }
}

fn span_of(loading: &Loading, part: &Part) -> Span {
    Span::new(loading.file, part.range.clone())
}

/// An import's path, as a string literal that finds the same file from `target`.
fn moved(path: &str, loading: &Loading, target: &Path) -> String {
    let folder = |file: &Path| std::path::absolute(file).ok()?.parent()?.canonicalize().ok();
    let importer = if let Origin::File(file) = &loading.origin { file.as_path() } else { Path::new("prompt") };
    let found =
        folder(importer).filter(|_| !path.starts_with("std/")).and_then(|from| from.join(path).canonicalize().ok());
    let path = match (&found, folder(target)) {
        (Some(found), Some(folder)) => found.strip_prefix(folder).unwrap_or(found).to_string_lossy(),
        _ => path.into(),
    };
    quoted(&path)
}
