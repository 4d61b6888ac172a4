//! Syntax errors that come from somewhere else: another language's spelling, or a word processor's characters.

use super::parse::Rule;
use super::stuck::Stuck;
use super::tokens::{Token, TokenKind};
use super::{Diagnostic, excerpt};

const COMMENT: &str = "a comment starts with `--` and runs to the end of the line";
const DEFINITION: &str = "a definition looks like `let f x = ...`, or `letrec f x = ...` if it calls itself";
pub(crate) const ONE_CLAUSE: &str = "a function has one clause; tell its cases apart with `match`";
const RULE: &str = "a rule is a function: `let grandparent a c = exists b. parent a b && parent b c`";

pub(super) fn explain(stuck: &Stuck, found: Token) -> Option<Diagnostic> {
    let (message, hint) = (typographic(found.text))
        .or_else(|| malformed_literal(stuck, found))
        .or_else(|| stuck.lone_equals(found))
        .or_else(|| stuck.habit(found).map(|(message, hint)| (message.into(), hint.into())))
        .or_else(|| sign(found).map(|hint| (format!("`{}` has no meaning in relish", found.text), hint.into())))?;
    Some(stuck.error(found, message, hint))
}

/// A character that is no part of the language. It is named, since it may look just like one that is.
fn typographic(token: &str) -> Option<(String, String)> {
    let character = token.parse::<char>().ok().filter(|c| !c.is_ascii_graphic() && !c.is_alphanumeric())?;
    let (name, plain) = match character {
        '“' | '”' | '„' | '‟' | '″' | '«' | '»' | '＂' => ("a curly quote", "\""),
        '‘' | '’' | '‚' | '‛' => ("a curly single quote", "'"),
        '′' | '´' => ("a prime", "'"),
        '−' => ("a typographic minus", "-"),
        '‐' | '‑' | '‒' => ("a typographic hyphen", "-"),
        '–' => ("an en dash", "-"),
        '—' | '―' => ("an em dash", "--"),
        '→' | '⟶' | '➔' | '⇒' | '↦' | '\u{F0E0}' => ("a typographic arrow", "->"),
        '×' | '·' | '⋅' | '∗' => ("a multiplication sign", "*"),
        '÷' | '∕' => ("a division sign", "/"),
        '≠' => ("a not-equal sign", "!="),
        '≡' => ("an identity sign", "=="),
        '≤' | '⩽' => ("a less-or-equal sign", "<="),
        '≥' | '⩾' => ("a greater-or-equal sign", ">="),
        '∧' => ("a logical and", "&&"),
        '∨' => ("a logical or", "||"),
        '¬' => ("a not sign", "not"),
        '∃' => ("a there-exists sign", "exists"),
        '∷' => ("a proportion sign", "::"),
        '¦' | '∣' | '│' => ("a typographic bar", "|"),
        '…' => ("an ellipsis", ""),
        '\u{200B}'..='\u{200D}' | '\u{2060}' | '\u{FEFF}' => ("a zero-width space", ""),
        '\u{AD}' => ("a soft hyphen", ""),
        '\u{200E}' | '\u{200F}' | '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}' => ("a direction mark", ""),
        '\u{2028}' | '\u{2029}' | '\u{85}' => ("a Unicode line separator", ""),
        '\u{FFFD}' => ("the mark of a character lost in an earlier save", ""),
        '！'..='～' => ("a full-width sign", ""),
        _ if character.is_control() => ("a control character", ""),
        _ => ("a sign that relish does not use", ""),
    };
    let narrow = char::from_u32((character as u32).wrapping_sub(0xFEE0)).filter(char::is_ascii_graphic);
    let hint = match (plain, narrow) {
        ("", None) => "remove it, or put it in a string".into(),
        ("", Some(narrow)) => format!("write the plain `{narrow}`"),
        ("'", _) => "a string is written in plain `\"`, and a name may end in a plain `'`".into(),
        _ if character == '–' => "write the plain `-`, or `--` to start a comment".into(),
        _ => format!("write the plain `{plain}`"),
    };
    let code = format!("U+{:04X}", character as u32);
    let is_visible = unicode_width::UnicodeWidthChar::width(character).is_some_and(|width| width > 0);
    let shown = if is_visible && !character.is_whitespace() { format!("`{character}` ({code})") } else { code };
    Some((format!("{shown} is {name}"), hint))
}

fn malformed_literal(stuck: &Stuck, found: Token) -> Option<(String, String)> {
    let text = found.text;
    let is_closed = |inside: &str| (inside.len() - inside.trim_end_matches('\\').len()).is_multiple_of(2);
    match found.kind {
        TokenKind::Text if !text[1..].strip_suffix('"').is_some_and(is_closed) => {
            let hint = match text.chars().find(|c| matches!(c, '“' | '”')) {
                Some(curly) => format!("`{curly}` is a curly quote; close the string with the plain `\"`"),
                None => "close it with `\"` on the same line; a line break inside it is written `\\n`".into(),
            };
            Some(("this string is not closed".into(), hint))
        }
        TokenKind::Number if !text.bytes().all(|byte| byte.is_ascii_digit() || byte == b'_') => Some((
            format!("`{}` is neither a number nor a name", excerpt(text)),
            "a number has only decimal digits, and a name cannot start with one".into(),
        )),
        TokenKind::Operator if text == "." && stuck.previous()?.kind == TokenKind::Number => {
            let is_fraction = stuck.text[found.end()..].starts_with(|c: char| c.is_ascii_digit());
            is_fraction.then(|| ("numbers are integers".into(), "count in a smaller unit, or use a pair".into()))
        }
        _ => None,
    }
}

/// What to write for a sign that is never right, or never right where a parse stops.
fn sign(found: Token) -> Option<&'static str> {
    Some(match found.text {
        ":-" => RULE,
        "?-" => "a query is written `grab all (exists x. ...)`",
        ":=" => "nothing is assigned; name a value with `let x = ...`",
        "===" => "equality is written `==`",
        "<>" | "/=" | "\\=" | "!==" => "write `!=`",
        "=<" => "write `<=`",
        "=>" => "write `->` for an arrow, or `>=` to compare",
        "|>" | "$" => "apply the function directly: `f (g x)`",
        "**" => "multiply, or define a function for powers",
        "^" => "`cat a b` joins strings; for powers, define a function",
        ".." => "`range 1 5` is the list from 1 to 5",
        "//" | "/*" | "#" => COMMENT,
        "@" => "`++` joins lists",
        "&" => "write `&&`",
        "!" | "~" => "write `not`",
        "?" => "a name holds only letters, digits, `_` and `'`",
        "\\" => "write `fun x -> ...`, or `not` for negation",
        "'" => "a string is written in double quotes, and a symbol as a constructor, like `Apple`",
        "`" => "a function stands before its arguments: `f a b`",
        "{" | "}" => "group with `(` and `)`; a comment starts with `--`",
        ";" => "items need no terminator, list items are divided by `,`, and a comment starts with `--`",
        _ => return None,
    })
}

impl Stuck<'_> {
    /// `=` where no binding is open: a comparison, or a definition without its `let`.
    fn lone_equals(&self, found: Token) -> Option<(String, String)> {
        if found.text != "=" || !self.follows_expression() {
            return None;
        }
        let is_head = self.open.is_empty() && self.item.iter().all(|token| token.kind != TokenKind::Keyword);
        let first = self.item.first().filter(|first| is_head && first.kind == TokenKind::Name);
        let defined_before = self.earlier_item.iter().find(|token| !matches!(token.text, "let" | "letrec" | "rec"));
        let (message, hint) = match first.map(|token| token.text) {
            Some("type" | "datatype") => ("a type is declared with `data`", "write `data Shape = Dot | Line(Int)`"),
            Some(name) if defined_before.is_some_and(|token| token.text == name) => {
                ("this is a second clause", ONE_CLAUSE)
            }
            Some(_) => ("`=` stands outside a definition", "start a definition with `let`, or compare with `==`"),
            None => ("`=` defines, and does not compare", "write `==`"),
        };
        Some((message.into(), hint.into()))
    }

    /// A token of relish, used as another language uses it.
    fn habit(&self, found: Token) -> Option<(&'static str, &'static str)> {
        let has_word = |word| self.item.iter().any(|token| token.text == word);
        let after_constructor = self.previous().is_some_and(|token| token.kind == TokenKind::Constructor);
        let in_variant = self.item_starts_with("data") && after_constructor && !self.starts_line(found);
        Some(match found.text {
            ":" | "{" | "=>" if self.item_starts_with("def") || self.item_starts_with("fn") => {
                ("definitions start with `let`", DEFINITION)
            }
            "->" | "|" if has_word("case") && has_word("of") => {
                ("there is no `case`", "write `match x with | pattern -> result end`")
            }
            "|" | "->" if has_word("function") => {
                ("there is no `function`", "write `fun x -> match x with | pattern -> result end`")
            }
            "|" if self.follows_expression()
                && self.ends_item()
                && self.item.first()?.text.starts_with("let")
                && self.starts_line(found) =>
            {
                ("this `|` is outside any `match`", ONE_CLAUSE)
            }
            "->" if self.ends_item() && self.item.get(1).is_some_and(|second| second.text == "::") => {
                ("functions have no type signatures", "remove this line; `spec f (x : Int)` names a function's inputs")
            }
            "." if after_constructor && self.follows_expression() => (
                "this `.` is not part of a name",
                "write `Module.name` with no space; constructors are never qualified",
            ),
            "then" if has_word("elif") || has_word("elsif") => ("this `then` has no `if`", "write `else if`"),
            "|" if self.is_inside("[") => ("`|` has no meaning in a list", "a head and a tail are written `x :: rest`"),
            "*" if self.previous_is("(") && self.previous()?.end() == found.start => {
                ("`(*` starts no comment", COMMENT)
            }
            "%" if self.starts_line(found) => ("`%` starts no comment", COMMENT),
            "+" | "*" | "/" | "++" | "::" | "==" | "<" | ">" | "&&" | "||" if self.previous_is("(") => {
                ("an operator is not a function", "write one, as in `(fun a b -> a + b)`")
            }
            "and" if self.follows_expression() => ("`and` joins only definitions", "write `&&`"),
            "=" if self.expects(Rule::kw_free) => {
                ("`where` introduces unknowns, and defines nothing", "write `let x = ... in ...` before the expression")
            }
            "=" if self.item_starts_with("fun") && self.open.is_empty() => ("definitions start with `let`", DEFINITION),
            ":" if self.follows_expression() || self.expects(Rule::cons) => (
                "`:` gives a type only to an unknown or in a `spec`",
                "remove the type; a head and a tail are written `x :: rest`",
            ),
            "." if self.follows_expression() && self.ends_item() => {
                ("an item does not end in `.`", "remove it; facts are arms of an `either` in a function")
            }
            _ if in_variant && (found.can_end() || matches!(found.text, "(" | "[")) => (
                "a declaration puts arguments in parentheses, with no space before them",
                "write it as in `data Tree(a) = Leaf | Node(Tree(a), a, Tree(a))`",
            ),
            _ => return None,
        })
    }
}
