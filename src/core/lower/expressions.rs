//! Lowers expressions.
//!
//! Invariant: every core expression is made for one place in the tree, and has the span of the text that it came from.

use super::functions::Lambda;
use super::locals::Binder;
use super::{Lowering, stand_in};
use crate::core::{
    Arithmetic, Arm, Conditional, CtorId, ExprId, ExprKind, Global, Literal, Order, Primitive, Query, QueryForm,
    Referent, Unknown,
};
use crate::syntax::tree::{self, ExprKind as Written, Name, Node, Operator};
use crate::syntax::{Diagnostic, Span, deep};

/// What `_` means in an expression.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Blank {
    Fresh,
    /// In the data written as an operand of `==` or `!=`.
    Wildcard,
}

/// The names by which the prelude, and nothing else, reaches the primitives.
fn built_in(name: &str) -> Option<Primitive> {
    Some(match name.strip_prefix("built_in_")? {
        "error" => Primitive::Raise,
        "fail" => Primitive::Fail,
        "is_int" => Primitive::IsInt,
        "is_string" => Primitive::IsString,
        "absent" => Primitive::Absent,
        "enumerate" => Primitive::Enumerate,
        "chars" => Primitive::Chars,
        "cat" => Primitive::Cat,
        "show" => Primitive::Show,
        "nodes" => Primitive::Nodes,
        "debug" => Primitive::Debug,
        _ => return None,
    })
}

/// The core form of a literal: itself, or the constructor that a Boolean is.
pub(super) fn literal<T>(literal: &tree::Literal, plain: fn(Literal) -> T, construct: impl Fn(CtorId) -> T) -> T {
    match literal {
        tree::Literal::Int(value) => plain(Literal::Int(value.clone())),
        tree::Literal::Str(text) => plain(Literal::Str(text.as_str().into())),
        tree::Literal::Bool(truth) => construct(CtorId::of_bool(*truth)),
    }
}

impl<'a> Lowering<'a> {
    pub(super) fn expr(&mut self, node: Node) -> ExprId {
        self.expr_with(node, Blank::Fresh)
    }

    fn exprs(&mut self, nodes: &[Node], blank: Blank) -> Vec<ExprId> {
        nodes.iter().map(|&node| self.expr_with(node, blank)).collect()
    }

    fn expr_with(&mut self, node: Node, blank: Blank) -> ExprId {
        let tree::Expr { span, kind } = &self.tree[node];
        // The forms that chain go through small frames of their own, so a long chain takes little stack.
        deep(|| {
            let kind = match *kind {
                Written::Parens(inner) => return self.expr_with(inner, blank),
                Written::Let(ref bindings, body) => return self.let_in(*span, bindings, body),
                Written::List(ref items) => return self.list(*span, items, blank),
                Written::Apply(callee, ref arguments) => return self.call(*span, callee, arguments),
                Written::Binary { operator, sign, left, right } => self.binary(operator, sign, [left, right], blank),
                Written::If { condition, then, otherwise } => {
                    let [condition, then, otherwise] = [condition, then, otherwise].map(|part| self.expr(part));
                    ExprKind::If { condition, then, otherwise, written: Conditional::If }
                }
                _ => self.other_form(*span, kind, blank),
            };
            self.program.expr(*span, kind)
        })
    }

    #[inline(never)]
    fn other_form(&mut self, span: Span, kind: &'a Written<'a>, blank: Blank) -> ExprKind {
        match kind {
            Written::Name(text) => self.resolve(Name { text, span }),
            Written::Blank if blank == Blank::Wildcard => ExprKind::Wildcard,
            Written::Blank => ExprKind::Fresh,
            Written::Literal(value) => {
                self.note_shown_constructors(value);
                literal(value, ExprKind::Literal, |ctor| ExprKind::Construct(ctor, Vec::new()))
            }
            Written::Constructor(name, fields) => {
                ExprKind::Construct(self.constructor(*name, fields.len(), span), self.exprs(fields, blank))
            }
            Written::Tuple(fields) => {
                ExprKind::Construct(self.program.ctors.tuple(fields.len()), self.exprs(fields, blank))
            }
            Written::Negate(operand) => self.negate(span, *operand),
            Written::Fun(params, body) => {
                self.anonymous_function(Lambda { span, is_tabled: false, params, body: *body })
            }
            Written::Exists(unknowns, body) => {
                self.scoped(|this, _| ExprKind::Exists { unknowns: this.unknowns(unknowns), body: this.expr(*body) })
            }
            Written::Where(unknowns, body) => self.scoped(|this, _| ExprKind::Free {
                unknowns: this.unknowns(unknowns),
                body: this.expr(*body),
                projection: None,
            }),
            Written::Match(subject, arms) => ExprKind::Match { subject: self.expr(*subject), arms: self.arms(arms) },
            Written::Try(body, arms) => {
                let (body, error) = (self.expr(*body), self.new_local(Name { text: "error", span }));
                ExprKind::Try { body, error, arms: self.arms(arms) }
            }
            Written::Either(arms) => ExprKind::Either(self.exprs(arms, Blank::Fresh)),
            Written::Grab { count, is_distinct, goal, key } => {
                let count = count.map(|count| self.count_of_grab(count));
                let query = Query { is_distinct: *is_distinct, ..self.query(*goal, *key) };
                if query.reported.len() > 1 {
                    self.tuple_of(query.reported.len(), span, "unknowns to report");
                }
                ExprKind::Grab { count, query }
            }
            Written::Parens(_)
            | Written::Apply(..)
            | Written::Let(..)
            | Written::List(_)
            | Written::Binary { .. }
            | Written::If { .. } => {
                unreachable!("`expr_with` lowers these forms")
            }
        }
    }

    #[inline(never)]
    fn list(&mut self, span: Span, items: &[Node], blank: Blank) -> ExprId {
        let lowered = self.exprs(items, blank);
        let nil =
            self.constant(if items.is_empty() { span } else { Span { start: span.end - 1, ..span } }, CtorId::NIL);
        lowered.into_iter().enumerate().rfold(nil, |tail, (index, head)| {
            let rest = if index == 0 { span } else { self.tree[items[index]].span.to(span) };
            self.program.expr(rest, ExprKind::Construct(CtorId::CONS, vec![head, tail]))
        })
    }

    fn arms(&mut self, arms: &'a [tree::Arm<'a>]) -> Vec<Arm> {
        let lower = |arm: &'a tree::Arm<'a>| {
            self.scoped(|this, mark| Arm {
                pattern: this.pattern(&arm.pattern, mark, Binder::Other),
                guard: arm.guard.map(|guard| this.expr(guard)),
                body: this.expr(arm.body),
            })
        };
        arms.iter().map(lower).collect()
    }

    fn negate(&mut self, span: Span, operand: Node) -> ExprKind {
        if let Written::Literal(tree::Literal::Int(value)) = &self.tree.bare(operand).kind {
            return ExprKind::Literal(Literal::Int(-value));
        }
        let zero = self.program.expr(Span { end: span.start + 1, ..span }, ExprKind::Literal(Literal::Int(0.into())));
        ExprKind::Primitive(Primitive::Arithmetic(Arithmetic::Subtract), vec![zero, self.expr(operand)])
    }

    fn binary(&mut self, operator: Operator, sign: Span, operands: [Node; 2], blank: Blank) -> ExprKind {
        let blank = match operator {
            Operator::Equal | Operator::NotEqual => Blank::Wildcard,
            Operator::Cons => blank,
            _ => Blank::Fresh,
        };
        if operator == Operator::Subtract {
            self.check_negative_argument(sign, operands);
        }
        let (left, right) = (self.expr_with(operands[0], blank), self.expr_with(operands[1], blank));
        let primitive = match operator {
            Operator::And => {
                let otherwise = self.constant(sign, CtorId::FALSE);
                return ExprKind::If { condition: left, then: right, otherwise, written: Conditional::And };
            }
            Operator::Or => {
                let then = self.constant(sign, CtorId::TRUE);
                return ExprKind::If { condition: left, then, otherwise: right, written: Conditional::Or };
            }
            Operator::Cons => return ExprKind::Construct(CtorId::CONS, vec![left, right]),
            Operator::Append => return self.append(sign, left, right),
            Operator::Equal => Primitive::Equal,
            Operator::NotEqual => Primitive::NotEqual,
            Operator::Less => Primitive::Order(Order::Less),
            Operator::AtMost => Primitive::Order(Order::AtMost),
            Operator::Greater => Primitive::Order(Order::Greater),
            Operator::AtLeast => Primitive::Order(Order::AtLeast),
            Operator::Add => Primitive::Arithmetic(Arithmetic::Add),
            Operator::Subtract => Primitive::Arithmetic(Arithmetic::Subtract),
            Operator::Multiply => Primitive::Arithmetic(Arithmetic::Multiply),
            Operator::Divide => Primitive::Arithmetic(Arithmetic::Divide),
            Operator::Remainder => Primitive::Arithmetic(Arithmetic::Remainder),
        };
        ExprKind::Primitive(primitive, vec![left, right])
    }

    /// `++` is the prelude's `append`, even where that name is hidden.
    #[inline(never)]
    fn append(&mut self, sign: Span, left: ExprId, right: ExprId) -> ExprKind {
        let Some(Global::Function(append)) = self.in_prelude("append") else {
            self.error(Diagnostic::error(sign, "`++` needs the prelude's `append`"));
            return stand_in();
        };
        ExprKind::Apply(self.program.expr(sign, ExprKind::Function(append)), vec![left, right])
    }

    #[inline(never)]
    fn call(&mut self, span: Span, callee: Node, arguments: &[Node]) -> ExprId {
        let kind = self.apply(span, callee, arguments);
        let call = self.program.expr(span, kind);
        self.project(call)
    }

    fn apply(&mut self, span: Span, callee: Node, arguments: &[Node]) -> ExprKind {
        if let Some(error) = self.foreign_call(callee, arguments) {
            self.error(error);
            return stand_in();
        }
        if let Written::Name(name) = self.tree[callee].kind {
            let written = Name { text: name, span: self.tree[callee].span };
            if let Some(primitive) = self.primitive_named(name, arguments.len()) {
                self.global(name).into_iter().for_each(|global| self.refer(written, Referent::Global(global)));
                return ExprKind::Primitive(primitive, self.exprs(arguments, Blank::Fresh));
            }
            if let ([argument], Some("not")) = (arguments, self.prelude_function(name)) {
                self.resolve(written);
                let condition = self.expr(*argument);
                let [then, otherwise] = [CtorId::FALSE, CtorId::TRUE].map(|ctor| self.constant(span, ctor));
                return ExprKind::If { condition, then, otherwise, written: Conditional::Not };
            }
        }
        ExprKind::Apply(self.expr(callee), self.exprs(arguments, Blank::Fresh))
    }

    /// `name`, if here it stands for the prelude's function of that name.
    fn prelude_function<'n>(&self, name: &'n str) -> Option<&'n str> {
        (self.in_prelude(name)? == Global::Function(self.function_named(name)?)).then_some(name)
    }

    /// The primitive that a call of `name` on so many arguments amounts to.
    fn primitive_named(&self, name: &str, arguments: usize) -> Option<Primitive> {
        if let Some(primitive) = built_in(name).filter(|_| self.outer.is_none()) {
            return Some(primitive);
        }
        let function = &self.program[self.function_named(self.prelude_function(name)?)?];
        // The body of a function that is still being lowered is not there yet.
        let ExprKind::Primitive(primitive, operands) = &self.program.exprs.get(function.body.0 as usize)?.kind else {
            return None;
        };
        let as_local = |operand: &ExprId| match self.program[*operand].kind {
            ExprKind::Local(local) => Some(local),
            _ => None,
        };
        let passes_on = operands.iter().map(as_local).eq(function.params.iter().copied().map(Some));
        (passes_on && arguments == operands.len()).then_some(*primitive)
    }

    /// The search for `goal`: for the unknowns of its leading `exists` chain, or else for its results.
    pub(super) fn query(&mut self, mut goal: Node, key: Option<Node>) -> Query {
        self.scoped(|this, _| {
            if let (Written::Where(unknowns, body), Some(_)) = (&this.tree.bare(goal).kind, key) {
                let unknowns = this.unknowns(unknowns);
                return Query { reported: Vec::new(), ..this.query_of(QueryForm::Results, unknowns, *body, key) };
            }
            let mut unknowns = Vec::new();
            while let Written::Exists(more, body) = &this.tree.bare(goal).kind {
                unknowns.extend(this.unknowns(more));
                goal = *body;
            }
            let form = if unknowns.is_empty() { QueryForm::Results } else { QueryForm::Exists };
            this.query_of(form, unknowns, goal, key)
        })
    }

    pub(super) fn query_of(&mut self, form: QueryForm, unknowns: Vec<Unknown>, body: Node, key: Option<Node>) -> Query {
        let locals = unknowns.iter().map(|unknown| unknown.local);
        let reported = locals.filter(|&local| !self.program[local].name.starts_with('_')).collect();
        Query {
            form,
            unknowns,
            reported,
            body: self.expr(body),
            is_distinct: false,
            key: key.map(|key| self.expr(key)),
        }
    }
}
