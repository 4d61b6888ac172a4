//! Diagnostics, tooltips, completions and the outline, in the protocol's terms.

use anyhow::Result;
use lsp_types::{
    CompletionItem, CompletionItemKind, Diagnostic, DiagnosticRelatedInformation, DiagnosticSeverity,
    DocumentSymbolParams, Hover, HoverContents, MarkupContent, MarkupKind, SymbolKind, TextDocumentPositionParams,
    TextEdit, Uri,
};
use relish::editor::{Entry, Role, Suggestion};
use relish::{Error, Message, Severity};
use serde_json::{Value as Json, json};

use super::workspace::{Workspace, path_of};

/// None for a file that has been closed.
pub fn diagnostics(workspace: &mut Workspace, uri: &Uri) -> Result<Vec<Diagnostic>> {
    let path = path_of(uri);
    let messages = match workspace.version(uri).map(|_| workspace.document(&path)) {
        None => return Ok(Vec::new()),
        Some(Ok(document)) => document.messages(),
        Some(Err(Error::Invalid(messages))) => messages,
        Some(Err(error)) => return Err(error.into()),
    };
    let ((_, lines), name) = (workspace.text(&path)?, path.display().to_string());
    let convert = |message: &Message| {
        let (mut text, mut related) = (message.summary().to_owned(), message.related().to_vec());
        let bytes = match (message.origin(), message.place()) {
            (Some(import), Some(place)) => {
                related.push((
                    place.clone(),
                    std::mem::replace(&mut text, format!("in `{}`: {}", place.file, message.summary())),
                ));
                import.bytes.clone()
            }
            (_, Some(place)) => (place.file == name).then(|| place.bytes.clone())?,
            (_, None) => 0..0,
        };
        message.details().for_each(|detail| text.extend(["\n", detail]));
        let relate = |(place, message)| {
            Some(DiagnosticRelatedInformation { location: workspace.locations([&place]).pop()?, message })
        };
        Some(Diagnostic {
            severity: Some(if message.severity() == Severity::Error {
                DiagnosticSeverity::ERROR
            } else {
                DiagnosticSeverity::WARNING
            }),
            source: Some("relish".to_owned()),
            related_information: Some(related.into_iter().filter_map(relate).collect()),
            ..Diagnostic::new_simple(lines.range(&bytes), text)
        })
    };
    Ok(messages.iter().filter_map(convert).collect())
}

/// A block of Markdown that shows the text as it is.
fn fenced(language: &str, text: &str) -> String {
    let longest_run = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run.max(2) + 1);
    format!("{fence}{language}\n{text}\n{fence}")
}

pub fn hover(workspace: &mut Workspace, at: &TextDocumentPositionParams) -> Result<Option<Hover>> {
    let (document, lines) = workspace.checked(&at.text_document.uri)?;
    let Some(hover) = document.hover(lines.offset(at.position)) else { return Ok(None) };
    let summary = hover.summary.map(|summary| fenced("text", &summary.to_string()));
    let parts: Vec<String> =
        [Some(fenced("relish", &hover.heading)), hover.comment, summary].into_iter().flatten().collect();
    let contents = HoverContents::Markup(MarkupContent { kind: MarkupKind::Markdown, value: parts.join("\n\n") });
    Ok(Some(Hover { contents, range: Some(lines.range(&hover.bytes)) }))
}

pub fn completions(workspace: &mut Workspace, at: &TextDocumentPositionParams) -> Result<Vec<CompletionItem>> {
    let (document, lines) = workspace.checked(&at.text_document.uri)?;
    let offset = lines.offset(at.position);
    let (start, suggestions) = document.completions(offset);
    let range = lines.range(&(start..offset));
    let convert = |Suggestion { word, role, heading, .. }| CompletionItem {
        kind: Some(match role {
            Role::Function => CompletionItemKind::FUNCTION,
            Role::Constant => CompletionItemKind::CONSTANT,
            Role::Variable => CompletionItemKind::VARIABLE,
            Role::Constructor => CompletionItemKind::CONSTRUCTOR,
            Role::Type => CompletionItemKind::ENUM,
            Role::Keyword => CompletionItemKind::KEYWORD,
        }),
        text_edit: Some(TextEdit::new(range, word.clone()).into()),
        label: word,
        detail: heading,
        ..CompletionItem::default()
    };
    Ok(suggestions.into_iter().map(convert).collect())
}

pub fn outline(workspace: &mut Workspace, params: &DocumentSymbolParams) -> Result<Json> {
    let (document, lines) = workspace.checked(&params.text_document.uri)?;
    let convert = |Entry { name, role, name_bytes, bytes, .. }| {
        let kind = match role {
            Role::Function => SymbolKind::FUNCTION,
            Role::Type => SymbolKind::ENUM,
            _ => SymbolKind::CONSTANT,
        };
        json!({ "name": name, "kind": kind, "range": lines.range(&bytes), "selectionRange": lines.range(&name_bytes) })
    };
    Ok(document.outline().into_iter().map(convert).collect())
}
