//! A tabled call as code meets it. A known call with one result is answered at once, and any other parks.
//!
//! Whether a table is full in time depends on what was asked before, so the search keeps with each step which of its
//! calls parked. To take the step again parks the same ones, and gets the same result for each of the others.

use std::rc::Rc;

use super::Machine;
use crate::core::{CtorId, ExprId};
use crate::engine::Engine;
use crate::engine::answer::Answer;
use crate::engine::code::{Mode, Procedure};
use crate::engine::state::{Cause, Step, TableRequest};
use crate::engine::value::{Value, Var, View};

/// How tabled calls are taken. Each has tables of its own, and the side searches try those after the first.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Reading {
    #[default]
    Usual,
    /// Each table takes its goals from the last to the first.
    Reversed,
    /// A call says nothing of an argument that was not known as it was met. Left recursion that counts down a wanted
    /// integer makes endlessly many calls, unless it is read so.
    General,
    /// A call that no full table answers runs as if it were not tabled.
    Unfolded,
    /// The caller will know no more, so a negation in a table does not wait for its unknowns.
    Final,
    /// Only the backtracker fills it, and passes over no error. So a pure test that has no row here is `false`.
    Strict,
}

/// What a table holds the results of. Its unknowns are numbered from zero.
pub(in crate::engine) struct Call {
    /// The function, with all its arguments.
    pub applied: Value,
    pub wanted: Value,
    pub request: TableRequest,
    pub reading: Reading,
    pub unknowns: u32,
    /// If they have constraints: what tells those from others, and the constraints.
    pub constraints: Option<Box<(Value, Answer)>>,
}

pub(in crate::engine) enum Recall {
    /// Its only result. It means nothing if the result was given.
    Only(Value),
    NoResult,
    Unsettled,
}

pub(in crate::engine) trait Memo {
    /// What a known call comes to, with this much fuel to work it out.
    fn recall(&self, engine: &Engine, call: Call, table_caller: &TableCaller, fuel: u64) -> Step<Recall>;
}

/// Who asks the tables in the present step, and what it has asked.
#[derive(Default)]
pub(in crate::engine) struct TableCaller {
    /// Without one, every call parks.
    pub memo: Option<Rc<dyn Memo>>,
    pub reading: Reading,
    /// How many searches enclose this one.
    pub nesting: u32,
    /// If the path is a table's: the turn that it is run in, and how often this step has been started.
    pub turn: Option<(u32, u32)>,
    /// Whether it may only read tables.
    pub is_passive: bool,
    /// Whether the step has been taken before, so that `parked` is given.
    pub is_repeated: bool,
    /// The known calls so far, and the numbers of those that have parked.
    pub calls: u32,
    pub parked: Vec<u32>,
    pub fuel: u64,
}

impl TableCaller {
    pub fn is_in_table(&self) -> bool {
        self.turn.is_some()
    }
}

impl Call {
    /// A call with no unknowns yet. Requests that come to the same share a table.
    pub fn new(engine: &Engine, applied: Value, wanted: Value, request: TableRequest, reading: Reading) -> Self {
        let View::Function(function, _) = applied.view() else { unreachable!("a call has a function") };
        let (mode, wanted) = match request {
            TableRequest::Given(mode) => (Some(mode.refined(|| wanted.truth())), wanted),
            TableRequest::Least => (Some(Mode::giving(true)), Value::TRUE),
            TableRequest::Instance => (wanted.truth().map(Mode::giving), wanted),
            TableRequest::Caught => (None, wanted),
        };
        let request = mode.map_or(request, |mode| match mode {
            Mode::Bool { truth, strict, .. } => {
                TableRequest::Given(Mode::Bool { truth, strict: strict || engine.is_test(function), monotone: truth })
            }
            _ => request,
        });
        let reading = if reading == Reading::Unfolded { Reading::Usual } else { reading };
        Self { applied, wanted, request, reading, unknowns: 0, constraints: None }
    }

    /// Whether it is a known call of a test that is `false` just where it is not `true`, unless it raises an error.
    pub fn is_pure_test(&self, engine: &Engine) -> bool {
        matches!(self.request, TableRequest::Given(_))
            && (self.wanted.var().is_some() || self.wanted.truth().is_some())
            && self.applied.is_ground()
            && self
                .applied
                .function()
                .is_some_and(|function| engine.is_test(function) && engine.results(function).booleans)
            && engine.are_pure([&self.applied].into_iter())
    }

    /// For a pure test, the one call that settles it, whatever is wanted.
    pub fn strict(&self, engine: &Engine) -> Self {
        Self::new(engine, self.applied.clone(), Value::TRUE, TableRequest::Least, Reading::Strict)
    }
}

impl Machine {
    /// The result, or the unknown that stands for it. `wanted` is `Value::EMPTY` if nothing is.
    #[inline(never)]
    pub(super) fn call_table(
        &mut self,
        engine: &Engine,
        request: TableRequest,
        [applied, wanted]: [Value; 2],
    ) -> Step<Value> {
        self.has_met_tables = true;
        let request = if self.is_under_try() { TableRequest::Caught } else { request };
        let is_open = wanted.is(&Value::EMPTY) || wanted.var().is_some_and(|root| !self.state.store.has_facts(root));
        if self.table_caller.memo.is_some()
            && self.state.first_unknown(&[applied.clone(), if is_open { Value::NIL } else { wanted.clone() }]).is_none()
        {
            let known = |value: &Value| self.state.export(value, Value::unknown);
            let given = if is_open { Value::unknown(Var(0)) } else { known(&wanted) };
            let call = Call {
                unknowns: is_open.into(),
                ..Call::new(engine, known(&applied), given, request, self.table_caller.reading)
            };
            let recalled = self.recall(engine, call)?;
            if let Recall::Only(result) = &recalled {
                self.note_call(request, &applied, if is_open { result } else { &wanted });
            }
            match recalled {
                Recall::Only(result) if wanted.var().is_some() => {
                    return self.state.unify(&wanted, &result).map(|()| result);
                }
                Recall::Only(result) => return Ok(result),
                // A table must hear of each negation that fails, should it turn out to be in a cycle.
                Recall::NoResult
                    if wanted.is(&Value::FALSE) && self.table_caller.is_in_table() && !self.unfolding.is_in_denial => {}
                Recall::NoResult => return self.state.fail(|| Cause::NoResult),
                Recall::Unsettled => {}
            }
        }
        let result = if wanted.is(&Value::EMPTY) { self.state.store.fresh() } else { wanted };
        self.note_call(request, &applied, &result);
        let goal = self.park_call(request, applied, result.clone());
        self.bound_call(engine, goal).map(|()| result)
    }

    fn recall(&mut self, engine: &Engine, call: Call) -> Step<Recall> {
        let (number, before) = (self.table_caller.calls, self.state.meter.fuel.get());
        self.table_caller.calls += 1;
        let fuel = match &self.table_caller {
            TableCaller { is_repeated: true, parked, .. } if parked.binary_search(&number).is_ok() => {
                return Ok(Recall::Unsettled);
            }
            TableCaller { is_repeated: true, .. } => u64::MAX,
            TableCaller { reading: Reading::Unfolded, .. } | TableCaller { is_passive: true, .. } => 0,
            // A table's path would wait for the call, which the goals before it may yet rule out.
            TableCaller { turn: Some(_), .. } if self.state.agenda.parked_count() > 0 => 0,
            TableCaller { fuel, .. } => self.fuel_for_a_table(*fuel),
        };
        let recalled = self
            .table_caller
            .memo
            .as_ref()
            .map_or(Ok(Recall::Unsettled), |memo| memo.recall(engine, call, &self.table_caller, fuel))?;
        self.table_caller.fuel += self.state.meter.fuel.get() - before;
        match recalled {
            Recall::Unsettled if self.table_caller.is_repeated => {
                return self
                    .state
                    .too_large("a table gave another result when it was asked again, which is a fault in relish");
            }
            Recall::Unsettled => self.table_caller.parked.push(number),
            _ => {}
        }
        Ok(recalled)
    }

    pub(super) fn uncatch(&mut self, engine: &Engine, slot: usize) -> Step {
        if !self.is_under_try() {
            return Ok(());
        }
        let outcome = self.state.resolved(&self.stack[slot]);
        let Some([value, place]) = outcome.fields_of(CtorId::CONS) else {
            self.top().pc -= 1;
            self.wait_for(engine, outcome, None);
            return Ok(());
        };
        let Some(place) = self.state.resolve(place).small() else {
            self.stack[slot] = value.clone();
            return Ok(());
        };
        self.raised_at = ExprId(place as u32);
        self.raise(engine, value.clone(), true)
    }

    /// Starts a path of a table, on a state that has no unknowns yet.
    pub(super) fn start_table(&mut self, engine: &Engine, call: &Call) -> Step {
        match &call.constraints {
            Some(constraints) => drop(constraints.1.impose(&mut self.state)?),
            None => (0..call.unknowns).for_each(|_| drop(self.state.store.fresh())),
        }
        self.unfolding.is_in_denial = call.wanted.is(&Value::FALSE);
        self.outputs.clear();
        self.outputs.extend((0..call.unknowns).map(|number| Value::unknown(Var(number))));
        self.run_body(engine, &call.applied, &call.wanted, call.request)
    }

    pub(super) fn run_body(&mut self, engine: &Engine, applied: &Value, wanted: &Value, request: TableRequest) -> Step {
        let View::Function(function, args) = applied.view() else { unreachable!("a call has a function") };
        let (procedure, mode) = match request {
            TableRequest::Given(mode) => (Procedure::Body(function), mode.refined(|| wanted.truth())),
            _ => (Procedure::Caught(function), Mode::Value),
        };
        self.load(
            engine,
            engine.block_of(procedure, mode),
            args.iter().cloned().chain((mode == Mode::Term).then(|| wanted.clone())),
        );
        let returned = self.run(engine)?;
        if mode == Mode::Value { self.state.unify(wanted, &returned) } else { Ok(()) }
    }
}
