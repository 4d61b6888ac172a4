//! Choosing first. At a choice among known things whose outcome is used at once, to run ahead would only make goals
//! and constraints of what is about to be known. So all the code is held there, as at a choice point of Prolog's.
//!
//! Invariant: code is held only while no other goal is parked. A fair policy releases it, and it then runs ahead after
//! all, so holding changes no search's answers, nor whether it ends.

use super::Machine;
use crate::core::ExprKind;
use crate::engine::Engine;
use crate::engine::code::{BlockId, Entry, Follows, Knowledge, MASKED_ROWS, Mode, Op, Procedure, SiteId};
use crate::engine::state::{GoalId, Readiness, Saved, Step, Task};
use crate::engine::value::Value;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Holding {
    Allowed,
    /// This step goes on with held code, so that is held again when it runs out of calls.
    Resumed,
    /// This step has released it.
    Released,
}

impl Machine {
    /// `parked` is how many goals may be parked.
    #[inline(always)]
    pub(super) fn may_hold(&self, parked: u32) -> bool {
        self.state.agenda.parked_count() == parked && self.holding != Holding::Released && !self.is_under_try()
    }

    /// The top frame is to go on at the instruction where it chooses among these rows.
    #[inline]
    pub(super) fn hold_choice(&mut self, engine: &Engine, open: u64) {
        let frames = self.save_all(engine);
        self.park(Task::Held(frames), Readiness::Fork(open), []);
    }

    /// Whether to hold the top frame, which is that of a site with these open rows.
    pub(super) fn is_worth_holding(&self, engine: &Engine, id: SiteId, frame: &[Value], open: u64) -> bool {
        let agenda = &self.state.agenda;
        let is_own_test = |goal: GoalId| agenda.args(goal).last().zip(frame.first()).is_some_and(|(a, b)| a.is(b));
        let site = engine.site(id);
        // Only the rows of an `if` stand for the two verdicts of its test.
        let has_test = agenda.parked_count() == 1
            && site.takes_first()
            && matches!(engine.program()[site.key.expr()].kind, ExprKind::If { .. })
            && agenda.parked().all(|goal| matches!(agenda[goal].task, Task::Equal(_)) && is_own_test(goal));
        self.may_hold(has_test.into())
            && site.rows.len() <= MASKED_ROWS
            && (has_test || !site.takes_first())
            && self.what_follows(engine) == Follows::Use
            && self.knowledge_of_site(engine, site, frame, open) != Knowledge::Guess
    }

    fn what_follows(&self, engine: &Engine) -> Follows {
        let live = self.frames.iter().rev().skip(1).map(|frame| (frame.block, frame.pc));
        let saved = self.state.saved.chain(self.caller).filter_map(|frame| Some((frame.block?, frame.pc)));
        let follows = |(block, pc): (BlockId, u32)| match engine.block(block).ops.get((pc as usize).wrapping_sub(1)) {
            Some(Op::Call { callee, .. }) => callee.follows,
            _ => Follows::Other,
        };
        crate::work::reading(live.chain(saved))
            .map(follows)
            .find(|&follows| follows != Follows::Nothing)
            .unwrap_or(Follows::Nothing)
    }

    /// The site that held code has stopped at, and that site's frame unless it is a toss.
    #[inline]
    pub fn held_site(&self, engine: &Engine, frames: Saved) -> Option<(SiteId, Option<&[Value]>)> {
        let frame = self.state.saved.get(frames)?;
        match engine.block(frame.block?).ops[frame.pc as usize] {
            Op::Toss { site, .. } => Some((site, None)),
            Op::Choose { site } => Some((site, Some(self.state.saved.slots(frame)))),
            _ => None,
        }
    }

    /// Goes on with held code: by one of its rows, or else just where it stopped.
    pub(super) fn resume_held(
        &mut self,
        engine: &Engine,
        goal: GoalId,
        frames: Saved,
        row: Option<u32>,
        holding: Holding,
    ) -> Step {
        self.take_up(goal, row.is_some());
        // What the test has to say must be known before the code goes on.
        if let (Some(row), 1..) = (row, self.state.agenda.parked_count())
            && let Some((_, Some([verdict, ..]))) = self.held_site(engine, frames)
        {
            self.state.unify(&verdict.clone(), &Value::bool(row == 0))?;
            self.settle(engine)?;
        }
        self.holding = holding;
        self.restore(engine, frames);
        let top = *self.top();
        let block = engine.block(top.block);
        match (row, &block.ops[top.pc as usize]) {
            (Some(0), Op::Toss { .. }) => self.top().pc += 1,
            (Some(_), Op::Toss { otherwise, .. }) => self.top().pc = (top.pc + 1).wrapping_add_signed(*otherwise),
            (Some(row), &Op::Choose { site }) => {
                let wanted = || self.state.resolve(&self.stack[1 + engine.site(site).width()]).truth();
                let mode: Mode = block.mode.refined(wanted);
                self.switch_to(engine, engine.block_of(Procedure::Arm(site, row, Entry::Forced), mode));
            }
            _ => {}
        }
        self.run(engine).map(drop)
    }
}
