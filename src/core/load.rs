//! Loads a file and those that it imports into a program.
//!
//! Invariant: a load that fails leaves no code behind, only the source text that its messages quote.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use rustc_hash::FxHashMap;
use unicode_normalization::UnicodeNormalization;

use super::library::{LIBRARIES, PRELUDE};
use super::lower::{Lowered, lower};
use super::scope::Names;
use super::{Global, Item, ItemKind, Program, Scope};
use crate::syntax::limits::{MOST_FILE_BYTES, MOST_IMPORT_DEPTH};
use crate::syntax::tree::{self, Import};
use crate::syntax::{Diagnostic, FileId, SourceFile, closest, decode, deep, parse};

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
    pub warnings: Vec<Diagnostic>,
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

type Checked<T> = Result<T, Vec<Diagnostic>>;

/// A program that holds only the prelude, and the scope in which every script starts.
pub fn prelude() -> (Program, Scope) {
    let mut program = Program::default();
    let source = SourceFile { name: "prelude".into(), text: PRELUDE.into(), built_in: true };
    let file = program.sources.add(source.clone());
    let tree = parse(file, &source).expect("the prelude parses");
    let lowered = lower(&mut program, None, &source.text, &tree, &[]).expect("the prelude has no errors");
    debug_assert!(lowered.items.is_empty(), "nothing runs the prelude's items, so it may define only functions");
    (program, Scope::of_prelude(lowered.names))
}

/// Checks `input` in `scope` and adds its code to `program`. Nothing runs. Each load reads its imports afresh.
pub fn load(program: &mut Program, scope: &Scope, input: Input) -> Result<Loaded, LoadError> {
    let contents;
    let (origin, bytes) = match input {
        Input::Text { name, text } => (Origin::unsaved(name), text.as_bytes()),
        Input::Bytes { name, bytes } => (Origin::unsaved(name), bytes),
        Input::File(path) => {
            contents = read_source(path).map_err(|error| LoadError::Unreadable { path: path.to_owned(), error })?;
            (Origin::on_disk(path), &contents[..])
        }
    };
    let size = program.size();
    let mut loader = Loader {
        program,
        base: scope.only_prelude(),
        chain: Vec::new(),
        imported: FxHashMap::default(),
        items: Vec::new(),
        warnings: Vec::new(),
    };
    match loader.file(origin, bytes, scope) {
        Ok((file, lowered)) => {
            let Loader { mut items, mut warnings, .. } = loader;
            items.extend(lowered.items);
            warnings.extend(lowered.warnings);
            Ok(Loaded { file, items, scope: scope.with(lowered.names), defined: lowered.defined, warnings })
        }
        Err(errors) => {
            program.truncate(size);
            Err(LoadError::Invalid(errors))
        }
    }
}

/// The bytes of a file, for `syntax::decode`. It stops just past the size limit, so even an endless file is refused.
pub fn read_source(path: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?.take(MOST_FILE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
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

    fn on_disk(path: &Path) -> Self {
        let identity = Identity::Path(path.canonicalize().unwrap_or_else(|_| path.to_owned()));
        Self { identity, name: path.display().to_string(), folder: path.parent().unwrap_or(path).to_owned() }
    }
}

struct Loader<'a> {
    program: &'a mut Program,
    /// The scope in which an imported file starts.
    base: Scope,
    /// The files being loaded, each imported by the one before.
    chain: Vec<Origin>,
    imported: FxHashMap<Identity, Rc<Names>>,
    /// The definitions and the warnings of imported files.
    items: Vec<Item>,
    warnings: Vec<Diagnostic>,
}

impl Loader<'_> {
    fn file(&mut self, origin: Origin, bytes: &[u8], scope: &Scope) -> Checked<(FileId, Lowered)> {
        let text = decode(bytes).map_err(|fault| vec![fault.diagnostic(&origin.name, &mut self.program.sources)])?;
        let built_in = matches!(origin.identity, Identity::Library(_));
        let source = SourceFile { name: origin.name.clone(), text: text.into(), built_in };
        let file = self.program.sources.add(source.clone());
        let tree = parse(file, &source).map_err(|error| vec![error])?;
        let folder = origin.folder.clone();
        self.chain.push(origin);
        let mut imports = Vec::new();
        for item in &tree.items {
            if let tree::ItemKind::Import(import) = &item.kind {
                imports.push(deep(|| self.import(&folder, import))?);
            }
        }
        self.chain.pop();
        Ok((file, lower(self.program, Some(scope), &source.text, &tree, &imports)?))
    }

    fn import(&mut self, folder: &Path, import: &Import) -> Checked<Rc<Names>> {
        let path = as_on_disk(folder, &import.path);
        let library = LIBRARIES.iter().find(|(name, _)| *name == import.path);
        let origin = match library {
            Some((name, _)) => Origin { identity: Identity::Library(name), ..Origin::unsaved(name) },
            None => Origin::on_disk(&path),
        };
        if let Some(names) = self.imported.get(&origin.identity) {
            return Ok(names.clone());
        }
        self.check_chain(&origin, import).map_err(|error| vec![error])?;
        let bytes = match library {
            Some((_, text)) => text.as_bytes().to_vec(),
            None => read_import(&path).map_err(|error| vec![unreadable(import, &path, &error)])?,
        };
        let identity = origin.identity.clone();
        let (_, lowered) = self.file(origin, &bytes, &self.base.clone()).map_err(|mut errors| {
            // A fault of the whole file, such as its size, has no place of its own.
            errors[0].span.get_or_insert(import.path_span);
            errors
        })?;
        self.items.extend(lowered.items.into_iter().filter(|item| matches!(item.kind, ItemKind::Define(_))));
        if library.is_none() {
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

/// To open a named pipe would wait for a writer, and so let one submission hold up a whole class.
fn read_import(path: &Path) -> io::Result<Vec<u8>> {
    let kind = path.metadata()?.file_type();
    if kind.is_file() || kind.is_dir() { read_source(path) } else { Err(io::ErrorKind::Unsupported.into()) }
}

/// Source has its accents composed, but a name on disk may have them apart, as one from macOS often does.
fn as_on_disk(folder: &Path, written: &str) -> PathBuf {
    if written.is_ascii() {
        return folder.join(written);
    }
    Path::new(written).iter().fold(folder.to_owned(), |folder, part| {
        let (composed, apart) = (folder.join(part), folder.join(part.to_string_lossy().nfd().collect::<String>()));
        if !composed.exists() && apart.exists() { apart } else { composed }
    })
}

fn unreadable(import: &Import, path: &Path, error: &io::Error) -> Diagnostic {
    let libraries = || LIBRARIES.iter().map(|(name, _)| *name);
    let suggest = |error: Diagnostic, name: &str| error.hint(format!("did you mean \"{name}\"?"));
    if import.path.starts_with("std/") && error.kind() == io::ErrorKind::NotFound {
        let error = Diagnostic::error(import.path_span, format!("there is no built-in library `{}`", import.path))
            .note(format!("the libraries are {}", libraries().collect::<Vec<_>>().join(", ")));
        return closest(import.path.trim_end_matches(".rel"), libraries())
            .or_else(|| libraries().find(|name| import.path.starts_with(name)))
            .into_iter()
            .fold(error, suggest);
    }
    let reason = match error.kind() {
        io::ErrorKind::NotFound => "there is no such file".to_owned(),
        io::ErrorKind::IsADirectory => "it is a folder".to_owned(),
        io::ErrorKind::Unsupported => "it is not an ordinary file".to_owned(),
        other => other.to_string(),
    };
    let error = Diagnostic::error(import.path_span, format!("cannot read `{}`: {reason}", path.display()));
    if path.with_added_extension("rel").is_file() {
        return suggest(error, &format!("{}.rel", import.path));
    }
    match libraries().find(|name| name.strip_prefix("std/") == Some(import.path.as_str())) {
        Some(name) => suggest(error, name),
        None => error.hint("a path starts from the folder of the file that imports it"),
    }
}
