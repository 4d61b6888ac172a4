//! Runs the grammar over a file, one item at a time, on a stack that is known to be large enough.
//!
//! Nearly every file is valid and shallow, so it is first read on that guess. Any other is read again with care.

use pest::Parser;
use pest::error::{ErrorVariant, InputLocation};
use pest::iterators::Pairs;

use super::build::Builder;
use super::explain::explain;
use super::limits::{MOST_DIGITS, MOST_FILE_BYTES, MOST_NESTING};
use super::nesting::Nesting;
use super::tokens::{Token, code, shebang_length};
use super::tree::Tree;
use super::{Diagnostic, FileId, SourceFile, Span, clean};

mod generated {
    #[derive(pest_derive::Parser)]
    #[grammar = "grammar/relish.pest"]
    pub struct Grammar;
}

pub(super) use generated::{Grammar, Rule};

pub(super) type Pair<'a> = pest::iterators::Pair<'a, Rule>;

/// Ample for the grammar and the tree builder, even without optimisation.
const STACK_PER_LEVEL: usize = 48 * 1024;

/// How deep the pairs of a shallow item go. Each level of nesting takes at least one pair.
const SHALLOW: usize = 64;

enum Failure {
    /// The grammar got no further than the offset `at`.
    Stuck {
        at: usize,
        expected: Vec<Rule>,
    },
    Refused(Diagnostic),
}

/// The syntax tree of a file of clean text, or its first syntax error.
pub fn parse(file: FileId, source: &SourceFile) -> Result<Tree<'_>, Diagnostic> {
    if let Some(tree) = parse_quickly(file, &source.text) {
        return Ok(tree);
    }
    parse_within_limit(file, &source.text).map_err(|failure| match failure {
        Failure::Stuck { at, expected } => explain(file, &source.text, at, &expected),
        Failure::Refused(diagnostic) => diagnostic,
    })
}

/// Whether `text` is not yet a program, but more lines could make it one.
pub fn is_unfinished(text: &str) -> bool {
    let text = clean(text);
    matches!(parse_within_limit(FileId::default(), &text), Err(Failure::Stuck { at, .. }) if at == text.len())
}

/// Whether a value that was printed as `text` is too long, or nests too deep, to be read back.
pub fn is_too_large(text: &str) -> bool {
    let is_long_number = |token: Token<'_>| token.text.len() > MOST_DIGITS && token.text.starts_with(char::is_numeric);
    text.len() > MOST_FILE_BYTES || depth(text).is_err() || code(text).any(is_long_number)
}

fn parse_within_limit(file: FileId, text: &str) -> Result<Tree<'_>, Failure> {
    let opener = match depth(text) {
        Ok(depth) => return parse_items(file, text, depth),
        Err(opener) => opener,
    };
    // An earlier mistake may be what left so much open.
    match parse_items(file, &text[..opener.start], MOST_NESTING) {
        Err(Failure::Stuck { at, expected }) if at < opener.start => Err(Failure::Stuck { at, expected }),
        _ => {
            let message = format!("this is nested more than {MOST_NESTING} levels deep");
            let error = Diagnostic::error(Span::new(file, opener.range()), message);
            Err(Failure::Refused(error.hint("name an inner part with `let`, or build it with a function")))
        }
    }
}

/// How deep the text nests, or the token that takes it over the limit.
fn depth(text: &str) -> Result<usize, Token<'_>> {
    let mut nesting = Nesting::default();
    code(text).try_fold(0, |deepest: usize, token| {
        nesting.step(token);
        if nesting.open.len() > MOST_NESTING { Err(token) } else { Ok(deepest.max(nesting.open.len())) }
    })
}

fn parse_items(file: FileId, text: &str, depth: usize) -> Result<Tree<'_>, Failure> {
    build(file, text, depth, |offset| {
        Grammar::parse(Rule::explained_item, &text[offset..]).map_err(|error| stuck(offset, error))
    })
}

/// The tree of a text that is valid and shallow. It spares the pass that measures the nesting: pest gives up by
/// itself when the stack runs low, and the builder, which would not, sees only shallow pairs.
fn parse_quickly(file: FileId, text: &str) -> Option<Tree<'_>> {
    let next_item = |offset| {
        let pairs = Grammar::parse(Rule::next_item, &text[offset..]).ok().filter(is_shallow);
        pairs.ok_or(Failure::Stuck { at: offset, expected: Vec::new() })
    };
    build(file, text, SHALLOW, next_item).ok()
}

fn is_shallow(pairs: &Pairs<'_, Rule>) -> bool {
    let mut depth = 0;
    pairs.clone().tokens().all(|token| {
        match token {
            pest::Token::Start { .. } => depth += 1,
            pest::Token::End { .. } => depth -= 1,
        }
        depth <= SHALLOW
    })
}

/// Builds the items, which nest no deeper than `depth`, from the pairs that `next_item` gives for each offset.
fn build<'a>(
    file: FileId,
    text: &'a str,
    depth: usize,
    next_item: impl Fn(usize) -> Result<Pairs<'a, Rule>, Failure>,
) -> Result<Tree<'a>, Failure> {
    let stack = (depth + 4) * STACK_PER_LEVEL;
    stacker::maybe_grow(stack, stack, || {
        let mut builder = Builder { file, text, offset: shebang_length(text), tree: Tree::default() };
        while let Some(pair) =
            next_item(builder.offset)?.find(|pair| !matches!(pair.as_rule(), Rule::EOI | Rule::comment))
        {
            let item = builder.item(pair).map_err(Failure::Refused)?;
            builder.offset = item.span.end as usize;
            builder.tree.items.push(item);
        }
        Ok(builder.tree)
    })
}

fn stuck(offset: usize, error: pest::error::Error<Rule>) -> Failure {
    let (InputLocation::Pos(at) | InputLocation::Span((at, _))) = error.location;
    let expected = match error.variant {
        ErrorVariant::ParsingError { positives, .. } => positives,
        ErrorVariant::CustomError { .. } => Vec::new(),
    };
    Failure::Stuck { at: offset + at, expected }
}

#[cfg(test)]
#[path = "../../tests/internal/parsing.rs"]
mod tests;
