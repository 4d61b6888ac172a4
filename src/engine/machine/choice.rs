//! The choices that a search can make, and what making each does.

use std::rc::Rc;

use super::hold::Holding;
use super::{Call, DroppedArm, Machine, Rest, RowChoice, Start};
use crate::core::Order;
use crate::engine::answer::Answer;
use crate::engine::code::{Mode, Procedure};
use crate::engine::state::{Cause, Filling, GoalId, Kinds, Readiness, Role, Step, Task};
use crate::engine::value::{Value, Var};
use crate::engine::{Engine, Undecided};
use crate::solver::Decision;
use crate::work::Work;

/// Known code waits for an inner `grab` until that has had this many turns, each twice as long as the last.
const TURNS_WAITED_FOR: u8 = 7;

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
    /// An unknown in the key is in this order to an integer, as it must be to improve on the answers so far.
    Improve(Var, Order, Value),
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
    /// A goal takes this one of its rows.
    Row(Rc<RowChoice>, u32),
    /// It takes one of the rows from the first number up to the second, which the next fork picks among.
    Rows(Rc<RowChoice>, u32, u32),
    /// The finite solver has a turn. Unlike any other, this choice goes on from where it last was.
    Finite(Rc<super::Handed>),
    /// It starts to fill a table.
    Call(Rc<Call>),
    /// A tabled call takes none of the results that its table has had so far.
    Rest(GoalId, Rc<Rest>),
    /// A tabled call is known better than when it was left so, and moves to another table. It must not take again the
    /// rows in the first list, or fit the patterns in the second.
    Unpin(GoalId, Rc<[Value; 2]>),
    /// A tabled call depends on itself, and takes what the least set of its test gives it.
    Unfounded(GoalId),
    /// A tabled call runs as any other would.
    Unfold(GoalId),
    /// Nothing else is left, so this call and the others that wait ask again, by `Reading::Final`.
    Insist(GoalId),
    /// No search makes this choice. It follows a step that has failed.
    Dropped(Rc<DroppedArm>),
}

#[derive(Clone)]
pub(in crate::engine) enum Finding {
    Answers(Rc<[Answer]>),
    /// For a goal that waits on unknowns: the values of those for which its search has a way.
    Ways(Rc<[Answer]>),
    /// The list of the answers, if they hold no unknown. A negation's never do.
    List(Value),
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
            Self::Row(ref row_choice, _) | Self::Rows(ref row_choice, ..) => Some(row_choice.goal),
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
            Choice::Improve(unknown, order, limit) => self.improve(*unknown, *order, limit),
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
            Choice::Found(goal, finding) => self.accept(engine, *goal, finding),
            Choice::Row(row_choice, row) => {
                self.take_up(row_choice.goal, true);
                let item = self.state.agenda.args(row_choice.goal)[0].clone();
                row_choice.rows.unify(&mut self.state, *row, row_choice.places.as_deref().unwrap_or(&[item]))
            }
            Choice::Rows(..) | Choice::Finite(_) => Ok(()),
            Choice::Call(call) => self.start_table(engine, call),
            Choice::Rest(goal, rest) => {
                self.leave_rest(*goal, rest);
                Ok(())
            }
            Choice::Unpin(goal, given) => self.unpin(engine, *goal, given),
            Choice::Unfounded(goal) => self.take_least(*goal),
            Choice::Unfold(goal) => self.unfold(engine, *goal),
            Choice::Insist(_) => {
                self.insist();
                Ok(())
            }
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
            Task::HasResult(site) if !self.is_sure_of_a_result(engine, goal) => {
                let captures = self.state.agenda.args(goal)[..engine.site(site).width()].to_vec();
                self.take_up(goal, false);
                self.state.agenda.take_role(Role::Guard);
                self.load(engine, engine.block_of(Procedure::Lifted(site), Mode::Value), captures);
                self.run(engine).map(drop)
            }
            Task::Member => self.deny_each_item(engine, goal),
            Task::Nodes => self.stop_growing(goal),
            Task::Table(_) | Task::HasResult(_) => {
                self.take_up(goal, false);
                Ok(())
            }
            _ => self.finish_enumeration(engine, goal),
        }
    }

    fn accept(&mut self, engine: &Engine, goal: GoalId, finding: &Finding) -> Step {
        let (task, result) = (self.state.agenda[goal].task, self.result_of(goal));
        self.state.origin = self.state.agenda[goal].origin;
        match (finding, task) {
            (Finding::Cached(_), _) => unreachable!("the walker looks the answers up"),
            (Finding::Unfinished(_), _) => {
                self.state.agenda.put_off(goal, self.state.agenda[goal].turns + 1);
                if self.state.agenda[goal].turns >= TURNS_WAITED_FOR {
                    self.run_ahead_of(engine, &result)?;
                }
            }
            (Finding::List(ways), Task::HasResult(_)) if ways.is(&Value::NIL) => {
                return self.state.fail(|| Cause::NoResult);
            }
            // What depends on this path's own table has a result by that table's least set.
            (_, Task::HasResult(_)) => self.take_up(goal, false),
            // The other goals may yet show that the path has no answers.
            (Finding::Undecided(why), _) => {
                self.take_up(goal, false);
                self.park(Task::Stuck, Readiness::Wait, [why.to_value(), result.clone()]);
                self.has_been_stuck = true;
                self.run_ahead_of(engine, &result)?;
            }
            // The goal wakes and runs, since it is true once for each way.
            (Finding::List(ways), Task::Truth(_)) if !ways.is(&Value::NIL) => {
                self.state.unify(&result, &Value::TRUE)?
            }
            (Finding::Ways(ways), _) => self.constrain_by_ways(engine, goal, ways)?,
            (_, Task::Truth(_)) => {
                self.take_up(goal, false);
                self.state.unify(&result, &Value::FALSE)?;
            }
            (Finding::List(list), _) => {
                self.take_up(goal, false);
                self.state.unify(&result, list)?;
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

    /// The unknowns that a negation waits on fit none of the ways. Those of a `grab 1` that must have an item fit some.
    fn constrain_by_ways(&mut self, engine: &Engine, goal: GoalId, answers: &[Answer]) -> Step {
        let (is_negation, mut fits) = (matches!(self.state.agenda[goal].task, Task::Truth(_)), Vec::new());
        let (_, operands) = self.state.agenda.args(goal).split_last().expect("a goal has a result");
        let open: Vec<Value> = self.state.unknowns(operands).into_iter().map(Value::unknown).collect();
        self.take_up(goal, false);
        for answer in answers {
            self.state.spend(1 + open.len() as u64)?;
            let denial = answer.denial(&open).expect("its search has checked that");
            let (mut actual, mut barred) = (open.clone(), denial.pattern);
            for (test, operands, truth) in denial.tests {
                let operands = operands.iter().map(|operand| self.state.resolved(operand)).collect();
                actual.push(self.primitive(engine, test, operands)?);
                barred.push(Value::bool(truth));
            }
            let [actual, barred] = [actual, barred].map(|side| Value::list(side.into_iter()));
            if is_negation {
                self.state.differ(&actual, &barred)?;
            } else {
                fits.push(self.primitive(engine, Task::Equal(true), [actual, barred].into_iter().collect())?);
            }
        }
        if is_negation {
            return Ok(());
        }
        let none = Value::list(fits.iter().map(|_| Value::FALSE));
        self.state.differ(&Value::list(fits.into_iter()), &none)?;
        self.state.unify(&self.result_of(goal), &Value::list([Value::TRUE].into_iter()))
    }
}
