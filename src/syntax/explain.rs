//! Turns the place where the grammar got stuck into a message in the user's terms.
//!
//! Invariant: no message names a rule of the grammar. The likeliest cause is tried first, and what was expected last.

use std::ops::Range;

use super::build::grab_without_count;
use super::nesting::closer;
use super::parse::Rule;
use super::stuck::{Stuck, starts_declaration, starts_item};
use super::tokens::{Token, TokenKind};
use super::{Diagnostic, FileId, excerpt, foreign};

/// `read` goes from the start of an item to where the grammar got stuck.
pub(super) fn explain(file: FileId, text: &str, read: Range<usize>, expected: &[Rule]) -> Diagnostic {
    let stuck = Stuck::new(file, text, read, expected);
    (stuck.found.and_then(|found| foreign::explain(&stuck, found)))
        .or_else(|| stuck.incomplete_grab())
        .or_else(|| stuck.unclosed())
        .or_else(|| stuck.misplaced(stuck.found?))
        .unwrap_or_else(|| stuck.unexpected())
}

const COLUMNS: &str = "columns look like `(name : String) (\"Unit price\" : Int) (note : Option(String))`";

/// The words and signs that a message may ask for, in the order in which it lists them.
const WANTED: [(Rule, &str); 14] = [
    (Rule::equals, "`=`"),
    (Rule::arrow, "`->`"),
    (Rule::dot, "`.`"),
    (Rule::colon, "`:`"),
    (Rule::kw_free, "`free`"),
    (Rule::kw_then, "`then`"),
    (Rule::kw_else, "`else`"),
    (Rule::kw_with, "`with`"),
    (Rule::kw_in, "`in`"),
    (Rule::kw_end, "`|`"),
    (Rule::kw_end, "`end`"),
    (Rule::close_paren, "`)`"),
    (Rule::close_bracket, "`]`"),
    (Rule::kw_all, "`all`"),
];

impl<'a> Stuck<'a> {
    fn incomplete_grab(&self) -> Option<Diagnostic> {
        let grab = self.before(self.just_closed?).filter(|token| token.text == "grab" && !self.follows_expression())?;
        self.found.is_none_or(|found| self.starts_line(found)).then(|| grab_without_count(self.span(grab)))
    }

    /// A construct that is still open where an item, or the construct around it, ends.
    fn unclosed(&self) -> Option<Diagnostic> {
        let opener = *self.open.last()?;
        let wanted = match (opener.text, closer(opener.text)?) {
            ("if", _) if self.expects(Rule::kw_then) => "then",
            ("match" | "try", _) if self.expects(Rule::kw_with) => "with",
            (_, closer) => closer,
        };
        let ends_something = |found: Token| {
            starts_declaration(found)
                || (starts_item(found) && self.starts_line(found))
                || matches!(found.text, ")" | "]" | "end" | "in" | "then" | "else" | "with" | "and" | "->")
                || (matches!(found.text, "|" | ",") && !matches!(wanted, ")" | "]"))
                || (wanted == "in" && found.kind == TokenKind::Keyword && self.starts_line(found))
        };
        let could_close = WANTED.iter().any(|(rule, text)| text.trim_matches('`') == wanted && self.expects(*rule));
        let starts_let = |found: Token| found.text.starts_with("let") || found.is_tabled();
        let is_argument = |found: Token| starts_let(found) && !self.starts_line(found) && wanted != "in";
        if !could_close || self.found.is_some_and(|found| !ends_something(found) || is_argument(found)) {
            return None;
        }
        if self.found.is_some_and(|found| found.text == "->") && wanted == "end" {
            return None;
        }
        Some(self.lacks(opener, wanted))
    }

    fn lacks(&self, opener: Token<'a>, wanted: &str) -> Diagnostic {
        let start = self.before(opener).filter(Token::is_tabled).unwrap_or(opener);
        if let Some(last) =
            self.before(start).filter(|last| wanted == "in" && last.text != "in" && start.start == start.line_start)
        {
            return self
                .error(last, format!("expected an expression after `{}`", last.text), "the item is cut off here")
                .related(self.span(start), "this looks like the next item");
        }
        let thief = self.took_outer_end.filter(|inner| wanted == "end" && inner.start > opener.start);
        let opener = thief.unwrap_or(opener);
        let hint = match wanted {
            "end" => "add `end` after its last arm",
            "in" => "inside an expression, write `let x = ... in ...`",
            "then" | "else" => "write `if ... then ... else ...`, with both branches",
            "with" => "its arms follow `with`",
            _ => "it is never closed",
        };
        let error = self.error(opener, format!("this `{}` has no `{wanted}`", opener.text), hint);
        match self.found.filter(|_| thief.is_none()) {
            Some(found) => error.related(self.span(found), format!("expected `{wanted}` before this")),
            None => error,
        }
    }

    /// A word or sign of the language, in a place where it cannot stand.
    fn misplaced(&self, found: Token<'a>) -> Option<Diagnostic> {
        let word = found.text;
        let wants_name = self.expects(Rule::name) || self.expects(Rule::pattern);
        let wants_atom = self.expects(Rule::parens);
        let (message, hint) = match word {
            _ if self.starts_line(found) && found.start == found.line_start && starts_declaration(found) => {
                return None;
            }
            "grab" | "exists" | "if" | "fun" if self.open.is_empty() && self.ends_item() && self.starts_line(found) => {
                (
                    "the item before this line is already complete".into(),
                    "start a new item in column 0, or join the two with an operator such as `&&`".into(),
                )
            }
            "if" if self.expects(Rule::kw_when) && self.expects(Rule::arrow) => {
                ("a guard starts with `when`".into(), "write `| pattern when test -> ...`".into())
            }
            "grab" | "exists" | "if" | "fun" | "let" | "letrec" | "tabled" if wants_atom => (
                format!("as an argument, `{word}` needs parentheses"),
                format!("write `({word} ...)`, or put an operator before it"),
            ),
            "-" if wants_atom => ("a negative argument needs parentheses".into(), "write it as in `(-2)`".into()),
            "->" if self.follows_expression() && self.expects(Rule::kw_end) && !self.is_inside("either") => {
                ("this arm has no `|` before it".into(), "start each arm with `|`".into())
            }
            "|" if self.expects(Rule::arrow) && !self.starts_line(found) => {
                ("an arm has only one pattern".into(), "give each pattern its own arm, with its own `->`".into())
            }
            "," if self.follows_expression() && !self.expects(Rule::close_paren) => {
                ("`,` stands outside any brackets".into(), "a tuple is written `(a, b)`, and \"and\" is `&&`".into())
            }
            ")" | "]" | "end"
                if !self.open.iter().any(|opener| closer(opener.text) == Some(word)) && self.ends_item() =>
            {
                (format!("this `{word}` closes nothing"), "remove it, or look for what should open it".into())
            }
            _ if found.kind == TokenKind::Keyword && wants_name && !wants_atom && self.could_be_name(found) => {
                (format!("`{word}` is a reserved word"), format!("choose another name, such as `{word}'`"))
            }
            _ if found.kind == TokenKind::Constructor
                && wants_name
                && !self.expects(Rule::upper)
                && !self.expects(Rule::colon) =>
            {
                (
                    format!("`{word}` starts with a capital, so it is a constructor"),
                    format!("a name starts with a small letter: `{}`", word.to_lowercase()),
                )
            }
            _ if self.is_after_grab() => {
                ("`grab` takes only a count and a goal".into(), "put the whole goal in parentheses".into())
            }
            _ => return None,
        };
        Some(self.error(found, message, hint))
    }

    /// Whether a keyword here reads as an attempt at a name, and not as the next part of the construct.
    fn could_be_name(&self, found: Token) -> bool {
        let is_next_part = matches!(found.text, "end" | "when") && self.expects(Rule::kw_when);
        !self.starts_line(found) && !is_next_part && !self.previous_is("|") && !self.previous_is("with")
    }

    /// After the goal of a `grab`, an operator may follow, but no further argument.
    fn is_after_grab(&self) -> bool {
        let is_atom = |found: Token| found.can_end() || matches!(found.text, "(" | "[");
        self.follows_expression()
            && !self.expects(Rule::parens)
            && !self.previous_is("free")
            && self.found.is_some_and(is_atom)
    }

    fn unexpected(&self) -> Diagnostic {
        let (wanted, hint) = self.wanted();
        let next_item = |found: &Token| found.start == found.line_start && starts_item(*found);
        let error = match (self.found, self.previous()) {
            (Some(found), previous) if previous.is_none() || !next_item(&found) => {
                Diagnostic::error(self.span(found), format!("expected {wanted}, found `{}`", excerpt(found.text)))
            }
            (_, previous) => {
                let last = excerpt(previous.map_or("", |token| token.text));
                Diagnostic::error(self.after_previous(), format!("expected {wanted} after `{last}`"))
            }
        };
        error.hint(hint)
    }

    /// What could have come next, and an example of it.
    fn wanted(&self) -> (String, &'static str) {
        let any = |rules: &[Rule]| rules.iter().any(|&rule| self.expects(rule));
        let is_data = self.item_starts_with("data");
        let signs: Vec<_> = WANTED.iter().filter(|(rule, _)| self.expects(*rule)).map(|(_, text)| *text).collect();
        let (wanted, hint) = if any(&[Rule::top_expr, Rule::expr]) && self.ends_item() {
            ("a definition or an expression", "an item starts like `let x = 1`, `1 + 2` or `grab all (...)`")
        } else if any(&[Rule::top_expr, Rule::expr, Rule::kw_if]) {
            ("an expression", "a value is missing here")
        } else if self.expects(Rule::kw_all) {
            ("a count or `all`", "write `grab all (...)` or `grab 5 (...)`")
        } else if any(&[Rule::parens]) && !self.follows_expression() {
            ("a goal", "write `grab all (...)` or `grab 5 (...)`")
        } else if self.previous_is("let") || self.previous_is("letrec") || self.previous_is("and") && !is_data {
            ("a name or a pattern", "a definition looks like `let double x = x * 2`")
        } else if any(&[Rule::type_expr]) {
            ("a type", "types look like `Int`, `[String]`, `(Int, Bool)` and `Tree(a)`")
        } else if self.expects(Rule::word) && !self.expects(Rule::colon) {
            ("a column's name", COLUMNS)
        } else if self.item_starts_with("import") && self.previous_is("as") && self.open.is_empty() {
            ("a name", "a capital qualifies a file's definitions, as in `as Lists`; `as rows` names its data")
        } else if self.expects(Rule::upper) && !self.expects(Rule::name) && !self.expects(Rule::word) {
            ("a name that starts with a capital", self.form_of_item())
        } else if any(&[Rule::arm, Rule::pattern]) || (signs.is_empty() && self.expects(Rule::pattern_list)) {
            ("a pattern", "patterns look like `x`, `_`, `0`, `x :: rest` and `Node(l, v, r)`")
        } else if self.ends_item() && self.item_starts_with("spec") && !self.follows_expression() {
            ("an input with its type", self.form_of_item())
        } else if self.ends_item() {
            let wanted = if self.follows_expression() { "an operator or a new item" } else { "a new item" };
            (wanted, self.form_of_item())
        } else if !signs.is_empty() {
            let has_parts =
                any(&[Rule::close_paren, Rule::close_bracket]) && self.previous().is_some_and(|last| last.can_end());
            let signs: Vec<_> = has_parts.then_some("`,`").into_iter().chain(signs).collect();
            return (signs.join(" or "), self.form_of_signs());
        } else if any(&[Rule::string]) {
            ("a path in double quotes", self.form_of_item())
        } else if any(&[Rule::int]) {
            ("a number", "in a pattern, `-` starts a negative number")
        } else {
            ("a name", "a name starts with a small letter or `_`")
        };
        (wanted.into(), hint)
    }

    fn form_of_item(&self) -> &'static str {
        match self.item.first().map_or("", |token| token.text) {
            "data" => "a declaration looks like `data Tree(a) = Leaf | Node(Tree(a), a, Tree(a))`",
            "import" if self.expects(Rule::columns) => COLUMNS,
            "import" => "an import looks like `import \"lists.rel\"` or `import \"std/peano\" as Peano`",
            "spec" => "a spec looks like `spec take (n : Int) (xs : [Int]) when n >= 0`",
            _ => "the item is complete without this",
        }
    }

    fn form_of_signs(&self) -> &'static str {
        let forms = [
            (Rule::dot, "write `exists x y. goal`"),
            (Rule::kw_free, "write `... where x y free`"),
            (Rule::colon, "a name with a type is written `(x : Int)`"),
            (Rule::kw_when, "an arm looks like `| pattern -> result`"),
            (Rule::arrow, "write `fun x -> result`, or in an arm `| pattern -> result`"),
            (Rule::kw_then, "write `if ... then ... else ...`"),
            (Rule::kw_else, "write `if ... then ... else ...`"),
            (Rule::kw_with, "write `match ... with | pattern -> result end`"),
            (Rule::kw_in, "inside an expression, write `let x = ... in ...`"),
            (Rule::kw_end, "arms are divided by `|` and closed by `end`"),
        ];
        match forms.iter().find(|(rule, _)| self.expects(*rule)) {
            _ if self.item_starts_with("import") => COLUMNS,
            Some((_, form)) => form,
            None if self.item_starts_with("data") || self.item_starts_with("spec") => self.form_of_item(),
            None if self.expects(Rule::equals) => "a definition looks like `let double x = x * 2`",
            None => "parts are divided by `,` and closed by the matching bracket",
        }
    }
}
