//! What a file's comments say about it and about its definitions.
//!
//! It reads only the syntax tree, so a file has documentation even where its imports are missing.

use super::Span;
use super::tokens::{code, shebang_length};
use super::tree::{Binding, Bindings, ItemKind, Tree, TypeDef};

#[derive(Debug)]
pub struct Documentation {
    /// The comment that opens the file, unless it belongs to a definition.
    pub introduction: Option<String>,
    /// Every top-level definition and type, in order.
    pub entries: Vec<Entry>,
}

#[derive(Debug)]
pub struct Entry {
    /// How it is called or declared, in one line.
    pub heading: String,
    pub comment: Option<String>,
}

impl Documentation {
    pub fn of(text: &str, tree: &Tree<'_>) -> Self {
        let of_binding = |binding: &Binding<'_>| (binding.span, one_line(&text[binding.head.range()]));
        let of_type =
            |ty: &TypeDef<'_>| (ty.span, format!("data {}", one_line(&text[ty.name.span.to(ty.span).range()])));
        let mut headings = Vec::new();
        for item in &tree.items {
            match &item.kind {
                ItemKind::Define(Bindings::Let(binding)) => headings.push(of_binding(binding)),
                ItemKind::Define(Bindings::Letrec(bindings)) => headings.extend(bindings.iter().map(of_binding)),
                ItemKind::Data(types) => headings.extend(types.iter().map(of_type)),
                ItemKind::Import(_) | ItemKind::Assert(_) | ItemKind::Spec { .. } | ItemKind::Query(_) => {}
            }
        }
        let introduction = introduction(text, headings.first().map(|&(span, _)| span));
        let entries = headings.into_iter().map(|(span, heading)| Entry { heading, comment: comment_above(text, span) });
        Self { introduction, entries: entries.collect() }
    }
}

fn introduction(text: &str, first_definition: Option<Span>) -> Option<String> {
    let opening = text[shebang_length(text)..].trim_start();
    let lines: Vec<_> = opening.split_inclusive('\n').take_while(|line| comment_text(line).is_some()).collect();
    let after = &opening[lines.iter().map(|line| line.len()).sum()..];
    let next_line = text.len() - after.trim_start_matches(is_indent).len();
    let is_of_definition = first_definition.is_some_and(|span| span.start as usize == next_line);
    joined(lines.into_iter().filter_map(comment_text).collect()).filter(|_| !is_of_definition)
}

/// The comment lines directly above a definition that starts its line.
pub fn comment_above(text: &str, definition: Span) -> Option<String> {
    let before = text[..definition.start as usize].trim_end_matches(is_indent);
    let mut lines: Vec<_> = before.strip_suffix('\n')?.rsplit('\n').map_while(comment_text).collect();
    lines.reverse();
    joined(lines)
}

fn is_indent(character: char) -> bool {
    character != '\n' && character.is_whitespace()
}

/// What a line says, if it holds only a comment.
fn comment_text(line: &str) -> Option<&str> {
    let comment = line.trim().strip_prefix("--")?;
    Some(comment.strip_prefix(char::is_whitespace).unwrap_or(comment))
}

fn joined(lines: Vec<&str>) -> Option<String> {
    (!lines.is_empty()).then(|| lines.join("\n"))
}

/// `source` without its comments and line breaks.
pub fn one_line(source: &str) -> String {
    let (mut line, mut end) = (String::new(), 0);
    for token in code(source) {
        line.extend((token.start > end && !line.is_empty()).then_some(' '));
        line.push_str(token.text);
        end = token.end();
    }
    line
}
