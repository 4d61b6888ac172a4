//! One `spec` and the functions to try it on, compiled as queries; and ordinary evaluation of a call.
//!
//! Invariant: a concrete call runs with no `try` around it, just as at the prompt. Under a `try` conjuncts run in
//! order, so a function that runs another backwards could fail to end there and be wrongly accused.

use super::functions::argument_text;
use super::outcome::Outcome;
use crate::core::{
    Arm, Conditional, CtorId, ExprId, ExprKind, Global, Local, LocalId, Pattern, PatternKind, Primitive, Program,
    Query, QueryForm, Spec, Type, Unknown,
};
use crate::engine::{Engine, Handle, Limit, Limits, NoValue, Prepared, Printer, Search, Settings, StopReason, Term};

/// A value in a report is cut after this many bytes.
const LONGEST_OUTCOME: usize = 2000;

/// A step of ordinary code takes one to four units of fuel.
const FUEL_PER_STEP: u64 = 10;

/// Bounds a search's work, and so its memory, without a clock or an allocator. Steps alone would not: one call can
/// join two strings of many megabytes.
pub fn within(steps: u64) -> Settings {
    let limits =
        Limits { max_steps: Some(steps), max_fuel: Some(steps.saturating_mul(FUEL_PER_STEP)), ..Limits::default() };
    Settings { limits, ..Settings::default() }
}

/// The queries that explore a `spec`. All but `open` take its inputs.
pub struct Stages {
    /// Makes the inputs: an unknown of each type.
    pub open: Query,
    pub precondition: Query,
    /// For each function, the call, which gives `Ok(value)` or `Error(error)`.
    pub calls: Vec<Query>,
    pub ok: CtorId,
}

pub struct Harness<'a> {
    pub engine: &'a Engine,
    pub spec: &'a Spec,
    pub targets: Vec<Global>,
    pub stages: Stages,
    pub max_steps: u64,
    precondition: Prepared,
    calls: Vec<(Query, Prepared)>,
    /// If the `spec` asks for it, each call as a goal.
    goals: Vec<Prepared>,
    /// If the `spec` has a view, each call without it.
    unviewed: Vec<Prepared>,
    /// If it has a direction, each function's searches for the free inputs: for `true`, and for a result that is given last.
    pub searches: Vec<[Prepared; 2]>,
    /// Gives each input that meets the precondition, small ones first.
    enumeration: Query,
}

/// A call that has been evaluated.
pub struct Run {
    /// Its one value, or what came instead.
    pub result: Result<Handle, Outcome>,
    pub steps: u64,
}

impl Run {
    pub fn has_no_end(&self) -> bool {
        self.result.as_ref().is_err_and(Outcome::has_no_end)
    }

    /// Whether others can be held to this: it is an error, or a value that can be compared.
    pub fn is_expectable(&self) -> bool {
        self.result.as_ref().map_or_else(|other| matches!(other, Outcome::Raised(_)), |value| !value.holds_function())
    }
}

impl<'a> Harness<'a> {
    pub fn new(engine: &'a mut Engine, spec: &'a Spec, targets: &[Global], max_steps: u64) -> Self {
        let (stages, calls, enumeration) = engine.extend(|program| Builder { program, spec }.queries(targets));
        let (unviewed, searches) = engine.extend(|program| {
            let mut builder = Builder { program, spec };
            let unviewed: Vec<_> =
                targets.iter().filter(|_| spec.view.is_some()).map(|&each| builder.call_through(None, each)).collect();
            (
                unviewed,
                Vec::from_iter(targets.iter().filter(|_| !spec.free.is_empty()).map(|&each| builder.searches(each))),
            )
        });
        let (engine, locals) = (&*engine, locals(spec));
        let unviewed = unviewed
            .into_iter()
            .map(|call| Prepared::new(engine, &Query::of(QueryForm::Results, call), &locals))
            .collect();
        let searches = searches
            .iter()
            .map(|both| both.each_ref().map(|(query, known)| Prepared::new(engine, query, known)))
            .collect();
        let precondition = Prepared::new(engine, &stages.precondition, &locals);
        let goal = |call: &Query| Prepared::new(engine, &Query::of(QueryForm::Exists, call.body), &locals);
        let goals = calls.iter().filter(|_| spec.is_goal).map(goal).collect();
        let calls = calls.into_iter().map(|call| (call.clone(), Prepared::new(engine, &call, &locals))).collect();
        Self {
            engine,
            spec,
            targets: targets.to_vec(),
            stages,
            max_steps,
            precondition,
            calls,
            goals,
            unviewed,
            searches,
            enumeration,
        }
    }

    pub fn program(&self) -> &Program {
        self.engine.program()
    }

    /// Whether no input has a type variable in its type.
    pub fn is_typed(&self) -> bool {
        self.spec.inputs.iter().all(|(_, ty)| is_closed(ty))
    }

    /// The fuel that ordinary evaluation has taken so far.
    pub fn fuel(&self) -> u64 {
        self.engine.stats().fuel
    }

    /// Whether `inputs` are known to meet the precondition.
    pub fn admits(&self, inputs: &[Term]) -> bool {
        self.admits_within(inputs, self.max_steps)
    }

    pub fn admits_within(&self, inputs: &[Term], steps: u64) -> bool {
        let search = || Search::with_inputs(self.engine, &self.precondition, inputs, 1, &within(steps));
        self.spec.precondition.is_none() || search().is_some_and(|mut search| search.next_answer(self.engine).is_ok())
    }

    /// A search for all the inputs, in this many steps.
    pub fn enumerate(&self, steps: u64) -> Search {
        Search::new(self.engine, &self.enumeration, None, &within(steps))
    }

    /// Calls the function with this index.
    pub fn run(&self, target: usize, inputs: &[Term]) -> Run {
        self.run_within(target, inputs, self.max_steps)
    }

    pub fn run_within(&self, target: usize, inputs: &[Term], steps: u64) -> Run {
        let run = self.run_on(self.engine, &self.calls[target].1, inputs, steps);
        let goal = self
            .goals
            .get(target)
            .filter(|_| matches!(run.result, Err(Outcome::Raised(_) | Outcome::NoResult | Outcome::Several(_))));
        match goal.and_then(|goal| self.truth(goal, inputs, steps)) {
            Some(truth) => {
                Run { result: Ok(Handle::with_blanks(&self.program().ctors, CtorId::of_bool(truth))), ..run }
            }
            None => run,
        }
    }

    /// Whether a goal has one answer or none.
    fn truth(&self, goal: &Prepared, inputs: &[Term], steps: u64) -> Option<bool> {
        let mut search = Search::with_inputs(self.engine, goal, inputs, 2, &within(steps))?;
        (0..2)
            .find_map(|found| Some((found == 1, search.next_answer(self.engine).err()?)))
            .filter(|(_, end)| *end == StopReason::Exhausted)
            .map(|(truth, _)| truth)
    }

    /// What the call itself gives, if the `spec` has a view.
    pub fn run_unviewed(&self, target: usize, inputs: &[Term]) -> Option<Run> {
        Some(self.run_on(self.engine, self.unviewed.get(target)?, inputs, self.max_steps))
    }

    /// The call of a function, compiled for another engine that shares this one's meter.
    pub fn prepare(&self, engine: &Engine, target: usize) -> Prepared {
        Prepared::new(engine, &self.calls[target].0, &locals(self.spec))
    }

    pub fn run_on(&self, engine: &Engine, call: &Prepared, inputs: &[Term], steps: u64) -> Run {
        let Some(mut search) = Search::with_inputs(engine, call, inputs, 2, &within(steps)) else {
            // Only a submission names the constructors in these inputs.
            return Run { result: Err(Outcome::NoResult), steps: 0 };
        };
        let result = engine.only_result(&mut search).map_err(|why| match why {
            NoValue::NotKnown(result) => Outcome::Several(result),
            NoValue::Several(first, second) => Outcome::Several(format!("{first} and {second}")),
            NoValue::NoResult(troubles) => match (troubles.first_fault, troubles.first_error) {
                (Some(fault), _) => Outcome::Fault(fault.text),
                (None, Some(error)) => Outcome::Raised(error.text),
                (None, None) => Outcome::NoResult,
            },
            NoValue::Stopped(StopReason::Undecided(undecided)) => Outcome::Stopped(undecided.reason),
            NoValue::Stopped(StopReason::Limit(Limit::Steps)) => Outcome::NoEnd(steps),
            NoValue::Stopped(_) => Outcome::Stopped(format!("its values grow too large for {steps} steps")),
        });
        Run { result, steps: search.stats().steps() }
    }

    /// Whether the two are equal values, or both raised errors.
    pub fn agree(&self, a: &Run, b: &Run) -> bool {
        match (&a.result, &b.result) {
            (Ok(a), Ok(b)) => !a.holds_function() && a.is_same(b),
            (a, b) => matches!((a, b), (Err(Outcome::Raised(_)), Err(Outcome::Raised(_)))),
        }
    }

    pub fn outcome(&self, run: &Run) -> Outcome {
        let print = |value| Outcome::Value(Printer::new(&self.program().ctors, LONGEST_OUTCOME).show(value));
        run.result.as_ref().map_or_else(Outcome::clone, print)
    }

    /// The call as source text.
    pub fn call_text(&self, inputs: &[Term]) -> String {
        inputs
            .iter()
            .enumerate()
            .fold(self.spec.name.clone(), |call, (at, input)| call + &argument_text(self.spec, at, input))
    }
}

/// Whether a type has no type variable in it. Those of a `data` declaration stand for its arguments.
fn is_closed(ty: &Type) -> bool {
    match ty {
        Type::Any => false,
        Type::List(item) => is_closed(item),
        Type::Tuple(parts) | Type::Data(_, parts) => parts.iter().all(is_closed),
        Type::Int | Type::String | Type::Bool | Type::Parameter(_) => true,
    }
}

pub fn locals(spec: &Spec) -> Vec<LocalId> {
    spec.inputs.iter().map(|(local, _)| *local).collect()
}

struct Builder<'a> {
    program: &'a mut Program,
    spec: &'a Spec,
}

impl Builder<'_> {
    fn add(&mut self, kind: ExprKind) -> ExprId {
        self.program.expr(self.spec.span, kind)
    }

    fn atom(&mut self, ctor: CtorId) -> ExprId {
        self.add(ExprKind::Construct(ctor, Vec::new()))
    }

    fn inputs(&mut self) -> Vec<ExprId> {
        locals(self.spec).into_iter().map(|local| self.add(ExprKind::Local(local))).collect()
    }

    /// `body`, with the inputs that are functions in scope.
    fn with_functions(&mut self, body: ExprId) -> ExprId {
        self.spec.tables.iter().fold(body, |body, &(local, value)| self.add(ExprKind::Let { local, value, body }))
    }

    fn call(&mut self, target: Global) -> ExprId {
        self.call_through(self.spec.view, target)
    }

    fn call_through(&mut self, view: Option<ExprId>, target: Global) -> ExprId {
        let callee = self.add(match target {
            Global::Function(function) => ExprKind::Function(function),
            Global::Constant(constant) => ExprKind::Constant(constant),
        });
        let mut inputs = self.inputs();
        for ((position, _), &(function, _)) in self.spec.signatures.iter().zip(&self.spec.tables) {
            inputs[*position] = self.add(ExprKind::Local(function));
        }
        let call = if inputs.is_empty() { callee } else { self.add(ExprKind::Apply(callee, inputs)) };
        let viewed = view.map_or(call, |view| self.add(ExprKind::Apply(view, vec![call])));
        self.with_functions(viewed)
    }

    /// `goal && enumerate inputs`.
    fn enumerated(&mut self, goal: ExprId) -> ExprId {
        let (tuple, inputs) = (self.program.ctors.tuple(self.spec.inputs.len()), self.inputs());
        let inputs = self.add(ExprKind::Construct(tuple, inputs));
        let then = self.add(ExprKind::Primitive(Primitive::Enumerate, vec![inputs]));
        self.and(goal, then)
    }

    fn and(&mut self, condition: ExprId, then: ExprId) -> ExprId {
        let otherwise = self.atom(CtorId::FALSE);
        self.add(ExprKind::If { condition, then, otherwise, written: Conditional::And })
    }

    /// See `Harness::searches`. Each comes with the locals that it is given.
    fn searches(&mut self, target: Global) -> [(Query, Vec<LocalId>); 2] {
        let spec = self.spec;
        let result = self.program.add_local(Local { name: "result".to_owned(), span: spec.span });
        let sides = vec![self.call(target), self.add(ExprKind::Local(result))];
        let goals = [self.call(target), self.add(ExprKind::Primitive(Primitive::Equal, sides))];
        goals.map(|goal| {
            let free = || spec.free.iter().map(|&at| &spec.inputs[at]);
            let unknowns = free().map(|(local, ty)| Unknown { local: *local, ty: Some(ty.clone()) }).collect();
            let reported: Vec<LocalId> = free().map(|(local, _)| *local).collect();
            let known = locals(spec).into_iter().filter(|local| !reported.contains(local)).chain([result]).collect();
            let precondition = spec.precondition.map(|test| self.with_functions(test));
            let goal = precondition.map_or(goal, |test| self.and(goal, test));
            (Query { unknowns, reported, ..Query::of(QueryForm::Exists, self.enumerated(goal)) }, known)
        })
    }

    /// `try Ok(call) with e -> Error(e) end`.
    fn tried(&mut self, call: ExprId, [ok, error]: [CtorId; 2]) -> ExprId {
        let span = self.spec.span;
        let local = self.program.add_local(Local { name: "e".to_owned(), span });
        let pattern = self.program.add_pattern(Pattern { span, kind: PatternKind::Any });
        let raised = self.add(ExprKind::Local(local));
        let arm = Arm { pattern, guard: None, body: self.add(ExprKind::Construct(error, vec![raised])) };
        let body = self.add(ExprKind::Construct(ok, vec![call]));
        self.add(ExprKind::Try { body, error: local, arms: vec![arm] })
    }

    fn queries(&mut self, targets: &[Global]) -> (Stages, Vec<Query>, Query) {
        let given = Query::of;
        let unknowns = self.spec.inputs.iter().map(|(local, ty)| Unknown { local: *local, ty: Some(ty.clone()) });
        let truth = self.atom(CtorId::TRUE);
        let open =
            Query { unknowns: unknowns.collect(), reported: locals(self.spec), ..given(QueryForm::Exists, truth) };
        let condition = self.spec.precondition.map_or(truth, |test| self.with_functions(test));

        let tags = ["Ok", "Error"].map(|name| self.program.ctors.intern(name, 1));
        let calls: Vec<ExprId> = targets.iter().map(|&target| self.call(target)).collect();
        let tried = calls.iter().map(|&call| given(QueryForm::Results, self.tried(call, tags))).collect();

        let enumeration = Query { body: self.enumerated(condition), ..open.clone() };

        let stages = Stages { open, precondition: given(QueryForm::Exists, condition), calls: tried, ok: tags[0] };
        (stages, calls.into_iter().map(|call| given(QueryForm::Results, call)).collect(), enumeration)
    }
}
