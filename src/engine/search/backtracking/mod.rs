//! Runs the backtracker through the whole search in Prolog's order, beside the main search.
//!
//! Its steps are many times cheaper, but it can be lost in an endless branch, and it may give up. So the main search goes
//! on, and whichever finishes first ends both. The ledger sees that no answer is repeated. If the backtracker dives
//! without end, it starts again with iterative deepening on the best-first strategy's costs, for as long as that
//! finds more answers than the main search.

mod ledger;
mod share;

use std::rc::Rc;

use self::ledger::Ledger;
use self::share::Share;
use super::branch::{Branch, Walker};
use super::tables::Tables;
use super::{Context, inner};
use crate::engine::Engine;
use crate::engine::answer::Answer;
use crate::engine::backtracker::{Backtracker, Pause};
use crate::engine::code::SiteId;
use crate::engine::machine::{Choice, Finding, Fork, GUESS, Start};
use crate::engine::meter::STEP_FUEL;
use crate::engine::state::Stop;
use crate::engine::value::Value;

const TURN: u64 = 2048;

/// It gives up beyond so many bytes for each path that there is room for. That is an eighth of the memory limit.
const BYTES_PER_PATH: u64 = 256;
/// An inner search cannot go by that limit, so it has less.
const BYTES_PER_INNER_PATH: u64 = 32;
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

#[derive(Clone, Copy)]
struct Round {
    bound: u32,
    /// The last round has given the answers up to this cost.
    last_bound: Option<u32>,
    /// How far the bound has risen for it, the fuel before it, and that of the last.
    rise: u32,
    start: u64,
    last_length: u64,
}

impl Round {
    /// Each round is to take a few times the work of the last, since it goes over that one's ground again.
    fn next(self, start: u64) -> Self {
        let (rise, length) = (self.rise, start - self.start);
        let rise = match length {
            _ if length < 2 * self.last_length => (rise + rise.div_ceil(2)).min(1 << 16),
            _ if length > 8 * self.last_length => rise.div_ceil(2),
            _ => rise,
        };
        Self { bound: (self.bound + rise).min(1 << 24), last_bound: Some(self.bound), rise, start, last_length: length }
    }
}

#[derive(Default)]
pub struct Backtracking {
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
    share: Share,
    /// While it waits for an inner `grab`: how many turns that has had, and what keeps its search.
    grab: (u32, Option<Finding>),
    /// Whether the main search has met tables.
    has_tables: bool,
}

impl Backtracking {
    pub fn new(start: Rc<Start>) -> Self {
        Self { start: Some(start), ..Self::default() }
    }

    /// Hears that the main search has come to a fork, by a step of so much fuel, of which so much was not the machine's own.
    #[inline]
    pub fn hear_of(
        &mut self,
        context: &Context<'_>,
        main: &Walker,
        branch: &Branch,
        fork: &Fork,
        [fuel, aside]: [u64; 2],
    ) {
        let machine = &main.machine;
        if self.start.is_none() {
            return;
        } else if let [Choice::Rest(..)] = fork.choices[..] {
            let state = &machine.state;
            let is_constrained = !state.solver.is_empty() || state.agenda.constraints().next().is_some();
            self.share.earn_by_table(if is_constrained { fuel.saturating_sub(aside) } else { 0 });
        } else if fork.choices.len() < 2 {
            return;
        } else {
            // Most rows end in one step, of which it would not hear.
            let rows = fork.choices.iter().filter(|choice| matches!(choice, Choice::Row(..))).count() as u64;
            self.share.earn(main, branch, fuel + 2 * STEP_FUEL * rows, context.streams, self.round.is_some());
        }
        self.has_tables |= machine.has_met_tables;
        if self.has_tables && (context.is_passive || self.round.is_some() || machine.has_overtaken) {
            self.end();
        } else if machine.has_overtaken {
            self.start_rounds();
        }
    }

    #[inline]
    pub fn is_due(&self) -> bool {
        self.share.allows(TURN, self.round.is_some())
    }

    /// Ends it, so that the search can be shared among threads. False if it is the quicker way, or is ahead.
    pub fn stands_down(&mut self) -> bool {
        let is_quicker = self.share.is_on_same_tree && self.backtracker.is_some();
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
        self.share.main.answers += 1;
        let is_beaten =
            if self.round.is_some() { self.share.main.answers > self.share.own.answers } else { !answer.is_ground() };
        if self.start.is_some() && (is_beaten || self.answer_fuel > MOST_ANSWER_FUEL) {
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

    /// The program's order has been seen to be lost. It goes on in rounds, or else ends.
    fn start_rounds(&mut self) {
        if self.round.is_some() {
            return;
        }
        if !self.share.is_among_guesses || self.share.has_answer() || self.has_tables {
            self.end();
        } else {
            self.round = Some(Round {
                bound: 4 * GUESS,
                last_bound: None,
                rise: GUESS,
                start: self.share.own.fuel,
                last_length: 0,
            });
            self.backtracker = None;
        }
    }

    /// The backtracker, unless it has no room or cannot start.
    fn take_up(&mut self, context: &Context<'_>) -> Option<Box<Backtracker>> {
        let ledger = self.ledger.get_or_insert_default();
        self.early_answers.drain(..).for_each(|answer| _ = ledger.debit(context.engine, &answer, true));
        let bound = self.round.map(|round| round.bound);
        let begin = || Backtracker::new(context.engine, self.start.as_ref()?, bound).map(Box::new);
        let held = if context.streams { self.answer_bytes } else { 0 };
        let bytes = if context.nesting == 0 { BYTES_PER_PATH } else { BYTES_PER_INNER_PATH };
        let room = context.room_for_paths().saturating_mul(bytes).min(1 << 31);
        self.backtracker.take().or_else(begin).filter(|backtracker| ((backtracker.bytes() + held) as u64) < room)
    }

    pub fn take_turn(&mut self, context: &mut Context<'_>) -> Turn {
        let (engine, before) = (context.engine, context.engine.meter.fuel.get());
        if engine.meter.must_stop() {
            return Turn::Halted;
        }
        let Some(backtracker) = self.take_up(context) else {
            self.end();
            return Turn::Over;
        };
        let backtracker = self.backtracker.insert(backtracker);
        // A loop makes no guess, so it costs nothing. Rounds follow it ever further, for an ever smaller part of their fuel.
        if self.round.is_some() && backtracker.path_steps() > TURN + 4 * self.share.own.fuel.isqrt() {
            backtracker.abandon_path();
        } else if backtracker.path_steps() > TURN + self.share.longest_path() {
            self.share.waive();
            if self.share.is_among_guesses {
                self.start_rounds();
            }
            return Turn::Over;
        }
        let errors_fail = context.nesting > 0 || self.share.has_answer() || context.troubles.first_error.is_some();
        let mut turn = Turn::Over;
        if self.has_tables {
            backtracker.read_tables(Rc::<Tables>::downgrade(&context.inner.tables(context.strategy)));
        }
        match (backtracker.run(engine, TURN, errors_fail), self.round) {
            (Pause::Spent, _) => {}
            (Pause::Answer(..), Some(round))
                if self.share.own.answers > 0 && Some(backtracker.cost) <= round.last_bound => {}
            (Pause::Answer(answer, cells), _) => turn = self.take_answer(engine, answer, cells),
            (Pause::Grab(site, args), _) => turn = self.run_grab(context, site, args),
            (Pause::Table(table), _) => {
                self.share.spend(1 + engine.meter.fuel.get() - before);
                return self.fill(context, table);
            }
            // An answer that it has passed over for its cost may be one that no earlier round got to.
            (Pause::Finished, Some(_)) if !backtracker.has_cut_off && self.share.own.answers > 0 => self.end(),
            (Pause::Finished, _) if !backtracker.has_cut_off => {
                *self = Self::default();
                return Turn::Finished;
            }
            (Pause::Finished, Some(round)) => {
                (self.round, self.backtracker) = (Some(round.next(self.share.own.fuel)), None)
            }
            // Such paths are charged for more than they take, so that rounds which meet little else take little time.
            (Pause::GivenUp | Pause::Error, Some(_)) => {
                backtracker.abandon_path();
                self.share.spend(TURN / 8);
            }
            (Pause::Error, None) => self.share.waive(),
            (Pause::Finished | Pause::GivenUp, None) => self.end(),
        }
        self.share.spend(1 + engine.meter.fuel.get() - before);
        turn
    }

    /// Outside rounds, an answer with unknowns is its last, and is given only if it is the first. It is likely to be one of
    /// endlessly many, and depth first those would all come from one branch.
    fn take_answer(&mut self, engine: &Engine, answer: Answer, cells: usize) -> Turn {
        let is_last = !answer.is_ground() && self.round.is_none();
        let is_given =
            !(is_last && self.share.has_answer()) && self.ledger.get_or_insert_default().credit(engine, &answer);
        (self.share.own.answers, self.answer_bytes) =
            (self.share.own.answers + 1, self.answer_bytes + BYTES_PER_CELL * (2 + cells));
        if is_last {
            self.end();
        }
        if is_given { Turn::Answer(answer) } else { Turn::Over }
    }

    /// The main search needs much the same tables, so their fuel does not count against its rate of answers.
    fn fill(&mut self, context: &mut Context<'_>, table: u32) -> Turn {
        let (engine, tables) = (context.engine, context.inner.tables(context.strategy));
        let (before, aside) = (engine.meter.fuel.get(), engine.meter.side_fuel.get());
        let until = before + TURN.max(self.share.credit());
        let is_free =
            if tables.is_full(table) { Ok(false) } else { tables.fill(engine, table, context.nesting, until) };
        tables.tell(context.troubles, context.nesting == 0);
        let aside = engine.meter.side_fuel.get() - aside;
        self.share.pay_for_table((engine.meter.fuel.get() - before).saturating_sub(aside), aside);
        match is_free {
            Ok(true) => {}
            Err(Stop::Halt) => return Turn::Halted,
            _ => self.end(),
        }
        Turn::Over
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
