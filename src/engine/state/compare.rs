//! Equality as a question, and its denial as a constraint: `!=`, and `absent` of what is no atom.
//!
//! A disequality is broken only when every pair of parts that is still in doubt has become identical. So it watches
//! two of those pairs, and needs no trial unification until it is printed.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::unify::COMPARABLE;
use super::walk::Visited;
use super::{Cause, GoalId, Kinds, Readiness, State, Step, Stop, Task, Visit};
use crate::engine::value::{Digests, Value, Var};
use crate::solver::{Relation, Verdict};

/// The most that `cannot_differ` looks at: disequalities, ways for them to hold, and the solver's effort on each.
const MOST_CLAUSES: usize = 8;
const MOST_CASES: u32 = 64;
const EFFORT_PER_CASE: u64 = 2_000;

/// Pairs of an unbound unknown and the resolved value that it would have to equal.
pub type Doubts = SmallVec<[(Var, Value); 2]>;

pub enum Comparison {
    Equal,
    Different,
    Unsure(Doubts),
    /// A function met something other than an unknown.
    Incomparable(Value),
}

impl State {
    /// Compares without binding anything, and keeps the first `most` doubts.
    pub fn compare(&self, a: &Value, b: &Value, most: usize) -> Comparison {
        let mut pending: SmallVec<[(&Value, &Value); 8]> = SmallVec::new();
        let mut visited = Visited::new();
        let mut doubts = Doubts::new();
        let mut next = Some((a, b));
        while let Some((a, b)) = next {
            let (a, b) = (self.resolve(a), self.resolve(b));
            let (a, b) = if a.var().is_none() && b.var().is_some() { (b, a) } else { (a, b) };
            if (a.is(b) && !a.holds_function()) || a.is_wildcard() || b.is_wildcard() {
            } else if let Some(var) = a.var() {
                if !self.may_equal(var, b) {
                    return Comparison::Different;
                } else if doubts.len() < most && !matches!(&doubts[..], [first] if self.is_same_doubt(first, var, b)) {
                    doubts.push((var, b.clone()));
                }
            } else if a.same_ctor(b) {
                if !visited.again(a, (a.identity(), b.identity())) {
                    a.parts().iter().zip(b.parts()).rev().for_each(|pair| pending.push(pair));
                }
            } else if let Some(function) = [a, b].into_iter().find(|value| value.is_function()) {
                return Comparison::Incomparable(function.clone());
            } else if !a.same_atom(b) {
                return Comparison::Different;
            }
            next = pending.pop();
        }
        if doubts.is_empty() { Comparison::Equal } else { Comparison::Unsure(doubts) }
    }

    /// A long walk passes over cells that it has seen, so how often a doubt is met depends on which are shared.
    fn is_same_doubt(&self, (unknown, value): &(Var, Value), var: Var, other: &Value) -> bool {
        *unknown == var && value.is_ground() && other.is_ground() && value.is_same_value(other)
    }

    /// Whether the two are equal, or else what keeps that in doubt.
    pub fn decide_equal(&mut self, a: &Value, b: &Value) -> Step<Result<bool, Doubts>> {
        match self.compare(a, b, 2) {
            Comparison::Equal => Ok(Ok(true)),
            Comparison::Different => Ok(Ok(false)),
            Comparison::Unsure(doubts) => Ok(Err(doubts)),
            Comparison::Incomparable(function) => self.fault(COMPARABLE, &function),
        }
    }

    fn watch_doubts(&mut self, doubts: &Doubts, goal: GoalId) {
        for (var, other) in doubts {
            self.watch(*var, goal);
            self.watch_value(other, goal);
        }
    }

    /// Keeps `a` and `b` apart from now on.
    pub fn differ(&mut self, a: &Value, b: &Value) -> Step {
        let (first, second) = (self.resolve(a), self.resolve(b));
        let (first, second) = if first.var().is_some() { (first, second) } else { (second, first) };
        if first.var().is_some() && second.is_plain_atom() {
            return self.exclude(&first.clone(), &second.clone());
        }
        if let Some(doubts) = self.reduce_difference(a, b)? {
            let goal = self.agenda.constrain(Task::Differ, self.origin, [a.clone(), b.clone()]);
            self.watch_doubts(&doubts, goal);
        }
        Ok(())
    }

    /// The solver can say `y != x + 1`, where a `Differ` needs a name for the sum.
    pub fn hand_differences_to_solver(&mut self) -> Step {
        for goal in Vec::from_iter(self.agenda.constraints().filter(|&goal| self.agenda[goal].task == Task::Differ)) {
            let unknowns = Vec::from_iter(self.unknowns_in_doubt(goal).into_iter().map(Value::unknown));
            if unknowns.iter().all(|unknown| self.kinds(unknown) == Kinds::INT) {
                unknowns.iter().try_for_each(|unknown| self.touch(unknown))?;
                self.recheck(goal)?;
            }
        }
        Ok(())
    }

    /// Whether the solver can show that some tuples of integers, which must differ, cannot. Trying values would never end.
    pub fn cannot_differ(&mut self) -> bool {
        let is_integer = |(root, other): &(Var, Value)| self.is_touched(*root) && self.is_integer(other);
        let differences = self.agenda.constraints().filter(|&goal| self.agenda[goal].task == Task::Differ);
        let compared =
            differences.map(|goal| self.compare(&self.agenda.args(goal)[0], &self.agenda.args(goal)[1], usize::MAX));
        let clauses = compared.filter_map(|comparison| match comparison {
            Comparison::Unsure(doubts) if doubts.iter().all(is_integer) => Some(doubts),
            _ => None,
        });
        let clauses = Vec::from_iter(clauses.take(MOST_CLAUSES));
        let is_refuted = !clauses.is_empty() && self.refutes(&clauses, &mut { MOST_CASES });
        self.cause = Cause::Arithmetic;
        is_refuted
    }

    /// Whether there is no solution in which a pair of each clause differs. False if the `cases` run out first.
    fn refutes(&mut self, clauses: &[Doubts], cases: &mut u32) -> bool {
        let Some((first, rest)) = clauses.split_first() else {
            let verdict = self.solver.witness(EFFORT_PER_CASE);
            return self.charge_solver().is_ok() && verdict == Verdict::Unsatisfiable;
        };
        first.iter().all(|(root, other)| {
            let Some(left) = cases.checked_sub(1) else { return false };
            let mark = self.mark();
            *cases = left;
            let posted = self.relate(Relation::NotEqual, &Value::unknown(*root), other);
            let is_refuted = match posted.and_then(|()| self.check_integers()) {
                Ok(()) => self.refutes(rest, cases),
                Err(stop) => stop == Stop::Fail,
            };
            self.rollback(mark);
            is_refuted
        })
    }

    /// Looks again at a `Differ` or a `KeepOut`.
    pub fn recheck(&mut self, goal: GoalId) -> Step {
        let [a, b] = [0, 1].map(|index| self.agenda.args(goal)[index].clone());
        if self.agenda[goal].task == Task::KeepOut {
            self.agenda.set_readiness(goal, Readiness::Done);
            return self.keep_out(&a, &b);
        }
        match self.reduce_difference(&a, &b)? {
            Some(doubts) => self.watch_doubts(&doubts, goal),
            None => self.agenda.set_readiness(goal, Readiness::Done),
        }
        Ok(())
    }

    /// The unknowns on which it depends whether a `Differ` or a `KeepOut` holds.
    pub fn unknowns_in_doubt(&self, goal: GoalId) -> Vec<Var> {
        let args = self.agenda.args(goal);
        match (self.agenda[goal].task, self.resolve(&args[0]).var(), self.resolve(&args[1]).var()) {
            (_, Some(a), Some(b)) => vec![a, b],
            (Task::KeepOut, ..) => self.unknowns(args),
            _ => match self.compare(&args[0], &args[1], usize::MAX) {
                Comparison::Unsure(doubts) => self.unknowns(
                    &doubts.into_iter().flat_map(|(root, other)| [Value::unknown(root), other]).collect::<Vec<_>>(),
                ),
                _ => Vec::new(),
            },
        }
    }

    /// Settles a disequality, or hands it to the facts of one unknown or to the solver. Else returns what to watch.
    fn reduce_difference(&mut self, a: &Value, b: &Value) -> Step<Option<Doubts>> {
        let doubts = match self.decide_equal(a, b)? {
            Ok(true) => return self.fail(|| Cause::Same(a.handle(), b.handle())),
            Ok(false) => return Ok(None),
            Err(doubts) => doubts,
        };
        let [(var, other)] = &doubts[..] else { return Ok(Some(doubts)) };
        match other.var() {
            Some(second) if self.is_touched(*var) && self.is_touched(second) => {
                self.relate(Relation::NotEqual, &Value::unknown(*var), other)?;
            }
            // They are in orderings, which the solver can refute whatever their kind.
            Some(second) if [*var, second].iter().all(|&root| self.store.facts(root).int.is_some()) => {
                self.relate(Relation::NotEqual, &Value::unknown(*var), other)?;
                return Ok(Some(doubts));
            }
            None if !other.is_function() && other.parts().iter().all(Value::is_wildcard) => {
                self.exclude(&Value::unknown(*var), &other.head())?;
            }
            _ => return Ok(Some(doubts)),
        }
        Ok(None)
    }

    /// Requires that `a` is no part of `whole`.
    pub fn keep_out(&mut self, a: &Value, whole: &Value) -> Step {
        let a = self.resolved(a);
        if a.is_atom() {
            return self.keep_atom_out(&a, whole);
        }
        // The unknowns are watched first, because a disequality can leave one a single constructor, and so bind it.
        let mut others = Vec::new();
        for part in self.parts_of(whole) {
            match part.var().filter(|&root| self.store.facts(root).kinds.meets(Kinds::OTHER) && !a.is(&part)) {
                Some(root) => {
                    let goal = self.agenda.constrain(Task::KeepOut, self.origin, [a.clone(), part]);
                    self.watch(root, goal);
                    self.watch_value(&a, goal);
                }
                None => others.push(part),
            }
        }
        others.iter().try_for_each(|part| self.differ(&a, part))
    }

    /// Whether `a` is absent from `whole`, if that is settled.
    pub fn decide_absent(&self, a: &Value, whole: &Value) -> Option<bool> {
        let a = self.resolve(a);
        let mut settled = true;
        let found = self.walk(std::slice::from_ref(whole), |part| {
            if part.is_function() || (a.is_atom() && !part.may_hold(a)) {
                return Visit::Skip;
            }
            match (self.compare(a, part, 1), part.var().map(|root| self.store.facts(root))) {
                (Comparison::Equal, _) => return Visit::Stop,
                (_, Some(facts)) if facts.kinds.meets(Kinds::OTHER) => settled &= self.store.atoms.has(facts.absent, a),
                (Comparison::Unsure(_), _) => settled = false,
                _ => {}
            }
            Visit::Enter
        });
        if found.is_some() { Some(false) } else { settled.then_some(true) }
    }

    /// `whole` and all its parts, but for functions, which have none and equal nothing.
    fn parts_of(&self, whole: &Value) -> Vec<Value> {
        // Equal parts are listed once, or the number of constraints would depend on which cells are shared.
        let (mut parts, mut digests, mut known) = (Vec::new(), Digests::default(), FxHashMap::default());
        self.walk(std::slice::from_ref(whole), |part| {
            let hash = part.is_ground().then(|| digests.of(part).hash);
            if part.is_function()
                || hash.and_then(|hash| known.insert(hash, part)).is_some_and(|met| met.is_same_value(part))
            {
                return Visit::Skip;
            }
            parts.push(part.clone());
            Visit::Enter
        });
        parts
    }
}
