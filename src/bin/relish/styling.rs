//! How source and answers look on a terminal: colour and wrapping. Neither changes a character that is not a space.

use std::fmt::Write;

use colored::{ColoredString, Colorize};
use relish::syntax::{TokenKind, tokens};
use textwrap::WordSplitter::NoHyphenation;
use textwrap::core::Word;
use textwrap::{Options, WordSeparator};

use crate::console;

/// Longer text is left plain, since nobody reads its colours or its line breaks.
const LONGEST_STYLED: usize = 100_000;
const INDENT: &str = "  ";

/// An answer as standard output should show it.
pub fn answer(line: String) -> String {
    let line = match console::width() {
        Some(width) => wrap(&line, width),
        None => line,
    };
    if console::OUT.colour { highlight(&line, None) } else { line }
}

/// Paints source for standard output. The bracket at the offset `marked` stands out.
pub fn highlight(source: &str, marked: Option<usize>) -> String {
    if !console::OUT.colour || source.len() > LONGEST_STYLED {
        return source.to_owned();
    }
    let mut painted = String::new();
    let mut end = 0;
    for (range, kind) in tokens(source) {
        let text = &source[range.clone()];
        let token = if marked == Some(range.start) { text.bold().reversed() } else { paint(text, kind) };
        let _ = write!(painted, "{}{token}", &source[end..range.start]);
        end = range.end;
    }
    painted + &source[end..]
}

fn paint(text: &str, kind: TokenKind) -> ColoredString {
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
mod tests {
    use super::wrap;

    #[test]
    fn breaks_between_items_and_never_in_a_string() {
        assert_eq!(wrap("x = [10, 20, 30], y = 4", 12), "x = [10, 20,\n  30], y = 4");
        assert_eq!(wrap(r#"["a, \", b", "c"]"#, 6), "[\"a, \\\", b\",\n  \"c\"]");
        assert_eq!(wrap("x = _0 where _0 != 1", 15), "x = _0\n  where _0 != 1");
        assert_eq!(wrap("[\"漢字\", \"漢字\"]", 14), "[\"漢字\",\n  \"漢字\"]");
    }
}
