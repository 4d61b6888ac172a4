//! The surroundings of the place where the grammar got stuck, gathered from tokens for the message to draw on.

use std::ops::Range;

use super::nesting::{Nesting, closer};
use super::parse::Rule;
use super::tokens::{Token, TokenKind, code_from};
use super::{Diagnostic, FileId, Span};

pub(super) struct Stuck<'a> {
    file: FileId,
    pub text: &'a str,
    expected: &'a [Rule],
    /// None at the end of the text.
    pub found: Option<Token<'a>>,
    /// The tokens of the current item, up to `found`.
    pub item: Vec<Token<'a>>,
    /// The item before that.
    pub earlier_item: Vec<Token<'a>>,
    /// The constructs that are open, outermost first.
    pub open: Vec<Token<'a>>,
    /// What the token before `found` closed.
    pub just_closed: Option<Token<'a>>,
    /// A construct that took an `end` which, by its indentation, belongs to an outer one.
    pub took_outer_end: Option<Token<'a>>,
}

impl<'a> Stuck<'a> {
    pub fn new(file: FileId, text: &'a str, read: Range<usize>, expected: &'a [Rule]) -> Self {
        let (item, earlier_item, open) = Default::default();
        let mut stuck = Self {
            file,
            text,
            expected,
            found: None,
            item,
            earlier_item,
            open,
            just_closed: None,
            took_outer_end: None,
        };
        let mut nesting = Nesting::default();
        for token in code_from(text, read.start) {
            if token.end() > read.end {
                stuck.found = Some(token);
                break;
            }
            // An item is known by its `let`, so a `tabled` before that is left out.
            if nesting.is_between_items() && token.is_tabled() {
                continue;
            }
            if nesting.is_between_items() && starts_item(token) {
                stuck.earlier_item = std::mem::take(&mut stuck.item);
                stuck.took_outer_end = None;
            }
            stuck.item.push(token);
            stuck.just_closed = nesting.step(token);
            if let Some(opener) = stuck.just_closed.filter(|_| token.text == "end" && stuck.starts_line(token))
                && stuck.indentation(token) < stuck.indentation(opener)
            {
                stuck.took_outer_end.get_or_insert(opener);
            }
        }
        Self { open: nesting.open, ..stuck }
    }

    pub fn span(&self, token: Token) -> Span {
        Span::new(self.file, token.range())
    }

    /// The empty place just after the last token that was read.
    pub fn after_previous(&self) -> Span {
        let end = self.previous().map_or(0, |token| token.end());
        Span::new(self.file, end..end)
    }

    pub fn error(&self, token: Token, message: impl Into<String>, hint: impl Into<String>) -> Diagnostic {
        Diagnostic::error(self.span(token), message).hint(hint)
    }

    pub fn expects(&self, rule: Rule) -> bool {
        self.expected.contains(&rule)
    }

    /// Whether what was read ends in a whole expression.
    pub fn follows_expression(&self) -> bool {
        self.expects(Rule::operator)
    }

    /// Whether the item could have ended here.
    pub fn ends_item(&self) -> bool {
        self.expects(Rule::EOI)
    }

    pub fn previous(&self) -> Option<Token<'a>> {
        self.item.last().copied()
    }

    /// The token of this item just before `token`.
    pub fn before(&self, token: Token) -> Option<Token<'a>> {
        self.item[..self.item.partition_point(|other| other.start < token.start)].last().copied()
    }

    pub fn previous_is(&self, text: &str) -> bool {
        self.previous().is_some_and(|token| token.text == text)
    }

    pub fn item_starts_with(&self, text: &str) -> bool {
        self.item.first().is_some_and(|token| token.text == text)
    }

    pub fn is_inside(&self, opener: &str) -> bool {
        self.open.last().is_some_and(|token| token.text == opener)
    }

    pub fn starts_line(&self, token: Token) -> bool {
        self.text[token.line_start..token.start].trim_end().is_empty()
    }

    fn indentation(&self, token: Token) -> usize {
        let space = self.text[token.line_start..].chars().take_while(|c| c.is_whitespace());
        space.map(|c| if c == '\t' { 4 } else { 1 }).sum()
    }
}

/// Whether `token` starts an item, given that the text before it is complete.
pub(super) fn starts_item(token: Token) -> bool {
    let can_start = match token.kind {
        TokenKind::Name | TokenKind::Constructor | TokenKind::Number | TokenKind::Text => true,
        _ => closer(token.text).is_some() || matches!(token.text, "fun" | "exists" | "grab" | "true" | "false" | "-"),
    };
    starts_declaration(token) || (can_start && token.start == token.line_start)
}

pub(super) fn starts_declaration(token: Token) -> bool {
    matches!(token.text, "let" | "letrec" | "data" | "import" | "assert" | "spec") || token.is_tabled()
}
