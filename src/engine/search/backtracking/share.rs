//! How much fuel the backtracker gets for the main search's.

use std::cmp::Ordering;

use crate::engine::meter::STEP_FUEL;
use crate::engine::search::{Branch, Walker};

/// The main search has this much to itself: at the start, and after each answer that is wanted at once. Answers that
/// come quicker need no help, and depth first they might all come from one endless branch.
const HEAD_START: u64 = 512 * STEP_FUEL;

/// In the time that the main search takes for one unit of fuel, the backtracker takes about this many.
const EVEN: u64 = 8;

/// The one that is seen to do better gets this many times as long as the other.
const FAVOUR: u64 = 16;

/// A path is likely to be endless once it takes this many times the fuel of the main search's dearest.
const LONGEST_LEAD: u64 = 4;

/// The fuel that one of the two has had, and the answers that it has found.
#[derive(Clone, Copy, Default)]
pub struct Tally {
    pub fuel: u64,
    pub answers: u64,
}

#[derive(Default)]
pub struct Share {
    /// In parts of a unit of fuel, of which there are `FAVOUR`.
    credit: i64,
    pub own: Tally,
    pub main: Tally,
    /// The main search's tally as its head start began, and the fuel of its dearest path.
    head_start: Tally,
    dearest_path: u64,
    table_fuel: u64,
    /// Whether the main search has only one goal to fork, and so goes through the same tree.
    pub is_on_same_tree: bool,
    /// Whether it has guessed, and has had goals to choose among.
    pub is_among_guesses: bool,
}

impl Share {
    /// The main search has come to a fork, by a step of so much fuel.
    #[inline]
    pub fn earn(&mut self, main: &Walker, branch: &Branch, fuel: u64, streams: bool, is_in_rounds: bool) {
        let state = &main.machine.state;
        self.is_among_guesses = main.has_guessed && main.machine.has_had_several_goals;
        self.is_on_same_tree = state.agenda.parked_count() == 1 && state.solver.is_empty() && !self.is_among_guesses;
        if streams && self.main.answers > self.head_start.answers {
            self.head_start = self.main;
        }
        // The machine is no slower at a long computation.
        let fuel = fuel.min(64 * STEP_FUEL);
        (self.main.fuel, self.dearest_path) = (self.main.fuel + fuel, self.dearest_path.max(branch.fuel.get()));
        if self.main.fuel >= self.head_start.fuel + HEAD_START {
            let (own, main) = (self.own, self.main);
            let rates = (u128::from(own.answers) * u128::from(EVEN * main.fuel))
                .cmp(&(u128::from(main.answers) * u128::from(own.fuel)));
            let parts = match rates {
                _ if is_in_rounds => 2 * FAVOUR,
                _ if self.is_on_same_tree => FAVOUR * FAVOUR,
                Ordering::Greater => FAVOUR * FAVOUR,
                Ordering::Less if own.fuel > EVEN * FAVOUR * HEAD_START => 1,
                _ => FAVOUR,
            };
            self.credit += (fuel * EVEN * parts) as i64;
        }
    }

    /// Rounds may well find nothing, so a short search has none.
    #[inline]
    pub fn allows(&self, fuel: u64, is_in_rounds: bool) -> bool {
        self.credit >= (FAVOUR * fuel) as i64 && (!is_in_rounds || self.main.fuel >= EVEN * HEAD_START)
    }

    pub fn spend(&mut self, fuel: u64) {
        (self.credit, self.own.fuel) = (self.credit - (FAVOUR * fuel) as i64, self.own.fuel + fuel);
    }

    /// The machine has put this much into the table of a call with constraints. The backtracker asks with none, and its table may be quicker to fill.
    pub fn earn_by_table(&mut self, fuel: u64) {
        self.table_fuel += fuel;
        self.credit += if self.table_fuel > HEAD_START { (2 * fuel * EVEN * FAVOUR) as i64 } else { 0 };
    }

    /// Pays for a table's turn, in which the machine and a backtracker have had so much fuel.
    pub fn pay_for_table(&mut self, machine: u64, own: u64) {
        self.credit -= (FAVOUR * (EVEN * machine + own)) as i64;
    }

    /// The fuel that it is owed.
    pub fn credit(&self) -> u64 {
        self.credit.max(0) as u64 / FAVOUR
    }

    /// Gives up the credit that it has, since it must wait for the main search.
    pub fn waive(&mut self) {
        self.credit = self.credit.min(0);
    }

    /// The steps beyond which a path may be endless. On the same tree, the backtracker is ahead by its share.
    pub fn longest_path(&self) -> u64 {
        LONGEST_LEAD * self.dearest_path * if self.is_on_same_tree { FAVOUR } else { 1 }
    }

    pub fn has_answer(&self) -> bool {
        self.main.answers + self.own.answers > 0
    }
}
