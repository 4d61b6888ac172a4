//! Copies values out of the arena, and makes answers of them.

use smallvec::SmallVec;

use super::constraints::Constraint;
use super::primitives::borrowed;
use super::store::Store;
use super::{Backtracker, Pause, Step, Stop, needed};
use crate::core::CtorId;
use crate::engine::answer::Answer;
use crate::engine::machine::Machine;
use crate::engine::value::{Value, Var, Word};
use crate::engine::{Engine, Integers, state};
use crate::work::Work;

impl Backtracker {
    /// The path has come to its end, with this result.
    #[inline(never)]
    pub(super) fn conclude(&mut self, engine: &Engine, returned: Word) -> Stop {
        if self.tabling.is_in_table() {
            return self.add_result();
        }
        let mut cells = 0;
        match self.answer(engine, returned, &mut cells) {
            Ok(answer) => {
                (self.at, self.pause) = (None, Pause::Answer(answer, cells));
                Stop::Pause
            }
            Err(Stop::Fail) => Stop::Fail,
            Err(_) => Stop::GiveUp,
        }
    }

    fn answer(&mut self, engine: &Engine, returned: Word, cells: &mut usize) -> Step<Answer> {
        let mut export = |store: &mut Store, word| store.export_with(word, |var| Some(Value::unknown(var)), cells);
        let shown = self.outputs.iter().copied().chain(self.shows_returned.then_some(returned));
        let values: Vec<Value> = shown.map(|word| export(&mut self.store, word)).collect::<Step<_>>()?;
        needed((!self.has_uncounted_ways && !values.iter().any(Value::holds_function)).then_some(()))?;
        if values.iter().all(Value::is_ground) {
            return Ok(Answer::of_known(values));
        }
        let mut machine = Machine::new(engine);
        (0..self.store.count()).for_each(|_| drop(machine.state.store.fresh()));
        Work::Recording(self.store.count() as usize).charge();
        for constraint in Vec::from_iter(self.store.open_constraints(0)) {
            let mut export = |word| export(&mut self.store, word);
            let outcome = match constraint {
                Constraint::Differ(a, b) => machine.state.differ(&export(a)?, &export(b)?),
                Constraint::Absent(part, whole) => machine.state.keep_out(&export(part)?, &export(whole)?),
                Constraint::Kinds(word, kinds) => machine.state.restrict(&export(word)?, kinds),
            };
            if outcome == Err(state::Stop::Fail) {
                return Err(Stop::Fail);
            }
            borrowed(outcome)?;
        }
        machine.outputs = values;
        match machine.settle(engine).and_then(|()| machine.conclude(engine, Integers::All)) {
            Err(state::Stop::Fail) => Err(Stop::Fail),
            outcome => needed(borrowed(outcome)?.ok()),
        }
    }
}

impl Store {
    /// A known value, in cells that outlive the arena.
    pub fn export(&mut self, word: Word) -> Step<Value> {
        self.export_with(word, |_| None, &mut 0)
    }

    /// `export`, with what `blank` gives for each unknown. Adds the cells that it makes to `cells`.
    #[inline]
    pub fn export_with(&mut self, word: Word, blank: impl Fn(Var) -> Option<Value>, cells: &mut usize) -> Step<Value> {
        let leaf = |word: Word| word.var().map_or_else(|| word.counted(), &blank);
        let word = self.resolve(word);
        if !word.is_in_arena() {
            return needed(leaf(word));
        } else if word.fields().iter().any(|&field| self.resolve(field).is_in_arena())
            || word.unpack(CtorId::CONS).is_some()
        {
            return self.export_cells(word, &blank, cells);
        }
        let mut is_whole = true;
        let copy = word.with_fields(|index| {
            let field = leaf(self.resolve(word.fields()[index]));
            is_whole &= field.is_some();
            field.unwrap_or(Value::NIL)
        });
        *cells += 1;
        needed(is_whole.then_some(copy))
    }

    fn export_cells(&mut self, mut next: Word, blank: &dyn Fn(Var) -> Option<Value>, cells: &mut usize) -> Step<Value> {
        let (mut open, mut made) = (SmallVec::<[(Word, usize); 16]>::new(), SmallVec::<[Value; 32]>::new());
        self.arena.drop_copies_if_many();
        // With more cells than the arena has, most are copies of shared ones that hold an unknown.
        let (before, most) = (*cells, *cells + (1 << 16) + self.arena.bytes() / size_of::<[Word; 3]>());
        loop {
            let word = self.resolve(next);
            match word.counted() {
                _ if let Some(var) = word.var() => made.push(needed(blank(var))?),
                Some(value) => made.push(value),
                None if let Some(copy) = self.arena.copy_of(word) => made.push(copy.clone()),
                None if *cells < most => open.push((word, made.len())),
                None => return Err(Stop::GiveUp),
            }
            while let Some(&(cell, first)) =
                open.last().filter(|(cell, first)| made.len() - first == cell.fields().len())
            {
                let copy = cell.with_fields(|index| made[first + index].take());
                if cell.is_ground() {
                    self.arena.note_copy(cell, copy.clone());
                }
                made.truncate(first);
                made.push(copy);
                open.pop();
                *cells += 1;
            }
            let Some(&(cell, first)) = open.last() else { break };
            next = cell.fields()[made.len() - first];
        }
        Work::Copying(2 * (*cells - before)).charge();
        needed(made.pop())
    }
}
