//! Runs a call the ordinary way, and tells whether it gets to the target.
//!
//! The call is read from the very text that is printed, so what was checked is what the user can paste.

use std::cell::Cell;
use std::ops::ControlFlow;
use std::rc::Rc;

use rustc_hash::FxHashSet;

use crate::core::{
    self, Arm, CtorId, ExprId, ExprKind, Function, FunctionId, Input, Item, ItemKind, Local, Pattern, PatternKind,
    Program, Query, QueryForm, Scope, Spec,
};
use crate::engine::{Engine, Limits, Observer, Search, Settings, StopReason};
use crate::world::World;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Replayed {
    Reached,
    /// The inputs are refused by the `spec`, or the call ends without getting there.
    Missed,
    /// The call ended without getting there, but it searched, and a search skips code that cannot give an answer.
    NotSeen,
    Stopped,
}

struct Watcher {
    target: ExprId,
    /// The bodies of the tabled functions, each call of which is a search.
    tabled: FxHashSet<ExprId>,
    /// Whether the call itself is running, and not its precondition.
    is_armed: Cell<bool>,
    reached: Cell<bool>,
    searched: Cell<bool>,
}

impl Observer for Watcher {
    fn watches(&self, program: &Program, expr: ExprId) -> bool {
        use ExprKind::{Either, Exists, Free, Fresh, Grab};
        expr == self.target
            || self.tabled.contains(&expr)
            || matches!(program[expr].kind, Fresh | Free { .. } | Exists { .. } | Either(_) | Grab { .. })
    }

    fn visited(&self, expr: ExprId) -> ControlFlow<()> {
        if expr == self.target {
            self.reached.set(self.is_armed.get())
        } else {
            self.searched.set(true)
        }
        if self.reached.get() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }
}

pub struct Replay {
    engine: Engine,
    scope: Scope,
    /// For each `spec`, its precondition as a function of `true` and its inputs, which may be none.
    preconditions: Vec<Option<FunctionId>>,
    watcher: Rc<Watcher>,
}

impl Replay {
    pub fn new(engine: &Engine, scope: &Scope, specs: &[Spec], target: ExprId) -> Self {
        let tabled = engine.program().functions.iter().filter(|each| each.is_tabled).map(|each| each.body).collect();
        let (is_armed, reached, searched) = Default::default();
        let watcher = Rc::new(Watcher { target, tabled, is_armed, reached, searched });
        let mut engine = engine.observed(watcher.clone());
        let as_function = |spec: &Spec| {
            let body = spec.precondition?;
            let first = engine.extend(|program| program.add_local(Local { name: "_".into(), span: spec.span }));
            let params = [first].into_iter().chain(spec.inputs.iter().map(|input| input.0)).collect();
            let function = Function {
                name: None,
                span: spec.span,
                doc: None,
                is_tabled: false,
                captures: Vec::new(),
                params,
                body,
            };
            Some(engine.extend(|program| program.add_function(function)))
        };
        let preconditions = specs.iter().map(as_function).collect();
        Self { engine, scope: scope.clone(), preconditions, watcher }
    }

    /// The steps of all runs so far.
    pub fn steps(&self) -> u64 {
        self.engine.stats().calls_and_forks()
    }

    /// Runs `call`, a call of the function of the `spec` with this index.
    pub fn run(&mut self, spec: usize, call: &str, limits: &Limits) -> Replayed {
        let world = self.engine.world().clone();
        let queries =
            self.engine.extend(|program| queries(&*world, program, &self.scope, self.preconditions[spec], call));
        let Some([precondition, call]) = queries else { return Replayed::NotSeen };
        let settings = Settings { limits: limits.clone(), ..Settings::default() };
        let Watcher { is_armed, reached, searched, .. } = &*self.watcher;
        [is_armed, reached].iter().for_each(|flag| flag.set(false));
        match Search::new(&self.engine, &precondition, Some(1), &settings).next(&self.engine) {
            Ok(_) => {}
            Err(StopReason::Exhausted) => return Replayed::Missed,
            Err(_) => return Replayed::Stopped,
        }
        is_armed.set(true);
        searched.set(false);
        let mut search = Search::new(&self.engine, &call, None, &settings);
        loop {
            match search.next(&self.engine) {
                _ if reached.get() => return Replayed::Reached,
                Ok(_) => {}
                Err(StopReason::Exhausted) if !searched.get() => return Replayed::Missed,
                Err(StopReason::Exhausted | StopReason::Undecided(_)) => return Replayed::NotSeen,
                Err(_) => return Replayed::Stopped,
            }
        }
    }
}

/// The query for the precondition on the call's arguments, and the one for the call, whose outcome is dropped.
fn queries(
    world: &dyn World,
    program: &mut Program,
    scope: &Scope,
    precondition: Option<FunctionId>,
    call: &str,
) -> Option<[Query; 2]> {
    let loaded = core::load(world, program, scope, Input::Text { name: "<call>", text: call }).ok()?;
    let &[Item { span, kind: ItemKind::Ask { ref query, .. } }] = &loaded.items[..] else { return None };
    let truth = |program: &mut Program| program.expr(span, ExprKind::Construct(CtorId::TRUE, Vec::new()));
    let mut check = truth(program);
    if let Some(function) = precondition {
        let inputs = match program[query.body].kind.clone() {
            ExprKind::Apply(_, args) | ExprKind::Primitive(_, args) => args,
            // A call of the prelude's `not`.
            ExprKind::If { condition, .. } => vec![condition],
            _ => Vec::new(),
        };
        let callee = program.expr(span, ExprKind::Function(function));
        check = program.expr(span, ExprKind::Apply(callee, [vec![check], inputs].concat()));
    }
    let [local, error] = [(); 2].map(|()| program.add_local(Local { name: "_".into(), span }));
    let (returned, caught) = (truth(program), truth(program));
    let body = program.expr(span, ExprKind::Let { local, value: query.body, body: returned });
    // Under a `try` the engine goes strictly left to right, and does not look ahead past an arm that raises.
    let pattern = program.add_pattern(Pattern { span, kind: PatternKind::Any });
    let run = program.expr(span, ExprKind::Try { body, error, arms: vec![Arm { pattern, guard: None, body: caught }] });
    Some([Query::of(QueryForm::Exists, check), Query::of(QueryForm::Results, run)])
}
