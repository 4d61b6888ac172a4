//! What a file's comments say about it and about its definitions.
//!
//! It reads only the syntax tree, so a file has documentation even where its imports are missing.

use super::Span;
use super::tokens::{code, comment_text, shebang_length};
use super::tree::{Binding, Bindings, Import, ImportForm, Item, ItemKind, Tree, TypeDef};

/// Each top-level definition and type, and how it is called or declared, in one line.
pub fn headings(text: &str, tree: &Tree<'_>) -> Vec<(Span, String)> {
    let of_binding = |binding: &Binding<'_>| {
        let mark = if binding.is_tabled { "tabled " } else { "" };
        (binding.span, format!("{mark}{}", one_line(&text[binding.head.range()])))
    };
    let of_type = |ty: &TypeDef<'_>| (ty.span, format!("data {}", one_line(&text[ty.name.span.to(ty.span).range()])));
    let of_item = |item: &Item<'_>| match &item.kind {
        ItemKind::Define(Bindings::Let(binding)) => vec![of_binding(binding)],
        ItemKind::Define(Bindings::Letrec(bindings)) => bindings.iter().map(of_binding).collect(),
        ItemKind::Data(types) => types.iter().map(of_type).collect(),
        ItemKind::Import(Import { form: ImportForm::Data(name, _), .. }) => vec![(item.span, name.text.to_owned())],
        ItemKind::Import(_) | ItemKind::Assert(_) | ItemKind::Spec(_) | ItemKind::Query(_) => Vec::new(),
    };
    tree.items.iter().flat_map(of_item).collect()
}

/// The comment that opens the file, unless it belongs to a definition.
pub fn introduction(text: &str, first_definition: Option<Span>) -> Option<String> {
    let opening = text[shebang_length(text)..].trim_start();
    let start = text.len() - opening.len();
    let is_of_definition = first_definition.is_some_and(|span| comment_start(text, span) <= start);
    comment_at(opening).filter(|_| !is_of_definition)
}

/// The comment lines directly above an item that starts its line.
pub fn comment_above(text: &str, item: Span) -> Option<String> {
    comment_at(&text[comment_start(text, item)..item.start as usize])
}

/// Where those lines start. If there are none, no comment lies between there and the item.
pub fn comment_start(text: &str, item: Span) -> usize {
    let before = text[..item.start as usize].trim_end_matches(|c: char| c != '\n' && c.is_whitespace());
    let lines = before.strip_suffix('\n').into_iter().flat_map(|above| above.rsplit('\n'));
    let comments = lines.take_while(|line| comment_text(line.trim_start()).is_some());
    before.len() - comments.map(|line| line.len() + 1).sum::<usize>()
}

/// The comment lines with which `text` starts.
fn comment_at(text: &str) -> Option<String> {
    let lines: Vec<_> = text.lines().map_while(|line| comment_text(line.trim_start())).collect();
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
