//! The machine: runs code on one path's state, a step at a time. It never decides which path to try.
//!
//! Invariant: a step depends only on the state and the choice, so a path can be rebuilt by taking its steps again.
//! Between steps the stack is empty; whatever is unfinished is a goal on the agenda.

mod calls;
mod choice;
mod dropped;
mod enumerate;
mod fork;
mod frames;
mod handover;
mod hold;
mod instructions;
mod join;
mod key;
mod knowledge;
mod label;
mod lookahead;
mod maps;
mod member;
mod near_faults;
mod nodes;
mod order;
mod primitives;
mod probing;
mod row_choice;
mod run;
mod select;
mod shortcuts;
mod sift;
mod sites;
mod suspend;
mod table_calls;
mod table_goals;
mod text;
mod unfolding;
mod window;
mod witness;

use std::rc::Rc;

use smallvec::SmallVec;

pub(super) use self::choice::Choice;
pub(super) use self::choice::Finding;
pub use self::dropped::DroppedArm;
pub(super) use self::fork::{ARMS_RANKED, Fork, GUESS, Move, cost_of_place};
pub(super) use self::handover::Handed;
pub use self::instructions::BOOLEAN;
pub(super) use self::key::Key;
pub(super) use self::row_choice::RowChoice;
pub use self::select::Policy;
pub(super) use self::shortcuts::FAR;
pub(super) use self::table_calls::{Call, Memo, Reading, Recall, TableCaller};
pub(super) use self::table_goals::{Pin, Rest};
pub(super) use self::unfolding::Instances;
use super::Engine;
use super::code::{BlockId, CodeId, Frame, Handler, Mode};
use super::meter::{STEP_FUEL, add};
use super::observer::Event;
use super::state::{self, Cause, GoalId, Readiness, Saved, State, Step, Task};
use super::value::{Value, Var};
use crate::core::{ExprId, LocalId};

/// `absent S(Z) n` makes a numeral above zero `S(S(S(..)))` without end, and with no call that could park.
const MOST_UNFOLDED_BY_ABSENCE: u32 = 2000;

/// A step pays for its reviews only in whole lots. Few steps have so many, but one binding can wake a long chain of goals.
const REVIEWS_AT_ONCE: u64 = 64;

/// How a search starts: a block, and what it is given.
#[derive(Clone)]
pub(in crate::engine) struct Start {
    pub code: CodeId,
    pub block: BlockId,
    pub inputs: Vec<Value>,
    /// How many unknowns the inputs hold, numbered from zero. Answers show them.
    pub open: u32,
    /// For each unknown that follows the inputs, its name if answers show it.
    pub unknowns: Vec<Option<LocalId>>,
    /// Whether answers show the block's result too.
    pub shows_result: bool,
    /// Whether nothing waits for this search, so that plain evaluation need never pause.
    pub is_outermost: bool,
    /// For a `grab ... by`. Each answer then has its key as one more value.
    pub key: Option<Rc<Key>>,
}

/// The result of an inner `grab` or a test, on known arguments, if its search is small. The flag says that the test is of use
/// only if it is false.
pub(in crate::engine) type SmallSearch = fn(&Engine, Task, &[Value], bool) -> Step<Option<Value>>;

pub(in crate::engine) struct Machine {
    pub state: State,
    /// What an answer shows: the reported unknowns, and then the result if there is one.
    pub outputs: Vec<Value>,
    /// What has happened on this path, if the engine is observed.
    pub events: Vec<Event>,
    /// Whether this step has been taken before. If so, it prints nothing and counts no steps.
    pub replaying: bool,
    /// Whether `debug` is silent.
    pub quiet: bool,
    /// The innermost call in the user's own code, when a step ended in a library.
    pub called_from: Option<ExprId>,
    /// What no arm fitted, if that was the last error on this path.
    pub unmatched: SmallVec<[Value; 2]>,
    start: Option<Rc<Start>>,
    /// What this step may ask of the tables.
    pub table_caller: TableCaller,
    pub unfolding: unfolding::Unfolding,
    pub small_search: Option<SmallSearch>,
    /// Whether it has ever met a tabled call.
    pub has_met_tables: bool,
    keyed: Option<key::Keyed>,
    /// Whether it has ever had a goal that cannot be decided.
    has_been_stuck: bool,
    /// Registers. Slot 0 takes the result of the bottom frame, and slots above the top frame are inert.
    stack: Vec<Value>,
    frames: Vec<Frame>,
    /// The list items that frames have made ahead of their results.
    heads: Vec<Value>,
    handlers: Vec<Handler>,
    /// What the bottom frame returns to.
    caller: Saved,
    holding: hold::Holding,
    /// How many woken goals this step has forced into their last arm.
    forced: u32,
    /// Whether it has ever picked a goal out of the program's order, and whether there has been any order to keep.
    pub has_overtaken: bool,
    pub has_had_several_goals: bool,
    /// Finite unknowns of this path that are to be given values, the next one last.
    label_queue: Vec<Var>,
    allowance: suspend::Allowance,
    raised_at: ExprId,
    /// Which goals wake, if not all do.
    focus: Option<Focus>,
    /// The `cat` whose later cuts the last step chose, and the first of them.
    later_cuts: Option<(GoalId, u32)>,
    /// The code that this path's blocks belong to.
    pub code: CodeId,
}

enum Focus {
    /// Values are only being tried.
    Constraints,
    /// These goals, and all from this one on, are being made a constraint.
    Goals(Vec<GoalId>, GoalId),
}

pub struct Mark {
    state: state::Mark,
    events: u32,
    calls: u32,
}

impl Machine {
    pub fn new(engine: &Engine) -> Self {
        Self {
            state: State::new(engine.types.clone(), engine.meter.clone(), engine.observer().is_some()),
            outputs: Vec::new(),
            events: Vec::new(),
            replaying: false,
            quiet: false,
            called_from: None,
            unmatched: SmallVec::new(),
            start: None,
            table_caller: TableCaller::default(),
            unfolding: Default::default(),
            small_search: None,
            has_met_tables: false,
            keyed: None,
            has_been_stuck: false,
            stack: Vec::new(),
            frames: Vec::new(),
            heads: Vec::new(),
            handlers: Vec::new(),
            caller: Saved::NONE,
            forced: 0,
            has_overtaken: false,
            has_had_several_goals: false,
            label_queue: Vec::new(),
            holding: hold::Holding::Allowed,
            allowance: suspend::Allowance::default(),
            raised_at: ExprId(0),
            focus: None,
            later_cuts: None,
            code: engine.code.id,
        }
    }

    pub fn mark(&mut self) -> Mark {
        Mark { state: self.state.mark(), events: self.events.len() as u32, calls: self.unfolding.calls.len() as u32 }
    }

    pub fn rollback(&mut self, mark: Mark) {
        self.label_queue.clear();
        self.unmatched.clear();
        self.state.rollback(mark.state);
        self.events.truncate(mark.events as usize);
        self.unfolding.calls.truncate(mark.calls as usize);
    }

    /// See `State::forget_since`.
    pub fn forget_since(&mut self, start: &Mark) -> usize {
        self.label_queue.clear();
        self.unmatched.clear();
        let of_key = self.keyed.iter().flat_map(key::Keyed::values);
        let live = self.outputs.iter().chain(of_key).chain(self.unfolding.calls.iter().map(|entry| &entry.call));
        self.state.forget_since(&start.state, &Vec::from_iter(live.cloned()))
    }

    /// Takes one step: makes the choice, and runs until nothing more can wake.
    pub fn step(&mut self, engine: &Engine, choice: &Choice) -> Step {
        assert_eq!(self.code, engine.code.id, "a search stays with its engine");
        let meter = &self.state.meter;
        add(if self.replaying { &meter.replays } else { &meter.forks }, 1);
        self.state.cause = Cause::Unstated;
        (self.called_from, self.later_cuts, self.holding) = (None, None, hold::Holding::Allowed);
        self.state.spend(STEP_FUEL)?;
        if let Some(goal) = choice.forked_goal() {
            self.state.agenda.settle_family(goal);
        }
        (self.state.agenda.depth, self.forced) = (self.state.agenda.depth + 1, 0);
        self.grant_calls();
        let outcome = self.make(engine, choice).and_then(|()| self.settle(engine));
        self.count_calls();
        self.state.meter.collect();
        outcome
    }

    fn start(&mut self, engine: &Engine, start: &Rc<Start>) -> Step {
        assert_eq!(start.code, engine.code.id, "a query is started by the engine that compiled it");
        let mode = engine.block(start.block).mode;
        debug_assert!(start.open == 0 || self.state.store.count() == 0, "the inputs' unknowns are the first");
        self.outputs = (0..start.open).map(|_| self.state.store.fresh()).collect();
        let unknowns: Vec<Value> = start.unknowns.iter().map(|_| self.state.store.fresh()).collect();
        self.outputs
            .extend(unknowns.iter().zip(&start.unknowns).filter(|(_, name)| name.is_some()).map(|(v, _)| v.clone()));
        self.start = Some(start.clone());
        let wanted = (mode == Mode::Term).then(|| self.state.store.fresh());
        if let Some(wanted) = &wanted {
            self.state.exclude(wanted, &Value::FALSE)?;
        }
        self.allow_first_calls(start.is_outermost, mode);
        if let Some(key) = &start.key {
            self.start_key(engine, key, [&start.inputs[..], &unknowns].concat())?;
        }
        self.load(engine, start.block, start.inputs.iter().cloned().chain(unknowns).chain(wanted.clone()));
        let returned = self.run(engine)?;
        self.outputs.extend(start.shows_result.then(|| wanted.unwrap_or(returned)));
        Ok(())
    }

    /// Reviews woken goals until there are none.
    pub fn settle(&mut self, engine: &Engine) -> Step {
        let (mut reviews, mut unfolded, mut forced_heads) = (0, 0, self.state.forced_heads);
        while let Some(goal) = self.state.agenda.next_woken() {
            let agenda = &self.state.agenda;
            let sleeps = |focus: &Focus| match focus {
                Focus::Constraints => !agenda[goal].task.is_constraint(),
                Focus::Goals(goals, first_new) => goal < *first_new && !goals.contains(&goal),
            };
            if !agenda.is_live(goal) || self.focus.as_ref().is_some_and(sleeps) {
                continue;
            }
            reviews += 1;
            if reviews % REVIEWS_AT_ONCE == 0 {
                self.state.spend(REVIEWS_AT_ONCE)?;
            }
            self.review(engine, goal)?;
            self.state.check_limits()?;
            if self.state.agenda[goal].task == Task::KeepOut && self.state.forced_heads > forced_heads {
                (unfolded, forced_heads) = (unfolded + 1, self.state.forced_heads);
            }
            if unfolded > MOST_UNFOLDED_BY_ABSENCE {
                return self.state.too_large("an `absent` keeps making a typed unknown larger");
            }
        }
        if let Some(Focus::Goals(..)) = self.focus { self.state.charge_solver() } else { self.state.check_integers() }
    }

    fn review(&mut self, engine: &Engine, goal: GoalId) -> Step {
        self.state.origin = self.state.agenda[goal].origin;
        if self.state.explains {
            self.events.push(Event::Woken(goal));
        }
        match self.state.agenda[goal].task {
            Task::Choose(site, mode) => self.review_choice(engine, goal, site, mode),
            Task::Misfit(site, arm) => self.review_misfit(engine, goal, site, arm),
            Task::Differ | Task::KeepOut => self.state.recheck(goal),
            Task::Continue { frames, .. } => self.review_continuation(engine, goal, frames),
            Task::Sift(site) => self.review_sift(engine, goal, site),
            Task::Ordered(order) => self.review_ordered(engine, goal, order),
            Task::Tie(order) => self.review_tie(engine, goal, order),
            Task::Member => self.review_member(engine, goal),
            Task::Nodes => self.review_nodes(goal),
            Task::Table(_) => {
                self.review_table(goal, Readiness::Fork(0));
                self.bound_call(engine, goal)
            }
            Task::Stuck => Ok(()),
            task => self.review_primitive(engine, goal, task),
        }
    }

    /// Takes a goal off the agenda, so that what runs next stands in its place.
    fn take_up(&mut self, goal: GoalId, forked: bool) {
        self.state.agenda.take_up(goal, forked);
        self.state.origin = self.state.agenda[goal].origin;
        if self.state.explains {
            self.events.push(Event::Resumed(goal));
        }
    }

    fn park(&mut self, task: Task, readiness: Readiness, args: impl IntoIterator<Item = Value>) -> GoalId {
        let goal = self.state.agenda.park(task, readiness, self.state.origin, args);
        self.note_parked(goal);
        goal
    }

    fn note_parked(&mut self, goal: GoalId) {
        if self.state.explains {
            self.events.push(Event::Parked(goal));
        }
    }

    /// The last argument of a goal, which for most is its result.
    #[inline]
    fn result_of(&self, goal: GoalId) -> Value {
        self.state.agenda.args(goal).last().map_or(Value::EMPTY, |result| self.state.resolved(result))
    }
}
