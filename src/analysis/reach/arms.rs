//! First-match arms over symbolic values.

use super::goals::{Progress, done};
use super::machine::{Arms, Machine, Scope, Task, Want};
use super::questions::Question;
use super::symbols::{Need, Step, Stop, Symbol, require};
use crate::core::TypeId;
use crate::core::{Arm, CtorId, ExprId, ExprKind, PatternId, PatternKind};
use crate::engine::Head;

enum Fit {
    Yes,
    No,
    /// The first test that is not decided, and whether the whole pattern fits if it passes.
    Undecided(Symbol, Head, bool),
}

impl<'p> Machine<'p> {
    pub fn arms_of(&self, site: ExprId) -> &'p [Arm] {
        match &self.program[site].kind {
            ExprKind::Match { arms, .. } | ExprKind::Try { arms, .. } => arms,
            _ => &[],
        }
    }

    /// `scope` is the goal's own, and `onward` the one to go on in.
    pub fn arms(&mut self, site: ExprId, mut state: Arms, [scope, onward]: [Scope; 2], want: Want) -> Progress {
        let (arms, first) = (self.arms_of(site), state.next);
        while state.next < state.until.unwrap_or(arms.len()) {
            let arm = arms[state.next];
            let useless = state.until.is_some() || !self.may(arm.body, want);
            match (self.fit(arm.pattern, state.subject)?, arm.guard) {
                (Fit::No, _) => {}
                (Fit::Undecided(term, head, true), None) if useless => {
                    self.symbols.answer(&Question::Has(term, head), false)?
                }
                (Fit::Undecided(term, head, _), _) if state.next == first => return self.ask(want, term, head),
                (Fit::Undecided(..), _) => return done(self.start(site, Task::Arms(state), onward, want)),
                (Fit::Yes, None) => {
                    require(!useless)?;
                    let inner = self.destructure(arm.pattern, state.subject, onward)?;
                    return done(self.eval(arm.body, inner, want));
                }
                (Fit::Yes, Some(guard)) => {
                    let inner = self.destructure(arm.pattern, state.subject, onward)?;
                    if matches!(want, Want::Raise(_)) && self.facts.may_raise(guard) {
                        return done(self.start(site, Task::Guard(state, None, inner), scope, want));
                    } else if !useless {
                        return done(self.guard(site, state, [scope, inner], want));
                    }
                    self.assume(guard, inner, false)?;
                }
            }
            state.next += 1;
        }
        match (want, &self.program[site].kind) {
            _ if state.until.is_some() => Ok(None),
            (Want::Raise(error), ExprKind::Try { .. }) => done(self.symbols.unify(error, state.subject)),
            (Want::Raise(error), _) => done(self.symbols.assume(error, &Head::Ctor(CtorId::NO_MATCH))),
            (Want::Value(_), _) => Err(Stop),
        }
    }

    /// Starts on the guard of the next arm, which must return. `inner` has the names of the arm's pattern.
    pub fn guard(&mut self, site: ExprId, state: Arms, [scope, inner]: [Scope; 2], want: Want) -> Step {
        let guard = self.arms_of(site)[state.next].guard.ok_or(Stop)?;
        let truth = self.value(guard, inner, self.need_for(want, Need::Head))?;
        self.symbols.impose(truth, TypeId::BOOL)?;
        self.start(site, Task::Guard(state, Some(truth), inner), scope, want)
    }

    fn head_of(&self, pattern: PatternId) -> Option<(Head, &'p [PatternId])> {
        match &self.program[pattern].kind {
            PatternKind::Any | PatternKind::Bind(_) => None,
            PatternKind::Literal(literal) => Some((Head::Literal(literal.clone()), &[])),
            PatternKind::Construct(ctor, fields) => Some((Head::Ctor(*ctor), fields)),
        }
    }

    fn fields(&mut self, patterns: &[PatternId], term: Symbol) -> Vec<(PatternId, Symbol)> {
        patterns.iter().copied().zip(self.symbols.fields(term)).rev().collect()
    }

    fn fit(&mut self, pattern: PatternId, subject: Symbol) -> Step<Fit> {
        let (mut fit, mut pending) = (Fit::Yes, vec![(pattern, subject)]);
        while let Some((pattern, term)) = pending.pop() {
            self.symbols.spend(1)?;
            let Some((head, patterns)) = self.head_of(pattern) else { continue };
            match (self.symbols.has(term, &head), &mut fit) {
                (Some(true), _) => pending.extend(self.fields(patterns, term)),
                (Some(false), _) => return Ok(Fit::No),
                (None, Fit::Undecided(_, _, only)) => *only = false,
                (None, _) => {
                    fit = Fit::Undecided(term, head, patterns.iter().all(|&field| self.head_of(field).is_none()))
                }
            }
        }
        Ok(fit)
    }

    /// Requires the pattern to fit, and binds its names.
    pub fn destructure(&mut self, pattern: PatternId, subject: Symbol, mut scope: Scope) -> Step<Scope> {
        let mut pending = vec![(pattern, subject)];
        while let Some((pattern, term)) = pending.pop() {
            if let Some((head, patterns)) = self.head_of(pattern) {
                self.symbols.assume(term, &head)?;
                pending.extend(self.fields(patterns, term));
            } else if let PatternKind::Bind(local) = self.program[pattern].kind {
                scope = self.bind(scope, local, term);
            }
        }
        Ok(scope)
    }
}
