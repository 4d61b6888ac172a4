//! The choices that a search can make, and what making each does.

use std::rc::Rc;

use super::hold::Holding;
use super::{DroppedArm, Machine, Start};
use crate::engine::answer::Answer;
use crate::engine::state::{Filling, GoalId, Kinds, Readiness, Step, Task};
use crate::engine::value::{Value, Var};
use crate::engine::{Engine, Undecided};
use crate::solver::Decision;
use crate::work::Work;

/// One alternative of a fork. With the state that it was made in, it determines the step.
#[derive(Clone)]
pub(in crate::engine) enum Choice {
    Start(Rc<Start>),
    /// This row of a parked `match`, `if` or `either`.
    Arm(GoalId, u32),
    /// A parked test has this result. For an ordering that must hold, whether it is one of integers.
    Truth(GoalId, bool),
    /// An unknown has this head, with this many fresh fields, or else it lacks the head.
    Head {
        asked_by: Option<GoalId>,
        unknown: Var,
        head: Value,
        arity: Option<u32>,
    },
    Integer(Box<Decision>),
    /// The first string of a `cat` is this many bytes of its result.
    Cut(GoalId, u32),
    /// It is at least this many.
    CutFrom(GoalId, u32),
    /// `enumerate` goes on in this way, perhaps after giving an unknown a head and an arity.
    Fill(GoalId, Filling, Option<Box<(Var, Value, u32)>>),
    /// The only way on for a goal that is ready, or that has waited until last.
    Proceed(GoalId),
    /// Held code runs ahead after all.
    Release(GoalId),
    /// What an inner search has come to so far.
    Found(GoalId, Finding),
    /// No search makes this choice. It follows a step that has failed.
    Dropped(Rc<DroppedArm>),
}

#[derive(Clone)]
pub enum Finding {
    Answers(Rc<[Answer]>),
    /// Answers that are too large to keep on every path. The search looks them up, and this is their hash.
    Cached(u64),
    /// The search is kept for as long as some path holds this.
    Unfinished(#[expect(dead_code, reason = "only its count is read")] Rc<()>),
    Undecided(Rc<Undecided>),
}

impl Choice {
    /// The goal that this is one of several ways on for.
    pub fn forked_goal(&self) -> Option<GoalId> {
        match *self {
            Self::Arm(goal, _) | Self::Truth(goal, _) | Self::Cut(goal, _) | Self::CutFrom(goal, _) => Some(goal),
            Self::Head { asked_by, .. } => asked_by,
            _ => None,
        }
    }
}

impl Machine {
    pub(super) fn make(&mut self, engine: &Engine, choice: &Choice) -> Step {
        match choice {
            Choice::Start(start) => self.start(engine, start),
            Choice::Arm(goal, row) if let Task::Held(frames) = self.state.agenda[*goal].task => {
                self.resume_held(engine, *goal, frames, Some(*row), Holding::Resumed)
            }
            Choice::Release(goal) => {
                let Task::Held(frames) = self.state.agenda[*goal].task else { unreachable!("it is held") };
                self.resume_held(engine, *goal, frames, None, Holding::Released)
            }
            Choice::Arm(goal, row) => self.force_arm(engine, *goal, *row),
            Choice::Truth(goal, truth) if matches!(self.state.agenda[*goal].task, Task::Ordered(_)) => {
                self.state.restrict(&self.state.agenda.args(*goal)[0].clone(), Kinds::INT.when(*truth))
            }
            Choice::Truth(goal, truth) => self.state.unify(&self.result_of(*goal), &Value::bool(*truth)),
            Choice::Head { unknown, head, arity: Some(arity), .. } => {
                self.state.give_head(*unknown, head, *arity as usize)
            }
            Choice::Head { unknown, head, arity: None, .. } => self.state.exclude(&Value::unknown(*unknown), head),
            Choice::Integer(decision) => self.state.decide_integer(decision),
            Choice::Cut(goal, bytes) => {
                let start = Value::text(&self.result_of(*goal).as_text().unwrap_or_default()[..*bytes as usize]);
                self.state.unify(&self.state.agenda.args(*goal)[0].clone(), &start)
            }
            Choice::CutFrom(goal, bytes) => {
                self.later_cuts = Some((*goal, *bytes));
                Ok(())
            }
            Choice::Fill(goal, filling, head) => {
                self.take_up(*goal, false);
                self.park(Task::Enumerate(*filling), Readiness::Last, [self.result_of(*goal)]);
                head.as_deref()
                    .map_or(Ok(()), |(unknown, head, arity)| self.state.give_head(*unknown, head, *arity as usize))
            }
            Choice::Proceed(goal) => self.proceed(engine, *goal),
            Choice::Found(goal, finding) => self.accept(*goal, finding),
            Choice::Dropped(arm) => self.force_dropped(engine, arm),
        }
    }

    fn proceed(&mut self, engine: &Engine, goal: GoalId) -> Step {
        match self.state.agenda[goal].task {
            Task::Continue { frames, .. } => {
                self.allow_calls(self.state.agenda[goal].turns);
                self.resume(engine, goal, frames)
            }
            Task::Held(frames) => {
                self.allow_calls(self.state.agenda[goal].turns);
                self.resume_held(engine, goal, frames, None, Holding::Resumed)
            }
            Task::Choose(..) => self.review(engine, goal),
            Task::Sift(_) => self.let_pass(goal),
            _ => self.finish_enumeration(engine, goal),
        }
    }

    fn accept(&mut self, goal: GoalId, finding: &Finding) -> Step {
        let (task, result) = (self.state.agenda[goal].task, self.result_of(goal));
        self.state.origin = self.state.agenda[goal].origin;
        match (finding, task) {
            (Finding::Cached(_), _) => unreachable!("the walker looks the answers up"),
            (Finding::Unfinished(_), _) => self.state.agenda.put_off(goal, self.state.agenda[goal].turns + 1),
            // The other goals may yet show that the path has no answers.
            (Finding::Undecided(why), _) => {
                self.take_up(goal, false);
                self.park(Task::Stuck, Readiness::Wait, [Value::text(&why.reason)]);
            }
            // The goal wakes and runs, since it is true once for each way.
            (Finding::Answers(ways), Task::Truth(_)) if !ways.is_empty() => self.state.unify(&result, &Value::TRUE)?,
            (Finding::Answers(_), Task::Truth(_)) => {
                self.take_up(goal, false);
                self.state.unify(&result, &Value::FALSE)?;
            }
            (Finding::Answers(answers), _) => {
                self.take_up(goal, false);
                Work::Copying(answers.len()).charge();
                let items: Vec<Value> =
                    answers.iter().map(|answer| answer.import(&mut self.state)).collect::<Step<_>>()?;
                self.state.unify(&result, &Value::list(items.into_iter()))?;
            }
        }
        Ok(())
    }
}
