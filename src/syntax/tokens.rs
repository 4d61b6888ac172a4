//! Any text as a run of tokens, whether or not it is a program.

use std::ops::Range;

use pest::Parser;

use super::parse::{Grammar, Rule};

/// What a token is, for colouring it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    /// A reserved word; or `tabled`, `distinct` or `by`, where it is no name.
    Keyword,
    /// A word that starts with a small letter or `_`.
    Name,
    /// A word that starts with a capital.
    Constructor,
    /// An integer, without its sign.
    Number,
    /// A string, even one that is not closed.
    Text,
    /// A comment, or a `#!` line.
    Comment,
    /// Also punctuation, and any character that has no place in a program.
    Operator,
    /// One of `(`, `)`, `[` and `]`.
    Bracket,
}

/// The tokens of `text` in order, each with its bytes. Only space lies between them.
pub fn tokens(text: &str) -> Vec<(Range<usize>, TokenKind)> {
    let mut tokens: Vec<_> = scan(text, 0).collect();
    mark_words_of_grab(&mut tokens);
    tokens.into_iter().map(|token| (token.range(), token.kind)).collect()
}

/// What a token ends, if it ends a part of a `grab`.
#[derive(Clone, Copy, PartialEq)]
enum GrabPart {
    Word,
    Count,
    Goal,
}

/// Makes a keyword of each `distinct` between the count and the goal of a `grab`, and of each `by` after its goal.
fn mark_words_of_grab(tokens: &mut [Token<'_>]) {
    // For each open bracket, the part that it starts.
    let (mut open, mut ended) = (Vec::new(), None);
    for at in 0..tokens.len() {
        let token = tokens[at];
        let starts_item = |token: &Token<'_>| open.is_empty() && token.start == token.line_start;
        let starts_goal = |next: &Token<'_>| {
            let is_atom = next.kind != TokenKind::Keyword && next.can_end() && next.kind != TokenKind::Bracket;
            !starts_item(next)
                && (is_atom || matches!(next.text, "(" | "[" | "match" | "try" | "either" | "true" | "false"))
        };
        let is_keyword = match (ended, token.text) {
            (Some(GrabPart::Count), "distinct") => tokens.get(at + 1).is_some_and(starts_goal),
            (Some(GrabPart::Goal), "by") => token.start != token.line_start,
            _ => false,
        };
        let started = match ended {
            Some(GrabPart::Word) => Some(GrabPart::Count),
            Some(GrabPart::Count) => Some(GrabPart::Goal),
            _ => None,
        };
        if is_keyword {
            tokens[at].kind = TokenKind::Keyword;
        }
        ended = match token.text {
            _ if token.kind == TokenKind::Comment => ended,
            "distinct" if is_keyword => ended,
            "grab" => Some(GrabPart::Word),
            "(" | "[" => {
                open.push(started);
                None
            }
            ")" | "]" => open.pop().flatten(),
            _ => started,
        };
    }
}

/// Whether `text` is one token of this kind, and nothing more.
pub fn is_token(text: &str, kind: TokenKind) -> bool {
    tokens(text) == [(0..text.len(), kind)]
}

/// The offset of the partner of the bracket just before the cursor, or else of the one under it.
pub fn matching_bracket(line: &str, cursor: usize) -> Option<usize> {
    let (mut open, mut pairs) = (Vec::new(), Vec::new());
    for (range, _) in tokens(line).into_iter().filter(|(_, kind)| *kind == TokenKind::Bracket) {
        match (&line[range.clone()], open.last()) {
            (bracket @ ("(" | "["), _) => open.push((bracket, range.start)),
            (")", Some(&("(", start))) | ("]", Some(&("[", start))) => {
                open.pop();
                pairs.extend([(start, range.start), (range.start, start)]);
            }
            _ => {}
        }
    }
    let partner = |at: usize| pairs.iter().find(|pair| pair.0 == at).map(|pair| pair.1);
    cursor.checked_sub(1).and_then(partner).or_else(|| partner(cursor))
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token<'a> {
    pub kind: TokenKind,
    pub text: &'a str,
    pub start: usize,
    /// Where its line starts.
    pub line_start: usize,
}

impl Token<'_> {
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }

    pub fn range(&self) -> Range<usize> {
        self.start..self.end()
    }

    /// Whether this is the `tabled` before a `let`, and not a name.
    pub fn is_tabled(&self) -> bool {
        self.kind == TokenKind::Keyword && self.text == "tabled"
    }

    /// Whether an expression, or an item, can end with this token.
    pub fn can_end(&self) -> bool {
        matches!(self.kind, TokenKind::Name | TokenKind::Constructor | TokenKind::Number | TokenKind::Text)
            || matches!(self.text, ")" | "]" | "end" | "free" | "true" | "false")
    }
}

/// The length of the first line if it is a `#!` line, else 0.
pub(super) fn shebang_length(text: &str) -> usize {
    if text.starts_with("#!") { text.find('\n').unwrap_or(text.len()) } else { 0 }
}

/// What a line says, if a comment starts it.
pub fn comment_text(line: &str) -> Option<&str> {
    let comment = Grammar::parse(Rule::comment, line).ok()?.as_str().trim_end();
    let text = &comment["--".len()..];
    Some(text.strip_prefix(char::is_whitespace).unwrap_or(text))
}

/// The tokens without the comments.
pub(super) fn code(text: &str) -> impl Iterator<Item = Token<'_>> {
    code_from(text, 0)
}

/// Those from an offset on, which is in no token.
pub(super) fn code_from(text: &str, offset: usize) -> impl Iterator<Item = Token<'_>> {
    let line_start = text[..offset].rfind('\n').map_or(0, |end| end + 1);
    scan(text, line_start).filter(move |token| token.kind != TokenKind::Comment && token.start >= offset)
}

/// No token spans lines, and going line by line keeps a large file's tokens out of memory.
fn scan(text: &str, line_start: usize) -> impl Iterator<Item = Token<'_>> {
    let shebang = &text[..if line_start == 0 { shebang_length(text) } else { 0 }];
    let first = Token { kind: TokenKind::Comment, text: shebang, start: 0, line_start: 0 };
    let mut next_start = line_start + shebang.len();
    let rest = &text[next_start..];
    let others = rest.split('\n').flat_map(move |line| {
        let line_start = next_start;
        next_start += line.len() + 1;
        let pairs = Grammar::parse(Rule::line_tokens, line.trim_end_matches('\r')).into_iter().flatten();
        pairs.map(move |pair| Token {
            kind: kind_of(pair.as_rule()),
            text: pair.as_str(),
            start: line_start + pair.as_span().start(),
            line_start,
        })
    });
    (!shebang.is_empty()).then_some(first).into_iter().chain(others)
}

fn kind_of(rule: Rule) -> TokenKind {
    match rule {
        Rule::keyword => TokenKind::Keyword,
        Rule::word => TokenKind::Name,
        Rule::upper => TokenKind::Constructor,
        Rule::number => TokenKind::Number,
        Rule::text => TokenKind::Text,
        Rule::comment => TokenKind::Comment,
        Rule::bracket => TokenKind::Bracket,
        _ => TokenKind::Operator,
    }
}
