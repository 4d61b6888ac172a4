//! Runs a source in the REPL's scope and says what it defined. Also `:load` and `:reload`.

use std::cell::LazyCell;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use relish::Script;
use relish::core::{Global, Scope};
use relish::syntax::FileId;

use super::definitions::{self, Mentions};
use super::{Repl, commands};
use crate::scripts::Origin;
use crate::{console, scripts};

const MOST_LISTED: usize = 8;

/// A source that has run.
pub struct Loading {
    pub origin: Origin,
    pub file: FileId,
    /// The scope that it started from.
    pub before: Scope,
    /// The names that it brought in, in order of definition.
    pub added: Vec<(String, Global)>,
}

pub fn load(repl: &mut Repl, argument: &str) -> Result<()> {
    let path = commands::path(argument);
    let with_extension = path.with_extension("rel");
    let path =
        if !path.is_file() && path.extension().is_none() && with_extension.is_file() { with_extension } else { path };
    repl.load(Origin::File(path))
}

pub fn reload(repl: &mut Repl, _: &str) -> Result<()> {
    if repl.files.is_empty() {
        bail!("no file has been loaded yet; try `:load FILE`");
    }
    repl.files.clone().into_iter().try_for_each(|path| repl.load(Origin::File(path)))
}

impl Repl {
    pub(super) fn load(&mut self, origin: Origin) -> Result<()> {
        self.extensible = None;
        self.free_unused();
        let in_force = self.runner.session.scope().clone();
        if let Origin::File(path) = &origin {
            self.track(path);
        }
        let mut script = match self.runner.session.load(origin.source()) {
            Ok(script) => script,
            Err(error) => {
                self.runner.session.replace_scope(in_force);
                scripts::print_error(&error);
                return Ok(());
            }
        };
        let result = self.run_script(origin, &mut script);
        if script.is_cut_short() {
            // What the file did not get to define again stays as it was.
            let mut scope = self.runner.session.scope().clone();
            for (name, _) in in_force.names() {
                if scope.lookup(name).is_none_or(|global| scope.is_prelude(global)) {
                    scope.revert(name, &in_force);
                }
            }
            self.runner.session.replace_scope(scope);
        }
        result
    }

    /// Frees the values that have been redefined, but for those that a reload could bring back into scope.
    pub(super) fn free_unused(&mut self) {
        let files = self.log.iter().filter(|loading| matches!(loading.origin, Origin::File(_)));
        let hidden = files.flat_map(|file| file.added.iter().filter_map(|(name, _)| file.before.lookup(name)));
        self.runner.session.free_unused(hidden.collect(), self.runner.explainer.last.as_ref());
    }

    /// Notes `path` for `:reload`, and takes out of scope what it defined before, so that a function which has been
    /// deleted from the file cannot live on here and hide an error.
    fn track(&mut self, path: &Path) {
        let same = |other: &PathBuf| {
            other == path
                || other.canonicalize().ok().is_some_and(|other| path.canonicalize().is_ok_and(|path| path == other))
        };
        if path.is_file() && !self.files.iter().any(same) {
            self.files.push(path.to_owned());
        }
        let mut scope = self.runner.session.scope().clone();
        for loading in self.log.iter().rev().filter(|each| matches!(&each.origin, Origin::File(other) if same(other))) {
            for (name, global) in &loading.added {
                if scope.lookup(name) == Some(*global) {
                    scope.revert(name, &loading.before);
                }
            }
        }
        self.runner.session.replace_scope(scope);
    }

    pub(super) fn run_script(&mut self, origin: Origin, script: &mut Script) -> Result<()> {
        script.warnings().iter().for_each(console::message);
        let before = self.runner.session.scope().clone();
        let Self { runner, editor, .. } = self;
        let queries = runner.run(script, &mut || editor.pause());
        // An error or Ctrl-C ends the queries, but must not cost the definitions after them.
        script.skip_queries();
        let mut rest = runner.run(script, &mut || 0);
        while matches!(rest, Ok(status) if status.ends_script()) {
            rest = runner.run(script, &mut || 0);
        }

        let added = definitions::added(&runner.session, &before);
        let loading = Loading { origin, file: script.loaded().file, before, added };
        self.announce(&loading, script.is_cut_short());
        self.log.push(loading);
        queries.and(rest).map(drop)
    }

    fn announce(&self, loading: &Loading, cut_short: bool) {
        let (engine, scope) = (self.runner.session.engine(), self.runner.session.scope());
        let types = scope.data_types().filter(|&(_, data)| engine.program()[data].span.file == loading.file);
        let mut names: Vec<&str> = types.map(|(name, _)| name).collect();
        names.sort_unstable();
        names.extend(loading.added.iter().map(|(name, _)| name.as_str()));
        match &loading.origin {
            Origin::File(path) => {
                let part = if cut_short { ", up to the error" } else { "" };
                let names = if names.is_empty() { "no definitions".to_owned() } else { listed(&names) };
                console::err(format!("loaded {}{part}: {names}", path.display()));
            }
            _ if !names.is_empty() => console::err(format!("defined {}", listed(&names))),
            _ => {}
        }
    }

    /// Says which definitions still use one that has been replaced since the scope was `earlier`.
    pub(super) fn note_stale_uses(&self, earlier: &Scope) {
        let (engine, scope) = (self.runner.session.engine(), self.runner.session.scope());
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
        stale.take(MOST_LISTED).for_each(console::note);
    }
}

fn listed(names: &[impl AsRef<str>]) -> String {
    let shown = names.iter().take(MOST_LISTED).map(AsRef::as_ref).collect::<Vec<_>>().join(", ");
    if names.len() > MOST_LISTED { format!("{shown} and {} more", names.len() - MOST_LISTED) } else { shown }
}
