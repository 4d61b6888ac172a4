//! Loads a file and those that it imports into a program.
//!
//! Invariant: a load that fails leaves no code behind, only the source text that its messages quote.

use std::io;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::library::{LIBRARIES, PRELUDE};
use super::lower::{Imported, Lowered, Suspect, lower};
use super::scope::Names;
use super::{Global, Item, Program, Scope, data_files};
use crate::data::{Data, Format};
use crate::syntax::limits::{MOST_DIAGNOSTICS, MOST_IMPORT_DEPTH};
use crate::syntax::tree::{self, Import, ImportForm};
use crate::syntax::{
    Diagnostic, FileId, Severity, SourceFile, clean, closest, decode, decode_any_size, deep, parse, parse_with_errors,
};
use crate::world::{Found, Refused, World};

/// Imports in `Text` and `Bytes` are relative to the current folder.
#[derive(Clone, Copy, Debug)]
pub enum Input<'a> {
    Text { name: &'a str, text: &'a str },
    Bytes { name: &'a str, bytes: &'a [u8] },
    File(&'a Path),
}

#[derive(Clone, Debug)]
pub struct Loaded {
    pub file: FileId,
    /// The definitions of imported files come first; their queries and asserts are left out.
    pub items: Vec<Item>,
    pub scope: Scope,
    /// What the file itself defines, in order.
    pub defined: Vec<(String, Global)>,
    /// The identity of each file that it imports, directly or not.
    pub imports: Vec<PathBuf>,
    pub warnings: Vec<Diagnostic>,
    /// The file's constructors that may be slips, though their spelling does not show it.
    pub suspects: Vec<Suspect>,
}

#[derive(Debug, thiserror::Error)]
pub enum LoadError {
    /// Only for the input itself. An import that cannot be read is an error in the program.
    #[error("cannot read `{}`: {error}", path.display())]
    Unreadable { path: PathBuf, error: io::Error },
    /// At least one error, and no warnings.
    #[error("{}", .0.iter().map(|error| error.message.as_str()).collect::<Vec<_>>().join("; "))]
    Invalid(Vec<Diagnostic>),
}

const ALLOW_IMPORT: &str = "only `std/` and what the reference imports are allowed; `--allow-import PATH` allows more";

type Checked<T> = Result<T, Diagnostic>;

/// A program that holds only the prelude, and the scope in which every script starts.
pub fn prelude() -> (Program, Scope) {
    let mut program = Program::default();
    let source = SourceFile { name: "prelude".into(), text: clean(PRELUDE).into(), built_in: true };
    let file = program.sources.add(source.clone());
    let tree = parse(file, &source).expect("the prelude parses");
    let (lowered, errors) = lower(&mut program, None, &source.text, &tree, &[]);
    assert!(errors.is_empty(), "the prelude has no errors");
    debug_assert!(lowered.items.is_empty(), "nothing runs the prelude's items, so it may define only functions");
    (program, Scope::of_prelude(lowered.names))
}

/// Checks `input` in `scope` and adds its code to `program`. Nothing runs. Each load reads its imports afresh.
pub fn load(world: &dyn World, program: &mut Program, scope: &Scope, input: Input) -> Result<Loaded, LoadError> {
    let size = program.size();
    let (loaded, errors) = examine(world, program, scope, input)?;
    if !errors.is_empty() {
        program.truncate(size);
        return Err(LoadError::Invalid(errors));
    }
    Ok(loaded)
}

/// Like `load`, but it gives what it can beside the errors. If there are any, none of the code may run.
pub fn examine(
    world: &dyn World,
    program: &mut Program,
    scope: &Scope,
    input: Input,
) -> Result<(Loaded, Vec<Diagnostic>), LoadError> {
    let contents;
    let (origin, bytes) = match input {
        Input::Text { name, text } => (Origin::unsaved(name), text.as_bytes()),
        Input::Bytes { name, bytes } => (Origin::unsaved(name), bytes),
        Input::File(path) => {
            let unreadable = |error| LoadError::Unreadable { path: path.to_owned(), error };
            let found = world.find(path).map_err(|refused| match refused {
                Refused::Unreadable(error) => unreadable(error),
                Refused::Forbidden => {
                    let message = format!("`{}` is a link to a file that a submission may not import", path.display());
                    LoadError::Invalid(vec![Diagnostic::new(Severity::Error, message).hint(ALLOW_IMPORT)])
                }
            })?;
            contents = world.read(&found.path).map_err(unreadable)?;
            (Origin::of(&found), &contents[..])
        }
    };
    let mut loader = Loader {
        world,
        program,
        base: scope.only_prelude(),
        chain: Vec::new(),
        imported: FxHashMap::default(),
        data_files: Vec::new(),
        items: Vec::new(),
        warnings: Vec::new(),
        errors: Vec::new(),
    };
    let (file, lowered) = loader.file(origin, bytes, scope).map_err(|error| LoadError::Invalid(vec![error]))?;
    let Loader { mut items, mut warnings, mut errors, imported, data_files, .. } = loader;
    items.extend(lowered.items);
    warnings.extend(lowered.warnings);
    errors.sort_by_key(|error| error.span.filter(|span| span.file == file));
    errors.truncate(MOST_DIAGNOSTICS);
    let path = |identity| if let Identity::Path(path) = identity { Some(path) } else { None };
    let imports = imported.into_keys().filter_map(path).chain(data_files).collect();
    let (scope, defined, suspects) = (scope.with(lowered.names), lowered.defined, lowered.suspects);
    Ok((Loaded { file, items, scope, defined, imports, warnings, suspects }, errors))
}

/// What makes two imports the same file.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Identity {
    Unsaved,
    Library(&'static str),
    Path(PathBuf),
}

struct Origin {
    identity: Identity,
    name: String,
    /// Where its imports start from.
    folder: PathBuf,
}

impl Origin {
    fn unsaved(name: &str) -> Self {
        Self { identity: Identity::Unsaved, name: name.to_owned(), folder: PathBuf::new() }
    }

    fn of(Found { path, identity }: &Found) -> Self {
        let identity = Identity::Path(identity.clone());
        Self { identity, name: path.display().to_string(), folder: path.parent().unwrap_or(path).to_owned() }
    }
}

struct Loader<'a> {
    world: &'a dyn World,
    program: &'a mut Program,
    /// The scope in which an imported file starts.
    base: Scope,
    /// The files being loaded, each imported by the one before.
    chain: Vec<Origin>,
    imported: FxHashMap<Identity, Rc<Names>>,
    /// The identity of each file that was read as data.
    data_files: Vec<PathBuf>,
    /// The definitions and the warnings of imported files.
    items: Vec<Item>,
    warnings: Vec<Diagnostic>,
    /// Those of all the files.
    errors: Vec<Diagnostic>,
}

impl Loader<'_> {
    fn file(&mut self, origin: Origin, bytes: &[u8], scope: &Scope) -> Checked<(FileId, Lowered)> {
        let text = decode(bytes).map_err(|fault| fault.diagnostic(&origin.name, &mut self.program.sources))?;
        let built_in = matches!(origin.identity, Identity::Library(_));
        let source = SourceFile { name: origin.name.clone(), text: text.into(), built_in };
        let file = self.program.sources.add(source.clone());
        let (tree, errors) = parse_with_errors(file, &source);
        self.errors.extend(errors);
        let folder = origin.folder.clone();
        self.chain.push(origin);
        let mut imports = Vec::new();
        for item in &tree.items {
            if let tree::ItemKind::Import(import) = &item.kind {
                let before = self.errors.len();
                let imported = (before < MOST_DIAGNOSTICS).then(|| deep(|| self.import(&folder, import)));
                imports.push(
                    imported
                        .and_then(|it| it.map_err(|error| self.errors.push(error)).ok())
                        .unwrap_or(Imported::Failed),
                );
                let is_elsewhere = |error: &&mut Diagnostic| error.span.is_some_and(|span| span.file != file);
                for error in self.errors[before..].iter_mut().filter(is_elsewhere).filter(|_| self.chain.len() == 1) {
                    error.origin = Some(import.path_span);
                }
            }
        }
        self.chain.pop();
        let (lowered, errors) = lower(self.program, Some(scope), &source.text, &tree, &imports);
        self.errors.extend(errors);
        Ok((file, lowered))
    }

    fn import(&mut self, folder: &Path, import: &Import) -> Checked<Imported> {
        match &import.form {
            ImportForm::Source(_) => {
                let before = self.errors.len();
                let names = self.source(folder, import)?;
                // An item of that file which has an error may have defined any name.
                Ok(if self.errors.len() > before { Imported::Failed } else { Imported::Names(names) })
            }
            ImportForm::Data(name, columns) => {
                let format = data_files::format(import, *name, columns);
                let data = format.and_then(|format| self.data(folder, import, name.text, format));
                Ok(Imported::Data(Arc::new(data?)))
            }
        }
    }

    fn data(&mut self, folder: &Path, import: &Import, name: &str, format: Format) -> Result<Data, Diagnostic> {
        let (world, sources) = (self.world, &mut self.program.sources);
        let explain = |refused| not_imported(world, folder, import, refused);
        let Found { path, identity } = world.find_import(folder, &import.path).map_err(explain)?;
        let bytes = world.read_data(&path, format.most_bytes()).map_err(Refused::Unreadable).map_err(explain)?;
        let file = path.display().to_string();
        let text = decode_any_size(&bytes).map_err(|fault| {
            let error = fault.diagnostic(&file, sources);
            Diagnostic { span: error.span.or(Some(import.path_span)), ..error }
        })?;
        drop(bytes);
        self.data_files.push(identity);
        Data::check(text, format, &import.path, name)
            .map_err(|fault| fault.diagnostic(&file, import.path_span, sources))
    }

    fn source(&mut self, folder: &Path, import: &Import) -> Checked<Rc<Names>> {
        data_files::check_is_source(import)?;
        match LIBRARIES.iter().find(|(name, _)| *name == import.path) {
            Some((name, text)) => {
                let origin = Origin { identity: Identity::Library(name), ..Origin::unsaved(name) };
                self.once(origin, import, || Ok(text.as_bytes().to_vec()))
            }
            None => {
                let world = self.world;
                let explain = |refused| not_imported(world, folder, import, refused);
                let found = world.find_import(folder, &import.path).map_err(explain)?;
                self.once(Origin::of(&found), import, || {
                    world.read(&found.path).map_err(Refused::Unreadable).map_err(explain)
                })
            }
        }
    }

    /// Loads an imported file, unless another route has led to it already.
    fn once(&mut self, origin: Origin, import: &Import, read: impl FnOnce() -> Checked<Vec<u8>>) -> Checked<Rc<Names>> {
        if let Some(names) = self.imported.get(&origin.identity) {
            return Ok(names.clone());
        }
        self.check_chain(&origin, import)?;
        let bytes = read()?;
        let identity = origin.identity.clone();
        // A fault of the whole file, such as its size, has no place of its own.
        let placed = |error: Diagnostic| Diagnostic { span: error.span.or(Some(import.path_span)), ..error };
        let (_, lowered) = self.file(origin, &bytes, &self.base.clone()).map_err(placed)?;
        self.items.extend(lowered.items.into_iter().filter(|item| item.kind.defines()));
        if !matches!(identity, Identity::Library(_)) {
            self.warnings.extend(lowered.warnings);
        }
        Ok(self.imported.entry(identity).or_insert(Rc::new(lowered.names)).clone())
    }

    fn check_chain(&self, next: &Origin, import: &Import) -> Result<(), Diagnostic> {
        if let Some(start) = self.chain.iter().position(|origin| origin.identity == next.identity) {
            let cycle: Vec<_> = self.chain[start..].iter().chain([next]).map(|origin| origin.name.as_str()).collect();
            return Err(Diagnostic::error(import.path_span, "these imports form a cycle")
                .hint("move what the files share into a file of its own")
                .note(cycle.join(" imports ")));
        }
        if self.chain.len() > MOST_IMPORT_DEPTH {
            let message = format!("imports are nested more than {MOST_IMPORT_DEPTH} files deep");
            return Err(Diagnostic::error(import.path_span, message).hint("import the files side by side instead"));
        }
        Ok(())
    }
}

fn not_imported(world: &dyn World, folder: &Path, import: &Import, refused: Refused) -> Diagnostic {
    let libraries = || LIBRARIES.iter().map(|(name, _)| *name);
    let suggest = |error: Diagnostic, name: &str| error.hint(format!("did you mean \"{name}\"?"));
    let kind = if let Refused::Unreadable(error) = &refused { Some(error.kind()) } else { None };
    if import.path.starts_with("std/") && kind.is_none_or(|kind| kind == io::ErrorKind::NotFound) {
        let error = Diagnostic::error(import.path_span, format!("there is no built-in library `{}`", import.path))
            .note(format!("the libraries are {}", libraries().collect::<Vec<_>>().join(", ")));
        return closest(import.path.trim_end_matches(".rel"), libraries())
            .or_else(|| libraries().find(|name| import.path.starts_with(name)))
            .into_iter()
            .fold(error, suggest);
    }
    let unreadable = |reason: &str| {
        let message = format!("cannot read `{}`: {reason}", folder.join(&import.path).display());
        (message, "a path starts from the folder of the file that imports it")
    };
    let (message, hint) = match kind {
        None => (format!("a submission may not import {:?}", import.path), ALLOW_IMPORT),
        Some(io::ErrorKind::NotFound) => unreadable("there is no such file"),
        Some(io::ErrorKind::IsADirectory) => unreadable("it is a folder"),
        Some(io::ErrorKind::Unsupported) => unreadable("it is not an ordinary file"),
        _ if let Refused::Unreadable(error) = &refused
            && error.kind() == io::ErrorKind::FileTooLarge =>
        {
            (unreadable(&error.to_string()).0, "keep only the part that is needed, or split it into several files")
        }
        Some(other) => unreadable(&other.to_string()),
    };
    let (error, with_extension) = (Diagnostic::error(import.path_span, message), format!("{}.rel", import.path));
    if matches!(import.form, ImportForm::Data(..)) {
        return error.hint(hint);
    }
    if world.find_import(folder, &with_extension).is_ok() {
        return suggest(error, &with_extension);
    }
    match libraries().find(|name| name.strip_prefix("std/") == Some(import.path.as_str())) {
        Some(name) => suggest(error, name),
        None => error.hint(hint),
    }
}
