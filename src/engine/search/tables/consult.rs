//! A tabled call on a path of a search, which gives its table turns and takes the results as they come.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::Tables;
use crate::engine::Undecided;
use crate::engine::answer::{Answer, Rows};
use crate::engine::machine::{Choice, Fork, Machine, Move, Pin, Reading, Rest};
use crate::engine::search::Context;
use crate::engine::search::inner::FIRST_TURN;
use crate::engine::state::{GoalId, State, Step};
use crate::engine::value::Value;
use crate::work::Work;

/// A denial of unknowns takes no result of an unfinished table for so many turns, each twice as long as the last.
const TURNS_BEFORE_STREAMING: u8 = 4;

pub(in crate::engine::search) fn consult(
    context: &mut Context<'_>,
    machine: &mut Machine,
    goal: GoalId,
    reading: Reading,
) -> Step<Move> {
    let (engine, tables) = (context.engine, context.inner.tables(context.strategy));
    let reading = if reading == Reading::Usual && machine.has_insisted() { Reading::Final } else { reading };
    let (now, pin) = (engine.meter.fuel.get(), machine.pin_of(goal));
    let until = context.until.min(now.saturating_add(FIRST_TURN << machine.state.agenda[goal].turns));
    let only_way = |choice| Ok(Move::Fork(Fork::of([choice], false).at_cost(true)));
    let rest = |pin, doubt| Choice::Rest(goal, Rc::new(Rest { pin, doubt }));
    let asked = (reading != Reading::Unfolded).then(|| machine.call_of(engine, goal, reading)).transpose()?;
    let asked = asked.map(|(call, places)| (tables.table_for(engine, call), places));
    let ((table, places), taken) = match (asked, pin) {
        (Some(asked), None) => (asked, 0),
        (Some(asked), Some(pin)) if pin.table == asked.0 => (asked, pin.taken),
        // To leave a table takes work for each result that has been had from it.
        (_, Some(pin)) if until.saturating_sub(now) < pin.taken.into() => return only_way(rest(Some(pin), None)),
        (_, Some(pin)) => return only_way(Choice::Unpin(goal, tables.given(&pin))),
        (None, None) => return Ok(Move::Fork(machine.without_table(engine, goal))),
    };
    let is_full = tables.store.borrow().is_full(table);
    if !is_full && !context.is_passive {
        tables.unwind_for(table, context.nesting)?;
    }
    let is_free = is_full || (!context.is_passive && tables.fill(engine, table, context.nesting, until)?);
    let store = tables.store.borrow();
    let (rows, is_full) = (&store[table].rows, store.is_full(table));
    let doubt = match &store[table].doubt {
        doubt if is_full => doubt.as_deref().cloned(),
        _ => (!is_free).then(|| Undecided {
            awaits: Some(table),
            ..Undecided::new("a call depends on its own negation".to_owned(), None)
        }),
    };
    if doubt.is_some() && !matches!(reading, Reading::Usual | Reading::Final) {
        return machine.state.too_large("the usual reading of a tabled call may decide what this one cannot");
    }
    // A denial of unknowns that has had no result can still run in place, should its table leave it undecided.
    let may_run_in_place = machine.is_open_denial(goal)
        && (doubt.is_some() || (!is_full && machine.state.agenda[goal].turns < TURNS_BEFORE_STREAMING));
    let takes_rows = (is_full || context.streams || doubt.is_some()) && !may_run_in_place;
    let new = taken..if takes_rows { rows.len() } else { taken };
    let pin = (new.end > 0).then(|| Pin { table, taken: new.end, places: Value::list(places.iter().cloned()) });
    let row_choice = machine.row_choice(engine, goal, rows.clone(), Some(places));
    if is_full && doubt.is_none() {
        return Ok(Move::Rows(row_choice, new));
    }
    let results = (!new.is_empty()).then(|| row_choice.among(new));
    Ok(Move::Fork(Fork::of(results.into_iter().chain([rest(pin, doubt)]), false).at_cost(!is_full)))
}

impl Tables {
    /// See `Choice::Unpin`. A result that no pattern can stand for is left out, and so may overlap with a later one.
    fn given(&self, &Pin { table, taken, .. }: &Pin) -> Rc<[Value; 2]> {
        let mut store = self.store.borrow_mut();
        let rows: Rc<Rows> = store[table].rows.clone();
        let lists = || {
            Work::Recording(2 * taken as usize).charge();
            let known = (0..taken).filter_map(|row| Some(Value::list(rows.known(row)?.iter().cloned())));
            let open = (0..taken).filter_map(|row| pattern(&*rows.open(row)?));
            Rc::new([
                Value::list(known.filter(|row| !row.holds_function())),
                Value::list(open.filter(|row| !row.holds_function())),
            ])
        };
        store.given.entry((table, taken)).or_insert_with(lists).clone()
    }
}

/// A row with `_` for each unknown. None if one has a constraint, or occurs twice.
fn pattern(answer: &Answer) -> Option<Value> {
    let (row, mut seen) = (Value::list(answer.values.iter().cloned()), FxHashSet::default());
    let mut pending = vec![&row];
    while let Some(part) = pending.pop() {
        // A cell that is met twice holds an unknown twice.
        (answer.constraints.is_empty() && seen.insert(part.identity())).then_some(())?;
        pending.extend(part.parts().iter().filter(|part| !part.is_ground()));
    }
    Some(State::with_wildcards(&row))
}
