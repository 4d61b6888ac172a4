//! The functions of the libraries that start with a shortcut.
//!
//! Invariant: a shortcut gives what the function's source would. That source stays its meaning, for the analyses, for
//! explanations, and for all arguments that the shortcut does not take.

use super::Compiler;
use crate::core::FunctionId;
use crate::engine::Engine;
use crate::engine::code::{Op, Operand, Procedure, Shortcut};

impl Engine {
    pub(super) fn shortcut(&self, function: FunctionId) -> Option<Shortcut> {
        self.shortcut_named(function).filter(|_| !self.observer().is_some_and(|observer| observer.traces_calls()))
    }

    pub(super) fn shortcut_named(&self, function: FunctionId) -> Option<Shortcut> {
        let (program, function) = (self.program(), &self.program()[function]);
        let file = Some(program.sources.file(function.span.file)).filter(|file| file.built_in)?;
        Some(match (&*file.name, function.name.as_deref()?) {
            ("prelude", "length") => Shortcut::Length,
            ("prelude", "member") => Shortcut::Member,
            ("prelude", "lookup") => Shortcut::Lookup,
            ("prelude", "distinct") => Shortcut::Distinct,
            ("prelude", "unseen") => Shortcut::Unseen,
            ("prelude", "sorted") => Shortcut::Sorted,
            ("prelude", "sorted_by_key") => Shortcut::SortedByKey,
            ("prelude", "to_int") => Shortcut::ToInt,
            ("prelude", "words") => Shortcut::Words,
            ("prelude", "split") => Shortcut::Split,
            ("prelude", "join_with") => Shortcut::JoinWith,
            ("prelude", "nth") => Shortcut::Nth,
            ("std/map", "get") => Shortcut::Get,
            ("std/map", "put") => Shortcut::Put,
            ("std/map", "items") => Shortcut::Items,
            ("std/map", "groups") => Shortcut::Groups,
            ("std/map", "tree_of") => Shortcut::TreeOf,
            _ => return None,
        })
    }
}

impl Compiler<'_> {
    pub(super) fn shortcut(&mut self, id: FunctionId, shortcut: Shortcut) {
        let function = &self.program[id];
        debug_assert!(function.captures.is_empty(), "a shortcut finds its arguments from the first register on");
        self.take_arguments(&function.params);
        let (arguments, target) = (self.next_register, self.take_target(true));
        let (to, otherwise) = (self.reserve(1), self.label());
        self.emit(Op::Shortcut { shortcut, to, otherwise });
        self.deliver(Operand::temporary(to), target);
        self.place(otherwise);
        self.call(Procedure::Body(id), (0..arguments).map(Operand::register).collect(), target, true);
    }
}
