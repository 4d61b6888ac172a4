//! Folds the grammar's flat run of prefixes, atoms and operators into an expression, by precedence.
//!
//! Invariant: it does not recurse along the run. A precedence-climbing parser would, and overflow on a long chain.

use super::build::{Builder, Built, inside, parts, take, within_width};
use super::parse::{Pair, Rule};
use super::tree::{Bindings, ExprKind, Node, Operator, Pattern, Unknown};
use super::{Diagnostic, Span};

/// The start of an expression that still lacks its last operand.
enum Open<'a> {
    Binary { operator: Operator, sign: Span, left: Node },
    Negate,
    Let(Bindings<'a>),
    If { condition: Node, then: Node },
    Fun(Vec<Pattern<'a>>),
    Exists(Vec<Unknown<'a>>),
}

type Stack<'a> = Vec<(Span, Open<'a>)>;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Level {
    /// `let`, `if`, `fun` and `exists` reach as far right as they can.
    Prefix,
    Or,
    And,
    Comparison,
    List,
    Sum,
    Product,
    Negation,
}

impl Open<'_> {
    fn level(&self) -> Level {
        match self {
            Open::Binary { operator, .. } => operator.level(),
            Open::Negate => Level::Negation,
            Open::Let(_) | Open::If { .. } | Open::Fun(_) | Open::Exists(_) => Level::Prefix,
        }
    }
}

impl Operator {
    fn spelled(sign: &str) -> Self {
        match sign {
            "||" => Self::Or,
            "&&" => Self::And,
            "==" => Self::Equal,
            "!=" => Self::NotEqual,
            "<" => Self::Less,
            "<=" => Self::AtMost,
            ">" => Self::Greater,
            ">=" => Self::AtLeast,
            "::" => Self::Cons,
            "++" => Self::Append,
            "+" => Self::Add,
            "-" => Self::Subtract,
            "*" => Self::Multiply,
            "/" => Self::Divide,
            "%" => Self::Remainder,
            _ => unreachable!("the grammar has no operator {sign}"),
        }
    }

    fn level(self) -> Level {
        match self {
            Self::Or => Level::Or,
            Self::And => Level::And,
            Self::Equal | Self::NotEqual | Self::Less | Self::AtMost | Self::Greater | Self::AtLeast => {
                Level::Comparison
            }
            Self::Cons | Self::Append => Level::List,
            Self::Add | Self::Subtract => Level::Sum,
            Self::Multiply | Self::Divide | Self::Remainder => Level::Product,
        }
    }
}

impl<'a> Builder<'a> {
    /// An expression that may not end in a `where` of its own.
    pub(super) fn expr(&mut self, pair: Pair<'a>) -> Built<Node> {
        let node = self.body(pair)?;
        if let ExprKind::Where(..) = self.tree[node].kind {
            return Err(Diagnostic::error(self.tree[node].span, "here, `where ... free` needs parentheses")
                .hint("put them around all that it covers, as in `((x, x) where x free)`"));
        }
        Ok(node)
    }

    pub(super) fn body(&mut self, pair: Pair<'a>) -> Built<Node> {
        self.fold(Vec::new(), pair)
    }

    /// The expression that starts at `start` with `bindings`, and has `pair` after its `in`.
    pub(super) fn let_body(&mut self, start: Span, bindings: Bindings<'a>, pair: Pair<'a>) -> Built<Node> {
        self.fold(vec![(start, Open::Let(bindings))], pair)
    }

    fn fold(&mut self, mut stack: Stack<'a>, pair: Pair<'a>) -> Built<Node> {
        let mut run = inside(pair).peekable();
        let mut last = self.operand(&mut stack, &mut run)?;
        while let Some(next) = run.next() {
            let span = self.span(&next);
            if next.as_rule() == Rule::operator {
                self.operator(&mut stack, last, Operator::spelled(next.as_str()), span)?;
                last = self.operand(&mut stack, &mut run)?;
            } else {
                // A `where` covers the body of the innermost `fun`, or else everything.
                let body = self.close_while(&mut stack, last, |open| !matches!(open, Open::Fun(_)));
                let unknowns = self.unknowns(parts(next))?;
                last = self.tree.add(self.tree[body].span.to(span), ExprKind::Where(unknowns, body));
                if let Some(fun) = stack.pop() {
                    last = self.close(fun, last);
                }
            }
        }
        Ok(self.close_while(&mut stack, last, |_| true))
    }

    /// Opens the prefixes at the start of `run`, and returns the application after them.
    fn operand(
        &mut self,
        stack: &mut Stack<'a>,
        run: &mut std::iter::Peekable<impl Iterator<Item = Pair<'a>>>,
    ) -> Built<Node> {
        let callee = loop {
            let pair = take(run);
            let span = self.span(&pair);
            let open = match pair.as_rule() {
                Rule::minus => Open::Negate,
                Rule::let_prefix => Open::Let(self.bindings(&mut parts(pair))?),
                Rule::if_prefix => {
                    let mut parts = parts(pair);
                    Open::If { condition: self.expr(take(&mut parts))?, then: self.expr(take(&mut parts))? }
                }
                Rule::fun_prefix => Open::Fun(self.parameters(span, parts(pair))?),
                Rule::exists_prefix => Open::Exists(self.unknowns(parts(pair))?),
                _ => break self.atom(pair)?,
            };
            stack.push((span, open));
        };
        let mut arguments = Vec::new();
        while let Some(atom) = run.next_if(|next| !matches!(next.as_rule(), Rule::operator | Rule::free)) {
            arguments.push(self.atom(atom)?);
        }
        let Some(&last) = arguments.last() else { return Ok(callee) };
        let span = self.tree[callee].span.to(self.tree[last].span);
        Ok(self.tree.add(span, ExprKind::Apply(callee, within_width(arguments, span, "arguments")?)))
    }

    fn operator(&mut self, stack: &mut Stack<'a>, left: Node, operator: Operator, sign: Span) -> Built<()> {
        let level = operator.level();
        let groups_left = matches!(level, Level::Sum | Level::Product);
        let left = self.close_while(stack, left, |open| open.level() > level || (groups_left && open.level() == level));
        if level == Level::Comparison && stack.last().is_some_and(|(_, open)| open.level() == level) {
            return Err(Diagnostic::error(sign, "comparisons do not chain")
                .hint("join two of them with `&&`, as in `a < b && b < c`"));
        }
        stack.push((self.tree[left].span, Open::Binary { operator, sign, left }));
        Ok(())
    }

    fn close_while(&mut self, stack: &mut Stack<'a>, mut last: Node, closes: impl Fn(&Open<'a>) -> bool) -> Node {
        while let Some(open) = stack.pop_if(|(_, open)| closes(open)) {
            last = self.close(open, last);
        }
        last
    }

    fn close(&mut self, (start, open): (Span, Open<'a>), last: Node) -> Node {
        let kind = match open {
            Open::Binary { operator, sign, left } => ExprKind::Binary { operator, sign, left, right: last },
            Open::Negate => ExprKind::Negate(last),
            Open::Let(bindings) => ExprKind::Let(bindings, last),
            Open::If { condition, then } => ExprKind::If { condition, then, otherwise: last },
            Open::Fun(params) => ExprKind::Fun(params, last),
            Open::Exists(unknowns) => ExprKind::Exists(unknowns, last),
        };
        self.tree.add(start.to(self.tree[last].span), kind)
    }
}
