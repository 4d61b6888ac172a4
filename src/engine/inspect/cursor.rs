//! A place in a search that its user moves, one step at a time.

use std::rc::Rc;

use super::{End, Way};
use crate::core::ExprId;
use crate::engine::machine::{Choice, DroppedArm, Machine, Policy, Start};
use crate::engine::search::{Branch, Context, InnerSearches, Walker};
use crate::engine::state::{State, Step};
use crate::engine::value::Value;
use crate::engine::{
    Cause, Engine, Event, GoalId, Handle, Limits, Prepared, Settings, Stats, StopReason, Strategy, Trouble, Troubles,
};

pub struct Cursor {
    engine: Rc<Engine>,
    walker: Walker,
    inner: InnerSearches,
    strategy: Strategy,
    /// The reported unknowns of the first query on the path.
    unknowns: Vec<Value>,
    result: Option<Value>,
}

impl Cursor {
    /// It has taken no step. The engine must be an observed one.
    pub fn new(engine: Rc<Engine>, settings: &Settings) -> Self {
        let (walker, strategy) = (Walker::new(&engine, settings.integers), settings.strategy);
        Self { engine, walker, inner: InnerSearches::default(), strategy, unknowns: Vec::new(), result: None }
    }

    pub fn engine(&self) -> &Rc<Engine> {
        &self.engine
    }

    pub(super) fn machine(&self) -> &Machine {
        &self.walker.machine
    }

    pub(super) fn state(&self) -> &State {
        &self.walker.machine.state
    }

    pub(super) fn state_mut(&mut self) -> &mut State {
        &mut self.walker.machine.state
    }

    /// Bounds all the work from now on.
    pub fn limit(&self, limits: &Limits) {
        self.engine.meter.begin(limits, &Stats::default());
    }

    /// Why the last step was halted.
    pub fn halt_reason(&self) -> StopReason {
        self.engine.meter.reason()
    }

    fn walk<T>(&mut self, go: impl FnOnce(&mut Walker, &mut Context<'_>) -> T) -> T {
        let (engine, inner, troubles) = (&*self.engine, &mut self.inner, &mut Troubles::default());
        go(
            &mut self.walker,
            &mut Context {
                engine,
                inner,
                troubles,
                strategy: self.strategy,
                nesting: 0,
                until: u64::MAX,
                streams: true,
                is_passive: false,
            },
        )
    }

    /// Goes to `way`, and takes its step. The state is then as the step left it, even if that failed.
    pub fn enter(&mut self, way: &Way) -> Step {
        let outcome = self.walk(|walker, context| walker.enter(context, &way.0));
        // A rollback does not restore the outputs, and a path here can start several queries.
        let outputs = std::mem::take(&mut self.walker.machine.outputs);
        self.result = outputs.last().cloned();
        if way.depth() == 0 {
            self.unknowns = outputs;
        }
        outcome
    }

    /// `enter`, and then what the search would make of the step.
    pub fn visit(&mut self, way: &Way) -> End {
        let (outcome, _) = self.walk(|walker, context| walker.visit(context, &way.0, Policy::BestKnown));
        End::of(&way.0, &outcome, &self.walker.machine)
    }

    /// `enter`, for a way on from here that narrows the integers, but without the goals that it wakes.
    pub fn narrow(&mut self, way: &Way) -> Step {
        self.walker.begin(&way.0);
        match &way.0.choice {
            Choice::Integer(decision) => self.state_mut().decide_integer(decision),
            Choice::Improve(unknown, order, limit) => self.walker.machine.improve(*unknown, *order, limit),
            _ => Ok(()),
        }
    }

    /// Undoes steps until this many are left.
    pub fn retreat(&mut self, depth: usize) {
        self.walker.retreat(depth as u32);
    }

    /// The ways on from a step that went through. None if nothing is left to choose, though goals may still wait.
    pub fn ways(&mut self) -> Step<Option<Vec<Way>>> {
        let fork = self.walk(Walker::next_fork)?;
        Ok(fork.zip(self.walker.here()).map(|(fork, here)| here.children(fork).map(Way).collect()))
    }

    /// A way on from here that starts another query, whose inputs are `unknowns()`.
    pub fn then(&self, query: &Prepared) -> Way {
        let start = Start { is_outermost: false, ..query.start(self.unknowns.clone()) };
        Way(Branch::new(self.walker.here(), Choice::Start(Rc::new(start))))
    }

    /// The reported unknowns of the first query on the path.
    pub fn unknowns(&self) -> Vec<Handle> {
        self.unknowns.iter().map(Value::handle).collect()
    }

    /// The result of the query that the last step started, if it shows one.
    pub fn result(&self) -> Option<Handle> {
        self.result.as_ref().map(Value::handle)
    }

    /// If the last step ended with no arm left: a way into each arm whose pattern may fit, and its body. `goal` is the
    /// site's, if it had parked.
    pub fn dropped_arms(&self, goal: Option<GoalId>) -> Vec<(Way, ExprId)> {
        let Cause::NoArm(impasse) = self.cause() else { return Vec::new() };
        let rows = (0..).zip(&self.engine.site(impasse.site).rows);
        let open = rows.filter(|(row, _)| self.walker.machine.pattern_may_fit(&self.engine, impasse, *row));
        let way = |row| Choice::Dropped(Rc::new(DroppedArm { impasse: (**impasse).clone(), row, goal }));
        open.map(|(row, arm)| (Way(Branch::new(self.walker.here(), way(row))), arm.body)).collect()
    }

    /// What has happened on the path.
    pub fn events(&self) -> &[Event] {
        &self.walker.machine.events
    }

    /// `events`, which are then forgotten.
    pub fn take_events(&mut self) -> Vec<Event> {
        std::mem::take(&mut self.walker.machine.events)
    }

    /// What ended the last step, if it failed.
    pub fn cause(&self) -> &Cause {
        &self.state().cause
    }

    /// The expression that the last step was at when it ended.
    pub fn origin(&self) -> ExprId {
        self.state().origin
    }

    /// The error or the type fault that ended the last step.
    pub fn trouble(&self) -> Trouble {
        self.engine.trouble(&self.walker.machine)
    }
}
