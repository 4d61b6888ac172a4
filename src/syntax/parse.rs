//! Runs the grammar over a file, one item at a time, on a stack that is known to be large enough.
//!
//! After an item with an error, it goes on at the next line that starts an item.

use pest::Parser;
use pest::error::{ErrorVariant, InputLocation};

use super::build::Builder;
use super::explain::explain;
use super::limits::{MOST_DIAGNOSTICS, MOST_DIGITS, MOST_FILE_BYTES, MOST_NESTING};
use super::nesting::Nesting;
use super::stuck::starts_item;
use super::tokens::{Token, code, code_from, shebang_length};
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

/// No built-in source nests deeper, so it is not measured.
const BUILT_IN_DEPTH: usize = 32;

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
    let (tree, errors) = parse_with_errors(file, source);
    errors.into_iter().next().map_or(Ok(tree), Err)
}

/// The items that are well formed, and an error for each of the others.
pub fn parse_with_errors(file: FileId, source: &SourceFile) -> (Tree<'_>, Vec<Diagnostic>) {
    let (text, mut errors) = (&*source.text, Vec::new());
    let mut builder = Builder { file, text, offset: shebang_length(text), tree: Tree::default() };
    let mut resumed = builder.offset;
    while let Err(failure) = read_items(&mut builder, source.built_in) {
        let before = builder.tree.items.last().map_or(0, |item| item.span.start as usize).max(resumed);
        let (at, error) = match failure {
            Failure::Stuck { at, expected } => (at, explain(file, text, before..at, &expected)),
            Failure::Refused(error) => (error.span.map_or(text.len(), |span| span.end as usize), error),
        };
        errors.push(error);
        let mut later = code_from(text, builder.offset).skip(1);
        let next = later.find(|&token| token.start >= at && token.start == token.line_start && starts_item(token));
        resumed = next.filter(|_| errors.len() < MOST_DIAGNOSTICS).map_or(text.len(), |token| token.start);
        builder.tree.broken.push(Span::new(file, builder.offset..resumed));
        builder.offset = resumed;
    }
    (builder.tree, errors)
}

/// Whether `text` is not yet a program, but more lines could make it one.
pub fn is_unfinished(text: &str) -> bool {
    let text = &*clean(text);
    let mut builder = Builder { file: FileId::default(), text, offset: shebang_length(text), tree: Tree::default() };
    matches!(read_items(&mut builder, false), Err(Failure::Stuck { at, .. }) if at == text.len())
}

/// Whether a value that was printed as `text` is too long, or nests too deep, to be read back.
pub fn is_too_large(text: &str) -> bool {
    let is_long_number = |token: Token<'_>| token.text.len() > MOST_DIGITS && token.text.starts_with(char::is_numeric);
    text.len() > MOST_FILE_BYTES || depth(text, 0).is_err() || code(text).any(is_long_number)
}

/// Reads on from the builder's offset, which it leaves before the first item that fails.
fn read_items(builder: &mut Builder<'_>, is_built_in: bool) -> Result<(), Failure> {
    let (text, quick) = (builder.text, Rule::next_item);
    let opener = match if is_built_in { Ok(BUILT_IN_DEPTH) } else { depth(text, builder.offset) } {
        Ok(depth) => return build(builder, text, depth, quick),
        Err(opener) => opener,
    };
    // An earlier mistake may be what left so much open.
    match build(builder, &text[..opener.start], MOST_NESTING, quick) {
        Err(Failure::Stuck { at, expected }) if at < opener.start => Err(Failure::Stuck { at, expected }),
        _ => {
            let message = format!("this is nested more than {MOST_NESTING} levels deep");
            let error = Diagnostic::error(Span::new(builder.file, opener.range()), message);
            Err(Failure::Refused(error.hint("name an inner part with `let`, or build it with a function")))
        }
    }
}

/// How deep the text nests from `offset` on, or the token that takes it over the limit.
fn depth(text: &str, offset: usize) -> Result<usize, Token<'_>> {
    let mut nesting = Nesting::default();
    code_from(text, offset).try_fold(0, |deepest: usize, token| {
        nesting.step(token);
        if nesting.open.len() > MOST_NESTING { Err(token) } else { Ok(deepest.max(nesting.open.len())) }
    })
}

/// Builds the items of `text`, which nest no deeper than `depth`. One that `rule` fails on is read again with care.
fn build<'a>(builder: &mut Builder<'a>, text: &'a str, depth: usize, rule: Rule) -> Result<(), Failure> {
    let stack = (depth + 4) * STACK_PER_LEVEL;
    stacker::maybe_grow(stack, stack, || {
        loop {
            let (offset, rest) = (builder.offset, &text[builder.offset..]);
            let pairs = Grammar::parse(rule, rest).or_else(|_| Grammar::parse(Rule::explained_item, rest));
            let mut pairs = pairs.map_err(|error| stuck(offset, error))?;
            let Some(pair) = pairs.find(|pair| !matches!(pair.as_rule(), Rule::EOI | Rule::comment)) else {
                return Ok(());
            };
            let item = builder.item(pair).map_err(Failure::Refused)?;
            builder.offset = item.span.end as usize;
            builder.tree.items.push(item);
        }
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
