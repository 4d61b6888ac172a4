//! The names bound inside the item being lowered, and how any name is resolved.

use rustc_hash::FxHashMap;

use super::{Lowering, stand_in};
use crate::core::{ExprKind, FunctionId, Global, Local, LocalId, Referent, Unknown};
use crate::syntax::Diagnostic;
use crate::syntax::tree::{self, Name};

#[derive(Clone, Copy)]
pub(super) enum Meaning {
    Variable(LocalId, Binder),
    /// A function that `let` or `letrec` names. It needs no variable: each mention closes over its captures.
    Function(FunctionId),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Binder {
    Parameter,
    Other,
}

/// One table with an undo log, so that a lookup costs the same however many names are in scope.
#[derive(Default)]
pub(super) struct Locals<'a> {
    /// Each name's meaning, and its place in `log`.
    visible: FxHashMap<&'a str, (Meaning, usize)>,
    /// Each binding in scope, and what it hid.
    log: Vec<(&'a str, Option<(Meaning, usize)>)>,
}

/// The start of a scope.
#[derive(Clone, Copy)]
pub(super) struct Mark(usize);

impl<'a> Locals<'a> {
    pub fn mark(&self) -> Mark {
        Mark(self.log.len())
    }

    pub fn bind(&mut self, name: &'a str, meaning: Meaning) {
        let hidden = self.visible.insert(name, (meaning, self.log.len()));
        self.log.push((name, hidden));
    }

    pub fn get(&self, name: &str) -> Option<Meaning> {
        self.bound_since(Mark(0), name)
    }

    fn bound_since(&self, mark: Mark, name: &str) -> Option<Meaning> {
        self.visible.get(name).filter(|(_, place)| *place >= mark.0).map(|(meaning, _)| *meaning)
    }

    /// Innermost first.
    pub fn names(&self) -> impl Iterator<Item = &'a str> {
        self.log.iter().rev().map(|(name, _)| *name)
    }

    pub fn leave(&mut self, mark: Mark) {
        for (name, hidden) in self.log.drain(mark.0..).rev() {
            match hidden {
                Some(entry) => self.visible.insert(name, entry),
                None => self.visible.remove(name),
            };
        }
    }
}

impl<'a> Lowering<'a> {
    /// Runs `work`, and then forgets the names that it bound.
    pub(super) fn scoped<T>(&mut self, work: impl FnOnce(&mut Self, Mark) -> T) -> T {
        let mark = self.locals.mark();
        let result = work(self, mark);
        self.locals.leave(mark);
        result
    }

    pub(super) fn new_local(&mut self, name: Name) -> LocalId {
        let local = self.program.add_local(Local { name: name.text.to_owned(), span: name.span });
        self.captures.own(local);
        local
    }

    /// Brings `local` into scope. No other name bound since `mark` may be the same.
    pub(super) fn bind(&mut self, mark: Mark, name: Name<'a>, local: LocalId, binder: Binder) {
        if name.text == "_" {
            return;
        }
        if let Some(Meaning::Variable(first, _)) = self.locals.bound_since(mark, name.text) {
            let x = name.text;
            let error = Diagnostic::error(name.span, format!("`{x}` is bound twice"))
                .related(self.program[first].span, "first here")
                .hint("give this one another name");
            self.error(error.note(format!("for equal parts, guard a `match` arm with `when`: `when {x} == {x}2`")));
        }
        self.refer(name, Referent::Local(local));
        self.locals.bind(name.text, Meaning::Variable(local, binder));
    }

    /// Brings unknowns into the current scope.
    pub(super) fn unknowns(&mut self, unknowns: &'a [tree::Unknown<'a>]) -> Vec<Unknown> {
        let mark = self.locals.mark();
        let lower = |tree::Unknown { name, ty }: &'a tree::Unknown<'a>| {
            if let Some(Meaning::Variable(hidden, binder)) = self.locals.get(name.text) {
                let hidden = self.program[hidden].span;
                if self.locals.bound_since(mark, name.text).is_some() {
                    let error = Diagnostic::error(name.span, format!("`{}` is listed twice", name.text));
                    self.error(error.hint("remove this one, or rename it").related(hidden, "first here"));
                } else if binder == Binder::Parameter {
                    let message = format!("the unknown `{}` hides a parameter", name.text);
                    let warning = Diagnostic::warning(name.span, message).related(hidden, "the parameter");
                    self.warn(warning.hint("this is a new unknown; to use the parameter, leave it out"));
                }
            }
            let local = self.new_local(*name);
            self.refer(*name, Referent::Local(local));
            self.locals.bind(name.text, Meaning::Variable(local, Binder::Other));
            Unknown { local, ty: ty.as_ref().map(|ty| self.ty(ty, None)) }
        };
        unknowns.iter().map(lower).collect()
    }

    pub(super) fn global(&self, name: &str) -> Option<Global> {
        self.layers().find_map(|names| names.values.get(name).copied())
    }

    /// The function that `name` is known to stand for.
    pub(super) fn function_named(&self, name: &str) -> Option<FunctionId> {
        match (self.locals.get(name), self.global(name)) {
            (Some(Meaning::Function(id)), _) | (None, Some(Global::Function(id))) => Some(id),
            _ => None,
        }
    }

    pub(super) fn resolve(&mut self, name: Name<'a>) -> ExprKind {
        let kind = self.meaning_of(name);
        match kind {
            ExprKind::Local(local) => self.refer(name, Referent::Local(local)),
            ExprKind::Function(id) => self.refer(name, Referent::Global(Global::Function(id))),
            ExprKind::Constant(id) => self.refer(name, Referent::Global(Global::Constant(id))),
            _ => {}
        }
        kind
    }

    fn meaning_of(&mut self, name: Name<'a>) -> ExprKind {
        match self.locals.get(name.text) {
            Some(Meaning::Variable(local, _)) => {
                self.captures.use_local(local);
                ExprKind::Local(local)
            }
            Some(Meaning::Function(id)) => {
                self.captures.mention(id);
                ExprKind::Function(id)
            }
            None => match self.global(name.text) {
                Some(Global::Function(id)) => ExprKind::Function(id),
                Some(Global::Constant(id)) => ExprKind::Constant(id),
                None => {
                    self.undefined(name);
                    stand_in()
                }
            },
        }
    }
}
