//! Symbolic values: those of the engine's store, and how much the way to the target depends on each.
//!
//! Invariant: a rollback undoes everything since its mark, needs included.

use crate::core::{Arithmetic, CtorId, FunctionId, Literal, Order, TypeId};
use crate::engine::{self, Engine, Form, Handle, Head, Store, StoreMark};
use crate::solver::Int;

/// Repeated squaring would soon fill the memory. A path that makes a number this long is given up.
const MOST_BITS: u64 = 1 << 16;

/// The path cannot be taken, or the effort is spent. Only the first is a proof, so ask `is_spent` before claiming one.
pub struct Stop;

pub type Step<T = ()> = Result<T, Stop>;

pub fn require(condition: bool) -> Step {
    if condition { Ok(()) } else { Err(Stop) }
}

#[derive(Clone, Copy)]
pub struct Symbol(u32);

/// How much of a value the way to the target depends on. Calls are opened only for what is needed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Need {
    Nothing,
    Head,
    All,
}

/// What a tag on an unknown says.
#[derive(Clone, Copy)]
enum Note {
    Needed(Need),
    ComputedFrom([Symbol; 2]),
}

pub struct Mark {
    store: StoreMark,
    values: usize,
    notes: usize,
}

pub struct Symbols {
    pub store: Store,
    values: Vec<Handle>,
    notes: Vec<(Handle, Note)>,
    /// Rises whenever anything is learnt or comes to be needed.
    pub changes: u64,
    /// The work done, in units of about 100 ns. It is counted, never timed.
    pub work: u64,
    pub work_limit: u64,
}

impl std::ops::Index<Symbol> for Symbols {
    type Output = Handle;

    fn index(&self, symbol: Symbol) -> &Handle {
        &self.values[symbol.0 as usize]
    }
}

impl Symbols {
    pub fn new(engine: &Engine) -> Self {
        Self { store: Store::new(engine), values: Vec::new(), notes: Vec::new(), changes: 0, work: 0, work_limit: 0 }
    }

    pub fn mark(&mut self) -> Mark {
        Mark { store: self.store.mark(), values: self.values.len(), notes: self.notes.len() }
    }

    pub fn rollback(&mut self, mark: Mark) {
        self.store.rollback(mark.store);
        self.values.truncate(mark.values);
        self.notes.truncate(mark.notes);
    }

    pub fn spend(&mut self, work: usize) -> Step {
        self.work += work as u64 + self.store.take_work();
        require(!self.is_spent())
    }

    pub fn is_spent(&self) -> bool {
        self.work > self.work_limit
    }

    pub fn add(&mut self, value: Handle) -> Symbol {
        self.values.push(value);
        Symbol(self.values.len() as u32 - 1)
    }

    pub fn handles(&self, symbols: &[Symbol]) -> Vec<Handle> {
        symbols.iter().map(|&symbol| self[symbol].clone()).collect()
    }

    pub fn fresh(&mut self) -> Symbol {
        let unknown = self.store.fresh();
        self.add(unknown)
    }

    pub fn literal(&mut self, literal: Literal) -> Symbol {
        self.add(Store::literal(&literal))
    }

    pub fn data(&mut self, ctor: CtorId, fields: &[Symbol]) -> Symbol {
        self.add(self.store.data(ctor, &self.handles(fields)))
    }

    /// `held` is what the function captures, then the arguments that it has been given.
    pub fn closure(&mut self, function: FunctionId, held: &[Symbol]) -> Symbol {
        self.add(self.store.closure(function, &self.handles(held)))
    }

    pub fn truth(&mut self, truth: bool) -> Symbol {
        self.data(CtorId::of_bool(truth), &[])
    }

    pub fn form(&self, symbol: Symbol) -> Form {
        self.store.form(&self[symbol])
    }

    pub fn is_int(&self, symbol: Symbol) -> bool {
        self.has(symbol, &Head::AnyInt) == Some(true)
    }

    pub fn fields(&mut self, symbol: Symbol) -> Vec<Symbol> {
        self.store.fields(&self[symbol]).into_iter().map(|field| self.add(field)).collect()
    }

    pub fn has(&self, symbol: Symbol, head: &Head) -> Option<bool> {
        self.store.has(&self[symbol], head)
    }

    /// Has the store learn something of two values, and passes the needs on to what they have come to hold.
    pub fn learn<T>(
        &mut self,
        [a, b]: [Symbol; 2],
        change: impl FnOnce(&mut Store, &Handle, &Handle) -> Result<T, engine::Stop>,
    ) -> Step<T> {
        let outcome = change(&mut self.store, &self.values[a.0 as usize], &self.values[b.0 as usize]);
        if matches!(outcome, Err(engine::Stop::Halt | engine::Stop::TooLarge)) {
            self.give_up()?;
        }
        let learnt = outcome.map_err(|_| Stop)?;
        for tag in self.store.take_changed() {
            self.pass_on(tag);
        }
        self.changes += 1;
        self.spend(2).map(|()| learnt)
    }

    fn give_up(&mut self) -> Step {
        self.work = self.work.max(self.work_limit) + 1;
        Err(Stop)
    }

    pub fn unify(&mut self, a: Symbol, b: Symbol) -> Step {
        self.learn([a, b], Store::unify)
    }

    pub fn impose(&mut self, symbol: Symbol, ty: TypeId) -> Step {
        // A goal that waits asks this again each time, which is no news.
        let changes = self.changes;
        self.learn([symbol; 2], |store, value, _| store.require_type(value, ty)).map(|()| self.changes = changes)
    }

    pub fn order(&mut self, order: Order, a: Symbol, b: Symbol) -> Step {
        let is_known = self.store.is_in_order(order, &self[a], &self[b]) == Some(true);
        if is_known { self.spend(2) } else { self.learn([a, b], |store, a, b| store.order(order, a, b)) }
    }

    pub fn calculate(&mut self, operation: Arithmetic, a: Symbol, b: Symbol) -> Step<Symbol> {
        let result = self.learn([a, b], |store, a, b| store.calculate(operation, a, b))?;
        match self.store.form(&result) {
            Form::Int(Some(Int::Big(n))) if n.bits() > MOST_BITS => self.give_up()?,
            Form::Int(None) => self.note(&result, Note::ComputedFrom([a, b])),
            _ => {}
        }
        Ok(self.add(result))
    }

    fn note(&mut self, unknown: &Handle, note: Note) {
        self.store.tag(unknown, self.notes.len() as u32);
        self.notes.push((unknown.clone(), note));
    }

    fn notes(&self, unknown: &Handle) -> impl Iterator<Item = Note> {
        self.store.tags(unknown).map(|tag| self.notes[tag as usize].1)
    }

    fn need_of(&self, unknown: &Handle) -> Need {
        let need = |note| if let Note::Needed(need) = note { need } else { Need::Nothing };
        self.notes(unknown).map(need).max().unwrap_or(Need::Nothing)
    }

    fn operands_of(&self, unknown: &Handle) -> Vec<Handle> {
        let operands = |note| if let Note::ComputedFrom(operands) = note { Some(operands) } else { None };
        self.notes(unknown).filter_map(operands).flatten().map(|operand| self[operand].clone()).collect()
    }

    pub fn need(&self, symbol: Symbol) -> Need {
        self.need_of(&self[symbol])
    }

    /// Whether the way to the target depends on a value: it is needed, or something is already required of it.
    pub fn matters(&self, symbol: Symbol) -> bool {
        !self.store.is_unknown(&self[symbol]) || self.need(symbol) > Need::Nothing
    }

    pub fn demand(&mut self, symbol: Symbol, need: Need) {
        if need > Need::Nothing && !self[symbol].is_ground() {
            self.demand_each(vec![self[symbol].clone()], need);
        }
    }

    fn demand_each(&mut self, mut pending: Vec<Handle>, need: Need) {
        while let Some(value) = pending.pop() {
            if !self.store.is_unknown(&value) {
                pending.extend((need == Need::All).then(|| self.store.unknowns(&value)).into_iter().flatten());
            } else if self.need_of(&value) < need {
                (self.work, self.changes) = (self.work + 1, self.changes + 1);
                self.note(&value, Note::Needed(need));
                pending.extend(self.operands_of(&value));
            }
        }
    }

    /// For a tag whose unknown has changed. A computed integer that must equal another is a condition on its operands.
    fn pass_on(&mut self, tag: u32) {
        match self.notes[tag as usize].clone() {
            (value, _) if self.store.is_unknown(&value) => {
                let operands = self.operands_of(&value);
                let need = self.need_of(&value).max(if operands.len() > 2 { Need::Head } else { Need::Nothing });
                self.demand_each(operands, need);
            }
            (value, Note::Needed(need)) => self.demand_each(vec![value], need),
            (_, Note::ComputedFrom(operands)) => self.demand_each(self.handles(&operands), Need::Head),
        }
    }
}
