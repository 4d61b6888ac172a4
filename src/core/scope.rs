//! What the top-level names stand for at some point in a script or at the prompt.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{DataId, Global, Spec};

/// The names that a file brings in: those that it defines or imports.
#[derive(Clone, Debug, Default)]
pub(super) struct Names {
    pub values: BTreeMap<Arc<str>, Global>,
    pub types: BTreeMap<Arc<str>, DataId>,
    /// Every constructor that is mentioned, with each type that declares it and its arity there.
    pub constructors: BTreeMap<Arc<str>, Vec<(DataId, usize)>>,
    pub specs: Vec<Spec>,
}

impl Names {
    /// Adds `newer`, hiding what has the same name. A name that is already qualified keeps its qualifier.
    pub fn include(&mut self, newer: &Names, qualifier: Option<&str>) {
        let qualified = |name: &str| qualifier.filter(|_| !name.contains('.')).map(|prefix| format!("{prefix}.{name}"));
        for (name, global) in &newer.values {
            self.values.insert(qualified(name).map_or_else(|| name.clone(), Arc::from), *global);
        }
        self.types.extend(newer.types.iter().map(|(name, id)| (name.clone(), *id)));
        for (name, declarations) in &newer.constructors {
            let known = self.constructors.entry(name.clone()).or_default();
            known.extend(declarations);
            known.sort_unstable();
            known.dedup();
        }
        let renamed = |spec: &Spec| Spec { name: qualified(&spec.name).unwrap_or(spec.name.clone()), ..spec.clone() };
        self.specs.extend(newer.specs.iter().map(renamed));
        self.drop_hidden_specs();
    }

    /// Keeps only the `spec`s of each name that the last file to have one has.
    fn drop_hidden_specs(&mut self) {
        let (mut seen, mut files) = (FxHashSet::default(), FxHashMap::default());
        self.specs.reverse();
        self.specs.retain(|spec| {
            *files.entry(spec.name.clone()).or_insert(spec.span.file) == spec.span.file
                && seen.insert((spec.name.clone(), spec.span))
        });
        self.specs.reverse();
    }
}

/// A clone shares everything, so it is cheap to keep the scope from before a load.
#[derive(Clone, Debug, Default)]
pub struct Scope {
    prelude: Arc<Names>,
    loaded: Arc<Names>,
}

impl Scope {
    /// What `name`, or `Module.name`, stands for.
    pub fn lookup(&self, name: &str) -> Option<Global> {
        self.layers().into_iter().find_map(|names| names.values.get(name).copied())
    }

    /// Every visible name: the prelude's in alphabetical order, then the others.
    pub fn names(&self) -> impl Iterator<Item = (&str, Global)> {
        visible(&self.prelude.values, &self.loaded.values)
    }

    pub fn data_types(&self) -> impl Iterator<Item = (&str, DataId)> {
        visible(&self.prelude.types, &self.loaded.types)
    }

    /// In source order, with those of imports. A later file's `spec`s of a name replace those of an earlier one.
    pub fn specs(&self) -> &[Spec] {
        &self.loaded.specs
    }

    pub fn is_prelude(&self, global: Global) -> bool {
        self.prelude.values.values().any(|&defined| defined == global)
    }

    pub fn define(&mut self, name: &str, global: Global) {
        self.revert(name, &Self::default());
        Arc::make_mut(&mut self.loaded).values.insert(name.into(), global);
    }

    /// Makes `name` mean what it meant in `earlier`, which may be nothing, with the `spec` that it had there.
    pub fn revert(&mut self, name: &str, earlier: &Scope) {
        let loaded = Arc::make_mut(&mut self.loaded);
        match earlier.loaded.values.get(name) {
            Some(&global) => loaded.values.insert(name.into(), global),
            None => loaded.values.remove(name),
        };
        loaded.specs.retain(|spec| spec.name != name);
        loaded.specs.extend(earlier.specs().iter().filter(|spec| spec.name == name).cloned());
    }

    pub(super) fn of_prelude(names: Names) -> Self {
        Self { prelude: Arc::new(names), loaded: Arc::default() }
    }

    /// The scope in which an imported file starts.
    pub(super) fn only_prelude(&self) -> Self {
        Self { prelude: self.prelude.clone(), loaded: Arc::default() }
    }

    pub(super) fn with(&self, newer: Names) -> Self {
        let mut scope = self.clone();
        if !(newer.values.is_empty() && newer.constructors.is_empty() && newer.specs.is_empty()) {
            Arc::make_mut(&mut scope.loaded).include(&newer, None);
        }
        scope
    }

    /// Innermost first; the last is the prelude.
    pub(super) fn layers(&self) -> [&Names; 2] {
        [&self.loaded, &self.prelude]
    }
}

fn visible<'a, T: Copy>(
    outer: &'a BTreeMap<Arc<str>, T>,
    inner: &'a BTreeMap<Arc<str>, T>,
) -> impl Iterator<Item = (&'a str, T)> {
    outer.iter().filter(|(name, _)| !inner.contains_key(*name)).chain(inner).map(|(name, entry)| (&**name, *entry))
}
