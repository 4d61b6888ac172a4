//! Takes running code off the stack: when it has had its share of calls, or when it must wait for an unknown.

use super::Machine;
use super::hold::Holding;
use crate::core::CtorId;
use crate::engine::Engine;
use crate::engine::code::{Frame, Mode};
use crate::engine::meter::add;
use crate::engine::state::{GoalId, Readiness, Saved, Step, Task, Tries};
use crate::engine::value::Value;

/// The calls in a step. After them, calls park, so that `loop x` starves neither its siblings nor its conjuncts.
const CALLS_IN_A_STEP: u64 = 256;

/// A search's first step has had this many turns, as it were: most of a query's plain evaluation is done there.
const FIRST_STEP_TURNS: u8 = 7;

/// Code that is stating a problem of integers gets more calls, until it has made this many with no new constraint, or
/// that many in all. To park it would post constraints out of their order, on integers that have no bounds yet.
const CALLS_UNTOLD: u64 = 1 << 12;
const MOST_CALLS_ADDED: u64 = 1 << 18;

/// Limits are checked at least this often.
const CALLS_BETWEEN_CHECKS: u64 = 2048;

/// The most registers and list items that are put aside to wait for an inner `grab`.
const MOST_SLOTS_WAITING: u32 = 1024;

#[derive(Default)]
pub(super) struct Allowance {
    /// Calls that can be made before the next check, and how many that was at the last one.
    unchecked: u32,
    granted: u32,
    /// Calls left in this step, as of the last check.
    left: u64,
    turns: u8,
    /// Whether this is plain evaluation that nothing else waits on, until it makes an unknown.
    is_alone: bool,
    /// Whether the result of the running code is already constrained, so that even known code may clash with it.
    is_awaited: bool,
    /// How much the solver had been told at the last check, the calls that have been added for that, and those since it was told more.
    told: usize,
    added: u64,
    untold: u64,
}

/// Tables may have this much fuel for each call that a step has left, and as much in all for each call in plain evaluation.
const TABLE_FUEL_PER_CALL: u64 = 64;
const TABLE_FUEL_ALONE: u64 = 1 << 19;

impl Allowance {
    /// Tells `work` how many calls it may make, and counts those that it made. False if it did nothing.
    pub fn spend_unchecked(&mut self, work: impl FnOnce(u32) -> Option<u32>) -> bool {
        work(self.unchecked).map(|calls| self.unchecked -= calls).is_some()
    }

    /// Counts a call, if it is `counted`. False if it is time for `check_allowance` instead.
    #[inline(always)]
    pub fn take_call(&mut self, counted: bool) -> bool {
        self.unchecked.checked_sub(counted.into()).map(|left| self.unchecked = left).is_some()
    }
}

impl Machine {
    pub(super) fn allow_calls(&mut self, turns: u8) {
        self.allowance = Allowance { left: CALLS_IN_A_STEP << turns, turns, ..Allowance::default() };
    }

    /// `allow_calls`, with the first check put off.
    #[inline]
    pub(super) fn grant_calls(&mut self) {
        let granted = CALLS_IN_A_STEP as u32;
        self.allowance = Allowance { left: CALLS_IN_A_STEP, granted, unchecked: granted, ..Allowance::default() };
    }

    pub(super) fn allow_first_calls(&mut self, is_outermost: bool, mode: Mode) {
        self.allowance = Allowance {
            left: CALLS_IN_A_STEP << if is_outermost { FIRST_STEP_TURNS } else { 0 },
            ..Allowance::default()
        };
        self.allowance.is_alone = is_outermost && mode == Mode::Value;
    }

    /// The fuel that a table may take before its call parks, if this step has already spent so much on tables.
    pub(super) fn fuel_for_a_table(&self, spent: u64) -> u64 {
        if self.allowance.is_alone && self.state.store.count() == 0 {
            return TABLE_FUEL_ALONE;
        }
        (TABLE_FUEL_PER_CALL * self.allowance.left.max(CALLS_IN_A_STEP)).saturating_sub(spent)
    }

    /// Tells the meter of the calls since the last check.
    pub(super) fn count_calls(&mut self) {
        let made = u64::from(self.allowance.granted - self.allowance.unchecked);
        (self.allowance.granted, self.allowance.unchecked) = (0, 0);
        self.allowance.left = self.allowance.left.saturating_sub(made);
        add(&self.state.meter.fuel, made);
        add(&self.state.meter.calls, if self.replaying { 0 } else { made });
    }

    /// Counts the call whose frame has just been pushed, or else parks it.
    #[inline(always)]
    pub(super) fn count_call(&mut self, engine: &Engine) -> Step {
        if self.allowance.take_call(true) { Ok(()) } else { self.check_allowance(engine) }
    }

    /// `count_call`, once there is no unchecked call left.
    #[inline(never)]
    pub(super) fn check_allowance(&mut self, engine: &Engine) -> Step {
        self.count_calls();
        self.state.spend(0)?;
        if self.allowance.left == 0 && self.allowance.is_alone && self.state.store.count() == 0 {
            self.allowance.left = CALLS_BETWEEN_CHECKS;
        }
        if self.allowance.left == 0 && self.is_stating_a_problem() {
            self.allowance.left = CALLS_IN_A_STEP;
        }
        let left = self.allowance.left;
        if left == 0 && self.holding == Holding::Resumed && self.may_hold(0) {
            self.note_origin(engine);
            let frames = self.save_all(engine);
            let goal = self.park(Task::Held(frames), Readiness::Ready, []);
            self.state.agenda.put_off(goal, self.allowance.turns + 1);
        } else if left == 0 {
            self.preempt(engine);
        } else {
            let granted = left.min(CALLS_BETWEEN_CHECKS).min(self.state.meter.steps_left().saturating_add(1)) as u32;
            (self.allowance.granted, self.allowance.unchecked) = (granted, granted - 1);
        }
        Ok(())
    }

    fn is_stating_a_problem(&mut self) -> bool {
        let (solver, allowance) = (&self.state.solver, &mut self.allowance);
        let is_news = std::mem::replace(&mut allowance.told, solver.told()) != solver.told();
        allowance.untold = if is_news { 0 } else { allowance.untold + CALLS_IN_A_STEP };
        allowance.added += CALLS_IN_A_STEP;
        allowance.untold < CALLS_UNTOLD && allowance.added < MOST_CALLS_ADDED && solver.has_wide_choice()
    }

    /// Parks the call that has just been entered, with as many of its callers as it is safe to hold up.
    ///
    /// Frames that hold no unknown go with it, since nothing that they do later can end the path sooner. Of the rest,
    /// only the bottom few go on, so a deep recursion is not parked frame by frame; each turn frees more of them.
    fn preempt(&mut self, engine: &Engine) {
        if self.has_saved_callers() && self.state.saved.tries(self.caller) == Tries::None {
            let all = self.save_all(engine);
            self.restore_all(engine, all);
        }
        let first_known =
            self.frames.iter().rposition(|frame| !self.is_known(engine, frame)).map_or(0, |open| open + 1);
        let going_on = 16 + ((CALLS_IN_A_STEP << self.allowance.turns) / 64) as usize;
        let cut = first_known.min(going_on).min(self.first_frame_to_hold());
        let goal = self.suspend(engine, cut, Value::atom(CtorId::UNIT), None, cut == first_known);
        self.state.agenda.set_readiness(goal, Readiness::Ready);
        self.state.agenda.put_off(goal, self.allowance.turns + 1);
        (self.allowance.turns, self.allowance.is_awaited) = (0, false);
    }

    fn is_known(&self, engine: &Engine, frame: &Frame) -> bool {
        let block = engine.block(frame.block);
        let registers = &self.stack[frame.base as usize..][..block.registers as usize];
        !self.allowance.is_awaited
            && block.mode == Mode::Value
            && registers.iter().all(|value| self.state.resolve(value).is_ground())
    }

    /// The lowest of the known frames on top, as far down as they are cheap to put aside.
    pub(super) fn first_frame_to_wait(&self, engine: &Engine) -> Option<usize> {
        let mut slots = 0;
        let waits = |frame: &&Frame| {
            slots += frame.heads + engine.block(frame.block).registers;
            slots <= MOST_SLOTS_WAITING && self.is_known(engine, frame)
        };
        let count = self.frames.iter().rev().take_while(waits).count();
        (count > 0 && !self.is_under_try()).then(|| self.frames.len() - count)
    }

    /// Parks the frames from `cut` up until an inner `grab` has its list, since to run ahead they would only guess at it. They
    /// run ahead after all once their own result is known, or the `grab` is stuck or may be endless.
    pub(super) fn wait_for_list(&mut self, engine: &Engine, cut: usize, list: Value) {
        let goal = self.suspend(engine, cut, list, None, true);
        self.state.agenda.wake(goal);
    }

    /// Whether it is code that `wait_for_list` has parked.
    fn waits_for_list(&self, goal: GoalId) -> bool {
        let goal = &self.state.agenda[goal];
        matches!(goal.task, Task::Continue { known: true, .. }) && goal.readiness == Readiness::Wait
    }

    pub(super) fn run_ahead_of(&mut self, engine: &Engine, list: &Value) -> Step {
        let (state, agenda) = (&self.state, &self.state.agenda);
        let watchers =
            state.resolve(list).var().into_iter().flat_map(|root| state.store.watchers(state.store.watchers_of(root)));
        let is_waiter = |&goal: &GoalId| {
            agenda.is_live(goal) && self.waits_for_list(goal) && state.resolve(&agenda.args(goal)[1]).is(list)
        };
        let waiter = watchers.into_iter().find(is_waiter).map(|goal| (goal, agenda[goal].task));
        match waiter {
            Some((goal, Task::Continue { frames, .. })) => self.resume(engine, goal, frames),
            _ => Ok(()),
        }
    }

    /// Under a `try`, nothing may run ahead, or a later error could be raised before an earlier one.
    fn first_frame_to_hold(&self) -> usize {
        if self.state.saved.tries(self.caller) != Tries::None {
            return 0;
        }
        self.handlers.first().map_or(self.frames.len() - 1, |handler| handler.frame as usize)
    }

    fn note_origin(&mut self, engine: &Engine) {
        let top = *self.top();
        self.state.origin = engine.block(top.block).origins[top.pc as usize];
    }

    /// Parks the top frame until `unknown` is bound, or is known not to have the head in `question`.
    pub(super) fn wait_for(&mut self, engine: &Engine, unknown: Value, question: Option<Value>) {
        let readiness = if question.is_some() { Readiness::Fork(0) } else { Readiness::Wait };
        let goal = self.suspend(engine, self.first_frame_to_hold(), unknown.clone(), question, false);
        self.state.agenda.set_readiness(goal, readiness);
        self.state.watch_value(&unknown, goal);
    }

    /// Moves the frames from `cut` up into a goal. The frame below them gets an unknown for their result.
    fn suspend(&mut self, engine: &Engine, cut: usize, unknown: Value, question: Option<Value>, known: bool) -> GoalId {
        self.note_origin(engine);
        let frames = if self.state.saved.tries(self.caller) != Tries::None {
            self.save_all(engine)
        } else {
            let (bottom, (chain, result)) = (self.frames[cut], self.new_chain(engine, cut));
            // The items that the bottom frame has made so far may already clash with what is wanted, so they go on ahead.
            // Known code keeps them, or its list would be strung together with unknowns.
            let ahead = if known || !self.handlers.is_empty() { 0 } else { bottom.heads };
            self.frames[cut].heads -= ahead;
            let frames = self.save(engine, cut, chain);
            result.into_iter().for_each(|result| self.deliver(Frame { heads: ahead, ..bottom }, result));
            frames
        };
        let question = question.map_or(Value::EMPTY, |head| head.with_blanks(&engine.program().ctors));
        self.park(
            Task::Continue { frames, known },
            Readiness::Wait,
            [question, unknown, self.state.saved.result(frames)],
        )
    }

    pub(super) fn review_continuation(&mut self, engine: &Engine, goal: GoalId, frames: Saved) -> Step {
        let [question, unknown, _] = self.state.agenda.args(goal) else { unreachable!("see `Task::Continue`") };
        let result = self.result_of(goal);
        match self.state.resolve(unknown).var() {
            Some(root) if self.waits_for_list(goal) => {
                let Some(own) = result.var() else { return self.resume(engine, goal, frames) };
                [root, own].into_iter().for_each(|root| self.state.watch(root, goal));
                Ok(())
            }
            Some(root) if question.is(&Value::EMPTY) || self.state.admits(root, &question.head()) => {
                self.state.watch(root, goal);
                Ok(())
            }
            _ => self.resume(engine, goal, frames),
        }
    }

    pub(super) fn resume(&mut self, engine: &Engine, goal: GoalId, frames: Saved) -> Step {
        self.take_up(goal, false);
        // Under a `try` no caller runs ahead, so they can stay saved until they are returned to.
        if self.state.saved.tries(frames) == Tries::None {
            self.restore_all(engine, frames)
        } else {
            self.restore(engine, frames)
        }
        let result = self.result_of(goal);
        self.allowance.is_awaited = result.var().is_none() && !result.is(&Value::EMPTY);
        self.run(engine)?;
        self.allowance.is_awaited = false;
        Ok(())
    }
}
