//! Constraints. Each waits on one unknown, and is required afresh when that is bound.
//!
//! Invariant: some values meet all those that wait.

use smallvec::SmallVec;

use super::store::Store;
use super::{Step, Stop};
use crate::engine::state::Kinds;
use crate::engine::value::{Var, Word};

#[derive(Clone, Copy)]
pub(super) enum Constraint {
    Differ(Word, Word),
    /// The first is no part of the second.
    Absent(Word, Word),
    Kinds(Word, Kinds),
}

impl Constraint {
    pub fn words(self) -> [Word; 2] {
        match self {
            Self::Differ(a, b) | Self::Absent(a, b) => [a, b],
            Self::Kinds(word, _) => [word, Word::NIL],
        }
    }

    pub fn with_words(self, [a, b]: [Word; 2]) -> Self {
        match self {
            Self::Differ(..) => Self::Differ(a, b),
            Self::Absent(..) => Self::Absent(a, b),
            Self::Kinds(_, kinds) => Self::Kinds(a, kinds),
        }
    }
}

pub(super) enum Comparison {
    Equal,
    Different,
    /// They differ unless, among other things, this unknown comes to equal that word.
    Unsure(Var, Word),
}

impl Store {
    #[inline(never)]
    pub fn compare(&mut self, a: Word, b: Word) -> Step<Comparison> {
        let mut comparison = Comparison::Equal;
        let outcome = self.walk_pairs(a, b, |_, var, other| {
            comparison = Comparison::Unsure(var, other);
            Ok(())
        });
        if let Err(Stop::Fail) = outcome { Ok(Comparison::Different) } else { outcome.map(|()| comparison) }
    }

    #[inline(never)]
    pub fn require(&mut self, constraint: Constraint) -> Step {
        match constraint {
            Constraint::Differ(a, b) => self.differ(a, b),
            Constraint::Absent(part, whole) => self.keep_out(self.resolve(part), whole),
            Constraint::Kinds(word, kinds) => match self.resolve(word) {
                word if let Some(var) = word.var() => {
                    let earlier = self.kinds(var);
                    self.wait(var, Constraint::Kinds(word, kinds.and(earlier)));
                    kinds.meets(earlier).then_some(()).ok_or(Stop::Fail)
                }
                word => kinds.meets(Kinds::of(&word)).then_some(()).ok_or(Stop::Fail),
            },
        }
    }

    #[inline]
    pub fn differ(&mut self, a: Word, b: Word) -> Step {
        let (a, b) = (self.resolve(a), self.resolve(b));
        let comparison = match a.is_plain_atom() && b.is_plain_atom() {
            true if a.is(&b) => Comparison::Equal,
            true => Comparison::Different,
            false => self.compare(a, b)?,
        };
        match comparison {
            Comparison::Equal => return Err(Stop::Fail),
            Comparison::Different => {}
            Comparison::Unsure(var, other) => {
                [var].into_iter().chain(other.var()).for_each(|var| self.wait(var, Constraint::Differ(a, b)))
            }
        }
        Ok(())
    }

    fn keep_out(&mut self, part: Word, whole: Word) -> Step {
        let (mut pending, mut next, mut cells) = (SmallVec::<[Word; 8]>::new(), Some(whole), 0);
        let is_atom = part.is_atom();
        while let Some(word) = next.filter(|_| cells < self.cells_left.get()) {
            let word = self.resolve(word);
            if let Some(var) = word.var() {
                self.wait(var, Constraint::Absent(part, word));
            }
            // Functions have no parts, and equal nothing.
            if is_atom && word.same_atom(&part) {
                return self.charge_walk(cells).and(Err(Stop::Fail));
            } else if !word.is_function() && (!is_atom || word.may_hold(&part)) {
                if !is_atom {
                    self.differ(part, word)?;
                }
                word.fields().iter().for_each(|&field| pending.push(field));
            }
            (next, cells) = (pending.pop(), cells + 1);
        }
        self.charge_walk(cells)
    }
}
