//! The shortcuts of the libraries' functions. A short list is gone through here, and the rest is left to the machine.

use std::ops::Range;
use std::rc::Rc;

use super::choices::Retry;
use super::continuation::Words;
use super::frames::Place;
use super::primitives::borrowed;
use super::{Backtracker, Step, Stop, needed};
use crate::core::CtorId;
use crate::engine::Engine;
use crate::engine::code::{Mode, Reg, Shortcut};
use crate::engine::facts::{self, Index};
use crate::engine::machine::FAR;
use crate::engine::value::{Value, Word};
use crate::work::Work;

/// A longer list is worth the copy of what is looked for in it, which its index needs.
const MOST_SCANNED: usize = 64;

const INDEXES_KEPT: usize = 8;

/// The items of an indexed list that may equal one with these fields.
struct Facts {
    index: Rc<Index>,
    range: Range<usize>,
    fields: Words,
    is_known: bool,
}

/// Whether a known item may equal a pattern with these fields, as far as their first fields tell.
#[inline(always)]
fn may_fit(pattern: &[Word], item: Word) -> bool {
    pattern.iter().zip(item.fields()).all(|(part, field)| part.is(field) || !part.is_plain_atom())
}

#[inline(always)]
fn is_indexed(engine: &Engine, list: Word) -> bool {
    !list.is_in_arena() && engine.facts.borrow().is_indexed(&list)
}

impl Backtracker {
    /// Where to go on, with the function's result in `to`. None if its own code is to give that.
    #[inline(never)]
    pub(super) fn shortcut(&mut self, engine: &Engine, at: Place, shortcut: Shortcut, to: Reg) -> Step<Option<Place>> {
        let (registers, mode) = (self.stack.registers(engine, at), engine.block(at.block).mode);
        let arguments = [0, 1].map(|index| {
            if index < shortcut.arity() || mode == Mode::Term {
                self.store.resolve(registers.get(index))
            } else {
                Word::NIL
            }
        });
        let argument = |index: usize| arguments[index];
        let result = match shortcut {
            Shortcut::Get | Shortcut::Put | Shortcut::Items | Shortcut::Groups | Shortcut::TreeOf => None,
            Shortcut::Nth => match argument(0).small() {
                Some(position @ ..FAR) => {
                    let next = |cell: &Word| cell.unpack(CtorId::CONS).map(|cell| self.store.resolve(cell[1]));
                    let cell = usize::try_from(position)
                        .ok()
                        .and_then(|at| std::iter::successors(Some(argument(1)), next).nth(at));
                    Work::Reading(position.max(0) as usize).charge();
                    cell.and_then(|cell| cell.unpack(CtorId::CONS)).map(|cell| cell[0])
                }
                Some(_) if argument(1).is_ground() => self.borrow_shortcut(engine, at, shortcut)?,
                _ => None,
            },
            Shortcut::Length => self.length(argument(0), (mode == Mode::Term).then(|| argument(1)))?,
            Shortcut::Member | Shortcut::Lookup if !argument(1).is_plain() => None,
            Shortcut::Member if let Some(facts) = self.look_up(engine, argument(0), argument(1))? => {
                return self.take_fact(engine, at, argument(0), facts, mode.truth(), to);
            }
            Shortcut::Member if !argument(0).is_plain() && mode.truth() == Some(true) => {
                return self.choose_item(engine, at, argument(0), argument(1), to);
            }
            Shortcut::Member | Shortcut::Lookup if !argument(0).is_plain() => None,
            Shortcut::Member | Shortcut::Lookup if is_indexed(engine, argument(1)) => {
                self.borrow_shortcut(engine, at, shortcut)?
            }
            Shortcut::Member => {
                let (item, list) = (argument(0), argument(1));
                match scan(list, |other| other.is_same_value(&item)) {
                    Some(rest) => (rest.unpack(CtorId::CONS).is_some() || rest.is(&Value::NIL))
                        .then(|| Word::bool(rest.is_cell())),
                    None => self.borrow_shortcut(engine, at, shortcut)?,
                }
            }
            Shortcut::Lookup => {
                let (key, pair) = (argument(0), needed(self.pair)?);
                // What is no pair is left for the function's code to raise its error.
                let decides = |item: Word| item.unpack(pair).is_none_or(|fields| fields[0].is_same_value(&key));
                match scan(argument(1), decides) {
                    Some(rest) => registers.set(1, rest),
                    None => drop(self.borrow_shortcut(engine, at, shortcut)?),
                }
                None
            }
            Shortcut::Distinct if !facts::is_long(&argument(0)) => None,
            Shortcut::Distinct
            | Shortcut::Sorted
            | Shortcut::SortedByKey
            | Shortcut::ToInt
            | Shortcut::Words
            | Shortcut::Unseen
            | Shortcut::Split
            | Shortcut::JoinWith => self.borrow_shortcut(engine, at, shortcut)?,
        };
        Ok(result.map(|result| {
            registers.set(to, result);
            at.next()
        }))
    }

    /// Lets the machine take a shortcut if its arguments are known.
    fn borrow_shortcut(&mut self, engine: &Engine, at: Place, shortcut: Shortcut) -> Step<Option<Word>> {
        let (registers, mut args, mut cells) = (self.stack.registers(engine, at), [Value::EMPTY; 2], 0);
        for index in 0..shortcut.arity() {
            let Ok(arg) = self.store.export_with(registers.get(index), |_| None, &mut cells) else { return Ok(None) };
            args[index as usize] = arg;
        }
        let result = borrowed(self.machine.shortcut_on(engine, shortcut, &mut args))?;
        if shortcut == Shortcut::Lookup {
            registers.set(1, self.store.keep(args[1].take()));
        }
        Ok(result.map(|result| {
            let cells = cells + result.items().count();
            self.store.keep_new(result, cells)
        }))
    }

    /// The length of a list. If that is `wanted` and the list's end is unknown, it is given the cells that it lacks.
    fn length(&mut self, mut list: Word, wanted: Option<Word>) -> Step<Option<Word>> {
        let mut length = 0;
        while let Some(&[_, rest]) = list.unpack(CtorId::CONS) {
            (list, length) = (self.store.resolve(rest), length + 1);
        }
        Work::Reading(length as usize).charge();
        if list.var().is_none() {
            return Ok(list.is(&Value::NIL).then(|| Word::number(length)));
        }
        // The function's code would go on to ever longer lists.
        let wanted = needed(wanted.and_then(|wanted| u16::try_from(wanted.small()?).ok()))?.into();
        let cells = (length..wanted).fold(Word::NIL, |rest, _| {
            let item = self.store.fresh();
            self.store.arena.pair(CtorId::CONS, item, rest)
        });
        Work::Copying(wanted as usize).charge();
        self.store.unify(list, cells).map(|()| Some(Word::number(length.max(wanted))))
    }

    /// The items of a long list that may equal an atom, an unknown, or a cell that holds only those and older cells. None if it
    /// is not that, or the list is better scanned.
    #[inline(always)]
    fn look_up(&mut self, engine: &Engine, item: Word, list: Word) -> Step<Option<Facts>> {
        let (mut fields, mut known, mut is_flat) =
            (Words::new(), 0, item.fields().len() <= 8 && !item.holds_function());
        for (at, &field) in item.fields().iter().enumerate() {
            let field = self.store.resolve(field);
            fields.push(field);
            known |= u16::from(field.var().is_none()) << (1 + at % 8);
            is_flat &= field.var().is_some() || (field.is_plain() && !field.is_in_arena());
        }
        let is_atom = fields.is_empty() && item.var().is_none();
        let is_known = is_atom || (!fields.is_empty() && known.count_ones() as usize == fields.len());
        if !is_flat || list.is_in_arena() || (is_atom && !item.is_plain()) {
            return Ok(None);
        }
        let places = known | u16::from(is_atom);
        let index = match self.indexes.iter().find(|(other, its, _)| other.is(&list) && *its == places) {
            Some((.., index)) => index.clone(),
            None => {
                let mut facts = engine.facts.borrow_mut();
                // To scan for a known item takes as many steps as to look it up.
                let is_due = |list: &Value| if item.is_plain() { facts.is_indexed(list) } else { facts.is_long(list) };
                let Some(list) = list.counted().filter(is_due) else { return Ok(None) };
                let index =
                    needed(facts.index(&list, (0..9).filter(|place| places >> place & 1 == 1).collect()))?.clone();
                self.indexes.truncate(INDEXES_KEPT - 1);
                self.indexes.insert(0, (list, places, index.clone()));
                index
            }
        };
        let parts = Word::as_values(&fields).iter().filter(|field| field.var().is_none());
        let range = index.group(facts::hash_of_parts(&engine.facts, parts.chain(is_atom.then_some(&*item))));
        Work::Copying(range.len()).charge();
        Ok(Some(Facts { index, range: range.start as usize..range.end as usize, fields, is_known }))
    }

    /// Goes on from a `member` of which this is `wanted`, with its result in `to`. None if its own code is to do that.
    #[inline(always)]
    fn take_fact(
        &mut self,
        engine: &Engine,
        at: Place,
        item: Word,
        found: Facts,
        wanted: Option<bool>,
        to: Reg,
    ) -> Step<Option<Place>> {
        // These are the list's own cells.
        let facts = &found.index.rows.cells()[found.range];
        let result = match wanted {
            _ if found.is_known => {
                let has_fields = |fact: &Value| {
                    item.same_ctor(fact)
                        && found.fields.iter().zip(fact.parts()).all(|(field, part)| field.is_same_value(part))
                };
                facts
                    .iter()
                    .any(|fact| if found.fields.is_empty() { item.is_same_value(fact) } else { has_fields(fact) })
            }
            Some(true)
                if self.tabling.is_in_table()
                    && self.pass_facts_on(engine, at.next(), (item, &found.fields), facts) =>
            {
                return Err(Stop::Fail);
            }
            Some(true) => {
                self.ways.extend(facts.iter().map(Word::of));
                return self.fork_among(engine, at.next(), Retry::Item(to), facts.len()).map(Some);
            }
            _ if facts.is_empty() => false,
            Some(false) if facts.len() <= MOST_SCANNED => {
                facts.iter().try_for_each(|fact| self.store.differ(item, Word::of(fact))).map(|()| false)?
            }
            _ => return Ok(None),
        };
        self.stack.set(at, to, Word::bool(result));
        Ok(Some(at.next()))
    }

    /// Makes `item` one of the different items of a known list.
    fn choose_item(&mut self, engine: &Engine, at: Place, item: Word, list: Word, to: Reg) -> Step<Option<Place>> {
        needed((!item.holds_function()).then_some(()))?;
        let (first, ways, mut fields) = (self.ways.len(), &mut self.ways, Words::new());
        item.fields().iter().for_each(|&field| fields.push(self.store.resolve(field)));
        let end = scan(list, |other| {
            Work::Reading(ways.len() - first).charge();
            if may_fit(&fields, other) && !ways[first..].iter().any(|earlier| earlier.is_same_value(&other)) {
                ways.push(other);
            }
            false
        });
        if end.is_none_or(|end| !end.is(&Value::NIL)) {
            self.ways.truncate(first);
            let Some(list) = end.is_none().then(|| self.store.export(list)).transpose()? else { return Ok(None) };
            let pattern = self.store.export_with(item, |_| Some(self.blank.clone()), &mut 0)?;
            let (rows, range) = needed(engine.facts.borrow_mut().like(&self.machine.state, &list, &pattern))?;
            Work::Copying(range.len()).charge();
            // These are the list's own cells.
            self.store.keep(list);
            self.ways.extend(rows.cells()[range.start as usize..range.end as usize].iter().map(Word::of));
        }
        self.fork_among(engine, at.next(), Retry::Item(to), self.ways.len() - first).map(Some)
    }
}

/// The rest of a known list from the first item that is `found`, or else its end. None if it is better left to an index.
#[inline(always)]
fn scan(mut list: Word, mut found: impl FnMut(Word) -> bool) -> Option<Word> {
    let mut scanned = 0;
    while let Some(&[item, rest]) = list.unpack(CtorId::CONS)
        && !found(item)
    {
        (list, scanned) = (rest, scanned + 1);
        if scanned == MOST_SCANNED {
            return None;
        }
    }
    Work::Reading(scanned).charge();
    Some(list)
}
