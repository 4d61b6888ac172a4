//! Primitives and inner searches as goals. Each is decided by its operands, enforced by its result, or waits.

use smallvec::SmallVec;

use super::Machine;
use super::probing::Look;
use crate::engine::Engine;
use crate::engine::code::{Mode, Procedure};
use crate::engine::state::{GoalId, Kinds, Readiness, Step, Task};
use crate::engine::value::{Value, Var};

pub(super) type Args = SmallVec<[Value; 4]>;

/// A goal that depends on a whole value watches this many of its unknowns.
pub(super) const UNKNOWNS_WATCHED: usize = 32;

impl Machine {
    /// The result of a primitive on resolved operands: its value, or else the unknown of a new goal.
    pub(super) fn primitive(&mut self, engine: &Engine, task: Task, mut args: Args) -> Step<Value> {
        if let Task::Enumerate(_) = task {
            self.park(task, Readiness::Last, args);
            return Ok(Value::TRUE);
        } else if let Task::HasResult(_) = task {
            self.park(task, Readiness::Last, args.into_iter().chain([Value::TRUE]));
            return Ok(Value::TRUE);
        } else if let Task::Nodes = task {
            return self.nodes(&args[0]);
        } else if let Task::Sift(site) = task {
            return Ok(self.sift(site, args));
        } else if let Task::Table(request) = task {
            return self.call_table(engine, request, [args[0].take(), args[1].take()]);
        } else if let Some(result) = self.decide(engine, task, &args)? {
            return Ok(result);
        } else if let Task::Chars = task
            && let Some(list) = self.awaited_chars(&args[0], None)
        {
            return Ok(list);
        }
        let is_test = matches!(task, Task::Equal(_) | Task::Order(_) | Task::Kind(_) | Task::Absent | Task::Truth(_));
        let result = if is_test { self.state.store.fresh_bool() } else { self.state.store.fresh() };
        if matches!(task, Task::Cat | Task::Show) {
            self.state.restrict(&result, Kinds::TEXT)?;
        }
        args.push(result.clone());
        let goal = self.park(task, if is_test { Readiness::Fork(0) } else { Readiness::Wait }, args);
        self.wait(engine, goal, task);
        Ok(result)
    }

    /// The result, if the operands settle it.
    pub fn decide(&mut self, engine: &Engine, task: Task, args: &[Value]) -> Step<Option<Value>> {
        let truth = match task {
            Task::Equal(wanted) => self.test_equality(&args[0], &args[1])?.map(|equal| equal == wanted),
            Task::Order(order) => self.state.decide_order(&engine.program().ctors, order, &args[0], &args[1])?,
            Task::Inquiry(inquiry) => return Ok(Some(self.inquire(engine, inquiry, args))),
            Task::Kind(kinds) => {
                let possible = self.state.kinds(&args[0]);
                [true, false].into_iter().find(|&truth| !possible.meets(kinds.when(!truth)))
            }
            Task::Absent => self.state.decide_absent(&args[0], &args[1]),
            Task::Truth(site) => {
                let site = engine.site(site);
                (!Look::new(engine, &self.state, args).may_be_true(site)).then_some(false)
            }
            Task::Chars | Task::Cat | Task::Show | Task::Spell => return self.decide_text(engine, task, args),
            _ => None,
        };
        Ok(truth.map(Value::bool))
    }

    pub(super) fn review_primitive(&mut self, engine: &Engine, goal: GoalId, task: Task) -> Step {
        let task = if self.is_string_in_part(goal) { Task::Chars } else { task };
        let mut args = Args::new();
        self.state.agenda.args(goal).iter().for_each(|arg| args.push(self.state.resolved(arg)));
        let result = args.pop().expect("a goal has a result");
        match (task, result.truth()) {
            (Task::Truth(site), Some(true)) => {
                return self.run_goal(engine, goal, engine.block_of(Procedure::Lifted(site), Mode::TRUE), false);
            }
            (Task::Equal(_) | Task::Order(_) | Task::Kind(_), Some(truth)) | (Task::Absent, Some(truth @ true)) => {
                self.take_up(goal, false);
                return self.enforce(engine, task, args, truth);
            }
            _ => {}
        }
        if let Some(value) = self.decide(engine, task, &args)? {
            self.take_up(goal, false);
            return self.state.unify(&result, &value);
        }
        if let Some((operand, value)) = self.invert_text(task, &args, &result)? {
            self.take_up(goal, false);
            return self.state.unify(&args[operand], &value);
        }
        if task == Task::Chars {
            return self.review_chars(engine, goal);
        }
        self.wait(engine, goal, task);
        match (task, result.as_text()) {
            (Task::Show, Some(text)) => self.invert_show(engine, goal, &args[0], text),
            _ => Ok(()),
        }
    }

    fn enforce(&mut self, engine: &Engine, task: Task, mut args: Args, truth: bool) -> Step {
        match task {
            Task::Equal(equal) if equal == truth => self.state.unify(&args[0], &args[1]),
            Task::Equal(_) => self.state.differ(&args[0], &args[1]),
            Task::Order(order) => self.require_order(engine, order.when(truth), [args[0].take(), args[1].take()]),
            Task::Kind(kinds) => self.state.restrict(&args[0], kinds.when(truth)),
            _ => self.state.keep_out(&args[0], &args[1]),
        }
    }

    pub(super) fn unknowns_to_watch(&self, values: &[Value]) -> SmallVec<[Var; 8]> {
        let mut unknowns = SmallVec::new();
        self.state.find_unknown(values, |unknown| {
            unknowns.push(unknown);
            unknowns.len() > UNKNOWNS_WATCHED
        });
        unknowns
    }

    /// Sets what an undecided goal watches, and what the search may do with it.
    pub(super) fn wait(&mut self, engine: &Engine, goal: GoalId, task: Task) {
        let state = &self.state;
        let args = state.agenda.args(goal);
        let (operands, result) = (&args[..args.len() - 1], state.resolve(&args[args.len() - 1]));
        let mut unknowns: SmallVec<[Var; 8]> = SmallVec::new();
        result.var().into_iter().for_each(|root| unknowns.push(root));
        let mut readiness = if result.var().is_some() { Readiness::Fork(0) } else { Readiness::Wait };
        match task {
            Task::Truth(_) | Task::Grab(_) | Task::Show => {
                let open = state.first_unknown(operands);
                unknowns.extend(open);
                if let Task::Truth(site) = task {
                    let mut look = Look::new(engine, state, operands);
                    look.may_be_true(engine.site(site));
                    unknowns.extend(look.unknowns);
                } else {
                    readiness = Readiness::Wait;
                }
                readiness = if open.is_none() { Readiness::Ready } else { readiness };
            }
            Task::Chars | Task::Cat | Task::Spell => {
                unknowns.extend(args.iter().filter_map(|arg| state.first_unknown(std::slice::from_ref(arg))));
                readiness =
                    if task == Task::Cat && result.var().is_none() { Readiness::Fork(0) } else { Readiness::Wait };
            }
            _ if !operands.iter().any(|operand| state.resolve(operand).is_cell()) => {
                operands.iter().filter_map(|operand| state.resolve(operand).var()).for_each(|root| unknowns.push(root));
            }
            Task::Order(_) => {
                unknowns.extend(state.unknowns_to_order(&engine.program().ctors, &operands[0], &operands[1]))
            }
            _ => unknowns.extend(self.unknowns_to_watch(operands)),
        }
        self.state.agenda.set_readiness(goal, readiness);
        unknowns.iter().for_each(|&unknown| self.state.watch(unknown, goal));
    }
}
