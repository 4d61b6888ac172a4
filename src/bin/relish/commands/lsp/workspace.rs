//! The files that the editor has open, laid over those on disk, and the checks of them that are still good.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;
use std::{fs, io};

use anyhow::{Context, Result};
use etcetera::BaseStrategy;
use lsp_types::{Location, TextDocumentContentChangeEvent, Uri};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use relish::editor::{Document, library_source};
use relish::text::decode;
use relish::{FileKind, Place, Source, System, World};
use serde_json::Value as Json;
use walkdir::WalkDir;

use super::lines::Lines;

/// So many entries of a folder are looked through for the files that may use a name.
const MOST_ENTRIES: usize = 20_000;

const ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b':').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

#[derive(Clone)]
struct Open {
    uri: Uri,
    version: Option<i32>,
    lines: Arc<Lines>,
}

#[derive(Clone, Default)]
pub struct Overlay(BTreeMap<PathBuf, Open>);

impl World for Overlay {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.0.get(&identity(path)).map_or_else(|| System.read(path), |open| Ok(open.lines.clean.clone().into()))
    }

    fn read_data(&self, path: &Path, most_bytes: usize) -> io::Result<Vec<u8>> {
        System.read_data(path, most_bytes)
    }

    fn now(&self) -> Duration {
        System.now()
    }

    fn kind(&self, path: &Path) -> io::Result<FileKind> {
        if self.0.contains_key(&identity(path)) { Ok(FileKind::File) } else { System.kind(path) }
    }

    fn canonical(&self, path: &Path) -> io::Result<PathBuf> {
        Ok(identity(path))
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<PathBuf>> {
        System.list(folder)
    }
}

/// The one name of a file, which may not have been saved yet.
fn identity(path: &Path) -> PathBuf {
    let in_folder = || Some(System.canonical(path.parent()?).ok()?.join(path.file_name()?));
    System.canonical(path).ok().or_else(in_folder).unwrap_or_else(|| path.to_owned())
}

/// A text that is in no file gets a path that no file has.
pub fn path_of(uri: &Uri) -> PathBuf {
    let Some(rest) = uri.as_str().strip_prefix("file://") else {
        return std::env::temp_dir().join(utf8_percent_encode(uri.as_str(), NON_ALPHANUMERIC).to_string());
    };
    let path = percent_decode_str(rest).decode_utf8_lossy();
    match path.strip_prefix('/') {
        Some(drive) if cfg!(windows) => drive.into(),
        Some(_) => path.as_ref().into(),
        None => format!("//{path}").into(),
    }
}

fn uri_of(path: &Path) -> Option<Uri> {
    let path = path.to_str()?;
    let path = if cfg!(windows) {
        format!("/{}", path.trim_start_matches(r"\\?\").replace('\\', "/"))
    } else {
        path.to_owned()
    };
    format!("file://{}", utf8_percent_encode(&path, ESCAPED)).parse().ok()
}

/// An editor can show only files, so a library is written to one.
fn library_file(name: &str) -> Option<PathBuf> {
    let (text, cache) = (library_source(name)?, etcetera::choose_base_strategy().ok()?.cache_dir());
    let path = cache.join("relish").join(env!("CARGO_PKG_VERSION")).join(name).with_extension("rel");
    if !fs::read(&path).is_ok_and(|old| old == text.as_bytes()) {
        System.create_folder(path.parent()?).and_then(|()| System.write(&path, text)).ok()?;
    }
    Some(path)
}

#[derive(Default)]
pub struct Workspace {
    folders: Vec<PathBuf>,
    pub overlay: Arc<Overlay>,
    /// Of open files. Any change may matter to any of them.
    checks: HashMap<PathBuf, Rc<Document>>,
}

impl Workspace {
    pub fn new(client: &Json) -> Self {
        let folders = client["workspaceFolders"].as_array().into_iter().flatten().map(|folder| &folder["uri"]);
        let uris = folders.chain([&client["rootUri"]]).filter_map(|uri| uri.as_str()?.parse().ok());
        Self { folders: uris.map(|uri| path_of(&uri)).collect(), ..Self::default() }
    }

    pub fn open(&mut self, uri: &Uri, text: &str, version: Option<i32>) {
        self.put(uri, Arc::new(Lines::new(text)), version);
    }

    fn put(&mut self, uri: &Uri, lines: Arc<Lines>, version: Option<i32>) {
        self.forget_checks();
        let open = Open { uri: uri.clone(), version: version.or(Some(0)), lines };
        Arc::make_mut(&mut self.overlay).0.insert(identity(&path_of(uri)), open);
    }

    pub fn change(
        &mut self,
        uri: &Uri,
        changes: Vec<TextDocumentContentChangeEvent>,
        version: Option<i32>,
    ) -> Result<()> {
        let (_, old) = self.text(&path_of(uri))?;
        self.put(
            uri,
            changes.iter().fold(old, |lines, change| Arc::new(lines.edited(change.range, &change.text))),
            version,
        );
        Ok(())
    }

    pub fn close(&mut self, uri: &Uri) {
        self.forget_checks();
        Arc::make_mut(&mut self.overlay).0.remove(&identity(&path_of(uri)));
    }

    pub fn forget_checks(&mut self) {
        self.checks.clear();
    }

    pub fn open_files(&self) -> impl Iterator<Item = Uri> {
        self.overlay.0.values().map(|open| open.uri.clone())
    }

    /// None unless it is open.
    pub fn version(&self, uri: &Uri) -> Option<i32> {
        self.overlay.0.get(&identity(&path_of(uri)))?.version
    }

    /// A file as the editor has it, or would.
    pub fn text(&self, path: &Path) -> Result<(Uri, Arc<Lines>)> {
        if let Some(open) = self.overlay.0.get(&identity(path)) {
            return Ok((open.uri.clone(), open.lines.clone()));
        }
        let text =
            String::from_utf8(System.read(path)?).or_else(|other| decode(&path.to_string_lossy(), other.as_bytes()))?;
        // An editor takes a byte order mark for no character.
        Ok((
            uri_of(&identity(path)).context("its path is not text")?,
            Arc::new(Lines::new(text.trim_start_matches('\u{FEFF}'))),
        ))
    }

    pub fn document(&mut self, path: &Path) -> Result<Rc<Document>, relish::Error> {
        if let Some(document) = self.checks.get(path) {
            return Ok(document.clone());
        }
        let document = Rc::new(Document::new(self.overlay.clone(), Source::file(path))?);
        self.checks.extend(self.overlay.0.contains_key(&identity(path)).then(|| (path.to_owned(), document.clone())));
        Ok(document)
    }

    pub fn checked(&mut self, uri: &Uri) -> Result<(Rc<Document>, Arc<Lines>)> {
        Ok((self.document(&path_of(uri))?, self.text(&path_of(uri))?.1))
    }

    /// Each file is read once.
    pub fn locations<'a>(&self, places: impl IntoIterator<Item = &'a Place>) -> Vec<Location> {
        let mut texts = HashMap::new();
        let locate = |place: &'a Place| {
            let read = || self.text(&library_file(&place.file).unwrap_or_else(|| place.file.clone().into())).ok();
            let (uri, lines) = texts.entry(&place.file).or_insert_with(read).as_ref()?;
            Some(Location::new(uri.clone(), lines.range(&place.bytes)))
        };
        places.into_iter().filter_map(locate).collect()
    }

    /// The scripts that hold a word: those that are open, in the editor's folders, or beside `near`.
    pub fn scripts_with(&self, word: &str, near: &Path) -> Vec<PathBuf> {
        let is_shown =
            |entry: &walkdir::DirEntry| entry.depth() == 0 || !entry.file_name().to_string_lossy().starts_with('.');
        let walks =
            self.folders.iter().map(WalkDir::new).chain(near.parent().map(|folder| WalkDir::new(folder).max_depth(1)));
        let entries = walks.flat_map(|walk| walk.into_iter().filter_entry(is_shown).take(MOST_ENTRIES).flatten());
        let scripts = entries
            .filter(|entry| entry.file_type().is_file() && entry.path().extension().is_some_and(|it| it == "rel"));
        let mut paths: Vec<PathBuf> =
            scripts.map(|entry| identity(entry.path())).chain(self.overlay.0.keys().cloned()).collect();
        paths.sort();
        paths.dedup();
        paths.retain(|path| self.text(path).is_ok_and(|(_, lines)| lines.clean.contains(word)));
        paths
    }
}
