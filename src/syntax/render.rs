//! A diagnostic as text.
//!
//! Invariant: the text is short however long the line, the span or the message is, and its column is the file's.

use std::borrow::Cow;

use annotate_snippets::{Annotation, AnnotationKind, Group, Level, Renderer, Snippet};

use super::limits::{MOST_DIAGNOSTICS, MOST_LINE_CHARS, MOST_MESSAGE_CHARS};
use super::spelling::shorten;
use super::{Diagnostic, Severity, Sources, Span};

struct Mark<'a> {
    kind: AnnotationKind,
    span: Span,
    label: Option<Cow<'a, str>>,
}

impl Diagnostic {
    /// The text to show, with no line break at its end.
    pub fn render(&self, sources: &Sources, colour: bool) -> String {
        let level = match self.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
            Severity::Note => Level::NOTE,
        };
        let mut group = Group::with_title(level.primary_title(shown(&self.message)));
        let hint = self.hint.as_deref().map(shown);
        let primary = self.span.map(|span| Mark { kind: AnnotationKind::Primary, span, label: hint.clone() });
        let related = self.related.iter().take(MOST_DIAGNOSTICS).map(|(span, label)| Mark {
            kind: AnnotationKind::Context,
            span: *span,
            label: Some(shown(label)),
        });
        let mut marks: Vec<_> = primary.into_iter().chain(related).collect();
        let mut cut_places = Vec::new();
        while let Some(first) = marks.first().map(|mark| mark.span) {
            let window = window(sources, first);
            let inside = |span: Span| span.file == window.file && (window.start..=window.end).contains(&span.start);
            let here = marks.extract_if(.., |mark| inside(mark.span)).collect();
            group = group.element(quote(sources, window, here, &mut cut_places));
        }
        let unplaced_hint = hint.filter(|_| self.span.is_none()).map(|hint| Level::HELP.message(hint));
        let notes = self.notes.iter().take(MOST_DIAGNOSTICS).map(|note| Level::NOTE.message(shown(note)));
        let renderer = if colour { Renderer::styled() } else { Renderer::plain() };
        // The window is already cut, so the renderer must not cut it again.
        let renderer = renderer.term_width(4 * (MOST_LINE_CHARS + MOST_MESSAGE_CHARS));
        let text = renderer.render(&[group.elements(unplaced_hint).elements(notes)]);
        cut_places.iter().fold(text, |text, (counted, real)| text.replacen(counted, real, 1))
    }
}

/// Messages quote the user's text, which must not reach the terminal as control codes.
fn shown(text: &str) -> Cow<'_, str> {
    let is_code = |c: char| c.is_control() && c != '\n';
    let text = shorten(text, MOST_MESSAGE_CHARS);
    if text.contains(is_code) { text.replace(is_code, "\u{FFFD}").into() } else { text }
}

/// The line on which `span` starts, or the part of a long line around that place.
fn window(sources: &Sources, span: Span) -> Span {
    let line = sources.line(span.file, sources.locate(span).line);
    let text = sources.text(line);
    if text.chars().nth(MOST_LINE_CHARS).is_none() {
        return line;
    }
    let before = &text[..(span.start - line.start) as usize];
    let start = before.char_indices().nth_back(MOST_LINE_CHARS / 4).map_or(0, |(at, _)| at);
    let end = text[start..].char_indices().nth(MOST_LINE_CHARS / 2).map_or(text.len(), |(at, _)| start + at);
    Span { start: line.start + start as u32, end: line.start + end as u32, ..line }
}

/// The text of `window` with its marks, of which there is at least one.
///
/// A snippet counts its column from its own start. So if the line is cut, `cut_places` gains the place that the
/// snippet will show and the real one.
fn quote<'a>(
    sources: &'a Sources,
    window: Span,
    marks: Vec<Mark<'a>>,
    cut_places: &mut Vec<(String, String)>,
) -> Snippet<'a, Annotation<'a>> {
    let place = sources.locate(marks[0].span);
    let columns_shown = sources.text(Span { end: marks[0].span.start, ..window }).chars().count();
    let line = sources.line(window.file, place.line);
    let dots = |is_cut: bool| if is_cut { "..." } else { "" };
    let (before, after) = (dots(window.start > line.start), dots(window.end < line.end));
    let offset = |at: u32| before.len() + (at.min(window.end) - window.start) as usize;
    let annotations =
        marks.into_iter().map(|mark| mark.kind.span(offset(mark.span.start)..offset(mark.span.end)).label(mark.label));
    let text = format!("{before}{}{after}", sources.text(window));
    if !before.is_empty() {
        let at_column = |column| format!(":{}:{column}\n", place.line);
        cut_places.push((at_column(before.len() + columns_shown + 1), at_column(place.column)));
    }
    Snippet::source(text).path(shown(&sources.file(window.file).name)).line_start(place.line).annotations(annotations)
}
