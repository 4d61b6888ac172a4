//! From the grammar's pairs to the syntax tree: items, bindings and atoms.
//!
//! The grammar takes a little more than the language does. What is extra is refused here, with the spelling to use.

use super::limits::MOST_WIDTH;
use super::parse::{Pair, Rule};
use super::tree::{Arm, Binding, Bindings, ExprKind, Item, ItemKind, Name, Node, PatternKind, Tree, TypeDef, Unknown};
use super::{Diagnostic, FileId, Span};

pub(super) type Built<T> = Result<T, Diagnostic>;

pub(super) struct Builder<'a> {
    pub file: FileId,
    pub text: &'a str,
    /// Where the text that the pairs refer to starts in the file.
    pub offset: usize,
    pub tree: Tree<'a>,
}

/// What stands inside a pair, less the comments.
pub(super) fn inside(pair: Pair<'_>) -> impl Iterator<Item = Pair<'_>> + Clone {
    pair.into_inner().filter(|part| part.as_rule() != Rule::comment)
}

/// The parts of a pair that carry meaning.
pub(super) fn parts(pair: Pair<'_>) -> impl Iterator<Item = Pair<'_>> {
    use Rule::*;
    inside(pair).filter(|part| {
        let is_sign = matches!(part.as_rule(), arrow | bar | equals | colon | dot);
        let is_opener = matches!(
            part.as_rule(),
            kw_assert | kw_either | kw_exists | kw_fun | kw_grab | kw_if | kw_import | kw_match | kw_spec | kw_try
        );
        let is_divider =
            matches!(part.as_rule(), kw_as | kw_else | kw_end | kw_free | kw_then | kw_when | kw_where | kw_with);
        !(is_sign || is_opener || is_divider)
    })
}

/// The next part, which the grammar requires.
pub(super) fn take<'a>(parts: &mut impl Iterator<Item = Pair<'a>>) -> Pair<'a> {
    parts.next().expect("the grammar requires this part")
}

pub(super) fn within_width<T>(parts: Vec<T>, span: Span, what: &str) -> Built<Vec<T>> {
    if parts.len() <= MOST_WIDTH {
        return Ok(parts);
    }
    let message = format!("this has {} {what}, and the limit is {MOST_WIDTH}", parts.len());
    Err(Diagnostic::error(span, message).hint("a list can have any length"))
}

impl<'a> Builder<'a> {
    pub fn span(&self, pair: &Pair<'a>) -> Span {
        let span = pair.as_span();
        Span::new(self.file, self.offset + span.start()..self.offset + span.end())
    }

    pub fn name(&self, pair: Pair<'a>) -> Name<'a> {
        Name { text: pair.as_str(), span: self.span(&pair) }
    }

    pub fn item(&mut self, pair: Pair<'a>) -> Built<Item<'a>> {
        let span = self.span(&pair);
        let kind = match pair.as_rule() {
            Rule::definition => {
                let mut parts = parts(pair);
                let bindings = self.bindings(&mut parts)?;
                match parts.next() {
                    Some(body) => ItemKind::Query(self.let_body(span, bindings, body)?),
                    None => ItemKind::Define(bindings),
                }
            }
            Rule::data => {
                let (mut parts, mut types) = (parts(pair), Vec::new());
                while let Some(keyword) = parts.next() {
                    types.push(self.typedef(self.span(&keyword), take(&mut parts))?);
                }
                ItemKind::Data(types)
            }
            Rule::import => ItemKind::Import(self.import(pair)?),
            Rule::assertion => ItemKind::Assert(self.body(take(&mut parts(pair)))?),
            Rule::spec => ItemKind::Spec(self.spec(pair)?),
            _ => ItemKind::Query(self.body(pair)?),
        };
        let starts_line = self.text[..span.start as usize].ends_with('\n');
        if matches!(kind, ItemKind::Query(_)) && !starts_line && !self.tree.items.is_empty() {
            return Err(Diagnostic::error(span, "the item before this `let` is already complete")
                .hint("join the two with an operator such as `&&`, or start this one in column 0"));
        }
        Ok(Item { span, kind })
    }

    /// Reads `let` or `letrec`, tabled or not, and its bindings, and the `in` after them if there is one.
    pub fn bindings(&mut self, parts: &mut impl Iterator<Item = Pair<'a>>) -> Built<Bindings<'a>> {
        let first = take(parts);
        let (start, is_tabled) = (self.span(&first), first.as_rule() == Rule::kw_tabled);
        let keyword = if is_tabled { take(parts) } else { first };
        let mut bindings = vec![self.binding(start, is_tabled, take(parts))?];
        while let Some(and) = parts.next().filter(|part| part.as_rule() == Rule::kw_and) {
            if keyword.as_rule() == Rule::kw_let {
                return Err(Diagnostic::error(self.span(&and), "`and` goes only with `letrec`")
                    .hint("write a second `let`, or use `letrec` for functions that call each other"));
            }
            bindings.push(self.binding(self.span(&and), is_tabled, take(parts))?);
        }
        Ok(match keyword.as_rule() {
            Rule::kw_let => Bindings::Let(Box::new(bindings.remove(0))),
            _ => Bindings::Letrec(bindings),
        })
    }

    fn binding(&mut self, keyword: Span, is_tabled: bool, pair: Pair<'a>) -> Built<Binding<'a>> {
        let span = keyword.to(self.span(&pair));
        let mut parts = parts(pair);
        let pattern = take(&mut parts);
        let head = self.span(&pattern);
        let (target, params) = self.head(pattern)?;
        debug_assert!(params.is_empty() || matches!(target.kind, PatternKind::Name(_)));
        Ok(Binding { span, is_tabled, head, target, params, value: self.body(take(&mut parts))? })
    }

    fn typedef(&mut self, keyword: Span, pair: Pair<'a>) -> Built<TypeDef<'a>> {
        let span = keyword.to(self.span(&pair));
        let mut parts = parts(pair);
        let name = self.name(take(&mut parts));
        let (mut params, mut variants) = (Vec::new(), Vec::new());
        for part in parts {
            match part.as_rule() {
                Rule::name => params.push(self.name(part)),
                _ => variants.push(self.named_type(part)?),
            }
        }
        Ok(TypeDef { span, name, params: within_width(params, name.span, "parameters")?, variants })
    }

    pub fn unknowns(&mut self, pairs: impl Iterator<Item = Pair<'a>>) -> Built<Vec<Unknown<'a>>> {
        let mut unknowns = Vec::new();
        for pair in pairs {
            if pair.as_rule() == Rule::name {
                unknowns.push(Unknown { name: self.name(pair), ty: None });
                continue;
            }
            let span = self.span(&pair);
            let (names, types): (Vec<_>, Vec<_>) = parts(pair).partition(|part| part.as_rule() == Rule::name);
            let ty = self.ty(take(&mut types.into_iter()))?;
            let names = within_width(names, span, "names")?;
            unknowns.extend(names.into_iter().map(|name| Unknown { name: self.name(name), ty: Some(ty.clone()) }));
        }
        Ok(unknowns)
    }

    pub fn atom(&mut self, pair: Pair<'a>) -> Built<Node> {
        let span = self.span(&pair);
        let kind = match pair.as_rule() {
            Rule::name if pair.as_str() == "_" => ExprKind::Blank,
            Rule::name | Rule::qualified => ExprKind::Name(pair.as_str()),
            Rule::parens => {
                let mut parts: Vec<_> = parts(pair).collect();
                match parts.len() {
                    1 => ExprKind::Parens(self.body(parts.remove(0))?),
                    _ => ExprKind::Tuple(within_width(self.exprs(parts)?, span, "parts")?),
                }
            }
            Rule::list => ExprKind::List(self.exprs(parts(pair))?),
            Rule::constructor => {
                let mut parts = parts(pair);
                let name = self.name(take(&mut parts));
                ExprKind::Constructor(name, within_width(self.exprs(parts)?, span, "parts")?)
            }
            rule @ (Rule::match_with | Rule::try_with) => {
                let mut parts = parts(pair);
                let subject = self.expr(take(&mut parts))?;
                let arms = parts.map(|arm| self.arm(arm)).collect::<Built<_>>()?;
                if rule == Rule::match_with { ExprKind::Match(subject, arms) } else { ExprKind::Try(subject, arms) }
            }
            Rule::either => ExprKind::Either(parts(pair).map(|arm| self.body(arm)).collect::<Built<_>>()?),
            Rule::grab | Rule::top_grab => self.grab(pair)?,
            _ => ExprKind::Literal(self.literal(pair)?),
        };
        Ok(self.tree.add(span, kind))
    }

    fn exprs(&mut self, pairs: impl IntoIterator<Item = Pair<'a>>) -> Built<Vec<Node>> {
        pairs.into_iter().map(|pair| self.expr(pair)).collect()
    }

    fn arm(&mut self, pair: Pair<'a>) -> Built<Arm<'a>> {
        let mut parts = parts(pair);
        let pattern = self.pattern(take(&mut parts))?;
        let first = take(&mut parts);
        Ok(match parts.next() {
            Some(body) => Arm { pattern, guard: Some(self.expr(first)?), body: self.body(body)? },
            None => Arm { pattern, guard: None, body: self.body(first)? },
        })
    }

    fn grab(&mut self, pair: Pair<'a>) -> Built<ExprKind<'a>> {
        let mut parts = parts(pair).peekable();
        let count = Some(take(&mut parts)).filter(|count| count.as_rule() != Rule::kw_all);
        let count = count.map(|count| self.atom(count)).transpose()?;
        // Without a count, the goal is read as one and the next line as the goal.
        if let Some(count) = count.filter(|&count| matches!(self.tree.bare(count).kind, ExprKind::Exists(..))) {
            return Err(grab_without_count(self.tree[count].span));
        }
        let is_distinct = parts.next_if(|part| part.as_rule() == Rule::kw_distinct).is_some();
        let goal = self.atom(take(&mut parts))?;
        let key = parts.find(|part| part.as_rule() != Rule::kw_by).map(|key| self.expr(key)).transpose()?;
        if key.is_some() && !matches!(self.tree.bare(goal).kind, ExprKind::Exists(..) | ExprKind::Where(..)) {
            return Err(Diagnostic::error(self.tree[goal].span, "`by` needs a goal that names its unknowns")
                .hint("name the result, as in `grab 1 (exists r. r == f x) by r`"));
        }
        Ok(ExprKind::Grab { count, is_distinct, goal, key })
    }
}

pub(super) fn grab_without_count(span: Span) -> Diagnostic {
    Diagnostic::error(span, "`grab` needs a count and then a goal").hint("write `grab all (...)` or `grab 5 (...)`")
}
