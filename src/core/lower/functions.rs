//! Lowers functions, and the `let` and `letrec` that name things inside an expression.

use rustc_hash::FxHashMap;

use super::locals::{Binder, Meaning};
use super::{Lowering, stand_in};
use crate::core::{Arm, ExprId, ExprKind, Function, FunctionId, Global, Referent};
use crate::syntax::limits::{MOST_CAPTURES, MOST_CAPTURES_IN_ITEM, MOST_NESTING};
use crate::syntax::tree::{self, Binding, Bindings, Name, Node, Pattern, PatternKind};
use crate::syntax::{Diagnostic, Span};

/// A function as written: `let f x = e`, `let f = fun x -> e`, or `fun x -> e`.
#[derive(Clone, Copy)]
pub(super) struct Lambda<'a> {
    pub span: Span,
    pub is_tabled: bool,
    pub params: &'a [Pattern<'a>],
    pub body: Node,
}

/// The name of a pattern that only names its value, or ignores it.
fn plain_name<'a>(pattern: &Pattern<'a>) -> Option<Name<'a>> {
    match pattern.kind {
        PatternKind::Name(text) => Some(Name { text, span: pattern.span }),
        PatternKind::Blank => Some(Name { text: "_", span: pattern.span }),
        _ => None,
    }
}

impl<'a> Lowering<'a> {
    /// The function that `binding` names, if it names one.
    pub(super) fn as_function(&self, binding: &'a Binding<'a>) -> Option<(Name<'a>, Lambda<'a>)> {
        let name = plain_name(&binding.target).filter(|name| name.text != "_")?;
        let (params, body) = match &self.tree.bare(binding.value).kind {
            _ if !binding.params.is_empty() => (&binding.params, binding.value),
            tree::ExprKind::Fun(params, body) => (params, *body),
            _ => return None,
        };
        Some((name, Lambda { span: binding.span, is_tabled: binding.is_tabled, params, body }))
    }

    /// The value of a `let` that defines no function.
    pub(super) fn plain_value(&mut self, binding: &'a Binding<'a>) -> ExprId {
        if binding.is_tabled {
            let error = Diagnostic::error(binding.target.span, "`tabled` goes only with functions");
            self.error(error.hint("give it a parameter, or remove `tabled`: a value is worked out once anyway"));
        }
        self.expr(binding.value)
    }

    /// Adds a function whose body is still to come.
    fn declare(&mut self, name: Option<Name>, Lambda { span, is_tabled, params, .. }: Lambda<'a>) -> FunctionId {
        let name_of = |param| plain_name(param).unwrap_or(Name { text: "_", span: param.span });
        let params = params.iter().map(|param| self.new_local(name_of(param))).collect();
        let (text, doc) = (name.map(|name| name.text.to_owned()), name.and_then(|_| self.doc(span)));
        let body = ExprId(u32::MAX);
        let id = self.program.add_function(Function {
            name: text,
            span,
            doc,
            is_tabled,
            captures: Vec::new(),
            params,
            body,
        });
        name.into_iter().for_each(|name| self.refer(name, Referent::Global(Global::Function(id))));
        id
    }

    fn define(&mut self, id: FunctionId, lambda: Lambda<'a>) {
        if self.captures.depth() >= MOST_NESTING {
            let message = format!("functions are nested more than {MOST_NESTING} levels deep");
            self.program[id].body = self.program.expr(lambda.span, stand_in());
            return self.error(Diagnostic::error(lambda.span, message).hint("give one function several parameters"));
        }
        let params = self.program[id].params.clone();
        self.captures.enter(id, &params);
        self.program[id].body = self.scoped(|this, mark| {
            let mut unpacked = Vec::new();
            for (pattern, &local) in lambda.params.iter().zip(&params) {
                match plain_name(pattern) {
                    Some(name) => this.bind(mark, name, local, Binder::Parameter),
                    None => unpacked.push((pattern.span, local, this.pattern(pattern, mark, Binder::Parameter))),
                }
            }
            let body = this.expr(lambda.body);
            unpacked.into_iter().rfold(body, |body, (span, local, pattern)| {
                let subject = this.program.expr(span, ExprKind::Local(local));
                this.program.expr(span, ExprKind::Match { subject, arms: vec![Arm { pattern, guard: None, body }] })
            })
        });
        self.captures.leave();
    }

    pub(super) fn anonymous_function(&mut self, lambda: Lambda<'a>) -> ExprKind {
        let id = self.declare(None, lambda);
        self.define(id, lambda);
        self.captures.mention(id);
        ExprKind::Function(id)
    }

    /// Lowers the function of a plain `let`, which cannot see its own name.
    pub(super) fn let_function(&mut self, name: Name<'a>, lambda: Lambda<'a>) -> FunctionId {
        let id = self.declare(Some(name), lambda);
        self.unfinished.push(name.text);
        self.define(id, lambda);
        self.unfinished.pop();
        id
    }

    /// Lowers the functions of a `letrec`, once `introduce` has brought each into scope.
    pub(super) fn letrec(&mut self, bindings: &'a [Binding<'a>], introduce: fn(&mut Self, Name<'a>, FunctionId)) {
        let mut functions = Vec::new();
        let mut seen = FxHashMap::default();
        for binding in bindings {
            let Some((name, lambda)) = self.as_function(binding) else {
                let error = Diagnostic::error(binding.target.span, "`letrec` defines only functions");
                self.error(error.hint("give it a parameter, or use `let`"));
                if let Some(name) = plain_name(&binding.target) {
                    // Its uses are not further errors.
                    let lambda = Lambda { span: binding.span, is_tabled: false, params: &[], body: binding.value };
                    let id = self.declare(Some(name), lambda);
                    self.program[id].body = self.program.expr(binding.span, stand_in());
                    introduce(self, name, id);
                }
                continue;
            };
            let id = self.declare(Some(name), lambda);
            match seen.insert(name.text, name.span) {
                Some(first) => self.defined_twice(name, first, true),
                None => introduce(self, name, id),
            }
            functions.push((id, lambda));
        }
        for (id, lambda) in functions {
            self.define(id, lambda);
        }
    }

    pub(super) fn let_in(&mut self, span: Span, bindings: &'a Bindings<'a>, body: Node) -> ExprId {
        let introduce = |this: &mut Self, name: Name<'a>, id| this.locals.bind(name.text, Meaning::Function(id));
        self.scoped(|this, mark| {
            let binding = match bindings {
                Bindings::Let(binding) => binding,
                Bindings::Letrec(bindings) => {
                    this.letrec(bindings, introduce);
                    return this.expr(body);
                }
            };
            if let Some((name, lambda)) = this.as_function(binding) {
                let id = this.let_function(name, lambda);
                introduce(this, name, id);
                return this.expr(body);
            }
            let value = this.plain_value(binding);
            let kind = if let Some(name) = plain_name(&binding.target) {
                let local = this.new_local(name);
                this.bind(mark, name, local, Binder::Other);
                ExprKind::Let { local, value, body: this.expr(body) }
            } else {
                let pattern = this.pattern(&binding.target, mark, Binder::Other);
                ExprKind::Match { subject: value, arms: vec![Arm { pattern, guard: None, body: this.expr(body) }] }
            };
            this.program.expr(span, kind)
        })
    }

    /// Gives the functions of the item just lowered their captures.
    pub(super) fn close_functions(&mut self) {
        match std::mem::take(&mut self.captures).finish() {
            Ok(lists) => lists.into_iter().for_each(|(id, captures)| self.program[id].captures = captures),
            Err(id) => {
                let error = Diagnostic::error(self.program[id].span, "this function needs too many outer variables");
                let limits =
                    format!("the limit is {MOST_CAPTURES} for a function, {MOST_CAPTURES_IN_ITEM} for an item");
                self.error(error.hint("keep them in a list, or define them at the top level").note(limits));
            }
        }
    }
}
