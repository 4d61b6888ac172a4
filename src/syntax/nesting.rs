//! Which constructs are open at a place in the text, judged from tokens alone.
//!
//! Invariant: on any text that the grammar accepts so far, these are exactly the constructs on which it has recursed.
//! So their number bounds the parser's stack before the parser runs.

use super::tokens::Token;

#[derive(Default)]
pub(super) struct Nesting<'a> {
    /// Outermost first.
    pub open: Vec<Token<'a>>,
    pub previous: Option<Token<'a>>,
}

/// The token that closes what `opener` starts.
pub(super) fn closer(opener: &str) -> Option<&'static str> {
    match opener {
        "(" => Some(")"),
        "[" => Some("]"),
        "match" | "try" | "either" => Some("end"),
        "let" | "letrec" => Some("in"),
        "if" => Some("else"),
        _ => None,
    }
}

impl<'a> Nesting<'a> {
    /// Whether the text so far could be whole items.
    pub fn is_between_items(&self) -> bool {
        self.open.is_empty() && self.previous.is_none_or(|token| token.can_end())
    }

    /// Takes in the next token, and returns the opener that it closes, if any.
    pub fn step(&mut self, token: Token<'a>) -> Option<Token<'a>> {
        if token.is_tabled() {
            return None;
        }
        // A top-level `let` needs no `in`.
        let opens = closer(token.text).is_some_and(|closer| closer != "in" || !self.is_between_items());
        self.previous = Some(token);
        if opens {
            self.open.push(token);
            return None;
        }
        self.open.pop_if(|opener| closer(opener.text) == Some(token.text))
    }
}
