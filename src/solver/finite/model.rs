//! A model's propagators, and running them to rest.

use std::collections::VecDeque;

use super::Var;
use super::cases::{Cases, are_inequalities};
use super::distinct::Distinct;
use super::domains::{Domains, ones};
use super::linear::{Linear, multiply};
use super::schedule::Schedule;
use super::table::{Pairs, Table};
use crate::solver::{Conflict, Outcome};

pub enum Propagator {
    Linear(Linear),
    Product([Var; 3]),
    Cases(Box<Cases>),
    Pairs(Box<Pairs>),
    Table(Box<Table>),
    Distinct(Box<Distinct>),
    Schedule(Box<Schedule>),
}

impl Propagator {
    fn vars(&self) -> Vec<Var> {
        let mut vars: Vec<Var> = match self {
            Self::Linear(linear) => linear.vars().collect(),
            Self::Product(vars) => vars.to_vec(),
            Self::Cases(all) => all.cases.iter().flatten().flat_map(Linear::vars).chain([all.selector]).collect(),
            Self::Pairs(pairs) => pairs.vars.to_vec(),
            Self::Table(table) => table.columns.iter().map(|column| column.var).collect(),
            Self::Distinct(distinct) => distinct.members.iter().map(|member| member.0).collect(),
            Self::Schedule(schedule) => schedule.tasks.iter().map(|task| task.0).collect(),
        };
        vars.sort_unstable();
        vars.dedup();
        vars
    }

    /// The work of a run, in units of a few nanoseconds.
    fn cost(&self) -> u32 {
        4 + match self {
            Self::Linear(linear) => linear.terms.len(),
            Self::Product(_) => 8,
            Self::Cases(cases) => cases.cost(),
            Self::Pairs(pairs) => pairs.size(),
            Self::Table(table) => table.size(),
            Self::Distinct(distinct) => 2 * distinct.members.len(),
            Self::Schedule(schedule) => 2 * schedule.tasks.len().pow(2),
        } as u32
    }

    fn reads_holes(&self) -> bool {
        match self {
            Self::Cases(all) => all.is_idempotent() || !are_inequalities(&all.cases),
            Self::Linear(linear) => linear.reads_holes(),
            _ => matches!(self, Self::Pairs(_) | Self::Table(_) | Self::Distinct(_)),
        }
    }
}

struct Slot {
    propagator: Propagator,
    cost: u32,
    /// Whether it waits until the plain ones are at rest.
    is_dear: bool,
    /// Whether a run leaves nothing for a second one.
    is_idempotent: bool,
}

/// What a change to one variable wakes.
#[derive(Default)]
pub struct Watchers {
    on_bounds: Vec<u32>,
    on_any: Vec<u32>,
    implications: Option<Box<Implications>>,
    /// Each `other != this + offset`. For a narrow one, the offset leads to a bit.
    narrow_apart: Vec<(Var, i32)>,
    wide_apart: Vec<(Var, i32)>,
    /// How many constraints it has, and how often they have failed.
    pub weight: u64,
}

/// A narrow variable, and the bits that it may keep.
type Consequence = (Var, u128);

/// What follows from a variable's losing values.
#[derive(Default)]
struct Implications {
    /// For each bit: from its going, and from its being the last.
    by_bit: Vec<[Vec<Consequence>; 2]>,
    /// Each with the bits that must all be gone.
    others: Vec<(u128, Consequence)>,
}

#[derive(Default)]
pub struct Model {
    pub domains: Domains,
    pub watchers: Vec<Watchers>,
    pub work: u64,
    slots: Vec<Slot>,
    scopes: Vec<Vec<Var>>,
    is_queued: Vec<bool>,
    queues: [VecDeque<u32>; 2],
    /// How much of the trail has woken its watchers.
    seen: usize,
}

impl Model {
    pub fn add(&mut self, propagator: Propagator) {
        let (number, vars) = (self.slots.len() as u32, propagator.vars());
        let reads_holes = propagator.reads_holes();
        self.watchers.resize_with(self.domains.now.len(), Watchers::default);
        vars.iter().for_each(|&var| self.watchers[var as usize].weight += 1);
        for &var in &vars {
            let watchers = &mut self.watchers[var as usize];
            if reads_holes { &mut watchers.on_any } else { &mut watchers.on_bounds }.push(number);
        }
        let is_dear = vars.len() > 8
            || matches!(propagator, Propagator::Table(_) | Propagator::Distinct(_) | Propagator::Schedule(_));
        self.queues[usize::from(is_dear)].push_back(number);
        let is_idempotent = match &propagator {
            Propagator::Cases(cases) => cases.is_idempotent(),
            Propagator::Table(table) => table.is_idempotent(&self.domains),
            other => matches!(other, Propagator::Pairs(_)),
        };
        self.slots.push(Slot { cost: propagator.cost(), is_dear, is_idempotent, propagator });
        self.scopes.push(vars);
        self.is_queued.push(true);
    }

    /// Requires that once a narrow variable has none of these bits, another has only those.
    pub fn imply(&mut self, (var, gone): (Var, u128), consequence: Consequence) -> Outcome {
        self.watchers.resize_with(self.domains.now.len(), Watchers::default);
        let (bits, watchers) = (self.domains[var].bits, &mut self.watchers[var as usize]);
        let (gone, left) = (bits & gone, bits & !gone);
        if gone == 0 {
            return self.domains.keep_bits(consequence.0, consequence.1);
        } else if left == 0 || self.domains[consequence.0].bits & !consequence.1 == 0 {
            return Ok(());
        }
        let Implications { by_bit, others } = &mut **watchers.implications.get_or_insert_default();
        match [gone, left].iter().position(|set| set.is_power_of_two()).filter(|_| bits >> bits.trailing_zeros() > 15) {
            Some(side) => {
                by_bit.resize_with(by_bit.len().max(bits.ilog2() as usize + 1), Default::default);
                by_bit[[gone, left][side].ilog2() as usize][side].push(consequence);
            }
            None => others.push((gone, consequence)),
        }
        Ok(())
    }

    /// Requires `y != x + offset`.
    pub fn keep_apart(&mut self, x: Var, y: Var, offset: i32) {
        self.watchers.resize_with(self.domains.now.len(), Watchers::default);
        for (var, other, offset) in [(x, y, offset), (y, x, -offset)] {
            let (watchers, domain) = (&mut self.watchers[var as usize], &self.domains[other]);
            match offset.checked_sub(domain.base).filter(|_| domain.is_narrow()) {
                Some(offset) => watchers.narrow_apart.push((other, offset)),
                None => watchers.wide_apart.push((other, offset)),
            }
            watchers.weight += 1;
        }
    }

    pub fn undo(&mut self, length: usize) {
        self.domains.undo(length);
        self.seen = length;
        self.queues.iter_mut().flat_map(|queue| queue.drain(..)).for_each(|slot| self.is_queued[slot as usize] = false);
    }

    /// False if `work` has got to `until` before all is at rest.
    pub fn propagate(&mut self, until: u64) -> Result<bool, Conflict> {
        loop {
            self.wake()?;
            if self.work >= until {
                return Ok(false);
            }
            let Some(number) = self.queues[0].pop_front().or_else(|| self.queues[1].pop_front()) else {
                return Ok(true);
            };
            let (slot, domains) = (&mut self.slots[number as usize], &mut self.domains);
            self.is_queued[number as usize] = false;
            self.work += u64::from(slot.cost);
            let outcome = match &mut slot.propagator {
                Propagator::Linear(linear) => linear.propagate(domains),
                Propagator::Product(vars) => multiply(*vars, domains),
                Propagator::Cases(cases) => cases.propagate(domains),
                Propagator::Pairs(pairs) => pairs.propagate(domains),
                Propagator::Table(table) => table.propagate(domains),
                Propagator::Distinct(distinct) => distinct.propagate(domains),
                Propagator::Schedule(schedule) => schedule.propagate(domains),
            };
            if outcome.is_err() {
                self.scopes[number as usize].iter().for_each(|&var| self.watchers[var as usize].weight += 1);
                return Err(Conflict);
            }
            if slot.is_idempotent && self.seen < self.domains.trail.len() {
                self.is_queued[number as usize] = true;
                let end = self.domains.mark();
                let woken = self.wake_by_trail(end);
                self.is_queued[number as usize] = false;
                woken?;
            }
        }
    }

    #[inline(always)]
    fn wake(&mut self) -> Outcome {
        self.wake_by_trail(usize::MAX)
    }

    /// Wakes the watchers of the changes before this place on the trail.
    #[inline]
    fn wake_by_trail(&mut self, end: usize) -> Outcome {
        while let Some(&(var, old)) = self.domains.trail.get(self.seen).filter(|_| self.seen < end) {
            let (new, watchers) = (self.domains[var], &self.watchers[var as usize]);
            self.seen += 1;
            self.domains.barrier = self.domains.barrier.max(self.seen);
            let on_bounds =
                if (old.low(), old.high()) == (new.low(), new.high()) { &[] } else { &watchers.on_bounds[..] };
            let mut wake = |number: u32| {
                if !std::mem::replace(&mut self.is_queued[number as usize], true) {
                    self.queues[usize::from(self.slots[number as usize].is_dear)].push_back(number);
                }
            };
            on_bounds.iter().chain(&watchers.on_any).for_each(|&number| wake(number));
            self.work += 2 + (on_bounds.len() + watchers.on_any.len()) as u64 / 2;
            let clash =
                if new.is_fixed() { watchers.spread(new.low(), &mut self.domains, &mut self.work).err() } else { None };
            let follow = |all: &Implications| all.follow([old.bits, new.bits], &mut self.domains, &mut self.work).err();
            if let Some(other) = clash.or_else(|| watchers.implications.as_deref().and_then(follow)) {
                [var, other].into_iter().for_each(|var| self.watchers[var as usize].weight += 1);
                return Err(Conflict);
            }
        }
        Ok(())
    }
}

impl Watchers {
    pub fn is_kept_apart(&self) -> bool {
        !self.narrow_apart.is_empty() || !self.wide_apart.is_empty()
    }

    /// Takes its variable's value from those that must differ. An error has the one that is left with none.
    #[inline(always)]
    fn spread(&self, value: i64, domains: &mut Domains, work: &mut u64) -> Result<(), Var> {
        *work += (self.narrow_apart.len() + self.wide_apart.len()) as u64 / 2;
        for &(other, offset) in &self.narrow_apart {
            let bit = (value + i64::from(offset)) as u64;
            let bits = domains[other].bits;
            let word = if bit < 64 {
                bits as u64
            } else if bit < 128 {
                (bits >> 64) as u64
            } else {
                0
            };
            if word >> (bit % 64) & 1 == 1 {
                domains.keep_bits(other, !(1 << bit)).or(Err(other))?;
            }
        }
        self.wide_apart
            .iter()
            .try_for_each(|&(other, offset)| domains.remove(other, value + i64::from(offset)).or(Err(other)))
    }
}

impl Implications {
    /// For a change from the first bits to the second. An error has the variable that is left with no value.
    #[inline]
    fn follow(&self, [old, new]: [u128; 2], domains: &mut Domains, work: &mut u64) -> Result<(), Var> {
        *work += self.others.len() as u64 / 2;
        let mut apply = |&(var, bits): &Consequence| {
            *work += 1;
            domains.keep_bits(var, bits).or(Err(var))
        };
        if !self.by_bit.is_empty() {
            let of = |bit: usize, side: usize| self.by_bit.get(bit).map_or(&[][..], |sides| &sides[side]);
            ones(old & !new).try_for_each(|bit| of(bit, 0).iter().try_for_each(&mut apply))?;
            if new.is_power_of_two() {
                of(new.trailing_zeros() as usize, 1).iter().try_for_each(&mut apply)?;
            }
        }
        self.others
            .iter()
            .filter(|(gone, _)| new & gone == 0 && old & gone != 0)
            .try_for_each(|(_, consequence)| apply(consequence))
    }
}
