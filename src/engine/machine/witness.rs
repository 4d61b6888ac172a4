//! Looks for values that meet a path's constraints: before its answer is taken down, or to refute it early.

use rustc_hash::FxHashSet;

use super::{Choice, Focus, Machine, Mark};
use crate::engine::answer::{Answer, Detail};
use crate::engine::state::{Cause, GoalId, Step, Stop, Task};
use crate::engine::value::{Value, Var};
use crate::engine::{Engine, Integers, Undecided};
use crate::solver::Verdict;
use crate::work::Work;

/// How hard the solver tries on integers with no bound, and how many values are tried here for such an integer.
const UNBOUNDED_EFFORT: u64 = 3_000_000;
const UNBOUNDED_TRIES: u32 = 20_000;

impl Machine {
    /// The answer of a path on which nothing is left to choose. The state is left as it was.
    pub fn conclude(&mut self, engine: &Engine, integers: Integers) -> Step<Result<Answer, Undecided>> {
        match self.witnessed_answer(engine, integers)? {
            Ok(mut answer) if self.has_key() => Ok(self.attempt(|machine| machine.least_key(engine))?.map(|key| {
                answer.values.push(key);
                answer
            })),
            outcome => Ok(outcome),
        }
    }

    fn witnessed_answer(&mut self, engine: &Engine, integers: Integers) -> Step<Result<Answer, Undecided>> {
        if let Some(goal) = self.state.agenda.parked().next() {
            return Ok(Err(self.why_waiting(engine, goal)));
        } else if !self.has_domains() {
            return self.answer(engine, integers).map(Ok);
        } else if self.state.has_type_in_doubt() {
            let reason = "the types of an unknown grow as they unfold, and may have no value in common".to_owned();
            return Ok(Err(Undecided::new(reason, None)));
        }
        if self.table_caller.is_in_table()
            && let Some(handed) = self.hand_over(engine)?
        {
            // The result keeps its constraints, so one solution is enough.
            loop {
                match self.finite_turn(engine, &handed) {
                    (answers, _) if !answers.is_empty() => return self.answer(engine, integers).map(Ok),
                    (_, false) => return self.state.fail(|| Cause::Arithmetic),
                    _ => self.state.spend(0)?,
                }
            }
        }
        let fix_shown = integers == Integers::Witness;
        let (witnessed, answer) = self.attempt(|machine| {
            let witnessed = machine.find_witness(engine, fix_shown, u64::MAX);
            (witnessed, (fix_shown && witnessed == Ok(true)).then(|| machine.answer(engine, integers)))
        });
        if !witnessed? {
            let reason = "the solver cannot decide its non-linear integer constraints".to_owned();
            return Ok(Err(Undecided::new(reason, None)));
        }
        answer.unwrap_or_else(|| self.answer(engine, integers)).map(Ok)
    }

    /// Whether some unknowns are to be given values, but not before the parked goals are done.
    pub fn has_values_to_try(&self) -> bool {
        self.has_domains() && self.state.agenda.parked_count() > 0
    }

    /// Fails if this much fuel shows that no values meet the constraints, whatever the parked goals come to.
    pub fn try_values(&mut self, engine: &Engine, fuel: u64) -> Step {
        let until = self.state.meter.fuel.get() + fuel;
        // The goals' code could raise an error or meet a type fault, which only the search proper can tell of.
        self.focus = Some(Focus::Constraints);
        let witnessed = self.attempt(|machine| machine.find_witness(engine, false, until));
        self.focus = None;
        match witnessed {
            Ok(_) | Err(Stop::TooLarge) => Ok(()),
            Err(stop) => Err(stop),
        }
    }

    /// Does `work` without printing or counting steps, and then undoes it.
    pub(super) fn attempt<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let (mark, replaying) = (self.mark(), std::mem::replace(&mut self.replaying, true));
        let result = work(self);
        self.replaying = replaying;
        self.rollback(mark);
        result
    }

    fn answer(&mut self, engine: &Engine, integers: Integers) -> Step<Answer> {
        let detail = match integers {
            _ if self.table_caller.is_in_table() => Detail::Exact,
            Integers::Symbolic => Detail::Text(&Var::name),
            _ => Detail::Plain,
        };
        Answer::export(&mut self.state, engine.program(), &self.outputs, detail)
    }

    /// Searches depth first, and stops at values that meet every constraint. False means that it could not tell, or
    /// not before the meter's fuel read `until`.
    pub(super) fn find_witness(&mut self, engine: &Engine, fix_shown: bool, until: u64) -> Step<bool> {
        let mut untried: Vec<(Mark, Vec<Choice>)> = Vec::new();
        let (mut unbounded_tries, mut gave_up) = (0, false);
        loop {
            let shown = self.shown_unknowns();
            let mut unknowns: Vec<Var> =
                self.tight_constraints(&FxHashSet::from_iter(shown.clone())).flatten().collect();
            unknowns.extend(shown.iter().filter(|&&root| fix_shown && !self.state.is_touched(root)));
            unbounded_tries += u32::from(
                unbounded_tries > 0 || unknowns.iter().any(|&root| self.has_values(root) && self.size(root).is_none()),
            );
            self.state.spend(Work::Reading(unknowns.len()).fuel())?;
            let fuel_left = until.saturating_sub(self.state.meter.fuel.get());
            match self.give_value(&unknowns) {
                _ if unbounded_tries > UNBOUNDED_TRIES || fuel_left == 0 => return Ok(false),
                Some(fork) => untried.push((self.mark(), fork.choices.into_iter().rev().collect())),
                None => match self.solve(if fix_shown { &shown } else { &[] }, fuel_left)? {
                    Verdict::Satisfiable => return Ok(true),
                    verdict => gave_up |= verdict == Verdict::Unknown,
                },
            }
            while let Some(choice) = {
                let Some((mark, mut choices)) = untried.pop() else {
                    return if gave_up { Ok(false) } else { Err(Stop::Fail) };
                };
                self.rollback(mark);
                let choice = choices.pop();
                untried.extend((!choices.is_empty()).then(|| (self.mark(), choices)));
                choice
            } {
                match self.step(engine, &choice) {
                    Ok(()) => break,
                    Err(Stop::Fail | Stop::Fault) => {}
                    Err(stop) => return Err(stop),
                }
            }
        }
    }

    /// Asks the solver for a solution, and gives `to_fix` their values from it.
    fn solve(&mut self, to_fix: &[Var], fuel: u64) -> Step<Verdict> {
        let effort = if self.state.all_integers_are_bounded() { fuel } else { fuel.min(UNBOUNDED_EFFORT) };
        let solution = match to_fix {
            [] => Err(self.state.solver.witness(effort)),
            _ => self.state.solver.solution(effort),
        };
        self.state.charge_solver()?;
        if self.state.meter.has_halted() {
            return Err(Stop::Halt);
        }
        let values = match solution {
            Ok(values) => values,
            Err(verdict) => return Ok(verdict),
        };
        let to_fix: FxHashSet<&Var> = to_fix.iter().collect();
        for (tag, n) in values {
            let unknown = self.state.resolved(&Value::unknown(Var(tag)));
            // An unknown may have a place in the solver only in case it turns out to be an integer.
            if unknown.var().is_some_and(|root| to_fix.contains(&root) && self.state.is_touched(root)) {
                self.state.unify(&unknown, &Value::from(&n))?;
            }
        }
        Ok(Verdict::Satisfiable)
    }

    fn why_waiting(&self, engine: &Engine, first: GoalId) -> Undecided {
        let (agenda, program) = (&self.state.agenda, engine.program());
        let doubt = |goal: GoalId| match agenda[goal].task {
            Task::Stuck => Undecided::of_value(&agenda.args(goal)[0]),
            Task::Table(_) => Undecided::of_value(&agenda.args(goal)[2]),
            _ => None,
        };
        let (goal, why) = agenda.parked().find_map(|goal| Some((goal, Some(doubt(goal)?)))).unwrap_or((first, None));
        let span = Some(program[agenda[goal].origin].span);
        let (what, site) = match agenda[goal].task {
            _ if let Some(why) = why => return Undecided { span, ..why },
            Task::Table(_) => ("a negation", None),
            Task::Truth(site) => ("a negation", Some(site)),
            Task::Grab(site) => ("an inner `grab`", Some(site)),
            Task::Absent => ("a negated `absent`", None),
            Task::Ordered(_) => ("an ordering", None),
            Task::Chars => ("`chars`", None),
            Task::Cat => ("`cat`", None),
            Task::Show => ("`show`", None),
            Task::Nodes => ("`nodes`", None),
            _ => ("a call", None),
        };
        let operands = &agenda.args(goal)[..agenda.args(goal).len().saturating_sub(1)];
        let awaited = self.state.unknowns(operands);
        let holds_one = |value: &Value| {
            self.state.find_unknown(std::slice::from_ref(value), |root| awaited.contains(&root)).is_some()
        };
        // The query's own name for it goes before that of a function that it was passed to.
        let shown = self.start.iter().flat_map(|start| start.unknowns.iter().flatten()).zip(&self.outputs);
        let captured = site.iter().flat_map(|&site| engine.site(site).captures.iter().zip(operands));
        let unknown = match shown.chain(captured).find(|(_, value)| holds_one(value)) {
            Some((&local, value)) if self.state.resolve(value).var().is_some() => {
                format!("`{}`, which", program[local].name)
            }
            Some((&local, _)) => format!("a part of `{}` that", program[local].name),
            None => "an unknown that".to_owned(),
        };
        Undecided::new(format!("{what} waits on {unknown} nothing decides"), span)
    }
}
