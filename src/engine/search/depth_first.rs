//! The depth-first strategy: the backtracker goes through the whole search in Prolog's order, beside the main search.
//!
//! Its steps are many times cheaper, but it can be lost in an endless branch, and it may give up. So the main search goes
//! on, and whichever finishes first ends both. The ledger sees that no answer is repeated. Once it is lost among guesses,
//! it starts again in rounds of rising cost, as the best-first strategy does, but only until there is an answer.

use std::rc::Rc;

use super::branch::{Branch, Walker};
use super::ledger::Ledger;
use super::{Context, inner};
use crate::engine::Engine;
use crate::engine::answer::Answer;
use crate::engine::backtracker::{Backtracker, Pause};
use crate::engine::code::SiteId;
use crate::engine::machine::{Finding, Fork, GUESS, Start};
use crate::engine::meter::STEP_FUEL;
use crate::engine::state::Stop;
use crate::engine::value::Value;

/// The main search has this much to itself: at the start, and after each answer that is wanted at once. Answers that
/// come quicker need no help, and depth first they might all come from one endless branch.
const HEAD_START: u64 = 512 * STEP_FUEL;

/// Rounds may well find nothing, so a short search has none.
const FUEL_BEFORE_ROUNDS: u64 = 8 * HEAD_START;

/// For this much of its fuel, the main search takes about as long as for one of its own.
const EVEN_SHARE: u64 = 8;

/// The one that is seen to do better gets this many times as long as the other.
const FAVOUR: u64 = 16;

/// A path is likely to be endless once it takes this many times the fuel of the main search's dearest. If the two go
/// through the same tree, it may only be ahead, by the backtracker's share.
const LONGEST_LEAD: u64 = 4;

const TURN: u64 = 2048;

/// It gives up beyond so many bytes for each path that there is room for. That is an eighth of the memory limit.
const BYTES_PER_PATH: u64 = 256;
const BYTES_PER_CELL: usize = 48;

/// The ledger holds the main search's answers until the backtracker has found them too. It gives up once the steps
/// that made those have taken this much fuel, and so a few megabytes.
const MOST_ANSWER_FUEL: u64 = 1 << 15;

pub enum Turn {
    Over,
    Halted,
    Answer(Answer),
    Finished,
}

/// The fuel that one of the two has had, and the answers that it has found.
#[derive(Clone, Copy, Default)]
struct Tally {
    fuel: u64,
    answers: u64,
}

#[derive(Clone, Copy)]
struct Round {
    bound: u32,
    /// How far the bound has risen for it, the fuel before it, and that of the last.
    rise: u32,
    start: u64,
    last_length: u64,
}

#[derive(Default)]
pub struct DepthFirst {
    /// None once it has ended.
    start: Option<Rc<Start>>,
    backtracker: Option<Box<Backtracker>>,
    round: Option<Round>,
    /// The main search's answers from before there was a ledger.
    early_answers: Vec<Answer>,
    ledger: Option<Box<Ledger>>,
    /// About what the ledger has been given: bytes by the backtracker, and the fuel to make them by the main search.
    answer_bytes: usize,
    answer_fuel: u64,
    credit: i64,
    own: Tally,
    main: Tally,
    /// The main search's tally as its head start began, and the fuel of its dearest path.
    head_start: Tally,
    dearest_path: u64,
    /// Whether the main search has had one goal to fork, and so goes through the same tree, and whether it has guessed.
    is_on_same_tree: bool,
    is_among_guesses: bool,
    /// While it waits for an inner `grab`: how many turns that has had, and what keeps its search.
    grab: (u32, Option<Finding>),
}

impl DepthFirst {
    pub fn new(start: Rc<Start>) -> Self {
        Self { start: Some(start), ..Self::default() }
    }

    /// Hears that the main search has come to a fork, by a step of so much fuel.
    #[inline]
    pub fn hear_of(&mut self, context: &Context<'_>, main: &Walker, branch: &Branch, fork: &Fork, fuel: u64) {
        let machine = &main.machine;
        if self.start.is_none() || fork.choices.len() < 2 {
            return;
        }
        self.is_on_same_tree = machine.state.agenda.parked_count() == 1 && machine.state.solver.is_empty();
        self.is_among_guesses = main.has_guessed && machine.has_had_several_goals;
        if machine.has_met_tables || (machine.has_overtaken && self.round.is_none() && !self.start_rounds()) {
            return self.end();
        }
        if self.main.answers > self.head_start.answers && context.streams {
            self.head_start = self.main;
        }
        let fuel = fuel.min(64 * STEP_FUEL);
        (self.main.fuel, self.dearest_path) = (self.main.fuel + fuel, self.dearest_path.max(branch.fuel.get()));
        if self.main.fuel >= self.head_start.fuel + HEAD_START {
            self.credit += (fuel * self.share() / FAVOUR) as i64;
        }
    }

    /// Its fuel for `FAVOUR` of the main search's. On different trees, the rates at which they find answers decide.
    fn share(&self) -> u64 {
        let (own, main) = (u128::from(self.own.answers), u128::from(self.main.answers));
        match (own * u128::from(EVEN_SHARE * self.main.fuel)).cmp(&(main * u128::from(self.own.fuel))) {
            _ if self.round.is_some() => EVEN_SHARE * FAVOUR,
            _ if self.is_favoured() => EVEN_SHARE * FAVOUR * FAVOUR,
            std::cmp::Ordering::Greater => EVEN_SHARE * FAVOUR * FAVOUR,
            std::cmp::Ordering::Less if self.own.fuel > EVEN_SHARE * HEAD_START * FAVOUR => EVEN_SHARE,
            _ => EVEN_SHARE * FAVOUR,
        }
    }

    fn is_favoured(&self) -> bool {
        self.is_on_same_tree && !self.is_among_guesses
    }

    #[inline]
    pub fn is_due(&self) -> bool {
        self.credit >= TURN as i64 && (self.round.is_none() || self.main.fuel >= FUEL_BEFORE_ROUNDS)
    }

    /// Ends it, so that the search can be shared among threads. False if it is the quicker way, or is ahead.
    pub fn stands_down(&mut self) -> bool {
        let is_quicker = self.is_favoured() && self.backtracker.is_some();
        let stands_down = !is_quicker && self.ledger.as_ref().is_none_or(|ledger| ledger.owed == 0);
        if stands_down {
            self.end();
        }
        stands_down
    }

    fn end(&mut self) {
        *self = Self { ledger: self.ledger.take().filter(|ledger| ledger.owed > 0), ..Self::default() };
    }

    /// Hears of an answer of the main search, from a step of so much fuel. False if the backtracker has given it.
    #[inline]
    pub fn is_new(&mut self, context: &Context<'_>, answer: &Answer, fuel: u64) -> bool {
        self.main.answers += 1;
        if self.start.is_some() && (!answer.is_ground() || self.round.is_some() || self.answer_fuel > MOST_ANSWER_FUEL)
        {
            self.end();
        }
        let is_running = self.start.is_some();
        match &mut self.ledger {
            Some(ledger) if is_running || ledger.owed > 0 => {
                if !ledger.debit(context.engine, answer, is_running) {
                    return false;
                }
            }
            _ => self.early_answers.extend(is_running.then(|| answer.clone())),
        }
        self.answer_fuel += if context.streams || self.ledger.is_none() { fuel } else { 0 };
        true
    }

    fn has_answer(&self) -> bool {
        self.main.answers + self.own.answers > 0
    }

    /// False if rounds are of no use.
    fn start_rounds(&mut self) -> bool {
        self.round = Some(Round { bound: 4 * GUESS, rise: GUESS, start: self.own.fuel, last_length: 0 });
        self.backtracker = None;
        self.is_among_guesses && !self.has_answer()
    }

    /// Each round is to take a few times the work of the last, since it goes over that one's ground again.
    fn next_round(&mut self, Round { bound, rise, start, last_length }: Round) {
        let length = self.own.fuel - start;
        let rise = match length {
            _ if length < 2 * last_length => rise + rise.div_ceil(2),
            _ if length > 8 * last_length => rise.div_ceil(2),
            _ => rise,
        };
        self.round = Some(Round {
            bound: bound.saturating_add(rise).min(1 << 24),
            rise: rise.min(1 << 16),
            start: self.own.fuel,
            last_length: length,
        });
        self.backtracker = None;
    }

    pub fn take_turn(&mut self, context: &mut Context<'_>) -> Turn {
        let engine = context.engine;
        if engine.meter.must_stop() {
            return Turn::Halted;
        }
        let ledger = self.ledger.get_or_insert_default();
        self.early_answers.drain(..).for_each(|answer| _ = ledger.debit(engine, &answer, true));
        let begin =
            |start: &Rc<Start>| Backtracker::new(engine, start, self.round.map(|round| round.bound)).map(Box::new);
        let held = if context.streams { self.answer_bytes } else { 0 };
        let room = context.room_for_paths().saturating_mul(BYTES_PER_PATH).min(1 << 31);
        let backtracker = self.backtracker.take().or_else(|| begin(self.start.as_ref()?));
        let Some(backtracker) = backtracker.filter(|backtracker| ((backtracker.bytes() + held) as u64) < room) else {
            self.end();
            return Turn::Over;
        };
        let errors_fail = context.nesting > 0 || self.has_answer() || context.troubles.first_error.is_some();
        let lead = LONGEST_LEAD * if self.is_favoured() { FAVOUR } else { 1 };
        let (before, backtracker) = (engine.meter.fuel.get(), self.backtracker.insert(backtracker));
        if self.round.is_some() && backtracker.path_steps() > TURN + 4 * self.own.fuel.isqrt() {
            backtracker.abandon_path();
        } else if backtracker.path_steps() > TURN + lead * self.dearest_path {
            self.credit = 0;
            if self.is_among_guesses && self.round.is_none() && !self.start_rounds() {
                self.end();
            }
            return Turn::Over;
        }
        let mut pause = backtracker.run(engine, TURN, errors_fail);
        if let (Pause::GivenUp | Pause::Error, Some(_)) = (&pause, self.round) {
            backtracker.abandon_path();
            (pause, self.credit) = (Pause::Spent, self.credit - TURN as i64 / 8);
        }
        let has_cut_off = backtracker.has_cut_off;
        let turn = match pause {
            Pause::Answer(answer, cells) => self.take_answer(engine, answer, cells),
            Pause::Grab(site, args) => self.run_grab(context, site, args),
            Pause::Finished if !has_cut_off => {
                *self = Self::default();
                return Turn::Finished;
            }
            other => {
                match (other, self.round) {
                    (Pause::Spent, _) => {}
                    (Pause::Error, _) => self.credit = 0,
                    (Pause::Finished, Some(round)) => self.next_round(round),
                    _ => self.end(),
                }
                Turn::Over
            }
        };
        let fuel = 1 + engine.meter.fuel.get() - before;
        (self.credit, self.own.fuel) = (self.credit - fuel as i64, self.own.fuel + fuel);
        turn
    }

    /// An answer with unknowns is given only if it is the first, since the ledger is dear for those.
    fn take_answer(&mut self, engine: &Engine, answer: Answer, cells: usize) -> Turn {
        let is_last = !answer.is_ground() || self.round.is_some();
        let is_given = !(is_last && self.has_answer()) && self.ledger.get_or_insert_default().credit(engine, &answer);
        (self.own.answers, self.answer_bytes) =
            (self.own.answers + 1, self.answer_bytes + BYTES_PER_CELL * (2 + cells));
        if is_last {
            self.end();
        }
        if is_given { Turn::Answer(answer) } else { Turn::Over }
    }

    fn run_grab(&mut self, context: &mut Context<'_>, site: SiteId, args: Vec<Value>) -> Turn {
        match (inner::list_for(context, site, args, inner::FIRST_TURN << self.grab.0.min(30)), &mut self.backtracker) {
            (Ok(Finding::List(list)), Some(backtracker)) => {
                backtracker.take_list(list);
                self.grab = (0, None);
            }
            (Ok(finding @ Finding::Unfinished(_)), _) => self.grab = (self.grab.0 + 1, Some(finding)),
            (Err(Stop::Halt), _) => return Turn::Halted,
            _ => self.end(),
        }
        Turn::Over
    }
}
