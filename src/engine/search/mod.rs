//! The search: which path to try next, and when to stop.

mod backtracking;
mod best_first;
mod branch;
mod cache;
mod denial;
mod driver;
mod inner;
mod packing;
mod query;
mod ranking;
mod side;
mod small;
mod status;
mod tables;
mod tree;
mod workers;

pub(super) use self::branch::{Branch, Outcome, Walker};
pub use self::cache::InnerSearches;
pub use self::query::Search;
use super::code::{BlockId, CodeId, Mode};
use super::machine::{Machine, Start};
use super::state::{Cause, Stop};
use super::value::Value;
use super::{Engine, Strategy, Troubles, Undecided};
use crate::core::{Conditional, ExprId, ExprKind, LocalId, Primitive, Program, Query, QueryForm};

/// What a search and its inner searches have in common.
pub struct Context<'a> {
    pub engine: &'a Engine,
    pub inner: &'a mut InnerSearches,
    pub troubles: &'a mut Troubles,
    pub strategy: Strategy,
    /// How many searches enclose this one.
    pub nesting: u32,
    /// The reading of the meter's fuel at which an inner search's turn is cut short.
    pub until: u64,
    /// Whether an answer is of use before all are known.
    pub streams: bool,
    /// Whether it leaves tables for others to fill, and is undecided where it needs one that is not full.
    pub is_passive: bool,
}

impl Context<'_> {
    /// How many paths a search may keep open.
    fn room_for_paths(&self) -> u64 {
        match self.nesting {
            _ if self.engine.observer().is_some() => u64::MAX,
            0 => self.engine.meter.room_for_paths.get(),
            // The memory limit must not change the value of an inner `grab`.
            _ => super::meter::USUAL_ROOM,
        }
    }

    fn until(&mut self, until: u64) -> Context<'_> {
        Context { inner: self.inner, troubles: self.troubles, until, ..*self }
    }

    /// What a step that did not finish comes to. The first fault and the first error are kept for the user.
    fn record(&mut self, stop: Stop, machine: &Machine) -> Outcome {
        match (stop, &machine.state.cause) {
            (Stop::Halt, _) => return Outcome::Halted,
            (Stop::TooLarge, cause) => {
                let reason = if let Cause::TooLarge(what) = cause { what } else { "a value is too large" }.to_owned();
                return Outcome::Undecided(Undecided::new(
                    reason,
                    Some(self.engine.program()[machine.state.origin].span),
                ));
            }
            (Stop::Fault, _) => drop(self.troubles.first_fault.get_or_insert_with(|| self.engine.trouble(machine))),
            (Stop::Fail, Cause::Raised(_)) if self.nesting == 0 => {
                self.troubles.first_error.get_or_insert_with(|| self.engine.trouble(machine));
            }
            (Stop::Fail, _) => {}
        }
        Outcome::Failed
    }
}

impl Start {
    pub(super) fn of_query(query: &Query, code: CodeId, block: BlockId, inputs: Vec<Value>) -> Self {
        let reported: rustc_hash::FxHashSet<_> = query.reported.iter().collect();
        let unknowns =
            query.unknowns.iter().map(|unknown| Some(unknown.local).filter(|local| reported.contains(local))).collect();
        Self {
            code,
            block,
            inputs,
            open: 0,
            unknowns,
            shows_result: query.form != QueryForm::Exists,
            is_outermost: true,
            key: None,
        }
    }
}

/// A query that has been compiled, to be started any number of times.
#[derive(Clone)]
pub struct Prepared {
    query: Query,
    inputs: Vec<LocalId>,
    code: CodeId,
    block: BlockId,
}

impl Prepared {
    /// `inputs` are locals that the query uses and does not bind.
    pub fn new(engine: &Engine, query: &Query, inputs: &[LocalId]) -> Self {
        let (form, mode) = match query.form {
            QueryForm::Where if !is_boolean(engine.program(), query.body) => (query.form, Mode::Term),
            QueryForm::Where | QueryForm::Exists => (QueryForm::Exists, Mode::TRUE),
            QueryForm::Results => (query.form, Mode::Value),
        };
        Self {
            query: Query { form, ..query.clone() },
            inputs: inputs.to_vec(),
            code: engine.code.id,
            block: engine.query_block(query, inputs, mode),
        }
    }

    pub(super) fn start(&self, inputs: Vec<Value>) -> Start {
        assert_eq!(inputs.len(), self.inputs.len());
        Start::of_query(&self.query, self.code, self.block, inputs)
    }
}

/// Whether an expression plainly has no results but `true` and `false`.
fn is_boolean(program: &Program, mut expr: ExprId) -> bool {
    use Primitive::{Absent, Equal, IsInt, IsString, NotEqual, Order};
    loop {
        expr = match &program[expr].kind {
            ExprKind::If { then: last, written: Conditional::And, .. } | ExprKind::Let { body: last, .. } => *last,
            ExprKind::If { otherwise, written: Conditional::Or, .. } => *otherwise,
            ExprKind::Primitive(primitive, _) => {
                return matches!(primitive, Equal | NotEqual | Order(_) | IsInt | IsString | Absent);
            }
            kind => {
                return matches!(
                    kind,
                    ExprKind::Exists { .. } | ExprKind::Either(_) | ExprKind::If { written: Conditional::Not, .. }
                );
            }
        };
    }
}
