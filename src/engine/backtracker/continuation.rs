//! What is left of a table's path, copied out of the arena so that it can go on once for each result of a call.

use std::cell::RefCell;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::constraints::Constraint;
use super::frames::{Link, Place};
use super::store::Store;
use super::{Backtracker, Step, needed};
use crate::engine::Engine;
use crate::engine::code::{BlockId, Mode, Reg};
use crate::engine::value::{Value, Var, View, Word};
use crate::syntax::deep;
use crate::work::Work;

/// The most that a continuation has: frames and constraints together, and unknowns.
const MOST_PARTS: usize = 1024;
const MOST_UNKNOWNS: usize = 256;

pub(super) type Words = SmallVec<[Word; 4]>;

/// Unknowns, in the order that they were met.
pub(super) type Roots = RefCell<SmallVec<[Var; 8]>>;

/// `Block::live_registers`, of the blocks that have been asked about.
pub(super) type Liveness = FxHashMap<BlockId, Option<Vec<u128>>>;

struct SavedFrame {
    at: Place,
    /// Its caller's register for its result.
    to: Reg,
    live: u128,
}

pub(super) struct Continuation {
    /// The innermost first.
    frames: Box<[SavedFrame]>,
    /// Their words stand for nothing, and are replaced by `values`.
    constraints: Box<[Constraint]>,
    /// The words that it was given; those of the constraints; and each frame's note and live registers.
    values: Box<[Value]>,
    unknowns: u32,
}

fn registers_in(mut set: u128) -> impl Iterator<Item = Reg> {
    std::iter::from_fn(move || {
        let register = (set != 0).then(|| set.trailing_zeros())?;
        set &= set - 1;
        Some(register)
    })
}

impl Store {
    /// A copy in which each unknown has its position in `roots` for a number.
    pub fn outline(&mut self, word: Word, roots: &Roots) -> Step<Value> {
        let number = |var: Var| {
            let mut roots = roots.borrow_mut();
            let position = roots.iter().position(|&root| root == var).unwrap_or(roots.len());
            if position == roots.len() {
                roots.push(var);
            }
            (position < MOST_UNKNOWNS).then(|| Value::unknown(Var(position as u32)))
        };
        self.export_with(word, number, &mut 0)
    }

    /// An outline, with its unknowns from `first` on. The word lasts no longer than `value`.
    #[inline]
    pub fn import(&mut self, value: &Value, first: u32) -> Word {
        match value.var() {
            Some(Var(number)) => Word::of(&Value::unknown(Var(first + number))),
            None if value.is_ground() => Word::of(value),
            None => deep(|| self.import_cell(value, first)),
        }
    }

    fn import_cell(&mut self, value: &Value, first: u32) -> Word {
        let fields: Words = value.parts().iter().map(|part| self.import(part, first)).collect();
        Work::Copying(2 + fields.len()).charge();
        match value.view() {
            View::Data(ctor, _) => self.arena.data(ctor, fields.len(), |index| fields[index]),
            View::Function(function, _) => self.arena.closure(function, fields.len(), |index| fields[index]),
            _ => unreachable!("only these hold unknowns"),
        }
    }
}

impl Backtracker {
    /// Copies `words`, the constraints from `first_constraint` on, and the code that goes on `at`, which is yet to be given
    /// its register `to`. It gives up under a test or a `try`.
    pub(super) fn capture(
        &mut self,
        engine: &Engine,
        (at, to): (Place, Reg),
        words: &[Word],
        first_constraint: u32,
    ) -> Step<Continuation> {
        let constraints: Vec<Constraint> = self.store.open_constraints(first_constraint).take(MOST_PARTS).collect();
        let mut words = SmallVec::<[Word; 16]>::from_slice(words);
        words.extend(constraints.iter().flat_map(|constraint| constraint.words()));
        let (mut frames, mut next, mut awaited) = (Vec::new(), Some(at), 1 << to);
        while let Some(at) = next {
            let (block, registers) = (engine.block(at.block), self.stack.registers(engine, at));
            let analyse = || block.live_registers(&engine.program().ctors, |site| engine.site(site).width());
            let live = needed(self.tabling.liveness.entry(at.block).or_insert_with(analyse).as_ref())?[at.pc(engine)]
                & !awaited;
            let link = *registers.link();
            needed(
                (frames.len() + constraints.len() < MOST_PARTS && (link.note.is_cell() || link.note.is(&Value::NIL)))
                    .then_some(()),
            )?;
            words.push(link.note);
            words.extend(registers_in(live).map(|register| registers.get(register)));
            frames.push(SavedFrame { at, to: link.to, live });
            (next, awaited) = (link.caller(), u128::from(block.mode == Mode::Value) << (link.to % u128::BITS));
        }
        Work::Recording(4 + words.len()).charge();
        let (roots, mut values) = (Roots::default(), Vec::with_capacity(words.len()));
        for word in words {
            values.push(self.store.outline(word, &roots)?);
        }
        let unknowns = roots.borrow().len() as u32;
        Ok(Continuation { frames: frames.into(), constraints: constraints.into(), values: values.into(), unknowns })
    }

    /// Puts a continuation above the last choice. Returns where it goes on, and the `count` words that it was given.
    pub(super) fn reinstate(&mut self, engine: &Engine, saved: &Continuation, count: usize) -> Step<(Place, Words)> {
        let first = self.store.count();
        (0..saved.unknowns).for_each(|_| _ = self.store.fresh());
        Work::Copying(saved.values.len()).charge();
        let words: SmallVec<[Word; 16]> = saved.values.iter().map(|value| self.store.import(value, first)).collect();
        for (constraint, words) in saved.constraints.iter().zip(words[count..].chunks(2)) {
            self.store.require(constraint.with_words([words[0], words[1]]))?;
        }
        let (mut caller, mut rest) = (None::<Place>, &words[..]);
        for &SavedFrame { at, to, live } in saved.frames.iter().rev() {
            let frame = caller.map_or(self.stack.floor, |caller| caller.end(engine));
            let at = Place { op: at.op, ..self.stack.start(engine, at.block, frame) };
            let (registers, own);
            (registers, (rest, own)) =
                (self.stack.registers(engine, at), rest.split_at(rest.len() - 1 - live.count_ones() as usize));
            *registers.link() = caller.map_or(Link::bottom(), |caller| Link::to(caller, to));
            registers.link().note = own[0];
            registers_in(live).zip(&own[1..]).for_each(|(register, &word)| registers.set(register, word));
            caller = Some(at);
        }
        Ok((caller.expect("a continuation has a frame"), Words::from_slice(&words[..count])))
    }
}
