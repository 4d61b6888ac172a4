//! Choice points, and going back to them.

use super::frames::Place;
use super::store::Mark;
use super::{Backtracker, Step, Stop};
use crate::engine::Engine;
use crate::engine::code::{Mode, Operand, Reg, SiteId};
use crate::engine::value::Word;

/// What a choice does when it is come back to, before it goes on from its place.
#[derive(Clone, Copy)]
pub(super) enum Retry {
    Nothing,
    /// Makes a condition `false`.
    False(Operand),
    /// Takes the next row of a site.
    Row(SiteId, Mode),
    /// Makes the first register equal to the next item, and puts `true` in this one.
    Item(Reg),
    /// Makes the two differ, and puts this Boolean in the register.
    Differ(Operand, Operand, Reg, bool),
    /// Puts `false` in the register, since an `exists` has no way to be true.
    Untrue(Reg),
    /// Goes on with a table, whose paths so far have ended.
    Generator,
    /// Takes the next result of a table.
    Result,
}

pub(super) struct Choice {
    at: Place,
    retry: Retry,
    mark: Mark,
    path_steps: i64,
    /// Those of the stack and of `Backtracker::ways` before it was made.
    floor: u32,
    ways: u32,
    cost: u32,
    had_uncounted_ways: bool,
}

impl Backtracker {
    /// Notes a choice that goes on `at`, and has the last so many of `ways`. Returns the frame to run in meanwhile.
    #[inline(always)]
    pub(super) fn fork(&mut self, engine: &Engine, at: Place, retry: Retry, ways: usize) -> u32 {
        self.note_choice(engine, at, retry, ways);
        self.stack.take_up(engine, at).frame
    }

    #[inline(always)]
    pub(super) fn note_choice(&mut self, engine: &Engine, at: Place, retry: Retry, ways: usize) {
        (self.steps_left, self.forks) = (self.steps_left - 1, self.forks + 1);
        self.choices.push(Choice {
            at,
            retry,
            mark: self.store.mark(),
            path_steps: self.path_offset - self.steps_left,
            floor: std::mem::replace(&mut self.stack.floor, at.end(engine)),
            ways: (self.ways.len() - ways) as u32,
            cost: self.cost,
            had_uncounted_ways: self.has_uncounted_ways,
        });
    }

    /// Takes the first of the last so many of `ways`, which are in order, and leaves a choice for the others.
    #[inline(always)]
    pub(super) fn fork_among(&mut self, engine: &Engine, mut at: Place, retry: Retry, ways: usize) -> Step<Place> {
        let first = self.ways.len() - ways;
        self.ways[first..].reverse();
        let way = self.ways.pop_if(|_| ways > 0).ok_or(Stop::Fail)?;
        if ways > 1 {
            at.frame = self.fork(engine, at, retry, ways - 1);
        }
        self.retry(engine, at, retry, way)
    }

    /// Goes back to the last choice that has a way on. It fails only if there is none.
    #[inline(always)]
    pub(super) fn backtrack(&mut self, engine: &Engine) -> Step<Place> {
        loop {
            let choice = self.choices.last().ok_or(Stop::Fail)?;
            let &Choice { mut at, retry, ways, .. } = choice;
            self.store.rollback(&choice.mark);
            (self.steps_left, self.forks) = (self.steps_left - 1, self.forks + 1);
            self.path_offset = choice.path_steps + self.steps_left;
            (self.cost, self.has_uncounted_ways) = (choice.cost, choice.had_uncounted_ways);
            let has_ways = self.ways.len() > ways as usize;
            let way = self.ways.pop_if(|_| has_ways).unwrap_or(Word::EMPTY);
            if self.ways.len() > ways as usize {
                at = self.stack.take_up(engine, at);
            } else {
                self.stack.floor = choice.floor;
                self.choices.pop();
            }
            if let Retry::Nothing = retry {
                return Ok(at);
            }
            match self.retry(engine, at, retry, way) {
                Err(Stop::Fail) => {}
                outcome => return outcome,
            }
        }
    }

    #[inline(never)]
    fn retry(&mut self, engine: &Engine, at: Place, retry: Retry, way: Word) -> Step<Place> {
        let registers = self.stack.registers(engine, at);
        match retry {
            Retry::Nothing => {}
            Retry::Generator => return self.retry_generator(engine, at),
            Retry::Result => return self.next_result(engine, at),
            Retry::Row(site, mode) => return Ok(self.force_row(engine, at, site, way, mode)),
            Retry::False(test) => self.store.unify(registers.read(test), Word::bool(false))?,
            Retry::Item(to) => {
                self.store.unify(registers.get(0), way)?;
                registers.set(to, Word::bool(true));
            }
            Retry::Differ(a, b, to, truth) => {
                self.store.differ(registers.read(a), registers.read(b))?;
                registers.set(to, Word::bool(truth));
            }
            Retry::Untrue(to) => {
                self.tests.pop();
                registers.set(to, Word::bool(false));
            }
        }
        Ok(at)
    }

    /// The innermost `exists` that is being worked out is true. Its other ways are dropped, since most often the path
    /// fails for that, as it does in a negation.
    pub(super) fn end_test(&mut self) {
        let first = self.tests.pop().expect("its frame has a choice") as usize;
        self.has_uncounted_ways |= self.choices.len() > first + 1;
        self.cut(first);
    }

    /// Drops the choices from this one on.
    pub(super) fn cut(&mut self, first: usize) {
        if let Some(choice) = self.choices.get(first) {
            self.stack.floor = choice.floor;
            self.ways.truncate(choice.ways as usize);
            self.choices.truncate(first);
        }
    }

    /// The steps from the start of its search or its table to where it is, without those of the paths that it has left.
    pub fn path_steps(&self) -> u64 {
        let start = self.tabling.first_choice().map_or(0, |choice| self.choices[choice].path_steps);
        (self.path_offset - self.steps_left - start) as u64
    }
}
