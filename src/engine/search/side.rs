//! The side search: fair conjunction at a bounded price.
//!
//! The main search keeps to the left-most goal, which is what programs ordered by hand need. Beside it, in each
//! *region* (a largest subtree that has released no answer), depth-first searches give every goal its turn. If
//! one finishes, it replaces the region. Nothing repeats, since the region had released nothing.

use std::rc::Rc;

use super::Context;
use super::branch::{Branch, Outcome, Walker};
use crate::engine::answer::Answer;
use crate::engine::machine::Policy;
use crate::engine::meter::STEP_FUEL;
use crate::engine::{Engine, Integers, Undecided};

/// The main search spends this much in a region before the side search starts there.
const FIRST_TURN: u64 = 64 * STEP_FUEL;

/// Each side search may use one part in this many of what the main search has spent in its region.
pub const SIDE_SHARE: u64 = 20;

pub struct Side {
    pub root: Rc<Branch>,
    /// The branches still to try, the next one last.
    pub frontier: Vec<Rc<Branch>>,
    pub answers: Vec<(Answer, Rc<Branch>)>,
    pub undecided: Option<Undecided>,
    policy: Policy,
    used: u64,
}

/// A region has three side searches, with different guesses at a good order.
pub struct Sides {
    all: [Side; 3],
    next_turn: u64,
}

impl Sides {
    fn new(engine: &Engine, region: &Branch) -> Box<Self> {
        // They start from a twin of the region's root, so that their branches outlive the region's.
        let twin = || region.twin();
        // To share one spares them replays, but an observer expects each branch to be tried once.
        let shared = engine.observer().is_none().then(twin);
        let side = |policy| {
            let root = shared.clone().unwrap_or_else(twin);
            Side { frontier: vec![root.clone()], root, answers: Vec::new(), undecided: None, policy, used: 0 }
        };
        let policies =
            [Policy::Fair(region.depth + 1), Policy::Backwards(region.depth), Policy::Informed(region.depth)];
        // That first step can be a long computation, so they wait until they can pay for it.
        Box::new(Self { all: policies.map(side), next_turn: SIDE_SHARE * region.own_cost() })
    }
}

/// The walker that all side searches share. A store each would cost a copy of the path for every region.
#[derive(Default)]
pub struct SideSearches(Option<Box<Walker>>);

impl SideSearches {
    /// Notes that the main search has spent `fuel` in a region. Returns its side search, if that has now won.
    #[inline]
    pub fn keep_up(
        &mut self,
        context: &mut Context<'_>,
        region: &Rc<Branch>,
        fuel: u64,
        wanted: u64,
        integers: Integers,
    ) -> Option<Side> {
        let spent = region.spent.get() + fuel;
        region.spent.set(spent);
        if spent < FIRST_TURN {
            return None;
        }
        let mut sides = region.side.take().unwrap_or_else(|| Sides::new(context.engine, region));
        if spent >= sides.next_turn {
            sides.next_turn = spent + spent / 2;
            let walker = self.0.get_or_insert_with(|| Box::new(Walker::new(context.engine, integers)));
            walker.machine.quiet = true;
            let meter = &context.engine.meter;
            let main_fuel = meter.fuel.get() - meter.side_fuel.get();
            let winner = sides.all.iter_mut().position(|side| side.take_turn(context, walker, region, wanted));
            meter.side_fuel.set(meter.fuel.get() - main_fuel);
            if let Some(winner) = winner {
                return sides.all.into_iter().nth(winner);
            }
        }
        region.side.set(Some(sides));
        None
    }

    /// Leaves a region that has been replaced.
    pub fn retreat(&mut self, depth: u32) {
        self.0.iter_mut().for_each(|walker| walker.retreat(depth));
    }
}

impl Side {
    fn fuel_left(&self, spent: u64) -> u64 {
        (spent / SIDE_SHARE).saturating_sub(self.used)
    }

    /// Returns whether it has finished, or has all the answers that are `wanted`.
    fn take_turn(&mut self, context: &mut Context<'_>, walker: &mut Walker, region: &Branch, wanted: u64) -> bool {
        let (engine, spent) = (context.engine, region.spent.get());
        if self.fuel_left(spent) == 0
            || self.frontier.last().is_some_and(|next| !walker.can_reach(next, self.fuel_left(spent)))
        {
            return false;
        }
        while let Some(branch) = self.frontier.pop_if(|_| (self.answers.len() as u64) < wanted) {
            let before = engine.meter.fuel.get();
            let until = context.until.min(before + self.fuel_left(spent));
            match walker.visit(&mut context.until(until), &branch, self.policy).0 {
                Outcome::Failed => {}
                Outcome::Halted => {
                    self.frontier.push(branch);
                    return false;
                }
                Outcome::Undecided(why) => drop(self.undecided.get_or_insert(why)),
                Outcome::Answer(answer) => self.answers.push((answer, branch.clone())),
                Outcome::Fork(fork) => self.frontier.extend(branch.children(fork).rev()),
            }
            // Picking a goal fairly means looking at them all, and an endless dive must not fill the memory.
            let goals = u64::from(walker.machine.state.agenda.parked_count());
            self.used += engine.meter.fuel.get() - before + goals / 8 + u64::from(branch.depth - region.depth) / 256;
            if self.fuel_left(spent) == 0 {
                break;
            }
        }
        self.frontier.is_empty() || self.answers.len() as u64 >= wanted
    }
}
