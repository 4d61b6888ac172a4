//! Tables: the results of each different call of a tabled function, for as long as an item runs.
//!
//! A table has *jobs*: paths to try, and *waits*, which are paths that have met a call whose table is not yet full. A
//! table is full when it has neither. Tables that only wait for each other are settled together, in `cycles`.
//!
//! Invariant: a table is full only if no path can give it another result, and nothing that is worked out for a table
//! depends on who asked. So a limit can stop the work between any two jobs.

mod consult;
mod cycles;
mod filler;
mod lead;
mod row_set;
mod store;

use std::cell::{Cell, RefCell};
use std::rc::{Rc, Weak};

use rustc_hash::FxHashMap;

pub(super) use self::consult::consult;
use self::filler::{TableFiller, TableWalker};
use self::lead::Lead;
use self::store::{Store, TableId};
use crate::engine::code::{Mode, SiteId};
use crate::engine::machine::{Call, Finding, Memo, Recall, TableCaller};
use crate::engine::state::{Step, Stop, TableRequest};
use crate::engine::value::Value;
use crate::engine::{Engine, Strategy, Troubles};

/// A table's step that meets a new known call is given up, and started again once that has its table. So a deep
/// recursion takes no native stack. After so many starts it fills the table on the spot, unless that nests too deep.
const RESTARTS: u32 = 3;
const MOST_NESTED: u32 = 200;

/// So is one whose inner search meets a new call, once searches are nested this deep, and up to so many times.
const DEEPLY_NESTED: u32 = 32;
const INNER_RESTARTS: u32 = 32;

/// The arguments of an inner `grab`, and what it has found.
type Pick = (Vec<Value>, Finding);

pub struct Tables {
    lead: RefCell<Lead>,
    store: RefCell<Store>,
    /// The walkers that no filling is using.
    walkers: RefCell<Vec<Vec<TableWalker>>>,
    strategy: Strategy,
    /// What the tables' paths have met.
    troubles: RefCell<Troubles>,
    /// The turn of the innermost step of a table that is in progress, and how often that step has been started.
    step: Cell<Option<(u32, u32)>>,
    /// The table for which the step in progress has been given up.
    needed: Cell<Option<TableId>>,
    /// How many searches on unknowns, for negations, these are the tables of.
    pub(super) denials: Cell<u32>,
    /// The list of each inner `grab ... by` that has asked these tables, by its site and the hash of its arguments.
    picks: RefCell<FxHashMap<(SiteId, u64), Pick>>,
    own: Weak<Self>,
    /// Those of the search around an inner `grab` that has tables of its own.
    outer: Weak<Self>,
}

impl Tables {
    pub fn new(strategy: Strategy, outer: Weak<Self>) -> Rc<Self> {
        let (lead, store, walkers, troubles, step, needed, denials, picks) = Default::default();
        Rc::new_cyclic(|own| Self {
            lead,
            store,
            walkers,
            strategy,
            troubles,
            step,
            needed,
            denials,
            picks,
            own: own.clone(),
            outer,
        })
    }

    /// Adds what the tables have met to what a search has.
    pub fn tell(&self, troubles: &mut Troubles, with_errors: bool) {
        let met = self.troubles.borrow();
        if troubles.first_fault.is_none() {
            troubles.first_fault.clone_from(&met.first_fault);
        }
        if troubles.first_error.is_none() && with_errors {
            troubles.first_error.clone_from(&met.first_error);
        }
    }

    /// Which of some tied answers a `grab` finds depends on what was asked before, so the first list stands for the later ones.
    pub fn first_pick(&self, key: (SiteId, u64), args: &[Value], finding: Finding) -> Finding {
        let mut picks = self.picks.borrow_mut();
        let (earlier, first) = picks.entry(key).or_insert_with(|| (args.to_vec(), finding.clone()));
        if earlier.iter().zip(args).all(|(a, b)| a.is_same_value(b)) { first.clone() } else { finding }
    }

    pub fn is_full(&self, table: TableId) -> bool {
        self.store.borrow().is_full(table)
    }

    /// Gives a table a turn, until the meter's fuel reads `until`. False if it depends on a step that is in progress.
    pub fn fill(&self, engine: &Engine, table: TableId, nesting: u32, until: u64) -> Step<bool> {
        TableFiller::new(self, engine, table, nesting).fill(until, u32::MAX)
    }

    /// For an inner search that needs a table. Gives up the step that it is inside, if that is to wait for the table instead.
    fn unwind_for(&self, table: TableId, nesting: u32) -> Step {
        let is_due = |(turn, starts)| starts < INNER_RESTARTS && self.store.borrow().is_worth_waiting_for(table, turn);
        if nesting >= DEEPLY_NESTED && self.step.get().is_some_and(is_due) {
            self.needed.set(Some(table));
            return Err(Stop::Halt);
        }
        Ok(())
    }

    fn table_for(&self, engine: &Engine, call: Call) -> TableId {
        let (table, is_new) = self.store.borrow_mut().find_or_add(call);
        if is_new && self.outer.strong_count() > 0 {
            let mut store = self.store.borrow_mut();
            let mut outer = std::iter::successors(self.outer.upgrade(), |tables| tables.outer.upgrade());
            if outer.any(|tables| tables.store.borrow_mut().is_running(&store[table].call)) {
                store.give_up(engine, table);
            }
        }
        table
    }
}

impl Memo for Tables {
    fn recall(&self, engine: &Engine, call: Call, table_caller: &TableCaller, fuel: u64) -> Step<Recall> {
        if let Some(truth) = self.verdict(engine, &call, if table_caller.is_repeated { 0 } else { fuel })? {
            return Ok(if call.wanted.truth() == Some(!truth) {
                Recall::NoResult
            } else {
                Recall::Only(Value::bool(truth))
            });
        }
        let wants_value = !matches!(call.request, TableRequest::Given(Mode::Bool { .. }));
        let table = self.table_for(engine, call);
        let may_wait = |(turn, _)| !table_caller.is_repeated && self.store.borrow().is_worth_waiting_for(table, turn);
        if fuel > 0 && !self.store.borrow().is_full(table) {
            if table_caller.turn.is_none() && !table_caller.is_repeated {
                self.unwind_for(table, table_caller.nesting)?;
            }
            let fills_now = |(_, starts)| starts >= RESTARTS && table_caller.nesting < MOST_NESTED;
            let may_wait = table_caller.turn.is_some_and(may_wait);
            if table_caller.is_repeated || table_caller.turn.is_none_or(|turn| may_wait && fills_now(turn)) {
                let until = engine.meter.fuel.get().saturating_add(fuel);
                TableFiller::new(self, engine, table, table_caller.nesting).fill(until, 2)?;
            }
            if may_wait && self.store.borrow()[table].rows.len() == 0 && !self.store.borrow().is_full(table) {
                self.needed.set(Some(table));
                return Err(Stop::Halt);
            }
        }
        let store = self.store.borrow();
        let rows = &store[table].rows;
        Ok(match rows.len() {
            _ if !store.is_full(table) || store[table].doubt.is_some() => Recall::Unsettled,
            // If its result turns out to be wanted as a Boolean, it may yet be false.
            0 if !wants_value || rows.width() == 0 => Recall::NoResult,
            1 if let Some(row) = rows.known(0) => Recall::Only(row.first().cloned().unwrap_or(Value::NIL)),
            _ => Recall::Unsettled,
        })
    }
}
