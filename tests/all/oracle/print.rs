//! Writes the generator's trees as source. Every compound form is in parentheses, so precedence plays no part.

use std::fmt::{Display, Formatter, Result};

use super::tree::{Arm, Blank, Call, Expr, Function, Range, Search, Type, Unknown, Value};

pub fn joined(items: impl IntoIterator<Item: Display>, separator: &str) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(separator)
}

fn data(out: &mut Formatter<'_>, name: &str, fields: &[impl Display]) -> Result {
    match (name, fields) {
        ("", []) => write!(out, "()"),
        (_, []) => write!(out, "{name}"),
        ("::", [item, rest]) => write!(out, "({item} :: {rest})"),
        _ => write!(out, "{name}({})", joined(fields, ", ")),
    }
}

impl Display for Type {
    fn fmt(&self, out: &mut Formatter<'_>) -> Result {
        match self {
            Self::Text => write!(out, "String"),
            Self::Maybe(item) => write!(out, "Maybe({item})"),
            Self::List(item) => write!(out, "[{item}]"),
            Self::Pair(a, b) => write!(out, "({a}, {b})"),
            _ => write!(out, "{self:?}"),
        }
    }
}

impl Display for Value {
    fn fmt(&self, out: &mut Formatter<'_>) -> Result {
        match (self, self.items()) {
            (_, Some(items)) => write!(out, "[{}]", joined(items, ", ")),
            (Self::Int(number), _) if *number < 0 => write!(out, "({number})"),
            (Self::Int(number), _) => write!(out, "{number}"),
            (Self::Text(text), _) => write!(out, "\"{text}\""),
            (Self::Data(name, fields), _) => data(out, name, fields),
            (Self::Wildcard, _) => write!(out, "_"),
            (Self::Library(name, _), _) => write!(out, "{name}"),
            (Self::Closure(..), _) => write!(out, "<fun>"),
        }
    }
}

impl Display for Expr {
    fn fmt(&self, out: &mut Formatter<'_>) -> Result {
        match self {
            Self::Constant(value) => write!(out, "{value}"),
            Self::Var(name) => write!(out, "v{name}"),
            Self::Data(name, fields) => data(out, name, fields),
            Self::Lambda(code) => write!(out, "(fun {} -> {})", code.0, code.1),
            Self::Apply(_) => {
                let (mut function, mut arguments) = (self, Vec::new());
                while let Self::Apply(parts) = function {
                    arguments.insert(0, &parts[1]);
                    function = &parts[0];
                    // `fail () e` would evaluate `e` first, which the tree does not mean.
                    if matches!(function, Self::Apply(call) if matches!(call[0], Self::Constant(Value::Library("fail", _))))
                    {
                        break;
                    }
                }
                write!(out, "({function} {})", joined(arguments, " "))
            }
            Self::Binary(operator, parts) => write!(out, "({} {operator} {})", parts[0], parts[1]),
            Self::Negate(operand) => write!(out, "(-{operand})"),
            Self::If(parts) => write!(out, "(if {} then {} else {})", parts[0], parts[1], parts[2]),
            Self::Let(parts) => write!(out, "(let {} = {} in {})", parts[0], parts[1], parts[2]),
            Self::LetRec(group, body) => write!(out, "(letrec {} in {body})", joined(group.iter(), " and ")),
            Self::Match(value, arms) => write!(out, "match {value} with {} end", joined(arms, " ")),
            Self::Try(body, arms) => write!(out, "try {body} with {} end", joined(arms, " ")),
            Self::Either(goals) => write!(out, "either {} end", joined(goals, " | ")),
            Self::Exists(search) => write!(out, "({search})"),
            Self::Grab(Some(count), search) => write!(out, "(grab {count} ({search}))"),
            Self::Grab(None, search) => write!(out, "(grab all ({search}))"),
            // Without `id`, an `exists` would give the values of its unknowns.
            Self::Results(body) => write!(out, "(grab all (id {body}))"),
            Self::Free(name, ty, body) => write!(out, "({body} where (v{name} : {ty}) free)"),
            Self::Blank(blank) => write!(out, "({blank})"),
        }
    }
}

impl Display for Blank {
    fn fmt(&self, out: &mut Formatter<'_>) -> Result {
        let Self { name, list, goal, .. } = self;
        let body =
            format!("{}(if member v{name} l && {goal} then true else false)", if self.is_hidden { "id " } else { "" });
        let function = format!("(fun v{name} l -> {body})");
        match self.call {
            Call::Alone => write!(out, "{function} _ {list}"),
            Call::InData => write!(out, "(fun (v{name}, l) -> {body}) (_, {list})"),
            Call::Partial => write!(out, "(fun g l -> g l) ({function} _) {list}"),
            Call::OfVariable => write!(out, "let f = id {function} in f _ {list}"),
            Call::PartialOfVariable => write!(out, "let f = id {function} in (fun g l -> g l) (f _) {list}"),
        }
    }
}

impl Display for Function {
    fn fmt(&self, out: &mut Formatter<'_>) -> Result {
        let mut code = &self.code;
        write!(out, "v{} {}", self.name, code.0)?;
        while let (Expr::Var(_), Expr::Lambda(inner)) = &**code {
            code = inner;
            write!(out, " {}", code.0)?;
        }
        write!(out, " = {}", code.1)
    }
}

impl Display for Arm {
    fn fmt(&self, out: &mut Formatter<'_>) -> Result {
        match &self.guard {
            Some(guard) => write!(out, "| {} when {guard} -> {}", self.pattern, self.body),
            None => write!(out, "| {} -> {}", self.pattern, self.body),
        }
    }
}

impl Display for Search {
    fn fmt(&self, out: &mut Formatter<'_>) -> Result {
        let names: Vec<_> = self.names.iter().map(|name| format!("v{name}")).collect();
        let range = match &self.range {
            // The `true` keeps an `exists` in the goal out of this one's chain.
            Range::Finite(ty) => return write!(out, "exists ({} : {ty}). true && {}", names[0], self.goal),
            Range::Between(low, high) => format!("between ({low}) ({high}) {}", names[0]),
            Range::Among(list) => format!("member {} {list}", names[0]),
            Range::Splits(list) => format!("{} ++ {} == {list}", names[0], names[1]),
            Range::Shape(value, pattern) => format!("{value} == {pattern}"),
        };
        match self.range_last {
            true => write!(out, "exists {}. {} && {range}", names.join(" "), self.goal),
            false => write!(out, "exists {}. {range} && {}", names.join(" "), self.goal),
        }
    }
}

impl Display for Unknown {
    fn fmt(&self, out: &mut Formatter<'_>) -> Result {
        match &self.declared {
            Some(ty) => write!(out, "(v{} : {ty})", self.name),
            None => write!(out, "v{}", self.name),
        }
    }
}
