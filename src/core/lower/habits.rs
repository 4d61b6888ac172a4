//! The errors that need to know what is in scope to say what was meant: undefined names, and habits from other
//! languages that happen to parse.

use super::Lowering;
use crate::core::{ExprId, library};
use crate::syntax::tree::{
    Binding, Bindings, ExprKind, Import, ImportForm, ItemKind, Name, Node, Operator, PatternKind,
};
use crate::syntax::{Diagnostic, DiagnosticKind, ONE_CLAUSE, Span, closest, excerpt};

/// What to write for a word that another language has.
fn foreign_word(name: &str) -> Option<&'static str> {
    Some(match name {
        "nil" | "null" => "the empty list is `[]`",
        "cons" => "write `x :: rest`",
        "car" | "hd" | "first" => "did you mean `head`?",
        "cdr" | "tl" => "did you mean `tail`?",
        "len" => "did you mean `length`?",
        "rev" => "did you mean `reverse`?",
        "elem" | "mem" | "membero" => "did you mean `member`?",
        "fold_left" | "reduce" => "did you mean `foldl`?",
        "fold_right" => "did you mean `foldr`?",
        "mod" | "rem" => "the remainder is written `a % b`",
        "div" => "division is written `a / b`",
        "or" => "write `a || b`",
        "is" => "write `a == b`",
        "raise" | "throw" | "failwith" => "did you mean `error`?",
        "print" | "println" | "print_endline" | "putStrLn" => "an expression on a line of its own prints its value",
        "return" => "a function's result is its body; there is no `return`",
        "run" => "a query is written `grab 5 (exists x. ...)`",
        "fresh" => "write `exists x y. ...`",
        "conde" => "write `either ... | ... end`",
        "tabled" => "`tabled` stands directly before a `let` or `letrec`, on its line",
        "otherwise" => "write `_` as the last arm's pattern",
        _ => return None,
    })
}

impl<'a> Lowering<'a> {
    pub(super) fn undefined(&mut self, name: Name<'a>) {
        // Looking for what was meant takes time in proportion to the file.
        if self.has_room_for_errors() && !self.lost.may_hold(name.text) {
            let error = Diagnostic::error(name.span, format!("`{}` is not defined", name.text));
            let error = Diagnostic { kind: DiagnosticKind::Undefined, ..error };
            self.error(self.with_likely_cause(error, name));
        }
    }

    fn with_likely_cause(&self, error: Diagnostic, Name { text: name, span }: Name) -> Diagnostic {
        if self.unfinished.contains(&name) {
            return error.hint("a function that calls itself needs `letrec` in place of `let`");
        }
        if let Some(later) = self.top_level_definition(name).filter(|later| later.start > span.start) {
            return error
                .hint("a name can be used only after its definition")
                .related(later, "it is defined here")
                .note("functions that call each other are defined together: `letrec f x = ... and g y = ...`");
        }
        let globals = || self.layers().flat_map(|names| names.values.keys()).map(|known| &**known);
        let unqualified = |name: &str| name.rsplit('.').next().map(str::to_owned);
        let requalified = || globals().find(|known| unqualified(known) == unqualified(name));
        let suggestion = |known| format!("did you mean `{known}`?");
        let nearest = closest(name, self.locals.names().chain(globals())).map(suggestion);
        let imports = Vec::from_iter(library::defining(name).map(|library| format!("`import \"{library}\"`")));
        let hint = foreign_word(name).map(str::to_owned).or_else(|| requalified().map(suggestion));
        if hint.is_none() && !imports.is_empty() {
            let error = error.hint(format!("a library has it: add {}", imports.join(" or ")));
            return error
                .note(nearest.unwrap_or_else(|| format!("if it is meant as an unknown, write `exists {name}.`")));
        }
        let hint = hint.or(nearest);
        error.hint(hint.unwrap_or_else(|| match name.split_once('.') {
            Some((module, _)) if globals().any(|known| known.starts_with(&name[..=module.len()])) => {
                format!("the file imported as `{module}` has no such name")
            }
            Some((module, _)) => format!("no file is imported `as {module}`"),
            None => format!("define it with `let`, or make it an unknown with `exists {name}.`"),
        }))
    }

    fn top_level_definition(&self, name: &str) -> Option<Span> {
        let mut bindings = self.tree.items.iter().flat_map(|item| match &item.kind {
            ItemKind::Define(Bindings::Let(binding)) => std::slice::from_ref(&**binding),
            ItemKind::Define(Bindings::Letrec(bindings)) => bindings,
            _ => &[],
        });
        let defines = |binding: &&Binding| matches!(binding.target.kind, PatternKind::Name(text) if text == name);
        let imports = |kind: &ItemKind| match kind {
            ItemKind::Import(Import { form: ImportForm::Data(data, _), .. }) if data.text == name => Some(data.span),
            _ => None,
        };
        let imported = || self.tree.items.iter().find_map(|item| imports(&item.kind));
        bindings.find(defines).map(|binding| binding.target.span).or_else(imported)
    }

    pub(super) fn defined_twice(&mut self, name: Name, first: Span, is_function: bool) {
        let hint = match is_function {
            true => ONE_CLAUSE,
            false => "a definition never changes; choose another name",
        };
        let error = Diagnostic::error(name.span, format!("`{}` is defined twice", name.text));
        self.error(error.hint(hint).related(first, "first defined here"));
    }

    /// Refuses `grab distinct (...)`, in which the prelude's function would be the count.
    pub(super) fn count_of_grab(&mut self, count: Node) -> ExprId {
        if matches!(self.tree[count].kind, ExprKind::Name("distinct")) && self.function_named("distinct").is_some() {
            let error = Diagnostic::error(self.tree[count].span, "`grab` needs a count before `distinct`");
            self.error(error.hint("write `grab all distinct (...)` or `grab 5 distinct (...)`"));
        }
        self.expr(count)
    }

    /// The number of parameters of `node`, if it is the name of a function.
    fn arity(&self, node: Node) -> Option<usize> {
        let ExprKind::Name(name) = self.tree[node].kind else { return None };
        self.function_named(name).map(|id| self.program[id].params.len())
    }

    /// The error for `S Z`, `Add (a, b)` and `parent(Ann, Bob)`.
    pub(super) fn foreign_call(&self, callee: Node, arguments: &[Node]) -> Option<Diagnostic> {
        if let ExprKind::Constructor(name, fields) = &self.tree[callee].kind
            && fields.is_empty()
        {
            let spans: Vec<_> = arguments.iter().map(|&argument| self.tree[argument].span).collect();
            return Some(Diagnostic::constructor_applied(self.text, *name, &spans));
        }
        // With more arguments after it, the tuple may well be the first of them.
        let (&last, before) = arguments.split_last()?;
        let function = before.last().copied().unwrap_or(callee);
        let ExprKind::Tuple(fields) = &self.tree[last].kind else { return None };
        let (name, tuple) = (self.tree[function].span, self.tree[last].span);
        if name.end != tuple.start || fields.len() < 2 || self.arity(function) != Some(fields.len()) {
            return None;
        }
        let spelled: Vec<_> = fields.iter().map(|&field| self.as_argument(field)).collect();
        let call = format!("{} {}", self.source(name), spelled.join(" "));
        let call = if before.is_empty() { call } else { format!("({call})") };
        let message = format!("`{}` takes {} arguments, but is given one tuple", self.source(name), fields.len());
        Some(Diagnostic::error(name.to(tuple), message).hint(format!("write `{call}`")))
    }

    fn as_argument(&self, node: Node) -> String {
        let text = excerpt(self.source(self.tree[node].span));
        match self.tree[node].kind {
            ExprKind::Name(_)
            | ExprKind::Blank
            | ExprKind::Literal(_)
            | ExprKind::Constructor(..)
            | ExprKind::Parens(_)
            | ExprKind::Tuple(_)
            | ExprKind::List(_) => text,
            _ => format!("({text})"),
        }
    }

    /// Refuses `f -2` where `f` still lacks an argument. `n -1` and `length xs -1` are subtractions.
    #[inline(never)]
    pub(super) fn check_negative_argument(&mut self, sign: Span, [mut left, mut right]: [Node; 2]) {
        if self.tree[right].span.start != sign.end {
            return;
        }
        while let ExprKind::Binary { right: last, .. } | ExprKind::Negate(last) = self.tree[left].kind {
            left = last;
        }
        let (callee, given) = match &self.tree[left].kind {
            ExprKind::Apply(callee, arguments) => (*callee, arguments.len()),
            _ => (left, 0),
        };
        if self.arity(callee).is_none_or(|arity| arity <= given) {
            return;
        }
        while let ExprKind::Binary {
            operator: Operator::Multiply | Operator::Divide | Operator::Remainder,
            left: first,
            ..
        }
        | ExprKind::Apply(first, _) = self.tree[right].kind
        {
            right = first;
        }
        let negative = sign.to(self.tree[right].span);
        let [call, argument] = [self.tree[left].span, negative].map(|span| excerpt(self.source(span)));
        let error = Diagnostic::error(negative, "a negative argument needs parentheses");
        self.error(error.hint(format!("write `{call} ({argument})`")));
    }
}
