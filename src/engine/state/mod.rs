//! The state of one path: its bindings, constraints and parked goals. It knows nothing of running code.
//!
//! Invariant: one mark covers the store, the agenda, the saved frames and the solver, so one rollback restores them all.

mod agenda;
mod atoms;
mod compare;
mod demand;
mod facts;
mod frames;
mod glimpse;
mod integers;
mod order;
mod store;
mod unify;
mod walk;

use std::rc::Rc;

pub use self::agenda::{Agenda, Filling, GoalId, Inquiry, Readiness, Role, TableRequest, Task};
pub use self::compare::Comparison;
pub use self::demand::NearFault;
pub use self::frames::{Saved, SavedFrames, Tries};
pub use self::integers::{as_relation, small_arithmetic};
pub use self::order::{OpenOrder, needed_to_order};
pub use self::store::{Facts, Kinds, Store};
pub use self::unify::COMPARABLE;
pub use self::walk::Visit;
use super::code::{Mode, SiteId};
use super::meter::Meter;
use super::value::{Handle, Value, Var};
use crate::core::Types;
use crate::core::{ConstantId, ExprId, Order};
use crate::solver::{self, IntVar, Solver};

/// Why a step went no further. `State::cause` has the details.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    /// The path has no answers.
    Fail,
    /// The path met a type fault, and so has no answers.
    Fault,
    /// The path may have answers, but the engine cannot follow it.
    TooLarge,
    /// A limit was reached. The path is still open.
    Halt,
}

pub type Step<T = ()> = Result<T, Stop>;

/// What ended the last step that did not finish.
#[derive(Clone, Debug, Default)]
pub enum Cause {
    #[default]
    Unstated,
    /// Two values that had to be equal are not.
    Clash(Handle, Handle),
    /// Two values that had to differ are equal.
    Same(Handle, Handle),
    /// The first value had to be absent from the second.
    Present(Handle, Handle),
    /// The value cannot have the kind or type that it must.
    WrongType(Handle),
    /// Two values that are no integers are not in this order.
    OutOfOrder(Order, Handle, Handle),
    /// The integer constraints have no solution.
    Arithmetic,
    /// No arm can give what is wanted of it.
    NoArm(Box<Impasse>),
    /// An arm of this expression fits, on a path that took a later one.
    Fits(ExprId),
    /// `fail ()`.
    NoResult,
    Raised(Handle),
    /// A type fault: what was needed, the value that came instead, and both operands if there are two.
    Needed(&'static str, Handle, Option<Box<[Handle; 2]>>),
    /// A top-level `let` whose search was stopped has no value.
    Undefined(ConstantId),
    TooLarge(&'static str),
}

/// A site with no arm left, and its frame.
#[derive(Clone, Debug)]
pub struct Impasse {
    pub(in crate::engine) site: SiteId,
    pub(in crate::engine) mode: Mode,
    pub(in crate::engine) frame: Vec<Value>,
}

impl Cause {
    pub(in crate::engine) fn no_arm(site: SiteId, mode: Mode, frame: &[Value]) -> Self {
        Self::NoArm(Box::new(Impasse { site, mode, frame: frame.to_vec() }))
    }
}

pub(in crate::engine) struct State {
    pub store: Store,
    pub agenda: Agenda,
    pub saved: SavedFrames,
    pub solver: Solver,
    pub types: Rc<Types>,
    pub meter: Rc<Meter>,
    /// The expression that is running, or whose goal is.
    pub origin: ExprId,
    pub cause: Cause,
    /// Whether `cause` is worth its cost on ordinary failures.
    pub explains: bool,
    /// Whether any unknown has been given a declared type.
    pub has_types: bool,
    /// How often an unknown has taken its last constructor, and that had fields.
    pub forced_heads: u64,
    int_vars: Vec<IntVar>,
    refusals: demand::Refusals,
}

pub struct Mark {
    store: store::StoreMark,
    agenda: agenda::AgendaMark,
    saved: frames::FramesMark,
    solver: solver::Mark,
    has_types: bool,
    int_vars: u32,
}

impl State {
    pub fn new(types: Rc<Types>, meter: Rc<Meter>, explains: bool) -> Self {
        let mut solver = Solver::default();
        let limits = meter.clone();
        solver.set_interrupt(Rc::new(move |unreported| limits.must_stop_after(unreported)));
        Self {
            store: Store::default(),
            agenda: Agenda::default(),
            saved: SavedFrames::default(),
            solver,
            types,
            meter,
            origin: ExprId(0),
            cause: Cause::Unstated,
            explains,
            has_types: false,
            forced_heads: 0,
            int_vars: Vec::new(),
            refusals: Default::default(),
        }
    }

    pub fn mark(&mut self) -> Mark {
        let int_vars = self.int_vars.len() as u32;
        Mark {
            store: self.store.mark(),
            agenda: self.agenda.mark(),
            saved: self.saved.mark(),
            solver: self.solver.mark(),
            has_types: self.has_types,
            int_vars,
        }
    }

    pub fn rollback(&mut self, mark: Mark) {
        self.store.rollback(mark.store);
        self.agenda.rollback(mark.agenda);
        self.saved.rollback(mark.saved);
        self.solver.rollback(&mark.solver);
        self.has_types = mark.has_types;
        self.int_vars.truncate(mark.int_vars as usize);
    }

    #[inline(always)]
    pub fn resolve<'a>(&'a self, value: &'a Value) -> &'a Value {
        self.store.resolve(value)
    }

    #[inline(always)]
    pub fn resolved(&self, value: &Value) -> Value {
        self.resolve(value).clone()
    }

    /// Wakes `goal` when the unbound unknown `root` next changes.
    #[inline]
    pub fn watch(&mut self, root: Var, goal: GoalId) {
        self.store.watch(root, goal, |watcher| self.agenda.is_live(watcher));
    }

    /// Watches `value`, if it is an unbound unknown.
    pub fn watch_value(&mut self, value: &Value, goal: GoalId) {
        if let Some(root) = self.resolve(value).var() {
            self.watch(root, goal);
        }
    }

    #[inline]
    fn wake(&mut self, watchers: store::List) {
        crate::work::reading(self.store.watchers(watchers)).for_each(|goal| self.agenda.wake(goal));
    }

    #[inline]
    pub fn fail<T>(&mut self, cause: impl FnOnce() -> Cause) -> Step<T> {
        if self.explains {
            self.cause = cause();
        }
        Err(Stop::Fail)
    }

    #[cold]
    pub fn fault<T>(&mut self, needed: &'static str, found: &Value) -> Step<T> {
        self.cause = Cause::Needed(needed, found.handle(), None);
        Err(Stop::Fault)
    }

    /// Adds the operands to the type fault that has just been met, if that is what `stop` is.
    #[cold]
    pub fn with_operands(&mut self, stop: Stop, a: &Value, b: &Value) -> Stop {
        if let (Stop::Fault, Cause::Needed(.., operands)) = (stop, &mut self.cause) {
            *operands = Some(Box::new([a.handle(), b.handle()]));
        }
        stop
    }

    /// Requires two operands to be of these kinds.
    pub fn demand_both(&mut self, [a, b]: [&Value; 2], kinds: Kinds, needed: &'static str) -> Step {
        let both = self.demand(a, kinds, needed).and_then(|()| self.demand(b, kinds, needed));
        both.map_err(|stop| self.with_operands(stop, a, b))
    }

    #[cold]
    pub fn too_large<T>(&mut self, what: &'static str) -> Step<T> {
        self.cause = Cause::TooLarge(what);
        Err(Stop::TooLarge)
    }

    /// Charges for work other than calls, and checks the limits.
    pub fn spend(&self, fuel: u64) -> Step {
        super::meter::add(&self.meter.fuel, fuel);
        if self.meter.must_stop() { Err(Stop::Halt) } else { Ok(()) }
    }

    /// Checks the limits, if enough work has been done since they last were.
    #[inline(always)]
    pub fn check_limits(&self) -> Step {
        if self.meter.is_check_due() { self.spend(0) } else { Ok(()) }
    }

    /// Lets go of the values that only finished goals hold, among all that has been made since `start`. `outputs` are
    /// kept. Marks after `start` are then no good. Returns how many things it looked at.
    pub fn forget_since(&mut self, start: &Mark, outputs: &[Value]) -> usize {
        self.agenda.forget_since(&start.agenda);
        let frames = self.saved.forget_since(start.saved, self.agenda.live_frames().collect());
        let live = self.agenda.live_values().chain(frames).chain(outputs);
        self.agenda.made_count() as usize + self.store.forget_since(&start.store, live.collect())
    }
}
