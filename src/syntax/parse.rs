//! Runs the grammar over a file, one item at a time, on a stack that is known to be large enough.

use pest::Parser;
use pest::error::{ErrorVariant, InputLocation};

use super::build::Builder;
use super::explain::explain;
use super::limits::MAX_NESTING;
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

/// More than any built-in file nests. Assuming it spares start-up a pass over the prelude.
const BUILT_IN_NESTING: usize = 16;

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
    let outcome = match source.built_in {
        true => parse_items(file, &source.text, BUILT_IN_NESTING),
        false => parse_within_limit(file, &source.text),
    };
    outcome.map_err(|failure| match failure {
        Failure::Stuck { at, expected } => explain(file, &source.text, at, &expected),
        Failure::Refused(diagnostic) => diagnostic,
    })
}

/// Whether `text` is not yet a program, but more lines could make it one.
pub fn is_unfinished(text: &str) -> bool {
    let text = clean(text);
    matches!(parse_within_limit(FileId::default(), &text), Err(Failure::Stuck { at, .. }) if at == text.len())
}

fn parse_within_limit(file: FileId, text: &str) -> Result<Tree<'_>, Failure> {
    let opener = match depth(text) {
        Ok(depth) => return parse_items(file, text, depth),
        Err(opener) => opener,
    };
    // An earlier mistake may be what left so much open.
    match parse_items(file, &text[..opener.start], MAX_NESTING) {
        Err(Failure::Stuck { at, expected }) if at < opener.start => Err(Failure::Stuck { at, expected }),
        _ => {
            let message = format!("this is nested more than {MAX_NESTING} levels deep");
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
        if nesting.open.len() > MAX_NESTING { Err(token) } else { Ok(deepest.max(nesting.open.len())) }
    })
}

fn parse_items(file: FileId, text: &str, depth: usize) -> Result<Tree<'_>, Failure> {
    let stack = (depth + 4) * STACK_PER_LEVEL;
    stacker::maybe_grow(stack, stack, || {
        let mut builder = Builder { file, text, offset: shebang_length(text), tree: Tree::default() };
        loop {
            let pairs = Grammar::parse(Rule::next_item, &text[builder.offset..]);
            let mut pairs = pairs.map_err(|error| stuck(builder.offset, error))?;
            let Some(pair) = pairs.find(|pair| pair.as_rule() != Rule::EOI) else { return Ok(builder.tree) };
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
