//! Lowers the top-level items of a file, in order.

use std::sync::Arc;

use super::locals::Binder;
use super::{Imported, Lowering, Namespace};
use crate::core::{
    Arm, Constant, Count, Definition, ExprId, ExprKind, FunctionId, Global, Item, ItemKind, Query, QueryForm, Referent,
    Spec, Type, data_files,
};
use crate::data::Data;
use crate::syntax::tree::{self, Binding, Bindings, ExprKind as Written, ImportForm, Name, Node, PatternKind};
use crate::syntax::{Diagnostic, Span};

impl<'a> Lowering<'a> {
    pub(super) fn item(&mut self, item: &'a tree::Item<'a>, imports: &mut std::slice::Iter<Imported>) {
        let kind = match &item.kind {
            tree::ItemKind::Define(bindings) => self.definition(bindings).map(ItemKind::Define),
            tree::ItemKind::Assert(goal) => Some(ItemKind::Assert(self.expr(*goal))),
            tree::ItemKind::Query(node) => Some(self.ask(*node)),
            tree::ItemKind::Data(types) => {
                self.data(types);
                None
            }
            tree::ItemKind::Import(import) => match (&import.form, imports.next()) {
                (ImportForm::Source(qualifier), Some(Imported::Names(names))) => {
                    self.lowered.names.include(names, *qualifier);
                    None
                }
                (ImportForm::Data(name, _), Some(Imported::Data(data))) => Some(self.data_file(item.span, *name, data)),
                (form, Some(Imported::Failed)) => {
                    match form {
                        ImportForm::Source(_) => self.lost.has_import = true,
                        ImportForm::Data(name, _) => _ = self.lost.names.insert(name.text),
                    }
                    None
                }
                _ => unreachable!("every import was loaded as it asked"),
            },
            tree::ItemKind::Spec(spec) => {
                self.spec(item.span, spec);
                None
            }
        };
        self.lowered.items.extend(kind.map(|kind| Item { span: item.span, kind }));
        self.close_functions();
    }

    fn data_file(&mut self, span: Span, name: Name<'a>, data: &Arc<Data>) -> ItemKind {
        for (constructor, arity) in data.constructors() {
            self.program.ctors.intern(constructor, arity);
            // So that one mention of `Null` is not taken for a slip.
            if !constructor.is_empty() {
                self.lowered.names.constructors.entry(constructor.into()).or_default();
            }
        }
        let (doc, data_type) = (self.doc(span), Some(data_files::type_of(data)));
        let constant = self.program.add_constant(Constant { name: name.text.to_owned(), span, doc, data_type });
        self.export(name, Global::Constant(constant));
        ItemKind::Import(constant, data.clone())
    }

    /// Functions only add to the program; anything else has a value to compute.
    fn definition(&mut self, bindings: &'a Bindings<'a>) -> Option<Definition> {
        let introduce = |this: &mut Self, name: Name<'a>, id: FunctionId| this.export(name, Global::Function(id));
        match bindings {
            Bindings::Letrec(bindings) => self.letrec(bindings, introduce),
            Bindings::Let(binding) => {
                let Some((name, lambda)) = self.as_function(binding) else { return Some(self.constants(binding)) };
                let id = self.let_function(name, lambda);
                introduce(self, name, id);
            }
        }
        None
    }

    fn constants(&mut self, binding: &'a Binding<'a>) -> Definition {
        let value = self.plain_value(binding);
        let (names, value) = match binding.target.kind {
            PatternKind::Name(text) => (vec![Name { text, span: binding.target.span }], value),
            _ => self.unpack(binding, value),
        };
        let doc = self.doc(binding.span);
        let define = |name: Name<'a>| {
            let constant =
                Constant { name: name.text.to_owned(), span: binding.span, doc: doc.clone(), data_type: None };
            let id = self.program.add_constant(constant);
            self.export(name, Global::Constant(id));
            id
        };
        Definition { constants: names.into_iter().map(define).collect(), value }
    }

    /// The names of a top-level pattern, and the expression that gives their values.
    fn unpack(&mut self, binding: &'a Binding<'a>, subject: ExprId) -> (Vec<Name<'a>>, ExprId) {
        let errors = self.errors.len();
        let pattern = self.scoped(|this, mark| this.pattern(&binding.target, mark, Binder::Other));
        let locals = self.program.pattern_locals(pattern);
        let spans = locals.iter().map(|&local| self.program[local].span);
        let mut names: Vec<_> = spans.map(|span| Name { text: self.source(span), span }).collect();
        let uses = locals.iter().zip(&names).map(|(&local, name)| self.program.expr(name.span, ExprKind::Local(local)));
        let uses: Vec<_> = uses.collect();
        if self.errors.len() > errors {
            // A repeated name was reported already.
            names.sort_by_key(|name| name.text);
            names.dedup_by_key(|name| name.text);
        }
        let body = match uses[..] {
            [only] => only,
            _ => {
                let tuple = self.tuple_of(uses.len(), binding.target.span, "names");
                self.program.expr(binding.target.span, ExprKind::Construct(tuple, uses))
            }
        };
        let arms = vec![Arm { pattern, guard: None, body }];
        (names, self.program.expr(binding.span, ExprKind::Match { subject, arms }))
    }

    fn export(&mut self, name: Name<'a>, global: Global) {
        if let Some(first) = self.definitions.insert((Namespace::Value, name.text), name.span) {
            self.defined_twice(name, first, matches!(global, Global::Function(_)));
        }
        if let Global::Constant(_) = global {
            self.refer(name, Referent::Global(global));
        }
        self.lowered.names.values.insert(name.text.into(), global);
        self.lowered.defined.push((name.text.to_owned(), global));
    }

    fn ask(&mut self, node: Node) -> ItemKind {
        let (count, goal) = match (&self.tree[node].kind, &self.tree.bare(node).kind) {
            (Written::Grab { count, goal, .. }, _) => {
                (count.map_or(Count::All, |n| Count::First(self.count_of_grab(n))), *goal)
            }
            (_, Written::Exists(..) | Written::Where(..)) => (Count::All, node),
            _ => (Count::Bare, node),
        };
        let (is_distinct, key) = match self.tree[node].kind {
            Written::Grab { is_distinct, key, .. } => (is_distinct, key),
            _ => (false, None),
        };
        ItemKind::Ask { count, query: Query { is_distinct, ..self.top_query(goal, key) } }
    }

    /// Only a query that prints its answers reports the unknowns of a `where`.
    fn top_query(&mut self, goal: Node, key: Option<Node>) -> Query {
        let Written::Where(unknowns, body) = &self.tree.bare(goal).kind else { return self.query(goal, key) };
        self.scoped(|this, _| {
            let unknowns = this.unknowns(unknowns);
            this.query_of(QueryForm::Where, unknowns, *body, key)
        })
    }

    fn spec(&mut self, span: Span, written: &'a tree::Spec<'a>) {
        let tree::Spec { name, inputs, signatures, precondition, view, free } = written;
        let (unknowns, [precondition, view]) = self.scoped(|this, _| {
            (this.unknowns(inputs), [precondition, view].map(|clause| clause.map(|clause| this.expr(clause))))
        });
        let signatures = signatures.iter().map(|(at, types)| (*at, types.iter().map(|ty| self.ty(ty, None)).collect()));
        let signatures: Vec<(usize, Vec<Type>)> = signatures.collect();
        let mut positions = Vec::new();
        for unknown in free {
            let position = inputs.iter().position(|input| input.name.text == unknown.text);
            match position.filter(|at| signatures.iter().all(|(function, _)| function != at)) {
                Some(at) => positions.push(at),
                None => {
                    let why = if position.is_some() {
                        "is a function, so no search can find it"
                    } else {
                        "is not an input of this `spec`"
                    };
                    let error = Diagnostic::error(unknown.span, format!("`{}` {why}", unknown.text));
                    self.error(error.hint("after `where`, list the inputs that a search should find"));
                }
            }
        }
        positions.sort_unstable();
        positions.dedup();
        let Some(target) = self.global(name.text) else { return self.undefined(*name) };
        self.refer(*name, Referent::Global(target));
        let inputs = unknowns.into_iter().map(|input| (input.local, input.ty.unwrap_or(Type::Any))).collect();
        let (name, tables) = (name.text.to_owned(), Vec::new());
        self.lowered.names.specs.push(Spec {
            span,
            name,
            target,
            inputs,
            signatures,
            tables,
            is_goal: false,
            precondition,
            view,
            free: positions,
        });
    }
}
