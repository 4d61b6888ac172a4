//! Tabled calls, by SLG resolution with local scheduling. A new call is a *generator*: all its results are found before its
//! caller has one. A call whose table is open is a *consumer*, which is copied and goes on as results come. The oldest
//! generator of a cycle *leads* it: it runs the consumers until none is due, and then all those tables are full.
//!
//! Invariant: it adds only known results, and makes a table full only where the least set of them is all that the table means.
//! So it gives up at a cycle through a negation, or through a call that could be `false` by its cycle.

mod readers;

use std::rc::{Rc, Weak};

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use self::readers::Reader;
use super::choices::Retry;
use super::continuation::{Continuation, Liveness, Roots, Words};
use super::frames::{Link, Place};
use super::{Backtracker, Pause, Step, Stop, needed};
use crate::engine::Engine;
use crate::engine::answer::Rows;
use crate::engine::code::{BlockId, Mode, Operand, Procedure, Reg, SiteId};
use crate::engine::machine::{Call, Reading};
use crate::engine::state::TableRequest;
use crate::engine::value::{Value, Word};

/// The tables of a search, which others may fill at the same time.
pub(in crate::engine) trait TableStore {
    fn table_for(&self, engine: &Engine, call: Call) -> Table;
    fn standing(&self, table: u32) -> Standing;
    fn add(&self, table: u32, cells: &[Value], count: u32);
    fn finish(&self, table: u32);
}

#[derive(Clone)]
pub(in crate::engine) struct Table {
    pub id: u32,
    pub call: Rc<Call>,
    pub rows: Rc<Rows>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::engine) enum Standing {
    Unfinished,
    Full,
    /// It is in doubt, has results with unknowns, or is of a kind that has been given up on.
    Barred,
}

/// A table that has been begun, and whose cycle is not yet done.
struct Open {
    table: Table,
    consumers: Vec<Consumer>,
    /// Those that have had all its results.
    listeners: Vec<u32>,
}

struct Consumer {
    /// The position in `Tabling::open` of the table whose path it is.
    owner: u32,
    /// It was given the call's result, the call's unknowns and the owner's.
    continuation: Rc<Continuation>,
    to: Reg,
    taken: u32,
}

/// A consumer: the position of the table that it waits for, and its own among that one's.
type ConsumerId = (u32, u32);

struct Generator {
    /// Its table's position in `Tabling::open`, and the lowest that it has been found to depend on.
    position: u32,
    lowest: u32,
    /// Its choice, and what was there before that.
    choice: u32,
    tests: u32,
    constraints: u32,
    /// Its part of `Tabling::due` starts at the first, and has been run up to the second.
    due: (usize, usize),
    /// The table whose path is running above its choice, which it may lead, and that path's row.
    owner: u32,
    outputs: Words,
}

#[derive(Default)]
pub(super) struct Tabling {
    pub store: Option<Weak<dyn TableStore>>,
    /// If not, it pauses at a table that is not full.
    fills: bool,
    /// Whether it has taken a test to have a result, which an error would belie.
    pub has_assumed: bool,
    open: Vec<Open>,
    positions: FxHashMap<u32, u32>,
    generators: Vec<Generator>,
    due: Vec<ConsumerId>,
    /// By the position of its choice. A choice that is cut leaves its own behind.
    readers: Vec<Option<Reader>>,
    found: Found,
    pub liveness: Liveness,
    /// About what it has added to the tables, and what its consumers take.
    pub bytes: usize,
}

/// Rows that the running table has yet to be given. It looks many up at once in far less time.
#[derive(Default)]
struct Found {
    cells: Vec<Value>,
    count: u32,
}

const ROWS_AT_ONCE: u32 = 64;

const BYTES_PER_TABLE: usize = 256;
const BYTES_PER_CELL: usize = 16;

impl Tabling {
    pub fn filling(store: Weak<dyn TableStore>) -> Self {
        Self { store: Some(store), fills: true, ..Self::default() }
    }

    fn store(&self) -> Step<Rc<dyn TableStore>> {
        needed(self.store.as_ref().and_then(Weak::upgrade))
    }

    pub fn is_in_table(&self) -> bool {
        !self.generators.is_empty()
    }

    /// How many tests were under way outside the table whose path is running.
    pub fn outer_tests(&self) -> usize {
        self.generators.last().map_or(0, |generator| generator.tests as usize)
    }

    /// The choice from which the running table's paths start.
    pub fn first_choice(&self) -> Option<usize> {
        self.generators.last().map(|generator| generator.choice as usize)
    }

    pub fn add_found(&mut self) {
        let (Some(generator), count @ 1..) = (self.generators.last(), std::mem::take(&mut self.found.count)) else {
            return;
        };
        let (Ok(store), Open { table, listeners, .. }) = (self.store(), &mut self.open[generator.owner as usize])
        else {
            return;
        };
        let (before, cells) = (table.rows.len(), count as usize * table.rows.width());
        store.add(table.id, &self.found.cells[..cells], count);
        self.found.cells.clear();
        if table.rows.len() > before {
            self.due.extend(listeners.drain(..).map(|own| (generator.owner, own)));
            self.bytes += BYTES_PER_CELL * table.rows.width() * (table.rows.len() - before) as usize;
        }
    }

    fn set_reader(&mut self, choice: usize, reader: Reader) {
        if self.readers.len() <= choice {
            self.readers.resize_with(choice + 1, || None);
        }
        self.readers[choice] = Some(reader);
    }
}

/// Whether a call that has no result by its own code has none at all. One that is wanted as a Boolean may yet be `false`.
fn may_stay_empty(engine: &Engine, call: &Call) -> bool {
    call.wanted.var().is_none() || call.applied.function().is_some_and(|function| engine.gives_no_boolean(function))
}

impl Backtracker {
    /// Starts on a table, once it has nothing else to do. `Pause::Finished` then says that this is full.
    pub fn begin_table(&mut self, engine: &Engine, table: Table) -> Option<()> {
        (self.tabling.bytes, self.tabling.has_assumed) = (0, table.call.is_pure_test(engine));
        let nowhere = self.stack.start(engine, self.body_of(engine, &table.call).ok()?, 0);
        self.at = Some(self.generate(engine, nowhere, table).ok()?);
        Some(())
    }

    /// How many tabled calls it is inside.
    pub fn depth(&self) -> usize {
        self.tabling.generators.len()
    }

    /// The calls whose paths lead to where it is.
    pub fn running_calls(&self) -> impl Iterator<Item = &Call> {
        let positions = self.tabling.generators.iter().flat_map(|generator| [generator.position, generator.owner]);
        positions.map(|position| &*self.tabling.open[position as usize].table.call)
    }

    fn body_of(&self, engine: &Engine, call: &Call) -> Step<BlockId> {
        let (TableRequest::Given(mode), Some(function), None) =
            (call.request, call.applied.function(), &call.constraints)
        else {
            return Err(Stop::GiveUp);
        };
        Ok(engine.block_of(Procedure::Body(function), mode))
    }

    /// `wanted` is `Word::EMPTY` if nothing is. The table is told nothing of the constraints on the call's unknowns.
    #[inline(never)]
    pub(super) fn call_table(
        &mut self,
        engine: &Engine,
        at: Place,
        request: TableRequest,
        [applied, wanted]: [Word; 2],
        to: Reg,
    ) -> Step<Place> {
        let store = self.tabling.store()?;
        needed((!self.has_met_try).then_some(()))?;
        let (result, roots) = (if wanted.is(&Value::EMPTY) { self.store.fresh() } else { wanted }, Roots::default());
        let (applied, wanted) = (self.store.outline(applied, &roots)?, self.store.outline(result, &roots)?);
        let (mut places, unknowns) = (Words::new(), roots.borrow().len() as u32);
        places.push(result);
        roots.borrow().iter().for_each(|&root| places.push(Word::of(&Value::unknown(root))));
        let mut call = Call { unknowns, ..Call::new(engine, applied, wanted, request, Reading::Usual) };
        let is_strict = self.tabling.fills && call.is_pure_test(engine);
        let is_verdict = is_strict && !call.wanted.is(&Value::TRUE);
        if is_strict {
            call = call.strict(engine);
            self.tabling.has_assumed = true;
        }
        let table = store.table_for(engine, call);
        let reader = Reader { rows: table.rows.clone(), next: 0, places, to, consumer: None, is_verdict };
        match store.standing(table.id) {
            Standing::Barred | Standing::Unfinished if !self.tabling.fills => self.pause_for(Pause::Table(table.id)),
            Standing::Barred => Err(Stop::GiveUp),
            Standing::Full => self.read_full(engine, at.next(), &table.call, reader),
            Standing::Unfinished if let Some(&position) = self.tabling.positions.get(&table.id) => {
                self.suspend(engine, at.next(), position, &reader)
            }
            Standing::Unfinished => {
                self.tabling.set_reader(self.choices.len(), reader);
                self.generate(engine, at.next(), table)
            }
        }
    }

    /// Passes the guard of the second part of an `||`. If the first part is pure and has no result, it has given up in that.
    pub(super) fn assume_result(&mut self, engine: &Engine, at: Place, site: SiteId, args: &[Operand]) -> Step {
        let (registers, mut known) = (self.stack.registers(engine, at), SmallVec::<[Value; 4]>::new());
        for word in args.iter().map(|&arg| registers.read(arg)).filter(|word| !word.is_plain()) {
            known.push(self.store.export(word)?);
        }
        let owner = &self.tabling.open[needed(self.tabling.generators.last())?.owner as usize].table.call;
        let is_pure = engine.is_pure(engine.site(site).key.expr()) && engine.are_pure(known.iter());
        needed((is_pure && owner.is_pure_test(engine) && self.tests.len() == self.tabling.outer_tests()).then_some(()))
    }

    /// Starts the first path of a table, whose caller goes on `at`.
    fn generate(&mut self, engine: &Engine, at: Place, table: Table) -> Step<Place> {
        let (block, call, choice) = (self.body_of(engine, &table.call)?, table.call.clone(), self.choices.len() as u32);
        self.tabling.add_found();
        self.note_choice(engine, at, Retry::Generator, 0);
        let (position, first) = (self.tabling.open.len() as u32, self.store.count());
        let (due, outputs) = (self.tabling.due.len(), (0..call.unknowns).map(|_| self.store.fresh()).collect());
        self.tabling.positions.insert(table.id, position);
        self.tabling.open.push(Open { table, consumers: Vec::new(), listeners: Vec::new() });
        let (tests, constraints) = (self.tests.len() as u32, self.store.constraint_count());
        self.tabling.generators.push(Generator {
            position,
            lowest: position,
            choice,
            tests,
            constraints,
            due: (due, due),
            owner: position,
            outputs,
        });
        self.tabling.bytes += BYTES_PER_TABLE;
        let entered = self.stack.start(engine, block, self.stack.floor);
        let registers = self.stack.registers(engine, entered);
        *registers.link() = Link::bottom();
        let wanted = (engine.block(block).mode == Mode::Term).then_some(&call.wanted);
        for (arg, register) in call.applied.parts().iter().chain(wanted).zip(0..) {
            registers.set(register, self.store.import(arg, first));
        }
        Ok(entered)
    }

    /// Makes a consumer of the running path, and ends that.
    fn suspend(&mut self, engine: &Engine, at: Place, position: u32, reader: &Reader) -> Step<Place> {
        let call = &self.tabling.open[position as usize].table.call;
        needed(
            (!reader.is_verdict && call.wanted.truth() != Some(false) && may_stay_empty(engine, call)).then_some(()),
        )?;
        let generator = needed(self.tabling.generators.last_mut())?;
        generator.lowest = generator.lowest.min(position);
        let (owner, constraints) = (generator.owner, generator.constraints);
        let words: SmallVec<[Word; 8]> = reader.places.iter().chain(&generator.outputs).copied().collect();
        let continuation = Rc::new(self.capture(engine, (at, reader.to), &words, constraints)?);
        let open = &mut self.tabling.open[position as usize];
        let own = open.consumers.len() as u32;
        open.consumers.push(Consumer { owner, continuation, to: reader.to, taken: 0 });
        self.tabling.bytes += BYTES_PER_TABLE;
        if reader.rows.len() > 0 {
            self.tabling.due.push((position, own))
        } else {
            open.listeners.push(own)
        }
        Err(Stop::Fail)
    }

    /// The running path of a table has come to its end.
    pub(super) fn add_result(&mut self) -> Stop {
        self.add_row().err().unwrap_or(Stop::Fail)
    }

    fn add_row(&mut self) -> Step {
        let Tabling { generators, found, .. } = &mut self.tabling;
        let generator = needed(generators.last())?;
        let (width, choice, tests) = (generator.outputs.len(), generator.choice as usize, generator.tests as usize);
        for &output in &generator.outputs {
            found.cells.push(self.store.export(output)?);
        }
        found.count += 1;
        if width == 0 {
            // A call with no unknown can have no other result.
            self.cut(choice + 1);
            self.tests.truncate(tests);
        } else if found.count >= ROWS_AT_ONCE {
            self.tabling.add_found();
        }
        Ok(())
    }

    /// All the paths above a generator's choice have ended. Its caller goes on `at`.
    #[inline(never)]
    pub(super) fn retry_generator(&mut self, engine: &Engine, at: Place) -> Step<Place> {
        let store = self.tabling.store()?;
        self.tabling.add_found();
        let &Generator { position, lowest, .. } = needed(self.tabling.generators.last())?;
        if lowest == position
            && let Some(consumer) = self.next_consumer(&*store)
        {
            self.note_choice(engine, at, Retry::Generator, 0);
            return self.resume(engine, consumer);
        }
        let table = self.tabling.open[position as usize].table.clone();
        if lowest == position {
            // One that another has barred may have refused results, which the rest have then not heard of.
            let members = &self.tabling.open[position as usize..];
            needed(members.iter().all(|open| store.standing(open.table.id) != Standing::Barred).then_some(()))?;
            for open in self.tabling.open.drain(position as usize..) {
                self.tabling.positions.remove(&open.table.id);
                self.tabling.bytes = self.tabling.bytes.saturating_sub(BYTES_PER_TABLE * open.consumers.len());
                store.finish(open.table.id);
            }
        }
        let generator = needed(self.tabling.generators.pop())?;
        match self.tabling.generators.last_mut() {
            Some(outer) if lowest < position => outer.lowest = outer.lowest.min(lowest),
            _ => self.tabling.due.truncate(generator.due.0),
        }
        let reader = self.tabling.readers.get_mut(self.choices.len()).and_then(Option::take).ok_or(Stop::Fail)?;
        match store.standing(table.id) {
            Standing::Barred => Err(Stop::GiveUp),
            Standing::Full => self.read_full(engine, at, &table.call, reader),
            Standing::Unfinished => self.suspend(engine, at, position, &reader),
        }
    }

    /// For the last generator, which leads its cycle. They take turns, so that each finds many new results at once.
    fn next_consumer(&mut self, store: &dyn TableStore) -> Option<ConsumerId> {
        let Tabling { open, generators, due, .. } = &mut self.tabling;
        let Generator { position, due: (first, next), .. } = generators.last_mut()?;
        loop {
            if *next - *first > due.len() - *next {
                due.drain(*first..*next);
                *next = *first;
            }
            if *next == due.len() {
                // Others may have added results.
                for (Open { table, consumers, listeners }, at) in open[*position as usize..].iter_mut().zip(*position..)
                {
                    let is_behind = |own: &mut u32| consumers[*own as usize].taken < table.rows.len();
                    due.extend(listeners.extract_if(.., is_behind).map(|own| (at, own)));
                }
            }
            let (waited, own) = *due.get(*next)?;
            *next += 1;
            let Open { table, consumers, .. } = &open[waited as usize];
            let Consumer { owner, taken, .. } = consumers[own as usize];
            if taken < table.rows.len() && store.standing(open[owner as usize].table.id) != Standing::Full {
                return Some((waited, own));
            }
        }
    }

    fn resume(&mut self, engine: &Engine, (waited, own): ConsumerId) -> Step<Place> {
        let Open { table, consumers, .. } = &self.tabling.open[waited as usize];
        let Consumer { owner, ref continuation, to, taken } = consumers[own as usize];
        let (rows, continuation) = (table.rows.clone(), continuation.clone());
        let count = 1 + rows.width() + self.tabling.open[owner as usize].table.rows.width();
        let (at, mut places) = self.reinstate(engine, &continuation, count)?;
        let generator = needed(self.tabling.generators.last_mut())?;
        (generator.owner, generator.outputs) = (owner, Words::from_slice(&places[1 + rows.width()..]));
        places.truncate(1 + rows.width());
        let taken = self.pass_on(engine, at, &rows, taken, &places[1..]);
        self.tabling.set_reader(
            self.choices.len(),
            Reader { rows, next: taken, places, to, consumer: Some((waited, own)), is_verdict: false },
        );
        self.next_result(engine, at)
    }
}
