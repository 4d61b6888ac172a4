//! From the grammar's pairs to the syntax tree: patterns and types.

use super::build::{Builder, Built, inside, parts, take, within_width};
use super::parse::{Pair, Rule};
use super::tree::{Name, Pattern, PatternKind, Type};
use super::{Diagnostic, Span, excerpt};

impl<'a> Builder<'a> {
    /// What stands before the `=` of a binding: a pattern, or a name and its parameters.
    pub(super) fn head(&self, pair: Pair<'a>) -> Built<(Pattern<'a>, Vec<Pattern<'a>>)> {
        let mut atoms = inside(pair.clone()).peekable();
        let first = take(&mut atoms);
        let is_name = first.as_rule() == Rule::name && first.as_str() != "_";
        let is_bare_capital = first.as_rule() == Rule::pattern_constructor && !first.as_str().ends_with(')');
        if is_bare_capital && atoms.peek().is_some_and(|second| second.as_rule() != Rule::cons) {
            let note = "if this is meant as a function, its name must start with a small letter";
            return self.pattern(pair).map(|pattern| (pattern, Vec::new())).map_err(|error| error.note(note));
        }
        if !is_name || atoms.peek().is_none_or(|second| second.as_rule() == Rule::cons) {
            return Ok((self.pattern(pair)?, Vec::new()));
        }
        if let Some(cons) = atoms.clone().find(|atom| atom.as_rule() == Rule::cons) {
            return Err(Diagnostic::error(self.span(&cons), "a parameter with `::` needs parentheses")
                .hint("write it as in `(x :: rest)`"));
        }
        Ok((self.pattern_atom(first)?, self.parameters(self.span(&pair), atoms)?))
    }

    pub(super) fn parameters(&self, span: Span, atoms: impl Iterator<Item = Pair<'a>>) -> Built<Vec<Pattern<'a>>> {
        within_width(atoms.map(|atom| self.pattern_atom(atom)).collect::<Built<_>>()?, span, "parameters")
    }

    pub(super) fn pattern(&self, pair: Pair<'a>) -> Built<Pattern<'a>> {
        let span = self.span(&pair);
        let mut atoms = inside(pair);
        let mut heads = Vec::new();
        let mut last = self.pattern_atom(take(&mut atoms))?;
        while let Some(next) = atoms.next() {
            if next.as_rule() != Rule::cons {
                let others = atoms.take_while(|atom| atom.as_rule() != Rule::cons);
                let others: Vec<_> = [next].into_iter().chain(others).map(|atom| self.span(&atom)).collect();
                return Err(self.side_by_side(&last, &others));
            }
            heads.push(std::mem::replace(&mut last, self.pattern_atom(take(&mut atoms))?));
        }
        Ok(if heads.is_empty() { last } else { Pattern { span, kind: PatternKind::List(heads, Some(Box::new(last))) } })
    }

    fn side_by_side(&self, first: &Pattern<'a>, others: &[Span]) -> Diagnostic {
        match &first.kind {
            PatternKind::Constructor(name, fields) if fields.is_empty() => {
                Diagnostic::constructor_applied(self.text, *name, others)
            }
            _ => Diagnostic::error(others[0], "two patterns stand side by side")
                .hint("put `,` or `::` between them; a pattern cannot call a function"),
        }
    }

    fn pattern_atom(&self, pair: Pair<'a>) -> Built<Pattern<'a>> {
        let span = self.span(&pair);
        let kind = match pair.as_rule() {
            Rule::name if pair.as_str() == "_" => PatternKind::Blank,
            Rule::name => PatternKind::Name(pair.as_str()),
            Rule::pattern_parens => {
                let mut fields = within_width(self.patterns(parts(pair))?, span, "parts")?;
                if fields.len() == 1 {
                    return Ok(fields.remove(0));
                }
                PatternKind::Tuple(fields)
            }
            Rule::pattern_list => PatternKind::List(self.patterns(parts(pair))?, None),
            Rule::pattern_constructor => {
                let mut parts = parts(pair);
                let name = self.name(take(&mut parts));
                PatternKind::Constructor(name, within_width(self.patterns(parts)?, span, "parts")?)
            }
            _ => PatternKind::Literal(self.literal(pair)?),
        };
        Ok(Pattern { span, kind })
    }

    fn patterns(&self, pairs: impl Iterator<Item = Pair<'a>>) -> Built<Vec<Pattern<'a>>> {
        pairs.map(|pair| self.pattern(pair)).collect()
    }

    pub(super) fn ty(&self, pair: Pair<'a>) -> Built<Type<'a>> {
        let pair = take(&mut inside(pair));
        Ok(match pair.as_rule() {
            Rule::name => Type::Variable(self.name(pair)),
            Rule::list_type => Type::List(Box::new(self.ty(take(&mut parts(pair)))?)),
            Rule::tuple_type => {
                let mut fields = self.types(self.span(&pair), parts(pair))?;
                if fields.len() == 1 { fields.remove(0) } else { Type::Tuple(fields) }
            }
            _ => {
                let (name, arguments) = self.named_type(pair)?;
                Type::Named(name, arguments)
            }
        })
    }

    /// Also a variant of a `data` declaration, which is written the same way.
    pub(super) fn named_type(&self, pair: Pair<'a>) -> Built<(Name<'a>, Vec<Type<'a>>)> {
        let span = self.span(&pair);
        let mut parts = parts(pair);
        Ok((self.name(take(&mut parts)), self.types(span, parts)?))
    }

    fn types(&self, span: Span, pairs: impl Iterator<Item = Pair<'a>>) -> Built<Vec<Type<'a>>> {
        within_width(pairs.map(|pair| self.ty(pair)).collect::<Built<_>>()?, span, "parts")
    }
}

impl Diagnostic {
    /// The error for `S Z` and `Add (a, b)`. There is at least one argument, and `text` is the file's.
    pub(crate) fn constructor_applied(text: &str, name: Name, arguments: &[Span]) -> Self {
        let unwrapped = |span: &Span| {
            let argument = &text[span.range()];
            let inside = argument.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
            let is_tuple_among_others = |inside: &str| arguments.len() > 1 && inside.contains(',');
            inside.filter(|inside| !inside.is_empty() && !is_tuple_among_others(inside)).unwrap_or(argument)
        };
        let fields = arguments.iter().map(|span| respelled(&excerpt(unwrapped(span))));
        let fields = excerpt(&fields.collect::<Vec<_>>().join(", "));
        let span = name.span.to(arguments[arguments.len() - 1]);
        Self::error(span, "a constructor takes its arguments in parentheses, with no space before them")
            .hint(format!("write `{}({fields})`", name.text))
    }
}

/// `S (S Z)` as `S(S(Z))`, so that a hint does not repeat the mistake inside. Other text stays as it is.
fn respelled(text: &str) -> String {
    let is_word = |word: &str| word.chars().all(char::is_alphanumeric);
    let applied = text.split_once(' ').filter(|(name, _)| name.starts_with(char::is_uppercase) && is_word(name));
    let field = |rest| match str::strip_prefix(rest, '(').and_then(|rest| rest.strip_suffix(')')) {
        Some(inside) => (!inside.contains(") (")).then(|| respelled(inside)),
        None => is_word(rest).then(|| rest.to_owned()),
    };
    applied.and_then(|(name, rest)| Some(format!("{name}({})", field(rest)?))).unwrap_or_else(|| text.to_owned())
}
