//! The backtracker: runs a whole search as Prolog would, on the machine's own code. It parks nothing and looks ahead at
//! nothing, so a choice costs it only a mark and the copy of a frame.
//!
//! Invariant: each answer that it gives is one that the machine gives too, for the same choices. It gives up at whatever
//! needs more than unification, disequality, kinds and `absent`, such as arithmetic on an unknown, or a type fault.

mod answers;
mod calls;
mod choices;
mod constraints;
mod continuation;
mod frames;
mod primitives;
mod run;
mod shortcuts;
mod sites;
mod store;
mod tabling;

use std::rc::{Rc, Weak};

use self::choices::Choice;
use self::frames::{Place, Stack};
use self::store::Store;
use self::tabling::Tabling;
pub(super) use self::tabling::{Standing, Table, TableStore};
use super::Engine;
use super::answer::Answer;
use super::code::{Mode, Op, SiteId};
use super::facts::Index;
use super::machine::{Machine, Start};
use super::meter::add;
use super::value::{Value, Word};
use crate::core::CtorId;

/// Why a run has ended.
pub(super) enum Pause {
    /// Its fuel is spent, or a limit was reached.
    Spent,
    /// With the number of its cells.
    Answer(Answer, usize),
    /// It waits for the list of this inner `grab`, on these arguments.
    Grab(SiteId, Vec<Value>),
    /// It waits for this table to be full.
    Table(u32),
    /// It has met an error, which only the machine can tell the user of.
    Error,
    Finished,
    GivenUp,
}

/// Why an instruction does not lead to another.
#[derive(Clone, Copy)]
enum Stop {
    Fail,
    GiveUp,
    /// `Backtracker::pause` has the reason. The instruction is to be run again.
    Pause,
}

type Step<T = ()> = Result<T, Stop>;

/// Gives up where there is nothing.
fn needed<T>(found: Option<T>) -> Step<T> {
    found.ok_or(Stop::GiveUp)
}

pub(super) struct Backtracker {
    store: Store,
    stack: Stack,
    choices: Vec<Choice>,
    /// The rows and the items that the choices have left, the next one last.
    ways: Vec<Word>,
    /// The choice of each `exists` whose truth is being worked out.
    tests: Vec<u32>,
    /// Where it goes on, unless that is at its last choice.
    at: Option<Place>,
    pause: Pause,
    /// The calls and forks that this run may still make.
    steps_left: i64,
    /// Gives `path_steps` from `steps_left`, so that a step has only one count to keep.
    path_offset: i64,
    forks: u64,
    /// The returns into frames that a choice keeps. A path can make any number for one step, so each takes fuel.
    copies: u64,
    /// Whether the path has passed an `exists` that may be true in several ways, each of which makes an answer.
    has_uncounted_ways: bool,
    has_met_try: bool,
    /// What the guesses on the path cost, and the most that they may. None if there is no bound, and they cost nothing.
    pub cost: u32,
    bound: Option<u32>,
    /// Whether it has left a path out, for its cost or by `abandon_path`.
    pub has_cut_off: bool,
    /// Whether an error just ends its path.
    errors_fail: bool,
    outputs: Vec<Word>,
    shows_returned: bool,
    tabling: Tabling,
    /// The indexes that it has used last, each with its list and a bit for each place that it goes by.
    indexes: Vec<(Value, u16, Rc<Index>)>,
    /// Works out primitives on known values.
    machine: Machine,
    /// An unknown of the machine's.
    blank: Value,
    pair: Option<CtorId>,
}

impl Backtracker {
    /// None if the search starts with unknowns in its inputs.
    pub fn new(engine: &Engine, start: &Start, bound: Option<u32>) -> Option<Self> {
        assert_eq!(start.code, engine.code.id, "a query is started by the engine that compiled it");
        start.inputs.iter().all(Value::is_ground).then_some(())?;
        let mut new = Self::idle(engine);
        let (store, outputs) = (&mut new.store, &mut new.outputs);
        let mut args: Vec<Word> = start.inputs.iter().map(|input| store.keep(input.clone())).collect();
        for name in &start.unknowns {
            args.push(store.fresh());
            outputs.extend(name.and(args.last()));
        }
        let mode = engine.block(start.block).mode;
        if mode == Mode::Term {
            let wanted = store.fresh();
            store.differ(wanted, Word::bool(false)).ok()?;
            args.push(wanted);
            outputs.extend(start.shows_result.then_some(wanted));
        }
        new.at = Some(new.stack.load(engine, start.block, &args));
        (new.bound, new.shows_returned) = (bound, start.shows_result && mode != Mode::Term);
        Some(new)
    }

    /// One that is to fill tables; see `begin_table`.
    pub fn for_tables(engine: &Engine, store: Weak<dyn TableStore>) -> Self {
        Self { tabling: Tabling::filling(store), ..Self::idle(engine) }
    }

    /// Lets a search read these tables. Without any, it gives up at a tabled call.
    pub fn read_tables(&mut self, store: Weak<dyn TableStore>) {
        self.tabling.store = Some(store);
    }

    fn idle(engine: &Engine) -> Self {
        let mut machine = Machine::new(engine);
        Self {
            store: Store::new(),
            stack: Stack::default(),
            tabling: Tabling::default(),
            indexes: Vec::new(),
            choices: Vec::new(),
            ways: Vec::new(),
            tests: Vec::new(),
            at: None,
            pause: Pause::Spent,
            steps_left: 0,
            path_offset: 0,
            forks: 0,
            copies: 0,
            has_uncounted_ways: false,
            has_met_try: false,
            cost: 0,
            bound: None,
            has_cut_off: false,
            errors_fail: false,
            outputs: Vec::new(),
            shows_returned: false,
            blank: machine.state.store.fresh(),
            machine,
            pair: engine.program().ctors.find("", 2),
        }
    }

    /// Goes on for about so many steps, and charges them.
    pub fn run(&mut self, engine: &Engine, steps: u64, errors_fail: bool) -> Pause {
        assert_eq!(self.machine.code, engine.code.id, "a search stays with its engine");
        self.path_offset += steps as i64 - self.steps_left;
        (self.steps_left, self.forks, self.copies, self.errors_fail) = (steps as i64, 0, 0, errors_fail);
        self.pause = Pause::Spent;
        self.store.begin_run();
        let stop = self.interpret(engine);
        self.tabling.add_found();
        let (meter, taken) = (&engine.meter, (steps as i64 - self.steps_left) as u64);
        add(&meter.fuel, taken);
        add(&meter.forks, self.forks);
        add(&meter.calls, taken - self.forks - self.copies);
        meter.collect();
        match stop {
            Stop::Fail => Pause::Finished,
            Stop::GiveUp => Pause::GivenUp,
            Stop::Pause => std::mem::replace(&mut self.pause, Pause::Spent),
        }
    }

    /// Those that the last run did not take.
    pub fn steps_left(&self) -> u64 {
        self.steps_left.max(0) as u64
    }

    /// Goes on at its last choice. A test that left a path out could come to a wrong `false`, so that goes as a whole.
    pub fn abandon_path(&mut self) {
        self.tests.truncate(1);
        if !self.tests.is_empty() {
            self.end_test();
        }
        (self.at, self.has_cut_off) = (None, true);
    }

    pub fn bytes(&self) -> usize {
        self.store.bytes()
            + self.stack.bytes()
            + size_of_val(&*self.choices)
            + size_of_val(&*self.ways)
            + self.tabling.bytes
    }

    /// Gives it what `Pause::Grab` has asked for.
    pub fn take_list(&mut self, list: Value) {
        let at = self.at.expect("it has paused at the `grab`");
        let &Op::Decide { to, .. } = at.op() else { unreachable!("it has paused at the `grab`") };
        self.stack.set(at, to, self.store.keep(list));
        self.at = Some(at.next());
    }

    fn pause_for<T>(&mut self, pause: Pause) -> Step<T> {
        self.pause = pause;
        Err(Stop::Pause)
    }
}
