//! The backtracker's unknowns, with a trail, and unification.

use std::cell::Cell;

use smallvec::SmallVec;

use super::constraints::Constraint;
use super::frames::Registers;
use super::{Step, Stop};
use crate::engine::code::Shape;
use crate::engine::state::Kinds;
use crate::engine::value::{Arena, ArenaMark, Value, Var, Word};
use crate::work::Work;

/// A walk keeps no record of its cells, so shared ones could make it take exponential time. A run gives up once its
/// walks have met this many cells more than the arena has bytes.
const CELLS_IN_A_RUN: usize = 1 << 17;

#[derive(Clone, Copy)]
struct Unknown {
    /// `Word::EMPTY` while it is unbound.
    binding: Word,
    /// The last constraint that waits on it, counted from one.
    waiting: u32,
}

#[derive(Clone, Copy)]
struct Waiting {
    constraint: Constraint,
    on: Var,
    earlier: u32,
}

pub(super) struct Store {
    pub arena: Arena,
    unknowns: Vec<Unknown>,
    /// Unknowns that were unbound, and what waited on each.
    trail: Vec<(Var, u32)>,
    constraints: Vec<Waiting>,
    /// What holds the counted cells that the machine has made, and their bytes so far.
    kept: Vec<(Value, usize)>,
    /// The pairs that a walk has yet to look at, and the constraints that a unification has woken.
    pending: Vec<(Word, Word)>,
    woken: Vec<u32>,
    /// How many more cells the walks of this run may meet.
    pub cells_left: Cell<usize>,
}

pub(super) struct Mark {
    arena: ArenaMark,
    unknowns: u32,
    trail: u32,
    constraints: u32,
    kept: u32,
}

impl Store {
    pub fn new() -> Self {
        let (unknowns, trail, constraints, kept, pending, woken) = Default::default();
        Self {
            arena: Arena::new(),
            unknowns,
            trail,
            constraints,
            kept,
            pending,
            woken,
            cells_left: CELLS_IN_A_RUN.into(),
        }
    }

    pub fn begin_run(&self) {
        self.cells_left.set(CELLS_IN_A_RUN + self.arena.bytes());
    }

    #[inline(always)]
    pub fn charge_walk(&self, cells: usize) -> Step {
        Work::Copying(cells).charge();
        self.cells_left.set(self.cells_left.get().saturating_sub(cells));
        if self.cells_left.get() > 0 { Ok(()) } else { Err(Stop::GiveUp) }
    }

    pub fn bytes(&self) -> usize {
        let own = size_of_val(&*self.unknowns) + size_of_val(&*self.trail) + size_of_val(&*self.constraints);
        own + self.arena.bytes() + self.kept.last().map_or(0, |kept| kept.1)
    }

    #[inline(always)]
    pub fn mark(&self) -> Mark {
        Mark {
            arena: self.arena.mark(),
            unknowns: self.unknowns.len() as u32,
            trail: self.trail.len() as u32,
            constraints: self.constraints.len() as u32,
            kept: self.kept.len() as u32,
        }
    }

    #[inline(always)]
    pub fn rollback(&mut self, mark: &Mark) {
        while self.trail.len() > mark.trail as usize
            && let Some((var, waiting)) = self.trail.pop()
        {
            self.unknowns[var.0 as usize] = Unknown { binding: Word::EMPTY, waiting };
        }
        self.arena.rollback(mark.arena);
        self.unknowns.truncate(mark.unknowns as usize);
        self.constraints.truncate(mark.constraints as usize);
        if self.kept.len() > mark.kept as usize {
            self.kept.truncate(mark.kept as usize);
        }
    }

    /// Holds a value until a rollback.
    pub fn keep(&mut self, value: Value) -> Word {
        self.keep_new(value, 0)
    }

    /// `keep`, for a value with about so many cells that nothing else holds.
    pub fn keep_new(&mut self, value: Value, cells: usize) -> Word {
        let (word, before) = (Word::of(&value), self.kept.last().map_or(0, |kept| kept.1));
        if value.is_cell() {
            let bytes = before + value.bytes() + (2 + cells) * size_of::<[Word; 4]>();
            self.kept.push((value, bytes));
        }
        word
    }

    #[inline(always)]
    pub fn fresh(&mut self) -> Word {
        self.unknowns.push(Unknown { binding: Word::EMPTY, waiting: 0 });
        Word::of(&Value::unknown(Var(self.unknowns.len() as u32 - 1)))
    }

    #[inline(always)]
    pub fn resolve(&self, mut word: Word) -> Word {
        while let Some(var) = word.var() {
            match self.unknowns[var.0 as usize].binding {
                binding if binding.is(&Value::EMPTY) => break,
                binding => word = binding,
            }
        }
        word
    }

    /// `resolve`, where the word is seldom an unknown.
    #[inline(always)]
    pub fn resolve_rarely(&self, word: Word) -> Word {
        if word.var().is_some() { self.resolve_unknown(word) } else { word }
    }

    #[cold]
    #[inline(never)]
    fn resolve_unknown(&self, word: Word) -> Word {
        self.resolve(word)
    }

    /// `Value::small_words`, of what the two stand for.
    #[cold]
    #[inline(never)]
    pub fn resolve_integers(&self, a: Word, b: Word) -> Option<(i64, i64)> {
        self.resolve(a).small_words(&self.resolve(b))
    }

    #[inline(always)]
    pub fn resolve_value<'a>(&'a self, mut value: &'a Value) -> &'a Value {
        while let Some(var) = value.var() {
            match &self.unknowns[var.0 as usize].binding {
                binding if binding.is(&Value::EMPTY) => break,
                binding => value = binding,
            }
        }
        value
    }

    /// A cell whose fields are looked through, so that it is known if they are.
    #[inline(always)]
    pub fn build(&mut self, make: impl FnOnce(&mut Arena, &dyn Fn(Word) -> Word) -> Word) -> Word {
        let unknowns = &self.unknowns;
        make(&mut self.arena, &|word| {
            let binding = word.var().map(|var| unknowns[var.0 as usize].binding);
            binding.filter(|binding| !binding.is(&Value::EMPTY)).unwrap_or(word)
        })
    }

    /// Binds an unbound unknown to what does not hold it.
    #[inline(always)]
    fn bind(&mut self, var: Var, binding: Word) {
        let unknown = &mut self.unknowns[var.0 as usize];
        unknown.binding = binding;
        self.trail.push((var, unknown.waiting));
        if unknown.waiting > 0 {
            self.woken.push(unknown.waiting);
        }
    }

    /// Fails if it holds an unknown that is `barred`.
    #[inline(always)]
    pub fn require_none(&self, word: Word, barred: impl Fn(Var) -> bool) -> Step {
        let (mut pending, mut next, mut cells) = (SmallVec::<[Word; 8]>::new(), Some(word), 0);
        while let Some(word) = next.filter(|_| cells < self.cells_left.get()) {
            let word = self.resolve(word);
            if word.var().is_some_and(&barred) {
                return self.charge_walk(cells).and(Err(Stop::Fail));
            } else if !word.is_ground() {
                word.fields().iter().filter(|field| !field.is_ground()).for_each(|&field| pending.push(field));
            }
            (next, cells) = (pending.pop(), cells + 1);
        }
        self.charge_walk(cells)
    }

    #[inline(never)]
    fn require_absent(&self, var: Var, word: Word) -> Step {
        self.require_none(word, |other| other == var)
    }

    #[inline(always)]
    pub fn unify(&mut self, a: Word, b: Word) -> Step {
        let outcome = self.unify_quietly(a, b);
        self.settle(outcome)
    }

    /// `unify`, with a shape, which is built only where it meets an unknown.
    #[inline(always)]
    pub fn unify_shape(&mut self, word: Word, shape: &Shape, registers: Registers) -> Step {
        let outcome = self.fit(word, shape, registers);
        self.settle(outcome)
    }

    /// Looks again at the constraints that a unification has woken.
    #[inline(always)]
    fn settle(&mut self, mut outcome: Step) -> Step {
        while let Some(mut waiting) = self.woken.pop() {
            while outcome.is_ok() && waiting > 0 {
                let Waiting { constraint, earlier, .. } = self.constraints[waiting as usize - 1];
                (outcome, waiting) = (self.charge_walk(4).and_then(|()| self.require(constraint)), earlier);
            }
        }
        outcome
    }

    #[inline(always)]
    fn unify_quietly(&mut self, a: Word, b: Word) -> Step {
        let (a, b) = (self.resolve(a), self.resolve(b));
        match (a.var(), b.var()) {
            (None, None) if a.is_plain_atom() && b.is_plain_atom() => return a.is(&b).then_some(()).ok_or(Stop::Fail),
            (Some(var), None) if b.is_ground() && !b.holds_wildcard() => self.bind(var, b),
            (None, Some(var)) if a.is_ground() && !a.holds_wildcard() => self.bind(var, a),
            _ => return self.unify_parts(a, b),
        }
        Ok(())
    }

    #[inline(never)]
    fn unify_parts(&mut self, a: Word, b: Word) -> Step {
        // Most often it is a tuple of atoms and unknowns, and a fact.
        if b.is_plain() && !a.holds_function() && a.same_ctor(&b) && a.fields().iter().all(|field| !field.is_cell()) {
            for (&field, &known) in a.fields().iter().zip(b.fields()) {
                match self.resolve(field) {
                    field if let Some(var) = field.var() => self.bind(var, known),
                    field if field.is_plain_atom() && !known.is_cell() => {
                        field.is(&known).then_some(()).ok_or(Stop::Fail)?
                    }
                    field => self.unify_by_walk(field, known)?,
                }
            }
            return Ok(());
        }
        self.unify_by_walk(a, b)
    }

    #[inline(never)]
    fn unify_by_walk(&mut self, a: Word, b: Word) -> Step {
        self.walk_pairs(a, b, |store, var, other| {
            match other.var() {
                // The later one is bound, which keeps chains short.
                Some(second) if second > var => store.bind(second, Word::of(&Value::unknown(var))),
                _ if other.holds_wildcard() => return Err(Stop::GiveUp),
                _ => store.require_absent(var, other).map(|()| store.bind(var, other))?,
            }
            Ok(())
        })
    }

    /// Goes through two values side by side, fails if they clash, and shows `meet` each unknown with what it faces.
    #[inline(always)]
    pub fn walk_pairs(&mut self, a: Word, b: Word, mut meet: impl FnMut(&mut Self, Var, Word) -> Step) -> Step {
        self.pending.clear();
        let (mut next, mut cells, mut outcome) = (Some((a, b)), 0, Ok(()));
        while let Some((a, b)) = next.filter(|_| cells < self.cells_left.get()) {
            let (a, b) = (self.resolve(a), self.resolve(b));
            outcome = match (a.var(), b.var()) {
                _ if a.is_wildcard() || b.is_wildcard() || (a.is(&b) && !a.is_cell()) => Ok(()),
                (Some(var), _) => meet(self, var, b),
                (_, Some(var)) => meet(self, var, a),
                _ if a.is_plain() && b.is_plain() => a.is_same_value(&b).then_some(()).ok_or(Stop::Fail),
                _ if a.holds_function() || b.holds_function() => Err(Stop::GiveUp),
                _ if a.same_ctor(&b) => {
                    self.pending.extend(a.fields().iter().copied().zip(b.fields().iter().copied()).rev());
                    Ok(())
                }
                _ => Err(Stop::Fail),
            };
            (next, cells) = (self.pending.pop().filter(|_| outcome.is_ok()), cells + 1);
        }
        self.charge_walk(cells).and(outcome)
    }

    /// Has a constraint looked at again once `var` is bound.
    pub fn wait(&mut self, var: Var, constraint: Constraint) {
        let waiting = &mut self.unknowns[var.0 as usize].waiting;
        self.trail.push((var, *waiting));
        self.constraints.push(Waiting { constraint, on: var, earlier: *waiting });
        *waiting = self.constraints.len() as u32;
    }

    /// The kinds that an unbound unknown may still have.
    pub fn kinds(&self, var: Var) -> Kinds {
        let at = |waiting: u32| self.constraints.get((waiting as usize).wrapping_sub(1));
        let mut all = crate::work::reading(std::iter::successors(at(self.unknowns[var.0 as usize].waiting), |last| {
            at(last.earlier)
        }));
        let last = all
            .find_map(|waiting| if let Constraint::Kinds(_, kinds) = waiting.constraint { Some(kinds) } else { None });
        last.unwrap_or(Kinds::ALL)
    }

    /// Whether it is unbound, and no constraint waits on it.
    pub fn is_free(&self, var: Var) -> bool {
        let unknown = &self.unknowns[var.0 as usize];
        unknown.binding.is(&Value::EMPTY) && unknown.waiting == 0
    }

    pub fn constraint_count(&self) -> u32 {
        self.constraints.len() as u32
    }

    /// The constraints that still wait, of those from this one on.
    pub fn open_constraints(&self, first: u32) -> impl Iterator<Item = Constraint> {
        let is_open = |waiting: &&Waiting| self.unknowns[waiting.on.0 as usize].binding.is(&Value::EMPTY);
        crate::work::reading(self.constraints[first as usize..].iter())
            .filter(is_open)
            .map(|waiting| waiting.constraint)
    }

    pub fn count(&self) -> u32 {
        self.unknowns.len() as u32
    }

    #[inline(always)]
    fn fit(&mut self, word: Word, shape: &Shape, registers: Registers) -> Step {
        match shape {
            Shape::Any => {}
            Shape::Bind(slot) => registers.set(*slot, self.resolve(word)),
            Shape::Slot(slot) => return self.unify_quietly(word, registers.get(*slot)),
            Shape::Const(constant) => return self.unify_quietly(word, Word::of(constant)),
            Shape::Data(..) => return self.fit_data(word, shape, registers),
        }
        Ok(())
    }

    #[inline(never)]
    fn fit_data(&mut self, word: Word, shape: &Shape, registers: Registers) -> Step {
        let (word, Shape::Data(ctor, shapes)) = (self.resolve(word), shape) else { unreachable!("`fit` has looked") };
        match (word.unpack(*ctor), word.var()) {
            _ if shapes.is_tall() || word.is_function() => Err(Stop::GiveUp),
            (Some(fields), _) => {
                fields.iter().zip(&**shapes).try_for_each(|(&field, shape)| self.fit(field, shape, registers))
            }
            (_, Some(var)) => self.make(shape, registers, var).map(|made| self.bind(var, made)),
            _ => Err(Stop::Fail),
        }
    }

    /// Builds a shape, for `var` to be bound to.
    fn make(&mut self, shape: &Shape, registers: Registers, var: Var) -> Step<Word> {
        Ok(match shape {
            Shape::Any => self.fresh(),
            Shape::Const(constant) => Word::of(constant),
            Shape::Bind(slot) => {
                registers.set(*slot, self.fresh());
                registers.get(*slot)
            }
            Shape::Slot(slot) => {
                let word = self.resolve(registers.get(*slot));
                if !word.is_ground() && word.var().is_none_or(|other| other == var) {
                    self.require_absent(var, word)?;
                }
                word
            }
            Shape::Data(ctor, shapes) => {
                let mut fields = SmallVec::<[Word; 4]>::new();
                for shape in shapes.iter() {
                    fields.push(self.make(shape, registers, var)?);
                }
                self.arena.data(*ctor, fields.len(), |index| fields[index])
            }
        })
    }
}
