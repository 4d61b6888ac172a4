//! A `match`, `if` or `either` that its tests in line could not decide.

use super::choices::Retry;
use super::frames::Place;
use super::{Backtracker, Step, Stop};
use crate::core::CtorId;
use crate::engine::Engine;
use crate::engine::code::{ArmTest, Entry, Knowledge, Mode, Otherwise, Probe, Procedure, RowPattern, Site, SiteId};
use crate::engine::machine::{GUESS, cost_of_place};
use crate::engine::value::{Value, Word};
use crate::work::Work;

/// A row whose probes have more groups than this is taken to depend on an unknown.
const MOST_GROUPS: usize = 16;

impl Backtracker {
    /// Whether a row's patterns fit a site's frame. None if that depends on an unknown.
    fn fits(&self, engine: &Engine, site: &Site, row: u32, frame: &[Word]) -> Option<bool> {
        let test = engine.arm_test(site, &site.rows[row as usize], Mode::Value);
        self.probe(test, &[], frame)
    }

    /// Tries a row's patterns, and those of `more` that ask for a head.
    #[inline(always)]
    fn probe(&self, test: &ArmTest, more: &[Probe], frame: &[Word]) -> Option<bool> {
        let (mut groups, mut is_sure) = ([frame; MOST_GROUPS], test.groups as usize <= MOST_GROUPS);
        for probe in test.patterns.iter().chain(more).take_while(|_| test.groups as usize <= MOST_GROUPS) {
            let (Probe::Ctor { at, .. } | Probe::Atom(at, _)) = probe else { continue };
            let subject = groups[at.group as usize].get(at.index as usize).map(|&subject| self.store.resolve(subject));
            let known = subject.filter(|subject| subject.var().is_none());
            is_sure &= known.is_some();
            let fits = match probe {
                Probe::Ctor { ctor, group, .. } => {
                    let fields = known.and_then(|subject| subject.unpack(*ctor));
                    groups[*group as usize] = fields.unwrap_or_default();
                    fields.is_some()
                }
                Probe::Atom(_, atom) => known.is_some_and(|subject| atom.same_atom(&subject)),
                _ => true,
            };
            if known.is_some() && !fits {
                return Some(false);
            }
        }
        is_sure.then_some(true)
    }

    /// Takes the first of the rows in `ways` from `first` on. Under a bound, it prices them as the main search does.
    #[inline(always)]
    fn fork_among_rows(&mut self, engine: &Engine, at: Place, id: SiteId, mode: Mode, first: usize) -> Step<Place> {
        // A test that left a path out could come to a wrong `false`.
        if let Some(bound) = self.bound.filter(|_| self.ways.len() > first + 1 && self.tests.is_empty()) {
            self.price_rows(engine, at, engine.site(id), mode, first, bound);
        }
        self.fork_among(engine, at, Retry::Row(id, mode), self.ways.len() - first)
    }

    #[inline(never)]
    fn price_rows(&mut self, engine: &Engine, at: Place, site: &Site, mode: Mode, first: usize, bound: u32) {
        if engine.descents(site).is_empty() {
            return;
        }
        let frame = self.stack.registers(engine, at).first(site.width() + usize::from(mode == Mode::Term));
        let (mut end, mut open) = (first, 0);
        for index in first..self.ways.len() {
            let row = self.ways[index].small().unwrap_or_default() as u32;
            let test = engine.arm_test(site, &site.rows[row as usize], mode);
            if self.probe(test, &test.probes, frame) != Some(false) {
                (self.ways[end], end, open) = (self.ways[index], end + 1, open | 1_u64.checked_shl(row).unwrap_or(0));
            }
        }
        Work::Copying(2 * (self.ways.len() - first)).charge();
        self.ways.truncate(end);
        let is_known = |slot: u32| frame.get(slot as usize).is_some_and(|&word| self.has_known_end(word));
        if end - first < 2 || engine.knowledge_of_rows(site, open, is_known) != Knowledge::Guess {
            return;
        }
        for (index, position) in (first..end).zip(0..) {
            let cost = GUESS + cost_of_place(position, (end - first) as u32);
            if self.cost + cost > bound {
                self.ways.truncate(index);
                self.has_cut_off = true;
                return;
            }
            self.ways[index] =
                Word::of(&Value::int(self.ways[index].small().unwrap_or_default() | i64::from(cost) << 32));
        }
    }

    /// See `Machine::has_known_end`.
    fn has_known_end(&self, word: Word) -> bool {
        let mut rest = self.store.resolve(word);
        if rest.unpack(CtorId::CONS).is_none() {
            return self.store.require_none(rest, |_| true).is_ok();
        }
        let mut cells = 0;
        while let Some(&[_, more]) = rest.unpack(CtorId::CONS).filter(|_| !rest.is_ground()) {
            (rest, cells) = (self.store.resolve(more), cells + 1);
        }
        Work::Reading(cells).charge();
        rest.var().is_none()
    }

    #[inline(never)]
    pub(super) fn choose(&mut self, engine: &Engine, at: Place, id: SiteId) -> Step<Place> {
        let (site, registers) = (engine.site(id), self.stack.registers(engine, at));
        let mode =
            engine.block(at.block).mode.refined(|| self.store.resolve(registers.get(site.width() as u32)).truth());
        let (frame, first) = (registers.first(site.width()), self.ways.len());
        let store = &self.store;
        let rows = engine
            .index_of(site)
            .rows(site, |place| place.key_in(Word::as_values(frame), |value| store.resolve_value(value)));
        if !site.takes_first() {
            rows.for_each(|row| self.ways.push(Word::number(row)));
            return self.fork_among_rows(engine, at, id, mode, first);
        }
        for row in rows {
            match self.fits(engine, site, row, frame) {
                Some(false) => {}
                Some(true) if self.ways.len() == first => {
                    return Ok(self.stack.start(
                        engine,
                        engine.block_of(Procedure::Arm(id, row, Entry::Fitted), mode),
                        at.frame,
                    ));
                }
                fits => {
                    self.ways.push(Word::number(row));
                    if fits.is_some() && site.rows[row as usize].guard.is_none() {
                        break;
                    }
                }
            }
        }
        let is_test = matches!(site.rows[0].patterns[0], RowPattern::Truth(_));
        match self.ways.len() - first {
            0 if is_test && self.store.resolve(frame[0]).truth().is_none() => Err(Stop::GiveUp),
            0 if site.otherwise == Otherwise::RaiseAgain => self.raise(engine, at, frame[site.subjects as usize - 1]),
            0 => self.raise(engine, at, Word::of(&Value::atom(CtorId::NO_MATCH))),
            // A `try` could catch the error of the values that fit no row.
            _ if self.has_met_try => {
                self.ways.truncate(first);
                Err(Stop::GiveUp)
            }
            _ => self.fork_among_rows(engine, at, id, mode, first),
        }
    }

    #[inline(always)]
    pub(super) fn force_row(&mut self, engine: &Engine, at: Place, site: SiteId, row: Word, mode: Mode) -> Place {
        let way = row.small().expect("it is the number of a row, and above that its cost");
        let row = way as u32;
        self.cost += (way >> 32) as u32;
        self.stack.start(engine, engine.block_of(Procedure::Arm(site, row, Entry::Forced), mode), at.frame)
    }

    /// Requires that a row of the running site does not fit.
    pub(super) fn refute(&mut self, engine: &Engine, at: Place, id: SiteId, row: u32) -> Step<Place> {
        let site = engine.site(id);
        let frame = self.stack.registers(engine, at).first(site.width());
        match self.fits(engine, site, row, frame) {
            None => Err(Stop::GiveUp),
            Some(false) => Ok(at.next()),
            Some(true) if site.rows[row as usize].guard.is_none() => Err(Stop::Fail),
            Some(true) => {
                let (guard, frame) =
                    (engine.block_of(Procedure::Arm(id, row, Entry::Refuted), Mode::FALSE), frame.to_vec());
                Ok(self.call(engine, at, guard, Some(0), &frame, &[]))
            }
        }
    }
}
