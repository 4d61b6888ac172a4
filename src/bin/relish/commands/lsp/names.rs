//! Go to definition, references and rename.

use std::collections::BTreeMap;
use std::path::Path;
use std::rc::Rc;

use anyhow::{Context, Result, bail};
use lsp_types::{Location, Range, ReferenceParams, RenameParams, TextDocumentPositionParams, TextEdit};
use relish::Place;
use relish::editor::{Document, Symbol};
use serde_json::{Value as Json, json};

use super::workspace::{Workspace, path_of};

fn symbol(workspace: &mut Workspace, at: &TextDocumentPositionParams) -> Result<Option<Symbol>> {
    let (document, lines) = workspace.checked(&at.text_document.uri)?;
    Ok(document.symbol_at(lines.offset(at.position)))
}

pub fn definition(workspace: &mut Workspace, at: &TextDocumentPositionParams) -> Result<Option<Location>> {
    Ok(symbol(workspace, at)?.and_then(|symbol| workspace.locations(&symbol.home).pop()))
}

/// The documents that use a symbol, and every use.
fn uses(
    workspace: &mut Workspace,
    at: &TextDocumentPositionParams,
    symbol: &Symbol,
) -> (Vec<Rc<Document>>, Vec<Location>) {
    let (mut documents, mut places) = (Vec::new(), Vec::<Place>::new());
    let Some(home) = &symbol.home else { return Default::default() };
    let mut paths = vec![path_of(&at.text_document.uri)];
    if !symbol.is_local && !symbol.is_built_in {
        paths.extend(workspace.scripts_with(&symbol.name, Path::new(&home.file)));
    }
    for document in paths.iter().filter_map(|path| workspace.document(path).ok()) {
        let found = document.uses(home);
        documents.extend((!found.is_empty()).then_some(document));
        places.extend(found);
    }
    let mut locations = workspace.locations(&places);
    locations.sort_by(|a, b| (a.uri.as_str(), a.range.start).cmp(&(b.uri.as_str(), b.range.start)));
    locations.dedup();
    (documents, locations)
}

pub fn references(workspace: &mut Workspace, params: &ReferenceParams) -> Result<Vec<Location>> {
    let Some(symbol) = symbol(workspace, &params.text_document_position)? else { return Ok(Vec::new()) };
    let (_, mut locations) = uses(workspace, &params.text_document_position, &symbol);
    if !params.context.include_declaration {
        let home = workspace.locations(&symbol.home);
        locations.retain(|location| !home.contains(location));
    }
    Ok(locations)
}

pub fn prepare_rename(workspace: &mut Workspace, at: &TextDocumentPositionParams) -> Result<Option<Range>> {
    let ((document, lines), Some(symbol)) = (workspace.checked(&at.text_document.uri)?, symbol(workspace, at)?) else {
        return Ok(None);
    };
    match document.objection(&symbol, &symbol.name) {
        Some(objection) => bail!(objection),
        None => Ok(Some(lines.range(&symbol.bytes))),
    }
}

pub fn rename(
    workspace: &mut Workspace,
    RenameParams { text_document_position: at, new_name, .. }: &RenameParams,
) -> Result<Json> {
    let symbol = symbol(workspace, at)?.context("there is no name here")?;
    let ((documents, locations), (own, _)) = (uses(workspace, at, &symbol), workspace.checked(&at.text_document.uri)?);
    if let Some(objection) = [own].iter().chain(&documents).find_map(|document| document.objection(&symbol, new_name)) {
        bail!(objection);
    }
    let mut changes = BTreeMap::<String, Vec<TextEdit>>::new();
    for Location { uri, range } in locations {
        changes.entry(uri.as_str().to_owned()).or_default().push(TextEdit::new(range, new_name.clone()));
    }
    Ok(json!({ "changes": changes }))
}
