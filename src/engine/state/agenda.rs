//! The agenda: the goals that are parked on this path, in program order.
//!
//! Invariant: goals are numbered in the order they are made, so running a path again gives each the same number.

use std::collections::VecDeque;

use super::{Kinds, Saved};
use crate::core::{ExprId, Order};
use crate::engine::code::{Mode, SiteId};
use crate::engine::value::Value;
use crate::work::reading;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct GoalId(pub u32);

/// What a goal has to do. Each comment names its arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Task {
    /// A `match`, an `if` or an `either` with several arms left: the site's frame.
    Choose(SiteId, Mode),
    /// This arm of a `match` does not fit: the site's frame.
    Misfit(SiteId, u32),
    /// Whether an `exists` or an `either` is true: the captures, the result.
    Truth(SiteId),
    /// An inner `grab`: the captures, the count or `Value::EMPTY`, the result.
    Grab(SiteId),
    /// The first part of an `||` in a table has a result, whichever it is: the captures, `true`.
    HasResult(SiteId),
    /// A tabled call: the function with all its arguments, the `Rest::pin` and the doubt that it has been left with or
    /// `[]` for each, the result.
    Table(TableRequest),
    /// `member`, on a long known list: the item, the list, the result.
    Member,
    /// Code that ran out of calls, or that waits for an unknown: the head that decides how it goes on, with `_` for its
    /// fields, or `Value::EMPTY`; that unknown or `()`; the result or `Value::EMPTY`. It is `known` if it holds no unknown.
    Continue { frames: Saved, known: bool },
    /// All the code that was running, stopped at a choice among known things or for lack of calls.
    Held(Saved),
    /// `a`, `b`, the result, which is this Boolean if they are equal.
    Equal(bool),
    /// `a`, `b`, the result.
    Order(Order),
    /// An order that must hold between an unknown and a value, which may not be integers: `a`, `b`, `true`.
    Ordered(Order),
    /// Unless `a < b`, they are equal, and what follows them is in this order: `a`, `b`, the two rests, `a < b`.
    Tie(Order),
    /// The result of a call with `_`, less a `false` that the site denies: the captures, the call's result, the result.
    Sift(SiteId),
    /// It is answered at once, and never parks.
    Inquiry(Inquiry),
    /// The value, the result.
    Kind(Kinds),
    /// `a`, `v`, the result.
    Absent,
    /// The string, the list.
    Chars,
    /// `a`, `b`, the result.
    Cat,
    /// The value, the text.
    Show,
    /// `nodes`: a list of the unknowns that may yet grow, the count with one for each of those, the result.
    Nodes,
    /// The value to fill in.
    Enumerate(Filling),
    /// The string with this number, for `enumerate`: the number, the string.
    Spell,
    /// A constraint: `a` and `b` differ.
    Differ,
    /// A constraint: `a` is no part of the unknown `v`.
    KeepOut,
    /// A client's mark on the unknown that is its one argument. No code runs beside these.
    Tag(u32),
    /// In the place of a goal that cannot be decided: the reason, that goal's result.
    Stuck,
}

impl Task {
    pub fn is_constraint(self) -> bool {
        matches!(self, Self::Differ | Self::KeepOut)
    }
}

/// What is asked of a table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TableRequest {
    /// Its results in this mode, which is not `Value`.
    Given(Mode),
    /// What `Procedure::Caught` gives.
    Caught,
    /// Whether it is true at all. This is for a call that depends on itself, which is otherwise false.
    Least,
    /// Which Boolean it gives, for a call with unknowns that depends on itself. Its instances need not, as when an
    /// integer counts down, so it is `false` only if the call that it turns out to be is.
    Instance,
}

/// What code can ask of the machine. The first two are about a callee, given this many arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Inquiry {
    /// Whether it then lacks none. If it may yet be a function, the answer is that unknown.
    Saturates(u32),
    IsTest(u32),
    /// Nothing, but the code waits while the value may yet be a function.
    Awaits,
    /// Whether a `try` encloses the running code.
    Catches,
    /// Whether any of the values holds an unknown.
    HoldsUnknowns,
    /// The place of the last error, as an integer.
    RaisedAt,
}

/// How many more constructors with fields `enumerate` is to put in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Filling {
    /// Each number from this one up, in turn.
    AtLeast(u32),
    Exactly(u32),
    /// Any number from this one up, in no order, since few are left.
    Remaining(u32),
}

/// What the search can do with a goal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Readiness {
    /// Fork it. For `Choose`, the bits are the arms left, of the first 64.
    Fork(u64),
    /// Run it: it has one way to go on.
    Ready,
    /// Fork it once no other goal can be.
    Last,
    Wait,
    Done,
}

#[derive(Clone, Copy, Debug)]
pub struct Goal {
    pub task: Task,
    pub readiness: Readiness,
    pub origin: ExprId,
    /// The depth from which it has a claim to a turn. It is put off each time it takes a long one.
    pub due: u32,
    /// How many turns it has had; each is twice as long as the one before.
    pub turns: u8,
    queued: bool,
    family: u32,
    first_arg: u32,
    arg_count: u32,
    previous: u32,
    next: u32,
}

/// The goals parked by one run of code. The search promotes a path to the fork made at a family's home.
#[derive(Clone, Copy)]
struct Family {
    home: Option<u32>,
    parent: u32,
    role: Role,
}

/// What some code is run for. The goals that it parks have its role, and so do theirs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Body,
    /// To work out the key of a `grab ... by`.
    Key,
    /// Only to see that it has a result; see `Task::HasResult`.
    Guard,
}

enum Undo {
    Link(u32),
    Unlink(u32),
    Readiness(u32, Readiness),
    Turn { goal: u32, due: u32, turns: u8 },
    Home(u32),
}

/// Goal 0 is no goal: it stands before the first and after the last.
const ENDS: u32 = 0;

pub struct Agenda {
    goals: Vec<Goal>,
    args: Vec<Value>,
    families: Vec<Family>,
    trail: Vec<Undo>,
    woken: VecDeque<GoalId>,
    parked: u32,
    ready: u32,
    /// The number of steps on this path.
    pub depth: u32,
    /// New goals go before this one, and into this family.
    place: u32,
    family: Result<u32, Family>,
}

#[derive(Clone, Copy)]
pub struct AgendaMark {
    goals: u32,
    args: u32,
    families: u32,
    trail: u32,
    parked: u32,
    ready: u32,
    depth: u32,
}

impl Default for Agenda {
    fn default() -> Self {
        let mut agenda = Self {
            goals: Vec::new(),
            args: Vec::new(),
            families: Vec::new(),
            trail: Vec::new(),
            woken: VecDeque::new(),
            parked: 0,
            ready: 0,
            depth: 0,
            place: ENDS,
            family: Ok(0),
        };
        agenda.constrain(Task::Stuck, ExprId(0), []);
        agenda.goals[0].readiness = Readiness::Done;
        agenda.families.push(Family { home: Some(0), parent: 0, role: Role::Body });
        agenda
    }
}

impl std::ops::Index<GoalId> for Agenda {
    type Output = Goal;

    #[inline(always)]
    fn index(&self, goal: GoalId) -> &Goal {
        &self.goals[goal.0 as usize]
    }
}

impl Agenda {
    pub fn mark(&self) -> AgendaMark {
        AgendaMark {
            goals: self.goals.len() as u32,
            args: self.args.len() as u32,
            families: self.families.len() as u32,
            trail: self.trail.len() as u32,
            parked: self.parked,
            ready: self.ready,
            depth: self.depth,
        }
    }

    pub fn rollback(&mut self, mark: AgendaMark) {
        while self.next_woken().is_some() {}
        for undo in self.trail.drain(mark.trail as usize..).rev() {
            match undo {
                Undo::Link(goal) => unlink(&mut self.goals, goal),
                Undo::Unlink(goal) => link(&mut self.goals, goal),
                Undo::Readiness(goal, readiness) => self.goals[goal as usize].readiness = readiness,
                Undo::Turn { goal, due, turns } => {
                    let goal = &mut self.goals[goal as usize];
                    (goal.due, goal.turns) = (due, turns);
                }
                Undo::Home(family) => self.families[family as usize].home = None,
            }
        }
        self.goals.truncate(mark.goals as usize);
        self.args.truncate(mark.args as usize);
        self.families.truncate(mark.families as usize);
        (self.parked, self.ready, self.depth) = (mark.parked, mark.ready, mark.depth);
        (self.place, self.family) = (ENDS, Ok(0));
    }

    /// Empties the finished goals that were made after `start`.
    pub fn forget_since(&mut self, start: &AgendaMark) {
        for goal in self.goals[start.goals as usize..].iter().filter(|goal| goal.readiness == Readiness::Done) {
            self.args[goal.first_arg as usize..][..goal.arg_count as usize].fill(Value::EMPTY);
        }
    }

    /// The arguments of the unfinished goals and the constraints.
    pub fn live_values(&self) -> impl Iterator<Item = &Value> {
        (0..self.made_count()).map(GoalId).filter(|&goal| self.is_live(goal)).flat_map(|goal| self.args(goal))
    }

    pub fn live_frames(&mut self) -> impl Iterator<Item = &mut Saved> {
        let live = self.goals.iter_mut().filter(|goal| goal.readiness != Readiness::Done);
        live.filter_map(|goal| match &mut goal.task {
            Task::Continue { frames, .. } | Task::Held(frames) => Some(frames),
            _ => None,
        })
    }

    /// Adds a constraint, which has no place in the order because nothing ever forks it.
    #[inline(always)]
    pub fn constrain(&mut self, task: Task, origin: ExprId, args: impl IntoIterator<Item = Value>) -> GoalId {
        let first_arg = self.args.len() as u32;
        args.into_iter().for_each(|arg| self.args.push(arg));
        self.goals.push(Goal {
            task,
            readiness: Readiness::Wait,
            origin,
            due: self.depth,
            turns: 0,
            queued: false,
            family: 0,
            first_arg,
            arg_count: self.args.len() as u32 - first_arg,
            previous: ENDS,
            next: ENDS,
        });
        GoalId(self.goals.len() as u32 - 1)
    }

    /// Adds a goal at the place of the code that is running.
    #[inline(always)]
    pub fn park(
        &mut self,
        task: Task,
        readiness: Readiness,
        origin: ExprId,
        args: impl IntoIterator<Item = Value>,
    ) -> GoalId {
        let family = self.family.unwrap_or_else(|family| {
            self.families.push(family);
            self.families.len() as u32 - 1
        });
        self.family = Ok(family);
        let id = self.constrain(task, origin, args);
        let (previous, next) = (self.goals[self.place as usize].previous, self.place);
        let goal = &mut self.goals[id.0 as usize];
        (goal.readiness, goal.family, goal.previous, goal.next) = (readiness, family, previous, next);
        self.parked += 1;
        self.ready += u32::from(readiness == Readiness::Ready);
        link(&mut self.goals, id.0);
        self.trail.push(Undo::Link(id.0));
        id
    }

    #[inline]
    pub fn args(&self, goal: GoalId) -> &[Value] {
        let goal = &self[goal];
        &self.args[goal.first_arg as usize..][..goal.arg_count as usize]
    }

    #[inline]
    pub fn set_readiness(&mut self, goal: GoalId, readiness: Readiness) {
        let old = std::mem::replace(&mut self.goals[goal.0 as usize].readiness, readiness);
        if old != readiness {
            self.ready = self.ready + u32::from(readiness == Readiness::Ready) - u32::from(old == Readiness::Ready);
            self.trail.push(Undo::Readiness(goal.0, old));
        }
    }

    /// Gives a goal longer turns, further apart, so that it costs the other goals a bounded share.
    pub fn put_off(&mut self, id: GoalId, turns: u8) {
        let goal = &mut self.goals[id.0 as usize];
        self.trail.push(Undo::Turn { goal: id.0, due: goal.due, turns: goal.turns });
        goal.turns = turns.min(30);
        goal.due = self.depth.saturating_add(1 << goal.turns >> 1);
    }

    #[inline]
    pub fn remove(&mut self, goal: GoalId) {
        self.set_readiness(goal, Readiness::Done);
        unlink(&mut self.goals, goal.0);
        self.trail.push(Undo::Unlink(goal.0));
        self.parked -= 1;
    }

    /// `remove`. What is parked from now on takes its place, as a new family.
    #[inline]
    pub fn take_up(&mut self, goal: GoalId, forked: bool) {
        self.remove(goal);
        let Goal { next, family, .. } = self[goal];
        self.place = next;
        self.family = Err(Family { home: forked.then_some(self.depth), parent: family, role: self.role(goal) });
    }

    #[inline]
    pub fn role(&self, goal: GoalId) -> Role {
        self.families[self[goal].family as usize].role
    }

    /// Gives a role to what is parked from now on.
    pub fn take_role(&mut self, role: Role) {
        let family = self.family.map_or_else(|family| family, |parent| Family { home: None, parent, role });
        self.family = Err(Family { role, ..family });
    }

    /// What is parked from now on comes before all the goals that there are, in the first family.
    pub fn go_to_front(&mut self) {
        (self.place, self.family) = (self.goals[ENDS as usize].next, Ok(0));
    }

    /// The depth at which the goal's family, or its nearest ancestor with one, is at home.
    pub fn home(&self, goal: GoalId) -> u32 {
        let mut family = self.families[self[goal].family as usize];
        loop {
            match family.home {
                Some(home) => return home,
                None => family = self.families[family.parent as usize],
            }
        }
    }

    /// Makes the current depth the home of each family that `home` passes over.
    pub fn settle_family(&mut self, goal: GoalId) {
        let mut index = self[goal].family;
        while let Family { home: None, parent, .. } = self.families[index as usize] {
            self.families[index as usize].home = Some(self.depth);
            self.trail.push(Undo::Home(index));
            index = parent;
        }
    }

    #[inline]
    pub fn wake(&mut self, id: GoalId) {
        let goal = &mut self.goals[id.0 as usize];
        if !goal.queued && goal.readiness != Readiness::Done {
            goal.queued = true;
            self.woken.push_back(id);
        }
    }

    #[inline]
    pub fn next_woken(&mut self) -> Option<GoalId> {
        let goal = self.woken.pop_front()?;
        self.goals[goal.0 as usize].queued = false;
        Some(goal)
    }

    #[inline(always)]
    pub fn is_live(&self, goal: GoalId) -> bool {
        self[goal].readiness != Readiness::Done
    }

    pub fn ready_count(&self) -> u32 {
        self.ready
    }

    /// How many goals this path has had, finished ones included.
    pub fn made_count(&self) -> u32 {
        self.goals.len() as u32
    }

    pub fn parked_count(&self) -> u32 {
        self.parked
    }

    /// The parked goals, left to right.
    pub fn parked(&self) -> impl Iterator<Item = GoalId> {
        let after = |goal: u32| Some(self.goals[goal as usize].next).filter(|&next| next != ENDS);
        reading(std::iter::successors(after(ENDS), move |&goal| after(goal))).map(GoalId)
    }

    pub fn parked_from_right(&self) -> impl Iterator<Item = GoalId> {
        let before = |goal: u32| Some(self.goals[goal as usize].previous).filter(|&previous| previous != ENDS);
        std::iter::successors(before(ENDS), move |&goal| before(goal)).map(GoalId)
    }

    /// Code that is held comes last, since nothing runs after it.
    #[inline]
    pub fn held(&self) -> Option<GoalId> {
        Some(GoalId(self.goals[ENDS as usize].previous)).filter(|&last| matches!(self[last].task, Task::Held(_)))
    }

    /// The constraints in force, oldest first.
    pub fn constraints(&self) -> impl Iterator<Item = GoalId> {
        let is_constraint = |&goal: &GoalId| self[goal].task.is_constraint();
        reading(0..self.goals.len() as u32).map(GoalId).filter(is_constraint).filter(|&goal| self.is_live(goal))
    }
}

// An unlinked goal keeps its neighbours, which is all that linking it again needs.
#[inline(always)]
fn link(goals: &mut [Goal], goal: u32) {
    let Goal { previous, next, .. } = goals[goal as usize];
    goals[previous as usize].next = goal;
    goals[next as usize].previous = goal;
}

#[inline(always)]
fn unlink(goals: &mut [Goal], goal: u32) {
    let Goal { previous, next, .. } = goals[goal as usize];
    goals[previous as usize].next = next;
    goals[next as usize].previous = previous;
}
