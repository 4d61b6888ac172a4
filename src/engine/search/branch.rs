//! Branches, and the walker that moves a machine between them.
//!
//! A suspended path is only the chain of its choices. To switch to it, the walker rolls back to the common ancestor
//! and takes the steps again. A log of changes to redo would be quicker on deep paths, at several times the memory.

mod handover;
mod recalls;
mod stepwise;

use std::cell::{Cell, OnceCell};
use std::ops::Range;
use std::rc::Rc;

use smallvec::SmallVec;

pub(super) use self::handover::Handover;
use self::recalls::Recalls;
use super::side::Sides;
use super::status::{Status, StatusCell};
use super::{Context, denial, inner, tables};
use crate::engine::answer::Answer;
use crate::engine::machine::{Choice, Finding, Fork, Machine, Mark, Move, Policy, Reading, RowChoice, cost_of_place};
use crate::engine::meter::STEP_FUEL;
use crate::engine::observer::Attempt;
use crate::engine::state::{GoalId, Step, Stop};
use crate::engine::{Engine, Integers, Undecided};

/// Tries of values that refute nothing take one part in this many of a fair policy's fuel.
const VALUES_SHARE: u64 = 4;
const SHORTEST_TRY_OF_VALUES: u64 = 256 * STEP_FUEL;

/// A path lets go of what it has finished with once in this much fuel, or less often if that takes long.
const FUEL_BETWEEN_SWEEPS: u64 = 1 << 16;

pub(in crate::engine) struct Branch {
    pub parent: Option<Rc<Branch>>,
    pub choice: Choice,
    /// The number of steps before this one.
    pub depth: u32,
    /// Its place among the choices of its fork.
    pub position: u32,
    /// The depth of the last step, up to this one, that was one of several ways on.
    last_choice: u32,
    pub(super) status: StatusCell,
    /// The fuel that the steps from the start to here take, once this one has been taken.
    pub(super) fuel: Cell<u64>,
    /// The sum of `Fork::cost` on its path.
    pub cost: Cell<u32>,
    /// If its subtree has been forgotten, the least cost that was left open there.
    pub(super) floor: Cell<u32>,
    /// Its place in the scheduling tree, while it is a leaf there.
    pub(super) node: Cell<u32>,
    /// For the root of a region, the fuel that the main search has spent in it, and its side searches.
    pub(super) spent: Cell<u64>,
    pub(super) sides: Cell<Option<Box<Sides>>>,
    /// Set if its step has asked tables about known calls.
    pub(super) recalls: OnceCell<Box<Recalls>>,
}

impl Branch {
    pub fn new(parent: Option<&Rc<Self>>, choice: Choice) -> Rc<Self> {
        Self::with_status(parent, choice, None, StatusCell::default())
    }

    /// The same step again, with nothing under it yet.
    pub(super) fn twin(&self) -> Rc<Self> {
        let place = Some((self.position, u32::MAX));
        Self::with_status(self.parent.as_ref(), self.choice.clone(), place, StatusCell::default())
    }

    /// `place` is its position in its fork, and the number of choices there.
    pub(super) fn with_status(
        parent: Option<&Rc<Self>>,
        choice: Choice,
        place: Option<(u32, u32)>,
        status: StatusCell,
    ) -> Rc<Self> {
        let depth = parent.map_or(0, |parent| parent.depth + 1);
        Rc::new(Self {
            parent: parent.cloned(),
            choice,
            depth,
            position: place.map_or(0, |(position, _)| position),
            last_choice: parent.filter(|_| place == Some((0, 1))).map_or(depth, |parent| parent.last_choice),
            status,
            fuel: Cell::new(0),
            cost: Cell::new(parent.map_or(0, |parent| parent.cost.get())),
            floor: Cell::new(0),
            node: Cell::new(0),
            spent: Cell::new(0),
            sides: Cell::new(None),
            recalls: OnceCell::new(),
        })
    }

    /// The branches of a fork made at this one.
    pub fn children(self: &Rc<Self>, fork: Fork) -> impl DoubleEndedIterator<Item = Rc<Self>> + ExactSizeIterator {
        let (count, cost) = (fork.choices.len() as u32, self.cost.get().saturating_add(fork.cost));
        fork.choices.into_iter().zip(0..count).map(move |(choice, at)| {
            let child = Self::with_status(Some(self), choice, Some((at, count)), StatusCell::default());
            child.cost.set(cost + if fork.cost > 0 { cost_of_place(at, count) } else { 0 });
            child
        })
    }

    /// Makes each subtree beside the path to this answer a region of its own. False if another thread has replaced it.
    pub(super) fn end_regions(self: &Rc<Self>) -> bool {
        let mut region: SmallVec<[&Rc<Self>; 16]> = SmallVec::new();
        self.lineage()
            .take_while(|branch| branch.status.get() != Status::Answered)
            .for_each(|branch| region.push(branch));
        region.iter().rev().all(|branch| {
            branch.sides.take();
            branch.status.settle(Status::Answered) != Status::Replaced
        })
    }

    pub(super) fn is_only_way(&self) -> bool {
        self.last_choice < self.depth
    }

    pub(super) fn least_cost(&self) -> u32 {
        self.cost.get().max(self.floor.get())
    }

    /// The fuel of this branch's own step.
    pub(super) fn own_fuel(&self) -> u64 {
        self.fuel.get().saturating_sub(self.parent.as_ref().map_or(0, |parent| parent.fuel.get()))
    }

    /// This branch, and then its ancestors.
    pub fn lineage(self: &Rc<Self>) -> impl Iterator<Item = &Rc<Self>> {
        std::iter::successors(Some(self), |branch| branch.parent.as_ref())
    }
}

impl Drop for Branch {
    fn drop(&mut self) {
        let mut parent = self.parent.take();
        while let Some(mut last_holder) = parent.and_then(Rc::into_inner) {
            parent = last_holder.parent.take();
        }
    }
}

/// What came of trying a branch.
pub(in crate::engine) enum Outcome {
    /// It has no answers. The machine's state has the cause and its origin.
    Failed,
    /// A limit was reached, and the branch is still to be tried.
    Halted,
    Undecided(Undecided),
    Answer(Answer),
    Fork(Fork),
    /// A fork among rows, which may come to answers at once; see `RowChoice::conclude`. Never on an observed search.
    Rows(Rc<RowChoice>, Range<u32>),
    /// Only for a walker that hands paths over: the answers of a turn of the finite solver, and the way to its next.
    Solutions(Vec<Answer>, Option<Fork>),
    /// Only on a table's path: its next goal is a tabled call.
    Table(GoalId),
}

pub(in crate::engine) struct Walker {
    pub machine: Machine,
    pub integers: Integers,
    pub reading: Reading,
    /// Without one, it hands no path to the finite solver.
    pub(super) handover: Option<Handover>,
    /// Whether it has taken a way that may be one of endlessly many.
    pub(super) has_guessed: bool,
    /// The steps that the machine has taken, each with the mark to undo it by. `sweep` drops marks that it has made invalid.
    path: Vec<(Rc<Branch>, Option<Mark>)>,
    fuel_until_sweep: u64,
    /// The fuel of its steps under a fair policy, and what that must come to before values are tried again.
    fair_fuel: u64,
    next_try_of_values: u64,
}

impl Walker {
    pub fn new(engine: &Engine, integers: Integers) -> Self {
        let (machine, fuel_until_sweep) = (Machine::new(engine), FUEL_BETWEEN_SWEEPS);
        Self {
            machine,
            integers,
            reading: Reading::Usual,
            handover: None,
            has_guessed: false,
            path: Vec::new(),
            fuel_until_sweep,
            fair_fuel: 0,
            next_try_of_values: 0,
        }
    }

    fn is_on_path(&self, branch: &Rc<Branch>) -> bool {
        self.path.get(branch.depth as usize).is_some_and(|(taken, _)| Rc::ptr_eq(taken, branch))
    }

    /// Undoes the steps from this depth on, or from an earlier one if its mark is spent.
    pub fn retreat(&mut self, depth: u32) {
        let mut kept = self.path.len().min(depth as usize);
        while let Some((_, None)) = self.path.get(kept) {
            kept -= 1;
        }
        let first_undone = self.path.drain(kept..).next();
        first_undone.and_then(|(_, mark)| mark).into_iter().for_each(|mark| self.machine.rollback(mark));
    }

    /// A path keeps every value that a rollback could need. But no other path starts among steps that had no
    /// alternative, so what they made and have finished with can go.
    fn sweep(&mut self, engine: &Engine, last: &Branch) {
        self.fuel_until_sweep = self.fuel_until_sweep.saturating_sub(last.own_fuel());
        if self.fuel_until_sweep == 0
            && engine.observer().is_none()
            && let [(_, Some(start)), later @ ..] = &mut self.path[last.last_choice as usize..]
        {
            self.fuel_until_sweep = FUEL_BETWEEN_SWEEPS.max(self.machine.forget_since(start) as u64 / 4);
            later.iter_mut().rev().map_while(|(_, mark)| mark.take()).for_each(drop);
        }
    }

    /// The first branch on the path that has released no answer.
    pub(super) fn region(&self) -> Option<&Rc<Branch>> {
        let answered = self.path.partition_point(|(branch, _)| branch.status.get() == Status::Answered);
        self.path.get(answered).map(|(branch, _)| branch)
    }

    /// Whether getting to just before `branch` takes at most this much fuel.
    pub(super) fn can_reach(&self, branch: &Rc<Branch>, most: u64) -> bool {
        let fuel = branch.parent.as_ref().map_or(0, |parent| parent.fuel.get());
        let mut near = branch.lineage().skip(1).take_while(|ancestor| fuel - ancestor.fuel.get().min(fuel) <= most);
        fuel <= most || near.any(|ancestor| self.is_on_path(ancestor))
    }

    fn take_step(&mut self, context: &mut Context<'_>, branch: &Rc<Branch>, replaying: bool) -> Step {
        if let Some(parent) = branch.parent.as_ref().filter(|_| branch.is_only_way()) {
            self.sweep(context.engine, parent);
        }
        self.path.push((branch.clone(), Some(self.machine.mark())));
        (self.machine.replaying, self.machine.small_search) = (replaying, context.small_search());
        if context.engine.has_tables { self.step_with_tables(context, branch) } else { self.step(context, branch) }
    }

    #[inline]
    fn step(&mut self, context: &mut Context<'_>, branch: &Rc<Branch>) -> Step {
        let Choice::Found(goal, Finding::Cached(hash)) = branch.choice else {
            return self.machine.step(context.engine, &branch.choice);
        };
        let finding = inner::look_up(context, &mut self.machine.state, goal, hash)?;
        self.machine.step(context.engine, &Choice::Found(goal, finding))
    }

    /// Brings the machine to just before `branch`. False if a side search has taken its place.
    fn approach(&mut self, context: &mut Context<'_>, branch: &Rc<Branch>) -> Step<bool> {
        let mut missing: SmallVec<[&Rc<Branch>; 16]> = SmallVec::new();
        for ancestor in branch.lineage().skip(1).take_while(|ancestor| !self.is_on_path(ancestor)) {
            if ancestor.status.get() == Status::Replaced {
                missing.iter().for_each(|descendant| _ = descendant.status.settle(Status::Replaced));
                return Ok(false);
            }
            missing.push(ancestor);
        }
        let depth = branch.depth - missing.len() as u32;
        self.retreat(depth);
        if self.path.len() < depth as usize {
            return self.approach(context, branch);
        }
        missing.into_iter().rev().try_for_each(|ancestor| {
            self.take_step(context, ancestor, true).inspect_err(|_| self.retreat(ancestor.depth))
        })?;
        Ok(true)
    }

    /// Tries a branch, and finds what comes next. Also returns the fuel of that, without the way there.
    pub fn visit(&mut self, context: &mut Context<'_>, branch: &Rc<Branch>, policy: Policy) -> (Outcome, u64) {
        let engine = context.engine;
        match self.approach(context, branch) {
            Ok(true) => {}
            Ok(false) => return (Outcome::Failed, 0),
            Err(Stop::Halt) => return (Outcome::Halted, 0),
            // A step that once went through does so again. Should it not, that proves nothing.
            Err(Stop::Fail | Stop::Fault | Stop::TooLarge) => {
                let reason = "a path could not be taken again, which is a fault in relish".to_owned();
                return (Outcome::Undecided(Undecided::new(reason, None)), 0);
            }
        }
        let before = engine.meter.fuel.get();
        self.has_guessed |= branch.cost.get() > 0;
        let is_fair = matches!(policy, Policy::Fair(_));
        let outcome = self.take_step(context, branch, false).and_then(|()| {
            branch
                .fuel
                .set(branch.parent.as_ref().map_or(0, |parent| parent.fuel.get()) + engine.meter.fuel.get() - before);
            if is_fair && self.machine.has_values_to_try() {
                self.try_values_now_and_then(engine)?;
            }
            self.look_on(context, policy)
        });
        if let (Some(fault), None) = (self.machine.state.near_fault(), &context.troubles.first_fault) {
            context.troubles.first_fault = Some(engine.near_fault(fault));
        }
        if self.machine.has_met_tables {
            context.inner.tables(context.strategy).tell(context.troubles, context.nesting == 0);
            context.inner.has_met_tables = true;
        }
        let outcome = outcome.unwrap_or_else(|stop| context.record(stop, &self.machine));
        engine.meter.collect();
        let fuel = engine.meter.fuel.get() - before;
        // What an inner search has made can be garbage too.
        self.fuel_until_sweep = self.fuel_until_sweep.saturating_sub(fuel.saturating_sub(branch.own_fuel()));
        self.fair_fuel += if is_fair { fuel } else { 0 };
        if let Some(observer) = engine.observer().filter(|_| !self.machine.table_caller.is_in_table()) {
            let (machine, nesting) = (&self.machine, context.nesting);
            observer.tried(&Attempt { branch, outcome: &outcome, machine, nesting });
        }
        (outcome, fuel)
    }

    /// Values are given last, so an endless goal could hide that there are none.
    fn try_values_now_and_then(&mut self, engine: &Engine) -> Step {
        if self.fair_fuel >= self.next_try_of_values {
            let before = engine.meter.fuel.get();
            self.machine.try_values(engine, self.fair_fuel.max(SHORTEST_TRY_OF_VALUES))?;
            self.next_try_of_values = self.fair_fuel + VALUES_SHARE * (engine.meter.fuel.get() - before + STEP_FUEL);
        }
        Ok(())
    }

    /// What follows the last step. None if nothing is left to choose, though goals may still wait.
    #[inline]
    fn way_on(&mut self, context: &mut Context<'_>, policy: Policy) -> Step<Option<Outcome>> {
        let mut next = match self.path.last().map(|(branch, _)| &branch.choice) {
            Some(Choice::Rows(row_choice, first, end)) => Move::Rows(row_choice.clone(), *first..*end),
            Some(Choice::Finite(handed)) => {
                let (answers, has_more) = self.machine.finite_turn(context.engine, handed);
                let next = has_more.then(|| Fork::of([Choice::Finite(handed.clone())], false));
                return Ok(Some(Outcome::Solutions(answers, next)));
            }
            _ if let Some(fork) = self.machine.meet_bound(context.engine) => Move::Fork(fork),
            _ => self.machine.next_move(context.engine, policy, self.integers),
        };
        if let Some(handover) = &mut self.handover
            && let Some(fork) = handover.try_instead_of(&next, &mut self.machine, context.engine)?
        {
            next = Move::Fork(fork);
        }
        if let Move::Table(goal) = next
            && !self.machine.table_caller.is_in_table()
        {
            next = tables::consult(context, &mut self.machine, goal, self.reading)?;
        }
        Ok(Some(match next {
            Move::Fork(fork) => Outcome::Fork(fork),
            Move::Search(goal) => {
                let choice = Choice::Found(goal, inner::give_turn(context, &mut self.machine, goal)?);
                Outcome::Fork(self.machine.only_way(goal, choice))
            }
            Move::Rows(row_choice, rows) if row_choice.has_join_plan() && !rows.is_empty() => {
                Outcome::Rows(row_choice, rows)
            }
            Move::Rows(row_choice, rows) => Outcome::Fork(row_choice.fork(rows)),
            Move::Table(goal) => Outcome::Table(goal),
            Move::Finish if self.machine.state.agenda.parked_count() == 0 => return Ok(None),
            Move::Finish => {
                return Ok(denial::next(context, &self.machine)?.map(|only| Outcome::Fork(Fork::of([only], false))));
            }
        }))
    }

    fn look_on(&mut self, context: &mut Context<'_>, policy: Policy) -> Step<Outcome> {
        Ok(match self.way_on(context, policy)? {
            Some(Outcome::Fork(fork)) if fork.choices.is_empty() => Outcome::Failed,
            Some(outcome) => outcome,
            None => self.conclude(context)?.map_or_else(Outcome::Undecided, Outcome::Answer),
        })
    }
}
