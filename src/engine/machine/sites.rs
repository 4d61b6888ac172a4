//! A `match`, `if` or `either` that its tests in line could not decide. It takes the one arm left, or parks.

mod estimate;
mod interval;

use smallvec::SmallVec;

use self::estimate::estimate;
use self::interval::Interval;
use super::fork::Choices;
use super::lookahead::Survey;
use super::probing::{Look, Unknowns};
use super::{BOOLEAN, Choice, Machine, near_faults};
use crate::core::{CtorId, Order};
use crate::engine::Engine;
use crate::engine::code::{
    Block, BlockId, Entry, Knowledge, MASKED_ROWS, Mode, Otherwise, Probe, Procedure, RowPattern, Site, SiteId,
    SiteKey, rows_in,
};
use crate::engine::state::{Cause, GoalId, Readiness, State, Step, Task};
use crate::engine::value::{Value, Var};
use crate::solver::Relation;

/// What is left to do about an arm that must not fit.
enum Refutation {
    Nothing,
    /// Its pattern fits, so its guard must be false.
    Guard(BlockId),
    /// It fits unless this unknown lacks this head.
    Exclude(Var, Value),
    Wait(Unknowns),
}

/// Surveys a site, and lists the unknowns that could close an open row. A wanted term that has become a Boolean has
/// code of its own, so the mode may change.
#[inline(never)]
fn survey<'a>(look: &mut Look<'a>, site: &'a Site, mode: Mode, among: u64) -> (Survey, Mode) {
    let mode = mode.refined(|| look.state.resolve(&look.frame()[site.width()]).truth());
    (look.survey(site, mode, among), mode)
}

/// Goals that force each other into their last arms can go on for ever. After this many, an informed goal goes first.
const FORCED_IN_A_STEP: u32 = 32;

impl Machine {
    /// Changes the top frame.
    #[inline(never)]
    pub(super) fn choose(&mut self, engine: &Engine, id: SiteId, block: &Block, base: usize) -> Step {
        let site = engine.site(id);
        if self.is_under_try() {
            return self.choose_in_order(engine, id, base);
        }
        let end = base + site.width() + usize::from(block.mode == Mode::Term);
        if block.mode == Mode::Term && self.state.is_integer(&self.stack[end - 1]) {
            let estimate = self.estimate_result(engine, site, &self.stack[base..end]);
            self.bound_result(engine, site, &self.stack[end - 1].clone(), estimate)?;
        }
        let mut look = Look::new(engine, &self.state, &self.stack[base..end]);
        let (surveyed, watched) = (survey(&mut look, site, block.mode, u64::MAX), look.unknowns);
        if self.state.has_refused() {
            self.state.note_near_fault(near_faults::in_rows(
                engine,
                &self.state,
                site,
                surveyed.1,
                &self.stack[base..end],
            ));
        }
        match surveyed {
            (Survey::Enter(row, entry), mode) => {
                self.switch_to(engine, engine.block_of(Procedure::Arm(id, row, entry), mode))
            }
            (Survey::Unmatched, _) => return self.raise_unmatched(engine, site, self.stack[base..end].to_vec()),
            (Survey::Hopeless, mode) => {
                return self.state.fail(|| Cause::no_arm(id, mode, &self.stack[base..end]));
            }
            (Survey::Open(open), _)
                if self.state.agenda.parked_count() <= 1
                    && block.mode != Mode::Value
                    && self.is_worth_holding(engine, id, &self.stack[base..end], open) =>
            {
                self.top().pc = 0;
                self.hold_choice(engine, open);
            }
            (Survey::Open(open), _) => {
                let result = (block.mode == Mode::Value).then(|| self.state.store.fresh());
                let task = Task::Choose(id, if result.is_some() { Mode::Term } else { block.mode });
                let args = self.stack[base..end].iter_mut().map(Value::take).chain(result.clone());
                let goal = self.state.agenda.park(task, Readiness::Fork(open), self.state.origin, args);
                self.note_parked(goal);
                self.watch_choice(goal, &watched);
                if let (Some(frame), Some(result)) = (self.frames.pop(), result) {
                    self.deliver(frame, result);
                }
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn watch_choice(&mut self, goal: GoalId, unknowns: &[Var]) {
        unknowns.iter().for_each(|&unknown| self.state.watch(unknown, goal));
        if let (Task::Choose(_, Mode::Term), Some(wanted)) =
            (self.state.agenda[goal].task, self.state.agenda.args(goal).last())
            && let Some(root) = self.state.resolve(wanted).var().filter(|root| !unknowns.contains(root))
        {
            self.state.watch(root, goal);
        }
    }

    /// Under a `try` there is no look-ahead, and all that follows waits for the first thing that is in doubt.
    fn choose_in_order(&mut self, engine: &Engine, id: SiteId, base: usize) -> Step {
        let site = engine.site(id);
        let frame = &self.stack[base..base + site.width()];
        let mut look = Look::new(engine, &self.state, frame);
        let row = look.first_row(site);
        let question = look.question().map(|(unknown, probe)| (unknown, probe.head().0));
        drop(look);
        if self.state.has_refused() {
            self.state.note_near_fault(near_faults::in_rows(engine, &self.state, site, Mode::Value, frame));
        }
        match (row, question) {
            (None, _) => return self.raise_unmatched(engine, site, frame.to_vec()),
            (Some(row), None) => {
                self.switch_to(engine, engine.block_of(Procedure::Arm(id, row, Entry::Fitted), Mode::Value))
            }
            (_, Some((unknown, head))) => {
                self.top().pc = 0;
                self.wait_for(engine, Value::unknown(unknown), Some(head));
            }
        }
        Ok(())
    }

    fn raise_unmatched(&mut self, engine: &Engine, site: &Site, mut frame: Vec<Value>) -> Step {
        if matches!(site.rows[0].patterns[0], RowPattern::Truth(_)) && self.state.resolve(&frame[0]).truth().is_none() {
            return self.state.fault(BOOLEAN, &frame[0]);
        }
        let subjects = &mut frame[usize::from(matches!(site.key, SiteKey::Guard(..)))..site.subjects as usize];
        match site.otherwise {
            Otherwise::RaiseAgain => self.raise(engine, subjects[subjects.len() - 1].take(), true),
            _ => self.raise_no_match(engine, subjects.iter().cloned().collect()),
        }
    }

    pub(super) fn raise_no_match(&mut self, engine: &Engine, subjects: SmallVec<[Value; 2]>) -> Step {
        let raised = self.raise(engine, Value::atom(CtorId::NO_MATCH), false);
        self.unmatched = subjects;
        raised
    }

    /// None unless the site could recurse for ever, and has been given an integer that may bound its result.
    fn estimate_result(&self, engine: &Engine, site: &Site, frame: &[Value]) -> Option<Interval> {
        let is_of_use = frame[site.subjects as usize..site.width()].iter().any(|value| self.state.is_integer(value))
            && (self.knowledge_of_site(engine, site, frame, u64::MAX) == Knowledge::Guess || engine.is_in_tabled(site));
        // A site with no result at all is left to run, and to tell of its errors.
        is_of_use.then(|| estimate(engine, &self.state, site, frame)).filter(|&estimate| estimate != Interval::EMPTY)
    }

    pub(super) fn hold_within(&mut self, wanted: &Value, range: Option<(Option<Value>, Option<Value>)>) -> Step {
        let (least, greatest) = range.unwrap_or_default();
        least.map_or(Ok(()), |least| self.state.relate(Relation::AtMost, &least, wanted))?;
        greatest.map_or(Ok(()), |greatest| self.state.relate(Relation::AtMost, wanted, &greatest))
    }

    /// Holds a wanted integer within what the enclosing function is known to return, and within an estimate.
    fn bound_result(&mut self, engine: &Engine, site: &Site, wanted: &Value, estimate: Option<Interval>) -> Step {
        self.hold_within(wanted, engine.result_range(site.key.expr()))?;
        let Some(estimate) = estimate else { return Ok(()) };
        for (order, bound) in [(Order::AtLeast, estimate.low()), (Order::AtMost, estimate.high())] {
            if let Some(bound) = bound.map(Value::int)
                && self.state.order_is_settled(order, wanted, &bound) != Some(true)
            {
                self.state.post_order(order, wanted, &bound)?;
            }
        }
        let zero = Value::int(0);
        if !estimate.has_zero() && self.state.resolve(wanted).var().is_none_or(|root| self.state.admits(root, &zero)) {
            self.state.relate(Relation::NotEqual, wanted, &zero)?;
        }
        Ok(())
    }

    pub(super) fn review_choice(&mut self, engine: &Engine, goal: GoalId, id: SiteId, mode: Mode) -> Step {
        let site = engine.site(id);
        if mode == Mode::Term && self.state.is_integer(&self.state.agenda.args(goal)[site.width()]) {
            let estimate = self.estimate_result(engine, site, self.state.agenda.args(goal));
            self.bound_result(engine, site, &self.result_of(goal), estimate)?;
        }
        // An arm of a `match` that was dropped can still be the first that fits, so those are all looked at again.
        let among = match self.state.agenda[goal].readiness {
            Readiness::Fork(open) if !site.takes_first() => open,
            _ => u64::MAX,
        };
        let frame = self.state.agenda.args(goal);
        let mut look = Look::new(engine, &self.state, frame);
        let (surveyed, watched) = (survey(&mut look, site, mode, among), look.unknowns);
        if self.state.has_refused() {
            self.state.note_near_fault(near_faults::in_rows(engine, &self.state, site, surveyed.1, frame));
        }
        let frame = self.state.agenda.args(goal);
        match surveyed {
            (Survey::Enter(_, Entry::Forced), _) if self.forced >= FORCED_IN_A_STEP => {
                self.state.agenda.set_readiness(goal, Readiness::Ready);
                Ok(())
            }
            (Survey::Enter(row, entry), mode) => {
                self.forced += u32::from(entry == Entry::Forced);
                self.run_goal(engine, goal, engine.block_of(Procedure::Arm(id, row, entry), mode), false)
            }
            (Survey::Unmatched, _) => self.raise_unmatched(engine, site, frame.to_vec()),
            (Survey::Hopeless, mode) => {
                let cause = if self.state.explains { Cause::no_arm(id, mode, frame) } else { Cause::Unstated };
                self.state.fail(|| cause)
            }
            (Survey::Open(open), _) => {
                self.state.agenda.set_readiness(goal, Readiness::Fork(open));
                self.watch_choice(goal, &watched);
                Ok(())
            }
        }
    }

    /// The rows among which a parked site forks.
    #[inline]
    pub(super) fn open_arms(&self, engine: &Engine, goal: GoalId, site: &Site, mode: Mode) -> Choices {
        let mut arms = Choices::new();
        match self.state.agenda[goal].readiness {
            Readiness::Fork(open) if site.rows.len() <= MASKED_ROWS => {
                rows_in(open).for_each(|row| arms.push(Choice::Arm(goal, row)))
            }
            _ => {
                let rows = Look::new(engine, &self.state, self.state.agenda.args(goal)).open_rows(site, mode);
                arms.extend(rows.into_iter().map(|row| Choice::Arm(goal, row)));
            }
        }
        arms
    }

    pub(super) fn force_arm(&mut self, engine: &Engine, goal: GoalId, row: u32) -> Step {
        let Task::Choose(site, mode) = self.state.agenda[goal].task else { unreachable!("only a site has arms") };
        let mode = mode.refined(|| self.result_of(goal).truth());
        self.run_goal(engine, goal, engine.block_of(Procedure::Arm(site, row, Entry::Forced), mode), true)
    }

    /// Runs a block on a goal's arguments, in the goal's place.
    pub(super) fn run_goal(&mut self, engine: &Engine, goal: GoalId, block: BlockId, forked: bool) -> Step {
        self.take_up(goal, forked);
        self.load(engine, block, []);
        let args = self.state.agenda.args(goal);
        self.stack[1..][..args.len()].clone_from_slice(args);
        self.run(engine).map(drop)
    }

    pub(super) fn refute(&mut self, engine: &Engine, id: SiteId, row: u32, base: usize) -> Step {
        let frame = &self.stack[base..base + engine.site(id).width()];
        match refutation(engine, &self.state, id, row, frame) {
            None => return self.state.fail(|| Cause::Fits(engine.site(id).key.expr())),
            Some(Refutation::Nothing) => {}
            Some(Refutation::Exclude(unknown, head)) => self.state.exclude(&Value::unknown(unknown), &head)?,
            Some(Refutation::Guard(guard)) => {
                let frame: SmallVec<[Value; 8]> = frame.iter().cloned().collect();
                self.push(engine, guard, frame, 0);
                return Ok(());
            }
            Some(Refutation::Wait(unknowns)) => {
                let goal = self.state.agenda.park(
                    Task::Misfit(id, row),
                    Readiness::Last,
                    self.state.origin,
                    frame.iter().cloned(),
                );
                self.note_parked(goal);
                unknowns.into_iter().for_each(|unknown| self.state.watch(unknown, goal));
            }
        }
        Ok(())
    }

    pub(super) fn review_misfit(&mut self, engine: &Engine, goal: GoalId, id: SiteId, row: u32) -> Step {
        let frame = self.state.agenda.args(goal);
        match refutation(engine, &self.state, id, row, frame) {
            None => return self.state.fail(|| Cause::Fits(engine.site(id).key.expr())),
            Some(Refutation::Nothing) => self.take_up(goal, false),
            Some(Refutation::Exclude(unknown, head)) => {
                self.take_up(goal, false);
                self.state.exclude(&Value::unknown(unknown), &head)?;
            }
            Some(Refutation::Guard(guard)) => self.run_goal(engine, goal, guard, false)?,
            Some(Refutation::Wait(unknowns)) => {
                unknowns.into_iter().for_each(|unknown| self.state.watch(unknown, goal))
            }
        }
        Ok(())
    }
}

/// None if the row fits, come what may.
fn refutation(engine: &Engine, state: &State, id: SiteId, row: u32, frame: &[Value]) -> Option<Refutation> {
    let site = engine.site(id);
    let mut look = Look::new(engine, state, frame);
    if !look.row_fits(site, row) {
        return Some(Refutation::Nothing);
    }
    let is_shallow = |probe: &Probe| !matches!(probe, Probe::Ctor { outline, .. } if !outline.is_shallow);
    match (look.question(), site.rows[row as usize].guard) {
        (None, None) => None,
        (None, Some(_)) => {
            Some(Refutation::Guard(engine.block_of(Procedure::Arm(id, row, Entry::Refuted), Mode::FALSE)))
        }
        (Some((unknown, probe)), None) if look.questions == 1 && is_shallow(probe) => {
            Some(Refutation::Exclude(unknown, probe.head().0))
        }
        _ => Some(Refutation::Wait(look.unknowns)),
    }
}
