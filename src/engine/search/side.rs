//! Side searches: other orders of goals, at a bounded price.
//!
//! The main search takes the goal that is best known, and may never get to one that would end it. Beside it, in each
//! *region* (a largest subtree that has released no answer), the best-first strategy runs with other policies. One that
//! finishes replaces the region. Nothing repeats, since the region had released nothing.

mod untabled;

use std::rc::Rc;

pub use self::untabled::Untabled;
use super::Context;
use super::branch::{Branch, Outcome, Walker};
use crate::engine::Undecided;
use crate::engine::answer::Answer;
use crate::engine::machine::{Choice, Machine, Policy, Reading};
use crate::engine::meter::STEP_FUEL;

/// The main search spends this much in a region before the side search starts there.
const FIRST_TURN: u64 = 64 * STEP_FUEL;

/// A side search may use one part in this many of what the main search has spent in its region.
pub const SIDE_SHARE: u64 = 16;

pub struct Side {
    pub root: Rc<Branch>,
    policy: Policy,
    /// The branches still to try, the next one last.
    pub frontier: Vec<Rc<Branch>>,
    /// Those that cost more than `bound`, and wait for the next round.
    pub later: Vec<Rc<Branch>>,
    bound: u32,
    pub answers: Vec<(Answer, Rc<Branch>)>,
    pub undecided: Option<Undecided>,
    /// Whether it has met something that keeps it from taking the region's place.
    has_lost: bool,
    /// Whether its answers are only looked at, and may hold repeats that tables would take away.
    may_repeat: bool,
    used: u64,
    /// What the main search will have spent in the region by its next turn.
    next_turn: u64,
}

/// A region's side search for each policy.
pub type Sides = [Option<Side>; 4];

/// The walkers that the side searches of all regions share. A store each would cost a copy of the path for every region.
#[derive(Default)]
pub struct SideSearches([Option<Box<Walker>>; 4]);

impl SideSearches {
    /// Notes that the main search, on `main`, has spent `fuel` in a region. Returns a side search that has now won.
    #[inline]
    pub fn keep_up(
        &mut self,
        context: &mut Context<'_>,
        region: &Rc<Branch>,
        fuel: u64,
        wanted: u64,
        main: &Walker,
    ) -> Option<Side> {
        let spent = region.spent.get() + fuel;
        region.spent.set(spent);
        if spent < FIRST_TURN {
            return None;
        }
        let mut sides = region.sides.take().unwrap_or_default();
        let Machine { has_overtaken, has_had_several_goals, has_met_tables, .. } = main.machine;
        let policies = [
            Some((Policy::Fair(region.depth), Reading::Usual)),
            (has_overtaken || has_met_tables).then_some((Policy::Leftmost, Reading::General)),
            (has_had_several_goals || has_met_tables).then_some((Policy::Rightmost, Reading::Reversed)),
            has_met_tables.then_some((Policy::Fair(region.depth), Reading::Unfolded)),
        ];
        for ((policy, place), walker) in policies.into_iter().zip(sides.iter_mut()).zip(&mut self.0) {
            let Some((policy, reading)) = policy else { continue };
            let side = place.get_or_insert_with(|| Side::new(region, policy));
            let has_won = side.is_due(spent) && {
                let walker = walker_of(walker, context, main, reading);
                // To find the very first answer shows that its order of goals is the better one.
                side.take_turn(context, walker, spent, if region.parent.is_none() { 1 } else { wanted })
            };
            if has_won {
                return place.take();
            }
        }
        region.sides.set(Some(sides));
        None
    }

    /// Leaves a region that has been replaced.
    pub fn retreat(&mut self, depth: u32) {
        self.0.iter_mut().flatten().for_each(|walker| walker.retreat(depth));
    }
}

/// Whether the path will make no more calls. The finite solver's later turns do not count, since one cannot be taken again.
fn ends_its_calls(outcome: &Outcome) -> bool {
    match outcome {
        Outcome::Fork(fork) => matches!(fork.choices[..], [Choice::Finite(_)]),
        outcome => matches!(outcome, Outcome::Answer(_)),
    }
}

fn walker_of<'w>(
    place: &'w mut Option<Box<Walker>>,
    context: &Context<'_>,
    main: &Walker,
    reading: Reading,
) -> &'w mut Walker {
    let walker = place.get_or_insert_with(|| Box::new(Walker::new(context.engine, main.integers)));
    (walker.machine.quiet, walker.reading) = (true, reading);
    if reading == Reading::Unfolded && main.handover.is_some() {
        walker.handover.get_or_insert_default();
    }
    walker
}

impl Side {
    fn new(region: &Branch, policy: Policy) -> Self {
        // It starts from a twin of the region's root, so that its branches outlive the region's. That first step can be
        // a long computation, so it waits until it can pay for it.
        let (root, next_turn) = (region.twin(), SIDE_SHARE * region.own_fuel());
        Self {
            policy,
            frontier: vec![root.clone()],
            later: Vec::new(),
            bound: root.cost.get(),
            root,
            answers: Vec::new(),
            undecided: None,
            has_lost: false,
            may_repeat: false,
            used: 0,
            next_turn,
        }
    }

    /// Once it has put off its share of the `room` for paths, it goes depth first.
    fn next(&mut self, room: u64) -> Option<Rc<Branch>> {
        loop {
            match self.frontier.pop() {
                Some(branch) if branch.cost.get() > self.bound && (self.later.len() as u64) < room / SIDE_SHARE => {
                    self.later.push(branch)
                }
                Some(branch) => return Some(branch),
                None => {
                    self.bound = self.later.iter().map(|branch| branch.cost.get()).min()?;
                    self.frontier.extend(self.later.drain(..).rev());
                }
            }
        }
    }

    fn fuel_left(&self, spent: u64) -> u64 {
        (spent / SIDE_SHARE).saturating_sub(self.used)
    }

    fn is_due(&self, spent: u64) -> bool {
        spent >= self.next_turn && !self.has_lost
    }

    /// Returns whether it has finished, or has all the answers that are `wanted`. The main search has `spent` so much.
    fn take_turn(&mut self, context: &mut Context<'_>, walker: &mut Walker, spent: u64, wanted: u64) -> bool {
        let meter = &context.engine.meter;
        let main_fuel = meter.fuel.get() - meter.side_fuel.get();
        self.next_turn = spent + spent / 2;
        let has_won = self.go_on(context, walker, spent, wanted);
        meter.side_fuel.set(meter.fuel.get() - main_fuel);
        has_won
    }

    fn go_on(&mut self, context: &mut Context<'_>, walker: &mut Walker, spent: u64, wanted: u64) -> bool {
        let engine = context.engine;
        if self.fuel_left(spent) == 0
            || self.frontier.last().is_some_and(|next| !walker.can_reach(next, self.fuel_left(spent)))
        {
            return false;
        }
        while (self.answers.len() as u64) < wanted
            && let Some(branch) = self.next(context.room_for_paths())
        {
            let before = engine.meter.fuel.get();
            let until = context.until.min(before + self.fuel_left(spent));
            let outcome = match walker.visit(&mut context.until(until), &branch, self.policy).0 {
                outcome if ends_its_calls(&outcome) && walker.machine.note_instances(engine).is_err() => {
                    Outcome::Halted
                }
                Outcome::Solutions(answers, fork) => {
                    self.answers.extend(answers.into_iter().map(|answer| (answer, branch.clone())));
                    fork.map_or(Outcome::Failed, Outcome::Fork)
                }
                Outcome::Rows(row_choice, rows) => {
                    let answers = row_choice
                        .answers(engine, rows)
                        .map(|all| self.answers.extend(all.map(|each| (each, branch.clone()))));
                    answers.map_or_else(|fork| Outcome::Fork(*fork), |()| Outcome::Failed)
                }
                outcome => outcome,
            };
            match outcome {
                Outcome::Failed => {}
                Outcome::Rows(..) | Outcome::Table(_) | Outcome::Solutions(..) => unreachable!("it is a side search"),
                Outcome::Halted => {
                    self.frontier.push(branch);
                    return false;
                }
                Outcome::Undecided(why) => drop(self.undecided.get_or_insert(why)),
                Outcome::Answer(answer) => self.answers.push((answer, branch.clone())),
                Outcome::Fork(fork) => {
                    // It is no more bound to the written order of arms than to that of goals.
                    let cost = branch.cost.get() + fork.cost;
                    self.frontier.extend(branch.children(fork).rev().inspect(|child| child.cost.set(cost)));
                }
            }
            // Unfolded calls give their results more than once. And another order can ask a table what it cannot decide.
            if (walker.reading == Reading::Unfolded && !self.may_repeat && !self.answers.is_empty())
                || (walker.machine.has_met_tables && self.undecided.is_some())
            {
                *self = Self { has_lost: true, ..Self::new(&self.root, self.policy) };
                return false;
            }
            // Picking a goal fairly means looking at them all, and an endless dive must not fill the memory.
            let goals = u64::from(walker.machine.state.agenda.parked_count());
            self.used += engine.meter.fuel.get() - before + goals / 8 + u64::from(branch.depth - self.root.depth) / 256;
            if self.fuel_left(spent) == 0 {
                break;
            }
        }
        (self.frontier.is_empty() && self.later.is_empty()) || self.answers.len() as u64 >= wanted
    }
}
