//! `chars` on a string that is known only in part. Its list is checked as it grows, and once nothing else can move the
//! rest is guessed: first the length, and then each character.
//!
//! Such a goal is parked as an `enumerate` of two arguments, the string and the list, since that is what goes last. The
//! search prices that goal's forks by its filling, so it changes between `GUESSING` and `LISTING` in a step of its own.

use smallvec::SmallVec;

use super::digit_of;
use crate::core::CtorId;
use crate::engine::Engine;
use crate::engine::machine::primitives::UNKNOWNS_WATCHED;
use crate::engine::machine::{Choice, Fork, Machine};
use crate::engine::state::{Cause, Filling, GoalId, Kinds, Readiness, Step, Task};
use crate::engine::value::{Value, Var};
use crate::solver::Relation;
use crate::work::{Work, reading};

const GUESSING: Filling = Filling::AtLeast(0);
const LISTING: Filling = Filling::Remaining(0);

/// All of printable ASCII, in the order in which it is tried. The million other characters come later.
const LIKELY: &str =
    "abcdefghijklmnopqrstuvwxyz0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ !\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~";

/// To choose among more values than this is a guess.
const FEW_VALUES: u64 = 4096;

/// What to fork on. Whatever another goal waits for goes first, since it may yet give the string.
enum Next {
    Enumerate(GoalId, Filling),
    Values(Vec<Var>),
    Length(Var),
    Character(Var),
}

impl Machine {
    pub(in crate::engine::machine) fn is_string_in_part(&self, goal: GoalId) -> bool {
        matches!(self.state.agenda[goal].task, Task::Enumerate(_)) && self.state.agenda.args(goal).len() == 2
    }

    /// The list of a `chars`, other than `except`, that waits on this unknown string.
    pub(in crate::engine::machine) fn awaited_chars(&self, string: &Value, except: Option<GoalId>) -> Option<Value> {
        let (state, root) = (&self.state, self.state.resolve(string).var()?);
        let is_twin = |&goal: &GoalId| {
            Some(goal) != except
                && state.agenda.is_live(goal)
                && (state.agenda[goal].task == Task::Chars || self.is_string_in_part(goal))
                && state.resolve(&state.agenda.args(goal)[0]).var() == Some(root)
        };
        reading(state.store.watchers(state.store.watchers_of(root))).find(is_twin).map(|twin| self.result_of(twin))
    }

    /// The operands of a `cat` that gives this unknown string, if the first is known and is not empty.
    fn known_start(&self, string: &Value) -> Option<[Value; 2]> {
        let (state, root) = (&self.state, self.state.resolve(string).var()?);
        let gives_it = |&goal: &GoalId| {
            state.agenda.is_live(goal)
                && state.agenda[goal].task == Task::Cat
                && self.result_of(goal).var() == Some(root)
        };
        let operands = |goal| [0, 1].map(|at| state.resolved(&state.agenda.args(goal)[at]));
        let mut cats = reading(state.store.watchers(state.store.watchers_of(root))).filter(gives_it).map(operands);
        cats.find(|[start, _]| start.as_text().is_some_and(|text| !text.is_empty()))
    }

    /// For a `chars` of which neither side is fully known.
    pub(in crate::engine::machine) fn review_chars(&mut self, engine: &Engine, mut goal: GoalId) -> Step {
        let (string, list) = (self.state.agenda.args(goal)[0].clone(), self.result_of(goal));
        if let Some(other) = self.awaited_chars(&string, Some(goal)) {
            self.take_up(goal, false);
            return self.state.unify(&list, &other);
        }
        if !self.is_string_in_part(goal) && list.var().is_none_or(|root| !self.state.admits(root, &Value::NIL)) {
            self.take_up(goal, false);
            goal = self.park(Task::Enumerate(GUESSING), Readiness::Last, [string.clone(), list.clone()]);
        }
        let Some([start, rest]) = self.known_start(&string).filter(|_| self.is_string_in_part(goal)) else {
            return self.check_characters(goal);
        };
        self.take_up(goal, false);
        let (start, tail) =
            (self.primitive(engine, Task::Chars, [start].into_iter().collect())?, self.state.store.fresh());
        let goal = self.park(Task::Enumerate(GUESSING), Readiness::Last, [rest, tail.clone()]);
        self.state.agenda.wake(goal);
        let cons = |rest, item: &Value| Value::pair(CtorId::CONS, item.clone(), rest);
        self.state.unify(&list, &Vec::from_iter(start.items()).into_iter().rfold(tail, cons))
    }

    /// Requires that the goal's list can still become one of single characters, and watches it.
    fn check_characters(&mut self, goal: GoalId) -> Step {
        let (string, list) = (self.state.agenda.args(goal)[0].clone(), self.result_of(goal));
        let (mut rest, mut open) = (&list, SmallVec::<[Value; 8]>::new());
        while let Some([item, tail]) = rest.fields_of(CtorId::CONS) {
            let item = self.state.resolve(item);
            if item.var().is_some() {
                open.push(item.clone());
            } else if item.as_text().is_none_or(|text| text.parse::<char>().is_err()) {
                break;
            }
            rest = self.state.resolve(tail);
            Work::Copying(4).charge();
        }
        let rest = rest.clone();
        if rest.var().is_none() && !rest.is(&Value::NIL) {
            return self.state.fail(|| Cause::Clash(string.handle(), list.handle()));
        }
        open.iter().try_for_each(|item| self.state.restrict(item, Kinds::TEXT))?;
        // The tail is watched first, since its type may leave it one constructor once it is narrowed.
        open.iter().take(UNKNOWNS_WATCHED).chain([&string, &rest]).for_each(|part| self.state.watch_value(part, goal));
        self.state.restrict(&rest, Kinds::OTHER)
    }

    fn next_for_string(&self, goal: GoalId) -> Next {
        let (state, agenda) = (&self.state, &self.state.agenda);
        let enumeration = |other: GoalId| match agenda[other].task {
            Task::Enumerate(filling) if !self.is_string_in_part(other) => Some(Next::Enumerate(other, filling)),
            _ => None,
        };
        if let Some(next) = agenda.parked().find_map(enumeration) {
            return next;
        }
        let awaited = agenda.parked().flat_map(|other| self.unknowns_to_unblock(other));
        let awaited: Vec<Var> = awaited.filter(|&root| self.size(root) != Some(1)).collect();
        let list = self.result_of(goal);
        let tails = std::iter::successors(Some(&list), |cell| Some(state.resolve(&cell.fields_of(CtorId::CONS)?[1])));
        match reading(tails).last().and_then(Value::var) {
            _ if !awaited.is_empty() => Next::Values(awaited),
            Some(tail) => Next::Length(tail),
            None => Next::Character(state.first_unknown(std::slice::from_ref(&list)).expect("it would have woken")),
        }
    }

    fn filling_for(&self, next: &Next) -> Filling {
        let is_guess = match next {
            Next::Enumerate(_, filling) => matches!(filling, Filling::AtLeast(_)),
            Next::Values(unknowns) => unknowns.iter().any(|&root| self.size(root).is_none_or(|size| size > FEW_VALUES)),
            Next::Length(_) => true,
            Next::Character(_) => false,
        };
        if is_guess { GUESSING } else { LISTING }
    }

    pub(in crate::engine::machine) fn guess_string(&mut self, engine: &Engine, goal: GoalId, filling: Filling) -> Fork {
        let give = |unknown, head, arity| Choice::Head { asked_by: None, unknown, head, arity: Some(arity) };
        match self.next_for_string(goal) {
            next if self.filling_for(&next) != filling => Fork::of([Choice::Proceed(goal)], false),
            Next::Enumerate(other, filling) => self.enumerate(engine, other, filling),
            Next::Values(unknowns) => self.give_value(&unknowns).expect("each has several values"),
            Next::Length(tail) => {
                Fork::of([give(tail, Value::NIL, 0), give(tail, Value::atom(CtorId::CONS), 2)], false)
            }
            Next::Character(item) => {
                let likely = (0..LIKELY.len()).map(|at| give(item, Value::text(&LIKELY[at..=at]), 0));
                Fork::of(likely.chain([Choice::Proceed(goal)]), false)
            }
        }
    }

    /// Changes the goal's filling, or else takes its next character to be none of the likely ones.
    pub(in crate::engine::machine) fn proceed_with_string(&mut self, engine: &Engine, goal: GoalId) -> Step {
        let (next, args) = (self.next_for_string(goal), self.state.agenda.args(goal).to_vec());
        let (mut filling, task) = (self.filling_for(&next), self.state.agenda[goal].task);
        self.take_up(goal, false);
        if let Next::Character(item) = next
            && task == Task::Enumerate(LISTING)
        {
            // Characters are numbered from `a` round to the one before, so the others are all in one range.
            let number = self.state.store.fresh();
            let [first, last] = ['\u{7f}', '\u{1f}'].map(|character| Value::int(digit_of(character) as i64));
            self.state.touch(&number)?;
            self.state.relate(Relation::AtMost, &first, &number)?;
            self.state.relate(Relation::AtMost, &number, &last)?;
            let spelling = self.park(Task::Spell, Readiness::Wait, [number, Value::unknown(item)]);
            self.wait(engine, spelling, Task::Spell);
            filling = GUESSING;
        }
        let goal = self.park(Task::Enumerate(filling), Readiness::Last, args);
        self.check_characters(goal)
    }
}
