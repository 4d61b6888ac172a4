//! One path of a search, taken again a step at a time, with the calls and variables that the machine does not keep.
//!
//! The machine's stack is empty between steps, so the calls are rebuilt from its events: a goal belongs to the call
//! that parked it, and what it does when it is resumed is that call's work.
//!
//! Invariant: `leave` undoes all that the last `enter` did, the names that it gave out included.

use std::rc::Rc;
use std::time::Duration;

use rustc_hash::FxHashSet;

use super::names::{self, Names};
use crate::core::{ExprId, ExprKind, FunctionId, Local, LocalId, Program};
use crate::engine::{Cursor, Engine, Event, GoalId, Handle, Limit, Limits, Settings, Stop, StopReason, Var, Way};

/// A call, by its position in `Path::calls`. None is the query itself.
pub type Frame = Option<usize>;

pub struct Call {
    pub function: FunctionId,
    /// As they were when the call began.
    pub args: Vec<Handle>,
    pub wanted: Option<Handle>,
    pub caller: Frame,
    /// The call that stands for this one: itself, unless it is internal to a library.
    pub shown: usize,
    /// The nearest call in the user's source that led here.
    pub site: Option<ExprId>,
    /// How many shown calls are in progress, this one included.
    pub depth: usize,
}

/// Something that the last step did.
pub enum Deed {
    Called(usize),
    Returned(usize, Handle),
    Parked(Frame),
    Resumed(Frame),
    Caught(Handle, Frame),
}

/// What the last step was doing when it ended.
#[derive(Clone, Copy, Default)]
pub struct Activity {
    pub frame: Frame,
    /// Whether `frame` is only some call of the right function. A constraint does not say which call made it.
    pub is_guess: bool,
    /// The goal that was being looked at, and had not been resumed.
    pub woken: Option<GoalId>,
}

struct Mark {
    names: names::Mark,
    calls: usize,
    locals: usize,
    homes: usize,
    unknowns: usize,
}

pub struct Path {
    pub cursor: Cursor,
    pub names: Names,
    pub calls: Vec<Call>,
    /// The unknowns of the query itself.
    pub unknowns: Vec<(LocalId, String, Handle)>,
    pub deeds: Vec<Deed>,
    pub activity: Activity,
    pub outcome: Result<(), Stop>,
    locals: Vec<(Frame, LocalId, Handle)>,
    homes: Vec<(GoalId, Frame)>,
    marks: Vec<Mark>,
    /// The depth of the first step that a limit has stopped, and whether that was a count, which stops it every time.
    halted_at: Option<(usize, bool)>,
    /// The variables in which a `try` receives its error.
    catchers: FxHashSet<LocalId>,
    limits: Limits,
    started: Duration,
}

impl Path {
    /// The step limit is for each step, and the time limit for all that is done after `started`.
    pub fn new(engine: Rc<Engine>, limits: &Limits, started: Duration) -> Self {
        let catcher = |kind: &ExprKind| if let ExprKind::Try { error, .. } = kind { Some(*error) } else { None };
        Self {
            catchers: engine.program().exprs.iter().filter_map(|expr| catcher(&expr.kind)).collect(),
            cursor: Cursor::new(engine, &Settings::default()),
            names: Names::default(),
            calls: Vec::new(),
            unknowns: Vec::new(),
            deeds: Vec::new(),
            activity: Activity::default(),
            outcome: Ok(()),
            locals: Vec::new(),
            homes: Vec::new(),
            marks: Vec::new(),
            halted_at: None,
            limits: limits.clone(),
            started,
        }
    }

    pub fn program(&self) -> &Program {
        self.cursor.engine().program()
    }

    /// How many steps have been taken.
    pub fn depth(&self) -> usize {
        self.marks.len()
    }

    /// Whether time, memory or Ctrl-C has stopped a step, so that the state is not the one that was recorded.
    pub fn is_lost(&self) -> bool {
        self.halted_at.is_some_and(|(depth, by_count)| !by_count || depth < self.depth())
    }

    pub fn enter(&mut self, way: &Way) {
        self.attempt(None, |cursor| cursor.enter(way));
    }

    /// Has `work` take a step that begins in `frame`.
    pub fn attempt(&mut self, frame: Frame, work: impl FnOnce(&mut Cursor) -> Result<(), Stop>) {
        self.marks.push(Mark {
            names: self.names.mark(),
            calls: self.calls.len(),
            locals: self.locals.len(),
            homes: self.homes.len(),
            unknowns: self.unknowns.len(),
        });
        self.names.follow_roots(&self.cursor);
        let left = |time: Duration| time.saturating_sub(self.cursor.engine().world().now() - self.started);
        self.cursor.limit(&Limits { timeout: self.limits.timeout.map(left), ..self.limits.clone() });
        // The later choices of a halted path name goals that it may never have parked.
        self.outcome = if self.halted_at.is_some() { Err(Stop::Halt) } else { work(&mut self.cursor) };
        if self.outcome == Err(Stop::Halt) {
            let by_count = matches!(self.cursor.halt_reason(), StopReason::Limit(Limit::Steps | Limit::Fuel));
            self.halted_at.get_or_insert((self.marks.len(), by_count));
        }
        self.activity = Activity { frame, ..Activity::default() };
        // Nothing reads them again, and a long path has many.
        let events = self.cursor.take_events();
        self.read(events);
    }

    pub fn leave(&mut self) {
        let Some(mark) = self.marks.pop() else { return };
        self.halted_at.take_if(|(depth, _)| *depth > self.marks.len());
        self.cursor.retreat(self.marks.len());
        self.names.rollback(mark.names);
        self.calls.truncate(mark.calls);
        self.locals.truncate(mark.locals);
        self.homes.truncate(mark.homes);
        self.unknowns.truncate(mark.unknowns);
        self.deeds.clear();
        self.outcome = Ok(());
    }

    /// Leaves steps until this many are left.
    pub fn retreat(&mut self, depth: usize) {
        (depth..self.depth()).for_each(|_| self.leave());
    }

    fn read(&mut self, events: Vec<Event>) {
        self.deeds.clear();
        // The calls in the user's source whose arguments are being worked out.
        let mut sites: Vec<(Frame, ExprId)> = Vec::new();
        for event in events {
            self.activity.woken = None;
            match event {
                Event::Named(local, error) if self.catchers.contains(&local) => self.catch(local, error),
                Event::Named(local, value) => self.keep(local, value),
                Event::Visit(expr) => sites.push((self.activity.frame, expr)),
                Event::Call { function, args, wanted } => {
                    let site = self.take_site(&mut sites, function);
                    self.call(function, args, wanted, site);
                }
                Event::Return { function, result } => {
                    let returned =
                        self.callers(self.activity.frame).find(|&call| self.calls[call].function == function);
                    let Some(call) = returned else { continue };
                    self.activity.frame = self.calls[call].caller;
                    self.deeds.push(Deed::Returned(call, result));
                }
                Event::Parked(goal) => {
                    self.homes.push((goal, self.activity.frame));
                    self.deeds.push(Deed::Parked(self.activity.frame));
                }
                Event::Woken(goal) => {
                    let home = self.home_if_parked(goal);
                    self.activity = Activity { frame: home.flatten(), is_guess: home.is_none(), woken: Some(goal) };
                }
                Event::Resumed(goal) => {
                    self.activity = Activity { frame: self.home(goal), ..Activity::default() };
                    self.deeds.push(Deed::Resumed(self.activity.frame));
                }
            }
        }
        if self.activity.is_guess && self.outcome.is_err() {
            let origin = self.program()[self.cursor.origin()].span;
            self.activity.frame = (0..self.calls.len()).rfind(|&call| self.is_within(call, origin));
        }
    }

    fn is_within(&self, call: usize, span: crate::syntax::Span) -> bool {
        self.program()[self.calls[call].function].span.contains(span)
    }

    /// A raise leaves its calls with no event, so they are left when the error arrives.
    fn catch(&mut self, local: LocalId, error: Handle) {
        let span = self.program()[local].span;
        let frame = self.callers(self.activity.frame).find(|&call| self.is_within(call, span));
        self.activity.frame = frame;
        self.deeds.push(Deed::Caught(error, frame));
    }

    fn keep(&mut self, local: LocalId, value: Handle) {
        let frame = self.activity.frame;
        if let Some(var) = self.hold(local, &value) {
            // The query's unknowns take their names at once, before a function's variable can.
            let is_new = |(known, _, held): &(LocalId, String, Handle)| *known != local && held.var() != Some(var);
            if frame.is_none() && self.unknowns.iter().all(is_new) {
                self.unknowns.push((local, self.names.give(var, Some(&self.program()[local].name)), value.clone()));
            }
        }
        self.locals.push((frame, local, value));
    }

    /// Notes a variable that holds an unknown, if the user gave it a name.
    fn hold(&mut self, local: LocalId, value: &Handle) -> Option<Var> {
        let program = self.cursor.engine().program();
        let Local { name, span } = &program[local];
        let var = value
            .var()
            .filter(|_| !program.is_built_in(*span) && name != "_" && program.sources.text(*span) == name)?;
        self.names.hold(var, local);
        Some(var)
    }

    /// The expression that calls `function` now. Those above it were partial applications, or have raised.
    fn take_site(&self, sites: &mut Vec<(Frame, ExprId)>, function: FunctionId) -> Option<ExprId> {
        let program = self.program();
        while let Some((_, expr)) = sites.pop_if(|(frame, _)| *frame >= self.activity.frame) {
            let ExprKind::Apply(callee, _) = program[expr].kind else { continue };
            if !matches!(program[callee].kind, ExprKind::Function(other) if other != function) {
                return Some(expr);
            }
        }
        None
    }

    fn call(&mut self, function: FunctionId, args: Vec<Handle>, wanted: Option<Handle>, site: Option<ExprId>) {
        let engine = self.cursor.engine().clone();
        let (program, caller, new) = (engine.program(), self.activity.frame, self.calls.len());
        program[function].params.iter().zip(&args).for_each(|(&param, arg)| _ = self.hold(param, arg));
        let outer = caller.map(|caller| &self.calls[caller]);
        let is_library = |function: FunctionId| program.is_built_in(program[function].span);
        let folded_into = outer.filter(|outer| is_library(function) && is_library(outer.function));
        let shown = folded_into.map_or(new, |outer| outer.shown);
        let depth = outer.map_or(0, |outer| outer.depth) + usize::from(shown == new);
        let site = site.or(outer.and_then(|outer| outer.site));
        self.calls.push(Call { function, args, wanted, caller, shown, site, depth });
        self.deeds.push(Deed::Called(new));
        self.activity.frame = Some(new);
    }

    /// `frame`, and then the calls that led to it.
    pub fn callers(&self, frame: Frame) -> impl Iterator<Item = usize> {
        std::iter::successors(frame, |&call| self.calls[call].caller)
    }

    /// `callers`, without those that are folded away.
    pub fn shown_callers(&self, frame: Frame) -> impl Iterator<Item = usize> {
        self.callers(frame).filter(|&call| self.calls[call].shown == call)
    }

    pub fn shown(&self, frame: Frame) -> Frame {
        frame.map(|call| self.calls[call].shown)
    }

    fn home_if_parked(&self, goal: GoalId) -> Option<Frame> {
        self.homes.binary_search_by_key(&goal, |home| home.0).ok().map(|at| self.homes[at].1)
    }

    /// The call that parked `goal`.
    pub fn home(&self, goal: GoalId) -> Frame {
        self.home_if_parked(goal).flatten()
    }

    /// The value that a variable was last given in `frame`. A closure's events do not tell what it has captured, so
    /// of those variables only the query's are found, which have one value on a path.
    pub fn local(&self, frame: Frame, local: LocalId) -> Option<&Handle> {
        let argument = frame.map(|call| &self.calls[call]).and_then(|call| {
            call.args.get(self.program()[call.function].params.iter().position(|&param| param == local)?)
        });
        let is_it = |entry: &&(Frame, LocalId, Handle)| entry.1 == local && (entry.0 == frame || entry.0.is_none());
        argument.or_else(|| self.locals.iter().rfind(is_it).map(|entry| &entry.2))
    }
}
