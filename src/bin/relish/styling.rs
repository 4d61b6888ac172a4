//! How source and answers look on a terminal: colour and wrapping. Neither changes a character that is not a space.

use std::borrow::Cow;
use std::fmt::Write;

use colored::{ColoredString, Colorize};
use relish::text::{Style, TokenKind, tokens};
use textwrap::WordSplitter::NoHyphenation;
use textwrap::core::Word;
use textwrap::{Options, WordSeparator};

use crate::console;

/// Longer text is left plain, since nobody reads its colours or its line breaks.
const LONGEST_STYLED: usize = 100_000;
const INDENT: &str = "  ";

/// Answers as standard output should show them, each with its line break.
pub fn answers(lines: &[String]) -> String {
    let (mut text, width) = (String::new(), console::width());
    for line in lines {
        let wrapped = width.map(|width| wrap(line, width));
        text.extend([&*highlight(wrapped.as_ref().unwrap_or(line), None), "\n"]);
    }
    text
}

/// Paints a word of a report for standard output.
pub fn paint(style: Style, word: &str) -> String {
    match style {
        Style::Heading => word.bold().to_string(),
        Style::Success => word.green().to_string(),
        Style::Failure => word.red().to_string(),
        Style::Doubt => word.yellow().to_string(),
        _ => word.to_owned(),
    }
}

/// Paints source for standard output. The bracket at the offset `marked` stands out.
pub fn highlight(source: &str, marked: Option<usize>) -> Cow<'_, str> {
    if !console::OUT.colour || source.len() > LONGEST_STYLED {
        return source.into();
    }
    let mut painted = String::new();
    let mut end = 0;
    for (range, kind) in tokens(source) {
        let text = &source[range.clone()];
        let token = if marked == Some(range.start) { text.bold().reversed() } else { paint_token(text, kind) };
        let _ = write!(painted, "{}{token}", &source[end..range.start]);
        end = range.end;
    }
    (painted + &source[end..]).into()
}

fn paint_token(text: &str, kind: TokenKind) -> ColoredString {
    match kind {
        TokenKind::Keyword => text.magenta(),
        TokenKind::Constructor => text.cyan(),
        TokenKind::Number => text.yellow(),
        TokenKind::Text => text.green(),
        TokenKind::Comment => text.dimmed(),
        _ => text.normal(),
    }
}

/// Fills lines of `width` columns. The later lines are indented, so the text still reads as one item.
pub fn wrap(line: &str, width: usize) -> String {
    if line.len() > LONGEST_STYLED {
        return line.to_owned();
    }
    let options = Options::new(width).subsequent_indent(INDENT).break_words(false);
    textwrap::fill(line, options.word_separator(WordSeparator::Custom(pieces)).word_splitter(NoHyphenation))
}

/// Splits at the spaces that make good breaks: after `,` and `::`, before `where` and `=>`, and never in a string.
fn pieces(line: &str) -> Box<dyn Iterator<Item = Word<'_>> + '_> {
    let mut starts = vec![0];
    for [(before, _), (after, _)] in tokens(line).array_windows() {
        let is_good = matches!(&line[before.clone()], "," | "::") || matches!(&line[after.clone()], "where" | "=>");
        starts.extend((is_good && before.end < after.start).then_some(after.start));
    }
    starts.push(line.len());
    Box::new((1..starts.len()).map(move |end| Word::from(&line[starts[end - 1]..starts[end]])))
}

#[cfg(test)]
#[path = "../../../tests/internal/wrapping.rs"]
mod tests;
