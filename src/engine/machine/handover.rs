//! Hands a path to the finite solver, once all that is left of it is a large choice among bounded integers.
//!
//! Each parked goal becomes a constraint. The machine takes its ways on, one after another and with the other goals
//! asleep, and the solver notes what each requires. So no function is recognised: any that ends in tests on integers does.
//!
//! Invariant: the solutions stand for just the answers that the machine would have found, as often as it would have.

mod conditional;
mod domains;

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use super::key::Keyed;
use super::{Choice, Focus, Machine, Mark, Move, Policy};
use crate::core::Order;
use crate::engine::Engine;
use crate::engine::answer::Answer;
use crate::engine::code::Knowledge;
use crate::engine::code::Mode;
use crate::engine::meter::add;
use crate::engine::state::{Cause, Comparison, GoalId, Readiness, State, Step, Stop, Task};
use crate::engine::value::{Value, Var};
use crate::solver::{Case, Event, FiniteSearch, Int, IntVar, Operand, Relation, SearchOptions, Ways};

/// A search with fewer than two to this power of combinations stays with the machine, and so keeps its order.
const LARGE: u32 = 20;

/// A domain that is written as a goal is taken for so many of those bits, until its ways have been counted.
const DOMAIN_BITS: u32 = 4;

/// Fewer goals than this are forked, and each of their paths is handed over.
const SEVERAL_GOALS: u32 = 6;

/// The most that one constraint may have: rows of a table, cases otherwise, and steps to find them.
pub(super) const MOST_ROWS: usize = 4096;
const MOST_CASES: usize = 128;
const MOST_STEPS: u32 = 1 << 15;

/// The finite solver's work for one unit of fuel, and that between two looks at the limits.
const WORK_PER_FUEL: u64 = 16;
const WORK_BETWEEN_CHECKS: u64 = 1024 * WORK_PER_FUEL;

/// A turn takes one part in this many of the work so far, and gives no more answers than that, or than `MOST_ANSWERS`.
const TURN_PARTS: u64 = 8;
const MOST_ANSWERS: usize = 1024;

pub(in crate::engine) struct Handed {
    /// The search, and how many answers it has given.
    search: RefCell<(FiniteSearch, u64)>,
    /// The values of an answer, in which an unknown is the number of a variable of the solver.
    outputs: Vec<Value>,
}

/// Goals that pass each other values which are no integers, and so make one constraint.
struct Cluster {
    goals: Vec<GoalId>,
    unknowns: Vec<Var>,
}

/// The least and the greatest value of a result, over all the ways. None if it is not always an integer.
type Hull = Option<(Option<Int>, Option<Int>)>;

fn join(a: Hull, b: Hull) -> Hull {
    a.zip(b).map(|(a, b)| (a.0.zip(b.0).map(|(a, b)| a.min(b)), a.1.zip(b.1).map(|(a, b)| a.max(b))))
}

/// Adds one more way to a hull, which is None before the first.
fn widen(hull: &mut Option<Hull>, new: Hull) {
    *hull = Some(hull.take().map_or(new.clone(), |old| join(old, new)));
}

/// What goes wrong in making a model may be the user's to hear of, and only the search proper can tell of it.
fn unless_it_failed(handed: Step<Option<Handed>>) -> Step<Option<Handed>> {
    handed.or_else(|stop| if stop == Stop::Halt { Err(stop) } else { Ok(None) })
}

impl Machine {
    /// A quick look: it has integers, or enough goals to be the domains of some.
    #[inline]
    pub fn may_be_a_model(&self) -> bool {
        let agenda = &self.state.agenda;
        !self.state.solver.is_empty() || (agenda.parked_count() >= SEVERAL_GOALS && !self.state.has_types)
    }

    /// None if the path is not of that kind. The state is left as it was.
    pub fn hand_over(&mut self, engine: &Engine) -> Step<Option<Handed>> {
        let (agenda, goals) = (&self.state.agenda, self.state.agenda.parked_count());
        // A tie goes on once the ordering that it waits for has been taken.
        let fits = |goal| self.may_be_a_constraint(goal) || matches!(agenda[goal].task, Task::Tie(_));
        let is_ready = (goals == 0 || goals >= SEVERAL_GOALS) && agenda.parked().all(fits);
        let key_may_go_first = self.keyed.as_ref().is_none_or(|keyed| keyed.key.may_go_first());
        if !is_ready || !key_may_go_first || self.state.has_type_in_doubt() {
            return Ok(None);
        }
        let (bits, domains) = (self.state.solver.bits_of_choice(&self.asked_integers()), self.domain_goals());
        if bits + DOMAIN_BITS * (domains.len() as u32) < LARGE {
            return Ok(None);
        }
        let handed = self.attempt(|machine| match machine.bound_by_domains(engine, &domains)? {
            Some(more) if bits + more >= LARGE => machine.model(engine, &machine.asked_integers()),
            _ => Ok(None),
        });
        self.focus = None;
        self.state.charge_solver()?;
        unless_it_failed(handed)
    }

    /// The integers in the query's own unknowns, but for those of its key.
    fn asked_integers(&self) -> Vec<IntVar> {
        let key = self.state.unknowns(&Vec::from_iter(self.keyed.iter().map(|keyed| keyed.value.clone())));
        let values = self.outputs.iter().chain(self.keyed.iter().flat_map(Keyed::values));
        let roots = self.state.unknowns(&Vec::from_iter(values.cloned())).into_iter();
        roots.filter(|root| !key.contains(root)).filter_map(|root| self.state.int_var(root)).collect()
    }

    fn may_be_a_constraint(&self, goal: GoalId) -> bool {
        let goal = &self.state.agenda[goal];
        matches!(goal.task, Task::Choose(..) | Task::Equal(_) | Task::Order(_) | Task::Member | Task::Misfit(..))
            && matches!(goal.readiness, Readiness::Fork(_) | Readiness::Last)
    }

    fn model(&mut self, engine: &Engine, asked: &[IntVar]) -> Step<Option<Handed>> {
        let key = Vec::from_iter(self.keyed.iter().map(|keyed| keyed.value.clone()));
        let outputs = [&self.outputs[..], &key].concat();
        let results = self.state.unknowns(&Vec::from_iter(self.state.agenda.parked().map(|goal| self.result_of(goal))));
        let constrained = self.state.agenda.constraints().flat_map(|goal| self.state.agenda.args(goal));
        let mut lacking = self.state.unknowns(&Vec::from_iter(outputs.iter().chain(constrained).cloned()));
        lacking.retain(|&root| !self.state.is_touched(root));
        if !lacking.iter().all(|root| results.contains(root)) {
            return Ok(None);
        }
        let (mut pending, mut goals) = (self.clusters(|root| !self.state.is_touched(root)), Vec::new());
        // A result has bounds once those that it is worked out from have theirs.
        for is_last_round in [false, true] {
            for cluster in std::mem::take(&mut pending) {
                let Some((ways, is_final)) = self.constraint_of(engine, &cluster, &lacking)? else { return Ok(None) };
                if is_final || is_last_round { goals.push(ways) } else { pending.push(cluster) }
            }
        }
        // Those on results that have just become integers go to the solver.
        for goal in Vec::from_iter(self.state.agenda.constraints()) {
            self.state.recheck(goal)?;
        }
        let differences: Option<Vec<Ways>> =
            self.state.agenda.constraints().map(|goal| self.difference(goal)).collect();
        let ints = |values: &[Value]| -> Option<Vec<IntVar>> {
            self.state.unknowns(values).into_iter().map(|root| self.state.int_var(root)).collect()
        };
        let (Some(differences), Some(shown), Some(key)) = (differences, ints(&self.outputs), ints(&key)) else {
            return Ok(None);
        };
        goals.extend(differences);
        let wants_only_best = self.keyed.as_ref().is_some_and(|keyed| keyed.key.keeps_one.get());
        let search = self.state.solver.finite_search(&SearchOptions {
            goals: &goals,
            shown: &shown,
            asked,
            key: &key,
            wants_only_best,
        });
        let by_number = |root: Var| Value::unknown(Var(self.state.int_var(root).map_or(0, |int| int.0)));
        let outputs = outputs.iter().map(|output| self.state.export(output, by_number)).collect();
        Ok(search.map(|search| Handed { search: RefCell::new((search, 0)), outputs }))
    }

    /// Goals are put together if they share an unknown that `is_link`.
    fn clusters(&self, is_link: impl Fn(Var) -> bool) -> Vec<Cluster> {
        let (mut clusters, mut homes): (Vec<Cluster>, FxHashMap<Var, usize>) = Default::default();
        for goal in self.state.agenda.parked() {
            let mut new = Cluster { goals: Vec::new(), unknowns: self.state.unknowns(self.state.agenda.args(goal)) };
            for earlier in Vec::from_iter(new.unknowns.iter().filter_map(|root| homes.get(root).copied())) {
                new.goals.append(&mut clusters[earlier].goals);
                new.unknowns.append(&mut clusters[earlier].unknowns);
            }
            new.goals.push(goal);
            new.unknowns.sort_unstable_by_key(|root| root.0);
            new.unknowns.dedup();
            add(&self.state.meter.fuel, 1 + new.unknowns.len() as u64 / 4);
            homes.extend(new.unknowns.iter().filter(|&&root| is_link(root)).map(|&root| (root, clusters.len())));
            clusters.push(new);
        }
        clusters.retain(|cluster| !cluster.goals.is_empty());
        clusters
    }

    /// Also gives the cluster's results the bounds that its ways leave them, and makes integers of those that are
    /// `lacking`. It returns false if the ways are to be found again, after the other clusters have had their say.
    fn constraint_of(&mut self, engine: &Engine, cluster: &Cluster, lacking: &[Var]) -> Step<Option<(Ways, bool)>> {
        if let Some((ways, result, hull)) = self.conditional(engine, &cluster.goals) {
            return Ok(self.bound_by(&result, hull)?.map(|is_final| (ways, is_final)));
        }
        let state = &self.state;
        let has_result = |&&goal: &&GoalId| matches!(state.agenda[goal].task, Task::Choose(_, Mode::Term));
        let mut results =
            state.unknowns(&Vec::from_iter(cluster.goals.iter().filter(has_result).map(|&goal| self.result_of(goal))));
        results.retain(|root| state.is_touched(*root) || lacking.contains(root));
        let ints = |roots: &[Var]| {
            Vec::from_iter(roots.iter().filter_map(|&root| state.int_var(state.resolve(&Value::unknown(root)).var()?)))
        };
        let mut ways =
            Ways { cases: Vec::new(), scope: ints(&cluster.unknowns), results: ints(&results), are_paths: true };
        let (mut hulls, is_whole) = (vec![None::<Hull>; results.len()], ways.results.len() == results.len());
        let (told, start) = (self.state.solver.start_record(), self.mark());
        let is_done = self.explore(engine, &cluster.goals, |machine| {
            for (hull, &root) in hulls.iter_mut().zip(&results) {
                widen(hull, machine.bounds_of(&Value::unknown(root)));
            }
            let is_row = ways.cases.push_mut(machine.state.solver.case_since(told, &ways.scope)).is_row();
            ways.cases.len() <= if is_row { MOST_ROWS } else { MOST_CASES }
        });
        self.state.solver.end_record();
        self.rollback(start);
        if !is_done? {
            return Ok(None);
        }
        let mut is_final = is_whole;
        for (hull, root) in hulls.into_iter().zip(results).filter_map(|(hull, root)| Some((hull?, root))) {
            let Some(is_bounded) = self.bound_by(&Value::unknown(root), hull)? else { return Ok(None) };
            is_final &= is_bounded;
        }
        Ok(Some((ways, is_final)))
    }

    /// Returns whether that gives the result both its bounds. None if it is not always an integer.
    fn bound_by(&mut self, result: &Value, hull: Hull) -> Step<Option<bool>> {
        let Some((low, high)) = hull else { return Ok(None) };
        self.state.touch(result)?;
        for (order, bound) in [(Order::AtLeast, &low), (Order::AtMost, &high)] {
            bound.iter().try_for_each(|bound| self.state.post_order(order, result, &Value::from(bound)))?;
        }
        Ok(Some(low.is_some() && high.is_some()))
    }

    fn operand(&self, value: &Value) -> Option<Operand> {
        let value = self.state.resolve(value);
        value
            .var()
            .map_or_else(|| value.to_int().map(Operand::Known), |root| self.state.int_var(root).map(Operand::Var))
    }

    fn bounds_of(&self, value: &Value) -> Hull {
        let value = self.state.resolve(value);
        match value.var() {
            Some(root) => self.state.int_var(root).map(|int| self.state.solver.bounds(int)),
            None => value.to_int().map(|n| (Some(n.clone()), Some(n))),
        }
    }

    /// Shows `visit` the end of each way through some goals. False if it says so, or they do more than a constraint can.
    fn explore(&mut self, engine: &Engine, goals: &[GoalId], mut visit: impl FnMut(&Self) -> bool) -> Step<bool> {
        let (first_new, mut untried) = (self.state.agenda.made_count(), Vec::<(Mark, Vec<Choice>)>::new());
        self.focus = Some(Focus::Goals(goals.to_vec(), GoalId(first_new)));
        // The bounds of earlier results may have news for them.
        goals.iter().for_each(|&goal| self.state.agenda.wake(goal));
        self.grant_calls();
        let mut outcome = self.settle(engine);
        self.count_calls();
        let is_done = 'search: {
            for _ in 0..MOST_STEPS {
                match outcome {
                    Err(Stop::Fail) if !matches!(self.state.cause, Cause::Raised(_)) => {}
                    Err(stop) => break 'search Err(stop),
                    Ok(()) => match self.next_ways(engine, goals, first_new) {
                        Ok(Some(ways)) => untried.push((self.mark(), ways)),
                        Ok(None) if visit(self) => {}
                        _ => break 'search Ok(false),
                    },
                }
                let choice = loop {
                    let Some((mark, mut ways)) = untried.pop() else { break 'search Ok(true) };
                    self.rollback(mark);
                    if let Some(choice) = ways.pop() {
                        untried.extend((!ways.is_empty()).then(|| (self.mark(), ways)));
                        break choice;
                    }
                };
                outcome = self.step(engine, &choice);
            }
            Ok(false)
        };
        untried.into_iter().rev().for_each(|(mark, _)| self.rollback(mark));
        is_done
    }

    /// The ways on for the goals and those that they have parked, the first one last. None if all are done.
    fn next_ways(&mut self, engine: &Engine, goals: &[GoalId], first_new: u32) -> Result<Option<Vec<Choice>>, ()> {
        let agenda = &self.state.agenda;
        let newer = (first_new..agenda.made_count()).map(GoalId);
        let mut live = goals.iter().copied().chain(newer).filter(|&goal| agenda.is_live(goal)).peekable();
        if live.peek().is_none() {
            return Ok(None);
        }
        let goal =
            live.find(|&goal| self.may_be_a_constraint(goal) && self.knowledge(engine, goal) != Knowledge::Guess);
        match self.move_for(engine, goal.ok_or(())?, Policy::AsWritten) {
            Move::Fork(fork) => Ok(Some(fork.choices.into_iter().rev().collect())),
            Move::Rows(row_choice, rows) if rows.len() <= MOST_ROWS => {
                Ok(Some(rows.rev().map(|row| Choice::Row(row_choice.clone(), row)).collect()))
            }
            _ => Err(()),
        }
    }

    /// A disequality of values whose unknowns are all integers.
    fn difference(&self, goal: GoalId) -> Option<Ways> {
        let (state, args) = (&self.state, self.state.agenda.args(goal));
        let cases = match (state.agenda[goal].task == Task::Differ)
            .then(|| state.compare(&args[0], &args[1], MOST_CASES + 1))?
        {
            Comparison::Unsure(doubts) => doubts
                .iter()
                .map(|(root, other)| {
                    Some(Case::of([(
                        Relation::NotEqual,
                        &self.operand(&Value::unknown(*root))?,
                        &self.operand(other)?,
                    )]))
                })
                .collect::<Option<_>>()?,
            _ => return None,
        };
        Some(Ways { cases, scope: Vec::new(), results: Vec::new(), are_paths: false })
    }

    /// Lets the finite search of this path have a turn. Returns its answers, and whether it may have more.
    pub fn finite_turn(&self, engine: &Engine, handed: &Handed) -> (Vec<Answer>, bool) {
        let ((search, given), meter) = (&mut *handed.search.borrow_mut(), &engine.meter);
        if let Some((limits, may_equal)) =
            handed.outputs.last().and_then(|key| self.limits_of(engine, key, Value::clone))
        {
            let limits = limits.iter().map(|(Var(int), limit)| Some((IntVar(*int), limit.to_int()?)));
            let known: Vec<_> = limits.clone().map_while(|limit| limit).collect();
            search.improve(&known, may_equal || known.len() < limits.len());
        }
        let (end, mut answers) = (search.work() + WORK_BETWEEN_CHECKS.max(search.work() / TURN_PARTS), Vec::new());
        // An answer may tighten the bound.
        let most = if self.has_key() { 1 } else { MOST_ANSWERS.min(1 + (*given / TURN_PARTS) as usize) };
        loop {
            let (work, decisions) = (search.work(), search.decisions);
            let event = search.run(work + WORK_BETWEEN_CHECKS);
            add(&meter.fuel, 1 + (search.work() - work) / WORK_PER_FUEL);
            add(&meter.forks, search.decisions - decisions);
            if let Event::Solution = event {
                let fill = |output| State::filled(output, |Var(int)| Value::int(search.value(IntVar(int))));
                answers.push(Answer::of_known(handed.outputs.iter().map(fill).collect()));
                *given += 1;
            }
            let is_finished = matches!(event, Event::Finished);
            if is_finished || answers.len() >= most || search.work() >= end || meter.must_stop() {
                return (answers, !is_finished);
            }
        }
    }
}
