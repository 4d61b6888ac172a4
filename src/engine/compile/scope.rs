//! Which locals an expression needs, and where they are.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::Compiler;
use crate::core::{Arm, ExprId, ExprKind, LocalId, Unknown};
use crate::engine::Engine;
use crate::engine::code::{Op, Operand};
use crate::syntax::deep;

/// A `where` with more expressions than this is not searched for coins, or nested ones would take quadratic time.
const LARGEST_WITH_COINS: usize = 2000;

impl Engine {
    /// The locals that `expr` uses and does not bind, sorted.
    ///
    /// `Program::free_locals` would do, but a chain of `else if` asks at every link, so the answers are kept.
    pub(super) fn free(&self, expr: ExprId) -> Rc<[LocalId]> {
        if let Some(free) = self.code.free_locals.borrow().get(&expr) {
            return free.clone();
        }
        let program = self.program();
        let (mut used, mut bound) = (Vec::new(), Vec::new());
        let mut pending = vec![expr];
        while let Some(part) = pending.pop() {
            let by_arms =
                |arms: &[Arm]| arms.iter().flat_map(|arm| program.pattern_locals(arm.pattern)).collect::<Vec<_>>();
            let locals = |unknowns: &[Unknown]| unknowns.iter().map(|unknown| unknown.local).collect::<Vec<_>>();
            match &program[part].kind {
                ExprKind::If { .. } | ExprKind::Match { .. } if part != expr => {
                    used.extend(deep(|| self.free(part)).iter());
                    continue;
                }
                ExprKind::Local(local) => used.push(*local),
                ExprKind::Function(function) => used.extend(&program[*function].captures),
                ExprKind::Let { local, .. } => bound.push(*local),
                ExprKind::Match { arms, .. } => bound.extend(by_arms(arms)),
                ExprKind::Try { error, arms, .. } => bound.extend(by_arms(arms).into_iter().chain([*error])),
                ExprKind::Free { unknowns, .. } | ExprKind::Exists { unknowns, .. } => bound.extend(locals(unknowns)),
                ExprKind::Grab { query, .. } => bound.extend(locals(&query.unknowns)),
                _ => {}
            }
            pending.extend(program.parts(part));
        }
        let free = without(used, bound);
        self.code.free_locals.borrow_mut().insert(expr, free.clone());
        free
    }

    /// Finds the *coins* among the unknowns of a `where`: those that `body` uses just once. An `if` on one is a plain
    /// choice, which needs no unknown.
    pub(super) fn note_coins(&self, unknowns: &[Unknown], body: ExprId) {
        let program = self.program();
        let mut uses: FxHashMap<LocalId, u32> =
            unknowns.iter().filter(|each| each.ty.is_none()).map(|each| (each.local, 0)).collect();
        for (seen, expr) in program.descendants(body).enumerate() {
            let (locals, times) = match &program[expr].kind {
                _ if seen == LARGEST_WITH_COINS => return,
                ExprKind::Local(local) => (std::slice::from_ref(local), 1),
                ExprKind::Function(function) => (&program[*function].captures[..], 2),
                _ => continue,
            };
            locals.iter().for_each(|local| _ = uses.entry(*local).and_modify(|count| *count += times));
        }
        self.code.coins.borrow_mut().extend(uses.into_iter().filter(|&(_, count)| count == 1).map(|(local, _)| local));
    }
}

pub(super) fn without(mut used: Vec<LocalId>, mut bound: Vec<LocalId>) -> Rc<[LocalId]> {
    used.sort_unstable();
    used.dedup();
    bound.sort_unstable();
    used.into_iter().filter(|local| bound.binary_search(local).is_err()).collect()
}

impl Compiler<'_> {
    /// Where a local is. If it is an unknown that is not made yet, this makes it.
    pub(super) fn local(&mut self, local: LocalId) -> Operand {
        if let Some(register) = self.unmade.remove(&local) {
            self.emit(Op::Fresh { to: register });
            self.bind(local, Operand::register(register));
        }
        self.locals[&local]
    }

    pub(super) fn locals_of(&mut self, locals: &[LocalId]) -> Vec<Operand> {
        locals.iter().map(|&local| self.local(local)).collect()
    }

    pub(super) fn declare(&mut self, unknowns: &[Unknown]) {
        for unknown in unknowns {
            let register = self.reserve(1);
            self.unmade.insert(unknown.local, register);
            self.unmentioned.insert(unknown.local);
            if unknown.ty.is_some() || self.traces_calls() {
                self.require_type(unknown);
            }
        }
    }

    pub(super) fn require_type(&mut self, unknown: &Unknown) {
        let from = self.local(unknown.local);
        if let Some(ty) = &unknown.ty {
            self.emit(Op::Typed { from, ty: self.engine.types.of(self.program, ty) });
        }
    }

    /// Compiles code that branches. The unknowns that `expr` uses are made first, so that all its branches agree.
    pub(super) fn branching(&mut self, expr: ExprId, compile: impl FnOnce(&mut Self)) {
        if !self.unmade.is_empty() {
            self.locals_of(&self.engine.free(expr));
        }
        let unused = std::mem::take(&mut self.unmade);
        self.nesting += 1;
        compile(self);
        self.nesting -= 1;
        self.unmade = unused;
    }
}
