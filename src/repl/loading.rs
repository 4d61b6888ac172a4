//! Runs a source in the REPL's scope and says what it defined. Also `:load` and `:reload`.

use std::cell::LazyCell;
use std::path::{Path, PathBuf};

use super::mentions::Mentions;
use super::{Output, Repl, Result};
use crate::core::{Global, Input, Scope};
use crate::syntax::{DiagnosticKind, FileId, comment_start};
use crate::{Message, Script, Source};

const MOST_LISTED: usize = 8;

/// A source that has run.
pub struct Loading {
    pub path: Option<PathBuf>,
    pub file: FileId,
    /// The scope that it started from.
    pub before: Scope,
    /// The names that it brought in, in order of definition.
    pub added: Vec<(String, Global)>,
}

pub fn load(repl: &mut Repl, argument: &str) -> Result {
    let (path, world) = (repl.path(argument), &repl.session().world);
    let with_extension = path.with_extension("rel");
    let is_left_off = !world.is_file(&path) && path.extension().is_none() && world.is_file(&with_extension);
    repl.run_source(Source::file(if is_left_off { &with_extension } else { &path }))
}

pub fn reload(repl: &mut Repl, _: &str) -> Result {
    let imports = repl.typed_data_imports();
    if repl.files.is_empty() && imports.is_empty() {
        refuse!("no file has been loaded yet; try `:load FILE`");
    }
    repl.files.clone().iter().try_for_each(|path| repl.run_source(Source::file(path)))?;
    imports.iter().try_for_each(|text| repl.run_source(Source::text("<prompt>", text)))
}

impl Repl {
    /// The text of each import of data that is in force and stands in no file, with its comment.
    fn typed_data_imports(&self) -> Vec<String> {
        let (engine, scope) = (self.session().engine(), &self.session().scope);
        let program = engine.program();
        let text_of = |loading: &Loading, (name, global): &(String, Global)| {
            let span = program.span_of(*global);
            let is_data = matches!(*global, Global::Constant(constant) if program[constant].data_type.is_some());
            let text = &program.sources.file(span.file).text;
            (is_data && span.file == loading.file && scope.lookup(name) == Some(*global))
                .then(|| text[comment_start(text, span)..span.end as usize].to_owned())
        };
        let typed = self.log.iter().filter(|loading| loading.path.is_none());
        typed.flat_map(|loading| loading.added.iter().filter_map(|added| text_of(loading, added))).collect()
    }

    pub(super) fn run_source(&mut self, source: Source<'_>) -> Result {
        self.run_part(source, |_| ())
    }

    /// Runs what `narrow` leaves of a source.
    pub(super) fn run_part(&mut self, source: Source<'_>, narrow: fn(&mut Script)) -> Result {
        self.extensible = None;
        self.free_unused();
        let in_force = self.session().scope.clone();
        let path = if let Input::File(path) = source.0 { Some(path) } else { None };
        path.inspect(|path| self.track(path));
        let mut script = match self.runner.session.load(source) {
            Ok(script) => script,
            Err(error) => {
                self.runner.session.scope = in_force;
                return self.show(Output::Error(&error));
            }
        };
        narrow(&mut script);
        let result = self.run_script(path, &mut script);
        if script.is_cut_short() {
            // What the file did not get to define again stays as it was.
            let scope = &mut self.runner.session.scope;
            for (name, _) in in_force.names() {
                if scope.lookup(name).is_none_or(|global| scope.is_prelude(global)) {
                    scope.revert(name, &in_force);
                }
            }
        }
        result
    }

    /// Frees the values that have been redefined, but for those that a reload could bring back into scope.
    pub(super) fn free_unused(&mut self) {
        let files = self.log.iter().filter(|loading| loading.path.is_some());
        let hidden = files.flat_map(|file| file.added.iter().filter_map(|(name, _)| file.before.lookup(name)));
        let questions = self.runner.question.iter().chain(self.runner.shelf.questions());
        self.runner.session.free_unused(hidden.collect(), questions);
    }

    /// Notes `path` for `:reload`, and takes out of scope what it defined before, so that a function which has been
    /// deleted from the file cannot live on here and hide an error.
    fn track(&mut self, path: &Path) {
        let (world, scope) = (&self.runner.session.world, &mut self.runner.session.scope);
        let identity = world.canonical(path).ok();
        let same = |other: &PathBuf| other == path || (identity.is_some() && world.canonical(other).ok() == identity);
        if world.is_file(path) && !self.files.iter().any(same) {
            self.files.push(path.to_owned());
        }
        for loading in self.log.iter().rev().filter(|each| each.path.as_ref().is_some_and(same)) {
            for (name, global) in &loading.added {
                if scope.lookup(name) == Some(*global) {
                    scope.revert(name, &loading.before);
                }
            }
        }
    }

    pub(super) fn run_script(&mut self, path: Option<&Path>, script: &mut Script) -> Result {
        // At the prompt, the error itself comes at once.
        let is_news = |warning: &&Message| path.is_some() || warning.diagnostic().kind != DiagnosticKind::Foretold;
        self.runner.show_all(&Vec::from_iter(script.warnings().iter().filter(is_news).cloned()))?;
        let before = self.session().scope.clone();
        let queries = self.runner.run_items(script);
        // An error or Ctrl-C ends the queries, but must not cost the definitions after them.
        script.skip_queries();
        let mut rest = self.runner.run_items(script);
        while matches!(rest, Ok(status) if status.ends_script()) {
            rest = self.runner.run_items(script);
        }

        let added = self.added_since(&before);
        let loading = Loading { path: path.map(Path::to_owned), file: script.loaded.file, before, added };
        let announced = self.announce(&loading, script.is_cut_short());
        self.log.push(loading);
        queries.and(rest).and(announced)
    }

    /// The names that mean something else than they did in `before`, in order of definition.
    fn added_since(&self, before: &Scope) -> Vec<(String, Global)> {
        let names = self.session().scope.names().filter(|&(name, global)| before.lookup(name) != Some(global));
        let mut added: Vec<_> = names.map(|(name, global)| (name.to_owned(), global)).collect();
        added.sort_by_cached_key(|(name, global)| (self.session().engine().program().span_of(*global), name.clone()));
        added
    }

    fn announce(&self, loading: &Loading, cut_short: bool) -> Result {
        let (engine, scope) = (self.session().engine(), &self.session().scope);
        let types = scope.data_types().filter(|&(_, data)| engine.program()[data].span.file == loading.file);
        let mut names: Vec<&str> = types.map(|(name, _)| name).collect();
        names.sort_unstable();
        names.extend(loading.added.iter().map(|(name, _)| name.as_str()));
        self.show(Output::Log(&match &loading.path {
            Some(path) => {
                let part = if cut_short { ", up to the error" } else { "" };
                let names = if names.is_empty() { "no definitions".to_owned() } else { listed(&names) };
                format!("loaded {}{part}: {names}", path.display())
            }
            None if names.is_empty() => return Ok(()),
            None => format!("defined {}", listed(&names)),
        }))
    }

    /// Says which definitions still use one that has been replaced since the scope was `earlier`.
    pub(super) fn note_stale_uses(&self, earlier: &Scope) -> Result {
        let (engine, scope) = (self.session().engine(), &self.session().scope);
        let changed = |name: &str| earlier.lookup(name) != scope.lookup(name);
        let mentions = LazyCell::new(|| Mentions::of(engine.program(), scope));
        let stale = earlier.names().filter(|&(name, _)| changed(name)).filter_map(|(name, old)| {
            // What a source defines before it hides a name was meant to use the old one.
            let users: Vec<String> =
                mentions.users(old).into_iter().filter(|user| !changed(user)).map(|user| format!("`{user}`")).collect();
            let (verb, pronoun) = if users.len() == 1 { ("uses", "it") } else { ("use", "them") };
            let advice = format!("define {pronoun} again to use the new one");
            (!users.is_empty()).then(|| format!("{} still {verb} the old `{name}`; {advice}", listed(&users)))
        });
        stale.take(MOST_LISTED).try_for_each(|note| self.note(&note))
    }
}

fn listed(names: &[impl AsRef<str>]) -> String {
    let shown = names.iter().take(MOST_LISTED).map(AsRef::as_ref).collect::<Vec<_>>().join(", ");
    if names.len() > MOST_LISTED { format!("{shown} and {} more", names.len() - MOST_LISTED) } else { shown }
}
