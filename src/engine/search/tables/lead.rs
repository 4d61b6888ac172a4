//! The backtracker fills tables ahead of the machine, in the order written and many times as fast.
//!
//! Both add to the same tables, and a table is full once either has been through it. The machine keeps a share, since it can end
//! where the order written does not.

use rustc_hash::FxHashSet;

use super::Tables;
use super::store::TableId;
use crate::engine::backtracker::{Backtracker, Pause, Standing, Table, TableStore};
use crate::engine::code::Mode;
use crate::engine::machine::{Call, Reading};
use crate::engine::meter::{STEP_FUEL, USUAL_ROOM, add};
use crate::engine::search::small;
use crate::engine::state::{Step, Stop, TableRequest, Task};
use crate::engine::value::Value;
use crate::engine::{Engine, Strategy};

/// The backtracker has this much fuel for each unit of the machine's dives, and as much for each unit of its turns.
pub const LEAD: u64 = 64;

/// When interleaving, the machine has this much first, so that small searches keep its order.
const HEAD_START: u64 = 512 * STEP_FUEL;

const TURN: u64 = 4096;

/// Its fuel is divided by this before it counts towards the share of a side search.
const SIDE_DISCOUNT: u64 = 32;

/// A turn that goes this many calls deeper, and half as deep again, may be in an endless chain of them. Its lead is then less.
const DEEPER: usize = 4096;
const DIVING_LEAD: u64 = 3;

/// A path of more steps is taken for a loop.
const LONGEST_PATH: u64 = 1 << 20;

/// It gives up beyond so many bytes for each path that there is room for. That is a quarter of the memory limit.
const BYTES_PER_PATH: u64 = 512;

/// So many tables may be left half filled, to go on with.
const MOST_PAUSED: usize = 64;

/// A function, what is wanted of it, and how many unknowns it is given.
type Kind = (u64, Option<Mode>, u32);

fn kind(call: &Call) -> Kind {
    let mode = if let TableRequest::Given(mode) = call.request { Some(mode) } else { None };
    (call.applied.head_key(), mode, call.unknowns)
}

#[derive(Default)]
pub struct Lead {
    /// The fuel that the machine has had.
    pub machine_fuel: u64,
    idle: Option<Box<Backtracker>>,
    paused: Vec<(TableId, Box<Backtracker>)>,
    /// The kinds of call that it has given up in.
    barred: FxHashSet<Kind>,
}

impl Tables {
    /// A table that the backtracker has begun, and that the filling with this stamp needs.
    pub(super) fn led_table(&self, stamp: u32) -> Option<TableId> {
        let (store, mut lead) = (self.store.borrow(), self.lead.borrow_mut());
        lead.paused.retain(|(table, _)| !store.is_full(*table));
        let mut tables = lead.paused.iter().map(|(table, _)| *table);
        tables.find(|&table| store.progress(table).is_some_and(|progress| progress.needed >= stamp))
    }

    /// Gives the backtracker a turn at a table, until the meter's fuel reads `until`. If it has more to do there, returns the
    /// fuel that the machine is to have first.
    pub(super) fn lead(&self, engine: &Engine, table: TableId, until: u64) -> Step<Option<u64>> {
        let Some(mut backtracker) = self.take_up(engine, table) else { return Ok(None) };
        let (before, deepest) = (engine.meter.fuel.get(), backtracker.depth() + DEEPER.max(backtracker.depth() / 2));
        let pause = self.run(engine, &mut backtracker, table, until, deepest);
        let (spent, is_diving) = (engine.meter.fuel.get() - before, backtracker.depth() > deepest);
        add(&engine.meter.side_fuel, spent - spent / SIDE_DISCOUNT);
        let lead = &mut *self.lead.borrow_mut();
        match pause {
            Ok(Pause::Finished) => lead.idle = Some(backtracker),
            Ok(Pause::Spent) | Err(_) => {
                lead.paused.drain(..lead.paused.len().saturating_sub(MOST_PAUSED - 1));
                lead.paused.push((table, backtracker));
            }
            Ok(_) => lead
                .barred
                .extend(backtracker.running_calls().map(kind).chain([kind(&self.store.borrow()[table].call)])),
        }
        Ok(matches!(pause?, Pause::Spent).then_some(1 + spent / if is_diving { DIVING_LEAD } else { 2 * LEAD }))
    }

    fn may_lead(&self, engine: &Engine) -> bool {
        let is_due = match self.strategy {
            Strategy::DepthFirst => true,
            Strategy::BreadthFirst => false,
            _ => self.lead.borrow().machine_fuel >= HEAD_START,
        };
        is_due && engine.observer().is_none()
    }

    /// The result of a pure test, if the backtracker has it or finds it with this much fuel.
    pub(super) fn verdict(&self, engine: &Engine, call: &Call, fuel: u64) -> Step<Option<bool>> {
        if call.reading != Reading::Usual || !self.may_lead(engine) || !call.is_pure_test(engine) {
            return Ok(None);
        }
        let strict = call.strict(engine);
        // While a table is half filled, its own turns are the ones that the machine keeps up with.
        let is_free = |lead: &Lead| lead.paused.is_empty() && !lead.barred.contains(&kind(&strict));
        let may_begin = fuel > 0 && is_free(&self.lead.borrow());
        let found =
            if may_begin { Some(self.table_for(engine, strict)) } else { self.store.borrow_mut().find(&strict) };
        let Some(table) = found else { return Ok(None) };
        if may_begin && !self.is_full(table) {
            self.lead(engine, table, engine.meter.fuel.get().saturating_add(fuel))?;
            self.lead.borrow_mut().paused.clear();
        }
        Ok((self.standing(table) == Standing::Full).then(|| self.store.borrow()[table].rows.len() > 0))
    }

    fn take_up(&self, engine: &Engine, table: TableId) -> Option<Box<Backtracker>> {
        let mut lead = self.lead.borrow_mut();
        if let Some(at) = lead.paused.iter().position(|(other, _)| *other == table) {
            return Some(lead.paused.remove(at).1);
        }
        drop(lead);
        (self.may_lead(engine) && self.standing(table) == Standing::Unfinished).then_some(())?;
        let (table, mut lead) = (self.table(table), self.lead.borrow_mut());
        (matches!(table.call.reading, Reading::Usual | Reading::Strict)
            && table.call.constraints.is_none()
            && kind(&table.call).1.is_some())
        .then_some(())?;
        let mut backtracker =
            lead.idle.take().unwrap_or_else(|| Box::new(Backtracker::for_tables(engine, self.own.clone())));
        backtracker.begin_table(engine, table).map(|()| backtracker)
    }

    fn run(
        &self,
        engine: &Engine,
        backtracker: &mut Backtracker,
        table: TableId,
        until: u64,
        deepest: usize,
    ) -> Step<Pause> {
        // The memory limit must not change the order of an inner `grab`.
        let room = if self.outer.strong_count() > 0 { USUAL_ROOM } else { engine.meter.room_for_paths.get() };
        let held: usize = self.lead.borrow().paused.iter().map(|(_, other)| other.bytes()).sum();
        loop {
            let (steps, has_told_error) =
                (until.saturating_sub(engine.meter.fuel.get()), self.troubles.borrow().first_error.is_some());
            match backtracker.run(engine, steps.clamp(1, TURN), has_told_error) {
                Pause::Spent => {}
                Pause::Grab(site, args) if self.strategy == Strategy::Interleave => {
                    let Some(list) = small::search(engine, Task::Grab(site), &args, false)? else {
                        return Ok(Pause::GivenUp);
                    };
                    backtracker.take_list(list);
                }
                pause => return Ok(pause),
            }
            if engine.meter.must_stop() {
                return Err(Stop::Halt);
            } else if backtracker.path_steps() > LONGEST_PATH
                || (backtracker.bytes() + held) as u64 > room.saturating_mul(BYTES_PER_PATH)
            {
                return Ok(Pause::GivenUp);
            } else if engine.meter.fuel.get() >= until
                || backtracker.depth() > deepest
                || self.store.borrow().is_full(table)
            {
                return Ok(Pause::Spent);
            }
        }
    }

    fn table(&self, id: TableId) -> Table {
        let store = self.store.borrow();
        Table { id, call: store[id].call.clone(), rows: store[id].rows.clone() }
    }
}

impl TableStore for Tables {
    fn table_for(&self, engine: &Engine, call: Call) -> Table {
        self.table(Self::table_for(self, engine, call))
    }

    fn standing(&self, table: TableId) -> Standing {
        let table = &self.store.borrow()[table];
        let is_barred = |barred: &FxHashSet<Kind>| !barred.is_empty() && barred.contains(&kind(&table.call));
        match &table.progress {
            _ if table.doubt.is_some() || table.rows.has_open() => Standing::Barred,
            None => Standing::Full,
            Some(_) if is_barred(&self.lead.borrow().barred) => Standing::Barred,
            Some(_) => Standing::Unfinished,
        }
    }

    fn add(&self, table: TableId, cells: &[Value], count: u32) {
        self.store.borrow_mut().add_known(table, cells, count);
    }

    fn finish(&self, table: TableId) {
        self.store.borrow_mut().finish(table);
    }
}
