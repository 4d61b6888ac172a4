//! `:save`: the definitions in force, as one script.
//!
//! Invariant: a name means in the script what it means at the prompt. A file may define a name only once, so an old
//! definition that is still in use is written under a new name, and one that is not is left out.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::path::Path;

use super::loading::Loading;
use super::mentions::Mentions;
use super::{Output, Repl, Result};
use crate::core::{Global, Program, Scope};
use crate::engine::quoted;
use crate::syntax::tree::{ImportForm, Item, ItemKind};
use crate::syntax::{Span, TokenKind, comment_start, parse, tokens};
use crate::{Session, Source, World};

pub fn save(repl: &mut Repl, argument: &str) -> Result {
    let (path, session) = (repl.path(argument), repl.session());
    let (name, engine) = (path.display().to_string(), session.engine());
    let script = Writer::new(engine.program(), &session.scope, &repl.log).script(&repl.log, &*session.world, &path);
    if script.is_empty() {
        refuse!("nothing is defined yet, so {name} was not written");
    }
    repl.confirm_replacing(&path, &name)?;
    repl.runner.write(&path, &script)?;
    repl.show(Output::Log(&format!("saved {name}")))?;
    // An import may have changed on disk, or a type under a function that needs its old form.
    let Err(error) = Session::in_world(session.world.clone()).load_quietly(Source::file(&path)) else { return Ok(()) };
    repl.note("every definition is in the file, but it needs an edit before it runs:")?;
    Err(error)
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

    fn script(&self, log: &[Loading], world: &dyn World, target: &Path) -> String {
        let items_of = |file| parse(file, self.program.sources.file(file)).into_iter().flat_map(|tree| tree.items);
        let parts: Vec<_> = log.iter().flat_map(|each| items_of(each.file).map(move |item| (each, item))).collect();
        let mut written = HashSet::new();
        let mut items = Vec::new();
        for &(loading, Item { span, ref kind }) in &parts {
            let item = match kind {
                ItemKind::Define(_) => self.definition(loading, span, self.renamed_uses(span)),
                ItemKind::Import(import) => {
                    let edits = vec![(import.path_span.range(), moved(world, &import.path, loading, target))];
                    match import.form {
                        ImportForm::Source(_) => Some(self.edited(span, edits)),
                        ImportForm::Data(..) => self.definition(loading, span, edits),
                    }
                }
                // A type stands where it was first declared, in its latest form, since what follows may name it.
                ItemKind::Data(types) => (self.scope.data_types())
                    .find(|&(name, _)| name == types[0].name.text)
                    .and_then(|(_, data)| parts.iter().find(|(_, item)| item.span.contains(self.program[data].span)))
                    .map(|(_, latest)| self.edited(latest.span, Vec::new())),
                ItemKind::Spec(_) => (self.scope.specs().iter())
                    .any(|spec| span.contains(spec.span) && self.scope.lookup(&spec.name) == Some(spec.target))
                    .then(|| self.edited(span, self.renamed_uses(span))),
                ItemKind::Assert(_) | ItemKind::Query(_) => None,
            };
            items.extend(item.filter(|item| written.insert(item.clone())));
        }
        items.iter().map(|item| format!("{item}\n")).collect::<Vec<_>>().join("\n")
    }

    fn definition(&self, loading: &Loading, span: Span, mut edits: Vec<(Range<usize>, String)>) -> Option<String> {
        // `added` is in order of place.
        let start_of = |global| self.program.span_of(global);
        let from = |offset| {
            loading
                .added
                .partition_point(|&(_, each)| (start_of(each).file, start_of(each).start) < (span.file, offset))
        };
        let globals = &loading.added[from(span.start)..from(span.end)];
        globals.iter().find(|&&(_, global)| self.mentions.is_needed(global))?;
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
        let text = &self.program.sources.file(span.file).text;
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
}

/// An import's path, as a string literal that finds the same file from `target`.
fn moved(world: &dyn World, path: &str, loading: &Loading, target: &Path) -> String {
    let folder = |file: &Path| world.canonical(Path::new(".").join(file).parent()?).ok();
    let start = folder(loading.path.as_deref().unwrap_or(Path::new("prompt"))).filter(|_| !path.starts_with("std/"));
    let found = start.and_then(|start| world.canonical(&start.join(path)).ok());
    let path = match (&found, folder(target)) {
        (Some(found), Some(folder)) => found.strip_prefix(folder).unwrap_or(found).to_string_lossy(),
        _ => path.into(),
    };
    quoted(&path)
}
