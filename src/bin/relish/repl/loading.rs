//! Runs a source in the REPL's scope and says what it defined. Also `:load` and `:reload`.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use relish::Script;
use relish::core::{Global, Scope};
use relish::syntax::FileId;

use super::definitions::{self, Mentions};
use super::{Repl, commands};
use crate::scripts::Origin;
use crate::{console, scripts};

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
        let in_force = self.runner.session.scope().clone();
        if let Origin::File(path) = &origin {
            self.track(path);
        }
        match self.runner.session.load(origin.source()) {
            Ok(mut script) => self.run_over(&in_force, origin, &mut script),
            Err(error) => {
                self.runner.session.replace_scope(in_force);
                scripts::print_error(&error);
                Ok(())
            }
        }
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
                    scope = loading.before.clone();
                }
            }
        }
        self.runner.session.replace_scope(scope);
    }

    pub(super) fn run_script(&mut self, origin: Origin, script: &mut Script) -> Result<()> {
        self.run_over(&self.runner.session.scope().clone(), origin, script)
    }

    /// `in_force` is the scope as the user last saw it.
    fn run_over(&mut self, in_force: &Scope, origin: Origin, script: &mut Script) -> Result<()> {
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
        self.announce(&loading, script.is_cut_short(), in_force);
        self.log.push(loading);
        queries.and(rest).map(drop)
    }

    fn announce(&self, loading: &Loading, cut_short: bool, in_force: &Scope) {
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

        let replaced = loading.added.iter().filter_map(|(name, _)| Some((name, in_force.lookup(name)?)));
        let mut mentions = None;
        for (name, old) in replaced {
            let users = mentions.get_or_insert_with(|| Mentions::of(engine.program(), scope)).users(old);
            // What a source defines before it hides a name was meant to use the old one.
            let is_new = |user: &str| in_force.lookup(user) != scope.lookup(user);
            let users: Vec<String> =
                users.into_iter().filter(|user| !is_new(user)).map(|user| format!("`{user}`")).collect();
            match users.len() {
                0 => {}
                1 => console::note(format!(
                    "{} still uses the old `{name}`; define it again to use the new one",
                    users[0]
                )),
                _ => console::note(format!(
                    "{} still use the old `{name}`; define them again to use the new one",
                    listed(&users)
                )),
            }
        }
    }
}

fn listed(names: &[impl AsRef<str>]) -> String {
    const MOST: usize = 8;
    let shown = names.iter().take(MOST).map(AsRef::as_ref).collect::<Vec<_>>().join(", ");
    if names.len() > MOST { format!("{shown} and {} more", names.len() - MOST) } else { shown }
}
