//! Gives a tabled call the results of its table.

use std::rc::Rc;

use smallvec::SmallVec;

use super::{ConsumerId, Found, ROWS_AT_ONCE, may_stay_empty};
use crate::engine::Engine;
use crate::engine::answer::Rows;
use crate::engine::backtracker::choices::Retry;
use crate::engine::backtracker::continuation::Words;
use crate::engine::backtracker::frames::{Place, Stack};
use crate::engine::backtracker::store::Store;
use crate::engine::backtracker::{Backtracker, Step, Stop, needed};
use crate::engine::code::{Op, Reg};
use crate::engine::machine::Call;
use crate::engine::value::{Value, Word};

/// Rows are passed on through this many frames, and so many between two looks at the limits.
const MOST_RETURNS: usize = 8;
const MOST_PASSED_ON: u32 = 1 << 20;

/// A call that is taking results.
pub(super) struct Reader {
    pub rows: Rc<Rows>,
    pub next: u32,
    /// The call's result, which goes to the register `to`, and then what the cells of a row are made equal to.
    pub places: Words,
    pub to: Reg,
    pub consumer: Option<ConsumerId>,
    /// Whether the result is only whether the table has a row.
    pub is_verdict: bool,
}

/// For each cell of a row that is to be made, the column that it is taken from, or else its value.
type Sources = SmallVec<[Result<usize, Value>; 4]>;

impl Found {
    #[inline(always)]
    fn add(&mut self, sources: &Sources, row: &[Value]) {
        self.cells.extend(
            sources.iter().map(|source| source.as_ref().map_or_else(Value::clone, |&column| row[column].clone())),
        );
        self.count += 1;
    }
}

impl Backtracker {
    pub(super) fn read_full(&mut self, engine: &Engine, at: Place, call: &Call, reader: Reader) -> Step<Place> {
        match reader.rows.len() {
            count if reader.is_verdict => {
                self.stack.set(at, reader.to, Word::bool(count > 0));
                self.store.unify(reader.places[0], Word::bool(count > 0)).map(|()| at)
            }
            0 if may_stay_empty(engine, call) => Err(Stop::Fail),
            0 => Err(Stop::GiveUp),
            1 => reader.take(0, at, &mut self.store, &mut self.stack),
            count => {
                let next = self.pass_on(engine, at, &reader.rows, 0, &reader.places[1..]);
                (next < count).then_some(()).ok_or(Stop::Fail)?;
                self.tabling.set_reader(self.choices.len(), Reader { next, ..reader });
                self.next_result(engine, at)
            }
        }
    }

    /// None unless all that is left of a table's path, from `at` on, is to give values to the unknowns among `places`.
    #[inline]
    fn sources(&mut self, engine: &Engine, at: Place, places: &[Word]) -> Option<Sources> {
        let (generator, mut next) =
            (self.tabling.generators.last().filter(|generator| !generator.outputs.is_empty())?, Some(at));
        for _ in 0..MOST_RETURNS {
            let Some(at) = next else { break };
            let link = self.stack.registers(engine, at).link();
            next = (matches!(at.op(), Op::Done { .. }) && link.note.is(&Value::NIL)).then(|| link.caller())?;
        }
        let is_plain = |(at, place): (usize, &Word)| {
            place.var().is_none_or(|var| self.store.is_free(var) && !places[..at].iter().any(|other| other.is(place)))
        };
        (next.is_none() && places.iter().enumerate().all(is_plain)).then_some(())?;
        let mut sources = Sources::new();
        for &output in &generator.outputs {
            let output = self.store.resolve(output);
            sources.push(match output.var() {
                Some(_) => Ok(places.iter().position(|place| place.is(&output))?),
                None => Err(self.store.export(output).ok()?),
            });
        }
        Some(sources)
    }

    /// If a call is the last on a table's path, its rows from `first` on make that table's with no step. Returns the row
    /// that is next.
    pub(super) fn pass_on(&mut self, engine: &Engine, at: Place, rows: &Rows, first: u32, places: &[Word]) -> u32 {
        let are_open = !places.is_empty() && places.iter().all(|place| place.var().is_some());
        let Some(sources) = self.sources(engine, at, places).filter(|_| are_open && !rows.has_open()) else {
            return first;
        };
        let end = rows.len().min(first + MOST_PASSED_ON);
        for row in rows.cells()[first as usize * rows.width()..end as usize * rows.width()].chunks(rows.width()) {
            self.tabling.found.add(&sources, row);
        }
        self.steps_left -= i64::from(end - first) / 4;
        self.tabling.add_found();
        end
    }

    /// `pass_on`, for a `member` that goes on `at` with each of `facts` that fits an item with these fields. False if it is not last.
    #[inline]
    pub(in crate::engine::backtracker) fn pass_facts_on(
        &mut self,
        engine: &Engine,
        at: Place,
        (item, fields): (Word, &[Word]),
        facts: &[Value],
    ) -> bool {
        let at = if let Op::Expect { truth: true, .. } = at.op() { at.next() } else { return false };
        let Some(sources) =
            self.sources(engine, at, fields).filter(|_| !fields.is_empty() && facts.len() <= MOST_PASSED_ON as usize)
        else {
            return false;
        };
        let fits = |fact: &&Value| {
            item.same_ctor(fact)
                && fields
                    .iter()
                    .zip(fact.parts())
                    .all(|(field, part)| field.var().is_some() || field.is_same_value(part))
        };
        facts.iter().filter(fits).for_each(|fact| self.tabling.found.add(&sources, fact.parts()));
        self.steps_left -= 1 + facts.len() as i64 / 2;
        if self.tabling.found.count >= ROWS_AT_ONCE {
            self.tabling.add_found();
        }
        true
    }

    /// Goes on with the next row of the reader that belongs to the next choice.
    #[inline(never)]
    pub(in crate::engine::backtracker) fn next_result(&mut self, engine: &Engine, mut at: Place) -> Step<Place> {
        let choice = self.choices.len();
        if self.tabling.readers[choice].as_ref().is_some_and(|reader| reader.next == reader.rows.len()) {
            self.tabling.add_found();
        }
        let reader = needed(self.tabling.readers[choice].as_mut())?;
        let (row, count) = (reader.next, reader.rows.len());
        reader.next += 1;
        if let Some((waited, own)) = reader.consumer {
            let open = &mut self.tabling.open[waited as usize];
            open.consumers[own as usize].taken = count.min(row + 1);
            if row == count {
                open.listeners.push(own);
                return Err(Stop::Fail);
            }
        }
        // The path of one row may give a consumer more.
        if row + 1 < count || reader.consumer.is_some() {
            at.frame = self.fork(engine, at, Retry::Result, 0);
        }
        needed(self.tabling.readers[choice].as_ref())?.take(row, at, &mut self.store, &mut self.stack)
    }
}

impl Reader {
    #[inline(always)]
    fn take(&self, row: u32, at: Place, store: &mut Store, stack: &mut Stack) -> Step<Place> {
        let cells = needed(self.rows.known(row))?;
        self.places[1..].iter().zip(&*cells).try_for_each(|(&place, cell)| store.unify(place, Word::of(cell)))?;
        stack.set(at, self.to, store.resolve(self.places[0]));
        Ok(at)
    }
}
