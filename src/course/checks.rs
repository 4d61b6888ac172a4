//! The `checks` section of an exercise, split into items that can be run one at a time on either side.
//!
//! Invariant: a section that parses here has at least one item that can fail.

use std::collections::BTreeSet;

use super::unusable;
use crate::Error;
use crate::syntax::tree::{ExprKind, Item, ItemKind, Node, Tree};
use crate::syntax::{Diagnostic, SourceFile, Sources, TokenKind, comment_above, parse, tokens};

#[derive(Default)]
pub(super) struct Checks {
    pub items: Vec<Check>,
    /// Every name that the section mentions, in order.
    pub names: Vec<String>,
}

pub(super) struct Check {
    /// The comment directly above it.
    pub purpose: Option<String>,
    pub text: String,
    pub line: usize,
    pub form: Form,
}

pub(super) enum Form {
    /// A helper, a type or an import, for the checks after it.
    Definition,
    Assert,
    /// Of this function.
    Spec(String),
    /// An expression whose results must be the model's.
    Results,
    Search(Search),
}

/// `grab COUNT (PREFIX GOAL)`, where the prefix is a chain of `exists`.
pub(super) struct Search {
    /// None means all.
    pub count: Option<usize>,
    pub prefix: String,
    pub goal: String,
}

impl Check {
    /// The text, on the line where its author wrote it.
    pub fn in_place(&self) -> String {
        "\n".repeat(self.line - 1) + &self.text
    }
}

impl Checks {
    pub fn parse(origin: &str, text: &str) -> Result<Self, Error> {
        let source = SourceFile { name: origin.to_owned(), text: text.into(), built_in: false };
        let mut sources = Sources::default();
        let file = sources.add(source.clone());
        let render = |error: Diagnostic| unusable(error, &sources);
        let tree = parse(file, &source).map_err(render)?;
        let check = |item: &Item<'_>| {
            let (line, form) = (sources.locate(item.span).line, form(&tree, item, text).map_err(render)?);
            let unwrapped = |comment: String| comment.lines().map(str::trim).collect::<Vec<_>>().join(" ");
            let purpose = comment_above(text, item.span).map(unwrapped);
            Ok(Check { purpose, text: text[item.span.range()].to_owned(), line, form })
        };
        let items = tree.items.iter().map(check).collect::<Result<Vec<_>, Error>>()?;
        if items.iter().all(|check| matches!(check.form, Form::Definition)) {
            let advice = "add a `spec`, an `assert` or a query to its checks";
            return Err(Error::misuse(format!("{origin} checks nothing; {advice}")));
        }
        let mut seen = BTreeSet::new();
        let names = tokens(text).into_iter().filter(|(_, kind)| *kind == TokenKind::Name).map(|(at, _)| &text[at]);
        Ok(Self { items, names: names.filter(|name| seen.insert(*name)).map(str::to_owned).collect() })
    }
}

fn form(tree: &Tree<'_>, item: &Item<'_>, text: &str) -> Result<Form, Diagnostic> {
    Ok(match &item.kind {
        ItemKind::Define(_) | ItemKind::Data(_) | ItemKind::Import(_) => Form::Definition,
        ItemKind::Assert(_) => Form::Assert,
        ItemKind::Spec(spec) => Form::Spec(spec.name.text.to_owned()),
        ItemKind::Query(query) => match tree[*query].kind {
            ExprKind::Grab { count, goal, .. } => Form::Search(search(tree, count, goal, text)?),
            _ if matches!(tree.bare(*query).kind, ExprKind::Exists(..) | ExprKind::Where(..)) => {
                Form::Search(search(tree, None, *query, text)?)
            }
            _ => Form::Results,
        },
    })
}

fn search(tree: &Tree<'_>, count: Option<Node>, query: Node, text: &str) -> Result<Search, Diagnostic> {
    let number = |count: Node| {
        let span = tree.bare(count).span;
        text[span.range()].replace('_', "").parse().ok().filter(|&count| count > 0).ok_or_else(|| {
            Diagnostic::error(span, "a check cannot grab this many answers").hint("write `all`, or a number above 0")
        })
    };
    let (mut prefix, mut goal) = (String::new(), query);
    while let ExprKind::Exists(_, body) = tree.bare(goal).kind {
        prefix += &text[tree.bare(goal).span.start as usize..tree[body].span.start as usize];
        goal = body;
    }
    if prefix.is_empty() {
        let error = Diagnostic::error(tree[query].span, "the query of a check must start with `exists`");
        return Err(error.hint("name the result, as in `exists result. result == ...`"));
    }
    Ok(Search { count: count.map(number).transpose()?, prefix, goal: text[tree[goal].span.range()].to_owned() })
}
